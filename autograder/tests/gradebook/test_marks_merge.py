"""Several markers, groups, and marks whose grounds change."""

import json
import re
from dataclasses import replace

import pytest
from gradebook_desk import SQUARED, WRITTEN, answer, read_rows

from gradeline.gradebook.ledger.exercise_marks import former_names
from gradeline.gradebook.ledger.grades import derive_grade
from gradeline.gradebook.ledger.mark_edits import MarkEdit, Marker, set_mark
from gradeline.gradebook.ledger.opening import open_store
from gradeline.gradebook.ledger.stored_form import now

PENDING = ("pending", "10")


@pytest.fixture
def desk(desk):
    desk.hand_in({"s001.py": WRITTEN, "s002.py": WRITTEN, "s003.py": SQUARED})
    desk.grade()
    return desk


def totals(desk, *students):
    return [
        total if status == "graded" else status for status, total in map(desk.totals.get, students)
    ]


def test_cells_that_a_marker_left_alone_undo_nothing(desk):
    desk.mark("s001", points="2", comment="First look.")
    desk.mark("s003", "double", points="0")
    desk.command("apply")
    second = desk.marks
    desk.mark("s001", points="5", comment="Appeal upheld.")
    desk.mark("s003", "double", points="clear")
    desk.command("apply")
    desk.mark("s002", copy=second, points="4")
    output = desk.command("apply")
    assert 's001: why: 5 with "Appeal upheld."' in output
    assert "s003: double: taken back." in output
    assert totals(desk, "s001", "s002", "s003") == ["15", "14", "4"]


def test_edits_to_different_cells_of_one_row_both_count(desk):
    second = desk.marks
    desk.mark("s001", points="4", checked="AB")
    desk.command("apply")
    desk.mark("s001", copy=second, comment="Good.", checked="CD")
    desk.command("apply")
    assert [desk.marks[0][name] for name in ("points", "comment", "checked")] == [
        "4",
        "Good.",
        "AB / CD",
    ]


@pytest.mark.parametrize("exercise", ["why", "double"])
@pytest.mark.parametrize(("points", "comment"), [("2", "Good."), ("4", "Poor.")])
def test_two_different_edits_are_a_conflict_until_it_is_settled(desk, exercise, points, comment):
    desk.mark("s001", "why" if exercise == "double" else "double", points="0")
    desk.command("apply")
    second = desk.marks
    desk.mark("s001", exercise, points="4", comment="Good.")
    desk.command("apply", "--marker", "AB")
    desk.mark("s001", exercise, copy=second, points=points, comment=comment)
    for _ in range(2):
        output = desk.command("apply", "--marker", "CD")
        assert f'4 with "Good." (AB), and then {points} with "{comment}" (CD)' in output
        assert totals(desk, "s001") == ["pending"]
        assert comment not in desk.feedback("s001")
    desk.mark("s001", exercise, points="3")
    desk.command("apply")
    desk.save_marks(second)
    desk.command("apply")
    assert totals(desk, "s001") == ["3"]


def test_staff_are_told_that_a_mark_emptied_in_an_open_sheet_stands(desk):
    sheet = desk.marks
    desk.mark("s001", copy=sheet, points="4")
    assert "older copy" not in desk.command("apply")
    desk.mark("s001", copy=sheet, points="")
    desk.export("student,HW\ns001,\n", "mistyped", code=1)
    for _ in range(2):
        assert "these later marks stand:\n  s001: why: 4." in desk.command("apply")
    desk.mark("s001", points="3")
    assert "older copy" not in desk.command("apply")


def test_warnings_about_marks_csv_stay_until_they_are_dismissed(desk):
    for _ in range(2):
        desk.save_marks([*desk.marks, {"student": "Sum", "points": "4"}])
        desk.command("apply")
        assert "taken for a sum" in desk.command("apply")
        assert "taken for a sum" not in desk.command("apply", "--dismiss", "marks.csv")


def test_a_hand_over_between_named_markers_warns_of_nothing(desk):
    second = desk.marks
    desk.mark("s001", points="4")
    desk.command("apply", "--marker", "AB")
    desk.mark("s002", copy=second, points="3")
    assert "older copy" not in desk.command("apply", "--marker", "CD")


@pytest.mark.parametrize(("options", "total"), [(["--marker", "KK"], "12"), ([], "pending")])
def test_a_named_marker_can_correct_their_own_copy(desk, options, total):
    copy = desk.marks
    for points in "12":
        desk.mark("s001", copy=copy, points=points, comment=f"Given {points}.")
        assert "older copy" not in desk.command("apply", *options)
    assert totals(desk, "s001") == [total]


@pytest.mark.parametrize(("points", "comment"), [("4", "From AB."), ("2", "From CD."), ("3", "")])
def test_the_points_that_settle_a_conflict_keep_their_own_comment(desk, points, comment):
    for copy, marker, given in [(desk.marks, "AB", "4"), (desk.marks, "CD", "2")]:
        desk.mark("s001", copy=copy, points=given, comment=f"From {marker}.")
        desk.command("apply", "--marker", marker)
    assert desk.marks[0]["comment"] == ""
    desk.mark("s001", comment="Words alone.")
    assert "Give the points that stand" in desk.command("apply", code=1)
    desk.mark("s001", points=points, comment="")
    desk.command("apply")
    assert re.findall(r"From [A-D]+\.", desk.feedback("s001")) == [comment] * bool(comment)


def test_a_comment_does_not_pass_to_a_new_answer(desk):
    desk.mark("s001", points="1", comment="Too short.")
    desk.email("s001.py", answer(why="Something much longer."))
    assert 'other answer was "Too short."' in desk.marks[0]["note"]
    desk.mark("s001", points="5")
    desk.command("apply")
    assert (totals(desk, "s001"), desk.marks[0]["comment"]) == (["15"], "")
    assert "Too short." not in desk.feedback("s001")


def test_a_mark_is_out_of_one_maximum(desk):
    desk.mark("s001", points="5")
    desk.edit_settings("points = 5", "points = 15")
    assert "given 5 out of 5, and is now out of 15" in desk.grade()
    assert desk.totals["s001"] == PENDING
    desk.mark("s001", points="12")
    desk.command("apply")
    assert totals(desk, "s001") == ["22"]


def test_unchanged_files_keep_their_marks_however_the_answers_are_read(desk, grader, monkeypatch):
    desk.mark("s001", points="4")
    desk.mark("s003", "double", points="7")
    desk.hand_in({"s003.py": "import math\n" + SQUARED})
    desk.grade()
    grade = grader.grade

    def read_otherwise(files):
        result = grade(files)
        exercises = (replace(e, digest="new", answer=e.answer and "\\") for e in result.exercises)
        return replace(result, exercises=tuple(exercises))

    monkeypatch.setattr(grader, "grade", read_otherwise)
    desk.grade("--regrade")
    assert totals(desk, "s001", "s003") == ["14", "7"]


@pytest.mark.parametrize(
    "template",
    [
        "def double(x):\n    return twice(x)\n\n\ndef twice(x):\n    return x {} x\n",
        "def double(x):\n    y = 0\n    for _ in range(2):\n        y += x\n{}return y\n",
    ],
)
def test_an_override_does_not_outlive_a_fix_in_a_helper_or_the_indentation(desk, template):
    wrong, right = ("*", "+") if "twice" in template else (" " * 8, " " * 4)
    desk.email("s004.py", template.format(wrong))
    desk.mark("s004", "double", points="5")
    desk.email("s004.py", template.format(right))
    assert desk.totals["s004"] == PENDING


def test_each_attempt_keeps_its_own_mark(desk):
    desk.mark("s001", points="2")
    desk.email("s001.py", answer(why="Better."))
    desk.mark("s001", points="5")
    desk.command("choose", "s001", "1")
    assert totals(desk, "s001") == ["12"]
    desk.command("choose", "s001", "2")
    assert totals(desk, "s001") == ["15"]


def test_a_renamed_written_exercise_is_a_question(desk, own_grader):
    desk.mark("s001", points="4", comment="Nearly.")
    for path in (desk.assignment / "assignment.toml", desk.assignment / "solution.py"):
        path.write_text(path.read_text().replace("why", "reason"))
    assert "no longer has why, which was given 4 out of 5" in desk.grade()
    assert totals(desk, "s001", "s002", "s003") == ["pending", "pending", "4"]
    assert (desk.marks[0]["comment"], desk.marks[1]["answer"]) == (
        "Nearly.",
        "It is twice as much.",
    )
    desk.mark("s001", "reason", points="4")
    desk.mark("s002", "reason", points="3")
    assert "been renamed" not in desk.command("apply")
    assert totals(desk, "s001", "s002") == ["14", "13"]
    assert "Nearly." in desk.feedback("s001")


def test_a_bonus_and_a_deduction_need_a_reason_and_reach_every_output(desk):
    desk.mark("s003", "Bonus", points="2")
    assert "a bonus needs a reason" in desk.command("apply", code=1)
    desk.mark("s003", "Bonus", comment="Found a typo.")
    desk.mark("s002", points="5")
    desk.mark("s002", "deduction", points="-3", comment="No sources.")
    desk.mark("s001", "deduction", points="15", comment="Copied.")
    assert "s003: 4 to 6. (bonus): given 2" in desk.command("apply")
    desk.email("s003.py", answer())
    assert [total for _, total in desk.totals.values()] == ["0", "12", "12"]
    assert read_rows(desk.out / "grades.csv")[1]["deducted points"] == "3"
    assert "Deduction of 3:</b> No sources." in desk.feedback("s002")
    results = json.loads((desk.out / "students/s002/results.json").read_text())
    assert results["score"] == sum(test.get("score", 0) for test in results["tests"]) == 12


def test_another_editor_can_set_a_mark_while_grade_runs(desk, grader, monkeypatch):
    def mark_elsewhere():
        with open_store(desk.out) as store:
            row = derive_grade(store.book, "s001", former_names(store.book)).rows["why"]
            edit = MarkEdit("s001", row.target, sets_points=True, points=3)
            set_mark(store, edit, by=Marker("AB"), at=now())

    grade = grader.grade
    monkeypatch.setattr(grader, "grade", lambda files: mark_elsewhere() or grade(files))
    assert "to 13. why: no points to 3, marked by AB." in desk.email("s004.py", SQUARED)


def test_only_the_pages_of_a_changed_grade_are_written(desk):
    def inodes():
        return {path: path.stat().st_ino for path in desk.out.glob("students/*/*")}

    before = inodes()
    desk.mark("s002", points="5")
    desk.command("apply")
    assert {path.parent.name for path, inode in inodes().items() if inode != before[path]} == {
        "s002"
    }
    (desk.out / "students/s001/feedback.html").unlink()
    desk.command("apply")
    assert "so far" in desk.feedback("s001")


def test_a_half_marked_exercise_has_no_pass_rate_yet(desk):
    desk.mark("s001", points="2")
    assert "1 of 2 marked" in desk.grade()
    assert "1 of 2 marked" in (desk.out / "report.html").read_text()
