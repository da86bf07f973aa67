"""Variables and choices without tests are compared with the solution's."""

import numpy as np
import pandas as pd
import pytest

from gradeline import assert_close, assert_points, assert_unchanged, exercise, fail


@exercise("rain_histogram")
def test_histogram(student, reference):
    """Counts the wet days in each bin."""
    plot = student.rain_histogram
    # Bins of the student's own have cost their points in the public test.
    bins = reference.bins if len(plot.bars) == len(reference.bins) - 1 else max(len(plot.bars), 1)
    assert_close(plot.bars, np.histogram(reference.wet["precipitation"], bins)[0], "The bar chart")


@exercise("outliers")
def test_fence(student, reference):
    """upper_fence has the right value."""
    assert_close(student.upper_fence, reference.upper_fence, "upper_fence")


@exercise("outliers")
def test_downpours(student, reference):
    """downpours has the right rows, in any order."""
    found, right = (
        rows.sort_values("date").reset_index(drop=True)
        for rows in (student.downpours, reference.downpours)
    )
    assert_close(found, right, "downpours")


@exercise("pull")
@pytest.mark.parametrize("summary", [np.mean, np.sum, lambda values: -np.quantile(values, 0.9)])
def test_pull(student, reference, rng, summary):
    """Works for any values and any summary."""
    values = rng.exponential(5, 41) - 2
    limit = np.sort(values)[30]
    found = assert_unchanged(student.pull, values, limit, summary)
    assert_close(found, reference.pull(values, limit, summary))


@exercise("correlations")
def test_correlations(student, reference):
    """Has each feature's correlation under its name."""
    found = student.correlations
    if not isinstance(found, pd.Series | dict):
        fail("correlations should be a Series.")
    assert_close(dict(found), dict(reference.correlations), "correlations")


@exercise("monthly_rain")
def test_monthly_rain(student, reference):
    """Shows the mean rain of each month."""
    assert_close(student.monthly_rain.bars, reference.monthly_rain.bars, "The bar chart")


@exercise("gas_scatter")
def test_gas_scatter(student, reference):
    """Shows each week's gas against its temperature."""
    assert_points(student.gas_scatter, reference.house["temperature"], reference.house["gas"])


@exercise("residual_points")
def test_residual_points(student, reference):
    """Shows each week's residual against its temperature."""
    assert_points(student.residual_points, reference.house["temperature"], reference.residuals)
