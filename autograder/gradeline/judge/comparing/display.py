"""Short descriptions of values, for feedback."""

import datetime as dt
import itertools
import math
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from gradeline.judge.comparing import values
from gradeline.protocol.wire.scipy_kinds import is_sparse

_ITEMS = 8
_DIGITS = 7
_ALL_DIGITS = 17
_PRINTABLE = (
    *(int, Decimal, np.generic, bytes, bytearray, PurePath, *values.DTYPES),
    *(dt.date, dt.time, dt.timedelta, pd.Period, pd.Interval, type(pd.NA), type(None)),
)
_FUNCTIONS = (FunctionType, BuiltinFunctionType, np.ufunc, type(np.mean))
_KINDS: tuple[tuple[Any, str], ...] = (
    (type(None), "None"),
    (bool | np.bool_, "True or False"),
    (str, "text"),
    (type(pd.NA) | type(pd.NaT), "a missing value"),
    (dt.date | np.datetime64, "a date"),
    (dt.timedelta | np.timedelta64, "a duration"),
    (complex | np.complexfloating, "a complex number"),
    (int | float | np.number | Decimal | Fraction, "a single number"),
    (np.ndarray | ExtensionArray, "an array"),
    (pd.Index, "an Index"),
    (tuple, "a tuple"),
    (bytes, "bytes"),
    (PurePath, "a path"),
    (values.DTYPES, "a dtype"),
)


def digits_apart(one: Any, other: Any) -> int:
    """How many digits show that two numbers differ, with one to spare."""
    enough = (n for n in range(_DIGITS - 1, _ALL_DIGITS) if f"{one:.{n}g}" != f"{other:.{n}g}")
    return next(enough, _ALL_DIGITS - 1) + 1


def show(value: Any, digits: int = _DIGITS, depth: int = 0) -> str:
    if isinstance(value, float | np.floating):
        return _show_float(float(value), digits)
    if isinstance(value, complex | np.complexfloating):
        return f"{complex(value):.{digits}g}"
    if isinstance(value, Fraction):
        return f"{show(value.numerator)}/{show(value.denominator)}"
    if isinstance(value, int) and value.bit_length() > 250:
        return f"{Decimal(value):.{digits}g}"
    if isinstance(value, str):
        return _shortened(repr(str.__str__(value)[:80]))
    if isinstance(value, _PRINTABLE) or value is np.ma.masked:
        return _shortened(_text(value))
    if type(value) in _FUNCTIONS:
        return f"the function {value.__name__}" if value.__name__.isidentifier() else "a function"
    if issubclass(type(value), type):
        return f"the class {value.__name__}"
    if depth > 3:
        return "..."
    if isinstance(value, pd.DataFrame):
        return f"a table of {len(value)} rows with the columns {show(value.columns, digits, depth)}"
    if is_sparse(value):
        return f"a sparse matrix of shape {value.shape}"
    if isinstance(value, np.ndarray) and value.ndim != 1:
        if value.size > 2 * _ITEMS or not value.size:
            return f"an array of shape {value.shape}"
        if not value.ndim:
            return show(values.single(value), digits, depth + 1)
        value = values.items_of(value)
    if isinstance(value, Mapping | set | frozenset) or values.is_sequence(value):
        return _show_items(value, digits, depth + 1) if depth < 3 else "..."
    return kind_of(value)


def _show_float(number: float, digits: int) -> str:
    if not math.isfinite(number) or abs(number) >= 1e13:
        return f"{number:.{digits}g}"
    whole_digits = len(str(int(abs(number))))
    return f"{number:.{max(digits, whole_digits + 2)}g}" if number % 1 else f"{number:.1f}"


def _text(value: Any) -> str:
    try:
        return str(value)
    except (ValueError, OverflowError, NotImplementedError):  # too far out to be written down
        return kind_of(value)


def _shortened(text: str) -> str:
    return text if len(text) <= 80 else f"{text[:77]}..."


def _show_items(items: Any, digits: int, depth: int) -> str:
    def one(item: Any) -> str:
        return show(item, digits, depth)

    start: Any = items.iloc[:_ITEMS] if isinstance(items, pd.Series) else items
    if isinstance(items, pd.Index | ExtensionArray):
        start = items[:_ITEMS]
    if isinstance(items, Mapping) or (isinstance(items, pd.Series) and values.has_labels(items)):
        pairs = itertools.islice(start.items(), _ITEMS)
        parts, brackets = [f"{one(key)}: {one(item)}" for key, item in pairs], "{}"
    elif isinstance(items, set | frozenset):  # their own order changes from run to run
        parts, brackets = sorted(map(one, itertools.islice(items, 1000))), "{}"
    else:
        parts = [one(item) for item in itertools.islice(start, _ITEMS)]
        brackets = "()" if isinstance(items, tuple) else "[]"
        if brackets == "()" and len(parts) == 1:
            parts[0] += ","
    if len(items) > _ITEMS:
        parts[5:] = [f"... ({len(items)} in all)"]
    return brackets[0] + ", ".join(parts) + brackets[1]


def kind_of(value: Any) -> str:
    if is_sparse(value):
        return "a sparse matrix"
    if known := next((words for types, words in _KINDS if isinstance(value, types)), None):
        return known
    name = type(value).__name__
    return f"{'an' if name[:1] in 'AEIOUaeio' else 'a'} {name}"
