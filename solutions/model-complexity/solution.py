# %% [markdown]
# # Model complexity: how much should a curve bend?
#
# Many things do not follow a straight line. Sow more seed and you harvest more, until the plants
# begin to crowd each other. You will teach linear regression to draw curves, watch it get carried
# away, and learn how to stop it at the right point.
#
# There are nine short functions to write and one question to answer. For each, read the statement,
# fill in the TODO, and check your answer before you go on.
#
# **Rules for every exercise**
#
# - `x` and `y` are flat NumPy arrays of one length, in no particular order. They may hold whole
#   numbers or decimals, positive or negative. A `degree` is a whole number, at least 1.
# - Whenever you fit a polynomial, `x` is of a modest size and has enough different values.
# - Use the function's arguments, not the lesson's variables: the checks bring other data.
# - Return your result, unrounded. Where a flat array is asked for, a list will do.
# - Do not change the arguments. `y[0] += 1` changes the caller's array, so work on a copy.
# - You may use scikit-learn, except in exercises 1 and 3. Any function may call the ones that you
#   wrote before it.
# - The examples show lists. To try one, wrap each list in `np.array(...)`.

# %%
from contextlib import contextmanager

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

field = pd.read_csv("data/turnips.csv")
seed = field["density"].to_numpy()  # pounds of seed an acre
harvest = np.exp(field["log_yield"].to_numpy())  # pounds of turnips from one plot
seed_range = np.linspace(0.5, 32, 200)


@contextmanager
def once_finished(exercises):
    """Lets the lesson go on while an exercise is still a TODO."""
    try:
        yield
    except NotImplementedError:
        print(f"Finish {exercises}, then run this cell again.")


def plot_turnips(title, curves=None):
    """Draws every plot of the field, and each curve from its values over seed_range."""
    plt.figure(figsize=(7, 4))
    plt.scatter(seed, harvest, s=15, color="gray", alpha=0.6)
    for label, curve in (curves or {}).items():
        plt.plot(seed_range, curve, linewidth=2, label=label)
    if curves:
        plt.legend()
    plt.xlabel("Seed sown (pounds an acre)")
    plt.ylabel("Turnips harvested (pounds)")
    plt.title(title)
    plt.show()


plot_turnips("Sixty plots of turnips: more seed helps, but less and less")

# %% [markdown]
# ## 1. Powers as features
#
# A **polynomial** adds up powers of $x$. Its highest power is its **degree**, $d$:
#
# $$y = c_0 + c_1 x + c_2 x^2 + \dots + c_d x^d$$
#
# Degree 1 is a line, degree 2 can turn once, degree 3 twice. Now treat $x$, $x^2$, … as separate
# features. The formula is then a multiple regression, with the **coefficients** $c_1, c_2, \dots$
# as weights and $c_0$ as the intercept. All that is new is the table of features.
#
# **Write `polynomial_features(x, degree)`.** It returns a table with a row for each value of `x`
# and `degree` columns: $x$, $x^2$, and so on, rising. There is no column of ones. Turn `x` into
# floats first: NumPy's whole numbers silently go wrong above about $9 \times 10^{18}$, which the
# sixth power of a house's square feet can pass.
#
# *Example.* `x = [2, 3]` and `degree = 3` give `[[2, 4, 8], [3, 9, 27]]`.
#
# *Tip.* `np.column_stack` puts a list of flat arrays side by side.


# %%
def polynomial_features(x, degree):
    # BEGIN SOLUTION
    return np.column_stack([x.astype(float) ** power for power in range(1, degree + 1)])
    # END SOLUTION


# %% [markdown]
# ## 2. Fit a polynomial
#
# **Write `fit_polynomial(x, y, degree)`.** It returns the least squares coefficients as one flat
# array of `degree + 1` values, **from the constant upwards**: $c_0, c_1, \dots, c_d$.
#
# *Example.* `x = [0, 1, 2, 3]` and `y = [5, 4, 7, 14]` lie on $5 - 3x + 2x^2$, so degree 2 gives
# `[5, -3, 2]`. Degree 1 gives the best line, `[3, 3]`.
#
# *Tip.* After `model = LinearRegression().fit(table, y)`, the intercept is in `model.intercept_`
# and the weights are in `model.coef_`. Any other way to find least squares is right too.

# %%
from sklearn.linear_model import LinearRegression


def fit_polynomial(x, y, degree):
    # BEGIN SOLUTION
    return np.polynomial.polynomial.polyfit(x, y, degree)
    # END SOLUTION


# %% [markdown]
# ## 3. Predict with a polynomial
#
# **Write `predict_polynomial(x, coefficients)`.** `coefficients` is a flat array of two or more
# values, from the constant upwards. Return a flat array with the polynomial's value at each `x`.
# As in exercise 1, `x` may hold whole numbers whose powers are too large unless they are floats.
#
# *Example.* For `coefficients = [5, -3, 2]` and `x = [1, 4]`, the result is `[4, 25]`, because
# 5 − 3 × 4 + 2 × 16 = 25.


# %%
def predict_polynomial(x, coefficients):
    # BEGIN SOLUTION
    return coefficients[0] + polynomial_features(x, len(coefficients) - 1) @ coefficients[1:]
    # END SOLUTION


# %% [markdown]
# High powers of large numbers cost a computer its precision, so we give the polynomial the seed in
# tens of pounds. The farmer tried five amounts, and degree 4 passes through the average harvest of
# each. But would you believe what it says *between* them?


# %%
def fitted_curve(x, y, degree, where):
    """Your polynomial for x and y, at the places in `where`."""
    return np.asarray(predict_polynomial(where, np.asarray(fit_polynomial(x, y, degree))))


with once_finished("exercises 1 to 3"):
    bends = {f"degree {d}": fitted_curve(seed / 10, harvest, d, seed_range / 10) for d in (1, 2, 4)}
    plot_turnips("Your polynomials", bends)

# %% [markdown]
# ## 4. Straighten a curve with logarithms
#
# More terms are not the only way to bend. A **power law** has just two parameters:
#
# $$y = a \, x^k$$
#
# With $k$ between 0 and 1 it rises ever more slowly, like our harvest. It is not linear in $k$, but
# a **transformation** makes it so. Take the natural logarithm, `np.log`, of both sides:
#
# $$\ln y = \ln a + k \ln x$$
#
# That is a straight line, with $\ln x$ as its feature and $\ln y$ as its target.
#
# **Write `fit_power_law(x, y)`.** Here all values are positive. Fit that line by least squares **on
# the logarithms**, and return `(a, k)`. Note that it asks for $a$ itself; `np.exp` undoes `np.log`.
#
# *Example.* `x = [1, 4, 9]` and `y = [3, 6, 9]` lie on $y = 3 x^{0.5}$, so the result is
# `(3, 0.5)`.


# %%
def fit_power_law(x, y):
    # BEGIN SOLUTION
    log_a, k = fit_polynomial(np.log(x), np.log(y), 1)
    return np.exp(log_a), k
    # END SOLUTION


# %%
with once_finished("fit_power_law"):
    factor, exponent = fit_power_law(seed, harvest)
    plot_turnips(
        "Two parameters, and no wiggles", {"your power law": factor * seed_range**exponent}
    )
    print("Doubling the seed multiplies the harvest by", np.round(2**exponent, 2))

# %% [markdown]
# ## 5. Training and validation error
#
# Which degree is best? We turn to Seattle, and predict a day's highest temperature from the time of
# year. Pretend that only 20 days were measured: the **training rows**. Another 200 are kept aside
# as **validation rows**. No fit ever sees them, so they show how it does on new days.

# %%
days = pd.read_csv("data/seattle_weather.csv", parse_dates=["date"]).sample(220, random_state=2)
season = days["date"].dt.day_of_year.to_numpy() / 183 - 1  # near zero, where powers stay precise
warmth = days["temp_max"].to_numpy()  # °C
known_season, known_warmth = season[:20], warmth[:20]
unseen_season, unseen_warmth = season[20:], warmth[20:]
whole_year = np.linspace(-1, 1, 200)


def plot_days(panels, marked=None):
    """Draws the training days once for each title, with that title's curves over whole_year."""
    _, axes = plt.subplots(1, len(panels), figsize=(10, 3.5), sharey=True, layout="constrained")
    for panel, (title, curves) in zip(axes, panels.items(), strict=True):
        panel.scatter((known_season + 1) * 183, known_warmth, s=15, color="gray")
        for label, curve in curves.items():
            panel.plot((whole_year + 1) * 183, curve, label=label)
        if marked:
            panel.scatter((marked[0] + 1) * 183, marked[1], marker="X", s=80, color="red")
            panel.legend(loc="upper left")
        panel.set(title=title, xlabel="Day of the year", ylim=(-10, 45))
    axes[0].set_ylabel("Highest temperature (°C)")
    plt.show()


with once_finished("exercises 1 to 3"):
    plot_days(
        {
            f"Degree {d}": {"fit": fitted_curve(known_season, known_warmth, d, whole_year)}
            for d in (1, 3, 8)
        }
    )

# %% [markdown]
# Degree 8 comes closest to the dots, but it is chasing their accidents. To put a number on that we
# use the **RMSE**: square each miss, take the mean, then the square root.
#
# **Write `error_curves(x_train, y_train, x_valid, y_valid, degrees)`.** For each degree in the list
# `degrees`, fit one polynomial to the training rows only. Return `(train_errors, valid_errors)`:
# two lists in the order of `degrees`, with that polynomial's RMSE on the training rows and on the
# validation rows.
#
# *Example.* Train on `x = [0, 1, 2, 3]`, `y = [5, 4, 7, 14]`, and validate on the one row
# `x = [4]`, `y = [18]`. The line $3 + 3x$ misses each training row by 2, and predicts 15. Degree 2
# misses none of them, but predicts 25. So `degrees = [1, 2]` gives `([2, 0], [3, 7])`.


# %%
def error_curves(x_train, y_train, x_valid, y_valid, degrees):
    # BEGIN SOLUTION
    def rmse(x, y, coefficients):
        return np.sqrt(np.mean((predict_polynomial(x, coefficients) - y) ** 2))

    fits = [fit_polynomial(x_train, y_train, degree) for degree in degrees]
    train_errors = [rmse(x_train, y_train, fit) for fit in fits]
    return train_errors, [rmse(x_valid, y_valid, fit) for fit in fits]
    # END SOLUTION


# %% [markdown]
# Training error never rises with the degree, because a higher degree can do all that a lower one
# can. Validation error is free to disagree: here it falls, and then rises again.

# %%
candidates = [1, 2, 3, 4, 5, 6, 7, 8]


def plot_errors(title, curves):
    """Prints and draws each list of errors against the candidate degrees."""
    table = pd.DataFrame({label: list(errors) for label, errors in curves.items()}, candidates)
    print(table.rename_axis(columns="degree").round(2))
    plt.figure(figsize=(7, 4))
    for label, errors in curves.items():
        plt.plot(candidates, errors, marker="o", label=label)
    plt.ylim(bottom=0)
    plt.xlabel("Degree")
    plt.ylabel("RMSE (°C)")
    plt.title(title)
    plt.legend()
    plt.show()


with once_finished("exercises 1 to 3 and 5"):
    seen, unseen = error_curves(
        known_season, known_warmth, unseen_season, unseen_warmth, candidates
    )
    plot_errors(
        "Too stiff on the left, too free on the right", {"training": seen, "validation": unseen}
    )

# %% [markdown]
# ## 6. Underfitting or overfitting?
#
# A model can fail in two ways, which need opposite cures. Say that you have decided on the largest
# error that you can accept.
#
# - A model is **underfitting** if its error is too large even on the rows that it learned from,
#   whatever its validation error. It needs more freedom, or better features.
# - It is **overfitting** if its error is acceptable on those rows, but too large on new ones. It
#   has learned their noise, and needs less freedom, or more rows.
#
# **Write `diagnose(train_error, valid_error, acceptable)`.** The arguments are numbers. Return
# `"underfitting"`, `"overfitting"` or, if it is neither, `"good"`. An error is too large only if it
# is **above** `acceptable`.
#
# *Example.* With `acceptable = 10`, the errors 14 and 15 are `"underfitting"`, 3 and 15 are
# `"overfitting"`, and 8 and 10 are `"good"`.


# %%
def diagnose(train_error, valid_error, acceptable):
    # BEGIN SOLUTION
    if train_error > acceptable:
        return "underfitting"
    return "overfitting" if valid_error > acceptable else "good"
    # END SOLUTION


# %% [markdown]
# The verdict depends on what you accept, so ask only for what is within reach. Weather varies from
# day to day: even with all four years to learn from, a curve misses by between 3 and 4 °C. We
# accept 5.

# %%
with once_finished("exercises 1 to 3, 5 and 6"):
    seen, unseen = error_curves(
        known_season, known_warmth, unseen_season, unseen_warmth, candidates
    )
    report = pd.DataFrame(
        {"degree": candidates, "training": list(seen), "validation": list(unseen)}
    )
    report["verdict"] = [diagnose(*pair, 5) for pair in zip(seen, unseen, strict=True)]
    print(report.round(2).to_string(index=False))

# %% [markdown]
# ## 7. Cross-validation
#
# With only 20 days, you could not spare 200 for validation. **Cross-validation** lets every row
# take a turn. Cut the rows into blocks, called **folds**. For each fold, fit to all the *other*
# rows, and measure the RMSE on that fold. Then average those RMSEs.
#
# **Write `cross_validation_error(x, y, degree, folds)`.** `folds` is the number of folds, from 2 up
# to the number of rows. Return one number: the plain mean of the folds' RMSEs. Take the rows as
# already shuffled, so **do not shuffle or sort them**: each fold is a block of neighbouring rows.
# If they do not divide evenly, the first folds get one row more: 11 rows in 3 folds are 4, 4 and 3.
#
# *Example.* Take `x = [0, 1, 2, 3]`, `y = [0, 1, 3, 5]`, degree 1 and two folds. The line through
# the last two rows misses the first two by 1 and 0, an RMSE of 0.707. The line through the first
# two misses the last two by 1 and 2, an RMSE of 1.581. The mean is about 1.144.
#
# *Tip.* `np.array_split(array, folds)` cuts in just this way. `np.delete(array, positions)` is a
# copy without those positions. So cut up the row positions, `np.arange(len(x))`, not the values.


# %%
def cross_validation_error(x, y, degree, folds):
    # BEGIN SOLUTION
    errors = []
    for held in np.array_split(np.arange(len(x)), folds):
        coefficients = fit_polynomial(np.delete(x, held), np.delete(y, held), degree)
        misses = predict_polynomial(x[held], coefficients) - y[held]
        errors.append(np.sqrt(np.mean(misses**2)))
    return np.mean(errors)
    # END SOLUTION


# %% [markdown]
# ## 8. Choose the degree
#
# **Write `choose_degree(x, y, degrees, folds)`.** Return the degree in the list `degrees` that has
# the lowest cross-validation error, as exercise 7 defines it. The list can have gaps and be in any
# order. You need not handle ties.
#
# *Example.* If `degrees = [1, 2, 5]` have the errors 4.1, 2.6 and 3.0, the result is `2`.


# %%
def choose_degree(x, y, degrees, folds):
    # BEGIN SOLUTION
    return min(degrees, key=lambda degree: cross_validation_error(x, y, degree, folds))
    # END SOLUTION


# %% [markdown]
# This uses the 20 training days alone, yet like the 200 unseen ones it warns against both ends. The
# winner's own score is a little flattering, because it was picked for being lowest.
# For an honest final figure, score it once on rows that played no part in the choice.

# %%
with once_finished("exercises 1 to 3, 7 and 8"):
    estimates = [cross_validation_error(known_season, known_warmth, d, 5) for d in candidates]
    winner = choose_degree(known_season, known_warmth, candidates, 5)
    plot_errors(f"Cross-validation chooses degree {winner}", {"mean of five folds": estimates})

# %% [markdown]
# ## 9. One wrong value
#
# A curve that is free to follow the data is just as free to follow a typing error.
#
# **Write `outlier_shift(x, y, degree, row, amount)`.** Fit one polynomial to the data as it is, and
# another after adding the number `amount` to the value of `y` at position `row` (counted from 0).
# Return a flat array with a value for each `x`: the second polynomial's prediction minus the
# first's.
#
# *Example.* For `x = [0, 1, 2]`, `y = [1, 2, 3]`, `row = 2` and `amount = 6`, the line moves from
# $1 + x$ to $4x$, so degree 1 gives `[-1, 2, 5]`. Degree 2 follows the wrong value all the way, and
# gives `[0, 0, 6]`.
#
# *Tip.* `amount` can have decimals even when `y` holds whole numbers. `y.astype(float)` makes a
# copy that can hold them.


# %%
def outlier_shift(x, y, degree, row, amount):
    # BEGIN SOLUTION
    spoiled = y.astype(float)
    spoiled[row] += amount
    before = predict_polynomial(x, fit_polynomial(x, y, degree))
    after = predict_polynomial(x, fit_polynomial(x, spoiled, degree))
    return np.subtract(after, before)
    # END SOLUTION


# %% [markdown]
# Suppose that the last training day of the year is entered as 20 °C warmer than it was. The line
# is held back by all the other days. The polynomial bends to meet the mistake.

# %%
with once_finished("exercises 1 to 3 and 9"):
    victim = int(np.argmax(known_season))
    reactions = {}
    for d in (1, 8):
        moves = np.asarray(outlier_shift(known_season, known_warmth, d, victim, 20))
        moved = fitted_curve(known_season, known_warmth, d, known_season) + moves
        reactions[f"Degree {d}: that prediction moves by {moves[victim]:.0f} °C"] = {
            "true readings": fitted_curve(known_season, known_warmth, d, whole_year),
            "with the error": fitted_curve(known_season, moved, d, whole_year),
        }
    plot_days(reactions, marked=(known_season[victim], known_warmth[victim] + 20))

# %% [markdown]
# ## 10. Which curve would you use?
#
# A colleague wants to predict temperatures with degree 8, "because it has the lowest error on our
# 20 days". **What do you tell them?** In three to five sentences, say why that error is so low,
# which degree you would use and on what evidence, and one more risk of their curve. Quote the
# errors for degree 8 and for your choice from your tables above. Staff mark this answer.

# %%
# BEGIN SOLUTION
explanation = """
A higher degree can always match the training rows at least as well, partly by fitting their noise,
so the lowest training error says nothing about new days. Degree 8 misses the training days by
2.7 °C but the 200 unseen ones by 10.5 °C: it overfits. I would use degree 3, which
cross-validation chose, and which misses the unseen days by 4.3 °C. Their curve would also be bent
by a single mistyped reading, and gives absurd temperatures just outside the days that it has seen.
"""
# END SOLUTION
