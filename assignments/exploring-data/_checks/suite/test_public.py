"""A test without points is there to help. Hidden tests compare your variables with ours.

The tests here mostly know what some wrong answers look like, so passing them proves little.
"""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from gradeline import as_array, as_number, assert_close, assert_unchanged, exercise, fail, is_close

DAYS, WEEKS = 1461, 56


def rule_out(symptom, **signs):
    """Fails with the first mistake whose sign is there."""
    for mistake, is_there in signs.items():
        if is_there:
            fail(symptom, mistake=mistake)


def is_about(number, *wrong_values):
    return any(is_close(number, value, rtol=1e-4) for value in wrong_values)


def rain_in(rows, name):
    symptom = f"{name} should be a table of whole rows."
    is_table = isinstance(rows, pd.DataFrame)
    is_column = isinstance(rows, pd.Series | np.ndarray)
    rule_out(
        symptom,
        only_a_mask=is_column and rows.dtype == bool,
        only_a_column=is_column or (is_table and not {"date", "precipitation"} <= set(rows)),
    )
    if not is_table:
        fail(symptom)
    return rows["precipitation"]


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


@exercise("pull", points=3)
@pytest.mark.parametrize(
    ("values", "limit", "summary", "expected"),
    [
        ([1, 3, 11], 3, np.mean, 3),
        ([40.0, 2.0, 5.0, 1.0, 30.0], 10, np.median, 3),
        ([7.0, -2.0, 4.0, 9.5], 7, lambda values: np.max(values) - np.min(values), 2.5),
        ([0.0, 2.0, 30.0, 0.0, 9.0], 5, lambda values: np.mean(values == 0), 2 / 5 - 2 / 3),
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


@exercise("wet_days")
def test_wet_days(student):
    """wet holds whole rows of wet days, and wet_share is their share."""
    rain, share = rain_in(student.wet, "wet"), as_number(student.wet_share, "wet_share")
    rule_out(
        "wet has the wrong rows.", keeps_dry_days=not (rain > 0).all(), no_drizzle=rain.min() > 0.4
    )
    rule_out(
        "wet_share does not fit wet.",
        percent=np.isclose(share, 100 * len(rain) / DAYS, rtol=0.02),
        dry_share=is_about(1 - share, len(rain) / DAYS),
        other_whole=is_about(share * (DAYS - len(rain)), len(rain)),
        rounded=any(share == round(len(rain) / DAYS, digits) for digits in range(1, 5)),
        not_a_share=not is_about(share, len(rain) / DAYS),
    )


@exercise("rain_histogram", points=0)
def test_histogram_counts(student):
    """Counts days, but not all of them."""
    total = np.sum(student.rain_histogram.bars)
    rule_out("The bars are wrong.", histogram_of_all_days=total == DAYS, density=0 < total < 1.01)


@exercise("typical_day")
def test_typical_day(student):
    """Both numbers could be those of wet days."""
    mean = as_number(student.mean_rain, "mean_rain")
    median = as_number(student.median_rain, "median_rain")
    rule_out(
        "One of the two numbers is wrong.",
        typical_of_all_days=median == 0 or is_about(mean, 3.02943),
        same_summary=mean == median,
        names_exchanged=mean == round(mean, 1) and median != round(median, 3),
        rounded=mean == round(mean, 3),
        not_the_median=not 1 < median < 10,
    )


@exercise("outliers")
def test_outliers(student):
    """downpours holds whole rows from above the fence."""
    fence = as_number(student.upper_fence, "upper_fence")
    rule_out(
        "upper_fence is wrong.",
        fence_of_all_days=is_about(fence, 7),
        fence_from_the_median=is_about(fence, 15.95, 19.2543, 13.45, 12.15),
        by_deviations=is_about(fence, 20.160, 24.511, 33.215),
        lower_fence=fence < 0,
        other_reach=is_about(fence, 17.5, 22.2, 23.5, 88.29, 14.10, 33.70),
        shares_for_percentages=0 <= fence < 1,
    )
    rain = rain_in(student.downpours, "downpours")
    rule_out("downpours has the wrong rows.", inside_the_fence=(rain < fence).any())


@exercise("pulls")
def test_pulls(student):
    """Both numbers could be pulls on the wet days."""
    mean = as_number(student.mean_pull, "mean_pull")
    median = as_number(student.median_pull, "median_pull")
    rule_out(
        "One of the two numbers is wrong.",
        nothing_left=np.isnan(mean) or np.isnan(median),
        pulls_of_all_days=median == 0 or is_about(mean, 0.863847),
        same_summary=mean == median,
        other_limit=is_about(mean, 4.00199),
        names_exchanged=abs(mean) < abs(median),
    )


@exercise("correlations")
def test_correlations(student):
    """Has a signed correlation for each feature, and for nothing else."""
    found = student.correlations
    rule_out("correlations should be a Series.", whole_matrix=isinstance(found, pd.DataFrame))
    labels = list(found.keys()) if isinstance(found, pd.Series | dict) else [None]
    rule_out("correlations is wrong.", no_names=not all(isinstance(name, str) for name in labels))
    found = pd.Series(found)
    values = as_array(found, "correlations")
    rule_out(
        "correlations is wrong.",
        lists_target="precipitation" in found,
        other_columns=set(labels) != {"temp_max", "temp_min", "wind", "month"},
        correlations_of_wet_days=is_about(found.get("wind"), 0.277405),
        by_ranks=is_about(found.get("wind"), 0.331487),
        beyond_one=(abs(values) > 1).any(),
        without_signs=(values >= 0).all(),
    )


@exercise("monthly_rain", points=0)
def test_monthly_bars(student):
    """Has one bar for each month, as high as a day's rain could be."""
    bars = student.monthly_rain.bars
    if not len(bars):
        fail("The plot has no bars.", mistake="no_bars")
    rule_out(
        "The bars are wrong.",
        bar_for_each_day=len(bars) > 100,
        monthly_counts=(bars % 1 == 0).all(),
        monthly_totals=bars.max() > 60,
        monthly_of_wet_days=is_about(bars.sum(), 80.7438),
        other_groups=len(bars) != 12,
        other_heights=not is_about(bars.sum(), 36.3975),
        months_out_of_order=not is_about(bars[0], 3.75806),
    )


@exercise("gas_scatter", points=0)
def test_scatter_points(student, dataset):
    """Has a point for each week, with no amount of gas below 0."""
    plot = student.gas_scatter
    rule_out(
        "The points are wrong.",
        joined_points=not len(plot.points) and any(len(line) > 2 for line in plot.lines),
        weeks_missing=len(plot.points) != WEEKS,
        swapped_axes=(plot.points[:, 1] < 0).any() and (plot.points[:, 0] > 0).all(),
    )
    columns = np.sort(dataset("home_gas.csv")[["temperature", "gas"]], axis=0)
    is_other = not is_close(np.sort(plot.points, axis=0), columns)
    rule_out("The points are wrong.", other_columns=is_other)


@exercise("first_fit")
def test_first_fit(student, dataset):
    """model is a line for all the weeks, and residuals has one signed miss for each."""
    model, weeks = student.model, dataset("home_gas.csv")
    if not isinstance(model, LinearRegression):
        fail("model should be a LinearRegression.")
    rule_out("model has not been fitted.", never_fitted=not hasattr(model, "coef_"))
    slopes, intercept = as_array(model.coef_).ravel(), as_number(model.intercept_)
    rule_out("model should have one feature.", other_features=len(slopes) > 1)
    temperature, gas = weeks["temperature"].mean(), weeks["gas"].mean()
    rule_out(  # a least squares line passes through the point of means
        "model is another line.",
        target_for_feature=is_about(intercept + slopes[0] * gas, temperature),
        some_weeks=not is_about(intercept + slopes[0] * temperature, gas),
    )
    misses = as_array(student.residuals, "residuals")
    rule_out("residuals should be flat.", every_pair=misses.shape == (WEEKS, WEEKS))
    if misses.shape == (WEEKS,):
        rule_out(
            "residuals has wrong values.",
            only_predictions=is_about(misses.mean(), gas),
            absolute_residuals=0 <= misses.min() < 0.5,
            other_difference=abs(misses.mean()) > 0.01,
            predicted_minus_observed=abs(misses.mean()) < 1e-6 and misses @ weeks["gas"] < 0,
        )


@exercise("residual_points", points=0)
def test_residual_points(student, dataset):
    """Has a point for each week, at its temperature, and some lie below 0."""
    plot, temperatures = student.residual_points, np.sort(dataset("home_gas.csv")["temperature"])
    across, up = np.sort(plot.points, axis=0).T
    rule_out(
        "The plot should have one point for each week.",
        joined_points=not len(up) and any(len(line) > 2 for line in plot.lines),
        weeks_missing=len(up) != WEEKS,
    )
    rule_out(
        "The points are wrong.",
        swapped_axes=is_close(up, temperatures),
        not_temperatures=not is_close(across, temperatures),
        not_residuals=(up >= 0).all(),
    )


@exercise("second_fit")
def test_second_fit(student):
    """better_model has both features, and saving is positive."""
    model, saving = student.better_model, as_number(student.saving, "saving")
    if not isinstance(model, LinearRegression):
        fail("better_model should be a LinearRegression.")
    rule_out("better_model has not been fitted.", never_fitted=not hasattr(model, "coef_"))
    weights = as_array(model.coef_).ravel()
    rule_out("better_model has the wrong features.", other_features=len(weights) != 2)
    names = list(getattr(model, "feature_names_in_", ()))
    per_degree = weights[names.index("temperature") if "temperature" in names else 0]
    rule_out(
        "saving is wrong.",
        other_coefficient=is_about(abs(saving), abs(per_degree), as_number(model.intercept_)),
        difference_of_means=is_about(abs(saving), 1.26667),
        negative_saving=saving < 0,
        other_unit=saving > 100,
        rounded=0 < saving == round(saving, 4),
    )
