"""The checks that students can run. Inputs are small enough to follow by hand."""

import numpy as np
import pytest
from suite_helpers import APARTMENTS, assert_same_effect, assert_same_line

from gradeline import as_number, assert_close, assert_unchanged, exercise, fail, is_close, unpack

# x, y. A rising cloud, a falling one of whole numbers, and a small one. Their row counts and
# spreads differ, so that no two mistakes give the same numbers.
CLOUDS = [
    (np.array([1.0, 2.0, 4.0, 5.0, 9.0]), np.array([3.0, 8.0, 6.5, 15.0, 14.0])),
    (np.array([-3, 0, 2, 9, 4, 1, 6]), np.array([14, 5, 9, -7, 2, -6, 3])),
    (np.array([0.03, -0.01, 0.08]), np.array([0.011, 0.052, 0.074])),
]
# x, y, m, b. None is the best line, and the second is worse than the mean.
LINES = [(*CLOUDS[0], 2.0, 1.5), (*CLOUDS[1], 0.75, -1.25), (*CLOUDS[2], 0.6, 0.02)]
OUTLIERS = [(*CLOUDS[0], 12.0, 1.0), (*CLOUDS[1], 7.5, 30.25), (*CLOUDS[2], -0.05, 0.2)]


def assert_sums_hold(ratio, mirrored):
    """A ratio that is only rounded down to 0 is not 0 for the mirrored cloud too."""

    def is_lost(ratio):
        return isinstance(ratio, float) and (abs(ratio) > 1e9 or abs(ratio) < 1e-12)

    if is_lost(ratio) and is_lost(mirrored()):
        fail("One of your sums is 0, but for rounding.", mistake="deviations_cancel")


@exercise("correlation", points=6)
@pytest.mark.parametrize("cloud", CLOUDS)
def test_correlation(student, reference, cloud):
    """Says how closely the points follow a rising or a falling line."""
    result = assert_unchanged(student.correlation, *cloud)
    assert_sums_hold(result, lambda: student.correlation(cloud[0], -cloud[1]))
    assert_close(result, reference.correlation(*cloud))


@exercise("slope_from_correlation", points=3)
@pytest.mark.parametrize("numbers", [(0.8, 3.0, 7.0), (-0.35, 9, 2), (0.6, 0.07, 0.004)])
def test_slope_from_correlation(student, reference, numbers):
    """Turns a correlation into a slope."""
    expected = reference.slope_from_correlation(*numbers)
    assert_close(student.slope_from_correlation(*numbers), expected)


@exercise("rent_line", points=2)
def test_rent_line(student):
    """Passes close to the four apartments, and shows no common slip."""

    def is_near(line):  # no closer check, since these files must not hold the answer
        return np.allclose(np.polyval(line, APARTMENTS[0]), APARTMENTS[1], atol=0.15)

    m, b = unpack(student.rent_line, "m", "b", what="rent_line")
    m, b = line = np.array([as_number(m, "m"), as_number(b, "b")])
    own_b = APARTMENTS[1].mean() - m * APARTMENTS[0].mean()
    if 0 < m < 0.01 and m == round(m, 5) and min(abs(b - own_b), abs(b - round(own_b, 2))) < 6e-4:
        fail("b was worked out from an m with fewer than six decimals.", mistake="rounded_early")
    if np.allclose(np.polyval(line, APARTMENTS[0][::3]), APARTMENTS[1][::3]):
        fail("Your line meets two apartments exactly.", mistake="joins_the_ends")
    if is_near(line) and b == round(b, 2):
        fail("b has too few digits to be within 1%.", mistake="too_few_digits")
    if not is_near(line):
        repairs = {
            "wrong_order": line[::-1],
            "in_dollars": line / 1000,
            "other_size_unit": (m / 1000, b),
            "x_from_y": (1 / m, -b / m) if m else line,
            "misses_the_means": (m, own_b),
        }
        tilt = "wrong_tilt" if np.isclose(b, own_b, rtol=0.02) else None
        mistake = next((name for name, other in repairs.items() if is_near(other)), tilt)
        fail("Your line does not pass close to the four apartments.", mistake=mistake)


@exercise("fit_line", points=7.5)
@pytest.mark.parametrize("cloud", [*CLOUDS[:2], (CLOUDS[2][0] * 1e5, CLOUDS[2][1])])  # a tiny slope
def test_fit_line(student, reference, cloud):
    """Gives the slope and the intercept of the least squares line."""
    result = assert_unchanged(student.fit_line, *cloud)
    m, expected = unpack(result, "m", "b")[0], reference.fit_line(*cloud)
    assert_sums_hold(m, lambda: unpack(student.fit_line(cloud[0], -cloud[1]), "m", "b")[0])
    roundings = {round(expected[0], digits) for digits in range(9)} - {0}
    if isinstance(m, float) and m in roundings and not is_close(m, expected[0]):
        fail("m is rounded.", mistake="rounded")
    assert_same_line(result, expected, *cloud)


@exercise("residuals", points=3.6)
@pytest.mark.parametrize("line", LINES)
def test_residuals(student, reference, line):
    """Says how far each point is above the given line."""
    assert_close(assert_unchanged(student.residuals, *line), reference.residuals(*line))


@exercise("residual_sum_of_squares", points=3.6)
@pytest.mark.parametrize("line", LINES)
def test_residual_sum_of_squares(student, reference, line):
    """Is the total of the squared residuals."""
    result = assert_unchanged(student.residual_sum_of_squares, *line)
    assert_close(result, reference.residual_sum_of_squares(*line))


@exercise("r_squared", points=6)
@pytest.mark.parametrize(
    "pair",
    [
        (CLOUDS[0][1], np.array([3.5, 5.5, 9.5, 11.5, 19.5])),
        (CLOUDS[1][1], np.array([-3, -1, 0, 5, 2, 0, 4])),
        (CLOUDS[2][1], np.array([0.02, 0.04, 0.058])),
    ],
)
def test_r_squared(student, reference, pair):
    """Compares any predictions, good or bad, with predicting the mean."""
    assert_close(assert_unchanged(student.r_squared, *pair), reference.r_squared(*pair))


@exercise("outlier_effect", points=6)
@pytest.mark.parametrize("case", OUTLIERS)
def test_outlier_effect(student, reference, case):
    """Says how one extra point changes the slope and the intercept."""
    result = assert_unchanged(student.outlier_effect, *case)
    assert_same_effect(result, reference.outlier_effect(*case), *case[:2])
