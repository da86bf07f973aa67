"""Checks that the public and the hidden suite share."""

import numpy as np

from gradeline import assert_close, fail, is_close, unpack

_VERDICTS = ("underfitting", "overfitting", "good")


def assert_same_power_law(result, expected, only=None):
    """A test of `only` one part leaves their order to other tests."""
    a, k = unpack(result, "a", "k")
    if only and is_close((k, a), expected):
        return
    if only != "k":
        assert_close(a, expected[0], "a")
    if only != "a":
        assert_close(k, expected[1], "k", scale=0.1)


def assert_same_curves(result, expected, only=None):
    names = "train_errors", "valid_errors"
    if isinstance(result, np.ndarray) and result.ndim == 2:  # a row for each list
        result = list(result)
    parts = unpack(result, *names)
    if only and is_close(parts[::-1], tuple(expected)):  # their order is left to other tests
        return
    for name, actual, wanted in zip(names, parts, expected, strict=True):
        if only in (None, name):
            assert_close(actual, np.array(wanted), name)


def assert_same_verdicts(diagnose, cases, expected):
    """One verdict could be a guess, so they count together."""
    verdicts = [diagnose(*case) for case in cases]
    answers = zip(cases, verdicts, expected, strict=True)
    wrong = [answer for answer in answers if not is_close(*answer[1:])]
    if wrong:
        case, verdict, wanted = wrong[0]
        is_at_limit = all(limit in errors for (*errors, limit), _, _ in wrong) and all(
            is_close(diagnose(*errors, limit * (1 + 1e-9)), right)
            for (*errors, limit), _, right in wrong
        )
        mistake = "rejects_the_limit" if is_at_limit else None
        if isinstance(verdict, str) and verdict not in _VERDICTS:
            mistake = "misspelt"
        detail = f"diagnose{case} should be {wanted!r}, not {verdict!r}."
        fail("A verdict is wrong.", detail=detail, mistake=mistake)
