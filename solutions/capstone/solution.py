# %% [markdown]
# # Capstone: pricing houses from start to finish
#
# An estate agent asks you for a model that prices houses. This time nobody tells you which model
# to use. You will follow the routine of a real project: set test rows aside, find a score to
# beat, prepare the features, compare models, test the winner once, and report where it fails.
#
# There are six functions to write and one report. For each, read the statement, fill in the TODO,
# and check your answer before you go on.
#
# **Rules for every exercise**
#
# - Errors are measured by the **mean absolute error** (MAE): the average size of a miss.
# - Use the function's arguments, not the lesson's variables: the checks bring other data. Row
#   labels are distinct, but need not be 0, 1, 2 and so on.
# - Return your result, unrounded, and do not change the arguments.
# - You may use NumPy, pandas, all of scikit-learn and the standard library. Any function may call
#   the ones that you wrote before it.
#
# The data are 2,930 real sales in Ames, Iowa, from 2006 to 2010. The target is `sale_price`, in
# dollars. These are the features:
#
# | Columns | Meaning |
# |---|---|
# | `living_area`, `first_floor_area`, `second_floor_area` | Square feet above ground |
# | `lot_area`, `basement_area`, `garage_area` | Square feet; the last two may be 0 |
# | `bedrooms`, `full_baths`, `fireplaces`, `garage_cars` | Counts |
# | `year_built`, `year_remodeled`, `year_sold` | Years |
# | `neighborhood`, `building_type`, `central_air` | Categories, as text |
#
# An agent's records are never complete, so we blank one numeric value in a hundred. Then, before
# looking at anything, we lock a fifth of the houses away as test rows.

# %%
from contextlib import contextmanager

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

CATEGORICAL = ["neighborhood", "building_type", "central_air"]
NUMERIC = [
    *["living_area", "first_floor_area", "second_floor_area"],
    *["lot_area", "basement_area", "garage_area"],
    *["bedrooms", "full_baths", "fireplaces", "garage_cars"],
    *["year_built", "year_remodeled", "year_sold"],
]

ames = pd.read_csv("data/ames.csv")
is_blank = np.random.default_rng(0).random(ames[NUMERIC].shape) < 0.01
records = ames.assign(**ames[NUMERIC].mask(is_blank))
X_train, X_test, y_train, y_test = train_test_split(
    records.drop(columns="sale_price"), records["sale_price"], test_size=0.2, random_state=0
)


@contextmanager
def once_finished(exercises):
    """Lets the lesson go on while an exercise is still a TODO."""
    try:
        yield
    except NotImplementedError:
        print(f"Finish {exercises}, then run this cell again.")


figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.5), layout="tight")
left.hist(y_train / 1000, bins=50)
left.set(xlabel="Price (thousands of dollars)", ylabel="Houses", title="A few houses cost far more")
right.scatter(X_train["year_built"], y_train / 1000, s=5, alpha=0.4)
right.set(xlabel="Year built", ylabel="Price (thousands of dollars)", title="Not a straight line")
plt.show()

# %% [markdown]
# ## 1. A score to beat
#
# Is a miss of 30,000 dollars good? You cannot say until you know how well you would do with no
# model at all. A **baseline** ignores the features and gives every house the same price. For the
# MAE, the best single price is the median. Like any model, it must learn from training rows only.
#
# **Write `baseline_mae(y_train, y_test)`.** Both are Series of numbers, without gaps. Return the
# MAE on `y_test` of always predicting the median of `y_train`.
#
# *Example.* For `y_train = [100, 120, 140, 400]` the median is 130. For `y_test = [90, 150, 190]`
# the misses have the sizes 40, 20 and 60, so the result is 40.


# %%
def baseline_mae(y_train, y_test):
    # BEGIN SOLUTION
    return np.mean(np.abs(y_test - np.median(y_train)))
    # END SOLUTION


# %%
with once_finished("baseline_mae"):
    miss = np.squeeze(baseline_mae(y_train, y_test))
    print(f"With no model, the average miss is {miss:,.0f} dollars.")

# %% [markdown]
# ## 2. Make better features
#
# What you know about houses can save a model a lot of work. Buyers care about a house's age and
# its whole size. And 200 more square feet change a cottage more than a mansion, which a logarithm
# expresses. Each of these comes from one row alone and never touches the price, so it cannot leak.
#
# **Write `add_features(houses)`.** `houses` is a DataFrame with at least the columns named below.
# Return a new DataFrame with the same rows in the same order, all the columns of `houses`, and
# these three more, in any order:
#
# | Column | Value |
# |---|---|
# | `age` | The years from `year_built` to `year_sold`; negative for a sale before building |
# | `total_area` | `living_area` and `basement_area` together |
# | `log_area` | The natural logarithm of `living_area`, which is always above 0 |
#
# Leave gaps as they are. Where a new value depends on a gap, it is a gap too.
#
# *Example.* A house built in 1990 and sold in 2008, with 1,000 square feet of living area and a
# basement of 600, has `age` 18, `total_area` 1600 and `log_area` about 6.908.


# %%
def add_features(houses):
    # BEGIN SOLUTION
    return houses.assign(
        age=houses["year_sold"] - houses["year_built"],
        total_area=houses["living_area"] + houses["basement_area"],
        log_area=np.log(houses["living_area"]),
    )
    # END SOLUTION


# %%
with once_finished("add_features"):
    richer = add_features(X_train)
    figure, panels = plt.subplots(1, 2, figsize=(9, 3.5), sharey=True, layout="tight")
    for panel, area in zip(panels, ["living_area", "total_area"], strict=True):
        panel.scatter(richer[area], y_train / 1000, s=5, alpha=0.4)
        correlation = richer[area].reset_index(drop=True).corr(y_train.reset_index(drop=True))
        panel.set(xlabel=f"{area} (square feet)", title=f"Correlation {correlation:.2f}")
    panels[0].set_ylabel("Price (thousands of dollars)")
    plt.show()

# %% [markdown]
# ## 3. Prepare every kind of column
#
# Most models want a table of numbers with no gaps. A scikit-learn **transformer** makes one:
# `fit(rows)` learns what it needs from the training rows, and `transform(rows)` then applies
# exactly that to any rows. You need five tools, which the next cell imports:
#
# - `SimpleImputer` fills gaps; its `strategy` says with what.
# - `StandardScaler` gives each column the mean 0 and the standard deviation 1.
# - `OneHotEncoder` makes a column of 0s and 1s for each category; read about its option
#   `handle_unknown`. With `sparse_output=False` it gives a plain array, which any model takes.
# - `make_pipeline(first, second, ...)` joins steps, so that each feeds the next.
# - `ColumnTransformer([(name, transformer, columns), ...])` sends each list of columns through its
#   own transformer, and puts the results side by side. The names are yours to choose.
#
# **Write `make_preprocessor(numeric, categorical)`.** Both are lists of column names, and either
# may be empty. Return a new transformer that is not yet fitted. Once it has been fitted to a
# DataFrame, it must:
#
# - fill the gaps in each `numeric` column with its training median, and then standardise it;
# - one-hot encode each `categorical` column (these have no gaps), and accept a category that
#   was not in the training rows without an error;
# - leave out all other columns.
#
# The order of the output's columns is up to you.
#
# *Example.* Fitted to three rows with `area` 1, gap, 3 and `town` A, B, A, it turns them into about
# `[[-1.22, 1, 0], [0, 0, 1], [1.22, 1, 0]]`. A new row with `area` 3 and `town` C becomes
# `[1.22, 0, 0]`.

# %%
from sklearn.compose import ColumnTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def make_preprocessor(numeric, categorical):
    # BEGIN SOLUTION
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    categories = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return ColumnTransformer([("numbers", numbers, numeric), ("text", categories, categorical)])
    # END SOLUTION


# %% [markdown]
# ## 4. Compare models fairly
#
# If you try ten models on the test rows and keep the best, its score is partly luck, and you have
# no unseen rows left to find that out. So compare models by **cross-validation**, within the
# training rows. Divide them into groups called **folds**, and let each fold in turn play the test
# rows. When the preprocessor is inside the model's pipeline, it too learns afresh in each turn,
# and nothing leaks.
#
# **Write `cross_validated_mae(model, X, y, folds)`.** `model` is an unfitted scikit-learn model,
# `X` a DataFrame and `y` a Series. `folds` is a NumPy array with a whole number for each row, by
# position; rows with the same number form a fold. There are at least two folds, of any sizes and
# with any numbers from 0 up.
#
# For each fold, fit a fresh copy of `model` to all the other rows, and work out its MAE on the
# fold. Return the plain mean of those MAEs, so that every fold counts the same. `model` itself
# must stay unfitted: `clone(model)` makes a fresh copy.
#
# *Example.* Take a model that predicts the mean of its training targets, `y = [1, 9, 8]` and
# `folds = [0, 0, 1]`. For fold 0 it predicts 8 and misses by 7 and 1, an MAE of 4. For fold 1 it
# predicts 5, an MAE of 3. The result is 3.5.
#
# *Tip.* `folds == 0` is an array of `True` and `False` that can pick rows from `X` and from `y`.

# %%
from sklearn.base import clone


def cross_validated_mae(model, X, y, folds):
    # BEGIN SOLUTION
    scores = []
    for fold in np.unique(folds):
        held = folds == fold
        predictions = clone(model).fit(X[~held], y[~held]).predict(X[held])
        scores.append(np.mean(np.abs(predictions - y[held])))
    return np.mean(scores)
    # END SOLUTION


# %% [markdown]
# Here is a first contest. **Add candidates of your own**, and run the cell again. Some ideas:
#
# - `Ridge` is least squares with a penalty on large weights. It steadies the prices of
#   neighbourhoods with few sales.
# - `RandomForestRegressor` and `HistGradientBoostingRegressor`, in `sklearn.ensemble`, combine many
#   small decision trees. They find curves by themselves.
# - `FunctionTransformer(add_features)`, from `sklearn.preprocessing`, makes your features the
#   first step of a pipeline. Give the preprocessor the new columns too, as
#   `NUMERIC + [...]`.
# - A good location adds a percentage to a price, not a fixed sum, so a line fits the logarithm
#   of the price better. `TransformedTargetRegressor`, in `sklearn.compose`, fits a model to a
#   transformed target and turns its predictions back. Give it your model, `func=np.log` and
#   `inverse_func=np.exp`.

# %%
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeRegressor

with once_finished("exercises 3 and 4"):
    candidates = {
        "line, area alone": make_pipeline(
            make_preprocessor(["living_area"], []), LinearRegression()
        ),
        "line, all numbers": make_pipeline(make_preprocessor(NUMERIC, []), LinearRegression()),
        "line, all columns": make_pipeline(
            make_preprocessor(NUMERIC, CATEGORICAL), LinearRegression()
        ),
        "one deep tree": make_pipeline(
            make_preprocessor(NUMERIC, CATEGORICAL), DecisionTreeRegressor(random_state=0)
        ),
    }
    five_folds = np.arange(len(X_train)) % 5  # the rows are already shuffled
    contest = {
        name: cross_validated_mae(candidate, X_train, y_train, five_folds)
        for name, candidate in candidates.items()
    }
    plt.figure(figsize=(7, 3), layout="tight")
    plt.bar_label(plt.barh(list(contest), list(contest.values())), fmt="{:,.0f}", padding=3)
    plt.margins(x=0.15)
    plt.xlabel("Cross-validated MAE (dollars; lower is better)")
    plt.title("Your contest")
    plt.show()

# %% [markdown]
# ## 5. Your model
#
# **Write `fit_model(X, y)`.** `X` is a DataFrame of about 1,500 houses with the 16 feature columns,
# and `y` is a Series of their prices. Return a **fitted** model, of any kind. Its method
# `predict(X_new)` must take another such DataFrame, as it is, and return a price in dollars for
# each row.
#
# - Any numeric column may have gaps, and `X_new` may hold categories that `X` does not.
# - A house's predicted price must not depend on which other houses are in `X_new`.
# - You may use the lists `NUMERIC` and `CATEGORICAL`.
# - Learn from `X` and `y` alone. The checks use other price levels than the lesson's.
# - One call may take 30 seconds on one processor core. Search for good settings in a cell of your
#   own, and type the winners in.
#
# **How it is scored.** Your MAE on new houses is set against the baseline's, and against that of
# the **plain line**: least squares on all 16 columns, the contest's "line, all columns". To beat
# that line you need a model that can bend, so try the ideas above.
#
# The check that you can run uses real Ames houses at higher prices. Because those prices are
# public, grading also uses a **synthetic** town: made-up houses, whose made-up prices follow
# patterns like those of Ames, but bend more. Your function learns from 1,500 of them and is scored
# on 2,000 others.
#
# | Your MAE is at most | Points in Ames | Points in the synthetic town |
# |---|---:|---:|
# | 80% of the baseline's | 4 | 6 |
# | 110% of the plain line's | | 7 |
# | 95% of the plain line's | 5 | |
# | 90% of the plain line's, and 95% in Ames too | | 8 |
#
# A model that uses every column and honestly passes the check that you can run should earn them
# all. If yours draws random numbers, set its `random_state`, so that it scores the same each time.
# If your course has a leaderboard, it shows your MAE in a second synthetic town, and does not
# affect your grade.
#
# *Example.* If the plain line misses by 40,000 dollars and your model by 36,000, that is 90%.


# %%
def fit_model(X, y):
    # BEGIN SOLUTION
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.linear_model import Ridge
    from sklearn.preprocessing import FunctionTransformer

    preprocessor = make_preprocessor([*NUMERIC, "age", "total_area", "log_area"], CATEGORICAL)
    steps = make_pipeline(FunctionTransformer(add_features), preprocessor, Ridge())
    return TransformedTargetRegressor(steps, func=np.log, inverse_func=np.exp).fit(X, y)
    # END SOLUTION


# %% [markdown]
# When you have made your choice, unlock the test rows. If you go back and tune the model to this
# number, it stops being an honest estimate.

# %%
with once_finished("fit_model"):
    estimates = np.ravel(fit_model(X_train, y_train).predict(X_test))
    print(f"MAE on the test rows: {np.mean(np.abs(estimates - y_test)):,.0f} dollars")
    plt.figure(figsize=(5, 5))
    plt.scatter(y_test / 1000, estimates / 1000, s=8, alpha=0.5)
    plt.axline((100, 100), slope=1, color="gray")
    plt.xlabel("True price (thousands of dollars)")
    plt.ylabel("Predicted price (thousands of dollars)")
    plt.title("Your model, on unseen houses")
    plt.show()

# %% [markdown]
# ## 6. Where does it go wrong?
#
# One average can hide a model that serves some people well and others badly. Before anyone relies
# on yours, split its error by group.
#
# **Write `error_by_group(y_true, y_pred, groups)`.** All three are flat NumPy arrays of one length,
# and `groups` holds a name for each row. Return a dict that maps each name to the MAE of its rows.
# The order of the keys does not matter, and a Series labelled with the names will do too.
#
# *Example.* For `y_true = [10, 20, 30]`, `y_pred = [12, 25, 26]` and
# `groups = ["old", "new", "old"]`, the result is `{"old": 3.0, "new": 5.0}`.


# %%
def error_by_group(y_true, y_pred, groups):
    # BEGIN SOLUTION
    return pd.Series(np.abs(y_true - y_pred)).groupby(groups).mean().to_dict()
    # END SOLUTION


# %%
with once_finished("exercises 5 and 6"):
    estimates = np.ravel(fit_model(X_train, y_train).predict(X_test))
    places = X_test["neighborhood"].to_numpy()
    misses = pd.Series(error_by_group(y_test.to_numpy(), estimates, places)).sort_values()
    plt.figure(figsize=(8, 1 + 0.25 * len(misses)), layout="constrained")
    plt.barh([f"{place} ({np.sum(places == place)})" for place in misses.index], misses / 1000)
    plt.xlabel("MAE (thousands of dollars)")
    plt.margins(y=0.01)
    plt.suptitle("Your error by neighbourhood (test houses)")
    plt.show()

# %% [markdown]
# The numbers in brackets matter: a bar that rests on two or three houses is mostly chance.
#
# ## 7. Report to the client
#
# **Write to the estate agent**, in five to eight plain sentences. Say which model you chose, over
# which others, and how you decided. Say how far off its prices typically are, and what that should
# be compared with. Name the houses on which it does worst, and one situation in which it should
# not be used at all. Staff mark this answer.

# %%
# BEGIN SOLUTION
explanation = """
I chose a ridge regression on the logarithm of the price. In five-fold cross-validation on the
training houses it beat plain lines and a single tree, and it is easy to explain. On houses that
I kept aside until the end it misses by about 19,000 dollars on average, roughly a third of the
miss of quoting the middle price for every house. It does worst on very large houses and in the
dearest areas, where the finish matters and the records are silent. It has seen only Ames
from 2006 to 2010, so do not use it for another town or for today's prices without fitting it again.
"""
# END SOLUTION
