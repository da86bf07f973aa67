"""Right answers that differ from the reference. Each must keep full marks."""

import numpy as np
import pandas as pd
import solution
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import OneHotEncoder

from gradeline import variant


@variant("predict")
def row_by_row(X, w, b):
    return np.array(
        [sum(value * weight for value, weight in zip(row, w, strict=True)) + b for row in X]
    )


@variant("predict")
def by_summing_products(X, w, b):
    return (X * w).sum(axis=1) + b


@variant("cost")
def by_distance(X, y, w, b):
    return np.linalg.norm(y - X.dot(w) - b) ** 2 / X.shape[0]


@variant("gradient")
def with_nested_loops(X, y, w, b):
    w_gradient, b_gradient = np.zeros(len(w)), 0
    for row in range(len(X)):
        miss = y[row] - X[row] @ w - b
        b_gradient -= 2 * miss / len(X)
        for column in range(len(w)):
            w_gradient[column] -= 2 * miss * X[row, column] / len(X)
    return [w_gradient, b_gradient]


@variant("gradient")
def multiplied_out(X, y, w, b):
    w_gradient = X.T @ X @ w + b * X.sum(axis=0) - y @ X
    return 2 / len(y) * w_gradient, 2 * (X.mean(axis=0) @ w + b - y.mean())


@variant("standardize")
def as_frames(X_train, X_new):
    train = pd.DataFrame(X_train)
    means, spreads = train.mean(), train.std(ddof=0).mask(train.min() == train.max(), 1)
    return (train - means) / spreads, (pd.DataFrame(X_new) - means) / spreads


@variant("standardize")
def in_place_on_copies(X_train, X_new):
    copies = [X_train.astype(float), X_new.astype(float)]
    for column, values in enumerate(X_train.T):
        for table in copies:
            table[:, column] -= values.mean()
            table[:, column] /= values.std() if values.std() > 1e-12 else 1
    return copies


@variant("descend")
def with_one_vector(X, y, learning_rate, tolerance, max_steps):
    design = np.c_[X, np.ones(len(X))]
    parameters, costs, status = np.zeros(design.shape[1]), [y @ y / len(y)], "unfinished"
    while status == "unfinished" and len(costs) <= max_steps:
        parameters -= learning_rate * 2 / len(y) * (design @ parameters - y) @ design
        costs.append(np.square(design @ parameters - y).mean())
        print("cost:", costs[-1])
        if abs(costs[-1] - costs[-2]) <= tolerance:
            status = "converged"
        elif costs[-1] > costs[-2]:
            status = "diverged"
    return [list(parameters[:-1]), parameters[-1], np.array(costs[1:]), status]


@variant("original_units")
def by_predicting_at_zero(w, b, means, spreads):
    return list(w / spreads), solution.predict(np.array([-means / spreads]), w, b)


@variant("least_squares")
def by_pseudo_inverse(X, y):
    parameters = np.linalg.pinv(np.insert(X, X.shape[1], 1, axis=1)) @ y
    return parameters[:-1], parameters[-1]


@variant("least_squares")
def by_normal_equations(X, y):
    design = np.hstack([np.ones((len(X), 1)), X])
    b, *w = np.linalg.pinv(design.T @ design) @ design.T @ y
    return np.array(w), b


@variant("least_squares")
def with_a_fallback(X, y):
    design = np.c_[np.ones(len(X)), X]
    try:
        parameters = np.linalg.solve(design.T @ design, design.T @ y)
    except np.linalg.LinAlgError:
        parameters = np.linalg.lstsq(design, y)[0]
    return parameters[1:], parameters[0]


@variant("least_squares")
def by_centring(X, y):
    w = np.linalg.lstsq(X - X.mean(axis=0), y - y.mean(), rcond=None)[0]
    return w, y.mean() - X.mean(axis=0) @ w


@variant("least_squares_many")
def target_by_target(X, Y):
    fits = [solution.least_squares(X, target) for target in Y.T]
    return np.column_stack([w for w, _ in fits]), [b for _, b in fits]


@variant("least_squares_many")
def by_inverse(X, Y):
    design = np.c_[np.ones(len(X)), X]
    parameters = np.linalg.inv(design.T @ design) @ design.T @ Y
    return parameters[1:].tolist(), parameters[0]


@variant("one_hot")
def with_pandas(train, new):
    columns = pd.get_dummies(pd.Series(train), drop_first=True).columns
    return columns, pd.get_dummies(pd.Series(new)).reindex(columns=columns, fill_value=0)


@variant("one_hot")
def as_sparse_matrix(train, new):
    encoder = OneHotEncoder(drop="first", handle_unknown="ignore").fit(np.c_[train])
    return encoder.categories_[0][1:], encoder.transform(np.c_[new])


@variant("one_hot")
def as_booleans(train, new):
    columns = np.unique(train)[1:]
    return columns, np.array(new)[:, None] == columns


@variant("one_hot")
def as_lists(train, new):
    _, *columns = sorted(set(train))
    return tuple(columns), [[int(value == level) for level in columns] for value in new]


@variant("vif")
def from_correlations(X):
    return np.diag(np.linalg.inv(np.corrcoef(X, rowvar=False))).astype(np.float32)


@variant("vif")
def with_scikit_learn(X):
    factors = {}
    for column in range(X.shape[1]):
        pair = np.delete(X, column, axis=1), X[:, column]
        factors[f"x{column}"] = 1 / (1 - LinearRegression().fit(*pair).score(*pair))
    return pd.Series(factors)
