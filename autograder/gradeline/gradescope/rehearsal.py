"""Grades the instructor's own solution: before the zip is written, and as the image is built."""

from collections.abc import Sequence
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.core.spec import STAGES
from gradeline.core.wording import exercise_text
from gradeline.course.assignment import Assignment
from gradeline.pool.grader import Grader
from gradeline.protocol.guards import NO_GUARDS, Guards


def rehearse(
    assignment: Assignment, guards: Guards = NO_GUARDS, protected: Sequence[Path] = ()
) -> None:
    with Grader(assignment, jobs=1, guards=guards, protected=protected) as grader:
        result = grader.grade(assignment.solved(), stages=STAGES)
    problems = [*(result.staff_notes or [result.reason])] if result.failure else []
    if assignment.peer_tests:  # it may come without a solution
        if problems:
            raise UserError(f"The tests of {assignment.folder} cannot run.\n" + "\n".join(problems))
        return
    problems += [
        f"{exercise.id}: {exercise_text(exercise)}"
        for exercise in result.exercises
        if not all(case.passed for case in exercise.cases)
    ]
    if problems:
        raise UserError(f"{assignment.solution} does not earn full marks.\n" + "\n".join(problems))
