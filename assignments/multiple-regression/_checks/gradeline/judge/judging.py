"""Grades one submission."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
from gradeline.core.results import ExerciseResult, LeaderboardEntry, Result
from gradeline.core.spec import Exercise
from gradeline.core.wording import printable
from gradeline.judge.connection import Answer, Connection, InProcess, Launcher
from gradeline.judge.diagnosis.naming import AnswerKey
from gradeline.judge.link import Link, Stopped
from gradeline.judge.relay import Prerequisites
from gradeline.judge.retries import OUT_OF_TIME, Retries, StageOutcome
from gradeline.judge.suite import Case, Suite
from gradeline.judge.verdicts import Verdicts
from gradeline.source.program import Program
from gradeline.source.submitted import SubmittedCode


@dataclass(frozen=True)
class Judge:
    """Everything that stays the same from one submission to the next."""

    suite: Suite
    key: AnswerKey
    start_worker: Callable[[], Link]
    prerequisites: Prerequisites

    def grade(
        self,
        files: Files,
        stages: Sequence[str] = ("public", "hidden"),
        only: str | None = None,
        seconds: float = math.inf,
        main: str | None = None,
        with_dependants: bool = False,
        with_prerequisites: bool = False,
    ) -> Result:
        """`only` names one exercise to grade, and `main` the file that holds the answers.

        After `seconds`, the tests that are left fail, and the points so far are kept.
        """
        deadline = time.monotonic() + seconds
        try:
            submission = SubmittedCode(files, self.suite.spec)
            main, choice, link = (main, "", None) if main else self._choose(submission)
            launcher = Launcher(submission.program(main), self.start_worker, deadline)
            connection = launcher.launch(link)
            # Then the real work is probably in the file that could not be read.
            if submission.problems and not _is_begun(connection):
                connection.close()
                raise Unreadable(" ".join(submission.problems[:3]))
        except Unreadable as problem:
            return Result(failure="unreadable", reason=printable(str(problem)))
        answers = connection.answers
        wanted = set(answers) if only is None else {only}
        if only and with_dependants:
            wanted |= {name for name, answer in answers.items() if only in answer.uses}
        if only and with_prerequisites:
            wanted |= set(answers[only].uses)
        exercises = [exercise for exercise in self.suite.spec.exercises if exercise.id in wanted]
        result = self._test(launcher, connection, exercises, stages)
        warnings = tuple(printable(text) for text in [choice, *submission.problems[:10]] if text)
        doubts = (
            () if _is_begun(connection) else ("No exercise is attempted. Is it the right file?",)
        )
        return replace(
            result,
            file=printable(main),
            notes=warnings + connection.notes,  # of the first load, before any hidden input
            staff_notes=warnings + doubts + result.staff_notes,
        )

    def rehearse(self, exercise_id: str, answer: object) -> Result:
        """Grades one of the author's own answers without a worker, which is far quicker."""
        spec = self.suite.spec
        connection = Connection(InProcess({exercise_id: answer}), {exercise_id: Answer()})
        exercises = [exercise for exercise in spec.exercises if exercise.id == exercise_id]
        launcher = Launcher(Program(spec, "", {}), self.start_worker)
        return self._test(launcher, connection, exercises, ("public", "hidden"))

    def _test(
        self,
        launcher: Launcher,
        connection: Connection,
        exercises: list[Exercise],
        stages: Sequence[str],
    ) -> Result:
        """Each stage is settled before the next begins."""
        answers = connection.answers
        verdicts = Verdicts(self.suite.spec, self.key, answers)
        attempts = Retries(
            self.suite, launcher, connection, self.prerequisites, verdicts.is_explained
        )
        entries: list[LeaderboardEntry] = []
        public: dict[Exercise, StageOutcome] = {}
        try:
            for stage in stages:
                cases = {e: found for e in exercises if (found := self._cases(e, stage))}
                for exercise, outcome in attempts.run_stage(cases):
                    entries += outcome.entries
                    if stage != "leaderboard":
                        verdicts.add(exercise.id, cases[exercise], outcome)
                    if stage == "public":
                        public[exercise] = outcome
            for exercise, outcome in reversed(public.items()) if "hidden" in stages else ():
                again = attempts.second_look(exercise, self._cases(exercise, "public"), outcome)
                verdicts.give_back(exercise.id, outcome, again)
        finally:
            attempts.close()
        results = tuple(
            ExerciseResult(
                id=exercise.id,
                title=exercise.title,
                max_points=exercise.points,
                cases=tuple(verdicts.cases[exercise.id]),
                answer=answers[exercise.id].text if exercise.kind == "written" else None,
                digest=answers[exercise.id].digest,
            )
            for exercise in exercises
        )
        notes = (OUT_OF_TIME,) if attempts.ran_out_of_time else ()
        return Result(results, staff_notes=notes, leaderboard=tuple(entries))

    def _cases(self, exercise: Exercise, stage: str) -> list[Case]:
        return [c for c in self.suite.cases if c.exercise == exercise.id and c.stage == stage]

    def _choose(self, submission: SubmittedCode) -> tuple[str, str, Link | None]:
        """Code is parsed in a worker even for this. That worker can then go on to run it."""
        if len(submission.candidates) == 1:
            return submission.candidates[0], "", None
        attempts: dict[str, dict[str, str]] = {}
        connection = Connection(self.start_worker())
        for name in submission.candidates:
            connection = connection if connection.is_alive else Connection(self.start_worker())
            connection.link.allow(self.suite.spec.limits.seconds)
            try:
                attempts[name] = connection.request("survey", submission.program(name))["attempts"]
            except Stopped:
                attempts[name] = {}
        return *submission.choose(attempts), connection.link if connection.is_alive else None


def _is_begun(connection: Connection) -> bool:
    return any(not answer.problem for answer in connection.answers.values())
