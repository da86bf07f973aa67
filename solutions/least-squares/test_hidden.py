"""Inputs come from the course's seed and from real rents. They are drawn once for the class."""

from itertools import chain

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error, r2_score
from suite_helpers import APARTMENTS, assert_same_effect, assert_same_line

from gradeline import assert_close, assert_unchanged, exercise, unpack

KINDS = ["drawn", "extreme sizes", "real", "edges"]


def best_line(x, y):
    fit = LinearRegression().fit(x[:, None], y)
    return np.array([fit.coef_[0], fit.intercept_])


@pytest.fixture(scope="session")
def clouds(private_rng, dataset):
    """For each kind, some (x, y)."""
    rng = private_rng("clouds")

    def cloud(rows, slope, x_size=1, y_size=1):
        x = rng.normal(3, 2, rows)
        return x * x_size, (slope * x + rng.normal(5, 3, rows)) * y_size

    towns = dataset("rents.csv").sample(50, random_state=rng)
    quartet = dataset("anscombe.csv")
    lever = quartet[quartet["series"] == "IV"]
    steps = rng.permutation(20)[:6] - 4
    around = np.arange(-3, 4)
    return {
        "drawn": [cloud(11, -2), (rng.permutation(60)[:13] - 20, rng.permutation(300)[:13] - 90)],
        "extreme sizes": [cloud(9, 2, 1e-5, 1e-6), cloud(8, -1, 1e4, 1e7)],
        "real": [
            (towns["average_income"].to_numpy(float), towns["rent"].to_numpy()),
            (lever["x"].to_numpy(), lever["y"].to_numpy()),
        ],
        "edges": [
            (np.array([1.0, 4.0]) + rng.random(2), np.array([9.0, 2.0]) + rng.random(2)),
            (steps, steps * int(rng.integers(2, 9))),  # exactly on a line through the origin
            (around + int(rng.integers(1, 9)), around**2),  # related, but not correlated
        ],
    }


@pytest.fixture(scope="session")
def for_each_cloud(clouds):
    return lambda make: {kind: [make(*cloud) for cloud in some] for kind, some in clouds.items()}


@pytest.fixture(scope="session")
def fits(for_each_cloud):
    return for_each_cloud(lambda x, y: (x, y, np.corrcoef(x, y)[0, 1], best_line(x, y)))


@exercise("correlation", points=8)
@pytest.mark.parametrize("kind", KINDS)
def test_correlation(student, fits, kind):
    """Agrees with NumPy for any sign, scale, type and length."""
    for x, y, r, _ in fits[kind]:
        assert_close(assert_unchanged(student.correlation, x, y), r, scale=0.1)


@exercise("slope_from_correlation", points=4)
@pytest.mark.parametrize("kinds", [KINDS[:2], KINDS[2:]])
def test_slope_from_correlation(student, fits, kinds):
    """Gives scikit-learn's slope."""
    for x, y, r, (m, _) in fits[kinds[0]] + fits[kinds[1]]:
        result = student.slope_from_correlation(float(r), float(x.std()), float(y.std()))
        assert_close(result, m, scale=y.std() / x.std() / 100)


@pytest.fixture(scope="session")
def exact_line():
    return best_line(*APARTMENTS)


@exercise("rent_line", points=6)
@pytest.mark.parametrize("part", [0, 1])
def test_rent_line(student, exact_line, part):
    """Is within 1% of scikit-learn's slope and intercept."""
    line = unpack(student.rent_line, "m", "b", what="rent_line")
    assert_close(line[part], exact_line[part], "mb"[part], rtol=0.01)


@exercise("fit_line", points=10.5)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("part", ["m", "b"])
def test_fit_line(student, fits, kind, part):
    """Agrees with scikit-learn for any sign, scale, type and length."""
    for x, y, _, line in fits[kind]:
        assert_same_line(assert_unchanged(student.fit_line, x, y), line, x, y, only=part)


@pytest.fixture(scope="session")
def lines(for_each_cloud, private_rng):
    """The best line and a poor one, with scikit-learn's scores for their predictions."""
    rng = private_rng("lines")

    def scored(x, y, m, b):
        y_pred = m * x + b
        return (x, y, m, b), y_pred, mean_squared_error(y, y_pred) * len(y), r2_score(y, y_pred)

    def both(x, y):
        m, b = best_line(x, y).tolist()
        poor = m * rng.uniform(-1, 0.5), b + float(y.std()) * rng.uniform(1, 2)
        return scored(x, y, m, b), scored(x, y, *poor)

    found = {kind: list(chain(*pairs)) for kind, pairs in for_each_cloud(both).items()}
    x = rng.permutation(9)
    found["edges"] += [scored(x, x**2, 3, -7), scored(x, x**2, 0, float(np.mean(x**2)))]
    return found


@exercise("residuals", points=5.4)
@pytest.mark.parametrize("kind", KINDS)
def test_residuals(student, lines, kind):
    """Works for the best line, whose residuals add up to zero, and for any other."""
    for line, y_pred, _, _ in lines[kind]:
        y = line[1]
        result = assert_unchanged(student.residuals, *line)
        assert_close(result, y - y_pred, scale=np.abs(y).max() / 10)


@exercise("residual_sum_of_squares", points=5.4)
@pytest.mark.parametrize("kind", KINDS)
def test_residual_sum_of_squares(student, lines, kind):
    """Agrees with scikit-learn's squared errors."""
    for line, _, total, _ in lines[kind]:
        result = assert_unchanged(student.residual_sum_of_squares, *line)
        assert_close(result, total, scale=np.var(line[1]) / 100)


@exercise("r_squared", points=9)
@pytest.mark.parametrize("kind", KINDS)
def test_r_squared(student, lines, kind):
    """Agrees with scikit-learn, from perfect predictions to ones that are worse than the mean."""
    for line, y_pred, _, score in lines[kind]:
        assert_close(assert_unchanged(student.r_squared, line[1], y_pred), score, scale=0.1)


@pytest.fixture(scope="session")
def outliers(for_each_cloud, private_rng):
    rng = private_rng("outliers")

    def case(x, y, new_x, new_y):
        change = best_line(np.append(x, new_x), np.append(y, new_y)) - best_line(x, y)
        return (x, y, float(new_x), float(new_y)), change

    def far_off(x, y):
        far_x, far_y = rng.uniform(1, 3, 2) * rng.choice([-1, 1], 2)
        return case(x, y, x.mean() + far_x * x.std(), y.mean() + 3 * far_y * y.std())

    found = for_each_cloud(far_off)
    x, y = found["drawn"][0][0][:2]
    found["edges"] += [case(x, y, x.mean(), y.max()), case(x, y, x[2], y[2])]
    return found


@exercise("outlier_effect", points=9)
@pytest.mark.parametrize("kinds", [KINDS[:2], KINDS[2:]])
@pytest.mark.parametrize("part", ["slope_change", "intercept_change"])
def test_outlier_effect(student, outliers, kinds, part):
    """Agrees with two fits by scikit-learn, wherever the point lies."""
    for arguments, change in outliers[kinds[0]] + outliers[kinds[1]]:
        result = assert_unchanged(student.outlier_effect, *arguments)
        assert_same_effect(result, change, *arguments[:2], only=part)
