"""Lends the student's random generators to our version of a function, which runs elsewhere.

Their states go with the call, and come back as our function left them. The shared generators of
NumPy and Python are large, so they go only once our function has been seen to use them.
"""

import random
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from types import FunctionType, GeneratorType
from typing import Any

import numpy as np

from gradeline.protocol import wire
from gradeline.worker import seeding

_LENT = "<generators>"  # the keyword that holds the states, by the place of each generator
_SHARED: dict[Any, Any] = {"<numpy>": np.random.mtrand._rand, "<python>": vars(random)["_inst"]}
_GENERATORS = (np.random.Generator, np.random.RandomState, random.Random)
_BITS = {kind.__name__: kind for kind in (np.random.PCG64, np.random.PCG64DXSM, np.random.MT19937)}
_TWISTER_WORDS = 624


@dataclass
class _Drawn:
    """In place of a result. Without states, it asks for the shared generators."""

    value: Any = None
    states: dict[Any, Any] | None = None


def lending(ours: Callable[..., Any], *, has_state: bool = False) -> Callable[..., Any]:
    """In the student's worker. What `has_state` gets the shared ones for its first call."""
    shared: dict[Any, Any] = dict(_SHARED) if has_state else {}
    has_drawn = not has_state

    def call(*args: Any, **kwargs: Any) -> Any:
        given: list[Any] = [*enumerate(args), *kwargs.items()]
        return lend({place: one for place, one in given if type(one) in _GENERATORS}, args, kwargs)

    def lend(passed: dict[Any, Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        nonlocal has_drawn
        if lent := shared | passed:
            places = {id(one): place for place, one in reversed(lent.items())}
            states = {place: (places[id(one)], _state(one)) for place, one in lent.items()}
            plain = [None if n in lent else one for n, one in enumerate(args)]
            named = {name: one for name, one in kwargs.items() if name not in lent}
            result = ours(*plain, **named, **{_LENT: states})
        else:
            result = ours(*args, **kwargs)
        if type(result) is not _Drawn:
            return result
        if result.states is None:
            shared.update(_SHARED)
            return lend(passed, args, kwargs)
        if passed and isinstance(result.value, FunctionType | GeneratorType):
            return lend({}, args, kwargs)  # it may draw later, so it borrows the student's own
        for place, generator in lent.items():
            # Meanwhile, a function that the student passed may have drawn from it.
            if wire.contents(result.states[place], repr) != wire.contents(states[place][1], repr):
                _set_state(generator, result.states[place])
                has_drawn |= place in _SHARED
        if not has_drawn:
            shared.clear()
        return result.value

    return call


def call_with_lent(
    function: Callable[..., Any], args: tuple[Any, ...], kwargs: Any, *, may_repeat: bool
) -> Any:
    """In the solution's worker. The states are the student's word.

    Unless it `may_repeat` the call, it asks for the shared generators first.
    """
    arguments, states = list(args), kwargs.pop(_LENT, {})
    lent: dict[Any, Any] = {}
    for place, (first_place, state) in states.items():  # one generator may be in several places
        lent[place] = lent.get(first_place) or _SHARED.get(first_place) or _like(state)
        _set_state(lent[place], state)
        if isinstance(place, int):
            arguments[place] = lent[place]
        elif place not in _SHARED:
            kwargs[place] = lent[place]
    if not (has_shared := lent.keys() >= _SHARED.keys()):
        if not may_repeat:
            return _Drawn()
        untouched = _first_draws()
        seeding.seed_as_student(0)
    value = function(*arguments, **kwargs)
    if not has_shared and _draws() != untouched:
        return _Drawn()
    return _Drawn(value, {place: _state(one) for place, one in lent.items()}) if lent else value


@cache
def _first_draws() -> list[float]:
    seeding.seed_as_student(0)
    return _draws()


def _draws() -> list[float]:
    return [generator.random() for generator in _SHARED.values()]


def _state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    if isinstance(generator, np.random.RandomState):
        return generator.get_state(legacy=False)
    return generator.bit_generator.state


def _like(state: Any) -> Any:
    if not isinstance(state, dict):
        return random.Random(0)
    bits = _BITS[state["bit_generator"]](0)
    return np.random.RandomState(bits) if "has_gauss" in state else np.random.Generator(bits)


def _set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    elif not 0 <= state["state"].get("pos", 0) <= _TWISTER_WORDS:  # NumPy would read past its end
        raise ValueError("no generator has this state")
    elif isinstance(generator, np.random.RandomState):
        generator.set_state(state)
    else:
        generator.bit_generator.state = state
