import numpy as np
import pytest
from suite_helpers import assert_evaluates, assert_same, assert_splits, table

from gradeline import exercise

pairs = pytest.mark.parametrize(
    ("x", "y"),
    [
        (np.array([1.0, 2.0, 4.0]), np.array([2.0, 7.0, 5.5])),
        (np.array([3.0, -1.0]), np.array([1.0, 4.0])),
        (np.array([0.5, 2.0, 1.0, 3.0]), np.array([3.0, 1.0, 2.5, 9.0])),
    ],
)


@exercise("predict", points=3)
@pairs
def test_predict(student, reference, x, y):
    assert_same(student, reference, "predict", x, 2.0, y[0])


@exercise("cost", points=6)
@pairs
def test_cost(student, reference, x, y):
    assert_same(student, reference, "cost", x, y, 2.0, 1.5)


@exercise("gradient_step", points=6)
@pairs
def test_gradient_step(student, reference, x, y):
    assert_same(student, reference, "gradient_step", x, y, 2.0, 1.5, 0.1)


@exercise("gradient_descent", points=6)
@pairs
def test_gradient_descent(student, reference, x, y):
    assert_same(student, reference, "gradient_descent", x, y, 0.01, 3)


@exercise("mae", points=3)
@pairs
def test_mae(student, reference, x, y):
    assert_same(student, reference, "mae", x, y)


@exercise("mse", points=3)
@pairs
def test_mse(student, reference, x, y):
    assert_same(student, reference, "mse", x, y)


@exercise("rmse", points=3)
@pairs
def test_rmse(student, reference, x, y):
    assert_same(student, reference, "rmse", x, y)


@exercise("split_and_fit", points=5)
def test_split_and_fit(student, rng):
    assert_splits(student, table(rng))


@exercise("evaluate", points=4)
@pytest.mark.parametrize("draw", range(2))
def test_evaluate(student, reference, rng, draw):
    assert_evaluates(student, reference, table(rng))
