"""Small assignments that a test writes for itself, and a grader for each."""

from contextlib import contextmanager
from textwrap import dedent

from borrowed_grader import borrowed_grader

from gradeline.course.assignment import load_assignment

IMPORTS = "import numpy as np, pandas as pd, pytest\nfrom gradeline import *\n"


def write_assignment(course, exercises, solution, tests, settings="", hidden=""):
    """`exercises` gives each id its kind. Each is worth one point, and all of it is the answer."""
    folder = course / "solutions" / "own"
    folder.mkdir(parents=True)
    tables = (f'{{id = "{name}", kind = "{kind}", points = 1}}' for name, kind in exercises.items())
    files = {
        "assignment.toml": f'title = "Own"\nexercises = [{", ".join(tables)}]\n{settings}',
        "solution.py": f"# BEGIN SOLUTION\n{dedent(solution)}\n# END SOLUTION\n",
        "test_public.py": IMPORTS + dedent(tests),
        "test_hidden.py": IMPORTS + dedent(hidden),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return load_assignment(folder)


def same_as_reference(**uses):
    """A test for each exercise, as in `double="(2)"` for a call, or `rows=""` for a variable."""
    return "".join(
        f'@exercise("{name}", points=1)\ndef test_{name}(student, reference):\n'
        f"    assert_close(student.{name}{use}, reference.{name}{use})\n"
        for name, use in uses.items()
    )


@contextmanager
def grading(assignment):
    with borrowed_grader(assignment) as grader:
        yield lambda code, **files: grader.grade({"own.py": dedent(code).encode(), **files})


def points(result):
    assert not result.failure, (result.reason, result.staff_notes)
    return {exercise.id: exercise.points for exercise in result.exercises}
