"""Right answers that differ from the reference. Each must keep full marks."""

import re
import statistics
from decimal import Decimal

import numpy as np
import pandas as pd
import solution
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gradeline import variant


@variant("parse_amount")
def with_a_pattern(value):
    if not isinstance(value, str):
        return np.nan if value is None else value
    found = re.fullmatch(r"(-?)\$?(\d[\d,]*\.?\d*)([km]?)", value.strip().lower())
    if not found:
        return float("nan")
    sign, digits, letter = found.groups()
    return Decimal(sign + digits.replace(",", "")) * {"": 1, "k": 10**3, "m": 10**6}[letter]


@variant("parse_amount")
def with_exponents(value):
    text = re.sub(r"[$,]", "", str(value)).strip().lower().replace("k", "e3").replace("m", "e6")
    return pd.to_numeric(text, errors="coerce")


@variant("clean_table")
def by_groups(data, keys, target):
    return data[data[target].notna()].groupby(keys).tail(1).reset_index(drop=True)


@variant("clean_table")
def row_by_row(data, keys, target):
    last = {}
    for position, row in enumerate(data.to_dict("records")):
        if not pd.isna(row[target]):
            last[tuple(row[key] for key in keys)] = position
    return data.iloc[sorted(last.values())]


@variant("find_outliers")
def with_pandas(values):
    column = pd.Series(values)
    first, third = column.quantile(0.25), column.quantile(0.75)
    return column.notna() & ~column.between(2.5 * first - 1.5 * third, 2.5 * third - 1.5 * first)


@variant("find_outliers")
def with_statistics(values):
    known = [float(value) for value in values if not np.isnan(value)]
    if len(known) == 1:
        return [False] * len(values)
    first, _, third = statistics.quantiles(known, method="inclusive")
    return [max(first - value, value - third) > 1.5 * (third - first) for value in values]


@variant("rank_features")
def with_numpy(data, target):
    def strength(name):
        pair = data[[name, target]].dropna().to_numpy(float)
        return abs(np.corrcoef(pair.T)[0, 1]) if np.ptp(pair[:, 0]) else -1

    names = [name for name in data if data[name].dtype.kind in "if" and name != target]
    return tuple(sorted(names, key=strength, reverse=True))


@variant("rank_features")
def as_index(data, target):
    features = data.select_dtypes("number").drop(columns=target)
    return (-(features.corrwith(data[target]) ** 2)).sort_values().index


@variant("find_leaks")
def from_ranks(data, target, threshold):
    ranks = data.select_dtypes("number").rank()
    return {name for name in ranks if abs(ranks[name].corr(ranks[target])) > threshold} - {target}


@variant("leaky_columns")
def in_another_order():
    return tuple(sorted(solution.leaky_columns))


@variant("split_by_time")
def sorted_with_a_cutoff(data, date_column, periods):
    ordered = data.sort_values(date_column).reset_index(drop=True)
    cutoff = ordered[date_column].unique()[-periods]
    return [ordered[ordered[date_column] < cutoff], ordered[ordered[date_column] >= cutoff]]


@variant("split_by_time")
def by_dense_rank(data, date_column, periods):
    age = data[date_column].rank(method="dense", ascending=False)
    return data[age > periods], data[age <= periods].iloc[::-1]


@variant("prepare")
def with_scikit_learn(train, test):
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    return steps.fit_transform(train), steps.transform(test)


@variant("prepare")
def column_by_column(train, test):
    train, test = train.copy(), test.copy()
    for name in train:
        middle = np.nanmedian(train[name])
        known = train[name].fillna(middle).to_numpy()
        spread = 1 if np.isclose(known.std(), 0) else known.std()
        for table in (train, test):
            table[name] = (table[name].fillna(middle) - known.mean()) / spread
    return train, test
