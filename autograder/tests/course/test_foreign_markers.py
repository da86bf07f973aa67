"""A marker of otter's or nbgrader's either hides what it marks, or stops the handout."""

import pytest
from course_desk import edit, run

from gradeline.course.assignment import load_assignment
from gradeline.course.foreign_markers import foreign_markers

pytestmark = pytest.mark.quick

ENCLOSE, MOVE, DELETE = "Put # BEGIN SOLUTION and", "test_hidden.py", "Delete the marker"
ANSWER_CELL = '# %% nbgrader={"grade": false, "grade_id": "a", "solution": true}'


def append(path, text):
    """Returns the number of the first new line."""
    before = path.read_text()
    path.write_text(f"{before}{text}\n")
    return before.count("\n") + 1


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("# SOLUTION\nx = 42", ENCLOSE),
        ("x = 42  # solution ", ENCLOSE),
        ("# === BEGIN SOLUTION ===", ENCLOSE),
        ("# <!-- begin solution -->", ENCLOSE),
        ("# Why? <!-- begin solution --> It is 42. <!-- end solution -->", ENCLOSE),
        ("# **SOLUTION:** It is 42.", ENCLOSE),
        (f"{ANSWER_CELL}\nx = 42", ENCLOSE),
        ('# %% tags=["otter_assign_solution_cell"]', ENCLOSE),
        ("### BEGIN HIDDEN TESTS", MOVE),
        ("### begin_hidden tests", MOVE),
        ("### HASHED AUTOTEST x", MOVE),
        ("# BEGIN TESTS", MOVE),
        ("# HIDDEN", MOVE),
        ("## Hidden Test ##", MOVE),
        ("# === BEGIN MARK SCHEME ===", "`guide`"),
        ('""" # BEGIN PROMPT\nx = (\n"""; # END PROMPT', DELETE),
        ("np.random.seed(42)  # SEED", DELETE),
        ("x = 42  # IGNORE", DELETE),
        ("# BEGIN IGNORE", DELETE),
        ("## Ignore ##", DELETE),
    ],
)
def test_a_marker_stops_the_handout_with_its_line_and_the_fix(starter, tmp_path, text, fix):
    line = append(starter / "solution.py", text)
    result = run("handout", "lab", "--out", tmp_path / "handout")
    assert result.exit_code == 1
    assert f"{starter / 'solution.py'}, line {line}: " in result.output
    assert fix in result.output
    assert not (tmp_path / "handout").exists()


@pytest.mark.parametrize("file", ["test_public.py", "suite_helpers.py", "conftest.py"])
@pytest.mark.parametrize("marker", ["### BEGIN HIDDEN TESTS", "# BEGIN SOLUTION"])
def test_no_marker_hides_anything_in_the_public_suite(starter, file, marker):
    (starter / file).touch()
    line = append(starter / file, marker)
    assert f"{file}, line {line}: " in run("handout", "lab").output


@pytest.mark.parametrize(
    "text",
    [
        "# ## Solution",
        "# Solution of the normal equations",
        "x = 1  # the solution is unique",
        "x = 1  # type: ignore",
        "# Hidden tests use other data. Begin tests of your own here.",
        "# SEED = 3",
        "x = 42  # SOLUTION",
        "x = 42 #SOLUTION, by hand",
        "x = 42  # SOLUTION NO PROMPT",
        "# BEGIN SOLUTION NO PROMPT\nx = 42  # SOLUTION\n# END SOLUTION",
        f"{ANSWER_CELL}\n### BEGIN SOLUTION\nx = 42\n### END SOLUTION",
    ],
)
def test_prose_and_what_is_hidden_anyway_are_no_markers(starter, text):
    append(starter / "solution.py", text)
    assignment = load_assignment(starter)
    assert list(foreign_markers(assignment)) == []
    assert "42" not in assignment.spec.template


def test_an_assignment_that_was_handed_out_with_a_marker_still_loads_for_grading(starter):
    edit(starter / "solution.py", "import numpy as np", "import numpy as np  # SEED")
    assert load_assignment(starter).spec.points == 10
