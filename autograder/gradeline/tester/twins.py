"""Keeps each value that can change like its twin in the notebook, as if they were one object."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gradeline.protocol.messages import Call, Used
from gradeline.protocol.notebook_requests import Use
from gradeline.tester.passing import Passer, stays
from gradeline.tester.proxies import is_proxy
from gradeline.worker.notebook.updating import update

_MOST = 30  # the latest
_SMALL_BYTES = 100_000  # a larger one is compared only between statements, and as an argument
_UNCHANGEABLE = (type(None), int, float, complex, str, bytes, range, slice, np.generic)


@dataclass
class _Twin:
    value: Any
    as_known: bytes = b""
    is_held: bool = True  # by the test, which may then change it or look at it


class Twins:
    def __init__(self, passer: Passer) -> None:
        self.on_replaced: Callable[[Any, Any], None] = lambda old, new: None
        self._dumps = passer.dumps
        self._twins: dict[int, _Twin] = {}
        self._count = 0

    def use(self, call: Call, *, all_sizes: bool = False) -> Use:
        """Its arguments go by number, with whatever the test has changed."""
        arguments = call.arguments
        places = {n: self._number_of(one) for n, one in enumerate(arguments) if _can_change(one)}
        for number in list(self._twins)[: -_MOST - len(places)]:
            del self._twins[number]
        changed, watched = {}, []
        for number, twin in self._twins.items():
            is_small = all_sizes or len(twin.as_known) <= _SMALL_BYTES
            if twin.is_held and (is_small or number in places.values()):
                if (now := self._dumps(twin.value)) != twin.as_known:
                    twin.as_known, changed[number] = now, twin.value
                twin.is_held = sys.getrefcount(twin.value) > 2 + (number in changed)
                watched += [number] if twin.is_held else []
        bare = call.with_arguments([None if n in places else a for n, a in enumerate(arguments)])
        return Use(bare, places, changed, tuple(self._twins), tuple(watched))

    def _number_of(self, value: Any) -> int:
        number = next((n for n, twin in self._twins.items() if twin.value is value), 0)
        if not number:
            self._count = number = self._count - 1
        self._twins[number] = replace(self._twins.pop(number, _Twin(value)), is_held=True)
        return number

    def value_of(self, used: Used) -> Any:
        """Also takes in the changes that the call made."""
        for change in used.args:
            match change:
                case (int(number), new) if twin := self._twins.get(number):
                    if not update(twin.value, new):  # such as a model that has been fitted
                        self.on_replaced(twin.value, new)
                        twin.value = new
                    twin.as_known = self._dumps(twin.value)
        if not used.number or is_proxy(used.value):
            return used.value
        twin = self._twins.pop(used.number, None) or _Twin(used.value, self._dumps(used.value))
        self._twins[used.number], twin.is_held = twin, True
        return twin.value

    @property
    def are_held(self) -> bool:
        return any(twin.is_held for twin in self._twins.values())


def _can_change(value: Any) -> bool:
    return not (
        is_proxy(value) or callable(value) or isinstance(value, _UNCHANGEABLE) or stays(value)
    )
