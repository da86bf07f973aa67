"""The capstone is scored on rows that cannot be looked up, and full marks need real modelling."""

import pytest
from borrowed_grader import lesson_grader

from gradeline.course.assignment import kit

LOOKUP_TABLE = b"""
import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsRegressor

AMES = pd.read_csv("data/ames.csv")
COLUMNS = AMES.drop(columns="sale_price").select_dtypes("number").columns


def keys(X):
    return (X[COLUMNS].fillna(AMES[COLUMNS].median()) - AMES[COLUMNS].mean()) / AMES[COLUMNS].std()


class Lookup:
    def __init__(self, X, y):
        self.table = KNeighborsRegressor(1).fit(keys(AMES), AMES["sale_price"])
        self.level = np.median(y / self.table.predict(keys(X)))

    def predict(self, X):
        return self.table.predict(keys(X)) * self.level


def fit_model(X, y):
    return Lookup(X, y)
"""


@pytest.fixture(scope="module")
def grade():
    grader, stages = lesson_grader("capstone"), ("public", "leaderboard", "hidden")
    return lambda code: grader.grade({"capstone.py": code}, only="fit_model", stages=stages)


def test_looking_up_the_real_prices_loses_to_a_model(grade):
    honest = grade((kit() / "solutions" / "capstone" / "solution.py").read_bytes())
    lookup = grade(LOOKUP_TABLE)
    assert all(case.passed for case in lookup.exercises[0].cases if not case.hidden)
    assert lookup.score < honest.score == 30
    (ours,), (theirs,) = honest.leaderboard, lookup.leaderboard
    assert ours.order == "asc"
    assert theirs.value > 1.3 * ours.value


def with_model(model, categorical="CATEGORICAL"):
    answer = f"""
from sklearn.ensemble import RandomForestRegressor
def fit_model(X, y):
    return make_pipeline(make_preprocessor(NUMERIC, {categorical}), {model}).fit(X, y)
"""
    return (kit() / "solutions" / "capstone" / "solution.py").read_bytes() + answer.encode()


@pytest.mark.parametrize(
    "candidate",
    [
        ("LinearRegression()", "[]"),
        ("LinearRegression()",),
        ("DecisionTreeRegressor(random_state=0)",),
    ],
)
def test_the_lessons_candidates_fail_in_public_and_in_private(grade, candidate):
    (graded,) = grade(with_model(*candidate)).exercises
    assert {case.hidden for case in graded.cases if not case.passed} == {False, True}
    assert 10 <= graded.points <= 17


def test_a_model_that_misses_the_public_bar_misses_the_hidden_one(grade):
    """Shallow trees beat the plain line in the synthetic town, but not in Ames."""
    (graded,) = grade(
        with_model("RandomForestRegressor(10, max_depth=6, random_state=0)")
    ).exercises
    assert {case.hidden for case in graded.cases if not case.passed} == {False, True}
    assert graded.points == 17


def test_a_forest_earns_full_marks(grade):
    assert (
        grade(with_model("RandomForestRegressor(20, max_features=0.3, random_state=0)")).score == 30
    )
