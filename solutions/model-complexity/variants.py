"""Right answers that differ from the reference. Each must keep full marks."""

import math

import numpy as np
import pandas as pd
import solution
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

from gradeline import variant


def pipeline(degree):
    """Keeps the column of ones beside an intercept, which changes no prediction."""
    return make_pipeline(PolynomialFeatures(degree), LinearRegression())


@variant("polynomial_features")
def by_vander(x, degree):
    return np.vander(x * 1.0, degree + 1, increasing=True)[:, 1:]


@variant("polynomial_features")
def with_python_numbers(x, degree):
    return [[value**power for power in range(1, degree + 1)] for value in x.tolist()]


@variant("polynomial_features")
def as_frame(x, degree):
    return pd.DataFrame({f"x^{n + 1}": np.float_power(x, n + 1) for n in range(degree)})


@variant("fit_polynomial")
def with_scikit_learn(x, y, degree):
    model = LinearRegression().fit(solution.polynomial_features(x, degree), y)
    return [model.intercept_, *model.coef_]


@variant("fit_polynomial")
def by_normal_equations(x, y, degree):
    design = np.c_[np.ones(len(x)), solution.polynomial_features(x, degree)]
    return np.linalg.inv(design.T @ design) @ design.T @ y


@variant("fit_polynomial")
def polyfit_reversed(x, y, degree):
    return np.polyfit(x, y, degree)[::-1]


@variant("fit_polynomial")
def scaled_and_restored(x, y, degree):
    table = solution.polynomial_features(x, degree)
    scaler = StandardScaler().fit(table)
    weights = np.linalg.pinv(scaler.transform(table)) @ y / scaler.scale_
    return np.insert(weights, 0, y.mean() - scaler.mean_ @ weights)


@variant("predict_polynomial")
def by_nesting(x, coefficients):
    total = 0
    for coefficient in coefficients[::-1]:
        total = total * x + coefficient
    return total


@variant("predict_polynomial")
def value_by_value(x, coefficients):
    return [sum(c * value**power for power, c in enumerate(coefficients)) for value in x.tolist()]


@variant("fit_power_law")
def in_base_ten(x, y):
    k, log_a = np.polyfit(np.log10(x), np.log10(y), 1)
    return np.array([10**log_a, k])


@variant("fit_power_law")
def from_a_model(x, y):
    model = LinearRegression().fit(np.log(x).reshape(-1, 1), np.log(y))
    return math.exp(model.intercept_), model.coef_


@variant("error_curves")
def with_pipelines(x_train, y_train, x_valid, y_valid, degrees):
    errors = np.zeros((2, len(degrees)))
    for position, degree in enumerate(degrees):
        model = pipeline(degree).fit(x_train[:, None], y_train)
        for part, (x, y) in enumerate([(x_train, y_train), (x_valid, y_valid)]):
            errors[part, position] = mean_squared_error(y, model.predict(x[:, None])) ** 0.5
    return errors


@variant("diagnose")
def good_first(train_error, valid_error, acceptable):
    if max(train_error, valid_error) <= acceptable:
        return "good"
    return np.where(train_error <= acceptable, "overfitting", "underfitting")


@variant("cross_validation_error")
def with_cross_val_score(x, y, degree, folds):
    scoring = "neg_root_mean_squared_error"
    return -cross_val_score(pipeline(degree), x[:, None], y, cv=folds, scoring=scoring).mean()


@variant("cross_validation_error")
def with_slices(x, y, degree, folds):
    total, start = 0, 0
    for fold in range(folds):
        stop = start + len(x) // folds + (fold < len(x) % folds)
        rest = np.r_[:start, stop : len(x)]
        _, (error,) = solution.error_curves(
            x[rest], y[rest], x[start:stop], y[start:stop], [degree]
        )
        total, start = total + error, stop
    return total / folds


@variant("choose_degree")
def by_position(x, y, degrees, folds):
    errors = [solution.cross_validation_error(x, y, degree, folds) for degree in degrees]
    print("errors:", errors)
    return np.array(degrees)[np.argmin(errors)]


@variant("outlier_shift")
def by_fitting_the_change(x, y, degree, row, amount):
    change = np.where(np.arange(len(x)) == row, amount, 0)
    return np.poly1d(np.polyfit(x, change, degree))(x)


@variant("outlier_shift")
def on_a_list(x, y, degree, row, amount):
    spoiled = list(y)
    spoiled[row] += amount
    model = pipeline(degree).fit(x[:, None], np.column_stack([y, spoiled]))
    before, after = model.predict(x[:, None]).T
    return pd.Series(after - before)
