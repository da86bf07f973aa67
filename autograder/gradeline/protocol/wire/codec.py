"""Writes and reads messages. A node is a JSON scalar, or a list of a tag and its parts."""

import json
import marshal
import struct
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from gradeline.protocol.wire import numpy_kinds
from gradeline.protocol.wire.catalogue import BY_TAG, BY_TYPE, is_copied_exactly, kind_for, plainer
from gradeline.protocol.wire.handles import Handle
from gradeline.protocol.wire.kind import (
    MAX_BYTES,
    MAX_CLASSES,
    MAX_COST,
    Kind,
    WireError,
    keys_cost,
    require,
)

MAX_HEADER_BYTES = 8 * 2**20
MAX_DEPTH = 50
MAX_INT_BITS = 2**17

_MAX_HANDLE_TEXT = 2_000
_HANDLE_COST = 20
_LENGTH = struct.Struct("<I")
_ATOMS = frozenset({type(None), bool, float, str})
_JSON_SCALARS = _ATOMS | {int}
_NESTED = (list, dict)
_PACKED = frozenset({np.float64, np.float32, np.int64, np.int32, np.bool_})
_NO_ITEMS = ("dict", (), ())
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode
_from_json = json.JSONDecoder().raw_decode


def encode(value: Any, keep: Callable[[Any], Any], *, exact: bool = False) -> bytes:
    """`keep` is given each object of another type, and returns what to send in its place.

    With `exact`, it also gets those that would arrive as a plainer type than their own.
    """
    encoder = _Encoder(keep, exact)
    header = _to_json(encoder.node(value, 0)).encode()
    if len(header) > MAX_HEADER_BYTES:
        raise WireError("too large")
    message = b"".join([_LENGTH.pack(len(header)), header, *encoder.buffers])
    if encoder.is_unusual:
        decode(message)  # the judge takes a message that it cannot read for tampering
    return message


def contents(value: Any, keep: Callable[[Any], Any]) -> object:
    """All that a message would hold, to compare with another's. Quicker than writing one."""
    encoder = _Encoder(keep, exact=False)
    # From version 3 on, equal values may give other bytes.
    return marshal.dumps(encoder.node(value, 0), 2), encoder.buffers


def decode(message: bytes, revive: Callable[[Handle], Any] = lambda handle: handle) -> Any:
    try:
        (length,) = _LENGTH.unpack_from(message)
        require(length <= MAX_HEADER_BYTES and len(message) <= MAX_BYTES)
        end = _LENGTH.size + length
        decoder = _Decoder(memoryview(message)[end:], revive)
        return decoder.value(_from_json(message[_LENGTH.size : end].decode())[0], 0)
    except Exception as error:  # hostile input can make numpy and pandas raise anything
        raise WireError("malformed") from error


class _Budget:
    """Both sides count the same costs, so what one writes, the other can afford to read."""

    cost: float = 0

    def charge(self, cost: float) -> None:
        self.cost += cost
        if cost < 0 or self.cost > MAX_COST:
            raise WireError("too large")


class _Encoder(_Budget):
    def __init__(self, keep: Callable[[Any], Any], exact: bool) -> None:
        self.keep = keep
        self.exact = exact
        self.buffers: list[bytes] = []
        self.room = MAX_BYTES - MAX_HEADER_BYTES - _LENGTH.size
        self.is_unusual = False

    def node(self, value: Any, depth: int) -> Any:
        exact = type(value)
        if exact in _ATOMS or (exact is int and value.bit_length() <= 64):
            return value
        if (depth := depth + 1) > MAX_DEPTH:
            raise WireError("nested too deeply")
        if exact is list or exact is tuple:
            return [exact.__name__, self.items(value, depth)]
        if exact is np.float64:
            return ["f8", float(value)]
        if exact is dict:
            if not value:
                return _NO_ITEMS
            self.charge(keys_cost(list(value)))
            return ["dict", self.items(value, depth), self.items(value.values(), depth)]
        if exact is np.ndarray and numpy_kinds.is_raw(value.dtype):
            self.is_unusual |= numpy_kinds.may_be_invalid(value.dtype)
            return self.array(value)
        if exact is bytes:
            return ["bytes", self.buffer(value)]
        if exact is Handle:
            self.charge(_HANDLE_COST)
            return ["handle", *vars(value).values()]
        if exact is int:
            if value.bit_length() > MAX_INT_BITS:
                raise WireError("too large")
            return [
                "int",
                self.buffer(value.to_bytes(value.bit_length() // 8 + 1, "big", signed=True)),
            ]
        return self.by_kind(value, depth)

    def by_kind(self, value: Any, depth: int) -> Any:
        is_listed = type(value) in BY_TYPE
        if self.exact and not is_copied_exactly(value):
            return self.node(self.keep(value), depth)
        try:
            kind = BY_TYPE[type(value)] if is_listed else kind_for(value)
            parts = kind.split(value) if kind else [plainer(value)]
            cost = kind.cost(*parts) if kind else 0
        except (WireError, MemoryError):
            raise
        except Exception:
            kind, parts, self.is_unusual = None, [value], True
        if not kind:
            self.is_unusual |= parts[0] is not value
            return self.node(self.keep(value) if parts[0] is value else parts[0], depth)
        self.is_unusual |= not (kind.always_builds and (is_listed or type(value) is np.ndarray))
        self.charge(cost)
        return [kind.tag, *[self.node(part, depth) for part in parts]]

    def items(self, values: Collection[Any], depth: int) -> Any:
        """A list of nodes or, for NumPy scalars of one type, an array of them."""
        self.take_room(8 * len(values))
        types = set(map(type, values))
        if types <= _ATOMS:
            return list(values)
        if len(values) > 8 and len(types) == 1 and types <= _PACKED:
            self.charge(2 * len(values))
            return {"packed": self.array(np.fromiter(values, types.pop(), len(values)))}
        return [item if type(item) in _ATOMS else self.node(item, depth) for item in values]

    def array(self, value: Any) -> list[Any]:
        if value.nbytes > self.room:
            raise WireError("too large")
        if not value.nbytes:
            self.charge(numpy_kinds.shape_cost(value.shape))
        return ["array", value.dtype.str, value.shape, self.buffer(value.tobytes())]

    def buffer(self, content: bytes) -> int:
        self.take_room(len(content))
        self.buffers.append(content)
        return len(content)

    def take_room(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise WireError("too large")


class _Decoder(_Budget):
    """Each buffer is read once and in order, and what could expand is charged before it does."""

    def __init__(self, buffers: memoryview, revive: Callable[[Handle], Any]) -> None:
        self.buffers = buffers
        self.revive = revive
        self.classes: set[tuple[str, str]] = set()

    def value(self, node: Any, depth: int) -> Any:
        if type(node) in _JSON_SCALARS:
            return node
        if (depth := depth + 1) > MAX_DEPTH:
            raise WireError
        match node:
            case ["list", items]:
                return self.items(items, depth)
            case ["f8", float(number)]:  # the commonest result of all
                return np.float64(number)
            case ["tuple", items]:
                return tuple(self.items(items, depth))
            case ["array", dtype, shape, size]:
                return self.array(dtype, shape, size)
            case [str(tag), *parts] if tag in BY_TAG:
                return self.by_kind(BY_TAG[tag], [self.value(part, depth) for part in parts])
            case ["dict", [], []]:
                return {}
            case ["dict", keys, items]:
                keys = self.items(keys, depth)
                self.charge(keys_cost(keys))
                return dict(zip(keys, self.items(items, depth), strict=True))
            case ["bytes", int(size)]:
                return bytes(self.buffer(size))
            case ["int", int(size)] if size <= MAX_INT_BITS // 8 + 1:
                return int.from_bytes(self.buffer(size), "big", signed=True)
            case ["handle", int(number), str(name), str(lineage), str(operators), str(origin)]:
                self.charge(_HANDLE_COST)
                texts = (text[:_MAX_HANDLE_TEXT] for text in (lineage, operators, origin))
                return self.revive(Handle(number, name[:80], *texts))
        raise WireError

    def by_kind(self, kind: Kind, parts: list[Any]) -> Any:
        require(len(parts) == len(kind.parts) and all(map(isinstance, parts, kind.parts)))
        self.charge(kind.cost(*parts))
        if kind.makes_class:
            self.classes.add((parts[0], parts[1]))
            require(len(self.classes) <= MAX_CLASSES)
        return kind.build(*parts)

    def items(self, nodes: Any, depth: int) -> list[Any]:
        if type(nodes) is not list:
            packed = self.array(*nodes["packed"][1:])
            require(packed.ndim == 1 and packed.dtype.type in _PACKED)
            self.charge(2 * len(packed))
            return list(packed)
        if _JSON_SCALARS.issuperset(map(type, nodes)):
            return nodes
        return [self.value(node, depth) if type(node) in _NESTED else node for node in nodes]

    def array(self, dtype: str, shape: list[int], size: int) -> Any:
        numpy_kinds.check_shape(shape)
        if not size:
            self.charge(numpy_kinds.shape_cost(shape))
        return numpy_kinds.from_buffer(self.buffer(size), dtype, shape)

    def buffer(self, size: int) -> memoryview:
        require(0 <= size <= len(self.buffers))
        content, self.buffers = self.buffers[:size], self.buffers[size:]
        return content
