"""The checks that students can run. Inputs are small enough to follow by hand."""

import numpy as np
import pytest
from suite_helpers import (
    assert_same_curves,
    assert_same_power_law,
    assert_same_verdicts,
)

from gradeline import assert_close, assert_unchanged, exercise, fail, is_close

# x, y: near a parabola, near a cubic in whole numbers, and near a line. None is sorted, and the
# row counts differ, so that no two mistakes give the same numbers.
CURVES = [
    (
        np.array([0.5, -1.0, 2.0, 1.0, -2.0, 1.5, 0.0, -0.5, 2.5, -1.5]),
        np.array([1.0, 4.5, 4.0, 2.5, 9.0, 1.5, 2.0, 2.0, 7.5, 5.0]),
    ),
    (
        np.array([1, -3, 4, 0, -1, 3, -4, 2, -2, 3, -3]),
        np.array([-5, -4, 33, 3, 9, 5, -29, -7, 12, 1, 0]),
    ),
    (
        np.array([0.3, 0.9, -0.4, 0.1, -0.8, 0.6, -0.1, -0.6]),
        np.array([0.09, 0.13, -0.02, 0.01, -0.05, 0.07, 0.04, -0.07]),
    ),
]


@exercise("polynomial_features", points=3.2)
@pytest.mark.parametrize(
    "case",
    [
        (np.array([0.5, -3.0, 4.0, 1.5]), 3),
        (np.array([5, 0, -2]), 2),
        (np.array([0.3, 7.0]), 1),
        (np.array([1500, 2400]), 6),
    ],
)
def test_polynomial_features(student, reference, case):
    """Has a column for each power, from 1 up to the degree."""
    result = assert_unchanged(student.polynomial_features, *case)
    assert_close(result, reference.polynomial_features(*case))


@exercise("fit_polynomial", points=4.8)
@pytest.mark.parametrize("case", [(*CURVES[0], 2), (*CURVES[1], 3), (*CURVES[2], 1)])
def test_fit_polynomial(student, reference, case):
    """Gives the least squares coefficients, from the constant upwards."""
    result = assert_unchanged(student.fit_polynomial, *case)
    if hasattr(result, "predict"):
        fail("The result should be an array of numbers.", mistake="returns_the_model")
    assert_close(result, reference.fit_polynomial(*case))


@exercise("predict_polynomial", points=3)
@pytest.mark.parametrize(
    "case",
    [
        (np.array([0.5, -3.0, 4.0, 1.5]), np.array([2.0, -1.0, 0.5])),
        (np.array([5, 0, -2]), np.array([-1.5, 0.3, 2.0, 0.3])),
        (np.array([0.3, 7.0, -1.0]), np.array([4, 3])),
        (np.array([1500, 2400]), np.array([1.0, 0.5, 0, 0, 0, 0, 2e-16])),
    ],
)
def test_predict_polynomial(student, reference, case):
    """Gives the polynomial's value for each x."""
    result = assert_unchanged(student.predict_polynomial, *case)
    assert_close(result, reference.predict_polynomial(*case))


@exercise("fit_power_law", points=4.8)
@pytest.mark.parametrize(
    "case",
    [
        (np.array([1.0, 9.0, 2.0, 5.0]), np.array([3.0, 10.0, 5.0, 6.5])),
        (np.array([2, 3, 5, 8, 13]), np.array([40, 31, 12, 9, 3])),
        (np.array([0.2, 0.7, 0.4]), np.array([0.01, 0.3, 0.05])),
    ],
)
def test_fit_power_law(student, reference, case):
    """Fits a line to the logarithms, and turns it back into a and k."""
    result = assert_unchanged(student.fit_power_law, *case)
    assert_same_power_law(result, reference.fit_power_law(*case))


@exercise("error_curves", points=6)
@pytest.mark.parametrize(
    ("curve", "degrees"), [(CURVES[0], [1, 2, 3]), (CURVES[1], [4, 2]), (CURVES[2], [2])]
)
def test_error_curves(student, reference, curve, degrees):
    """Scores each fit on the rows that it learned from, and on the others."""
    x, y = curve
    case = x[:-3], y[:-3], x[-3:], y[-3:], degrees
    assert_same_curves(assert_unchanged(student.error_curves, *case), reference.error_curves(*case))


@exercise("diagnose", points=3)
def test_diagnose(student, reference):
    """Tells underfitting, overfitting and a good fit apart."""
    cases = [(7.5, 8.0, 6), (1.5, 9.0, 6), (2.0, 5.5, 6), (6.5, 5.0, 6), (6, 8, 6), (5, 6, 6)]
    cases += [(4.0, 7.0, 6), (1.0, 1.5, 6), (9.0, 20.0, 6), (3.0, 2.0, 6)]
    assert_same_verdicts(student.diagnose, cases, [reference.diagnose(*case) for case in cases])


@exercise("cross_validation_error", points=6)
@pytest.mark.parametrize("case", [(*CURVES[0], 2, 5), (*CURVES[1], 3, 3), (*CURVES[0], 1, 4)])
def test_cross_validation_error(student, reference, case):
    """Is the mean RMSE of the folds, each predicted from the other rows."""
    result = assert_unchanged(student.cross_validation_error, *case)
    expected = reference.cross_validation_error(*case)
    if isinstance(result, float) and not is_close(result, expected):
        again = student.cross_validation_error(*case)
        if not is_close(again, result):
            fail("The same call gives another error each time.", mistake="shuffled")
    assert_close(result, expected)


@exercise("choose_degree", points=2.4)
@pytest.mark.parametrize(
    "case",
    [(*CURVES[0], [1, 2, 3, 4], 5), (*CURVES[1], [5, 1, 2, 3], 4), (*CURVES[2], [3, 1, 4], 4)],
)
def test_choose_degree(student, reference, case):
    """Gives the degree with the lowest cross-validation error."""
    result = assert_unchanged(student.choose_degree, *case)
    if isinstance(result, int | float) and result not in case[2]:
        fail("The result is not one of the degrees.", mistake="not_a_degree")
    assert_close(result, reference.choose_degree(*case))


@exercise("choose_degree", points=1.2)
def test_follows_folds(student, reference):
    """Uses the number of folds that it is given."""
    for folds in (3, 4):
        case = *CURVES[1], [4, 3], folds
        assert_close(student.choose_degree(*case), reference.choose_degree(*case))


@exercise("outlier_shift", points=4.2)
@pytest.mark.parametrize(
    "case", [(*CURVES[0], 2, 4, 10.0), (*CURVES[1], 3, 1, -7.5), (*CURVES[2], 1, 1, 0.4)]
)
def test_outlier_shift(student, reference, case):
    """Says how far one wrong value moves each prediction."""
    assert_close(assert_unchanged(student.outlier_shift, *case), reference.outlier_shift(*case))
