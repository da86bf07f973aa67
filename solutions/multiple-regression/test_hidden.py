"""Inputs come from the course's seed and from real data. They are drawn once for the class.

Tables that are solved for weights are well conditioned, so that every sound method agrees.
"""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_squared_error
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from suite_helpers import (
    assert_same_encoding,
    assert_same_history,
    assert_same_pair,
    assert_same_scaling,
    assert_same_stop,
    descent_parts,
)

from gradeline import (
    as_array,
    as_number,
    assert_close,
    assert_unchanged,
    exercise,
    fail,
    is_close,
    unpack,
)

KINDS = ["drawn", "real"]


@pytest.fixture(scope="session")
def tables(private_rng, dataset):
    """For each kind, some (X, y)."""
    rng = private_rng("tables")

    def drawn(rows, columns):
        X = rng.normal(rng.uniform(-2, 2, columns), rng.uniform(0.5, 2, columns), (rows, columns))
        return X, X @ rng.uniform(-3, 3, columns) + rng.normal(4, 2, rows)

    weeks = dataset("home_gas.csv").sample(40, random_state=rng)
    workers = dataset("wages.csv").sample(60, random_state=rng)
    heating = np.column_stack([weeks["temperature"], weeks["insulation"] == "After"])
    careers = np.column_stack(
        [workers["age"], workers["year"] - 2000, workers["job_class"] == "Information"]
    )
    X, y = drawn(9, 1)
    return {
        "drawn": [
            drawn(17, 5),
            (rng.integers(-9, 20, (13, 3)), rng.integers(-50, 90, 13)),
            (X / 50, y / 1e5),
        ],
        "real": [(heating, weeks["gas"].to_numpy()), (careers, workers["wage"].to_numpy())],
    }


@pytest.fixture(scope="session")
def models(tables, private_rng, reference):
    """For each kind, some (X, y, w, b) with their predictions, cost and gradient."""
    rng = private_rng("models")

    def model(X, y, w=None, b=None):
        if w is None:
            w, b = rng.normal(0, 1, X.shape[1]) * y.std() / X.std(), -float(y.std())
        predictions = reference.predict(X, w, b)
        error = mean_squared_error(y, predictions)
        return (X, y, w, b), predictions, error, reference.gradient(X, y, w, b)

    found = {kind: [model(*table) for table in some] for kind, some in tables.items()}
    X, y = tables["drawn"][1]
    w = rng.integers(2, 6, 3)
    found["drawn"] += [model(X[:3], y[:3], w, 7), model(X[:1] + 0.5, y[:1], w, -3)]  # square; a row
    return found


@exercise("predict", points=2.9)
@pytest.mark.parametrize("kind", KINDS)
def test_predict(student, models, kind):
    """Works for any number of rows and features."""
    for (X, _, w, b), predictions, _, _ in models[kind]:
        assert_close(assert_unchanged(student.predict, X, w, b), predictions)


@exercise("cost", points=3.6)
@pytest.mark.parametrize("kind", KINDS)
def test_cost(student, models, kind):
    """Agrees with scikit-learn's mean squared error."""
    for model, _, error, _ in models[kind]:
        assert_close(assert_unchanged(student.cost, *model), error)


@exercise("gradient", points=5.8)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("part", ["w_gradient", "b_gradient"])
def test_gradient(student, models, kind, part):
    """Works for any number of rows and features."""
    for model, _, _, expected in models[kind]:
        result = assert_unchanged(student.gradient, *model)
        assert_same_pair(result, expected, "w_gradient", "b_gradient", only=part)


@pytest.fixture(scope="session")
def scalings(tables):
    def scaling(train, new):
        scaler = StandardScaler().fit(train)
        return (train, new), (scaler.transform(train), scaler.transform(new))

    found = {kind: [scaling(X[3:], X[:3]) for X, _ in some] for kind, some in tables.items()}
    X = tables["drawn"][0][0]
    constant = X[4:].copy()
    constant[:, [0, 3, 4]] = -6, 0, 0.11  # rounding leaves the last a spread just above 0
    sizes = np.array([1e-5, 1e6, 1, 1e-2, 1e3])
    found["edges"] = [scaling(constant, X[:4]), scaling(X[1:] * sizes, X[:1] * sizes)]
    nearly_constant = np.array([[0.0], [1], [3], [4]]) + 2**20
    found["edges"].append(scaling(nearly_constant, nearly_constant[:2] + 1))
    return found


@exercise("standardize", points=5.4)
@pytest.mark.parametrize("kind", [*KINDS, "edges"])
def test_scales_by_training_rows(student, scalings, kind):
    """Scales both tables by the training rows, also for constant columns and a single new row."""
    for arguments, expected in scalings[kind]:
        result = assert_unchanged(student.standardize, *arguments)
        assert_same_scaling(result, expected, any_divisor=True)


@exercise("standardize", points=1.1)
def test_standardize(student, scalings):
    """Agrees with scikit-learn's spread."""
    arguments, expected = scalings["drawn"][0]
    assert_same_scaling(student.standardize(*arguments), expected)


@pytest.fixture(scope="session")
def descents(tables, reference):
    """Each tolerance is well away from every change in the cost, so rounding decides nothing."""

    def run(*arguments):
        return arguments, reference.descend(*arguments)

    def edge_rate(X):
        """Above this rate, descent diverges in the end."""
        design = np.column_stack([np.ones(len(X)), X])
        return float(len(X) / np.linalg.norm(design, 2) ** 2)

    def settling(X, y, steps, max_steps):
        rate = 0.1 * edge_rate(X)
        gains = -np.diff(reference.descend(X, y, rate, 0, steps)[2])
        return run(X, y, rate, float(np.sqrt(gains[-1] * gains[-2])), max_steps)

    (X, y), whole, tiny = tables["drawn"]
    heating, gas = tables["real"][0]
    too_fast = 30 * edge_rate(X)
    rise = float(reference.descend(X, y, too_fast, 0, 1)[2][0] - np.mean(y**2))
    return {
        "converges": [
            settling(StandardScaler().fit_transform(heating), gas, 25, 60),
            settling(*whole, 5, 40),
            settling(*tiny, 6, 40),
        ],
        "runs out": [settling(X, y, 7, 6), run(*whole, edge_rate(whole[0]) / 5, 0, 1)],
        "diverges": [
            run(heating, gas, 1.02 * edge_rate(heating), 1e-9, 80),
            run(X, y, too_fast, rise * 0.7, 1),
            run(X, y / 1e4, too_fast, rise * 0.7 / 1e8, 9),
        ],
        "boundaries": [
            settling(X, y, 7, 7),  # on the last step allowed
            run(X, y, too_fast, rise * 1.3, 9),  # a rise within the tolerance
            run(X, np.zeros(len(X)), 0.1, 0, 9),  # a change of exactly the tolerance
        ],
    }


@exercise("descend", points=4.4)
@pytest.mark.parametrize("kind", ["converges", "runs out", "diverges", "boundaries"])
def test_descend(student, descents, kind):
    """Stops at the right step and for the right reason."""
    for arguments, expected in descents[kind]:
        assert_same_stop(assert_unchanged(student.descend, *arguments), expected)


@exercise("descend", points=1.6)
def test_history(student, descents):
    """Records the cost after each step, however the descent ends."""
    for kind in ("converges", "runs out", "diverges"):
        arguments, expected = descents[kind][1]
        assert_same_history(student.descend(*arguments), expected)


@exercise("descend", points=3)
def test_settings(student, descents):
    """Gets less far with a lower rate, with a looser tolerance, and with fewer steps."""
    (X, y, rate, *_), _ = descents["runs out"][0]

    def reached(*settings):
        w, b, _, _ = descent_parts(student.descend(X, y, *settings))
        return np.mean((X @ as_array(w, "w", X.shape[1:]) + as_number(b, "b") - y) ** 2)

    best = reached(rate, 0, 6)
    for settings in [(rate / 2, 0, 6), (rate, float(np.mean(y**2)), 6), (rate, 0, 3)]:
        if not best < reached(*settings):
            fail("A change of learning_rate, tolerance or max_steps does not have its effect.")


def fitted(X, y):
    fit = LinearRegression().fit(X, y)
    return fit.coef_.T, fit.intercept_


@pytest.fixture(scope="session")
def fits(tables):
    """For each kind, some (X, y) with their fit, and the same model for standardised columns."""

    def both(X, y):
        scaler = StandardScaler().fit(X)
        return (X, y), fitted(X, y), (*fitted(scaler.transform(X), y), scaler.mean_, scaler.scale_)

    return {kind: [both(*table) for table in some] for kind, some in tables.items()}


@exercise("original_units", points=5)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("part", ["raw_w", "raw_b"])
def test_original_units(student, fits, kind, part):
    """Turns scikit-learn's fit to standardised columns into its fit to the raw ones."""
    for _, expected, scaled_model in fits[kind]:
        result = assert_unchanged(student.original_units, *scaled_model)
        assert_same_pair(result, expected, "raw_w", "raw_b", only=part)


@exercise("least_squares", points=5)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("part", ["w", "b"])
def test_least_squares(student, fits, kind, part):
    """Agrees with scikit-learn."""
    for table, expected, _ in fits[kind]:
        result = assert_unchanged(student.least_squares, *table)
        assert_same_pair(result, expected, "w", "b", only=part)


@pytest.fixture(scope="session")
def redundant(tables):
    X, y = tables["real"][0]
    return np.column_stack([X, 1 - X[:, 1]]), y, LinearRegression().fit(X, y).predict(X)


@exercise("least_squares", points=1.4)
def test_redundant_columns(student, redundant):
    """Finds the lowest cost when two columns add up to a constant."""
    X, y, best_predictions = redundant
    w, b = unpack(student.least_squares(X, y), "w", "b")
    if not is_close(X @ as_array(w, "w", (3,)) + as_number(b, "b"), best_predictions):
        fail("Other weights have a lower cost.")


@pytest.fixture(scope="session")
def economy(dataset, private_rng):
    """Longley's columns at a modest size, which leaves their VIFs as they are."""
    years = dataset("longley.csv").sample(15, random_state=private_rng("economy"))
    return (years - years.mean()) / years.std() + 2


@pytest.fixture(scope="session")
def many_targets(tables, economy, private_rng):
    rng = private_rng("targets")
    (X, y), (whole, _), _ = tables["drawn"]
    pairs = {
        "drawn": [(whole, rng.integers(-30, 60, (len(whole), 4))), (X, y[:, None])],
        "real": [
            (
                economy[["gnp", "armed_forces"]].to_numpy(),
                economy[["employed", "unemployed"]].to_numpy(),
            )
        ],
    }
    return {kind: [(pair, fitted(*pair)) for pair in some] for kind, some in pairs.items()}


@exercise("least_squares_many", points=3.6)
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("part", ["W", "intercepts"])
def test_least_squares_many(student, many_targets, kind, part):
    """Agrees with scikit-learn for one, two or more targets."""
    for pair, expected in many_targets[kind]:
        result = assert_unchanged(student.least_squares_many, *pair)
        assert_same_pair(result, expected, "W", "intercepts", only=part)


@pytest.fixture(scope="session")
def encodings(dataset, private_rng):
    rng = private_rng("categories")

    def encoding(train, new):
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
        encoded = encoder.fit(np.c_[train]).transform(np.c_[new])
        return (train, new), (encoder.categories_[0][1:].tolist(), encoded[:, 1:])

    def shuffled(values):
        return rng.permutation(values).tolist()

    education = dataset("wages.csv")["education"]
    levels = shuffled(education.unique().tolist())
    cities = shuffled(dataset("sacramento.csv")["city"].tolist())
    towns = list(dict.fromkeys(cities))
    return {
        "education": [encoding(shuffled(levels * 3), shuffled(education.tolist())[:20])],
        "cities": [encoding(cities[:25] + towns[:4], shuffled(cities[25:40] + towns[-3:]))],
        "edges": [
            encoding(towns[:2], towns[:3]),  # one column
            encoding(levels, [max(levels)]),  # one row
            encoding(towns[:4], towns[4:6]),  # nothing known
            encoding(shuffled(["b", "B", "a", "10", "9"]), ["a", "A", "B", "b", "9", "10"]),
            encoding(
                ["OWN", "RENT", "RENT_FREE"], shuffled(["RENT_FREE", "RENT", "RENTED", "OWN"])
            ),
        ],
    }


@exercise("one_hot", points=6.6)
@pytest.mark.parametrize("kind", ["education", "cities", "edges"])
def test_one_hot(student, encodings, kind):
    """Agrees with scikit-learn, also for levels that train never had."""
    for lists, expected in encodings[kind]:
        assert_same_encoding(assert_unchanged(student.one_hot, *lists), expected, lists[0])


@pytest.fixture(scope="session")
def inflations(tables, economy, private_rng):
    def factor(X, column):
        others = np.delete(X, column, axis=1)
        return 1 / (1 - LinearRegression().fit(others, X[:, column]).score(others, X[:, column]))

    X = tables["drawn"][0][0]
    total = X.sum(axis=1) + private_rng("total").normal(0, 0.5, len(X))
    some = {
        "drawn": [np.column_stack([X, total]), tables["drawn"][1][0]],
        "real": [economy.drop(columns="employed").to_numpy(), tables["real"][0][0]],
    }
    return {
        kind: [(X, np.array([factor(X, column) for column in range(X.shape[1])])) for X in found]
        for kind, found in some.items()
    }


@exercise("vif", points=7.2)
@pytest.mark.parametrize("kind", KINDS)
def test_vif(student, inflations, kind):
    """Agrees with scikit-learn's fits, also when a column is nearly the sum of several."""
    for X, expected in inflations[kind]:
        assert_close(assert_unchanged(student.vif, X), expected, rtol=1e-4, scale=0)
