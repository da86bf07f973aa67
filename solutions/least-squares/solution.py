# %% [markdown]
# # Least squares: the best line, by formula
#
# Gradient descent creeps towards the best line. For a straight line there is a short cut: a
# formula that lands on it at once. You will work that formula by hand, turn it into code, and use
# it on rents in 64 American college towns. Then you will see how it can mislead you.
#
# There are seven short functions to write, one line to fit by hand and one question to answer.
# For each, read the statement, fill in the TODO, and check your answer before you go on.
#
# **Rules for every exercise**
#
# - `x`, `y`, `y_true` and `y_pred` are flat NumPy arrays of one length, at least 2. They may hold
#   whole numbers or decimals, positive or negative, large or small. The values in `x` are never
#   all the same, nor are those in `y` or `y_true`.
# - Use the function's arguments, not the lesson's variables: the checks bring other data.
# - Return your result, unrounded. Printing it is not enough.
# - Do not change the arguments. `x -= 1` changes the caller's array; `x - 1` makes a new one.
# - Use NumPy, pandas and the standard library, but no scikit-learn. You will learn most by
#   writing out the formulas. Any function may call the ones that you wrote before it.
# - The examples show lists. To try one, wrap each list in `np.array(...)`.

# %%
from contextlib import contextmanager

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

towns = pd.read_csv("data/rents.csv")
income = towns["average_income"].to_numpy(float)  # dollars a person a year
rent = towns["rent"].to_numpy(float)  # dollars a month


@contextmanager
def once_finished(exercises):
    """Lets the lesson go on while an exercise is still a TODO."""
    try:
        yield
    except NotImplementedError:
        print(f"Finish {exercises}, then run this cell again.")


def plot_towns(title, lines=None, outlier=None):
    """Draws every town, and each line from its (m, b)."""
    plt.figure(figsize=(7, 4))
    plt.scatter(income, rent, s=15, color="gray")
    ends = np.array([income.min(), income.max()])
    for label, (m, b) in (lines or {}).items():
        plt.plot(ends, m * ends + b, linewidth=2, label=label)
    if outlier:
        plt.scatter(*outlier, marker="X", s=90, color="red", label="the outlier")
    if lines:
        plt.legend()
    plt.xlabel("Income per person (dollars a year)")
    plt.ylabel("Average rent (dollars a month)")
    plt.title(title)
    plt.show()


plot_towns("Richer towns had higher rents in 1990")

# %% [markdown]
# ## 1. Correlation
#
# How closely do the dots follow a line? Start with data that fits on a page: four people's years
# of experience, $x$, and their salaries, $y$. They earn 130,000, 118,000, 90,000 and 145,000
# dollars, which we write in thousands.
#
# The means are $\bar x = 7$ and $\bar y = 120.75$. A value's **deviation** is the value minus its
# mean. Everything in this lesson is made from deviations.
#
# | $x$ | $y$ | $x - \bar x$ | $y - \bar y$ | their product |
# |---:|---:|---:|---:|---:|
# | 6 | 130 | −1 | 9.25 | −9.25 |
# | 8 | 118 | 1 | −2.75 | −2.75 |
# | 2 | 90 | −5 | −30.75 | 153.75 |
# | 12 | 145 | 5 | 24.25 | 121.25 |
#
# A product is positive when a person is on the same side of both means. So the sum of the
# products says whether $x$ and $y$ rise together. We need that sum and two more:
#
# $$S_{xy} = \sum (x_i - \bar x)(y_i - \bar y) \qquad S_{xx} = \sum (x_i - \bar x)^2 \qquad
# S_{yy} = \sum (y_i - \bar y)^2$$
#
# The **correlation** (Pearson's $r$) scales the first so that it always lies between −1 and 1:
#
# $$r = \frac{S_{xy}}{\sqrt{S_{xx} \, S_{yy}}}$$
#
# At 1 the dots lie exactly on a rising line, at −1 on a falling one. Near 0, no line helps.
#
# **Write `correlation(x, y)`.** It returns one number.
#
# *Example.* For the salaries, $S_{xy} = 263$, $S_{xx} = 52$ and $S_{yy} = 1626.75$, so
# $r \approx 0.904$.


# %%
def correlation(x, y):
    # BEGIN SOLUTION
    dx, dy = x - np.mean(x), y - np.mean(y)
    return np.sum(dx * dy) / np.sqrt(np.sum(dx**2) * np.sum(dy**2))
    # END SOLUTION


# %% [markdown]
# Which of these three clouds has the highest correlation?

# %%
with once_finished("correlation"):
    across = np.linspace(0, 10, 40)
    noise = np.random.default_rng(0).normal(size=40)
    clouds = {
        "Gentle and tight": 0.4 * across + 0.25 * noise,
        "Steep and loose": 2 * across + 7 * noise,
        "Falling": 15 - 1.5 * across + 2 * noise,
    }
    strengths = {name: correlation(across, cloud) for name, cloud in clouds.items()}
    _, panels = plt.subplots(1, 3, figsize=(10, 3), sharey=True, layout="constrained")
    for panel, (name, cloud) in zip(panels, clouds.items(), strict=True):
        panel.scatter(across, cloud, s=12)
        panel.set(title=f"{name}: r = {np.round(strengths[name], 2)}", xlabel="x")
    panels[0].set_ylabel("y")
    plt.show()

# %% [markdown]
# ## 2. A correlation is not a slope
#
# The correlation says how *tight* the cloud is, and has no unit. The slope says how *steep* it is,
# in units of $y$ for each unit of $x$. Write the salaries in dollars instead of thousands, and the
# slope grows a thousand times while $r$ stays as it was.
#
# The link between them is the **spread** (standard deviation) of each variable: its typical
# distance from its mean. *When $x$ rises by one spread of $x$, the best line rises by $r$ spreads
# of $y$.*
#
# **Write `slope_from_correlation(r, x_spread, y_spread)`.** The arguments are numbers, and both
# spreads are positive. Return the slope of the best line: its rise when $x$ rises by 1.
#
# *Example.* Let `r = 0.5`, `x_spread = 4` years and `y_spread = 24` thousand dollars. Over 4 years
# the line rises by 12 thousand, so the slope is 3 thousand a year.


# %%
def slope_from_correlation(r, x_spread, y_spread):
    # BEGIN SOLUTION
    return r * y_spread / x_spread
    # END SOLUTION


# %%
with once_finished("exercises 1 and 2"):
    for unit, amounts in {"dollars": rent, "cents": rent * 100}.items():
        strength = correlation(income, amounts)
        steepness = slope_from_correlation(strength, income.std(), amounts.std())
        print(f"Rent in {unit}: r = {np.round(strength, 3)}, slope = {np.round(steepness, 4)}")

# %% [markdown]
# ## 3. The best line, by hand
#
# The **least squares** line, $y = m x + b$, is the one whose squared misses add up to the least.
# At that lowest point the gradient is zero, and solving for $m$ and $b$ gives
#
# $$m = \frac{S_{xy}}{S_{xx}} \qquad\qquad b = \bar y - m \, \bar x$$
#
# The second formula says that the line passes through the point of means, $(\bar x, \bar y)$.
#
# *Example.* For the salaries, $m = 263 / 52 \approx 5.058$ and
# $b = 120.75 - 5.0577 \times 7 \approx 85.35$. A year of experience goes with about 5,058
# dollars more.
#
# Now it is your turn, with paper and a calculator. Here are four apartments:
#
# | Size, $x$ (square feet) | 800 | 1,200 | 1,500 | 1,800 |
# |---|---:|---:|---:|---:|
# | **Rent, $y$ (thousands of dollars)** | 1.5 | 2.0 | 2.5 | 3.0 |
#
# **Set `rent_line` to the pair `(m, b)`** for these apartments, in the table's units. Type in the
# two numbers: for the salaries you would write `(5.058, 85.35)`. Each must be within 1% of the
# exact value. Keep at least six decimal places of $m$ when you work out $b$.
#
# The check that you can run only looks for common slips, and for a line that is far off. After the
# next exercise, you can compare your numbers with your code's.

# %%
# BEGIN SOLUTION
rent_line = (0.001507, 0.2534)
# END SOLUTION

# %% [markdown]
# ## 4. The best line, in code
#
# **Write `fit_line(x, y)`.** It returns `(m, b)`, in that order, for the least squares line that
# predicts `y` from `x`.
#
# *Example.* For `x = [6, 8, 2, 12]` and `y = [130, 118, 90, 145]`, it returns about
# `(5.058, 85.35)`.


# %%
def fit_line(x, y):
    # BEGIN SOLUTION
    dx, dy = x - np.mean(x), y - np.mean(y)
    m = np.sum(dx * dy) / np.sum(dx**2)
    return m, np.mean(y) - m * np.mean(x)
    # END SOLUTION


# %% [markdown]
# There is no learning rate to choose and nothing to wait for. Mind how you read the slope: it
# compares towns. It does not show that raising a town's income would *cause* its rents to rise.

# %%
with once_finished("fit_line"):
    slope, intercept = fit_line(income, rent)
    plot_towns("Your least squares line", {"best line": (slope, intercept)})
    print("1,000 dollars more income goes with", np.round(slope * 1000, 2), "dollars more rent.")

# %% [markdown]
# ## 5. Residuals
#
# A **residual** is what the line leaves unexplained: the **true value minus the prediction**. It
# is positive for a dot above the line. (The *error* in gradient descent had the opposite sign.)
#
# **Write `residuals(x, y, m, b)`.** It returns a flat array with each row's residual from the
# line with slope `m` and intercept `b`. That can be any line, not only the best one.
#
# *Example.* For the salaries, the line $m = 5$, $b = 85$ predicts 115, 125, 95 and 145. The
# residuals are 15, −7, −5 and 0.


# %%
def residuals(x, y, m, b):
    # BEGIN SOLUTION
    return y - (m * x + b)
    # END SOLUTION


# %% [markdown]
# The example's residuals add up to 3, so that line sits a little too low. The residuals of the
# least squares line **always add up to zero**: if they did not, moving it up or down would improve
# it. The computer's sum may be something like `1e-12`, which is zero but for rounding.
#
# A plot of the residuals shows what the line missed. You hope for a shapeless band around zero.

# %%
with once_finished("exercises 4 and 5"):
    leftovers = residuals(income, rent, *fit_line(income, rent))
    print("Sum of the best line's residuals:", np.sum(leftovers))
    print("Sum for a flat line through the mean rent:", np.sum(rent - rent.mean()))
    plt.figure(figsize=(7, 4))
    plt.vlines(income, 0, leftovers, color="lightgray")
    plt.scatter(income, leftovers, s=15, zorder=2)
    plt.axhline(0, color="black", linewidth=1)
    plt.xlabel("Income per person (dollars a year)")
    plt.ylabel("Residual (dollars a month)")
    plt.title("Above zero, rent is higher than your line predicts")
    plt.show()

# %% [markdown]
# ## 6. The residual sum of squares
#
# A sum of zero does not make a line good: a flat line through the mean has one too, because large
# misses cancel. So we square the residuals first. The **residual sum of squares** (RSS) is the
# total of those squares. It is the very thing that "least squares" makes least.
#
# **Write `residual_sum_of_squares(x, y, m, b)`.** It returns one number, for any line. It is a
# total, not a mean.
#
# *Example.* For the residuals 15, −7, −5 and 0, the RSS is 225 + 49 + 25 + 0 = 299. The best line
# does slightly better, at about 296.6.


# %%
def residual_sum_of_squares(x, y, m, b):
    # BEGIN SOLUTION
    return np.sum(np.square(residuals(x, y, m, b)))
    # END SOLUTION


# %% [markdown]
# Is your line really the best? Here we tilt it both ways about the point of means.

# %%
with once_finished("exercises 4 to 6"):
    slope, intercept = fit_line(income, rent)
    tilts = np.linspace(0, 2 * slope, 41)
    totals = [
        residual_sum_of_squares(income, rent, tilt, intercept + (slope - tilt) * income.mean())
        for tilt in tilts
    ]
    plt.figure(figsize=(7, 4))
    plt.plot(tilts, np.array(totals) / 1000)
    plt.axvline(slope, color="gray", linestyle="--", label="your slope")
    plt.xlabel("Slope")
    plt.ylabel("RSS (thousands)")
    plt.title("Every other slope does worse")
    plt.legend()
    plt.show()

# %% [markdown]
# ## 7. R²
#
# Is an RSS of 299 small? Compare it with the laziest model, which predicts the mean for everyone.
# That model's RSS is called the **total sum of squares** (TSS). **R²** is the share of it that
# your predictions $\hat y$ remove:
#
# $$R^2 = 1 - \frac{\text{RSS}}{\text{TSS}}
# = 1 - \frac{\sum (y_i - \hat y_i)^2}{\sum (y_i - \bar y)^2}$$
#
# Perfect predictions score 1, and the mean scores 0. Predictions that are worse than the mean
# score below 0: despite its name, R² can be negative.
#
# **Write `r_squared(y_true, y_pred)`.** It returns one number. $\bar y$ is the mean of `y_true`.
# The predictions can come from any model, good or bad.
#
# *Example.* For `y_true = [130, 118, 90, 145]` and `y_pred = [115, 125, 95, 145]`, R² is
# 1 − 299 / 1626.75 ≈ 0.816.


# %%
def r_squared(y_true, y_pred):
    # BEGIN SOLUTION
    return 1 - np.sum((y_true - y_pred) ** 2) / np.sum((y_true - np.mean(y_true)) ** 2)
    # END SOLUTION


# %% [markdown]
# The name comes from a special case. For the least squares line, on the rows that it was fitted
# to, R² equals the correlation squared. For other predictions it need not.

# %%
with once_finished("exercises 1, 4 and 7"):
    slope, intercept = fit_line(income, rent)
    predicted = slope * income + intercept
    print("Correlation, squared:       ", np.round(correlation(income, rent) ** 2, 3))
    print("R² of your line:            ", np.round(r_squared(rent, predicted), 3))
    print("R² if it were 150 too high: ", np.round(r_squared(rent, predicted + 150), 3))

# %% [markdown]
# ## 8. What one outlier does
#
# An **outlier** is a point far from the pattern of the others. Squaring makes its miss so costly
# that the line swings towards it.
#
# **Write `outlier_effect(x, y, new_x, new_y)`.** The numbers `new_x` and `new_y` are one extra
# point. Return `(slope_change, intercept_change)`: the least squares slope and intercept **with**
# that point added to the rows, minus those **without** it.
#
# *Example.* For `x = [1, 2, 3]` and `y = [2, 4, 6]`, the line is $m = 2$, $b = 0$. With the extra
# point (4, 3) it becomes $m = 0.5$, $b = 2.5$. So the result is `(-1.5, 2.5)`.
#
# *Tip.* `np.append(array, value)` returns a new, longer array, and leaves the old one as it was.


# %%
def outlier_effect(x, y, new_x, new_y):
    # BEGIN SOLUTION
    old_m, old_b = fit_line(x, y)
    new_m, new_b = fit_line(np.append(x, new_x), np.append(y, new_y))
    return new_m - old_m, new_b - old_b
    # END SOLUTION


# %% [markdown]
# Suppose that a 65th town is entered with a rent of 0, because its rent was not known. Near the
# middle of the incomes, it only lowers the line a little. At the edge it has **leverage**, like a
# child at the end of a seesaw. Try some points of your own.

# %%
with once_finished("exercises 4 and 8"):
    slope, intercept = fit_line(income, rent)
    for place, point in {"in the middle": (24_000, 0), "at the edge": (56_000, 0)}.items():
        tilt, lift = outlier_effect(income, rent, *point)
        both = {"without it": (slope, intercept), "with it": (slope + tilt, intercept + lift)}
        plot_towns(f"One outlier {place}", both, point)

# %% [markdown]
# ## 9. What the numbers hide
#
# In 1973 the statistician Frank Anscombe invented four small data sets to make a point. Here they
# are, with your line and your R² for each.

# %%
with once_finished("exercises 4 and 7"):
    quartet = []
    for name, rows in pd.read_csv("data/anscombe.csv").groupby("series"):
        xs, ys = rows["x"].to_numpy(), rows["y"].to_numpy()
        slope, intercept = fit_line(xs, ys)
        quartet.append((name, xs, ys, slope, intercept, r_squared(ys, slope * xs + intercept)))
    _, panels = plt.subplots(2, 2, figsize=(8, 6), sharex=True, sharey=True, layout="constrained")
    for panel, (name, xs, ys, *numbers) in zip(panels.flat, quartet, strict=True):
        slope, intercept, score = (np.asarray(number).item() for number in numbers)
        panel.scatter(xs, ys, color="gray")
        panel.plot([2, 20], [slope * 2 + intercept, slope * 20 + intercept])
        panel.set_title(f"{name}: y = {slope:.2f}x + {intercept:.2f}, R² = {score:.2f}")
    plt.show()

# %% [markdown]
# **All four have the same line and the same R². Does the line describe them equally well?** In
# three to five sentences, say where you would trust it and what is wrong elsewhere, why R² cannot
# tell them apart, and what you would do before trusting a line on new data. Staff mark this answer.

# %%
# BEGIN SOLUTION
explanation = """
I would trust the line only in series I, where the dots scatter evenly around it. Series II is a
curve, in III one outlier tilts the line away from the other ten points, and in IV one point alone
decides the slope. R² only compares the total of the squared residuals with the spread about the
mean, so it cannot see how the residuals are arranged. I would plot the data and the residuals
first, and fit again without any odd point to see how much depends on it.
"""
# END SOLUTION
