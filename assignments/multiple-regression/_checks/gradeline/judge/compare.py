"""Compares answers by value: presence, then type, shape, finiteness and the numbers."""

from collections.abc import Mapping
from typing import Any, NoReturn

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from gradeline.judge.display import kind_of, show

RTOL = 1e-5  # lets float32 through

Floats = NDArray[np.float64]
_SEQUENCES = (list, tuple, np.ndarray, pd.Series)
_INSTEAD_OF_A_NUMBER = {
    "an array": "not_one_number",
    "a Series": "not_one_number",
    "text": "text_for_number",
    "a function": "not_called",
    "a method": "not_called",
}


class Failure(AssertionError):
    """`symptom` holds no data, so a hidden test can show it. A public test shows `detail`."""

    def __init__(self, symptom: str, detail: str = "", mistake: str | None = None) -> None:
        super().__init__(detail or symptom)
        self.symptom = symptom
        self.mistake = mistake


def fail(symptom: str, *, detail: str = "", mistake: str | None = None) -> NoReturn:
    """Fails the test. `mistake` is the id of a known mistake that this failure proves."""
    raise Failure(symptom, detail, mistake)


def _wrong_kind(actual: Any, wanted: str, what: str, mistake: str | None = None) -> NoReturn:
    detail = f"{what} should be {wanted}, not {kind_of(actual)}."
    fail(f"{what} should be {wanted}.", detail=detail, mistake=mistake)


def _scalar(value: Any) -> Any:
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.size == 1:
        value = np.asarray(value).flat[0]
    return value


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | np.integer | np.floating) and type(value) is not bool


def as_number(actual: Any, what: str = "The result") -> float:
    """Any real number, or an array of one element."""
    if not _is_number(_scalar(actual)):
        _wrong_kind(actual, "one number", what, _INSTEAD_OF_A_NUMBER.get(kind_of(actual)))
    return float(_scalar(actual))


def as_array(actual: Any, what: str = "The result", shape: tuple[int, ...] | None = None) -> Floats:
    """Any sequence or table of numbers, as floats. Without `shape`, any shape will do."""
    if not isinstance(actual, (*_SEQUENCES, pd.DataFrame)):
        _wrong_kind(actual, "an array of numbers", what)
    if isinstance(actual, list | tuple) and (shape is None or len(shape) == 1):
        actual = [_scalar(item) for item in actual]
    array = _floats(actual)
    if array is None:
        fail(f"{what} should hold numbers only, in rows of one length.")
    if shape is not None and array.shape != shape:
        detail = f"{what} should have the shape {shape}, but has {array.shape}."
        if len(shape) == array.ndim == 1:
            detail = f"{what} should have {shape[0]} values, but has {len(array)}."
        is_column = array.shape == (*shape, 1)
        fail(f"{what} has the wrong shape.", detail=detail, mistake="column" if is_column else None)
    return array


def _floats(values: Any) -> Floats | None:
    try:
        array = np.asarray(values)
        if array.dtype.kind == "O":
            array = np.array([_scalar(item) for item in array.flat]).reshape(array.shape)
    except ValueError:
        return None
    if array.dtype.kind == "O" and all(map(_is_number, array.flat)):  # very large whole numbers
        return array.astype(float)
    return array.astype(float) if array.dtype.kind in "biuf" else None


def unpack(actual: Any, *names: str, what: str = "The result") -> tuple[Any, ...]:
    """The parts of a tuple, or of any flat sequence of the right length."""
    wanted = f"{len(names)} values, ({', '.join(names)})"
    if not isinstance(actual, _SEQUENCES) or (isinstance(actual, np.ndarray) and actual.ndim != 1):
        _wrong_kind(actual, wanted, what)
    if len(actual) != len(names):
        fail(f"{what} should be {wanted}.", detail=f"{what} should be {wanted}, not {len(actual)}.")
    return tuple(actual)


def is_close(actual: Any, expected: Any, *, rtol: float = RTOL, scale: float | None = None) -> bool:
    try:
        assert_close(actual, expected, rtol=rtol, scale=scale)
    except Failure:
        return False
    return True


def assert_close(
    actual: Any,
    expected: Any,
    what: str = "The result",
    *,
    rtol: float = RTOL,
    scale: float | None = None,
) -> None:
    """The type of `expected` says what is wanted. Containers and row labels do not count.

    A number may be off by `rtol` times the sum of its own size and `scale`. For an array,
    `scale` defaults to a tenth of its largest value. Give one where zero is expected.
    """

    def part(got: Any, wanted: Any, label: str) -> None:
        assert_close(got, wanted, label, rtol=rtol, scale=scale)

    if isinstance(expected, np.void):  # a row of a structured array
        expected = expected.tolist()
    if _is_number(expected):
        _numbers(np.array(as_number(actual, what)), np.array(float(expected)), what, rtol, scale)
    elif isinstance(expected, Mapping):
        actual = actual.to_dict() if isinstance(actual, pd.Series) else actual
        if not isinstance(actual, dict):
            _wrong_kind(actual, "a dict", what)
        _same_labels(set(actual), set(expected), f"{what} has the wrong keys")
        for key, value in expected.items():
            _part_by_label(part, actual[key], value, key, what)
    elif isinstance(expected, pd.DataFrame):
        if not isinstance(actual, pd.DataFrame):
            _wrong_kind(actual, "a DataFrame", what)
        _same_labels(list(actual.columns), list(expected.columns), f"{what} has the wrong columns")
        for position, name in enumerate(expected.columns):
            _part_by_label(part, actual.iloc[:, position], expected.iloc[:, position], name, what)
    elif isinstance(expected, _SEQUENCES):
        numbers = None if isinstance(expected, tuple) else _floats(expected)
        if numbers is not None:
            _numbers(as_array(actual, what, numbers.shape), numbers, what, rtol, scale)
            return
        if not isinstance(actual, _SEQUENCES) or getattr(actual, "ndim", 1) != 1:
            _wrong_kind(actual, "a tuple" if isinstance(expected, tuple) else "a list", what)
        if len(actual) != len(expected):
            detail = f"{what} should have {len(expected)} values, but has {len(actual)}."
            fail(f"{what} has the wrong length.", detail=detail)
        for position, (got, wanted) in enumerate(zip(actual, expected, strict=True)):
            _part_by_label(part, got, wanted, position, what)
    elif isinstance(expected, set | frozenset):
        if not isinstance(actual, (set, *_SEQUENCES)) or getattr(actual, "ndim", 1) != 1:
            _wrong_kind(actual, "a collection", what)
        found = sorted(map(str, actual))
        _same_labels(found, sorted(map(str, expected)), f"{what} has the wrong items")
    else:
        _equal(_scalar(actual), expected, what)


def _part_by_label(part: Any, actual: Any, expected: Any, label: Any, what: str) -> None:
    """The label may come from a hidden input, so it stays out of the symptom."""
    try:
        part(actual, expected, f"{what}[{label!r}]")
    except Failure as failure:
        raise Failure(f"{what} has a wrong part.", str(failure), failure.mistake) from None


def _same_labels(actual: Any, expected: Any, symptom: str) -> None:
    if actual != expected:
        shown = [sorted(map(str, x)) if isinstance(x, set) else x for x in (actual, expected)]
        fail(f"{symptom}.", detail=f"{symptom}: {show(shown[0])} instead of {show(shown[1])}.")


def _equal(actual: Any, expected: Any, what: str) -> None:
    if isinstance(expected, bool | np.bool_) and not isinstance(actual, bool | np.bool_):
        _wrong_kind(actual, "True or False", what)
    is_plain = not isinstance(actual, (*_SEQUENCES, pd.DataFrame))
    if not (is_plain and (actual == expected or (pd.isna(expected) and pd.isna(actual)))):
        fail(f"{what} is wrong.", detail=f"{what} should be {show(expected)}, not {show(actual)}.")


def _numbers(actual: Floats, expected: Floats, what: str, rtol: float, scale: float | None) -> None:
    finite = np.isfinite(expected)
    size = np.where(finite, np.abs(expected), 0)
    if scale is None:
        scale = 0.1 * size.max(initial=0) if expected.ndim else 0
    with np.errstate(all="ignore"):
        close = np.abs(actual - expected) <= rtol * (size + scale)
        close |= (actual == expected) | (np.isnan(actual) & np.isnan(expected))
        if close.all():
            return
        if not np.isfinite(actual[finite]).all():
            symptom = f"{what} is not finite (nan or inf)."
        else:
            symptom = f"{what} {_pattern(actual[finite], expected[finite])}."
    detail = f"{symptom} It should be {show(expected)}, but is {show(actual)}."
    if expected.size > 8:
        first = tuple(np.argwhere(~close)[0].tolist())
        place = ", ".join(map(str, first))
        wanted, got = show(expected[first]), show(actual[first])
        detail = f"{symptom} At [{place}] it should be {wanted}, not {got}."
    fail(symptom, detail=detail)


def _pattern(actual: Floats, expected: Floats) -> str:
    def constant(values: Floats) -> bool:
        return bool(np.ptp(values) <= 1e-6 * np.abs(values).max())

    if expected.size and np.allclose(actual, -expected, atol=0):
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
