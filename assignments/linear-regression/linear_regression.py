# %% [markdown]
# # Linear regression: predicting house prices
#
# How much will a house sell for? **Regression** answers questions like this one, where the
# answer is a number. You will build the simplest regression model, a straight line, and teach
# it from 2,930 real sales in Ames, Iowa. Then you will measure how good it is.
#
# There are nine short functions to write and one question to answer. For each, read the
# statement, fill in the TODO, and check your answer before you go on.
#
# **Rules for every exercise**
#
# - `x`, `y`, `y_true` and `y_pred` are flat NumPy arrays of one length. They may hold whole
#   numbers or decimals, positive or negative, large or small.
# - Use the function's arguments, not the lesson's variables: the checks bring other data.
# - Return your result, unrounded. Printing it is not enough.
# - Do not change the arguments. `x -= 1` changes the caller's array; `x - 1` makes a new one.
# - Write exercises 1 to 7 from scratch: NumPy, pandas and the standard library, but no
#   scikit-learn. Any function may call the ones that you wrote before it.
# - The examples show lists. To try one, wrap each list in `np.array(...)`.

# %%
# Loads the houses and draws them. Just run it: your part starts with exercise 1.
from contextlib import contextmanager

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

houses = pd.read_csv("data/ames.csv")
area = houses["living_area"].to_numpy()  # in square feet
price = houses["sale_price"].to_numpy()  # in dollars


@contextmanager
def once_finished(exercises):
    """Lets the lesson go on while an exercise is still a TODO."""
    try:
        yield
    except NotImplementedError:
        print(f"Finish {exercises}, then run this cell again.")


def plot_houses(title, lines=None):
    """Draws every house, and each line as its prices for the smallest and the largest."""
    plt.figure(figsize=(7, 4))
    plt.scatter(area, price / 1000, s=5, color="gray", alpha=0.4)
    for label, ends in (lines or {}).items():
        plt.plot([area.min(), area.max()], np.asarray(ends) / 1000, linewidth=2, label=label)
    if lines:
        plt.legend()
    plt.xlabel("Living area (square feet)")
    plt.ylabel("Price (thousands of dollars)")
    plt.title(title)
    plt.show()


extremes = np.array([area.min(), area.max()])
plot_houses("Larger houses sell for more")

# %% [markdown]
# ## 1. Predict with a line
#
# Each dot above is one sale. The dots rise to the right, roughly along a line:
#
# $$y = m x + b$$
#
# Here $x$ is the **feature** that we know (the area) and $y$ is the **target** that we want (the
# price). The **slope** $m$ is the price of one more square foot. The **intercept** $b$ is where
# the line starts, at $x = 0$.
#
# **Write `predict(x, m, b)`.** It returns a flat array with the line's value for each number in
# `x`.
#
# *Example.* With $m = 100$ and $b = 50{,}000$, a house of 1,200 square feet is predicted to cost
# 100 × 1,200 + 50,000 = 170,000 dollars.
#
# *Tip.* Arithmetic on a NumPy array applies to every element, so you need no loop.


# %%
def predict(x, m, b):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# Start with a wild guess, 10 dollars a square foot, and compare it with the example's line.

# %%
with once_finished("predict"):
    guesses = {
        "wild guess: m = 10, b = 0": predict(extremes, 10, 0),
        "example: m = 100, b = 50,000": predict(extremes, 100, 50_000),
    }
    plot_houses("Two lines from your predict", guesses)

# %% [markdown]
# ## 2. The cost of a line
#
# You can see that the wild guess is bad. A computer needs a number that says how bad. The
# **error** for one house is its prediction minus its true price. We square each error, so that
# misses above and below cannot cancel, and take the mean over all $n$ houses. That is the
# **cost**:
#
# $$\text{cost} = \frac{1}{n} \sum_{i=1}^{n} (m x_i + b - y_i)^2$$
#
# The sign $\sum$ means "add this up over all the houses". Some books divide by $2n$; we divide
# by $n$.
#
# **Write `cost(x, y, m, b)`.** It returns one number.
#
# *Example.* For `x = [1, 2, 3]` and `y = [2, 5, 4]`, the line $m = 2$, $b = 0$ predicts 2, 4 and
# 6. The errors are 0, −1 and 2, so the cost is (0 + 1 + 4) / 3 ≈ 1.667.
#
# *Tip.* In Python, `a ** 2` squares `a`, and `np.mean(a)` is its mean.


# %%
def cost(x, y, m, b):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# The costs below are huge, because their unit is dollars squared. What matters is which is lower.

# %%
with once_finished("predict and cost"):
    print(f"Cost of the wild guess:     {np.squeeze(cost(area, price, 10, 0)):14,.0f}")
    print(f"Cost of the example's line: {np.squeeze(cost(area, price, 100, 50_000)):14,.0f}")

# %% [markdown]
# ## 3. One step downhill
#
# The best line is the one with the lowest cost. **Gradient descent** finds it by a simple
# routine: guess, measure, adjust, repeat.
#
# To adjust, we ask how the cost changes when $m$ or $b$ grows a little. The two answers are
# called the **gradient**. With $e_i = m x_i + b - y_i$ as the error for house $i$, they are
#
# $$g_m = \frac{2}{n} \sum_{i=1}^{n} e_i x_i \qquad\qquad g_b = \frac{2}{n} \sum_{i=1}^{n} e_i$$
#
# The gradient points uphill, so we step against it. The **learning rate** sets how far:
#
# $$m_\text{new} = m - \text{rate} \cdot g_m \qquad\qquad b_\text{new} = b - \text{rate} \cdot g_b$$
#
# **Write `gradient_step(x, y, m, b, learning_rate)`.** It returns the new `(m, b)`, in that
# order. Work out both gradients from the old `m` and `b` before you change either.
#
# *Example.* In the last example the errors were 0, −1 and 2. So $g_m$ = 2/3 × (0 − 2 + 6) ≈ 2.667
# and $g_b$ = 2/3 × (0 − 1 + 2) ≈ 0.667. With a learning rate of 0.1, the line moves from (2, 0)
# to about (1.733, −0.067).
#
# *Tip.* A function hands back two values with `return first, second`, and its caller takes them
# apart with `first, second = ...`.


# %%
def gradient_step(x, y, m, b, learning_rate):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# ## 4. Gradient descent
#
# Now repeat the step, and keep a record of the cost so that you can watch it fall.
#
# **Write `gradient_descent(x, y, learning_rate, steps)`.** Start from `m = 0` and `b = 0`, and
# take exactly `steps` steps, even if the cost rises or stops changing. Return
# `(m, b, history)`, where `history` is a list of the cost **after** each step. It has `steps`
# entries, so with no steps it is empty.
#
# *Example.* For `x = [1, 2, 3]`, `y = [2, 5, 4]`, a learning rate of 0.1 and one step, you get
# $m = 1.6$, $b \approx 0.733$ and a history of about `[1.2]`.


# %%
def gradient_descent(x, y, learning_rate, steps):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# Time to train on the houses. Descent works best on numbers near 1, so we measure both area and
# price in thousands. The slope is then still in dollars a square foot.

# %%
with once_finished("exercises 1 to 4"):
    fitted = {}
    for step_count in (1, 3, 500):
        slope, intercept, _ = gradient_descent(area / 1000, price / 1000, 0.1, step_count)
        fitted[f"after step {step_count}"] = predict(extremes, slope, intercept * 1000)
    plot_houses("Your line, learning", fitted)
    print(f"Your line adds {np.squeeze(slope):.0f} dollars for each extra square foot.")

# %% [markdown]
# The learning rate matters. If it is too small, the cost falls slowly. If it is too large, each
# step jumps over the lowest point and lands higher than before: descent **diverges**. Try some
# rates of your own. To fit all three curves, the plot uses a log scale: 10⁵ is ten times 10⁴.

# %%
with once_finished("exercises 1 to 4"):
    curves = {
        f"{rate}: {verdict}": gradient_descent(area / 1000, price / 1000, rate, 30)[2]
        for rate, verdict in [(0.005, "too small"), (0.1, "good"), (0.3, "too large")]
    }
    plt.figure(figsize=(7, 4))
    for curve_label, curve in curves.items():
        plt.semilogy(np.arange(len(curve)) + 1, curve, marker=".", label=curve_label)
    plt.xlabel("Step")
    plt.ylabel("Cost (log scale)")
    plt.title("Your cost at three learning rates")
    plt.legend(title="Learning rate")
    plt.show()

# %% [markdown]
# ## 5. Mean absolute error
#
# A **metric** sums up how far any model's predictions, `y_pred`, are from the truth, `y_true`.
# The plainest is the **mean absolute error** (MAE): the average size of a miss, whichever its
# direction. It is in the target's own unit, here dollars.
#
# **Write `mae(y_true, y_pred)`.** It returns one number.
#
# *Example.* For `y_true = [10, 20, 30]` and `y_pred = [11, 18, 36]`, the misses have the sizes
# 1, 2 and 6. The MAE is 9 / 3 = 3.
#
# *Tip.* `np.abs(a)` drops the sign of every number in `a`.


# %%
def mae(y_true, y_pred):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# ## 6. Mean squared error
#
# The **mean squared error** (MSE) averages the squares of the misses, as your cost does. A miss
# that is ten times as large counts a hundred times as much.
#
# **Write `mse(y_true, y_pred)`.** It returns one number. Divide by $n$.
#
# *Example.* For the misses 1, 2 and 6, the MSE is (1 + 4 + 36) / 3 ≈ 13.67.


# %%
def mse(y_true, y_pred):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# ## 7. Root mean squared error
#
# Nobody thinks in dollars squared. The **root mean squared error** (RMSE) is the square root of
# the MSE, which brings it back to dollars.
#
# **Write `rmse(y_true, y_pred)`.** It returns one number.
#
# *Example.* For the misses 1, 2 and 6, the RMSE is about 3.70, the square root of 13.67.


# %%
def rmse(y_true, y_pred):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# When do the metrics differ? These two models miss by the same total. One is always a little
# off; the other is perfect but for one blunder. Which metrics notice?

# %%
with once_finished("exercises 5 to 7"):
    truth = np.array([200, 200, 200, 200])
    models = {
        "always 10 off": np.array([210, 190, 210, 190]),
        "once 40 off": np.array([200, 200, 200, 240]),
    }
    table = {
        name: {"MAE": mae(truth, guess), "MSE": mse(truth, guess), "RMSE": rmse(truth, guess)}
        for name, guess in models.items()
    }
    print(pd.DataFrame(table).T)

# %% [markdown]
# The MAE rates the two models the same, while the MSE and the RMSE punish the blunder. Use the
# MAE when every dollar of error matters equally, and the RMSE when one large miss is worse than
# several small ones.

# %% [markdown]
# ## 8. Hold out rows, then fit
#
# A model that is scored on the houses it learned from is like a student who has seen the exam.
# To learn how it does on new houses, we set some rows aside at random, the **test rows**, and
# fit only to the others, the **training rows**.
#
# From here on you may use scikit-learn. Its `LinearRegression` finds the lowest cost directly,
# by **ordinary least squares**, and takes several features at once. You need three tools:
#
# - `data[features]` is a table of the listed columns, and `data[target]` is one column.
# - `train_test_split(X, y, test_size=..., random_state=...)` shuffles the rows and returns four
#   parts, in this order: `X_train, X_test, y_train, y_test`. With the same `random_state`, called
#   a **seed**, it picks the same rows every time.
# - `model = LinearRegression()` makes a model, and `model.fit(X, y)` teaches it.
#
# **Write `split_and_fit(data, features, target, test_size, seed)`.** `data` is a DataFrame,
# `features` a list of its column names, and `target` one column name. Hold out the share
# `test_size` of the rows (rounded up or down) at random, the same rows for the same `seed`. Fit
# ordinary least squares to all the other rows. Return `(model, X_test, y_test)`: the fitted
# model, and the features and the targets of the test rows.
#
# *Example.* With 200 rows and `test_size=0.25`, the model learns from 150 rows, and `X_test` and
# `y_test` hold the other 50.

# %%
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import train_test_split


def split_and_fit(data, features, target, test_size, seed):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# ## 9. Score the model
#
# **Write `evaluate(model, X_test, y_test)`.** `model` is already fitted, `X_test` is a DataFrame
# and `y_test` a Series. Return a dict with the keys `"mae"`, `"mse"` and `"rmse"`, which compare
# `y_test` with `model.predict(X_test)`. Use your own metrics or scikit-learn's.
#
# *Example.* If `y_test` holds 10, 20 and 30 and the model predicts 11, 18 and 36, the result is
# about `{"mae": 3.0, "mse": 13.67, "rmse": 3.70}`.
#
# *Tip.* After a shuffle, a Series keeps its old row labels, so `y_test[0]` is not its first
# value. `y_test.to_numpy()` gives a plain array.


# %%
def evaluate(model, X_test, y_test):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# Does knowing more about a house help? Both models below are scored on the same unseen houses.
# In the plot, a perfect prediction would lie on the diagonal.

# %%
with once_finished("exercises 8 and 9"):
    choices = {
        "area alone": ["living_area"],
        "four features": ["living_area", "year_built", "basement_area", "garage_cars"],
    }
    scores = {}
    for choice, columns in choices.items():
        house_model, unseen, true_prices = split_and_fit(houses, columns, "sale_price", 0.2, 1)
        scores[choice] = evaluate(house_model, unseen, true_prices)
    print(pd.DataFrame(scores).T.to_string(col_space=15, float_format="{:,.0f}".format))
    print(f"The middle price of all the houses is {np.median(price):,.0f} dollars.")
    plt.figure(figsize=(5, 5))
    plt.scatter(np.asarray(true_prices) / 1000, house_model.predict(unseen) / 1000, s=8, alpha=0.5)
    plt.plot([0, 700], [0, 700], color="gray")
    plt.xlabel("True price (thousands of dollars)")
    plt.ylabel("Predicted price (thousands of dollars)")
    plt.title("Four features, on unseen houses")
    plt.show()

# %% [markdown]
# ## 10. What the error tells you
#
# Look at the scores of the model with four features. **What does the error metric tell you about
# the model?** In three to five sentences, say what one of the numbers means for someone who is
# selling a house, why the RMSE is larger than the MAE, and whether you would trust the model.
# Staff mark this answer.

# %%
# TODO: write your answer between the triple quotes.
explanation = """

"""
