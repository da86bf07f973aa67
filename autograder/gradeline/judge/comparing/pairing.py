"""Finds the partner of each key, label or item of a set, in whatever order they come."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from typing import Any

import pandas as pd

from gradeline.judge.comparing.values import canonical, is_real, to_float


def pair_up(
    actual: Sequence[Any], expected: Sequence[Any], is_near: Callable[[Any, Any], bool]
) -> list[int] | None:
    """The position in `actual` of each expected item, or None if they are not the same items.

    Equal items pair first, and repeats in the order of their appearance.
    """
    if len(actual) != len(expected):
        return None
    if {*map(type, actual), *map(type, expected)} <= {str, int} and actual == expected:
        return list(range(len(actual)))
    waiting: dict[Any, deque[int]] = defaultdict(deque)
    for position, item in enumerate(actual):
        waiting[_key(item)].append(position)
    found = [queue.popleft() if (queue := waiting.get(_key(item))) else -1 for item in expected]
    # In sorted order, the partner of an item that is off by rounding is among the first few.
    spare = [position for queue in waiting.values() for position in queue]
    spare.sort(key=lambda position: _rank(actual[position]))
    lonely = [place for place, position in enumerate(found) if position < 0]
    for place in sorted(lonely, key=lambda place: _rank(expected[place])):
        wanted = expected[place]
        near = (n for n in spare if _may_round(actual[n], wanted) and is_near(actual[n], wanted))
        if (partner := next(near, None)) is None:
            return None
        spare.remove(partner)
        found[place] = partner
    return found


def _key(item: Any) -> Hashable:
    try:
        hash(key := canonical(item))
    except TypeError:
        return object()  # equal to nothing, so `is_near` decides
    return (key,)


def _may_round(actual: Any, expected: Any) -> bool:
    """Two whole numbers that differ are two different ids, however large they are."""
    if isinstance(actual, tuple) and isinstance(expected, tuple):
        return all(map(_may_round, actual, expected))
    pair = canonical(actual), canonical(expected)
    are_whole = all(isinstance(n, int) or (isinstance(n, float) and n.is_integer()) for n in pair)
    return not are_whole or bool(pair[0] == pair[1])


def _rank(item: Any) -> list[tuple[str, float]]:
    if isinstance(item, pd.Interval):
        item = (item.left, item.right)
    elif isinstance(item, complex):
        item = (item.real, item.imag)
    if isinstance(item, tuple):
        return [rank for part in item for rank in _rank(part)]
    return [("", to_float(item)) if is_real(item) else (item if isinstance(item, str) else "", 0)]
