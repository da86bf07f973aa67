"""The checks that students can run. Inputs are small enough to follow by hand."""

import numpy as np
import pytest
from suite_helpers import (
    assert_same_encoding,
    assert_same_history,
    assert_same_pair,
    assert_same_scaling,
    assert_same_stop,
)

from gradeline import (
    as_array,
    as_number,
    assert_close,
    assert_unchanged,
    exercise,
    fail,
    is_close,
    unpack,
)

# X, y. No table is square, and the sizes differ, so that no two mistakes give the same numbers.
TABLES = [
    (
        np.array([[1.0, 4.0], [2.0, 1.5], [4.0, 3.0], [5.0, 7.0], [3.0, 2.0]]),
        np.array([3.0, 8.0, 6.5, 15.0, 4.0]),
    ),
    (
        np.array([[1, 0, 2], [-3, 2, 1], [2, 5, 6], [4, 1, 4], [0, -2, -1], [3, 3, 7], [1, 4, 3]]),
        np.array([-4, 5, -1, 7, 12, -6, 2]),
    ),
    (np.array([[0.3], [-0.1], [0.8]]), np.array([0.11, 0.52, -0.4])),
]
# X, y, w, b
MODELS = [
    (*TABLES[0], np.array([2.0, -0.5]), 1.5),
    (*TABLES[1], np.array([0.75, -1.5, 0.2]), -1.25),
    (*TABLES[2], np.array([-0.6]), 0.02),
]


@exercise("predict", points=2.1)
@pytest.mark.parametrize("model", MODELS)
def test_predict(student, reference, model):
    """Gives one prediction for each row."""
    X, _, w, b = model
    assert_close(assert_unchanged(student.predict, X, w, b), reference.predict(X, w, b))


@exercise("cost", points=2.4)
@pytest.mark.parametrize("model", MODELS)
def test_cost(student, reference, model):
    """Is the mean of the squared errors."""
    assert_close(assert_unchanged(student.cost, *model), reference.cost(*model))


@exercise("gradient", points=4.2)
@pytest.mark.parametrize("model", [MODELS[0], (*TABLES[1], np.array([1, -2, 3]), -1.25), MODELS[2]])
def test_gradient(student, reference, model):
    """Has an entry for each weight, and one for the intercept."""
    result = assert_unchanged(student.gradient, *model)
    assert_same_pair(result, reference.gradient(*model), "w_gradient", "b_gradient")


@exercise("standardize", points=4.5)
@pytest.mark.parametrize(
    "tables",
    [
        (TABLES[0][0], np.array([[6.0, 1.0], [8.0, 2.5]])),
        (TABLES[1][0], np.array([[9, 1, -4], [2, 0, 5], [4, 4, 8]])),
        (
            np.array([[0.2, 5.0, 0.1], [0.3, 5.0, 0.1], [0.7, 5.0, 0.1]]),
            np.array([[0.1, 8.0, 0.1], [0.6, 4.0, 0.3]]),
        ),
    ],
)
def test_standardize(student, reference, tables):
    """Scales both tables with the training columns' means and spreads."""
    result = assert_unchanged(student.standardize, *tables)
    assert_same_scaling(result, reference.standardize(*tables))


RUNS = [
    (*TABLES[0], 0.01, 0.5, 20),  # converges
    (np.array([[1], [-1]]), np.array([6, -2]), 0.25, 2, 20),  # converges, to a perfect fit
    (*TABLES[1], 0.02, 0.001, 3),  # runs out of steps
    (*TABLES[0], 0.06, 0.01, 5),  # diverges at once
    (*TABLES[1], 0.048, 0.01, 30),  # falls, then diverges
    (np.array([[1], [-1]]), np.array([6, -2]), 1.5, 70, 1),  # rises a little, on its last step
    (np.array([[1], [-1]]), np.array([0, 0]), 0.25, 0, 3),  # changes by exactly the tolerance
]


@exercise("descend", points=4)
@pytest.mark.parametrize("run", RUNS)
def test_descend(student, reference, run):
    """Stops when the cost settles, when it rises, or when the steps run out."""
    assert_same_stop(assert_unchanged(student.descend, *run), reference.descend(*run))


@exercise("descend", points=2)
def test_history(student, reference):
    """Records the cost after each step."""
    for run in RUNS[1:4]:
        assert_same_history(student.descend(*run), reference.descend(*run))


@exercise("original_units", points=3)
@pytest.mark.parametrize(
    "model",
    [
        (np.array([6.0, -1.5]), 10.0, np.array([4.0, 30.0]), np.array([2.5, 12.0])),
        (np.array([3, 7, -2]), -4, np.array([-5, 1, 8]), np.array([2, 4, 5])),
    ],
)
def test_original_units(student, reference, model):
    """Gives the weights and the intercept for the raw columns."""
    result = assert_unchanged(student.original_units, *model)
    assert_same_pair(result, reference.original_units(*model), "raw_w", "raw_b")


@exercise("least_squares", points=3.6)
@pytest.mark.parametrize("table", TABLES)
def test_least_squares(student, reference, table):
    """Finds the weights and the intercept with the lowest cost."""
    result = assert_unchanged(student.least_squares, *table)
    assert_same_pair(result, reference.least_squares(*table), "w", "b")


@exercise("least_squares", points=1)
def test_redundant_columns(student, reference):
    """Works when one column is a copy of another, and one is all zeros."""
    X, y = TABLES[0]
    redundant = np.column_stack([X, X[:, 0], np.zeros(len(X))])
    w, b = unpack(student.least_squares(redundant, y), "w", "b")
    first, second, copy, _ = as_array(w, "w", (4,))
    # A column and its copy can share their weight in any way, and zeros can have any weight.
    if not is_close(([first + copy, second], as_number(b, "b")), reference.least_squares(X, y)):
        fail("Other weights have a lower cost.")


@exercise("least_squares_many", points=2.4)
@pytest.mark.parametrize(
    "tables",
    [
        (TABLES[0][0], np.array([[3.0, 1.0], [8.0, 0.5], [6.5, 4.0], [15.0, 2.0], [4.0, 9.0]])),
        (TABLES[1][0], np.column_stack([TABLES[1][1], [3, 9, 4, 0, 1, 8, 5]])),
        (TABLES[0][0], TABLES[0][1][:, None]),
    ],
)
def test_least_squares_many(student, reference, tables):
    """Has a column of weights and an intercept for each target."""
    result = assert_unchanged(student.least_squares_many, *tables)
    assert_same_pair(result, reference.least_squares_many(*tables), "W", "intercepts")


@exercise("one_hot", points=4.4)
@pytest.mark.parametrize(
    "lists",
    [
        (["Galt", "Davis", "Folsom", "Galt"], ["Folsom", "Galt", "Galt", "Davis", "Folsom"]),
        (["school", "master", "none", "college", "none"], ["school", "master"]),
        (["rent", "own", "share"], ["share", "squat", "own", "lease"]),
        (["iPhone", "Pixel", "Galaxy"], ["Pixel", "pixel", "iPhone"]),
    ],
)
def test_one_hot(student, reference, lists):
    """Takes its columns from train, also when new lacks a level or brings another."""
    assert_same_encoding(
        assert_unchanged(student.one_hot, *lists), reference.one_hot(*lists), lists[0]
    )


@exercise("vif", points=4.8)
@pytest.mark.parametrize(
    "X",
    [
        TABLES[0][0],
        TABLES[1][0],
        np.array([[1, 5, 6.5], [4, 6, 10], [2, 1, 2.5], [6, 2, 8], [3, 3, 6.5], [5, 4, 8.5]]),
    ],
)
def test_vif(student, reference, X):
    """Says how well all the other columns predict each column."""
    result = assert_unchanged(student.vif, X)
    if np.shape(result) == (len(X),):
        fail("There should be a factor for each column, not each row.", mistake="correlates_rows")
    if np.ndim(result) and (np.abs(as_array(result)) > 1e9).all():
        fail("Every factor is huge or infinite.", mistake="predicts_itself")
    assert_close(result, reference.vif(X))
