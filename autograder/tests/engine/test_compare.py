from collections import deque, namedtuple
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from gradeline import assert_close, is_close
from gradeline.judge.compare import Failure
from gradeline.protocol import wire

GAPS = pd.DataFrame({"a": [1.0, np.nan], "b": ["x", None]})


def as_received(value):
    return wire.decode(wire.encode(value, lambda thing: wire.Handle(0, type(thing).__name__)))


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
    ],
)
def test_a_difference_is_described_without_numbers(actual, expected, symptom):
    with pytest.raises(Failure) as raised:
        assert_close(as_received(actual), expected)
    assert symptom in raised.value.symptom
    assert not any(character.isdigit() for character in raised.value.symptom)
