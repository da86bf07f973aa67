"""The tables of `datascience` and `babypandas`, which many courses teach with."""

import importlib
from collections import OrderedDict
from typing import Any

import numpy as np
import pandas as pd

from gradeline.protocol.wire.kind import Kind, require


def _split_table(table: Any) -> tuple[Any, ...]:
    require(not table._formats)  # they are objects, and decide how it prints
    return list(table.labels), list(table.columns)


def _table(labels: list[Any], columns: list[Any]) -> Any:
    require(all(type(label) is str for label in labels) and len(labels) == len(columns))
    require(all(type(column) is np.ndarray and column.ndim for column in columns))
    require(len(set(map(len, columns))) <= 1)
    table = importlib.import_module("datascience").Table()
    table._columns = OrderedDict(zip(labels, columns, strict=True))
    table._num_rows = len(columns[0]) if columns else 0
    return table


def _wrapped(inner: Any) -> Any:
    library = importlib.import_module("babypandas")
    kind = library.DataFrame if isinstance(inner, pd.DataFrame) else library.Series
    wrapper = object.__new__(kind)
    kind.__init__(wrapper, data=inner)
    return wrapper


_TABLE = Kind(
    "Table", (), _split_table, (list, list), _table, lambda labels, _: 40 + 20 * len(labels)
)
_BABY = Kind(
    "babypandas", (), lambda one: [one._pd], (pd.DataFrame | pd.Series,), _wrapped, lambda _: 200
)
KINDS = (_TABLE, _BABY)

# By name, since neither library need be installed.
BY_ADDRESS = {
    "datascience.tables:Table": _TABLE,
    "babypandas.bpd:DataFrame": _BABY,
    "babypandas.bpd:Series": _BABY,
}
