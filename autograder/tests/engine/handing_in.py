"""Builds submissions for the frozen assignment, and reads their results."""

import io
import json
import zipfile
from pathlib import Path

from gradeline.core.wording import exercise_text

FROZEN = Path(__file__).parents[1] / "frozen" / "solutions" / "line"
FULL = 95  # the written answer waits for staff

IMPORTS = """\
import numpy as np
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
"""
RIGHT = {
    "predict": "def predict(x, m, b):\n    return m * x + b\n",
    "cost": "def cost(x, y, m, b):\n    return sum((predict(x, m, b) - y) ** 2) / len(x)\n",
    "gradient_step": """\
def gradient_step(x, y, m, b, learning_rate):
    e = predict(x, m, b) - y
    return m - learning_rate * 2 * np.mean(e * x), b - learning_rate * 2 * np.mean(e)
""",
    "gradient_descent": """\
def gradient_descent(x, y, learning_rate, steps):
    m, b, history = 0, 0, []
    for _ in range(steps):
        m, b = gradient_step(x, y, m, b, learning_rate)
        history.append(cost(x, y, m, b))
    return m, b, history
""",
    "mae": "def mae(y_true, y_pred):\n    return np.mean(abs(y_true - y_pred))\n",
    "mse": "def mse(y_true, y_pred):\n    return np.mean((y_true - y_pred) ** 2)\n",
    "rmse": "def rmse(y_true, y_pred):\n    return mse(y_true, y_pred) ** 0.5\n",
    "split_and_fit": """\
def split_and_fit(data, features, target, test_size, seed):
    train, test = train_test_split(data, test_size=test_size, random_state=seed)
    return LinearRegression().fit(train[features], train[target]), test[features], test[target]
""",
    "evaluate": """\
def evaluate(model, X_test, y_test):
    pair = y_test.to_numpy(), model.predict(X_test)
    return {"mae": mae(*pair), "mse": mse(*pair), "rmse": rmse(*pair)}
""",
    "explanation": 'explanation = "It misses by about 28,000 dollars."\n',
}


def cells(**replaced):
    return [IMPORTS, *(RIGHT | replaced).values()]


def script(parts):
    return {"line.py": "\n".join(parts).encode()}


def notebook_bytes(parts, **fields):
    listed = [
        part if isinstance(part, dict) else {"cell_type": "code", "source": part, "outputs": []}
        for part in parts
    ]
    return json.dumps({"cells": listed, "nbformat": 4, "nbformat_minor": 4, **fields}).encode()


def notebook(parts):
    return {"line.ipynb": notebook_bytes(parts)}


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def losses(result):
    """The exercises that lost points. The submission must have been graded."""
    assert not result.failure, (result.reason, result.staff_notes)
    return [e.id for e in result.exercises if e.cases and e.points != e.max_points]


def part(result, name):
    return next(exercise for exercise in result.exercises if exercise.id == name)


def feedback(result, name):
    return exercise_text(part(result, name))


def named(result, name):
    return [diagnosis.id for diagnosis in part(result, name).mistakes]
