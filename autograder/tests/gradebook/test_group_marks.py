"""Whom a mark and its comment reach, as groups form and break up."""

import pytest
from gradebook_desk import WRITTEN, answer

GROUP = "student,group\ns001,red\ns004,red\ns005,{}\n"


@pytest.fixture
def desk(desk):
    desk.hand_in({"s001.py": WRITTEN})
    return desk


def totals(desk, *students):
    return [
        total if status == "graded" else status for status, total in map(desk.totals.get, students)
    ]


def readers(desk, comment):
    return [student for student in desk.totals if comment in desk.feedback(student)]


def test_a_row_says_whom_it_reaches(desk):
    desk.grade(roster=GROUP.format("red"))
    assert "also reach s004, s005" in desk.marks[0]["note"]
    desk.mark("s001", points="5", comment="Well argued.")
    desk.command("apply")
    assert "reaches s005 only" in desk.marks[2]["note"]
    desk.mark("s005", points="1", comment="You wrote none of it.")
    desk.command("apply")
    assert totals(desk, "s001", "s004", "s005") == ["15", "15", "11"]
    assert "Well argued." in desk.feedback("s004")
    assert "none of it" not in desk.feedback("s004")


def test_leaving_a_group_leaves_its_mark_and_takes_an_override_along(desk):
    desk.grade(roster=GROUP.format("red"))
    desk.mark("s005", points="5")
    desk.mark("s005", "double", points="0", comment="Took no part.")
    desk.command("apply")
    assert "s005: 5 to no grade" in desk.grade(roster=GROUP.format("") + "s006,red\n")
    assert totals(desk, "s001", "s004", "s006") == ["15"] * 3
    assert "Took no part" not in desk.feedback("s001") + desk.feedback("s006")
    desk.grade(roster=GROUP.format("red"))
    assert totals(desk, "s005") == ["5"]


def test_two_markers_of_one_groups_answer_are_in_conflict(desk):
    desk.grade(roster=GROUP.format("red"))
    second = desk.marks
    desk.mark("s001", points="5")
    desk.command("apply")
    desk.mark("s004", copy=second, points="2")
    assert "for the group, in s001's row), and then 2" in desk.command("apply")
    assert totals(desk, "s004", "s005") == ["pending"] * 2
    desk.mark("s004", points="clear")
    desk.command("apply")
    assert totals(desk, "s001", "s004", "s005") == ["15"] * 3


@pytest.mark.parametrize("points", ["0", "clear"])
def test_a_leavers_mark_for_the_same_words_is_theirs_alone(desk, points):
    desk.grade(roster=GROUP.format("red"))
    desk.mark("s005", points="5", comment="Well argued.")
    desk.grade(roster=GROUP.format(""))
    desk.email("s005.py", WRITTEN)
    desk.mark("s005", points=points, comment="Copied.")
    desk.command("apply")
    assert totals(desk, "s001", "s004") == ["15", "15"]
    assert readers(desk, "Well argued.") == ["s001", "s004"]
    assert set(readers(desk, "Copied.")) <= {"s005"}


def test_a_mark_for_work_done_alone_does_not_follow_its_student_into_a_group(desk):
    desk.hand_in({"s005.py": answer("x + x", "It is twice as much.")})
    desk.grade(roster=GROUP.format(""))
    desk.mark("s005", points="0", comment="Copied.")
    desk.command("apply")
    (desk.submissions / "s005.py").unlink()
    desk.grade(roster="student,submission,group\ns001,,red\ns004,,red\ns005,s001,red\n")
    assert totals(desk, "s001", "s004") == ["pending", "pending"]
    assert readers(desk, "Copied.") == ["s005"]


def test_groups_given_after_the_marking_get_the_points_without_the_comment(desk):
    desk.grade()
    desk.mark("s001", points="4", comment="See me.")
    desk.grade(roster=GROUP.format("red"))
    assert totals(desk, "s001", "s004", "s005") == ["14"] * 3
    assert readers(desk, "See me.") == ["s001"]


def test_a_leavers_mark_stays_the_groups_one_shared_mark(desk):
    desk.grade(roster=GROUP.format("red"))
    desk.mark("s005", points="5")
    desk.grade(roster=GROUP.format(""))
    desk.email("s001.py", answer("x + x", "It is twice as much."))
    desk.mark("s004", points="1")
    desk.command("apply")
    assert totals(desk, "s001", "s004") == ["15", "11"]


@pytest.mark.parametrize("keeps_own_row", [True, False])
def test_an_added_row_reaches_one_student(desk, keeps_own_row):
    desk.grade(roster=GROUP.format("red"))
    rows = [row for row in desk.marks if keeps_own_row or row["student"] != "s004"]
    desk.save_marks([*rows, {"student": "s004", "exercise": "why", "points": 1, "comment": "You."}])
    desk.command("apply")
    assert totals(desk, "s001", "s004", "s005") == ["pending", "11", "pending"]
    assert readers(desk, "You.") == ["s004"]


def test_a_comment_given_before_the_points_stays_private(desk):
    desk.grade(roster=GROUP.format("red"))
    desk.mark("s004", comment="See me.")
    desk.command("apply")
    assert "stays with s004" in desk.marks[1]["note"]
    desk.mark("s004", points="5")
    desk.command("apply")
    assert (totals(desk, "s005"), readers(desk, "See me.")) == (["15"], ["s004"])
    desk.mark("s004", comment="Well argued.")
    desk.command("apply")
    assert readers(desk, "Well argued.") == ["s001", "s004", "s005"]


def test_the_groups_new_mark_does_not_drop_a_members_own(desk):
    desk.grade(roster=GROUP.format("red"))
    for student, points in [("s001", "5"), ("s005", "1")]:
        desk.mark(student, points=points)
        desk.command("apply")
    desk.edit_settings("points = 5", "points = 8")
    desk.grade()
    desk.mark("s004", points="8")
    assert "given 1 out of 5" in desk.command("apply")
    assert totals(desk, "s001", "s004", "s005") == ["18", "18", "pending"]
