"""The checks that students can run. Inputs are small enough to follow by hand."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from suite_helpers import (
    EXACT,
    as_names,
    assert_cleaned,
    assert_known_columns,
    assert_leaks,
    assert_prepared,
    assert_ranked,
    assert_same_marks,
    assert_split,
    showing,
)

from gradeline import as_number, assert_close, assert_unchanged, exercise, fail, is_close

nan = np.nan


def table(**columns):
    """With row labels that are not positions."""
    made = pd.DataFrame(columns)
    return made.set_axis(np.roll(np.arange(len(made)), 2) * 2)


AMOUNTS = [
    ["42", "$75", "1,250,300.75", "-$8.25"],
    ["130K", "2.5M", "7k", " 1.25K "],
    ["0", 7.5, -12, 0, np.int64(40)],
]
# If a value is lost but its twin is read, the one difference between them is the cause.
TWINS = {
    "$75": {"75": "dollar_sign"},
    "1,250,300.75": {"1250300.75": "commas", "1,250,300": "decimals"},
    "-$8.25": {"$8.25": "loses_minus"},
    "130K": {"130": "letters"},
    "2.5M": {"2.5K": "letters", "2M": "decimals"},
    "7k": {"7K": "small_letters"},
    " 1.25K ": {" 1.25K": "spaces"},
    "0": {"1": "zero_as_gap"},
    0: {1: "zero_as_gap"},
    7.5: {"7.5": "text_only"},
    -12: {"-12": "text_only"},
    40: {40.0: "python_numbers_only"},
}


def why_lost(student, value):
    for twin, mistake in TWINS.get(value, {}).items():
        with suppress(AssertionError):
            if not np.isnan(as_number(student.parse_amount(twin))):
                return mistake
    return None


@exercise("parse_amount", points=3)
@pytest.mark.parametrize("amounts", AMOUNTS)
def test_parse_amount(student, reference, amounts):
    """Reads signs, commas and letters, and keeps numbers as they are."""
    for value in amounts:
        result, expected = as_number(student.parse_amount(value)), reference.parse_amount(value)
        if np.isnan(result):
            fail(
                f"{value!r} is the amount {expected:,}, not a gap.",
                mistake=why_lost(student, value),
            )
        if expected and is_close(result, -expected):
            fail("The result has the wrong sign.", mistake="loses_minus" if expected < 0 else None)
        if value in ("130K", "2.5M") and result > 0 and not is_close(result, expected):
            is_scaled = np.isclose(result / float(value[:-1]), 10.0 ** np.arange(1, 10)).any()
            mistake = "other_factor" if is_scaled else None
            fail(f"{value!r} should give {expected:,.0f}.", mistake=mistake)
        assert_close(result, expected, rtol=EXACT)


def assert_no_amounts(student, values):
    for value in values:
        result = student.parse_amount(value)
        if not (pd.api.types.is_scalar(result) and is_close(result, nan)):
            text = "gives_text_back" if isinstance(result, str) else None
            mistake = "gap_as_zero" if is_close(result, 0) else text
            if value == "3 or 4" and any(is_close(result, digits) for digits in (3, 4, 34)):
                mistake = "keeps_any_digits"
            fail("The result should be np.nan.", mistake=mistake)


@exercise("parse_amount", points=2.5)
def test_other_text(student):
    """Gives nan for text that is not an amount."""
    assert_no_amounts(student, ["n/a", "unknown", "", "3 or 4", "ask"])


@exercise("parse_amount", points=0.5)
def test_gaps(student):
    """Gives nan for a gap."""
    assert_no_amounts(student, [nan, None])


REPORTS = [
    (
        table(
            shop=["B", "A", "B", "A", "A", "C", "B", "C"],
            week=[1, 1, 2, 1, 2, 1, 2, 2],
            sold=[5, 70, 8, 7, 8, 0, nan, nan],
        ),
        ["shop", "week"],
        "sold",
    ),
    (
        table(day=[3, 1, 3, 2, 3, 4], rain=[1.5, 0, 2.5, nan, 4, 6], wind=[2, nan, 3, 5, nan, 7]),
        ["day"],
        "rain",
    ),
    (table(sold=[4, 9, 6, nan, 9, 2], till=[8, 5, 8, 3, 5, 1]), ["till"], "sold"),
]


@exercise("clean_table", points=4.5)
@pytest.mark.parametrize("report", REPORTS)
def test_clean_table(student, reference, report):
    """Leaves out rows without a target, then keeps the last row for each key."""
    with showing(data=report[0]):
        assert_cleaned(student, *report, reference.clean_table(*report))


# Values lie just inside, on and just outside the fences, so that each wrong rule marks others.
SAMPLES = [
    np.array([12.0, 31, 10, -9, 14, 22.5, 11, 16, 3, 15, 13, 24, 17, 1.5]),
    np.array([4, 14, 6, -2, 5, 8, 7, 15, -3]),
    np.array([2.0, nan, 3, 40, 5, 4, nan, 6, -1.5, nan, 10]),
    np.array([9, 1, 22, -8.5, 2, 15, 0, 8, 1]),
]


@exercise("find_outliers", points=4.8)
@pytest.mark.parametrize("values", SAMPLES)
def test_find_outliers(student, reference, values):
    """Marks the values beyond the fences, and no gaps."""
    result = assert_unchanged(student.find_outliers, values)
    assert_same_marks(result, reference.find_outliers(values))


SHOPS = table(
    staff=[3, 1, 4, 2, 6, 5, 4],
    town=list("ABABCCA"),
    sold=[10, 12, 15, 19, 24, 30, 55],
    price=[9.5, 9.0, 9.2, 8.0, 8.4, 7.0, 4.1],
    adverts=[100, 200, 900, 910, 920, 930, 940],
    floors=[2, 1, 2, 1, 1, 2, 1],
)
DAYS = table(
    station=[7, 7, 7, 7, 7, 7, 7],
    wind=[1.0, 1, 2, 3, 9, 4, 6],
    date=pd.date_range("2024-03-01", periods=7),
    cloud=[81, nan, 83, 84, nan, nan, 88],
    sun=[9.0, 1, 6, 7, 4, 0, 5],
    rain=[0.0, 9, 2, 3, 5, 14, 8],
)


@exercise("rank_features", points=5)
@pytest.mark.parametrize(("data", "target"), [(SHOPS, "sold"), (DAYS, "rain")])
def test_rank_features(student, reference, data, target):
    """Orders the numeric columns by the strength of their correlation."""
    with showing(data=data):
        assert_ranked(student, data, target, reference.rank_features(data, target))


ORDERS = table(
    cents=[300, 100, 900, 4000, 200, 70000],
    dollars=[3, 1, 9, 40, 2, 700],
    town=list("ABABCC"),
    size_class=[2, 0, 3, 4, 1, 5],
    budget_left=[997, 999, 991, 960, 998, 300],
    items=[2, 1, 4, 6, 3, 5],
    till=[1, 1, 1, 1, 1, 1],
    hour=[9, 14, 11, 16, 12, 10],
)


@exercise("find_leaks", points=4)
@pytest.mark.parametrize("threshold", [0.97, 0.8])
def test_find_leaks(student, reference, threshold):
    """Lists the columns that put the rows in nearly the target's order, or its reverse."""
    expected = reference.find_leaks(ORDERS, "dollars", threshold)
    with showing(data=ORDERS):
        assert_leaks(student, ORDERS, "dollars", threshold, expected)


@exercise("leaky_columns", points=0)
def test_leaky_columns(student):
    """Is a list of names from the statement's table. Grading checks which ones."""
    names = as_names(student.leaky_columns, "total_units")
    if not names:
        fail("The list is empty.")
    assert_known_columns(names)


def dated(days):
    dates = pd.Timestamp("2023-12-20") + pd.to_timedelta(days, unit="D")
    return table(row=range(len(days)), day=dates, sold=[nan, *np.arange(1, len(days)) * 1.5])


@exercise("split_by_time", points=5)
@pytest.mark.parametrize(
    ("data", "periods"),
    [(dated([21, 35, 35, 7, 21, 35, 0, 3, 14]), 2), (dated([40, 9, 2, 31, 40, 5, 16, 31, 1]), 3)],
)
def test_split_by_time(student, reference, data, periods):
    """Holds out every row of the latest dates."""
    with showing(data=data):
        assert_split(
            student, data, "day", periods, reference.split_by_time(data, "day", periods)[1]
        )


SPLITS = [
    (
        table(wind=[1, nan, 2, 7, 12], cloud=[30, 80, nan, nan, 40]),
        table(wind=[nan, 10, 20], cloud=[90, nan, 100]),
    ),
    (
        table(staff=[2, 9, 4], floors=[3, 3, 3], tax=[0.1, 0.1, 0.1]),
        table(staff=[nan, 6], floors=[3, 5], tax=[0.1, 0.2]),
    ),
]


@exercise("prepare", points=6)
@pytest.mark.parametrize(("train", "test"), SPLITS)
def test_prepare(student, reference, train, test):
    """Fills and standardises both tables with what it learns from the training rows."""
    with showing(train=train, test=test):
        assert_prepared(student, train, test, reference.prepare(train, test))
