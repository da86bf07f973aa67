"""What the command and its container say to each other.

The command sends pickles, as lines of base64. Student code runs in the container, so what comes
back is lines of JSON, which are checked field by field.
"""

import json
import math
from collections.abc import Callable
from dataclasses import dataclass, is_dataclass
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from gradeline.core.results import Result

MAX_REPLY_BYTES = 256 * 2**20


@dataclass(frozen=True)
class Order:
    """Follows the files. After it come pairs of a number and a submission's files."""

    preload: tuple[str, ...]
    jobs: int | None  # None for one on each of the container's cores
    submissions: int
    folder: str  # the assignment's, as the instructor knows it


@dataclass(frozen=True)
class Ready:
    """The first reply. Nothing follows one with a problem."""

    problem: str = ""
    jobs: int = 1
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Graded:
    number: int
    result: Result


def as_line(reply: Ready | Graded) -> bytes:
    return json.dumps(reply, default=vars).encode() + b"\n"


def from_line(kind: Any, line: bytes) -> Any:
    """Raises ValueError unless every field has its declared type."""
    try:
        return _reader(kind)(json.loads(line))
    except (KeyError, OverflowError, RecursionError) as error:
        raise ValueError(f"no {kind.__name__}") from error


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    origin, parts = get_origin(kind), get_args(kind)
    if is_dataclass(kind) and isinstance(kind, type):
        fields = {name: _reader(hint) for name, hint in get_type_hints(kind).items()}
        return lambda value: kind(**{k: fields[k](v) for k, v in _whole(value, fields).items()})
    if origin is tuple:
        item = _reader(parts[0])
        return lambda value: tuple(map(item, _checked(value, type(value) is list)))
    if origin in (Union, UnionType):
        (present,) = (_reader(part) for part in parts if part is not NoneType)
        return lambda value: None if value is None else present(value)
    if origin is Literal:
        return lambda value: _checked(value, value in parts)
    if kind is float:
        return lambda value: _checked(value, type(value) in (int, float) and math.isfinite(value))
    return lambda value: _checked(value, type(value) is kind)


def _whole(value: Any, fields: dict[str, Any]) -> Any:
    return _checked(value, type(value) is dict and value.keys() == fields.keys())


def _checked(value: Any, is_right: bool) -> Any:
    if not is_right:
        raise ValueError("a field has the wrong type")
    return value
