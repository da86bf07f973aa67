"""Grades one submission: stage by stage, each exercise on its own merits."""

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gradeline.archive import Files
from gradeline.compare import Failure
from gradeline.errors import Unreadable
from gradeline.judge.common_mistakes import COMMON_HINTS
from gradeline.judge.diagnosis import AnswerKey, match_outputs, name_failure
from gradeline.judge.feedback import hidden_feedback, parameter_names, public_feedback
from gradeline.judge.relay import Prerequisites, Relay
from gradeline.judge.running import Launcher, Running
from gradeline.judge.signature import Signature, signature
from gradeline.judge.student import Attempt, Event
from gradeline.judge.submission import Submission
from gradeline.judge.suite import Case, Suite
from gradeline.link import Link, Stopped
from gradeline.results import CaseResult, Diagnosis, ExerciseResult, LeaderboardEntry, Result
from gradeline.spec import Exercise
from gradeline.wording import NOT_STARTED, printable

_OUT_OF_TIME = "Not run: the time for grading this submission was used up."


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
    ) -> Result:
        """`only` names one exercise to grade, and `main` the file. After `seconds`, no further test starts."""
        try:
            submission = Submission(files, self.suite.spec)
            main, choice, link = (main, "", None) if main else self._choose(submission)
            launcher = Launcher(submission.program(main), self.start_worker)
            grading = _Grading(self, launcher, launcher.launch(link), time.monotonic() + seconds)
        except Unreadable as problem:
            return Result(failure="unreadable", reason=printable(str(problem)))
        # Settled here, before any hidden input exists in a worker.
        answers, notes = grading.running.answers, grading.running.notes
        if submission.problems and not _is_begun(grading.running):
            grading.running.close()
            return Result(failure="unreadable", reason=printable(" ".join(submission.problems[:3])))
        warnings = tuple(printable(text) for text in [choice, *submission.problems[:10]] if text)
        exercises = [
            e
            for e in self.suite.spec.exercises
            if only is None or e.id == only or (with_dependants and only in answers[e.id].uses)
        ]
        try:
            for stage in stages:
                grading.run_stage(stage, exercises)
        finally:
            grading.running.close()
        results = tuple(
            ExerciseResult(
                *(exercise.id, exercise.title, exercise.points),
                cases=tuple(grading.results.get(exercise.id, ())),
                answer=answers[exercise.id].text if exercise.kind == "written" else None,
                digest=answers[exercise.id].digest,
            )
            for exercise in exercises
        )
        return Result(
            results,
            file=printable(main),
            notes=warnings + notes,
            staff_notes=warnings + ((_OUT_OF_TIME,) if grading.ran_out_of_time else ()),
            leaderboard=tuple(grading.entries),
        )

    def _choose(self, submission: Submission) -> tuple[str, str, Link | None]:
        """Code is parsed in a worker even for this. That worker can then go on to run it."""
        if len(submission.candidates) == 1:
            return submission.candidates[0], "", None
        attempts: dict[str, dict[str, str]] = {}
        running = Running(self.start_worker())
        for name in submission.candidates:
            running = running if running.is_alive else Running(self.start_worker())
            running.link.allow(self.suite.spec.limits.seconds)
            try:
                attempts[name] = running.request("survey", submission.program(name))["attempts"]
            except Stopped:
                attempts[name] = {}
        return *submission.choose(attempts), running.link if running.is_alive else None


def _is_begun(running: Running) -> bool:
    """If not, the real work is probably in the file that could not be read."""
    return any(not answer.problem for answer in running.answers.values())


@dataclass
class _Outcome:
    """One attempt at one stage of an exercise."""

    events: dict[Case, list[Event]] = field(default_factory=dict)
    errors: dict[Case, BaseException] = field(default_factory=dict)
    entries: list[LeaderboardEntry] = field(default_factory=list)
    built_on: tuple[str, ...] = ()
    stopped_by: Failure | None = None
    shared_worker: bool = False

    @property
    def loss(self) -> tuple[float, int]:
        return round(sum(case.points for case in self.errors), 2), len(self.errors)


class _Grading:
    def __init__(self, judge: Judge, launcher: Launcher, running: Running, deadline: float) -> None:
        self.judge = judge
        self.spec = judge.suite.spec
        self.launcher = launcher
        self.running = running
        self.answers = running.answers
        self.deadline = deadline
        self.ran_out_of_time = False
        self.results: dict[str, list[CaseResult]] = {}
        self.entries: list[LeaderboardEntry] = []
        self.failed: set[str] = set()
        self.stopped: dict[str, Failure] = {}
        self.failed_alone: set[str] = set()
        self.rests_on: dict[str, set[str]] = {}
        self.seen: dict[str, dict[Case, Signature]] = {}

    def run_stage(self, stage: str, exercises: list[Exercise]) -> None:
        cases: dict[str, list[Case]] = {exercise.id: [] for exercise in exercises}
        for case in self.judge.suite.cases:
            if case.stage == stage and case.exercise in cases:
                cases[case.exercise].append(case)
        outcomes = {e: self._own_attempt(e, cases[e.id]) for e in exercises if cases[e.id]}
        self.failed |= {e.id for e, outcome in outcomes.items() if outcome.errors}
        # Backwards, so that of two exercises that call each other, the later builds on the earlier.
        for exercise in reversed(outcomes):
            outcome = outcomes[exercise]
            if outcome.errors and not self.answers[exercise.id].problem:
                outcome = self._best_with_retry(exercise, cases[exercise.id], outcome)
            self.entries[:0] = outcome.entries
            if stage != "leaderboard":
                results = self._results(exercise, cases[exercise.id], outcome)
                self.results.setdefault(exercise.id, []).extend(results)

    def _own_attempt(self, exercise: Exercise, cases: list[Case]) -> _Outcome:
        answer = self.answers[exercise.id]
        if answer.problem:
            problem = NOT_STARTED if answer.problem == "stub" else answer.problem
            return _Outcome(errors=dict.fromkeys(cases, Failure(problem)))
        # What hung or crashed once is not run again, also not from inside another exercise.
        for name in (exercise.id, *answer.uses):
            if name in self.stopped and (name == exercise.id or self._can_relay(name)):
                failure = self.stopped[name]
                return _Outcome(
                    errors=dict.fromkeys(cases, failure), shared_worker=name != exercise.id
                )
        if not self.running.is_alive:
            self.running = self._fresh_worker()
        shared_worker = bool(self.running.served - {exercise.id})
        outcome = self._attempt(Attempt(exercise, self.running), cases)
        outcome.shared_worker = shared_worker
        if outcome.stopped_by:
            self.stopped[exercise.id] = outcome.stopped_by
            outcome.shared_worker &= "seconds" not in outcome.stopped_by.symptom
        return outcome

    def _fresh_worker(self) -> Running:
        if self._is_late():
            return self.running
        return self.launcher.launch()

    def _is_late(self) -> bool:
        self.ran_out_of_time |= time.monotonic() > self.deadline
        return self.ran_out_of_time

    def _attempt(self, attempt: Attempt, cases: list[Case]) -> _Outcome:
        suite = self.judge.suite
        attempt.seconds = self.spec.limits.seconds
        outcome = _Outcome()
        for case in cases:
            if attempt.fatal or self._is_late():
                outcome.errors[case] = attempt.fatal or Failure(_OUT_OF_TIME)
                continue
            suite.entries = []
            error = suite.run(case, attempt.begin(case.id))
            outcome.events[case] = attempt.events
            if error := attempt.fatal or error:
                self.judge.key.signature(case)  # a test that the reference fails is our fault
                outcome.errors[case] = error
            else:
                outcome.entries += suite.entries
        if attempt.fatal and attempt.fatal.mistake == "uses_library":
            outcome.errors = dict.fromkeys(cases, attempt.fatal)
        outcome.stopped_by = None if attempt.running.is_alive else attempt.fatal
        return outcome

    def _can_relay(self, name: str) -> bool:
        return any(e.id == name and e.kind == "function" for e in self.spec.exercises)

    def _best_with_retry(self, exercise: Exercise, cases: list[Case], own: _Outcome) -> _Outcome:
        """Tries again in a fresh worker, where the failed exercises that it uses are ours."""
        name = exercise.id
        offered = {
            other
            for other in self.failed.intersection(self.answers[name].uses)
            if self._can_relay(other) and not self._rests_on(other, name)
        }
        may_be_spoiled = own.shared_worker and name not in self.failed_alone
        if not (offered or may_be_spoiled) or self._is_late():
            return own
        relay = Relay(offered, self.judge.prerequisites)
        running = self.launcher.launch()
        try:
            counts = {
                other: len(parameter_names(self.spec.template).get(other, ())) for other in offered
            }
            running.request("relay", counts, name)
            retry = self._attempt(Attempt(exercise, running, relay=relay), cases)
        except Stopped:
            return own
        finally:
            running.close()
        retry.built_on = tuple(e.id for e in self.spec.exercises if e.id in relay.used)
        if retry.loss > own.loss:
            return own
        if retry.loss == own.loss:
            self.failed_alone.add(name)
        if not relay.used and not retry.stopped_by and self.stopped.pop(name, None):
            self.running.close()
        self.rests_on.setdefault(name, set()).update(relay.used)
        return retry

    def _rests_on(self, name: str, target: str) -> bool:
        return any(n == target or self._rests_on(n, target) for n in self.rests_on.get(name, ()))

    def _results(
        self, exercise: Exercise, cases: list[Case], outcome: _Outcome
    ) -> list[CaseResult]:
        matched = None
        if outcome.errors and outcome.events:
            seen = self.seen.setdefault(exercise.id, {})
            seen |= {case: signature(events) for case, events in outcome.events.items()}
            matched = match_outputs(self.judge.key, exercise.id, seen)
        results = []
        for case in cases:
            error = outcome.errors.get(case)
            feedback, mistake = "", None
            if error:
                feedback, mistake = self._explain(
                    case, error, outcome.events.get(case, []), matched
                )
            is_hidden = case.stage == "hidden"
            results.append(
                CaseResult(
                    case.title,
                    is_hidden,
                    case.points,
                    not error,
                    feedback,
                    mistake,
                    outcome.built_on,
                )
            )
        return results

    def _explain(
        self, case: Case, error: BaseException, events: list[Event], matched: str | None
    ) -> tuple[str, Diagnosis | None]:
        answer = self.answers[case.exercise]
        mistake = name_failure(
            self.judge.key, case.exercise, error, events, matched if events else None
        )
        if "SyntaxError: " in answer.problem or "IndentationError: " in answer.problem:
            mistake = Diagnosis("syntax_error", COMMON_HINTS["syntax_error"])
        if case.stage == "hidden":
            return hidden_feedback(error), mistake
        feedback = public_feedback(self.spec, error, events)
        if answer.reads and events:
            feedback += (
                f"\nIt reads {', '.join(answer.reads[:5])} from outside, not from its arguments."
            )
        return feedback, mistake
