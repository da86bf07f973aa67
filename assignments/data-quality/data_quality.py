# %% [markdown]
# # Data quality: sales and rainfall
#
# A model believes whatever its table says. Real tables hold numbers typed as text, gaps, rows
# entered twice and plain errors. Worse, some hold the answer in disguise, so that a useless
# model looks perfect. You will learn to catch each of these in two real tables: weekly sales of
# avocados in the United States, and daily weather in Seattle.
#
# There are seven functions to write, one list to choose and one question to answer. For each,
# read the statement, fill in the TODO, and check your answer before you go on.
#
# **Rules for every exercise**
#
# - `data`, `train` and `test` are DataFrames. Their row labels are distinct, but need not be
#   0, 1, 2 and so on. The row labels of your results do not matter.
# - A **gap** is a missing value. pandas shows it as `NaN`, "not a number"; you write `np.nan`.
# - Use the function's arguments, not the lesson's variables: the checks bring other tables,
#   with other column names.
# - Return your result, unrounded, and do not change the arguments. Avoid `inplace=True`, and
#   work on `data.copy()` if you want to assign to a column.
# - You may use NumPy, pandas, scikit-learn and the standard library.

# %%
from contextlib import contextmanager

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

avocados = pd.read_csv("data/avocado_sales.csv", parse_dates=["week_ending"])
weather = pd.read_csv("data/seattle_weather.csv", parse_dates=["date"])
sales = avocados[avocados["type"] == "Conventional"]  # as opposed to organic


@contextmanager
def once_finished(exercises):
    """Lets the lesson go on while an exercise is still a TODO."""
    try:
        yield
    except NotImplementedError:
        print(f"Finish {exercises}, then run this cell again.")


def plot_sales(title, outliers=None):
    plt.figure(figsize=(8, 3.5))
    plt.plot(sales["week_ending"], sales["total_units"] / 1e6, color="gray", linewidth=0.7)
    if outliers is not None:
        plt.scatter(outliers["week_ending"], outliers["total_units"] / 1e6, s=14, zorder=2)
    plt.ylabel("Avocados sold (millions)")
    plt.title(title)
    plt.show()


plot_sales("Always look first. Does anything surprise you?")

# %% [markdown]
# ## 1. Turn text into numbers
#
# People type amounts in many ways, and one "$130K" makes pandas treat a whole column as text.
# The small report below is made up, in the style of a spreadsheet kept by hand.

# %%
report = pd.DataFrame(
    [
        ("North", 1, "$130K", 12),
        ("South", 1, "98,500", None),
        ("North", 2, "$1.2M", 14),
        ("South", 2, "n/a", 9),
        ("North", 2, " 120k ", 14),
        ("North", 3, "-$2,500", 3),
        ("South", 1, "", 10),
    ],
    columns=["shop", "week", "takings", "staff"],
)
print(report)

# %% [markdown]
# **Write `parse_amount(value)`.** It takes one cell and returns one number.
#
# - Text that holds an amount has these parts, in this order: perhaps a minus sign; perhaps a
#   dollar sign; digits, perhaps with commas between thousands and a decimal point; and perhaps
#   `K` for thousand or `M` for million, as a capital or a small letter. There may be spaces
#   before and after the whole.
# - Any other text, such as `""`, `"unknown"` or `"3 or 4"`, gives `np.nan`. So does a gap, which
#   arrives as `None` or `np.nan`. Not knowing an amount is different from its being zero.
# - A value that is already a number keeps its value.
# - Near misses, such as `"1e3"` or `"5$"`, do not occur. You may treat them as you like.
#
# *Example.* `"$130K"` gives 130000, `" 1.2m "` gives 1200000, `"-$2,500"` gives −2500, and `7.5`
# gives 7.5.
#
# *Tip.* Look up the string methods `strip`, `upper`, `replace` and `endswith`. `float(text)`
# raises a `ValueError` when the text is not a number, and `try` with `except` can catch that.


# %%
def parse_amount(value):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %%
with once_finished("parse_amount"):
    print(report.assign(as_number=[parse_amount(cell) for cell in report["takings"]]))

# %% [markdown]
# ## 2. Gaps and duplicates
#
# North's second week is in the report twice: someone typed 1.2 million, then added a row to
# correct it. A repeated row counts double in a fit, and can land in both the training and the
# test rows. The columns that say what a row is about, here `shop` and `week`, are its **keys**.
#
# A row without a **target**, the value that we want to predict, can teach nothing, and making up
# a target would teach something false. A row that lacks only a feature is still useful: you will
# fill such gaps in exercise 8.
#
# **Write `clean_table(data, keys, target)`.** `keys` is a list of column names, and `target` is
# the name of a numeric column. The key columns have no gaps.
#
# 1. First leave out the rows that have a gap in `target`.
# 2. Then, among the remaining rows that agree in all the `keys`, keep only the last.
#
# Return a DataFrame with all the columns, and with the kept rows in their original order. Gaps in
# other columns stay as they are.
#
# *Example.* Counting from 0, rows 3 and 6 of the report have no takings, and row 4 replaces row
# 2. That leaves rows 0, 1, 4 and 5. Row 1 stays, because its later twin was left out first.
#
# *Tip.* Read about the options of the DataFrame methods `dropna` and `drop_duplicates`.


# %%
def clean_table(data, keys, target):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %%
with once_finished("exercises 1 and 2"):
    parsed = report.assign(takings=[parse_amount(cell) for cell in report["takings"]])
    print(clean_table(parsed, ["shop", "week"], "takings"))

# %% [markdown]
# ## 3. Find outliers
#
# An **outlier** is a value far from the rest. The mean and the standard deviation are poor tools
# for finding one, because the outlier drags them along. Quartiles hardly move. A quarter of the
# values lie below the first quartile, $Q_1$, and three quarters below the third, $Q_3$. The
# distance between them is the **interquartile range** (IQR), and it sets two **fences**:
#
# $$\text{low} = Q_1 - 1.5 \cdot \text{IQR} \qquad\qquad \text{high} = Q_3 + 1.5 \cdot \text{IQR}$$
#
# **Write `find_outliers(values)`.** `values` is a flat NumPy array of numbers. Return a flat array
# of the same length, with `True` for each value below the low fence or above the high one.
#
# - A value exactly on a fence is not an outlier.
# - Gaps are not outliers, and play no part in the quartiles. At least one value is not a gap.
# - The quartiles are the 25th and 75th percentiles as NumPy and pandas work them out by default,
#   which may fall between two values.
#
# *Example.* For `[-1, 2, 3, 4, nan, 5, 6, 30]`, $Q_1$ = 2.5 and $Q_3$ = 5.5, so the IQR is 3 and
# the fences are −2 and 10. Only the last value is an outlier.
#
# *Tip.* `np.percentile` gives `nan` as soon as there is one gap; `np.nanpercentile` skips them.
# Between arrays, "or" is written `|`, with each comparison in brackets.


# %%
def find_outliers(values):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %%
with once_finished("find_outliers"):
    is_odd = np.asarray(find_outliers(sales["total_units"].to_numpy()), dtype=bool)
    plot_sales("The outliers that you found in the sales", sales[is_odd])

    is_wet = np.asarray(find_outliers(weather["precipitation"].to_numpy()), dtype=bool)
    plt.figure(figsize=(8, 3.5))
    plt.scatter(weather["date"], weather["precipitation"], s=5, color="gray")
    plt.scatter(weather["date"][is_wet], weather["precipitation"][is_wet], s=8, label="outlier")
    plt.ylabel("Rainfall (millimetres)")
    plt.title(f"The same rule marks {is_wet.sum()} of Seattle's {len(weather):,} days")
    plt.legend()
    plt.show()

# %% [markdown]
# An outlier is a question, not a verdict. A whole country did not stop buying avocados for four
# weeks of 2017, so the dots at zero are errors, and we leave them out from now on. The peaks look
# real: many fall in early February, around the Super Bowl. Seattle's wet days are real too, and
# they are the very days that a forecast is for. Deleting or capping true values of the target
# only makes a model's test look easier than its job.
#
# ## 4. Rank the features
#
# Which columns are worth giving to a model? A quick guide is each one's **correlation** with the
# target (Pearson's $r$, the usual kind). It runs from −1 to 1, and 0 means no straight-line
# relation. A correlation of −0.8 is just as useful as one of 0.8.
#
# **Write `rank_features(data, target)`.** Return a list with the names of all the numeric columns
# other than `target`, from the strongest correlation with it to the weakest, whatever the sign.
#
# - Numeric columns hold whole numbers or decimals. Leave out columns of text or dates.
# - For each column, use all the rows in which neither it nor the target has a gap.
# - A column that never changes has no correlation. It goes last. The checks have no ties.
#
# *Example.* If the correlations with the target are 0.3 for `wind`, −0.6 for `sun` and 0.1 for
# `day`, the result is `["sun", "wind", "day"]`.
#
# *Tip.* `data.select_dtypes("number")` keeps the numeric columns. The pandas method `corr` treats
# gaps in the way that is asked for here.


# %%
def rank_features(data, target):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %%
with once_finished("rank_features"):
    days = weather.assign(
        rain_yesterday=weather["precipitation"].shift(1), day_of_month=weather["date"].dt.day
    )
    ranked = list(rank_features(days, "precipitation"))
    plt.figure(figsize=(7, 3), layout="tight")
    plt.barh(ranked, [days[column].corr(days["precipitation"]) for column in ranked])
    plt.gca().invert_yaxis()
    plt.axvline(0, color="gray")
    plt.xlabel("Correlation with the day's rainfall")
    plt.title("Your ranking, from the top down")
    plt.show()

# %% [markdown]
# A ranking looks at one column at a time, and only for straight lines, so it is a first guide. If
# you use it to choose features, rank on the training rows alone: choosing is part of learning.
#
# ## 5. Columns that are too good
#
# A column **leaks** when it carries information about the target that you will not have at the
# moment of predicting. The model then shines in your tests and fails in use. The plainest leak
# is the target itself in disguise: in other units, as a logarithm, or subtracted from something.
#
# A disguise may bend the line, which lowers Pearson's $r$, but it keeps the rows in the same
# order, or exactly reverses it. So replace each value by its **rank** (1 for the smallest, 2 for
# the next; equal values share their average rank) and correlate the ranks. This is **Spearman's
# correlation**.
#
# **Write `find_leaks(data, target, threshold)`.** Return a list, in any order, with the names of
# the numeric columns other than `target` whose Spearman correlation with it is at least
# `threshold` in size, whatever the sign. The list may be empty. Here `data` has no gaps. Columns
# of text or dates, and columns that never change, are never in the list. In the checks, no
# correlation is exactly on the threshold.
#
# *Example.* Let the target be `[1, 10, 100, 1000]`. The column `[0, 1, 2, 3]` has a Pearson
# correlation of only 0.82 with it, but a Spearman correlation of 1. For `[5, 7, 6, 8]`, Spearman's
# is 0.8. With a threshold of 0.95, only the first column is in the list.
#
# *Tip.* Look at the options of `corr`, or at the method `rank`.


# %%
def find_leaks(data, target, threshold):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# Here is the sales table as an analyst might leave it, with three columns added.

# %%
parts = ["small_units", "large_units", "extra_large_units", "bagged_units"]
weeks = sales.loc[
    sales["total_units"] > 1e6, ["week_ending", "average_price", "total_units", *parts]
]
weeks = weeks.assign(
    log_units=np.log(weeks["total_units"]),
    revenue=weeks["average_price"] * weeks["total_units"],
    previous_units=weeks["total_units"].shift(1),
).dropna()

with once_finished("find_leaks"):
    print("Suspects:", find_leaks(weeks, "total_units", 0.95))

figure, panels = plt.subplots(1, 3, figsize=(9, 3), sharey=True, layout="tight")
views = {
    "log_units": weeks["log_units"],
    "bagged_units (millions)": weeks["bagged_units"] / 1e6,
    "the four parts, added (millions)": weeks[parts].sum(axis=1) / 1e6,
}
for panel, (view, shown) in zip(panels, views.items(), strict=True):
    panel.scatter(shown, weeks["total_units"] / 1e6, s=6)
    panel.set_xlabel(view)
panels[0].set_ylabel("total_units (millions)")
plt.show()

# %% [markdown]
# ## 6. What would you know in time?
#
# The middle picture looks innocent, and the one on the right shows that it is not: the bagged
# avocados are one of the parts that add up to the total. No formula
# finds every leak. The test that always works is a question: **would I know this value at the
# moment when I need the prediction?**
#
# You must forecast a week's `total_units` on the evening before that week starts. By then the
# shops have fixed their prices, and all earlier weeks have been counted.
#
# | Column | Meaning |
# |---|---|
# | `week_ending` | The date of the week's last day |
# | `average_price` | The price for that week, fixed before it starts |
# | `small_units`, `large_units`, `extra_large_units` | Sold loose in that week, by size |
# | `bagged_units` | Sold in bags in that week |
# | `log_units` | The logarithm of `total_units` |
# | `revenue` | The dollars that customers spent on avocados in that week |
# | `previous_units` | All avocados sold in the week before |
#
# **Set `leaky_columns`** to a list, in any order, with the names of all the columns listed just
# above that you must not use. Type the names in. The check that you can run looks only at the
# form of your list; whether it is right is settled in grading.
#
# *Example.* To forecast tomorrow's rain from the weather table, the list would hold `"weather"`
# and `"wind"`, among others: both describe tomorrow, and are recorded only when it is over.

# %%
# TODO: replace the dots with your code.
leaky_columns = ...

# %% [markdown]
# ## 7. A split that respects time
#
# Rows can leak too. After a random split, most test days lie between two training days, so the
# model only has to fill in a hole. A real forecast knows nothing of what comes later. To test
# one honestly, train on the past and test on the future.
#
# **Write `split_by_time(data, date_column, periods)`.** Return `(train, test)`, two DataFrames
# with all the columns of `data`. `test` has every row whose date is among the `periods` latest
# **distinct** dates in the table, and `train` has all the other rows.
#
# - The column named by `date_column` holds pandas dates, with no gaps. They compare and sort like
#   numbers, and need not be evenly spaced.
# - The rows may come in any order, and several may share a date. Within each of your two tables,
#   any order is fine.
# - `periods` is at least 1, and less than the number of distinct dates.
#
# *Example.* Five rows are dated 9, 2, 20, 9 and 5 March. With `periods=2`, the test dates are 9
# and 20 March, so `test` has three rows and `train` has two.


# %%
def split_by_time(data, date_column, periods):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# How much does it matter? The model below knows nothing about weather. To predict a day's highest
# temperature, it copies the training day that is nearest in time. We score it on 365 days, chosen
# in two ways.


# %%
def miss_of_copying(known, unknown):
    distances = np.abs(unknown[["date"]].to_numpy() - known["date"].to_numpy())
    copied = known["temp_max"].to_numpy()[distances.argmin(axis=1)]
    return np.mean(np.abs(copied - unknown["temp_max"].to_numpy()))


with once_finished("split_by_time"):
    past, future = split_by_time(weather, "date", 365)
    drawn = weather.sample(365, random_state=0)
    splits = {"At random": (weather.drop(drawn.index), drawn), "Your split": (past, future)}
    figure, panels = plt.subplots(2, figsize=(8, 5), sharex=True, layout="tight")
    for panel, (way, (known, unknown)) in zip(panels, splits.items(), strict=True):
        panel.scatter(known["date"], known["temp_max"], s=5, color="gray", label="train")
        panel.scatter(unknown["date"], unknown["temp_max"], s=5, label="test")
        panel.set_title(f"{way}: copying misses by {miss_of_copying(known, unknown):.1f} °C")
        panel.set_ylabel("Highest temperature (°C)")
    panels[0].legend(loc="upper left")
    plt.show()

# %% [markdown]
# ## 8. Learn from the training rows only
#
# Most models refuse gaps, and many work best when all features have a similar size. So we fill
# the gaps and **standardise** each column. Both steps learn something from data: a median, a
# mean, a spread. If the test rows have a say in those numbers, they are no longer unseen. And if
# the test rows get numbers of their own, the same day is described differently depending on
# which other days come with it.
#
# **Write `prepare(train, test)`.** Both tables have the same numeric columns, in the same order.
# Return `(train, test)` as two new DataFrames, with their rows and columns in the order given.
# Treat each column separately:
#
# 1. Fill its gaps, in both tables, with the **median** of its known training values. There is
#    at least one.
# 2. Work out the mean and the standard deviation of the **filled** training column. For the
#    standard deviation, divide by $n$, as NumPy and scikit-learn do; pandas needs `ddof=0`.
# 3. In both tables, subtract that mean and divide by that standard deviation. If all the
#    column's training values are equal, divide by 1 instead. (Rounding can leave their standard
#    deviation just above 0.)
#
# *Example.* A training column `[1, nan, 2, 7]` has the median 2, and becomes `[1, 2, 2, 7]`. That
# has the mean 3 and the standard deviation 2.345, so the result is about
# `[-0.853, -0.426, -0.426, 1.706]`. The test column `[nan, 10]` becomes about `[-0.426, 2.985]`.


# %%
def prepare(train, test):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# Now put the pieces together in an honest forecast of rain. It uses only the day before's
# readings, learns from 2012 to 2014, and is tested on 2015. To give your `prepare` some work, we
# pretend that the wind gauge failed on every tenth day.

# %%
from sklearn.linear_model import LinearRegression

readings = ["precipitation", "temp_max", "temp_min", "wind"]
forecasts = weather[readings].shift(1).assign(date=weather["date"], rain=weather["precipitation"])
forecasts.loc[::10, "wind"] = np.nan

with once_finished("exercises 7 and 8"):
    early, late = (part.sort_values("date") for part in split_by_time(forecasts, "date", 365))
    X_early, X_late = prepare(early[readings], late[readings])
    expected_rain = LinearRegression().fit(X_early, early["rain"]).predict(X_late)
    for method, guess in {"the mean": early["rain"].mean(), "the model": expected_rain}.items():
        print(f"RMSE of {method}: {np.sqrt(np.mean((late['rain'] - guess) ** 2)):.2f} mm")
    plt.figure(figsize=(8, 3.5))
    plt.plot(late["date"], late["rain"], color="gray", linewidth=0.7, label="what fell")
    plt.plot(late["date"], expected_rain, label="your forecast")
    plt.ylabel("Rainfall (millimetres)")
    plt.title("An honest forecast is a modest one")
    plt.legend()
    plt.show()

# %% [markdown]
# ## 9. Too good to be true
#
# A colleague forecasts a week's `total_units` from `average_price`, `bagged_units` and the three
# sizes sold loose. They hold out a random fifth of the weeks, and report a typical miss of less
# than 0.1%. **Would you trust this model to forecast next week?** In three to five sentences, say
# why the miss is so small, whether holding out the latest weeks instead would have exposed the
# fault, and what a fair test looks like. Staff mark this answer.

# %%
# TODO: write your answer between the triple quotes.
explanation = """

"""
