import numpy as np
import pandas as pd
from sklearn.linear_model import LinearRegression

from gradeline import assert_close, unpack


def assert_same(student, reference, name, *arguments):
    assert_close(getattr(student, name)(*arguments), getattr(reference, name)(*arguments))


def table(rng):
    x = np.arange(8.0)
    return pd.DataFrame({"x": x, "y": 2 * x + rng.normal(size=8)}, rng.permutation(8))


def assert_splits(student, data):
    model, X, y = unpack(student.split_and_fit(data, ["x"], "y", 0.25, 1), "model", "X", "y")
    rest = data.drop(y.index)
    assert len(rest) == 6
    assert_close(model.coef_, LinearRegression().fit(rest[["x"]], rest["y"]).coef_)
    assert_close(X, data.loc[y.index, ["x"]])


def assert_evaluates(student, reference, data):
    model = LinearRegression().fit(data[["x"]], data["y"])
    assert_same(student, reference, "evaluate", model, data[["x"]], data["y"])
