"""Compares a variable with the solution's, where the author has written no test for it."""

import contextlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gradeline.judge.comparing import models, values
from gradeline.judge.comparing.compare import RTOL, assert_close, assert_within
from gradeline.judge.comparing.failure import Failure, wrong_kind
from gradeline.judge.comparing.numeric import Tolerance
from gradeline.protocol import wire

_EXACT = 1e-12
_NOISE = 1e-9

Comparison = Callable[[Any], None]

# All that a handout knows of such a variable, since even a shape can be the answer.
# Each has what it describes in the solution, and what may then be right in a submission.
_SORTS: dict[str, tuple[Callable[[Any], bool], Callable[[Any], bool]]] = {
    "a model": (models.is_model, lambda value: hasattr(value, "fit")),
    "True or False": (
        lambda value: isinstance(value, bool | np.bool_),
        lambda value: isinstance(values.single(value), bool | np.bool_),
    ),
    "a number": (values.is_number, lambda value: values.is_number(values.single(value))),
    "text": (
        lambda value: isinstance(value, str),
        lambda value: isinstance(values.single(value), str),
    ),
    "a DataFrame": (lambda value: isinstance(value, pd.DataFrame),) * 2,
    "a dict": (
        lambda value: isinstance(value, Mapping),
        lambda value: isinstance(value, Mapping | pd.Series),
    ),
    "a collection, such as a list, an array or a Series": (
        lambda value: values.is_sequence(value) or isinstance(value, Mapping | set | frozenset),
    )
    * 2,
    "filled in": (lambda _: True,) * 2,
}


class Incomparable(Exception):
    """The message completes "The variable ...", and says what a test would need."""


@dataclass(frozen=True)
class _Unattended(Tolerance):
    """Decides for each part of a value what an author would: counts are exact, and zero is not."""

    is_stated: bool = False

    def suited_to(self, expected: Any) -> Tolerance:
        cells = expected if values.is_sequence(expected) else [expected]
        dtype = cells.dtype if hasattr(cells, "dtype") else values.as_ndarray(cells).dtype
        is_whole = isinstance(expected, int) or dtype.kind in "iu"
        rtol = _EXACT if is_whole and not self.is_stated else self.rtol
        numbers = values.numbers_in(cells)
        assert numbers is not None
        sizes = np.abs(numbers)
        largest = sizes[np.isfinite(sizes)].max(initial=0)
        if not largest:
            return Tolerance(rtol, _NOISE / (rtol or 1))
        if largest < _NOISE:
            raise Incomparable(
                "is or holds a number so near zero that only you can say how exact it must be"
            )
        # Not the largest: in a summary, a count of millions would excuse any mean beside it.
        typical = np.quantile(
            sizes[np.isfinite(sizes) & (sizes > largest * _NOISE)], 0.5, method="lower"
        )
        return Tolerance(rtol, float(typical) / 10 if sizes.size > 1 else 0)


def sort_of(expected: Any) -> str:
    return next(sort for sort, (describes, _) in _SORTS.items() if describes(_meant(expected)))


def assert_sort(actual: Any, sort: str, name: str) -> None:
    if not _SORTS[sort][1](actual):
        wrong_kind(actual, sort, name)


def comparison_with(
    expected: Any, name: str, variables: Iterable[Any], tolerance: float | None = None
) -> Comparison:
    """`variables` are the solution's, among which a fitted model finds rows to be tried on."""
    expected = _meant(expected)
    rtol = RTOL if tolerance is None else tolerance
    if models.is_model(expected):
        return _model_comparison(expected, name, variables, rtol)
    if isinstance(expected, str):
        return lambda actual: assert_close(_folded(actual), _folded(expected), name)
    try:
        wire.encode(expected, _refuse)
    except wire.WireError:
        raise Incomparable("is too large to compare") from None
    allowed = _Unattended(rtol, is_stated=tolerance is not None)
    with contextlib.suppress(Failure):
        assert_within(expected, expected, name, allowed)  # to raise Incomparable now
    return lambda actual: assert_within(actual, expected, name, allowed)


def _model_comparison(model: Any, name: str, variables: Iterable[Any], rtol: float) -> Comparison:
    try:
        is_fitted = models.is_fitted(model)
    except (AttributeError, TypeError):
        raise Incomparable("is or holds a model that is not scikit-learn's") from None
    if not is_fitted:
        return lambda actual: models.assert_same_setup(actual, model, name)
    if (rows := models.trial_rows(model, variables)) is None:
        raise Incomparable(
            "is a model, and none of the solution's tables has the columns to try it"
        )
    return lambda actual: models.assert_same_outputs(actual, model, rows, name, rtol)


def _meant(expected: Any) -> Any:
    """The `coef_` of a model with one feature is, to a student, a number."""
    is_floats = isinstance(expected, np.ndarray) and expected.dtype.kind == "f"
    return values.single(expected) if is_floats else expected


def _folded(text: Any) -> Any:
    text = values.single(text)
    return " ".join(text.casefold().split()) if isinstance(text, str) else text


def _refuse(value: Any) -> Any:
    raise Incomparable(f"is or holds a {type(value).__name__}, which is no plain data")
