"""Each slip of an author's gets a message with the file and the fix."""

import pytest
from course_desk import edit, run

from gradeline.core.errors import UserError
from gradeline.course.assignment import load_assignment
from gradeline.judge.key import with_key
from gradeline.judge.suite import Suite

pytestmark = pytest.mark.quick

TOP = 'title = "Lab"\n'


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        ("title =", "titel =", "Did you mean title?"),
        ("kind =", "Kind =", "Did you mean kind?"),
        (TOP, TOP + "[limits]\nsecond = 2\n", "limits.second. Did you mean seconds?"),
        (TOP, TOP + "zzz = 1\n", "format, points"),
        (TOP, TOP + "points = 12\n", "add up to 10. Change one"),
        ("points = 8", 'points = "8"', "must be a number"),
        ("points = 8", "points = -8", "zero or more"),
        ("points = 8", "points = 7.999", "two decimals"),
        ('id = "center"', "", "exercises.id is missing"),
        ('id = "center"', 'id = "my center"', "another Python name"),
        ('id = "center"', 'id = "explanation"', "Rename one"),
        ('"written"', '"essay"', "Use one of: function"),
        (TOP, TOP + 'data = "ames.csv"\n', "must be a list"),
        (TOP, TOP + 'data = ["absent.csv"]\n', "put the file in"),
        (TOP, TOP + 'data = ["../../course.toml"]\n', "a file name alone"),
        (TOP, TOP + '[late]\npercent_per_day = 5\ntimezone = "Mars"\n', "America/Chicago"),
        ("format = 1", "format = 2", "Upgrade Gradeline"),
        ('title = "Lab"', "title = Lab", "line 2"),
    ],
)
def test_bad_settings(starter, old, new, fix):
    edit(starter / "assignment.toml", old, new)
    result = run("verify", "lab")
    assert result.exit_code == 1
    assert str(starter / "assignment.toml") in result.output
    assert fix in result.output


def test_settings_saved_on_windows_mean_the_same(starter):
    before = load_assignment(starter)
    for path in (starter / "assignment.toml", starter / "solution.py"):
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    assert load_assignment(starter) == before


BODY = "    # BEGIN SOLUTION\n    return values - np.mean(values)\n    # END SOLUTION\n"


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        ("    # END SOLUTION\n", "", "add # END SOLUTION for the block on line 22"),
        ("    # BEGIN SOLUTION\n", "", "line 23: # END SOLUTION has no # BEGIN"),
        ('"""\n# END SOLUTION', '"""', "line 33: # BEGIN SOLUTION has no # END"),
        ("\n    # END SOLUTION", "  # END SOLUTION", "line 23: put the solution marker on a line"),
        (BODY, "    return values - np.mean(values)\n", "line 21: center would be handed out"),
        ("def center(", "def centre(", "does not define center"),
        ("np.mean(values)", "np.mean(values", "line 23"),
    ],
)
def test_bad_markers_stop_the_handout(starter, tmp_path, old, new, fix):
    edit(starter / "solution.py", old, new)
    result = run("handout", "lab", "--out", tmp_path / "handout")
    assert result.exit_code == 1
    assert str(starter / "solution.py") in result.output
    assert fix in result.output
    assert not (tmp_path / "handout").exists()


def test_loosely_spelt_markers_still_hide_the_answer(starter):
    edit(starter / "solution.py", "# BEGIN SOLUTION", "### begin solution")
    edit(starter / "solution.py", "# END SOLUTION", "#END_SOLUTION")
    assert "np.mean" not in load_assignment(starter).spec.template


@pytest.mark.parametrize(
    ("file", "old", "new", "blamed", "fix"),
    [
        (
            "test_hidden.py",
            '"center"',
            '"center", points=4',
            "assignment.toml",
            "its tests add up to 7",
        ),
        ("test_hidden.py", '"center"', '"centre"', "test_hidden.py", "Name an exercise"),
        ("test_public.py", '@exercise("center", points=3)\n', "", "test_public.py", "@exercise"),
        ("test_public.py", "import pytest", "import pytset", "test_public.py", "pytset"),
        ("test_public.py", '"center"', '"center.fit"', "test_public.py", "with the method fit"),
        ("mistakes.py", '"center"', '"centre"', "mistakes.py", "Name an exercise"),
        ("mistakes.py", "import numpy", "import nmupy", "mistakes.py", "nmupy"),
    ],
)
def test_bad_suites(starter, file, old, new, blamed, fix):
    """Loads the suites as a judge does, without the cost of starting one."""
    edit(starter / file, old, new)
    (starter / "data").mkdir()
    suite = Suite(starter, load_assignment(starter).spec, starter / "data", "seed")
    with pytest.raises(UserError) as raised:
        with_key(suite, lambda key: key.mistakes)
    assert str(starter / blamed) in str(raised.value)
    assert fix in str(raised.value)


def test_tests_without_points_share_what_the_others_leave(starter):
    hidden = (starter / "test_hidden.py").read_text()
    more = '@exercise("center")\ndef test_b():\n    pass\n'
    more += '@exercise("center", points=0)\ndef test_c():\n    pass\n'
    (starter / "test_hidden.py").write_text(hidden + more)
    (starter / "data").mkdir()
    suite = Suite(starter, load_assignment(starter).spec, starter / "data", "seed")
    points = with_key(suite, lambda _: [case.points for case in suite.cases])
    assert points == [1.5, 1.5, 1.25, 1.25, 2.5, 0]
