"""Checks that the public and the hidden suite share."""

import math
from contextlib import suppress

import numpy as np
import pandas as pd

from gradeline import as_array, assert_close, fail, is_close, unpack

FEATURES = ["age", "area"]  # not in the table's order


def assert_same_step(result, expected, start):
    """Compares the moves too: a small step is lost in the size of m and b."""
    for name, actual, wanted, old in zip(
        "mb", unpack(result, "m", "b"), expected, start, strict=True
    ):
        assert_close(actual, wanted, f"The new {name}", scale=abs(old))


def assert_same_descent(result, expected):
    m, b, history = unpack(result, "m", "b", "history")
    taken = len(history) if isinstance(history, list) else 0
    if 1 < taken < len(expected[2]) - 1 and is_close(history, expected[2][:taken]):
        has_arrived = is_close((m, b), expected[:2], rtol=1e-12)  # then only the record is short
        fail(
            "The history ends before the last step.", mistake=None if has_arrived else "stops_early"
        )
    size = max(abs(expected[0]), abs(expected[1]))
    assert_close(m, expected[0], "m", scale=size / 100)
    assert_close(b, expected[1], "b", scale=size / 100)
    if isinstance(history, pd.DataFrame) and history.shape[1] == 1:
        fail("history should be flat.", mistake="column")
    assert_close(history, np.array(expected[2]), "history")


def assert_same_scores(result, expected):
    """Keys beyond the three do no harm."""
    if isinstance(result, pd.Series):
        result = result.to_dict()
    if isinstance(result, dict) and expected.keys() <= result.keys():
        result = {key: result[key] for key in expected}
    assert_close(result, expected)


def noisy_table(rng, rows):
    """Every row differs, the row labels are not positions, and two columns are not features."""
    area = rng.permutation(rows) * 7.0 + 500
    age = rng.integers(0, 90, rows)
    price = 3 * area - 8 * age + rng.normal(400, 60 + rows, rows)
    columns = {"area": area, "price": price, "street": "Main", "age": age, "id": np.arange(rows)}
    return pd.DataFrame(columns, index=rng.permutation(rows) + 3)


def columns_of(table, names):
    return np.column_stack([as_array(table[name].to_numpy(), "X_test") for name in names])


class Split:
    """What split_and_fit returned, traced back to the rows of the table."""

    def __init__(self, result, data, features, target):
        if len(result) != 3 if isinstance(result, tuple) else hasattr(result, "predict"):
            fail("The result should be 3 values, (model, X_test, y_test).", mistake="other_values")
        self.model, self.X_test, y_test = unpack(result, "model", "X_test", "y_test")
        self.X, self.y = columns_of(data, features), data[target].to_numpy(float)
        self.data, self.features, self.target = data, features, target
        if not hasattr(self.model, "predict"):
            is_shuffled = hasattr(self.X_test, "predict") or hasattr(y_test, "predict")
            fail(
                "The first value should be the model.",
                mistake="wrong_order" if is_shuffled else None,
            )
        if isinstance(self.X_test, pd.DataFrame):
            self._check_columns(list(self.X_test.columns), target)
            held = columns_of(self.X_test, features)
        else:
            held = as_array(self.X_test, "X_test")
        if held.ndim != 2 or held.shape[1] != len(features):
            is_swapped = np.ndim(y_test) == 2 and held.ndim == 1 and np.isin(held, self.y).all()
            fail(
                "X_test should be a table with one column for each feature.",
                mistake="wrong_order" if is_swapped else None,
            )
        self.rows = self._find(held, as_array(y_test, "y_test", (len(held),)))
        self.others = np.delete(np.arange(len(data)), self.rows)

    def _check_columns(self, columns, target):
        if target in columns:
            is_learned = target in list(getattr(self.model, "feature_names_in_", ()))
            fail(
                "X_test holds the target.", mistake="target_among_features" if is_learned else None
            )
        if sorted(map(str, columns)) != sorted(self.features):
            fail(
                "X_test should have the columns in features, and no others.",
                mistake="other_columns",
            )

    def _find(self, held, targets):
        """Matches by value, within rounding to float32."""
        keys = [row.tobytes() for row in self.X.astype(np.float32)]
        position = {key: row for row, key in enumerate(keys)}
        rows = [position.get(row.tobytes()) for row in held.astype(np.float32)]
        if None in rows:
            fail(
                "X_test has rows that are not in data.",
                mistake="scaled_rows" if self._is_rescaled(held, targets) else None,
            )
        if len(set(rows)) < len(rows):
            fail("X_test has the same row twice.", mistake="drawn_with_replacement")
        if not is_close(targets, self.y[rows]):
            is_mixed = np.isin(targets, self.y).all()
            fail(
                "y_test does not belong to the rows of X_test.",
                mistake="unpaired" if is_mixed else None,
            )
        return np.array(rows, dtype=int)

    def _is_rescaled(self, held, targets):
        """Traces rows by their targets. Each column must be a rising line of the original."""
        matches = np.equal.outer(targets, self.y)
        is_traced = matches.sum(axis=1) == 1
        if is_traced.sum() < 4:
            return False
        pairs = zip(held[is_traced].T, self.X[matches[is_traced].argmax(axis=1)].T, strict=True)
        with np.errstate(all="ignore"):
            return all(np.corrcoef(*pair)[0, 1] > 1 - 1e-9 for pair in pairs)

    def assert_share(self, test_size, student):
        if not self._is_share(len(self.rows), test_size):
            fail(
                "The wrong number of rows is held out.",
                detail=f"{len(self.rows)} of {len(self.y)} rows are held out, not {test_size:.0%}.",
                mistake=self._why_wrong_share(test_size, student),
            )

    def _is_share(self, count, share):
        rows = len(self.y) * share
        return math.floor(rows - 1e-9) <= count <= math.ceil(rows + 1e-9)

    def _why_wrong_share(self, test_size, student):
        """Changes one thing at a time, and sees what the number of rows follows."""

        def held_out(data, share):
            result = student.split_and_fit(data, self.features, self.target, share, 0)
            return len(as_array(unpack(result, "model", "X_test", "y_test")[2]))

        if len(self.rows) == len(self.y):
            return "nothing_held_out"
        with suppress(AssertionError):  # what goes wrong in these calls is not this failure
            if held_out(self.data, test_size / 2) == len(self.rows):
                return "fixed_share"
            if self._is_share(len(self.rows), 1 - test_size):
                return "shares_exchanged"
            whole = self.data.dropna(axis="columns")
            if whole.shape != self.data.shape and self._is_share(
                held_out(whole, test_size), test_size
            ):
                return "drops_gaps"
        return None

    @property
    def is_one_block(self):
        return len(self.rows) > 0 and np.ptp(self.rows) == len(self.rows) - 1

    def assert_shuffled(self):
        if self.is_one_block:
            fail("The test rows are one block of the table.", mistake="not_shuffled")

    def least_squares(self, rows, intercept=True):
        """The predictions, for the test rows, of a fit to these rows."""
        X, y = self.X[rows], self.y[rows]
        centre, level = (X.mean(axis=0), y.mean()) if intercept else (0, 0)
        slopes = np.linalg.lstsq(X - centre, y - level, rcond=None)[0]
        return (self.X[self.rows] - centre) @ slopes + level

    def assert_fitted_to_other_rows(self, **suspects):
        """`suspects` name further mistakes by the rows that they would fit to."""
        predictions = as_array(self.model.predict(self.X_test), "The model's prediction")
        if predictions.shape == (len(self.rows), 1):  # fitted to a one-column table
            predictions = predictions[:, 0]
        if is_close(predictions, self.least_squares(self.others), rtol=2e-6):
            return
        other = "other_model" if hasattr(self.model, "random_state") else None  # OLS has none
        scaled = (self.X - self.X[self.others].mean(axis=0)) / self.X[self.others].std(axis=0)
        level = self.y[self.others].mean()
        slopes = np.linalg.lstsq(scaled[self.others], self.y[self.others] - level, rcond=None)[0]
        fits = {
            "fitted_on_scaled_rows": self.X[self.rows] @ slopes + level,
            "fitted_on_all_rows": self.least_squares(slice(None)),
            "fitted_on_test_rows": self.least_squares(self.rows),
            "no_intercept": self.least_squares(self.others, intercept=False),
        } | {name: self.least_squares(rows) for name, rows in suspects.items()}
        fail(
            "The model does not predict as ordinary least squares on the training rows does.",
            mistake=next((name for name, fit in fits.items() if is_close(predictions, fit)), other),
        )


def assert_follows_seed(split_with):
    """`split_with(seed)` gives a Split."""
    first = set(split_with(0).rows)
    if set(split_with(0).rows) != first:
        fail("The same seed held out other rows.", mistake="unseeded")
    other = split_with(7)
    if set(other.rows) == first:
        mistake = "not_shuffled" if other.is_one_block else "fixed_seed"
        fail("Another seed held out the same rows.", mistake=mistake)
