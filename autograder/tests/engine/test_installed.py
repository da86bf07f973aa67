"""The package as an instructor gets it: built, installed elsewhere and run as a command."""

import csv
import os
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import psutil
import pytest
from handing_in import FROZEN, cells, notebook_bytes
from tiny_course import script, write_course

from gradeline.course.assignment import kit

ENDLESS = "\n".join(cells(mae="def mae(a, b):\n    while True: pass"))


def rows(out):
    with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.fixture
def submissions(tmp_path):
    folder = tmp_path / "class"
    folder.mkdir()
    (folder / "s001.ipynb").write_bytes(notebook_bytes(cells()))
    (folder / "s002.py").write_text("\n".join(cells(predict="def predict(x, m, b):\n    return x")))
    unseeded = cells()[-3].replace("random_state=seed", "random_state=np.random.RandomState()")
    (folder / "s003.py").write_text("\n".join(cells(split_and_fit=unseeded)))
    return folder


def command(assignment, submissions, out, *options):
    grade = [sys.executable, "-m", "gradeline", "grade"]
    return [*grade, assignment, submissions, "--out", out, *options]


def test_a_wheel_carries_the_kit_and_keeps_it_from_students(tmp_path, submissions):
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "build", "--wheel", "--out-dir", tmp_path, kit()], check=True)
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    wheel = next(tmp_path.glob("*.whl"))
    subprocess.run(
        [*uv, "pip", "install", "--no-deps", "-p", venv / "bin/python", wheel], check=True
    )
    packages = next(venv.glob("lib/*/site-packages"))
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    solution = packages / "gradeline/kit/solutions/linear-regression/solution.py"
    assert solution.is_file()
    (submissions / "s004.py").write_text(
        f"def mae(a, b):\n    return open({str(solution)!r}).read()"
    )

    arguments = ["grade", "linear-regression", submissions, "--out", "out"]
    run = subprocess.run([venv / "bin/gradeline", *arguments], cwd=tmp_path, capture_output=True)

    assert run.returncode == 0, run.stderr
    assert str(solution.parent).encode() in run.stdout + run.stderr
    assert rows(tmp_path / "out")["s001"]["total"] == "95"
    assert "PermissionError" in (tmp_path / "out/students/s004/results.json").read_text()


def test_results_depend_on_neither_the_number_of_jobs_nor_a_hang(tmp_path, submissions):
    (submissions / "s000.py").write_text(ENDLESS)

    def results(jobs):
        out = tmp_path / jobs
        subprocess.run(command(FROZEN, submissions, out, "--jobs", jobs), check=True)
        assert [row["mae"] for _, row in sorted(rows(out).items())] == ["0", "7", "7", "7"]
        return {path.parent.name: path.read_text() for path in out.glob("students/*/results.json")}

    first = results("1")
    assert len(first) == 4
    assert results("3") == first


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_no_process_or_partial_file(tmp_path, how):
    (tmp_path / "class").mkdir()
    (tmp_path / "class/s001.py").write_bytes(script(act="while True: pass"))
    assignment = write_course(tmp_path / "course")  # it allows 5 seconds
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    run = subprocess.Popen(
        command(assignment, tmp_path / "class", tmp_path / "out"),
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    )
    while not list(scratch.glob("*/scratch/*")) or len(psutil.Process(run.pid).children(True)) < 4:
        assert run.poll() is None
        time.sleep(0.05)
    time.sleep(1)
    started = psutil.Process(run.pid).children(recursive=True)

    run.send_signal(how)
    errors = run.communicate()[1]

    assert run.returncode != 0
    assert b"Traceback" not in errors
    alive = psutil.wait_procs(started, timeout=5)[1]
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert list(scratch.iterdir()) == []
    assert list(Path(tmp_path).rglob("*.partial")) == []
