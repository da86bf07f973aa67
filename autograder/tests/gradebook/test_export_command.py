import errno
import os

import pytest
from gradebook_desk import RIGHT, SQUARED, WRITTEN, run

CANVAS = """\
Student,ID,SIS User ID,Section,HW2 (71),HW2 redo (72)
    Points Possible,,,,15.00,30.00
"s001, A",11,s001,Lab 1,EX,
"s002, B",12,s002,Lab 1,3.00,
"s003, C",13,s003,Lab 2,2,
"""


@pytest.fixture
def desk(desk):
    desk.hand_in({"s001.py": RIGHT, "s002.py": SQUARED, "s003.py": WRITTEN})
    desk.grade()
    return desk


def column(desk):
    return [line.split(",")[-1] for line in desk.upload.decode().splitlines()[2:]]


def test_cells_are_replaced_only_as_asked_and_are_listed(desk):
    output = desk.export(CANVAS, "hw2")
    assert column(desk) == ["EX", "3.00", "2"]
    for line in ("s001: EX, not 10", "s002: 3.00, not 4", "s003: pending", "Canvas deducts"):
        assert line in output
    assert "Replaced:\n  s002: 3.00 is now 4\n" in desk.export(CANVAS, "hw2", "--overwrite")
    assert column(desk) == ["EX", "4", "2"]
    assert "Replaced:\n  s001: EX is now 10\n" in desk.export(CANVAS, "hw2", "--replace", "ex")
    assert column(desk) == ["10", "3.00", "2"]


def test_another_maximum_is_refused_unless_scaled(desk):
    assert "out of 30, but the assignment has 15" in desk.export(CANVAS, "HW2 redo", code=1)
    assert not (desk.root / "upload.csv").exists()
    desk.export(CANVAS, "HW2 redo (72)", "--scale")
    assert column(desk) == ["20", "8", ""]


def test_export_needs_grades_and_spares_what_it_reads(desk):
    options = ("--column", "HW2", "--out", desk.out / "marks.csv")
    assert "holds no grades" in run("export", desk.root, "book.csv", *options, code=1)
    assert "cannot be replaced" in run("export", desk.out, "book.csv", *options, code=1)
    assert "No student is in" in desk.export("sid,HW2\nt001,\n", "HW2", code=1)
    in_place = ("--out", desk.root / "gradebook.csv")
    assert "would lose its other columns" in desk.export(CANVAS, "HW2", *in_place, code=1)


def test_a_full_disk_is_a_clear_error_and_keeps_the_last_upload(desk, monkeypatch):
    desk.export(CANVAS, "HW2")
    before, replace = desk.upload, os.replace

    def no_room(source, target):
        if str(target).endswith("upload.csv"):
            raise OSError(errno.ENOSPC, "No space left on device")
        replace(source, target)

    monkeypatch.setattr(os, "replace", no_room)
    output = desk.export(CANVAS, "HW2", "--overwrite", code=1)
    assert "upload.csv cannot be written: No space left on device" in output
    assert desk.upload == before
