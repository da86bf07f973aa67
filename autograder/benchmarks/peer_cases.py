"""linear-regression's cases as the peers run them: inside the student's kernel, with no pytest.

Each exercise has as many public and hidden cases as in the real suites. A case makes as many calls,
on inputs of the same kinds and sizes, and checks that the arguments are left unchanged. This file
is copied beside each notebook.
"""

from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures

CASES = {  # public, hidden
    "predict": (3, 5),
    "cost": (3, 5),
    "gradient_step": (3, 7),
    "gradient_descent": (4, 4),
    "mae": (3, 5),
    "mse": (3, 5),
    "rmse": (3, 5),
    "split_and_fit": (2, 3),
    "evaluate": (2, 5),
}
_FEATURES = ["year_built", "living_area", "lot_area"]
# For each case, the kind of input of each call.
_PUBLIC = [["decimals"], ["whole"], ["tiny"]]
_LINES = [*_PUBLIC, ["decimals"], ["whole"] * 2, ["tiny"], ["houses"], ["one", "whole", "huge"]]
_PAIRS = [*_LINES[:-1], [*_LINES[-1], "decimals", "decimals"]]
_STEPS = [*_LINES, ["decimals"], ["decimals"]]
_INPUTS = {"predict": _LINES, "cost": _LINES, "gradient_step": _STEPS}
_DESCENTS = [  # with the number of steps
    [("decimals", 3)],
    [("whole", 6)],
    [("tiny", 16)],
    [("decimals", 4)],
    [("decimals", 17), ("decimals", 0)],
    [("whole", 8), ("houses", 5)],
    [("tiny", 40), ("decimals", 9)],
    [("decimals", 60)],
]
_SPLITS = [  # the table's rows, its features, the share to hold out, and each call's seed
    (40, 2, 0.35, [1]),
    (40, 2, 0.25, [0, 0, 7]),
    (303, 3, 0.2, [9]),
    (47, 1, 0.6, [5]),
    (47, 2, 0.4, [0, 0, 7]),
]
_SCORED_ROWS = [10, 8, 303, 47, 303, 303, 303]

Answer = Callable[..., Any]


@cache
def _houses() -> pd.DataFrame:
    table = pd.read_csv("data/ames.csv").drop_duplicates(_FEATURES).sample(303, random_state=0)
    return table[[*_FEATURES, "neighborhood", "sale_price", "bedrooms"]]


def _line(kind: str, rng: np.random.Generator) -> tuple[Any, Any, float, float]:
    if kind == "whole":
        x, y = rng.integers(-40, 90, (2, 13))
    elif kind == "houses":
        x, y = _houses()[["living_area", "sale_price"]].to_numpy().T
    else:
        scale = {"tiny": 1e-4, "huge": 1e7}.get(kind, 1)
        x, y = scale * rng.normal(3, 2, (2, 1 if kind == "one" else 9))
    return x, y, rng.uniform(1, 3), -rng.uniform(2, 7)


def _call(answer: Answer, *arguments: Any) -> Any:
    data = [one for one in arguments if isinstance(one, np.ndarray | pd.DataFrame | pd.Series)]
    copies = deepcopy(data)
    result = answer(*arguments)
    for one, copy in zip(data, copies, strict=True):
        assert np.array_equal(one, copy) if isinstance(one, np.ndarray) else one.equals(copy)
    return result


def _close(actual: Any, expected: Any) -> None:
    assert np.shape(actual) == np.shape(expected)
    np.testing.assert_allclose(actual, expected, rtol=1e-6)


def _metrics(errors: Any) -> dict[str, float]:
    squared = np.mean(errors**2)
    return {"mae": np.mean(np.abs(errors)), "mse": squared, "rmse": np.sqrt(squared)}


def _step(x: Any, y: Any, m: float, b: float, rate: float) -> tuple[float, float]:
    errors = m * x + b - y
    return m - 2 * rate * np.mean(errors * x), b - 2 * rate * np.mean(errors)


def _rate(x: Any) -> float:
    return 0.3 / (1 + float(np.mean(x**2)))


def check(exercise: str, case: int, answer: Answer) -> None:
    rng = np.random.default_rng(case)
    if exercise == "split_and_fit":
        _check_split(answer, *_SPLITS[case])
    elif exercise == "evaluate":
        _check_scores(answer, case)
    elif exercise == "gradient_descent":
        for kind, steps in _DESCENTS[case]:
            _check_descent(answer, *_line(kind, rng)[:2], steps)
    else:
        for kind in _INPUTS.get(exercise, _PAIRS)[case]:
            _check_line(answer, exercise, *_line(kind, rng))


def _check_line(answer: Answer, exercise: str, x: Any, y: Any, m: float, b: float) -> None:
    if exercise == "predict":
        _close(_call(answer, x, m, b), m * x + b)
    elif exercise == "cost":
        _close(_call(answer, x, y, m, b), _metrics(m * x + b - y)["mse"])
    elif exercise == "gradient_step":
        _close(_call(answer, x, y, m, b, _rate(x)), _step(x, y, m, b, _rate(x)))
    else:
        _close(_call(answer, y, m * x + b), _metrics(m * x + b - y)[exercise])


def _check_descent(answer: Answer, x: Any, y: Any, steps: int) -> None:
    m, b, history, rate = 0.0, 0.0, [], _rate(x)
    for _ in range(steps):
        m, b = _step(x, y, m, b, rate)
        history.append(np.mean((m * x + b - y) ** 2))
    for actual, wanted in zip(_call(answer, x, y, rate, steps), (m, b, history), strict=True):
        _close(actual, wanted)


def _check_split(answer: Answer, rows: int, width: int, share: float, seeds: list[int]) -> None:
    table, features = _houses().iloc[:rows], _FEATURES[:width]
    results = [_call(answer, table, features, "sale_price", share, seed) for seed in seeds]
    model, X_test, y_test = results[0]
    assert abs(len(X_test) - share * rows) <= 1
    _close(y_test, table["sale_price"][X_test.index])
    train = table.drop(X_test.index)
    fit = LinearRegression().fit(train[features], train["sale_price"])
    _close(model.predict(X_test), fit.predict(X_test))
    for seed, (_, held_out, _) in zip(seeds, results, strict=True):
        assert (set(held_out.index) == set(X_test.index)) == (seed == seeds[0])


def _check_scores(answer: Answer, case: int) -> None:
    table = _houses().iloc[: _SCORED_ROWS[case]]
    X, y = table[_FEATURES if len(table) == 303 else _FEATURES[1:2]], table["sale_price"]
    model = LinearRegression()
    model = make_pipeline(PolynomialFeatures(2), model) if case == 3 else model
    scores = _call(answer, model.fit(X[::2], y[::2]), X[1::2], y[1::2])
    for name, expected in _metrics(model.predict(X[1::2]) - y[1::2]).items():
        _close(scores[name], expected)
