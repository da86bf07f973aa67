"""Takes a student's calls of our version of a function, in the worker that holds the solution."""

import copyreg
import io
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np

from gradeline.protocol import wire
from gradeline.protocol.messages import Called, ReferenceCall
from gradeline.worker import figures, seeding
from gradeline.worker.borrowing import OUTCOME, SUMMARIES, ObjectUse, borrowed, summary_for
from gradeline.worker.calls import Flood, captured_output
from gradeline.worker.lending import call_with_lent
from gradeline.worker.stand_ins import detached_method


class Reference:
    """`reply` sends the reply to one call, and waits for the next."""

    def __init__(self, namespace: dict[str, Any], reply: Callable[[Called], ReferenceCall]) -> None:
        self._namespace = namespace
        self._reply = reply
        self._running: list[str] = []  # the student's objects may call our version in turn
        self._has_borrowed = False  # among the latest arguments

    def call(self, call: ReferenceCall) -> Called:
        name, namespace = call.name, self._namespace
        seeding.seed_new_generators(call.number)
        self._running.append(name)
        try:
            with captured_output():
                function = detached_method(name, namespace) if "." in name else namespace[name]
                args, kwargs = self._arguments(call)
                result = call_with_lent(function, args, kwargs, may_repeat=not self._has_borrowed)
                return Called(_pickled(result))
        except (MemoryError, Flood):
            raise
        except BaseException:
            return Called()
        finally:
            self._running.pop()
            figures.finish_figures()

    def _arguments(self, call: ReferenceCall) -> tuple[Any, Any]:
        self._has_borrowed = False
        args, kwargs = wire.decode(call.arguments, self._borrow if call.may_borrow else summary_for)
        return args, kwargs

    def _borrow(self, handle: wire.Handle) -> Any:
        self._has_borrowed |= handle.origin not in SUMMARIES
        return borrowed(self._ask, handle)

    def _ask(self, use: ObjectUse) -> Any:
        """Only a call by the same name goes on, since the judge decides by name what is offered."""
        reply = Called(_pickled(use))
        while True:
            call = self._reply(reply)
            if call.name == self._running[-1] and OUTCOME in (named := self._arguments(call)[1]):
                return named[OUTCOME]
            resume_randomness = seeding.bookmark()
            reply = self.call(call)
            resume_randomness()


def _pickled(value: Any) -> bytes:
    """The older protocol gives writable copies, as the student's own function might."""
    pickler = pickle.Pickler(stream := io.BytesIO(), protocol=4)
    pickler.dispatch_table = copyreg.dispatch_table | {np.float64: _quick_float}
    pickler.dump(value)
    return stream.getvalue()


def _quick_float(number: np.float64) -> tuple[Any, ...]:
    return np.float64, (float(number),)
