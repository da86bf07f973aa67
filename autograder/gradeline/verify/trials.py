"""Grades the known mistakes and the variants, in a worker only where that can show more.

A rehearsal, in the judge's own process, is ten times as quick. It runs the tests of the example's
own exercise, and none of those that build on it.
"""

import time
from dataclasses import replace
from functools import cache

from gradeline.core.archive import Files
from gradeline.core.results import GENERAL, ExerciseResult, Result
from gradeline.core.spec import Example
from gradeline.core.wording import exercise_text
from gradeline.course.assignment import Assignment
from gradeline.pool.grader import Grader
from gradeline.protocol.jobs import GradeJob, RehearseJob
from gradeline.verify import advice
from gradeline.verify.examples import Examples
from gradeline.verify.solution import failure, losses


class Trials:
    def __init__(self, assignment: Assignment, grader: Grader) -> None:
        self.is_thorough = True  # also tries the exercises that build on each example
        self._grader = grader
        self._mistakes = Examples(assignment, "mistakes")
        self._variants = Examples(assignment, "variants")
        self._settled: set[Example] = set()  # by public tests, which are the same for any seed
        self._with_broken = cache(lambda name: self._submit(self._mistakes.broken(name), name))

    def variant(self, variant: Example) -> list[str]:
        where = f"{self._variants.path}: {variant.name}"
        if self.is_thorough:
            result = self._submit_example(self._variants, variant)
        else:
            result = self._grader.run(RehearseJob("variants", variant))
        return failure(where, result) or [
            f"{where} loses points in {exercise.id}. Make the test accept it, or rule it out in "
            f"the statement and move it to mistakes.py.\n{exercise_text(exercise)}"
            for exercise in losses(result)
        ]

    def mistakes(self, group: list[Example]) -> list[str]:
        return [line for one in group if one not in self._settled for line in self._mistake(one)]

    def _mistake(self, mistake: Example) -> list[str]:
        self._mistakes.require(mistake.name)
        started = time.monotonic()
        result = self._grader.run(RehearseJob("mistakes", mistake))
        if result.failure == "unreadable":  # it was stopped for its time
            return [f"{self._mistakes.path}: {result.reason}. {advice.MAKE_IT_END}"]
        is_slow = time.monotonic() - started > self._grader.assignment.spec.limits.seconds
        complaints = self._complaints(mistake, result)
        shown = [case for e in result.exercises for case in e.cases if not case.hidden]
        is_shown = any(case.mistake and case.mistake.id == mistake.id for case in shown)
        if is_shown and not (mistake.error or mistake.has_unknown):
            self._settled.add(mistake)
        if self.is_thorough:
            # Only a worker has a time limit, and reports the line that an error's pattern quotes.
            needs_worker = (
                complaints or is_slow or mistake.error or self._may_harm(mistake, is_shown)
            )
        else:
            needs_worker = complaints and mistake.error
        if not needs_worker:
            return complaints
        result = self._submit_example(self._mistakes, mistake)
        return self._complaints(mistake, result, is_too_slow=is_slow)

    def _may_harm(self, mistake: Example, is_shown: bool) -> bool:
        """Once a public test has failed, our version stands in, whatever the mistake was."""
        worst = self._with_broken(mistake.exercise)
        others = [other for other in worst.exercises if other.id != mistake.exercise]
        if worst.failure or not all(map(_is_whole, others)):
            return True
        return not is_shown and any(case.built_on for other in others for case in other.cases)

    def _submit_example(self, source: Examples, example: Example) -> Result:
        return self._submit(source.files(example.exercise, example.name), example.exercise)

    def _submit(self, files: Files, exercise: str) -> Result:
        job = GradeJob(files, main=next(iter(files)), only=exercise, with_dependants=True)
        return self._grader.run(job)

    def _complaints(
        self, mistake: Example, result: Result, *, is_too_slow: bool = False
    ) -> list[str]:
        where = f"{self._mistakes.path}: {mistake.name}"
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
            f"{where} {advice.for_harm(own, other)}\n{exercise_text(other)}"
            for other in result.exercises
            if other.id != own.id and not _is_whole(other)
        ]
        named = [one.id for one in own.mistakes if not one.id.startswith(GENERAL)]
        if named != [mistake.id]:
            known = self._grader.examples["mistakes"]
            advised = advice.for_hint(mistake, known, own, named, is_too_slow=is_too_slow)
            complaints.append(f"{where} {advised}\n{exercise_text(own)}")
        return complaints


def _is_whole(exercise: ExerciseResult) -> bool:
    return exercise.is_made_good or all(case.passed for case in exercise.cases)
