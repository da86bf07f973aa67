"""Plain data as JSON that is the same whichever NumPy and pandas wrote it.

It holds what crosses the wire, less what changes between versions: the width of numbers, the unit
of times, the dtype of text, and whether an index of whole numbers is a range.
"""

import contextlib
import datetime as dt
import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from gradeline.protocol.wire.catalogue import BY_TAG, kind_for, plainer
from gradeline.protocol.wire.extension_kinds import values_of
from gradeline.protocol.wire.time_kinds import zone_name

_CONTAINERS = {"list": list, "tuple": tuple, "dict": dict}
_DTYPES = {"f": "float64", "c": "complex128", "i": "int64", "u": "int64", "b": "bool"}
_TIMES = {"M": "datetime64", "m": "timedelta64"}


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

    if isinstance(value, np.generic) and value.dtype.kind in "biucSUV" and not value.dtype.names:
        value = value.item()
    if isinstance(value, float | np.floating):
        return rounded(value, digits)[0]
    if type(value) is int and value.bit_length() > 1000:
        return ["int", hex(value)]
    if value is None or type(value) in (bool, int, str):
        return value
    if type(value) is bytes:
        return ["bytes", value.hex()]
    if type(value) in (list, tuple, dict):
        return [type(value).__name__, *each(value.items() if type(value) is dict else value)]
    if type(value) is pd.arrays.NumpyExtensionArray or _is_default_text(value):
        value = np.asarray(value)
    if type(value) is np.ndarray and not value.dtype.names:
        dtype, cells = _cells(value)
        items = rounded(cells, digits) if dtype == "float64" else each(cells)
        return ["array", dtype, list(value.shape), items]
    if found := _split(value):
        node: list[Any] = [found[0], *each(found[1])]
        if isinstance(value, set | frozenset):
            node[1][1:] = sorted(node[1][1:], key=json.dumps)
        return node
    return other(value) if (plain := plainer(value)) is value else to_json(plain, digits, other)


def _is_default_text(value: Any) -> bool:
    """pandas 3 has a dtype for the text that pandas 2 keeps as objects."""
    is_array = isinstance(value, ExtensionArray)
    return (
        is_array and isinstance(value.dtype, pd.StringDtype) and value.dtype.na_value is not pd.NA
    )


def _cells(array: Any) -> tuple[str, Any]:
    flat, kind = array.ravel(), array.dtype.kind
    if kind in _TIMES:
        for dtype in (f"{_TIMES[kind]}[{unit}]" for unit in ("ns", "us", "s")):
            with contextlib.suppress(OverflowError, TypeError):  # too far off, or in months
                finer = flat.astype(dtype, casting="same_kind")
                if np.array_equal(finer.astype(flat.dtype), flat, equal_nan=True):
                    return dtype, finer.astype("int64")
        return array.dtype.name, flat.astype("int64")
    if kind == "u" and flat.max(initial=0) >= 2**63:
        return "uint64", flat
    if kind == "O" and {type(cell) for cell in flat} - {float, type(None)} == {str}:
        # pandas 3 turns a None in text into nan.
        return "object", [np.nan if cell is None else cell for cell in flat]
    return _DTYPES.get(kind, "object"), flat


def _split(value: Any) -> tuple[str, Any] | None:
    if isinstance(value, pd.MultiIndex):
        return "levels", [value.get_level_values(n) for n in range(value.nlevels)]
    if isinstance(value, pd.Index):
        return "Index", (values_of(value), value.name)
    if isinstance(value, pd.StringDtype):
        return "text dtype", [value.na_value is pd.NA]
    if isinstance(value, ExtensionArray) and isinstance(value.dtype, pd.StringDtype):
        return "text", [[None if text is pd.NA else text for text in value]]
    if isinstance(value, dt.tzinfo) and (name := zone_name(value)):
        return "zone", (name, True)
    kind = kind_for(value)
    try:
        return (kind.tag, kind.split(value)) if kind else None
    except (LookupError, ValueError):
        return None


def from_json(node: Any) -> Any:
    match node:
        case ["int", text]:
            return int(text, 16)
        case ["bytes", text]:
            return bytes.fromhex(text)
        case ["array", dtype, shape, items]:
            flat = np.fromiter(map(from_json, items), object, len(items))
            return (flat.astype("int64") if "time" in dtype else flat).astype(dtype).reshape(shape)
        case [tag, *parts] if tag in _CONTAINERS:
            return _CONTAINERS[tag](map(from_json, parts))
        case [tag, *parts]:
            return _build(tag, list(map(from_json, parts)))
    return node


def _build(tag: str, parts: list[Any]) -> Any:
    """Text gets the dtype that the reader's version of pandas gives it."""
    match tag, parts:
        case "levels", _:
            return pd.MultiIndex.from_arrays(parts)
        case "text dtype", [is_nullable]:
            return pd.StringDtype() if is_nullable else pd.Series(["text"]).dtype
        case "text", [texts]:
            return pd.array(texts, "string")
        case "Index", [cells, name]:
            return pd.Index(cells, name=name, tupleize_cols=False)
        case "Series", [cells, index, name]:
            return pd.Series(cells, index, name=name)
        case "DataFrame", [columns, index, arrays]:
            return pd.DataFrame(dict(enumerate(arrays)), index).set_axis(columns, axis="columns")
        case "records", [dtype, shape, columns]:
            narrowed = [cells.astype(dtype[n].base) for n, cells in enumerate(columns)]
            parts = [dtype, shape, narrowed]
        case "sparse column", [cells, dtype]:
            parts = [cells.astype(dtype.subtype), dtype]
    return BY_TAG[tag].build(*parts)
