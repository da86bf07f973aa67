"""Compares a student's scikit-learn model with ours, by what it does and not how it was built."""

import contextlib
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from gradeline.judge.comparing import values
from gradeline.judge.comparing.compare import Failure, assert_close, fail, is_close

_METHODS = ("predict_proba", "predict", "transform")
_ROWS = 200
_DECIMALS = 4  # probabilities that agree this far tell no two models apart
_NO_EFFECT = {"copy", "copy_X", "memory", "n_jobs", "sparse_output", "sparse_threshold", "verbose"}
_NAMED_PARTS = {"estimators", "steps", "transformer_list", "transformers"}


def is_model(value: Any) -> bool:
    return hasattr(value, "fit") and hasattr(value, "get_params") and not isinstance(value, type)


def is_fitted(model: Any) -> bool:
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    with contextlib.suppress(NotFittedError):
        check_is_fitted(model)
        return True
    return False


def trial_rows(model: Any, variables: Iterable[Any]) -> Any:
    """Rows that a fitted model can take, or None.

    The student's code sees them, so each column is shuffled on its own: they are nobody's answer.
    """
    rng = np.random.default_rng(0)
    tables = [v for v in variables if isinstance(v, pd.DataFrame | np.ndarray) and v.ndim == 2]
    width = getattr(model, "n_features_in_", 0)
    made_up = rng.random((_ROWS, width)) * 10.0 ** rng.integers(0, 5, (_ROWS, 1))
    widest_first = sorted(tables, key=lambda table: -table.shape[1])
    trials = [trial for table in widest_first if (trial := _trial(model, table, rng))]
    trials = trials or list(filter(None, [_trial(model, made_up, rng)]))
    # Far from its data, as on rows that are not scaled, any classifier or tree says the same.
    most = max((variety for _, variety in trials), default=0)
    return next((rows for rows, variety in trials if 2 * variety > most), None)


def _trial(model: Any, table: Any, rng: np.random.Generator) -> tuple[Any, int] | None:
    """If the table suits the model: rows from it, and how many different results they give."""
    with contextlib.suppress(Exception):
        columns = [
            column.iloc[rng.integers(len(table), size=_ROWS)].reset_index(drop=True)
            for _, column in pd.DataFrame(table).items()
        ]
        rows: Any = pd.concat(columns, axis=1)
        needed = list(getattr(model, "feature_names_in_", rows.columns))
        rows = rows.dropna(subset=needed) if isinstance(table, pd.DataFrame) else rows.to_numpy()
        results = pd.DataFrame(_outputs(model, _method(model), rows, model))
        return rows, len(results.round(_DECIMALS).drop_duplicates())
    return None


def assert_same_outputs(actual: Any, expected: Any, rows: Any, what: str, rtol: float) -> None:
    method = _method(expected)
    right = _outputs(expected, method, rows, expected)
    numbers = values.numbers_in(right)
    scale = None if numbers is None else float(np.nanmedian(np.abs(numbers))) / 10 or None
    try:
        found = _outputs(actual, method, rows, expected)
    except Failure:
        fail(f"{what}.{method} fails on rows like ours. Is it fitted, and on the right columns?")
    if not is_close(found, right, rtol=rtol, scale=scale):
        fail(f"{what}.{method} gives other results than our model's. How was it fitted?")


def _method(model: Any) -> str:
    return next(name for name in _METHODS if hasattr(model, name))


def _outputs(model: Any, method: str, rows: Any, ours: Any) -> Any:
    """Each model gets the columns that it was fitted on, in its own order."""
    if isinstance(rows, pd.DataFrame):
        for one in (model, ours):
            names = list(getattr(one, "feature_names_in_", ()))
            if names and set(names) <= set(rows.columns):
                rows = rows[names]
                break
    result = getattr(model, method)(rows)
    array = values.as_ndarray(result) if values.is_sequence(result) else None
    return result if array is None else array[:, 0] if array.shape[1:] == (1,) else array


def assert_same_setup(actual: Any, expected: Any, what: str) -> None:
    """For a model that is not fitted. What a pipeline's steps are called does not count."""
    if is_model(expected):
        if not isinstance(actual, type(expected)):
            fail(f"{what} is, or holds, another kind of model or step than ours.")
        found = actual.get_params(deep=False)
        for name, setting in expected.get_params(deep=False).items():
            if name in _NAMED_PARTS:
                own, ours = ([part[1:] for part in side] for side in (found[name], setting))
                assert_same_setup(own, ours, what)
            elif name not in _NO_EFFECT:
                assert_same_setup(found[name], setting, what)
    elif hasattr(expected, "get_n_splits"):  # such as a KFold
        if not isinstance(actual, type(expected)):
            fail(f"{what} splits the rows in another way than ours.")
        for name, setting in vars(expected).items():
            assert_same_setup(getattr(actual, name), setting, what)
    elif isinstance(expected, list | tuple) and values.is_sequence(actual):
        if len(actual) != len(expected):
            fail(f"{what} has other steps or settings than ours.")
        for one, right in zip(values.items_of(actual), expected, strict=True):
            assert_same_setup(one, right, what)
    elif not callable(expected):  # a function cannot be compared
        assert_close(actual, expected, f"A setting of {what}")
