"""Reads an answer as numbers, and says how they differ from the right ones."""

import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray

from gradeline.core.wording import counted
from gradeline.judge.comparing import values
from gradeline.judge.comparing.display import digits_apart, show
from gradeline.judge.comparing.failure import fail, wrong_kind
from gradeline.judge.comparing.values import Numbers
from gradeline.protocol.wire.scipy_kinds import is_sparse

RTOL = 1e-5  # lets float32 through

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Tolerance:
    rtol: float = RTOL
    scale: float | None = None

    def suited_to(self, expected: Any) -> "Tolerance":
        """For one number or one array of numbers, which may be part of a larger value."""
        return self


def as_number(actual: Any, what: str = "The result") -> float:
    """Any real number, or an array of one element."""
    number = values.single(actual)
    if values.is_gap(number):
        return math.nan
    if not values.is_real(number):
        wrong_kind(actual, "one number", what, _mistaken_for_a_number(actual))
    return values.to_float(number)


def _mistaken_for_a_number(value: Any) -> str | None:
    if isinstance(value, np.ndarray | ExtensionArray | pd.Series):
        return "not_one_number"
    if isinstance(value, str):
        return "text_for_number"
    # One that stays in the worker is known by its class's name alone.
    return "not_called" if type(value).__name__ in ("function", "method") else None


def as_array(actual: Any, what: str = "The result", shape: tuple[int, ...] | None = None) -> Floats:
    """Any sequence or table of numbers, as floats. Without `shape`, any shape will do."""
    return _as_numbers(actual, what, shape, allow_complex=False)


def _as_numbers(
    actual: Any, what: str, shape: tuple[int, ...] | None, allow_complex: bool
) -> Numbers:
    if not values.is_sequence(actual):
        wrong_kind(actual, "an array of numbers", what)
    if is_sparse(actual):
        check_shape(actual.shape, shape, what)
        if math.prod(actual.shape) > values.MAX_DENSE:
            fail(f"{what} is too large to check.")
    if isinstance(actual, values.LISTS) and (shape is None or len(shape) == 1):
        actual = [values.single(item) for item in actual]
    array = values.numbers_in(actual)
    if array is None or (array.dtype.kind == "c" and not allow_complex):
        fail(f"{what} should hold numbers only, in rows of one length.")
    check_shape(array.shape, shape, what)
    return array


def check_shape(actual: tuple[int, ...], shape: tuple[int, ...] | None, what: str) -> None:
    if shape is not None and actual != shape:
        detail = f"{what} should have the shape {shape}, but has {actual}."
        if len(shape) == len(actual) == 1:
            detail = f"{what} should have {counted(shape[0], 'value')}, but has {actual[0]:,}."
        is_column = actual == (*shape, 1)
        fail(f"{what} has the wrong shape.", detail=detail, mistake="column" if is_column else None)


def compare_number(actual: Any, expected: Any, what: str, tolerance: Tolerance) -> None:
    number = values.single(actual)
    if isinstance(number, float) and isinstance(expected, float):  # the usual pass, without NumPy
        got, wanted = float(number), float(expected)
        if abs(got - wanted) <= tolerance.rtol * (abs(wanted) + (tolerance.scale or 0)) < math.inf:
            return
    if _is_exact(expected) and _is_exact(number):  # floats may be too coarse or too small for them
        _compare_exact(values.canonical(number), values.canonical(expected), what, tolerance)
    elif values.is_real(expected):
        pair = as_number(actual, what), values.to_float(expected)
        _compare(np.array(pair[0]), np.array(pair[1]), what, tolerance)
    else:
        complex_number = values.is_number(number) and not values.is_real(number)
        found = complex(number if complex_number else as_number(actual, what))
        _compare(np.array(found), np.array(complex(expected)), what, tolerance)


def _compare_exact(actual: Any, expected: Any, what: str, tolerance: Tolerance) -> None:
    got, wanted = Fraction(actual), Fraction(expected)
    size = abs(wanted) + Fraction(float(tolerance.scale or 0))
    if abs(got - wanted) > Fraction(float(tolerance.rtol)) * size:
        pattern = "is too large" if got > wanted else "is too small"
        symptom = f"{what} {'has the wrong sign' if got == -wanted else pattern}."
        fail(symptom, detail=f"{symptom} It should be {show(expected)}, but is {show(actual)}.")


def _is_exact(number: Any) -> bool:
    if isinstance(number, Decimal):
        return number.is_finite()
    return values.is_real(number) and not isinstance(number, float | np.floating)


def compare_array(actual: Any, expected: Numbers, what: str, tolerance: Tolerance) -> None:
    found = _as_numbers(actual, what, expected.shape, allow_complex=expected.dtype.kind == "c")
    _compare(found, expected, what, tolerance)


def compare_large_sparse(actual: Any, expected: Any, what: str, tolerance: Tolerance) -> None:
    """Looks only at the cells that either fills."""
    if not is_sparse(actual):
        wrong_kind(actual, "a sparse matrix", what)
    check_shape(actual.shape, expected.shape, what)
    both = [matrix.reshape((1, -1)).tocoo() for matrix in (actual, expected)]
    places = np.union1d(both[0].col, both[1].col)
    cells = [np.zeros(len(places), np.result_type(one.dtype, float)) for one in both]
    for filled, one in zip(cells, both, strict=True):
        np.add.at(filled, np.searchsorted(places, one.col), one.data)
    if not _close(cells[0], cells[1], tolerance).all():
        fail(f"{what} has wrong values.")


def _close(actual: Numbers, expected: Numbers, tolerance: Tolerance) -> NDArray[np.bool_]:
    size = np.abs(expected)
    largest = size.max(initial=0)
    if not math.isfinite(largest):
        size = np.where(np.isfinite(expected), size, 0)
        largest = size.max(initial=0)
    scale = tolerance.scale
    if scale is None:
        scale = 0.1 * largest if expected.ndim else 0
    with np.errstate(all="ignore"):
        close = np.abs(actual - expected) <= tolerance.rtol * (size + scale)
    if not close.all():
        close = close | (actual == expected) | (np.isnan(actual) & np.isnan(expected))
    return np.asarray(close)


def _compare(actual: Numbers, expected: Numbers, what: str, tolerance: Tolerance) -> None:
    close = _close(actual, expected, tolerance)
    if close.all():
        return
    finite = np.isfinite(expected)
    with np.errstate(all="ignore"):
        if not np.isfinite(actual[finite]).all():
            symptom = f"{what} is not finite (nan or inf)."
        elif expected.dtype.kind == "c" or close[finite].all():
            symptom = f"{what} {'has wrong values' if expected.ndim else 'is wrong'}."
        else:
            symptom = f"{what} {_pattern(actual[finite], expected[finite])}."
    first = tuple(np.argwhere(~close)[0].tolist())
    digits = digits_apart(actual[first], expected[first])
    if expected.size > 8:
        place = ", ".join(map(str, first))
        wanted, got = show(expected[first], digits), show(actual[first], digits)
        fail(symptom, detail=f"{symptom} At [{place}] it should be {wanted}, not {got}.")
    wanted, got = show(expected, digits), show(actual, digits)
    fail(symptom, detail=f"{symptom} It should be {wanted}, but is {got}.")


def _pattern(actual: Numbers, expected: Numbers) -> str:
    def constant(values: Numbers) -> bool:
        return bool(np.ptp(values) <= 1e-6 * np.abs(values).max())

    if expected.size and (np.abs(actual + expected) <= RTOL * np.abs(expected)).all():
        return "has the wrong sign"
    if expected.size == 1:
        return "is too large" if actual[0] > expected[0] else "is too small"
    if expected.size > 2 and not constant(expected):
        if constant(actual):
            return "has the same value everywhere"
        if constant(actual - expected):
            return "is off by the same amount everywhere"
        if expected.all() and constant(actual / expected):
            return "is off by the same factor everywhere"
    return "has wrong values"
