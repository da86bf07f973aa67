"""A test without points is there to help. Hidden tests compare your variables with ours."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from gradeline import assert_close, assert_unchanged, exercise, fail


def require_labels(plot):
    if not (plot.xlabel and plot.ylabel):
        fail("Both axes need a label.", mistake="no_labels")


@exercise("rain_histogram", points=2)
def test_histogram_labels(student):
    """Labels both axes."""
    require_labels(student.rain_histogram)


@exercise("rain_histogram", points=2)
def test_histogram_bins(student):
    """Uses the given bins."""
    edges = student.rain_histogram.edges
    if len(edges) != 30 or not np.allclose(edges, np.arange(0, 60, 2)):
        fail("The bins should run from 0 to 58 mm, in steps of 2.", mistake="own_bins")


@exercise("outliers")
def test_downpours(student):
    """downpours is a table with the columns of wet."""
    rows = student.downpours
    if not (isinstance(rows, pd.DataFrame) and {"date", "precipitation"} <= set(rows)):
        fail("downpours should be a table of whole rows.")


@exercise("pull", points=3)
@pytest.mark.parametrize(
    ("values", "limit", "summary", "expected"),
    [
        ([1, 3, 11], 3, np.mean, 3),
        ([40.0, 2.0, 5.0, 1.0, 30.0], 10, np.median, 3),
        ([7.0, -2.0, 4.0, 9.5], 7, lambda values: np.max(values) - np.min(values), 2.5),
    ],
)
def test_pull(student, values, limit, summary, expected):
    """Compares the summary with and without the large values."""
    assert_close(assert_unchanged(student.pull, np.array(values), limit, summary), expected)


@exercise("monthly_rain", points=2)
def test_monthly_labels(student):
    """Labels both axes."""
    require_labels(student.monthly_rain)


@exercise("gas_scatter", points=2)
def test_scatter_labels(student):
    """Labels both axes."""
    require_labels(student.gas_scatter)


@exercise("first_fit")
def test_model(student):
    """model is a linear regression."""
    if not isinstance(student.model, LinearRegression):
        fail("model should be a LinearRegression.")


@exercise("residual_points", points=0)
def test_both_signs(student):
    """Has points above and below 0."""
    if not (student.residual_points.points[:, 1] < 0).any():
        fail("No point lies below 0, but some residuals do.", mistake="not_residuals")
