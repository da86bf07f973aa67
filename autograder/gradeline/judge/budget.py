"""The time that one submission may take, and how it is shared out."""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Hashable

# A call of our version of a function passes through three processes, which is no student's doing.
_RELAY_SECONDS = 0.001  # over twice what that takes
_FREE_RELAYS = 50_000  # for each account
_MOST_CREDIT = 0.5  # a process is charged in steps of a tenth of a second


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
        self._relays: Counter[Hashable] = Counter()
        self._credit = 0.0
        self._deadline = time.monotonic() + clock_seconds

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def allow_for_relay(self) -> float:
        """Gives the seconds that it adds."""
        self._relays[self.account] += 1
        seconds = _RELAY_SECONDS if self._relays[self.account] <= _FREE_RELAYS else 0
        self._credit = min(self._credit + seconds, _MOST_CREDIT)
        return seconds

    def charge(self, seconds: float) -> float:
        """Gives the part that counts against the student."""
        seconds, self._credit = max(seconds - self._credit, 0), max(self._credit - seconds, 0)
        self._left -= seconds
        self._used[self.account] += seconds
        if self.is_late:
            raise OverBudget("was still running when the time for grading was used up")
        if self._used[self.account] > self._left:
            raise OverBudget("used up its share of the time for grading")
        return seconds
