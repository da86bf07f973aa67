"""A later answer that is right, given our earlier ones, keeps its points."""

import json
from contextlib import contextmanager

import pytest
from crop_answers import WRONG_SEED, lost, notebook, script
from handing_in import feedback, part
from own_assignments import grading, points, same_as_reference, write_assignment

from gradeline.core.results_json import to_results_json
from gradeline.course.assignment import load_assignment

FORMS = {"notebook": notebook, "script": script, "bare script": lambda **a: script("", **a)}
LINE = """
class Line:
    def fit(self, x, y):
        {fit}
        return self

    def predict(self, x):
        return {predict}

    def score(self, x, y):
        return {score}
"""
RIGHT_METHODS = {
    "fit": "self.slope_, self.intercept_ = np.polyfit(x, y, 1)",
    "predict": "self.slope_ * x + self.intercept_",
    "score": "abs(self.predict(x) - y).max()",
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_wrong_seed_costs_its_own_question(grade_crops, form):
    assert lost(grade_crops(form())) == {}
    result = grade_crops(form(split=WRONG_SEED))
    assert lost(result) == {"split": 4}
    for later in ("mean_crop", "scatter", "model", "errors"):
        assert "our version of split" in feedback(result, later)


@pytest.mark.parametrize(
    "split", ["train, test = split(farms", "train = test = ...", "train, test = 1 / 0", "pass"]
)
def test_so_does_an_accident_in_it(grade_crops, split):
    assert lost(grade_crops(notebook(split=split))) == {"split": 4}


def test_a_second_mistake_is_charged_too(grade_crops):
    result = grade_crops(notebook(split=WRONG_SEED, mean_crop='mean_crop = train["crop"].median()'))
    assert lost(result) == {"split": 4, "mean_crop": 1}


def test_a_model_that_is_fitted_in_a_cell_of_its_own(grade_crops):
    model = [
        'model = Pipeline([("a", StandardScaler()), ("b", Ridge())])',
        "X, y = train[features], train.crop",
        "model.fit(X, y)",
    ]
    assert lost(grade_crops(notebook(split=WRONG_SEED, model=model))) == {"split": 4}


HISTOGRAM = 'plt.hist(farms["crop"], bins=5)'


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
@pytest.mark.parametrize(("split", "loss"), [(None, {}), (WRONG_SEED, {"split": 4})])
def test_a_name_may_be_reused_below_its_question(grade_crops, form, split, loss):
    reuse = (
        "for mean_crop in (1, 2):\n"
        "    model = Ridge(alpha=mean_crop)\n"
        "    model.fit(farms[features], farms.crop)\n"
        "test_error = mae(farms.crop, 0)"
    )
    assert lost(grade_crops(form(split=split, histogram=[HISTOGRAM, reuse]))) == loss


def test_a_correction_further_down_still_follows_through(grade_crops):
    early, late = "mean_crop = train.crop.median()", "mean_crop = train.crop.mean()"
    scatter = ['train.plot.scatter("rain", "crop")', late]
    result = grade_crops(notebook(split=WRONG_SEED, mean_crop=early, scatter=scatter))
    assert lost(result) == {"split": 4}


def test_a_wrong_reassignment_is_charged_once(grade_crops):
    mean = "train = train.head(20)\nmean_crop = train.crop.mean()"
    assert lost(grade_crops(notebook(mean_crop=mean))) == {"split": 2}


def test_a_reused_name_cannot_copy_our_value(grade_crops):
    histogram = [HISTOGRAM, "mean_crop = mean_crop + 0"]
    result = grade_crops(notebook(mean_crop="mean_crop = train.crop.max()", histogram=histogram))
    assert lost(result) == {"mean_crop": 1}


def test_a_variable_computed_with_a_wrong_function(grade_crops):
    result = grade_crops(notebook(mae="def mae(y, guess):\n    return np.sum(abs(y - guess))"))
    assert lost(result) == {"mae": 2}
    assert "our version of mae" in feedback(result, "errors")


def test_a_crash_on_the_way_costs_nothing_more(grade_crops):
    mean = ["import os; os._exit(1)", 'mean_crop = train["crop"].mean()']
    assert lost(grade_crops(notebook(split=WRONG_SEED, mean_crop=mean))) == {"split": 4}


@pytest.mark.parametrize(
    "errors",
    [
        "train_error = test_error = ...",
        "train_error = test_error = mean_crop",
        "train_error, test_error = train_error, test_error",
        "train_error, test_error = globals().get('test_error', 0), globals().get('train_error', 0)",
    ],
)
def test_copying_or_writing_nothing_earns_nothing(grade_crops, errors):
    result = grade_crops(notebook(split=WRONG_SEED, errors=errors))
    assert lost(result) == {"split": 4, "errors": 2}


def test_nothing_visible_depends_on_our_values(grade_crops):
    """Both submissions do the same with their own rows, and differ once they have ours."""

    def visible(threshold):
        mean = f"mean_crop = train.crop.mean()\nassert train.index[0] != {threshold}, train"
        result = grade_crops(notebook(split=WRONG_SEED, mean_crop=mean + "; mean_crop += 0"))
        results = to_results_json(result, "visible")
        shown = [t for t in results["tests"] if t["visibility"] == "visible"]
        texts = [results["output"], [t for t in shown if t["tags"] != ["scatter_look"]]]
        return result, json.dumps(texts)

    result, shown = visible(-1)
    assert part(result, "mean_crop").is_made_good
    assert "given back" not in shown
    assert visible(29)[1] == shown  # the first of our training rows


@pytest.mark.parametrize(
    ("wrong", "loss"),
    [
        ({"fit": "self.intercept_, self.slope_ = np.polyfit(x, y, 1)"}, 2),
        ({"fit": "raise NotImplementedError"}, 2),
        ({"predict": "self.slope_ * x"}, 2),
        ({"fit": "pass", "score": "0"}, 4),
        ({"fit": "pass", "predict": "None", "score": "None"}, 6),
    ],
)
def test_a_wrong_method_costs_its_own_tests(grade_crops, wrong, loss):
    result = grade_crops(notebook(Line=LINE.format(**RIGHT_METHODS | wrong)))
    assert lost(result) == {"Line": loss}
    given_back = [case for case in part(result, "Line").cases if case.given_back]
    assert all(
        case.is_sealed and f"Line.{next(iter(wrong))}" in case.built_on for case in given_back
    )


def test_the_feedback_names_only_the_methods_that_were_charged(grade_crops):
    line = LINE.format(**RIGHT_METHODS | {"fit": "self.slope_ = self.intercept_ = 1", "score": "0"})
    text = feedback(grade_crops(notebook(Line=line)), "Line")
    assert "Test: fit" in text
    assert "test: score" in text
    assert "Test: predict" not in text
    assert "our version of Line.fit" in text


LESSON = """
import numpy as np, pandas as pd
# BEGIN SOLUTION
table = pd.DataFrame({"a": [1, 2, 4]})
# END SOLUTION
# Add a column b that is twice a, and sum it.
# BEGIN SOLUTION
table["b"] = 2 * table["a"]
added = table["b"].sum()
# END SOLUTION
np.random.seed(1)
# BEGIN SOLUTION
first = np.random.rand(3) + added
# END SOLUTION
# BEGIN SOLUTION
second = np.random.rand(3) + first
# END SOLUTION
"""


@contextmanager
def editing(course, lesson, *names):
    """Gives the exercises that lose their point when these changes are made to the solution."""
    right = lesson.replace("SOLUTION", "")
    write_assignment(course, dict.fromkeys(names, "value"), right, "")
    (course / "solutions/own/solution.py").write_text(lesson)
    with grading(load_assignment(course / "solutions/own")) as grade:

        def losses(*changes):
            code = right
            for old, new in changes:
                code = code.replace(old, new)
            return [name for name, earned in points(grade(code)).items() if not earned]

        yield losses


def test_later_work_on_an_earlier_variable_is_neither_given_nor_charged(tmp_path):
    with editing(tmp_path, LESSON, "table", "added", "first", "second") as losses:
        no_column = 'table["b"] = 2 * table["a"]', ""
        assert losses() == []
        assert losses(("4]", "5]")) == ["table"]
        assert losses(("2 *", "3 *")) == ["added"]
        assert losses(no_column) == ["added"]
        assert losses(no_column, ("4]", "5]")) == ["table", "added"]


IN_STEPS = """
import heapq
from sklearn.linear_model import Ridge
rows = [3, 1, 2]  # SOLUTION
model = Ridge()
# BEGIN SOLUTION
model.fit([[1], [2], [3]], rows)
# END SOLUTION
groups = {0: [], 1: []}  # SOLUTION
for row in rows:  # SOLUTION
    groups[row % 2].append(row)
heap = [9, 8, 7]  # SOLUTION
heapq.heapify(heap)  # SOLUTION
# %% [markdown]
# Make a list of letters.
# %%
letters = ["b", "a"]  # SOLUTION
# %% [markdown]
# Now sort that list.
# %%
letters.sort()  # SOLUTION
# %% [markdown]
# Add a letter, and count them.
# %%
letters.append("c")  # SOLUTION
# Now count the letters.
count = len(letters)  # SOLUTION
"""


def test_a_variable_that_is_made_in_steps_needs_them_all(tmp_path):
    names = "rows", "model", "groups", "heap", "letters", "count"
    with editing(tmp_path, IN_STEPS, *names) as losses:
        assert losses() == []
        skipped = "model.fit", "groups[row % 2]", "heapq.heapify", "letters.sort"
        assert losses(*((step, "pass  #") for step in skipped)) == list(names[1:5])
        assert losses(("letters.append", "#")) == ["count"]
        assert losses(("[3, 1, 2]", "[4, 1, 2]")) == ["rows"]


def test_an_earlier_answer_may_be_a_model_of_the_lessons_own(tmp_path):
    solution = (
        "class Own:\n    fit = get_params = len\n    size = 1\nown = Own()\nmore = own.size + 1"
    )
    tests = same_as_reference(own=".size", more="")
    assignment = write_assignment(
        tmp_path, {"own": "value", "more": "value"}, solution, "", hidden=tests
    )
    with grading(assignment) as grade:
        assert points(grade(solution + "0")) == {"own": 1, "more": 0}


def test_a_withheld_total_does_not_tell_whether_points_came_back(tmp_path):
    """Gradescope shows the total only if no entry is hidden."""
    assignment = write_assignment(tmp_path, {"a": "value", "b": "value"}, "a = 1\nb = a + 1", "")
    with grading(assignment) as grade:
        results = [grade(f"a = {a}\nb = a + {b}") for a, b in ((1, 1), (5, 1), (5, 2))]
    assert [result.score for result in results] == [2, 1, 0]
    entries = [to_results_json(result, "visible")["tests"] for result in results]
    is_withheld = [any(t["visibility"] != "visible" for t in tests) for tests in entries]
    assert is_withheld == [False, True, True]


def test_our_function_takes_a_function_as_its_argument(tmp_path):
    solution = """
        import numpy as np
        def gap(values, summary):
            return summary(values) - 1
        def spread(values):
            return gap(values, summary=max) - gap(values, np.min)
        middle = gap([1, 2, 6], np.mean)
    """
    exercises = {"gap": "function", "spread": "function", "middle": "value"}
    tests = same_as_reference(gap="([3, 5], np.mean)", spread="([1, 4])", middle="")
    assignment = write_assignment(tmp_path, exercises, solution, "", hidden=tests)
    wrong = solution.replace("summary(values) - 1", "1 - summary(values)")
    with grading(assignment) as grade:
        assert points(grade(wrong)) == {"gap": 0, "spread": 1, "middle": 1}
        assert points(grade(wrong.replace("np.mean", "np.median")))["middle"] == 0
        assert points(grade(wrong.replace("np.mean", "lambda v: sum(v) / 3")))["middle"] == 1
        peek = "[1, 2, 6], lambda _: eval('gap.__code__.co_consts[-1] + 2')"
        assert points(grade(wrong.replace("[1, 2, 6], np.mean", peek)))["middle"] == 0


def test_the_cause_that_a_visible_entry_names_does_not_depend_on_our_values(tmp_path):
    code = "rate = float('{}')\ndef b(x): return {}\ndef c(x): return b(x) + 1"
    kinds = {"rate": "value", "b": "function", "c": "function"}
    hidden = same_as_reference(rate="", b="(2)", c="(3)")
    assignment = write_assignment(tmp_path, kinds, code.format(7, "rate * x"), "", hidden=hidden)
    with grading(assignment) as grade:
        results = [grade(code.format(0, f"rate * x if rate > {n} else -1")) for n in (5, 10)]
    assert [points(result)["b"] for result in results] == [1, 0]
    reports = [to_results_json(result, "visible")["tests"] for result in results]
    shown = [[test for test in tests if test["visibility"] == "visible"] for tests in reports]
    assert shown[0] == shown[1]
    assert "our version of b," in shown[0][-1]["output"]
