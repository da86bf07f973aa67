import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from gradeline.checks.local import Handout
from gradeline.checks.plain import from_json, to_json
from gradeline.checks.recording import describe_arguments, distance, restored
from gradeline.core.wording import exercise_text


@pytest.fixture
def small(small_source, small_handout):
    """Checks the small assignment's solution, with some code added at its end."""

    def check(code):
        (small_handout / "small.py").write_text((small_source / "solution.py").read_text() + code)
        result = Handout(small_handout).check()
        return {exercise.id: exercise_text(exercise) for exercise in result.exercises}

    return check


def test_an_earlier_export_is_not_checked(handout, solution_text):
    with zipfile.ZipFile(handout / "linear_regression_2027.zip", "w") as archive:
        archive.writestr("linear_regression.py", solution_text)
    assert Handout(handout).check().score == 0


def test_only_what_the_code_names_is_read(handout):
    for name in ("drive/a.py", "mine/tools.py", "mine.csv", "other.csv"):
        (handout / name).parent.mkdir(exist_ok=True)
        (handout / name).write_text("1")
    cells = "from google.colab import drive\nfrom mine.tools import *\nopen('mine.csv')"
    assert set(Handout(handout).files(cells)) == {
        *("conftest.py", "linear_regression.py", "data/ames.csv", "mine/tools.py", "mine.csv")
    }


def test_missing_data_is_named(handout):
    (handout / "data/ames.csv").unlink()
    assert "data/ames.csv is missing" in Handout(handout).check().reason


def test_every_kind_of_exercise_is_checked(small):
    assert set(small("").values()) == {""}
    assert "Mind the sign." in small("secret = -1.0")["secret"]


def test_an_endless_loop_ends_with_a_message(small):
    texts = small("def quadruple(x):\n    while True: pass")
    assert "ran for more than 0.5 seconds" in texts.pop("quadruple")
    assert set(texts.values()) == {""}


def test_a_mistake_is_charged_once(small):
    texts = small("def double(x): return x")
    assert "should be 6.0" in texts["double"]
    assert texts["quadruple"].startswith("Graded on top of our version of double")


def test_a_call_that_is_not_on_record_points_to_the_cause(small):
    texts = small("def double(x): return x\ndef quadruple(x): return 4 * x * double(0.5)")
    assert "needs double, which does not pass its own check yet" in texts["quadruple"]


def test_plain_data_survives_the_recording():
    days = pd.to_datetime(["2020-01-01", None]).as_unit("ns")
    table = pd.DataFrame(
        {"a": [1.5, np.nan], "b": ["x", "y"], "c": days, "d": [True, False]}, [7, 3]
    )
    value = {"t": table, 2: (table["a"], np.eye(2, dtype=int), {"s"}, [None, np.inf])}
    copy = from_json(json.loads(json.dumps(to_json(value, 12))))
    pd.testing.assert_frame_equal(copy["t"], table)
    pd.testing.assert_series_equal(copy[2][0], table["a"])
    np.testing.assert_array_equal(copy[2][1], np.eye(2, dtype=int), strict=True)
    assert copy[2][2:] == ({"s"}, [None, np.inf])


def test_arguments_are_known_by_value():
    def gap(one, other):
        return distance(*(restored(describe_arguments(arguments)) for arguments in (one, other)))

    x = np.arange(500.0) * 1e6
    assert gap([x, 2], [list(x * (1 + 1e-12)), 2.0]) < 1e-8
    assert gap([x, 1e-9], [x, 2e-9]) == gap([x], [x[::-1]]) == np.inf
