"""The rules that turn points into a grade, both locally and on Gradescope."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from gradeline.core.points import add_points

_ROUNDING = 1e-5  # that three thirds may lack, once each has five decimals


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float
    grace_minutes: float = 0
    max_percent: float = 100
    due: datetime | None = None  # Gradescope supplies each student's own date instead
    timezone: str | None = None  # of times that carry no offset, and of the calendar

    @property
    def zone(self) -> tzinfo | None:
        return ZoneInfo(self.timezone) if self.timezone else None

    def percent(self, submitted: datetime, due: datetime) -> float:
        """Past the grace period, each day begun since the due time counts. Both carry a zone.

        A day ends when the clock next shows the due time, so one may have 23 or 25 hours.
        """
        submitted = submitted.astimezone(timezone.utc)
        late = submitted - due.astimezone(timezone.utc)
        if late <= timedelta(minutes=self.grace_minutes):
            return 0
        local_due = due.astimezone(self.zone or due.tzinfo)
        days = max(1, late.days)
        while submitted > local_due + timedelta(days=days):
            days += 1
        return min(self.max_percent, self.percent_per_day * days)


@dataclass(frozen=True)
class Scale:
    """Otter's `points_possible` and `score_threshold`. They leave staff's marks alone."""

    possible: float  # that the tests give
    out_of: float
    threshold: float | None = None  # the share that earns everything; less earns nothing

    def __call__(self, earned: float) -> float:
        share = earned / self.possible if self.possible else 0
        if self.threshold is not None:
            share = share >= self.threshold - _ROUNDING
        return round(share * self.out_of, 3)  # scaling also enlarges what rounding has lost


def scaled(autograded: Iterable[float], scale: Scale | None) -> float:
    earned = add_points(autograded)
    return scale(earned) if scale else earned
