"""The late penalty, as it applies both locally and on Gradescope."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta


@dataclass(frozen=True)
class LatePolicy:
    percent_per_day: float
    grace_minutes: float = 0
    max_percent: float = 100
    due: datetime | None = None  # Gradescope supplies each student's own date instead
    timezone: str | None = None  # of times that carry no offset

    def percent(self, submitted: datetime, due: datetime) -> float:
        """Past the grace period, each day begun since the due time counts."""
        late = submitted - due
        if late <= timedelta(minutes=self.grace_minutes):
            return 0
        return min(self.max_percent, self.percent_per_day * math.ceil(late / timedelta(days=1)))
