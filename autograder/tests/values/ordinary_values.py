"""Results that NumPy, pandas, SciPy and the standard library commonly return."""

import array
import datetime as dt
import math
import uuid
import zoneinfo
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from decimal import Decimal
from fractions import Fraction
from pathlib import PurePosixPath, PureWindowsPath

import numpy as np
import pandas as pd
from scipy import sparse, stats

from gradeline.protocol import wire

PARIS = zoneinfo.ZoneInfo("Europe/Paris")
DAYS = pd.date_range("2027-03-27", periods=4, name="day")
SALES = pd.DataFrame(
    {
        "town": ["b", "a", "b", None],
        "rooms": [3, 1, 2, 3],
        "price": [1.5, np.nan, 2.25, 4.0],
        "sold": DAYS,
        "grade": pd.Categorical(["low", "high", "low", "low"], ["low", "mid", "high"], True),
    }
)
GRID = np.array([[1.0, 0, 0, 2], [0, 0, 3, 0]])
RECORDS = np.array([(1, 2.5, "a"), (2, np.nan, "bc")], [("n", "i4"), ("x", "f4"), ("s", "U2")])
Line = namedtuple("Line", "m b")

VALUES = {
    "complex": 0.3 + 1j,
    "Decimal": Decimal("1.10"),
    "Fraction": Fraction(1, 3),
    "big int": -math.factorial(3000),
    "big ints": [2**70, 10**400],
    "bytes": b"\0\xff",
    "bytearray": bytearray(b"ab"),
    "date": dt.date(1, 2, 3),
    "time": dt.time(1, 2, 3, 4),
    "datetime": dt.datetime(2027, 1, 2, 3, 4, 5, 6),
    "zoned datetime": dt.datetime(2027, 10, 31, 2, 30, tzinfo=PARIS, fold=1),
    "UTC datetime": dt.datetime(2027, 1, 2, tzinfo=dt.timezone.utc),
    "timedelta": dt.timedelta(-1, 2, 3),
    "range": range(9, 1, -2),
    "slice": slice(1, None, 2),
    "deque": deque([1, "a"], maxlen=5),
    "typed array": array.array("d", [1, 2]),
    "Counter": Counter("banana"),
    "OrderedDict": OrderedDict(b=1, a=2),
    "defaultdict": defaultdict(list, a=[1]),
    "named tuple": Line(1.0, 2.0),
    "set": {1.5, "a", (1, 2), None},
    "frozenset keys": {frozenset("a"): 0.9, frozenset(): 0.1},
    "keys": {"a": 1, "b": 2}.keys(),
    "values": {"a": 1, "b": 2}.values(),
    "items": {"a": 1, "b": 2}.items(),
    "paths": [PurePosixPath("data/a.csv"), PureWindowsPath("C:/a.csv")],
    "uuid": uuid.UUID(int=7),
    "class": float,
    "ragged": [[1, 2], [3], []],
    "NumPy scalars": (np.float32(1.5), np.uint8(2), np.True_, np.str_("a"), np.complex64(1j)),
    "history": [np.float64(n) / 3 for n in range(20)],
    "datetime64": np.datetime64("2027-01"),
    "timedelta64": np.timedelta64(3, "h"),
    "no dimensions": np.array(2.5),
    "empty": np.zeros((0, 3)),
    "text grid": np.array([["a", "b"], ["c", "dé"]]),
    "byte strings": np.array([b"a", b"bc"]),
    "complex array": np.roots([1, 0, 1]),
    "large unsigned": np.array([2**64 - 1], "uint64"),
    "dates": np.array(["1500-01-01", "NaT"], "datetime64[D]"),
    "objects": np.array([[1, "a"], [None, 2.5]], object),
    "records": RECORDS,
    "record": RECORDS[1],
    "recarray": SALES[["town", "rooms"]].head(3).to_records(),
    "masked": np.ma.masked_less([1, 5, 9], 3),
    "masked text": np.ma.array(["a", "b"], mask=[True, False]),
    "masked constant": np.ma.masked,
    "matrix": GRID.view(np.matrix),
    "histogram": np.histogram([1, 2, 2], 2),
    "eigenvalues": np.linalg.eigh(np.diag([1.0, 2.0])),
    "poly1d": np.poly1d([1.0, 2.0]),
    "Polynomial": np.polynomial.Polynomial([1, 2], domain=[0, 5]),
    "dtypes": [np.dtype("f4"), RECORDS.dtype, pd.Int8Dtype(), SALES["grade"].dtype],
    "more dtypes": [pd.StringDtype(), pd.DatetimeTZDtype(tz=PARIS), pd.IntervalDtype("int64")],
    "linregress": stats.linregress([1, 2, 3], [1, 2, 4]),
    "describe": stats.describe([1, 2, 4]),
    **{f"{form} matrix": sparse.coo_matrix(GRID).asformat(form) for form in ("csr", "dok", "lil")},
    **{f"{form} array": sparse.coo_array(GRID).asformat(form) for form in ("coo", "csc", "dia")},
    "bsr array": sparse.bsr_array(GRID, blocksize=(1, 2)),
    "wide sparse": sparse.csr_matrix(([1.0, 2.0], ([0, 99], [5, 2**20 - 1])), (100, 2**20)),
    "gaps": [pd.NA, pd.NaT, None, math.nan],
    "Timestamp": pd.Timestamp("2027-01-02 03:04:05.000000006", tz="Asia/Tokyo"),
    "Timedelta": pd.Timedelta("90min"),
    "Period": pd.Period("2027Q1"),
    "Interval": pd.Interval(0.5, 2, "left"),
    "frequency": pd.offsets.MonthEnd(2),
    "frame": SALES,
    "empty frame": SALES.iloc[:0],
    "no columns": SALES[[]],
    "repeated names": SALES[["rooms", "rooms"]].set_axis(["x", "x", "y", "x"]),
    "row": SALES.iloc[0],
    "itertuples": list(SALES[["rooms", "price"]].itertuples()),
    "columns": SALES.columns,
    "column dtypes": SALES[["rooms", "price", "grade"]].dtypes,
    "unique": SALES["town"].dropna().unique(),
    "summary": SALES[["rooms", "price"]].describe(),
    "value_counts": SALES["town"].value_counts(dropna=False),
    "two keys": SALES.groupby(["town", "rooms"])["price"].mean(),
    "by category": SALES.groupby("grade", observed=False)["rooms"].sum(),
    "agg": SALES.groupby("town").agg({"price": ["min", "max"]}),
    "crosstab": pd.crosstab(SALES["town"], SALES["rooms"]),
    "dummies": pd.get_dummies(SALES["town"], sparse=True),
    "cut": pd.cut(SALES["price"], 2),
    "bins": pd.cut(SALES["price"], 2).value_counts(),
    "nullable": SALES[["town", "rooms", "price"]].convert_dtypes(),
    "nullable truths": pd.Series([1, None], dtype="Int64") > 0,
    "resampled": SALES.resample("2D", on="sold")["rooms"].sum(),
    "zoned": pd.Series(DAYS.tz_localize("Europe/Paris"), DAYS.tz_localize("UTC")),
    "periods": pd.Series(range(4), DAYS.to_period("M")),
    "durations": pd.timedelta_range("1h", periods=3, freq="h"),
    "intervals": pd.interval_range(0, 3),
    "RangeIndex": pd.RangeIndex(2, 9, 3, name="n"),
    "MultiIndex": pd.MultiIndex.from_tuples([("a", 1), (None, 2)], names=["x", None]),
    "Categorical": SALES["grade"].array,
    "wrapped": SALES["price"].array,
    "date array": DAYS.array,
    "date objects": SALES["sold"].dt.date,
}


def as_received(value):
    return wire.decode(wire.encode(value, lambda thing: wire.Handle(0, type(thing).__name__)))
