"""Proves an assignment's suites by grading its solution, template, mistakes and variants."""

from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

from gradeline.core.spec import Example
from gradeline.course.assignment import Assignment
from gradeline.course.review import handout_complaints
from gradeline.pool.grader import HAS_WARM_SERVER, Grader
from gradeline.verify.solution import failure, solution_complaints
from gradeline.verify.trials import Trials


@dataclass(frozen=True)
class Proof:
    mistakes: int
    variants: int
    complaints: tuple[str, ...]


def verify_assignment(
    assignment: Assignment, seeds: int, jobs: int, only: Collection[str] = ()
) -> Proof:
    """Only the course's own code runs, so this works without the guards too."""
    complaints = dict.fromkeys(handout_complaints(assignment))
    with Grader(assignment, jobs=jobs, trust=True) as grader, ThreadPoolExecutor(jobs) as pool:
        mistakes, variants = (
            [example for example in grader.examples[file] if not only or example.exercise in only]
            for file in ("mistakes", "variants")
        )
        trials = Trials(assignment, grader)
        for number in range(seeds):
            if number:
                grader.reseed(f"{assignment.seed}/{number}")
            # Without a warm server, each worker takes seconds to start.
            trials.is_thorough = HAS_WARM_SERVER and not number
            found = solution_complaints(assignment, grader)
            if not found:  # else every other complaint would follow from this one
                checks: list[Callable[[], list[str]]] = [
                    partial(_template_complaints, assignment, grader),
                    *(partial(trials.mistakes, group) for group in _by_exercise(mistakes)),
                    *(partial(trials.variant, variant) for variant in variants),
                ]
                found = [line for lines in pool.map(lambda run: run(), checks) for line in lines]
            suffix = " (with another seed)" if number else ""
            complaints |= {line + suffix: None for line in found if line not in complaints}
            if complaints:
                break
        return Proof(len(mistakes), len(variants), tuple(complaints))


def _by_exercise(mistakes: list[Example]) -> list[list[Example]]:
    """One judge takes a whole group, since it must run each of them to tell any from the others."""
    exercises = dict.fromkeys(mistake.exercise for mistake in mistakes)
    return [[mistake for mistake in mistakes if mistake.exercise == one] for one in exercises]


def _template_complaints(assignment: Assignment, grader: Grader) -> list[str]:
    result = grader.grade(assignment.unsolved())
    where = str(assignment.solution)
    return failure(where, result) or [
        f"{where}: the untouched template earns points for {exercise.id}. "
        "Put more of it between the solution markers, or make its tests stricter."
        for exercise in result.exercises
        if exercise.points != 0
    ]
