"""SciPy's sparse matrices and arrays.

Every format crosses as coordinates, which SciPy checks against the shape. Its compiled code trusts
the indices of the other formats, so those are only ever worked out here.
"""

import sys
from typing import Any

import numpy as np

from gradeline.protocol.wire.kind import Kind, keys_cost, require
from gradeline.protocol.wire.numpy_kinds import check_shape

_FORMATS = ("coo", "csr", "csc", "bsr", "dia", "dok", "lil")


def is_sparse(value: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # slow to import, and loaded if there is such a value
    return bool(sparse and sparse.issparse(value))


def entries_of(matrix: Any) -> tuple[Any, Any]:
    """A row of coordinates for each dimension, and the values there, sorted by place."""
    entries = matrix.tocoo(copy=True)
    entries.sum_duplicates()  # as SciPy does in place, at moments of its choosing
    places = entries.coords if hasattr(entries, "coords") else (entries.row, entries.col)
    return np.array(places), entries.data


def _split(matrix: Any) -> tuple[Any, ...]:
    places, data = entries_of(matrix)
    is_matrix = sys.modules["scipy.sparse"].isspmatrix(matrix)
    block = tuple(map(int, matrix.blocksize)) if matrix.format == "bsr" else (1, 1)
    shape = tuple(map(int, matrix.shape))
    return matrix.format, shape, places, block, data, is_matrix


def _cost(form: str, shape: tuple[int, ...], places: Any, block: tuple[int, int], *_: Any) -> float:
    """Most formats keep something for each row, column, block or diagonal, filled or not."""
    check_shape(shape)
    check_shape(block)
    require(form in _FORMATS and places.ndim == 2 and places.dtype.kind == "i")
    cost = 500.0 + {"coo": 0, "csc": shape[-1], "lil": 10 * shape[0]}.get(form, shape[0])
    if form == "bsr":
        blocks = np.unique(places // np.array(block)[:, None], axis=1).shape[1]
        cost += shape[1] + blocks * block[0] * block[1]
    elif form == "dia":
        cost += len(np.unique(places[0] - places[1])) * shape[1]
    elif form == "dok":
        cost += keys_cost(list(zip(*places[:, :100_000].tolist(), strict=True)))
    return float(cost + (2 * places.size if form == "lil" else 0))


def _build(
    form: str, shape: tuple[int, ...], places: Any, block: Any, data: Any, is_matrix: bool
) -> Any:
    from scipy import sparse

    require(data.dtype.kind in "biufc" and data.dtype.isnative and len(places) == len(shape))
    require(all(((row >= 0) & (row < n)).all() for row, n in zip(places, shape, strict=True)))
    entries = (sparse.coo_matrix if is_matrix else sparse.coo_array)((data, tuple(places)), shape)
    return entries.tobsr(block) if form == "bsr" else entries.asformat(form)


KINDS = (
    Kind("sparse", (), _split, (str, tuple, np.ndarray, tuple, np.ndarray, bool), _build, _cost),
)
