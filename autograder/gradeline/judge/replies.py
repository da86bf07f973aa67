"""The one parser for what a worker sends. Student code can send anything, so all is checked."""

import dataclasses
import typing
from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, Literal, get_args, get_origin

from gradeline.core.wording import printable
from gradeline.protocol import wire
from gradeline.protocol.messages import Message

_MOST_ITEMS = 1_000
_KINDS = {kind.__name__: kind for kind in get_args(Message)}

Check = Callable[[Any], Any]


def parse_message(data: bytes, revive: Callable[[wire.Handle], Any]) -> Message:
    """Raises WireError unless each field has the type that `protocol.messages` gives it."""
    match wire.decode(data, revive):
        case [str(name), fields] if name in _KINDS:
            message: Message = _check_for(_KINDS[name])(fields)
            return message
    raise wire.WireError("malformed")


def _exactly(kind: type, value: Any) -> Any:
    if type(value) is not kind:
        raise wire.WireError("malformed")
    return value


@cache
def _check_for(hint: Any) -> Check:
    origin, parts = get_origin(hint), get_args(hint)
    if hint is Any:
        return lambda value: value
    if hint in (bool, int, bytes):
        return lambda value: _exactly(hint, value)
    if origin is Annotated:
        return lambda value: printable(_exactly(str, value)[: parts[1]])
    if origin is Literal:
        return _choice(parts)
    if dataclasses.is_dataclass(hint):
        return _record(hint)
    first = _check_for(parts[0])
    if origin is tuple:
        return lambda value: tuple(map(first, _exactly(tuple, value)[:_MOST_ITEMS]))
    if origin is dict:
        second = _check_for(parts[1])
        return lambda value: {first(k): second(v) for k, v in _exactly(dict, value).items()}
    assert parts[1:] == (type(None),)
    return lambda value: None if value is None else first(value)


def _choice(choices: tuple[str, ...]) -> Check:
    def check(value: Any) -> Any:
        if _exactly(str, value) not in choices:
            raise wire.WireError("malformed")
        return value

    return check


def _record(kind: Any) -> Check:
    checks = [
        _check_for(hint) for hint in typing.get_type_hints(kind, include_extras=True).values()
    ]
    missing = dataclasses.MISSING
    required = sum(f.default is f.default_factory is missing for f in dataclasses.fields(kind))

    def check(fields: Any) -> Any:
        if type(fields) is not list or not required <= len(fields) <= len(checks):
            raise wire.WireError("malformed")
        return kind(*[check(field) for check, field in zip(checks, fields, strict=False)])

    return check
