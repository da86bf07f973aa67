"""Checks that the public and the hidden suite share."""

import numpy as np

from gradeline import as_array, assert_close, fail, is_close, unpack


def assert_same_pair(result, expected, *names, only=None):
    """Either part can be near zero, so the largest number in both sets the tolerance.

    A test of `only` one part leaves their order to other tests.
    """
    size, pair = max(np.abs(part).max() for part in expected), unpack(result, *names)
    for name, actual, other, wanted in zip(names, pair, pair[::-1], expected, strict=True):
        if only is None or (only == name and not is_close(other, wanted, scale=size / 100)):
            assert_close(actual, wanted, name, scale=size / 100)


def assert_same_scaling(result, expected, any_divisor=False):
    """With `any_divisor`, a spread that divides by n - 1 will do too."""
    names = "train_scaled", "new_scaled"
    parts = unpack(result, *names)
    varies = np.ptp(expected[0], axis=0) > 0
    train = as_array(parts[0], names[0])
    is_bad = ~np.isfinite(train)
    if is_bad.any():
        only_constant = is_bad.shape == expected[0].shape and not is_bad[:, varies].any()
        fail("train_scaled holds nan or inf.", mistake="divides_by_zero" if only_constant else None)
    new = as_array(parts[1], names[1])
    if [train.shape, new.shape] == [table.shape for table in expected]:
        mine, right = np.vstack([train, new]), np.vstack(expected)
        if (np.abs(new[:, ~varies]) > 1e12).any():
            fail("A constant column has become huge.", mistake="tiny_spread")
        is_off = ~np.isclose(mine, right, atol=1e-4).all(axis=0)
        if is_off.any() and not is_off[varies].any():
            fail("A constant column is wrong.", mistake="constant_column")
        is_by_row = train.shape[1] > 1 and np.allclose(train.mean(axis=1), 0)
        if is_by_row and is_off.any():
            fail("Each row has the mean 0, not each column.", mistake="along_rows")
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


def assert_same_encoding(result, expected, train):
    columns, encoded = unpack(result, "columns", "encoded")
    if isinstance(columns, list) and columns != list(expected[0]):
        levels = set(map(str, columns))
        if len(levels) == len(columns) == len(expected[0]) and levels <= set(train):
            detail = f"columns should be {list(expected[0])}, not {columns}."
            fail("columns has other levels, or another order.", detail=detail, mistake="unsorted")
    assert_close(columns, list(expected[0]), "columns")
    assert_close(encoded, expected[1], "encoded")
