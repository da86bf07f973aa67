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
TRUNCATED = "An array of whole numbers loses decimals. What type has your result?"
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


def judged_by(diverges, converges):
    """Each rule is given the rise in the cost, and the tolerance."""

    def judge(before, after, tolerance):
        if diverges(after - before, tolerance):
            return "diverged"
        return "converged" if converges(after - before, tolerance) else None

    return judge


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


@mistake("predict", hint=TRUNCATED)
def truncated(X, w, b):
    return (X @ w + b).astype(X.dtype)


@mistake("predict", hint=SHAPES, id="shapes", error=r"^ValueError.*(matmul|not aligned|broadcast)")
def weights_on_the_left(X, w, b):
    return w @ X + b


@mistake("predict", hint="You add up down the columns. Along which axis lie one row's features?")
def sums_down_columns(X, w, b):
    return np.sum(X * w, axis=0) + b


@mistake("predict", hint="You add up all the rows too. How many predictions should come back?")
def sums_everything(X, w, b):
    return np.sum(X * w) + b


@mistake("predict", hint="b is added to the weights. Check your brackets.")
def intercept_in_weights(X, w, b):
    return X @ (w + b)


@mistake("predict", hint="b enters with the wrong sign.")
def subtracts_intercept(X, w, b):
    return X @ w - b


@mistake(
    "predict", hint="Only the last feature counts. Does your loop add to the total, or replace it?"
)
def last_feature_only(X, w, b):
    return X[:, -1] * w[-1] + b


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


@mistake("cost", hint="You square too late, after misses above and below have cancelled.")
def squares_the_mean(X, y, w, b):
    return np.mean(errors(X, y, w, b)) ** 2


@mistake("cost", hint="Misses above and below cancel out. What stops that?")
def not_squared(X, y, w, b):
    return np.mean(errors(X, y, w, b))


@mistake("cost", id="not_squared")
def not_squared_reversed(X, y, w, b):
    return -np.mean(errors(X, y, w, b))


@mistake("cost", hint="You average the sizes of the errors. What does the formula do to each one?")
def absolute_errors(X, y, w, b):
    return np.mean(np.abs(errors(X, y, w, b)))


@mistake("cost", hint="Your errors are doubled, not squared. Count the stars.")
def doubled_errors(X, y, w, b):
    return np.mean(errors(X, y, w, b) * 2)


@mistake("cost", id="squares_the_mean")
def squares_the_sum(X, y, w, b):
    return np.sum(errors(X, y, w, b)) ** 2 / len(y)


@mistake("cost", hint="Only a part of the error is squared. Check your brackets.")
def squares_one_term(X, y, w, b):
    return np.mean(X @ w + b - y**2)


@mistake("cost", hint="Your cost does not depend on b.", id="no_intercept")
def cost_without_intercept(X, y, w, b):
    return solution.cost(X, y, w, 0)


@mistake("cost", hint="The minus sign reaches only a part of the prediction. Check your brackets.")
def unbracketed_prediction(X, y, w, b):
    return solution.cost(X, y, w, -b)


@mistake("cost", hint="You divide by the number of cells in X. How many errors are there?")
def cost_per_cell(X, y, w, b):
    return np.sum(errors(X, y, w, b) ** 2) / X.size


@mistake(
    "cost", hint="You measure how much the errors vary. A model that is always 5 off would cost 0."
)
def variance(X, y, w, b):
    return np.var(errors(X, y, w, b))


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


@mistake("gradient", hint="Your errors leave out b.", id="no_intercept")
def errors_without_intercept(X, y, w, b):
    return solution.gradient(X, y, w, 0)


@mistake("gradient", hint="You use the predictions where the errors belong. Where is y?")
def errors_without_targets(X, y, w, b):
    return solution.gradient(X, 0 * y, w, b)


@mistake("gradient", hint="You use squared errors, which cannot tell up from down.")
def squared_errors(X, y, w, b):
    e = errors(X, y, w, b) ** 2
    return 2 * X.T @ e / len(y), 2 * e.mean()


@mistake("gradient", id="sums_over_features")
def averages_over_features(X, y, w, b):
    return 2 * np.mean(X.T @ errors(X, y, w, b)), solution.gradient(X, y, w, b)[1]


@mistake("gradient", id="sums_over_features")
def averages_every_cell(X, y, w, b):
    return 2 * np.mean(X.T * errors(X, y, w, b)), solution.gradient(X, y, w, b)[1]


@mistake("gradient", hint="w_gradient has a value for each cell of X. What adds up the rows?")
def never_added_up(X, y, w, b):
    return 2 * X.T * errors(X, y, w, b) / len(y), solution.gradient(X, y, w, b)[1]


@mistake("gradient", hint="You move w and b. This function only says how the cost changes.")
def returns_a_step(X, y, w, b):
    return step(X, y, w, b, 1)


@mistake("gradient", id="not_averaged")
def half_of_the_totals(X, y, w, b):
    return X.T @ errors(X, y, w, b), errors(X, y, w, b).sum()


@mistake("gradient", hint=TRUNCATED, id="truncated")
def typed_like_weights(X, y, w, b):
    w_gradient, b_gradient = solution.gradient(X, y, w, b)
    return w_gradient.astype(w.dtype), b_gradient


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


@mistake("standardize", hint="You divide by the spreads, but never subtract the means.")
def not_centred(X_train, X_new):
    return both_scaled(X_train, X_new, 0, spreads_of(X_train))


@mistake("standardize", hint="You subtract the means, but never divide by the spreads.")
def not_divided(X_train, X_new):
    return both_scaled(X_train, X_new, X_train.mean(axis=0), 1)


@mistake("standardize", hint="Only the mean is divided by the spread. Check your brackets.")
def divides_the_mean(X_train, X_new):
    return both_scaled(X_train, X_new, X_train.mean(axis=0) / spreads_of(X_train), 1)


@mistake(
    "standardize",
    hint="X_new comes back as it was. Is it scaled, and by numbers from before X_train was?",
)
def new_rows_left_raw(X_train, X_new):
    return solution.standardize(X_train, X_new)[0], X_new


@mistake("standardize", hint="You summarise each row. Which axis gives a value for each column?")
def along_rows(X_train, X_new):
    X = X_train
    return (X - X.mean(axis=1, keepdims=True)) / X.std(axis=1, keepdims=True), X_new


@mistake(
    "standardize",
    hint="Only a constant column comes out wrong. What exactly is subtracted from it, and what"
    " is it divided by?",
)
def constant_column(X_train, X_new):
    train, new = solution.standardize(X_train, X_new)
    return train, np.where(np.ptp(X_train, axis=0), new, 0)


@mistake("standardize", hint=TRUNCATED, id="truncated")
def typed_like_tables(X_train, X_new):
    return overwrites_table(X_train.copy(), X_new.copy())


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


@mistake(
    "descend", hint="You carry on when the cost changes by exactly tolerance. Read that rule again."
)
def strict_tolerance(X, y, learning_rate, tolerance, max_steps):
    judge = judged_by(np.greater, lambda rise, limit: abs(rise) < limit)
    return descent(X, y, learning_rate, tolerance, max_steps, judge=judge)


@mistake(
    "descend", hint="You call even the smallest rise divergence. By how much must the cost rise?"
)
def any_rise_diverges(X, y, learning_rate, tolerance, max_steps):
    judge = judged_by(lambda rise, _: rise > 0, lambda rise, limit: -rise <= limit)
    return descent(X, y, learning_rate, tolerance, max_steps, judge=judge)


@mistake(
    "descend",
    hint="You call any fall convergence, however large. Is it the change or its size that counts?",
)
def any_fall_converges(X, y, learning_rate, tolerance, max_steps):
    return descent(
        X, y, learning_rate, tolerance, max_steps, judge=judged_by(np.greater, np.less_equal)
    )


@mistake("descend", hint="You call a falling cost divergence. Which cost is taken from which?")
def fall_diverges(X, y, learning_rate, tolerance, max_steps):
    return descent(
        X,
        y,
        learning_rate,
        tolerance,
        max_steps,
        judge=lambda old, new, limit: verdict(new, old, limit),
    )


@mistake("descend", id="fall_diverges")
def any_change_diverges(X, y, learning_rate, tolerance, max_steps):
    judge = judged_by(lambda rise, limit: abs(rise) > limit, lambda *_: True)
    return descent(X, y, learning_rate, tolerance, max_steps, judge=judge)


@mistake(
    "descend",
    hint="You compare the first step with a cost of 0. What does the all-zero start cost?",
)
def starts_from_no_cost(X, y, learning_rate, tolerance, max_steps):
    return descent(X, y, learning_rate, tolerance, max_steps, start=1e-300)


@mistake("descend", hint="Each cost is recorded before its step. When should it be?")
def records_before_step(X, y, learning_rate, tolerance, max_steps):
    w, b, history, status = solution.descend(X, y, learning_rate, tolerance, max_steps)
    return w, b, [np.mean(y**2), *history[:-1]], status


@mistake(
    "descend",
    hint="You take back the step that diverged. Which w and b does the statement ask for?",
)
def undoes_bad_step(X, y, learning_rate, tolerance, max_steps):
    _, _, history, status = solution.descend(X, y, learning_rate, tolerance, max_steps)
    steps = len(history) - (status == "diverged")
    return *solution.descend(X, y, learning_rate, tolerance, steps)[:2], history, status


@mistake("descend", hint="b stays at 0. Is it updated along with w?")
def intercept_never_moves(X, y, learning_rate, tolerance, max_steps):
    return descent(X, y, learning_rate, tolerance, max_steps, lambda *state: (step(*state)[0], 0))


@mistake(
    "descend", hint="When the steps run out, your status is not the one that the statement names."
)
def never_unfinished(X, y, learning_rate, tolerance, max_steps):
    *result, status = solution.descend(X, y, learning_rate, tolerance, max_steps)
    return *result, "converged" if status == "unfinished" else status


@mistake("descend", hint="You stop after one step. Check how far your last return is indented.")
def returns_in_loop(X, y, learning_rate, tolerance, max_steps):
    return solution.descend(X, y, learning_rate, tolerance, 1)


@mistake("descend", id="ignores_max_steps")
def one_step_more(X, y, learning_rate, tolerance, max_steps):
    return solution.descend(X, y, learning_rate, tolerance, max_steps + 1)


@mistake(
    "descend",
    hint="You report unfinished whenever the steps are used up. Can the last one meet a rule?",
)
def last_step_unfinished(X, y, learning_rate, tolerance, max_steps):
    w, b, history, status = solution.descend(X, y, learning_rate, tolerance, max_steps)
    return w, b, history, "unfinished" if len(history) == max_steps else status


@mistake("descend", hint="You set the status, but carry on. What should end your loop?")
def never_stops(X, y, learning_rate, tolerance, max_steps):
    w, b, history, _ = descent(X, y, learning_rate, tolerance, max_steps, judge=lambda *_: None)
    found = map(verdict, [np.mean(y**2), *history], history, [tolerance] * max_steps)
    return w, b, history, ["unfinished", *filter(None, found)][-1]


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


@mistake("original_units", id="multiplies_by_spreads")
def multiplies_weights_only(w, b, means, spreads):
    return w * spreads, solution.original_units(w, b, means, spreads)[1]


@mistake("original_units", id="multiplies_by_spreads")
def multiplies_and_adds(w, b, means, spreads):
    return w * spreads, b + w @ means


@mistake(
    "original_units",
    hint="The intercept is right, but w is as it was. What multiplies each raw feature?",
)
def weights_unchanged(w, b, means, spreads):
    return w, solution.original_units(w, b, means, spreads)[1]


@mistake(
    "original_units", hint="raw_b has a value for each feature. How many intercepts has a model?"
)
def intercept_per_feature_left(w, b, means, spreads):
    return w / spreads, b - w * means / spreads


@mistake(
    "original_units", hint="Your intercept divides by the spreads twice. Which weights does it use?"
)
def divided_twice(w, b, means, spreads):
    return w / spreads, b - (w / spreads) @ (means / spreads)


@mistake(
    "original_units",
    hint="The weights play no part in your intercept. Multiply the formula out again.",
)
def means_unweighted(w, b, means, spreads):
    return w / spreads, b - np.sum(means / spreads)


@mistake("original_units", id="means_unweighted")
def raw_means_unweighted(w, b, means, spreads):
    return w / spreads, b - np.sum(means)


@mistake("original_units", hint="The old b plays no part in your intercept.")
def intercept_left_out(w, b, means, spreads):
    return solution.original_units(w, 0, means, spreads)


@mistake(
    "original_units",
    hint="Your intercept averages the features' shares. Does the model average its terms?",
)
def intercept_averages(w, b, means, spreads):
    return w / spreads, b - np.mean(w * means / spreads)


@mistake("original_units", hint="Only the last feature moves your intercept. Do you keep a total?")
def last_mean_only(w, b, means, spreads):
    return w / spreads, b - (w * means / spreads)[-1]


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


@mistake("least_squares", id="no_ones")
def first_weight_for_intercept(X, y):
    w = np.linalg.lstsq(X, y)[0]
    return w[1:], w[0]


@mistake("least_squares", id="no_ones")
def mean_for_intercept(X, y):
    return np.linalg.lstsq(X, y)[0], y.mean()


@mistake("least_squares", id="no_ones")
def intercept_afterwards(X, y):
    w = np.linalg.lstsq(X, y)[0]
    return w, np.mean(y - X @ w)


@mistake("least_squares", id="intercept_from_wrong_end")
def ones_at_the_end(X, y):
    parameters = np.append(*solution.least_squares(X, y))
    return parameters[1:], parameters[0]


@mistake(
    "least_squares",
    hint="You return all the parameters in one array. Which two things are asked for?",
)
def one_vector(X, y):
    return np.linalg.lstsq(with_ones(X), y)[0]


@mistake("least_squares", hint="Your w still holds the intercept. How many weights are there?")
def intercept_among_weights(X, y):
    parameters = one_vector(X, y)
    return parameters, parameters[0]


@mistake("least_squares", hint="lstsq returns four things. Which of them holds the parameters?")
def whole_answer_of_lstsq(X, y):
    found = np.linalg.lstsq(with_ones(X), y)
    return found[1:], found[0]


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


@mistake("least_squares_many", hint=ORIGIN, id="no_ones")
def many_without_ones(X, Y):
    return np.linalg.lstsq(X, Y)[0], np.zeros(Y.shape[1])


@mistake("least_squares_many", id="no_ones")
def first_row_for_intercepts(X, Y):
    return first_weight_for_intercept(X, Y)


@mistake("least_squares_many", id="no_ones")
def means_for_intercepts(X, Y):
    return np.linalg.lstsq(X, Y)[0], Y.mean(axis=0)


@mistake(
    "least_squares_many",
    hint="You take the intercepts from the wrong end. Where is your column of ones?",
    id="intercept_from_wrong_end",
)
def many_from_wrong_end(X, Y):
    return intercept_from_wrong_end(X, Y)


@mistake("least_squares_many", id="intercept_from_wrong_end")
def many_with_ones_at_the_end(X, Y):
    parameters = np.vstack(solution.least_squares_many(X, Y))
    return parameters[1:], parameters[0]


@mistake(
    "least_squares_many",
    hint="You split the parameters by column. Are the intercepts a row or a column of them?",
)
def splits_columns(X, Y):
    parameters = one_vector(X, Y)
    return parameters[:, 1:], parameters[:, 0]


@mistake(
    "least_squares_many",
    hint="Your W still holds the intercepts. How many rows should it have?",
    id="intercept_among_weights",
)
def intercepts_in_weights(X, Y):
    return intercept_among_weights(X, Y)


@mistake("least_squares_many", hint="Only the last target is kept. Where do the earlier fits go?")
def last_target_only(X, Y):
    return solution.least_squares(X, Y[:, -1])


@mistake(
    "least_squares_many",
    hint="With one target your W is flat. What shape does the statement give it even then?",
)
def squeezed(X, Y):
    W, intercepts = solution.least_squares_many(X, Y)
    return W.squeeze(), intercepts


@mistake(
    "least_squares_many",
    hint="Your W has the right numbers in the wrong places. reshape does not turn a table on "
    "its side.",
)
def reshaped(X, Y):
    W, intercepts = solution.least_squares_many(X, Y)
    return W.T.reshape(W.shape), intercepts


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


@mistake(
    "one_hot",
    hint="Your levels are not in sorted order before the first is left out. A set has no order.",
)
def unsorted(train, new):
    return flags(sorted(set(train), reverse=True)[1:], new)


@mistake(
    "one_hot", hint="A level gets a column for each time that it occurs. How many should it get?"
)
def repeated_levels(train, new):
    return flags(sorted(train)[1:], new)


@mistake("one_hot", id="keeps_baseline")
def baseline_in_names(train, new):
    return sorted(set(train)), solution.one_hot(train, new)[1]


@mistake("one_hot", id="keeps_baseline")
def baseline_in_table(train, new):
    return sorted(set(train))[1:], keeps_baseline(train, new)[1]


@mistake("one_hot", hint="Your table lies on its side. What should a row stand for?")
def row_for_each_level(train, new):
    columns, encoded = solution.one_hot(train, new)
    return columns, encoded.T


@mistake("one_hot", hint="A level that train never had loses its row. What should that row hold?")
def drops_unseen_rows(train, new):
    return flags(sorted(set(train))[1:], [value for value in new if value in train])


@mistake("one_hot", hint="The baseline gets a 1 in the last column. Which column is position -1?")
def baseline_marks_last(train, new):
    columns, encoded = solution.one_hot(train, new)
    encoded[:, -1] += np.array(new) == min(train)
    return columns, encoded


@mistake("one_hot", hint="You leave out the first level of new. Which list decides the baseline?")
def baseline_from_new(train, new):
    columns, encoded = solution.one_hot(train, new)
    return columns, encoded * (np.array(columns) != min(new))


# vif


@mistake("vif", hint="These are the R² values. One more step turns each into a factor.")
def stops_at_r_squared(X):
    return 1 - 1 / solution.vif(X)


@mistake("vif", hint="You get 1 over each VIF. Check your brackets: can a VIF be below 1?")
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


@mistake("vif", hint="Each column is predicted perfectly. Is it among its own predictors?")
def predicts_itself(X):
    return np.full(X.shape[1], 1e30)


@mistake("vif", id="vif_without_intercept")
def centred_without_intercept(X):
    return for_each_column(
        X, lambda rest, own: len(own) * own.var() / np.linalg.lstsq(rest, own)[1][0]
    )


@mistake(
    "vif",
    hint="Your R² sets the errors against the values themselves, not against their deviations "
    "from the mean.",
)
def total_not_centred(X):
    return solution.vif(X) * np.mean(X**2, axis=0) / X.var(axis=0)


@mistake(
    "vif", hint="Your R² is the share that is left unexplained. What should a perfect fit score?"
)
def share_left_for_r_squared(X):
    return 1 / (1 - 1 / solution.vif(X))


@mistake("vif", hint="You use R where the formula has R².")
def unsquared_r(X):
    return 1 / (1 - np.sqrt(1 - 1 / solution.vif(X)))


@mistake(
    "vif",
    hint="You compare rows with each other. Which way does your function or your loop read X?",
)
def correlates_rows(X):
    return np.ones(len(X))


@mistake("vif", id="correlates_rows", error=r"Singular matrix.*corrcoef\(X\)")
def inverts_correlations_of_rows(X):
    return np.diag(np.linalg.inv(np.corrcoef(X)))


@mistake("vif", hint="Your values depend on the columns' units. Do you use covariances?")
def inverts_covariances(X):
    return np.diag(np.linalg.inv(np.cov(X.T)))
