"""Checks that the public and the hidden suite share."""

import numpy as np

from gradeline import assert_close, fail, is_close, unpack


def assert_same_power_law(result, expected, only=None):
    a, k = unpack(result, "a", "k")
    if only != "k":
        assert_close(a, expected[0], "a")
    if only != "a":
        assert_close(k, expected[1], "k", scale=0.1)


def assert_same_curves(result, expected, only=None):
    names = "train_errors", "valid_errors"
    if isinstance(result, np.ndarray) and result.ndim == 2:  # a row for each list
        result = list(result)
    for name, actual, wanted in zip(names, unpack(result, *names), expected, strict=True):
        if only in (None, name):
            assert_close(actual, np.array(wanted), name)


def assert_same_verdicts(diagnose, cases, expected):
    """One verdict could be a guess, so they count together."""
    verdicts = [diagnose(*case) for case in cases]
    for case, verdict, wanted in zip(cases, verdicts, expected, strict=True):
        if not is_close(verdict, wanted):
            detail = f"diagnose{case} should be {wanted!r}, not {verdict!r}."
            fail("A verdict is wrong.", detail=detail)
