"""The reference solutions against NIST's certified results for linear regression."""

import ast
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from gradeline.course.assignment import kit

pytestmark = pytest.mark.quick

NIST = kit() / "datasets" / "nist"
CERTIFIED = pd.read_csv(NIST / "certified.csv")

# Each set's degree, and the digits that every coefficient must get right. Filip and the later
# Wampler sets are built to be hard: double precision cannot give many more.
POLYNOMIALS = {
    "norris": (1, 11),
    "pontius": (2, 10),
    "filip": (10, 6),
    "wampler1": (5, 8),
    "wampler2": (5, 9),
    "wampler3": (5, 8),
    "wampler4": (5, 7),
    "wampler5": (5, 5),
}


def functions_of(assignment):
    """The solution's functions, without running its lesson."""
    path = kit() / "solutions" / assignment / "solution.py"
    tree = ast.parse(path.read_text(encoding="utf-8"))
    tree.body = [n for n in tree.body if isinstance(n, ast.FunctionDef) and not n.decorator_list]
    names = {"np": np}
    exec(compile(tree, str(path), "exec"), names)
    return SimpleNamespace(**names)


LINE = functions_of("least-squares")
MULTIPLE = functions_of("multiple-regression")
CURVE = functions_of("model-complexity")


def nist(name):
    """The features, the target, the certified coefficients, and all certified values."""
    table = pd.read_csv(NIST / f"{name}.csv")
    values = CERTIFIED[CERTIFIED["dataset"] == name].set_index("quantity")["value"]
    X = table.drop(columns="y").squeeze(axis="columns").to_numpy()
    return X, table["y"].to_numpy(), values.filter(regex=r"^b\d").to_numpy(), values


def assert_digits(actual, certified, digits):
    np.testing.assert_allclose(actual, certified, rtol=10.0**-digits, atol=0)


def test_line_on_norris():
    x, y, coefficients, values = nist("norris")
    m, b = LINE.fit_line(x, y)
    r = LINE.correlation(x, y)
    assert_digits([b, m], coefficients, 11)
    assert_digits(LINE.slope_from_correlation(r, x.std(), y.std()), values["b1"], 12)
    assert_digits(LINE.residual_sum_of_squares(x, y, m, b), values["residual_sum_of_squares"], 11)
    assert_digits([r**2, LINE.r_squared(y, m * x + b)], values["r_squared"], 12)
    assert abs(LINE.residuals(x, y, m, b).sum()) < 1e-10


@pytest.mark.parametrize("name", ["noint1", "noint2"])
def test_residuals_of_a_line_through_the_origin(name):
    x, y, (m,), values = nist(name)
    assert_digits(LINE.residual_sum_of_squares(x, y, m, 0), values["residual_sum_of_squares"], 12)


def test_matrix_form_on_longley():
    X, y, coefficients, values = nist("longley")
    w, b = MULTIPLE.least_squares(X, y)
    assert_digits([b, *w], coefficients, 9)
    assert_digits(MULTIPLE.cost(X, y, w, b) * len(y), values["residual_sum_of_squares"], 9)
    assert_digits(LINE.r_squared(y, MULTIPLE.predict(X, w, b)), values["r_squared"], 11)


def test_standardised_fit_on_longley():
    X, y, coefficients, _ = nist("longley")
    scaled_fit = MULTIPLE.least_squares(MULTIPLE.standardize(X, X)[0], y)
    w, b = MULTIPLE.original_units(*scaled_fit, X.mean(axis=0), X.std(axis=0))
    assert_digits([b, *w], coefficients, 10)


def test_descent_on_norris():
    x, y, coefficients, _ = nist("norris")
    X = x[:, None]
    w, b, _, status = MULTIPLE.descend(MULTIPLE.standardize(X, X)[0], y, 0.499, 1e-12, 100)
    (m,), b = MULTIPLE.original_units(w, b, X.mean(axis=0), X.std(axis=0))
    assert status == "converged"
    assert_digits([b, m], coefficients, 7)


def test_several_targets_on_wampler():
    sets = [nist(f"wampler{number}") for number in range(1, 5)]
    X = CURVE.polynomial_features(sets[0][0], 5)
    W, intercepts = MULTIPLE.least_squares_many(X, np.column_stack([y for _, y, _, _ in sets]))
    assert_digits(np.vstack([intercepts, W]).T, [certified for _, _, certified, _ in sets], 6)


@pytest.mark.parametrize("name", POLYNOMIALS)
def test_polynomial(name):
    degree, digits = POLYNOMIALS[name]
    x, y, coefficients, values = nist(name)
    fit = CURVE.fit_polynomial(x, y, degree)
    assert_digits(fit, coefficients, digits)
    assert_digits(LINE.r_squared(y, CURVE.predict_polynomial(x, fit)), values["r_squared"], 8)
    (error,), _ = CURVE.error_curves(x, y, x, y, [degree])
    total = values["residual_sum_of_squares"]
    assert error**2 * len(y) == pytest.approx(total, rel=1e-6, abs=0 if total else 1e-12)
