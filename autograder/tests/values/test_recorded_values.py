"""A handout's recording of a value stands in for the value itself."""

import json

import pandas as pd
import pytest
from ordinary_values import DAYS, SALES, VALUES, as_received

from gradeline import assert_close, is_close
from gradeline.checks.plain import from_json, to_json
from gradeline.judge.diagnosis.signature import output

pytestmark = pytest.mark.quick


def recorded(value):
    return from_json(json.loads(json.dumps(to_json(value, 12))))


@pytest.mark.parametrize("name", VALUES)
def test_a_right_answer_passes_against_the_recording(name):
    answer = as_received(VALUES[name])
    assert_close(answer, recorded(VALUES[name]), ordered=True)
    assert output(answer).matches(output(recorded(VALUES[name])))


@pytest.mark.parametrize("name", ["two keys", "by category", "value_counts", "resampled", "bins"])
def test_labels_count_as_they_do_in_grading(name):
    value, copy = VALUES[name], recorded(VALUES[name])
    swapped = value.set_axis(value.index[[1, 0, *range(2, len(value))]])
    assert copy.index.names == value.index.names
    assert is_close(value.iloc[::-1], copy)
    assert is_close(swapped, copy) == is_close(swapped, value)
    assert not output(swapped).matches(output(value))


def test_categories_are_recorded():
    assert recorded(SALES)["grade"].dtype == SALES["grade"].dtype


def test_nullable_text_is_recorded():
    assert recorded(VALUES["nullable"])["town"].dtype == "string"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (pd.Series(["a", None], dtype=object), pd.Series(["a", None])),
        (DAYS.as_unit("ns"), DAYS.as_unit("us")),
        (DAYS[0].as_unit("ns"), DAYS[0].as_unit("s")),
        (pd.RangeIndex(2), pd.Index([0, 1], dtype="int32")),
    ],
)
def test_what_differs_between_versions_is_not_recorded(one, other):
    assert json.dumps(to_json(one, 12)) == json.dumps(to_json(other, 12))
