import datetime as dt
import enum
from collections import deque, namedtuple
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from ordinary_values import SALES, VALUES, as_received

from gradeline import as_array, as_number, assert_close, is_close, unpack
from gradeline.judge.comparing.compare import Failure
from gradeline.judge.comparing.display import kind_of, show

pytestmark = pytest.mark.quick

GAPS = pd.DataFrame({"a": [1.0, np.nan], "b": ["x", None]})


@pytest.mark.parametrize(
    ("actual", "expected"),
    [
        *((value, 2.0) for value in [2, np.float32(2), np.array(2), np.array([[2.0]])]),
        *((value, 2.0) for value in [Fraction(2), Decimal(2), pd.Series([2]), np.longdouble(2)]),
        (0.7 + 1e-16, 0.7),
        (np.bool_(True), True),
        *(
            (v, np.array([1.0, 2.0]))
            for v in [(1, 2), range(1, 3), deque([1, 2]), pd.Index([1, 2])]
        ),
        (pd.Series([1, 2], index=[9, 3]), np.array([1.0, 2.0])),
        (pd.array([1, 2], dtype="Int64"), np.array([1.0, 2.0])),
        ([np.array([1.0]), np.array([2.0])], np.array([1.0, 2.0])),
        (namedtuple("Line", "m b")(1, 2), (1.0, 2.0)),
        (np.array([1, 2]), (1.0, 2.0)),
        (scipy.sparse.eye(2).tocsr(), np.eye(2)),
        (np.array([1.0, np.nan]), np.array([1.0, np.nan])),
        (GAPS.set_axis(np.array([0, 1], dtype="int32")), GAPS),
        (pd.to_datetime(["2020-01-02"]), pd.Series(pd.to_datetime(["2020-01-02"]))),
        (np.array([(1.0, np.nan)], "f8,f8"),) * 2,
        (["b", "a"], {"a", "b"}),
        (np.array(["a", "b"]), ["a", "b"]),
        ({1, 2}, {1.0, 2.0}),
        ({0.1 + 0.2, (0.1 + 0.2, "a"), (0.3, "b")}, {0.3, (0.3, "a"), (0.1 + 0.2, "b")}),
        ({0.1 + 0.2: "a"}, {0.3: "a"}),
        (0.1 + 0.2 + 1j, 0.3 + 1j),
        ([1, 2], np.array([1 + 0j, 2])),
        (1 / 3, Fraction(1, 3)),
        ([Decimal("0.5"), Fraction(1, 4)], [0.5, 0.25]),
        ({"a": 1, "b": 2}.values(), [1, 2]),
        (np.eye(2), scipy.sparse.eye(2).tocsc()),
        (pd.NA, np.nan),
        (np.array([], str), []),
        (pd.Series(["a", None], dtype=object), pd.Series(["a", np.nan])),
        ([None], pd.array([None], "string")),
        (["b", "a"], {"a": 1, "b": 2}.keys()),
        ([1, np.nan], pd.array([1, None])),
        (dt.date(2027, 1, 2), pd.Timestamp("2027-01-02")),
        (np.array(["2027-01-02"], "M8[ns]"), [dt.date(2027, 1, 2)]),
        (np.timedelta64(60, "m"), dt.timedelta(hours=1)),
        (["low", "high", "low", "low"], SALES["grade"]),
        ("a/b", Path("a/b")),
        ("int64", np.dtype("int64")),
    ],
)
def test_values_count_not_containers(actual, expected):
    assert is_close(as_received(actual), expected)


@pytest.mark.parametrize(
    ("actual", "expected", "symptom"),
    [
        (None, 2.0, "should be one number"),
        ("2.0", 2.0, "should be one number"),
        (True, 1.0, "should be one number"),
        (2 + 1j, 2.0, "should be one number"),
        (1e-9, 2e-9, "too small"),
        (10**400, 2.0, "not finite"),
        (np.ones((3, 1)), np.ones(3), "wrong shape"),
        ([[1], [1], [1]], np.ones(3), "wrong shape"),
        (1.0, np.ones(3), "should be an array"),
        ((n for n in [1]), np.ones(1), "should be an array"),
        (["1", "1"], np.ones(2), "numbers only"),
        (np.full(3, np.nan), np.ones(3), "not finite"),
        (np.ma.masked_all(3), np.ones(3), "not finite"),
        (np.array([2, 4, 8]), np.array([1, 2, 4]), "same factor"),
        (np.array([2, 3, 5]), np.array([1, 2, 4]), "same amount"),
        ({"A": 1}, {"a": 1}, "wrong keys"),
        (GAPS[["b", "a"]], GAPS, "wrong columns"),
        (GAPS.fillna({"a": 0}), GAPS, "wrong part"),
        ({"1"}, {1}, "wrong items"),
        ({1_000_001}, {1_000_000}, "wrong items"),
        ([1, 1], {1, 2}, "wrong items"),
        (0.3 - 1j, 0.3 + 1j, "is wrong"),
        (10**401, 10**400, "too large"),
        ([1, 10**401], [1, 10**400], "wrong part"),
        (np.timedelta64(2, "D"), 2, "should be one number"),
        (dt.date(2027, 1, 3), pd.Timestamp("2027-01-02"), "is wrong"),
        (pd.NA, "a", "is wrong"),
        (None, np.dtype(float), "is wrong"),
        (np.array([["a"], ["b"]]), ["a", "b"], "flat list"),
        (pd.Series({"a1": 2}), pd.Series({"b2": 2}), "wrong row labels"),
        (pd.Series([1, 2], ["a", "a"]), {"a": 2}, "wrong keys"),
        (VALUES["wide sparse"] * 2, VALUES["wide sparse"], "wrong values"),
        (VALUES["wide sparse"], np.eye(2), "wrong shape"),
    ],
)
def test_a_difference_is_described_without_numbers(actual, expected, symptom):
    with pytest.raises(Failure) as raised:
        assert_close(as_received(actual), expected)
    assert symptom in raised.value.symptom
    assert not any(character.isdigit() for character in raised.value.symptom)


@pytest.mark.parametrize("name", VALUES)
def test_the_solution_passes_against_itself_and_nothing_else_does(name):
    assert_close(as_received(VALUES[name]), VALUES[name], ordered=True)
    assert not is_close("something else", VALUES[name])
    assert not is_close(as_received(VALUES[name]), {"something": "else"})
    assert len(show(as_received(VALUES[name]))) < 400


LABELLED = {
    "named parts": pd.Series({"slope": 2.0, "intercept": 5.0}),
    "groups": SALES.groupby("rooms")["price"].sum(),
    "counts of numbers": pd.Series([0, 1, 1, 2, 2, 2]).value_counts(),
    "two keys": SALES.groupby(["town", "rooms"])["price"].sum(),
    "frame": SALES.groupby("town")[["rooms", "price"]].sum(),
    "dates": SALES.set_index("sold")["price"],
    "a gap among the labels": pd.Series([1, 2], ["a", None]),
    "bins": pd.cut(SALES["price"], 2).value_counts(),
}


@pytest.mark.parametrize("name", LABELLED)
def test_labelled_rows_are_matched_by_label(name):
    expected = LABELLED[name]
    reordered = as_received(expected.iloc[::-1])
    assert is_close(reordered, expected)
    assert not is_close(as_received(expected.set_axis(reordered.index)), expected)
    with pytest.raises(Failure, match="in the wrong order"):
        assert_close(reordered, expected, ordered=True)


def test_an_answer_without_labels_is_matched_by_position():
    expected = LABELLED["named parts"]
    for container in (list, np.array, pd.Series):
        assert is_close(container([2, 5]), expected)
        assert not is_close(container([5, 2]), expected)
    assert is_close({"intercept": 5, "slope": 2}, expected)


@pytest.mark.parametrize("table", [SALES, SALES["price"]], ids=["frame", "series"])
def test_row_numbers_do_not_count_but_the_order_of_their_rows_does(table):
    shuffled = table.iloc[[2, 0, 3, 1]]
    assert is_close(shuffled.reset_index(drop=True), shuffled)
    assert is_close(shuffled, shuffled.reset_index(drop=True))
    assert is_close(table.iloc[1:].reset_index(drop=True), table.iloc[1:])
    assert not is_close(table, shuffled)


def test_whole_numbers_that_may_be_labels_cannot_be_swapped():
    assert not is_close(pd.Series({2020: 1, 2019: 2}), pd.Series({2019: 1, 2020: 2}))
    assert is_close(pd.Series({2020: 1, 2019: 1}), pd.Series({2019: 1, 2020: 1}))


def test_a_column_called_count_is_no_result_of_value_counts():
    shuffled = pd.Series([5, 9, 7], [2, 0, 1], name="count")
    assert is_close(shuffled.reset_index(drop=True), shuffled)


def test_the_columns_of_a_pivot_are_labels():
    assert is_close(VALUES["crosstab"].iloc[:, ::-1], VALUES["crosstab"])


def test_objects_with_fields_are_compared_by_them():
    @dataclass
    class Fit:
        slope: float

    assert is_close(SimpleNamespace(slope=0.1 + 0.2), Fit(0.3))
    assert not is_close(SimpleNamespace(slope=0.4), Fit(0.3))
    assert not is_close(0.3, Fit(0.3))
    assert is_close(enum.Enum("Mine", "LOW").LOW, enum.Enum("Ours", "HIGH LOW").LOW)


@pytest.mark.parametrize(
    "pair",
    [range(1, 3), deque([1, 2]), pd.Index([1, 2]), pd.array([1, 2]), (Decimal(1), Fraction(2))],
)
def test_the_other_helpers_take_any_container(pair):
    assert as_array(as_received(pair), shape=(2,)).tolist() == [1.0, 2.0]
    assert [as_number(part) for part in unpack(as_received(pair), "m", "b")] == [1.0, 2.0]


def test_unpack_follows_labels_that_are_its_names():
    assert unpack(pd.Series({"b": 5, "m": 2}), "m", "b") == (2, 5)


@pytest.mark.parametrize(
    ("actual", "expected", "rtol", "text"),
    [
        (1250000.0, 1250300.75, 1e-5, "should be 1250300.75, but is 1250000.0"),
        (1.0000000002, 1.0000000001, 1e-12, "should be 1.0000000001, but is 1.0000000002"),
        ([0.1000000002], [0.1], 1e-12, "should be [0.1], but is [0.1000000002]"),
        (2**70 + 1, 2**70, 0, "424, but is 1180591620717411303425"),
    ],
)
def test_feedback_has_the_digits_that_differ(actual, expected, rtol, text):
    with pytest.raises(Failure) as raised:
        assert_close(actual, expected, rtol=rtol)
    assert text in str(raised.value)


@pytest.mark.parametrize(
    ("value", "shown", "kind"),
    [
        (Fraction(1, 3), "1/3", "a single number"),
        (1 + 2j, "1+2j", "a complex number"),
        (dt.date(2027, 1, 2), "2027-01-02", "a date"),
        (pd.Index(["a"]), "['a']", "an Index"),
        (LABELLED["named parts"], "{'slope': 2.0, 'intercept': 5.0}", "a Series"),
        (range(99), "[0, 1, 2, 3, 4, ... (99 in all)]", "a range"),
        (VALUES["csr matrix"], "a sparse matrix of shape (2, 4)", "a sparse matrix"),
        (pd.NA, "<NA>", "a missing value"),
    ],
)
def test_values_are_described(value, shown, kind):
    assert (show(value), kind_of(value)) == (shown, kind)


def test_a_function_is_shown_by_its_name():
    names = "the function mean, the function exp, the function len, a function"
    assert show([np.mean, np.exp, len, lambda x: x]) == f"[{names}]"


@pytest.mark.parametrize("as_result", [lambda means: means, lambda means: means.to_frame()])
def test_rows_that_were_sorted_by_value_must_be_sorted_but_ties_are_free(as_result):
    means = pd.Series([2, 5, 1, 2], pd.Index(list("abcd"), name="town"))
    expected = as_result(means[list("badc")])
    assert is_close(as_result(means[list("bdac")]), expected)
    assert not is_close(as_result(means), expected)
    assert not is_close(expected.iloc[::-1], expected)
    assert is_close(as_result(means), expected, ordered=False)


def test_large_whole_numbers_are_different_labels_also_as_floats():
    assert not is_close({1_700_000_000.0: 1}, {1_700_000_001.0: 1})


def test_labels_in_an_index_of_one_level_are_the_labels_themselves():
    assert is_close(SALES[["town"]].value_counts(), SALES["town"].value_counts())
