"""Short descriptions of values, for feedback."""

import itertools
from typing import Any

import numpy as np
import pandas as pd

_ITEMS = 8


def show(value: Any, depth: int = 0) -> str:
    if isinstance(value, np.generic) and value.dtype.kind in "biuf":
        value = value.item()
    if isinstance(value, float):
        return f"{value:.7g}" if abs(value) >= 1e7 or value % 1 else f"{value:.1f}"
    if isinstance(value, pd.DataFrame):
        return f"a table of {len(value)} rows with the columns {show(list(value.columns))}"
    if isinstance(value, np.ndarray | pd.Series):
        array = np.asarray(value)
        if array.ndim > 1 and (array.size > 2 * _ITEMS or not array.size):
            return f"an array of shape {array.shape}"
        return show(list(array) if array.ndim else array[()], depth)
    if isinstance(value, dict | list | tuple | set):
        return _show_items(value, depth) if depth < 3 else "..."
    if value is None or isinstance(value, int | str | np.generic):
        text = repr(value) if type(value) is str else str(value)
        return text if len(text) <= 80 else f"{text[:77]}..."
    return kind_of(value)


def _show_items(items: Any, depth: int) -> str:
    parts = [
        show(item, depth + 1) + (f": {show(items[item], depth + 1)}" if type(items) is dict else "")
        for item in itertools.islice(items, _ITEMS)
    ]
    if len(items) > _ITEMS:
        parts[5:] = [f"... ({len(items)} in all)"]
    brackets = "[]" if isinstance(items, list) else "()" if isinstance(items, tuple) else "{}"
    return brackets[0] + ", ".join(parts) + brackets[1]


def kind_of(value: Any) -> str:
    if value is None:
        return "None"
    if isinstance(value, bool | np.bool_):
        return "True or False"
    if isinstance(value, int | float | np.number):
        return "a single number"
    if isinstance(value, np.ndarray):
        return "an array"
    name = vars(value).get("_type_name") if hasattr(value, "__dict__") else None
    name = name or type(value).__name__
    return "text" if name == "str" else f"{'an' if name[:1] in 'AEIOU' else 'a'} {name}"
