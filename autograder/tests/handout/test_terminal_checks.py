"""`python -m pytest` in a handout, on the engine that the handout carries."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from handout_desk import SOURCES, committed, edit

from gradeline.course.assignment import load_assignment


@pytest.fixture(scope="module")
def run_pytest():
    command = [sys.executable, Path(__file__).with_name("as_a_student.py")]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as student:

        def run(folder, *arguments):
            print(json.dumps([str(folder), *arguments]), file=student.stdin, flush=True)
            return json.loads(student.stdout.readline())

        yield run


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.name)
def test_a_committed_handout_works_as_it_is(run_pytest, source, tmp_path):
    folder = shutil.copytree(committed(source), tmp_path / "my work")
    for name, content in load_assignment(source).solved().items():
        (folder / name).write_bytes(content)
    code, output = run_pytest(folder)
    assert code == 0, output
    assert output.count("\nok  ") == len(load_assignment(source).spec.exercises)


def test_the_template_is_not_started(run_pytest, handout):
    code, output = run_pytest(handout)
    assert code == 1
    assert output.count("not started") == 10
    assert "Hidden tests decide another 57.1 points" in output
    assert len(output.split("\n")) < 22


def test_the_file_that_was_worked_in_is_checked(run_pytest, handout, solution_text, fill_notebook):
    fill_notebook(handout / "linear_regression.ipynb")
    code, output = run_pytest(handout)
    assert (code, "Checked linear_regression.ipynb" in output) == (0, True)
    wrong = solution_text.replace("return m * x + b", "return m * x")
    (handout / "linear_regression.py").write_text(wrong, encoding="utf-8")
    _, output = run_pytest(handout, "linear_regression.py", "-k", "predict or cost")
    assert "Hint: Your line always passes through zero." in output
    assert "1 failed, 1 passed" in output


def test_a_recording_from_another_handout_is_named(run_pytest, small_handout):
    (small_handout / "_checks/recording.json").write_text('{"format": 99}')
    code, output = run_pytest(small_handout)
    assert code == 1
    assert "the recording has version 99" in output
    assert "Replace the folder _checks" in output


def test_the_engine_is_compiled_once(run_pytest, small_handout):
    run_pytest(small_handout)
    (copy,) = small_handout.glob("_checks/__pycache__/engine-*.zip")
    before = copy.stat()
    assert "4 failed" in run_pytest(small_handout)[1]
    assert (copy.stat().st_ino, copy.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_it_works_where_nothing_can_be_cached(run_pytest, small_handout):
    (small_handout / "_checks/__pycache__").touch()  # stops root too, unlike a mode
    assert "4 failed" in run_pytest(small_handout)[1]


AS_ON_WINDOWS = """
    from gradeline.checks import process
    process.START_METHOD = "spawn"
"""
IN_THE_WORKER = """
def double(x):
    import sys
    engine = sys.modules["gradeline"].__file__
    assert "_checks" in engine and engine.endswith(".pyc")
    assert sys.modules["multiprocessing"].current_process()._start_method == "spawn"
    return 2 * x

def quadruple(x):
    while True: pass
"""


def test_spawned_workers_use_the_compiled_engine_and_end_an_endless_loop(
    small_source, small_handout
):
    package = small_handout / "_checks/__init__.py"
    edit(package, "to_pytest(config)\n", f"to_pytest(config){AS_ON_WINDOWS}")
    (small_handout / "small.py").write_text(
        (small_source / "solution.py").read_text() + IN_THE_WORKER
    )
    done = subprocess.run(
        [sys.executable, "-m", "pytest"],
        cwd=small_handout,
        env=os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    )
    assert "1 failed, 3 passed" in done.stdout, done.stdout
    assert "ran for more than 0.5 seconds" in done.stdout


def test_a_notebooks_own_checks_do_not_run_inside_a_check(run_pytest, small_handout):
    edit(small_handout / "small.ipynb", "secret = ...", "secret = float('grader' not in globals())")
    assert "\nok    secret" in run_pytest(small_handout)[1]


def test_a_library_that_looks_for_a_missing_one_still_imports(small_source, small_handout):
    """As scikit-learn does for rich, which has a stand-in in the student's own code."""
    edit(small_handout / "_checks/recording.json", '"seconds": 0.5', '"seconds": 30')
    (library := small_handout.parent / "site").mkdir()
    (library / "rich.py").write_text("raise ModuleNotFoundError(name='rich')")
    answer = "def double(x):\n    import rich, sklearn.model_selection\n    return 2 * x"
    (small_handout / "small.py").write_text((small_source / "solution.py").read_text() + answer)
    settings = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(library)}
    command = [sys.executable, "-m", "pytest"]
    subprocess.run(command, cwd=small_handout, env=os.environ | settings, check=True)
