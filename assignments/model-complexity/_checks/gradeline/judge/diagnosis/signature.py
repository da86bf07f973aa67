"""What an answer returned during a test, reduced to a form that can be matched and stored."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from gradeline.judge.compare import Floats
from gradeline.judge.proxy import Event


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
    floor = 1e-9 * np.abs(expected[np.isfinite(expected)]).max(initial=0)
    return bool(np.allclose(actual, expected, rtol=1e-5, atol=floor, equal_nan=True))


def signature(events: Iterable[Event]) -> Signature:
    return tuple(Output("error", np.empty(0)) if e.error else output(e.value) for e in events)


def output(value: Any) -> Output:
    numbers: list[Any] = [np.empty(0)]
    return Output(_form(value, numbers), np.concatenate(numbers))


def _form(value: Any, numbers: list[Any]) -> str:
    if isinstance(value, int | float | np.number | np.bool_):
        numbers.append([float(np.real(value))])
        return "n"
    if isinstance(value, pd.DataFrame):
        return _form([(name, column) for name, column in value.items()], numbers)
    if isinstance(value, np.ndarray | pd.Series):
        array = np.asarray(value)
        if array.dtype.kind in "mM":  # each version of pandas has its own default unit
            array = array.astype(f"{array.dtype.kind}8[us]")
        if array.dtype.kind not in "biuf":
            return _form(
                array.astype(str).tolist() if array.dtype.kind in "mMc" else array.tolist(), numbers
            )
        numbers.append(array.ravel().astype(float))
        return "n" if array.size == 1 else str(list(array.shape))
    if isinstance(value, dict | set):
        keys = sorted(value, key=str)
        return _form(
            [(key, value[key]) for key in keys] if isinstance(value, dict) else keys, numbers
        )
    if isinstance(value, list | tuple):
        parts = [_form(item, numbers) for item in value]
        if all(part == "n" for part in parts):
            return "n" if len(parts) == 1 else f"[{len(parts)}]"
        if len(set(parts)) == 1 and parts[0][1:-1].isdigit() and parts[0][0] == "[":
            return f"[{len(parts)}, {parts[0][1:]}"
        return f"({', '.join(parts)})"
    return f"'{value}'" if isinstance(value, str) else "none" if value is None else "object"
