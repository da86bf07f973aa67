"""Sends the judge a student's calls of our version of a function, or of one that a test passed."""

import builtins
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from gradeline.protocol import wire
from gradeline.protocol.messages import Raised, ReferenceCall, Relayed
from gradeline.worker.borrowing import is_summary, offering_objects
from gradeline.worker.holding import in_place_of_held
from gradeline.worker.lending import lending


@dataclass
class Relaying:
    ask: Callable[[Relayed | ReferenceCall], Any]  # gives the judge's answer
    keep: Callable[[Any], Any]  # adds an object that cannot travel to `kept`
    kept: list[Any]
    calls: int = 0  # of our versions, during the current call from a test

    def ours(self, name: str, *, is_held: bool = False) -> Callable[..., Any]:
        return lending(offering_objects(partial(self._call_reference, name)), has_state=is_held)

    def held_by_reference(self, name: str, number: int, is_generator: bool) -> Any:
        return in_place_of_held(self.ours(name, is_held=True), number, is_generator)

    def judge_function(self, name: str) -> Callable[..., Any]:
        return lambda *args, **kwargs: self._relay(lambda: Relayed(name, args, kwargs))

    def _call_reference(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        def message() -> ReferenceCall:
            kept_before = len(self.kept)
            arguments = wire.encode((args, kwargs), self.keep)
            has_objects = not all(map(is_summary, self.kept[kept_before:]))
            return ReferenceCall(name, arguments, self.calls, has_objects)

        self.calls += 1
        return self._relay(message)

    def _relay(self, message: Callable[[], Relayed | ReferenceCall]) -> Any:
        watcher = sys.getprofile()
        sys.setprofile(None)  # it would slow our own code down
        try:
            call = message()
            result = self.ask(call)
            if type(result) is Raised:
                kind = getattr(builtins, result.builtin_class)
                raise kind.__new__(kind, f"our version of {call.name} cannot take these arguments")
            return result
        finally:
            sys.setprofile(watcher)
