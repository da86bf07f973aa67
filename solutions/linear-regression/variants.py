"""Right answers that differ from the reference. Each must keep full marks."""

import functools
import math
import statistics
from collections import namedtuple

import numpy as np
import pandas as pd
import solution
from sklearn import metrics
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from solution import predict

from gradeline import variant

Line = namedtuple("Line", ["m", "b"])


@variant("predict")
def as_list(x, m, b):
    return [m * value + b for value in x]


@variant("predict")
def as_series(x, m, b):
    return pd.Series(np.polyval([m, b], x), index=range(len(x), 0, -1))


@variant("predict")
def in_single_precision(x, m, b):
    return np.float32(m) * np.asarray(x, dtype=np.float32) + np.float32(b)


@variant("predict")
def in_place_on_a_copy(x, m, b):
    x = np.array(x, dtype=float)
    x *= m
    x += b
    return x


@variant("cost")
def row_by_row(x, y, m, b):
    total = 0
    for row in range(x.shape[0]):
        total += (y[row] - predict(x[row], m, b)) ** 2 / len(x)
    return total


@variant("cost")
def as_matrix(x, y, m, b):
    errors = np.asmatrix(m * x + b - y)
    return errors * errors.T / len(x)


@variant("cost")
def with_an_option(x, y, m, b, verbose=True):
    result = np.linalg.norm(y - m * x - b) ** 2 / len(y)
    if verbose:
        print("cost:", result)
    return np.array([result])


@variant("gradient_step")
def target_minus_prediction(x, y, m, b, learning_rate):
    residuals = y - (m * x + b)
    m += learning_rate * 2 / len(x) * (residuals @ x)
    b += learning_rate * 2 / len(x) * residuals.sum()
    return Line(m, b)


@variant("gradient_step")
def multiplied_out(x, y, m, b, learning_rate):
    slope = m * np.mean(x * x) + b * np.mean(x) - np.mean(x * y)
    return [m - 2 * learning_rate * slope, b - 2 * learning_rate * (m * x.mean() + b - y.mean())]


@variant("gradient_step")
def with_a_column_of_ones(x, y, m, b, learning_rate):
    design, weights = np.column_stack([x, np.ones(len(x))]), np.array([m, b])
    return weights - learning_rate * 2 * design.T @ (design @ weights - y) / len(x)


@variant("gradient_descent")
def with_a_counter(x, y, learning_rate, steps):
    line, history, done = (0, 0), np.zeros(steps), 0
    while done < steps:
        line = solution.gradient_step(x, y, *line, learning_rate)
        history[done] = solution.cost(x, y, *line)
        done += 1
        print(f"step {done}: {history[done - 1]}")
    return [*line, history]


@variant("gradient_descent")
def history_as_series(x, y, learning_rate, steps):
    m, b, history = solution.gradient_descent(x, y, learning_rate, steps)
    return np.array([m]), np.float32(b), pd.Series(history, dtype=float)


@variant("mae")
def without_numpy(y_true, y_pred):
    return statistics.fmean(abs(guess - truth) for truth, guess in zip(y_true, y_pred, strict=True))


@variant("mae")
def mean_absolute_error(y_pred, y_true):
    return (pd.Series(y_true) - pd.Series(y_pred)).abs().mean()


@variant("mse")
def by_dot_product(y_true, y_pred):
    misses = y_true - y_pred
    return np.array(misses.dot(misses) / misses.size)


@variant("mse")
def by_reduce(y_true, y_pred):
    return functools.reduce(lambda total, miss: total + pow(miss, 2), y_pred - y_true, 0) / len(
        y_true
    )


@variant("rmse")
def by_distance(y_true, y_pred):
    return math.dist(y_true, y_pred) / len(y_true) ** 0.5


@variant("split_and_fit")
def shuffled_by_hand(data, features, target, test_size, seed):
    order = np.random.default_rng(seed).permutation(len(data))
    X, y = data[features].to_numpy()[order], data[target].to_numpy()[order]
    count = int(len(data) * test_size)
    return LinearRegression().fit(X[count:], y[count:]), X[:count], y[:count]


@variant("split_and_fit")
def sampled_in_order(data, features, target, test_size, seed):
    test = data.sample(frac=test_size, random_state=seed).sort_index()
    train = data.drop(test.index)
    columns = sorted(features, reverse=True)
    model = LinearRegression().fit(train[columns], train[[target]])
    return [model, test[columns].reset_index(drop=True), list(test[target])]


@variant("split_and_fit")
def in_a_pipeline(data, features, target, test_size, seed):
    np.random.seed(seed)
    train, test = train_test_split(data, train_size=1 - test_size)
    model = make_pipeline(StandardScaler(), LinearRegression(n_jobs=-1))
    return model.fit(train[features], train[target]), test[features], test[target]


@variant("evaluate")
def with_scikit_learn(model, X_test, y_test):
    predictions = model.predict(X_test)
    return {
        "rmse": metrics.root_mean_squared_error(y_test, predictions),
        "mse": metrics.mean_squared_error(y_test, predictions),
        "mae": metrics.mean_absolute_error(y_test, predictions),
        "r2": model.score(X_test, y_test),
    }


@variant("evaluate")
def with_pandas(model, X_test, y_test):
    misses = y_test - model.predict(X_test)
    squared = misses.pow(2).mean()
    return pd.Series({"mae": misses.abs().mean(), "mse": squared, "rmse": squared**0.5})
