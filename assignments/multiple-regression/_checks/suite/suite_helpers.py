"""Checks that the public and the hidden suite share."""

import numpy as np

from gradeline import as_array, assert_close, fail, unpack


def assert_same_pair(result, expected, *names):
    """Either part can be near zero, so the largest number in both sets the tolerance."""
    size = max(np.abs(part).max() for part in expected)
    for name, actual, wanted in zip(names, unpack(result, *names), expected, strict=True):
        assert_close(actual, wanted, name, scale=size / 100)


def assert_same_scaling(result, expected):
    names = "train_scaled", "new_scaled"
    parts = unpack(result, *names)
    is_bad = ~np.isfinite(as_array(parts[0], names[0]))
    if is_bad.any():
        varies = np.ptp(expected[0], axis=0) > 0
        only_constant = is_bad.shape == expected[0].shape and not is_bad[:, varies].any()
        fail("train_scaled holds nan or inf.", mistake="divides_by_zero" if only_constant else None)
    for name, actual, wanted in zip(names, parts, expected, strict=True):
        assert_close(actual, wanted, name, scale=1)


def assert_same_descent(result, expected):
    w, b, history, status = unpack(result, "w", "b", "history", "status")
    assert_close(status, expected[3], "status")
    assert_close(history, np.array(expected[2]), "history")
    assert_same_pair((w, b), expected[:2], "w", "b")


def assert_same_encoding(result, expected):
    columns, encoded = unpack(result, "columns", "encoded")
    assert_close(columns, list(expected[0]), "columns")
    assert_close(encoded, expected[1], "encoded")
