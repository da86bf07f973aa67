"""Proves an assignment's suites by grading its solution, template, mistakes and variants."""

from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial

from gradeline.core.results import Result
from gradeline.core.spec import Example
from gradeline.core.wording import exercise_text
from gradeline.course.assignment import Assignment
from gradeline.course.review import handout_complaints
from gradeline.pool.grader import HAS_WARM_SERVER, Grader
from gradeline.protocol.jobs import GradeJob, RehearseJob
from gradeline.verify.examples import Examples
from gradeline.verify.solution import failure, losses, solution_complaints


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
        for number in range(seeds):
            if number:
                grader.reseed(f"{assignment.seed}/{number}")
            checks = _Checks(assignment, grader, is_thorough=HAS_WARM_SERVER and not number)
            found = solution_complaints(assignment, grader)
            if not found:  # else every other complaint would follow from this one
                found = [
                    line
                    for lines in pool.map(lambda run: run(), checks.others(only))
                    for line in lines
                ]
            suffix = " (with another seed)" if number else ""
            complaints |= {line + suffix: None for line in found if line not in complaints}
            if complaints:
                break
        mistakes, variants = (
            sum(not only or example.exercise in only for example in grader.examples[file])
            for file in grader.examples
        )
        return Proof(mistakes, variants, tuple(complaints))


class _Checks:
    """With the first seed, each example is graded as a submission, with all that builds on it.

    Another seed changes only the hidden inputs, so it is tried without workers. So is the first
    where there is no warm server, and each worker takes seconds to start.
    """

    def __init__(self, assignment: Assignment, grader: Grader, is_thorough: bool) -> None:
        self.assignment = assignment
        self.grader = grader
        self.is_thorough = is_thorough
        self.mistakes = Examples(assignment, "mistakes")
        self.variants = Examples(assignment, "variants")

    def others(self, only: Collection[str]) -> Iterator[Callable[[], list[str]]]:
        yield self.template
        for examples, check in ((self.mistakes, self.mistake), (self.variants, self.variant)):
            for example in self.grader.examples[examples.file]:
                if not only or example.exercise in only:
                    yield partial(check, example)

    def template(self) -> list[str]:
        result = self.grader.grade(self.assignment.unsolved())
        where = str(self.assignment.solution)
        return failure(where, result) or [
            f"{where}: the untouched template earns points for {exercise.id}. "
            "Put more of it between the solution markers, or make its tests stricter."
            for exercise in result.exercises
            if exercise.points != 0
        ]

    def mistake(self, mistake: Example) -> list[str]:
        complaints = self._mistake(mistake, self.is_thorough)
        if complaints and mistake.error and not self.is_thorough:
            # An error's pattern may quote the student's line, which only a worker reports.
            return self._mistake(mistake, in_worker=True)
        return complaints

    def _mistake(self, mistake: Example, in_worker: bool) -> list[str]:
        where = f"{self.mistakes.path}: {mistake.name}"
        result = self._grade(self.mistakes, mistake, in_worker)
        if result.failure:
            return failure(where, result)
        own = next(exercise for exercise in result.exercises if exercise.id == mistake.exercise)
        if own.is_made_good:  # by the solution's own answer, which stands above the mistake
            tested = (replace(case, is_excused=False) for case in own.cases if not case.given_back)
            own = replace(own, cases=tuple(tested))
        if own.points == own.max_points:
            return [
                f"{where} earns full marks for {own.id}. Add a test with an input that shows it."
            ]
        complaints = [
            f"{where} also costs points in {other.id}. Give the public tests of {own.id} the kind "
            f"of input that shows it there. {exercise_text(other)}"
            for other in losses(result)
            if other.id != own.id and not other.is_made_good
        ]
        named = [diagnosis.id for diagnosis in own.mistakes]
        if named != [mistake.id]:
            got = f"the hint of {' and '.join(named)}" if named else "no hint"
            complaints.append(
                f"{where} gets {got} in {own.id}. Add a public input on which it differs from the "
                "other mistakes, give equal ones one id=, or name it by error= or by "
                f"fail(mistake=). It needs a hint= too. {exercise_text(own)}"
            )
        return complaints

    def variant(self, variant: Example) -> list[str]:
        where = f"{self.variants.path}: {variant.name}"
        result = self._grade(self.variants, variant, self.is_thorough)
        return failure(where, result) or [
            f"{where} loses points in {exercise.id}. Make the test accept it, or rule it out in "
            f"the statement and move it to mistakes.py. {exercise_text(exercise)}"
            for exercise in losses(result)
        ]

    def _grade(self, examples: Examples, example: Example, in_worker: bool) -> Result:
        if not in_worker:
            return self.grader.run(RehearseJob(examples.file, example))
        files = examples.files(example.exercise, example.name)
        main = next(iter(files))
        return self.grader.run(
            GradeJob(files, main=main, only=example.exercise, with_dependants=True)
        )
