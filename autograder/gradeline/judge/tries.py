"""Runs one try at an exercise's tests, in a given worker, and says what came of it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import partial

from gradeline.core.points import add_points
from gradeline.core.results import LeaderboardEntry
from gradeline.core.spec import Exercise
from gradeline.judge.budget import Budget
from gradeline.judge.cases import Case
from gradeline.judge.comparing.compare import Failure
from gradeline.judge.connection import Connection
from gradeline.judge.proxy import Event, ExerciseRun
from gradeline.judge.relay import CallReference, Relay
from gradeline.judge.suite import Suite
from gradeline.judge.template import template_parameters
from gradeline.protocol.messages import Answer, Done, Loading, Manner, StandIn

OUT_OF_TIME = "Not run: the time for grading this submission was used up."


@dataclass(frozen=True)
class Offer:
    """The exercises for which the reference stands in, and how."""

    names: frozenset[str] = frozenset()
    right: frozenset[str] = frozenset()  # those that may have failed only through another
    imitated: frozenset[str] = frozenset()  # ours take the form of the student's versions of these


NO_OFFER = Offer()


@dataclass
class StageOutcome:
    """One try at one stage of an exercise."""

    answer: Answer
    errors: dict[Case, BaseException] = field(default_factory=dict)
    events: dict[Case, list[Event]] = field(default_factory=dict)
    entries: list[LeaderboardEntry] = field(default_factory=list)
    built_on: tuple[str, ...] = ()
    asked: frozenset[str] = frozenset()  # ours of these were called, with or without success
    stopped_by: Failure | None = None
    may_be_spoiled: bool = False  # by another exercise in the same worker
    was_refused: bool = False  # our version of another exercise could not take its arguments
    put_off: frozenset[str] = frozenset()  # ours of these cannot stand in while students see all
    is_matched: bool = False  # whether its outputs have been compared with the known mistakes'
    matched: str | None = None

    @property
    def has_raised(self) -> bool:
        return any(map(self.has_raised_in, self.errors))

    def has_raised_in(self, case: Case) -> bool:
        return any(event.raised for event in self.events.get(case, ()))

    @property
    def loss(self) -> tuple[float, int]:
        return add_points(case.points for case in self.errors), len(self.errors)


@dataclass
class Tries:
    suite: Suite
    budget: Budget
    reference: Callable[[Loading], CallReference]
    ran_out_of_time: bool = False
    is_unseen: bool = False  # all that students see has been settled

    def on_top_of(
        self,
        offer: Offer,
        exercise: Exercise,
        cases: list[Case],
        answer: Answer,
        connection: Connection,
        loading: Loading,
        account: Hashable = None,
    ) -> StageOutcome:
        """A try in which the reference stands in for the offered exercises."""
        self.stand_in(connection, exercise.id, offer)
        return self.run(self.prepare(exercise, connection, loading, offer), answer, cases, account)

    def stand_in(self, connection: Connection, graded: str, offer: Offer) -> None:
        parameters = template_parameters(self.suite.spec.code, offer.names)
        self.budget.account = graded
        connection.relayed |= offer.names
        connection.link.allow(self.suite.spec.limits.seconds)
        connection.request(StandIn(parameters, graded, Manner(offer.right, offer.imitated)), Done)

    def prepare(
        self,
        exercise: Exercise,
        connection: Connection,
        loading: Loading,
        offer: Offer = NO_OFFER,
    ) -> ExerciseRun:
        relay = Relay(
            offer.names, self.reference(loading), self.suite.folder, may_borrow=self.is_unseen
        )
        return ExerciseRun(exercise, connection, relay, self.suite.spec.limits.seconds)

    def run(
        self, run: ExerciseRun, answer: Answer, cases: list[Case], account: Hashable = None
    ) -> StageOutcome:
        self.budget.account = account or run.exercise.id
        run.lacking = answer.lacking
        outcome = StageOutcome(answer)
        for case in cases:
            if run.fatal or self.is_late():
                outcome.errors[case] = run.fatal or Failure(OUT_OF_TIME)
                continue
            error = run.attempt(case.id, partial(self.suite.run, case))
            if run.our_fault:
                raise run.our_fault
            outcome.events[case] = run.events
            if error:
                error.__context__ = None  # frames would keep every value that the test saw
                outcome.errors[case] = error.with_traceback(None)
            else:
                outcome.entries += self.suite.entries
        if run.fatal and run.fatal.mistake == "uses_library":
            outcome.errors = dict.fromkeys(cases, run.fatal)
        outcome.may_be_spoiled = (
            run.connection.has_served_others(run.exercise.id) and not run.timed_out
        )
        outcome.was_refused = run.relay.has_failed or bool(run.relay.unanswered)
        outcome.asked = frozenset(run.relay.asked)
        outcome.put_off = frozenset(run.relay.put_off)
        outcome.stopped_by = None if run.connection.is_alive else run.fatal
        outcome.built_on = (
            *(e.id for e in self.suite.spec.exercises if e.id in run.relay.used),
            *sorted(method for method in run.relay.used if "." in method),
        )
        return outcome

    def is_late(self) -> bool:
        self.ran_out_of_time |= self.budget.is_late
        return self.ran_out_of_time
