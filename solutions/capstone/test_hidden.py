"""Inputs come from the course's seed: real sales, and a synthetic town for the model."""

import numpy as np
import pytest
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error
from sklearn.model_selection import LeaveOneGroupOut, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor
from suite_helpers import assert_accurate, assert_features, assert_preprocesses, fitted
from town import draw_town

from gradeline import assert_close, assert_unchanged, exercise


@pytest.fixture(scope="session")
def houses(dataset, private_rng):
    return dataset("ames.csv").sample(90, random_state=private_rng("houses"))


@pytest.fixture(scope="session")
def patchy(houses, private_rng):
    """A tenth of each column is blank."""
    rng = private_rng("patchy")
    columns = ["living_area", "basement_area", "year_built", "year_sold"]
    blanked = {name: houses[name].mask(rng.permutation(len(houses)) % 10 == 0) for name in columns}
    return houses.assign(**blanked)[[*columns, "neighborhood", "building_type", "lot_area"]]


@exercise("baseline_mae", points=5)
@pytest.mark.parametrize(("rows", "scale"), [(60, 1), (89, -1e-7)])
def test_baseline_mae(student, houses, rows, scale):
    """Agrees with scikit-learn's median baseline."""
    prices = houses["sale_price"] * scale
    train, test = prices.iloc[:rows], prices.iloc[rows:] + scale
    guesses = DummyRegressor(strategy="median").fit(train, train).predict(test)
    expected = mean_absolute_error(test, guesses)
    assert_close(assert_unchanged(student.baseline_mae, train, test), expected)


@exercise("add_features", points=6)
@pytest.mark.parametrize("has_gaps", [False, True])
def test_add_features(student, reference, houses, patchy, has_gaps):
    """Works on real houses, with and without gaps."""
    table = patchy if has_gaps else houses[patchy.columns].head(7)
    assert_features(student, table, reference.add_features(table))


@exercise("make_preprocessor", points=6)
def test_preprocesses_houses(student, patchy):
    """Prepares real houses with gaps and new categories."""
    table = patchy.drop(columns=["basement_area", "year_sold"])
    train, test = table.head(70), table.tail(20).assign(building_type="Houseboat")
    numeric, categorical = ["year_built", "living_area"], ["neighborhood", "building_type"]
    assert_preprocesses(student, train, test, numeric, categorical)


@exercise("make_preprocessor", points=4)
def test_one_kind_of_column(student, patchy):
    """Works when one of the lists is empty."""
    train, test = patchy.head(70), patchy.tail(20)
    assert_preprocesses(student, train, test, ["basement_area"], [])
    assert_preprocesses(student, train, test, [], ["neighborhood"])


@pytest.fixture(scope="session")
def contests(houses, private_rng):
    rng = private_rng("contests")

    def case(model, columns, folds):
        X, y = houses[columns], houses["sale_price"]
        scores = cross_val_score(
            model, X, y, groups=folds, cv=LeaveOneGroupOut(), scoring="neg_mean_absolute_error"
        )
        return model, X, y, folds, -scores.mean()

    by_name = make_column_transformer(("passthrough", ["living_area"]))
    return [
        case(
            make_pipeline(by_name, LinearRegression()),
            ["neighborhood", "living_area"],
            rng.permutation([1] * 60 + [0] * 30),
        ),
        case(
            DecisionTreeRegressor(max_depth=2, random_state=0),
            ["living_area"],
            rng.permutation([3] * 50 + [700] * 30 + [8] * 9 + [4]),
        ),
    ]


@exercise("cross_validated_mae", points=9)
@pytest.mark.parametrize("case", range(2))
def test_cross_validated_mae(student, contests, case):
    """Agrees with scikit-learn's cross-validation, for any model and any folds."""
    *arguments, expected = contests[case]
    assert_close(assert_unchanged(student.cross_validated_mae, *arguments), expected)


@pytest.fixture(scope="session")
def town(dataset, private_rng):
    return draw_town(dataset("ames.csv"), private_rng("graded town"))


@pytest.fixture(scope="session")
def limit(town, reference):
    """The MAE that closes a share of the gap between the baseline and the reference."""
    ours = town.miss(reference.fit_model(town.X_train, town.y_train).predict(town.X_test))
    assert ours < town.baseline / 2, "a weak reference would make every target easy"
    return lambda share: town.baseline - share * (town.baseline - ours)


@exercise("fit_model", points=6)
def test_learns_something(student, town, limit):
    """Closes 30% of the gap to our model, on synthetic houses."""
    assert_accurate(fitted(student, town), town, limit(0.3))


@exercise("fit_model", points=7)
def test_learns_most(student, town, limit):
    """Closes 60% of the gap to our model, on synthetic houses."""
    assert_accurate(fitted(student, town), town, limit(0.6))


@exercise("fit_model", points=8)
def test_rivals_ours(student, town, limit):
    """Closes 80% of the gap to our model, on synthetic houses."""
    assert_accurate(fitted(student, town), town, limit(0.8))


@pytest.fixture(scope="session")
def breakdowns(houses):
    def case(y_true, y_pred, groups):
        errors = {g: mean_absolute_error(y_true[groups == g], y_pred[groups == g]) for g in groups}
        return y_true, y_pred, groups, errors

    prices, guesses = houses["sale_price"].to_numpy(), houses["living_area"].to_numpy() * 117
    return [
        case(prices, guesses, houses["neighborhood"].to_numpy(object)),
        case(prices / 1e9 - 2e-4, guesses / 1e9 - 2e-4, np.full(len(prices), "all", object)),
    ]


@exercise("error_by_group", points=6)
@pytest.mark.parametrize("case", range(2))
def test_error_by_group(student, breakdowns, case):
    """Agrees with scikit-learn's MAE, for many groups and for one."""
    *arguments, expected = breakdowns[case]
    assert_close(assert_unchanged(student.error_by_group, *arguments), expected)
