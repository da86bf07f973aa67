"""Right answers that differ from the reference. Each must keep full marks."""

import statistics

import numpy as np
import pandas as pd
import solution
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from gradeline import variant


@variant("baseline_mae")
def with_statistics(y_train, y_test):
    guess = statistics.median(y_train)
    return sum(abs(price - guess) for price in y_test) / len(y_test)


@variant("add_features")
def new_columns_first(houses):
    new = pd.DataFrame({"log_area": np.log(houses.living_area)})
    new["total_area"] = houses[["living_area", "basement_area"]].sum(axis=1, skipna=False)
    new["age"] = houses.year_sold - houses.year_built
    return new.join(houses).reset_index(drop=True)


@variant("make_preprocessor")
def sparse_with_a_level_dropped(numeric, categorical):
    return make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore", drop="first"), categorical),
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), numeric),
    )


class ByHand:
    def __init__(self, numeric, categorical):
        self.numeric, self.categorical = numeric, categorical

    def fit(self, X, y=None):
        self.medians = X[self.numeric].median()
        self.known = X[self.numeric].fillna(self.medians)
        self.levels = [(name, level) for name in self.categorical for level in X[name].unique()]
        return self

    def transform(self, X):
        numbers = (X[self.numeric].fillna(self.medians) - self.known.mean()) / self.known.std()
        return np.column_stack([numbers, *(X[name] == level for name, level in self.levels)])

    def fit_transform(self, X, y=None):
        return self.fit(X).transform(X)


@variant("make_preprocessor")
def with_a_class(numeric, categorical):
    return ByHand(numeric, categorical)


@variant("cross_validated_mae")
def with_scikit_learn(model, X, y, folds):
    scoring = "neg_mean_absolute_error"
    return -cross_val_score(model, X, y, cv=PredefinedSplit(folds), scoring=scoring).mean()


@variant("fit_model")
def line_for_the_logarithm(X, y):
    steps = solution.make_preprocessor(solution.NUMERIC, solution.CATEGORICAL)
    line = TransformedTargetRegressor(LinearRegression(), func=np.log1p, inverse_func=np.expm1)
    return make_pipeline(steps, line).fit(X, y.to_frame())


@variant("fit_model")
def boosted_trees(X, y):
    steps = solution.make_preprocessor(solution.NUMERIC, solution.CATEGORICAL)
    trees = HistGradientBoostingRegressor(max_iter=25, learning_rate=0.2, max_depth=5)
    return make_pipeline(steps, trees).fit(X, y)


@variant("error_by_group")
def with_a_loop(y_true, y_pred, groups):
    return {name: np.abs(y_true - y_pred)[groups == name].mean() for name in set(groups)}


@variant("error_by_group")
def as_series(y_true, y_pred, groups):
    return pd.Series(abs(y_pred - y_true), groups).groupby(level=0).mean()
