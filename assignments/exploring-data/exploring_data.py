# %% [markdown]
# # Exploring data: look before you fit
#
# A regression gives you a line for any data at all, whether or not a line makes sense. So before you
# fit, look. In this lesson you will ask four questions of two real data sets:
#
# | Question | Tool |
# |---|---|
# | How are the values **distributed**? | A histogram, the mean and the median |
# | Are there **outliers**, and do they matter? | A fence |
# | Which features are **relevant**? | Correlations, and a picture |
# | What did the model miss? | Its **residuals** |
#
# **Rules for every exercise**
#
# - Replace each `...` with your code, and keep the names that are given. Do not round, and leave the
#   rows of a table in their order.
# - For a plot, keep the line `# Plot: ...` and draw below it, with matplotlib or pandas.
# - For a choice, give its letter in quotes, such as `"e"`. The check says only whether that is one
#   of the options.
# - One slip is charged once. If a later answer is right given our earlier values, it keeps its points.
# - Before you hand in, restart the kernel and run all the cells.

# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from loading import load_gas, load_weather
from sklearn.linear_model import LinearRegression

weather = load_weather()
weather.head()

# %% [markdown]
# ## 1. Wet days
#
# `weather` has a row for each of the 1,461 days from 2012 to 2015 in Seattle. `precipitation` is the
# day's rain and melted snow in millimetres; we will call it rain. The temperatures are in °C, `wind`
# is in metres a second, and `month` runs from 1 to 12.
#
# "Does it rain?" and "how much, when it does?" are different questions, so separate them first.
#
# - **`wet`**: the rows of `weather`, with all its columns, on which `precipitation` is above 0.
# - **`wet_share`**: the share of all days that are wet, as a number between 0 and 1.

# %%
wet = ...
wet_share = ...

# %% [markdown]
# ## 2. The distribution
#
# A **histogram** cuts the range of the values into **bins**, and draws a bar for the number of values
# in each. It shows at a glance what is common and what is rare.
#
# **Draw a histogram of the rain on the wet days.** Use `bins` for the edges of the bins, count days,
# and label both axes.

# %%
bins = np.arange(0, 60, 2)  # 0 to 2 mm, 2 to 4 mm, and so on

# Plot: rain_histogram
# TODO: draw the plot here.
...

# %% [markdown]
# ## 3. A typical wet day
#
# The **mean** is the total divided by the count. The **median** is the middle value, once the values
# are sorted. For 1, 2 and 9 the mean is 4, and the median is 2.
#
# Find **`mean_rain`** and **`median_rain`**, both of the rain on the wet days.

# %%
mean_rain = ...
median_rain = ...

# %% [markdown]
# ## 4. Read the shape
#
# Look at your histogram and your two numbers. Which statement about the wet days is true?
#
# - **(a)** The distribution is symmetric, so half of them get more rain than the mean.
# - **(b)** It has a long tail to the right, and most of them get more rain than the mean.
# - **(c)** It has a long tail to the right, and most of them get less rain than the mean.
# - **(d)** It has a long tail to the left, and most of them get less rain than the mean.

# %%
shape = ...

# %% [markdown]
# ## 5. Outliers
#
# An **outlier** is a value far from most of the others. One common rule starts from the **quartiles**:
# a quarter of the values lie below $Q_1$, and a quarter above $Q_3$. It flags whatever lies above
#
# $$\text{upper fence} = Q_3 + 1.5\,(Q_3 - Q_1).$$
#
# With $Q_1 = 2$ and $Q_3 = 6$, the fence is at 12. Take the quartiles from `quantile` in pandas or
# NumPy, with its default method.
#
# - **`upper_fence`**: the fence for the rain on the wet days.
# - **`downpours`**: the rows of `wet`, with all its columns, whose rain is above that fence. Here any order will do.

# %%
# TODO: replace the dots with your code.
q1 = ...
q3 = ...
upper_fence = ...
downpours = ...


# %% [markdown]
# ## 6. How hard do they pull?
#
# To see how much some values matter, work out a summary with them and without them.
#
# **Write `pull(values, limit, summary)`.** `values` is a flat NumPy array, and `summary` is a function
# that turns such an array into one number, such as `np.mean`. Return the summary of all the values
# minus the summary of those that are at most `limit`. There is always at least one of those. Leave
# `values` unchanged.
#
# *Example.* `pull(np.array([1, 3, 11]), 3, np.mean)` is $5 - 2 = 3$.

# %%
def pull(values, limit, summary):
    # TODO: replace the next line with your code.
    raise NotImplementedError


# %% [markdown]
# ## 7. The mean against the median
#
# Use `pull` on the rain of the wet days, with your fence as the limit. **`mean_pull`** is the result for
# the mean, and **`median_pull`** that for the median. `.to_numpy()` turns a column into an array.

# %%
mean_pull = ...
median_pull = ...

# %% [markdown]
# ## 8. Keep them or drop them?
#
# A summary that outliers hardly move is called **robust**. But robust does not always mean better: it
# depends on what you want to know.
#
# Look at the rows of `downpours`: their dates, and their share of all the rain. An engineer wants your
# data to size a storm drain. What should you do with these rows?
#
# - **(a)** Drop them. A value beyond the fence is a measuring error.
# - **(b)** Keep them. They look like real storms, and storms are what the drain is for.
# - **(c)** Replace their rain with the median, so that they cannot distort the mean.
# - **(d)** Drop them. Together they bring less than a tenth of the rain.

# %%
outlier_plan = ...

# %% [markdown]
# ## 9. Which features are relevant?
#
# A feature is **relevant** if knowing it helps you to predict the target. A quick first look is its
# **correlation** with the target. That runs from $-1$ to $1$, and says how closely the points follow a
# falling or a rising straight line.
#
# Go back to **all the days**. Make **`correlations`**: a Series with the ordinary (Pearson) correlation
# of each of the `features` with `precipitation`, signs included, labelled by the features' names.

# %%
features = ["temp_max", "temp_min", "wind", "month"]

correlations = ...

# %% [markdown]
# ## 10. Draw it anyway
#
# One number can hide a lot. **Draw a bar chart with a bar for each month**, from January to December.
# Its height is the mean rain of all the days in that month, wet or dry. Label both axes.

# %%
# Plot: monthly_rain
# TODO: draw the plot here.
...

# %% [markdown]
# ## 11. Is the month relevant?
#
# Compare your chart with the correlation of `month`. **Two** of these statements are true. Give both
# letters in a list, such as `["e", "f"]`.
#
# - **(a)** Of the four features, `month` has the correlation nearest to 0.
# - **(b)** Knowing the month does not help you to predict the rain.
# - **(c)** The rain rises steadily from January to December.
# - **(d)** The rain depends on the month, but not along a straight line.

# %%
month_facts = ...

# %% [markdown]
# ## 12. A new data set: draw it first
#
# In the 1960s, the gas used to heat one house in England was recorded for 56 weeks. In `house`, `gas`
# is in thousands of cubic feet a week, and `temperature` is the week's average outdoors in °C.
# `insulated` is 0 for the 26 weeks before the walls were insulated, and 1 for the 30 weeks after.
#
# **Draw a scatter plot** with a point for each week: `temperature` across, and `gas` up. Label both axes.

# %%
house = load_gas()

# Plot: gas_scatter
# TODO: draw the plot here.
...

# %% [markdown]
# ## 13. Now fit
#
# Colder weeks take more gas, and a straight line looks reasonable. A **residual** is what the line
# misses in one row: the observed value minus the predicted one, $e_i = y_i - \hat y_i$.
#
# - **`model`**: a `LinearRegression`, fitted to all the weeks, that predicts `gas` from `temperature`
#   alone. Scikit-learn wants a table of features, such as `house[["temperature"]]`.
# - **`residuals`**: its residual for each week, in the order of `house`.

# %%
model = ...
residuals = ...

# %% [markdown]
# ## 14. What did the line miss?
#
# If a model has caught all of the pattern, its residuals scatter around 0 in the same way wherever you
# look. Any pattern that is left is something that it has missed.
#
# **Draw the residuals against the temperature.** Mark the weeks before and after the insulation
# differently, and add a legend, a horizontal line at 0 and labels for both axes. Staff mark how clearly
# your picture shows this.

# %%
# Plot: residual_points, residual_picture
# TODO: draw the plot here.
...

# %% [markdown]
# ## 15. Fit again
#
# Give the model what it missed.
#
# - **`better_model`**: a `LinearRegression` that predicts `gas` from `temperature` and `insulated`. If you
#   give it an array, which has no names, keep that order.
# - **`saving`**: how much less gas it predicts for a week after the insulation than for a week before it
#   at the same temperature. This is a positive number, in thousands of cubic feet.

# %%
# TODO: replace the dots with your code.
better_model = ...
saving = ...

# %% [markdown]
# ## 16. Explain it
#
# The owner looks at your first scatter plot and says: "That line fits well enough." Reply in four to six
# sentences. **What did the residuals show? Write the second model as an equation, and say what its
# number for `insulated` means.** Then name one thing that you would still check before trusting it.
#
# You can write maths between dollar signs: `$y = 2x$` gives $y = 2x$. Staff mark this answer.

# %%
# TODO: write your answer between the triple quotes.
explanation = """

"""
