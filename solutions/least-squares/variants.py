"""Right answers that differ from the reference. Each must keep full marks."""

import math
import statistics
from collections import namedtuple

import numpy as np
import pandas as pd
import solution

from gradeline import variant

Line = namedtuple("Line", ["m", "b"])


@variant("correlation")
def from_standard_scores(x, y):
    return np.mean((x - x.mean()) / x.std() * (y - y.mean()) / y.std())


@variant("correlation")
def from_raw_sums(x, y):
    n = len(x)
    spreads = (n * sum(x * x) - sum(x) ** 2) * (n * sum(y * y) - sum(y) ** 2)
    return (n * sum(x * y) - sum(x) * sum(y)) / math.sqrt(spreads)


@variant("correlation")
def with_pandas(x, y):
    return np.float32(pd.Series(x).corr(pd.Series(y)))


@variant("slope_from_correlation")
def in_an_array(r, x_spread, y_spread):
    return np.array([r / (x_spread / y_spread)])


@variant("rent_line")
def with_six_decimals():
    return [0.001507, 2.25 - 0.001507 * 1325]


@variant("rent_line")
def with_three_digits():
    return np.array([0.00151, 0.253])


@variant("fit_line")
def from_means(x, y):
    m = (np.mean(x * y) - x.mean() * y.mean()) / (np.mean(x * x) - x.mean() ** 2)
    return Line(m, np.mean(y - m * x))


@variant("fit_line")
def from_correlation(x, y):
    m = solution.slope_from_correlation(solution.correlation(x, y), x.std(ddof=1), y.std(ddof=1))
    return [m, y.mean() - m * x.mean()]


@variant("fit_line")
def with_polyfit(x, y):
    return np.polyfit(x, y, 1)


@variant("fit_line")
def by_normal_equations(x, y):
    design = np.column_stack([x, np.ones(len(x))])
    return np.linalg.inv(design.T @ design) @ design.T @ y


@variant("fit_line")
def without_numpy(x, y):
    return statistics.linear_regression(x.tolist(), y.tolist())


@variant("residuals")
def as_list(x, y, m, b):
    return [truth - m * value - b for value, truth in zip(x, y, strict=True)]


@variant("residuals")
def as_series(x, y, m, b):
    return pd.Series(y - np.polyval([m, b], x), index=range(len(x), 0, -1))


@variant("residual_sum_of_squares")
def row_by_row(x, y, m, b):
    total = 0
    for row in range(x.shape[0]):
        total += pow(m * x[row] + b - y[row], 2)
    print("RSS:", total)
    return total


@variant("residual_sum_of_squares")
def as_matrix(x, y, m, b):
    misses = np.asmatrix(solution.residuals(x, y, m, b))
    return misses * misses.T


@variant("r_squared")
def from_means_of_squares(y_true, y_pred):
    return 1 - np.mean(np.square(y_pred - y_true)) / np.var(y_true)


@variant("r_squared")
def from_two_lines(y_true, y_pred):
    left = solution.residual_sum_of_squares(y_pred, y_true, 1, 0)
    total = solution.residual_sum_of_squares(y_pred, y_true, 0, y_true.mean())
    return (total - left) / total


@variant("outlier_effect")
def point_in_front(x, y, new_x, new_y):
    return np.polyfit([new_x, *x], [new_y, *y], 1) - np.polyfit(x, y, 1)


@variant("outlier_effect")
def without_a_second_fit(x, y, new_x, new_y):
    m, b = solution.fit_line(x, y)
    miss, offset = new_y - m * new_x - b, new_x - x.mean()
    share = 1 / (len(x) + 1)
    tilt = offset * miss / (np.sum((x - x.mean()) ** 2) / (1 - share) + offset**2)
    return tilt, share * miss - tilt * (x.mean() + share * offset)
