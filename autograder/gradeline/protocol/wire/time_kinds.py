"""Dates, durations, time zones and frequencies, of the standard library and of pandas."""

import datetime as dt
import functools
import re
import zoneinfo
from typing import Any

import numpy as np
import pandas as pd
from pandas.tseries.frequencies import to_offset

from gradeline.protocol.wire.kind import Kind, require

_FREQUENCY = re.compile(r"-?\d{0,9}[A-Za-z]{1,4}(-[A-Z0-9]{1,4}){0,3}")
_FIRST_DAY, _LAST_DAY = np.datetime64(dt.date.min), np.datetime64(dt.date.max)

Zone = dt.tzinfo | None


@functools.cache
def _zone_names() -> set[str]:
    return zoneinfo.available_timezones()


def zone_name(zone: Any) -> str | None:
    """Its name in the time zone database, whether it is from zoneinfo, pytz or dateutil."""
    path = getattr(zone, "_filename", "").rpartition("zoneinfo/")[2]
    name = getattr(zone, "key", None) or getattr(zone, "zone", None) or path
    return name if name and name in _zone_names() else None


def _split_zone(zone: dt.tzinfo) -> tuple[Any, ...]:
    if name := zone_name(zone):
        return name, isinstance(zone, zoneinfo.ZoneInfo)
    raise ValueError("a zone without a name")


def _zone(name: str, is_zoneinfo: bool) -> Any:
    """Any other becomes what this version of pandas makes of the name: pytz's, before pandas 3."""
    require(name in _zone_names())
    return zoneinfo.ZoneInfo(name) if is_zoneinfo else pd.DatetimeTZDtype(tz=name).tz


def _split_offset(zone: dt.timezone) -> tuple[Any, ...]:
    offset, name = zone.utcoffset(None), zone.tzname(None)
    return offset, None if name == dt.timezone(offset).tzname(None) else name


def portable(zone: Zone) -> Zone:
    """pandas counts from UTC, so with a stand-in for an odd zone the instants stay the same."""
    if zone is None or isinstance(zone, dt.timezone) or zone_name(zone):
        return zone
    return dt.timezone(zone.utcoffset(None) or dt.timedelta())


def _split_time(moment: dt.time | dt.datetime) -> tuple[Any, ...]:
    zone, offset = moment.tzinfo, moment.utcoffset()
    if not (isinstance(zone, zoneinfo.ZoneInfo) and zone_name(zone)):
        zone = None if offset is None else dt.timezone(offset, moment.tzname() or "")
    base: Any = dt.datetime if isinstance(moment, dt.datetime) else dt.time
    return base.isoformat(moment.replace(tzinfo=None)), zone, moment.fold


def _time_kind(tag: str, base: Any) -> Kind:
    def build(text: str, zone: Zone, fold: int) -> Any:
        return base.fromisoformat(text).replace(tzinfo=zone, fold=fold)

    return Kind(tag, (base,), _split_time, (str, Zone, int), build)


def in_zone(times: Any, utc: Any, zone: Zone) -> Any:
    """`times` is a Timestamp or an array of them, and `utc` is the same in NumPy's form."""
    if zone is None:
        return times
    days = utc.astype("M8[D]")
    require(not np.any((days <= _FIRST_DAY) | (days >= _LAST_DAY)))  # zones know no other years
    return times.tz_localize("UTC").tz_convert(zone)


def frequency(text: str) -> Any:
    require(_FREQUENCY.fullmatch(text))
    return text


def frequency_text(offset: Any) -> str | None:
    """None for what text cannot describe, such as business days with a list of holidays."""
    is_named = offset is not None and _FREQUENCY.fullmatch(offset.freqstr)
    return offset.freqstr if is_named and to_offset(offset.freqstr) == offset else None


KINDS = (
    Kind("date", (dt.date,), lambda day: [day.isoformat()], (str,), dt.date.fromisoformat),
    _time_kind("time", dt.time),
    _time_kind("datetime", dt.datetime),
    Kind(
        "timedelta",
        (dt.timedelta,),
        lambda span: (span.days, span.seconds, span.microseconds),
        (int, int, int),
        dt.timedelta,
    ),
    Kind(
        "utc offset",
        (dt.timezone,),
        _split_offset,
        (dt.timedelta, str | None),
        lambda offset, name: dt.timezone(offset) if name is None else dt.timezone(offset, name),
    ),
    Kind("zone", (dt.tzinfo,), _split_zone, (str, bool), _zone, lambda *_: 50),
    Kind("NaT", (type(pd.NaT),), lambda _: (), (), lambda: pd.NaT, always_builds=True),
    Kind(
        "Timestamp",
        (pd.Timestamp,),
        lambda moment: (moment.to_datetime64(), portable(moment.tz)),
        (np.datetime64, Zone),
        lambda utc, zone: in_zone(pd.Timestamp(utc), utc, zone),
        lambda *_: 20,
    ),
    Kind(
        "Timedelta",
        (pd.Timedelta,),
        lambda span: [span.to_timedelta64()],
        (np.timedelta64,),
        pd.Timedelta,
    ),
    Kind(
        "Period",
        (pd.Period,),
        lambda period: (period.ordinal, period.freqstr),
        (int, str),
        lambda ordinal, text: pd.Period(ordinal=ordinal, freq=frequency(text)),
        lambda *_: 50,
    ),
    Kind(
        "frequency",
        (pd.offsets.BaseOffset,),
        lambda offset: [frequency(frequency_text(offset) or "")],
        (str,),
        lambda text: to_offset(frequency(text)),
        lambda _: 100,
    ),
)
