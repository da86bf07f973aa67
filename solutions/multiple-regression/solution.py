# %% [markdown]
# # Multiple regression: many features at once
#
# A home's gas use depends on the weather *and* on its walls. A wage depends on age *and* on
# education. **Multiple regression** gives every feature a slope of its own. You will fit such
# models in two ways, feed them categories, and learn when their numbers can be believed.
#
# There are ten short functions to write and one question to answer. For each, read the statement,
# fill in the TODO, and check your answer before you go on.
#
# **Rules for every exercise**
#
# - `X` is a two-dimensional NumPy array with $n$ rows, one for each example, and $d$ columns, one
#   for each feature. It has no column of ones. `y` is a flat array of $n$ targets, `w` a flat array
#   of $d$ weights, and `b` a number. Arrays may hold whole numbers or decimals, of either sign.
# - Use the function's arguments, not the lesson's variables: the checks bring other data.
# - Return your result, unrounded. Where a flat array is asked for, a column will not do.
# - Do not change the arguments. `X -= 1` changes the caller's array; `X - 1` makes a new one.
# - Write exercises 1 to 8 with NumPy, pandas and the standard library, but no scikit-learn. Any
#   function may call the ones that you wrote before it.
# - The examples show lists. To try one, wrap each list in `np.array(...)`.

# %%
from contextlib import contextmanager

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

weeks = pd.read_csv("data/home_gas.csv")
weeks["insulated"] = (weeks["insulation"] == "After").astype(int)
conditions = weeks[["temperature", "insulated"]].to_numpy()
gas = weeks["gas"].to_numpy()  # thousands of cubic feet a week


@contextmanager
def once_finished(exercises):
    """Lets the lesson go on while an exercise is still a TODO."""
    try:
        yield
    except NotImplementedError:
        print(f"Finish {exercises}, then run this cell again.")


def plot_gas(title, predictions=None):
    """Draws every week, and a model's prediction for it."""
    plt.figure(figsize=(7, 4))
    for state, label in enumerate(["before insulation", "after insulation"]):
        rows = conditions[:, 1] == state
        plt.scatter(conditions[rows, 0], gas[rows], s=15, label=label)
        if predictions is not None:
            plt.plot(conditions[rows, 0], np.asarray(predictions)[rows])
    plt.xlabel("Temperature outdoors (°C)")
    plt.ylabel("Gas (thousands of cubic feet a week)")
    plt.title(title)
    plt.legend()
    plt.show()


plot_gas("One English house, week by week: no single line fits")

# %% [markdown]
# ## 1. Predict from many features
#
# Each feature gets its own slope, now called a **weight** or a **coefficient**. There is still one
# intercept. For a row with the features $x_1, \dots, x_d$, the prediction is
#
# $$\hat y = w_1 x_1 + w_2 x_2 + \dots + w_d x_d + b$$
#
# **Write `predict(X, w, b)`.** It returns a flat array with one prediction for each row of `X`.
#
# *Example.* For `X = [[1, 2], [3, 0], [2, 4]]`, `w = [2, -1]` and `b = 5`, the first row gives
# 2 × 1 − 1 × 2 + 5 = 5. The result is `[5, 11, 5]`.
#
# *Tip.* `*` multiplies element by element. `@` is the **matrix product**: it multiplies each row
# on its left by what is on its right, and adds the products up. When stuck, print each `.shape`.


# %%
def predict(X, w, b):
    # BEGIN SOLUTION
    return X @ w + b
    # END SOLUTION


# %%
with once_finished("predict"):
    plot_gas("A guess: w = [-0.2, -1], b = 6", predict(conditions, np.array([-0.2, -1.0]), 6))

# %% [markdown]
# ## 2. The cost
#
# As with one feature, a row's **error** is its prediction minus its true value,
# $e_i = \hat y_i - y_i$, and the cost is the mean of the squared errors:
#
# $$\text{cost} = \frac{1}{n} \sum_{i=1}^{n} e_i^2$$
#
# **Write `cost(X, y, w, b)`.** It returns one number. Divide by $n$, not by $2n$.
#
# *Example.* With the last example's predictions and `y = [4, 13, 2]`, the errors are 1, −2 and 3.
# The cost is (1 + 4 + 9) / 3 ≈ 4.667.


# %%
def cost(X, y, w, b):
    # BEGIN SOLUTION
    return np.mean((predict(X, w, b) - y) ** 2)
    # END SOLUTION


# %% [markdown]
# ## 3. The gradient
#
# The gradient says how the cost changes when one parameter grows a little. Each weight has its own
# entry, which multiplies the errors by that weight's feature. Here $x_{ij}$ is the value in row
# $i$ and column $j$:
#
# $$g_j = \frac{2}{n} \sum_{i=1}^{n} e_i \, x_{ij} \qquad\qquad
# g_b = \frac{2}{n} \sum_{i=1}^{n} e_i$$
#
# **Write `gradient(X, y, w, b)`.** It returns `(w_gradient, b_gradient)`: a flat array of $d$
# values, and one number.
#
# *Example.* For the errors 1, −2 and 3, the column 1, 3, 2 gives 2/3 × (1 − 6 + 6) ≈ 0.667, and
# the column 2, 0, 4 gives 2/3 × (2 + 0 + 12) ≈ 9.333. The result is about
# `([0.667, 9.333], 1.333)`.
#
# *Tip.* `X.T` is `X` with its rows and columns exchanged.


# %%
def gradient(X, y, w, b):
    # BEGIN SOLUTION
    errors = predict(X, w, b) - y
    return 2 * (X.T @ errors) / len(y), 2 * np.mean(errors)
    # END SOLUTION


# %% [markdown]
# ## 4. Put the features on one scale
#
# One learning rate has to serve every weight. A rate that is safe for a feature in the thousands
# is hopelessly slow for one between 0 and 1. The cure is to **standardise** each column: subtract
# its mean, and divide by its **spread** (standard deviation),
#
# $$s = \sqrt{\frac{1}{n} \sum_{i=1}^{n} (x_i - \bar x)^2}$$
#
# The model then learns weights for that scale. So any rows that come later must be shifted and
# divided by **the training rows' numbers**, not by their own.
#
# **Write `standardize(X_train, X_new)`.** Both have the same columns. Return
# `(train_scaled, new_scaled)`, shaped like the inputs and both scaled with the means and spreads of
# `X_train`. The spread divides by $n$, as NumPy does (pandas divides by $n - 1$). If a column of
# `X_train` is constant, its spread is 0: subtract its mean as usual, but divide by 1. Rounding
# can leave a tiny spread, so it is safest to ask whether the minimum equals the maximum.
#
# *Example.* `X_train = [[1, 7], [5, 7]]` has the means 3 and 7, and the spreads 2 and 0. It becomes
# `[[-1, 0], [1, 0]]`, and `X_new = [[9, 10]]` becomes `[[3, 3]]`.
#
# *Tip.* With `axis=0`, NumPy's summaries give one value for each column.


# %%
def standardize(X_train, X_new):
    # BEGIN SOLUTION
    means, spreads = X_train.mean(axis=0), X_train.std(axis=0)
    spreads = np.where(np.ptp(X_train, axis=0), spreads, 1)  # rounding can hide a spread of 0
    return (X_train - means) / spreads, (X_new - means) / spreads
    # END SOLUTION


# %% [markdown]
# ## 5. Descend until the cost settles
#
# How many steps does descent need? Let it decide: it has **converged** when the cost hardly
# changes. If the cost clearly rises, the learning rate is too large and it has **diverged**.
#
# **Write `descend(X, y, learning_rate, tolerance, max_steps)`.** Use `X` as it is given. Start with
# every weight and `b` at 0, and repeat at most `max_steps` times (at least 1):
#
# 1. Work out the gradient. Subtract `learning_rate` times its parts from `w` and from `b`.
# 2. Add the new cost to the list `history`.
# 3. Compare it with the cost before this step. (For the first step, that is the cost of the
#    all-zero start, which is not in `history`.)
#    - If it **rose by more than** `tolerance`, stop with the status `"diverged"`.
#    - If it **changed by `tolerance` or less**, up or down, stop with the status `"converged"`.
#
# If even the last step meets neither rule, the status is `"unfinished"`. Return
# `(w, b, history, status)`, with `w` and `b` as they are after the last step taken, even a bad one.
#
# *Example.* For `X = [[1], [-1]]` and `y = [6, -2]`, the cost starts at 20. With a learning rate
# of 0.25 and a tolerance of 1, the history is `[5, 1.25, 0.3125]`. The third step gains only
# 0.9375, so descent has `"converged"`, at `w = [3.5]` and `b = 1.75`. With a rate of 1.5, the
# history is `[80]` and the status `"diverged"`.


# %%
def descend(X, y, learning_rate, tolerance, max_steps):
    # BEGIN SOLUTION
    w, b, history = np.zeros(X.shape[1]), 0.0, []
    before = cost(X, y, w, b)
    for _ in range(max_steps):
        w_gradient, b_gradient = gradient(X, y, w, b)
        w, b = w - learning_rate * w_gradient, b - learning_rate * b_gradient
        after = cost(X, y, w, b)
        history.append(after)
        if after - before > tolerance:
            return w, b, history, "diverged"
        if before - after <= tolerance:
            return w, b, history, "converged"
        before = after
    return w, b, history, "unfinished"
    # END SOLUTION


# %% [markdown]
# On the raw columns, the first rate is too large. The second is only a little smaller, yet descent
# crawls. On standardised columns, a far larger rate is safe.

# %%
with once_finished("exercises 1 to 5"):
    scaled, _ = standardize(conditions, conditions)
    runs = {
        "raw, rate 0.035": descend(conditions, gas, 0.035, 1e-8, 150),
        "raw, rate 0.025": descend(conditions, gas, 0.025, 1e-8, 150),
        "standardised, rate 0.2": descend(np.asarray(scaled), gas, 0.2, 1e-8, 150),
    }
    plt.figure(figsize=(7, 4))
    for run, (_, _, curve, outcome) in runs.items():
        plt.semilogy([np.mean(gas**2), *curve], marker=".", label=f"{run}: {outcome}")
    plt.xlabel("Step")
    plt.ylabel("Cost (each labelled mark is 10 times the last)")
    plt.title("Standardising speeds up descent")
    plt.legend()
    plt.show()

# %% [markdown]
# ## 6. Read the weights
#
# A weight is the change in the prediction when its feature rises by 1 **and the other features stay
# as they are**. After standardising, "by 1" means by one spread. That is good for comparing
# features, but a home owner wants to hear about degrees. A model for standardised columns predicts
#
# $$\hat y = w_1 \frac{x_1 - \text{mean}_1}{\text{spread}_1} + \dots +
# w_d \frac{x_d - \text{mean}_d}{\text{spread}_d} + b$$
#
# Multiply this out on paper. What multiplies each $x_j$ is its weight in the original units, and
# all the rest is the new intercept.
#
# **Write `original_units(w, b, means, spreads)`.** `means` and `spreads` are flat arrays with one
# value for each feature, and the spreads are positive. Return `(raw_w, raw_b)`: the weights and the
# intercept that make the same predictions from the raw columns.
#
# *Example.* With `w = [6]`, `b = 10`, `means = [4]` and `spreads = [2]`, the model is
# 6 × (x − 4) / 2 + 10, which is 3x − 2. The result is `([3], -2)`.


# %%
def original_units(w, b, means, spreads):
    # BEGIN SOLUTION
    raw_w = w / spreads
    return raw_w, b - raw_w @ means
    # END SOLUTION


# %% [markdown]
# Read the table like this: at the same temperature, the insulated house burned about 1.57 thousand
# cubic feet less in a week. Insulation has the larger weight in original units, yet temperature has
# the larger one per spread. The size of a weight means nothing until you know its unit.

# %%
with once_finished("exercises 1 to 6"):
    scaled, _ = standardize(conditions, conditions)
    per_spread, level, _, _ = descend(np.asarray(scaled), gas, 0.2, 1e-12, 1000)
    per_unit, base = original_units(
        np.asarray(per_spread), level, conditions.mean(axis=0), conditions.std(axis=0)
    )
    table = {"per spread": np.asarray(per_spread), "per original unit": np.asarray(per_unit)}
    print(pd.DataFrame(table, index=["temperature", "insulated"]).round(2))
    plot_gas("Your fitted model", predict(conditions, np.asarray(per_unit), base))

# %% [markdown]
# ## 7. Least squares in matrix form
#
# As with one feature, there is a direct way. Put a column of ones in front of `X`, and call the
# result $A$. The intercept is now just the weight of that column, so all the parameters fit in one
# vector, $\theta = (b, w_1, \dots, w_d)$, and the predictions are $A \theta$. Setting the gradient
# to zero gives the **normal equations**:
#
# $$A^T A \, \theta = A^T y$$
#
# Books solve them with the inverse of $A^T A$. But if a column is redundant (a copy of another, or
# all zeros), there is no inverse, and many $\theta$ are equally good. NumPy's
# `np.linalg.lstsq(matrix, targets)` finds a least squares solution in either case, as the first of
# the four things that it returns. Give it the table with its column of ones, and `y`, as they are.
#
# **Write `least_squares(X, y)`.** It returns `(w, b)` with the lowest cost: a flat array and a
# number. It must work with redundant columns too; then any pair with the lowest cost is right.
#
# *Example.* `X = [[0, 0], [1, 0], [0, 1], [1, 1]]` and `y = [1, 3, 4, 8]` give `([3, 4], 0.5)`.
#
# *Tip.* `np.column_stack` joins flat arrays and tables side by side.


# %%
def least_squares(X, y):
    # BEGIN SOLUTION
    design = np.column_stack([np.ones(len(X)), X])
    parameters = np.linalg.lstsq(design, y)[0]
    return parameters[1:], parameters[0]
    # END SOLUTION


# %%
with once_finished("least_squares"):
    per_unit, base = least_squares(conditions, gas)
    print("The weights that descent crept up on, in one go:", np.round(per_unit, 2))

# %% [markdown]
# ## 8. Several targets at once
#
# Sometimes the same features should predict several things. Put the $k$ targets side by side in a
# table $Y$. The normal equations stay as they are, with one column of parameters for each target.
# The targets do not affect each other: each gets the model that it would get alone.
#
# **Write `least_squares_many(X, Y)`.** `Y` has the shape `(n, k)`, even when $k = 1$, and no column
# of `X` is redundant. Return `(W, intercepts)`. `W` has the shape `(d, k)`: **a row for each
# feature and a column for each target**. `intercepts` is a flat array of $k$ values.
#
# *Example.* `X = [[0], [1], [2]]` and `Y = [[1, 10], [3, 7], [5, 4]]` give `([[2, -3]], [1, 10])`.


# %%
def least_squares_many(X, Y):
    # BEGIN SOLUTION
    design = np.column_stack([np.ones(len(X)), X])
    parameters = np.linalg.lstsq(design, Y)[0]
    return parameters[1:], parameters[0]
    # END SOLUTION


# %% [markdown]
# Here is the US economy from 1947 to 1962. We predict both the number of people in work and the
# number out of work, from the value of all that the country produced (GNP) and its population.

# %%
economy = pd.read_csv("data/longley.csv")
economy["gnp"] = economy["gnp"] / 1000  # billions of dollars
economy["population"] = economy["population"] / 1000  # millions of people

with once_finished("least_squares_many"):
    inputs, outputs = ["gnp", "population"], ["employed", "unemployed"]
    grid, _ = least_squares_many(economy[inputs].to_numpy(), economy[outputs].to_numpy())
    print("Thousands of people, per billion dollars and per million people:")
    print(pd.DataFrame(np.asarray(grid), index=inputs, columns=outputs).round(1))

# %% [markdown]
# ## 9. Turn categories into numbers
#
# A city is not a number. Coding cities as 1, 2 and 3 would claim that the second lies halfway
# between the others. **One-hot encoding** instead gives each **level** (each different value) a
# column, with 1 in the rows that have it and 0 elsewhere.
#
# Those columns always add up to 1, so with an intercept, one of them is redundant. We leave one
# level out. It is the **baseline**, and each weight is a difference from it.
#
# The training rows decide which columns exist, because the model has weights for those alone.
#
# **Write `one_hot(train, new)`.** Both are lists of strings, and `train` has at least two levels.
# Put the levels of `train` in the order that `sorted` gives, with capitals before small letters,
# and leave out the first. Levels that differ in any way, even by a capital, are different. Return
# `(columns, encoded)`: the list of the remaining levels, and a table of 0s and 1s with **a row for
# each value of `new`** and a column for each of `columns`. A level that `train` never had gets a
# row of zeros, like the baseline. You may use any library.
#
# *Example.* For `train = ["Galt", "Davis", "Folsom", "Galt"]` and
# `new = ["Galt", "Davis", "Yuba"]`, the result is
# `(["Folsom", "Galt"], [[0, 1], [0, 0], [0, 0]])`.


# %%
def one_hot(train, new):
    # BEGIN SOLUTION
    columns = sorted(set(train))[1:]
    return columns, np.array([[value == level for level in columns] for value in new], dtype=int)
    # END SOLUTION


# %% [markdown]
# First, homes in four cities around Sacramento. The model has never seen Davis, so it can only
# price a home there as it would in the baseline city, Antelope.

# %%
with once_finished("exercises 1, 7 and 9"):
    homes = pd.read_csv("data/sacramento.csv")
    homes = homes[homes["city"].isin(["ANTELOPE", "FOLSOM", "GALT", "ROSEVILLE"])]
    cities, asked = list(homes["city"]), ["ANTELOPE", "FOLSOM", "GALT", "ROSEVILLE", "DAVIS"]
    known = np.column_stack([homes["living_area"], one_hot(cities, cities)[1]]).astype(float)
    wanted = np.column_stack([[1800] * 5, one_hot(cities, asked)[1]]).astype(float)
    per_unit, base = least_squares(known, homes["sale_price"].to_numpy())
    print("Predicted price of 1,800 square feet, in dollars:")
    print(pd.Series(list(predict(wanted, np.asarray(per_unit), base)), asked).round(-3).to_string())

# %% [markdown]
# Next, the yearly wages of 3,000 men in the US Mid-Atlantic region, from their age and education.
# The baseline is `< HS Grad`: no high school diploma.

# %%
with once_finished("exercises 7 and 9"):
    workers = pd.read_csv("data/wages.csv")
    schooling, flags = one_hot(list(workers["education"]), list(workers["education"]))
    known = np.column_stack([workers["age"], flags]).astype(float)
    per_unit, _ = least_squares(known, workers["wage"].to_numpy())
    premiums = pd.Series(np.asarray(per_unit), ["One year of age", *schooling]).sort_values()
    plt.figure(figsize=(7, 3), layout="constrained")
    plt.bar_label(plt.barh(premiums.index, premiums), fmt="%.1f", padding=3)
    plt.margins(x=0.1)
    plt.xlabel("Weight (thousands of dollars a year)")
    plt.title("Wages, by age and education")
    plt.show()

# %% [markdown]
# ## 10. Features that repeat each other
#
# A weight describes changing one feature while the others stay put. If the features always move
# together, the data never shows that, and the weights become unreliable even when the predictions
# are good. This is **multicollinearity**.
#
# To measure it for column $j$, predict that column from **all the other columns**, by least squares
# with an intercept. Take the $R^2$ of that fit: 1 minus the sum of its squared errors over the sum
# of the column's squared deviations from its mean. The **variance inflation factor** is
#
# $$\text{VIF}_j = \frac{1}{1 - R_j^2}$$
#
# A VIF of 1 means that the others say nothing about the column. Above 10 is commonly taken as a
# warning. The target plays no part.
#
# **Write `vif(X)`.** It returns a flat array with each column's VIF, in order. `X` has at least two
# columns, and none is constant or exactly redundant. You may use any library.
#
# *Example.* In `X = [[1, 1], [2, 3], [3, 2], [4, 4]]`, each column predicts the other with
# $R^2 = 0.64$, so both VIFs are 1 / 0.36 ≈ 2.778.
#
# *Tip.* `np.delete(X, j, axis=1)` is a copy of `X` without column `j`.


# %%
def vif(X):
    # BEGIN SOLUTION
    factors = []
    for position, column in enumerate(X.T):
        others = np.delete(X, position, axis=1)
        w, b = least_squares(others, column)
        factors.append(np.var(column) / cost(others, column, w, b))
    return np.array(factors)
    # END SOLUTION


# %% [markdown]
# In those sixteen years, prices, GNP and population all grew together. Watch what happens to GNP's
# weight when such companions join it in a model of employment.

# %%
with once_finished("exercises 4, 7 and 10"):
    indicators = economy.drop(columns="employed")
    scaled, _ = standardize(indicators.to_numpy(), indicators.to_numpy())
    inflation = pd.Series(np.asarray(vif(np.asarray(scaled))), indicators.columns).sort_values()
    plt.figure(figsize=(7, 3), layout="constrained")
    plt.bar_label(plt.barh(inflation.index, inflation, log=True), fmt="%.0f", padding=3)
    plt.axvline(10, color="gray", linestyle="--")
    plt.xlim(1, 4000)
    plt.xlabel("VIF (each labelled mark is 10 times the last)")
    plt.title("Five of six features are past the warning line")
    plt.show()
    companions = list(indicators.columns.drop("gnp"))
    for company, extra in {"alone": [], "with the five others": companions}.items():
        known = economy[["gnp", *extra]].to_numpy()
        per_unit, _ = least_squares(known - known.mean(axis=0), economy["employed"].to_numpy())
        print(f"GNP's weight {company}: {np.asarray(per_unit)[0]:.1f} thousand jobs per billion")

# %% [markdown]
# ## 11. What a weight does and does not say
#
# In four to six sentences: **what does the weight of `College Grad` in the wage model mean**, and
# does it show what a degree would earn you? And **why should nobody conclude from the employment
# model with all six features that a higher GNP destroys jobs?** Staff mark this answer.

# %%
# BEGIN SOLUTION
explanation = """
Among men of the same age, college graduates earn about 40 thousand dollars a year more than those
without a high school diploma, the baseline. That compares different people, who also differ in
things that the model leaves out, so it does not show what a degree would cause. GNP has a VIF of
about 1,800, so the other columns predict it almost perfectly, and the data hardly ever shows it
changing while they stay put. Its weight changes sign when they join the model, so that weight
cannot be read as GNP's own effect, although the predictions may be good.
"""
# END SOLUTION
