"""Checks that the public and the hidden suite share."""

import numpy as np

from gradeline import assert_close, is_close, unpack

APARTMENTS = np.array([800, 1200, 1500, 1800]), np.array([1.5, 2.0, 2.5, 3.0])


def assert_same_line(result, expected, x, y, names=("m", "b"), only=None):
    """Either part can be zero, so the data's own size sets the tolerance.

    A test of `only` one part leaves their order to other tests.
    """
    sizes = np.ptp(y) / np.ptp(x), np.abs(y).max()
    pair = unpack(result, *names)
    for name, actual, other, wanted, size in zip(
        names, pair, pair[::-1], expected, sizes, strict=True
    ):
        if only is None or (only == name and not is_close(other, wanted, scale=size / 10)):
            assert_close(actual, wanted, name, scale=size / 10)


def assert_same_effect(result, expected, x, y, only=None):
    assert_same_line(result, expected, x, y, ("slope_change", "intercept_change"), only)
