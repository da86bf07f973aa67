"""A course of one small assignment, for tests of what surrounds grading."""

from pathlib import Path
from textwrap import dedent

SEED = "seed-that-stays-private"
HIDDEN_INPUT = 987654

_SETTINGS = """
title = "Tiny"
{settings}

[[exercises]]
id = "act"
points = 1

[[exercises]]
id = "double"
points = 3

[[exercises]]
id = "triple"
points = 3

[[exercises]]
id = "explanation"
points = 2
kind = "written"
guide = "Two points for any reason."
"""
_SOLUTION = """
def act():
    # BEGIN SOLUTION
    return "done"
    # END SOLUTION


def double(x):
    # BEGIN SOLUTION
    return 2 * x
    # END SOLUTION


def triple(x):
    # BEGIN SOLUTION
    return 3 * x
    # END SOLUTION


# BEGIN SOLUTION
explanation = "Because."
# END SOLUTION
"""
# Bare `==`, as the least careful author would write it.
_PUBLIC = """
from gradeline import exercise


@exercise("act", points=1)
def test_act(student):
    assert student.act() == "done"


@exercise("double", points=1)
def test_double(student):
    assert student.double(2) == 4


@exercise("triple", points=1)
def test_triple(student):
    assert student.triple(2) == 6
"""
_HIDDEN = f"""
from gradeline import exercise


@exercise("double", points=2)
def test_double_in_secret(student):
    assert student.double({HIDDEN_INPUT}) == 2 * {HIDDEN_INPUT}


@exercise("triple", points=2)
def test_triple_in_secret(student):
    assert student.triple({HIDDEN_INPUT}) == 3 * {HIDDEN_INPUT}
"""
_LEADERBOARD = """
from gradeline import as_number, exercise


@exercise("double")
def test_error(student, leaderboard):
    leaderboard("Error", abs(as_number(student.double(10)) - 20), order="asc")
"""


def write_course(course: Path, settings: str = "") -> Path:
    """Returns the assignment's folder."""
    folder = course / "solutions" / "tiny"
    folder.mkdir(parents=True)
    (course / "course.toml").write_text(f'seed = "{SEED}"\n')
    for name, text in {
        "assignment.toml": _SETTINGS.format(settings=settings),
        "solution.py": _SOLUTION,
        "test_public.py": _PUBLIC,
        "test_hidden.py": _HIDDEN,
        "test_leaderboard.py": _LEADERBOARD,
    }.items():
        (folder / name).write_text(text)
    return folder


def script(top: str = "", **bodies: str) -> bytes:
    """A right answer, but for the function bodies that are given."""
    bodies = {"act": "return 'done'", "double": "return x + x", "triple": "return x * 3"} | bodies
    lines = [dedent(top), "explanation = 'My <b>reason</b>.'"]
    for name, body in bodies.items():
        lines.append("def act():" if name == "act" else f"def {name}(x):")
        lines += [f"    {line}" for line in dedent(body).split("\n")]
    return "\n".join(lines).encode()
