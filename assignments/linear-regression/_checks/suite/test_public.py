"""The checks that students can run. Inputs are small enough to follow by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from suite_helpers import (
    FEATURES,
    Split,
    assert_follows_seed,
    assert_same_descent,
    assert_same_scores,
    assert_same_step,
    noisy_table,
)

from gradeline import assert_close, assert_unchanged, exercise, fail, is_close

# x, y, m, b. The row counts differ and the errors are of mixed sign and size, so that no two
# mistakes give the same numbers. Each kind of input here reaches every exercise that takes it.
LINES = [
    (np.array([1.0, 2.0, 4.0, 5.0, 7.0]), np.array([3.0, 8.0, 6.5, 15.0, 14.0]), 2.0, 1.5),
    (np.array([-3, 0, 2, 9, 4, 1, 6]), np.array([-4, 5, -1, 7, 12, -6, 2]), 0.75, -1.25),
    (np.array([0.03, -0.01, 0.08]), np.array([0.011, 0.052, -0.04]), -0.6, 0.02),
]
PAIRS = [
    (np.array([10.0, 20.0, 30.0, 40.0, 50.0]), np.array([11.0, 18.0, 37.0, 39.5, 54.0])),
    (np.array([-3, 5, 2, -9, 4, 1, 6]), np.array([4, 5, -1, -7, 15, -4, 2])),
    (np.array([0.03, -0.01, 0.08]), np.array([0.011, 0.052, 0.014])),
]


@exercise("predict", points=3)
@pytest.mark.parametrize("line", LINES)
def test_predict(student, reference, line):
    """Gives the line's value for each x."""
    x, _, m, b = line
    assert_close(assert_unchanged(student.predict, x, m, b), reference.predict(x, m, b))


@exercise("cost", points=4.5)
@pytest.mark.parametrize("line", LINES)
def test_cost(student, reference, line):
    """Is the mean of the squared errors."""
    assert_close(assert_unchanged(student.cost, *line), reference.cost(*line))


@exercise("gradient_step", points=6)
@pytest.mark.parametrize(("line", "rate"), list(zip(LINES, [0.1, 0.02, 0.6], strict=True)))
def test_gradient_step(student, reference, line, rate):
    """Moves m and b one step downhill."""
    result = assert_unchanged(student.gradient_step, *line, rate)
    assert_same_step(result, reference.gradient_step(*line, rate), start=line[2:])


@exercise("gradient_descent", points=6)
@pytest.mark.parametrize(
    ("line", "rate", "steps"),
    [(LINES[0], 0.01, 3), (LINES[1], 0.02, 6), (LINES[2], 0.1, 16), (LINES[0], 0.06, 4)],
)
def test_gradient_descent(student, reference, line, rate, steps):
    """Takes the given number of steps from zero, and records the cost after each."""
    x, y = line[:2]
    result = assert_unchanged(student.gradient_descent, x, y, rate, steps)
    expected = reference.gradient_descent(x, y, rate, steps)
    if not is_close(result, expected):
        look_for_causes(student, result, x, y, rate, steps)
    assert_same_descent(result, expected)


def look_for_causes(student, result, x, y, rate, steps):
    """Mistakes whose numbers depend on what the student typed in, or on earlier calls."""
    if not (isinstance(result, tuple | list) and len(result) == 3 and np.ndim(result[0]) == 0):
        return
    again = student.gradient_descent(x, y, rate, steps)
    if np.size(again[2]) > np.size(result[2]):
        fail("The history grows from one call to the next.", mistake="shared_history")
    if not is_close(again[:2], tuple(result[:2])):
        # With a rate of zero, the line stays where it starts.
        first, second = (tuple(student.gradient_descent(x, y, 0.0, 1)[:2]) for _ in range(2))
        mistake = None if is_close(first, second) else "random_start"
        fail("The same call gives another line each time.", mistake=mistake)
    if np.size(result[2]) > steps + 1:
        is_fixed = np.size(student.gradient_descent(x, y, rate, steps + 1)[2]) == np.size(result[2])
        fail("The history holds too many numbers.", mistake="fixed_steps" if is_fixed else None)
    if (
        is_close(student.gradient_descent(x, y, rate / 2, steps)[:2], tuple(result[:2]))
        and result[0]
        and not is_close(result[0], np.nan)
    ):
        fail("Halving the learning rate changes nothing.", mistake="fixed_rate")


@exercise("mae", points=3)
@pytest.mark.parametrize("pair", PAIRS)
def test_mae(student, reference, pair):
    """Is the average size of a miss."""
    assert_close(assert_unchanged(student.mae, *pair), reference.mae(*pair))


@exercise("mse", points=3)
@pytest.mark.parametrize("pair", PAIRS)
def test_mse(student, reference, pair):
    """Is the average of the squared misses."""
    assert_close(assert_unchanged(student.mse, *pair), reference.mse(*pair))


@exercise("rmse", points=2.4)
@pytest.mark.parametrize("pair", PAIRS)
def test_rmse(student, reference, pair):
    """Is the square root of the mean squared error."""
    assert_close(assert_unchanged(student.rmse, *pair), reference.rmse(*pair))


@pytest.fixture(scope="session")
def table():
    """With gaps in a column that is not used."""
    table = noisy_table(np.random.default_rng(1), rows=40)
    return table.assign(id=table["id"].where(table["id"] % 5 > 0))


@exercise("split_and_fit", points=3)
def test_split_and_fit(student, table):
    """Holds out a random share of the rows, and fits least squares to the others."""
    result = assert_unchanged(student.split_and_fit, table, FEATURES, "price", 0.35, 1)
    split = Split(result, table, FEATURES, "price")
    split.assert_share(0.35, student)
    split.assert_shuffled()
    split.assert_fitted_to_other_rows()


@exercise("split_and_fit", points=3)
def test_seed(student, table):
    """The seed decides which rows are held out."""

    def split_with(seed):
        result = student.split_and_fit(table, FEATURES, "price", 0.25, seed)
        return Split(result, table, FEATURES, "price")

    assert_follows_seed(split_with)


@pytest.fixture(scope="session")
def scoring_cases():
    """A model fitted elsewhere, and test rows that keep their labels from before the shuffle."""
    model = LinearRegression().fit(pd.DataFrame({"area": [0, 1]}), [5, 7])
    cases = [
        ([1, 4, 2, 8, 6], [8.0, 11.0, 16.0, 20.5, 13.0], [7, 2, 9, 4, 5]),
        ([3, -5, 0, 9], [4, 1, 6, 35], [2, 0, 3, 1]),
    ]
    return [
        (model, pd.DataFrame({"area": areas}, labels), pd.Series(prices, labels, name="price"))
        for areas, prices, labels in cases
    ]


@exercise("evaluate", points=4)
@pytest.mark.parametrize("case", [0, 1])
def test_evaluate(student, reference, scoring_cases, case):
    """Gives the three metrics for the model's predictions on the test rows."""
    model, X_test, y_test = scoring_cases[case]
    result = assert_unchanged(student.evaluate, model, X_test, y_test)
    y_true, y_pred = y_test.to_numpy(), X_test.to_numpy() @ model.coef_ + model.intercept_
    expected = {name: getattr(reference, name)(y_true, y_pred) for name in ("mae", "mse", "rmse")}
    if isinstance(result, dict) and result.keys() != expected.keys():
        if {str(key).lower() for key in result} == expected.keys():
            fail("The keys should be mae, mse and rmse.", mistake="capital_keys")
        if len(result) == 3 and is_close(list(result.values()), list(expected.values())):
            fail("The keys should be mae, mse and rmse.", mistake="other_keys")
    elif isinstance(result, tuple | list):
        is_bare = all(isinstance(item, int | float | np.number) for item in result)
        fail("The result should be a dict.", mistake="not_a_dict" if is_bare else None)
    assert_same_scores(result, expected)
