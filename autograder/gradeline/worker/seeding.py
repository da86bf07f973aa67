"""Makes unseeded randomness give the same grade each time."""

import functools
import os
import random
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np
import numpy.random.bit_generator

from gradeline.worker.callers import is_students

_SEEDERS = (random.seed, np.random.seed)  # beginners write `np.random.seed = 42`
_REAL_SEED = random.Random.seed
_GO_BETWEENS = {"random", "secrets", "uuid", __name__}


class _Entropy:
    """Takes the place of the system's randomness. Few calls use it, so it is seeded on demand.

    No seed that a student sets reaches it, so an unseeded generator never passes for a seeded one,
    and takes no number from a seeded one.
    """

    def __init__(self) -> None:
        self.seed: int | None = None  # that has yet to be set
        self._generator = random.Random()

    @property
    def generator(self) -> random.Random:
        if self.seed is not None:
            _REAL_SEED(self._generator, self.seed + 2**64)
            self.seed = None
        return self._generator


_entropy = _Entropy()


def reseed(seed: int) -> None:
    """Unseeded code gets other numbers in each call, but the same ones in each grading."""
    seed_as_student(seed)
    seed_new_generators(seed)


def seed_new_generators(seed: int) -> None:
    _entropy.seed = seed


def seed_as_student(seed: int) -> None:
    for seeder in _SEEDERS:
        seeder(seed)


def bookmark() -> Callable[[], None]:
    """Gives a function that takes the shared generators back to where they are now."""
    states = random.getstate(), np.random.get_state(), _entropy.generator.getstate()

    def go_back() -> None:
        random.setstate(states[0])
        np.random.set_state(states[1])
        _entropy.generator.setstate(states[2])

    return go_back


@functools.cache
def install() -> None:
    """Makes `reseed` decide what unseeded generators give. Safe to call again.

    A library's own use of `random` or `os.urandom`, as for a temporary name, stays unpredictable.
    """
    real_urandom = os.urandom

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        is_ours = a is None and _student_asks()
        _REAL_SEED(self, _entropy.generator.getrandbits(128) if is_ours else a, version)

    def urandom(size: int, /) -> bytes:
        return _entropy.generator.randbytes(size) if _student_asks() else real_urandom(size)

    random.Random.seed = seed  # type: ignore[method-assign]
    vars(random).update(seed=vars(random)["_inst"].seed, _urandom=urandom)
    os.urandom = urandom
    vars(numpy.random.bit_generator)["randbits"] = lambda n: _entropy.generator.getrandbits(n)


def _student_asks() -> bool:
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_globals.get("__name__") in _GO_BETWEENS:
        frame = frame.f_back
    return frame is not None and is_students(frame)
