"""Makes unseeded randomness give the same grade each time."""

import random

import numpy as np
import numpy.random.bit_generator

_SEEDERS = (random.seed, np.random.seed)  # beginners write `np.random.seed = 42`


def install() -> None:
    """An unseeded generator follows the seed of the call. Safe to call again."""
    vars(numpy.random.bit_generator)["randbits"] = random.getrandbits


def reseed(seed: int) -> None:
    """Unseeded code gets other numbers in each call, but the same ones in each grading."""
    for seeder in _SEEDERS:
        seeder(seed)
