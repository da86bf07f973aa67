"""verify must pass a sound suite, and fail one that would grade wrongly."""

import re

import pytest
from borrowed_grader import borrowed_grader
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
    assert "mistakes.py: adds_mean gets no hint in center. It has no hint=" in output
    assert "variants.py: as_list loses points in center" in output


def test_a_solution_that_fails_its_own_test(starter):
    edit(starter / "test_hidden.py", "reference.center(values)", "values")
    output = complaints()
    assert "solution.py fails test_hidden.py::test_center" in output
    assert "test_hidden.py, line 13: assert_close(assert_unchanged(student.center" in output
    assert "mistakes.py" not in output
    assert "gradeline/judge" not in output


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
    assert "1 mistake " in result.output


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
    assert re.search("slip .*Make it end", complaints())


def add_mistakes(starter, **bodies):
    with (starter / "mistakes.py").open("a") as file:
        for name, body in bodies.items():
            file.write(f"\n@{DECLARE}\ndef {name}(values):\n    {body}\n")


ENDLESS = "while True:\n        try: sum(range(1000))\n        except Exception: pass"


def test_a_mistake_that_never_ends_is_named_and_costs_only_its_hint(starter):
    edit(starter / "assignment.toml", "title =", "limits.seconds = 0.3\ntitle =")
    add_mistakes(starter, spins=ENDLESS)
    (complaint,) = complaints().split("  - ")[1:]
    assert "mistakes.py: spins ran for more than 0.6 seconds. Make it end" in complaint
    assert run("handout", "lab", "--out", "handout").exit_code == 0
    assignment = find_assignment("lab")
    with borrowed_grader(assignment, jobs=1) as grader:
        result = grader.grade({"lab.py": b"def center(values):\n    return values + values.mean()"})
    assert [mistake.id for mistake in result.exercises[0].mistakes] == ["adds_mean"]


def test_a_value_that_never_comes_is_named(starter):
    edit(starter / "assignment.toml", "title =", "limits.seconds = 0.3\ntitle =")
    with (starter / "assignment.toml").open("a") as file:
        file.write('[[exercises]]\nid = "size"\ntitle = "Size"\npoints = 1\nkind = "value"\n')
    with (starter / "solution.py").open("a") as file:
        file.write("\n# %%\n# BEGIN SOLUTION\nsize = 3\n# END SOLUTION\n")
    with (starter / "mistakes.py").open("a") as file:
        file.write(f'\n@mistake("size", hint="No.")\ndef spins():\n    {ENDLESS}\n')
        file.write('\n@mistake("size", hint="No.")\ndef four():\n    return 4\n')
    (complaint,) = complaints().split("  - ")[1:]
    assert "mistakes.py: spins ran for more than" in complaint


def test_the_advice_for_a_missing_hint_fits_its_cause(starter):
    right = "return values - values.mean() if len(values) < 5 else"
    add_mistakes(
        starter, one=f"{right} values * 3", twin=f"{right} 3 * values", fails=f"{right} [][0]"
    )
    add_mistakes(starter, sorts="values.sort()\n    return values - values.mean()")
    one, _, fails, sorts = complaints().split("  - ")[1:]
    assert "Only hidden tests catch it" in one
    assert "test_public.py" in one
    assert 'error="IndexError"' in fails
    assert 'id="changes_arguments"' in sorts


BOX = "class {}:\n    def get(self):\n        {}\n"


def test_a_mistake_that_is_charged_twice_is_explained(starter):
    marked = "# BEGIN SOLUTION\n        return 1\n        # END SOLUTION"
    edit(
        starter / "solution.py",
        "import numpy as np",
        f"import numpy as np\n\n{BOX.format('Box', marked)}",
    )
    edit(starter / "solution.py", "np.mean(values)", "np.mean(values) * Box().get()")
    more = {
        "assignment.toml": '[[exercises]]\nid = "Box"\ntitle = "Box"\npoints = 1\nkind = "class"\n',
        "test_hidden.py": '@exercise("Box")\ndef test_box(student):\n'
        "    assert student.Box().get() == 1\n",
        "mistakes.py": '@mistake("Box", hint="No.")\n' + BOX.format("Two", "return 2"),
    }
    for name, text in more.items():
        with (starter / name).open("a") as file:
            file.write(f"\n{text}")
    output = complaints()
    assert "Two also costs points in center, which uses Box" in output
    assert "Let center take what it needs as an argument" in output
