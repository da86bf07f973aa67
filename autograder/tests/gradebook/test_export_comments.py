"""`gradeline export --comments`."""

import csv
import html
import io
import re

import pytest
from gradebook_desk import RIGHT, SQUARED, WRITTEN

REMARK = '=Très "bien"; <b>but</b>,\n\tשם'
MOODLE = """\
{}
Participant 1,Ann é,Submitted,,15.00,Yes,-,-,-,{{0}}
Participant 2,Bob,Submitted,{{1}},15.00,Yes,-,-,-,{{2}}
Participant 3,Cy,Submitted,,15.00,Yes,-,-,-,
"""
ENGLISH = MOODLE.format(
    "Identifier,Full name,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Online text,Last modified (grade),Feedback comments"
)
GERMAN = MOODLE.format(
    "ID,Name,Status,Bewertung,Bestwertung,Änderbar,Abgabe,Text,Bewertet,Kommentar"
)
BLACKBOARD = """\
Last Name,First Name,Username,HW [Total Pts: 15 Score] |7,{}
é,A,1,,private,SMART_TEXT,,SMART_TEXT
B,B,2,,,,,
C,C,3,,,,,
"""


@pytest.fixture
def desk(desk):
    desk.hand_in({"1.py": SQUARED, "2.py": RIGHT, "3.py": WRITTEN})
    desk.grade()
    desk.mark("1", "double", points="5", comment=REMARK)
    return desk


def uploaded(desk, encoding="utf-8", delimiter=","):
    return list(csv.reader(io.StringIO(desk.upload.decode(encoding)), delimiter=delimiter))[1:]


def as_shown(comment):
    assert set(re.findall(r"</?(\w+)", comment)) <= {"p", "b", "br", "pre"}
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", comment)).split())


@pytest.mark.parametrize(
    ("book", "encoding", "delimiter"), [(ENGLISH, "utf-8", ","), (GERMAN, "cp1252", ";")]
)
def test_moodles_comments_are_filled_for_final_grades(desk, book, encoding, delimiter):
    book = book.format("", "", "").replace(",", delimiter).encode(encoding)
    assert "add --comments" in desk.export(book, "Grade")
    plain = uploaded(desk, encoding, delimiter)
    assert [row[-1] for row in plain] == ["", "", ""]
    assert "Comments filled: 2." in desk.export(book, "Grade", "--comments")
    rows = uploaded(desk, encoding, delimiter)
    assert [row[:-1] for row in rows] == [row[:-1] for row in plain]
    for words in ("Total: 5 of 15", " ".join(REMARK.split()), "Is twice a number its square?"):
        assert words in as_shown(rows[0][-1])
    assert "Total: 10 of 15" in rows[1][-1]
    assert rows[2][-1] == ""


@pytest.mark.parametrize(
    "headings", ["Grading Notes,Notes Format,Feedback to Learner,Feedback Format", "Aa,Bb,Cc,Dd"]
)
def test_blackboards_comment_is_html_and_its_notes_stay(desk, headings):
    desk.export(BLACKBOARD.format(headings), "HW", "--comments")
    first, _, third = uploaded(desk)
    assert [*first[3:6], first[7]] == ["5", "private", "SMART_TEXT", "HTML"]
    assert "Total: 5 of 15" in as_shown(first[6])
    assert third[3:] == [""] * 5


def test_no_comment_of_staff_is_lost_and_none_contradicts_its_grade(desk):
    output = desk.export(ENGLISH.format("See me.", "7", ""), "Grade", "--comments")
    assert [row[-1] for row in uploaded(desk)] == ["See me.", "", ""]
    assert "Gradeline did not write it" in output
    earlier = ENGLISH.format("See me.", "10", "Feedback on DoublingTotal: 9 of 15 points")
    assert "holds earlier feedback" in desk.export(earlier, "Grade", "--comments")
    assert "9 of 15" in uploaded(desk)[1][-1]
    desk.export(earlier, "Grade", "--comments", "--overwrite")
    assert uploaded(desk)[0][-1] == "See me."
    assert "10 of 15" in uploaded(desk)[1][-1]


@pytest.mark.parametrize(
    ("book", "column"),
    [
        (re.sub(",[^,\n]*\n", "\n", GERMAN).format("", ""), "Grade"),
        (BLACKBOARD.format("A |1,B |2,C |3,D |4"), "HW"),
        ("Student,ID,Section,HW (1)\nA,1,x,\n", "HW"),
    ],
)
def test_no_other_column_is_taken_for_comments(desk, book, column):
    assert "has no column of comments" in desk.export(book, column, "--comments", code=1)
