import pytest
from suite_helpers import assert_evaluates, assert_same, assert_splits, table

from gradeline import exercise


@exercise("predict", points=5)
@pytest.mark.parametrize("m", [0, -3])
def test_predict(student, reference, rng, m):
    assert_same(student, reference, "predict", rng.normal(size=20), m, 4)


@exercise("cost", points=6)
def test_cost(student, reference, rng):
    assert_same(student, reference, "cost", *rng.normal(size=(2, 20)), -3, 4)


@exercise("gradient_step", points=9)
def test_gradient_step(student, reference, rng):
    assert_same(student, reference, "gradient_step", *rng.normal(size=(2, 20)), -3, 4, 0.1)


@exercise("gradient_descent", points=9)
def test_gradient_descent(student, reference, rng):
    assert_same(student, reference, "gradient_descent", *rng.normal(size=(2, 20)), 0.1, 5)


@exercise("mae", points=4)
def test_mae(student, reference, rng):
    assert_same(student, reference, "mae", *rng.normal(size=(2, 20)))


@exercise("mse", points=4)
def test_mse(student, reference, rng):
    assert_same(student, reference, "mse", *rng.normal(size=(2, 20)))


@exercise("rmse", points=3)
def test_rmse(student, reference, rng):
    assert_same(student, reference, "rmse", *rng.normal(size=(2, 20)))


@exercise("split_and_fit", points=10)
def test_split_and_fit(student, rng):
    assert_splits(student, table(rng))


@exercise("evaluate", points=6)
def test_evaluate(student, reference, rng):
    assert_evaluates(student, reference, table(rng))
