"""Keeps each value that can change like its twin in the notebook, as if they were one object."""

import operator
import sys
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from gradeline.protocol.messages import Call, Used
from gradeline.protocol.notebook_requests import Use
from gradeline.tester.passing import Passer, stays
from gradeline.tester.proxies import is_proxy
from gradeline.worker.notebook.twins import NO_TWINS, Twins

_MOST = 100  # the latest
# Every twin is compared between statements. Within one, these say which are compared at each call.
_SMALL_BYTES = 100_000
_FIRST_CALLS, _TINY_BYTES = 50, 500  # so that a long loop does not pay for its own data each time
_UNCHANGEABLE = (type(None), int, float, complex, str, bytes, tuple, range, slice, np.generic)


class TesterTwins(Twins):
    def __init__(self, passer: Passer) -> None:
        super().__init__()
        self.on_replaced: Callable[[Any, Any], None] = lambda old, new: None
        self._dumps = passer.dumps
        self._calls = 0  # in this statement

    def _state(self, value: Any) -> bytes:
        return self._dumps(value)

    def _new_number(self, value: Any) -> int:
        if is_proxy(value) or callable(value) or isinstance(value, _UNCHANGEABLE) or stays(value):
            return 0
        self._count -= 1
        return self._count

    def _replace(self, number: int, value: Any) -> None:
        """As when the student's code has fitted the test's model."""
        self.on_replaced(self.values[number], value)
        super()._replace(number, value)

    def clear(self) -> None:
        self.values, self._as_known, self._calls = {}, {}, 0

    def has_twin(self, value: Any) -> bool:
        return bool(self._number(value))

    def use(self, call: Call, arguments: Sequence[Any] = (), *, all_sizes: bool = False) -> Use:
        """With whatever the test has changed. An argument that has a twin goes by its number."""
        places = {n: number for n, one in enumerate(arguments) if (number := self._number(one))}
        self._calls = 0 if all_sizes else self._calls + 1
        due = [n for n in self.values if all_sizes or self._is_due(n, n in places.values())]
        changed = self.changes(due)
        for number in list(self.values)[:-_MOST]:
            if number not in places.values():
                self._drop(number)
        for number in due:  # parts come before their whole, which may hold them a little longer
            if number in self.values and sys.getrefcount(self.values[number]) <= 2:
                self._drop(number)
        sent = [None if n in places else one for n, one in enumerate(arguments)]
        known = set(self.values)
        shapes = tuple(map(self.shape_of, sent))
        watched = (*due, *(self.values.keys() - known))
        if not all(map(operator.is_, sent, call.arguments)):
            call = call.with_arguments(sent)
        if not places and all(shape == NO_TWINS for shape in shapes):
            shapes = ()
        return Use(call, places, shapes, changed, tuple(self.values), watched)

    def take_back(self, use: Use) -> None:
        """The worker did not get what this carried, so those values have no twin there."""
        shapes = [*use.shapes, *(shape for _, shape in use.changed)]
        while shapes:
            number, parts = shapes.pop()
            shapes += parts
            if number in self.values:
                self._drop(number)

    def _is_due(self, number: int, is_argument: bool) -> bool:
        state = self._as_known[number]
        assert isinstance(state, bytes)
        if self._calls > _FIRST_CALLS and not is_argument:
            return len(state) <= _TINY_BYTES
        return is_argument or len(state) <= _SMALL_BYTES

    def value_of(self, used: Used) -> Any:
        """Also takes in the changes that the call made."""
        for value, shape in used.args:
            self.received(value, shape)
        return self.values[used.number] if used.number else self.received(used.value, used.shape)
