"""Grades one submission, and keeps what is shown at once free of every hidden input."""

import hashlib
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

from gradeline.core.errors import Unreadable
from gradeline.core.peer_tests import CellTest, OtterTests, PeerCase, PeerQuestion, PeerTests
from gradeline.core.results import CaseResult, ExerciseResult, Result
from gradeline.core.spec import Exercise, Spec
from gradeline.core.wording import NOT_STARTED, printable
from gradeline.judge.notebooks.nbgrader_plan import nbgrader_plan
from gradeline.judge.notebooks.otter_plan import otter_plan
from gradeline.judge.notebooks.run import (
    Accidents,
    CheckedAgain,
    Clock,
    RunOutcome,
    Start,
    Verdict,
    run_to_the_end,
)
from gradeline.judge.notebooks.script import Plan, Script, StaffAnswer
from gradeline.protocol.jobs import GradeJob
from gradeline.protocol.messages import Tested

_MOST_NOTES = 10


@dataclass(frozen=True)
class NotebookJudge:
    spec: Spec
    tests: PeerTests
    supplied: Collection[str]
    start: Start

    def grade(self, job: GradeJob) -> Result:
        try:
            if isinstance(self.tests, OtterTests):
                plan = otter_plan(self.tests, job.files, self.supplied)
            else:
                plan = nbgrader_plan(self.tests, self.spec.name, job.files, self.supplied)
        except Unreadable as problem:
            return Result(failure="unreadable", reason=printable(str(problem)))
        limits = self.spec.limits
        clock = Clock(limits.seconds, min(limits.submission_seconds, job.seconds))
        notes, staff_notes = list(plan.notes), [*plan.notes, *plan.staff_notes]
        cases: dict[str, tuple[CaseResult, ...]] = {}
        for script in plan.scripts:
            accidents = Accidents()
            public, whole = self._outcomes(script, clock, accidents, job.is_shown_at_once)
            cases |= {q.id: tuple(_cases(q, public, whole)) for q in script.questions}
            where = f"{script.file}, cell" if len(plan.scripts) > 1 else "Cell"
            for note in public.notes[:_MOST_NOTES]:
                text = "did not run to its end." if note.is_private else note.text
                notes.append(f"{where} {note.number} {text}")
            staff_notes += _doubts(whole, accidents)
        return Result(
            tuple(_exercise(exercise, cases, plan) for exercise in self.spec.exercises),
            file=printable(", ".join(script.file for script in plan.scripts)),
            notes=tuple(dict.fromkeys(map(printable, notes))),
            staff_notes=tuple(dict.fromkeys(map(printable, staff_notes))),
        )

    def _outcomes(
        self, script: Script, clock: Clock, accidents: Accidents, is_watched: bool
    ) -> tuple[RunOutcome, RunOutcome]:
        """One for the public tests, and one for all. Hidden tests run in mid-notebook, so code
        could repeat their inputs in a later public test, or signal them by passing it."""

        run = partial(run_to_the_end, script, self.start, clock, accidents)

        def both() -> tuple[RunOutcome, RunOutcome]:
            public = run(with_hidden=False)
            return public, run(with_hidden=True, last=public.checks)

        if is_watched and any(case.hidden for q in script.questions for case in q.cases):
            return both()
        try:
            whole = run(with_hidden=True)
        except CheckedAgain:
            return both()
        telling = {
            step: whole.verdicts[step].place
            for question in script.questions
            for position, case in enumerate(question.cases)
            if _quotes_after_hidden(case, whole.verdicts[step := (question.id, position)])
        }
        if not telling:
            return whole, whole
        end = max([*telling.values(), *(note.place for note in whole.notes)])

        def is_enough(public: RunOutcome, place: int) -> bool:
            """Further on, the first run has nothing to say that it could not show."""
            return place > end and telling.keys() <= public.verdicts.keys()

        public = run(with_hidden=False, is_enough=is_enough)
        for step, verdict in whole.verdicts.items():
            if verdict.place > end or step not in public.verdicts:
                public.verdicts[step] = verdict
        return public, whole


def _quotes_after_hidden(case: PeerCase, verdict: Verdict) -> bool:
    tested = verdict.tested
    is_shown = not case.hidden or (isinstance(case.test, CellTest) and not tested.is_hidden)
    return is_shown and verdict.is_private and not tested.passed


def _cases(question: PeerQuestion, public: RunOutcome, whole: RunOutcome) -> Iterator[CaseResult]:
    results = [
        result
        for position, case in enumerate(question.cases)
        for result in _case(case, (question.id, position), public, whole)
    ]
    if not question.all_or_nothing:
        yield from results
        return
    possible = sum(case.points for case in question.cases)
    is_hidden = any(case.hidden for case in question.cases)
    verdicts = (whole if is_hidden else public).verdicts
    has_passed = all(verdicts[question.id, n].tested.passed for n in range(len(question.cases)))
    yield from (replace(one, max_points=0, given_back=0) for one in results)
    title, text = "All tests pass", "This question earns its points only if every test passes."
    yield CaseResult(title, is_hidden, possible, has_passed, "" if has_passed else text, test=title)


def _case(
    case: PeerCase, step: tuple[str, int], public: RunOutcome, whole: RunOutcome
) -> list[CaseResult]:
    tested = whole.verdicts[step].tested
    if not case.hidden:
        shown = public.verdicts[step].tested
        results = _split(_result(case, shown), shown)
        if tested.passed and not shown.passed:  # it rests on what a hidden test did before it
            title = f"{case.title}, after the hidden tests"
            results.append(CaseResult(title, True, 0, True, given_back=case.points, test=title))
        return results
    results = _split(_result(case, tested), tested)
    if isinstance(case.test, CellTest) and case.test.without_hidden().has_code:
        shown = public.verdicts[step].tested
        shown = Tested(True) if shown is tested and shown.is_hidden else shown
        part = replace(case, title=f"{case.title}, the part that you see", hidden=False, points=0)
        results.insert(0, _result(part, shown))
    return results


def _result(case: PeerCase, tested: Tested) -> CaseResult:
    lines = [tested.symptom if case.hidden else tested.report, case.failure_message]
    feedback = case.success_message if tested.passed else "\n".join(filter(None, lines))
    return CaseResult(
        case.title,
        case.hidden,
        case.points,
        tested.passed,
        printable(feedback),
        symptom=tested.symptom,
        test=case.title,
    )


def _split(result: CaseResult, tested: Tested) -> list[CaseResult]:
    """Partial credit, as the part that is earned and the part that is not."""
    credit = float(tested.credit or math.inf)
    if not (result.passed and 0 <= credit < result.max_points):
        return [result]
    text = "The test gives only part of its points."
    lost = replace(result, max_points=result.max_points - credit, passed=False, feedback=text)
    return [replace(result, max_points=credit), lost] if credit else [lost]


def _doubts(whole: RunOutcome, accidents: Accidents) -> Iterator[str]:
    """Where otter or nbgrader might have given more."""
    if hung := [one if isinstance(one, str) else f"cell {one.number}" for one in accidents.hung]:
        places = ", ".join(sorted(hung)[:_MOST_NOTES])
        yield (
            f"Stopped at the time limit: {places}. If the code is only slow, "
            "raise limits.seconds and total_seconds in the assignment's settings file."
        )
    for (question, _), verdict in whole.verdicts.items():
        yield from (f"{question}: a test {doubt}" for doubt in verdict.tested.doubts)


def _exercise(
    exercise: Exercise, cases: dict[str, tuple[CaseResult, ...]], plan: Plan
) -> ExerciseResult:
    result = ExerciseResult(exercise.id, exercise.title, exercise.points)
    if exercise.by_staff:
        answer = plan.answers.get(exercise.id, StaffAnswer(""))
        return replace(result, answer=printable(answer.text), figures=answer.figures)
    if exercise.id not in cases:  # its notebook was not handed in
        missing = CaseResult(exercise.title, False, exercise.points, False, NOT_STARTED)
        return replace(result, cases=(missing,))
    code = printable(plan.code.get(exercise.id, ""))
    digest = hashlib.sha256(code.encode()).hexdigest()[:16]
    return replace(result, cases=cases[exercise.id], code=code, digest=digest)
