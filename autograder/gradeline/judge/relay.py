"""Makes the calls that student code sends to the judge. Only values reach the worker."""

import contextlib
import pickle
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any

from gradeline.judge.budget import Stopped
from gradeline.judge.remote import handle_of
from gradeline.protocol import wire
from gradeline.protocol.messages import (
    Called,
    JudgeFunction,
    Message,
    ReferenceCall,
    Relayed,
    Request,
)
from gradeline.protocol.pickling import Pickler
from gradeline.protocol.signatures import parameters_of
from gradeline.worker.borrowing import SUMMARIES, is_summary
from gradeline.worker.passed_errors import outcome_of

MAX_CALLS = 100_000
MAX_BYTES = 256 * 2**20

_CODE = (FunctionType, type)

# Gives the pickled result or error, or nothing if the reference could not be run.
CallReference = Callable[[ReferenceCall], Called]


class SuiteFault(Exception):
    """The assignment is broken, not the answer."""


class Relay:
    """`offered` are failed exercises, for which the reference stands in.

    A function that a test passes as an argument is called here too, so its code is never sent.
    An object of the student's can note all that our version does with it, and so the steps of the
    solution. So `may_borrow` is only for runs whose output no student sees.
    """

    def __init__(
        self,
        offered: frozenset[str] = frozenset(),
        call_reference: CallReference = lambda _: Called(),
        private: Path | None = None,
        *,
        may_borrow: bool = False,
    ) -> None:
        self.offered = offered
        self.asked: set[str] = set()
        self.used: set[str] = set()  # those of them that gave a result or an error
        self.has_failed = False  # a call of our version gave no result
        self.unanswered = 0  # calls, also of a passed function, that gave neither result nor error
        self.is_last_unanswered = False
        self.put_off: set[str] = set()  # given objects that it may not borrow yet
        self._call_reference = call_reference
        self._may_borrow = may_borrow
        self._private = private and str(private)  # the assignment's folder
        self._passed: dict[str, Callable[..., Any]] = {}
        self._calls = 0
        self._size = 0

    def dumps(self, request: Request) -> bytes:
        pickler = _Pickler()
        pickler.relay = self
        try:
            return pickler.bytes_of(request)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise SuiteFault(f"a test passes something that cannot be sent: {error}") from error

    def keep_back(self, thing: FunctionType | type) -> JudgeFunction | None:
        """A worker can import a library's function or class, but nothing of the course's."""
        if not _is_private(thing.__module__, self._private) and "<" not in thing.__qualname__:
            return None
        if isinstance(thing, type):
            raise pickle.PicklingError(f"the class {thing.__name__} is not a library's")
        name = f"the function {thing.__name__} ({len(self._passed)})"
        self._passed[name] = thing
        return JudgeFunction(name, thing.__name__, parameters_of(thing))

    def __call__(self, message: Message) -> bytes | None:
        match message:
            case ReferenceCall():
                result = self._call_ours(message)
            case Relayed(name):
                result = self._call_passed(message) if name in self._passed else b""
            case _:
                return None
        self.is_last_unanswered = not result
        self.unanswered += not result
        self._size += len(result)
        return result

    def _count(self, name: str) -> None:
        self._calls += 1
        if self._calls > MAX_CALLS or self._size > MAX_BYTES:
            self.has_failed = True
            raise Stopped(f"called {name} too often")

    def _call_ours(self, call: ReferenceCall) -> bytes:
        if call.name not in self.offered:
            return b""
        self.asked.add(call.name)
        self._count(call.name)
        self._size += len(call.arguments)
        if call.has_objects and not self._may_borrow:
            self.put_off.add(call.name)
            return b""
        try:
            reply = self._call_reference(call)
        except Stopped:  # a handout has no record of this call
            self.used.discard(call.name)
            raise
        self.has_failed |= bool(reply.raised) or not reply.value
        if reply.value:
            self.used.add(call.name)
        return reply.value or b""

    def _call_passed(self, call: Relayed) -> bytes:
        self._count(call.name)
        args = tuple(map(_own_summary, call.args))
        kwargs = {name: _own_summary(value) for name, value in call.kwargs.items()}
        with contextlib.suppress(Exception):
            self._size += len(wire.encode((args, kwargs), _refuse_unless_summary))
            return pickle.dumps(outcome_of(self._passed[call.name], *args, **kwargs))
        return b""


class _Pickler(Pickler):
    relay: Relay

    def reducer_override(self, thing: Any) -> Any:
        if isinstance(thing, _CODE) and (kept := self.relay.keep_back(thing)):
            return JudgeFunction, (kept.name, kept.title, kept.parameters)
        return super().reducer_override(thing)


@cache
def _is_private(module: str, assignment: str | None) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    return module == "solution" or bool(file and str(Path(file).parent) == assignment)


def _own_summary(value: Any) -> Any:
    handle = handle_of(value)
    return SUMMARIES.get(handle.origin, value) if handle else value


def _refuse_unless_summary(value: Any) -> None:
    if not is_summary(value):
        raise wire.WireError("objects stay in their worker")
