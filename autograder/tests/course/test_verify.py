"""verify must pass a sound suite, and fail one that would grade wrongly."""

import pytest
from course_desk import edit, run

from gradeline.course.assignment import find_assignment, kit

pytestmark = pytest.mark.usefixtures("commands_borrow_a_grader")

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


def test_a_marker_that_would_be_handed_out(starter):
    edit(starter / "solution.py", "import numpy as np", "import numpy as np  # SEED")
    assert "does not act on this marker" in complaints()


MISTAKE = "{top}\n\n{above}\ndef slip(values):\n    return values + middle(values)\n\n{below}\n"
HELPER = "import numpy as np\n\ndef middle(values):\n    return np.mean(values)\n\n"
DECLARE = 'mistake("center", hint="Mind the sign.")'


@pytest.mark.parametrize(
    ("top", "above", "below"),
    [
        ("import functools, gradeline", f"@gradeline.{DECLARE}", ""),
        ("import gradeline as gl", f"@gl.{DECLARE}", ""),
        ("from gradeline import mistake as a_mistake", f"@a_{DECLARE}", ""),
        (f"from gradeline import *\nsign = {DECLARE}", "@sign", ""),
        (f"from gradeline import mistake\ndef sign(): return {DECLARE}", "@sign()", ""),
        ("from gradeline import mistake", "", f"slip = {DECLARE}(slip)"),
    ],
)
def test_an_example_may_be_declared_in_any_way(starter, top, above, below):
    (starter / "mistakes.py").write_text(HELPER + MISTAKE.format(top=top, above=above, below=below))
    (starter / "variants.py").unlink()
    result = run("verify", "lab", "--seeds", 1, "--jobs", 1)
    assert result.exit_code == 0, result.output
    assert "1 mistakes" in result.output


def test_an_example_keeps_its_other_decorators_and_the_examples_that_it_calls(starter):
    with (starter / "variants.py").open("a") as file:
        file.write("""
def negated(function):
    return __import__("functools").wraps(function)(lambda values: -function(values))

@variant("center")
@negated
def backwards(values):
    return -__import__("numpy").array(as_list(values))
""")
    assert "2 variants" in run("verify", "lab", "--seeds", 1, "--jobs", 1).output


def test_an_example_from_another_file_is_named(starter):
    (starter / "mistakes.py").rename(starter / "more.py")
    (starter / "mistakes.py").write_text("from more import uses_median")
    assert "mistakes.py: define uses_median in this file" in complaints()


def test_verify_reports_a_bad_suite_and_goes_on_to_the_next_assignment(starter):
    run("new", "second")
    for file in starter.glob("test_*.py"):
        file.unlink()
    edit(starter.with_name("second") / "assignment.toml", "title =", "titel =")
    result = run("verify", "--jobs", 1)
    assert result.exit_code == 1
    assert "center has no tests. Add one" in result.output
    assert "Did you mean title?" in result.output


def test_a_new_assignment_verifies_at_once(course):
    assert run("new", "week-2").exit_code == 0
    assert find_assignment("week-2").spec.title == "Week 2"
    result = run("verify", "--jobs", 1)
    assert result.exit_code == 0, result.output
    assert "2 mistakes and 1 variant" in result.output


def test_a_wrong_variable_is_not_excused_by_the_solutions_own():
    folder = kit() / "solutions" / "least-squares"
    result = run("verify", folder, "--exercise", "rent_line", "--seeds", 1)
    assert result.exit_code == 0, result.output
    assert "9 mistakes" in result.output


def test_a_mistake_that_would_be_stopped_for_its_time_gets_no_hint(starter):
    edit(starter / "assignment.toml", "title =", "limits.seconds = 0.1\ntitle =")
    slow = "def middle(values):\n    sum(range(4 * 10**7))\n    return values.mean()\n\n"
    declared = MISTAKE.format(top="from gradeline import mistake", above=f"@{DECLARE}", below="")
    (starter / "mistakes.py").write_text(slow + declared)
    (starter / "test_hidden.py").unlink()
    (starter / "test_public.py").write_text(WEAK_SUITE)
    assert "slip gets no hint" in complaints()
