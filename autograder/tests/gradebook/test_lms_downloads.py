"""From a download in each system's layout to its filled gradebook."""

import pytest
from gradebook_desk import LATE, RIGHT, SQUARED, WRITTEN, read_rows, zipped

FULL, PART = ("graded", "10"), ("graded", "4")
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW1 (70),HW2 (71),Current Score
    Points Possible,,,,,20.00,15.00,(read only)
"s001, A",4101,00417,s001,Lab 1,EX,{},1.0
"s002, B",4102,4101,s002,Lab 1,,{},2.0
"s003, C",4103,00419,s003,Lab 2,3.00,{},3.0
"s004, D",4104,00420,s004,Lab 2,,{},
"""
CANVAS_UPLOAD = """\
Student,ID,SIS User ID,SIS Login ID,Section,HW2 (71)
    Points Possible,,,,,15.00
"s001, A",4101,00417,s001,Lab 1,{}
"s002, B",4102,4101,s002,Lab 1,{}
"s003, C",4103,00419,s003,Lab 2,{}
"s004, D",4104,00420,s004,Lab 2,{}
"""
MOODLE = """\
Identifier,"Full name",Group,Grade,"Maximum Grade","Last modified (submission)"
"Participant 51",s001,"Team 1",{},15.00,"Wednesday, 10 February 2027, 8:15 PM"
"Participant 52",s002,"Team 1",{},15.00,"Wednesday, 10 February 2027, 8:15 PM"
"Participant 53",s003,"Team 2",{},15.00,"Thursday, 11 February 2027, 1:15 AM"
"Participant 54",s004,"Team 3",{},15.00,-
"""
GRADESCOPE = """\
---
submission_901:
  :submitters:
  - :name: s001
    :sid: 00417
    :email: s001@example.edu
  - :name: s002
    :sid: 4101
    :email: s002@example.edu
  :created_at: 2027-02-11 05:58:09.120000000 Z
  :results:
    output: "one

      :created_at: two"
  :history:
  - :created_at: 2027-01-01 00:00:00.000000000 Z
...
submission_902:
  :submitters:
  - :name: s003
    :sid: '00419'
  :created_at: 2027-02-11 06:00:00.000000000 Z
submission_903:
  :submitters:
  - :name: s005
    :sid:
    :email: s005@example.edu
  :created_at: 2027-02-01 06:00:00.000000000 Z
"""

either_form = pytest.mark.parametrize("as_zip", [False, True])


def fill(desk, template, column, *options):
    output = desk.export(template.replace("{}", ""), column, *options)
    return output, desk.upload.decode()


@either_form
def test_canvas(desk, as_zip):
    files = {
        "s001a_4101_8801_hw2-1.py": "from helpers import double\n" + WRITTEN.split("\n\n\n")[1],
        "s001a_4101_8802_helpers-2.py": RIGHT,
        "team_2_LATE_4102_8804_hw2-1.py": SQUARED,
        "team_2_LATE_4102_8803_hw2.py": RIGHT,
        "s003c_4103_text.html": "<p>Sorry</p>",
        "s009_4109_8805_hw2_2027_02_09T20_15_00_120000.zip": zipped({"hw2.py": RIGHT}),
        "notes.txt": "",
    }
    desk.hand_in(files, as_zip)
    assert "belong to no student:\n  notes.txt" in desk.grade()
    desk.mark("4101", points="2.5")
    output, upload = fill(desk, CANVAS, "HW2")
    assert upload == CANVAS_UPLOAD.format("12.5", "4", "", "")
    for listed in ("4103 (s003c): unreadable", "4109 (s009)", "4104 (s004, D)", "latest marks"):
        assert listed in output


def test_canvas_lateness_waits_for_a_time(desk):
    desk.settings(LATE)
    desk.hand_in({"s001a_4101_8801_hw2.py": RIGHT, "s002b_LATE_4102_8802_hw2.py": RIGHT})
    assert "Flagged late, with no time" in desk.grade()
    assert desk.totals == {"4101": FULL, "4102": ("pending", "10")}
    assert fill(desk, CANVAS, "HW2")[1] == CANVAS_UPLOAD.format("10", "", "", "")
    desk.grade(roster="student,submitted\n4102,2027-02-12 09:00\n")
    assert desk.totals == {"4101": FULL, "4102": ("graded", "8")}
    row = read_rows(desk.out / "grades.csv")[1]
    assert (row["double"], row["late penalty"]) == ("10", "2")
    assert "earned 10 points. The late penalty is 2 points" in desk.feedback("4102")


@either_form
def test_moodle(desk, as_zip):
    files = {
        "s001_51_assignsubmission_file/hw2.py": RIGHT,
        "s001_51_assignsubmission_onlinetext/onlinetext.html": "Hello",
        "s002_52_assignsubmission_file_/hw2.py": SQUARED,
        "s003_53_assignsubmission_file_hw2.py": WRITTEN,
    }
    desk.hand_in(files, as_zip)
    desk.grade()
    desk.mark("53", points="0.5")
    assert fill(desk, MOODLE, "Grade")[1] == MOODLE.format("10", "4", "10.5", "")
    german = "ID;Bewertung;Bestwertung\nTeilnehmer/in51;{};15,00\nTeilnehmer/in53;{};15,00\n"
    assert fill(desk, german, "Bewertung")[1] == german.format("10", "10,5")
    dutch = 'Kenmerk,Cijfer,Maximum\nDeelnemer 53,{},"15,00"\n'
    assert fill(desk, dutch, "Cijfer", "--id-column", "Kenmerk")[1] == dutch.format('"10,5"')
    assert "No student is in" in desk.export(CANVAS.replace("4101", "51"), "HW2", code=1)


def test_moodle_groups_with_and_without_the_worksheet_as_roster(desk):
    desk.settings(LATE)
    files = {
        "Team 1_54_assignsubmission_file/hw2.py": WRITTEN,
        "Team 2_51_assignsubmission_file/hw2.py": RIGHT,
    }
    desk.hand_in(files)
    assert "No time" in desk.grade()
    desk.mark("54", points="3")
    assert fill(desk, MOODLE, "Grade")[1] == MOODLE.format("", "", "", "")
    desk.grade(roster=MOODLE.replace("{}", ""))
    assert fill(desk, MOODLE, "Grade")[1] == MOODLE.format("13", "13", "9", "")


@either_form
def test_blackboard(desk, as_zip):
    desk.settings(LATE)
    files = {
        "HW_2_s_001_attempt_2027-02-09-20-15-00.txt": "Name: A s001 (s_001)\nAssignment: HW_2",
        "HW_2_s_001_attempt_2027-02-09-20-15-00_hw2.py": SQUARED,
        "HW_2_s_001_attempt_2027-02-11-00-15-00_final.py": RIGHT,
        "HW_2_s_002_attempt_2027-02-10-23-59-00_hw2.py": SQUARED,
        "HW_2_s_002_attempt_2027-02-12-10-00-00_plot.pdf": "%PDF-1.4",
        "HW_2_s_003_attempt_2027-02-09-20-15-00.txt": "Name: C s003 (s_003)",
    }
    desk.hand_in(files, as_zip)
    assert "the latest with answers in it" in desk.grade()
    book = (
        '\ufeff"Last Name"\t"Username"\t"Student ID"\t"HW 2 [Total Pts: 15 Score] |6601"\r\n'
        '"s001"\t"s_001"\t"00417"\t"{}"\r\n"s002"\t"s_002"\t"00418"\t"{}"\r\n'
        '"s003"\t"s_003"\t"00419"\t"{}"\r\n'
    )
    desk.export(book.format("Needs Grading", "", "").encode("utf-16-le"), "HW 2")
    assert desk.upload == book.format("9", "4", "").encode("utf-16-le")


@either_form
def test_brightspace(desk, as_zip):
    files = {
        "6301-71 - A s001 - Feb 9, 2027 115 PM/hw2.py": SQUARED,
        "6301-71 - A s001 - Feb 9, 2027 0200 PM - hw2.py": RIGHT,
        "6302-71 - s002 B s002 - Feb 10, 2027 0741 PM/hw2.py": SQUARED,
        "index.html": "",
    }
    desk.hand_in(files, as_zip)
    assert "index.html" not in desk.grade()
    book = (
        "OrgDefinedId,Username,HW2 Points Grade <Numeric MaxPoints:15>,End-of-Line Indicator\n"
        "#00417,#s001,{},#\n#00418,#s002,{},#\n#6301,#s003,{},#\n"
    )
    output, upload = fill(desk, book, "HW2")
    assert upload == book.format("", "4", "")
    assert "6301 (A s001)" in output
    assert "proposed-roster" not in output  # the gradebook has no names
    desk.grade(roster="student,submission\n00417,A s001\n")
    assert fill(desk, book, "HW2")[1] == book.format("10", "4", "")


@either_form
def test_gradescope_into_canvas(desk, as_zip, grader):
    desk.settings(LATE)
    files = {
        "submission_metadata.yml": GRADESCOPE,
        "submission_901/hw2.py": WRITTEN,
        "submission_902/hw2.py": RIGHT,
        "submission_903/hw2.py": RIGHT,
        "submission_904/hw2.py": RIGHT,
    }
    desk.hand_in({f"assignment_71_export/{name}": text for name, text in files.items()}, as_zip)
    assert "belong to no student:\n  submission_904" in desk.grade()
    assert grader.graded == 3
    desk.mark("4101", points="5")
    output, upload = fill(desk, CANVAS, "HW2")
    assert upload == CANVAS_UPLOAD.format("15", "15", "9", "")
    assert "s005@example.edu" in output


def test_repositories_get_ids_groups_and_extensions_from_a_roster(desk, grader):
    desk.settings(LATE)
    files = {f"hw2-{name}/hw2.py": WRITTEN for name in ("a", "b", "c")}
    desk.hand_in(files | {"hw2-a/.git/HEAD": ""})
    desk.grade()
    desk.mark("hw2-a", points="5")
    old_copy = desk.marks
    roster = (
        "Course list\n\nStudent;Repository;Group;Submitted;Due\n"
        "001;hw2-a;red;13.02.2027 10:00;\n002;;red;;2027-02-13\n003;hw2-b;;;\n004;;;;Feb 20, 2027\n"
    )
    output = desk.grade(roster=roster)
    assert "004: Their extension was not used" in output
    assert "Not on the roster:\n  hw2-c" in output
    waiting = ("pending", "10")
    expected = {"001": ("graded", "12"), "002": ("graded", "15"), "003": waiting, "hw2-c": waiting}
    assert desk.totals == expected
    assert {path.name for path in (desk.out / "students").iterdir()} == set(expected)
    desk.save_marks(old_copy)
    assert "Using the roster" in desk.grade()
    assert (desk.totals, grader.graded) == (expected, 3)
    assert "002" not in desk.feedback("001")


def test_a_roster_places_strays_and_does_not_guess(desk):
    desk.hand_in({"a_4101_88_hw2.py": RIGHT, "b_4102_89_hw2.py": RIGHT, "mailed.py": SQUARED})
    output = desk.grade(
        roster="student,submission,group\n4101,,x\n4102,,x\n4103,,x\n4104,mailed.py,\n"
    )
    assert desk.totals == {"4101": FULL, "4102": FULL, "4104": PART}
    assert "4103: Members of x handed in 2 submissions" in output
    desk.grade(roster="student,submission\n4101,mailed.py\n")
    assert desk.totals["4101"] == PART


def test_brightspace_proposes_a_roster_that_staff_confirm(desk):
    names = {"6301": "A s001", "6302": "B s002", "6303": "C s003", "6304": "C s003"}
    desk.hand_in(
        {f"{n}-71 - {name} - Feb 9, 2027 115 PM/hw2.py": RIGHT for n, name in names.items()}
    )
    desk.grade()
    book = (
        "OrgDefinedId,Nom,Prénom,HW2 Points Grade <Numeric MaxPoints:15>,End-of-Line Indicator\n"
        "#00417,s001,A,{},#\n#00418,s002,B,{},#\n#6303,s003,C,{},#\n#00420,s003,C,{},#\n"
    )
    proposal = desk.root / "proposed-roster.csv"
    assert f"--roster {proposal}" in desk.export(book.replace("{}", ""), "HW2", code=1)
    assert not (desk.root / "upload.csv").exists()
    pairs = {row["student"]: row["sid"] for row in read_rows(proposal)}
    assert pairs == {"6301": "00417", "6302": "00418", "6303": "", "6304": ""}

    edited = proposal.read_bytes().replace(b"6304,C s003,", b"6304,C s003,00420")
    proposal.write_bytes(edited)
    assert "proposed-roster-2.csv" in desk.export(book.replace("{}", ""), "HW2", code=1)
    assert proposal.read_bytes() == edited
    assert fill(desk, book, "HW2", "--roster", proposal)[1] == book.format("10", "10", "", "10")


def test_an_early_extension_waits_for_staff(desk):
    desk.settings(LATE)
    desk.hand_in({"s001.py": RIGHT})
    output = desk.grade(roster="student,submitted,due\ns001,2027-02-10 12:00,2026-02-13\n")
    assert "is before the due time" in output
    assert desk.totals == {"s001": ("pending", "10")}


def test_a_policy_without_a_due_time_waits(desk):
    desk.settings("[late]\npercent_per_day = 10\n")
    desk.hand_in({"HW_s001_attempt_2027-02-09-20-15-00_hw2.py": RIGHT})
    assert "Set late.due" in desk.grade()
    assert desk.totals == {"s001": ("pending", "10")}
