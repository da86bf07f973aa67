"""Gives a value the contents of its changed copy, so that every name for it sees the change."""

from collections import deque
from typing import Any, cast

import numpy as np
import pandas as pd


def update(old: Any, new: Any) -> bool:
    """False if that cannot be done."""
    if old is new or type(old) is not type(new):
        return old is new
    if isinstance(old, list | bytearray | deque):
        old.clear()
        old.extend(new)
    elif isinstance(old, dict | set):
        old.clear()
        old.update(new)
    elif isinstance(old, np.ndarray) and old.shape == new.shape and old.flags.writeable:
        old[...] = new
    elif isinstance(old, pd.DataFrame | pd.Series):
        cast(Any, type(old)).__init__(old, new)
    elif isinstance(old, tuple) and len(old) == len(new):
        for one, other in zip(old, new, strict=True):
            update(one, other)
    elif hasattr(old, "__dict__"):
        vars(old).update(vars(new))
    else:
        return False
    return True
