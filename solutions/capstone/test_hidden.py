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
from suite_helpers import (
    AMES_SHARE,
    NEW_COLUMNS,
    assert_accurate,
    assert_feature,
    assert_features,
    assert_is_a_model,
    assert_preprocesses,
    real_sales,
)
from town import draw_town

from gradeline import as_number, assert_close, assert_unchanged, exercise, is_close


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


@exercise("add_features", points=4.5)
@pytest.mark.parametrize("name", NEW_COLUMNS)
def test_new_column(student, reference, houses, name):
    """Works out age, total_area and log_area for real houses."""
    table = houses[["living_area", "basement_area", "year_built", "year_sold"]].head(7)
    assert_feature(student, table, reference.add_features(table), name)


@exercise("add_features", points=1.5)
def test_add_features(student, reference, patchy):
    """Keeps every row, column and gap of real houses."""
    assert_features(student, patchy, reference.add_features(patchy))


@exercise("make_preprocessor", points=4)
def test_preprocesses_houses(student, patchy):
    """Prepares real houses with gaps and new categories."""
    table = patchy.drop(columns=["basement_area", "year_sold"])
    train, test = table.head(70), table.tail(20).assign(building_type="Houseboat")
    numeric, categorical = ["year_built", "living_area"], ["neighborhood", "building_type"]
    assert_preprocesses(student, train, test, numeric, categorical)


@exercise("make_preprocessor", points=3)
def test_numbers_alone(student, houses):
    """Standardises when there are no categories."""
    table = houses[["lot_area", "bedrooms"]]
    assert_preprocesses(student, table.head(70), table.tail(20), ["bedrooms", "lot_area"], [])


@exercise("make_preprocessor", points=3)
def test_categories_alone(student, houses):
    """Encodes categories, also ones that are written as numbers."""
    table = houses[["neighborhood", "year_sold"]]
    assert_preprocesses(student, table, table.tail(20), [], ["neighborhood", "year_sold"])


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
        case(LinearRegression(), ["living_area"], rng.permutation([0, 1, 2] * 30)),
    ]


@exercise("cross_validated_mae", points=6)
def test_equal_folds(student, contests):
    """Scores three equal folds, each by a fit to the others, whatever its sign or divisor."""
    *arguments, expected = contests[2]
    size = abs(as_number(student.cross_validated_mae(*arguments)))
    if not is_close(size, 3 * expected):
        assert_close(size, expected)


@exercise("cross_validated_mae", points=3)
@pytest.mark.parametrize("case", range(2))
def test_cross_validated_mae(student, contests, case):
    """Agrees with scikit-learn's cross-validation, for any model and any folds."""
    *arguments, expected = contests[case]
    assert_close(student.cross_validated_mae(*arguments), expected)


@pytest.fixture(scope="session")
def town(dataset, private_rng):
    return draw_town(dataset("ames.csv"), private_rng("graded town"))


@pytest.fixture(scope="session")
def sales(dataset):
    return real_sales(dataset("ames.csv"))


@exercise("fit_model", points=6)
def test_beats_baseline(student, town):
    """Misses by at most 80% of the baseline's MAE, and prices each synthetic house on its own."""
    assert_is_a_model(student, town)


@exercise("fit_model", points=7)
def test_nears_the_line(student, town):
    """Misses by at most 110% of the plain line's MAE, on synthetic houses."""
    assert_accurate(student, town, 1.1)


@exercise("fit_model", points=8)
def test_beats_the_line(student, town, sales):
    """Misses by at most 90% of the plain line's MAE on synthetic houses, and 95% in Ames."""
    assert_accurate(student, town, 0.9)
    # Models rank differently in each town, so no share there is as strict as this for all of them.
    assert_accurate(student, sales, AMES_SHARE)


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
