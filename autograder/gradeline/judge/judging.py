"""Grades one submission."""

import textwrap
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, partial

from gradeline.core.errors import Unreadable
from gradeline.core.results import ExerciseResult, LeaderboardEntry, Result
from gradeline.core.spec import Exercise, Stage
from gradeline.core.wording import SKIPPED, printable
from gradeline.judge.budget import Budget, OverBudget, Stopped
from gradeline.judge.cases import Case
from gradeline.judge.connection import Connection
from gradeline.judge.diagnosis.naming import AnswerKey
from gradeline.judge.follow_through import FollowThrough
from gradeline.judge.launcher import Launcher, may_draw
from gradeline.judge.link import InProcess, Link
from gradeline.judge.loads import Loads
from gradeline.judge.pictures import open_pictures, picture_answer, take_pictures
from gradeline.judge.proxy import ExerciseRun
from gradeline.judge.relay import CallReference, Relay
from gradeline.judge.retries import Retries
from gradeline.judge.suite import Suite
from gradeline.judge.tries import OUT_OF_TIME, StageOutcome, Tries
from gradeline.judge.verdicts import Verdicts
from gradeline.protocol.jobs import GradeJob
from gradeline.protocol.messages import Answer, Loaded, Loading, Survey, Surveyed
from gradeline.source.program import Program
from gradeline.source.submitted import SubmittedCode

_NOT_ATTEMPTED = "No exercise is attempted. Is it the right file?"
_GIVEN_BACK = "Points of the public tests, given back"


@dataclass(frozen=True)
class Judge:
    """Everything that stays the same from one submission to the next."""

    suite: Suite
    key: AnswerKey
    start_worker: Callable[[], Link]
    reference: Callable[[Budget, Loading], CallReference]  # beside a student's file so loaded
    start_with_pyplot: Callable[[], Link] | None = None  # where such workers are at hand

    def grade(self, job: GradeJob) -> Result:
        budget = Budget(self.suite.spec.limits.submission_seconds, job.seconds)
        try:
            code = SubmittedCode(job.files, self.suite.spec)
            main, choice, link = (job.main, "", None) if job.main else self._choose(code, budget)
            program = self._beside_lesson(code.program(main))
            launchers = {
                way: Launcher(program, way, partial(self._start_for, program, way), budget)
                for way in Loading
            }
            if link and self.start_with_pyplot and may_draw(program, Loading.SLICED):
                link.close()
                link = None
            sliced = launchers[Loading.SLICED].launch(link)
        except Unreadable as problem:
            return Result(failure="unreadable", reason=printable(str(problem)))
        with closing(Loads(lambda way: launchers[way].launch(), sliced)) as loads:
            exercises = self._wanted(job, sliced.loaded)
            is_begun = any(
                loads.answer(e, loads.usual_loading(e)).state == "ready" for e in exercises
            )
            if code.problems and not is_begun and not job.only:
                # Then the real work is probably in the file that could not be read.
                return Result(failure="unreadable", reason=printable(" ".join(code.problems[:3])))
            stepwise = replace(launchers[Loading.STEPWISE], describes_answers=False)
            result = self._test(loads, budget, exercises, job, stepwise)
        warnings = tuple(printable(text) for text in [choice, *code.problems[:10]] if text)
        doubts = () if is_begun else (_NOT_ATTEMPTED,)
        return replace(
            result,
            exercises=tuple(
                self._with_pasted(e, code, budget) if "hidden" in job.stages else e
                for e in result.exercises
            ),
            file=printable(main),
            notes=warnings + result.notes,
            staff_notes=warnings + doubts + result.staff_notes,
        )

    def _beside_lesson(self, program: Program) -> Program:
        """With what the solution's run has shown about the lesson's own statements."""
        has_own_figures = may_draw(program, Loading.SLICED)
        return replace(
            program,
            unchanged_literals=self.suite.unchanged_literals,
            may_skip_figures=self.suite.skips_figures and not has_own_figures,
        )

    def _start_for(self, program: Program, loading: Loading) -> Link:
        if self.start_with_pyplot and may_draw(program, loading):
            return self.start_with_pyplot()
        return self.start_worker()

    def rehearse(
        self,
        exercise_id: str,
        values: dict[str, object],
        link_to: Callable[[dict[str, object]], Link] = InProcess,
    ) -> Result:
        """Grades one of the author's own answers without a worker, which is far quicker."""

        def launch(_: Loading) -> Connection:
            return Connection(link_to(values), Loaded({exercise_id: Answer()}))

        exercises = [e for e in self.suite.spec.exercises if e.id == exercise_id]
        return self._test(Loads(launch, launch(Loading.SLICED)), Budget(), exercises, GradeJob({}))

    def _wanted(self, job: GradeJob, loaded: Loaded) -> list[Exercise]:
        answers = loaded.answers
        wanted = {job.only} if job.only else set(answers)
        if job.only and job.with_dependants:
            wanted |= {name for name, answer in answers.items() if job.only in answer.uses}
        if job.only and job.with_prerequisites:
            wanted |= {e.id for e in self.suite.spec.exercises if e.is_callable} & set(
                answers[job.only].uses
            )
        return [exercise for exercise in self.suite.spec.exercises if exercise.id in wanted]

    def _test(
        self,
        loads: Loads,
        budget: Budget,
        exercises: list[Exercise],
        job: GradeJob,
        stepwise: Launcher | None = None,
    ) -> Result:
        """Each stage is settled before the next begins."""
        stages, lists_skipped = job.stages, job.lists_skipped
        verdicts = Verdicts(self.suite.spec, self.key)
        tries = Tries(self.suite, budget, cache(partial(self.reference, budget)))
        retries = Retries(tries, loads, verdicts, is_hurried=job.is_hurried)
        answers = {e: loads.answer(e, loads.usual_loading(e)) for e in exercises}
        notes = _notes(loads, list(answers.values()), lists_skipped)
        # Before any test has run, so that no hidden input can get into a picture.
        pictures = {
            exercise: self._pictures(loads, budget, exercise)
            for exercise, answer in answers.items()
            if exercise.kind == "picture" and answer.state == "ready" and "hidden" in stages
        }
        entries: list[LeaderboardEntry] = []
        public: dict[Exercise, StageOutcome] = {}
        for stage in stages:
            cases = {e: found for e in exercises if (found := self._cases(e, stage))}
            for exercise, outcome in retries.run_stage(cases):
                entries += outcome.entries
                if stage != "leaderboard":
                    verdicts.add(exercise.id, cases[exercise], outcome)
                if stage == "public":
                    public[exercise], answers[exercise] = outcome, outcome.answer
            if stage == "public":  # what is shown at once must not depend on a hidden input
                notes = _notes(loads, list(answers.values()), lists_skipped)
                verdicts.name_first_causes(hidden=False)
        for exercise, outcome in reversed(public.items()) if "hidden" in stages else ():
            seen = self._cases(exercise, "public")
            again = retries.second_look(exercise, seen, outcome)
            if again.built_on and again is not outcome:
                verdicts.give_back(exercise.id, seen, again, _GIVEN_BACK)
        verdicts.name_first_causes(hidden=True)
        follow_through = FollowThrough(tries, retries, verdicts, answers)
        if stepwise and "hidden" in stages and any(verdicts.lost.values()):
            follow_through.between_methods()
            follow_through.between_answers(stepwise)
            verdicts.name_first_causes(hidden=True, sealed=True)
        results = tuple(
            ExerciseResult(
                id=exercise.id,
                title=exercise.title,
                max_points=exercise.points,
                cases=tuple(verdicts.cases[exercise.id]),
                answer=_for_staff(loads, exercise, pictures.get(exercise, ())),
                digest=loads.answer(exercise, Loading.SLICED).digest,
                is_absent=answers[exercise].state == "absent",
                code=loads.answer(exercise, Loading.SLICED).code,
                figures=pictures.get(exercise, ()),
            )
            for exercise in exercises
        )
        staff_notes = (OUT_OF_TIME,) if tries.ran_out_of_time else ()
        return Result(
            results,
            notes=notes,
            staff_notes=staff_notes,
            leaderboard=tuple(entries),
            tried_follow_through=follow_through.was_tried,
        )

    def _pictures(self, loads: Loads, budget: Budget, exercise: Exercise) -> tuple[str, ...]:
        budget.account = exercise.id
        try:
            connection = loads.shared(exercise, loads.usual_loading(exercise))
        except Unreadable:
            return ()
        seconds = self.suite.spec.limits.seconds
        return take_pictures(ExerciseRun(exercise, connection, Relay(), seconds))

    def _with_pasted(
        self, result: ExerciseResult, code: SubmittedCode, budget: Budget
    ) -> ExerciseResult:
        pasted = code.pictures.named_in(result.answer or "")
        figures = result.figures + open_pictures(pasted, self.start_worker, budget)
        return replace(result, figures=figures)

    def _cases(self, exercise: Exercise, stage: Stage) -> list[Case]:
        return [c for c in self.suite.cases if c.exercise == exercise.id and c.stage == stage]

    def _choose(self, code: SubmittedCode, budget: Budget) -> tuple[str, str, Link | None]:
        """Code is parsed in a worker even for this. That worker can then go on to run it."""
        if len(code.candidates) == 1:
            return code.candidates[0], "", None
        attempts: dict[str, dict[str, str]] = {name: {} for name in code.candidates}
        connection = Connection(self.start_worker())
        for name in code.candidates:
            connection = connection if connection.is_alive else Connection(self.start_worker())
            connection.link.budget = budget
            connection.link.allow(self.suite.spec.limits.seconds)
            try:
                attempts[name] = connection.request(Survey(code.program(name)), Surveyed).digests
            except OverBudget:
                raise Unreadable("Its files take too long to read. Hand in fewer.") from None
            except Stopped:
                continue
        return *code.choose(attempts), connection.link if connection.is_alive else None


def _for_staff(loads: Loads, exercise: Exercise, pictures: tuple[str, ...]) -> str | None:
    """If the file cannot be run as written, staff still see what was typed."""
    if not exercise.by_staff:
        return None
    typed = loads.answer(exercise, Loading.SLICED)
    if exercise.is_plot:
        return picture_answer(typed, pictures)
    return loads.answer(exercise, loads.usual_loading(exercise)).text or typed.text


def _notes(loads: Loads, answers: list[Answer], lists_skipped: bool) -> tuple[str, ...]:
    sliced, whole = loads.first[Loading.SLICED], loads.first.get(Loading.AS_WRITTEN)
    notes = [line for answer in answers for line in answer.remarks]
    notes += (whole or sliced).failures
    if lists_skipped and sliced.skipped and not whole:
        notes.append("\n".join([SKIPPED, *(textwrap.indent(s, "  ") for s in sliced.skipped)]))
    return tuple(dict.fromkeys(notes))
