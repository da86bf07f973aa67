"""Checks that the public and the hidden suite share."""

from collections import Counter
from contextlib import contextmanager

import numpy as np
import pandas as pd

from gradeline import as_array, assert_close, assert_unchanged, fail, is_close, unpack

EXACT = 2e-7  # lets float32 through, but not a million that is off by one
COLUMNS = """
    week_ending average_price small_units large_units extra_large_units bagged_units log_units
    revenue previous_units
"""


@contextmanager
def showing(**tables):
    """Adds small tables to the message of a public failure, so that it can be followed by hand."""
    try:
        yield
    except AssertionError as failure:
        shown = (f"{name} is:\n{table.to_string()}" for name, table in tables.items())
        failure.args = ("\n".join([str(failure), *shown]),)
        raise


def assert_cleaned(student, data, keys, target, expected):
    result = assert_unchanged(student.clean_table, data, keys, target)
    if isinstance(result, pd.DataFrame) and set(result.columns) < set(data.columns):
        fail("Some columns are missing.", mistake="loses_columns")
    if isinstance(result, pd.DataFrame) and list(result.columns) == list(data.columns):
        if result[target].isna().any():
            fail("The target still has gaps.", mistake="keeps_missing_targets")
        if len(result) != len(expected):
            fail(
                f"Too {'many' if len(result) > len(expected) else 'few'} rows are kept.",
                detail=f"{len(expected)} rows should be kept, not {len(result)}.",
            )
        targets = result[target].tolist(), expected[target].tolist()
        if targets[0] != targets[1] and Counter(targets[0]) == Counter(targets[1]):
            fail("The rows are not in their original order.", mistake="reorders")
        gaps = [table.isna().to_numpy().sum() for table in (result, expected)]
        if targets[0] == targets[1] and 0 < gaps[0] < gaps[1]:
            fail("Some gaps in other columns are filled.", mistake="merges_repeats")
    assert_close(result, expected)


def assert_same_marks(result, expected):
    marks = as_array(result, "The result")
    if marks.shape != expected.shape and marks.ndim == 1:
        mistake = "not_a_mask" if len(marks) < len(expected) else None
        fail("There should be one True or False for each value.", mistake=mistake)
    marks = as_array(result, "The result", expected.shape)
    if (marks != expected).any():
        fail(
            "The wrong values are marked.",
            detail=f"The outliers are at the positions {np.flatnonzero(expected).tolist()}, "
            f"counting from 0, but you mark {np.flatnonzero(marks).tolist()}.",
            mistake="crossed_fences" if marks.sum() - np.sum(expected) > len(marks) / 2 else None,
        )


def as_names(result, target):
    if isinstance(result, set | frozenset):
        result = sorted(result, key=str)
    is_flat = pd.api.types.is_list_like(result) and not isinstance(result, dict | pd.DataFrame)
    if not (is_flat and all(isinstance(name, str) for name in result)):
        mistake = "not_names" if _holds_decimals(result) else None
        fail("The result should be a list of column names.", mistake=mistake)
    if target in list(result):
        fail("The target is in the list.", mistake="lists_target")
    return list(result)


def _holds_decimals(result):
    if isinstance(result, dict):
        result = list(result.values())
    if isinstance(result, np.ndarray | pd.Series | pd.Index | pd.DataFrame):
        result = np.asarray(result).ravel().tolist()
    if isinstance(result, list | tuple):
        return any(map(_holds_decimals, result))
    return isinstance(result, float)


def assert_known_columns(names):
    if unknown := sorted(set(names) - set(COLUMNS.split())):
        fail("A name is not in the table.", detail=f"{unknown[0]!r} is not in the table.")


def assert_ranked(student, data, target, expected):
    result = assert_unchanged(student.rank_features, data, target)
    if isinstance(result, set | frozenset):
        fail("A set has no order. The result should be a list.")
    names = as_names(result, target)
    if names != expected:
        mistake = _fault_in_ranking(names, expected, data)
        fail("The ranking is wrong.", detail=f"The ranking should be {expected}.", mistake=mistake)


def _fault_in_ranking(names, expected, data):
    if set(names) & set(data.select_dtypes(exclude="number")):
        return "text_column"
    constant = {name for name in expected if data[name].nunique() == 1}
    if sorted(names) == sorted(expected):

        def is_in_order(left_out):
            return [n for n in names if n not in left_out] == [
                n for n in expected if n not in left_out
            ]

        with_gaps = set(data.columns[data.isna().any()])
        if is_in_order(constant | with_gaps) and not is_in_order(constant):
            return "spoiled_by_gaps"
        if constant and names[-1] not in constant:
            return "constant_misplaced"
    types = {data[name].dtype for name in set(expected) - set(names)}
    is_by_type = len(types) == 1 and not types & {
        data[name].dtype for name in names if name in data
    }
    return "decimals_only" if is_by_type and set(expected) - set(names) - constant else None


def assert_leaks(student, data, target, threshold, expected):
    result = assert_unchanged(student.find_leaks, data, target, threshold)
    names = as_names(result, target)
    if len(expected) > 1 and not names:
        fail("The list is empty.", mistake="finds_nothing")
    assert_close(names, set(expected))


def assert_split(student, data, date_column, periods, expected_test):
    """`data` has a column `row`, which tells the rows apart."""
    result = assert_unchanged(student.split_by_time, data, date_column, periods)
    train, test = unpack(result, "train", "test")
    for part in (train, test):
        if not isinstance(part, pd.DataFrame):
            fail("train and test should be DataFrames.")
        if sorted(map(str, part.columns)) != sorted(data.columns):
            fail("Both tables should have the columns of data.", mistake="other_columns")
    early, late = set(train["row"]), set(test["row"])
    if early & late:
        shared = data.loc[data["row"].isin(early & late), date_column]
        fail("Some rows are in both tables.", mistake="in_both" if shared.nunique() == 1 else None)
    if len(train) + len(test) < len(data):
        fail("Some rows are in neither table.", mistake="rows_lost")
    if late != set(expected_test["row"]):
        fail(
            "The wrong rows are held out.",
            detail=f"In test, the column row should hold {sorted(expected_test['row'])}, not "
            f"{sorted(late)}.",
            mistake=_fault_in_time(train[date_column], test[date_column], periods),
        )
    together = pd.concat([train, test]).sort_values("row")
    for column, values in data.sort_values("row").items():
        if not np.array_equal(together[column].dropna(), values.dropna()):
            fail("The rows should keep their values.")


def _fault_in_time(early, late, periods):
    if early.empty or late.empty:
        return None
    if late.max() < early.min():
        return "future_first" if min(early.nunique(), late.nunique()) > 1 else None
    if late.min() < early.max():
        return "ignores_dates"
    return "counts_rows" if len(late) == periods else "wrong_cutoff"


def assert_prepared(student, train, test, expected, any_divisor=False):
    """With `any_divisor`, a standard deviation that divides by n - 1 will do too."""
    result = _prepared(assert_unchanged(student.prepare, train, test), train, test)
    wanted = [table.to_numpy() for table in expected]
    for factor in (1, np.sqrt(1 - 1 / len(train))) if any_divisor else (1,):
        if is_close(np.vstack(result), factor * np.vstack(wanted), scale=1):
            return
    # First, since a table that is filled or scaled from its own few rows can hold nan too.
    _look_for_leaks(student, train, test, result)
    is_bad, is_flat = ~np.isfinite(np.vstack(result)), (train.nunique() == 1).to_numpy()
    if is_bad.any():
        only_flat = not is_bad[:, ~is_flat].any()
        only_gaps = not (is_bad & pd.concat([train, test]).notna().to_numpy())[:, ~is_flat].any()
        mistake = "zero_spread" if only_flat else "gaps_left" if only_gaps else None
        fail("The result holds nan or inf.", mistake=mistake)
    if (np.abs(result[1][:, is_flat]) > 1e12).any():
        fail("A column that never changes has become huge.", mistake="tiny_spread")
    is_off = ~np.isclose(np.vstack(result), np.vstack(wanted), atol=1e-4).all(axis=0)
    if is_off.any() and not is_off[~is_flat].any():
        fail("A column that never changes is wrong.", mistake="constant_column")
    for name, got, right in zip(("train", "test"), result, wanted, strict=True):
        assert_close(got, right, name, scale=1)


def _prepared(result, train, test):
    parts = unpack(result, "train", "test")
    if [np.shape(part) for part in parts] == [test.shape, train.shape] != [train.shape, test.shape]:
        fail("The tables are in the wrong order.", mistake="wrong_order")
    for part, table in zip(parts, (train, test), strict=True):
        if np.shape(part) == table.dropna().shape != table.shape:
            fail("Some rows are missing.", mistake="drops_rows")
    return as_array(parts[0], "train", train.shape), as_array(parts[1], "test", test.shape)


def _look_for_leaks(student, train, test, result):
    """Adds extreme test rows. Nothing else may change."""
    extreme = pd.DataFrame([train.max() * 9 + 50] * len(train))
    more = pd.concat([test, extreme], ignore_index=True)
    new_train, new_test = _prepared(student.prepare(train, more), train, more)
    if not is_close(new_train, result[0], scale=1):
        fail("Adding test rows changes your training table.", mistake="learns_from_test")
    if not is_close(new_test[: len(test)], result[1], scale=1):
        fail("Adding test rows changes the other test rows.", mistake="refits_on_test")
