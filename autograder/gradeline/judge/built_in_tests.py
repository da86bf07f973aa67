"""The tests of choices, of plots, and of variables that have none of their own.

Their public parts carry no points and know no answer, so trying them tells a student nothing.
"""

import contextlib
import pickle
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from gradeline.core.errors import UserError
from gradeline.core.points import share_points
from gradeline.core.spec import Exercise
from gradeline.judge.cases import BuiltInTest, Case
from gradeline.judge.choices import read_choice
from gradeline.judge.comparing.compare import Failure, fail
from gradeline.judge.comparing.variables import (
    Comparison,
    Incomparable,
    assert_sort,
    comparison_with,
)
from gradeline.judge.proxy import StudentFixture


def public_cases(exercise: Exercise, sorts: dict[str, str]) -> Iterator[Case]:
    """`sorts` describes each variable that is compared with the solution's."""
    name = exercise.id
    if exercise.kind == "choice" or exercise.is_plot:  # reading either fails unless it is one
        title = "Is one of the options" if exercise.kind == "choice" else "Draws a plot"
        yield _case(exercise, "public", title, 0, name, lambda _: None)
    for name in (name for name in exercise.names if name in sorts):
        check = partial(assert_sort, sort=sorts[name], name=name)
        yield _case(exercise, "public", f"{name} is {sorts[name]}", 0, name, check)


def hidden_cases(
    exercise: Exercise, sorts: dict[str, str], solution: Any, at_first: dict[str, bytes]
) -> Iterator[Case]:
    """`at_first` are the solution's variables as pickles, from before later questions ran."""
    if exercise.kind == "choice":
        yield _case(
            exercise,
            "hidden",
            "Is right",
            exercise.points,
            exercise.id,
            _choice(exercise, solution),
        )
    names = [name for name in exercise.names if name in sorts]
    for name, points in zip(names, share_points(exercise.points, len(names)), strict=True):
        right = [getattr(solution, name)]
        if name in at_first and at_first[name] != pickle.dumps(right[0]):
            right.append(pickle.loads(at_first[name]))
        variables = vars(solution).values()
        try:
            checks = [comparison_with(one, name, variables, exercise.tolerance) for one in right]
        except Incomparable as reason:
            raise UserError(
                f"In the solution, {name} {reason}. Give it a test of its own, with "
                f'@exercise("{exercise.id}", points=...) in test_hidden.py.'
            ) from None
        title = f"{name} has the right value"
        yield _case(exercise, "hidden", title, points, name, partial(_passes_one, checks))


def _passes_one(checks: list[Comparison], actual: Any) -> None:
    for check in checks[:-1]:
        with contextlib.suppress(Failure):
            return check(actual)
    return checks[-1](actual)


def _choice(exercise: Exercise, solution: Any) -> Comparison:
    try:
        right = read_choice(getattr(solution, exercise.id), exercise.options, exercise.id)
    except Failure as failure:
        raise UserError(f"In the solution, {failure} Change it, or its options.") from None
    return lambda chosen: None if chosen == right else fail("That is not the right choice.")


def _case(
    exercise: Exercise,
    stage: str,
    title: str,
    points: float,
    name: str,
    check: Callable[[Any], None],
) -> Case:
    def run(student: StudentFixture) -> None:
        check(getattr(student, name))

    return Case(BuiltInTest(f"{stage}::{name}", run), exercise.id, stage, title, points, title)
