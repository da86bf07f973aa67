"""How one type crosses the wire, and what a message may cost the side that reads it."""

import itertools
import sys
from collections.abc import Callable, Hashable, Iterable, Sequence, ValuesView
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

MAX_BYTES = 32 * 2**20
# Costs count what a message's size does not bound. One unit is about a microsecond or 16 bytes.
MAX_COST = 5_000_000
MAX_CLASSES = 64
_MAX_SAME_HASH = 64


class WireError(Exception):
    """A value is too large to send, or a message is malformed."""


@dataclass(frozen=True)
class Kind:
    """A type, as simpler values. If `split` raises, the value stays in the worker."""

    tag: str
    types: tuple[type, ...]
    split: Callable[[Any], Sequence[Any]]
    parts: tuple[Any, ...]  # the type of each, which is checked before `cost` and `build` run
    build: Callable[..., Any]
    cost: Callable[..., float] = lambda *_: 0
    always_builds: bool = False  # from its own parts, so the encoder need not try it
    makes_class: bool = False  # one for each pair of its first two parts, so a message gets few


def require(condition: object) -> None:
    if not condition:
        raise ValueError("not a value that the wire carries")


def table_cost(count: int) -> float:
    """Keys can be chosen so that finding a slot for each passes all the others."""
    return count**2 / 1000


def keys_cost(keys: Sequence[Any]) -> float:
    """Keys can also be chosen to share one hash, so that each is compared with all the others."""
    cost = table_cost(len(keys))
    if cost > MAX_COST or set(map(type, keys)) <= {str}:
        return cost
    for _, same_hash in itertools.groupby(sorted(keys, key=hash), hash):
        if len(group := list(same_hash)) > _MAX_SAME_HASH:
            raise WireError("too large")
        if len(group) > 1:
            cost += _words(group) ** 2 / 100
    return cost


def words(key: Any) -> int:
    """The memory of a hashable value and all that it holds."""
    require(isinstance(key, Hashable) and not isinstance(key, ValuesView))
    if isinstance(key, range):
        return 1 + len(key)
    if isinstance(key, tuple | frozenset):
        return 1 + _words(key)
    return _words(key.as_integer_ratio()) if isinstance(key, Fraction) else sys.getsizeof(key) // 8


def _words(keys: Iterable[Any]) -> int:
    return sum(map(words, keys))
