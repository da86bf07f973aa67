"""A value that can change has a copy in the other process, its twin. Both know it by one number."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from gradeline.protocol.wire.catalogue import is_copied_exactly
from gradeline.protocol.wire.course_kinds import BY_ADDRESS
from gradeline.protocol.wire.handles import address_of
from gradeline.worker.calls import fingerprint
from gradeline.worker.updating import update

_CHANGEABLE = (list, dict, set, deque, bytearray, np.ndarray, pd.DataFrame, pd.Series)
_MOST_PARTS = 50  # of one value, which are looked through for more twins

# A value's number, or 0, and the same for each of its items if they were looked through.
Shape = tuple[int, tuple["Shape", ...]]
NO_TWINS: Shape = (0, ())


class Twins(ABC):
    def __init__(self) -> None:
        self.values: dict[int, Any] = {}
        self._as_known: dict[int, object] = {}
        self._count = 0

    @abstractmethod
    def _state(self, value: Any) -> object: ...

    @abstractmethod
    def _new_number(self, value: Any) -> int:
        """Zero for a value that needs no twin."""

    def _note(self, number: int) -> None:
        """The other side has this twin as it is now."""
        self._as_known[number] = self._state(self.values[number])

    def _has_changed(self, number: int) -> bool:
        return self._state(self.values[number]) != self._as_known[number]

    def _replace(self, number: int, value: Any) -> None:
        self.values[number] = value

    def _drop(self, number: int) -> None:
        del self.values[number], self._as_known[number]

    def _number(self, value: Any) -> int:
        for number, one in self.values.items():
            if one is value:
                return number
        return 0

    def shape_of(self, value: Any) -> Shape:
        """For a value that is about to be sent."""
        return NO_TWINS if type(value) in _ATOMS else self._shape(value, [_MOST_PARTS])

    def _shape(self, value: Any, room: list[int]) -> Shape:
        if number := self._number(value) or self._new_number(value):
            self.values[number] = value
            self._note(number)
        if type(value) not in (list, tuple, dict) or len(value) > room[0]:
            return number, ()
        room[0] -= len(value)
        items = value.values() if type(value) is dict else value
        parts = tuple(NO_TWINS if type(one) in _ATOMS else self._shape(one, room) for one in items)
        return number, parts if any(part != NO_TWINS for part in parts) else ()

    def received(self, value: Any, shape: Shape) -> Any:
        """With this side's own twins in it, which take on the contents that have come."""
        number, parts = shape
        if parts and type(value) is dict:
            value = dict(zip(value, map(self.received, value.values(), parts), strict=True))
        elif parts and type(value) in (list, tuple):
            value = type(value)(map(self.received, value, parts))
        if not number:
            return value
        if number not in self.values:
            self.values[number] = value
        elif not update(self.values[number], value):
            self._replace(number, value)
        self._note(number)
        return self.values[number]

    def changes(self, numbers: Collection[int]) -> tuple[tuple[Any, Shape], ...]:
        changed = [n for n in numbers if n in self.values and self._has_changed(n)]
        return tuple((self.values[n], self.shape_of(self.values[n])) for n in changed)


_ATOMS = frozenset({int, float, str, bool, type(None)})
_AS_SENT, _UNKNOWN = object(), object()  # in place of a state


class NotebookTwins(Twins):
    """Its numbers are above zero, and the tester's below."""

    def _state(self, value: Any) -> object:
        return fingerprint(value)

    def _note(self, number: int) -> None:
        """A state costs as much as a copy, and most twins are gone before any more code runs."""
        self._as_known[number] = _AS_SENT

    def _has_changed(self, number: int) -> bool:
        return self._as_known[number] is not _AS_SENT and super()._has_changed(number)

    def before_running(self, *, is_watched: bool = True) -> None:
        """Before any of the student's code. What is not watched then counts as changed."""
        for number, state in self._as_known.items():
            if state is _AS_SENT:
                self._as_known[number] = (
                    self._state(self.values[number]) if is_watched else _UNKNOWN
                )

    def _new_number(self, value: Any) -> int:
        if not (type(value) in _CHANGEABLE or _is_changeable(value)):
            return 0
        self._count += 1
        return self._count

    def keep_only(self, numbers: Collection[int]) -> None:
        for number in self.values.keys() - numbers:
            self._drop(number)

    def unchanged_number(self, value: Any) -> int:
        number = self._number(value)
        return number if number and not self._has_changed(number) else 0


def _is_changeable(value: Any) -> bool:
    is_listed = issubclass(type(value), _CHANGEABLE) or address_of(type(value)) in BY_ADDRESS
    return is_listed and is_copied_exactly(value)
