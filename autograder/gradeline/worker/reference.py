"""Takes a student's calls of our version of a function, in the worker that holds the solution."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

from gradeline.protocol import wire
from gradeline.protocol.messages import Called, Raised, ReferenceCall
from gradeline.worker import figures, seeding
from gradeline.worker.borrowing import OUTCOME, ObjectUse, borrowed, summary_for
from gradeline.worker.calls import Flood, captured_output
from gradeline.worker.changed_arguments import noting_changes
from gradeline.worker.holding import HELD, HoldingPickler, as_function
from gradeline.worker.lending import Generators, Loan, call_with_lent
from gradeline.worker.passed_errors import Failed, outcome_of
from gradeline.worker.stand_ins import detached_method


class Reference:
    """`reply` sends the reply to one call, and waits for the next."""

    def __init__(self, namespace: dict[str, Any], reply: Callable[[Called], ReferenceCall]) -> None:
        self._namespace = namespace
        self._reply = reply
        self._running: list[tuple[str, Loan]] = []  # the student's objects may call ours in turn
        # By name, as all here is, since the judge decides by name what is offered.
        self._held: defaultdict[str, list[tuple[Any, Generators]]] = defaultdict(list)

    def call(self, call: ReferenceCall) -> Called:
        seeding.seed_new_generators(call.number)
        loan = Loan({})
        self._running.append((call.name, loan))
        try:
            with captured_output():
                return self._with(self._result(call, loan))
        except (MemoryError, Flood):
            raise
        except BaseException:
            return Called()
        finally:
            self._running.pop()
            figures.finish_figures()

    def _result(self, call: ReferenceCall, loan: Loan) -> Any:
        name, namespace = call.name, self._namespace
        args, kwargs = self._arguments(call)
        if is_held := HELD in kwargs:
            held, kept = self._held[name][kwargs.pop(HELD)]
            function = as_function(held)
        else:
            kept = {}
            function = detached_method(name, namespace) if "." in name else namespace[name]
        loan.taken_from(kwargs, kept)
        if not call.has_objects:  # a look into one would be a message each
            function = partial(noting_changes, function)
        may_repeat = not (call.has_objects or is_held)
        return call_with_lent(
            partial(outcome_of, function), args, kwargs, loan, may_repeat=may_repeat
        )

    def _arguments(self, call: ReferenceCall) -> tuple[Any, Any]:
        revive = partial(borrowed, self._ask) if call.has_objects else summary_for
        args, kwargs = wire.decode(call.arguments, revive)
        return args, kwargs

    def _with(self, value: Any) -> Called:
        name, loan = self._running[-1]
        pickler = HoldingPickler(name, self._held[name], loan.generators)
        raised = Raised("", "") if type(value) is Failed else None
        return Called(pickler.bytes_of(loan.wrapped(value)), raised)

    def _ask(self, use: ObjectUse) -> Any:
        name, loan = self._running[-1]
        reply = self._with(use)
        while True:
            call = self._reply(reply)
            if call.name == name and OUTCOME in (named := self._arguments(call)[1]):
                loan.taken_from(named, {})
                return named[OUTCOME]
            resume_randomness = seeding.bookmark()
            reply = self.call(call)
            resume_randomness()
