"""The `student` fixture: calls go to a worker, and plain values come back."""

import builtins
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from gradeline.core.spec import Exercise
from gradeline.judge.compare import Failure
from gradeline.judge.connection import Connection, text_in, texts_in
from gradeline.judge.link import Stopped
from gradeline.protocol import wire
from gradeline.worker.calls import Call

_WATCHED_CALLS = 3  # watching is slow, and a library that is used at all is used early
_KEPT_BYTES = 2**17  # of a reply, for feedback: a student must not fill the judge's memory


class SuiteFault(Exception):
    """The assignment is broken, not the answer."""


@dataclass(frozen=True)
class Event:
    """One request to the worker, and what came of it."""

    label: str
    call: Call
    value: Any = None
    error: str = ""
    frames: tuple[str, ...] = ()
    printed: str = ""


@dataclass
class ExerciseRun:
    """One exercise's tests on one worker."""

    exercise: Exercise
    connection: Connection
    seconds: float = 0
    relay: Callable[[dict[str, Any]], bytes | None] = lambda _: None
    calls: int = 0
    fatal: Failure | None = None  # ends the attempt, whatever a test catches
    events: list[Event] = field(default_factory=list)  # of the current test
    test: str = ""

    def begin(self, test: str) -> "StudentFixture":
        self.test = test
        self.events = []
        return StudentFixture(self)

    def perform(self, label: str, call: Call) -> Any:
        if self.fatal:
            raise self.fatal
        watched = self.exercise.forbid if self.calls < _WATCHED_CALLS else ()
        seed = zlib.crc32(f"{self.test} {len(self.events)}".encode())
        call = replace(call, seed=seed, forbid=watched)
        self.calls += call.args is not None
        self.connection.served.add(self.exercise.id)
        self.connection.link.allow(self.seconds)
        try:
            reply = self.connection.request(
                "call",
                call,
                not self.events,
                on_message=self.relay,
                revive=lambda handle: Remote(self, handle.type_name, handle.number),
            )
        except Stopped as stopped:
            self.events.append(Event(label, call, error="stopped"))
            self.fatal = Failure(f"Your code {stopped}, so this exercise was stopped.")
            raise self.fatal from None
        error, printed = text_in(reply, "error"), text_in(reply, "printed")
        value = reply.get("value")
        kept = (
            value if self.connection.reply_size <= _KEPT_BYTES else Remote(self, "large value", -1)
        )
        self.events.append(Event(label, call, kept, error, texts_in(reply, "frames")[:6], printed))
        self._check(reply, call)
        return value

    def _check(self, reply: dict[str, Any], call: Call) -> None:
        if (library := text_in(reply, "forbidden")) in call.forbid:
            symptom = f"Your code calls {library}, which this exercise does not allow."
            self.fatal = Failure(symptom, mistake="uses_library")
            raise self.fatal
        if "unsendable" in reply:
            limit = f"{wire.MAX_BYTES >> 20} MB"
            raise Failure(f"The result is too large (over {limit}) or nested too deeply.")
        if "error" in reply:
            raise _raised(reply)
        if call.compare_arguments and reply.get("changed") != []:
            raise Failure("Your code changed one of its arguments.", mistake="changes_arguments")


def _raised(reply: dict[str, Any]) -> Failure:
    """A failure that `pytest.raises` and `hasattr` also take for the student's own error."""
    kind = getattr(builtins, text_in(reply, "error_class"), None)
    is_error = isinstance(kind, type) and issubclass(kind, BaseException)
    kind = kind if is_error and isinstance(kind, type) else Exception
    lines = [text_in(reply, "error"), *(f"  {frame}" for frame in texts_in(reply, "frames"))]
    mistake = "wrong_parameters" if reply.get("wrong_parameters") is True else None
    failure = next((_CATCHABLE[base] for base in kind.__mro__ if base in _CATCHABLE), Failure)
    return failure(f"Your code raised {kind.__name__}.", "\n".join(lines), mistake)


_CATCHABLE: dict[type, type[Failure]] = {
    base: type("Raised", (Failure, base), {})
    for base in (
        *(AttributeError, TypeError, ValueError, RuntimeError, LookupError, IndexError, KeyError),
        *(ArithmeticError, FloatingPointError, OverflowError, ZeroDivisionError),
    )
}


class Remote:
    """A function or object in the worker. It offers calls and attribute reads, nothing else."""

    def __init__(self, attempt: ExerciseRun, type_name: str, number: int | None = None) -> None:
        self._attempt = attempt
        self._type_name = type_name
        self._number = number
        self._label = attempt.exercise.id if number is None else type_name

    def __reduce__(self) -> tuple[Any, ...]:
        """Sent back to its worker, this turns into the object that it stands for."""
        return wire.Handle, (self._number, self._type_name)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._call(args, kwargs)

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any], compare: bool = False) -> Any:
        name = self._label if self._number is None else None
        call = Call(self._number, name, args, kwargs, compare_arguments=compare)
        return self._attempt.perform(self._label, call)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self._number is None:
            raise AttributeError(name)
        label = f"{self._label}.{name}"
        value = self._attempt.perform(label, Call(self._number, name))
        if isinstance(value, Remote):
            value._label = label
        return value


class StudentFixture:
    """Offers only the exercise under test, so that no test charges for another."""

    def __init__(self, attempt: ExerciseRun) -> None:
        self._attempt = attempt

    def __getattr__(self, name: str) -> Any:
        exercise = self._attempt.exercise
        if name.startswith("_"):
            raise AttributeError(name)
        if name != exercise.id:
            raise SuiteFault(f"a test of {exercise.id} uses student.{name}; use reference.{name}")
        if exercise.kind == "value":
            return self._attempt.perform(name, Call(None, name))
        return Remote(self._attempt, exercise.kind)


def assert_unchanged(function: Remote, *args: Any, **kwargs: Any) -> Any:
    """Calls the student's function, fails if it changes an argument, and returns its result."""
    return function._call(args, kwargs, compare=True)
