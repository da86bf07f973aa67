"""pandas' frames, Series and indexes."""

from typing import Any

import pandas as pd

from gradeline.protocol.wire.extension_kinds import Values, flat, lookup_cost, values_of
from gradeline.protocol.wire.kind import Kind, keys_cost, require, table_cost
from gradeline.protocol.wire.time_kinds import frequency, frequency_text


def _series(values: Any, index: Any, name: Any = None) -> Any:
    require(len(values) == len(index))
    dtype = object if values.dtype == object else None  # or pandas would infer text and dates
    return pd.Series(flat(values), index, dtype, name, copy=False)


def _frame(columns: Any, index: Any, arrays: list[Any]) -> pd.DataFrame:
    require(all(isinstance(array, Values) and len(array) == len(index) for array in arrays))
    rows = pd.RangeIndex(len(index))
    kept = (_series(array, rows) if array.dtype == object else flat(array) for array in arrays)
    frame = pd.DataFrame(dict(enumerate(kept)), rows)
    frame.index, frame.columns = index, columns
    return frame


def _frame_cost(columns: Any, _: Any, arrays: list[Any]) -> float:
    require(len(columns) == len(arrays))
    names = keys_cost(columns.tolist()) if columns.dtype == object else table_cost(len(columns))
    return 400 + 100 * len(arrays) + names


def _index(values: Any, name: Any) -> Any:
    return pd.Index(flat(values), values.dtype, False, name, tupleize_cols=False)


def _range_index_cost(start: int, stop: int, step: int, _: Any) -> float:
    require(max(abs(start), abs(stop), abs(step)) < 2**62)
    return 20 + len(range(start, stop, step)) / 2


def _time_index(values: Any, name: Any, text: str | None) -> Any:
    build: Any = pd.DatetimeIndex if flat(values, "mM").dtype.kind == "M" else pd.TimedeltaIndex
    return build(values, freq=text and frequency(text), name=name)


def _time_index_cost(values: Any, _: Any, text: str | None) -> float:
    """pandas checks a frequency by stepping through the calendar, unless its steps are equal."""
    is_even = text is None or text.lstrip("-0123456789") in ("D", "h", "min", "s", "ms", "us", "ns")
    return 300 + (0 if is_even else 100 * len(values))


def _multi_index(levels: list[Any], codes: list[Any], names: list[Any]) -> pd.MultiIndex:
    require(len(set(map(len, codes))) == 1)
    require(not any(isinstance(level, pd.MultiIndex) for level in levels))
    # The codes are checked already, and pandas' own check would hash every label.
    return pd.MultiIndex(levels, codes, names=names, verify_integrity=False)


KINDS = (
    Kind(
        "DataFrame",
        (pd.DataFrame,),
        lambda frame: (frame.columns, frame.index, [values_of(one) for _, one in frame.items()]),
        (pd.Index, pd.Index, list),
        _frame,
        _frame_cost,
        always_builds=True,
    ),
    Kind(
        "Series",
        (pd.Series,),
        lambda series: (values_of(series), series.index, series.name),
        (Values, pd.Index, object),
        _series,
        lambda *_: 100,
        always_builds=True,
    ),
    Kind(
        "Index",
        (pd.Index,),
        lambda index: (values_of(index), index.name),
        (Values, object),
        _index,
        lambda *_: 50,
        always_builds=True,
    ),
    Kind(
        "RangeIndex",
        (pd.RangeIndex,),
        lambda index: (index.start, index.stop, index.step, index.name),
        (int, int, int, object),
        lambda start, stop, step, name: pd.RangeIndex(start, stop, step, name=name),
        _range_index_cost,
        always_builds=True,
    ),
    Kind(
        "time index",
        (pd.DatetimeIndex, pd.TimedeltaIndex),
        lambda index: (values_of(index), index.name, frequency_text(index.freq)),
        (Values, object, str | None),
        _time_index,
        _time_index_cost,
    ),
    Kind(
        "MultiIndex",
        (pd.MultiIndex,),
        lambda index: (list(index.levels), list(index.codes), list(index.names)),
        (list, list, list),
        _multi_index,
        lambda levels, codes, _: 200 + sum(map(lookup_cost, levels, codes)),
    ),
)
