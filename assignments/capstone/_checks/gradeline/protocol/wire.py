"""The format in which values leave a worker: a JSON header, then raw buffers.

The types are a closed list, so a reply is only ever data. Any other object stays in the
worker, and a `Handle` stands for it.
"""

import array
import collections
import datetime
import decimal
import json
import math
import numbers
import re
import struct
import sys
from collections.abc import Callable, KeysView, Mapping, ValuesView
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

MAX_BYTES = 32 * 2**20
MAX_HEADER_BYTES = 8 * 2**20
MAX_DEPTH = 20
MAX_KEYS = 10_000  # of a dict or set, and columns of a frame

_MAX_COLLISIONS = 200
_MAX_DIMENSIONS = 32
_LENGTH = struct.Struct("<I")
_RAW_DTYPE = re.compile(r"[<|](b1|[iu][1248]|f[248]|c8|c16|[mM]8\[(D|h|m|s|ms|us|ns)\])")
_SEQUENCES = (list, range, collections.deque, collections.UserList, array.array, ValuesView)


class WireError(Exception):
    """A value is too large to send, or a message is malformed."""


@dataclass(frozen=True)
class Handle:
    number: int
    type_name: str


def encode(value: Any, keep: Callable[[Any], Any]) -> bytes:
    """`keep` is given each object of another type, and returns what to send in its place."""
    encoder = _Encoder(keep)
    header = json.dumps(encoder.node(value, 0), separators=(",", ":")).encode()
    if len(header) > MAX_HEADER_BYTES:
        raise WireError("too large")
    return b"".join([_LENGTH.pack(len(header)), header, *encoder.buffers])


def decode(message: bytes, revive: Callable[[Handle], Any] = lambda handle: handle) -> Any:
    try:
        (length,) = _LENGTH.unpack_from(message)
        if length > MAX_HEADER_BYTES or len(message) > MAX_BYTES:
            raise WireError("too large")
        end = _LENGTH.size + length
        decoder = _Decoder(memoryview(message)[end:], revive)
        return decoder.value(json.loads(message[_LENGTH.size : end]), 0)
    except Exception as error:  # hostile input can make numpy and pandas raise anything
        raise WireError("malformed") from error


class _Encoder:
    def __init__(self, keep: Callable[[Any], Any]) -> None:
        self.keep = keep
        self.buffers: list[bytes] = []
        self.room = MAX_BYTES - MAX_HEADER_BYTES - _LENGTH.size

    def node(self, value: Any, depth: int) -> Any:
        if value is None or type(value) in (bool, float, str):
            return value
        if depth > MAX_DEPTH:
            raise WireError("nested too deeply")
        if type(value) in (dict, list, tuple):  # the usual, ahead of the slow abstract types
            return self.container(value, depth + 1)
        if isinstance(value, np.ndarray):
            return self.array(value, depth)
        if isinstance(value, float):
            return float(value)
        if isinstance(value, np.datetime64 | np.timedelta64):
            return ["scalar", self.array(np.asarray(value), depth)]
        if isinstance(value, np.bool_):
            return bool(value)
        if isinstance(value, numbers.Integral):
            whole = int(value)
            return whole if whole.bit_length() < 1000 else math.inf * (1 if whole > 0 else -1)
        if isinstance(value, numbers.Real | decimal.Decimal):
            return float(value)
        if isinstance(value, numbers.Complex):
            return ["scalar", self.array(np.asarray(complex(value)), depth)]
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, bytes):
            return ["bytes", self.buffer(value)]
        return self.container(value, depth + 1)

    def container(self, value: Any, depth: int) -> Any:
        if isinstance(value, tuple):
            return ["tuple", self.items(value, depth)]
        if isinstance(value, _SEQUENCES):
            return ["list", self.items(value, depth)]
        if isinstance(value, Mapping):
            return ["dict", self.keys(value, depth), self.items(value.values(), depth)]
        if isinstance(value, KeysView):
            return ["list", self.items(value, depth)]
        if isinstance(value, set | frozenset):
            return ["set", self.keys(value, depth)]
        if isinstance(value, Handle):
            return ["handle", value.number, value.type_name]
        return self.from_pandas(value, depth)

    def from_pandas(self, value: Any, depth: int) -> Any:
        if isinstance(value, pd.DataFrame):
            columns = [self.array(column.to_numpy(), depth) for _, column in value.items()]
            return [
                "frame",
                self.keys(value.columns, depth),
                self.node(value.index, depth),
                columns,
            ]
        if isinstance(value, pd.Series):
            name, index = self.node(value.name, depth), self.node(value.index, depth)
            return ["series", name, index, self.array(value.to_numpy(), depth)]
        if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
            return self.array(value.to_numpy(), depth)
        if value is pd.NA or value is pd.NaT:
            return math.nan
        if isinstance(value, datetime.date):
            return self.node(pd.Timestamp(value).to_datetime64(), depth)
        sparse = sys.modules.get("scipy.sparse")
        if sparse and sparse.issparse(value):
            return self.array(value.toarray(), depth)
        return self.node(self.keep(value), depth)

    def items(self, values: Any, depth: int) -> list[Any]:
        self.spend(8 * len(values))
        return [self.node(item, depth) for item in values]

    def keys(self, values: Any, depth: int) -> list[Any]:
        if len(values) > MAX_KEYS:
            raise WireError("too large")
        return self.items(values, depth)

    def array(self, value: Any, depth: int) -> list[Any]:
        if isinstance(value, np.ma.MaskedArray):
            value = np.where(value.mask, math.nan, value.data)
        value = np.asarray(value)
        if value.size * max(value.itemsize, 1) > self.room:
            raise WireError("too large")
        if _RAW_DTYPE.fullmatch(value.dtype.str):
            return ["array", value.dtype.str, value.shape, self.buffer(value.tobytes())]
        return ["objects", value.shape, self.items(value.ravel().tolist(), depth + 1)]

    def buffer(self, content: bytes) -> int:
        self.spend(len(content))
        self.buffers.append(content)
        return len(content)

    def spend(self, size: int) -> None:
        self.room -= size
        if self.room < 0:
            raise WireError("too large")


class _Decoder:
    """Each buffer is read once and in order, so a message cannot expand."""

    def __init__(self, buffers: memoryview, revive: Callable[[Handle], Any]) -> None:
        self.buffers = buffers
        self.revive = revive
        self.containers = 0

    def value(self, node: Any, depth: int) -> Any:
        if isinstance(node, dict) or (isinstance(node, int) and node.bit_length() > 1000):
            raise WireError
        if not isinstance(node, list):
            return node
        depth += 1
        if depth > 2 * MAX_DEPTH:
            raise WireError
        match node:
            case ["list", list(items)]:
                return self.items(items, depth)
            case ["tuple", list(items)]:
                return tuple(self.items(items, depth))
            case ["array", str(dtype), list(shape), int(size)] if _RAW_DTYPE.fullmatch(dtype):
                return np.frombuffer(self.buffer(size), dtype).reshape(self.shape(shape)).copy()
            case ["dict", list(keys), list(items)] if len(keys) <= MAX_KEYS:
                return dict(zip(self.keys(keys, depth), self.items(items, depth), strict=True))
            case ["set", list(keys)] if len(keys) <= MAX_KEYS:
                return set(self.keys(keys, depth))
            case ["objects", list(shape), list(items)]:
                flat = np.fromiter(self.items(items, depth), object, len(items))
                return flat.reshape(self.shape(shape))
            case ["bytes", int(size)]:
                return bytes(self.buffer(size))
            case ["handle", int(number), str(type_name)]:
                return self.revive(Handle(number, type_name[:80]))
        return self.from_arrays(node, depth)

    def from_arrays(self, node: list[Any], depth: int) -> Any:
        match node:
            case ["scalar", content]:
                return self.array(content, depth, dimensions=0)[()]
            case ["series", name, index, content]:
                self.spend(2)
                name, index = self.value(name, depth), self.array(index, depth)
                return pd.Series(self.array(content, depth), index=index, name=name, copy=False)
            case ["frame", list(names), index, list(columns)]:
                self.spend(5 + len(columns))
                arrays = {i: self.array(column, depth) for i, column in enumerate(columns)}
                labels = self.items(names, depth)
                frame = pd.DataFrame(arrays, index=self.array(index, depth))
                frame.columns = pd.Index(labels, tupleize_cols=False)  # levels would expand
                return frame
        raise WireError

    def array(self, node: Any, depth: int, dimensions: int = 1) -> Any:
        value = self.value(node, depth)
        if not isinstance(value, np.ndarray) or value.ndim != dimensions:
            raise WireError
        return value

    def items(self, nodes: list[Any], depth: int) -> list[Any]:
        return [self.value(node, depth) for node in nodes]

    def keys(self, nodes: list[Any], depth: int) -> list[Any]:
        """Keys can be chosen to collide, so that each is compared with all the others."""
        self.spend(len(nodes) ** 2 // MAX_KEYS)
        keys = self.items(nodes, depth)
        if len(keys) - len(set(map(hash, keys))) > _MAX_COLLISIONS:
            raise WireError
        return keys

    def buffer(self, size: int) -> memoryview:
        if not 0 <= size <= len(self.buffers):
            raise WireError
        content, self.buffers = self.buffers[:size], self.buffers[size:]
        return content

    def spend(self, cost: int) -> None:
        """Bounds the containers that are slow to build, whatever their size on the wire."""
        self.containers += cost
        if self.containers > 2 * MAX_KEYS:
            raise WireError

    def shape(self, shape: list[Any]) -> list[int]:
        if len(shape) > _MAX_DIMENSIONS or any(type(n) is not int or n < 0 for n in shape):
            raise WireError
        if 0 in shape:  # an empty array can claim any number of rows, and cost nothing to send
            self.spend(math.prod(max(n, 1) for n in shape) // 100)
        return shape
