"""The time that one submission may take, and how it is shared out."""

import math
import time
from collections import defaultdict
from collections.abc import Hashable


class Stopped(Exception):
    """The worker is gone. The message completes "Your code ..." and holds no student data."""


class TimedOut(Stopped):
    """One call or statement took too long."""


class OverBudget(TimedOut):
    """All the calls of one exercise, or all the statements of one load, took too long."""


class Budget:
    """Each exercise and each load has an account, which may use no more than it leaves.

    So one that is slow costs no other its points, and the submission still ends in time.
    """

    def __init__(self, seconds: float = math.inf, clock_seconds: float = math.inf) -> None:
        self.account: Hashable = None
        self._left = seconds
        self._used: defaultdict[Hashable, float] = defaultdict(float)
        self._deadline = time.monotonic() + clock_seconds

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def charge(self, seconds: float) -> None:
        self._left -= seconds
        self._used[self.account] += seconds
        if self.is_late:
            raise OverBudget("was still running when the time for grading was used up")
        if self._used[self.account] > self._left:
            raise OverBudget("used up its share of the time for grading")
