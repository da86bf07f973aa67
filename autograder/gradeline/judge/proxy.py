"""The `student` fixture: calls go to a worker, and plain values come back."""

import builtins
import zlib
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import pytest

from gradeline.core.errors import MachineFault
from gradeline.core.spec import Exercise
from gradeline.core.wording import raised_symptom
from gradeline.judge.budget import Stopped, TimedOut
from gradeline.judge.choices import read_choice
from gradeline.judge.comparing.compare import Failure
from gradeline.judge.comparing.containers import in_plain_containers
from gradeline.judge.connection import Connection
from gradeline.judge.relay import Relay, SuiteFault
from gradeline.judge.remote import Remote
from gradeline.protocol import wire
from gradeline.protocol.messages import Call, Called, Raised, Unsendable

_WATCHED_CALLS = 3  # watching is slow, and a library that is used at all is used early
_KEPT_BYTES = 2**17  # of a reply, for feedback: a student must not fill the judge's memory
_SHOWN_FRAMES = 6
_UNANSWERED = "Your code called one of our functions in a way that it cannot take."
_LARGE_VALUE = wire.Handle(-1, "large value")

Verdict = BaseException | None  # what a test raised


@dataclass
class Event:
    """One request to the worker, and what came of it."""

    label: str
    call: Call
    value: Any = None
    raised: Raised | None = None
    printed: str = ""

    @property
    def error(self) -> str:
        return self.raised.text if self.raised else ""


@dataclass
class ExerciseRun:
    """One exercise's tests on one worker."""

    exercise: Exercise
    connection: Connection
    relay: Relay
    seconds: float = 0
    calls: Counter[str] = field(default_factory=Counter)  # of each function and method
    # Each of these ends the run, whatever a test catches.
    fatal: Failure | None = None
    our_fault: Exception | None = None
    timed_out: bool = False
    events: list[Event] = field(default_factory=list)  # of the current test
    test: str = ""
    lacking: dict[str, str] = field(default_factory=dict)  # why a variable has no value
    is_testing: bool = False
    _is_plain: bool = False
    _results: list[Any] = field(default_factory=list)  # the latest of the current test

    @cached_property
    def function(self) -> Any:
        """Stands for the answer, if that is a function or a class."""
        handle = wire.Handle(-1, self.exercise.kind, operators="call")
        return Remote.standing_for(self, handle, self.exercise.id)

    def attempt(self, test: str, body: Callable[["StudentFixture"], Verdict]) -> Verdict:
        """Runs one test. If it fails on unusual containers, it gets plain ones next."""
        error = self._attempt(test, body, is_plain=False)
        is_open = error and not (self.fatal or self.our_fault)
        if is_open and in_plain_containers(self._results) is not self._results:
            events, again = self.events, self._attempt(test, body, is_plain=True)
            if not again or self.fatal or (isinstance(again, Failure) and again.mistake):
                error = again
            else:
                self.events = events
        return self.fatal or error

    def passes(self, test: str, body: Callable[["StudentFixture"], object]) -> bool:
        """For a look at the answer that carries no points."""
        error = self.attempt(test, lambda student: verdict_of(lambda: body(student)))
        if self.our_fault:
            raise self.our_fault
        return not error

    def _attempt(
        self, test: str, body: Callable[["StudentFixture"], Verdict], *, is_plain: bool
    ) -> Verdict:
        self.test, self.events = test, []
        self._is_plain, self._results = is_plain, []
        self.is_testing, unanswered = True, self.relay.unanswered
        try:
            error = body(StudentFixture(self))
        finally:
            self.is_testing = False
        if self.relay.unanswered == unanswered:
            return error
        # A test may expect just that error, or what the answer gives when it catches one.
        has_recovered = not (self.relay.is_last_unanswered or any(e.raised for e in self.events))
        return error if has_recovered else error or Failure(_UNANSWERED)

    def perform(self, label: str, call: Call) -> Any:
        if self.fatal:
            raise self.fatal
        if call.through and not self.is_testing:  # feedback must not run the student's code
            raise TypeError(f"{label} can be looked into only during a test")
        call.forbid = self.exercise.forbid if self.calls[label] < _WATCHED_CALLS else ()
        call.seed = zlib.crc32(f"{self.test} {len(self.events)}".encode())
        call.starts_test = not self.events
        if call.args is not None:
            self.calls[label] += 1
            self.connection.served.add(self.exercise.id)
        reply = self._request(label, call)
        if isinstance(reply, Unsendable):
            self.events.append(Event(label, call, Remote.standing_for(self, _LARGE_VALUE)))
            limit = f"{wire.MAX_BYTES >> 20} MB"
            raise Failure(f"The result is too large (over {limit}) or nested too deeply.")
        is_small = self.connection.reply_size <= _KEPT_BYTES
        kept = reply.value if is_small else Remote.standing_for(self, _LARGE_VALUE)
        raised = reply.raised and replace(reply.raised, frames=reply.raised.frames[:_SHOWN_FRAMES])
        self.events.append(Event(label, call, kept, raised, reply.printed))
        if reply.forbidden in call.forbid:
            symptom = f"Your code calls {reply.forbidden}, which this exercise does not allow."
            self.fatal = Failure(symptom, mistake="uses_library")
            raise self.fatal
        if raised:
            self.connection.link.unavailable.update(raised.unavailable)
            raise _as_failure(raised, is_lookup=call.args is None)
        if call.compare_arguments and reply.changed_arguments:
            raise Failure("Your code changed one of its arguments.", mistake="changes_arguments")
        if self._is_plain:
            return in_plain_containers(reply.value)
        self._results = [*self._results[-3:], reply.value]
        return reply.value

    def _request(self, label: str, call: Call) -> Called | Unsendable:
        self.connection.link.allow(self.seconds)
        try:
            reply: Called | Unsendable = self.connection.request(
                call,
                Called,
                Unsendable,
                on_message=self.relay,
                revive=lambda handle: Remote.standing_for(self, handle),
                dumps=self.relay.dumps,
            )
        except Stopped as stopped:
            self.events.append(Event(label, call, raised=Raised("stopped", "")))
            self.timed_out = isinstance(stopped, TimedOut)
            self.fatal = Failure(f"Your code {stopped}, so this exercise was stopped.")
            raise self.fatal from None
        except (SuiteFault, MachineFault, OSError, EOFError) as fault:
            self.our_fault = fault
            raise
        return reply


def verdict_of(test: Callable[[], object]) -> Verdict:
    try:
        test()
    except (Exception, SystemExit, pytest.fail.Exception, pytest.skip.Exception) as error:
        return error
    return None


def _as_failure(raised: Raised, *, is_lookup: bool) -> Failure:
    """A failure that `pytest.raises` and `hasattr` also take for the student's own error."""
    kind = getattr(builtins, raised.builtin_class, None)
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        kind = Exception
    lines = [raised.text, *(f"  {frame}" for frame in raised.frames)]
    mistake = "wrong_parameters" if raised.wrong_parameters else None
    failure = next((_CATCHABLE[base] for base in kind.__mro__ if base in _CATCHABLE), Failure)
    symptom = raised_symptom(kind.__name__)
    if is_lookup and kind is AttributeError:  # it was the test that asked
        symptom = "The result lacks an attribute or a method that the statement implies."
    return failure(symptom, "\n".join(lines), mistake)


_CATCHABLE: dict[type, type[Failure]] = {
    base: type("Raised", (Failure, base), {})
    for base in (
        *(AttributeError, TypeError, ValueError, RuntimeError, LookupError, IndexError, KeyError),
        *(ArithmeticError, FloatingPointError, OverflowError, ZeroDivisionError),
    )
}


class StudentFixture:
    """Offers only the exercise under test, so that no test charges for another."""

    def __init__(self, run: ExerciseRun) -> None:
        self._run = run

    def __getattr__(self, name: str) -> Any:
        run, exercise = self._run, self._run.exercise
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in (exercise.names or [exercise.id]):
            offered = " and ".join(f"student.{one}" for one in exercise.names or [exercise.id])
            raise SuiteFault(
                f"a test of {exercise.id} uses student.{name}; use reference.{name}, or {offered}"
            )
        if exercise.is_callable:
            return run.function
        if name in run.lacking:
            raise Failure(f"{name} has no value.", run.lacking[name])
        value = run.perform(name, Call(None, name))
        if exercise.kind == "choice":  # a known mistake is matched by what is meant
            value = read_choice(value, exercise.options, name)
            run.events[-1] = replace(run.events[-1], value=value)
        return value


def assert_unchanged(function: Remote, *args: Any, **kwargs: Any) -> Any:
    """Calls the student's function, fails if it changes an argument, and returns its result."""
    return function._call(args, kwargs, compare=True)
