"""Variables without tests of their own, choices, and the code that is shown with each answer."""

import pytest
from crop_answers import lost, notebook, script
from handing_in import feedback, named, part
from own_assignments import grading, points, write_assignment

from gradeline.core.errors import UserError
from gradeline.core.results_json import to_results_json
from gradeline.protocol.messages import MAX_SHOWN_CODE

FIT = 'fit(train[features], train["crop"])'
RIGHT_MODELS = [
    f'model = Pipeline([("scale", StandardScaler()), ("fit", Ridge(alpha=1))]).{FIT}',
    "model = make_pipeline(StandardScaler(), Ridge()).fit(train[features].values, train.crop)",
]
WRONG_MODELS = [
    f"model = make_pipeline(StandardScaler(), Ridge(alpha=1.1)).{FIT}",
    "model = make_pipeline(StandardScaler(), Ridge())",
    f"model = Ridge().{FIT}",
    "model = 3",
]


@pytest.mark.parametrize("model", RIGHT_MODELS)
def test_a_pipeline_is_right_however_it_was_built(grade_crops, model):
    assert lost(grade_crops(notebook(model=model))) == {}


@pytest.mark.parametrize("model", WRONG_MODELS)
def test_a_model_that_predicts_otherwise_is_wrong(grade_crops, model):
    assert lost(grade_crops(notebook(model=model))) == {"model": 3}


def test_each_variable_earns_its_share_and_has_its_reason(grade_crops):
    right = "train_error = mae(train.crop, model.predict(train[features]))"
    result = grade_crops(notebook(errors=right))
    assert lost(result) == {"errors": 1}
    assert "test_error is not defined" in feedback(result, "errors")
    text = feedback(grade_crops(notebook(errors="train_error = 1\ntest_error = 'x'")), "errors")
    assert "train_error has the right value" in text
    assert "test_error should be a number" in text


def test_a_visible_test_cannot_tell_a_right_guess_from_a_wrong_one(grade_crops):
    def visible(hidden_tests, **answers):
        results = to_results_json(grade_crops(notebook(**answers)), hidden_tests)
        return results["output"], [t for t in results["tests"] if t["visibility"] == "visible"]

    assert visible("after_published") == visible("after_published", mean_crop="mean_crop = 17")
    assert visible("visible") == visible("visible", causes='causes = "a"')


def test_a_choice_is_right_or_wrong_as_a_whole(grade_crops):
    for right in ('"C and A"', "[A, C]", '{"a", "c"}'):
        assert lost(grade_crops(notebook(causes=f"causes = {right}"))) == {}
    for wrong in ('"abcd"', '"a"', '"e"', "[]"):
        assert lost(grade_crops(notebook(causes=f"causes = {wrong}"))) == {"causes": 2}
    assert named(grade_crops(notebook(causes='causes = "(a)"')), "causes") == ["only_rain"]


def test_each_answer_comes_with_the_students_own_code(grade_crops):
    model = (
        "import sklearn\nprint(1)\nX = train[features]\nmodel = Ridge()\nmodel.fit(X, train.crop)"
    )
    mae = "def gap(a, b):\n    return a - b\ndef mae(y, guess):\n    return gap(y guess)"
    result = grade_crops(
        notebook(
            model=model, mae=mae, mean_crop=f"mean_crop = '{'x' * 20_000}'", split="train = ..."
        )
    )
    assert part(result, "model").code == model.partition("print(1)\n")[2]
    assert part(result, "mae").code.endswith("def mae(y, guess):\n    return gap(y guess)")
    assert len(part(result, "mean_crop").code) == MAX_SHOWN_CODE
    assert part(result, "split").code == ""
    unclosed = "mean_crop = np.mean(train"
    assert part(grade_crops(script(mean_crop=unclosed)), "mean_crop").code == unclosed


VARIABLES = {
    "count": ("1_000_000", "1e6", "1_000_001"),
    "zero": ("0.0", "1e-15", "1e-3"),
    "huge": ("10**30", "1000**10", "10**30 + 10**20"),
    "codes": ("[98103, 98115]", "np.array([98103.0, 98115])", "[98104, 98115]"),
    "size": ("(250_000, 4)", "[250_000, 4]", "(250_001, 4)"),
    "ids": (
        "pd.DataFrame({'id': [7_000_001], 'x': [0.3]})",
        "pd.DataFrame({'id': [7_000_001], 'x': [np.float32(0.3)]})",
        "pd.DataFrame({'id': [7_000_002], 'x': [0.3]})",
    ),
    "summary": ("[2e6, 0.5, 0.1, 1e-17]", "np.float32([2e6, 0.5, 0.1, 0])", "[2e6, 0.9, 0.1, 0]"),
    "encoder": (
        "OneHotEncoder()",
        "OneHotEncoder(sparse_output=False)",
        "OneHotEncoder(drop='first')",
    ),
    "search": (
        "RidgeCV(cv=KFold(3))",
        "RidgeCV(cv=KFold(n_splits=3))",
        "RidgeCV(cv=KFold(3, shuffle=True))",
    ),
    "zeros": ("np.zeros(2)", "[1e-16, -1e-17]", "[0, 1e-3]"),
    "moments": ("dict(a=0.0, b=1.0)", "dict(a=1e-16, b=1)", "dict(a=1e-3, b=1)"),
    "classifier": (
        "LogisticRegression().fit(scaled, far > 1003)",
        "LogisticRegression(C=1).fit(scaled, far[:, 0] > 1003)",
        "LogisticRegression(C=2).fit(scaled, far > 1003)",
    ),
    "town": ("'New York'", "' new york'", "'York'"),
    "slope": ("np.array([2.5])", "2.5", "2.6"),
    "towns": ("{'a', 'b'}", "['b', 'a']", "['a']"),
    "unfitted": (
        "make_pipeline(StandardScaler(), Ridge(2))",
        "Pipeline([('a', StandardScaler()), ('b', Ridge(alpha=2.0))])",
        "make_pipeline(StandardScaler(), Ridge(3))",
    ),
    "mixed": (
        "mix('size', 'town').fit(rows[['size', 'town']], rows.price)",
        "mix('size', 'town').fit(rows[['town', 'size']], rows[['price']])",
        "mix('size', 'town').fit(rows[['size', 'town']][1:], rows.price[1:])",
    ),
    "scaler": (
        "StandardScaler().fit(rows[['size']])",
        "StandardScaler().fit(rows['size'].values.reshape(-1, 1))",
        "StandardScaler().fit(rows[['size']][1:])",
    ),
}
TOP = """
import numpy as np, pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge, RidgeCV
from sklearn.model_selection import KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
rows = pd.DataFrame({"size": [1, 2, 4, 8], "town": list("abab"), "price": [2, 5, 6, 19]})
far = rows[["size"]].to_numpy() + 1000
scaled = StandardScaler().fit_transform(far)
def mix(number, text):
    parts = make_column_transformer((StandardScaler(), [number]), (OneHotEncoder(), [text]))
    return make_pipeline(parts, Ridge())
"""


def test_an_assignment_needs_no_test_file(tmp_path):
    solution, right, wrong = (
        TOP + "".join(f"{name} = {values[n]}\n" for name, values in VARIABLES.items())
        for n in range(3)
    )
    assignment = write_assignment(tmp_path, dict.fromkeys(VARIABLES, "value"), solution, "")
    for file in assignment.folder.glob("test_*.py"):
        file.unlink()
    with grading(assignment) as grade:
        result = grade(right)
        assert points(result) == dict.fromkeys(VARIABLES, 1)
        assert all(case.passed for exercise in result.exercises for case in exercise.cases)
        assert points(grade(wrong)) == dict.fromkeys(VARIABLES, 0)


@pytest.mark.parametrize(
    ("value", "reason"),
    [("iter([])", "no plain data"), ("1e-13", "near zero"), ("{'a': [1e-17, 0]}", "near zero")],
)
def test_a_variable_that_cannot_be_compared_needs_a_test(tmp_path, value, reason):
    assignment = write_assignment(tmp_path, {"odd": "value"}, f"odd = {value}", "")
    with pytest.raises(UserError, match=f"{reason}.*test of its own"), grading(assignment) as grade:
        grade("odd = 1")
