"""Later code may count on the form of the student's own earlier function, or on that of ours."""

import pytest
from handing_in import feedback, losses
from own_assignments import grading, points, same_as_reference, write_assignment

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
doubled = weights * 2
overall = doubled.sum()
"""


@pytest.fixture(scope="module")
def grade_steps(tmp_path_factory):
    calls = {"step": "(np.zeros(2))", "descend": "()", "start_and_size": "()"}
    kinds = dict.fromkeys(calls, "function") | {"weights": "value", "overall": "value"}
    tests = same_as_reference(**calls, weights="", overall="")
    with grading(write_assignment(tmp_path_factory.mktemp("course"), kinds, STEPS, tests)) as grade:
        yield grade


@pytest.mark.parametrize(
    ("right", "wrong", "lost"),
    [("3 - w", "2 - w", "step"), ("3 - w", "unknown", "step"), ("s) > 1e-9", "s) > 1", "weights")],
)
def test_a_change_in_place_reaches_a_loop(grade_steps, right, wrong, lost):
    assert losses(grade_steps(STEPS.replace(right, wrong))) == [lost]


@pytest.mark.parametrize("wrong", ["2 - w", "unknown"])
def test_a_wrong_step_excuses_no_missing_copy(grade_steps, wrong):
    code = STEPS.replace("3 - w", wrong).replace("w.copy()", "w")
    assert losses(grade_steps(code)) == ["step", "start_and_size"]


SPLIT = """
import numpy as np, pandas as pd
table = pd.DataFrame({"x": [1.0, 2, 4, 8], "y": [3.0, 1, 7, 2]})
rows = table.iloc[[3, 1]]
y = table["y"].to_numpy()[[3, 1]]
error = (y - rows["x"]).abs().sum()
"""


def test_our_variable_is_tried_with_and_without_the_students_labels(tmp_path):
    kinds = dict.fromkeys(("rows", "y", "error"), "value")
    tests = same_as_reference(rows="", y="", error="")
    as_series = SPLIT.replace(".to_numpy()[[3, 1]]", ".iloc[[0, 2]]")
    with grading(write_assignment(tmp_path, kinds, SPLIT, tests)) as grade:
        assert losses(grade(as_series)) == ["y"]
        assert losses(grade(as_series.replace("(y - ", "(y.to_numpy() - "))) == ["y"]


PARTS = """
import numpy as np
start = np.array([1.0, 50]) * 1
parts = {"all": start.tolist()}
for part in parts.values():
    part.append(3)
doubled = np.array(parts["all"]) * 2
"""


def test_a_variable_is_finished_first_and_its_parts_keep_their_form(tmp_path):
    kinds = dict.fromkeys(("start", "parts", "doubled"), "value")
    tests = same_as_reference(start="", parts="", doubled="")
    as_arrays = PARTS.replace(".tolist()", "").replace('np.array(parts["all"])', 'parts["all"]')
    with grading(write_assignment(tmp_path, kinds, PARTS, tests)) as grade:
        assert losses(grade(PARTS.replace("50", "5"))) == ["start"]
        assert losses(grade(as_arrays)) == ["parts"]


HABIT = """
import numpy as np
def step(w, rate=1):
    w -= rate
    return w, 0
def path(start):
    if start < 0:
        raise ValueError
    first = np.full(2, start)
    return first.copy(), step(first, rate=2)[0]
"""
HABIT_TESTS = """
@exercise("step", points=1)
def test_step(student): assert_close(student.step(np.zeros(2), 3), ([-3, -3], 0))
@exercise("path", points=0.5)
def test_negative(student):
    with pytest.raises(ValueError):
        student.path(-1)
@exercise("path", points=0.5)
def test_path(student, reference): assert_close(student.path(5), reference.path(5))
"""


@pytest.mark.parametrize(
    ("step", "path", "earned"),
    [
        ("(w, rate=1): return w + rate, 0", ("first.copy()", "first"), 1),
        ("(w, rate=1): return unknown", ("first.copy()", "first"), 1),
        ("(w, rate=1): return list(w), 0", ("[0]\n", "[0] + []\n", "start < 0", "False"), 0.5),
    ],
    ids=["no copy needed", "nor after a typo", "beside a mistake of its own"],
)
def test_no_habit_of_ours_costs_a_point(tmp_path, step, path, earned):
    code = HABIT
    for old, new in zip(path[::2], path[1::2], strict=True):
        code = code.replace(old, new)
    code = code.replace("def step", f"def step{step}\ndef unused")
    kinds = dict.fromkeys(("step", "path"), "function")
    with grading(write_assignment(tmp_path, kinds, HABIT, HABIT_TESTS)) as grade:
        assert points(grade(code)) == {"step": 0, "path": earned}
