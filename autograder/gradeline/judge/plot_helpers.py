"""Helpers for the tests of plots."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from gradeline.judge.comparing.compare import RTOL, Floats, as_array, fail
from gradeline.judge.remote import Remote
from gradeline.protocol.messages import Call
from gradeline.worker.plot import plot_made_by


def drawn_by(function: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """Calls the student's function, or the reference's, and returns the plot that it draws."""
    if not isinstance(function, Remote):
        return plot_made_by(function, *args, **kwargs)
    call = Call(None, function._name, args, kwargs, through=plot_made_by)
    plot = function._performer.perform(function._label, call)
    if not plot.panels:
        fail("Your code draws nothing.")
    return plot


def assert_points(plot: Any, x: Any, y: Any, *, rtol: float = RTOL) -> None:
    """Fails unless the plot's markers stand at these places, in any order. Gaps are left out."""
    expected = np.column_stack([_positions(x), _positions(y)])
    expected = expected[np.isfinite(expected).all(axis=1)]
    found = as_array(plot.points, "The plot's points").reshape(-1, 2)
    if len(found) != len(expected):
        detail = f"The plot should have {len(expected)} points, but has {len(found)}."
        fail("The plot has the wrong number of points.", detail=detail)
    if not _are_same_points(found, expected, rtol):
        is_swapped = _are_same_points(found[:, ::-1], expected, rtol)
        fail("The plot's axes are swapped." if is_swapped else "The plot shows other points.")


def _positions(column: Any) -> Floats:
    """Matplotlib puts a date at its number of days since 1970."""
    series: Any = pd.Series(np.ravel(column))
    if series.dtype.kind == "M":
        series = (series - pd.Timestamp(0)) / pd.Timedelta(days=1)
    return as_array(series)


def _are_same_points(found: Floats, expected: Floats, rtol: float) -> bool:
    """Sorted by x and then y, where values of x that differ only by rounding count as one."""
    allowed = rtol * np.ptp(expected, axis=0) + 1e-12 * np.abs(expected).max(0) if len(found) else 0

    def in_order(points: Floats) -> Floats:
        points = points[np.argsort(points[:, 0])]
        ordered: Floats = points[np.lexsort((points[:, 1], groups))]
        return ordered

    steps = np.diff(np.sort(expected[:, 0]), prepend=-np.inf)
    groups = np.cumsum(steps > np.ravel(allowed)[0])
    return bool((np.abs(in_order(found) - in_order(expected)) <= allowed).all())
