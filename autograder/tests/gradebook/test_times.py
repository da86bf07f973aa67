"""Times as they are written, and days late by the calendar."""

from datetime import datetime

import pytest

from gradeline.core.policy import LatePolicy
from gradeline.core.results import Result
from gradeline.gradebook.intake.times import lateness, parse_time
from gradeline.gradescope.metadata import Metadata
from gradeline.gradescope.policies import with_lateness

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    "text",
    [
        "2027-02-03 13:15",
        "2027-02-03T13:15:00",
        "20270203T131500",
        "2027/02/03 1:15 pm",
        "3.2.2027 13:15",
        "3. 2. 2027 13:15",
        "03.02.27, 13.15",
        "3 Feb 2027 13:15",
        "03-Feb-27 13:15",
        "February 3rd, 2027 at 1:15\u202fPM",
        "1:15pm on Wed 3 Feb 2027",
        "Wed Feb  3 13:15:00 2027",
        "Mittwoch, 3. Februar 2027, 13:15 Uhr",
        "mercredi 3 février 2027 à 13h15",
        "miércoles, 3 de febrero de 2027, 1:15 p. m.",
        "quarta-feira, 3 fev. 2027, 13:15",
        "среда, 3 февраля 2027, 13:15",
        "środa, 3 lutego 2027, 13:15",
        "keskiviikkona 3. helmikuuta 2027, 13.15",
        "2027. február 3., szerda, 13:15",
        "3 Şubat 2027, Çarşamba, 1:15 ÖS",
        "الأربعاء، ٣ فبراير ٢٠٢٧، 1:15 م",
        "2027年 02月 3日(水曜日) 13:15",
        "2027年2月3日星期三 下午1:15",
        "2027년 2월 3일 오후 1:15",
    ],
)
def test_spellings_of_one_time(text):
    assert parse_time(text).isoformat() == "2027-02-03T13:15:00"


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("2027/02/11 7:30:00 AM GMT+2", "2027-02-11T07:30:00+02:00"),
        ("2027-02-11 7:30 UTC−03:30", "2027-02-11T07:30:00-03:30"),
        ("2027-02-11 07:30:00 -0800", "2027-02-11T07:30:00-08:00"),
        ("Thu Feb 11 2027 07:30:00 GMT-0600 (Central Time)", "2027-02-11T07:30:00-06:00"),
        ("2027-02-11 07:30:09.120000000 Z", "2027-02-11T07:30:09.120000+00:00"),
        ("2027-07-11 07:30 Europe/Prague", "2027-07-11T07:30:00+02:00"),
        ("13/02/2027 12:05 AM", "2027-02-13T00:05:00"),
        ("2/13/27 11pm", "2027-02-13T23:00:00"),
        ("2027-02-13", "2027-02-13T23:59:59"),
        ("13 Feb 2027 24:00", "2027-02-14T00:00:00"),
        ("mar, 9 feb 2027, 10:00", "2027-02-09T10:00:00"),
    ],
)
def test_zones_and_orders(text, meant):
    assert parse_time(text, whole_day=True).isoformat() == meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("02/03/2027 10:00", "the day or the month first"),
        ("11 2 2027 10:00", "the day or the month first"),
        ("25/02/27 10:00", "the day or the month first"),
        ("3 listopada 2027 10:00", "between languages"),
        ("Feb 12 10:00", "lacks a part"),
        ("2027-02-12", "lacks a part"),
        ("2027-02-12 10:00 CST", "CST can mean several"),
        ("2027-02-12 10:00 PT", "PT can mean several"),
        ("2027-02-12 10:00 Eastern", "not a date"),
        ("2027-02-12 10:00 Mars/Olympus", "unknown time zone"),
        ("2027-03-14 02:30 America/Chicago", "when the clocks change"),
        ("2027-02-30 10:00", "not a date"),
        ("2027-02-12 13:00 AM", "not a date"),
        ("2027-02-12 10:00 + 2 days", "not a date"),
        ("46431.4", "a number, not a date"),
        ("9" * 10_000, "not a date"),
    ],
    ids=lambda text: text[:30],
)
def test_a_time_that_is_unclear_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        parse_time(text)


def late(due, submitted, extension=None, **policy):
    policy = LatePolicy(10, due=parse_time(due), timezone="America/Chicago", **policy)
    return lateness(policy, parse_time(submitted), None, extension and parse_time(extension))


@pytest.mark.parametrize(
    ("due", "submitted", "percent"),
    [
        ("2027-11-06 23:59", "2027-11-07 23:30", 10),  # a day of 25 hours
        ("2027-11-06 23:59", "2027-11-08 05:30 UTC", 10),
        ("2027-11-06 23:59", "2027-11-08 00:00", 20),
        ("2027-11-06 23:59", "2027-11-07 01:30", 10),  # twice, and late either way
        ("2027-03-13 23:59", "2027-03-14 23:59", 10),  # a day of 23 hours
        ("2027-03-13 23:59", "2027-03-15 00:30", 20),
        ("2027-02-10 23:59", "2027-02-11 07:30 GMT+2", 0),
    ],
)
def test_days_go_by_the_calendar(due, submitted, percent):
    assert late(due, submitted).percent == percent


@pytest.mark.parametrize(
    ("times", "reason"),
    [
        (("2027-03-13 23:59", "2027-03-14 02:30"), "2027-03-14 02:30 does not exist"),
        (("2027-11-07 01:45 -05:00", "2027-11-07 01:30"), "2027-11-07 01:30 comes twice"),
        (("2027-02-10 23:59", "2027-02-10 12:00", "2026-02-13 12:00"), "before the due time"),
    ],
)
def test_lateness_in_doubt_waits(times, reason):
    assert late(*times).percent is None
    assert reason in late(*times).reason


def test_the_due_time_without_its_seconds_is_no_early_extension():
    assert late("2027-02-10 23:59:59", "2027-02-10 23:59:30", "2027-02-10 23:59").percent == 0


def test_an_unknown_time_waits_only_under_a_policy():
    assert lateness(LatePolicy(10), None, None, None).percent is None
    assert lateness(LatePolicy(10), None, False, None).percent == 0
    assert lateness(None, None, None, None).percent == 0


@pytest.mark.parametrize("zone", [None, "America/Los_Angeles"])
@pytest.mark.parametrize(("submitted", "percent"), [("07T23:30", 10), ("08T00:00", 20)])
def test_gradescope_counts_a_day_of_25_hours_as_one(zone, submitted, percent):
    times = (f"2027-11-{submitted}-08:00", "2027-11-06T23:59-07:00")
    policy = LatePolicy(10, timezone=zone)
    result = with_lateness(Result(), policy, Metadata(*map(datetime.fromisoformat, times)))
    assert result.late_percent == percent
