"""verify must fail a suite that would grade wrongly."""

from course_desk import edit, run

WEAK_SUITE = """
import numpy as np
from gradeline import exercise


@exercise("center", points=7)
def test_on_symmetric_values(student):
    assert student.center(np.array([1.0, 2.0, 3.0])).tolist() == [-1, 0, 1]


@exercise("center", points=1)
def test_nothing():
    pass
"""


def complaints():
    result = run("verify", "lab", "--seeds", 1, "--jobs", 1)
    assert result.exit_code == 1
    assert "Proved" not in result.output
    return result.output


def test_a_weak_suite(starter):
    (starter / "test_hidden.py").unlink()
    (starter / "test_public.py").write_text(WEAK_SUITE)
    edit(starter / "mistakes.py", ', hint="Your values move away from zero.', ")  #")
    output = complaints()
    assert "mistakes.py: uses_median earns full marks for center. Add a test" in output
    assert "mistakes.py: adds_mean gets no hint" in output
    assert "variants.py: as_list loses points in center" in output


def test_a_solution_that_fails_its_own_test(starter):
    edit(starter / "test_hidden.py", "reference.center(values)", "values")
    output = complaints()
    assert "solution.py fails test_hidden.py::test_center" in output
    assert "mistakes.py" not in output
