"""What a value is, whatever type holds it: a number, a gap, a sequence or a labelled row."""

import array
import contextlib
import datetime as dt
import math
from collections import deque
from collections.abc import ItemsView, KeysView, ValuesView
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray, ExtensionDtype

from gradeline.protocol.wire.scipy_kinds import is_sparse
from gradeline.protocol.wire.time_kinds import zone_name

MAX_DENSE = 10_000_000  # cells that may be written out of a sparse matrix, or of a list of them

Numbers = NDArray[Any]  # of float64, or of complex128

ARRAYS = (np.ndarray, pd.Series, pd.Index, ExtensionArray, pd.DataFrame)
LISTS = (list, tuple, range, deque, array.array, KeysView, ValuesView, ItemsView)
DTYPES = (np.dtype, ExtensionDtype)
_NOT_COLUMNS = (pd.DataFrame, np.ma.MaskedArray)
_REALS = (int, float, Decimal, Fraction, np.integer, np.floating)
_COUNTS = ("count", "proportion")  # what `value_counts` calls its result


def is_real(value: Any) -> bool:
    return isinstance(value, _REALS) and not isinstance(value, bool | np.timedelta64)


def is_number(value: Any) -> bool:
    return is_real(value) or isinstance(value, complex | np.complexfloating)


def is_gap(value: Any) -> bool:
    """A missing value, in any of the forms that NumPy and pandas have for one."""
    if isinstance(value, float | np.floating | np.datetime64 | np.timedelta64 | Decimal):
        return bool(value != value)
    return value is pd.NA or value is pd.NaT or value is np.ma.masked


def is_sequence(value: Any) -> bool:
    return isinstance(value, ARRAYS + LISTS) or is_sparse(value)


def shape_of(sequence: Any) -> tuple[int, ...]:
    """A list counts as flat, whatever it holds."""
    return (len(sequence),) if isinstance(sequence, LISTS) else tuple(sequence.shape)


def has_labels(table: Any) -> bool:
    """Whether the index of a Series or a frame says what its rows are, or only numbers them."""
    index = table.index
    if index.dtype.kind not in "iu" or index.name is not None:
        return bool(len(index))
    return _is_counts(table)


def _is_counts(table: Any) -> bool:
    is_named = table.ndim == 1 and isinstance(table.name, str) and table.name in _COUNTS
    return bool(is_named and table.dtype.kind in "iuf" and table.is_monotonic_decreasing)


def sort_key(table: Any) -> NDArray[Any] | None:
    """The numbers by which labelled rows have been sorted, where that can hardly be chance.

    `groupby` leaves rows in the order of their labels, and `value_counts` sorts unasked.
    """
    fewest = 3 if any(name is not None for name in table.index.names) else 5
    if len(table) < fewest or table.index.is_monotonic_increasing or _is_counts(table):
        return None
    columns = [table] if table.ndim == 1 else [column for _, column in table.items()]
    for column in (column for column in columns if column.dtype.kind in "iuf"):
        is_rising, is_falling = column.is_monotonic_increasing, column.is_monotonic_decreasing
        if is_rising != is_falling:
            return np.asarray(column)
    return None


def same_times(one: Any, other: Any) -> bool:
    """A short cut for long columns of dates or durations. False means that it cannot tell."""
    if not all(isinstance(x, ARRAYS) and not isinstance(x, _NOT_COLUMNS) for x in (one, other)):
        return False
    if not (isinstance(one.dtype, np.dtype) and isinstance(other.dtype, np.dtype)):
        return False
    return one.dtype.kind in "mM" and one.dtype == other.dtype and np.array_equal(one, other, True)


def to_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


def as_ndarray(value: Any) -> Any:
    """The cells of an array, a table or a sparse matrix."""
    if is_sparse(value):
        return value.toarray()
    if isinstance(value, np.ma.MaskedArray) and not value.dtype.names:
        data = np.asarray(value.data)
        gap = np.array("NaT", data.dtype) if data.dtype.kind in "mM" else np.nan
        cells = data if data.dtype.kind in "biufcmM" else data.astype(object)
        return np.where(value.mask, gap, cells)
    return np.asarray(value)


def items_of(sequence: Any) -> list[Any]:
    """The items of a flat sequence, or the rows of any other."""
    if isinstance(sequence, LISTS):
        return list(sequence)
    is_column = isinstance(sequence, pd.Series | pd.Index | ExtensionArray)
    return list(sequence if is_column else as_ndarray(sequence))


def single(value: Any) -> Any:
    """The one element of an array that has no more, and any other value as it is."""
    if isinstance(value, float):
        return value
    if (isinstance(value, ARRAYS) or is_sparse(value)) and math.prod(value.shape) == 1:
        value = as_ndarray(value).flat[0]
    return value


def numbers_in(sequence: Any) -> Numbers | None:
    """None unless it holds only numbers, truth values and gaps, in rows of one length."""
    if type(sequence) is np.ndarray and sequence.dtype == float:
        return sequence.copy()
    if isinstance(sequence, LISTS):
        return _listed_numbers(list(sequence))
    if is_sparse(sequence) and math.prod(sequence.shape) > MAX_DENSE:
        return None
    cells = as_ndarray(sequence)
    if not cells.size:
        return np.zeros(cells.shape)
    if cells.dtype.kind in "biufc":
        with np.errstate(over="ignore"):
            return np.array(cells, complex if cells.dtype.kind == "c" else float)
    found = _listed_numbers(list(map(single, cells.flat))) if cells.dtype.kind == "O" else None
    return found.reshape(cells.shape) if found is not None and found.ndim == 1 else None


def _listed_numbers(items: list[Any]) -> Numbers | None:
    if set(map(type, items)) <= {float, np.float64, np.int64, bool}:
        return np.array(items, float)
    if not is_sequence(items[0]):
        numbers = list(map(_number, items))
        return None if None in numbers else np.array(numbers)
    rows: list[Any] = []
    for item in items:
        row = numbers_in(item) if is_sequence(item) else None
        if row is None or row.ndim >= 30 or (rows and row.shape != rows[0].shape):
            return None
        if row.size * len(items) > MAX_DENSE:
            return None
        rows.append(row)
    return np.array(rows)


def _number(value: Any) -> float | complex | None:
    if is_real(value) or isinstance(value, bool | np.bool_):
        return to_float(value)
    return complex(value) if is_number(value) else math.nan if is_gap(value) else None


def canonical(value: Any) -> Any:
    """One form for the scalars that mean the same, such as a date and a Timestamp at midnight."""
    if value is None or is_gap(value):
        return None
    with contextlib.suppress(ValueError, OverflowError):  # beyond what pandas can hold
        if isinstance(value, dt.date | np.datetime64):
            return pd.Timestamp(value)
        if isinstance(value, dt.timedelta | np.timedelta64):
            return pd.Timedelta(value)
    if isinstance(value, np.datetime64 | np.timedelta64):
        return str(value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, dt.tzinfo):
        return zone_name(value) or value
    if isinstance(value, tuple):
        return tuple(map(canonical, value))
    return value.as_posix() if isinstance(value, PurePath) else value
