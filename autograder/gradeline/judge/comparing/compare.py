"""Compares answers by value: presence, then type, shape, finiteness and the numbers."""

import dataclasses
import enum
import math
from collections.abc import ItemsView, KeysView, Mapping, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial

from gradeline.core.wording import counted
from gradeline.judge.comparing import numeric, values
from gradeline.judge.comparing.display import show
from gradeline.judge.comparing.failure import Failure, fail, wrong_kind
from gradeline.judge.comparing.numeric import RTOL, Floats, Tolerance, as_array, as_number
from gradeline.judge.comparing.pairing import pair_up
from gradeline.protocol.wire.scipy_kinds import is_sparse

__all__ = [
    "RTOL",
    "Failure",
    "Floats",
    "as_array",
    "as_number",
    "assert_close",
    "fail",
    "is_close",
    "unpack",
]


def unpack(actual: Any, *names: str, what: str = "The result") -> tuple[Any, ...]:
    """The parts of a tuple, or of any flat sequence of the right length."""
    wanted = f"{len(names)} values, ({', '.join(names)})"
    length = _flat_length(actual, wanted, what)
    if length != len(names):
        fail(f"{what} should be {wanted}.", detail=f"{what} should be {wanted}, not {length}.")
    if isinstance(actual, pd.Series) and (order := _same_labels(list(actual.index), names)):
        actual = actual.take(order)
    return tuple(values.items_of(actual))


def is_close(
    actual: Any,
    expected: Any,
    *,
    rtol: float = RTOL,
    scale: float | None = None,
    ordered: bool | None = None,
) -> bool:
    return _Comparison(Tolerance(rtol, scale), ordered).holds(actual, expected)


def assert_close(
    actual: Any,
    expected: Any,
    what: str = "The result",
    *,
    rtol: float = RTOL,
    scale: float | None = None,
    ordered: bool | None = None,
) -> None:
    """The type of `expected` says what is wanted. Containers and row numbers do not count.

    A number may be off by `rtol` times the sum of its own size and `scale`. For an array,
    `scale` defaults to a tenth of its largest value. Give one where zero is expected.
    Labelled rows and the keys of a dict may come in any order, unless `ordered` is true. Left at
    None, it asks for the order of rows that have plainly been sorted by their values.
    """
    _Comparison(Tolerance(rtol, scale), ordered).check(actual, expected, what)


def assert_within(actual: Any, expected: Any, what: str, tolerance: Tolerance) -> None:
    _Comparison(tolerance).check(actual, expected, what)


@dataclass(frozen=True)
class _Comparison:
    tolerance: Tolerance
    ordered: bool | None = None

    def holds(self, actual: Any, expected: Any) -> bool:
        try:
            self.check(actual, expected, "")
        except Failure:
            return False
        return True

    def check(self, actual: Any, expected: Any, what: str) -> None:
        actual, expected = _unwrapped(actual), _unwrapped(expected)
        if values.is_number(expected):
            numeric.compare_number(actual, expected, what, self.tolerance.suited_to(expected))
        elif isinstance(expected, Mapping):
            self.mapping(actual, expected, what)
        elif isinstance(expected, pd.DataFrame):
            self.frame(actual, expected, what)
        elif isinstance(expected, pd.Series):
            self.series(actual, expected, what)
        elif is_sparse(expected) and math.prod(expected.shape) > values.MAX_DENSE:
            numeric.compare_large_sparse(actual, expected, what, self.tolerance)
        elif isinstance(expected, set | frozenset) or (
            isinstance(expected, _VIEWS) and not self.ordered
        ):
            self.collection(actual, expected, what)
        elif values.is_sequence(expected) and expected is not np.ma.masked:
            self.sequence(actual, expected, what)
        elif names := _attributes(expected):
            self.attributes(actual, expected, names, what)
        else:
            _equal(values.single(actual), expected, what)

    def part(self, actual: Any, expected: Any, step: str, what: str) -> None:
        """`step` may name a label from a hidden input, so it stays out of the symptom."""
        try:
            self.check(actual, expected, what + step)
        except Failure as failure:
            raise Failure(f"{what} has a wrong part.", str(failure), failure.mistake) from None

    def match(
        self, actual: Any, expected: Any, noun: str, what: str, ordered: bool | None
    ) -> list[int]:
        """The position in `actual` of each expected label."""
        order = _same_labels(list(actual), list(expected)) if len(actual) == len(expected) else None
        if order is None:
            _differ(actual, expected, f"{what} has the wrong {noun}")
        elif ordered and order != sorted(order):
            _differ(actual, expected, f"{what} has its {noun} in the wrong order")
        return order or []

    def mapping(self, actual: Any, expected: Mapping[Any, Any], what: str) -> None:
        if not isinstance(actual, Mapping | pd.Series):
            wrong_kind(actual, "a dict", what)
        order = self.match(actual.keys(), expected.keys(), "keys", what, self.ordered)
        found = [value for _, value in actual.items()]
        for position, (key, wanted) in zip(order, expected.items(), strict=True):
            self.part(found[position], wanted, f"[{show(key)}]", what)

    def rows(self, actual: Any, expected: Any, what: str) -> list[int] | None:
        """The position of each expected row, or None if rows are matched by their position."""
        mine, theirs = (
            i.get_level_values(0) if i.nlevels == 1 else i for i in (actual.index, expected.index)
        )
        if not values.has_labels(expected) or values.same_times(mine, theirs):
            return None
        is_bare = not values.has_labels(actual) and mine.equals(pd.RangeIndex(len(mine)))
        if is_bare and (len(mine) != len(theirs) or not _same_labels(list(mine), list(theirs))):
            return None  # no more labels than a list has
        order = self.match(mine, theirs, "row labels", what, self.ordered)
        key = values.sort_key(expected) if self.ordered is None else None
        # Ties may come in any order, so this looks at the keys that the student's order gives.
        if key is not None and not np.array_equal(key[np.argsort(order)], key):
            _differ(mine, theirs, f"{what} has its row labels in the wrong order")
        return order

    def row_numbers(self, actual: Any, expected: Any, what: str) -> None:
        """Whole numbers can be labels after all, such as years, so they must not contradict.

        Any two shuffles share the numbers from 0 up, but other numbers only go with their rows.
        """
        mine, theirs = actual.index, expected.index
        if values.has_labels(expected) or mine.dtype.kind not in "iu" or mine.equals(theirs):
            return
        order = _same_labels(list(mine), list(theirs))
        is_shuffle = sorted(theirs) == list(range(len(theirs)))
        if order and not is_shuffle and not self.holds(actual.iloc[order], expected):
            _differ(mine, theirs, f"{what} has the wrong row labels")

    def series(self, actual: Any, expected: Any, what: str) -> None:
        if isinstance(actual, Mapping):
            order = self.match(actual.keys(), expected.index, "keys", what, self.ordered)
            found = list(actual.values())
            actual = [found[position] for position in order]
        elif isinstance(actual, pd.Series):
            actual = actual.take(rows) if (rows := self.rows(actual, expected, what)) else actual
        self.sequence(actual, expected, what)
        if isinstance(actual, pd.Series):
            self.row_numbers(actual, expected, what)

    def frame(self, actual: Any, expected: pd.DataFrame, what: str) -> None:
        if not isinstance(actual, pd.DataFrame):
            wrong_kind(actual, "a DataFrame", what)
        # Columns that come from the data, as after `pivot`, have a name. Others have a set order.
        ordered = self.ordered or all(name is None for name in expected.columns.names)
        columns = self.match(actual.columns, expected.columns, "columns", what, ordered=False)
        if ordered and columns != sorted(columns):
            _differ(actual.columns, expected.columns, f"{what} has the wrong columns")
        if rows := self.rows(actual, expected, what):
            actual = actual.iloc[rows]
        for position, (name, wanted) in zip(columns, expected.items(), strict=True):
            self.part(actual.iloc[:, position].array, wanted.array, f"[{show(name)}]", what)
        self.row_numbers(actual, expected, what)

    def sequence(self, actual: Any, expected: Any, what: str) -> None:
        numbers = None if isinstance(expected, tuple) else values.numbers_in(expected)
        if numbers is not None and _is_numeric(expected, numbers):
            return numeric.compare_array(actual, numbers, what, self.tolerance.suited_to(expected))
        if values.same_times(actual, expected):
            return None
        if not values.is_sequence(actual) or not (shape := values.shape_of(actual)):
            wrong_kind(actual, "a tuple" if isinstance(expected, tuple) else "a list", what)
        wanted = values.items_of(expected)
        if len(shape) > 1 and not all(map(values.is_sequence, wanted)):
            wrong_kind(actual, "a tuple" if isinstance(expected, tuple) else "a flat list", what)
        if shape[0] != len(wanted):
            detail = f"{what} should have {counted(len(wanted), 'value')}, but has {shape[0]:,}."
            fail(f"{what} has the wrong length.", detail=detail)
        if is_sparse(actual):
            actual = as_array(actual, what)
        is_column = isinstance(expected, values.ARRAYS)  # where None is one more form of a gap
        for position, (got, right) in enumerate(zip(values.items_of(actual), wanted, strict=True)):
            is_same_text = type(got) is type(right) is str and got == right
            if not (is_same_text or (is_column and got is None and values.is_gap(right))):
                self.part(got, right, f"[{position}]", what)
        return None

    def collection(self, actual: Any, expected: Any, what: str) -> None:
        is_set = isinstance(actual, set | frozenset)
        length = len(actual) if is_set else _flat_length(actual, "a collection", what)
        if length == len(expected):
            found = list(actual) if is_set else values.items_of(actual)
            if pair_up(found, list(expected), self.holds) is not None:
                return
        _differ(actual, expected, f"{what} has the wrong items")

    def attributes(self, actual: Any, expected: Any, names: list[str], what: str) -> None:
        for name in names:
            if (found := getattr(actual, name, _ABSENT)) is _ABSENT:
                wrong_kind(actual, f"of the type {type(expected).__name__}", what)
            self.part(found, getattr(expected, name), f".{name}", what)


_ABSENT = object()
_VIEWS = (KeysView, ItemsView)
_LABELS = _Comparison(Tolerance(rtol=1e-9))


def _same_labels(actual: Sequence[Any], expected: Sequence[Any]) -> list[int] | None:
    return pair_up(actual, expected, _LABELS.holds)


def _differ(actual: Any, expected: Any, symptom: str) -> None:
    fail(f"{symptom}.", detail=f"{symptom}: {show(actual)} instead of {show(expected)}.")


def _flat_length(actual: Any, wanted: str, what: str) -> int:
    if not values.is_sequence(actual) or len(shape := values.shape_of(actual)) != 1:
        wrong_kind(actual, wanted, what)
    return shape[0]


def _unwrapped(value: Any) -> Any:
    """What a row of a structured array, a polynomial or an array without dimensions holds."""
    if isinstance(value, np.ndarray) and not value.ndim and value is not np.ma.masked:
        value = values.single(value)
    if isinstance(value, np.void) and value.dtype.names:
        return tuple(value[name] for name in value.dtype.names)
    return value.coeffs if isinstance(value, np.poly1d) else value


def _is_numeric(expected: Any, numbers: values.Numbers) -> bool:
    """Not so for a column of text that is all gaps, nor for whole numbers too large for a float."""
    if not isinstance(expected, values.LISTS) and expected.dtype.kind in "biufc":
        return True
    if np.isinf(numbers).any():
        cells = np.array(values.items_of(expected), object)[np.isinf(numbers)]
        return not any(isinstance(cell, int) for cell in cells)
    return isinstance(expected, values.LISTS) or not numbers.size or not np.isnan(numbers).all()


def _attributes(value: Any) -> list[str]:
    """Of an object that is compared by them, which it can be while it stays in the worker."""
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [one.name for one in dataclasses.fields(value) if one.compare and one.name[0] != "_"]
    if isinstance(value, SimpleNamespace):
        return list(vars(value))
    if isinstance(value, pd.Interval):
        return ["left", "right", "closed"]
    if isinstance(value, Polynomial):
        return ["coef", "domain", "window"]
    return ["name"] if isinstance(value, enum.Enum) and not isinstance(value, str) else []


def _equal(actual: Any, expected: Any, what: str) -> None:
    if isinstance(expected, bool | np.bool_) and not isinstance(actual, bool | np.bool_):
        wrong_kind(actual, "True or False", what)
    pair = values.canonical(actual), values.canonical(expected)
    is_dtype = [isinstance(one, values.DTYPES) for one in pair]
    if values.is_sequence(pair[0]):
        is_equal = False
    elif is_dtype[0] != is_dtype[1]:  # `==` would read any text, and None too, as a dtype
        is_equal = all(isinstance(one, (str, *values.DTYPES)) for one in pair) and (
            str(pair[0]) == str(pair[1])
        )
    else:
        is_equal = pair[0] == pair[1]
    if not is_equal:
        fail(f"{what} is wrong.", detail=f"{what} should be {show(expected)}, not {show(actual)}.")
