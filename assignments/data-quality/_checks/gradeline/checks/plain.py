"""Plain data as JSON that is the same whichever NumPy and pandas wrote it."""

import datetime
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

_CONTAINERS = {"list": list, "tuple": tuple, "set": set, "dict": dict}


class NotPlain(Exception):
    """The message is the name of the type."""


def refuse(value: Any) -> Any:
    raise NotPlain(type(value).__name__)


def rounded(numbers: Any, digits: int) -> list[float]:
    return [float(f"{n:.{digits}g}") + 0.0 for n in np.asarray(numbers, float).ravel().tolist()]


def to_json(value: Any, digits: int, other: Callable[[Any], Any] = refuse) -> Any:
    """`other` is given each object that is not plain data, and returns what stands for it."""

    def each(values: Any) -> list[Any]:
        return [to_json(item, digits, other) for item in values]

    if value is pd.NA or value is pd.NaT:
        return math.nan
    if isinstance(value, datetime.date | np.datetime64):
        return ["time", pd.Timestamp(value).isoformat()]
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float):
        return rounded(value, digits)[0]
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, pd.DataFrame):
        return ["frame", *each([value.columns, value.index, *(c.array for _, c in value.items())])]
    if isinstance(value, pd.Series):
        return ["series", *each([value.array, value.index, value.name])]
    if isinstance(value, np.ndarray | pd.Index | pd.api.extensions.ExtensionArray):
        array = np.asarray(value)
        kind = {"f": "float64", "i": "int64", "u": "int64", "b": "bool", "M": "datetime64[ns]"}
        items = rounded(array, digits) if array.dtype.kind == "f" else each(array.flat)
        return ["array", kind.get(array.dtype.kind, "object"), list(array.shape), items]
    if isinstance(value, Mapping):
        return ["dict", *each(value.items())]
    if isinstance(value, set | frozenset):
        return ["set", *each(sorted(value, key=str))]
    if isinstance(value, list | tuple | range):
        return ["tuple" if isinstance(value, tuple) else "list", *each(value)]
    return other(value)


def from_json(node: Any) -> Any:
    match node:
        case ["time", text]:
            return pd.Timestamp(text)
        case ["array", dtype, shape, items]:
            flat = np.fromiter(map(from_json, items), object, len(items))
            array = pd.to_datetime(flat).to_numpy(dtype) if "date" in dtype else flat.astype(dtype)
            return array.reshape(shape)
        case ["series", *parts]:
            values, index, name = map(from_json, parts)
            return pd.Series(values, index, name=name)
        case ["frame", *parts]:
            names, index, *columns = map(from_json, parts)
            return pd.DataFrame(dict(enumerate(columns)), index).set_axis(names, axis="columns")
        case [container, *items]:
            return _CONTAINERS[container](map(from_json, items))
    return node
