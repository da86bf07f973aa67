"""Inputs come from the course's seed and from real sales. They are drawn once for the class."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures
from suite_helpers import (
    FEATURES,
    Split,
    assert_follows_seed,
    assert_same_descent,
    assert_same_scores,
    assert_same_step,
    noisy_table,
)

from gradeline import assert_close, assert_unchanged, exercise, fail, is_close, unpack

KINDS = ["decimals", "whole numbers", "tiny", "houses", "edges"]
HOUSE_FEATURES = ["year_built", "living_area", "lot_area"]
SCIKIT_LEARN = {
    "mae": metrics.mean_absolute_error,
    "mse": metrics.mean_squared_error,
    "rmse": metrics.root_mean_squared_error,
}


@pytest.fixture(scope="session")
def houses(dataset, private_rng):
    """No two have the same features, so that each test row can be traced."""
    table = dataset("ames.csv").drop_duplicates(HOUSE_FEATURES)
    table = table[[*HOUSE_FEATURES, "neighborhood", "sale_price", "bedrooms"]]
    return table.sample(303, random_state=private_rng("houses"))


@pytest.fixture(scope="session")
def lines(private_rng, houses):
    """For each kind, some (x, y, m, b)."""
    rng = private_rng("lines")
    m, b = float(rng.uniform(1.2, 3)), float(-rng.uniform(2.1, 6.9))
    whole_x, whole_y = rng.integers(-40, 90, 13), rng.integers(-200, 300, 13)
    exact = rng.integers(1, 9, 4).astype(float)
    return {
        "decimals": [(rng.normal(3, 2, 11), rng.normal(2, 9, 11), -m, -b)],
        "whole numbers": [(whole_x, whole_y, m, b), (whole_x, whole_y, 3, -7)],
        "tiny": [(rng.normal(2e-5, 3e-5, 9), rng.normal(0, 2e-4, 9), m, b * 1e-5)],
        "houses": [
            (houses["living_area"].to_numpy(), houses["sale_price"].to_numpy(), 40 * m, -5e3 * b)
        ],
        "edges": [
            (rng.uniform(2, 5, 1), rng.uniform(20, 50, 1), m, b),
            (np.append(exact, 0), np.append(exact, 0) * 2 + 1, 0, 0),
            (rng.normal(0, 1e7, 6), rng.normal(0, 1e8, 6), m, b * 1e6),
        ],
    }


@pytest.fixture(scope="session")
def pairs(lines, reference):
    """For each kind, some (y_true, y_pred) with scikit-learn's metrics."""
    found = {
        kind: [(y, reference.predict(x, m, b)) for x, y, m, b in examples]
        for kind, examples in lines.items()
    }
    y = lines["decimals"][0][1]
    found["edges"] += [(y, y.copy()), (y, y + 5)]
    return {
        kind: [(*pair, {n: f(*pair) for n, f in SCIKIT_LEARN.items()}) for pair in examples]
        for kind, examples in found.items()
    }


@exercise("predict", points=5)
@pytest.mark.parametrize("kind", KINDS)
def test_predict(student, reference, lines, kind):
    """Works for any sign, scale, type and length."""
    for x, _, m, b in lines[kind]:
        assert_close(assert_unchanged(student.predict, x, m, b), reference.predict(x, m, b))


@exercise("cost", points=7.5)
@pytest.mark.parametrize("kind", KINDS)
def test_cost(student, lines, pairs, kind):
    """Agrees with scikit-learn's mean squared error."""
    for line, (_, _, expected) in zip(lines[kind], pairs[kind], strict=False):
        assert_close(assert_unchanged(student.cost, *line), expected["mse"])


@exercise("gradient_step", points=6)
@pytest.mark.parametrize("part", [0, 1])
def test_each_parameter(student, reference, lines, part):
    """Moves m rightly, and b, whatever the other does and whichever comes first."""
    x, y, m, b = lines["decimals"][0]
    wanted = reference.gradient_step(x, y, m, b, 0.02)[part]
    pair = unpack(student.gradient_step(x, y, m, b, 0.02), "m", "b")
    if not is_close(pair[1 - part], wanted, scale=abs((m, b)[part])):
        assert_close(pair[part], wanted, f"The new {'mb'[part]}", scale=abs((m, b)[part]))


@exercise("gradient_step", points=3)
@pytest.mark.parametrize("kind", KINDS)
def test_gradient_step(student, reference, lines, kind):
    """Takes the right step for any sign, scale, type and length."""
    for x, y, m, b in lines[kind]:
        rate = 0.3 / (1 + float(np.mean(x**2)))
        result = assert_unchanged(student.gradient_step, x, y, m, b, rate)
        assert_same_step(result, reference.gradient_step(x, y, m, b, rate), start=(m, b))


@pytest.fixture(scope="session")
def descents(lines, reference):
    def descent(kind, rate, steps):
        x, y = lines[kind][0][:2]
        arguments = (x, y, rate / (1 + float(np.mean(x**2))), steps)
        return arguments, reference.gradient_descent(*arguments)

    return [
        [descent("decimals", 0.2, 17), descent("decimals", 0.2, 0)],
        [descent("whole numbers", 0.1, 8), descent("houses", 0.1, 5)],
        [descent("tiny", 0.2, 40), descent("decimals", 2.5, 9)],  # settles; diverges
    ]


@exercise("gradient_descent", points=4.5)
@pytest.mark.parametrize("case", range(3))
def test_gradient_descent(student, descents, case):
    """Takes exactly the steps asked for, whether the cost falls, settles or rises."""
    for arguments, expected in descents[case]:
        assert_same_descent(assert_unchanged(student.gradient_descent, *arguments), expected)


@pytest.fixture(scope="session")
def best_line(houses):
    area, price = houses["living_area"].to_numpy()[:30], houses["sale_price"].to_numpy()[:30]
    x, y = (area - area.mean()) / area.std() + 0.3, price / 1000
    return x, y, LinearRegression().fit(x[:, None], y)


@exercise("gradient_descent", points=4.5)
def test_reaches_least_squares(student, best_line):
    """Reaches scikit-learn's line on real houses, whatever its history holds."""
    x, y, fit = best_line
    m, b, _ = unpack(student.gradient_descent(x, y, 0.3, 60), "m", "b", "history")
    assert_close((m, b), (fit.coef_[0], fit.intercept_), "The line", scale=y.std())


def assert_metric(student, name, examples):
    for y_true, y_pred, expected in examples:
        result = assert_unchanged(getattr(student, name), y_true, y_pred)
        assert_close(result, expected[name], scale=0 if expected[name] else 1)


@exercise("mae", points=4)
@pytest.mark.parametrize("kind", KINDS)
def test_mae(student, pairs, kind):
    """Agrees with scikit-learn."""
    assert_metric(student, "mae", pairs[kind])


@exercise("mse", points=4)
@pytest.mark.parametrize("kind", KINDS)
def test_mse(student, pairs, kind):
    """Agrees with scikit-learn."""
    assert_metric(student, "mse", pairs[kind])


@exercise("rmse", points=3.6)
@pytest.mark.parametrize("kind", KINDS)
def test_rmse(student, pairs, kind):
    """Agrees with scikit-learn."""
    assert_metric(student, "rmse", pairs[kind])


@exercise("split_and_fit", points=2)
def test_split_houses(student, houses, rng):
    """Splits real houses and fits to the training rows alone."""
    seed = int(rng.integers(1000))
    result = assert_unchanged(
        student.split_and_fit, houses, HOUSE_FEATURES, "sale_price", 0.2, seed
    )
    split = Split(result, houses, HOUSE_FEATURES, "sale_price")
    split.assert_share(0.2, student)
    split.assert_shuffled()
    split.assert_fitted_to_other_rows()


@pytest.fixture(scope="session")
def table(private_rng):
    """Small in scale, so that a penalised fit differs, and with gaps in a column that is unused."""
    table = noisy_table(private_rng("table"), rows=47)
    return table.assign(area=table["area"] / 1000, id=table["id"].where(table["id"] % 5 > 0))


@exercise("split_and_fit", points=2)
def test_split_one_feature(student, table):
    """Works with one feature and a large share of test rows."""
    split = Split(student.split_and_fit(table, ["area"], "price", 0.6, 5), table, ["area"], "price")
    split.assert_share(0.6, student)
    split.assert_fitted_to_other_rows()


@exercise("split_and_fit", points=5)
def test_seed(student, table):
    """Gives the same fit for the same seed, and other rows for another."""

    def split_with(seed):
        result = student.split_and_fit(table, FEATURES, "price", 0.4, seed)
        splits.append(Split(result, table, FEATURES, "price"))
        splits[-1].assert_share(0.4, student)
        return splits[-1]

    splits = []
    assert_follows_seed(split_with)
    splits[0].assert_fitted_to_other_rows(shared_model=splits[-1].others)


@pytest.fixture(scope="session")
def scoring_cases(houses, table):
    def case(model, data, features, target):
        train, test = data.iloc[::2], data.iloc[1::2]
        predictions = model.fit(train[features], train[target]).predict(test[features])
        expected = {
            name: metric(test[target], predictions) for name, metric in SCIKIT_LEARN.items()
        }
        return model, test[features], test[target], expected

    small = pd.DataFrame({"area": table["area"], "price": table["price"] / -1e5})
    return [
        case(LinearRegression(), houses, HOUSE_FEATURES, "sale_price"),
        case(make_pipeline(PolynomialFeatures(2), LinearRegression()), small, ["area"], "price"),
    ]


@exercise("evaluate", points=4.8)
@pytest.mark.parametrize("metric", SCIKIT_LEARN)
def test_each_metric(student, scoring_cases, metric):
    """Works out the MAE, the MSE and the RMSE, under any names."""
    *arguments, expected = scoring_cases[0]
    result = student.evaluate(*arguments)
    found = result.values() if isinstance(result, dict) else result
    if not any(is_close(number, expected[metric]) for number in found):
        fail(f"No value is the {metric.upper()}.")


@exercise("evaluate", points=1.2)
@pytest.mark.parametrize("case", [0, 1])
def test_evaluate(student, scoring_cases, case):
    """Agrees with scikit-learn's metrics, for any fitted model."""
    *arguments, expected = scoring_cases[case]
    assert_same_scores(assert_unchanged(student.evaluate, *arguments), expected)
