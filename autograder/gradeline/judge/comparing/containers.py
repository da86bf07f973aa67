"""A result in the plainest containers that hold the same values.

A test is written with the reference's result in mind. It should not fail a right answer for coming
as an `Index` in place of an array, or as a `np.int64` in place of an `int`.
"""

import collections
import contextlib
import math
from collections.abc import KeysView, ValuesView
from decimal import Decimal
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd

from gradeline.judge.comparing.values import MAX_DENSE
from gradeline.protocol.wire.scipy_kinds import is_sparse


def in_plain_containers(value: Any) -> Any:
    """The very same object, where there is nothing to change."""
    if isinstance(value, np.bool_ | np.integer | np.float32 | np.float16):
        return value if isinstance(value, np.timedelta64) else value.item()
    if isinstance(value, Decimal | Fraction):
        with contextlib.suppress(ArithmeticError, ValueError):
            return float(value)
    if isinstance(value, pd.Index | pd.api.extensions.ExtensionArray):
        return value.to_numpy()
    if isinstance(value, range | collections.deque | KeysView | ValuesView):
        return list(map(in_plain_containers, value))
    if isinstance(value, np.matrix):
        return np.asarray(value)
    if isinstance(value, frozenset):
        return set(value)
    if type(value) in (list, tuple, dict):
        items = list(value.values() if isinstance(value, dict) else value)
        plain = list(map(in_plain_containers, items))
        if all(new is old for new, old in zip(plain, items, strict=True)):
            return value
        return dict(zip(value, plain, strict=True)) if type(value) is dict else type(value)(plain)
    is_small_sparse = is_sparse(value) and math.prod(value.shape) <= MAX_DENSE
    return value.toarray() if is_small_sparse else value
