"""Takes a student's calls of our version of a function, in the worker that holds the solution."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from gradeline.protocol import wire
from gradeline.protocol.messages import Called, Raised, ReferenceCall
from gradeline.worker import figures, seeding
from gradeline.worker.borrowing import OUTCOME, ObjectUse, borrowed, summary_for
from gradeline.worker.calls import Flood, builtin_class, captured_output
from gradeline.worker.holding import HELD, HoldingPickler, as_function
from gradeline.worker.lending import call_with_lent
from gradeline.worker.stand_ins import detached_method


class Reference:
    """`reply` sends the reply to one call, and waits for the next."""

    def __init__(self, namespace: dict[str, Any], reply: Callable[[Called], ReferenceCall]) -> None:
        self._namespace = namespace
        self._reply = reply
        self._running: list[str] = []  # the student's objects may call our version in turn
        # By name, as all here is, since the judge decides by name what is offered.
        self._held: defaultdict[str, list[Any]] = defaultdict(list)

    def call(self, call: ReferenceCall) -> Called:
        name, namespace = call.name, self._namespace
        seeding.seed_new_generators(call.number)
        self._running.append(name)
        try:
            with captured_output():
                function = detached_method(name, namespace) if "." in name else namespace[name]
                args, kwargs = self._arguments(call)
                if HELD in kwargs:
                    function = as_function(self._held[name][kwargs.pop(HELD)])
                try:
                    result = call_with_lent(function, args, kwargs, may_repeat=not call.has_objects)
                except MemoryError:
                    raise
                except Exception as error:  # its message could quote the solution
                    return Called(raised=Raised("", builtin_class(error).__name__))
                return self._with(result)
        except (MemoryError, Flood):
            raise
        except BaseException:
            return Called()
        finally:
            self._running.pop()
            figures.finish_figures()

    def _arguments(self, call: ReferenceCall) -> tuple[Any, Any]:
        revive = partial(borrowed, self._ask) if call.has_objects else summary_for
        args, kwargs = wire.decode(call.arguments, revive)
        return args, kwargs

    def _with(self, value: Any) -> Called:
        name = self._running[-1]
        return Called(HoldingPickler(name, self._held[name]).bytes_of(value))

    def _ask(self, use: ObjectUse) -> Any:
        reply = self._with(use)
        while True:
            call = self._reply(reply)
            if call.name == self._running[-1] and OUTCOME in (named := self._arguments(call)[1]):
                return named[OUTCOME]
            resume_randomness = seeding.bookmark()
            reply = self.call(call)
            resume_randomness()
