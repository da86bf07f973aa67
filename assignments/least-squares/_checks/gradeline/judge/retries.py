"""Decides where each exercise is run, so that it is judged on its own merits.

All exercises first share one worker. One that fails there is tried again in a fresh worker if
another exercise may be to blame: by the state it left behind, or by being called and wrong.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from gradeline.core.errors import Unreadable
from gradeline.core.results import LeaderboardEntry
from gradeline.core.spec import Exercise
from gradeline.core.wording import NOT_STARTED
from gradeline.judge.compare import Failure
from gradeline.judge.connection import Connection, Launcher
from gradeline.judge.diagnosis.feedback import parameter_names
from gradeline.judge.link import Stopped
from gradeline.judge.proxy import Event, ExerciseRun
from gradeline.judge.relay import Prerequisites, Relay
from gradeline.judge.suite import Case, Suite

OUT_OF_TIME = "Not run: the time for grading this submission was used up."
_NO_RELOAD = "Not run: your file could not be loaded a second time."


@dataclass
class StageOutcome:
    """One attempt at one stage of an exercise."""

    events: dict[Case, list[Event]] = field(default_factory=dict)
    errors: dict[Case, BaseException] = field(default_factory=dict)
    entries: list[LeaderboardEntry] = field(default_factory=list)
    built_on: tuple[str, ...] = ()
    stopped_by: Failure | None = None
    may_be_spoiled: bool = False  # by another exercise in the same worker

    @property
    def loss(self) -> tuple[float, int]:
        return round(sum(case.points for case in self.errors), 2), len(self.errors)


@dataclass
class Retries:
    suite: Suite
    launcher: Launcher
    shared: Connection
    prerequisites: Prerequisites
    is_explained: Callable[[str, StageOutcome], bool]
    ran_out_of_time: bool = False
    failed: set[str] = field(default_factory=set)
    failed_last: set[str] = field(default_factory=set)  # in the latest stage, and not before
    fails_alone: set[str] = field(default_factory=set)
    stopped: dict[str, Failure] = field(default_factory=dict)
    rests_on: dict[str, set[str]] = field(default_factory=dict)
    relaying: dict[str, tuple[set[str], Connection]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.answers = self.shared.answers

    def run_stage(
        self, cases: dict[Exercise, list[Case]]
    ) -> Iterator[tuple[Exercise, StageOutcome]]:
        outcomes = {
            exercise: self._in_shared_worker(exercise, cases[exercise]) for exercise in cases
        }
        self.failed_last = {e.id for e, outcome in outcomes.items() if outcome.errors} - self.failed
        self.failed |= self.failed_last
        # Backwards, so that of two exercises that call each other, the later builds on the earlier.
        for exercise in reversed(cases):
            if outcomes[exercise].errors and not self.answers[exercise.id].problem:
                outcomes[exercise] = self._with_retry(exercise, cases[exercise], outcomes[exercise])
        return iter(outcomes.items())

    def second_look(
        self, exercise: Exercise, cases: list[Case], earlier: StageOutcome
    ) -> StageOutcome:
        """Repeats an earlier stage, if an exercise that this one uses has only since failed."""
        if earlier.errors and self.failed_last & self._relayable(exercise.id):
            return self._with_retry(exercise, cases, earlier)
        return earlier

    def close(self) -> None:
        self.shared.close()
        for _, connection in self.relaying.values():
            connection.close()

    def _in_shared_worker(self, exercise: Exercise, cases: list[Case]) -> StageOutcome:
        name, answer = exercise.id, self.answers[exercise.id]
        if answer.problem:
            problem = NOT_STARTED if answer.problem == "stub" else answer.problem
            return StageOutcome(errors=dict.fromkeys(cases, Failure(problem)))
        # What hung or crashed once is not run again, also not from inside another exercise.
        for culprit in (name, *self._relayable(name)):
            if culprit in self.stopped:
                return StageOutcome(errors=dict.fromkeys(cases, self.stopped[culprit]))
        if not self.shared.is_alive and not self._is_late():
            try:
                self.shared = self.launcher.launch()
            except Unreadable:
                return StageOutcome(errors=dict.fromkeys(cases, Failure(_NO_RELOAD)))
        has_served_others = bool(self.shared.served - {name})
        outcome = self._run(ExerciseRun(exercise, self.shared), cases)
        if outcome.stopped_by:
            self.stopped[name] = outcome.stopped_by
        is_timeout = self.shared.link.spent > self.suite.spec.limits.seconds
        return replace(outcome, may_be_spoiled=has_served_others and not is_timeout)

    def _with_retry(self, exercise: Exercise, cases: list[Case], own: StageOutcome) -> StageOutcome:
        name = exercise.id
        offered = {
            other
            for other in self.failed & self._relayable(name)
            if not self._rests_on(other, name)
        }
        is_settled = not own.may_be_spoiled or name in self.fails_alone
        if (not offered and (is_settled or self.is_explained(name, own))) or self._is_late():
            return own
        relay = Relay(offered, self.prerequisites)
        try:
            connection = self._worker_relaying(name, offered)
        except (Stopped, Unreadable):
            return own
        retry = self._run(ExerciseRun(exercise, connection, relay=relay), cases)
        if not relay.used:
            connection.close()
        if retry.loss >= own.loss:
            self.fails_alone.add(name)
        if retry.loss > own.loss:
            return own
        if not relay.used and not retry.stopped_by:
            self.stopped.pop(name, None)
        self.rests_on.setdefault(name, set()).update(relay.used)
        return replace(
            retry, built_on=tuple(other for other in self.answers if other in relay.used)
        )

    def _worker_relaying(self, name: str, offered: set[str]) -> Connection:
        """A worker in which only `name` is ever graded. It can serve the next stage too."""
        if name in self.relaying:
            relayed, connection = self.relaying[name]
            if relayed == offered and connection.is_alive:
                return connection
            connection.close()
        connection = self.launcher.launch()
        self.relaying[name] = offered, connection
        parameters = parameter_names(self.suite.spec.template)
        connection.request(
            "relay", {other: len(parameters.get(other, ())) for other in offered}, name
        )
        return connection

    def _run(self, attempt: ExerciseRun, cases: list[Case]) -> StageOutcome:
        attempt.seconds = self.suite.spec.limits.seconds
        outcome = StageOutcome()
        for case in cases:
            if attempt.fatal or self._is_late():
                outcome.errors[case] = attempt.fatal or Failure(OUT_OF_TIME)
                continue
            self.suite.entries = []
            error = self.suite.run(case, attempt.begin(case.id))
            outcome.events[case] = attempt.events
            if error := attempt.fatal or error:
                error.__context__ = None  # frames would keep every value that the test saw
                outcome.errors[case] = error.with_traceback(None)
            else:
                outcome.entries += self.suite.entries
        if attempt.fatal and attempt.fatal.mistake == "uses_library":
            outcome.errors = dict.fromkeys(cases, attempt.fatal)
        outcome.stopped_by = None if attempt.connection.is_alive else attempt.fatal
        return outcome

    def _relayable(self, name: str) -> set[str]:
        functions = {e.id for e in self.suite.spec.exercises if e.kind == "function"}
        return functions.intersection(self.answers[name].uses) - {name}

    def _rests_on(self, name: str, target: str) -> bool:
        return any(n == target or self._rests_on(n, target) for n in self.rests_on.get(name, ()))

    def _is_late(self) -> bool:
        self.ran_out_of_time |= time.monotonic() > self.launcher.deadline
        return self.ran_out_of_time
