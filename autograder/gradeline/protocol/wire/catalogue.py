"""The closed list of types."""

import numbers
from collections import UserList, UserString, defaultdict
from collections.abc import ItemsView, KeysView, Mapping, ValuesView
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from gradeline.protocol.wire import (
    course_kinds,
    extension_kinds,
    numpy_kinds,
    pandas_kinds,
    python_kinds,
    scipy_kinds,
    time_kinds,
)
from gradeline.protocol.wire.handles import address_of
from gradeline.protocol.wire.kind import Kind

_FAMILIES = (
    python_kinds,
    time_kinds,
    numpy_kinds,
    scipy_kinds,
    extension_kinds,
    pandas_kinds,
    course_kinds,
)
BY_TAG: dict[str, Kind] = {kind.tag: kind for family in _FAMILIES for kind in family.KINDS}
BY_TYPE = {listed: kind for kind in BY_TAG.values() for listed in kind.types}

_PLAINER: tuple[tuple[Any, Any], ...] = (
    (str, str.__str__),
    (UserString, str),
    (bytes | memoryview, bytes),
    (numbers.Integral, int),
    (numbers.Real, float),
    (tuple, tuple),
    (list | UserList | KeysView | ValuesView | ItemsView, list),
    (Mapping, dict),
    (pd.api.extensions.ExtensionArray, lambda array: np.asarray(array, object)),
)


def is_copied_exactly(value: Any) -> bool:
    """The array libraries' own classes count, since a table is made of many of them.

    A masked array does not: NumPy's assertions take its gaps for any value.
    """
    kind = type(value)
    if issubclass(kind, np.ma.MaskedArray):
        return False
    if kind is defaultdict:
        return value.default_factory in (None, int, float, str, list, set, dict)
    is_listed = kind in BY_TYPE or address_of(kind) in course_kinds.BY_ADDRESS
    return is_listed or str(kind.__module__).startswith(("numpy", "pandas", "scipy.sparse"))


def kind_for(value: Any) -> Kind | None:
    if isinstance(value, np.ndarray):
        return BY_TAG[numpy_kinds.tag_of(value)]
    if scipy_kinds.is_sparse(value):
        return BY_TAG["sparse"]
    if kind := course_kinds.BY_ADDRESS.get(address_of(type(value))):
        return kind
    if python_kinds.field_names(value):
        return BY_TAG["named tuple"]
    return next((BY_TYPE[base] for base in type(value).__mro__ if base in BY_TYPE), None)


def plainer(value: Any) -> Any:
    """The built-in value that an unlisted one stands for, or else the value itself."""
    kind: type = type(value)
    convert = _converter(kind)
    return convert(value) if convert else value


@lru_cache(maxsize=256)
def _converter(kind: type) -> Any:
    return next((convert for base, convert in _PLAINER if issubclass(kind, base)), None)
