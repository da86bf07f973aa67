"""Later code may count on the form of the student's own earlier function, or on that of ours."""

import pytest
from handing_in import feedback, losses
from own_assignments import grading, same_as_reference, write_assignment

SCORES = """
import numpy as np, pandas as pd
def center(values): return np.array(values) - np.mean(values)
def spread(values): return center(values).std(ddof=1)
def zscores(values): return center(values) / spread(values)
def far(values): return np.flatnonzero(abs(zscores(values)) > 1)
top = zscores([1, 2, 9]).max()
"""
IN_PANDAS = """
import numpy as np, pandas as pd
def center(values): return pd.Series(values) - np.mean(values)
def spread(values): return center(values).std()
def zscores(values): return center(values).div(spread(values))
def far(values): return zscores(values).abs().loc[lambda z: z > 1].index
top = zscores([1, 2, 9]).nlargest(1).iloc[0]
"""
IN_LISTS = """
import numpy as np, statistics
def center(values): return [value - np.mean(values) for value in values]
def spread(values): return statistics.stdev(center(values) or [0, 0])
def zscores(values): return [value / spread(values) for value in center(values)]
def far(values): return [zscores(values).index(z) for z in zscores(values) if abs(z) > 1]
top = zscores([1, 2, 9]).pop()
"""


@pytest.fixture(scope="module", params=["public", "hidden"])
def grade_scores(request, tmp_path_factory):
    calls = dict.fromkeys(("center", "spread", "zscores", "far"), "([1, 2, 3, 14])")
    kinds, tests = dict.fromkeys(calls, "function"), same_as_reference(**calls, top="")
    public, hidden = (tests, "") if request.param == "public" else ("", tests)
    course = tmp_path_factory.mktemp("course")
    scores = write_assignment(course, kinds | {"top": "value"}, SCORES, public, hidden=hidden)
    with grading(scores) as grade:
        yield grade


@pytest.mark.parametrize("code", [IN_PANDAS, IN_LISTS], ids=["pandas", "lists"])
def test_our_result_comes_in_the_students_container(grade_scores, code):
    assert losses(grade_scores(code)) == []
    assert losses(grade_scores(code.replace("- np.mean", "/ np.mean"))) == ["center"]


def test_a_second_mistake_is_charged_and_our_container_is_not_blamed(grade_scores):
    result = grade_scores(IN_PANDAS.replace("- np.mean", "/ np.mean").replace(".div", ".mul"))
    assert losses(result) == ["center", "zscores"]
    assert "AttributeError" not in feedback(result, "zscores")


STEPS = """
import numpy as np
def step(w):
    change = (3 - w) / 2
    w += change
    return abs(change).max()
def descend():
    w = np.zeros(2)
    while step(w) > 1e-9:
        pass
    return w
def start_and_size():
    w = np.zeros(2)
    start = w.copy()
    return start, step(w)
weights = np.zeros(2)
while step(weights) > 1e-9:
    pass
"""


@pytest.fixture(scope="module")
def grade_steps(tmp_path_factory):
    calls = {"step": "(np.zeros(2))", "descend": "()", "start_and_size": "()"}
    kinds = dict.fromkeys(calls, "function") | {"weights": "value"}
    tests = same_as_reference(**calls, weights="")
    with grading(write_assignment(tmp_path_factory.mktemp("course"), kinds, STEPS, tests)) as grade:
        yield grade


@pytest.mark.parametrize("wrong", ["(2 - w) / 2", "unknown"])
def test_a_change_in_place_reaches_a_loop_and_excuses_no_missing_copy(grade_steps, wrong):
    code = STEPS.replace("(3 - w) / 2", wrong)
    assert losses(grade_steps(code)) == ["step"]
    assert losses(grade_steps(code.replace("w.copy()", "w"))) == ["step", "start_and_size"]
