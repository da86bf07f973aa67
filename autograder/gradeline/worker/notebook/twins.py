"""A value that can change has a copy in the tester, its twin. This is the notebook's side."""

from collections import deque
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from gradeline.protocol.wire.course_kinds import BY_ADDRESS
from gradeline.protocol.wire.handles import address_of
from gradeline.worker.calls import fingerprint
from gradeline.worker.notebook.updating import update

_CHANGEABLE = (list, dict, set, deque, bytearray, np.ndarray, pd.DataFrame, pd.Series)


class Twins:
    """The tester numbers its own values below zero."""

    def __init__(self) -> None:
        self.values: dict[int, Any] = {}
        self._as_known: dict[int, object] = {}
        self._count = 0

    def keep_only(self, numbers: Collection[int]) -> None:
        for number in self.values.keys() - numbers:
            del self.values[number], self._as_known[number]

    def receive(self, number: int, value: Any) -> None:
        if number not in self.values or not update(self.values[number], value):
            self.values[number] = value
        self._as_known[number] = fingerprint(self.values[number])

    def number_of(self, value: Any) -> int:
        """Zero for a value that needs no twin."""
        number = next((n for n, one in self.values.items() if one is value), 0)
        kind = type(value)
        if not number and (issubclass(kind, _CHANGEABLE) or address_of(kind) in BY_ADDRESS):
            self._count = number = self._count + 1
            self.receive(number, value)
        return number

    def changes(self, numbers: Collection[int]) -> tuple[tuple[int, Any], ...]:
        changed = []
        for number in self.values.keys() & numbers:
            if (now := fingerprint(self.values[number])) != self._as_known[number]:
                self._as_known[number] = now
                changed.append((number, self.values[number]))
        return tuple(changed)
