"""Wrong answers that learners write. Students get a hint, never this code."""

import numpy as np
import pandas as pd
import solution

from gradeline import mistake

ORDER = "Your two results have changed places. Which does the statement put first?"
FEATURE_COUNT = "You divide by the number of features. Is the average over rows or over columns?"
FIXED_COUNT = "You divide by a number that does not follow the data. How many rows has this X?"
HALF_COST = "Some courses divide the cost by 2n. What does this statement divide by?"
ORIGIN = "Your model is forced through the origin. Which column lets it learn an intercept?"
SHAPES = "Two shapes do not fit together. Print each .shape, and check where you need * or @ or .T."


def errors(X, y, w, b):
    return X @ w + b - y


def with_ones(X):
    return np.column_stack([np.ones(len(X)), X])


def spreads_of(X, ddof=0):
    return np.where(np.ptp(X, axis=0), X.std(axis=0, ddof=ddof), 1)


def ranges_of(X):
    return np.where(np.ptp(X, axis=0), np.ptp(X, axis=0), 1)


def both_scaled(X_train, X_new, centre, divisor):
    return (X_train - centre) / divisor, (X_new - centre) / divisor


def step(X, y, w, b, rate):
    w_gradient, b_gradient = solution.gradient(X, y, w, b)
    return w - rate * w_gradient, b - rate * b_gradient


def verdict(before, after, tolerance):
    if after - before > tolerance:
        return "diverged"
    return "converged" if before - after <= tolerance else None


def descent(X, y, rate, tolerance, max_steps, move=step, judge=verdict, start=None):
    w, b, history = np.zeros(X.shape[1]), 0.0, []
    for _ in range(max_steps):
        before = history[-1] if history else start or np.mean(y**2)
        w, b = move(X, y, w, b, rate)
        history.append(solution.cost(X, y, w, b))
        if status := judge(before, history[-1], tolerance):
            return w, b, history, status
    return w, b, history, "unfinished"


def flags(columns, values):
    return columns, np.array([[value == level for level in columns] for value in values], int)


def for_each_column(X, measure):
    return np.array([measure(np.delete(X, j, axis=1), X[:, j]) for j in range(X.shape[1])])


# predict


@mistake("predict", hint="A row of zeros gets the prediction 0. What should it get?")
def no_intercept(X, w, b):
    return X @ w


@mistake("predict", hint="You return a value for each feature. How many should one row give?")
def elementwise(X, w, b):
    return X * w + b


@mistake("predict", hint="b is added once for every feature. How often should it count?")
def intercept_per_feature(X, w, b):
    return np.sum(X * w + b, axis=1)


@mistake("predict", hint="Only the first feature counts. What about the other weights?")
def first_feature_only(X, w, b):
    return X[:, 0] * w[0] + b


@mistake("predict", hint="A table of whole numbers loses decimals. What type has your result?")
def truncated(X, w, b):
    return (X @ w + b).astype(X.dtype)


@mistake("predict", hint=SHAPES, id="shapes", error=r"^ValueError.*(matmul|not aligned|broadcast)")
def weights_on_the_left(X, w, b):
    return w @ X + b


# cost


@mistake("cost", hint=f"Your cost is half of ours. {HALF_COST}")
def halved(X, y, w, b):
    return solution.cost(X, y, w, b) / 2


@mistake("cost", hint=FEATURE_COUNT, id="feature_count")
def cost_per_feature(X, y, w, b):
    return np.sum(errors(X, y, w, b) ** 2) / len(w)


@mistake("cost", hint="Your cost is a total. Should twice the data look twice as bad?")
def not_averaged(X, y, w, b):
    return np.sum(errors(X, y, w, b) ** 2)


@mistake("cost", id="not_averaged")
def half_of_the_total(X, y, w, b):
    return np.sum(errors(X, y, w, b) ** 2) / 2


@mistake("cost", hint=FIXED_COUNT)
def fixed_count(X, y, w, b, *, unknown=1 / 56):
    return unknown * np.sum(errors(X, y, w, b) ** 2)


@mistake("cost", hint="A column minus a flat array is a square table. Print your errors' shape.")
def every_pair(X, y, w, b):
    return np.mean(((X @ w + b)[:, None] - y) ** 2)


@mistake("cost", hint="You square the mean error, after misses above and below have cancelled.")
def squares_the_mean(X, y, w, b):
    return np.mean(errors(X, y, w, b)) ** 2


# gradient


@mistake("gradient", hint="Every weight gets the same entry. Where does its own feature come in?")
def no_feature_factor(X, y, w, b):
    b_gradient = solution.gradient(X, y, w, b)[1]
    return np.full(len(w), b_gradient), b_gradient


@mistake("gradient", hint="Both signs are reversed. Which way round is an error?")
def reversed_sign(X, y, w, b):
    return tuple(-part for part in solution.gradient(X, y, w, b))


@mistake("gradient", hint=f"Your gradient is half of ours. {HALF_COST}")
def no_factor_two(X, y, w, b):
    return tuple(part / 2 for part in solution.gradient(X, y, w, b))


@mistake("gradient", hint=FEATURE_COUNT, id="feature_count")
def gradient_per_feature(X, y, w, b):
    return tuple(part * len(y) / len(w) for part in solution.gradient(X, y, w, b))


@mistake("gradient", hint="The intercept's part is an average, but the weights' part is a total.")
def weights_not_averaged(X, y, w, b):
    w_gradient, b_gradient = solution.gradient(X, y, w, b)
    return w_gradient * len(y), b_gradient


@mistake("gradient", hint="You add up over the features too. How many weights need an entry?")
def sums_over_features(X, y, w, b):
    w_gradient, b_gradient = solution.gradient(X, y, w, b)
    return w_gradient.sum(), b_gradient


@mistake("gradient", hint="b_gradient has a value for each row. How many intercepts are there?")
def intercept_per_row(X, y, w, b):
    return solution.gradient(X, y, w, b)[0], 2 * errors(X, y, w, b) / len(y)


@mistake("gradient", hint=f"Your gradient is half of ours, and b's part comes first. {HALF_COST}")
def halved_with_intercept_first(X, y, w, b):
    return no_factor_two(X, y, w, b)[::-1]


@mistake(
    "gradient",
    hint="Both parts are totals. Should twice the data mean twice the step?",
    id="not_averaged",
)
def gradient_not_averaged(X, y, w, b):
    return tuple(part * len(y) for part in solution.gradient(X, y, w, b))


@mistake("gradient", hint=ORDER, id="wrong_order")
def intercept_gradient_first(X, y, w, b):
    return solution.gradient(X, y, w, b)[::-1]


@mistake("gradient", hint=SHAPES, id="shapes", error=r"^ValueError.*(matmul|not aligned|broadcast)")
def not_transposed(X, y, w, b):
    return 2 * X @ errors(X, y, w, b) / len(y), 2 * errors(X, y, w, b).mean()


# standardize


@mistake("standardize", hint="You use one mean and spread for the whole table. How many are due?")
def whole_table(X_train, X_new):
    return both_scaled(X_train, X_new, X_train.mean(), X_train.std())


@mistake("standardize", hint="X_new is scaled by its own numbers. Which scale did the model learn?")
def refits_on_new_rows(X_train, X_new):
    return solution.standardize(X_train, X_new)[0], solution.standardize(X_new, X_new)[0]


@mistake("standardize", hint="The new rows affect your means and spreads. Are they known so early?")
def fits_on_all_rows(X_train, X_new):
    rows = np.vstack([X_train, X_new])
    return both_scaled(X_train, X_new, rows.mean(axis=0), spreads_of(rows))


@mistake("standardize", hint="Your spread divides by one less than the number of rows.")
def sample_spread(X_train, X_new):
    return both_scaled(X_train, X_new, X_train.mean(axis=0), spreads_of(X_train, ddof=1))


@mistake("standardize", hint="You divide by the variance. Which measure has the column's unit?")
def divides_by_variance(X_train, X_new):
    return both_scaled(X_train, X_new, X_train.mean(axis=0), spreads_of(X_train) ** 2)


@mistake("standardize", hint="You divide by zero. What is the spread of a constant column?")
def divides_by_zero(X_train, X_new):
    return both_scaled(X_train, X_new, X_train.mean(axis=0), X_train.std(axis=0))


@mistake(
    "standardize",
    hint="A constant column is divided by a tiny number. Rounding can leave its spread just above "
    "0: how else can you tell that its values are all equal?",
)
def tiny_spread(X_train, X_new):
    spreads = X_train.std(axis=0)
    return both_scaled(X_train, X_new, X_train.mean(axis=0), np.where(spreads == 0, 1, spreads))


@mistake(
    "standardize",
    hint="You divide by the range, as some courses do. What is a spread here?",
    id="by_range",
)
def mean_normalisation(X_train, X_new):
    return both_scaled(X_train, X_new, X_train.mean(axis=0), ranges_of(X_train))


@mistake("standardize", id="by_range")
def min_max(X_train, X_new):
    return both_scaled(X_train, X_new, X_train.min(axis=0), ranges_of(X_train))


@mistake("standardize", id="changes_arguments")
def overwrites_table(X_train, X_new):
    X_train[:], X_new[:] = solution.standardize(X_train, X_new)
    return X_train, X_new


@mistake("standardize", hint="Your first column is left raw. X has no column of ones to skip.")
def skips_first_column(X_train, X_new):
    train, new = solution.standardize(X_train, X_new)
    train[:, 0], new[:, 0] = X_train[:, 0], X_new[:, 0]
    return train, new


# descend


@mistake("descend", hint="You reuse the first gradient. Is the slope the same after a step?")
def stale_gradient(X, y, learning_rate, tolerance, max_steps):
    def move(X, y, w, b, rate):
        w_change, b_change = step(X, y, 0 * w, 0, rate)
        return w + w_change, b + b_change

    return descent(X, y, learning_rate, tolerance, max_steps, move)


@mistake("descend", hint="Only your first weight ever moves. What about the others?")
def one_weight_moves(X, y, learning_rate, tolerance, max_steps):
    def move(X, y, w, b, rate):
        new_w, b = step(X, y, w, b, rate)
        return np.append(new_w[0], w[1:]), b

    return descent(X, y, learning_rate, tolerance, max_steps, move)


@mistake("descend", hint="You report a rising cost as converged. Is getting worse settling down?")
def rise_as_convergence(X, y, learning_rate, tolerance, max_steps):
    *result, status = solution.descend(X, y, learning_rate, tolerance, max_steps)
    return *result, "converged" if status == "diverged" else status


@mistake("descend", hint="You carry on while the cost rises. When should descent give up?")
def misses_divergence(X, y, learning_rate, tolerance, max_steps):
    def judge(before, after, tolerance):
        return "converged" if abs(before - after) <= tolerance else None

    return descent(X, y, learning_rate, tolerance, max_steps, judge=judge)


@mistake("descend", hint="You compare the cost itself with tolerance. What should become small?")
def waits_for_small_cost(X, y, learning_rate, tolerance, max_steps):
    def judge(before, after, tolerance):
        if after - before > tolerance:
            return "diverged"
        return "converged" if after <= tolerance else None

    return descent(X, y, learning_rate, tolerance, max_steps, judge=judge)


@mistake("descend", hint="Your first step is never judged. What was the cost before it?")
def first_step_unchecked(X, y, learning_rate, tolerance, max_steps):
    return descent(X, y, learning_rate, tolerance, max_steps, start=np.inf)


@mistake("descend", hint="You compare every cost with the very first. Which one should it be?")
def stale_comparison(X, y, learning_rate, tolerance, max_steps):
    def judge(_, after, tolerance):
        return verdict(np.mean(y**2), after, tolerance)

    return descent(X, y, learning_rate, tolerance, max_steps, judge=judge)


@mistake("descend", hint="Your history begins with the cost before any step. It has one too many.")
def history_with_start(X, y, learning_rate, tolerance, max_steps):
    w, b, history, status = solution.descend(X, y, learning_rate, tolerance, max_steps)
    return w, b, [np.mean(y**2), *history], status


@mistake("descend", hint="The last step's cost is missing. Do you stop before you record it?")
def stops_before_recording(X, y, learning_rate, tolerance, max_steps):
    w, b, history, status = solution.descend(X, y, learning_rate, tolerance, max_steps)
    return w, b, history if status == "unfinished" else history[:-1], status


@mistake("descend", hint="You take one step fewer than max_steps allows. Count your loop's turns.")
def one_step_short(X, y, learning_rate, tolerance, max_steps):
    return solution.descend(X, y, learning_rate, tolerance, max_steps - 1)


@mistake("descend", hint="You step uphill. Which way does the gradient point?")
def uphill(X, y, learning_rate, tolerance, max_steps):
    return solution.descend(X, y, -learning_rate, tolerance, max_steps)


@mistake("descend", hint=f"Your steps and your costs are both halved. {HALF_COST}")
def descends_half_cost(X, y, learning_rate, tolerance, max_steps):
    w, b, history, status = solution.descend(X, y, learning_rate / 2, 2 * tolerance, max_steps)
    return w, b, np.array(history) / 2, status


@mistake("descend", hint=f"Your steps are half as long as they should be. {HALF_COST}")
def half_steps(X, y, learning_rate, tolerance, max_steps):
    return solution.descend(X, y, learning_rate / 2, tolerance, max_steps)


@mistake("descend", hint=f"Your costs are half of ours. {HALF_COST}")
def half_costs(X, y, learning_rate, tolerance, max_steps):
    w, b, history, status = solution.descend(X, y, learning_rate, 2 * tolerance, max_steps)
    return w, b, np.array(history) / 2, status


@mistake("descend", hint="You take more steps than max_steps allows. What ends your loop?")
def ignores_max_steps(X, y, learning_rate, tolerance, max_steps):
    return solution.descend(X, y, learning_rate, tolerance, 1000)


@mistake("descend", hint="You carry on after the cost has settled. Do you use tolerance?")
def ignores_tolerance(X, y, learning_rate, tolerance, max_steps):
    return solution.descend(X, y, learning_rate, 1e-9, max_steps)


@mistake("descend", hint="b's gradient sees weights that have already moved. Use the old ones.")
def one_after_the_other(X, y, learning_rate, tolerance, max_steps):
    def move(X, y, w, b, rate):
        w = step(X, y, w, b, rate)[0]
        return w, step(X, y, w, b, rate)[1]

    return descent(X, y, learning_rate, tolerance, max_steps, move)


# original_units


@mistake("original_units", hint="You multiply by the spreads. Is one unit a whole spread's worth?")
def multiplies_by_spreads(w, b, means, spreads):
    return solution.original_units(w, b, means, 1 / spreads)


@mistake(
    "original_units", hint="The weights are right, but b is as it was. Where did the means go?"
)
def intercept_unchanged(w, b, means, spreads):
    return w / spreads, b


@mistake("original_units", hint="The means move your intercept the wrong way. Check their sign.")
def adds_means(w, b, means, spreads):
    return solution.original_units(w, b, -means, spreads)


@mistake("original_units", hint="Your intercept uses the old weights. Are the means divided too?")
def old_weights_in_intercept(w, b, means, spreads):
    return w / spreads, b - w @ means


# least_squares


@mistake("least_squares", hint=ORIGIN, id="no_ones")
def no_ones(X, y):
    return np.linalg.lstsq(X, y)[0], 0


@mistake("least_squares", hint="You take b from the wrong end. Where is your column of ones?")
def intercept_from_wrong_end(X, y):
    parameters = np.linalg.lstsq(with_ones(X), y)[0]
    return parameters[:-1], parameters[-1]


@mistake("least_squares", hint=ORDER, id="wrong_order")
def intercept_first(X, y):
    return solution.least_squares(X, y)[::-1]


@mistake("least_squares", hint="A power of -1, or 1 over an array, is not the inverse of a matrix.")
def reciprocal(X, y):
    design = with_ones(X)
    parameters = (design.T @ design) ** -1 @ design.T @ y
    return parameters[1:], parameters[0]


@mistake("least_squares", hint="Each feature is fitted on its own. They have to share the credit.")
def one_feature_at_a_time(X, y):
    w = np.array([solution.least_squares(column[:, None], y)[0][0] for column in X.T])
    return w, np.mean(y - X @ w)


@mistake(
    "least_squares",
    hint="Your method needs an inverse, and with a redundant column there is none.",
    error=r"LinAlgError.*Singular",
)
def needs_an_inverse(X, y):
    design = with_ones(X)
    parameters = np.linalg.inv(design.T @ design) @ design.T @ y
    return parameters[1:], parameters[0]


# least_squares_many


@mistake("least_squares_many", hint="Your W lies on its side. What should each row stand for?")
def row_for_each_target(X, Y):
    W, intercepts = solution.least_squares_many(X, Y)
    return W.T, intercepts


@mistake(
    "least_squares_many", hint="Only the first target is fitted. What about Y's other columns?"
)
def first_target_only(X, Y):
    return solution.least_squares(X, Y[:, 0])


# one_hot


@mistake("one_hot", hint="You number the levels in one column. Is one city twice another?")
def numbered_levels(train, new):
    levels = sorted(set(train))
    return levels[1:], [levels.index(value) if value in levels else 0 for value in new]


@mistake("one_hot", hint="Every level has a column, so one is redundant. Which is the baseline?")
def keeps_baseline(train, new):
    return flags(sorted(set(train)), new)


@mistake("one_hot", hint="You leave out the last level. Which one does the statement leave out?")
def drops_last(train, new):
    return flags(sorted(set(train))[:-1], new)


@mistake("one_hot", hint="Your columns follow the order of the rows. Would a shuffle move them?")
def order_of_appearance(train, new):
    return flags(list(dict.fromkeys(train))[1:], new)


@mistake(
    "one_hot",
    hint="You treat capitals and small letters alike. Does sorted, or ==?",
    id="ignores_case",
)
def sorts_ignoring_case(train, new):
    return flags(sorted(dict.fromkeys(train), key=str.lower)[1:], new)


@mistake("one_hot", id="ignores_case")
def matches_ignoring_case(train, new):
    columns = sorted(set(train))[1:]
    return columns, flags([level.lower() for level in columns], map(str.lower, new))[1]


@mistake("one_hot", hint="Your columns come from new. For which levels has the model a weight?")
def levels_from_new(train, new):
    table = pd.get_dummies(new, drop_first=True)
    return list(table.columns), table.to_numpy()


@mistake("one_hot", hint="An unseen level gets a column. Could the model have a weight for it?")
def levels_from_both(train, new):
    return flags(sorted({*train, *new})[1:], new)


@mistake("one_hot", hint="You encode the rows of train. Whose rows are asked for?")
def encodes_train(train, new):
    return solution.one_hot(train, train)


@mistake(
    "one_hot",
    hint="You look up a level that has no column. What should its row hold?",
    error=r"^KeyError|not in list|unknown categories",
)
def fails_on_unseen(train, new):
    levels = sorted(set(train))
    return levels[1:], np.eye(len(levels))[[levels.index(value) for value in new], 1:]


# vif


@mistake("vif", hint="These are the R² values. One more step turns each into a factor.")
def stops_at_r_squared(X):
    return 1 - 1 / solution.vif(X)


@mistake("vif", hint="Your values are upside down. Can a VIF be below 1?")
def upside_down(X):
    return 1 / solution.vif(X)


@mistake("vif", hint="You square R², which is a square already.")
def squares_twice(X):
    return 1 / (1 - (1 - 1 / solution.vif(X)) ** 2)


@mistake("vif", hint="You compare columns in pairs. Several together can predict what none can.")
def pairs_only(X):
    squares = np.corrcoef(X.T) ** 2 - np.eye(X.shape[1])
    return 1 / (1 - squares.max(axis=0))


@mistake("vif", hint="Your fits have no intercept. Should adding 100 to a column change a VIF?")
def vif_without_intercept(X):
    return for_each_column(X, lambda rest, own: own @ own / np.linalg.lstsq(rest, own)[1][0])
