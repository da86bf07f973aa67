"""Checks that the public and the hidden suite share."""

import numpy as np

from gradeline import assert_close, unpack

APARTMENTS = np.array([800, 1200, 1500, 1800]), np.array([1.5, 2.0, 2.5, 3.0])


def assert_same_line(result, expected, x, y, names=("m", "b"), only=None):
    """Either part can be zero, so the data's own size sets the tolerance."""
    sizes = np.ptp(y) / np.ptp(x), np.abs(y).max()
    parts = zip(names, unpack(result, *names), expected, sizes, strict=True)
    for name, actual, wanted, size in parts:
        if only in (None, name):
            assert_close(actual, wanted, name, scale=size / 10)


def assert_same_effect(result, expected, x, y):
    assert_same_line(result, expected, x, y, ("slope_change", "intercept_change"))
