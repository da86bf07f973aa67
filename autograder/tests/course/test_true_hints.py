"""Wrong answers that are no known mistake. Each gets a hint that is true of it, or none."""

import pytest
from borrowed_grader import lesson_grader

IMPORTS = """
import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
"""
SPLIT = """
def split_and_fit(data, features, target, test_size, seed):
    train, test = {}
    return LinearRegression().fit(train[features], train[target]), {}, test[target]
"""
AT_RANDOM = "train_test_split(data, test_size=test_size, random_state=seed)"
DESCENT = """
def gradient_descent(x, y, rate, steps):
    m, b, history = 0, 0, []
    for _ in range(steps):
        e = m * x + b - y
        m, b = m - 2 * rate * np.mean(e * x), b - 2 * rate * np.mean(e){}
        history.append(np.mean((m * x + b - y) ** 2))
    return m, b, {}
"""
PREPROCESSOR = """
def make_preprocessor(numeric, categorical):
    numbers = make_pipeline(SimpleImputer(strategy="median", {}), StandardScaler())
    return make_column_transformer((numbers, numeric), ({}, categorical), sparse_threshold=0)
"""
MODEL = """
class Model:
    def predict(self, X):
        return {}
def fit_model(X, y):
    return Model()
"""

STEP = """
def gradient_step(x, y, m, b, rate):
    e = m * x + b - y
    m, b = m - 2 * rate * np.mean(e * x), b - 2 * rate * np.mean(e)
    return {}
"""
LEAKS = """
def find_leaks(data, target, threshold):
    r = data.select_dtypes("number").rank(method="min").corr()[target].drop(target)
    return r.index[r.abs() >= threshold].tolist()
"""
STANDARDIZE = """
def standardize(train, new):
    spreads = {}
    return (train - train.mean(0)) / spreads, (new - train.mean(0)) / spreads
"""


def general(template, **results):
    return {name: (template.format(code), [f"general_{name}"]) for name, code in results.items()}


# For each assignment and exercise: the answer, and all the mistakes that it is told of.
ANSWERS = {
    ("linear-regression", "split_and_fit"): {
        "a share that is a little off": (
            SPLIT.format(AT_RANDOM.replace("=test_size", "=test_size * 0.7"), "test[features]"),
            [],
        ),
        "the last rows": (
            SPLIT.format(
                "train_test_split(data, test_size=test_size, shuffle=False)", "test[features]"
            ),
            ["not_shuffled"],
        ),
        "whole test rows": (SPLIT.format(AT_RANDOM, "test"), []),
        "logarithms": (SPLIT.format(AT_RANDOM, "np.log1p(test[features])"), []),
    },
    ("linear-regression", "gradient_descent"): {
        "noisy steps": (DESCENT.format(" * np.random.rand()", "history"), []),
        "each cost thrice": (DESCENT.format("", "history * 3"), ["general_extra"]),
        "a short record": (DESCENT.format("", "history[:2]"), ["general_ends_early"]),
    },
    ("linear-regression", "gradient_step"): general(
        STEP,
        sign="m, -b",
        half="m / 2, b",
        double="2 * m, 2 * b",
        percent="100 * m, b",
        times_rows="m * len(x), b",
        over_rows="m, b / len(x)",
        rows_less_one="m * len(x) / (len(x) - 1), b",
        squared="m**2, b",
        upside_down="1 / m, b",
        complement="m, 1 - b",
        truncated="int(m), b",
        zero="m - m, 0",
        combined="m + b",
        ends_early="m",
        starts_late="b",
        extra="m, b, rate",
        scaled="m * 1.3, b * 1.3",
        shifted="m + 0.3, b + 0.3",
        not_finite="m, np.nan",
        shapes="m, x[:2] + y",
        list_arithmetic="(m, b) - (m, b)",
        past_the_end="m, x[len(x)]",
        read_only="m, np.broadcast_to(x, x.shape).__isub__(1)",
        none_used="m, [].append(b) + 1",
        wrong_container="m, x.abs()",
        array_as_condition="m, x or y",
    )
    | {"no rule": (STEP.format("m + 0.3, b * 1.7"), [])},
    ("linear-regression", "evaluate"): {
        "named pairs": ("def evaluate(*_):\n    return [('mae', 1), ('mse', 1), ('rmse', 1)]", []),
    },
    ("multiple-regression", "standardize"): {
        "roots of negatives": (
            "def standardize(a, b):\n    return np.sqrt(-a), b",
            ["general_not_finite"],
        ),
        "a copy that holds whole numbers": (
            "def standardize(train, new):\n"
            "    spreads = np.where(np.ptp(train, 0), train.std(0), 1)\n"
            "    return [((X - train.mean(0)) / spreads).astype(X.dtype) for X in (train, new)]",
            ["truncated"],
        ),
        "two slips": (
            STANDARDIZE.format("train.var(0)"),
            ["divides_by_variance", "divides_by_zero"],
        ),
        "nearly equal for equal": (
            STANDARDIZE.format("np.where(np.isclose(train.min(0), train.max(0)), 1, train.std(0))"),
            [],
        ),
    },
    ("model-complexity", "polynomial_features"): {
        "ones, and an overflow in one test": (
            "def polynomial_features(x, degree):\n    return x[:, None] ** np.arange(degree + 1)",
            ["with_ones"],
        ),
    },
    ("model-complexity", "diagnose"): {
        "one limit falls through": (
            "def diagnose(train, valid, limit):\n"
            "    if train > limit:\n        return 'underfitting'\n"
            "    return 'overfitting' if train < limit < valid else 'good'",
            ["rejects_the_limit"],
        ),
    },
    ("data-quality", "find_leaks"): {"the lowest rank for ties": (LEAKS, [])},
    ("data-quality", "parse_amount"): {
        "reads nothing": ("def parse_amount(value):\n    return np.nan", ["general_not_finite"]),
    },
    ("data-quality", "rank_features"): {
        "one name": ("def rank_features(data, target):\n    return data.columns[0]", []),
    },
    ("data-quality", "find_outliers"): {
        "two masks": ("def find_outliers(v):\n    return np.append(v < 0, v > 9)", []),
    },
    ("data-quality", "split_by_time"): {
        "no split": ("def split_by_time(data, *_):\n    return data, data", []),
    },
    ("data-quality", "prepare"): {
        "each table filled from itself": (
            "def prepare(train, test):\n"
            "    train, test = train.fillna(train.median()), test.fillna(test.median())\n"
            "    scaler = StandardScaler().fit(train)\n"
            "    return scaler.transform(train), scaler.transform(test)",
            ["refits_on_test"],
        ),
    },
    ("data-quality", "leaky_columns"): {"a slip": ("leaky_columns = ['Revenue']", [])},
    ("least-squares", "rent_line"): {
        "a failed look-up": ("rent_line = {}['m', 'b']", ["general_columns_without_list"]),
    },
    ("capstone", "add_features"): {
        "no rows": ("def add_features(houses):\n    return houses.head(0)", ["column_missing"]),
    },
    ("capstone", "make_preprocessor"): {
        "text passed on": (PREPROCESSOR.format("", "'passthrough'"), ["not_encoded"]),
        "flags for gaps": (
            PREPROCESSOR.format("add_indicator=True", "OneHotEncoder(handle_unknown='ignore')"),
            [],
        ),
    },
    ("capstone", "fit_model"): {
        "overflow": (MODEL.format("np.full(len(X), np.inf)"), []),
        "random prices": (MODEL.format("np.random.rand(len(X)) * 5e5"), []),
    },
}


@pytest.mark.parametrize(
    ("assignment", "exercise", "answer"),
    [(*place, answer) for place, answers in ANSWERS.items() for answer in answers],
)
def test_a_hint_needs_its_cause(assignment, exercise, answer):
    code, expected = ANSWERS[assignment, exercise][answer]
    result = lesson_grader(assignment).grade({"hw.py": (IMPORTS + code).encode()}, only=exercise)
    (graded,) = (part for part in result.exercises if part.id == exercise)
    assert graded.points < graded.max_points
    assert [mistake.id for mistake in graded.mistakes] == expected
