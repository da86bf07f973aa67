"""pandas' extension arrays, with their dtypes and scalars."""

import datetime as dt
from typing import Any, cast

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from gradeline.protocol.wire.kind import Kind, keys_cost, require, table_cost, words
from gradeline.protocol.wire.time_kinds import Zone, frequency, in_zone, portable

Values: Any = np.ndarray | ExtensionArray
_arrays: Any = pd.arrays
_NULLABLE_ARRAYS = {
    "b": _arrays.BooleanArray,
    "i": _arrays.IntegerArray,
    "u": _arrays.IntegerArray,
    "f": _arrays.FloatingArray,
}
_NULLABLE_DTYPES = {
    name: pd.api.types.pandas_dtype(name)
    for name in (
        *("boolean", "Float32", "Float64"),
        *(f"{sign}Int{bits}" for sign in ("", "U") for bits in (8, 16, 32, 64)),
    )
}


def values_of(column: Any) -> Any:
    """The array behind a Series or an Index."""
    return column.values if isinstance(column.dtype, np.dtype) else column.array


def flat(values: Any, kinds: str = "") -> Any:
    require(values.ndim == 1 and (not kinds or values.dtype.kind in kinds))
    if isinstance(values, np.ndarray):
        require(type(values) is np.ndarray and values.dtype.kind != "V")
    return values


def lookup_cost(labels: Any, codes: Any) -> float:
    """A code of one byte stands for a label of any size."""
    require(isinstance(labels, pd.Index) and type(codes) is np.ndarray)
    require(((flat(codes, "i") >= -1) & (codes < len(labels))).all())
    if labels.dtype.kind != "O":
        return 200 + len(codes) / 10
    sizes = np.array([*map(words, labels), 1])
    return 200 + len(labels) + float(sizes[codes].sum()) / 10


def _categories_cost(categories: Any, _: bool) -> float:
    if categories is None:
        return 0
    cost = 200 + 4 * table_cost(len(categories))
    return cost + (keys_cost(categories[:100_000].tolist()) if categories.dtype.kind == "O" else 0)


def _split_string_dtype(dtype: Any) -> tuple[str, bool]:
    return dtype.storage, dtype.na_value is pd.NA


def _string_dtype(storage: Any, is_nullable: bool) -> Any:
    require(storage in ("python", "pyarrow"))
    return pd.StringDtype(storage) if is_nullable else pd.StringDtype(storage, na_value=np.nan)


def _strings(texts: list[Any], *dtype: Any) -> Any:
    require(set(map(type, texts)) <= {str, type(None)})
    return pd.array(np.array(texts, object), _string_dtype(*dtype), copy=False)


def _split_strings(array: Any) -> tuple[Any, ...]:
    texts = np.asarray(array).tolist()
    if set(map(type, texts)) != {str}:
        texts = [str(item) if isinstance(item, str) else None for item in texts]
    return texts, *_split_string_dtype(array.dtype)


def _split_nullable(array: Any) -> tuple[Any, ...]:
    dtype = array.dtype.numpy_dtype
    return array.to_numpy(dtype, na_value=dtype.type(0)), array.isna()


def _times(utc: Any, zone: Zone) -> Any:
    array: Any = pd.array(flat(utc, "mM"))
    return in_zone(array, utc, zone)


def _split_times(array: Any) -> tuple[Any, ...]:
    zone = getattr(array, "tz", None)
    return np.asarray(array if zone is None else array.tz_convert(None)), portable(zone)


def _sparse_dtype(subtype: Any, fill_value: Any) -> pd.SparseDtype:
    require(subtype.kind in "biufO")
    return pd.SparseDtype(subtype, fill_value)


def _sparse(values: Any, dtype: Any) -> Any:
    require(values.dtype == dtype.subtype)
    return _arrays.SparseArray(flat(values), dtype=dtype)


_EXTENSION_ARRAYS = (
    Kind(
        "strings",
        (_arrays.StringArray, _arrays.ArrowStringArray),
        _split_strings,
        (list, str, bool),
        _strings,
        lambda *_: 50,
        always_builds=True,
    ),
    Kind(
        "nullable",
        tuple(_NULLABLE_ARRAYS.values()),
        _split_nullable,
        (np.ndarray, np.ndarray),
        lambda values, gaps: _NULLABLE_ARRAYS[values.dtype.kind](flat(values), flat(gaps, "b")),
    ),
    Kind(
        "Categorical",
        (pd.Categorical,),
        lambda array: (array.codes, array.dtype),
        (np.ndarray, pd.CategoricalDtype),
        lambda codes, dtype: cast(Any, pd.Categorical).from_codes(
            codes, dtype=dtype, validate=False
        ),
        lambda codes, dtype: lookup_cost(dtype.categories, codes),  # which checks the codes
        always_builds=True,
    ),
    Kind(
        "times",
        (_arrays.DatetimeArray, _arrays.TimedeltaArray),
        _split_times,
        (np.ndarray, Zone),
        _times,
        lambda *_: 300,
    ),
    Kind(
        "periods",
        (_arrays.PeriodArray,),
        lambda array: (array.asi8, array.dtype),
        (np.ndarray, pd.PeriodDtype),
        lambda ordinals, dtype: _arrays.PeriodArray(flat(ordinals, "i"), dtype),
        lambda ordinals, _: 50 + len(ordinals) / 2,
    ),
    Kind(
        "intervals",
        (_arrays.IntervalArray,),
        lambda array: (values_of(array.left), values_of(array.right), array.closed),
        (Values, Values, str),
        lambda left, right, closed: _arrays.IntervalArray.from_arrays(
            flat(left, "iufmM"), flat(right, "iufmM"), closed
        ),
        lambda *_: 500,
    ),
    Kind(
        "sparse column",
        (_arrays.SparseArray,),
        lambda array: (np.asarray(array, array.dtype.subtype), array.dtype),
        (np.ndarray, pd.SparseDtype),
        _sparse,
        lambda *_: 200,
    ),
    Kind(
        "wrapped",
        (_arrays.NumpyExtensionArray,),
        lambda array: [np.asarray(array)],
        (np.ndarray,),
        lambda values: _arrays.NumpyExtensionArray(flat(values)),
    ),
)

_END = int | float | np.number | pd.Timestamp | pd.Timedelta
_SCALARS = (
    Kind("NA", (type(pd.NA),), lambda _: (), (), lambda: pd.NA, always_builds=True),
    Kind(
        "Interval",
        (pd.Interval,),
        lambda interval: (interval.left, interval.right, interval.closed),
        (_END, _END, str),
        pd.Interval,
    ),
    Kind(
        "nullable dtype",
        tuple(map(type, _NULLABLE_DTYPES.values())),
        lambda dtype: [dtype.name],
        (str,),
        _NULLABLE_DTYPES.__getitem__,
    ),
    Kind("string dtype", (pd.StringDtype,), _split_string_dtype, (str, bool), _string_dtype),
    Kind(
        "category dtype",
        (pd.CategoricalDtype,),
        lambda dtype: (dtype.categories, bool(dtype.ordered)),
        (pd.Index | None, bool),
        pd.CategoricalDtype,
        _categories_cost,
        always_builds=True,
    ),
    Kind(
        "zoned dtype",
        (pd.DatetimeTZDtype,),
        lambda dtype: (dtype.unit, portable(dtype.tz)),
        (str, dt.tzinfo),
        lambda unit, zone: pd.DatetimeTZDtype(frequency(unit), zone),
    ),
    Kind(
        "period dtype",
        (pd.PeriodDtype,),
        lambda dtype: [dtype.name.removeprefix("period[").removesuffix("]")],
        (str,),
        lambda text: pd.PeriodDtype(frequency(text)),
        lambda _: 100,
    ),
    Kind(
        "interval dtype",
        (pd.IntervalDtype,),
        lambda dtype: (dtype.subtype, dtype.closed),
        (np.dtype | pd.DatetimeTZDtype | None, str | None),
        pd.IntervalDtype,
    ),
    Kind(
        "sparse dtype",
        (pd.SparseDtype,),
        lambda dtype: (dtype.subtype, dtype.fill_value),
        (np.dtype, int | float | str | np.generic),
        _sparse_dtype,
    ),
)

KINDS = (*_EXTENSION_ARRAYS, *_SCALARS)
