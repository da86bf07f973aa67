"""Checks that the public and the hidden suite share."""

import numpy as np

from gradeline import as_array, assert_close, fail, is_close, unpack


def assert_same_pair(result, expected, *names, only=None):
    """Either part can be near zero, so the largest number in both sets the tolerance."""
    size = max(np.abs(part).max() for part in expected)
    for name, actual, wanted in zip(names, unpack(result, *names), expected, strict=True):
        if only in (None, name):
            assert_close(actual, wanted, name, scale=size / 100)


def assert_same_scaling(result, expected, any_divisor=False):
    """With `any_divisor`, a spread that divides by n - 1 will do too."""
    names = "train_scaled", "new_scaled"
    parts = unpack(result, *names)
    varies = np.ptp(expected[0], axis=0) > 0
    is_bad = ~np.isfinite(as_array(parts[0], names[0]))
    if is_bad.any():
        only_constant = is_bad.shape == expected[0].shape and not is_bad[:, varies].any()
        fail("train_scaled holds nan or inf.", mistake="divides_by_zero" if only_constant else None)
    new = as_array(parts[1], names[1])
    if new.shape == expected[1].shape and (np.abs(new[:, ~varies]) > 1e12).any():
        fail("A constant column has become huge.", mistake="tiny_spread")
    if any_divisor:
        factors = np.where(varies, np.sqrt(1 - 1 / len(expected[0])), 1)
        if is_close(parts[0], expected[0] * factors, scale=1):
            expected = [table * factors for table in expected]
    for name, actual, wanted in zip(names, parts, expected, strict=True):
        assert_close(actual, wanted, name, scale=1)


def descent_parts(result):
    return unpack(result, "w", "b", "history", "status")


def assert_same_stop(result, expected):
    w, b, _, status = descent_parts(result)
    assert_close(status, expected[3], "status")
    assert_same_pair((w, b), expected[:2], "w", "b")


def assert_same_history(result, expected):
    assert_close(descent_parts(result)[2], np.array(expected[2]), "history")


def assert_same_encoding(result, expected):
    columns, encoded = unpack(result, "columns", "encoded")
    assert_close(columns, list(expected[0]), "columns")
    assert_close(encoded, expected[1], "encoded")
