"""Sends the judge a student's calls of our version of a function, or of one that a test passed."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from gradeline.protocol import wire
from gradeline.protocol.messages import ReferenceCall, Relayed
from gradeline.worker.borrowing import is_summary, offering_objects
from gradeline.worker.calls import unwatched
from gradeline.worker.changed_arguments import with_changes_made
from gradeline.worker.holding import in_place_of_held
from gradeline.worker.lending import Generators, Loan, lending
from gradeline.worker.passed_errors import Failed, error_like


@dataclass
class Relaying:
    ask: Callable[[Relayed | ReferenceCall], Any]  # gives the judge's answer
    keep: Callable[[Any], Any]  # adds an object that cannot travel to `kept`
    kept: list[Any]
    calls: int = 0  # of our versions, during the current call from a test
    _lent: Generators = field(default_factory=dict)  # for the call whose answer is being read

    def ours(self, name: str, kept: Generators | None = None) -> Callable[..., Any]:
        def call(loan: Loan, args: Any, kwargs: Any) -> Any:
            exchange = partial(unwatched, self._call_reference, name, loan)
            result = _unless_failed(name, offering_objects(exchange, args, kwargs))
            return with_changes_made(result, args, kwargs)

        return lending(call, kept or {})

    def held_by_reference(self, name: str, number: int, is_generator: bool) -> Any:
        return in_place_of_held(self.ours(name, self._lent), number, is_generator)

    def judge_function(self, name: str) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            return _unless_failed(name, unwatched(self.ask, Relayed(name, args, kwargs)))

        return call

    def _call_reference(self, name: str, loan: Loan, args: Any, kwargs: Any) -> Any:
        self.calls += 1
        self._lent, kept_before = loan.generators, len(self.kept)
        arguments = wire.encode((args, loan.added_to(kwargs)), self.keep)
        has_objects = not all(map(is_summary, self.kept[kept_before:]))
        return loan.unwrapped(self.ask(ReferenceCall(name, arguments, self.calls, has_objects)))


def _unless_failed(name: str, result: Any) -> Any:
    if type(result) is not Failed:
        return result
    if result.original is not None:
        raise result.original
    raise error_like(result, f"our version of {name} cannot take these arguments")
