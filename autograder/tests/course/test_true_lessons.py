"""What the lessons say is true: their worked examples, and their claims about their data."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split

from gradeline import assert_close
from gradeline.course.assignment import kit, load_assignment
from gradeline.judge.key import with_key
from gradeline.judge.suite import Suite

nan = np.nan
POINTS, GUESSES = ([1, 2, 3], [2, 5, 4]), ([10, 20, 30], [11, 18, 36])
SALARIES = [6, 8, 2, 12], [130, 118, 90, 145]
TABLE, TARGETS, WEIGHTS = [[1, 2], [3, 0], [2, 4]], [4, 13, 2], [2, -1]
PARABOLA = [0, 1, 2, 3], [5, 4, 7, 14]

# The function, its arguments and the result that the statement gives.
EXAMPLES = {
    "linear-regression": [
        ("predict", ([1200], 100, 50_000), [170_000]),
        ("cost", (*POINTS, 2, 0), 1.667),
        ("gradient_step", (*POINTS, 2, 0, 0.1), (1.733, -0.0667)),
        ("gradient_descent", (*POINTS, 0.1, 1), (1.6, 0.733, [1.2])),
        ("mae", GUESSES, 3),
        ("mse", GUESSES, 13.67),
        ("rmse", GUESSES, 3.70),
    ],
    "least-squares": [
        ("correlation", SALARIES, 0.904),
        ("slope_from_correlation", (0.5, 4, 24), 3),
        ("fit_line", SALARIES, (5.058, 85.35)),
        ("residuals", (*SALARIES, 5, 85), [15, -7, -5, 0]),
        ("residual_sum_of_squares", (*SALARIES, 5, 85), 299),
        ("residual_sum_of_squares", (*SALARIES, 5.058, 85.35), 296.6),
        ("r_squared", (SALARIES[1], [115, 125, 95, 145]), 0.816),
        ("outlier_effect", ([1, 2, 3], [2, 4, 6], 4, 3), (-1.5, 2.5)),
    ],
    "multiple-regression": [
        ("predict", (TABLE, WEIGHTS, 5), [5, 11, 5]),
        ("cost", (TABLE, TARGETS, WEIGHTS, 5), 4.667),
        ("gradient", (TABLE, TARGETS, WEIGHTS, 5), ([0.667, 9.333], 1.333)),
        ("standardize", ([[1, 7], [5, 7]], [[9, 10]]), ([[-1, 0], [1, 0]], [[3, 3]])),
        (
            "descend",
            ([[1], [-1]], [6, -2], 0.25, 1, 9),
            ([3.5], 1.75, [5, 1.25, 0.3125], "converged"),
        ),
        ("descend", ([[1], [-1]], [6, -2], 1.5, 1, 9), ([12], 6, [80], "diverged")),
        ("original_units", ([6], 10, [4], [2]), ([3], -2)),
        ("least_squares", ([[0, 0], [1, 0], [0, 1], [1, 1]], [1, 3, 4, 8]), ([3, 4], 0.5)),
        ("least_squares_many", ([[0], [1], [2]], [[1, 10], [3, 7], [5, 4]]), ([[2, -3]], [1, 10])),
        (
            "one_hot",
            (["Galt", "Davis", "Folsom", "Galt"], ["Galt", "Davis", "Yuba"]),
            (["Folsom", "Galt"], [[0, 1], [0, 0], [0, 0]]),
        ),
        ("vif", ([[1, 1], [2, 3], [3, 2], [4, 4]],), [2.778, 2.778]),
    ],
    "model-complexity": [
        ("polynomial_features", ([2, 3], 3), [[2, 4, 8], [3, 9, 27]]),
        ("fit_polynomial", (*PARABOLA, 2), [5, -3, 2]),
        ("fit_polynomial", (*PARABOLA, 1), [3, 3]),
        ("predict_polynomial", ([1, 4], [5, -3, 2]), [4, 25]),
        ("fit_power_law", ([1, 4, 9], [3, 6, 9]), (3, 0.5)),
        ("error_curves", (*PARABOLA, [4], [18], [1, 2]), ([2, 0], [3, 7])),
        ("diagnose", (14, 15, 10), "underfitting"),
        ("diagnose", (3, 15, 10), "overfitting"),
        ("diagnose", (8, 10, 10), "good"),
        ("cross_validation_error", ([0, 1, 2, 3], [0, 1, 3, 5], 1, 2), 1.144),
        ("outlier_shift", ([0, 1, 2], [1, 2, 3], 1, 2, 6), [-1, 2, 5]),
        ("outlier_shift", ([0, 1, 2], [1, 2, 3], 2, 2, 6), [0, 0, 6]),
    ],
    "data-quality": [
        ("parse_amount", ("$130K",), 130_000),
        ("parse_amount", (" 1.2m ",), 1_200_000),
        ("parse_amount", ("-$2,500",), -2500),
        ("find_outliers", ([-1, 2, 3, 4, nan, 5, 6, 30],), [False] * 7 + [True]),
    ],
    "capstone": [
        ("baseline_mae", ([100, 120, 140, 400], [90, 150, 190]), 40),
        ("cross_validated_mae", (DummyRegressor(), [[0], [0], [0]], [1, 9, 8], [0, 0, 1]), 3.5),
        (
            "error_by_group",
            ([10, 20, 30], [12, 25, 26], ["old", "new", "old"]),
            {"old": 3, "new": 5},
        ),
    ],
}


@pytest.fixture(scope="module")
def lesson_of(tmp_path_factory):
    @cache
    def run(name):
        assignment = load_assignment(kit() / "solutions" / name)
        (data := tmp_path_factory.mktemp("lesson") / "data").mkdir()
        for file, path in assignment.data.items():
            (data / file).write_bytes(path.read_bytes())
        suite = Suite(assignment.folder, assignment.spec, data, None)
        return with_key(suite, lambda key: key.solution)

    return run


@pytest.mark.parametrize("name", EXAMPLES)
def test_the_worked_examples(lesson_of, name):
    for function, arguments, expected in EXAMPLES[name]:
        arrays = (np.array(one) if isinstance(one, list) else one for one in arguments)
        result = getattr(lesson_of(name), function)(*arrays)
        assert_close(result, expected, function, rtol=1e-3)


def test_the_first_line(lesson_of):
    lesson = lesson_of("linear-regression")
    slow, good, too_fast = lesson.curves.values()
    assert good[-1] < slow[-1] < slow[0]
    assert (np.diff(too_fast) > 0).all()
    steady, blunder = lesson.table.values()
    assert steady["MAE"] == blunder["MAE"] == steady["RMSE"] < blunder["RMSE"]
    alone, four = lesson.scores.values()
    assert four["mae"] < min(alone["mae"], four["rmse"])
    assert four["mae"] == pytest.approx(25_000, rel=0.1)
    assert four["mae"] == pytest.approx(np.median(lesson.price) / 6, rel=0.1)


def test_the_rents(lesson_of):
    lesson = lesson_of("least-squares")
    income, rent = lesson.income, lesson.rent
    m, b = lesson.fit_line(income, rent)
    assert len(rent) == 64
    assert max(lesson.strengths, key=lesson.strengths.get) == "Gentle and tight"
    assert lesson.residuals(income, rent, m, b).sum() == pytest.approx(0, abs=1e-8)
    assert lesson.tilts[np.argmin(lesson.totals)] == pytest.approx(m)
    assert lesson.r_squared(rent, m * income + b) == pytest.approx(
        lesson.correlation(income, rent) ** 2
    )
    middle, edge = (lesson.outlier_effect(income, rent, x, 0)[0] for x in (24_000, 56_000))
    assert abs(middle) < m / 20 < m / 4 < abs(edge)


def test_the_quartet(lesson_of):
    numbers = [series[3:] for series in lesson_of("least-squares").quartet]
    assert np.round(numbers, 2).tolist() == [[0.5, 3.0, 0.67]] * 4


def test_the_gas(lesson_of):
    lesson = lesson_of("multiple-regression")
    assert [run[3] for run in lesson.runs.values()] == ["diverged", "unfinished", "converged"]
    (temperature, insulation), per_spread = lesson.table["per original unit"], lesson.per_spread
    assert round(insulation, 2) == -1.57
    assert abs(insulation) > abs(temperature)
    assert abs(per_spread[0]) > abs(per_spread[1])


def test_the_wages_and_the_economy(lesson_of):
    lesson = lesson_of("multiple-regression")
    assert min(lesson.workers["education"]) == "< HS Grad"
    assert round(lesson.premiums["College Grad"], -1) == 40
    assert (len(lesson.inflation), (lesson.inflation > 10).sum()) == (6, 5)
    assert round(lesson.inflation["gnp"], -2) == 1800
    assert lesson.per_unit[0] < 0 < lesson.economy["gnp"].corr(lesson.economy["employed"])


def test_degree_four_meets_each_mean_harvest(lesson_of):
    lesson = lesson_of("model-complexity")
    means = pd.Series(lesson.harvest).groupby(lesson.seed / 10).mean()
    assert (len(lesson.seed), len(means)) == (60, 5)
    curve = lesson.fitted_curve(lesson.seed / 10, lesson.harvest, 4, means.index.to_numpy())
    assert_close(curve, means.to_numpy())
    assert 0 < lesson.exponent < 1


def test_the_temperatures_underfit_then_overfit(lesson_of):
    lesson = lesson_of("model-complexity")
    report = lesson.report.set_index("degree")
    assert report["verdict"].tolist() == ["underfitting", *["good"] * 6, "overfitting"]
    assert report["training"].is_monotonic_decreasing
    for errors in (lesson.unseen, lesson.estimates):
        assert min(errors[0], errors[-1]) > 1.5 * min(errors)
    assert lesson.winner == 3
    quoted = [report["training"][8], report["validation"][8], report["validation"][3]]
    assert np.round(quoted, 1).tolist() == [2.7, 10.5, 4.3]


def test_what_a_curve_can_do_for_the_temperatures(lesson_of):
    lesson = lesson_of("model-complexity")
    days = pd.read_csv(kit() / "datasets" / "seattle_weather.csv", parse_dates=["date"])
    rows = days["date"].dt.day_of_year.to_numpy() / 183 - 1, days["temp_max"].to_numpy()
    assert 3 < min(lesson.error_curves(*rows, *rows, lesson.candidates)[0]) < 4
    known = lesson.known_season, lesson.known_warmth
    line, curve = (
        lesson.outlier_shift(*known, d, lesson.victim, 20)[lesson.victim] for d in (1, 8)
    )
    assert line < 5 < 15 < curve
    ends = lesson.fitted_curve(*known, 8, np.array([-1, 1]))
    assert (np.abs(ends - 8) > 25).any()


def test_the_outliers_in_the_sales(lesson_of):
    lesson = lesson_of("data-quality")
    odd = lesson.sales[lesson.is_odd]
    is_error = odd["total_units"] < 1e6
    assert odd["week_ending"][is_error].dt.year.tolist() == [2017] * 4
    peaks = odd["week_ending"][~is_error]
    assert ((peaks.dt.month == 2) & (peaks.dt.day < 15)).sum() >= 4
    assert lesson.clean_table(lesson.parsed, ["shop", "week"], "takings").index.tolist() == [
        0,
        1,
        4,
        5,
    ]


def test_no_formula_and_no_split_finds_the_parts(lesson_of):
    lesson = lesson_of("data-quality")
    weeks, columns = lesson.weeks, ["average_price", *lesson.parts]
    suspects = lesson.find_leaks(weeks, "total_units", 0.95)
    assert "log_units" in suspects
    assert "bagged_units" not in suspects
    by_time = lesson.split_by_time(weeks, "week_ending", len(weeks) // 5)
    for train, test in (train_test_split(weeks, test_size=0.2, random_state=0), by_time):
        guesses = (
            LinearRegression().fit(train[columns], train["total_units"]).predict(test[columns])
        )
        assert (guesses / test["total_units"] - 1).abs().mean() < 0.001


def test_an_honest_forecast_is_modest(lesson_of):
    lesson = lesson_of("data-quality")
    at_random, by_time = (lesson.miss_of_copying(*split) for split in lesson.splits.values())
    assert 2 * at_random < by_time
    rain = lesson.late["rain"]
    assert set(lesson.late["date"].dt.year) == {2015}
    model, mean = (
        ((rain - guess) ** 2).mean()
        for guess in (lesson.expected_rain, lesson.early["rain"].mean())
    )
    assert 0.7 * mean < model < mean


def test_the_example_of_prepare(lesson_of):
    train, test = lesson_of("data-quality").prepare(
        pd.DataFrame([1, nan, 2, 7]), pd.DataFrame([nan, 10])
    )
    assert train[0].round(3).tolist() == [-0.853, -0.426, -0.426, 1.706]
    assert test[0].round(3).tolist() == [-0.426, 2.985]


def test_the_report_to_the_client(lesson_of):
    lesson = lesson_of("capstone")
    assert min(lesson.contest, key=lesson.contest.get) == "line, all columns"
    misses = (lesson.estimates - lesson.y_test).abs()
    assert round(misses.mean(), -3) == 19_000
    assert 0.3 < misses.mean() / lesson.baseline_mae(lesson.y_train, lesson.y_test) < 0.37
    assert misses[lesson.X_test["living_area"] > 2500].mean() > 2 * misses.mean()
    prices = lesson.y_test.groupby(lesson.places).median()
    assert prices[lesson.misses.index[-3:]].mean() > 1.3 * lesson.y_test.median()
    chosen = lesson.fit_model(lesson.X_train, lesson.y_train)
    rows = lesson.X_train, lesson.y_train, lesson.five_folds
    assert lesson.cross_validated_mae(chosen, *rows) < min(lesson.contest.values())
