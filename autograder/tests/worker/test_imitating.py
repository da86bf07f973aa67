"""Our results in the form of the student's own."""

from collections import namedtuple

import numpy as np
import pandas as pd
import pytest

from gradeline.worker.imitating import Imitator, in_form_of

pytestmark = pytest.mark.quick

Line = namedtuple("Line", "slope intercept")
OURS = np.array([1.0, 2.0])
LABELLED = pd.Series(OURS, ["a", "b"])


@pytest.mark.parametrize(
    ("own", "ours", "wanted"),
    [
        ([0], OURS, [1.0, 2.0]),
        ((0,), LABELLED, (1.0, 2.0)),
        (Line(0, 0), (1, 2), Line(1, 2)),
        (np.zeros(5), LABELLED, OURS),
        (LABELLED * 0, [1.0, 2.0], LABELLED),
        (pd.Series([0], ["z"]), OURS, pd.Series(OURS)),
        (pd.Series([0]), {"a": 1.0, "b": 2.0}, LABELLED),
        (pd.Series([0, 0], ["y", "z"]), LABELLED, LABELLED),
        ({}, LABELLED, {"a": 1.0, "b": 2.0}),
        (pd.Index([0]), OURS, pd.Index(OURS)),
        (pd.DataFrame({"x": [0, 0]}), OURS[:, None], pd.DataFrame({"x": OURS})),
        (pd.DataFrame({"x": [0, 0]}), np.eye(2), pd.DataFrame(np.eye(2))),
        (([0], np.float32(0)), [OURS, 3.0, 4], ([1.0, 2.0], np.float64(3), 4)),
        ({"w": [0]}, {"w": OURS, "b": 3}, {"w": [1.0, 2.0], "b": 3}),
        (None, OURS, OURS),
        (Line(0, 0), (1, 2, 3), (1, 2, 3)),
        (pd.Series([0]), np.eye(2), np.eye(2)),
        ([0], 3.0, 3.0),
    ],
)
def test_only_the_container_is_the_students(own, ours, wanted):
    found = in_form_of(own, ours)
    assert (type(found), repr(found)) == (type(wanted), repr(wanted))


def test_the_students_own_version_leaves_no_trace(capsys):
    def own(values):
        print(np.random.random())
        values.clear()
        return (0,)

    values = [1, 2]
    np.random.seed(0)
    assert Imitator().like(own, sorted)(values) == (1, 2)
    assert (values, capsys.readouterr().out) == ([1, 2], "")
    assert np.random.random() == np.random.RandomState(0).random()


def test_the_students_own_versions_call_each_other_and_not_ours():
    imitator, calls = Imitator(), []
    inner = imitator.like(lambda: 0, lambda: calls.append("inner"))
    outer = imitator.like(lambda: inner(), lambda: calls.append("outer"))
    outer()
    assert calls == ["outer"]
