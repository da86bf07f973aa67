"""Decides where each exercise is run, so that it is judged on its own merits.

Functions first share one worker, which holds their slice of the file. One that loses points there
is tried again wherever it may do better: in a spare worker, if another exercise left state behind
or is called and wrong; and in the file as written, unless the loss is plainly its own.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol

from gradeline.core.errors import Unreadable
from gradeline.core.spec import Exercise
from gradeline.core.wording import NOT_STARTED
from gradeline.judge.budget import Stopped
from gradeline.judge.cases import Case
from gradeline.judge.comparing.compare import Failure
from gradeline.judge.connection import Connection
from gradeline.judge.loads import Loads
from gradeline.judge.tries import NO_OFFER, OUT_OF_TIME, Offer, StageOutcome, Tries
from gradeline.protocol.messages import Answer, Loading

_NO_RELOAD = "Not run: your file could not be loaded a second time."


@dataclass
class Track:
    """What the tries so far have shown about one exercise."""

    fails_alone: bool = False  # also in a worker of its own
    fails_on_ours: bool = False  # also on top of our version of what it calls
    stops_on_own: bool = False  # it was stopped when fewer of ours stood in
    needs_whole_file: bool = False
    waits_for: set[str] = field(default_factory=set)  # exercises whose stand-in was put off
    stopped: dict[Loading, Failure] = field(default_factory=dict)  # where it hung or crashed
    rests_on: set[str] = field(default_factory=set)  # exercises for which the reference stood in


class Causes(Protocol):
    def is_explained(self, exercise: str, outcome: StageOutcome) -> bool: ...

    def is_known(self, exercise: str, outcome: StageOutcome) -> bool: ...


@dataclass
class Retries:
    tries: Tries
    loads: Loads
    causes: Causes
    is_hurried: bool = False
    failed: set[str] = field(default_factory=set)  # also those that are right on top of ours
    failed_last: set[str] = field(default_factory=set)  # in the latest stage, and not before
    tracks: defaultdict[str, Track] = field(default_factory=lambda: defaultdict(Track))

    def run_stage(
        self, cases: dict[Exercise, list[Case]]
    ) -> Iterator[tuple[Exercise, StageOutcome]]:
        self.tries.is_unseen |= any(
            case.stage == "hidden" for own in cases.values() for case in own
        )
        outcomes = {e: self._in_shared(e, cases[e], self.loads.usual_loading(e)) for e in cases}
        earlier = set(self.failed)
        self.failed |= {exercise.id for exercise in cases if outcomes[exercise].errors}
        # What is called comes first. Of two that call each other, the later builds on the earlier.
        backwards = reversed(cases)
        for exercise in sorted(backwards, key=lambda e: len(self._relayable(e.id))):
            best = outcomes[exercise] = self._best(exercise, cases[exercise], outcomes[exercise])
            track = self.tracks[exercise.id]
            track.fails_on_ours |= bool(best.errors and best.built_on and not track.waits_for)
            wrong = {e.id for e in cases if e.id in track.waits_for and outcomes[e].errors}
            if wrong and not self.tries.is_unseen:
                _blame_nothing_yet(best, wrong)
            if not (best.errors or best.built_on or exercise.id in earlier):
                self.failed.discard(exercise.id)
        self.failed_last = self.failed - earlier
        return iter(outcomes.items())

    def second_look(
        self, exercise: Exercise, cases: list[Case], earlier: StageOutcome
    ) -> StageOutcome:
        """Repeats an earlier stage, if our version of an exercise can only now stand in."""
        self.tries.is_unseen = True
        name = exercise.id
        is_worth_it = self.tracks[name].waits_for or self.failed_last & self._relayable(name)
        return self._best(exercise, cases, earlier) if is_worth_it else earlier

    def with_methods(
        self, exercise: Exercise, method: str, others: set[str], cases: list[Case], answer: Answer
    ) -> StageOutcome | None:
        """Tries one method's tests in a worker where ours stand in for the other methods."""
        methods = {other for other in others if not self._rests_on(other, method)}
        if not methods or self.tries.is_late():
            return None
        offered = self._offered(exercise.id) | methods
        loading = Loading.REPAIRED if self.tracks[exercise.id].needs_whole_file else Loading.SLICED
        workers = contextlib.ExitStack()

        def connect() -> Connection:
            return workers.enter_context(contextlib.closing(self.loads.fresh(loading)))

        try:
            with workers:
                again = self._on_ours(offered, exercise, cases, answer, connect, loading)
        except (Stopped, Unreadable):
            return None
        if len(again.errors) < len(cases):
            self.tracks[method].rests_on.update(again.built_on)
        return again

    def _best(self, exercise: Exercise, cases: list[Case], best: StageOutcome) -> StageOutcome:
        if best.errors and best.answer.state == "ready":
            best = self._in_spare(exercise, cases, best)
        if not best.errors:
            return best
        loadings = self.loads.other_loadings(exercise, relays=bool(self._offered(exercise.id)))
        if not loadings or self._is_own_loss(exercise, best):
            return best
        for loading in loadings:
            if not best.errors or self.tries.is_late():
                break
            other = self._in_whole_file(exercise, cases, loading)
            if other.loss < best.loss:
                self.tracks[exercise.id].needs_whole_file = True
                best = other
            elif other.loss == best.loss and self._tells_more(exercise, other, best, loading):
                best = other
        return best

    def _is_own_loss(self, exercise: Exercise, outcome: StageOutcome) -> bool:
        """Whether the cause is known, and nothing that was skipped or repaired bears on it."""
        answer = self.loads.answer(exercise, Loading.SLICED)
        is_in_doubt = answer.needs_skipped if self.is_hurried else answer.may_need_skipped
        if is_in_doubt or answer.repairs_matter or self.tracks[exercise.id].needs_whole_file:
            return False
        if self.is_hurried and exercise.is_callable and not outcome.has_raised and outcome.events:
            return True
        if outcome.stopped_by or answer.state in ("not started", "syntax error", "absent"):
            return True
        return self.causes.is_explained(exercise.id, outcome)

    def _tells_more(
        self, exercise: Exercise, other: StageOutcome, best: StageOutcome, loading: Loading
    ) -> bool:
        """Of two equal losses, the one in the whole file is the one that the student sees."""
        was_repaired = self.loads.answer(exercise, Loading.SLICED).repairs_matter
        if (
            not exercise.is_callable
            or not other.events
            or (was_repaired and loading is Loading.AS_WRITTEN)
        ):
            return False
        return self.causes.is_explained(exercise.id, other) or not self.causes.is_explained(
            exercise.id, best
        )

    def _in_shared(self, exercise: Exercise, cases: list[Case], loading: Loading) -> StageOutcome:
        name, answer = exercise.id, self.loads.answer(exercise, loading)

        def not_run(failure: Failure, *, is_stopped: bool = False) -> StageOutcome:
            errors: dict[Case, BaseException] = dict.fromkeys(cases, failure)
            return StageOutcome(answer, errors, stopped_by=failure if is_stopped else None)

        if answer.state != "ready":
            return not_run(Failure(answer.problem or NOT_STARTED))
        # What hung or crashed once is not run again, also not from inside another exercise.
        for culprit in (name, *sorted(self._relayable(name))):
            if failure := self.tracks[culprit].stopped.get(loading):
                return not_run(failure, is_stopped=True)
        if self.tries.is_late():
            return not_run(Failure(OUT_OF_TIME))
        try:
            connection = self.loads.shared(exercise, loading)
        except Unreadable:
            return not_run(Failure(_NO_RELOAD))
        outcome = self.tries.run(self.tries.prepare(exercise, connection, loading), answer, cases)
        if outcome.stopped_by:
            self.tracks[name].stopped[loading] = outcome.stopped_by
        return outcome

    def _in_spare(self, exercise: Exercise, cases: list[Case], own: StageOutcome) -> StageOutcome:
        """A new worker costs as much as a hundred tests, so these tries too share one at first."""
        name, offered = exercise.id, self._offered(exercise.id)
        loading, track = self.loads.usual_loading(exercise), self.tracks[exercise.id]
        best = latest = own
        for is_alone in (False, True) if offered else (True,):
            is_settled = self._is_unspoiled(name, latest) or (track.fails_alone and not offered)
            if (is_alone and is_settled) or self.tries.is_late():
                break
            connect = partial(self.loads.spare, exercise, loading, is_alone=is_alone)
            try:
                latest = self._on_ours(offered, exercise, cases, own.answer, connect, loading)
            except (Stopped, Unreadable):
                break
            track.fails_alone |= not (offered or latest.loss < own.loss)
            best = self._better(name, best, latest)
        if best is not own and not (best.built_on or best.stopped_by):
            track.stopped.pop(loading, None)
        return best

    def _is_unspoiled(self, name: str, outcome: StageOutcome) -> bool:
        if not (outcome.errors and outcome.may_be_spoiled):
            return True
        return not outcome.stopped_by and self.causes.is_known(name, outcome)

    def _in_whole_file(
        self, exercise: Exercise, cases: list[Case], loading: Loading
    ) -> StageOutcome:
        """Such a load is slow, so it is shared, and the reference stands in only for the while."""
        own, offered = self._in_shared(exercise, cases, loading), self._offered(exercise.id)
        shares_state = self.loads.answer(exercise, Loading.SLICED).may_need_skipped
        if own.errors and own.may_be_spoiled and shares_state:
            self.loads.discard(exercise, loading)
            self.tracks[exercise.id].stopped.pop(loading, None)
            own = self._in_shared(exercise, cases, loading)
        if not (own.errors and offered and own.answer.state == "ready"):
            return own
        used: list[Connection] = []

        def connect() -> Connection:
            if shares_state:
                self.loads.discard(exercise, loading)
            used.append(self.loads.shared(exercise, loading))
            return used[-1]

        with contextlib.suppress(Stopped, Unreadable):
            retry = self._on_ours(offered, exercise, cases, own.answer, connect, loading)
            own = self._better(exercise.id, own, retry)
            if used[-1].is_alive:
                self.tries.stand_in(used[-1], exercise.id, NO_OFFER)
        return own

    def _on_ours(
        self,
        offered: frozenset[str],
        exercise: Exercise,
        cases: list[Case],
        answer: Answer,
        connect: Callable[[], Connection],
        loading: Loading,
    ) -> StageOutcome:
        """Ours first stands in for all that failed, which takes the fewest relayed calls.

        But the student's code may count on the form of their own versions, and a right function
        that only calls a wrong one may take calls that ours cannot. So while points are lost, ours
        imitate the student's, and the student's own come back, from the outside in.
        """
        track = self.tracks[exercise.id]
        offer = Offer(offered, frozenset(filter(self._may_be_right, offered)))
        best = latest = self.tries.on_top_of(offer, exercise, cases, answer, connect(), loading)

        def again(offer: Offer, cases: list[Case]) -> StageOutcome:
            account = exercise.id, "own"  # it may be slow, and must leave time for later stages
            tried = self.tries.on_top_of(
                offer, exercise, cases, answer, connect(), loading, account
            )
            track.stops_on_own = bool(tried.stopped_by)
            return tried

        def may_gain() -> bool:
            return bool(best.errors) and not (track.stops_on_own or self.tries.is_late())

        with contextlib.suppress(Stopped, Unreadable):
            while may_gain():
                imitated = self.imitable(offer.names)
                if imitated and latest.built_on and not latest.stopped_by:
                    # One test shows whether the form matters, which it seldom does.
                    imitating = replace(offer, imitated=imitated)
                    case = max(latest.errors, key=latest.has_raised_in)
                    error = again(imitating, [case]).errors.get(case)
                    if repr(error) != repr(latest.errors[case]) and may_gain():
                        best = _more_telling(best, again(imitating, cases))
                between = latest.asked & offer.right
                if not (between and offer.names - between and may_gain()):
                    break
                offer = replace(offer, names=offer.names - between)
                latest = again(offer, cases)
                best = _more_telling(best, latest)
        return best

    def imitable(self, names: frozenset[str]) -> frozenset[str]:
        """To see the form of one that hung or crashed, it would have to do so again."""
        return frozenset(name for name in names if not self.tracks[name].stopped)

    def _may_be_right(self, name: str) -> bool:
        return bool(self._offered(name)) and not self.tracks[name].fails_on_ours

    def _better(self, name: str, earlier: StageOutcome, retry: StageOutcome) -> StageOutcome:
        """Of equal losses, that on our version shows the exercise's own mistake, if ours ran."""
        self.tracks[name].waits_for |= retry.put_off
        if retry.loss > earlier.loss or (retry.loss == earlier.loss and retry.was_refused):
            return earlier
        self.tracks[name].rests_on.update(retry.built_on)
        return retry

    def _offered(self, name: str) -> frozenset[str]:
        failed = self.failed & self._relayable(name)
        return frozenset(other for other in failed if not self._rests_on(other, name))

    def _relayable(self, name: str) -> set[str]:
        exercises = self.tries.suite.spec.exercises
        if not any(e.id == name and e.is_callable for e in exercises):
            return set()  # a variable has its value before anything could stand in
        functions = {e.id for e in exercises if e.kind == "function"}
        return functions.intersection(self.loads.first[Loading.SLICED].answers[name].uses) - {name}

    def _rests_on(self, name: str, target: str) -> bool:
        return any(n == target or self._rests_on(n, target) for n in self.tracks[name].rests_on)


def _more_telling(earlier: StageOutcome, later: StageOutcome) -> StageOutcome:
    """Of equal losses, that which got further, or else the one nearer to the student's own run."""
    best = min(
        (later, earlier),
        key=lambda one: (one.loss, one.was_refused or bool(one.stopped_by), one.has_raised),
    )
    best.put_off = earlier.put_off | later.put_off
    return best


def _blame_nothing_yet(outcome: StageOutcome, waits_for: set[str]) -> None:
    """Its results rest on a wrong function, so a hint about them would mislead."""
    names = " and ".join(sorted(waits_for))
    waiting = Failure(
        f"Your code needs {names}, which does not pass its own tests. Fix that first."
    )
    for case, error in outcome.errors.items():
        if getattr(error, "mistake", None) != "uses_library":
            outcome.errors[case] = waiting
            outcome.events.pop(case, None)
    outcome.is_matched, outcome.matched = False, None
