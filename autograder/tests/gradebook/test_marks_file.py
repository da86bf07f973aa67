import csv
import io
import itertools
import json
import re
import subprocess
from contextlib import suppress

import pytest
from gradebook_desk import RIGHT, SQUARED, WRITTEN, Desk, answer

from gradeline.core.errors import UserError
from gradeline.gradebook.ledger.marks_merge import MarksFile
from gradeline.gradebook.ledger.opening import open_store

PENDING = ("pending", "10")


@pytest.fixture
def desk(desk):
    desk.hand_in({"s001.py": WRITTEN, "s002.py": WRITTEN, "s003.py": SQUARED})
    desk.grade()
    return desk


def test_marks_and_overrides_apply_without_running_code(desk, grader):
    assert [(row["student"], row["answer"], row["points"]) for row in desk.marks] == [
        ("s001", "It is twice as much.", ""),
        ("s002", "It is twice as much.", ""),
        ("s003", "", ""),
    ]
    desk.mark("s001", points="4.5", comment="- Très bien, but why?")
    desk.mark("s003", "double", points="7", comment="Close enough.")
    for _ in range(2):
        desk.grade()
        assert list(desk.totals.values()) == [("graded", "14.5"), PENDING, ("graded", "7")]
        assert "</b> - Très bien, but why?" in desk.feedback("s001")
        assert "Close enough." in desk.feedback("s003")
    assert grader.graded == 3
    assert json.loads((desk.out / "students/s003/results.json").read_text())["score"] == 7


def test_a_deleted_row_or_file_loses_no_mark(desk):
    desk.mark("s001", points="4", comment="Good.")
    desk.grade()
    desk.save_marks(desk.marks[1:])
    desk.grade("--regrade")
    (desk.out / "marks.csv").unlink()
    desk.grade()
    assert (desk.marks[0]["points"], desk.marks[0]["comment"]) == ("4", "Good.")
    assert desk.totals["s001"] == ("graded", "14")


def test_an_emptied_cell_takes_a_mark_back_but_an_older_copy_does_not(desk):
    second_copy = desk.marks
    desk.mark("s001", points="4", comment="Good.")
    desk.grade()
    second_copy[1]["points"] = "2"
    desk.save_marks(second_copy)
    desk.grade()
    assert [(row["points"], row["comment"]) for row in desk.marks[:2]] == [
        ("4", "Good."),
        ("2", ""),
    ]
    desk.mark("s001", points="", comment="")
    desk.grade()
    assert desk.totals["s001"] == PENDING
    assert "Good." not in desk.feedback("s001")


def test_a_spreadsheets_changes_to_ids_and_answers_lose_nothing(desk):
    changes = {"00417": "417", "417": "417", "123456789012345": "1.23457E+14", "1-2": "02-Jan"}
    desk.hand_in({f"{student}.py": WRITTEN for student in changes})
    desk.grade()
    points = dict(zip(changes, "1234", strict=True))
    rows = [row for row in desk.marks if row["student"] in changes]
    desk.save_marks(
        [
            row
            | {
                "student": changes[row["student"]],
                "answer": "#NAME?",
                "points": points[row["student"]],
            }
            for row in rows
        ]
    )
    desk.grade()
    assert {student: desk.totals[student][1] for student in changes} == {
        student: f"1{mark}" for student, mark in points.items()
    }


@pytest.mark.parametrize(
    ("student", "typed"),
    [
        ("s004", "s077"),
        ("4101", "4177"),
        ("1-2", "1-3"),
        ("2027-0042", "2027-043"),
        ("zoë", "zoey"),
    ],
)
def test_a_mistyped_id_does_not_give_the_mark_to_the_rows_student(desk, student, typed):
    desk.email(f"{student}.py", WRITTEN)
    rows = [row for row in desk.marks if row["student"] == student]
    desk.save_marks([rows[0] | {"student": typed, "points": "1"}])
    assert f"there is no student '{typed}'" in desk.command("apply", code=1)


def test_an_ambiguous_id_is_called_so_by_every_command(desk):
    desk.hand_in({"017.py": WRITTEN, "0017.py": WRITTEN})
    desk.grade()
    assert "could be 0017 or 017" in desk.command("history", "17", code=1)
    assert "could be 0017 or 017" in desk.command("choose", "17", "1", code=1)
    desk.mark("17", points="1")
    assert "could be 0017 or 017" in desk.command("apply", code=1)


def test_another_assignments_file_is_refused(desk, tmp_path):
    other = Desk(tmp_path / "other")
    other.hand_in({"s001.py": RIGHT, "s002.py": answer(why="Other."), "s003.py": SQUARED})
    other.grade()
    desk.mark("s003", "deduction", copy=other.marks, points="3", comment="Copied.")
    assert "seems to be another assignment's" in desk.command("apply", code=1)
    (desk.out / "marks.csv").unlink()
    assert "No grade changed" in desk.command("apply")


def test_marks_can_be_taken_to_a_fresh_folder_for_the_same_work(desk):
    desk.mark("s001", points="4", comment="Good.")
    desk.command("apply")
    rows, desk.out = desk.marks, desk.root / "fresh"
    desk.grade()
    desk.save_marks(rows)
    desk.command("apply")
    assert (desk.totals["s001"], desk.marks[0]["comment"]) == (("graded", "14"), "Good.")


@pytest.mark.parametrize("columns", [8, 5])
@pytest.mark.parametrize(("first", "then"), [(",", ""), ("x\ns003,,,\ns003, double, 10", "Mine.")])
def test_an_answer_that_was_replaced_blocks_no_row(desk, first, then, columns):
    for text in (first, then):
        desk.email("s001.py", answer(why=text))
    desk.mark("s003", "double", points="10")
    desk.save_marks([dict(list(row.items())[:columns]) for row in desk.marks])
    desk.command("apply")
    assert desk.totals["s003"] == ("graded", "10")


def test_a_copied_row_goes_to_the_student_that_was_typed(desk):
    rows = desk.marks
    desk.save_marks([*rows, rows[0] | {"student": "S002", "points": "2"}])
    desk.grade()
    assert (desk.totals["s001"], desk.totals["s002"]) == (PENDING, ("graded", "12"))
    desk.save_marks([*rows, rows[0] | {"student": "s0o2", "points": "2"}])
    assert "no student 's0o2'" in desk.grade(code=1)


@pytest.mark.parametrize("columns", [8, 5])
def test_a_changed_answer_is_flagged_until_it_is_marked_again(desk, columns):
    def mark(points):
        desk.mark("s001", points=points, comment="Good.")
        desk.save_marks([dict(list(row.items())[:columns]) for row in desk.marks])

    mark("4")
    desk.hand_in({"s001.py": answer(why="Something else.")})
    for _ in range(2):
        assert "since changed:\n  s001: why" in desk.grade()
        assert desk.totals["s001"] == PENDING
        assert "changed since it was given 4" in desk.marks[0]["note"]
        assert "Good." not in desk.feedback("s001")
    mark("4")
    assert "since changed" not in desk.grade()
    assert desk.totals["s001"] == ("graded", "14")


def test_a_mark_outlives_changes_elsewhere_but_an_override_does_not(desk):
    desk.mark("s001", points="4")
    desk.mark("s003", "double", points="7")
    desk.hand_in({"s001.py": answer("x + x", "It is twice\nas much."), "s003.py": RIGHT})
    desk.grade()
    assert (desk.totals["s001"], desk.totals["s003"]) == (("graded", "14"), PENDING)
    desk.mark("s003", "double", points="clear")
    desk.grade()
    assert desk.totals["s003"] == ("graded", "10")


def test_marks_saved_during_a_run_are_kept(desk, grader, monkeypatch):
    grade = grader.grade
    monkeypatch.setattr(
        grader, "grade", lambda files: desk.mark("s001", points="1") or grade(files)
    )
    desk.hand_in({"s004.py": RIGHT})
    desk.grade()
    assert desk.totals["s001"] == ("graded", "11")


def test_unreadable_work_can_be_marked_by_hand(desk):
    desk.hand_in({"s004.pdf": "%PDF-1.4"})
    desk.grade()
    desk.mark("s004", "double", points="8")
    assert "once every exercise has one" in desk.grade()
    desk.mark("s004", points="3")
    desk.grade()
    assert desk.totals["s004"] == ("graded", "11")


def test_columns_that_staff_add_are_kept(desk):
    desk.mark("s002", marker="AB")
    desk.grade()
    assert [row["marker"] for row in desk.marks] == ["", "AB", ""]


def test_answers_stay_text(desk):
    texts = {"s004": '=HYPERLINK("x")', "s005": '"\ns001,why,,5,\n', "s006": "long " * 50_000}
    desk.hand_in({f"{student}.py": answer(why=text) for student, text in texts.items()})
    desk.grade()
    desk.grade()
    assert desk.marks[3]["answer"] == '\'=HYPERLINK("x")'
    assert desk.totals["s001"] == PENDING


@pytest.mark.parametrize(
    "content",
    [
        "student;exercise;points;comment\ns001;why;3,5;Très bien\n".encode(),
        "\ufeffStudent\tEXERCISE\tPoints \tComments\r\n\r\nS001\tWhy\t3.50\tTrès bien\r\n".encode(),
        "HW\n,\npoints, student, exercise, comment\n3.5, s001, why, Très bien\n3.5,Sum\n".encode(),
        'sep=,\rstudent,exercise,points,comment\rs001,why,"3,5",Très bien'.encode(),
        "student\texercise\tpoints\tcomment\ns001\twhy\t3.5\tTrès bien\n".encode("utf-16"),
    ],
)
def test_marks_as_spreadsheets_save_them(desk, content):
    (desk.out / "marks.csv").write_bytes(content)
    desk.grade()
    assert desk.totals["s001"] == ("graded", "13.5")
    assert desk.marks[0]["comment"] == "Très bien"


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("s002,why,good,", "row 3: 'good' is not a plain number"),
        ("s002,why,nan,", "row 3: 'nan' is not a plain number"),
        ('s002,why,"1,000",', "row 3: '1,000' is not a plain number"),
        ("s002,why,5.5,", "row 3: 5.5 is out of range"),
        ("s002,why,-1,", "row 3: -1 is out of range"),
        ("s002,double,+2,", "row 3: +2 would not add to the points"),
        ("s002,bonus,1,Typo\ns002,bonus,2,Help", "row 4: a student has one bonus, and row 3"),
        ("s002,bonus,1,Typo\ns002,bonus,1,Help", "row 4: a student has one bonus, and row 3"),
        ("s009,why,1,", "row 3: there is no student 's009'"),
        ("s002,how,1,", "row 3: there is no exercise 'how'"),
        ("s001,why,1,", "row 3: row 2 gives this answer other points"),
        ("s002,why,3,5,Fine", "row 3: it has more cells"),
        ('s002,why,3,"Fine\ns003,why,1,', "row 3: a quotation mark"),
    ],
)
def test_a_bad_mark_is_refused_before_anything_is_overwritten(desk, grader, row, message):
    (desk.out / "marks.csv").write_text(f"student,exercise,points,comment\ns001,why,4,\n{row}\n")
    desk.hand_in({"s004.py": RIGHT})
    before = desk.written_files()
    assert message in desk.grade(code=1)
    assert message in desk.export("student,hw2\ns001,\n", "hw2", code=1)
    assert (desk.written_files(), grader.graded) == (before, 3)


@pytest.mark.parametrize("separator", ",;\t|")
def test_a_table_in_a_written_answer_is_not_read_as_marks(desk, separator):
    table = ["student exercise points a b c d e f", "s001 why 5", "s002 double 0"]
    text = "\n".join(["Mine.", *(line.replace(" ", separator) for line in table), "The end."])
    desk.hand_in({"s001.py": answer(why=text)})
    desk.grade()
    desk.mark("s001", points="1")
    desk.mark("s002", points="5")
    desk.grade()
    assert [desk.totals[student] for student in ("s001", "s002")] == [
        ("graded", "11"),
        ("graded", "15"),
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("s003,double,6", "'6' stands under answer"),
        ("s003,double,6,Nearly", "'6' stands under answer"),
        ("s003,double,6,5", "'6' stands under answer"),
        ("s003,double,,,6", "a number, but no points"),
        ("s003;double;6", "there is no exercise"),
        ("s003,,,6", "there is no exercise"),
    ],
)
def test_a_row_typed_in_another_order_is_refused(desk, line, message):
    with (desk.out / "marks.csv").open("a") as file:
        file.write(line + "\n")
    assert message in desk.command("apply", code=1)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ({"answer": "4"}, "4 stands under answer"),
        ({"out_of": "4"}, "out_of was changed"),
        ({"note": "Good."}, "note was changed"),
        ({"key": "4"}, "key is damaged"),
    ],
)
def test_a_mark_typed_in_another_column_is_refused(desk, cells, message):
    desk.mark("s001", **cells)
    assert message in desk.command("apply", code=1)


def test_sorting_one_column_alone_moves_no_mark(desk):
    first, second, third = desk.marks
    desk.save_marks(
        [first | {"student": "s002", "points": "1"}, second | {"student": "s001"}, third]
    )
    assert "it is the row of s001" in desk.command("apply", code=1)


def test_an_older_encoding_costs_no_comment_and_no_answer_stops_it(desk):
    desk.email("s003.py", answer(why="Déjà vu."))
    desk.mark("s001", points="4", comment="Σ is missing.")
    desk.command("apply")
    desk.mark("s002", points="3")
    path = desk.out / "marks.csv"
    path.write_bytes(path.read_text(encoding="utf-8-sig").encode("cp1252", errors="replace"))
    desk.command("apply")
    assert [desk.marks[0]["comment"], desk.marks[1]["points"]] == ["Σ is missing.", "3"]


def test_excels_plain_csv_is_read_as_windows_1252_and_says_so(desk):
    desk.email("s001.py", answer(why="Þ¹ðÿ"))
    desk.mark("s001", points="4", comment="Très bien")
    path = desk.out / "marks.csv"
    path.write_bytes(path.read_text(encoding="utf-8-sig").encode("cp1252"))
    assert "read as Windows-1252:\n  s001: marks.csv" in desk.command("apply")
    assert "Très bien" in desk.feedback("s001")


def test_a_roster_in_windows_1252_keeps_its_names_and_groups(desk):
    roster = "student;name;group\ns001;Zoë Müller;Grün\ns002;;\ns003;;\ns004;José;Grün\n"
    output = desk.grade(roster=roster.encode("cp1252"))
    assert "read as Windows-1252" in output
    assert "left out" not in output
    assert "s004 (José): 10" in desk.command("history", "s004")


def hostile_answers(separator):
    lines = ["student exercise points", "s001 why 5", "s002 double 0", "s002 double  0"]
    lines = [line.replace(" ", separator) for line in lines]
    yield "5"
    yield f"x{separator}5"
    yield f"{separator}5\n{lines[3]}\ns001{separator}why{separator}"
    yield f'x{separator}{lines[0]}{separator}"\n{lines[1]}\n{lines[2]}'
    yield "\n".join(["Mine.", *lines, "End."])


def damaged_copies(rows, separator):
    """With and without its keys, quotes and header."""
    for width, quoted in itertools.product([8, 5], [True, False]):
        header, *body = [list(rows[0])[:width], *(list(row.values())[:width] for row in rows)]
        renamed = [name.replace("points", "score") for name in header]
        swapped = [{"points": "answer", "answer": "points"}.get(name, name) for name in header]
        for table in ([header, *body], body, [renamed, *body], [swapped, *body], [*body, header]):
            output = io.StringIO()
            csv.writer(output, delimiter=separator).writerows(table)
            bare = "".join(separator.join(cells) + "\n" for cells in table)
            yield output.getvalue() if quoted else bare


@pytest.mark.parametrize(("typed", "saved"), [*zip(",;\t|,|", ",;\t|;,", strict=True)])
def test_no_answer_becomes_a_mark_however_the_file_is_damaged(desk, typed, saved):
    for text in hostile_answers(typed):
        desk.email("s001.py", answer(why=text))
        rows, path = desk.marks, desk.out / "marks.csv"
        for copy in damaged_copies(rows, saved):
            path.write_text(copy, newline="")
            with open_store(desk.out) as store:
                with suppress(UserError):
                    MarksFile(store).merge()
                store.refresh()
                assert not store.book.marks, copy
        path.unlink()


def test_a_round_trip_through_libreoffice(desk):
    texts = {
        "00417": "x;5",
        "1-2": '=1+1, "so" they say\n\nTrès bien: Σ',
        "1234567890123456789": "x\t4",
        "s004": "3/4",
    }
    desk.hand_in({f"{student}.py": answer(why=text) for student, text in texts.items()})
    desk.grade()
    desk.mark("s001", points="4.5", comment="- Très bien,\nbut why?")
    desk.mark("s003", "bonus", points="1", comment="007")
    desk.command("apply")
    before, path = desk.marks, desk.out / "marks.csv"

    def convert(source, form, *options):
        command = ["soffice", f"-env:UserInstallation={(desk.root / 'office').as_uri()}"]
        command += ["--headless", *options, "--convert-to", form, "--outdir", desk.root, source]
        subprocess.run(command, check=True, capture_output=True)

    # As its dialog offers: any of three separators, UTF-8, and dates recognised.
    convert(path, "fods", "--infilter=CSV:44/59/9,34,76,1,,1033,false,true")
    sheet = desk.root / "marks.fods"
    filled = '<table:table-cell office:value-type="float" office:value="2.5"/>'
    xml, count = re.subn(
        r"(x;5.*?</table:table-cell>\s*)<table:table-cell table:number-columns-repeated=\"2\"/>",
        rf"\1{filled}<table:table-cell/>",
        sheet.read_text(encoding="utf-8"),
        count=1,
        flags=re.DOTALL,
    )
    assert count == 1
    sheet.write_text(xml, encoding="utf-8")
    convert(sheet, "csv:Text - txt - csv (StarCalc):59,34,76")
    assert "\n417;" in (desk.root / "marks.csv").read_text(encoding="utf-8")
    (desk.root / "marks.csv").replace(path)
    desk.command("apply")
    changed = [row for row in desk.marks if row not in before]
    assert [(row["student"], row["points"]) for row in changed] == [("00417", "2.5")]


@pytest.mark.parametrize("text", ["5", "1 000.5", "v1-0123456789-0123456789-mc", "a\rb,\nc\0,"])
def test_no_answer_stops_the_marking(desk, text):
    desk.email("s001.py", answer(why=text))
    desk.mark("s002", points="1", double="a column named after an exercise")
    desk.command("apply")
    desk.mark("s001", points="5")
    desk.command("apply")
    assert [desk.totals[student][1] for student in ("s001", "s002")] == ["15", "11"]
