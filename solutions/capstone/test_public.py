"""The checks that students can run. All but the model's are small enough to follow by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from suite_helpers import (
    AMES_SHARE,
    NEW_COLUMNS,
    assert_accurate,
    assert_feature,
    assert_features,
    assert_is_a_model,
    assert_preprocesses,
    real_sales,
)

from gradeline import assert_close, assert_unchanged, exercise, fail, is_close

nan = np.nan


def table(**columns):
    """With row labels that are not positions."""
    made = pd.DataFrame(columns)
    return made.set_axis(np.roll(np.arange(len(made)), 2) * 2)


@exercise("baseline_mae", points=3)
@pytest.mark.parametrize(
    ("train", "test"),
    [([100, 135, 110, 400, 150, 120], [90, 160, 195]), ([2.5, 9.0, 1.0], [7.0, 2.0, 4.25, 30.0])],
)
def test_baseline_mae(student, reference, train, test):
    """Is the test error of the training median."""
    prices = table(price=train)["price"], table(price=test)["price"]
    assert_close(assert_unchanged(student.baseline_mae, *prices), reference.baseline_mae(*prices))


HOUSES = table(
    living_area=[1000, 2400, 850, 1500],
    neighborhood=["Old_Town", "Gilbert", "Edwards", "Gilbert"],
    basement_area=[600, 0, 425, nan],
    year_built=[1990, 2008, 1925, nan],
    year_sold=[2008, 2007, 2010, 2006],
)


@exercise("add_features", points=3)
@pytest.mark.parametrize("name", NEW_COLUMNS)
def test_new_column(student, reference, name):
    """Works out age, total_area and log_area."""
    houses = HOUSES.iloc[[1, 2, 0]]
    assert_feature(student, houses, reference.add_features(houses), name)


@exercise("add_features", points=1)
def test_add_features(student, reference):
    """Adds the three columns, and keeps everything else, gaps too."""
    assert_features(student, HOUSES, reference.add_features(HOUSES))


TRAIN = table(
    town=list("ABCABCABCABA"),
    area=[10, 14, nan, 11, 30, 12, 19, 90, 13, 16, 22, 17],
    owner=[4, 1, 8, 0, 3, 11, 9, 2, 7, 5, 10, 6],
    rooms=[2, 3, 1, 5, 4, 2, 2, 9, 3, 1, 6, 4],
)
TEST = table(town=list("BDA"), area=[nan, 55, 70], owner=[12, 13, 14], rooms=[7, nan, 1])


@exercise("make_preprocessor", points=2)
def test_numbers(student):
    """Standardises a numeric column."""
    assert_preprocesses(student, TRAIN[["owner"]], TEST[["owner"]], ["owner"], [])


@exercise("make_preprocessor", points=2)
def test_categories(student):
    """Encodes a categorical column, and accepts a new category."""
    assert_preprocesses(student, TRAIN[["town"]], TEST[["town"]], [], ["town"])


@exercise("make_preprocessor", points=3)
def test_make_preprocessor(student):
    """Also fills gaps with the training median, and leaves out other columns."""
    assert_preprocesses(student, TRAIN, TEST, ["rooms", "area"], ["town"])


X = table(area=[1.0, 2, 4, 5, 7, 8, 11])
Y = table(price=[3.0, 8, 6.5, 15, 14, 25, 19])["price"]


@exercise("cross_validated_mae", points=6)
@pytest.mark.parametrize(
    ("model", "folds"),
    [(LinearRegression(), [0, 1, 2, 0, 1, 0, 2]), (DummyRegressor(), [5, 2, 2, 5, 2, 2, 2])],
)
def test_cross_validated_mae(student, reference, model, folds):
    """Averages the errors on the folds, each from a fit to the other rows."""
    arguments = model, X, Y, np.array(folds)
    result = assert_unchanged(student.cross_validated_mae, *arguments)
    if isinstance(result, float) and np.isnan(result):
        renumbered = np.unique(folds, return_inverse=True)[1]
        if not is_close(student.cross_validated_mae(model, X, Y, renumbered), nan):
            fail("The result is nan for folds with these numbers.", mistake="counts_folds")
    assert_close(result, reference.cross_validated_mae(*arguments))


@pytest.fixture(scope="session")
def sales(dataset):
    return real_sales(dataset("ames.csv"))


@exercise("fit_model", points=4)
def test_beats_baseline(student, sales):
    """Misses by at most 80% of the baseline's MAE, and prices each house on its own."""
    assert_is_a_model(student, sales)


@exercise("fit_model", points=5)
def test_is_accurate(student, sales):
    """Misses by at most 95% of the plain line's MAE."""
    assert_accurate(student, sales, AMES_SHARE)


@exercise("error_by_group", points=4)
@pytest.mark.parametrize(
    ("y_true", "y_pred", "groups"),
    [
        ([10, 20, 30, 40, 50, 60], [12, 25, 26, 39, 61, 57], "old new old new old old"),
        ([1.5, 4.0, 2.0, 8.0, 3.0], [2.0, 1.0, 2.25, 9.5, 7.0], "west east west north west"),
    ],
)
def test_error_by_group(student, reference, y_true, y_pred, groups):
    """Gives each group's MAE."""
    arguments = np.array(y_true), np.array(y_pred), np.array(groups.split(), dtype=object)
    result = assert_unchanged(student.error_by_group, *arguments)
    if isinstance(result, list | np.ndarray) and np.shape(result) == (len(set(arguments[2])),):
        fail("The result should be a dict.", mistake="without_names")
    if isinstance(result, dict) and len(result) == 1 and set(result) < set(arguments[2]):
        fail("Some groups are missing.", mistake="one_group")
    assert_close(result, reference.error_by_group(*arguments))
