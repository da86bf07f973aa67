"""Wrong answers that learners write. Students get a hint, never this code."""

import numpy as np
import solution
from sklearn import metrics
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

from gradeline import mistake

FIXED_COUNT = (
    "You divide by a number that does not follow the data, such as a typed-in count or a "
    "variable from another cell. How many rows did this call get?"
)
EVERY_PAIR = (
    "Every prediction is being compared with every true value. Print the shape of your errors: "
    "a column minus a flat array makes a square table."
)
PER_ROW = "You return one value for each row. What last step makes them one number?"
FIRST_ROW = "Only the first row counts. Check how far your return is indented."
LAST_ROW = "Only the last row counts. Does your loop add to the total, or replace it?"
SKIPS_FIRST = "The first row is left out. Which index does Python count from?"
SKIPS_LAST = "The last row is left out. Print the indices that your loop visits."
ONE_SHORT = "You divide by one less than the number of rows. That is for variances, not means."
HALF_COST = "Some courses divide the cost by 2n. What does this statement divide by?"
GROWS = "Your {} grows with the number of rows. Should twice the data look twice as bad?"


def errors(x, y, m, b):
    return m * x + b - y


# predict


@mistake("predict", hint="Your line always passes through zero. What should it give at x = 0?")
def no_intercept(x, m, b):
    return m * x


@mistake("predict", hint="m and b have changed places. Which of them says how steep the line is?")
def swapped_parameters(x, m, b):
    return b * x + m


@mistake(
    "predict", hint="Your line starts on the wrong side of zero. Check the sign in front of b."
)
def subtracts_intercept(x, m, b):
    return m * x - b


@mistake("predict", hint="The slope multiplies the intercept as well. Check your brackets.")
def brackets_intercept(x, m, b):
    return m * (x + b)


@mistake("predict", hint="The slope is added, so it cannot tilt the line. How should it act on x?")
def adds_slope(x, m, b):
    return m + x + b


@mistake(
    "predict", hint="Whole-number inputs lose their decimals. What type has your result array?"
)
def truncated(x, m, b):
    predictions = np.zeros_like(x)
    predictions[:] = m * x + b
    return predictions


@mistake("predict", hint=FIRST_ROW, id="first_row")
def predicts_first(x, m, b):
    return m * x[0] + b


@mistake("predict", hint="Only the last prediction survives. Where do the earlier ones go?")
def keeps_last(x, m, b):
    return m * x[-1] + b


@mistake("predict", hint=SKIPS_LAST, id="skips_last")
def predicts_all_but_last(x, m, b):
    return m * x[:-1] + b


@mistake("predict", hint=SKIPS_FIRST, id="skips_first")
def predicts_all_but_first(x, m, b):
    return m * x[1:] + b


@mistake(
    "predict", hint="The predictions are added up. How many values should come back?", id="adds_up"
)
def summed_predictions(x, m, b):
    return np.sum(m * x + b)


@mistake("predict", hint="You use the example's numbers. Use the m and b that are passed in.")
def example_line(x, m, b):
    return 100 * x + 50_000


@mistake("predict", id="column")
def column(x, m, b):
    return (m * x + b).reshape(-1, 1)


@mistake("predict", id="returns_nothing")
def prints(x, m, b):
    print(m * x + b)


@mistake("predict", id="changes_arguments")
def scales_in_place(x, m, b):
    if x.dtype == float:
        x *= m
        return x + b
    return m * x + b


# cost


@mistake("cost", hint=GROWS.format("cost"))
def summed(x, y, m, b):
    return np.sum(errors(x, y, m, b) ** 2)


@mistake("cost", hint=f"Your cost is exactly half. {HALF_COST}")
def halved(x, y, m, b):
    return solution.cost(x, y, m, b) / 2


@mistake("cost", hint=GROWS.format("cost"), id="summed")
def summed_and_halved(x, y, m, b):
    return np.sum(errors(x, y, m, b) ** 2) / 2


@mistake(
    "cost", hint="You multiply by the number of rows. Python reads 1 / 2 * n from left to right."
)
def multiplies_by_count(x, y, m, b):
    return 1 / 2 * len(x) * np.sum(errors(x, y, m, b) ** 2)


@mistake("cost", hint="The row count is divided out twice. What does a mean already do?")
def averaged_twice(x, y, m, b):
    return solution.cost(x, y, m, b) / len(x)


@mistake("cost", id="averaged_twice")
def averaged_twice_and_halved(x, y, m, b):
    return solution.cost(x, y, m, b) / (2 * len(x))


@mistake("cost", hint=FIXED_COUNT)
def fixed_count(x, y, m, b, *, unknown=1 / 2930):
    return unknown * np.sum(errors(x, y, m, b) ** 2)


@mistake("cost", hint="Misses above and below the line cancel out. What stops that?")
def not_squared(x, y, m, b):
    return np.mean(errors(x, y, m, b))


@mistake("cost", id="not_squared")
def not_squared_reversed(x, y, m, b):
    return -np.mean(errors(x, y, m, b))


@mistake("cost", hint="Your errors are doubled, not squared. Count the stars in your operator.")
def doubled_errors(x, y, m, b):
    return np.mean(errors(x, y, m, b) * 2)


@mistake("cost", hint="You average the sizes of the errors. What does the formula do to each one?")
def absolute_errors(x, y, m, b):
    return np.mean(np.abs(errors(x, y, m, b)))


@mistake("cost", hint="You take a root that the formula does not have.")
def rooted(x, y, m, b):
    return np.sqrt(solution.cost(x, y, m, b))


@mistake(
    "cost", hint="The errors cancel before you square them. Check the order, and your brackets."
)
def squares_the_sum(x, y, m, b):
    return np.sum(errors(x, y, m, b)) ** 2 / len(x)


@mistake("cost", id="squares_the_sum")
def squares_the_mean(x, y, m, b):
    return np.mean(errors(x, y, m, b)) ** 2


@mistake("cost", hint="Only part of the error is squared. Check your brackets.")
def squares_one_term(x, y, m, b):
    return np.mean(m * x + b - y**2)


@mistake("cost", id="squares_one_term")
def squares_the_prediction(x, y, m, b):
    return np.mean(y - (m * x + b) ** 2)


@mistake("cost", hint="The minus sign reaches only part of the prediction. Check your brackets.")
def unbracketed_prediction(x, y, m, b):
    return np.mean((y - m * x + b) ** 2)


@mistake(
    "cost", hint="Your cost does not depend on b. Which line are you measuring?", id="no_intercept"
)
def cost_without_intercept(x, y, m, b):
    return solution.cost(x, y, m, 0)


@mistake("cost", hint="m and b reach the prediction in the wrong order.", id="swapped_parameters")
def cost_of_swapped_line(x, y, m, b):
    return solution.cost(x, y, b, m)


@mistake("cost", hint="Your cost ignores the m and b passed in. Are they overwritten or unused?")
def ignores_line(x, y, m, b):
    return solution.cost(x, y, 0, 0)


@mistake("cost", id="ignores_line")
def compares_x_with_y(x, y, m, b):
    return solution.cost(x, y, 1, 0)


@mistake("cost", hint=PER_ROW)
def per_row(x, y, m, b):
    return errors(x, y, m, b) ** 2 / len(x)


@mistake("cost", id="per_row")
def squared_errors(x, y, m, b):
    return errors(x, y, m, b) ** 2


@mistake("cost", hint=EVERY_PAIR)
def every_pair(x, y, m, b):
    return np.sum(errors(x[:, None], y, m, b) ** 2) / len(x)


@mistake("cost", id="every_pair")
def every_pair_averaged(x, y, m, b):
    return np.mean(errors(x[:, None], y, m, b) ** 2)


@mistake("cost", hint=FIRST_ROW)
def first_row(x, y, m, b):
    return errors(x, y, m, b)[0] ** 2 / len(x)


@mistake("cost", hint=LAST_ROW)
def last_row(x, y, m, b):
    return errors(x, y, m, b)[-1] ** 2 / len(x)


@mistake("cost", hint=SKIPS_FIRST)
def skips_first(x, y, m, b):
    return np.sum(errors(x, y, m, b)[1:] ** 2) / len(x)


@mistake("cost", hint=SKIPS_LAST)
def skips_last(x, y, m, b):
    return np.sum(errors(x, y, m, b)[:-1] ** 2) / len(x)


@mistake("cost", hint=ONE_SHORT)
def one_short(x, y, m, b):
    return np.sum(errors(x, y, m, b) ** 2) / (len(x) - 1)


@mistake("cost", hint="Your division runs once for every row. Check how far it is indented.")
def divides_in_loop(x, y, m, b):
    total = 0
    for error in errors(x, y, m, b):
        total = (total + error**2) / len(x)
    return total


@mistake("cost", hint="You always return 0. Begin with the error of a single row.")
def always_zero(x, y, m, b):
    return 0


@mistake("cost")
def rounded(x, y, m, b):
    return round(solution.cost(x, y, m, b), 2)


@mistake("cost", hint="m is the slope here. You overwrite it with the number of rows.")
def slope_overwritten(x, y, m, b):
    return solution.cost(x, y, len(x), b)


@mistake("cost", hint="Your predictions are made from y. Which array holds the feature?")
def predicts_from_target(x, y, m, b):
    return solution.cost(y, y, m, b)


@mistake("cost", id="doubled_errors")
def doubled_errors_reversed(x, y, m, b):
    return -np.mean(errors(x, y, m, b) * 2)


@mistake("cost", id="caret")
def caret(x, y, m, b):
    return np.mean(errors(x, y, m, b) ^ 2)


@mistake("cost", id="undefined_name")
def count_from_nowhere(x, y, m, b):
    return np.sum(errors(x, y, m, b) ** 2) / n  # noqa: F821


@mistake("cost", id="uses_library")
def library_cost(x, y, m, b):
    return metrics.mean_squared_error(y, m * x + b)


@mistake(
    "cost",
    hint="You measure how much the errors vary. A line that is always 5 off would cost 0.",
    id="variance",
)
def variance_of_errors(x, y, m, b):
    return np.var(errors(x, y, m, b))


# gradient_step


def step(x, y, m, b, rate, slope_factor=1, intercept_factor=1):
    """The right step, with either gradient scaled."""
    e = errors(x, y, m, b)
    return m - rate * slope_factor * 2 * np.mean(e * x), b - rate * intercept_factor * 2 * np.mean(
        e
    )


@mistake("gradient_step", hint="You step uphill. Check the sign of your error, and of your update.")
def uphill(x, y, m, b, learning_rate):
    return step(x, y, m, b, -learning_rate)


@mistake(
    "gradient_step", hint="One of m and b moves uphill. Compare the signs in your two updates."
)
def one_uphill(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate, 1, -1)


@mistake("gradient_step", id="one_uphill")
def slope_uphill(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate, -1, 1)


@mistake(
    "gradient_step",
    hint="Your step is half as long as it should be. Courses that divide the cost by 2n have 1/n "
    "in the gradient. Which constant does this statement have?",
)
def half_step(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate / 2)


@mistake("gradient_step", id="half_step")
def half_step_for_intercept(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate, 1, 0.5)


@mistake("gradient_step", hint="Your step is twice as long as it should be. Count your constants.")
def double_step(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate * 2)


@mistake(
    "gradient_step", hint="Your step grows with the number of rows. Is each gradient an average?"
)
def summed_gradient(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate * len(x))


@mistake("gradient_step", id="summed_gradient")
def summed_gradient_without_two(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate * len(x) / 2)


@mistake(
    "gradient_step", hint="One gradient is a total and the other an average. Treat them alike."
)
def one_summed(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate, len(x), 1)


@mistake("gradient_step", id="one_summed")
def intercept_summed(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate, 1, len(x))


@mistake("gradient_step", hint="The row count is divided out twice.", id="averaged_twice")
def step_averaged_twice(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate / len(x))


@mistake("gradient_step", hint=FIXED_COUNT, id="fixed_count")
def step_with_fixed_count(x, y, m, b, learning_rate, *, unknown=1 / 100):
    return step(x, y, m, b, learning_rate * len(x) * unknown)


@mistake("gradient_step", hint="Your step ignores learning_rate. Halve it: what should change?")
def ignores_rate(x, y, m, b, learning_rate, *, unknown=1.0):
    return step(x, y, m, b, unknown)


@mistake("gradient_step", hint="The learning rate is applied twice.")
def rate_twice(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate**2)


@mistake("gradient_step", hint="Your second update already sees the result of the first.")
def sequential(x, y, m, b, learning_rate):
    m = step(x, y, m, b, learning_rate)[0]
    return m, step(x, y, m, b, learning_rate)[1]


@mistake("gradient_step", id="half_step")
def sequential_half_step(x, y, m, b, learning_rate):
    return sequential(x, y, m, b, learning_rate / 2)


@mistake("gradient_step", id="sequential")
def sequential_from_intercept(x, y, m, b, learning_rate):
    b = step(x, y, m, b, learning_rate)[1]
    return step(x, y, m, b, learning_rate)[0], b


@mistake("gradient_step", hint="m and b move by the same amount. How do their gradients differ?")
def no_feature_factor(x, y, m, b, learning_rate):
    move = learning_rate * 2 * np.mean(errors(x, y, m, b))
    return m - move, b - move


@mistake("gradient_step", hint="b moves exactly as m does. Should x appear in both gradients?")
def feature_factor_twice(x, y, m, b, learning_rate):
    move = learning_rate * 2 * np.mean(errors(x, y, m, b) * x)
    return m - move, b - move


@mistake("gradient_step", hint="x must weigh each row's error before the rows are combined.")
def factor_outside_mean(x, y, m, b, learning_rate):
    move = learning_rate * 2 * np.mean(errors(x, y, m, b))
    return m - move * np.mean(x), b - move


@mistake("gradient_step", hint="Each of m and b is moved by the other's gradient.")
def crossed_gradients(x, y, m, b, learning_rate):
    new_m, new_b = step(x, y, m, b, learning_rate)
    return m + new_b - b, b + new_m - m


@mistake("gradient_step", hint="Your two values are right, but in the wrong order.")
def wrong_order(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate)[::-1]


@mistake(
    "gradient_step", hint="You return the gradient. Where does the line end up after the step?"
)
def returns_gradient(x, y, m, b, learning_rate):
    new_m, new_b = step(x, y, m, b, 1)
    return m - new_m, b - new_b


@mistake("gradient_step", id="returns_gradient")
def returns_gradient_of_half_cost(x, y, m, b, learning_rate):
    new_m, new_b = step(x, y, m, b, 1 / 2)
    return m - new_m, b - new_b


@mistake("gradient_step", id="returns_gradient")
def returns_gradient_reversed(x, y, m, b, learning_rate):
    new_m, new_b = step(x, y, m, b, 1)
    return new_m - m, new_b - b


@mistake("gradient_step", hint="You return how far to move, not where you arrive.")
def returns_move(x, y, m, b, learning_rate):
    new_m, new_b = step(x, y, m, b, learning_rate)
    return new_m - m, new_b - b


@mistake("gradient_step", id="returns_move")
def returns_move_uphill(x, y, m, b, learning_rate):
    new_m, new_b = step(x, y, m, b, learning_rate)
    return m - new_m, b - new_b


@mistake("gradient_step", hint="One of m and b comes back unchanged. Is its new value returned?")
def one_unchanged(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate, 1, 0)


@mistake("gradient_step", id="one_unchanged")
def slope_unchanged(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate, 0, 1)


@mistake("gradient_step", hint="You return the old m and b. Where did the new values go?")
def unchanged(x, y, m, b, learning_rate):
    return m, b


@mistake(
    "gradient_step",
    hint="You get one value for each row. A line has one m and one b.",
    id="per_row",
)
def intercept_per_row(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate)[0], b - learning_rate * 2 / len(x) * errors(x, y, m, b)


@mistake("gradient_step", id="per_row")
def both_per_row(x, y, m, b, learning_rate):
    moves = learning_rate * 2 / len(x) * errors(x, y, m, b)
    return m - moves * x, b - moves


@mistake("gradient_step", id="per_row")
def both_per_row_undivided(x, y, m, b, learning_rate):
    moves = learning_rate * 2 * errors(x, y, m, b)
    return m - moves * x, b - moves


def step_with(e, x, m, b, rate):
    return m - rate * 2 * np.mean(e * x), b - rate * 2 * np.mean(e)


@mistake("gradient_step", hint="Your gradient uses squared errors, so it cannot tell up from down.")
def squared_gradient(x, y, m, b, learning_rate):
    return step_with(errors(x, y, m, b) ** 2, x, m, b, learning_rate)


@mistake(
    "gradient_step", hint="Your errors have lost their signs, so they cannot tell up from down."
)
def unsigned_gradient(x, y, m, b, learning_rate):
    return step_with(np.abs(errors(x, y, m, b)), x, m, b, learning_rate)


@mistake(
    "gradient_step", hint="Your errors do not depend on the line. What should y be compared with?"
)
def error_without_line(x, y, m, b, learning_rate):
    return step_with(x - y, x, m, b, learning_rate)


@mistake("gradient_step", hint="Your errors leave out b.", id="no_intercept")
def error_without_intercept(x, y, m, b, learning_rate):
    return step_with(m * x - y, x, m, b, learning_rate)


@mistake("gradient_step", hint="Your division runs once for every row.", id="divides_in_loop")
def step_divides_in_loop(x, y, m, b, learning_rate):
    slope = intercept = 0
    for error, value in zip(errors(x, y, m, b), x, strict=True):
        slope, intercept = (slope + 2 * error * value) / len(x), (intercept + 2 * error) / len(x)
    return m - learning_rate * slope, b - learning_rate * intercept


@mistake("gradient_step", id="divides_in_loop")
def step_scales_in_loop(x, y, m, b, learning_rate):
    slope = intercept = 0
    for error, value in zip(errors(x, y, m, b), x, strict=True):
        slope, intercept = (slope + error * value) * 2 / len(x), (intercept + error) * 2 / len(x)
    return m - learning_rate * slope, b - learning_rate * intercept


@mistake("gradient_step", hint=LAST_ROW, id="last_row")
def step_from_last_row(x, y, m, b, learning_rate):
    return step(x[-1:], y[-1:], m, b, learning_rate / len(x))


@mistake("gradient_step", hint=FIRST_ROW, id="first_row")
def step_from_first_row(x, y, m, b, learning_rate):
    return step(x[:1], y[:1], m, b, learning_rate / len(x))


@mistake(
    "gradient_step", hint="m and b move after every row. One step should use all the rows at once."
)
def updates_per_row(x, y, m, b, learning_rate):
    for row in range(len(x)):
        m, b = step(x[row], y[row], m, b, learning_rate / len(x))
    return m, b


@mistake("gradient_step", hint="You use the cost, one number, where each row's own error belongs.")
def cost_for_errors(x, y, m, b, learning_rate):
    return step_with(solution.cost(x, y, m, b), x, m, b, learning_rate)


@mistake("gradient_step", id="cost_for_errors")
def cost_for_summed_errors(x, y, m, b, learning_rate):
    move = learning_rate * 2 / len(x) * solution.cost(x, y, m, b)
    return m - move * np.sum(x), b - move


@mistake("gradient_step", id="factor_outside_mean")
def product_of_sums(x, y, m, b, learning_rate):
    move = learning_rate * 2 * np.mean(errors(x, y, m, b))
    return m - move * np.sum(x), b - move


@mistake("gradient_step", id="factor_outside_mean")
def factor_outside_sum(x, y, m, b, learning_rate):
    move = learning_rate * 2 * np.mean(errors(x, y, m, b))
    return m - move * x, b - move


@mistake("gradient_step", hint="Only one of your two updates uses the learning rate.")
def rate_for_slope_only(x, y, m, b, learning_rate):
    return step(x, y, m, b, learning_rate, 1, 1 / learning_rate)


@mistake("gradient_step", hint="x multiplies only a part of the error. Check your brackets.")
def factor_on_target_only(x, y, m, b, learning_rate):
    return m - learning_rate * 2 * np.mean(m * x + b - y * x), step(x, y, m, b, learning_rate)[1]


@mistake(
    "gradient_step",
    hint="An array made of whole numbers cannot take a step with decimals. What type is yours?",
    error=r"Cannot cast ufunc",
)
def whole_number_weights(x, y, m, b, learning_rate):
    line = np.array([m, b])
    line -= line - step(x, y, m, b, learning_rate)
    return line


@mistake("gradient_step", id="changes_arguments")
def errors_in_place(x, y, m, b, learning_rate):
    result = step(x, y, m, b, learning_rate)
    y[:] = errors(x, y, m, b)
    return result


# gradient_descent


def descend(x, y, rate, steps, start=(0, 0), record=solution.cost):
    (m, b), history = start, []
    for _ in range(steps):
        m, b = step(x, y, m, b, rate)
        history.append(record(x, y, m, b))
    return m, b, history


@mistake(
    "gradient_descent", hint="You take one step too few. What does your loop do when steps is 1?"
)
def one_step_short(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, steps - 1)


@mistake("gradient_descent", hint="You take one step too many. Count your updates when steps is 1.")
def one_step_more(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, steps + 1)


@mistake("gradient_descent", hint="Each cost is recorded before its step. When should it be?")
def cost_before_step(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    return m, b, [solution.cost(x, y, 0, 0), *history][:steps]


@mistake("gradient_descent", hint="Your history starts with a cost from before the first step.")
def initial_cost(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    return m, b, [solution.cost(x, y, 0, 0), *history]


@mistake("gradient_descent", hint="You stop after one step. Check how far your return is indented.")
def returns_in_loop(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, 1)


@mistake("gradient_descent", hint="Every step starts from zero again. Where are m and b set?")
def restarts(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, 1)
    return m, b, history * steps


@mistake("gradient_descent", hint="m and b never move. Do you keep what each step returns?")
def discards_step(x, y, learning_rate, steps):
    return descend(x, y, 0, steps)


@mistake(
    "gradient_descent",
    hint="Every step repeats the first. Is the gradient the same after you move?",
)
def gradient_once(x, y, learning_rate, steps):
    m, b = step(x, y, 0, 0, learning_rate)
    return m * steps, b * steps, [solution.cost(x, y, m * k, b * k) for k in range(1, steps + 1)]


@mistake(
    "gradient_descent", hint="Old gradients pile up. What do your totals hold when a step begins?"
)
def gradient_never_reset(x, y, learning_rate, steps):
    m = b = slope = intercept = 0
    history = []
    for _ in range(steps):
        e = errors(x, y, m, b)
        slope, intercept = slope + 2 * np.mean(e * x), intercept + 2 * np.mean(e)
        m, b = m - learning_rate * slope, b - learning_rate * intercept
        history.append(solution.cost(x, y, m, b))
    return m, b, history


@mistake("gradient_descent", hint="Only the last cost is kept. Which lines run once for each step?")
def last_cost_only(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    return m, b, history[-1:]


@mistake("gradient_descent", id="last_cost_only")
def bare_last_cost(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    return m, b, history[-1]


@mistake("gradient_descent", id="last_cost_only")
def cost_after_loop(x, y, learning_rate, steps):
    m, b, _ = descend(x, y, learning_rate, steps)
    return m, b, solution.cost(x, y, m, b)


@mistake("gradient_descent", hint="Your history stays empty. Where is each cost added to it?")
def empty_history(x, y, learning_rate, steps):
    return *descend(x, y, learning_rate, steps)[:2], []


@mistake("gradient_descent", hint="Every entry of your history is the final cost.")
def final_cost_throughout(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    return m, b, history[-1:] * steps


@mistake("gradient_descent", hint="Your history holds lines. What should one entry be?")
def history_of_lines(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, steps, record=lambda x, y, m, b: (m, b))


@mistake(
    "gradient_descent", hint=f"The costs in your history are exactly half. {HALF_COST}", id="halved"
)
def history_of_half_costs(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    return m, b, np.array(history) / 2


@mistake(
    "gradient_descent",
    hint="Your history holds another measure than the statement's cost.",
    id="history_of_other_cost",
)
def history_of_sums(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    return m, b, np.array(history) * len(x)


@mistake("gradient_descent", hint="You return two values. The statement asks for three.")
def no_history(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, steps)[:2]


@mistake(
    "gradient_descent",
    hint="Your three values are right, but in the wrong order.",
    id="wrong_order",
)
def history_first(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    return history, m, b


@mistake("gradient_descent", id="wrong_order")
def intercept_first(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    return b, m, history


@mistake("gradient_descent", hint="You do not start from the line that the statement names.")
def wrong_start(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, steps, start=(1, 1))


@mistake("gradient_descent", id="wrong_start")
def starts_from_slope_one(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, steps, start=(1, 0))


@mistake("gradient_descent", id="wrong_start")
def starts_from_wild_guess(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, steps, start=(10, 0))


@mistake("gradient_descent", hint="You start somewhere new each time. Where should descent begin?")
def random_start(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, steps, start=np.random.rand(2))


@mistake(
    "gradient_descent",
    id="stops_early",
    hint="You stop early. Take every step, whether the cost rises or settles.",
)
def stops_when_rising(x, y, learning_rate, steps):
    history = descend(x, y, learning_rate, steps)[2]
    rising = [k for k in range(1, steps) if history[k] > history[k - 1]]
    return descend(x, y, learning_rate, rising[0] + 1 if rising else steps)


@mistake("gradient_descent", id="stops_early")
def stops_when_settled(x, y, learning_rate, steps):
    history = descend(x, y, learning_rate, steps)[2]
    settled = [k for k in range(1, steps) if abs(history[k] - history[k - 1]) < 1e-6]
    return descend(x, y, learning_rate, settled[0] + 1 if settled else steps)


@mistake(
    "gradient_descent",
    hint="Your line is the same whatever the learning rate. Where does learning_rate go?",
)
def fixed_rate(x, y, learning_rate, steps):
    return descend(x, y, 0.001, steps)


@mistake("gradient_descent", hint="Your own number of steps is used, not the one passed in.")
def fixed_steps(x, y, learning_rate, steps):
    return descend(x, y, learning_rate, 20)


@mistake("gradient_descent", hint="gradient_step has already moved m and b. You move them again.")
def step_taken_for_gradient(x, y, learning_rate, steps):
    m, b, history = 0, 0, []
    for _ in range(steps):
        new_m, new_b = step(x, y, m, b, learning_rate)
        m, b = m - learning_rate * new_m, b - learning_rate * new_b
        history.append(solution.cost(x, y, m, b))
    return m, b, history


@mistake("gradient_descent", hint="You rescale the data inside the function. Use it as it comes.")
def rescales(x, y, learning_rate, steps):
    return descend(x / 1000, y / 1000, learning_rate, steps)


HISTORY = []


@mistake(
    "gradient_descent",
    hint="Your history keeps the costs of earlier calls. Where is the list made?",
)
def shared_history(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate, steps)
    HISTORY.extend(history)
    return m, b, HISTORY


@mistake(
    "gradient_descent", hint="Your steps go uphill. Check the signs in your update.", id="uphill"
)
def ascends(x, y, learning_rate, steps):
    return descend(x, y, -learning_rate, steps)


@mistake(
    "gradient_descent",
    hint=f"Your steps are half as long as they should be. {HALF_COST}",
    id="half_step",
)
def descends_by_halves(x, y, learning_rate, steps):
    return descend(x, y, learning_rate / 2, steps)


@mistake("gradient_descent", hint=f"Your steps and your costs are both halved. {HALF_COST}")
def descends_half_cost(x, y, learning_rate, steps):
    m, b, history = descend(x, y, learning_rate / 2, steps)
    return m, b, np.array(history) / 2


@mistake("gradient_descent", id="descends_half_cost")
def half_cost_before_step(x, y, learning_rate, steps):
    m, b, history = cost_before_step(x, y, learning_rate / 2, steps)
    return m, b, np.array(history) / 2


@mistake("gradient_descent", id="descends_half_cost")
def half_cost_from_the_start(x, y, learning_rate, steps):
    m, b, history = initial_cost(x, y, learning_rate / 2, steps)
    return m, b, np.array(history) / 2


@mistake("gradient_descent", id="half_step")
def half_step_cost_before(x, y, learning_rate, steps):
    return cost_before_step(x, y, learning_rate / 2, steps)


# mae, mse and rmse


@mistake("mae", hint="Misses above and below cancel out. Only their sizes should count.")
def signed(y_true, y_pred):
    return np.mean(y_true - y_pred)


@mistake("mae", id="signed")
def signed_reversed(y_true, y_pred):
    return np.mean(y_pred - y_true)


@mistake("mae", hint="The misses cancel before you take their size. Check your brackets.")
def size_of_mean(y_true, y_pred):
    return abs(np.mean(y_true - y_pred))


@mistake("mae", hint="You drop the signs of the values. It is the miss whose size you need.")
def sizes_first(y_true, y_pred):
    return np.mean(np.abs(np.abs(y_true) - np.abs(y_pred)))


@mistake("mae", id="sizes_first")
def difference_of_sizes(y_true, y_pred):
    return np.mean(np.abs(y_true) - np.abs(y_pred))


@mistake(
    "mae", hint="You take the middle miss, so a large one goes unnoticed. Every row should count."
)
def median(y_true, y_pred):
    return np.median(np.abs(y_true - y_pred))


@mistake("mae", hint=GROWS.format("MAE"), id="summed")
def total_miss(y_true, y_pred):
    return np.sum(np.abs(y_true - y_pred))


@mistake("mae", hint="Your MAE is exactly half. What should it be if every miss is 4?", id="halved")
def half_mae(y_true, y_pred):
    return solution.mae(y_true, y_pred) / 2


@mistake("mae", hint="You square the misses. That is another metric.")
def squared(y_true, y_pred):
    return solution.mse(y_true, y_pred)


@mistake("mae", hint=PER_ROW, id="per_row")
def misses(y_true, y_pred):
    return np.abs(y_true - y_pred)


@mistake("mae", hint=FIXED_COUNT, id="fixed_count")
def mae_with_fixed_count(y_true, y_pred, *, unknown=1 / 3):
    return unknown * np.sum(np.abs(y_true - y_pred))


@mistake("mae", hint=ONE_SHORT, id="one_short")
def mae_one_short(y_true, y_pred):
    return np.sum(np.abs(y_true - y_pred)) / (len(y_true) - 1)


@mistake("mae", hint="The row count is divided out twice.", id="averaged_twice")
def mae_averaged_twice(y_true, y_pred):
    return solution.mae(y_true, y_pred) / len(y_true)


@mistake("mae", hint=FIRST_ROW, id="first_row")
def mae_of_first_row(y_true, y_pred):
    return abs(y_true[0] - y_pred[0]) / len(y_true)


@mistake("mae", hint=LAST_ROW, id="last_row")
def mae_of_last_row(y_true, y_pred):
    return abs(y_true[-1] - y_pred[-1]) / len(y_true)


@mistake("mae", hint=SKIPS_FIRST, id="skips_first")
def mae_without_first(y_true, y_pred):
    return np.sum(np.abs(y_true - y_pred)[1:]) / len(y_true)


@mistake("mae", hint=SKIPS_LAST, id="skips_last")
def mae_without_last(y_true, y_pred):
    return np.sum(np.abs(y_true - y_pred)[:-1]) / len(y_true)


@mistake("mae", hint="Your division drops the decimals. Count the slashes.")
def floor_division(y_true, y_pred):
    return np.sum(np.abs(y_true - y_pred)) // len(y_true)


@mistake("mae", id="sizes_first")
def difference_of_sizes_reversed(y_true, y_pred):
    return np.mean(np.abs(y_pred) - np.abs(y_true))


@mistake("mae", id="per_row")
def shares_of_misses(y_true, y_pred):
    return np.abs(y_true - y_pred) / len(y_true)


@mistake("mae", id="uses_library")
def library_mae(y_true, y_pred):
    return metrics.mean_absolute_error(y_true, y_pred)


@mistake("mse", hint=GROWS.format("MSE"), id="summed")
def total_squares(y_true, y_pred):
    return np.sum((y_true - y_pred) ** 2)


@mistake("mse", hint="Your MSE is exactly half. Check what you divide by.", id="halved")
def half_mse(y_true, y_pred):
    return solution.mse(y_true, y_pred) / 2


@mistake("mse", hint=ONE_SHORT, id="one_short")
def mse_one_short(y_true, y_pred):
    return np.sum((y_true - y_pred) ** 2) / (len(y_true) - 1)


@mistake("mse", hint="You measure how much the misses vary. A model that is always 5 off scores 0.")
def variance(y_true, y_pred):
    return np.var(y_true - y_pred)


@mistake("mse", hint="You square after averaging, so a large miss gets no extra weight.")
def squared_mae(y_true, y_pred):
    return solution.mae(y_true, y_pred) ** 2


@mistake(
    "mse",
    hint="The misses cancel before you square them. Check your brackets.",
    id="squares_the_sum",
)
def squared_mean_miss(y_true, y_pred):
    return np.mean(y_true - y_pred) ** 2


@mistake("mse", id="squares_the_sum")
def squared_total_miss(y_true, y_pred):
    return np.sum(y_true - y_pred) ** 2 / len(y_true)


@mistake(
    "mse", hint="You square the values, not the miss. Check your brackets.", id="squares_one_term"
)
def squares_the_guess(y_true, y_pred):
    return np.mean(y_true - y_pred**2)


@mistake("mse", id="squares_one_term")
def difference_of_squares(y_true, y_pred):
    return np.mean(y_true**2 - y_pred**2)


@mistake("mse", hint="Your misses are doubled, not squared. Count the stars.", id="doubled_errors")
def doubled_misses(y_true, y_pred):
    return np.mean((y_true - y_pred) * 2)


@mistake("mse", hint="The misses are never squared.", id="not_squared")
def mean_miss(y_true, y_pred):
    return np.mean(y_true - y_pred)


@mistake("mse", id="not_squared")
def mae_for_mse(y_true, y_pred):
    return solution.mae(y_true, y_pred)


@mistake("mse", hint="You take a root. That belongs to the next exercise.", id="rooted")
def rmse_for_mse(y_true, y_pred):
    return solution.rmse(y_true, y_pred)


@mistake("mse", hint=EVERY_PAIR, id="every_pair")
def mse_of_every_pair(y_true, y_pred):
    return np.mean((y_true[:, None] - y_pred) ** 2)


@mistake("mse", hint=PER_ROW, id="per_row")
def squared_misses(y_true, y_pred):
    return (y_true - y_pred) ** 2


@mistake("mse", hint=FIXED_COUNT, id="fixed_count")
def mse_with_fixed_count(y_true, y_pred, *, unknown=1 / 3):
    return unknown * np.sum((y_true - y_pred) ** 2)


@mistake("mse", hint="The row count is divided out twice.", id="averaged_twice")
def mse_averaged_twice(y_true, y_pred):
    return solution.mse(y_true, y_pred) / len(y_true)


@mistake("mse", hint=FIRST_ROW, id="first_row")
def mse_of_first_row(y_true, y_pred):
    return (y_true[0] - y_pred[0]) ** 2 / len(y_true)


@mistake("mse", hint=LAST_ROW, id="last_row")
def mse_of_last_row(y_true, y_pred):
    return (y_true[-1] - y_pred[-1]) ** 2 / len(y_true)


@mistake("mse", id="doubled_errors")
def doubled_misses_reversed(y_true, y_pred):
    return np.mean((y_pred - y_true) * 2)


@mistake("mse", id="doubled_errors")
def doubled_sizes(y_true, y_pred):
    return 2 * solution.mae(y_true, y_pred)


@mistake("mse", id="squares_one_term")
def difference_of_squares_reversed(y_true, y_pred):
    return np.mean(y_pred**2 - y_true**2)


@mistake("mse", id="squares_one_term")
def squares_the_truth(y_true, y_pred):
    return np.mean(y_pred - y_true**2)


@mistake("mse", hint="Your division runs once for every row.", id="divides_in_loop")
def mse_divides_in_loop(y_true, y_pred):
    total = 0
    for miss in y_true - y_pred:
        total = (total + miss**2) / len(y_true)
    return total


@mistake("mse", id="caret")
def mse_with_caret(y_true, y_pred):
    return np.mean((y_true - y_pred) ^ 2)


@mistake("mse", id="changes_arguments")
def subtracts_in_place(y_true, y_pred):
    y_pred -= y_true
    return np.mean(y_pred**2)


@mistake("rmse", hint="Your result is still in squared units. What does the R stand for?")
def no_root(y_true, y_pred):
    return solution.mse(y_true, y_pred)


@mistake("rmse", hint="Your RMSE equals the MAE: the root undoes each square before the average.")
def root_per_row(y_true, y_pred):
    return np.mean(np.sqrt((y_true - y_pred) ** 2))


@mistake("rmse", hint="You divide after taking the root. What belongs under it?")
def divides_after_root(y_true, y_pred):
    return np.sqrt(np.sum((y_true - y_pred) ** 2)) / len(y_true)


@mistake("rmse", hint=GROWS.format("RMSE"), id="summed")
def root_of_total(y_true, y_pred):
    return np.sqrt(np.sum((y_true - y_pred) ** 2))


@mistake("rmse", hint="You take the root of half the MSE. Check what you divide by.", id="halved")
def root_of_half(y_true, y_pred):
    return np.sqrt(solution.mse(y_true, y_pred) / 2)


@mistake("rmse", hint="You get half the MSE. Python raises to a power before it divides.")
def unbracketed_power(y_true, y_pred):
    return solution.mse(y_true, y_pred) ** 1 / 2


@mistake("rmse", hint="You take the root of the wrong metric.")
def root_of_mae(y_true, y_pred):
    return np.sqrt(solution.mae(y_true, y_pred))


@mistake("rmse", hint="You square the MSE, which leads further away from dollars.")
def squared_mse(y_true, y_pred):
    return solution.mse(y_true, y_pred) ** 2


@mistake("rmse", hint="The root is taken twice.")
def root_twice(y_true, y_pred):
    return np.sqrt(solution.rmse(y_true, y_pred))


@mistake("rmse", hint="The misses cancel before you square them.", id="squares_the_sum")
def root_of_squared_mean(y_true, y_pred):
    return np.sqrt(np.mean(y_true - y_pred) ** 2)


@mistake(
    "rmse", hint="You measure how much the misses vary, not how large they are.", id="variance"
)
def deviation(y_true, y_pred):
    return np.std(y_true - y_pred)


@mistake("rmse", hint=ONE_SHORT, id="one_short")
def rmse_one_short(y_true, y_pred):
    return np.sqrt(np.sum((y_true - y_pred) ** 2) / (len(y_true) - 1))


@mistake("rmse", hint=FIXED_COUNT, id="fixed_count")
def rmse_with_fixed_count(y_true, y_pred, *, unknown=0.1):
    return unknown * np.sqrt(np.sum((y_true - y_pred) ** 2))


@mistake(
    "rmse",
    hint="You use the function mse as if it were a number. How do you call a function?",
    error=r"^TypeError.*('function'|type function).*mse",
)
def never_called(y_true, y_pred):
    mse = solution.mse
    return mse**0.5


# split_and_fit. The suite names most of these by what the split and the model do.


def split(data, features, target, test_size, seed, **options):
    return train_test_split(
        data[features], data[target], test_size=test_size, random_state=seed, **options
    )


def with_model(parts, model=None):
    X_train, X_test, y_train, y_test = parts
    return (model or LinearRegression()).fit(X_train, y_train), X_test, y_test


@mistake("split_and_fit", hint="Your model has seen the test rows, so they can no longer test it.")
def fitted_on_all_rows(data, features, target, test_size, seed):
    _, X_test, _, y_test = split(data, features, target, test_size, seed)
    return with_model([data[features], X_test, data[target], y_test])


@mistake("split_and_fit", hint="Your model learns from the very rows that you return for testing.")
def fitted_on_test_rows(data, features, target, test_size, seed):
    _, X_test, _, y_test = split(data, features, target, test_size, seed)
    return with_model([X_test, X_test, y_test, y_test])


@mistake("split_and_fit", hint="Nobody could repeat your split. Where does seed go?")
def unseeded(data, features, target, test_size, seed):
    return with_model(split(data, features, target, test_size, None))


@mistake("split_and_fit", hint="Your split is the same whatever the seed. Where does seed go?")
def fixed_seed(data, features, target, test_size, seed):
    return with_model(split(data, features, target, test_size, 42))


@mistake("split_and_fit", hint="You hold out a fixed share. Where does test_size go?")
def fixed_share(data, features, target, test_size, seed):
    return with_model(split(data, features, target, 0.2, seed))


@mistake("split_and_fit", hint="You lose the rows that have a gap in a column that you do not use.")
def drops_gaps(data, features, target, test_size, seed):
    return with_model(split(data.dropna(), features, target, test_size, seed))


@mistake("split_and_fit", hint="The part that you return has the size of the training part.")
def shares_exchanged(data, features, target, test_size, seed):
    return with_model(split(data, features, target, 1 - test_size, seed))


@mistake("split_and_fit", hint="You return all the rows. None has been set aside.")
def nothing_held_out(data, features, target, test_size, seed):
    return with_model([data[features], data[features], data[target], data[target]])


@mistake(
    "split_and_fit", hint="Your test rows are not chosen at random. What if the table is sorted?"
)
def not_shuffled(data, features, target, test_size, seed):
    return with_model(split(data, features, target, test_size, seed, shuffle=False))


@mistake("split_and_fit", hint="Your draw can pick the same row twice.")
def drawn_with_replacement(data, features, target, test_size, seed):
    test = data.sample(frac=test_size, random_state=seed, replace=True)
    train = data.drop(test.index)
    return with_model([train[features], test[features], train[target], test[target]])


@mistake(
    "split_and_fit", hint="Features and targets are shuffled apart, so rows get others' prices."
)
def unpaired(data, features, target, test_size, seed):
    X_parts = split(data, features, target, test_size, seed)[:2]
    return with_model(X_parts + split(data, features, target, test_size, seed + 1)[2:])


@mistake(
    "split_and_fit", hint="The target is among your features, so the model is handed the answer."
)
def target_among_features(data, features, target, test_size, seed):
    return with_model(split(data, [*features, target], target, test_size, seed))


@mistake("split_and_fit", hint="You choose columns of your own. Use the list that is passed in.")
def other_columns(data, features, target, test_size, seed):
    columns = list(data.select_dtypes("number").dropna(axis=1).columns.drop(target))
    return with_model(split(data, columns, target, test_size, seed))


@mistake("split_and_fit", hint="Your model's line is forced through zero.", id="no_intercept")
def through_origin(data, features, target, test_size, seed):
    model = LinearRegression(fit_intercept=False)
    return with_model(split(data, features, target, test_size, seed), model)


@mistake("split_and_fit", hint="X_test comes back rescaled. Return the rows as they are in data.")
def scaled_rows(data, features, target, test_size, seed):
    scaled = data.copy()
    scaled[features] = StandardScaler().fit_transform(data[features])
    return with_model(split(scaled, features, target, test_size, seed))


@mistake("split_and_fit", hint="Your model is not plain least squares on the training rows.")
def other_model(data, features, target, test_size, seed):
    return with_model(split(data, features, target, test_size, seed), Ridge(alpha=100))


@mistake("split_and_fit", hint="Your three values are in the wrong order.", id="wrong_order")
def model_last(data, features, target, test_size, seed):
    model, X_test, y_test = with_model(split(data, features, target, test_size, seed))
    return X_test, y_test, model


@mistake(
    "split_and_fit",
    hint="The parts that you fit to differ in length. In which order does the split return them?",
    error=r"inconsistent numbers of samples",
)
def unpacked_wrongly(data, features, target, test_size, seed):
    X_train, y_train, X_test, y_test = split(data, features, target, test_size, seed)
    return with_model([X_train, X_test, y_train, y_test])


@mistake(
    "split_and_fit",
    hint="scikit-learn wants the features as a table, even when there is only one column.",
    error=r"Expected (a )?2(D|-dimensional)",
)
def flat_feature(data, features, target, test_size, seed):
    return with_model(split(data, features[0], target, test_size, seed))


@mistake("split_and_fit", hint="Your model has not learned anything yet.", error=r"NotFittedError")
def never_fitted(data, features, target, test_size, seed):
    _, X_test, _, y_test = split(data, features, target, test_size, seed)
    return LinearRegression(), X_test, y_test


@mistake(
    "split_and_fit",
    hint="You look for a column that this table lacks. Use the variables features and target.",
    error=r"^KeyError.*(sale_price|living_area|'features'|'target')",
)
def typed_in_columns(data, features, target, test_size, seed):
    return with_model(split(data, features, "sale_price", test_size, seed))


@mistake(
    "split_and_fit",
    hint="You use the class LinearRegression itself. How do you make a model from it?",
    error=r"missing 1 required positional argument: 'y'|has no attribute '_validate_params'",
)
def class_for_model(data, features, target, test_size, seed):
    return with_model(split(data, features, target, test_size, seed), LinearRegression)


@mistake("split_and_fit", id="other_columns", error=r"convert string to float: ")
def all_other_columns(data, features, target, test_size, seed):
    return with_model(split(data, list(data.columns.drop(target)), target, test_size, seed))


@mistake("split_and_fit", hint="Your model learned from rescaled rows, but X_test is not rescaled.")
def fitted_on_scaled_rows(data, features, target, test_size, seed):
    X_train, *others = split(data, features, target, test_size, seed)
    return with_model([StandardScaler().fit_transform(X_train), *others])


MODEL = LinearRegression()


@mistake("split_and_fit", hint="Each call refits the same model, which spoils the earlier result.")
def shared_model(data, features, target, test_size, seed):
    return with_model(split(data, features, target, test_size, seed), MODEL)


@mistake("split_and_fit", id="changes_arguments")
def pops_target(data, features, target, test_size, seed):
    y = data.pop(target)
    return with_model(train_test_split(data[features], y, test_size=test_size, random_state=seed))


@mistake(
    "split_and_fit",
    hint="You return more or fewer than three values. Which three does the statement list?",
)
def other_values(data, features, target, test_size, seed):
    return with_model(split(data, features, target, test_size, seed))[0]


# evaluate


def three_metrics(y_true, y_pred):
    y_true, y_pred = np.asarray(y_true), np.asarray(y_pred)
    return {
        "mae": solution.mae(y_true, y_pred),
        "mse": solution.mse(y_true, y_pred),
        "rmse": solution.rmse(y_true, y_pred),
    }


@mistake("evaluate", hint="Your model always scores perfectly. Are two different things compared?")
def against_itself(model, X_test, y_test):
    return three_metrics(model.predict(X_test), model.predict(X_test))


@mistake(
    "evaluate", hint="You fit again, to the test rows. The model is already fitted: only use it."
)
def refits(model, X_test, y_test):
    return three_metrics(y_test, LinearRegression().fit(X_test, y_test).predict(X_test))


@mistake(
    "evaluate",
    hint="You change the model or its test rows. The model is already fitted: only use it.",
    id="changes_arguments",
)
def fits_the_given_model(model, X_test, y_test):
    predictions = model.predict(X_test)
    model.fit(X_test, y_test)
    return three_metrics(y_test, predictions)


@mistake("evaluate", hint="You score the features themselves. Where do predictions come from?")
def scores_features(model, X_test, y_test):
    return three_metrics(y_test, X_test.iloc[:, 0])


@mistake("evaluate", id="scores_features")
def scores_feature_table(model, X_test, y_test):
    return three_metrics(y_test, X_test)


@mistake("evaluate", hint="Two of your metrics are under each other's keys.")
def crossed_keys(model, X_test, y_test):
    right = three_metrics(y_test, model.predict(X_test))
    return right | {"mse": right["rmse"], "rmse": right["mse"]}


@mistake("evaluate", id="crossed_keys")
def crossed_mae_and_mse(model, X_test, y_test):
    right = three_metrics(y_test, model.predict(X_test))
    return right | {"mse": right["mae"], "mae": right["mse"]}


@mistake("evaluate", hint="Your rmse is the same number as your mse.", id="no_root")
def rmse_is_mse(model, X_test, y_test):
    right = three_metrics(y_test, model.predict(X_test))
    return right | {"rmse": right["mse"]}


@mistake("evaluate", hint="Your rmse is the root of the wrong metric.", id="root_of_mae")
def rmse_from_mae(model, X_test, y_test):
    right = three_metrics(y_test, model.predict(X_test))
    return right | {"rmse": right["mae"] ** 0.5}


@mistake("evaluate", hint="One of the three metrics is missing.")
def missing_metric(model, X_test, y_test):
    right = three_metrics(y_test, model.predict(X_test))
    return {"mae": right["mae"], "mse": right["mse"]}


@mistake("evaluate", hint="Keys are case-sensitive. Spell them as the statement does.")
def capital_keys(model, X_test, y_test):
    return {
        key.upper(): value for key, value in three_metrics(y_test, model.predict(X_test)).items()
    }


@mistake("evaluate", hint="You return the values without their names. Which container has keys?")
def not_a_dict(model, X_test, y_test):
    return tuple(three_metrics(y_test, model.predict(X_test)).values())


@mistake("evaluate", hint=EVERY_PAIR, id="every_pair")
def scores_every_pair(model, X_test, y_test):
    return three_metrics(y_test.to_numpy()[:, None], model.predict(X_test))


@mistake("evaluate", id="rounded")
def rounded_scores(model, X_test, y_test):
    return {
        key: round(value, 2) for key, value in three_metrics(y_test, model.predict(X_test)).items()
    }


@mistake("evaluate", hint="Rows are paired by their labels, which the shuffle has mixed up.")
def paired_by_label(model, X_test, y_test):
    misses = y_test - type(y_test)(model.predict(X_test))
    return {
        "mae": misses.abs().mean(),
        "mse": (misses**2).mean(),
        "rmse": (misses**2).mean() ** 0.5,
    }


@mistake("evaluate", id="paired_by_label", error=r"^KeyError: \d")
def looks_up_by_label(model, X_test, y_test):
    return three_metrics([y_test[row] for row in range(len(y_test))], model.predict(X_test))


@mistake("evaluate", id="old_library")
def removed_option(model, X_test, y_test):
    rmse = metrics.mean_squared_error(y_test, model.predict(X_test), squared=False)
    return three_metrics(y_test, model.predict(X_test)) | {"rmse": rmse}


@mistake("evaluate", hint="Your numbers are right, but a key is not spelt as in the statement.")
def other_keys(model, X_test, y_test):
    scores = three_metrics(y_test, model.predict(X_test))
    return dict(zip(["mae", "mse", "root_mse"], scores.values(), strict=True))
