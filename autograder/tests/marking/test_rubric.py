"""Marks from the page, beside marks.csv and the other commands."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from gradebook_desk import RIGHT, SQUARED, answer
from markers import assert_files_agree

from gradeline.core.results import ExerciseResult, Result
from gradeline.core.spec import Exercise
from gradeline.gradebook.ledger.opening import open_store

GOOD, VAGUE, UNITS = "Names the factor.", "Too vague.", "No units."


@pytest.fixture
def ab(desk, room):
    desk.hand_in({f"s{n}.py": answer(why=f"Reason {n}.") for n in range(1, 5)})
    desk.grade()
    marker = room("AB").open("s1")
    for points, comment in [("5", GOOD), ("2", VAGUE), ("-1", UNITS), ("", "Well put.")]:
        assert marker.add(points, comment)["isSaved"]
    return marker


def agree(desk, **expected):
    desk.command("apply")
    assert_files_agree(desk, expected)


@pytest.mark.parametrize(
    ("keys", "points"),
    [([2], "2"), ([3], "4"), ([2, 3], "1"), ([1, 2], "5"), ([1, 2, 3], "5"), ([4], "–")],
)
def test_items_add_up_and_deductions_come_off_them_or_off_full_marks(ab, keys, points):
    ab.give(*keys)
    assert ab.text("score").startswith(f"{points} / 5")


def test_a_deduction_comes_off_full_marks_in_a_file_that_is_marked_by_hand(desk, room):
    desk.hand_in({"s1.pdf": "%PDF-1"})
    desk.grade()
    ab = room("AB").open("s1", "double")
    ab.give(points="10")
    ab.open("s1").add("-1", UNITS)
    ab.give(1)
    agree(desk, s1=(4, UNITS))
    ab.edit(1, points="-2")
    agree(desk, s1=(3, UNITS))


def test_an_edit_reaches_everyone_who_has_the_item_and_is_on_record(desk, ab):
    ab.give(2, remark="See me.")
    ab.open("s2").give(2, 3)
    ab.open("s3").give(2, points="4.5")
    ab.open("s4").give(1)
    desk.command("apply")
    ab.name = "CD"
    assert ab.edit(2, points="3", comment="Say more.")["text"].endswith(": 3.")
    assert "s1: 12 to 13. why: 2 to 3, following the rubric." in desk.command("apply")
    agree(
        desk,
        s1=(3, "Say more.\n\nSee me."),
        s2=(2, f"Say more.\n\n{UNITS}"),
        s3=(4.5, "Say more."),
        s4=(5, GOOD),
    )
    edit = f'CD changed why\'s rubric item 2 with "{VAGUE}" to 3 with "Say more.".'
    assert edit in desk.command("history", "s1")
    assert "rubric" not in desk.command("history", "s4")


def test_removing_an_item_never_turns_into_full_marks(desk, ab):
    ab.give(2)
    ab.open("s2").give(2, 3)
    ab.open("s3").give(1, 2)
    ab.edit(2, removes=True)
    agree(desk, s1=(None, ""), s2=(None, UNITS), s3=(5, GOOD))
    assert [item["key"] for item in ab.view["items"]] == [1, 3, 4]
    ab.edit(3, points="-2")
    agree(desk, s2=(None, UNITS))


def test_an_open_marks_file_undoes_nothing_and_its_own_edits_count(desk, ab):
    ab.give(2)
    desk.command("apply")
    still_open = desk.marks
    ab.open("s2").give(1)
    ab.edit(2, points="3")
    desk.mark("s3", copy=still_open, points="1")
    assert "older copy" not in desk.command("apply")
    agree(desk, s1=(3, VAGUE), s2=(5, GOOD), s3=(1, ""))


def test_an_open_marks_file_clashes_even_with_its_own_markers_page(desk, ab):
    still_open = desk.marks
    ab.give(2)
    ab.give(1)
    desk.mark("s1", copy=still_open, points="2")
    assert "Marks that disagree" in desk.command("apply", "--marker", "AB")
    assert "disagree" in ab.open("s1").text("heading")
    assert not ab.give(remark="Only words.")["isSaved"]
    ab.give(1)
    agree(desk, s1=(5, GOOD))


def test_what_is_typed_over_in_the_file_stays_and_the_rest_follows(desk, ab):
    for student in ("s1", "s2", "s3", "s4"):
        ab.open(student).give(2)
    desk.command("apply")
    desk.mark("s1", points="1")
    desk.mark("s2", comment=f"{VAGUE} But close.")
    desk.mark("s3", comment="My own words.")
    desk.mark("s4", points="clear")
    desk.command("apply")
    ab.edit(2, points="3", comment="Say more.")
    agree(
        desk,
        s1=(1, "Say more."),
        s2=(3, "Say more.\n\nBut close."),
        s3=(2, "My own words."),
        s4=(None, ""),
    )


def test_a_changed_answer_waits_and_its_old_mark_follows_when_it_counts_again(desk, ab):
    ab.give(2)
    desk.email("s1.py", answer(why="Another reason."))
    reply = ab.give(1)
    assert reply["isClash"]
    assert "Another reason." in ab.text("answer")
    ab.edit(2, points="3")
    agree(desk, s1=(None, ""))
    desk.command("choose", "s1", "1")
    assert_files_agree(desk, {"s1": (3, VAGUE)})


def test_a_second_marker_is_shown_the_clash_and_nothing_is_overwritten(desk, ab, room):
    cd = room("CD").open("s1")  # another server on the same folder
    ab.give(1)
    reply = cd.give(2)
    assert (reply["isSaved"], reply["isClash"]) == (False, True)
    assert f'AB gave it 5 with "{GOOD}"' in reply["text"]
    agree(desk, s1=(5, GOOD))
    assert cd.give(2)["isSaved"]
    ab.open("s2")
    cd.edit(1, points="4")
    assert ab.give(1)["isClash"]
    cd.edit(3, points="-2")
    assert ab.edit(3, comment="Mine.")["isClash"]
    agree(desk, s1=(2, VAGUE), s2=(None, ""))


def test_a_save_whose_reply_was_lost_can_be_repeated(desk, ab):
    seen = ab.view
    ab.give(1)
    ab.view = seen
    assert ab.give(1)["isSaved"]
    assert desk.command("history", "s1").count("AB gave") == 1


def test_markers_are_not_sent_to_the_same_answer(ab, room):
    markers = room("AB", "CD", "EF", "GH", "IJ")
    opened = [marker.ask("look", go="next")["view"]["answer"] for marker in markers]
    assert (len(set(opened[:4])), opened[4]) == (4, "")
    assert "4 answers left" in markers[4].text("answer")


def test_identical_answers_are_marked_together_but_no_other_mark_is_replaced(desk, room):
    same = {
        f"s{n}.py": answer(why="It is\ndouble." if n % 2 else "It is double.") for n in range(5)
    }
    desk.hand_in(same | {"other.py": answer(why="It is triple."), "blank.py": RIGHT})
    desk.grade()
    ab, cd = room("AB", "CD")
    ab.open("s1").give(points="1")
    assert "Also mark 3 identical answers" in ab.open("s0").text("reach")
    cd.open("s2").give(points="2")
    assert ab.give(points="4", together=["identical"])["text"].startswith("1 of the other")
    ab.give(points="5", together=["identical"])
    agree(desk, s0=(5, ""), s1=(1, ""), s2=(2, ""), s3=(5, ""), s4=(5, ""), other=(None, ""))
    assert ab.open("blank").view["together"] == {}


@pytest.mark.usefixtures("own_grader")
def test_a_mistake_is_marked_together_and_a_deduction_follows_the_tests(desk, room):
    desk.hand_in(
        {"s1.py": SQUARED, "s2.py": answer("x ** 2"), "s3.py": answer("0"), "s4.py": RIGHT}
    )
    desk.grade()
    ab = room("AB").open("s1", "double")
    ab.add("-1", "Untidy.")
    ab.add("", "Just a comment.")
    assert list(ab.view["together"]) == ["mistake:squared"]
    ab.give(1, together=["mistake:squared"])
    ab.open("s3", "double").give(2)
    desk.command("apply")
    assert [total for _, total in desk.totals.values()] == ["3", "3", "0", "10"]
    hidden = desk.assignment / "test_hidden.py"
    hidden.write_text(hidden.read_text().replace("[3, 5, 7]", "[0, 2, 7]"))
    assert "Overrides that are now below" not in desk.grade()
    assert [total for _, total in desk.totals.values()] == ["7", "7", "2", "10"]


def test_a_groups_mark_reaches_its_members_and_follows_the_rubric(desk, room):
    desk.hand_in({"s1.py": answer(why="Ours."), "s4.py": answer(why="Ours.")})
    desk.grade(roster="student,group\ns1,A\ns2,A\ns3,A\ns4,B\ns5,B\n")
    ab = room("AB").open("s2")
    ab.add("2", VAGUE)
    assert "reach this student and, in their group, Answer" in ab.text("reach")
    assert "Also mark 2 identical answers" in ab.text("reach")
    ab.give(1, together=["identical"])
    assert "A change here reaches no other member" in ab.open("s3").text("reach")
    assert "Also mark 2 identical answers" in ab.text("reach")  # those of the other group
    ab.give(points="1", remark="Did less.")
    whom = ab.open("s2", withNames=True).text("reach")
    assert "in their group, s1. These members keep a mark of their own: s3." in whom
    ab.edit(1, points="3", comment="Say more.")
    shared = dict.fromkeys(["s1", "s2", "s4", "s5"], ("graded", "13"))
    assert "5 of 5 marked" in ab.text("progress")
    desk.command("apply")
    assert desk.totals == shared | {"s3": ("graded", "11")}
    assert [s for s in desk.totals if "Say more." in desk.feedback(s)] == list(shared)
    assert [s for s in desk.totals if "Did less." in desk.feedback(s)] == ["s3"]


@pytest.mark.parametrize(
    ("points", "message"),
    [
        ("6", "Give 0 to 5 points."),
        ("-1", "Give 0 to 5 points."),
        ("nan", "not a plain number"),
        ("+2", "Leave out the +"),
        ("-0", "full marks or none"),
    ],
)
def test_points_that_cannot_be_meant_are_refused(desk, ab, points, message):
    assert message in ab.post("mark", stamp=ab.view["stamp"], points=points).text
    assert "AB gave" not in desk.command("history", "s1")


def test_an_earlier_folder_changes_its_format_only_when_something_is_added(desk, ab):
    def stored_format(setting=""):
        with closing(sqlite3.connect(desk.out / "gradeline.db")) as database:
            return database.execute(f"PRAGMA user_version {setting}").fetchone()

    stored_format("= 2")
    desk.command("history", "s1")
    assert stored_format() == (2,)
    ab.give(1)
    assert stored_format() == (3,)


def test_ids_of_any_text_and_questions_without_points(desk, room):
    """As otter's and nbgrader's assignments have."""
    desk.hand_in({"s1.py": RIGHT})
    desk.grade()
    points = {"1.1": 2, "1.10": 2, "cell-<a b>": 0}
    with open_store(desk.out) as store:
        exercises = tuple(Exercise(name, name, most, "written") for name, most in points.items())
        store.add(replace(store.book.version, digest="other", exercises=exercises))
        answers = (ExerciseResult(e.id, e.title, e.points, answer="Words.") for e in exercises)
        store.add_result(1, Result(tuple(answers)), "other", "")
    ab = room("AB").open("s1", "cell-<a b>")
    ab.add("0", "Seen.")
    ab.give(1)
    assert (ab.text("progress"), ab.text("score")[:5]) == ("1 of 1 marked", "0 / 0")
    desk.command("apply")
    rows = desk.marks
    rows[1] |= {"exercise": "1.1", "points": "2"}  # as a spreadsheet saves 1.10
    desk.save_marks(rows)
    desk.command("apply")
    assert [row["points"] for row in desk.marks] == ["", "2", "0"]
