import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress

import pytest
from gradebook_desk import (
    RIGHT,
    SQUARED,
    WRITTEN,
    Desk,
    answer,
    read_rows,
    run,
    write_course,
    write_files,
    zipped,
)

from gradeline.core.results import Result
from gradeline.gradebook.ledger.opening import open_to_grade

FULL, PART, UNREADABLE = ("graded", "10"), ("graded", "4"), ("unreadable", "")


@pytest.mark.parametrize("as_zip", [False, True])
def test_each_entry_is_one_student(desk, as_zip):
    files = {
        "s001.py": RIGHT,
        "s001.pdf": "%PDF-1.4",
        "s002/work/hw2.py": SQUARED,
        "s003.zip": zipped({"hw2.py": WRITTEN}),
        "s004/": "",
        "s005.pdf": "%PDF-1.4",
        "s006.zip": "PK cut short",
        "s.007.py": RIGHT,
        ".DS_Store": "",
        "__MACOSX/._s001.py": "",
    }
    desk.hand_in(files, as_zip)
    output = desk.grade()
    assert desk.totals == {
        "s001": FULL,
        "s002": PART,
        "s003": ("pending", "10"),
        "s004": UNREADABLE,
        "s005": UNREADABLE,
        "s006": UNREADABLE,
        "s.007": FULL,
    }
    assert f"hw2, from the course: {desk.assignment}" in output
    assert "s006.zip is a damaged" in output
    rows = {row["student"]: row for row in read_rows(desk.out / "grades.csv")}
    assert list(rows["s003"].items()) == [
        *[("student", "s003"), ("status", "pending")],
        *[("double", "10"), ("why", ""), ("total", "10")],
    ]
    results = json.loads((desk.out / "students/s002/results.json").read_text())
    assert results["score"] == 4
    assert "squared" in {test.get("extra_data", {}).get("mistake") for test in results["tests"]}


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"class/s001.py": RIGHT, "class/s002.py": RIGHT}, {"s001", "s002"}),
        ({"download/s001.py": RIGHT}, {"s001"}),
        ({"s001/hw2.py": RIGHT, "s001/helper.py": RIGHT}, {"s001"}),
        ({"s001/mine.py": RIGHT, "s001/helper.py": "n = 2"}, {"s001"}),
        ({"mine.py": RIGHT, "x.py": "", "__zip_filename__": "x.zip"}, {"download"}),
        ({"hw2.py": RIGHT, "helper.py": "n = 2", "data/a.csv": "1"}, {"download"}),
        ({"hw2.py": RIGHT, "s001.py": RIGHT}, {"hw2", "s001"}),
    ],
)
def test_a_zip_is_told_to_be_a_class_or_one_student(desk, files, students):
    desk.hand_in(files, as_zip=True)
    desk.grade()
    assert desk.totals == dict.fromkeys(students, FULL)


def test_one_file_prints_feedback_and_needs_no_folder(desk):
    desk.hand_in({"s001.py": SQUARED})
    output = run("grade", desk.assignment, desk.submissions / "s001.py")
    assert "double: 4/10" in output
    assert "Is twice a number its square?" in output
    assert "Total: 4/15" in output
    assert "--out" in run("grade", desk.assignment, desk.submissions, code=1)


def test_bad_paths_get_one_line(desk):
    assert desk.grade(code=1) == f"Error: There is no file or folder {desk.submissions}.\n"
    desk.hand_in({})
    assert "holds no submissions" in desk.grade(code=1)
    desk.submissions = write_files(desk.root, {"a.zip": "PK"}) / "a.zip"
    assert "damaged" in desk.grade(code=1)
    assert not desk.out.exists()


def test_odd_names_stay_apart_and_inside_the_folder(desk):
    names = ["Ann", "ann", "a:b", "a_b", "a?b", "=1+1", "x" * 300, "../../up", "\x1b[31mred", "é"]
    desk.hand_in({f"{name}.py": RIGHT for name in names}, as_zip=True)
    output = desk.grade()
    assert list(desk.totals.values()) == [FULL] * len(names)
    assert "'=1+1" in desk.totals
    assert "\x1b" not in output
    assert len(list(desk.root.rglob("feedback.html"))) == len(names)
    assert len(list(desk.out.glob("students/*/feedback.html"))) == len(names)


def test_links_and_pipes_are_listed_and_never_opened(desk):
    desk.hand_in({"s001.py": RIGHT})
    (desk.submissions / "s002.py").symlink_to(desk.assignment / "solution.py")
    os.mkfifo(desk.submissions / "s003.py")
    assert "s002.py, s003.py: It is a link" in desk.grade()
    assert desk.totals == {"s001": FULL}


def test_names_that_cannot_be_shown_stay_apart(desk):
    desk.hand_in({os.fsdecode(b"s\xe9.py"): RIGHT, os.fsdecode(b"s\xe8.py"): SQUARED})
    desk.grade()
    assert sorted(desk.totals.values()) == [FULL, PART]


def test_absent_students_keep_their_results(desk):
    desk.hand_in({"s001.py": RIGHT, "s002.py": SQUARED})
    desk.grade()
    desk.hand_in({"s002.py": RIGHT, "s003.py": SQUARED}, as_zip=True)
    desk.grade()
    assert desk.totals == {"s001": FULL, "s002": FULL, "s003": PART}


def test_results_are_reused_only_while_nothing_changed(desk, grader):
    desk.hand_in({"s001.py": RIGHT, "s002.py": SQUARED, "s003.zip": "damaged"})
    desk.grade()
    assert "Reused 3 unchanged results" in desk.grade()
    assert grader.graded == 2
    desk.hand_in({"s002.py": RIGHT})
    desk.grade()
    assert (grader.graded, desk.totals["s002"]) == (3, FULL)
    desk.settings("# changed")
    desk.grade()
    assert grader.graded == 5
    desk.grade("--regrade")
    assert grader.graded == 7


def test_a_new_library_version_regrades(desk, grader, monkeypatch):
    desk.hand_in({"s001.py": RIGHT})
    desk.grade()
    monkeypatch.syspath_prepend(write_files(desk.root / "site", {"extra-2.0.dist-info/": ""}))
    desk.grade()
    assert grader.graded == 2


def test_a_grader_error_is_no_zero_and_is_tried_again(desk, grader, monkeypatch):
    desk.hand_in({"s001.py": WRITTEN})
    desk.grade()
    desk.mark("s001", points="4")
    with monkeypatch.context() as patch:
        patch.setattr(grader, "grade", lambda _: Result(failure="grader-error", reason="Ours."))
        desk.grade("--regrade")
    assert desk.totals == {"s001": ("grader-error", "")}
    assert "grader-error to 14. Graded again. Before the error it was 10 (pending)." in " ".join(
        desk.grade().split()
    )
    assert desk.totals == {"s001": ("graded", "14")}


def test_the_change_after_a_grader_error_names_its_own_cause(desk, grader, monkeypatch):
    desk.hand_in({"s001.py": WRITTEN})
    desk.grade()
    with monkeypatch.context() as patch:
        patch.setattr(grader, "grade", lambda _: Result(failure="grader-error", reason="Ours."))
        desk.email("s001.py", RIGHT)
    output = " ".join(desk.command("withdraw", "2", "--marker", "AB").split())
    assert "AB withdrew s001.py. Attempt 1 now counts. Before the error it was 10" in output


@pytest.mark.parametrize("inside", ["out", "results/week2"])
def test_an_output_folder_among_the_submissions_is_no_student(desk, inside):
    desk.hand_in({"s001.py": RIGHT, "s002.py": RIGHT})
    desk.out = desk.submissions / inside
    desk.grade()
    desk.grade()
    assert set(desk.totals) == {"s001", "s002"}
    desk.out = desk.submissions
    assert "among the submissions" in desk.grade(code=1)


@pytest.mark.parametrize("folder", ["{}", "A_{}_assignsubmission_file"])
def test_a_student_who_hands_in_a_file_named_like_the_ledger_is_graded(desk, folder):
    files = {f"{folder.format(student)}/hw2.py": RIGHT for student in (1, 2)}
    desk.hand_in(files | {f"{folder.format(2)}/gradeline.db": "x"})
    desk.grade()
    assert desk.totals == {"1": FULL, "2": FULL}


def test_one_students_folder_does_not_pass_for_a_download(desk):
    desk.hand_in({"4103/x_4102_9_hw2.py": RIGHT})
    assert "work of 4103, or a Canvas download with the work of 4102" in desk.grade(code=1)
    assert not desk.out.exists()


def test_a_folder_of_another_assignment_or_course_is_refused(desk):
    desk.hand_in({"s001.py": RIGHT})
    desk.grade()
    before = desk.written_files()
    desk.assignment = desk.assignment.rename(desk.assignment.with_name("hw3"))
    assert "holds the results of hw2" in desk.grade(code=1)
    desk.assignment = write_course(desk.root / "other", seed="two")
    assert "holds the results of hw2" in desk.grade(code=1)
    assert desk.written_files() == before
    desk.assignment = write_course(desk.root / "a colleague's clone")
    assert "Reused 1" in desk.grade()


def test_a_folder_with_other_grades_is_refused(desk):
    desk.hand_in({"s001.py": RIGHT})
    write_files(desk.out, {"grades.csv": "mine"})
    assert "already holds grades.csv" in desk.grade(code=1)
    assert [path.read_text() for path in desk.out.iterdir()] == ["mine"]


def test_a_second_run_at_once_is_refused(desk):
    desk.hand_in({"s001.py": RIGHT})
    with open_to_grade(desk.out):
        assert "Another Gradeline is using" in desk.grade(code=1)
    desk.grade()
    assert desk.totals == {"s001": FULL}


def test_a_newer_or_damaged_store_is_refused(desk):
    desk.hand_in({"s001.py": RIGHT})
    desk.grade()
    store = desk.out / "gradeline.db"
    content = store.read_bytes()
    store.write_bytes(content[:60] + (99).to_bytes(4, "big") + content[64:])  # the user_version
    assert "newer Gradeline" in desk.grade(code=1)
    store.write_bytes(b"not a database" * 100)
    assert "cannot be used" in desk.grade(code=1)


def test_a_run_that_is_killed_while_it_grades_carries_on(tmp_path):
    desk = Desk(tmp_path)
    students = [f"s{number:03}" for number in range(12)]
    desk.hand_in({f"{student}.py": answer(why=student) for student in students})
    command = [sys.executable, "-m", "gradeline", "grade", desk.assignment, desk.submissions]
    command += ["--out", desk.out]

    def results_stored():
        with suppress(sqlite3.Error), closing(sqlite3.connect(store, uri=True)) as database:
            return database.execute("SELECT count(*) FROM gradings").fetchone()[0] > 0
        return False

    store = f"{(desk.out / 'gradeline.db').as_uri()}?mode=ro"
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not results_stored():
            time.sleep(0.002)
        process.send_signal(signal.SIGKILL)
    assert "did not finish" in desk.export("student,hw2\ns001,\n", "hw2", code=1)
    finished = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Reused" in finished.stdout
    assert desk.totals == dict.fromkeys(students, ("pending", "10"))


def test_the_command_imports_no_numerical_library(tmp_path):
    desk = Desk(tmp_path)
    desk.hand_in({"s001.py": RIGHT})
    script = (
        "import sys; from gradeline.cli import main; main(standalone_mode=False);"
        "print(sorted({'numpy', 'pandas', 'matplotlib'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, "grade", desk.assignment, desk.submissions / "s001.py"]
    output = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert output.endswith("Total: 10/15\n[]\n")


def test_a_public_seed_is_pointed_out(desk):
    desk.hand_in({"s001.py": RIGHT})
    assert "seed" not in run("grade", desk.assignment, desk.submissions / "s001.py").split("\n")[1]
    (desk.root / "course" / "course.toml").unlink()
    assert "The seed of the hidden tests is public" in desk.grade()


@pytest.mark.parametrize(
    ("fault", "message"),
    [("mount -o remount,ro out", "is read-only"), ("cat /dev/zero > out/filler", "No space")],
)
def test_a_read_only_folder_or_a_full_disk_is_named(desk, fault, message):
    desk.hand_in({"s001.py": WRITTEN})
    desk.grade()
    desk.mark("s001", points="4")
    desk.out.rename(desk.root / "graded")
    desk.out.mkdir()
    script = f"""mount -t tmpfs -o size=2m none out && cp -a graded/. out && echo ready
        {fault}; "$0" -m gradeline apply out"""
    command = ["unshare", "-rm", "sh", "-c", script, sys.executable]
    done = subprocess.run(command, cwd=desk.root, capture_output=True, text=True)
    if "ready" not in done.stdout:
        pytest.skip("This machine lets no user mount a disk of their own.")
    assert message in done.stderr.splitlines()[-1]
    assert "Traceback" not in done.stderr
