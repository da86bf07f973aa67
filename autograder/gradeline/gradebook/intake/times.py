"""Times as people and systems write them, and what being late costs."""

import re
import unicodedata
from datetime import datetime, time, timedelta, timezone, tzinfo
from typing import NamedTuple
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from gradeline.core.policy import LatePolicy
from gradeline.gradebook.intake.dates import possible_dates, read_words

NO_TIME = "No time is known. Give it in a roster's submitted column."

_EXAMPLE = "Write it as 2027-02-10 23:59."
_LACKS = "lacks a part of the date or the time"
_VAGUE = "has words that differ in meaning between languages"
_LONGEST = 120  # characters
_COMPACT = re.compile(r"^(20\d\d)(\d\d)(\d\d)(?:[T ]?(\d\d)(\d\d)(\d\d)?)?(?!\d)")
_HALF = r"\s*(?P<half>[ap])\.? ?m\b\.?"
_CLOCKS = [
    re.compile(rf"(?<!\d){clock}(?!\d)(?:{_HALF})?", re.IGNORECASE)
    for clock in (
        r"(?P<h>\d\d?):(?P<m>\d\d)(?::(?P<s>\d\d(?:[.,]\d+)?))?",
        r"(?P<h>\d\d?) ?[h時时시] ?(?P<m>\d\d)[分분]?(?P<s>)",
        r"(?<=\s)(?P<h>\d\d?)\.(?P<m>\d\d)(?P<s>)(?!\.)",
        r"(?P<h>\d\d?)(?P<m>)(?P<s>)(?=\s*[ap]\.? ?m\b)",
    )
]
_OFFSET = re.compile(r"\s*(?:GMT|UTC)? ?([+-])(\d\d?):?(\d\d)?(?![\d/-])(?: \([^()]*\))?", re.I)
_UTC = re.compile(r"(?<![^\W\d])(?:Z|UTC|GMT)\b", re.IGNORECASE)
_ZONE_NAME = re.compile(r"\b[A-Z][a-z]+(?:/[A-Z][\w+-]+)+")
_ZONE_LETTERS = re.compile(r"\W*([A-Z]{1,4}T)\W*", re.IGNORECASE)


def parse_time(text: str, *, whole_day: bool = False) -> datetime:
    """With `whole_day`, a date alone means its end. Raises ValueError, and never guesses."""
    try:
        if len(text) > _LONGEST:
            raise ValueError("is not a date and time")
        return _parse(unicodedata.normalize("NFKC", text).replace("−", "-").strip(), whole_day)
    except ValueError as error:
        raise ValueError(f"{text[:_LONGEST]} {error}. {_EXAMPLE}") from error


def _parse(text: str, whole_day: bool) -> datetime:
    text = _COMPACT.sub(_spelled_out, text)
    if re.fullmatch(r"\d+([.,]\d+)?", text):
        raise ValueError("is a number, not a date")
    clock = next(filter(None, (form.search(text) for form in _CLOCKS)), None)
    before, after = (text[: clock.start()], text[clock.end() :]) if clock else ("", text)
    zone, after = _zone(after, follows_clock=bool(clock))
    rest = f"{before} {after}"
    meanings = read_words(rest)
    readings = {(day, m.afternoon) for m in meanings for day in possible_dates(rest, m.month)}
    if len(readings) > 1:
        raise ValueError("could have the day or the month first" if len(meanings) == 1 else _VAGUE)
    if not readings:
        short = meanings and len(re.findall(r"\d+", rest)) < (2 if meanings.pop().month else 3)
        raise ValueError(_LACKS if short else "is not a date and time")
    day, afternoon = readings.pop()
    if not (clock or whole_day):
        raise ValueError(_LACKS)
    since_midnight = _clock(clock, afternoon) if clock else timedelta(days=1, seconds=-1)
    moment = datetime.combine(day, time(), zone) + since_midnight
    if zone and len(_instants(moment, zone)) != 1:
        raise ValueError("is skipped or repeated when the clocks change")
    return moment


def _spelled_out(compact: re.Match[str]) -> str:
    clock = filter(None, compact.groups()[3:])
    return f"{'-'.join(compact.groups()[:3])} {':'.join(clock)}"


def _clock(clock: re.Match[str], afternoon: int | None) -> timedelta:
    hour, minute = int(clock["h"]), int(clock["m"] or 0)
    second = float((clock["s"] or "0").replace(",", "."))
    if clock["half"]:
        afternoon = clock["half"].lower() == "p"
    too_high = (hour, minute, second) > (24, 0, 0) or minute > 59 or second >= 60
    if too_high or (afternoon == 0 and hour > 12) or (afternoon and hour in (0, 24)):
        raise ValueError("is not a date and time")
    if afternoon is not None:
        hour = hour % 12 + 12 * afternoon
    return timedelta(hours=hour, minutes=minute, seconds=second)


def _zone(text: str, *, follows_clock: bool) -> tuple[tzinfo | None, str]:
    """The zone that the text names, and the text without it. GMT+2 is two hours ahead of UTC."""
    if named := _ZONE_NAME.search(text):
        try:
            return ZoneInfo(named[0]), text.replace(named[0], " ")
        except (ZoneInfoNotFoundError, OSError) as error:
            raise ValueError("names an unknown time zone") from error
    if follows_clock and (offset := _OFFSET.match(text)):
        hours, minutes = int(offset[2]), int(offset[3] or 0)
        if hours > 14 or minutes > 59:
            raise ValueError("names an unknown time zone")
        ahead = timedelta(hours=hours, minutes=minutes)
        return timezone(ahead if offset[1] == "+" else -ahead), text[offset.end() :]
    if _UTC.search(text):
        return timezone.utc, _UTC.sub(" ", text)
    if letters := _ZONE_LETTERS.fullmatch(text):
        raise ValueError(f"is not a date and time in a known zone: {letters[1]} can mean several")
    return None, text


class Lateness(NamedTuple):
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
    given = [moment for moment in (policy.due, extension) if moment]
    if not given:
        return Lateness(None, "The late policy has no due time. Set late.due in assignment.toml.")
    zone = policy.zone or given[0].tzinfo or given[-1].tzinfo
    if zone is None and submitted.tzinfo:
        return Lateness(None, "The due time has no zone. Set late.timezone in assignment.toml.")
    moments = [*given, submitted]
    readings = [_instants(moment, zone or timezone.utc) for moment in moments]
    if [] in readings:
        skipped = f"{moments[readings.index([])]:%Y-%m-%d %H:%M}"
        return Lateness(None, f"{skipped} does not exist in {zone}: the clocks skip it. Fix it.")
    first_due, dues, arrivals = readings[0][0], readings[-2], readings[-1]
    # An LMS leaves out the seconds of the class's own due time.
    if first_due - dues[-1] >= timedelta(minutes=1):
        dates = f"{extension:%Y-%m-%d %H:%M}, is before the due time, {policy.due:%Y-%m-%d %H:%M}"
        return Lateness(None, f"Their extension, {dates}. Fix it in the roster.")
    percents = {
        policy.percent(arrival, max(due, first_due)) for arrival in arrivals for due in dues
    }
    if len(percents) > 1:
        twice = f"{submitted if len(arrivals) > 1 else given[-1]:%Y-%m-%d %H:%M}"
        advice = "Write it with its offset, as in 2027-11-07 01:30 -05:00."
        return Lateness(None, f"{twice} comes twice in {zone}, as the clocks go back. {advice}")
    return Lateness(percents.pop())


def _instants(moment: datetime, zone: tzinfo) -> list[datetime]:
    """What a time can mean, in UTC: nothing if the clocks skip it, and two if they repeat it."""
    local = moment.replace(tzinfo=moment.tzinfo or zone)
    first, second = (local.replace(fold=fold).astimezone(timezone.utc) for fold in (0, 1))
    return [] if first > second else sorted({first, second})
