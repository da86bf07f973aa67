"""A folder that Gradeline 0.1.0 wrote opens whole."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import lms_importers
import pytest
from format_1_class import DOWNLOAD, EMAILED, FIRST_DRAFT, ROSTER
from gradebook_desk import LATE, RIGHT, answer, read_rows, run

from gradeline.gradebook.ledger import format_1

FIXTURE = Path(__file__).with_name("format_1")
TOTALS = {
    "s001": ("graded", "13"),
    "s002": ("graded", "14"),
    "s003": ("graded", "7"),
    "s004": ("pending", "10"),
    "s005": ("pending", "10"),
    "s006": ("graded", "15"),
    "s007": ("graded", "9"),
    "s008": ("graded", "10"),
    "s009": ("unreadable", ""),
}
GRADEBOOK = "student,HW\n" + "".join(f"{student},\n" for student in TOTALS)


@pytest.fixture
def desk(desk):
    desk.settings(LATE)
    desk.out.mkdir()
    with closing(sqlite3.connect(desk.out / "gradeline.db")) as database:
        database.executescript((FIXTURE / "gradeline.sql").read_text(encoding="utf-8"))
    shutil.copy(FIXTURE / "marks.csv", desk.out)
    return desk


def change_setting(desk, name, change):
    with closing(sqlite3.connect(desk.out / "gradeline.db")) as database, database:
        (text,) = database.execute("SELECT value FROM settings WHERE name = ?", [name]).fetchone()
        database.execute(
            "REPLACE INTO settings VALUES (?, ?)", [name, json.dumps(change(json.loads(text)))]
        )


def exported(desk):
    output = desk.export(GRADEBOOK, "HW")
    return output, {row["student"]: row["HW"] for row in read_rows(desk.root / "upload.csv")}


def test_export_alone_applies_the_edits_that_waited(desk):
    output, cells = exported(desk)
    assert cells == {
        s: total if status == "graded" else "" for s, (status, total) in TOTALS.items()
    }
    assert "s007: 4 to 9" in output
    assert "on its download once" in desk.command("apply", code=1)


def test_export_refuses_totals_from_before_an_edit_to_the_assignment(desk):
    change_setting(desk, "owner", lambda owner: owner | {"course": str(desk.root / "course")})
    assert exported(desk)[1]["s003"] == "7"
    desk.settings(LATE + "# changed")
    assert "has changed since it was graded" in desk.export(GRADEBOOK, "HW", code=1)


def test_a_student_who_left_a_group_is_not_taken_for_its_members(desk):
    change_setting(desk, "renamed", lambda renamed: renamed | {"s010": ["s001", "s002"]})
    desk.hand_in(DOWNLOAD | EMAILED)
    desk.grade()
    desk.email("s010.py", answer(why="My own."), "--on-time")
    desk.mark("s010", "deduction", points="3", comment="Left the group.")
    desk.command("apply")
    assert desk.totals == TOTALS | {"s010": ("pending", "7")}


def test_an_override_below_the_tests_score_brings_no_warning(desk):
    def lower(marks):
        marks["s003"]["double"]["points"] = 1
        return marks

    change_setting(desk, "marks", lower)
    (desk.out / "marks.csv").unlink()
    desk.hand_in(DOWNLOAD | EMAILED)
    assert "the tests now give" not in desk.grade()
    assert desk.totals["s003"] == ("graded", "1")


def test_a_waiting_mark_for_a_second_member_is_theirs_alone(desk):
    change_setting(desk, "marks", lambda marks: marks | {"s002": {}})
    rows = desk.marks
    key = rows[1]["key"].removesuffix("mc") + "bb"
    desk.mark("s002", points="1", comment="Took no part.", key=key)
    desk.hand_in(DOWNLOAD | EMAILED)
    desk.grade(roster=ROSTER + "s010,,red,,\n")
    assert [desk.totals[student] for student in ("s001", "s002", "s010")] == [
        ("graded", "13"),
        ("graded", "11"),
        ("graded", "13"),
    ]
    assert "Très bien" in desk.feedback("s010")


def test_marks_comments_columns_and_the_roster_survive(desk):
    desk.hand_in(DOWNLOAD | EMAILED)
    for _ in range(2):
        desk.grade()
        assert desk.totals == TOTALS
    rows = {(row["student"], row["exercise"]): row for row in desk.marks}
    assert [rows["s001", "why"][name] for name in ("comment", "marker")] == ["Très bien", "AB"]
    assert "changed since it was given 3" in rows["s005", "why"]["note"]
    assert "Close enough." in desk.feedback("s003")
    assert "First draft." not in desk.feedback("s005")


def test_an_old_copy_with_an_old_id_undoes_nothing(desk):
    desk.hand_in(DOWNLOAD | EMAILED)
    old_copy = desk.marks
    desk.grade()
    desk.mark("s003", "double", points="8")
    desk.mark("s006", points="4")
    desk.command("apply")
    desk.mark(
        "s005",
        copy=[*old_copy, {"student": "hw2-a", "exercise": "double", "points": "0"}],
        points="1",
    )
    desk.command("apply")
    totals = [desk.totals[student][1] for student in ("s001", "s002", "s003", "s005", "s006")]
    assert totals == ["4", "4", "8", "11", "14"]


def test_the_download_does_not_silently_replace_work_that_came_by_email(desk):
    desk.hand_in(DOWNLOAD)
    assert "It is not known which came first" in desk.grade("--on-time")
    assert desk.totals["s008"] == ("pending", "10")
    desk.command("choose", "s008", "1")
    desk.grade()
    assert desk.totals == TOTALS


def test_the_download_does_not_silently_replace_an_answer_with_the_same_score(desk):
    desk.hand_in(FIRST_DRAFT)
    assert "s005: It is not known which came first" in desk.grade("--on-time")
    assert "Second thoughts." in [row["answer"] for row in desk.marks]


def test_the_rosters_time_does_not_cover_an_upload_after_the_upgrade(desk):
    desk.hand_in({"hw2-a.py": DOWNLOAD["hw2-a.py"] + "# again\n"})
    desk.grade()
    desk.command("choose", "s001", "latest")
    assert desk.totals["s001"] == ("pending", "14")


def test_work_whose_files_were_never_stored_waits_after_an_edit(desk):
    desk.settings(LATE + "# changed")
    run("grade", desk.assignment, "--out", desk.out)
    assert "s003, s004" in desk.command("apply").partition("earlier version")[2]
    assert set(exported(desk)[1].values()) == {""}
    desk.email("s008.py", RIGHT)
    assert desk.totals["s008"] == ("graded", "10")


def test_an_upgrade_that_is_cut_short_leaves_format_1(desk, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(format_1, "_add_published_grades", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            desk.command("history", "s003")
    with closing(sqlite3.connect(desk.out / "gradeline.db")) as database:
        assert database.execute("PRAGMA user_version").fetchone() == (1,)
    assert '7 with "Close enough."' in desk.command("history", "s003")


def test_its_feedback_is_packed_without_grading_again(desk):
    output = desk.command("feedback", "--out", desk.root / "feedback.zip")
    pages = dict(lms_importers.entries(desk.root / "feedback.zip"))
    final = {student: total for student, (status, total) in TOTALS.items() if status == "graded"}
    assert list(pages) == [f"{student}-feedback.html" for student in final]
    for student, total in final.items():
        assert f">{total} <span" in pages[f"{student}-feedback.html"].decode()
    assert "Très bien" in pages["s001-feedback.html"].decode()
    assert "s004: pending" in output
