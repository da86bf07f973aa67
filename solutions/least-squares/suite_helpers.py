"""Checks that the public and the hidden suite share."""

import numpy as np

from gradeline import as_number, assert_close, fail, is_close, unpack


def assert_same_line(result, expected, x, y, names=("m", "b")):
    """Either part can be zero, so the data's own size sets the tolerance."""
    sizes = np.ptp(y) / np.ptp(x), np.abs(y).max()
    parts = zip(names, unpack(result, *names), expected, sizes, strict=True)
    for name, actual, wanted, size in parts:
        assert_close(actual, wanted, name, scale=size / 10)


def assert_same_effect(result, expected, x, y):
    assert_same_line(result, expected, x, y, ("slope_change", "intercept_change"))


def assert_within_one_percent(actual, expected, name):
    """Keeps the right number to itself, since that is the whole answer."""
    if not is_close(as_number(actual, name), expected, rtol=0.01):
        fail(f"{name} is more than 1% away from the exact value.")
