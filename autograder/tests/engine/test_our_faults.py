"""Trouble with the machine or the assignment is never a student's zero."""

import os
import subprocess
import sys
from dataclasses import replace

import pytest
from own_assignments import grading, points, same_as_reference, write_assignment

from gradeline.core.errors import UserError
from gradeline.pool.grader import Grader

SOLUTION = "import inspect\ndef double(x):\n    inspect.stack()\n    return 2 * x"


@pytest.fixture
def assignment(tmp_path):
    tests = same_as_reference(double="(2)")
    return write_assignment(tmp_path / "course", {"double": "function"}, SOLUTION, tests)


ON_A_SMALL_DISK = """
import subprocess, sys
from pathlib import Path
from gradeline.course.assignment import load_assignment
from gradeline.pool.grader import Grader

subprocess.run(["mount", "-t", "tmpfs", "-o", "size=300k", "none", sys.argv[2]], check=True)
with Grader(load_assignment(Path(sys.argv[1])), jobs=1) as grader:
    big = {"big": b" " * 400_000}
    for body in ["len(open('big').read())", "open('x', 'w').write('x' * 10**6) and 4", "0"]:
        result = grader.grade({"a.py": f"def double(x): return {body}".encode(), **big})
        print(result.status, *result.staff_notes)
"""


@pytest.mark.skipif(os.geteuid() != 0, reason="mounting a disk needs root")
def test_a_full_temporary_folder_is_our_fault_only_for_code_that_needs_it(assignment, tmp_path):
    small = tmp_path / "small"
    small.mkdir()
    command = ["unshare", "-m", sys.executable, "-c", ON_A_SMALL_DISK, assignment.folder, small]
    output = subprocess.check_output(command, env=os.environ | {"TMPDIR": str(small)}, text=True)
    brought, written, plainly_wrong = output.splitlines()
    assert brought.startswith("grader-error The temporary folder")
    assert written.startswith("grader-error The temporary folder")
    assert plainly_wrong == "graded"


def test_workers_read_libraries_and_nothing_of_a_course_among_them(tmp_path, monkeypatch):
    packages, elsewhere = tmp_path / "site-packages", tmp_path / "elsewhere"
    tests = same_as_reference(double="(2)")
    assignment = write_assignment(packages / "course", {"double": "function"}, SOLUTION, tests)
    grades = packages / "course" / "grades.csv"
    elsewhere.mkdir()
    for path in (packages / "within_reach.py", elsewhere / "out_of_reach.py", grades):
        path.write_text("TWO = 2")
    monkeypatch.syspath_prepend(packages)
    monkeypatch.syspath_prepend(elsewhere)

    with Grader(assignment, jobs=1) as grader:

        def grade(first_line):
            return grader.grade({"a.py": f"{first_line}\ndef double(x): return TWO * x".encode()})

        assert grade("from within_reach import TWO").total == 1
        unreadable = grade("from out_of_reach import TWO")
        assert unreadable.status == "grader-error"
        assert "out_of_reach.py" in unreadable.staff_notes[0]
        for line in (
            f"exec(open({str(grades)!r}).read())",
            "from no_such_library import TWO",
            "from solution import TWO",
            "from gradeline.pool.grader import TWO",
            "import tests.conftest as TWO",
            "def deny(): raise PermissionError(13, '', __import__('sys').executable)\nTWO = deny()",
        ):
            assert grade(line).total == 0, line


def test_a_preloaded_module_that_fails_is_named_with_its_cause(assignment, tmp_path, monkeypatch):
    (tmp_path / "fragile.py").write_text("import inspect\ninspect.stack()\nraise OSError('no GPU')")
    monkeypatch.syspath_prepend(tmp_path)
    with (
        pytest.raises(UserError, match=r"fragile cannot be imported \(OSError: no GPU\)"),
        Grader(replace(assignment, preload=("fragile",)), jobs=1),
    ):
        pass


def test_a_wrong_answer_is_graded_beside_a_reference_that_inspects_itself(assignment):
    with grading(assignment) as grade:
        assert points(grade("def double(x): return x")) == {"double": 0}


def test_an_argument_that_cannot_be_sent_is_our_fault(tmp_path):
    tests = """
    class Mine: pass

    @exercise("double", points=1)
    def test_double(student):
        student.double(Mine())
    """
    with grading(write_assignment(tmp_path, {"double": "function"}, SOLUTION, tests)) as grade:
        result = grade("def double(x): return x")
    assert result.status == "grader-error"
    assert "the class Mine" in result.staff_notes[0]


def test_a_test_that_expects_plain_containers_accepts_the_same_values_in_others(tmp_path):
    tests = """
    @exercise("double", points=1)
    def test_double(student):
        count, names, table = student.double(2)
        assert isinstance(count, int) and count == 4 and names == ["a"] and len(table) == 2
    """
    solution = "def double(x):\n    return 2 * x, ['a'], [[1], [1]]"
    unusual = """
    import numpy as np, scipy.sparse
    def double(x): return np.int64({}), {{"a": 1}}.keys(), scipy.sparse.eye(2).tocsr()
    """
    with grading(write_assignment(tmp_path, {"double": "function"}, solution, tests)) as grade:
        assert [grade(unusual.format(count)).total for count in (4, 5)] == [1, 0]
