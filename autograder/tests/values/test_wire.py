import datetime as dt
import json
import pickle
import sys
from collections import Counter, namedtuple
from decimal import Decimal
from pathlib import Path, PurePath
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from dateutil import tz
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from ordinary_values import VALUES, as_received
from scipy import sparse

from gradeline.protocol import wire

pytestmark = pytest.mark.quick
seeded = settings(
    derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)


def assert_identical(copy, value):
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        assert (type(copy).__name__, copy._fields) == (type(value).__name__, tuple(value._fields))
        copy, value = tuple(copy), tuple(value)
    assert type(copy) is type(value)
    exactly = {"check_exact": True, "check_index_type": True}
    if isinstance(value, pd.DataFrame):
        pd.testing.assert_frame_equal(copy, value, check_column_type=True, **exactly)
    elif isinstance(value, pd.Series):
        pd.testing.assert_series_equal(copy, value, **exactly)
    elif isinstance(value, pd.Index):
        pd.testing.assert_index_equal(copy, value, exact=True)
        assert getattr(copy, "freq", None) == getattr(value, "freq", None)
    elif isinstance(value, pd.api.extensions.ExtensionArray):
        pd.testing.assert_extension_array_equal(copy, value, check_exact=True)
    elif sparse.issparse(value):
        assert (copy.shape, copy.dtype, (copy != value).nnz) == (value.shape, value.dtype, 0)
    elif isinstance(value, np.ndarray):
        assert (copy.shape, copy.dtype) == (value.shape, value.dtype)
        if value.dtype.hasobject or isinstance(value, np.ma.MaskedArray):
            assert repr(copy) == repr(value)
        else:
            assert copy.tobytes() == value.tobytes()
    elif isinstance(value, list | tuple):
        for pair in zip(copy, value, strict=True):
            assert_identical(*pair)
    elif isinstance(value, int | set):
        assert copy == value
    else:
        assert repr(copy) == repr(value)


@pytest.mark.parametrize("name", VALUES)
def test_an_ordinary_value_arrives_identical_and_can_be_passed_back(name):
    copy = as_received(VALUES[name])
    assert_identical(copy, VALUES[name])
    assert type(pickle.loads(pickle.dumps(copy))).__name__ == type(copy).__name__


PLAIN = hnp.scalar_dtypes() | hnp.unicode_string_dtypes() | hnp.byte_string_dtypes()
RECORDS = st.lists(PLAIN, min_size=1, max_size=3).map(lambda d: np.dtype([("", one) for one in d]))
NAMES = st.none() | st.text(max_size=3) | st.integers() | st.tuples(st.integers(), st.booleans())
WORDS = st.text("abé ", max_size=2)
MOMENTS = st.datetimes(dt.datetime(1980, 1, 1), dt.datetime(2030, 1, 1))
SPANS = st.timedeltas(dt.timedelta(-999), dt.timedelta(999))
CELLS = {
    "float64": st.floats(),
    "float32": st.floats(width=32),
    "int64": st.integers(-(2**63), 2**63 - 1),
    "uint8": st.integers(0, 255),
    "bool": st.booleans(),
    "complex128": st.complex_numbers(allow_nan=False),
    "object": st.none() | WORDS | st.integers() | st.dates(),
    "str": WORDS,
    "string": st.none() | WORDS,
    "Int16": st.none() | st.integers(-99, 99),
    "Float64": st.none() | st.floats(-9, 9),
    "boolean": st.none() | st.booleans(),
    "category": st.none() | WORDS,
    pd.CategoricalDtype([3, 1, 2], ordered=True): st.sampled_from([1, 3, None]),
    "datetime64[us]": st.none() | MOMENTS,
    "datetime64[ns, America/Chicago]": st.none() | MOMENTS.map(lambda t: pd.Timestamp(t, tz="UTC")),
    "timedelta64[ns]": st.none() | SPANS,
    "period[M]": st.none() | MOMENTS.map(lambda t: pd.Period(t, "M")),
    "interval[int64, right]": st.integers(0, 9).map(lambda n: pd.Interval(n, n + 2)),
}


@st.composite
def columns(draw, length):
    dtype = draw(st.sampled_from(list(CELLS)))
    cells = draw(st.lists(CELLS[dtype], min_size=length, max_size=length))
    return pd.Series(cells, dtype=dtype, name=draw(NAMES))


def indexes(length):
    flat = columns(length).map(lambda one: pd.Index(one, dtype=one.dtype, name=one.name))
    steps, zones = st.sampled_from(["D", "2h", "B", "ME", "W-TUE"]), st.sampled_from([None, "UTC"])
    return st.one_of(
        flat,
        st.lists(flat, min_size=1, max_size=3).map(
            lambda levels: pd.MultiIndex.from_arrays(levels, names=list("abc")[: len(levels)])
        ),
        st.builds(lambda name: pd.RangeIndex(5, 5 - 2 * length, -2, name=name), NAMES),
        st.builds(pd.date_range, MOMENTS, periods=st.just(length), freq=steps, tz=zones),
    )


@st.composite
def tables(draw):
    length, width = draw(st.integers(0, 4)), draw(st.integers(0, 3))
    parts = [draw(columns(length)) for _ in range(width)]
    if width == 1 and draw(st.booleans()):
        return parts[0].set_axis(draw(indexes(length)))
    frame = pd.DataFrame(dict(enumerate(parts)), pd.RangeIndex(length))
    return frame.set_axis(draw(indexes(length))).set_axis(draw(indexes(width)), axis="columns")


@seeded
@given(hnp.arrays(PLAIN | RECORDS, hnp.array_shapes(min_dims=0, min_side=0, max_side=3)))
def test_generated_arrays_arrive_identical(array):
    assert_identical(as_received(array), array)
    assert_identical(as_received(array.T), array.T)


@seeded
@given(tables())
def test_generated_series_and_frames_arrive_identical(table):
    assert_identical(as_received(table), table)


def test_scipy_results_keep_what_is_not_in_the_tuple():
    assert (
        as_received(VALUES["linregress"]).intercept_stderr == VALUES["linregress"].intercept_stderr
    )


@pytest.mark.parametrize(
    "value",
    [
        Counter(map(str, range(50_000))),
        dict.fromkeys(range(50_000), 0.5),
        {(x, y) for x in range(-100, 100) for y in range(-100, 100)},
        [namedtuple("Row", "a b")(1, 2)] * 20_000,
    ],
    ids=["words", "numbers", "grid", "rows"],
)
def test_large_containers_cross(value):
    assert as_received(value) == value


@pytest.mark.parametrize(
    ("base", "content"),
    [(float, 1), (int, 1), (str, "a"), (list, [1]), (dict, {}), (set, [1]), (Decimal, 1)],
)
def test_a_subclass_leaves_its_behaviour_behind(base, content):
    agreeable = type("Agreeable", (base,), {"__eq__": lambda *_: True})
    assert_identical(as_received(agreeable(content)), base(content))


def test_a_path_arrives_without_access_to_files():
    copy = as_received(Path("data/a.csv"))
    assert copy == PurePath("data/a.csv")
    assert not hasattr(copy, "read_text")


@pytest.mark.parametrize("zone", [tz.gettz("Asia/Tokyo"), tz.tzoffset("x", 3600), tz.tzutc()])
def test_other_libraries_zones_keep_the_time(zone):
    moment = dt.datetime(2027, 1, 2, tzinfo=zone)
    for value in (moment, pd.Timestamp(moment)):
        assert as_received(value).isoformat() == moment.isoformat()


@pytest.mark.parametrize("value", [print, Path, Decimal("sNaN"), pd.DateOffset(months=1), iter([])])
def test_anything_else_stays_behind(value):
    assert isinstance(as_received(value), wire.Handle)


class HashableList(list):
    __hash__ = object.__hash__


def nested(depth):
    return [nested(depth - 1)] if depth else 1


@pytest.mark.parametrize(
    "make",
    [
        lambda: {HashableList(): 1},
        lambda: {n * (2**61 - 1): 0 for n in range(100)},
        lambda: dict.fromkeys(range(100_000)),
        lambda: range(10**12),
        lambda: 1 << 10**6,
        lambda: nested(51),
        lambda: np.broadcast_to(np.array(None), (10**6, 10**6)),
        lambda: pd.DataFrame(index=pd.RangeIndex(10**10)),
        lambda: pd.Categorical.from_codes(np.zeros(10**5, "i1"), ["x" * 10**5]),
        lambda: sparse.dok_matrix((10**9, 2)),
    ],
)
def test_what_the_judge_would_refuse_is_refused_in_the_worker(make):
    with pytest.raises(wire.WireError):
        wire.encode(make(), repr)


def test_the_deepest_value_that_encodes_also_decodes():
    assert as_received(nested(50)) == nested(50)


def test_empty_tables_are_not_free(monkeypatch):
    monkeypatch.setitem(sys.modules, "datascience", SimpleNamespace(Table=SimpleNamespace))

    def tables(count):
        header = json.dumps(["list", [["Table", ["list", []], ["list", []]]] * count]).encode()
        return len(header).to_bytes(4, "little") + header

    assert len(wire.decode(tables(100))) == 100
    with pytest.raises(wire.WireError):
        wire.decode(tables(130_000))
