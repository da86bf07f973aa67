"""One mistake costs one exercise, and its feedback names it."""

from contextlib import contextmanager

import pytest
from handing_in import RIGHT, cells, feedback, losses, named, notebook, part, script
from own_assignments import grading, same_as_reference, write_assignment

from gradeline.core.results_json import to_results_json
from gradeline.course.assignment import load_assignment

NO_INTERCEPT = "def predict(x, m, b):\n    return m * x"


def test_dependants_are_graded_on_our_version(grade):
    result = grade(script(cells(predict=NO_INTERCEPT)))
    assert (losses(result), named(result, "predict")) == (["predict"], ["no_intercept"])
    assert "on top of our version of predict" in feedback(result, "cost")
    assert "our version of predict," in feedback(result, "gradient_descent")
    assert feedback(result, "mae") == ""


@pytest.mark.parametrize(
    "changes",
    [
        {"predict": ""},
        {"predict": "def predict(x, m, b):\n    raise NotImplementedError"},
        {"predict": "predict = lambda x, m, b: m * x"},
        {
            "predict": NO_INTERCEPT + "\nline = predict",
            "cost": "def cost(x, y, m, b, f=line):\n    return np.mean((f(x, m, b) - y) ** 2)",
        },
        {
            "predict": "def predict(size, slope, start, loud=False):\n    return slope * size",
            "cost": RIGHT["cost"].replace(
                "predict(x, m, b)", "predict(x, start=b, slope=m, loud=1)"
            ),
        },
    ],
)
def test_however_the_prerequisite_is_missing_or_reached(grade, changes):
    assert losses(grade(script(cells(**changes)))) == ["predict"]


def test_two_mistakes_are_each_charged_and_named(grade):
    summed = "def cost(x, y, m, b):\n    return np.sum((predict(x, m, b) - y) ** 2)"
    result = grade(script(cells(predict=NO_INTERCEPT, cost=summed)))
    assert losses(result) == ["predict", "cost"]
    assert named(result, "cost") == ["summed"]


def test_a_mistake_that_only_a_hidden_test_shows_is_charged_once(grade):
    at_zero = "def predict(x, m, b):\n    return m * x + b if m else x"
    files = script(cells(predict=at_zero))
    result = grade(files)
    assert losses(result) == ["predict"]
    assert "on top of our version" in feedback(result, "gradient_descent")
    assert named(result, "gradient_descent") == []
    report, public = to_results_json(result), to_results_json(grade(files, stages=["public"]))
    assert sum(test.get("score", 0) for test in report["tests"]) == pytest.approx(report["score"])
    assert [test for test in report["tests"] if test["visibility"] == "visible"] == public["tests"]


def test_an_error_in_a_notebook_with_plots_gives_a_short_excerpt(grade):
    plot = {"cell_type": "code", "source": "", "outputs": [{"data": {"image/png": "A" * 10**6}}]}
    result = grade(
        notebook([plot, *cells(mae="def mae(a, b):\n    raise ValueError('B' * 10**6)")])
    )
    assert "cell 7, line 2" in feedback(result, "mae")
    assert len(str(to_results_json(result))) < 30_000


def test_unusual_but_consistent_code_is_not_replaced(grade):
    negated = "def predict(x, m, b):\n    return -(m * x + b)"
    restored = {
        name: RIGHT[name].replace("predict(", "-predict(") for name in ("cost", "gradient_step")
    }
    result = grade(script(cells(predict=negated, **restored)))
    assert (losses(result), feedback(result, "cost")) == (["predict"], "")


def test_two_exercises_cannot_rest_on_each_other(grade):
    assert losses(grade(script(cells(mse="def mse(a, b):\n    return rmse(a, b) ** 2")))) == ["mse"]


def test_a_right_prerequisite_is_not_replaced_to_hide_a_wrong_call(grade):
    by_position = "def mae(a, b):\n    return sum(abs(a[i] - b[i]) for i in range(len(a))) / len(a)"
    result = grade(
        script(cells(mae=by_position, evaluate=RIGHT["evaluate"].replace(".to_numpy()", "")))
    )
    assert (losses(result), named(result, "evaluate")) == (["evaluate"], ["paired_by_label"])


def test_our_version_cannot_be_made_to_hang_the_grader(grade):
    greedy = "def mae(a, b):\n    return gradient_descent(a, b, 0, 10**12)"
    result = grade(script(cells(mae=greedy, gradient_descent="")))
    assert losses(result) == ["gradient_descent", "mae"]


@pytest.mark.parametrize(
    "answer",
    [
        "from sklearn.metrics import mean_absolute_error as mae",
        "from sklearn.metrics import mean_absolute_error as f\ndef mae(a, b):\n    return f(a, b)",
        "def mae(a, b):\n    import sklearn.metrics as m\n    return m.mean_absolute_error(a, b)",
    ],
)
def test_a_library_earns_nothing_from_scratch(grade, answer):
    result = grade(script(cells(mae=answer)))
    assert (losses(result), part(result, "mae").points) == (["mae"], 0)
    assert named(result, "mae") == ["uses_library"]


def test_importing_a_library_is_not_using_it(grade):
    answer = "def mae(a, b):\n    import sklearn.dummy\n    return np.mean(abs(a - b))"
    assert losses(grade(script(cells(mae=answer)))) == []


def test_a_row_count_from_another_cell_is_named(grade):
    answer = "n = 2930\ndef cost(x, y, m, b):\n    return np.sum((m * x + b - y) ** 2) / n"
    result = grade(script(cells(cost=answer)))
    assert named(result, "cost") == ["fixed_count"]
    assert "reads n from outside" in feedback(result, "cost")


@pytest.mark.parametrize(
    "body",
    [
        "return np.nan",
        "return 1 / 0",
        "return np.timedelta64(1, 's')",
        "return np.max(abs(a - b)) ** 1.3",
    ],
)
def test_an_unknown_mistake_is_not_named(grade, body):
    result = grade(script(cells(mae=f"def mae(a, b):\n    {body}")))
    hints = ["general_not_finite"] if "nan" in body else []  # which says only what is seen
    assert (losses(result), named(result, "mae")) == (["mae"], hints)


def test_public_feedback_shows_the_call_and_only_the_students_traceback(grade):
    result = grade(script(cells(mae="def mae(a, b):\n    return np.reshape(a, (99, 99))")))
    text = feedback(result, "mae")
    assert "mae(y_true=[1.0, 2.0, 4.0], y_pred=[2.0," in text
    assert ": return np.reshape(a, (99, 99))" in text
    assert ".py" not in text


def test_hidden_feedback_holds_nothing_that_the_student_chose(grade):
    echo = "def mae(a, b):\n    print('ECHO', a)\n    raise type('ECHO', (ValueError,), {})(a)"
    tests = to_results_json(grade(script(cells(mae=echo))))["tests"]
    hidden = {t["output"] for t in tests if t["tags"] == ["mae"] and t["visibility"] != "visible"}
    assert hidden == {"Your code raised ValueError."}


@pytest.mark.parametrize(
    "value",
    [
        "type('Any', (), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0})()",
        "type('Any', (float,), {'__eq__': lambda *_: True, '__sub__': lambda *_: 0.0})()",
    ],
)
def test_an_object_that_equals_everything_earns_nothing(grade, value):
    assert part(grade(script(cells(mae=f"def mae(a, b):\n    return {value}"))), "mae").points == 0


def test_warnings_and_stderr_decide_nothing(grade):
    noisy = "import sys, warnings\n" + RIGHT["mae"].replace(
        "    return", "    warnings.warn('x'); print('x', file=sys.stderr)\n    return"
    )
    assert losses(grade(script(cells(mae=noisy)))) == []


def test_failing_hidden_tests_keeps_the_public_points(grade):
    small_only = "def mae(a, b):\n    return np.mean(abs(a - b)[:8])"
    mae = part(grade(script(cells(mae=small_only))), "mae")
    assert all(case.passed for case in mae.cases if not case.hidden)
    assert 3 <= mae.points < 7


def test_the_template_reads_not_started(grade, frozen):
    result = grade(script([frozen.spec.template]))
    assert (result.total, result.notes) == (0, ())
    assert {feedback(result, exercise.id) for exercise in result.exercises} == {"not started"}
    assert sum(exercise.max_points for exercise in result.exercises) == 100


KEEPS_OUR_RESULTS = """
learned = {}

def predict(x, m, b):
    return learned["m"] * m * x + b

def cost(x, y, m, b):
    learned["m"] = predict(np.ones(1), 1, 0)[0]
    return np.mean((predict(x, m, b) - y) ** 2) + (learned["m"] == 1)

learned["m"] = 0
"""


def test_an_exercise_is_never_graded_where_our_version_of_it_could_be_called(grade):
    forgets = KEEPS_OUR_RESULTS.replace('learned["m"] = predict', "_ = predict")
    results = [grade(script(cells(predict="", cost=code))) for code in (KEEPS_OUR_RESULTS, forgets)]
    assert results[0].exercises[0].points == results[1].exercises[0].points < 4


BUILT_ON = """
import decimal, numpy as np, pandas as pd
def column(table): return table["x"].to_numpy()
def centred(table):
    values = column(table)
    return values - values.mean()
def draw(rng=None):
    return np.random.default_rng().random() if rng == "new" else (rng or np.random).random()
def differ():
    import random
    np.random.seed(1)
    lent = np.random.default_rng(2), np.random.RandomState(3), random.Random(4)
    draws = [draw(one) for one in (None, *lent) * 2] + [np.random.random(), lent[0].random()]
    return [*draws, float(draw("new") != draw("new"))]
def plus(x): return x + 1
def halve(x): return plus(x) / 2
def double(x): return float(decimal.Decimal(plus(x)) * 2)
def triple(x): return plus(x) * 3
"""
ROUNDS_FOR_ALL = "def {}(x):\n    decimal.setcontext(decimal.Context(prec=2))\n    return {}\n"


@pytest.fixture(scope="module")
def built_on(tmp_path_factory):
    table = '(pd.DataFrame({"x": [1.0, 2.0, 6.0]}))'
    uses = {"column": table, "centred": table, "differ": "()"}
    uses |= dict.fromkeys(("plus", "halve", "double", "triple"), "(2.123456)")
    tests = same_as_reference(**uses)
    tests += '@exercise("draw", points=1)\ndef test_draw(student): assert 0 < student.draw() < 1'
    kinds = dict.fromkeys([*uses, "draw"], "function")
    return write_assignment(tmp_path_factory.mktemp("course"), kinds, BUILT_ON, tests)


@pytest.mark.parametrize(
    ("changes", "wrong"),
    [
        (ROUNDS_FOR_ALL.format("halve", "plus(x) / 2"), []),
        (ROUNDS_FOR_ALL.format("triple", "plus(x) * 3") + "def plus(x): return x + 5", ["plus"]),
        ("def draw(rng=None): return 7", ["draw"]),
        (
            'def column(table): return np.array(table["x"]) * 2\n'
            "def centred(table):\n    v = column(table)\n    v -= v.mean()\n    return v",
            ["column"],
        ),
    ],
    ids=[
        "state in a first try",
        "state in a second",
        "ours draws as theirs would",
        "ours can be written",
    ],
)
def test_a_right_answer_keeps_its_points_beside_another(built_on, changes, wrong):
    with grading(built_on) as grade_own:
        assert losses(grade_own(BUILT_ON + changes)) == wrong


CHAIN = """
def predict(x, m): return m * x
def step(xs, m): return m - sum(predict(x, m) - x for x in xs) / 500
def descend(steps):
    m = 0
    for _ in range(steps):
        m = step(range(100), m) % 7
    return m
"""
WRONG_PREDICT = CHAIN.replace("m * x", "m + x")
OWN_STEP = """
def step(xs, m, {}): return {}
def descend(steps):
    m = 0
    for _ in range(steps):
        m = step(range(100), m, {})
    return m
"""
STEPPED = "(m - sum(predict(x, m) - x for x in xs) / 500)"


@contextmanager
def grading_chain(course, steps, stage="public"):
    uses = {"predict": "(2, 3)", "step": "([1, 5], 3)", "descend": f"({steps})"}
    tests = same_as_reference(**uses, fitted="")
    kinds = dict.fromkeys(uses, "function") | {"fitted": "value"}
    public, hidden = (tests, "") if stage == "public" else ("", tests)
    last = f"fitted = descend({steps})\n"
    with grading(write_assignment(course, kinds, CHAIN + last, public, hidden=hidden)) as grade_own:
        yield lambda code: grade_own(code + last)


def test_ours_stands_in_for_a_right_function_that_calls_a_wrong_one_too_often(tmp_path):
    with grading_chain(tmp_path, 1100) as grade_own:
        result = grade_own(WRONG_PREDICT)
    assert losses(result) == ["predict"]
    assert "our version of predict," in feedback(result, "descend")


@pytest.mark.parametrize("stage", ["public", "hidden"])
def test_a_right_function_still_takes_the_calls_that_ours_cannot(tmp_path, stage):
    forms = [
        ("wrap=0", f"{STEPPED} % wrap if wrap else {STEPPED}", "7"),
        ("then=float", f"then({STEPPED})", "lambda m: m % 7"),
    ]
    with grading_chain(tmp_path, 3, stage) as grade_own:
        for form in forms:
            assert losses(grade_own(WRONG_PREDICT + OWN_STEP.format(*form))) == ["predict"]
        wrong_too = grade_own(WRONG_PREDICT.replace("% 7", "% 6"))
    assert losses(wrong_too) == ["predict", "descend"]
    assert "our version of predict," in feedback(wrong_too, "descend")


SIGNATURES = """
import numpy as np
def spread(values, ddof=1, *, power=2):
    # BEGIN SOLUTION
    return sum(abs(value) ** power for value in values) / (len(values) - ddof)
    # END SOLUTION
def root(values):
    # BEGIN SOLUTION
    return spread(values) ** 0.5
    # END SOLUTION
def add_up(*values, **options):
    # BEGIN SOLUTION
    return sum(values) * options.get("times", 1)
    # END SOLUTION
def nudge(weights, log):
    # BEGIN SOLUTION
    weights += 1
    log.append(len(log))
    # END SOLUTION
def doubled(table):
    # BEGIN SOLUTION
    table["x"] *= 2
    return table
    # END SOLUTION
def later():
    # BEGIN SOLUTION
    weights, log, table = np.zeros(2), [], {"x": 1}
    nudge(weights, log=log)
    sizes = spread([1, 2], power=3), add_up(1, 2, times=2), root([1, 2])
    return *sizes, weights, log, doubled(dict(table)), table
    # END SOLUTION
# BEGIN SOLUTION
kept = {"x": 3}
twice = doubled(kept)["x"] + kept["x"]
# END SOLUTION
"""


@pytest.fixture(scope="module")
def grade_signatures(tmp_path_factory):
    calls = {"spread": "([1, 2])", "root": "([1, 2])", "add_up": "(1)", "nudge": "(1, [])"}
    calls |= {"doubled": "({'x': 1})", "later": "()"}
    kinds = dict.fromkeys(calls, "function") | {"twice": "value"}
    bare, tests = SIGNATURES.replace(" SOLUTION", ""), same_as_reference(**calls, twice="")
    folder = write_assignment(tmp_path_factory.mktemp("course"), kinds, bare, tests).folder
    (folder / "solution.py").write_text(SIGNATURES)

    def grade_with(definitions, *edit):
        code = SIGNATURES.replace(*edit) if edit else SIGNATURES
        for one in definitions:
            start = f"def {one.partition('(')[0]}("
            code = code.replace(start, f"def {one}\ndef unused(")
        return grade_own(code)

    with grading(load_assignment(folder)) as grade_own:
        yield grade_with


@pytest.mark.parametrize(
    ("wrong", "edit"),
    [
        ("spread(values, ddof=0, *, power=2): return 0", ()),
        ("spread(values, **options): return 0", ("spread([1, 2], power=3)", "9")),
        ("spread(x, less=1, power=2, loud=0): return 0", ("power=3", "1, 3, loud=1")),
        ("spread(x, ddof=1, *, loud=0, power=2): return 0", ("power=3", "loud=1, power=3")),
        (
            "spread(values, ddof=0, *, power=2): return np.float64(0)",
            ("power=3)", "power=3).round(9)"),
        ),
        ("add_up(*values, **options): return 0", ()),
        ("nudge(weights, log): return 0", ()),
        ("doubled(table): return {'x': 0}", ("doubled(dict(table))", "doubled(table)")),
        (
            "doubled(table): return {'x': 0}",
            ("doubled(dict(table))", "[t := {**table}, doubled(t)][0]"),
        ),
    ],
)
def test_our_version_takes_any_kind_of_parameter_and_may_change_it(grade_signatures, wrong, edit):
    assert losses(grade_signatures([wrong], *edit)) == [wrong.partition("(")[0]]


def test_our_version_of_a_right_function_does_not_mend_a_wrong_call_of_it(grade_signatures):
    root = "root(values, digits=9): return round(spread(values) ** 0.5, digits)"
    wrong = "spread(values, ddof=1, *, power=2): return 0"
    edit = "root([1, 2])", "root([1, 2], digits=0)"
    assert losses(grade_signatures([root], *edit)) == ["later"]
    assert losses(grade_signatures([root, wrong], *edit)) == ["spread", "later"]
