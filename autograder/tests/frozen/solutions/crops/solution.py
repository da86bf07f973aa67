# %%
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

steps = np.arange(40)
farms = pd.DataFrame({"rain": 300 + steps * 37 % 41 * 10.0, "sun": 5 + steps * 7 % 11 / 2})
farms["crop"] = farms["rain"] / 50 + farms["sun"] + np.sin(steps)
features = ["rain", "sun"]

# %% [markdown]
# Hold out a quarter of the farms, with the seed 0.

# %%
# BEGIN SOLUTION
train, test = train_test_split(farms, test_size=0.25, random_state=0)
# END SOLUTION

# %% [markdown]
# Find the mean crop of the training rows.

# %%
# BEGIN SOLUTION
mean_crop = train["crop"].mean()
# END SOLUTION

# %% [markdown]
# Draw their crop against their rain, and label the axes.

# %%
# Plot: scatter, scatter_look
# BEGIN SOLUTION
train.plot.scatter("rain", "crop")
# END SOLUTION

# %% [markdown]
# Fit a pipeline that scales the features for a ridge regression.

# %%
# BEGIN SOLUTION
model = make_pipeline(StandardScaler(), Ridge()).fit(train[features], train["crop"])
# END SOLUTION


# %%
def mae(y, guess):
    # BEGIN SOLUTION
    return np.mean(np.abs(y - guess))
    # END SOLUTION


# %% [markdown]
# Find the mean absolute error of both parts.

# %%
# BEGIN SOLUTION
residuals = test["crop"] - model.predict(test[features])
train_error = mae(train["crop"], model.predict(train[features]))
test_error = mae(residuals, 0)
# END SOLUTION

# %% [markdown]
# Draw a histogram of all the crops, in five bins.

# %%
# Plot: histogram
# BEGIN SOLUTION
plt.hist(farms["crop"], bins=5)
# END SOLUTION

# %% [markdown]
# What raises the crop? (a) rain (b) nothing (c) sun (d) the seed

# %%
# BEGIN SOLUTION
causes = ["a", "c"]
# END SOLUTION


# %%
class Line:
    def fit(self, x, y):
        # BEGIN SOLUTION
        self.slope_, self.intercept_ = np.polyfit(x, y, 1)
        return self
        # END SOLUTION

    def predict(self, x):
        # BEGIN SOLUTION
        return self.slope_ * x + self.intercept_
        # END SOLUTION

    def score(self, x, y):
        # BEGIN SOLUTION
        return np.max(np.abs(self.predict(x) - y))
        # END SOLUTION
