"""Work that comes by several ways, the times that a roster gives it, and taking it back."""

import pytest
from gradebook_desk import LATE, RIGHT, SQUARED, WRITTEN, answer, run, write_files

FULL, PART, WAITING = ("graded", "10"), ("graded", "4"), ("pending", "10")
ALSO_RIGHT = answer("x + x")
CANVAS = {"a_4101_8801_hw2.py": SQUARED, "b_4102_8802_hw2.py": RIGHT}


def moodle(desk, work, day, *options):
    """Grades a download with a worksheet, which says that 51's work came on that day."""
    desk.hand_in({"A_51_assignsubmission_file/hw2.py": work}, as_zip=True)
    worksheet = (
        "Identifier,Full name,Status,Grade,Maximum grade,Grade can be changed,"
        "Last modified (submission),Last modified (grade)\n"
        f'Participant 51,A,Submitted for grading,,15.00,Yes,"{day} February 2027, 10:00 AM",-\n'
    )
    return desk.grade(*options, roster=worksheet)


@pytest.mark.parametrize("policy", ["", LATE])
def test_going_back_to_an_earlier_file_in_moodle_is_a_new_attempt(desk, policy):
    desk.settings(policy)
    moodle(desk, RIGHT, 7)
    moodle(desk, SQUARED, 8)
    assert "51: 4 to 10. Attempt 3 now counts" in moodle(desk, RIGHT, 9)
    for work, day in ((RIGHT, 7), (SQUARED, 8), (RIGHT, 9)):
        moodle(desk, work, day)
        assert desk.totals == {"51": FULL}
    history = desk.command("history", "51")
    assert "handed in 2027-02-07" in history
    assert "  4. " not in history


def test_a_first_worksheet_after_an_email_makes_no_new_attempt(desk):
    desk.hand_in({"A_51_assignsubmission_file/hw2.py": SQUARED}, as_zip=True)
    desk.grade()
    desk.email("51.py", RIGHT)
    moodle(desk, SQUARED, 8)
    assert desk.totals == {"51": FULL}
    assert "  3. " not in desk.command("history", "51")


def test_the_time_of_a_member_who_changes_group_makes_no_new_attempt(desk):
    desk.settings(LATE)
    folders = {"Red_77": RIGHT, "Blue_78": ALSO_RIGHT}
    desk.hand_in({f"{name}_assignsubmission_file/hw2.py": work for name, work in folders.items()})
    red, blue = "Red,2027-02-09 10:00\n", "Blue,2027-02-11 10:00\n"
    others = f"Participant 52,{red}Participant 53,{blue}"
    for group in (red, blue):
        header = "Identifier,Group,Last modified (submission)\n"
        desk.grade(roster=f"{header}Participant 51,{group}{others}")
    assert desk.totals == {"51": ("graded", "9"), "52": FULL, "53": ("graded", "9")}


def test_a_worksheets_times_put_downloads_in_order(desk):
    moodle(desk, RIGHT, 9)
    assert "hold attempt 2, but attempt 1 came later" in moodle(desk, SQUARED, 8)
    assert desk.totals == {"51": FULL}


@pytest.mark.parametrize("seen_before", [False, True])
def test_a_time_that_came_before_its_work_can_be_moved(desk, seen_before):
    desk.settings(LATE)
    if seen_before:
        moodle(desk, SQUARED, 8)
    moodle(desk, SQUARED, 11)
    assert "grade it with --move-times" in moodle(desk, RIGHT, 11)
    assert desk.totals["51"] == WAITING
    for options in (["--move-times"], []):
        moodle(desk, RIGHT, 11, *options)
        assert desk.totals["51"] == ("graded", "9")
    desk.command("choose", "51", "1")
    assert desk.totals["51"] == (PART if seen_before else ("pending", "4"))


def test_a_time_typed_for_an_email_reaches_it_when_given_with_the_download(desk):
    desk.settings(LATE)
    desk.hand_in(CANVAS)
    desk.grade()
    desk.email("4101.py", RIGHT)
    desk.grade(roster="student,submitted\n4101,2027-02-11 09:00\n")
    assert desk.totals["4101"] == ("graded", "9")
    desk.command("choose", "4101", "1")
    assert desk.totals["4101"] == PART


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("HW_4101_attempt_2020-02-09-10-00-00_hw2.py", WAITING),
        ("HW_4101_attempt_2099-02-09-10-00-00_hw2.py", PART),
        ("a_4101_8801_hw2.py", WAITING),
        ("4101.py", WAITING),
    ],
)
def test_a_download_replaces_an_email_only_if_it_is_known_to_be_later(desk, name, expected):
    desk.email("4101.py", RIGHT)
    desk.hand_in({name: SQUARED})
    assert ("not known which came first" in desk.grade()) == (expected == WAITING)
    assert desk.totals["4101"] == expected
    desk.command("choose", "4101", "latest")
    desk.hand_in({name: answer("x**2")})
    desk.grade()
    assert desk.totals["4101"] == PART


def test_nobody_is_asked_to_choose_between_the_same_answers(desk):
    desk.email("4102.py", RIGHT)
    desk.hand_in(CANVAS)
    desk.grade()
    assert desk.totals["4102"] == FULL


def test_a_new_answer_with_the_same_points_is_listed(desk):
    desk.email("s001.py", RIGHT)
    assert "s001: 10 to 10. Attempt 2 now counts." in desk.email("S001.py", ALSO_RIGHT)
    assert desk.totals == {"s001": FULL}


@pytest.mark.parametrize(
    "files", [{"4101.py": ALSO_RIGHT, "4102.py": RIGHT}, CANVAS], ids=["plain", "canvas"]
)
def test_an_email_does_not_replace_a_groupmates_own_work(desk, files):
    roster = "student,group\n4101,red\n4102,red\n4103,red\n"
    desk.hand_in(files)
    desk.grade(roster=roster)
    desk.email("4101.py", answer("x * 3"))
    desk.grade(roster=roster + "4104,\n")
    assert desk.totals == {"4101": ("graded", "0"), "4102": FULL}
    assert "  2. " not in desk.command("history", "4102")


def test_any_members_email_replaces_the_work_that_the_group_shares(desk):
    desk.hand_in({"s001.py": SQUARED})
    desk.grade(roster="student,group\ns001,red\ns002,red\n")
    assert "It is shared with s002." in desk.email("s002.py", RIGHT)
    assert desk.totals == {"s001": FULL, "s002": FULL}
    assert "with s002</span>" in (desk.out / "report.html").read_text()


def test_a_change_of_group_and_a_grade_that_comes_back_are_explained(desk):
    roster = "student,group\ns001,red\ns002,blue\ns003,"
    desk.hand_in({"s001.py": SQUARED, "s002.py": RIGHT})
    assert "Grades that changed" not in desk.grade(roster=roster + "red")
    moved = "s003: 4 to 10. The roster moved them from s001.py to s002.py."
    assert moved in desk.grade(roster=roster + "blue")
    assert "s001.py (the roster changed)" in desk.command("history", "s003")
    assert "s003: 10 to no grade" in desk.grade(roster=roster)
    assert "s003: no grade to 10. They have work again." in desk.grade(roster=roster + "blue")


@pytest.mark.parametrize("known", [False, True])
def test_two_students_may_send_files_of_one_name(desk, known):
    if known:
        desk.hand_in({"s001.py": SQUARED, "s002.py": SQUARED})
        desk.grade()
    for student, work in (("s001", RIGHT), ("s002", WRITTEN)):
        write_files(desk.root, {"r.csv": f"student,submission\n{student},hw2\n"})
        desk.email("hw2.py", work, "--roster", desk.root / "r.csv")
    write_files(desk.root, {"r.csv": "student,submission,name\ns002,hw2,B\n"})
    run("grade", desk.assignment, "--out", desk.out, "--roster", desk.root / "r.csv")
    assert desk.totals == {"s001": FULL, "s002": WAITING}


def test_a_misnamed_file_is_a_new_student_until_it_is_withdrawn(desk):
    desk.email("s001.py", SQUARED)
    assert "hw: no grade to 10 (pending). A new student." in desk.email("hw.py", WRITTEN)
    old_copy = desk.marks
    output = desk.command("withdraw", "hw.py", "--marker", "AB")
    assert "hw: 10 (pending) to no grade. AB withdrew hw.py." in output
    desk.mark("s001", "double", copy=old_copy, points="5")
    desk.command("apply")
    assert desk.totals == {"s001": ("graded", "5")}
    assert not (desk.out / "students" / "hw").exists()
    assert "There is no hw.py" in desk.command("withdraw", "hw.py", code=1)
    desk.email("hw.py", WRITTEN)
    assert desk.totals["hw"] == WAITING


def test_a_withdrawn_download_gives_back_the_earlier_work_and_its_marks(desk):
    right = {"a_4101_11_hw2.py": WRITTEN, "b_4102_12_hw2.py": RIGHT}
    wrong = {"a_4101_91_hw2.py": SQUARED, "b_4102_12_hw2.py": RIGHT, "c_4103_93_hw2.py": RIGHT}
    wrong["notes.txt"] = ""
    desk.hand_in(right, as_zip=True)
    desk.grade()
    desk.mark("4101", points="5")
    for files in (wrong, right, wrong):
        desk.hand_in(files, as_zip=True)
        desk.grade()
    assert "Several downloads" in desk.command("withdraw", "download.zip", code=1)
    assert desk.command("withdraw").splitlines()[-1].startswith("2. download.zip: 3 submissions")
    assert "notes.txt" not in desk.command("withdraw", "2")
    expected = {"4101": ("graded", "15"), "4102": FULL}
    assert desk.totals == expected
    desk.hand_in(right, as_zip=True)
    desk.grade(roster="student\n4101\n4103\n")
    assert desk.totals == expected


def test_the_time_of_a_withdrawn_file_does_not_make_other_work_late(desk):
    desk.settings(LATE)
    desk.hand_in(CANVAS)
    desk.grade()
    write_files(desk.root, {"r.csv": "student,submitted\n4101,2027-02-13 09:00\n"})
    desk.email("4101.py", RIGHT, "--roster", desk.root / "r.csv")
    desk.command("withdraw", "4101.py")
    desk.grade()
    assert desk.totals["4101"] == PART


def test_the_only_download_can_be_withdrawn(desk):
    desk.hand_in(CANVAS)
    desk.grade()
    assert "0 students" in desk.command("withdraw", "1")
    desk.email("s001.py", RIGHT)
    assert desk.totals == {"s001": FULL}


def test_a_renamed_function_is_a_question_for_those_who_wrote_the_old_one(desk, request):
    desk.hand_in({"s001.py": RIGHT, "s002.py": RIGHT, "s003.py": "why = ''\n"})
    desk.grade()
    desk.mark("s002", "double", points="9")
    desk.command("apply")
    for path in desk.assignment.glob("*.*"):
        path.write_text(path.read_text().replace("double", "twice"))
    request.getfixturevalue("own_grader")
    desk.hand_in({"s004.py": RIGHT.replace("double", "twice")})
    output = desk.grade()
    assert "may stand under the old name double" in output
    assert "double: 9 to no points, no longer in the assignment" in output
    waits = ("pending", "0")
    assert desk.totals == {"s001": waits, "s002": waits, "s003": ("graded", "0"), "s004": FULL}
    desk.mark("s001", "twice", points="clear")
    desk.command("apply")
    assert desk.totals["s001"] == ("graded", "0")


def test_history_says_when_grading_was_cut_short(desk, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    desk.hand_in({"s001.py": RIGHT})
    monkeypatch.setattr("gradeline.gradebook.grading.Run.save", interrupt)
    desk.grade(code=1)
    history = desk.command("history", "s001")
    assert "grading has not finished" in history
    assert "earlier version" not in history
