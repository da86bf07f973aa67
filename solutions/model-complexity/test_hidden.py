"""Inputs come from the course's seed and from real data. They are drawn once for the class.

Every x that is fitted is spread around zero, so that every sound method agrees.
"""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error
from sklearn.model_selection import KFold
from sklearn.preprocessing import PolynomialFeatures
from suite_helpers import (
    assert_same_curves,
    assert_same_power_law,
    assert_same_verdicts,
)

from gradeline import as_array, as_number, assert_close, assert_unchanged, exercise, fail

KINDS = ["drawn", "real"]


def powers(x, degree):
    return PolynomialFeatures(degree, include_bias=False).fit_transform(x[:, None])


def fitted(x, y, degree):
    """scikit-learn's polynomial, as its coefficients and a function that predicts."""
    fit = LinearRegression().fit(powers(x, degree), y)
    return np.append(fit.intercept_, fit.coef_), lambda where: fit.predict(powers(where, degree))


@pytest.fixture(scope="session")
def houses(dataset, private_rng):
    table = dataset("ames.csv").query("800 <= living_area <= 2400")
    return table.sample(47, random_state=private_rng("houses"))


@pytest.fixture(scope="session")
def turnips(dataset, private_rng):
    return dataset("turnips.csv").sample(52, random_state=private_rng("turnips"))


def noisy_polynomial(rng, rows, degree):
    x = rng.permutation(np.linspace(-2, 2, rows)) + rng.uniform(0, 0.1, rows)
    coefficients = rng.uniform(1, 3, degree + 1) * rng.choice([-1, 1], degree + 1)
    return x, np.polyval(coefficients, x) + rng.normal(0, 0.7, rows)


@pytest.fixture(scope="session")
def curves(private_rng, houses, turnips):
    """For each kind, some (x, y, degree)."""
    rng = private_rng("curves")
    x, y = noisy_polynomial(rng, 14, 2)
    return {
        "drawn": [
            (*noisy_polynomial(rng, 23, 4), 5),
            (rng.permutation(17) - 8, rng.integers(-60, 90, 17), 2),
            (x / 10, y / 1e5, 1),
        ],
        "real": [
            ((houses["living_area"].to_numpy() - 1500) / 500, houses["sale_price"].to_numpy(), 3),
            (turnips["density"].to_numpy() / 10 - 1, turnips["log_yield"].to_numpy(), 2),
        ],
    }


@pytest.fixture(scope="session")
def for_each_curve(curves):
    return lambda make: {kind: [make(*curve) for curve in some] for kind, some in curves.items()}


@pytest.fixture(scope="session")
def tables(for_each_curve, houses):
    found = for_each_curve(lambda x, _, degree: (x, degree))
    found["drawn"].append((found["drawn"][0][0][:1], 4))
    found["real"].append((houses["living_area"].to_numpy()[:9], 7))
    return {kind: [(case, powers(*case)) for case in some] for kind, some in found.items()}


@exercise("polynomial_features", points=4.8)
@pytest.mark.parametrize("kind", KINDS)
def test_polynomial_features(student, tables, kind):
    """Agrees with scikit-learn, also for one row and for high powers of whole numbers."""
    for case, expected in tables[kind]:
        result = assert_unchanged(student.polynomial_features, *case)
        assert_close(result, expected, scale=0)  # or the last column would dwarf the first


@pytest.fixture(scope="session")
def fits(for_each_curve):
    def fit(x, y, degree):
        coefficients, predict = fitted(x, y, degree)
        elsewhere = x[:7] * 2
        return (x, y, degree), coefficients, elsewhere, predict(elsewhere)

    found = for_each_curve(fit)
    x, y, _ = found["drawn"][1][0]
    ends = [x.argmin(), x.argmax(), np.abs(x).argmin()]
    found["drawn"].append(fit(x[ends], y[ends] + 0.5, 2))  # just enough rows
    return found


@exercise("fit_polynomial", points=5)
def test_weights(student, fits):
    """Finds the weights of the powers, wherever it puts them and the constant."""
    case, coefficients, _, _ = fits["drawn"][0]
    result = student.fit_polynomial(*case)
    parts = result if isinstance(result, tuple | list) else [result]
    found = np.concatenate(
        [as_array(part).ravel() if np.ndim(part) else [as_number(part)] for part in parts]
    )
    if not np.isclose(found[:, None], coefficients[1:], atol=1e-6, rtol=1e-4).any(axis=0).all():
        fail("The weights are not those of least squares.")


@exercise("fit_polynomial", points=2.2)
@pytest.mark.parametrize("kind", KINDS)
def test_fit_polynomial(student, fits, kind):
    """Agrees with scikit-learn for any degree."""
    for case, coefficients, _, _ in fits[kind]:
        assert_close(assert_unchanged(student.fit_polynomial, *case), coefficients)


@pytest.fixture(scope="session")
def evaluations(fits, houses):
    found = {kind: [(x, c, values) for _, c, x, values in some] for kind, some in fits.items()}
    areas, coefficients = houses["living_area"].to_numpy()[:9], 1e-3 ** np.arange(8)
    found["real"].append((areas, coefficients, 1 + powers(areas, 7) @ coefficients[1:]))
    return found


@exercise("predict_polynomial", points=4)
@pytest.mark.parametrize("kind", KINDS)
def test_predict_polynomial(student, evaluations, kind):
    """Agrees with scikit-learn's predictions, also beyond the data and for large whole numbers."""
    for x, coefficients, predictions in evaluations[kind]:
        assert_close(assert_unchanged(student.predict_polynomial, x, coefficients), predictions)


@pytest.fixture(scope="session")
def power_laws(private_rng, houses, turnips):
    def law(x, y):
        (log_a, k), _ = fitted(np.log(x), np.log(y), 1)
        return (x, y), (np.exp(log_a), k)

    rng = private_rng("power laws")
    x = rng.uniform(0.01, 3, 12)
    return {
        "drawn": [
            law(x, x ** -rng.uniform(1, 2) * rng.lognormal(-8, 0.4, 12)),
            law(rng.permutation(30)[:9] + 1, rng.integers(1, 500, 9)),
        ],
        "real": [
            law(houses["living_area"].to_numpy(), houses["sale_price"].to_numpy()),
            law(turnips["density"].to_numpy(), np.exp(turnips["log_yield"].to_numpy())),
        ],
    }


@exercise("fit_power_law", points=7.2)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("part", ["a", "k"])
def test_fit_power_law(student, power_laws, kind, part):
    """Agrees with scikit-learn's line through the logarithms, rising or falling."""
    for case, expected in power_laws[kind]:
        assert_same_power_law(assert_unchanged(student.fit_power_law, *case), expected, only=part)


@pytest.fixture(scope="session")
def validations(for_each_curve):
    def validation(x, y, degree):
        degrees = [degree, *range(1, degree, 2)]
        cut = len(x) * 3 // 4
        parts = (x[:cut], y[:cut]), (x[cut:], y[cut:])
        models = [fitted(*parts[0], each)[1] for each in degrees]
        errors = [[root_mean_squared_error(ys, model(xs)) for model in models] for xs, ys in parts]
        return (*parts[0], *parts[1], degrees), errors

    return for_each_curve(validation)


@exercise("error_curves", points=8)
@pytest.mark.parametrize(
    ("kind", "part"), [("drawn", "train_errors"), ("drawn", "valid_errors"), ("real", None)]
)
def test_error_curves(student, validations, kind, part):
    """Agrees with scikit-learn, for degrees in any order."""
    for case, expected in validations[kind]:
        assert_same_curves(assert_unchanged(student.error_curves, *case), expected, only=part)


@exercise("diagnose", points=5)
@pytest.mark.parametrize(
    "shares",
    [
        [(1.3, 1.4), (0.2, 3), (0.7, 0.9), (1.2, 9), (0.1, 0.8), (0.9, 0.4), (1.5, 0.8)],
        [(1, 1), (1, 1.0001), (1.0001, 1), (0.5, 1), (0, 2), (0.9999, 1.0001)],
    ],
)
def test_diagnose(student, reference, rng, shares):
    """Is right at any scale, and at the acceptable error itself."""
    limits = (10 ** rng.uniform(-3, 5, len(shares))).tolist()
    cases = [
        (train * limit, valid * limit, limit)
        for (train, valid), limit in zip(shares, limits, strict=True)
    ]
    assert_same_verdicts(student.diagnose, cases, [reference.diagnose(*case) for case in cases])


@pytest.fixture(scope="session")
def cross_validations(curves):
    def scored(x, y, degree, folds):
        errors = [
            root_mean_squared_error(y[held], fitted(x[rest], y[rest], degree)[1](x[held]))
            for rest, held in KFold(folds).split(x)
        ]
        return (x, y, degree, folds), np.mean(errors)

    wiggly, whole, (x, y, _) = curves["drawn"]
    return {
        "drawn": [scored(*wiggly, 5), scored(*whole, 3)],
        "real": [scored(*curve, 4) for curve in curves["real"]],
        "edges": [scored(x, y, 1, 2), scored(x[:5], y[:5], 1, 5)],
    }


@pytest.fixture(scope="session")
def even_folds(curves):
    """Rows that divide evenly, and each usual way to make one number of the folds' misses."""
    x, y = (values[:20] for values in curves["drawn"][0][:2])
    misses = np.array(
        [fitted(x[rest], y[rest], 2)[1](x[held]) - y[held] for rest, held in KFold(4).split(x)]
    )
    squares = np.mean(misses**2, axis=1)
    roots = np.sqrt(squares)
    summaries = roots.mean(), roots.sum(), squares.mean(), squares.mean() ** 0.5, abs(misses).mean()
    return (x, y, 2, 4), summaries


@exercise("cross_validation_error", points=6)
def test_holds_out_each_fold(student, even_folds):
    """Predicts each of four equal folds from the other rows, however it sums up the misses."""
    case, summaries = even_folds
    if not np.isclose(abs(as_number(student.cross_validation_error(*case))), summaries).any():
        fail("The result does not come from the misses on the held-out folds.")


@exercise("cross_validation_error", points=3)
@pytest.mark.parametrize("kind", [*KINDS, "edges"])
def test_cross_validation_error(student, cross_validations, kind):
    """Agrees with scikit-learn's folds, from two folds to one for each row."""
    for case, expected in cross_validations[kind]:
        assert_close(assert_unchanged(student.cross_validation_error, *case), expected)


@pytest.fixture(scope="session")
def choices(private_rng, curves, reference):
    rng = private_rng("choices")

    def choice(*case):
        return case, reference.choose_degree(*case)

    def decided_by_folds():
        """The same rows twice, with another winner for each number of folds."""
        while True:
            x, y = noisy_polynomial(rng, 16, 2)
            pair = [choice(x, y, [3, 1], folds) for folds in (2, 4)]
            if pair[0][1] != pair[1][1]:
                return pair

    return {
        "drawn": [
            choice(*noisy_polynomial(rng, 21, 4), [2, 4, 1], 3),
            choice(*noisy_polynomial(rng, 19, 3), [1, 2, 3], 4),
            choice(*noisy_polynomial(rng, 12, 1), [4], 3),
        ],
        "folds": decided_by_folds(),
        "real": [
            choice(*curves["real"][0][:2], [4, 1, 3], 3),
            choice(*curves["real"][1][:2], [1, 3, 2], 4),
        ],
    }


@exercise("choose_degree", points=2)
@pytest.mark.parametrize("kind", KINDS)
def test_choose_degree(student, choices, kind):
    """Finds the best of any list of degrees."""
    for case, expected in choices[kind]:
        assert_close(assert_unchanged(student.choose_degree, *case), expected)


@exercise("choose_degree", points=3.4)
def test_follows_folds(student, choices):
    """Uses the number of folds that it is given."""
    for case, expected in choices["folds"]:
        assert_close(student.choose_degree(*case), expected)


@pytest.fixture(scope="session")
def shifts(for_each_curve, curves, private_rng):
    rng = private_rng("shifts")

    def shift(x, y, degree, row=None):
        row = int(rng.integers(len(x))) if row is None else row
        amount = float(y.std() * rng.uniform(2, 5) * rng.choice([-1, 1]))
        spoiled = y + amount * (np.arange(len(y)) == row)
        change = fitted(x, spoiled, degree)[1](x) - fitted(x, y, degree)[1](x)
        return (x, y, degree, row, amount), change

    found = for_each_curve(shift)
    x, y, degree = curves["drawn"][1]
    found["drawn"] += [shift(x, y, degree, 0), shift(x, y, degree, len(x) - 1)]
    return found


@exercise("outlier_shift", points=5.8)
@pytest.mark.parametrize("kind", KINDS)
def test_outlier_shift(student, shifts, kind):
    """Agrees with two fits by scikit-learn, for any row and amount."""
    for case, expected in shifts[kind]:
        assert_close(assert_unchanged(student.outlier_shift, *case), expected)
