"""Lends the student's random generators to our version of a function, which runs elsewhere.

Their states go with the call, and each change goes with the next message in either direction. The
shared generators of NumPy and Python are large, so they go only once our function is seen to use
them, or where it cannot be run a second time.
"""

import random
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from gradeline.worker import seeding

Generators = dict[int | str, Any]  # by their ids in the student's worker, or the shared ones' names

_STATES = "<states>"  # the keyword that holds them
_PLACES = "<places>"  # and that which says which argument is which generator
_SHARED: Generators = {"<numpy>": np.random.mtrand._rand, "<python>": vars(random)["_inst"]}
_GENERATORS = frozenset((np.random.Generator, np.random.RandomState, random.Random))
_BITS = {kind.__name__: kind for kind in (np.random.PCG64, np.random.PCG64DXSM, np.random.MT19937)}
_TWISTER_WORDS = 624


@dataclass
class _Drawn:
    """In place of a result."""

    value: Any
    states: dict[Any, Any]


class _NeedsShared:
    """In place of a result. The call is to be made again, with the shared generators."""


class Loan:
    """One worker's side of the generators that are lent for one call."""

    def __init__(self, generators: Generators) -> None:
        self.generators = generators
        self._agreed: dict[Any, Any] = {}  # the states, as the other side knows them

    def added_to(self, kwargs: dict[str, Any]) -> dict[str, Any]:
        """From the student's worker."""
        return kwargs | {_STATES: self._changes()} if self.generators else kwargs

    def taken_from(self, kwargs: dict[str, Any], kept: Generators) -> None:
        """In the solution's worker, where a held function has `kept` its copies of some."""
        states = kwargs.pop(_STATES, {})
        for key, state in states.items():
            if key not in self.generators:
                self.generators[key] = _SHARED.get(key) or kept.get(key) or _like(state)
        self._take(states)

    def wrapped(self, value: Any) -> Any:
        """From the solution's worker."""
        has_drawn = self.generators and type(value) is not _NeedsShared
        return _Drawn(value, self._changes()) if has_drawn else value

    def unwrapped(self, result: Any) -> Any:
        """In the student's worker."""
        if type(result) is not _Drawn:
            return result
        self._take(result.states)
        return result.value

    def _changes(self) -> dict[Any, Any]:
        before = self._agreed
        self._agreed = {key: _state(one) for key, one in self.generators.items()}
        return {key: state for key, state in self._agreed.items() if state != before.get(key)}

    def _take(self, states: dict[Any, Any]) -> None:
        for key, state in states.items():
            _set_state(self.generators[key], state)
        self._agreed |= states


def lending(ours: Callable[[Loan, Any, Any], Any], kept: Generators) -> Callable[..., Any]:
    """In the student's worker. Those in `kept` go with every call."""
    always = dict(kept)

    def call(*args: Any, **kwargs: Any) -> Any:
        loan = Loan(dict(always))
        if _GENERATORS.isdisjoint(map(type, (*args, *kwargs.values()))):
            result = ours(loan, args, kwargs)
        else:
            result = ours(loan, *_without_generators(args, kwargs, loan))
        if type(result) is not _NeedsShared:
            return result
        always.update(_SHARED)
        return call(*args, **kwargs)

    return call


def _without_generators(args: Any, kwargs: Any, loan: Loan) -> tuple[Any, Any]:
    """They go into the loan."""
    plain: Any = list(args)
    named, places = dict(kwargs), {}
    for place, one in (*enumerate(args), *kwargs.items()):
        if type(one) in _GENERATORS and _can_be_lent(one):
            places[place] = _key(one)
            loan.generators[places[place]] = one
            (plain if isinstance(place, int) else named)[place] = None
    return plain, named | {_PLACES: places}


def call_with_lent(
    function: Callable[..., Any], args: Any, kwargs: Any, loan: Loan, *, may_repeat: bool
) -> Any:
    """In the solution's worker. The states and places are the student's word.

    Unless it `may_repeat` the call, it asks for the shared generators first.
    """
    arguments, lent = list(args), loan.generators
    for place, key in kwargs.pop(_PLACES, {}).items():
        (arguments if isinstance(place, int) else kwargs)[place] = lent[key]
    if lent.keys() >= _SHARED.keys():
        return function(*arguments, **kwargs)
    if not (may_repeat and lent.keys().isdisjoint(_SHARED)):
        return _NeedsShared()
    untouched = _first_draws()
    seeding.seed_as_student(0)
    value = function(*arguments, **kwargs)
    return value if _draws() == untouched else _NeedsShared()


def _can_be_lent(generator: Any) -> bool:
    """Any other is borrowed, like any object."""
    bits = getattr(generator, "_bit_generator", None)
    return bits is None or type(bits) in _BITS.values()


def _key(generator: Any) -> int | str:
    return next((name for name, one in _SHARED.items() if one is generator), id(generator))


@cache
def _first_draws() -> list[float]:
    seeding.seed_as_student(0)
    return _draws()


def _draws() -> list[float]:
    return [generator.random() for generator in _SHARED.values()]


def _state(generator: Any) -> Any:
    """A Mersenne Twister's words are bytes, which are quick to send and to compare."""
    if isinstance(generator, random.Random):
        version, words, gauss = generator.getstate()
        return version, array("I", words).tobytes(), gauss
    is_legacy = isinstance(generator, np.random.RandomState)
    state = generator.get_state(legacy=False) if is_legacy else generator.bit_generator.state
    return _with_words(state, np.ndarray.tobytes)


def _with_words(state: Any, convert: Callable[[Any], Any]) -> Any:
    if state["bit_generator"] != "MT19937":
        return state
    return state | {"state": state["state"] | {"key": convert(state["state"]["key"])}}


def _like(state: Any) -> Any:
    if not isinstance(state, dict):
        return random.Random(0)
    bits = _BITS[state["bit_generator"]](0)
    return np.random.RandomState(bits) if "has_gauss" in state else np.random.Generator(bits)


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        version, words, gauss = state
        generator.setstate((version, tuple(array("I", words)), gauss))
        return
    if not 0 <= state["state"].get("pos", 0) <= _TWISTER_WORDS:  # NumPy would read past its end
        raise ValueError("no generator has this state")
    state = _with_words(state, lambda words: array("I", words).tolist())
    if isinstance(generator, np.random.RandomState):
        generator.set_state(state)
    else:
        generator.bit_generator.state = state
