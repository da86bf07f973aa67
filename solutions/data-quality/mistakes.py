"""Wrong answers that learners write. Students get a hint, never this code."""

import re

import numpy as np
import pandas as pd
import solution

from gradeline import mistake

TEXT_COLUMN = "A column of text or dates is not left out. Which columns can have a correlation?"
LISTS_TARGET = "The target is in your list. It always agrees perfectly with itself."

# parse_amount


@mistake("parse_amount", hint="An amount with a dollar sign is lost. Can float read that sign?")
def dollar_sign(value):
    return np.nan if "$" in str(value) else solution.parse_amount(value)


@mistake("parse_amount", hint="An amount with commas is lost. Do you deal with every comma?")
def commas(value):
    return np.nan if "," in str(value) else solution.parse_amount(value)


@mistake("parse_amount", hint="A refund has turned into something else. Follow its minus sign.")
def loses_minus(value):
    return abs(solution.parse_amount(value))


@mistake("parse_amount", hint="K works, but k does not. People type both.")
def small_letters(value):
    return np.nan if str(value) != str(value).upper() else solution.parse_amount(value)


@mistake("parse_amount", hint="A space at the end hides the letter from you. What comes first?")
def spaces(value):
    return np.nan if re.search("[kKmM] ", str(value)) else solution.parse_amount(value)


@mistake("parse_amount", hint="You remove K and M, but they stood for something.")
def drops_letter(value):
    return solution.parse_amount(re.sub("[kKmM]", "", str(value)))


@mistake("parse_amount", hint="Writing zeros in place of the letter fails after a decimal point.")
def appends_zeros(value):
    return solution.parse_amount(str(value).upper().replace("K", "000").replace("M", "000000"))


@mistake("parse_amount", hint="An unknown amount becomes 0. A model would take that for a fact.")
def gap_as_zero(value):
    return np.nan_to_num(solution.parse_amount(value))


@mistake(
    "parse_amount",
    hint="Your function gives None. Every path needs a return, also the one for an unknown amount.",
    id="returns_nothing",
)
def gap_as_none(value):
    amount = solution.parse_amount(value)
    return None if np.isnan(amount) else amount


@mistake("parse_amount", hint="Zero is a real amount, though Python treats it as false in a test.")
def zero_as_gap(value):
    return solution.parse_amount(value) or np.nan


@mistake("parse_amount", hint="You pick the digits out of text that is not an amount at all.")
def keeps_any_digits(value):
    return solution.parse_amount(re.sub(r"[^\d.kKmM-]", "", str(value)))


@mistake(
    "parse_amount",
    hint="Some cells are numbers or gaps already, and your code expects text.",
    error=r"'(float|int|NoneType|numpy.float64)' (object has no attr|(object )?is not)"
    r"|expected string or bytes",
)
def text_only(value):
    return solution.parse_amount(value.strip())


@mistake("parse_amount", hint="A whole number from a table is lost. Is NumPy's int64 an int?")
def python_numbers_only(value):
    return solution.parse_amount(value) if isinstance(value, str | int | float) else np.nan


@mistake(
    "parse_amount",
    hint="Text that float cannot read stops your function. Is it an amount in need of more "
    "cleaning, or no amount at all?",
    error=r"could not convert string to float",
)
def stops_at_words(value):
    amount = solution.parse_amount(value)
    return float(str(value)) if np.isnan(amount) else amount


@mistake(
    "parse_amount", hint="An amount that ends in K or M is lost. Do you deal with both letters?"
)
def letters(value):
    return np.nan if "M" in str(value).upper() else solution.parse_amount(value)


@mistake(
    "parse_amount",
    hint="An amount with a decimal point is lost. Does your way of reading digits allow one?",
)
def decimals(value):
    return np.nan if "." in str(value) else solution.parse_amount(value)


@mistake(
    "parse_amount",
    hint="A letter stands for the wrong number. Count the zeros in a thousand and a million.",
)
def other_factor(value):
    return solution.parse_amount(str(value).upper().replace("M", "K"))


@mistake(
    "parse_amount",
    hint="Text that is no amount comes back as text. What should stand for an unknown amount?",
)
def gives_text_back(value):
    amount = solution.parse_amount(value)
    return value if np.isnan(amount) and isinstance(value, str) else amount


@mistake(
    "parse_amount",
    hint="int cannot read this text. Amounts can have decimals.",
    error=r"invalid literal for int",
)
def whole_numbers_only(value):
    return int(str(solution.parse_amount(value)))


@mistake(
    "parse_amount",
    hint="Empty text has no first or last character. Deal with it before you look for one.",
    error=r"string index out of range",
)
def empty_text(value):
    amount = solution.parse_amount(value)
    return amount if str(value)[-1] else np.nan


@mistake(
    "parse_amount",
    hint="isnan takes numbers only, and a cell can be text or None.",
    error=r"isnan' not supported|must be real number",
)
def gap_test_on_text(value):
    return np.nan if np.isnan(value) else solution.parse_amount(value)


@mistake(
    "parse_amount",
    hint="A gap can arrive as None, which float refuses.",
    error=r"float\(\) argument must be.*NoneType",
)
def none_to_float(value):
    return solution.parse_amount(value if isinstance(value, str) else float(value))


# clean_table


@mistake("clean_table", hint="You keep the earliest of the repeats. Which one is the correction?")
def keeps_first(data, keys, target):
    return data.dropna(subset=[target]).drop_duplicates(keys)


@mistake("clean_table", hint="You remove only exact copies. A correction differs from its twin.")
def whole_row_copies(data, keys, target):
    return data.dropna(subset=[target]).drop_duplicates(keep="last")


@mistake("clean_table", hint="You compare only one of the keys. Repeats agree in all of them.")
def first_key_only(data, keys, target):
    return solution.clean_table(data, keys[:1], target)


@mistake("clean_table", hint="An empty repeat pushes out a good row. Check the order of the steps.")
def repeats_before_gaps(data, keys, target):
    return data.drop_duplicates(keys, keep="last").dropna(subset=[target])


@mistake("clean_table", hint="A gap in any column costs you the row. Which column is essential?")
def drops_any_gap(data, keys, target):
    return data.dropna().drop_duplicates(keys, keep="last")


@mistake(
    "clean_table",
    hint="Rows without a target remain. pandas methods return a new table: do you keep it?",
)
def keeps_missing_targets(data, keys, target):
    return data.drop_duplicates(keys, keep="last")


@mistake("clean_table", hint="You make up targets for the rows that have none.")
def invents_targets(data, keys, target):
    return solution.clean_table(data.fillna({target: data[target].mean()}), keys, target)


@mistake("clean_table", hint="You keep the right rows, but sorting or grouping has moved them.")
def reorders(data, keys, target):
    return solution.clean_table(data, keys, target).sort_values(keys)


@mistake("clean_table", id="changes_arguments")
def cleans_in_place(data, keys, target):
    data.dropna(subset=[target], inplace=True)
    return data.drop_duplicates(keys, keep="last")


@mistake(
    "clean_table",
    hint="A row that is repeated is lost altogether. One of its versions should stay.",
)
def drops_all_repeats(data, keys, target):
    return data.dropna(subset=[target]).drop_duplicates(keys, keep=False)


@mistake(
    "clean_table", hint="Repeated rows remain. pandas methods return a new table: do you keep it?"
)
def keeps_repeats(data, keys, target):
    return data.dropna(subset=[target])


@mistake(
    "clean_table",
    hint="You compare the target to find repeats. Which columns say what a row is about?",
)
def repeats_by_target(data, keys, target):
    return solution.clean_table(data, [target], target)


@mistake("clean_table", id="whole_row_copies")
def target_among_keys(data, keys, target):
    return solution.clean_table(data, [*keys, target], target)


@mistake(
    "clean_table",
    hint="You look for repeats in one key at a time. Repeats agree in all of them at once.",
)
def each_key_alone(data, keys, target):
    return solution.clean_table(first_key_only(data, keys, target), keys[-1:], target)


@mistake("clean_table", id="invents_targets")
def zero_targets(data, keys, target):
    return solution.clean_table(data.fillna({target: 0}), keys, target)


@mistake("clean_table", id="reorders")
def groups_rows(data, keys, target):
    return data.dropna(subset=[target]).groupby(keys, as_index=False).last()


@mistake(
    "clean_table",
    hint="A row that you keep takes values from its earlier repeats. What does last do with a gap?",
)
def merges_repeats(data, keys, target):
    known = data.dropna(subset=[target]).assign(place=lambda table: range(len(table)))
    return known.groupby(keys, as_index=False).last().sort_values("place")[list(data.columns)]


@mistake("clean_table", hint="Gaps in other columns are filled. They should stay as they are.")
def fills_other_gaps(data, keys, target):
    return solution.clean_table(data, keys, target).fillna(0)


@mistake(
    "clean_table", hint="Some columns are gone, perhaps into the index. All of them are wanted."
)
def loses_columns(data, keys, target):
    return solution.clean_table(data, keys, target).set_index(keys)


@mistake("clean_table", id="whole_row_copies")
def first_of_whole_row_copies(data, keys, target):
    return data.dropna(subset=[target]).drop_duplicates()


@mistake("clean_table", hint="You keep the rows that should go. What does True mean in your mask?")
def keeps_only_repeats(data, keys, target):
    known = data.dropna(subset=[target])
    return known[known.duplicated(keys, keep="last")]


# find_outliers


def fences(values, reach=1.5):
    first, third = np.nanpercentile(values, [25, 75])
    return first - reach * (third - first), third + reach * (third - first)


def beyond(values, low, high):
    return (values < low) | (values > high)


@mistake("find_outliers", hint="You find only the large outliers. There are two fences.")
def high_side_only(values):
    return values > fences(values)[1]


@mistake("find_outliers", hint="You mark values that lie exactly on a fence.")
def marks_the_fence(values):
    low, high = fences(values)
    return (values <= low) | (values >= high)


@mistake("find_outliers", hint="Your fences are measured from the middle. Where should each start?")
def from_the_median(values):
    low, high = fences(values, 0)
    middle, reach = np.nanmedian(values), 1.5 * (high - low)
    return beyond(values, middle - reach, middle + reach)


@mistake(
    "find_outliers",
    hint="Your fences are too close or too far. How many IQRs away are they?",
    id="other_reach",
)
def one_range_away(values):
    return beyond(values, *fences(values, 1))


@mistake("find_outliers", id="other_reach")
def three_ranges_away(values):
    return beyond(values, *fences(values, 3))


@mistake("find_outliers", hint="You mark the ordinary values. True should mean an outlier.")
def inverted(values):
    low, high = fences(values)
    return (values >= low) & (values <= high)


@mistake(
    "find_outliers",
    hint="You never mark anything. Are your fences too far out, or must a value pass both?",
)
def both_at_once(values):
    low, high = fences(values)
    return (values < low) & (values > high)


@mistake("find_outliers", hint="One gap makes you miss every outlier. Print your quartiles.")
def blinded_by_gaps(values):
    return solution.find_outliers(values) & ~np.isnan(values).any()


@mistake("find_outliers", hint="You mark gaps. A gap is not inside the fences, nor is it outside.")
def marks_gaps(values):
    return solution.find_outliers(values) | np.isnan(values)


@mistake(
    "find_outliers",
    hint="Your result is shorter than values. Every position needs a True or a False, also a gap.",
)
def not_a_mask(values):
    return values[solution.find_outliers(values)]


@mistake(
    "find_outliers",
    hint="The words or and and want single values. Arrays have operators of their own.",
    error=r"truth value of (an array|a Series)",
)
def python_or(values):
    low, high = fences(values)
    return values < low or values > high


@mistake("find_outliers", hint="You find only the small outliers. There are two fences.")
def low_side_only(values):
    return values < fences(values)[0]


@mistake("find_outliers", id="other_reach")
def at_the_quartiles(values):
    return beyond(values, *fences(values, 0))


@mistake("find_outliers", hint="Each of your fences starts from the wrong quartile.")
def from_the_far_quartile(values):
    return beyond(values, *fences(values, 0.5))


@mistake(
    "find_outliers",
    hint="Your quartiles lie next to the minimum. Does percentile take shares, or percentages?",
)
def shares_for_percentages(values):
    first, third = np.nanpercentile(values, [0.25, 0.75])
    return beyond(values, first - 1.5 * (third - first), third + 1.5 * (third - first))


@mistake(
    "find_outliers",
    hint="You measure with the mean and the standard deviation, which an outlier drags along.",
    id="by_deviations",
)
def two_deviations(values):
    return np.abs(values - np.nanmean(values)) > 2 * np.nanstd(values)


@mistake("find_outliers", id="inverted")
def negated_mask(values):
    return ~solution.find_outliers(values)


@mistake(
    "find_outliers",
    hint="You turn gaps into zeros, which moves the quartiles. They should play no part.",
)
def gaps_as_zero(values):
    return solution.find_outliers(np.nan_to_num(values))


@mistake(
    "find_outliers",
    hint="You mark most of the ordinary values. Print your fences, and check each sign.",
)
def crossed_fences(values):
    return beyond(values, *fences(values, -1.5))


# rank_features


def correlations(data, target, method="pearson"):
    return data.select_dtypes("number").corr(method=method)[target].drop(target)


def descending(scores):
    return list(scores.sort_values(ascending=False).index)


@mistake("rank_features", hint="Strong negative correlations come last. Are they really weak?")
def signed(data, target):
    return descending(correlations(data, target))


@mistake("rank_features", hint="Your ranking starts with the weakest feature.")
def weakest_first(data, target):
    return list(correlations(data, target).abs().sort_values().index)


@mistake("rank_features", hint=LISTS_TARGET, id="lists_target")
def ranks_target(data, target):
    return [target, *solution.rank_features(data, target)]


@mistake("rank_features", hint="You return the correlations. Only the names are wanted.")
def not_names(data, target):
    return correlations(data, target).abs().sort_values(ascending=False)


@mistake("rank_features", hint="You correlate ranks. Which kind of correlation is asked for here?")
def by_ranks(data, target):
    return descending(correlations(data, target, "spearman").abs())


@mistake("rank_features", hint="A gap in one column costs every other column that row.")
def complete_rows_only(data, target):
    return solution.rank_features(data.dropna(), target)


@mistake("rank_features", hint="A column that never changes is missing. Where should it go?")
def loses_constant(data, target):
    return descending(correlations(data, target).abs().dropna())


@mistake("rank_features", hint=TEXT_COLUMN, error="could not convert string", id="text_column")
def ranks_text(data, target):
    return descending(data.corr()[target].drop(target).abs())


@mistake(
    "rank_features",
    hint="Your ranking runs from the most negative correlation up. What makes one strong?",
)
def signed_rising(data, target):
    return list(correlations(data, target).sort_values().index)


@mistake(
    "rank_features",
    hint="Your columns are in the table's order. Do you sort them, and keep the result?",
)
def not_sorted(data, target):
    return list(correlations(data, target).index)


@mistake("rank_features", hint="You sort the names themselves. What should decide their order?")
def sorted_by_name(data, target):
    return sorted(correlations(data, target).index)


@mistake("rank_features", id="sorted_by_name")
def sorted_by_name_backwards(data, target):
    return sorted(correlations(data, target).index, reverse=True)


@mistake(
    "rank_features",
    hint="A column that never changes is not last. Its correlation is nan, which does not sort"
    " like a number.",
)
def constant_misplaced(data, target):
    return descending(correlations(data, target).abs().fillna(2))


@mistake(
    "rank_features",
    hint="You fill the gaps first, which changes the correlations. Which rows should each use?",
)
def fills_gaps(data, target):
    return solution.rank_features(data.select_dtypes("number").fillna(0), target)


@mistake(
    "rank_features", hint="A numeric column is missing. Whole numbers and decimals both count."
)
def decimals_only(data, target):
    return [name for name in solution.rank_features(data, target) if data[name].dtype == float]


@mistake(
    "rank_features",
    id="text_column",
)
def lists_other_columns(data, target):
    return [*solution.rank_features(data, target), *data.select_dtypes(exclude="number")]


@mistake(
    "rank_features",
    hint="A column with gaps is out of place. Which rows should its correlation use?",
)
def spoiled_by_gaps(data, target):
    scores = correlations(data, target).abs()
    return descending(scores.mask(data[scores.index].isna().any(), 0))


# find_leaks


def above(scores, threshold):
    return list(scores.index[scores >= threshold])


@mistake("find_leaks", hint="You miss a leak that bends. Do you correlate values, or their ranks?")
def straight_lines_only(data, target, threshold):
    return above(correlations(data, target).abs(), threshold)


@mistake("find_leaks", hint="You miss a leak that falls as the target rises.", id="signed")
def rising_leaks_only(data, target, threshold):
    return above(correlations(data, target, "spearman"), abs(threshold))


@mistake("find_leaks", hint="Your list stays the same when the threshold changes.")
def fixed_threshold(data, target, threshold):
    return solution.find_leaks(data, target, 0.95)


@mistake("find_leaks", hint=LISTS_TARGET, id="lists_target")
def target_as_leak(data, target, threshold):
    return [target, *solution.find_leaks(data, target, threshold)]


@mistake("find_leaks", id="straight_lines_only")
def straight_and_rising(data, target, threshold):
    return above(correlations(data, target), threshold)


@mistake(
    "find_leaks", hint="You list the columns that are below the threshold. Which are the suspects?"
)
def below_threshold(data, target, threshold):
    scores = correlations(data, target, "spearman").abs()
    return list(scores.index[scores < threshold])


@mistake("find_leaks", hint="A column that never changes is in your list. Its correlation is nan.")
def lists_constant(data, target, threshold):
    return above(correlations(data, target, "spearman").abs().fillna(1), threshold)


@mistake("find_leaks", hint="Only the first leak is listed. Check how far your return is indented.")
def first_leak_only(data, target, threshold):
    return solution.find_leaks(data, target, threshold)[:1]


@mistake(
    "find_leaks", hint="You return the correlations. Only the names are wanted.", id="not_names"
)
def leaks_with_scores(data, target, threshold):
    return correlations(data, target, "spearman")[solution.find_leaks(data, target, threshold)]


@mistake("find_leaks", hint=TEXT_COLUMN, id="text_column", error=r"could not convert string")
def text_among_leaks(data, target, threshold):
    return above(data.corr(method="spearman")[target].drop(target).abs(), threshold)


@mistake(
    "find_leaks", hint="You find no leak at all. Print your correlations: are both sides ranks?"
)
def finds_nothing(data, target, threshold):
    ranked = data.select_dtypes("number").rank().assign(**{target: data[target]})
    return above(correlations(ranked, target).abs(), threshold)


# leaky_columns


@mistake(
    "leaky_columns",
    hint="You allow a column that cannot be worked out until the week's sales are counted. A leak "
    "need not have a high correlation.",
)
def misses_a_leak():
    return [name for name in solution.leaky_columns if name != "revenue"]


@mistake(
    "leaky_columns",
    hint="You rule out a column that is known on the evening before. Being related to the target "
    "is what makes a feature useful; only being known too late makes it leak.",
)
def rules_out_too_much():
    return [*solution.leaky_columns, "previous_units"]


@mistake("leaky_columns", hint="List features only, not the target itself.", id="lists_target")
def names_target():
    return [*solution.leaky_columns, "total_units"]


# split_by_time


def cut(data, is_late):
    return data[~is_late], data[is_late]


def distinct(data, date_column):
    return sorted(set(data[date_column]))


@mistake("split_by_time", hint="Some training rows are later than test rows. Do you go by date?")
def ignores_dates(data, date_column, periods):
    return cut(data, data[date_column].isin(data[date_column].unique()[-periods:]))


@mistake("split_by_time", id="ignores_dates")
def shuffles(data, date_column, periods):
    test = data.sample(periods, random_state=0)
    return data.drop(test.index), test


@mistake("split_by_time", hint="You hold out a number of rows. Several rows can share one date.")
def counts_rows(data, date_column, periods):
    ordered = data.sort_values(date_column)
    return ordered.iloc[:-periods], ordered.iloc[-periods:]


@mistake("split_by_time", hint="Your test rows come before your training rows in time.")
def future_first(data, date_column, periods):
    return solution.split_by_time(data, date_column, periods)[::-1]


@mistake(
    "split_by_time",
    hint="You cut at the wrong date. Count the distinct dates in your test, not its rows or the "
    "days on the calendar.",
)
def wrong_cutoff(data, date_column, periods):
    return cut(data, data[date_column] > distinct(data, date_column)[-periods])


@mistake("split_by_time", hint="The rows at your cut-off date are in both tables.")
def in_both(data, date_column, periods):
    first = distinct(data, date_column)[-periods]
    return data[data[date_column] <= first], data[data[date_column] >= first]


@mistake("split_by_time", hint="You lose rows. What happens at the cut-off date, and to repeats?")
def rows_lost(data, date_column, periods):
    first = distinct(data, date_column)[-periods]
    return data[data[date_column] < first], data[data[date_column] > first]


@mistake("split_by_time", hint="A column has gone, perhaps into the index, or one was added.")
def other_columns(data, date_column, periods):
    parts = solution.split_by_time(data, date_column, periods)
    return [part.set_index(date_column) for part in parts]


# prepare


def filled(train, test, values):
    return train.fillna(values), test.fillna(values)


def scaled(tables, source, ddof=0):
    spreads = source.std(ddof=ddof).where(source.nunique() > 1, 1)
    return [(table - source.mean()) / spreads for table in tables]


@mistake(
    "prepare",
    hint="The test rows have a say in what you learn, so they are no longer unseen. Which table "
    "does each median, mean and spread come from?",
)
def learns_from_test(train, test):
    tables = filled(train, test, train.median())
    return scaled(tables, pd.concat(tables))


@mistake("prepare", id="learns_from_test")
def fills_from_all_rows(train, test):
    return solution.prepare(*filled(train, test, pd.concat([train, test]).median()))


@mistake(
    "prepare",
    hint="The test table is filled or scaled with numbers of its own. Would that work for one row?",
)
def refits_on_test(train, test):
    return [scaled([table], table)[0] for table in filled(train, test, train.median())]


@mistake("prepare", id="refits_on_test")
def fills_test_from_itself(train, test):
    return solution.prepare(train, test.fillna(test.median()))


@mistake("prepare", id="refits_on_test")
def fills_each_table_from_itself(train, test):
    tables = train.fillna(train.median()), test.fillna(test.median())
    return scaled(tables, tables[0])


@mistake("prepare", hint="You fill with the mean, which one outlier can drag far away.")
def fills_with_mean(train, test):
    return solution.prepare(*filled(train, test, train.mean()))


@mistake("prepare", hint="You fill with a fixed number. It should be typical of its column.")
def fills_with_zero(train, test):
    return solution.prepare(*filled(train, test, 0))


@mistake("prepare", hint="Gaps are left. Do you fill both tables, and keep what fillna returns?")
def gaps_left(train, test):
    train = train.fillna(train.median())
    return scaled([train, test], train)


@mistake("prepare", hint="You measure the mean and the spread before the gaps are filled.")
def measures_before_filling(train, test):
    return scaled(filled(train, test, train.median()), train)


@mistake("prepare", hint="Your standard deviation divides by n − 1, as pandas does unless told.")
def sample_spread(train, test):
    tables = filled(train, test, train.median())
    return scaled(tables, tables[0], ddof=1)


@mistake("prepare", hint="A column that never changes makes you divide by zero.")
def zero_spread(train, test):
    tables = filled(train, test, train.median())
    return [(table - tables[0].mean()) / tables[0].std(ddof=0) for table in tables]


@mistake(
    "prepare",
    hint="A column that never changes is divided by a tiny number. Rounding can leave its spread "
    "just above 0: how else can you tell that its values are all equal?",
)
def tiny_spread(train, test):
    tables = filled(train, test, train.median())
    return [(table - tables[0].mean()) / tables[0].std(ddof=0).replace(0, 1) for table in tables]


@mistake(
    "prepare", hint="You scale by the smallest and largest value. Which two numbers are asked for?"
)
def min_max(train, test):
    tables = filled(train, test, train.median())
    return [(table - train.min()) / (train.max() - train.min()).replace(0, 1) for table in tables]


@mistake("prepare", hint="You return the test table first.")
def wrong_order(train, test):
    return solution.prepare(train, test)[::-1]


@mistake("prepare", hint="You divide by the variance. Which measure has the column's unit?")
def by_variance(train, test):
    tables = filled(train, test, train.median())
    divisors = tables[0].var(ddof=0).where(train.nunique() > 1, 1)
    return [(table - tables[0].mean()) / divisors for table in tables]


@mistake("prepare", hint="You fill the gaps, but the columns are not standardised.")
def only_filled(train, test):
    return filled(train, test, train.median())


@mistake(
    "prepare",
    hint="The test table is filled but not scaled. Is it scaled by numbers from before train was?",
)
def test_left_raw(train, test):
    return solution.prepare(train, test)[0], test.fillna(train.median())


@mistake("prepare", hint="You subtract the median. It fills the gaps, but what is subtracted?")
def centres_on_median(train, test):
    return [
        table - solution.prepare(train, train.median().to_frame().T)[1].iloc[0]
        for table in solution.prepare(train, test)
    ]


@mistake("prepare", hint="You drop the rows that have gaps. They should be filled.")
def drops_rows(train, test):
    return solution.prepare(train.dropna(), test.dropna())


@mistake(
    "prepare",
    hint="Only a column that never changes comes out wrong. What exactly is subtracted from "
    "it, and what is it divided by?",
)
def constant_column(train, test):
    return [table * (train.nunique() > 1) for table in solution.prepare(train, test)]


@mistake("prepare", id="fills_with_mean")
def mean_and_sample_spread(train, test):
    return sample_spread(*filled(train, test, train.mean()))
