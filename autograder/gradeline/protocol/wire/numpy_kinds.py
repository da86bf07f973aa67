"""NumPy's scalars, dtypes and arrays."""

import functools
import math
import re
import sys
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.polynomial import Polynomial

from gradeline.protocol.wire.kind import MAX_COST, Kind, WireError, require

_ma: Any = np.ma  # older versions of NumPy give it no types

_MAX_DIMENSIONS = 32
_RAW_DTYPE = re.compile(
    r"[<>|](b1|[iu][1248]|f(2|4|8|12|16)|c(8|16|24|32)|[SUV][1-9]\d{0,7}"
    r"|[mM]8(\[([1-9]\d{0,3})?(Y|M|W|D|h|m|s|ms|us|ns|ps|fs|as)\])?)"
)


def is_raw(dtype: np.dtype[Any]) -> bool:
    """Whether an array of this dtype is nothing but its bytes."""
    return dtype.kind in "biuf" or (dtype.names is None and bool(_RAW_DTYPE.fullmatch(dtype.str)))


@functools.lru_cache(maxsize=64)
def _raw_dtype(text: str) -> np.dtype[Any]:
    require(_RAW_DTYPE.fullmatch(text))
    return np.dtype(text)


def may_be_invalid(dtype: np.dtype[Any]) -> bool:
    """Whether `from_buffer` refuses some contents."""
    return dtype.kind == "U" or (dtype.kind == "M" and "[" not in dtype.str)


def from_buffer(content: memoryview, dtype_text: str, shape: Sequence[int]) -> Any:
    array = np.frombuffer(content, _raw_dtype(dtype_text))
    if dtype_text[1] == "U":
        require(np.frombuffer(content, f"{dtype_text[0]}u4").max(initial=0) <= sys.maxunicode)
    elif dtype_text[1:] == "M8":  # a date without a unit cannot even be printed
        require(np.isnat(array).all())
    return array.reshape(shape).copy()


def check_shape(shape: Sequence[int]) -> None:
    require(len(shape) <= _MAX_DIMENSIONS)
    for length in shape:
        require(type(length) is int and 0 <= length < 2**63)


def shape_cost(shape: Sequence[int]) -> int:
    """An empty array can claim any number of rows, and cost nothing to send."""
    check_shape(shape)
    return math.prod(max(length, 1) for length in shape)


def tag_of(array: Any) -> str:
    if array is np.ma.masked:
        return "masked constant"
    if isinstance(array, np.ma.MaskedArray):
        return "masked"
    if type(array) is not np.ndarray:
        return "view"
    return "records" if array.dtype.names is not None else "objects"


_VIEWS: dict[str, Any] = {"matrix": np.matrix, "recarray": np.recarray, "ndarray": np.ndarray}


def _split_view(array: Any) -> tuple[Any, ...]:
    return np.asarray(array), next(name for name in _VIEWS if isinstance(array, _VIEWS[name]))


def _split_objects(array: Any) -> tuple[Any, ...]:
    if array.size > MAX_COST:  # a broadcast array takes no memory until it is listed
        raise WireError("too large")
    require(array.dtype.kind in "OT")
    return array.ravel().tolist(), array.shape, array.dtype.kind == "T"


def _objects(items: list[Any], shape: tuple[int, ...], is_text: bool) -> Any:
    array = np.fromiter(items, object, len(items)).reshape(shape)
    if is_text and all(type(item) is str for item in items):
        return array.astype("T")
    return array


def _records(dtype: Any, shape: tuple[int, ...], columns: list[Any]) -> Any:
    """Field by field, so that no bytes are ever taken for an object."""
    array = np.zeros(shape, dtype)
    for name, column in zip(dtype.names, columns, strict=True):
        require(type(column) is np.ndarray and column.dtype == array[name].dtype)
        require(column.shape == array[name].shape)
        array[name] = column
    return array


def _split_dtype(dtype: Any) -> tuple[Any, ...]:
    if dtype.subdtype:
        return "subarray", list(dtype.subdtype)
    if dtype.names is None:
        require(dtype.kind in "OT" or is_raw(dtype))
        return "T" if dtype.kind == "T" else dtype.str, []
    return "fields", [dtype.itemsize, *((name, *dtype.fields[name][:2]) for name in dtype.names)]


def _dtype(text: str, details: list[Any]) -> Any:
    match text, details:
        case "subarray", [np.dtype() as base, tuple(shape)]:
            require(shape_cost(shape) <= MAX_COST)
            return np.dtype((base, shape))
        case "fields", [int(size), *fields]:
            require(all(isinstance(dtype, np.dtype) for _, dtype, _ in fields))
            layout: Any = {
                key: [field[position] for field in fields]
                for position, key in enumerate(["names", "formats", "offsets"])
            }
            return np.dtype(layout | {"itemsize": size})
    return np.dtype(text) if text in ("|O", "T") else _raw_dtype(text)


def _masked(data: Any, mask: Any, fill_value: Any) -> Any:
    require(mask.shape == data.shape and mask.dtype == _ma.make_mask_descr(data.dtype))
    require(not fill_value.ndim)
    array: Any = _ma.MaskedArray(data, mask)
    if not np.array_equal(array.fill_value, fill_value):  # the default need not fit the dtype
        array.fill_value = fill_value
    return array


def _coefficients(*arrays: Any) -> tuple[Any, ...]:
    require(all(array.ndim == 1 and array.dtype.kind in "iufc" for array in arrays))
    return arrays


def _scalar(array: Any) -> Any:
    require(not array.ndim and array.dtype.kind != "O")
    return array[()]


_ARRAY = np.ndarray
KINDS = (
    Kind("f8", (np.float64,), lambda x: [float(x)], (float,), np.float64, always_builds=True),
    Kind("i8", (np.int64,), lambda n: [int(n)], (int,), np.int64, always_builds=True),
    Kind("b1", (np.bool_,), lambda truth: [bool(truth)], (bool,), np.bool_, always_builds=True),
    Kind("scalar", (np.generic, np.str_, np.bytes_), lambda x: [np.asarray(x)], (_ARRAY,), _scalar),
    Kind(
        "dtype",
        (np.dtype,),
        _split_dtype,
        (str, list),
        _dtype,
        lambda _, details: len(details) ** 2 / 10,  # NumPy checks each pair of fields for overlap
    ),
    Kind(
        "objects",
        (),
        _split_objects,
        (list, tuple, bool),
        _objects,
        lambda items, shape, _: shape_cost(shape) - len(items),
        always_builds=True,
    ),
    Kind(
        "records",
        (),
        lambda array: (array.dtype, array.shape, [array[name] for name in array.dtype.names]),
        (np.dtype, tuple, list),
        _records,
        lambda dtype, shape, _: shape_cost(shape) * (1 + dtype.itemsize / 16),
    ),
    Kind("view", (), _split_view, (_ARRAY, str), lambda array, name: array.view(_VIEWS[name])),
    Kind(
        "masked",
        (),
        lambda array: (array.data, _ma.getmaskarray(array), np.asarray(array.fill_value)),
        (_ARRAY, _ARRAY, _ARRAY),
        _masked,
        lambda *_: 100,
    ),
    Kind("masked constant", (), lambda _: (), (), lambda: np.ma.masked),
    Kind(
        "poly1d",
        (np.poly1d,),
        lambda polynomial: _coefficients(polynomial.coeffs),
        (_ARRAY,),
        lambda coefficients: np.poly1d(*_coefficients(coefficients)),
        lambda coefficients: 100 + coefficients.size,
    ),
    Kind(
        "Polynomial",
        (Polynomial,),
        lambda polynomial: _coefficients(polynomial.coef, polynomial.domain, polynomial.window),
        (_ARRAY, _ARRAY, _ARRAY),
        lambda *arrays: Polynomial(*_coefficients(*arrays)),
        lambda coefficients, *_: 100 + coefficients.size,
    ),
)
