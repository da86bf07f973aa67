"""Grades the instructor's own solution, which must pass every test."""

from gradeline.core.results import ExerciseResult, Result
from gradeline.core.spec import STAGES
from gradeline.core.wording import exercise_text
from gradeline.course.assignment import Assignment
from gradeline.pool.grader import Grader

_UNSTEADY = (
    "Does it differ from run to run, as a timing does? Then leave that part out of it, or write a "
    "test of the rest."
)


def solution_complaints(assignment: Assignment, grader: Grader) -> list[str]:
    result = grader.grade(assignment.solved(), stages=STAGES)
    if assignment.peer_tests:  # it may come without a solution, so its tests need only run
        return failure(str(assignment.folder), result)
    where = str(assignment.solution)
    variables = {e.id for e in assignment.spec.exercises if e.kind == "value"}
    return failure(where, result) or [
        f"{where}: {exercise.id} loses points. "
        f"{_UNSTEADY if exercise.id in variables else 'Fix it, or its test.'}\n"
        f"{exercise_text(exercise)}"
        for exercise in losses(result)
    ]


def losses(result: Result) -> list[ExerciseResult]:
    return [exercise for exercise in result.exercises if not all(c.passed for c in exercise.cases)]


def failure(where: str, result: Result) -> list[str]:
    cause = " ".join(result.staff_notes) or result.reason
    return [f"{where} cannot be graded. Fix this first: {cause}"] if result.failure else []
