"""linear-regression's cases as the peers run them: inside the student's kernel, with no pytest.

Each exercise has as many public and hidden cases as in the real suites, on inputs of the same
kinds and sizes. This file is copied beside each notebook.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

CASES = {  # public, hidden
    "predict": (3, 5),
    "cost": (3, 5),
    "gradient_step": (3, 5),
    "gradient_descent": (4, 4),
    "mae": (3, 5),
    "mse": (3, 5),
    "rmse": (3, 5),
    "split_and_fit": (2, 3),
    "evaluate": (2, 2),
}
_STEPS = (3, 6, 1, 4, 17, 8, 40, 60)
_FEATURES = ["year_built", "living_area", "lot_area"]


@cache
def _houses() -> pd.DataFrame:
    return pd.read_csv("data/ames.csv").sample(303, random_state=0)


def _close(actual: Any, expected: Any) -> None:
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


def _metrics(errors: Any) -> dict[str, float]:
    squared = np.mean(errors**2)
    return {"mae": np.mean(np.abs(errors)), "mse": squared, "rmse": np.sqrt(squared)}


def _step(x: Any, y: Any, m: float, b: float, rate: float) -> tuple[float, float]:
    errors = m * x + b - y
    return m - 2 * rate * np.mean(errors * x), b - 2 * rate * np.mean(errors)


def check(exercise: str, case: int, answer: Callable[..., Any]) -> None:
    if exercise in ("split_and_fit", "evaluate"):
        table = _houses().iloc[: 303 if case == 2 else 40 + case]
        (_check_split if exercise == "split_and_fit" else _check_scores)(table, case, answer)
        return
    rng = np.random.default_rng(case)
    x, y = rng.normal(3, 2, (2, 4 + case)) * (1e-4 if case == 5 else 1)
    if case in (1, 4):
        x, y = rng.integers(-40, 90, (2, 7 + case))
    elif case == 6:
        x, y = _houses()[["living_area", "sale_price"]].to_numpy().T
    m, b = rng.uniform(1, 3), -rng.uniform(2, 7)
    rate = 0.3 / (1 + np.mean(x**2))
    if exercise == "predict":
        _close(answer(x, m, b), m * x + b)
    elif exercise == "cost":
        _close(answer(x, y, m, b), _metrics(m * x + b - y)["mse"])
    elif exercise == "gradient_step":
        _close(answer(x, y, m, b, rate), _step(x, y, m, b, rate))
    elif exercise == "gradient_descent":
        m, b, history = 0, 0, []
        for _ in range(_STEPS[case]):
            m, b = _step(x, y, m, b, rate)
            history.append(np.mean((m * x + b - y) ** 2))
        for actual, wanted in zip(answer(x, y, rate, _STEPS[case]), (m, b, history), strict=True):
            _close(actual, wanted)
    else:
        _close(answer(y, m * x + b), _metrics(m * x + b - y)[exercise])


def _check_split(table: pd.DataFrame, case: int, answer: Callable[..., Any]) -> None:
    def held_out(seed: int) -> set[int]:
        return set(answer(table, _FEATURES, "sale_price", 0.3, seed)[1].index)

    model, X_test, y_test = answer(table, _FEATURES, "sale_price", 0.3, case)
    assert abs(len(X_test) - 0.3 * len(table)) <= 1
    _close(y_test, table["sale_price"][X_test.index])
    train = table.drop(X_test.index)
    fit = LinearRegression().fit(train[_FEATURES], train["sale_price"])
    _close(model.predict(X_test), fit.predict(X_test))
    if case in (1, 4):
        assert held_out(case) == set(X_test.index) != held_out(7)


def _check_scores(table: pd.DataFrame, case: int, answer: Callable[..., Any]) -> None:
    X, y = table[_FEATURES], table["sale_price"]
    model = LinearRegression().fit(X[::2], y[::2])
    scores = answer(model, X[1::2], y[1::2])
    for name, expected in _metrics(model.predict(X[1::2]) - y[1::2]).items():
        _close(scores[name], expected)
