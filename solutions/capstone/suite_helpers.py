"""Checks that the public and the hidden suite share."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.linear_model import LinearRegression

from gradeline import as_array, assert_close, assert_unchanged, fail, is_close

NEW_COLUMNS = ["age", "total_area", "log_area"]
AMES_SHARE = 0.95  # of the plain line's MAE


@dataclass(frozen=True)
class Sales:
    """`y_test` is only ever compared with predictions. It is never passed to an answer."""

    X_train: pd.DataFrame
    y_train: pd.Series
    X_test: pd.DataFrame
    y_test: np.ndarray

    def miss(self, predictions):
        return float(np.mean(np.abs(predictions - self.y_test)))

    @property
    def baseline(self):
        return self.miss(self.y_train.median())

    @cached_property
    def plain_line(self):
        """The MAE of least squares on all the columns."""
        known = pd.get_dummies(self.X_train, dtype=float)
        new = pd.get_dummies(self.X_test, dtype=float).reindex(columns=known.columns, fill_value=0)
        line = LinearRegression().fit(known.fillna(known.median()), self.y_train)
        return self.miss(line.predict(new.fillna(known.median())))


def with_gaps(houses, rng):
    """Blanks one value in a hundred, in every numeric column."""
    numeric = houses.select_dtypes("number")
    return houses.assign(**numeric.mask(rng.random(numeric.shape) < 0.01))


def real_sales(ames):
    """Real houses, at 1.6 times their prices."""
    rng = np.random.default_rng(0)
    ames = ames.iloc[rng.permutation(len(ames))]
    houses, prices = with_gaps(ames.drop(columns="sale_price"), rng), ames["sale_price"] * 1.6
    houses.loc[houses.index[-3:], ["neighborhood", "building_type"]] = "New_Estate", "Loft"
    train, test = slice(1500), slice(1500, None)
    return Sales(
        houses.iloc[train], prices.iloc[train], houses.iloc[test], prices.iloc[test].to_numpy()
    )


def _is_due_to_gaps(method, rows):
    """Whether the nan or inf goes away once the rows have no gaps."""
    filled = rows.fillna(rows.select_dtypes("number").median().fillna(0))
    with suppress(AssertionError):
        return bool(np.isfinite(as_array(method(filled))).all())
    return False


def predicted(model, X):
    predictions = np.atleast_1d(as_array(model.predict(X), "The model's prediction"))
    if predictions.shape not in [(len(X),), (len(X), 1)]:
        fail("The model should predict one price for each row.")
    if not np.isfinite(predictions).all():
        mistake = "gaps_reach_model" if _is_due_to_gaps(model.predict, X) else None
        fail("Some predictions are nan or inf.", mistake=mistake)
    return predictions.ravel()


def fitted(student, sales, keeps_arguments=False):
    fit = partial(assert_unchanged, student.fit_model) if keeps_arguments else student.fit_model
    model = fit(sales.X_train, sales.y_train)
    if not hasattr(model, "predict"):
        mistake = None if model is None else "not_a_model"
        fail("The result should be a fitted model, with a predict method.", mistake=mistake)
    return model


def assert_prices_each_alone(model, X, together):
    """`together` are the model's prices for all of X."""
    order = np.argsort(-X["living_area"].to_numpy(), kind="stable")
    has_gap = X.isna().any(axis="columns").to_numpy()
    # The large houses have other medians, extremes and categories than the whole table.
    for rows in (order[: len(X) // 4], np.flatnonzero(~has_gap)[:1], np.flatnonzero(has_gap)[:1]):
        apart = predicted(model, X.iloc[rows])
        if not is_close(apart, together[rows], rtol=1e-4):
            if not is_close(apart, predicted(model, X.iloc[rows]), rtol=1e-4):
                fail("The same houses get other prices each time.")
            fail("A house's price depends on the other rows.", mistake="depends_on_batch")


def assert_is_a_model(student, sales):
    model = fitted(student, sales, keeps_arguments=True)
    predictions = predicted(model, sales.X_test)
    assert_prices_each_alone(model, sales.X_test, predictions)
    _assert_within(model, predictions, sales, 0.8 * sales.baseline)


def assert_accurate(student, sales, share):
    """The limit is a share of the plain line's MAE."""
    model = fitted(student, sales)
    _assert_within(model, predicted(model, sales.X_test), sales, share * sales.plain_line)


def _assert_within(model, predictions, sales, limit):
    """Fails if the model's MAE on the test rows is above the limit, and looks for the cause."""
    miss = sales.miss(predictions)
    if miss <= limit:
        return
    assert_prices_each_alone(model, sales.X_test, predictions)
    level = np.median(predictions) / sales.y_train.median()
    if 0 < level < 1e-3:
        mistake = "not_in_dollars"
    elif not 0.8 < level < 1.25:
        mistake = "other_prices"
    else:
        share = np.mean(np.abs(predicted(model, sales.X_train) - sales.y_train)) / miss
        # In between, the two errors show neither fault.
        mistake = "memorises" if share < 1 / 3 else "too_simple" if share > 3 / 4 else None
    fail(
        "The model's error on new houses is too large.",
        detail=f"Your MAE on new houses is {miss:,.0f} dollars, and should be {limit:,.0f} at "
        f"most. The plain line's is {sales.plain_line:,.0f}, and the baseline's "
        f"{sales.baseline:,.0f}.",
        mistake=mistake,
    )


def _as_table(result):
    if not isinstance(result, pd.DataFrame):
        fail("The result should be a DataFrame.")
    return result


def assert_feature(student, houses, expected, name):
    """Judges one new column, whatever the others hold."""
    result = _as_table(student.add_features(houses))
    if name not in result:
        fail(f"The result has no column {name}.", mistake="column_missing")
    if name == "age" and len(result) == len(houses):
        years = as_array(result[name], "The column age") + houses["year_built"].to_numpy()
        if np.ptp(years) == 0 < np.ptp(houses["year_sold"].to_numpy()):
            fail("Every age is counted up to the same year.", mistake="fixed_year")
    assert_close(result[name], expected[name].to_numpy(), f"The column {name}")


def assert_features(student, houses, expected):
    result = _as_table(assert_unchanged(student.add_features, houses))
    if set(houses.columns) - set(result.columns):
        fail("Some of the original columns are missing.", mistake="loses_columns")
    if len(result) < len(houses):
        is_whole = houses.notna().all(axis="columns")
        keeps_whole_rows = is_whole.sum() <= len(result) and result.notna().all(axis=None)
        fail("Some rows are missing.", mistake="loses_rows" if keeps_whole_rows else None)
    assert_close(list(result.columns), set(expected.columns), "The list of columns")
    if result[expected.columns].isna().sum().sum() < expected.isna().sum().sum():
        fail("Some gaps have been filled.", mistake="fills_gaps")
    for name in expected.columns:
        assert_close(result[name], expected[name], f"The column {name}")


def assert_preprocesses(student, train, test, numeric, categorical):
    """Judges what the output holds, so that any order of columns and any scaling will do."""
    steps = assert_unchanged(student.make_preprocessor, numeric, categorical)
    if not (hasattr(steps, "fit") and hasattr(steps, "transform")):
        mistake = None if steps is None else "not_a_transformer"
        fail("The result should have the methods fit and transform.", mistake=mistake)
    steps.fit(train)
    unlisted = [name for name in train if name not in (*numeric, *categorical)]
    known, new = _transformed(steps, train, unlisted), _transformed(steps, test, unlisted)
    if known.shape[1] != new.shape[1]:
        fail("New rows get another number of columns.")
    if not is_close(_transformed(steps, test.tail(1), unlisted), new[-1:], scale=1):
        fail("A row comes out differently when it comes alone.")
    for name in numeric:
        _assert_has_column(known, new, train[name], test[name])
    for name in categorical:
        for level in train[name].unique():
            if not _spans(known, train[name] == level):
                fail(
                    "A line could not give each category an effect of its own.",
                    mistake="categories_lost",
                )
    allowed = 1 + len(numeric) + sum(train[name].nunique() - 1 for name in categorical)
    if np.linalg.matrix_rank(_with_ones(known), tol=1e-4) > allowed:
        others = train[unlisted].select_dtypes("number").dropna(axis="columns")
        gets_through = any(_spans(known, others[name]) for name in others)
        mistake = "other_columns" if gets_through else None
        fail("The output holds more than the listed columns.", mistake=mistake)


def _transformed(steps, rows, unlisted):
    result = steps.transform(rows)
    first_row = np.asarray(result)[0] if np.ndim(result) == 2 and not issparse(result) else ()
    if texts := {cell for cell in first_row if isinstance(cell, str)}:
        gets_through = texts & set(rows[unlisted].iloc[0])
        fail(
            "The output still holds text.",
            mistake="other_columns" if gets_through else "not_encoded",
        )
    table = as_array(result, "The output")
    if table.ndim != 2 or len(table) != len(rows):
        fail("The output should be a table with one row for each row of the input.")
    if not np.isfinite(table).all():
        mistake = "gaps_left" if _is_due_to_gaps(steps.transform, rows) else None
        fail("The output holds nan or inf.", mistake=mistake)
    return table


def _with_ones(table):
    return np.column_stack([np.ones(len(table)), table])


def _spans(table, column):
    table, column = _with_ones(table), column.to_numpy(float)
    return np.allclose(table @ np.linalg.lstsq(table, column, rcond=None)[0], column, atol=1e-4)


def _assert_has_column(known, new, train, test):
    """Some output column must follow this one, with mean 0 and spread 1 on the training rows."""
    values, output = np.concatenate([train, test]).astype(float), np.vstack([known, new])
    has_value = ~np.isnan(values)
    with np.errstate(all="ignore"):
        following = np.corrcoef(values[has_value], output[has_value].T)[0, 1:] > 1 - 1e-7
    if not following.any():
        fail("A numeric column is missing from the output.", mistake="numbers_lost")
    column = output[:, following.argmax()]
    seen = column[: len(train)]
    if abs(seen.mean()) > 0.01 or abs(seen.std() - 1) > 0.1:
        before = seen[has_value[: len(train)]]
        is_early = abs(before.mean()) < 1e-6 and abs(before.std() - 1) < 1e-6
        mistake = "scales_before_filling" if is_early else "not_standardised"
        fail("A numeric column is not standardised.", mistake=mistake)
    slope, intercept = np.polyfit(column[has_value], values[has_value], 1)
    if not is_close(slope * column + intercept, np.where(has_value, values, train.median())):
        fail("A gap is not filled with the training median.", mistake="other_filling")
