import pytest
from gradebook_desk import RIGHT, SQUARED, WRITTEN, run

BOOK = """\
Student,ID,SIS User ID,Section,HW2 (71),HW2 redo (72)
    Points Possible,,,,15.00,30.00
"s001, A",11,s001,"Lab ""1""\",{},{}
"s002, B",12,s002,"Lab
2",{},{}
"s003, C",13,s003,=1+1,{},{}
"""


def book(first=("", "", ""), second=("", "", "")):
    return BOOK.format(*(cell for pair in zip(first, second, strict=True) for cell in pair))


@pytest.fixture
def desk(desk):
    desk.hand_in({"s001.py": RIGHT, "s002.py": SQUARED, "s003.py": WRITTEN})
    desk.grade()
    return desk


def test_filled_cells_are_kept_and_listed_unless_told_otherwise(desk):
    output = desk.export(book(("EX", "4.00", "2")), "hw2")
    assert desk.upload.decode() == book(("EX", "4.00", "2"))
    assert "s001: EX, not 10" in output
    assert "s003: pending" in output
    desk.export(book(("EX", "4.00", "2")), "hw2", "--overwrite")
    assert desk.upload.decode() == book(("10", "4.00", "2"))


def test_another_maximum_is_refused_unless_scaled(desk):
    assert "out of 30, but the assignment has 15" in desk.export(book(), "HW2 redo", code=1)
    assert not (desk.root / "upload.csv").exists()
    desk.export(book(), "HW2 redo (72)", "--scale")
    assert desk.upload.decode() == book(second=("20", "8", ""))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Notes; été\r\n\r\nSTUDENT ID;nom;HW2;x\r\nS001;é;{};1\r\n;;;\r\ns002;è;{};2", "cp1252"),
        ("\ufeffusername, HW2\r s001, {}\r s002, {}\r", "utf-8"),
        ("Student\nhw2\tstudent\n{}\ts001\n{}\ts002\n\n", "utf-16"),
    ],
)
def test_every_other_byte_stays(desk, text, encoding):
    desk.export(text.format("", "").encode(encoding), "HW2")
    assert desk.upload == text.format("10", "4").encode(encoding)


def test_short_rows_and_lost_zeros(desk):
    desk.hand_in({"00417.py": RIGHT, "07.py": RIGHT, "007.py": SQUARED})
    desk.grade()
    output = desk.export("sid,x,HW2\n417\n7,,\ns001,,\ns001,,\n", "HW2")
    assert desk.upload == b"sid,x,HW2\n417,,10\n7,,\ns001,,\ns001,,\n"
    assert "more than one row or student:\n  007\n  07\n  s001" in output


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        (book(), "HW3", "no column HW3. Did you mean HW2?"),
        (book(), "ID", "identifies the students"),
        (book().replace("HW2 redo", "HW2"), "HW2", "fits several columns"),
        ("a,b\n1,2\n", "b", "--id-column"),
        ("", "HW2", "no header row"),
        ("sid,HW2\nt001,\n", "HW2", "No student is in"),
        (b"PK\x03\x04\x00", "HW2", "Save it as CSV"),
    ],
)
def test_an_unclear_gradebook_is_refused(desk, content, column, message):
    assert message in desk.export(content, column, code=1)


def test_export_needs_grades_and_spares_them(desk):
    options = ("--column", "HW2", "--out", desk.out / "marks.csv")
    assert "holds no grades" in run("export", desk.root, "book.csv", *options, code=1)
    assert "cannot be replaced" in run("export", desk.out, "book.csv", *options, code=1)
