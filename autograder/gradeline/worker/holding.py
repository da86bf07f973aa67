"""Holds the generators and inner functions that our version returns, since no code may travel.

The student gets one that can only be called, or run through.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from types import FunctionType, GeneratorType
from typing import Any

import numpy as np

from gradeline.protocol.pickling import Pickler
from gradeline.worker.lending import Generators

HELD = "<held>"  # the keyword that says which of them a call is for


@dataclass
class Held:
    """In a pickle. The student's worker builds `in_place_of_held` instead."""

    name: str  # of the function that returned it
    number: int
    is_generator: bool


def in_place_of_held(ours: Callable[..., Any], number: int, is_generator: bool) -> Any:
    """In the student's worker."""

    def function(*args: Any, **kwargs: Any) -> Any:
        return ours(*args, **kwargs, **{HELD: number})

    def generator() -> Iterator[Any]:
        while items := function():
            yield items[0]

    return generator() if is_generator else function


class HoldingPickler(Pickler):
    """In the solution's worker. The older protocol gives writable copies, as a function might."""

    def __init__(self, name: str, held: list[tuple[Any, Generators]], lent: Generators) -> None:
        super().__init__(protocol=4)
        self._name, self._held, self._lent = name, held, lent

    def reducer_override(self, thing: Any) -> Any:
        kind = type(thing)
        if kind is np.float64:  # the quick way for arrays needs the newer protocol
            return super().reducer_override(thing)
        if kind is GeneratorType or (kind is FunctionType and "<" in thing.__qualname__):
            self._held.append((thing, self._lent))  # it may draw from them later
            return Held, (self._name, len(self._held) - 1, kind is GeneratorType)
        return NotImplemented


def as_function(held: Any) -> Any:
    """For a generator, one that gives its next item in a list, which is empty at its end."""
    return (lambda: list(islice(held, 1))) if isinstance(held, GeneratorType) else held
