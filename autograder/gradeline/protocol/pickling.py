"""Pickles for a worker, which are mostly small arrays and numbers."""

import io
import pickle
from typing import Any

import numpy as np


class Pickler(pickle.Pickler):
    """NumPy's own way spends most of its time on the dtype, on both sides."""

    def __init__(self, protocol: int = pickle.HIGHEST_PROTOCOL) -> None:
        self._stream = io.BytesIO()
        super().__init__(self._stream, protocol)

    def bytes_of(self, value: Any) -> bytes:
        self.dump(value)
        return self._stream.getvalue()

    def reducer_override(self, thing: Any) -> Any:
        kind = type(thing)
        if kind is np.float64:
            return kind, (float(thing),)
        if kind is np.ndarray and thing.dtype.kind in "biuf" and thing.flags.c_contiguous:
            return kind, (thing.shape, thing.dtype.str, pickle.PickleBuffer(thing))
        return NotImplemented


def pickled(value: Any) -> bytes:
    return Pickler().bytes_of(value)
