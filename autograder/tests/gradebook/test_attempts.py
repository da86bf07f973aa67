"""Which work counts, how late it is, and what is said when a grade moves."""

import sqlite3

import pytest
from gradebook_desk import LATE, RIGHT, SQUARED, WRITTEN, answer, run, write_files

from gradeline.core.results import Result
from gradeline.gradebook.ledger.opening import open_store

FULL, PART, WAITING = ("graded", "10"), ("graded", "4"), ("pending", "10")
GRADEBOOK = "student,HW\ns001,\ns002,\n"


def blackboard(day, student="s001", name="hw2.py"):
    return f"HW_{student}_attempt_2027-02-{day:02}-10-00-00_{name}"


def test_emailed_work_outlasts_the_download_until_staff_choose(desk):
    desk.hand_in({"a_4101_9001_hw2.py": SQUARED, "b_4102_9002_hw2.py": RIGHT})
    desk.grade()
    assert "4101: 4 to 10. Attempt 2 now counts. double: 4 to 10." in desk.email("4101.py", RIGHT)
    output = desk.grade()
    assert desk.totals["4101"] == FULL
    assert "Grades that changed" not in output
    assert "Work that does not count" not in output
    assert "1. a_4101_9001_hw2.py; 4 from the tests\n" in desk.command("history", "4101")

    assert "4101: 10 to 4. Attempt 1 now counts, as staff chose" in desk.command("choose", 4101, 1)
    desk.email("4101.py", RIGHT)
    assert desk.totals["4101"] == PART
    assert "attempt 3 came after that" in desk.email("4101.py", answer("x + x"))
    assert desk.totals["4101"] == ("pending", "4")
    desk.command("choose", "4101", "latest")
    assert desk.totals["4101"] == FULL
    assert "no attempt 4. Give 1 to 3" in desk.command("choose", "4101", "4", code=1)
    assert "no student '4199'" in desk.command("history", "4199", code=1)


def test_the_same_files_under_a_new_upload_number_are_a_new_attempt(desk):
    for number, work in enumerate([RIGHT, SQUARED, RIGHT], start=9001):
        desk.hand_in({f"a_4101_{number}_hw2.py": work, "b_4102_8000_hw2.py": RIGHT}, as_zip=True)
        desk.grade()
    assert desk.totals["4101"] == FULL


def test_an_older_download_does_not_replace_a_newer_one(desk):
    for day, work in ((9, RIGHT), (8, SQUARED)):
        desk.hand_in({blackboard(day): work, blackboard(7, "s002"): RIGHT}, as_zip=True)
        desk.grade()
    assert desk.totals["s001"] == FULL


@pytest.mark.parametrize(
    ("name", "fault"), [("s001.pdf", "cannot be read"), ("s001.py", "holds no")]
)
def test_an_empty_or_unreadable_upload_does_not_displace_work(desk, name, fault):
    desk.email("s001.py", RIGHT)
    desk.email(name, "%PDF-1.4" if name.endswith("pdf") else "print('sorry')\n")
    assert desk.totals == {"s001": FULL}
    assert f"attempt 2, {fault}" in desk.command("apply")
    assert "<code>gradeline choose</code>" in (desk.out / "report.html").read_text()
    assert "attempt 2" not in desk.command("apply", "--dismiss", "s001")
    assert "No warning about s001" in desk.command("apply", "--dismiss", "s001", code=1)


def test_a_stray_file_is_reported_until_it_is_placed(desk):
    desk.hand_in({"a_4101_88_hw2.py": RIGHT, "b_4102_89_hw2.py": RIGHT, "mailed.py": SQUARED})
    desk.grade()
    assert "belong to no student" in desk.email("4102.py", SQUARED)
    assert "mailed.py" in (desk.out / "report.html").read_text()
    desk.grade(roster="student,submission\n4103,mailed.py\n")
    assert "mailed.py" not in desk.command("apply")


def test_the_files_and_the_downloads_names_are_kept_and_cannot_be_altered(desk):
    desk.hand_in({"a_4101_88_hw2.py": RIGHT, "b_4102_89_hw2.py": SQUARED})
    desk.grade()
    with open_store(desk.out) as store:
        (number,) = store.book.work["4102"]
        placement = store.book.placements[number]
        assert store.files(store.book.uploads[number]) == {"hw2.py": SQUARED.encode()}
        assert (placement.lms, placement.download_names) == ("canvas", ("b_4102_89_hw2.py",))
        with pytest.raises(sqlite3.IntegrityError):
            store.database.execute("DELETE FROM facts")


def test_an_absent_students_grader_error_is_tried_again(desk, grader, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(grader, "grade", lambda _: Result(failure="grader-error", reason="Ours."))
        desk.email("s001.py", RIGHT)
    assert "s001: grader-error to 10. Graded again." in desk.email("s002.py", RIGHT)


def test_a_fixed_test_regrades_the_absent_and_shows_overrides_that_now_cap(desk, request):
    desk.hand_in({"s001.py": SQUARED, "s002.py": SQUARED, "s003.py": RIGHT})
    desk.grade()
    desk.mark("s002", "double", points="6")
    desk.mark("s003", "double", points="1", comment="A penalty.")
    assert "below the tests' score" not in desk.command("apply")
    hidden = desk.assignment / "test_hidden.py"
    hidden.write_text(hidden.read_text().replace("[3, 5, 7]", "[0, 2]"))
    assert "has changed since it was graded" in desk.export(GRADEBOOK, "HW", code=1)

    request.getfixturevalue("own_grader")
    output = desk.email("s003.py", RIGHT)
    assert "s001: 4 to 10. The assignment changed. double: 4 to 10." in output
    assert "The assignment changed." in (desk.out / "report.html").read_text()
    capped = desk.command("apply").partition("now below the tests' score:\n")[2]
    assert capped == "  s002: double: staff gave 6, and the tests now give 10.\n"
    desk.export(GRADEBOOK, "HW")
    assert desk.upload == b"student,HW\ns001,10\ns002,6\n"


def test_export_lists_what_it_changes_and_so_does_the_next_run(desk):
    desk.email("s001.py", WRITTEN)
    for points, change in (("3", "10 (pending) to 13"), ("4", "13 to 14")):
        desk.mark("s001", points=points)
        assert f"s001: {change}" in desk.export(GRADEBOOK, "HW")
    assert "s001: 13 to 14" in desk.command("apply")
    assert "No grade changed" in desk.command("apply")
    assert "13 to 14" in desk.command("history", "S001")


def test_work_with_no_time_waits_until_staff_call_it_on_time(desk):
    desk.settings(LATE)
    desk.hand_in({"s001.py": RIGHT, "s002.py": RIGHT})
    assert "--on-time" in desk.grade(roster="student,submitted\ns002,2027-02-11 10:00\n")
    assert desk.totals["s001"] == WAITING
    assert "Lateness that cannot be worked out: 1" in desk.export(GRADEBOOK, "HW")
    run("grade", desk.assignment, "--out", desk.out, "--on-time")
    desk.grade()
    assert desk.totals == {"s001": FULL, "s002": ("graded", "9")}
    desk.hand_in({"s001.py": answer("x + x")})
    desk.grade()
    assert desk.totals["s001"] == WAITING


def test_an_emailed_copy_keeps_a_known_late_time(desk):
    desk.settings(LATE)
    desk.hand_in({blackboard(13, name="hw2.pdf"): "%PDF-1.4", blackboard(8, "s002"): RIGHT})
    desk.grade()
    assert "An earlier attempt was late" in desk.email("s001.py", RIGHT)
    assert desk.totals["s001"] == WAITING
    desk.email("s001.py", RIGHT, "--on-time")
    assert desk.totals["s001"] == ("graded", "7")


@pytest.mark.parametrize("given_again", [False, True])
def test_a_rosters_time_does_not_cover_a_later_upload(desk, given_again):
    desk.settings(LATE)
    roster, other = "student,submitted\n4101,2027-02-10 10:00\n", {"b_4102_9002_hw2.py": RIGHT}
    desk.hand_in({"a_4101_9001_hw2.py": SQUARED} | other, as_zip=True)
    desk.grade(roster=roster)
    desk.hand_in({"a_LATE_4101_9050_hw2.py": RIGHT} | other, as_zip=True)
    desk.grade("--on-time", roster=roster if given_again else None)
    assert desk.totals["4101"] == WAITING
    desk.grade(roster=roster.replace("-10 ", "-12 "))
    assert desk.totals["4101"] == ("graded", "8")
    desk.command("choose", "4101", "1")
    assert desk.totals["4101"] == PART


def test_work_marked_by_hand_pays_no_penalty_on_its_written_answer(desk):
    desk.settings(LATE)
    desk.hand_in({blackboard(11, name="hw2.pdf"): "%PDF-1.4", blackboard(11, "s002"): WRITTEN})
    desk.grade()
    desk.mark("s001", "double", points="10")
    for student in ("s001", "s002"):
        desk.mark(student, points="5")
    desk.command("apply")
    assert list(desk.totals.values()) == [("graded", "14")] * 2
    assert "The late penalty is 1 point:" in desk.feedback("s001")


def test_an_earlier_attempt_of_one_download_can_be_chosen(desk):
    desk.hand_in({blackboard(8): RIGHT, blackboard(9): SQUARED, blackboard(8, "s002"): RIGHT})
    assert "Work that does not count" not in desk.grade()
    assert desk.totals["s001"] == PART
    desk.email(blackboard(8), RIGHT)
    assert "  3. " not in desk.command("history", "s001")
    assert "s001: 4 to 10" in desk.command("choose", "s001", "1")
    desk.grade()
    assert desk.totals["s001"] == FULL

    roster = write_files(desk.root, {"r.csv": "student,username\nx001,s001\n"}) / "r.csv"
    run("grade", desk.assignment, "--out", desk.out, "--roster", roster)
    assert desk.totals == {"s002": FULL, "x001": FULL}
    desk.command("withdraw", "2")
    desk.command("withdraw", "1")
    assert desk.totals == {}
    desk.grade()
    assert desk.totals == {"s002": FULL, "x001": FULL}


def test_a_new_roster_regroups_work_that_came_by_email(desk):
    desk.hand_in({"a_4101_88_hw2.py": SQUARED, "b_4102_89_hw2.py": RIGHT})
    desk.grade(roster="student,canvas id,group\ns001,4101,red\ns003,,red\n")
    desk.email("4101.py", RIGHT)
    assert desk.totals == dict.fromkeys(["4102", "s001", "s003"], FULL)
    desk.grade(roster="student,canvas id,group\ns001,4101,red\ns004,,red\n")
    assert desk.totals == dict.fromkeys(["4102", "s001", "s004"], FULL)
