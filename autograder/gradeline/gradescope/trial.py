"""Grades the instructor's own solution: before the zip is written, and as the image is built."""

from collections.abc import Sequence
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.course.assignment import Assignment
from gradeline.pool.grader import Grader
from gradeline.protocol.guards import NO_GUARDS, Guards
from gradeline.verify.solution import solution_complaints


def rehearse(
    assignment: Assignment, guards: Guards = NO_GUARDS, protected: Sequence[Path] = ()
) -> None:
    with Grader(assignment, jobs=1, guards=guards, protected=protected) as grader:
        complaints = solution_complaints(assignment, grader)
    if complaints:
        raise UserError("\n".join(complaints))
