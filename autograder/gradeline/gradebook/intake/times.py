"""Times as people and systems write them, and what being late costs."""

import re
from dataclasses import dataclass
from datetime import datetime, timezone, tzinfo
from zoneinfo import ZoneInfo

from gradeline.core.policy import LatePolicy

NO_TIME = "No time is known. Give it in a roster's submitted column."

_EXAMPLE = "Write it as 2027-02-10 23:59."


def parse_time(text: str, *, whole_day: bool = False) -> datetime:
    """With `whole_day`, a date alone means its end. Raises ValueError, and never guesses."""
    from dateutil import parser

    if slashed := re.search(r"(?<![\d/:-])(\d\d?)[/-](\d\d?)[/-]\d+", text):
        first, second = int(slashed[1]), int(slashed[2])
        if first != second and max(first, second) <= 12:
            raise ValueError(f"{text} could have the day or the month first. {_EXAMPLE}")
    dotted = bool(re.search(r"(?<![\d.])\d\d?\.\d\d?\.\d+", text))
    try:
        # What the text leaves out differs between the two readings.
        early, late = (
            parser.parse(text, default=default, dayfirst=dotted, tzinfos=_zone)
            for default in (datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 23))
        )
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{text} is not a date and time. {_EXAMPLE}") from error
    if early.date() != late.date() or (early != late and not whole_day):
        raise ValueError(f"{text} lacks a part of the date or the time. {_EXAMPLE}")
    return early if early == late else late.replace(minute=59, second=59)


def _zone(name: str | None, offset: int | None) -> int | None:
    if name and offset is None:
        raise ValueError(f"{name} names more than one time zone.")
    return offset


@dataclass(frozen=True)
class Lateness:
    percent: float | None = 0  # None when it cannot be worked out
    reason: str = ""  # what is missing, and what to do


def lateness(
    policy: LatePolicy | None,
    submitted: datetime | None,
    flagged: bool | None,
    extension: datetime | None,
) -> Lateness:
    if policy is None or (submitted is None and flagged is False):
        return Lateness()
    if submitted is None and flagged is None:
        return Lateness(None, NO_TIME)
    if submitted is None:
        return Lateness(None, "Flagged late, with no time. Put it in a roster's submitted column.")
    due = extension or policy.due
    if due is None:
        return Lateness(None, "The late policy has no due time. Set late.due in assignment.toml.")
    if due.tzinfo is None and submitted.tzinfo is None and not policy.timezone:
        return Lateness(policy.percent(submitted, due))
    zone = (
        ZoneInfo(policy.timezone) if policy.timezone else (policy.due or due).tzinfo or due.tzinfo
    )
    if zone is None:
        return Lateness(None, "The due time has no zone. Set late.timezone in assignment.toml.")
    return Lateness(policy.percent(_utc(submitted, zone), _utc(due, zone)))


def _utc(time: datetime, zone: tzinfo) -> datetime:
    return time.replace(tzinfo=time.tzinfo or zone).astimezone(timezone.utc)
