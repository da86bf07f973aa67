import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from gradeline.checks import process
from gradeline.checks.checker import check_notebook
from gradeline.checks.local import Handout
from gradeline.checks.plain import from_json, to_json
from gradeline.checks.recording import describe_arguments, distance, restored
from gradeline.core.wording import exercise_text
from gradeline.course.assignment import load_assignment
from gradeline.handout.folder import write_handout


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
    used = {"mine/tools.py", "mine.csv", "lib/deep/far.py", "further.py", "data/own.csv"}
    for name in (*used, "drive/a.py", "other.csv", "e.csv", "lib/unused.py", "../shared/out.py"):
        (handout / name).parent.mkdir(exist_ok=True, parents=True)
        (handout / name).write_text("import further" * ("far" in name))
    code = """
from google.colab import drive
from mine.tools import *
open('mine.csv'), open('C:/own.csv'), open('data/ames.csv')
sys.path.append('lib/deep')
sys.path.insert(0, "../shared")
import far, out"""
    assert set(Handout(handout).work({"a.py": code.encode()})) == {"a.py", "shared/out.py", *used}


def test_a_helper_on_an_added_path_is_found(small, small_handout):
    (small_handout / "lib").mkdir()
    (small_handout / "lib/helpers.py").write_text("def double(x): return 2 * x")
    code = "import sys\nsys.path.append('lib')\nimport helpers\n"
    assert set(small(code + "def double(x): return helpers.double(x)").values()) == {""}


LITTER = """
import os, sys, warnings, numpy as np, pandas as pd, sklearn, helpers
def double(x):
    np.seterr(all="raise"), warnings.simplefilter("error"), sys.path.append("mine")
    pd.set_option("display.precision", 1), sklearn.set_config(transform_output="pandas")
    open("left.txt", "w").close(), os.chdir("data")
    print(os.getpid())
"""
FRESH = """
import os, sys, warnings, numpy as np, pandas as pd, sklearn, helpers
def double(x):
    warnings.warn("harmless"), np.ones(1) / 0
    assert pd.get_option("display.precision") == 6 and "mine" not in sys.path
    assert sklearn.get_config()["transform_output"] == "default" and helpers.VERSION == 2
    assert "data" in os.listdir() and "left.txt" not in os.listdir()
    return np.sum([x, x])
"""


def test_without_fork_a_worker_serves_again_but_leaves_nothing(small_handout, monkeypatch):
    monkeypatch.setattr(process, "START_METHOD", "spawn")
    handout = Handout(small_handout)

    def check(code, version):
        files = {"small.py": code.encode(), "helpers.py": f"VERSION = {version}".encode()}
        return exercise_text(handout.check(files.copy, only="double").exercises[0])

    def workers():
        return {kept.process.pid for kept in handout.workers.idle}

    assert "returned None" in check(LITTER, 1)
    first = workers()
    assert check(FRESH, 2) == ""
    assert first
    assert workers() == first
    assert check("import numpy as np\ndef double(x):\n    np.sum = max\n    return 2 * x", 2) == ""
    assert check(FRESH, 2) == ""
    assert workers() != first
    for kept in handout.workers.idle:
        kept.end()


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


@pytest.mark.parametrize(
    ("change", "runs_all"),
    [("FACTORS.append(2)", True), ("grow(FACTORS)", True), ("more = FACTORS + [2]", False)],
)
def test_a_check_runs_other_cells_only_if_they_plainly_change_the_answer(
    small_source, small_handout, tmp_path, change, runs_all
):
    proof = tmp_path / "ran"
    code = f"""
FACTORS = [3]
def double(x): return FACTORS[-1] * x
def grow(numbers): numbers.append(2)
{change}
open({str(proof)!r}, "w").close()
"""
    (small_handout / "small.py").write_text((small_source / "solution.py").read_text() + code)
    (double,) = Handout(small_handout).check(only="double").exercises
    assert all(case.passed for case in double.cases) == proof.exists() == runs_all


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
    assert gap([x, np.mean], [x, np.median]) == gap([np.log], [np.exp]) == np.inf
    assert gap([np.mean, lambda: 1], [np.mean, gap]) == 0


def test_an_exercise_without_public_tests_says_that_nothing_was_checked(small_source, tmp_path):
    (small_source / "test_public.py").rename(small_source / "test_hidden.py")
    write_handout(load_assignment(small_source), tmp_path / "out")
    notebook = {"cells": [{"source": "def double(x): return 0"}]}
    (reply,) = check_notebook(Handout(tmp_path / "out"), "small.ipynb", notebook, "double")
    assert reply.state == "unchecked"
    assert reply.heading.startswith("nothing was checked")


def test_a_place_is_named_by_the_number_in_its_margin(small_handout):
    cell = {"source": "def double(x):\n    return x / 'a'", "execution_count": 41}
    (reply,) = check_notebook(Handout(small_handout), "small.ipynb", {"cells": [cell]}, "double")
    assert "cell [41], line 2" in reply.text
