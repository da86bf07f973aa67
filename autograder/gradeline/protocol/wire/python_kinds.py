"""The standard library's numbers, containers and paths."""

import array
import copyreg
import functools
import uuid
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath, PureWindowsPath
from types import NoneType
from typing import Any

import numpy as np
import pandas as pd

from gradeline.protocol.wire.kind import MAX_CLASSES, Kind, keys_cost, require, table_cost

_MAX_DIGITS = 10_000  # of a Decimal, written out
_MAX_PATH = 4096
_MAX_FIELDS = 255
_MAX_NAME = 200

_CLASSES: dict[str, type] = {
    f"{listed.__module__.partition('.')[0]}.{listed.__name__}": listed
    for listed in (
        *(NoneType, bool, int, float, complex, str, bytes, list, tuple, set, frozenset, dict),
        *(Counter, deque, Decimal, Fraction, np.ndarray, pd.Series, pd.DataFrame),
        *(np.bool_, np.int32, np.int64, np.float32, np.float64, np.str_),
    )
}
_CLASS_NAMES = {listed: name for name, listed in _CLASSES.items()}


def _decimal_text(number: Decimal) -> str:
    require(not number.is_snan() and abs(number.adjusted()) <= _MAX_DIGITS)
    require(len(text := str(number)) <= _MAX_DIGITS)
    return text


def _decimal(text: str) -> Decimal:
    _decimal_text(number := Decimal(text))
    return number


def _range_cost(*bounds: int) -> float:
    """A range costs nothing to send, but whoever reads it may walk through it."""
    require(all(bound.bit_length() < 1000 for bound in bounds))
    start, stop, step = bounds
    return 20 * max(0, (stop - start) // step)


def _path(flavour: type, text: str) -> Any:
    """Always a pure path: with a real one, a test would open the judge's files for the student."""
    require(len(text) <= _MAX_PATH)
    return flavour(text)


def field_names(value: Any) -> tuple[str, ...]:
    """Of a named tuple, one of SciPy's results, or the like of `time.struct_time`."""
    if not isinstance(value, tuple):
        return ()
    names = getattr(value, "_fields", None) or getattr(value, "__match_args__", ())
    return tuple(names) if len(names) == len(value) <= _MAX_FIELDS else ()


def _split_named(value: Any) -> tuple[Any, ...]:
    extras = {name: part for name, part in getattr(value, "__dict__", {}).items() if name[0] != "_"}
    return type(value).__name__, " ".join(field_names(value)), tuple(value), extras


@functools.lru_cache(maxsize=MAX_CLASSES)
def _named_class(name: str, fields: str) -> Any:
    base = namedtuple("Named", fields, rename=True)  # type: ignore[misc]
    return type(name, (base,), {"__reduce__": lambda self: (_named, _split_named(self))})


def _named(name: str, fields: str, values: tuple[Any, ...], extras: dict[str, Any]) -> Any:
    require(name.isidentifier() and len(name) <= _MAX_NAME)
    require(len(fields.replace(",", " ").split()) == len(values) <= _MAX_FIELDS)
    require(len(fields) <= _MAX_NAME * len(values))
    require(all(extra.isidentifier() and extra[0] != "_" for extra in extras))
    result = _named_class(name, fields)(*values)
    vars(result).update(extras)
    return result


def _keys(keys: list[Any]) -> Any:
    return dict.fromkeys(keys).keys()


def _values(values: list[Any]) -> Any:
    return dict(enumerate(values)).values()


def _items(mapping: dict[Any, Any]) -> Any:
    return mapping.items()


def _view(tag: str, content: type, build: Callable[[Any], Any], cost: Any = lambda _: 0) -> Kind:
    view = type(build(content()))
    copyreg.pickle(view, lambda value: (build, (content(value),)))  # a test may pass it back
    return Kind(tag, (view,), lambda value: [content(value)], (content,), build, cost)


def _as_list(values: Any) -> list[Any]:
    return [list(values)]


def _as_dict(mapping: Any) -> list[Any]:
    return [dict(mapping.items())]


KINDS = (
    Kind("complex", (complex,), lambda z: (z.real, z.imag), (float, float), complex),
    Kind("decimal", (Decimal,), lambda number: [_decimal_text(number)], (str,), _decimal),
    Kind(
        "fraction",
        (Fraction,),
        lambda number: (int(number.numerator), int(number.denominator)),
        (int, int),
        Fraction,
        lambda top, bottom: (top.bit_length() + bottom.bit_length()) ** 2 / 10**6,
    ),
    Kind("range", (range,), lambda r: (r.start, r.stop, r.step), (int,) * 3, range, _range_cost),
    Kind("slice", (slice,), lambda s: (s.start, s.stop, s.step), (object,) * 3, slice),
    Kind("bytearray", (bytearray,), lambda content: [bytes(content)], (bytes,), bytearray),
    Kind(
        "typed array",
        (array.array,),
        lambda values: (values.typecode, values.tolist()),
        (str, list),
        array.array,
    ),
    Kind("set", (set,), _as_list, (list,), set, keys_cost),
    Kind("frozenset", (frozenset,), _as_list, (list,), frozenset, keys_cost),
    Kind(
        "deque", (deque,), lambda d: (list(d), d.maxlen), (list, int | None), deque, lambda *_: 40
    ),
    Kind("counter", (Counter,), _as_dict, (dict,), Counter),
    Kind("ordered", (OrderedDict,), _as_dict, (dict,), OrderedDict, lambda d: table_cost(len(d))),
    Kind(
        "defaultdict",
        (defaultdict,),
        lambda mapping: (_CLASS_NAMES.get(mapping.default_factory), dict(mapping)),
        (str | None, dict),
        lambda factory, mapping: defaultdict(factory and _CLASSES[factory], mapping),
    ),
    _view("keys", list, _keys, keys_cost),
    _view("values", list, _values, len),
    _view("items", dict, _items),
    Kind(
        "named tuple",
        (),
        _split_named,
        (str, str, tuple, dict),
        _named,
        lambda name, fields, values, extras: 30 + len(values),
        makes_class=True,
    ),
    Kind("class", (type,), lambda listed: [_CLASS_NAMES[listed]], (str,), _CLASSES.__getitem__),
    Kind("uuid", (uuid.UUID,), lambda value: [value.hex], (str,), uuid.UUID),
    *(
        Kind(tag, (flavour,), lambda path: [str(path)], (str,), functools.partial(_path, flavour))
        for tag, flavour in [("posix path", PurePosixPath), ("windows path", PureWindowsPath)]
    ),
)
