"""Inputs come from the course's seed and from real records. They are drawn once for the class."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from suite_helpers import (
    EXACT,
    as_names,
    assert_cleaned,
    assert_known_columns,
    assert_leaks,
    assert_prepared,
    assert_ranked,
    assert_same_marks,
    assert_split,
)

from gradeline import assert_close, assert_unchanged, exercise, fail

READINGS = ["precipitation", "temp_max", "temp_min", "wind"]


@pytest.fixture(scope="session")
def sales(dataset):
    table = dataset("avocado_sales.csv")
    return table.assign(week_ending=pd.to_datetime(table["week_ending"]))


@pytest.fixture(scope="session")
def weather(dataset):
    table = dataset("seattle_weather.csv")
    return table.assign(date=pd.to_datetime(table["date"]))


def with_gaps(table, columns, rng):
    """Blanks a fifth of each of these columns."""
    return table.assign(**{c: table[c].mask(rng.permutation(len(table)) % 5 == 0) for c in columns})


@pytest.fixture(scope="session")
def amounts(private_rng, sales):
    """Real sales, written out in each way, with the numbers that they were written from."""
    rng = private_rng("amounts")
    units = int(rng.choice(sales["total_units"][sales["total_units"] > 2e6]))
    price, whole = int(rng.integers(101, 999)) / 100, int(rng.integers(11, 999))
    return {
        "signs": [
            (f"${units:,}", units),
            (f"-${units + price:,.2f}", -units - price),
            (f"  {price} ", price),
            (f"-{whole}", -whole),
            (f"${price / 1000:.5f}", price / 1000),
        ],
        "letters": [
            (f"${price}M", price * 1e6),
            (f" {whole}m  ", whole * 1e6),
            (f"-${price}k", -price * 1e3),
            (f"{whole + 1000:,}K", (whole + 1000) * 1e3),
            ("$0K", 0),
        ],
        "numbers": [
            (number, number) for number in (units, -price, 0, np.float64(price), np.int64(whole))
        ],
        "gaps": [(None, np.nan), (np.nan, np.nan)],
        "other text": [
            (text, np.nan) for text in ["  ", "$", "-", "K", "?", "term", f"{whole} to {whole + 5}"]
        ],
    }


def assert_amounts(student, pairs):
    for value, expected in pairs:
        assert_close(student.parse_amount(value), expected, rtol=EXACT)


@exercise("parse_amount", points=4.8)
@pytest.mark.parametrize("kind", ["signs", "letters", "numbers", "gaps"])
def test_parse_amount(student, amounts, kind):
    """Reads amounts in every form that the statement lists."""
    assert_amounts(student, amounts[kind])


@exercise("parse_amount", points=3.2)
def test_other_text(student, amounts):
    """Gives nan for any other text."""
    assert_amounts(student, amounts["other text"])


@pytest.fixture(scope="session")
def reports(private_rng, sales, weather, reference):
    rng = private_rng("reports")

    def entered_again(table, target):
        """Repeats some rows, with another value or none, and shuffles."""
        again = table.sample(len(table), replace=True, random_state=rng)
        again = with_gaps(again.assign(**{target: again[target] + 1}), [target], rng)
        both = [with_gaps(table, [target], rng), again, table.head(3)]
        return pd.concat(both, ignore_index=True).sample(frac=1, random_state=rng)

    late = sales[sales["week_ending"].isin(sales["week_ending"].sample(12, random_state=rng))]
    late = late[["type", "total_units", "week_ending", "small_bag_units"]]
    days = with_gaps(weather.sample(20, random_state=rng), ["wind"], rng)
    cases = [
        [(entered_again(late, "total_units"), ["week_ending", "type"], "total_units")],
        [
            (entered_again(days, "precipitation"), ["date"], "precipitation"),
            (days.head(6), ["date"], "precipitation"),  # nothing to leave out
            (
                pd.concat([days, days.assign(wind=np.nan)], ignore_index=True),
                ["date"],
                "precipitation",
            ),
        ],
    ]
    return [[(*report, reference.clean_table(*report)) for report in case] for case in cases]


@exercise("clean_table", points=4.5)
def test_keeps_the_right_rows(student, reports):
    """Picks the right rows of real records with repeats, corrections and gaps."""
    data, keys, target, expected = reports[0][0]
    result = student.clean_table(data, keys, target)
    if not (isinstance(result, pd.DataFrame) and target in result):
        fail("The result should be a DataFrame with the columns of data.")
    assert_close(np.sort(result[target]), np.sort(expected[target]), "The target")


@exercise("clean_table", points=3)
def test_clean_table(student, reports):
    """Keeps their order and their other gaps, and leaves the argument as it was."""
    for report in reports[1]:
        assert_cleaned(student, *report)


@pytest.fixture(scope="session")
def samples(private_rng, sales, weather, reference):
    rng = private_rng("samples")
    start, step = rng.integers(-90, -20), rng.integers(2, 9)
    # The quartiles are 0 and 100, so these values lie on and next to the fences.
    ladder = [-151, -150, -149, -60, -20, 0, *range(10, 100, 10), 100, 130, 170, 249, 250, 251]
    # Here the quartiles fall between values, and the fences are -150 and 250 again.
    between = [-150.5, -149.5, -30, 10, 20, 40, 60, 90, 90, 130, 249.5, 250.5]
    rain = weather["precipitation"].sample(200, random_state=rng).to_numpy()
    rain = rain * rng.uniform(0.99, 1.01, len(rain))  # so that rounding decides no value
    units = sales.loc[sales["type"] == "Conventional", "total_units"]
    cases = {
        "real": [units.to_numpy(), rain],
        "fences": [
            rng.permutation(ladder) * step + start,
            rng.permutation([*between, np.nan, np.nan]) * step + start,
        ],
        "edges": [
            rng.permutation([start] * 7 + [start + 1]),  # the IQR is 0
            rng.integers(1, 99, 1),
            rng.permutation([*rng.standard_cauchy(40) * 1e-6, *[np.nan] * 30]),
        ],
    }
    return {k: [(v, reference.find_outliers(v)) for v in arrays] for k, arrays in cases.items()}


@exercise("find_outliers", points=7.2)
@pytest.mark.parametrize("kind", ["real", "fences", "edges"])
def test_find_outliers(student, samples, kind):
    """Works on real records, on the fences, with gaps and at any scale."""
    for values, expected in samples[kind]:
        assert_same_marks(assert_unchanged(student.find_outliers, values), expected)


def strengths(data, target, correlate):
    """By SciPy, for the numeric columns that vary."""
    columns = data.select_dtypes("number").drop(columns=target)
    pairs = {name: data[[name, target]].dropna() for name in columns if data[name].nunique() > 1}
    return pd.Series({n: abs(correlate(p[n], p[target])[0]) for n, p in pairs.items()})


@pytest.fixture(scope="session")
def rankings(private_rng, sales, weather):
    rng = private_rng("rankings")
    days = with_gaps(weather.sample(150, random_state=rng), ["wind", "precipitation"], rng)
    days.insert(0, "station", 4)
    weeks = sales[sales["type"] == "Conventional"].sample(120, random_state=rng)
    return [
        (data, target, [*strengths(data, target, stats.pearsonr).nlargest(99).index, *constant])
        for data, target, constant in [
            (days, "precipitation", ["station"]),
            (weeks, "average_price", []),
        ]
    ]


@exercise("rank_features", points=7)
@pytest.mark.parametrize("case", range(2))
def test_rank_features(student, rankings, case):
    """Agrees with SciPy's correlations on real records with gaps."""
    assert_ranked(student, *rankings[case])


@pytest.fixture(scope="session")
def suspects(private_rng, sales, weather):
    rng = private_rng("suspects")
    days = weather.sample(120, random_state=rng)
    rain = days["precipitation"]
    disguised = days.assign(inches=rain / 25.4, dryness=1 / (0.1 + rain), station=4)
    weeks = sales.dropna().sample(90, random_state=rng)

    def case(data, target, passing):
        """The threshold lies halfway between two correlations, so that rounding cannot matter."""
        found = strengths(data, target, stats.spearmanr).sort_values(ascending=False)
        threshold = np.mean([1, *found][passing : passing + 2])
        return data, target, float(threshold), list(found.index[found > threshold])

    # Most days are dry, so another rank for equal values moves the correlation past a threshold.
    pair = days[["wind", "precipitation"]]
    wind = strengths(pair, "precipitation", stats.spearmanr)["wind"]
    ties = [
        (pair, "precipitation", wind - 1e-5, ["wind"]),
        (pair, "precipitation", wind + 1e-5, []),
    ]
    return [
        [case(disguised, "precipitation", 2), case(disguised, "precipitation", 3), *ties],
        [case(weeks, "average_price", 4), case(days, "wind", 0)],
    ]


@exercise("find_leaks", points=6)
@pytest.mark.parametrize("case", range(2))
def test_find_leaks(student, suspects, case):
    """Agrees with SciPy's rank correlations, at any threshold."""
    for arguments in suspects[case]:
        assert_leaks(student, *arguments)


def fail_list(names, symptom, mistake):
    assert_known_columns(names)  # a misspelt name says nothing of what the student thinks
    fail(symptom, mistake=mistake)


@exercise("leaky_columns", points=3)
def test_lists_every_leak(student, reference):
    """Lists every column that is known too late, and leaves something to forecast from."""
    names = set(as_names(student.leaky_columns, "total_units"))
    if set(reference.leaky_columns) - names:
        fail_list(names, "A leak is missing from the list.", mistake="misses_a_leak")
    if len(names - set(reference.leaky_columns)) > 2:
        fail_list(names, "No column is left to forecast from.", mistake="rules_out_too_much")


@exercise("leaky_columns", points=3)
def test_lists_only_leaks(student, reference):
    """Lists most of the leaks, and no column that is known in time."""
    names = set(as_names(student.leaky_columns, "total_units"))
    if names - set(reference.leaky_columns):
        fail_list(
            names, "A column that is known in time is in the list.", mistake="rules_out_too_much"
        )
    if len(names) <= len(reference.leaky_columns) / 2:
        fail_list(names, "Many leaks are missing from the list.", mistake="misses_a_leak")


@pytest.fixture(scope="session")
def histories(private_rng, sales, weather, reference):
    rng = private_rng("histories")

    def case(table, date_column, periods):
        data = table.assign(row=np.arange(len(table)))
        return data, date_column, periods, reference.split_by_time(data, date_column, periods)[1]

    weeks = sales[["type", "week_ending", "total_units", "small_bag_units"]]
    days = weather[["date", "wind"]].sample(30, random_state=rng)
    return [
        [case(weeks, "week_ending", int(rng.integers(20, 250)))],
        [case(days, "date", 1), case(days, "date", 29)],
    ]


@exercise("split_by_time", points=8)
@pytest.mark.parametrize("case", range(2))
def test_split_by_time(student, histories, case):
    """Splits real records, in any order and with any number of periods."""
    for arguments in histories[case]:
        assert_split(student, *arguments)


@pytest.fixture(scope="session")
def preparations(private_rng, sales, weather):
    rng = private_rng("preparations")

    def case(train, test):
        steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler()).fit(train)
        return train, test, [pd.DataFrame(steps.transform(part)) for part in (train, test)]

    whole = weather.sample(90, random_state=rng)[READINGS]
    days = with_gaps(whole, READINGS[1:], rng)
    weeks = sales.sample(41, random_state=rng)[["total_units", "average_price", "large_units"]]
    # Rounding leaves the constant tax a spread just above 0.
    weeks = weeks.assign(average_price=weeks["average_price"] * 1e-4, shops=-6, tax=0.11)
    last = weeks.tail(1).assign(large_units=np.nan, shops=-4, tax=0.2)
    # One spread is exactly 1, and the two tables share their row labels.
    coins = pd.DataFrame({"toss": rng.permutation([0, 2] * 3), "dice": rng.permutation(6)})
    coins["serial"] = np.array([0, 1, 3, 4, 2, 2]) + 2**20  # nearly constant, for its size
    return {
        "whole": case(whole.head(60), whole.tail(30) + 5),
        "gaps": case(days.head(60), days.tail(30) + 5),
        "edges": [case(weeks.head(40), last), case(coins, coins.head(4) * 3)],
    }


@exercise("prepare", points=7)
@pytest.mark.parametrize("kind", ["whole", "gaps"])
def test_learns_from_training_rows(student, preparations, kind):
    """Scales both tables by the training rows, without gaps and with them."""
    assert_prepared(student, *preparations[kind], any_divisor=True)


@exercise("prepare", points=3)
def test_prepare(student, preparations):
    """Agrees with scikit-learn, also for constant columns and a single test row."""
    for arguments in preparations["edges"]:
        assert_prepared(student, *arguments)
