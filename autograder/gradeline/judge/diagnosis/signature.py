"""What an answer returned during a test, reduced to a form that can be matched and stored."""

import datetime as dt
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.polynomial import Polynomial

from gradeline.judge.comparing import values
from gradeline.judge.comparing.compare import Floats
from gradeline.judge.comparing.display import show
from gradeline.judge.proxy import Event
from gradeline.protocol.wire.scipy_kinds import entries_of, is_sparse

_MAX_SPARSE_CELLS = 2_000  # a larger matrix is known by its filled cells, and never written out
_WRITTEN_OUT = (dt.date, dt.time, dt.timedelta, pd.Period, bytes, *values.DTYPES)


@dataclass(frozen=True, eq=False)
class Output:
    form: str  # the shape and any text, whatever the containers
    numbers: Floats

    @property
    def is_finite(self) -> bool:
        """A shared crash, nan or None shows no shared cause."""
        has_content = self.numbers.size or "'" in self.form
        return bool(has_content and np.isfinite(self.numbers).all())

    def matches(self, other: "Output") -> bool:
        return self.form == other.form and close(self.numbers, other.numbers)


Signature = tuple[Output, ...]


def close(actual: Floats, expected: Floats) -> bool:
    """As `np.allclose`, which is several times slower on the few numbers that are usual here."""
    if actual.tobytes() == expected.tobytes():
        return True
    sizes = np.abs(expected)
    is_finite = sizes < np.inf
    with np.errstate(invalid="ignore", over="ignore"):
        allowed = 1e-5 * sizes + 1e-9 * sizes[is_finite].max(initial=0)
        is_near = (np.abs(actual - expected) <= allowed) & is_finite
    return bool((is_near | (actual == expected) | (np.isnan(actual) & np.isnan(expected))).all())


def signature(events: Iterable[Event]) -> Signature:
    return tuple(Output("error", np.empty(0)) if e.error else output(e.value) for e in events)


def output(value: Any) -> Output:
    numbers: list[Any] = [np.empty(0)]
    return Output(_form(value, numbers), np.concatenate(numbers))


def _form(value: Any, numbers: list[Any]) -> str:
    if values.is_real(value) or isinstance(value, bool | np.bool_):
        numbers.append([values.to_float(value)])
        return "n"
    if values.is_number(value):
        return f"complex{_form([value.real, value.imag], numbers)}"
    if values.is_gap(value):
        return _form(math.nan, numbers)
    if isinstance(value, pd.Series | pd.DataFrame):
        is_frame = isinstance(value, pd.DataFrame)
        cells = [(name, one.array) for name, one in value.items()] if is_frame else value.array
        return _form((value.index, cells) if values.has_labels(value) else cells, numbers)
    if is_sparse(value) and math.prod(value.shape) > _MAX_SPARSE_CELLS:
        places, data = entries_of(value)
        return _form((value.shape, places[:, data != 0], data[data != 0]), numbers)
    if isinstance(value, values.ARRAYS) or is_sparse(value):
        return _array_form(values.as_ndarray(value), numbers)
    if isinstance(value, Mapping):
        return _form(sorted(value.items(), key=lambda item: _order(item[0])), numbers)
    if isinstance(value, set | frozenset):
        # A set of numbers has no order, and so matches no mistake in their order.
        form = _form(sorted(value, key=_order), numbers)
        return f"set{form}" if any(map(values.is_number, value)) else form
    if isinstance(value, values.LISTS):
        return _list_form([_form(item, numbers) for item in value])
    return _scalar_form(values.canonical(value), numbers)


def _order(key: Any) -> str:
    """The same for 1, 1.0 and NumPy's 1."""
    one = output(key)
    return f"{one.form} {one.numbers.tolist()}"


def _array_form(array: Any, numbers: list[Any]) -> str:
    if array.dtype.kind not in "biuf":
        if not array.ndim:
            return _form(array[()], numbers)
        return _form([math.nan if cell is None else cell for cell in array], numbers)
    with np.errstate(all="ignore"):
        numbers.append(array.ravel().astype(float))
    return "n" if array.size == 1 else str(list(array.shape))


def _list_form(parts: list[str]) -> str:
    if all(part == "n" for part in parts):
        return "n" if len(parts) == 1 else f"[{len(parts)}]"
    if len(set(parts)) == 1 and parts[0][1:-1].isdigit() and parts[0][0] == "[":
        return f"[{len(parts)}, {parts[0][1:]}"
    return f"({', '.join(parts)})"


def _scalar_form(value: Any, numbers: list[Any]) -> str:
    if isinstance(value, tuple):
        return _form(value, numbers)
    if isinstance(value, pd.Interval):
        return _form((value.left, value.right, value.closed), numbers)
    if isinstance(value, np.poly1d | Polynomial):
        return _form(value.coef, numbers)
    if isinstance(value, pd.Timestamp) and value.tz:
        value = value.tz_convert(None)
    if isinstance(value, _WRITTEN_OUT):
        return f"'{show(value)}'"
    return f"'{value}'" if isinstance(value, str) else "none" if value is None else "object"
