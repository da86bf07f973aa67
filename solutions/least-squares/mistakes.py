"""Wrong answers that learners write. Students get a hint, never this code."""

import numpy as np
import solution
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from gradeline import mistake

DIVISORS = (
    "One part divides by the number of rows and another by one less. np.cov and pandas take one "
    "off by default, while np.var and np.std do not."
)
NOT_CENTRED = "Your sums use the values themselves. What are the lesson's sums made from?"
ROUNDED = "Your result is rounded. Return it as it is, and round only for display."
ORDER = "The two numbers are right, but have changed places. Which does the statement put first?"
EXCHANGED = "Your slope is for predicting x from y. Which of the two is the target?"
ADDS = "The slope is right, but the line misses the point of means. Check the signs in b."
REFITS = "You use the best line, whatever m and b are. This function is about the line it is given."
NO_INTERCEPT = "Your predictions leave out b, as if every line passed through zero."
BRACKETS = "b enters with the wrong sign. A minus reaches only the next term, unless you bracket."
APARTMENTS = np.array([800, 1200, 1500, 1800]), np.array([1.5, 2.0, 2.5, 3.0])


def sums(x, y):
    dx, dy = x - x.mean(), y - y.mean()
    return dx @ dy, dx @ dx, dy @ dy


def through_means(x, y, m):
    return m, y.mean() - m * x.mean()


def rss(y_true, y_pred):
    return np.sum((y_true - y_pred) ** 2)


def tss(y):
    return rss(y, y.mean())


def line_with(x, y, new_x, new_y):
    return np.array(solution.fit_line(np.append(x, new_x), np.append(y, new_y)))


# correlation


@mistake("correlation", hint="This is the covariance, which still has units. What removes them?")
def covariance(x, y):
    return sums(x, y)[0] / len(x)


@mistake("correlation", hint="This is the slope. A correlation treats x and y alike.")
def slope_for_correlation(x, y):
    return solution.fit_line(x, y)[0]


@mistake("correlation", hint="Your denominator is in squared units. Which step undoes a square?")
def no_root(x, y):
    xy, xx, yy = sums(x, y)
    return xy / (xx * yy)


@mistake("correlation", hint="One factor of the denominator multiplies instead. Check brackets.")
def unbracketed_denominator(x, y):
    xy, xx, yy = sums(x, y)
    return xy / np.sqrt(xx) * np.sqrt(yy)


@mistake("correlation", hint=NOT_CENTRED, id="not_centred")
def correlation_not_centred(x, y):
    return x @ y / np.sqrt((x @ x) * (y @ y))


@mistake("correlation", hint=DIVISORS, id="mixed_divisors")
def correlation_with_mixed_divisors(x, y):
    return np.cov(x, y)[0, 1] / (np.std(x) * np.std(y))


@mistake("correlation", hint="Your correlation is never negative. What should a falling cloud get?")
def loses_sign(x, y):
    return abs(solution.correlation(x, y))


@mistake("correlation", hint="You return a table of correlations. Which entry pairs x with y?")
def whole_matrix(x, y):
    return np.corrcoef(x, y)


@mistake("correlation", hint=ROUNDED, id="rounded")
def rounded_correlation(x, y):
    return round(solution.correlation(x, y), 3)


@mistake("correlation", id="changes_arguments")
def centres_in_place(x, y):
    if x.dtype == float:
        x -= x.mean()
    return solution.correlation(x, y)


@mistake("correlation", id="covariance")
def sample_covariance(x, y):
    return sums(x, y)[0] / (len(x) - 1)


@mistake("correlation", id="covariance")
def sum_of_products(x, y):
    return sums(x, y)[0]


@mistake("correlation", hint="The root covers only a part of the denominator. Check your brackets.")
def root_of_one_sum(x, y):
    xy, xx, yy = sums(x, y)
    return xy / (np.sqrt(xx) * yy)


@mistake("correlation", hint="You add the two sums of squares. How does the formula combine them?")
def sums_added(x, y):
    xy, xx, yy = sums(x, y)
    return xy / np.sqrt(xx + yy)


@mistake(
    "correlation", hint="You halve the denominator. Python raises to a power before it divides."
)
def halves_for_root(x, y):
    xy, xx, yy = sums(x, y)
    return xy / ((xx * yy) ** 1 / 2)


@mistake(
    "correlation", hint="You multiply the squares row by row. Each is added up on its own first."
)
def one_sum_below(x, y):
    dx, dy = x - x.mean(), y - y.mean()
    return dx @ dy / np.sqrt(dx**2 @ dy**2)


@mistake("correlation", id="not_centred")
def raw_squares_below(x, y):
    return sums(x, y)[0] / np.sqrt((x @ x) * (y @ y))


@mistake("correlation", id="not_centred")
def raw_products_above(x, y):
    return x @ y / np.sqrt(np.prod(sums(x, y)[1:]))


@mistake(
    "correlation",
    hint="Deviations always add up to 0. Square or multiply them first: check your brackets.",
)
def deviations_cancel(x, y):
    return np.sum(x - x.mean()) * np.sum(y - y.mean()) / np.sqrt(np.prod(sums(x, y)[1:]))


@mistake("correlation", id="no_root")
def over_the_variances(x, y):
    return covariance(x, y) / (np.var(x) * np.var(y))


@mistake("correlation", hint="You always get 1. Do you pair x with y, or something with itself?")
def with_itself(x, y):
    return 1.0


# slope_from_correlation


@mistake("slope_from_correlation", hint="The spreads have changed places. What unit has a slope?")
def spreads_exchanged(r, x_spread, y_spread):
    return r * x_spread / y_spread


@mistake("slope_from_correlation", hint="This is the rise over a whole spread of x, not over 1.")
def rise_only(r, x_spread, y_spread):
    return r * y_spread


@mistake("slope_from_correlation", hint="A wider spread of x should flatten the line. Does yours?")
def spreads_multiplied(r, x_spread, y_spread):
    return r * x_spread * y_spread


@mistake("slope_from_correlation", hint="You treat every cloud as a perfect line. Where is r?")
def ignores_correlation(r, x_spread, y_spread):
    return y_spread / x_spread


@mistake(
    "slope_from_correlation",
    hint="You square the spreads. They are already in the units of x and y.",
)
def squared_spreads(r, x_spread, y_spread):
    return r * y_spread**2 / x_spread**2


@mistake(
    "slope_from_correlation", hint="You square r. By how many spreads of y does the line rise?"
)
def squared_r(r, x_spread, y_spread):
    return r**2 * y_spread / x_spread


@mistake(
    "slope_from_correlation",
    hint="Your slope is never negative. What should a falling cloud get?",
    id="loses_sign",
)
def unsigned_r(r, x_spread, y_spread):
    return abs(r) * y_spread / x_spread


@mistake(
    "slope_from_correlation",
    hint="You return r itself, which has no unit. Where do the spreads come in?",
)
def r_for_slope(r, x_spread, y_spread):
    return r


@mistake(
    "slope_from_correlation", hint="You divide by r. Should a looser cloud have a steeper line?"
)
def divides_by_r(r, x_spread, y_spread):
    return y_spread / x_spread / r


@mistake(
    "slope_from_correlation", hint="A wider spread of y should make the line steeper. Does yours?"
)
def divides_by_both(r, x_spread, y_spread):
    return r / (x_spread * y_spread)


@mistake(
    "slope_from_correlation",
    hint="Your slope does not depend on y_spread. In what unit is the rise?",
)
def without_y_spread(r, x_spread, y_spread):
    return r / x_spread


# rent_line


@mistake("rent_line", hint=ORDER, id="wrong_order")
def intercept_first_by_hand():
    return 0.13, 0.0016


@mistake("rent_line", hint="Your line gives dollars. In what unit are the table's rents?")
def in_dollars():
    return 1.6, 130


@mistake("rent_line", hint="m was rounded too soon, and multiplying made that slip larger in b.")
def rounded_early():
    return through_means(*APARTMENTS, 0.00151)


@mistake(
    "rent_line",
    hint="Your line joins the first and the last apartment. All four should count.",
)
def joins_the_ends():
    return 0.0015, 0.3


@mistake("rent_line", hint="Your slope fits, but b does not. Check each sign and mean in b.")
def misses_the_means():
    return 0.0016, 4.4


@mistake("rent_line", hint="b follows from your m, but m is off. Check both sums, and their order.")
def wrong_tilt():
    return through_means(*APARTMENTS, 0.0123456)


@mistake("rent_line", hint="Your numbers are rounded too far. How close must each one be?")
def too_few_digits():
    return 0.0016, 0.2


@mistake("rent_line", hint="Your m is for a thousand square feet. In what unit are the sizes?")
def other_size_unit():
    return 1.6, 0.13


@mistake("rent_line", hint=EXCHANGED, id="x_from_y")
def size_from_rent():
    return 625, -81


# fit_line


@mistake("fit_line", hint=ORDER, id="wrong_order")
def intercept_first(x, y):
    return solution.fit_line(x, y)[::-1]


@mistake("fit_line", hint=EXCHANGED, id="x_from_y")
def x_from_y(x, y):
    return solution.fit_line(y, x)


@mistake("fit_line", hint=EXCHANGED, id="x_from_y")
def divides_by_spread_of_y(x, y):
    xy, _, yy = sums(x, y)
    return through_means(x, y, xy / yy)


@mistake("fit_line", hint=DIVISORS, id="mixed_divisors")
def line_with_mixed_divisors(x, y):
    return through_means(x, y, np.cov(x, y)[0, 1] / np.var(x))


@mistake("fit_line", hint=NOT_CENTRED, id="not_centred")
def line_not_centred(x, y):
    return through_means(x, y, x @ y / (x @ x))


@mistake("fit_line", hint="Your line is forced through the origin. Must y be 0 where x is?")
def through_origin(x, y):
    return x @ y / (x @ x), 0


@mistake("fit_line", hint="Your slope is the correlation. Which of the two has a unit?")
def correlation_for_slope(x, y):
    return through_means(x, y, solution.correlation(x, y))


@mistake("fit_line", hint=ADDS)
def adds_in_intercept(x, y):
    m, _ = solution.fit_line(x, y)
    return m, y.mean() + m * x.mean()


@mistake("fit_line", hint="The slope is right, but in b the two means have changed places.")
def means_exchanged(x, y):
    return through_means(y, x, solution.fit_line(x, y)[0])


@mistake("fit_line", hint="b is the line's height at the mean of x. Where should it be measured?")
def mean_for_intercept(x, y):
    return solution.fit_line(x, y)[0], y.mean()


@mistake("fit_line", hint="Your line joins the first and the last point. Every row should count.")
def two_points_only(x, y):
    m = (y[-1] - y[0]) / (x[-1] - x[0])
    return m, y[0] - m * x[0]


@mistake("fit_line", id="uses_library")
def library_line(x, y):
    fit = LinearRegression().fit(x[:, None], y)
    return fit.coef_[0], fit.intercept_


@mistake("fit_line", hint="Your slope is upside down. Which sum is divided by which?")
def slope_upside_down(x, y):
    xy, xx, _ = sums(x, y)
    return through_means(x, y, xx / xy)


@mistake("fit_line", id="not_centred")
def raw_squares_in_slope(x, y):
    return through_means(x, y, sums(x, y)[0] / (x @ x))


@mistake("fit_line", id="not_centred")
def raw_products_in_slope(x, y):
    return through_means(x, y, x @ y / sums(x, y)[1])


@mistake("fit_line", hint="Your slope sets a mean against a total. Treat both sums alike.")
def mean_over_sum(x, y):
    xy, xx, _ = sums(x, y)
    return through_means(x, y, xy / len(x) / xx)


@mistake("fit_line", id="mean_over_sum")
def sum_over_mean(x, y):
    return through_means(x, y, sums(x, y)[0] / np.var(x))


@mistake("fit_line", id="mixed_divisors")
def sample_variance_below(x, y):
    return through_means(x, y, sums(x, y)[0] / len(x) / np.var(x, ddof=1))


@mistake(
    "fit_line", hint="You take a root in the slope's denominator. Does the formula for m have one?"
)
def root_in_slope(x, y):
    xy, xx, _ = sums(x, y)
    return through_means(x, y, xy / np.sqrt(xx))


@mistake("fit_line", id="root_in_slope")
def over_the_spread(x, y):
    return through_means(x, y, sums(x, y)[0] / len(x) / np.std(x))


@mistake("fit_line", id="x_from_y")
def spreads_exchanged_in_line(x, y):
    return through_means(x, y, solution.correlation(x, y) * np.std(x) / np.std(y))


@mistake("fit_line", hint="The slope is right, but it plays no part in your b.")
def intercept_without_slope(x, y):
    return solution.fit_line(x, y)[0], y.mean() - x.mean()


@mistake("fit_line", hint="The slope is right, but the mean of x plays no part in your b.")
def intercept_without_mean(x, y):
    m, _ = solution.fit_line(x, y)
    return m, y.mean() - m


@mistake(
    "fit_line",
    hint="Your b has a value for each row. Which single point must the line pass through?",
)
def intercept_per_row(x, y):
    m, _ = solution.fit_line(x, y)
    return m, y - m * x


@mistake(
    "fit_line", hint="Your line is moved to meet the first row. Which point must it pass through?"
)
def intercept_from_first_row(x, y):
    m, _ = solution.fit_line(x, y)
    return m, y[0] - m * x[0]


@mistake("fit_line", id="through_origin")
def zero_intercept(x, y):
    return solution.fit_line(x, y)[0], 0


@mistake(
    "fit_line",
    hint="Deviations always add up to 0. Square or multiply them first: check your brackets.",
    id="deviations_cancel",
)
def squares_the_deviations_sum(x, y):
    return through_means(x, y, sums(x, y)[0] / np.sum(x - x.mean()) ** 2)


@mistake("fit_line", hint="The slope is right. In b, check your brackets.")
def intercept_bracketed(x, y):
    m, _ = solution.fit_line(x, y)
    return m, (y.mean() - m) * x.mean()


# residuals


@mistake("residuals", hint="Every sign is reversed. Is a dot above the line positive in yours?")
def prediction_minus_truth(x, y, m, b):
    return m * x + b - y


@mistake("residuals", hint=BRACKETS, id="brackets")
def unbracketed_prediction(x, y, m, b):
    return y - m * x + b


@mistake("residuals", hint=NO_INTERCEPT, id="no_intercept")
def residuals_without_intercept(x, y, m, b):
    return y - m * x


@mistake("residuals", hint="Your residuals have lost their signs. Which dots are below the line?")
def sizes_only(x, y, m, b):
    return np.abs(y - m * x - b)


@mistake("residuals", hint="The residuals are added up. How many values should come back?")
def adds_up(x, y, m, b):
    return np.sum(y - m * x - b)


@mistake("residuals", hint=REFITS, id="refits")
def residuals_of_best_line(x, y, m, b):
    return solution.residuals(x, y, *solution.fit_line(x, y))


@mistake("residuals", hint="Whole-number inputs lose their decimals. What type has your array?")
def truncated(x, y, m, b):
    return (y - m * x - b).astype(y.dtype)


@mistake("residuals", hint="You square the residuals. That comes in the next exercise.")
def squared_residuals(x, y, m, b):
    return (y - m * x - b) ** 2


@mistake("residuals", hint="You return the predictions. What are they taken from?")
def predictions(x, y, m, b):
    return m * x + b


@mistake("residuals", hint="m and b have changed places. Which of them multiplies x?")
def swapped_parameters(x, y, m, b):
    return y - (b * x + m)


@mistake("residuals", hint="x and y have changed places. Which of them does the line predict?")
def swapped_arrays(x, y, m, b):
    return x - (m * y + b)


@mistake("residuals", hint="You measure from the mean of y. Where do m and b come in?")
def deviations(x, y, m, b):
    return y - y.mean()


# residual_sum_of_squares


@mistake("residual_sum_of_squares", hint="This is a mean. Should more rows make an RSS larger?")
def averaged(x, y, m, b):
    return rss(y, m * x + b) / len(x)


@mistake(
    "residual_sum_of_squares",
    hint="You divide the total, as some courses do for their cost. Does an RSS divide by anything?",
    id="half_cost",
)
def half_of_the_mean(x, y, m, b):
    return rss(y, m * x + b) / (2 * len(x))


@mistake("residual_sum_of_squares", id="half_cost")
def half_of_the_total(x, y, m, b):
    return rss(y, m * x + b) / 2


@mistake("residual_sum_of_squares", hint="You square the total, after misses have cancelled.")
def squares_the_sum(x, y, m, b):
    return np.sum(y - m * x - b) ** 2


@mistake("residual_sum_of_squares", hint="Misses above and below cancel out. What stops that?")
def not_squared(x, y, m, b):
    return np.sum(y - m * x - b)


@mistake("residual_sum_of_squares", hint="You return one value for each row. What is left to do?")
def per_row(x, y, m, b):
    return (y - m * x - b) ** 2


@mistake("residual_sum_of_squares", hint=BRACKETS, id="brackets")
def unbracketed_in_total(x, y, m, b):
    return np.sum((y - m * x + b) ** 2)


@mistake("residual_sum_of_squares", hint=REFITS, id="refits")
def total_of_best_line(x, y, m, b):
    return solution.residual_sum_of_squares(x, y, *solution.fit_line(x, y))


@mistake("residual_sum_of_squares", id="caret")
def caret(x, y, m, b):
    return np.sum((y - m * x - b) ^ 2)


@mistake(
    "residual_sum_of_squares",
    hint="You add up the sizes of the residuals. What does the second S stand for?",
)
def total_of_sizes(x, y, m, b):
    return np.sum(np.abs(y - m * x - b))


@mistake(
    "residual_sum_of_squares", hint="Your residuals are doubled, not squared. Count the stars."
)
def doubled(x, y, m, b):
    return np.sum((y - m * x - b) * 2)


@mistake(
    "residual_sum_of_squares", hint="Only a part of each residual is squared. Check your brackets."
)
def squares_one_term(x, y, m, b):
    return np.sum(y - (m * x + b) ** 2)


@mistake("residual_sum_of_squares", id="squares_one_term")
def difference_of_squares(x, y, m, b):
    return np.sum(y**2 - (m * x + b) ** 2)


@mistake("residual_sum_of_squares", hint=NO_INTERCEPT, id="no_intercept")
def total_without_intercept(x, y, m, b):
    return rss(y, m * x)


@mistake(
    "residual_sum_of_squares", hint="You measure from the mean of y. Where do m and b come in?"
)
def total_about_the_mean(x, y, m, b):
    return tss(y)


@mistake(
    "residual_sum_of_squares",
    hint="Only the first row counts. Check how far your return is indented.",
)
def first_row(x, y, m, b):
    return (y[0] - m * x[0] - b) ** 2


@mistake(
    "residual_sum_of_squares",
    hint="Only the last row counts. Does your loop add to the total, or replace it?",
)
def last_row(x, y, m, b):
    return (y[-1] - m * x[-1] - b) ** 2


@mistake(
    "residual_sum_of_squares",
    hint="You set the predictions against the mean of y. What is a residual?",
)
def explained_sum(x, y, m, b):
    return rss(m * x + b, y.mean())


# r_squared


@mistake("r_squared", hint="This is the share that is left over. What should a perfect fit score?")
def share_unexplained(y_true, y_pred):
    return rss(y_true, y_pred) / tss(y_true)


@mistake("r_squared", hint="Your TSS is the spread of the predictions. Whose spread should it be?")
def arguments_exchanged(y_true, y_pred):
    return solution.r_squared(y_pred, y_true)


@mistake("r_squared", hint="Your baseline moves with the predictions. Whose mean does it guess?")
def mean_of_predictions(y_true, y_pred):
    return 1 - rss(y_true, y_pred) / rss(y_true, y_pred.mean())


@mistake("r_squared", hint="Your TSS measures the predictions. It should not depend on the model.")
def total_from_predictions(y_true, y_pred):
    return 1 - rss(y_true, y_pred) / rss(y_pred, y_true.mean())


@mistake(
    "r_squared",
    hint="A squared correlation is R² only for the best line. Can it notice a constant miss?",
)
def squared_correlation(y_true, y_pred):
    return solution.correlation(y_true, y_pred) ** 2


@mistake(
    "r_squared",
    hint="Explained over total is R² only for the best line. Does your score look at the misses?",
)
def explained_over_total(y_true, y_pred):
    return rss(y_pred, y_true.mean()) / tss(y_true)


@mistake("r_squared", hint="Your baseline predicts zero. What does the laziest model predict?")
def total_not_centred(y_true, y_pred):
    return 1 - rss(y_true, y_pred) / np.sum(y_true**2)


@mistake("r_squared", hint="You set a mean against a total. Treat both parts alike.")
def mean_over_total(y_true, y_pred):
    return 1 - rss(y_true, y_pred) / len(y_true) / tss(y_true)


@mistake("r_squared", hint="The variance of the residuals forgives a miss that is always the same.")
def variance_of_residuals(y_true, y_pred):
    return 1 - np.var(y_true - y_pred) / np.var(y_true)


@mistake("r_squared", hint="You stop at zero. What do predictions worse than the mean score?")
def never_negative(y_true, y_pred):
    return max(0, solution.r_squared(y_true, y_pred))


@mistake("r_squared", id="uses_library")
def library_score(y_true, y_pred):
    return r2_score(y_true, y_pred)


@mistake("r_squared", hint="Your fraction is upside down. Which sum is the yardstick?")
def ratio_upside_down(y_true, y_pred):
    return 1 - tss(y_true) / rss(y_true, y_pred)


@mistake("r_squared", hint="The 1 is divided too. Check your brackets.")
def one_in_numerator(y_true, y_pred):
    return (1 - rss(y_true, y_pred)) / tss(y_true)


@mistake("r_squared", id="mean_over_total")
def total_over_mean(y_true, y_pred):
    return 1 - rss(y_true, y_pred) / np.var(y_true)


@mistake("r_squared", hint="You add up sizes where the formula has squares.")
def sizes_for_squares(y_true, y_pred):
    return 1 - np.abs(y_true - y_pred).sum() / np.abs(y_true - y_true.mean()).sum()


@mistake("r_squared", hint="Your misses cancel, since they are not squared one by one.")
def misses_not_squared(y_true, y_pred):
    return 1 - np.sum(y_true - y_pred) / tss(y_true)


@mistake("r_squared", id="misses_not_squared")
def total_miss_squared(y_true, y_pred):
    return 1 - np.sum(y_true - y_pred) ** 2 / tss(y_true)


@mistake(
    "r_squared",
    hint="Your score is never negative. What do very bad predictions get?",
    id="loses_sign",
)
def unsigned_score(y_true, y_pred):
    return abs(solution.r_squared(y_true, y_pred))


# outlier_effect


@mistake("outlier_effect", hint="Both signs are reversed. Which line is taken from which?")
def old_minus_new(x, y, new_x, new_y):
    return solution.fit_line(x, y) - line_with(x, y, new_x, new_y)


@mistake("outlier_effect", hint="This is the new line itself. How far did it move?")
def new_line(x, y, new_x, new_y):
    return line_with(x, y, new_x, new_y)


@mistake("outlier_effect", hint="Your changes have lost their signs. Did the slope rise or fall?")
def unsigned_changes(x, y, new_x, new_y):
    return np.abs(solution.outlier_effect(x, y, new_x, new_y))


@mistake(
    "outlier_effect",
    hint="Nothing changes. Does exactly one fit see the arrays that np.append returns?",
)
def append_discarded(x, y, new_x, new_y):
    np.append(x, new_x)
    np.append(y, new_y)
    return np.subtract(solution.fit_line(x, y), solution.fit_line(x, y))


@mistake("outlier_effect", hint="On an array, + shifts every value. It does not add a row.")
def shifts_all_rows(x, y, new_x, new_y):
    return np.subtract(solution.fit_line(x + [new_x], y + [new_y]), solution.fit_line(x, y))  # noqa: RUF005


@mistake("outlier_effect", hint="The new point loses its decimals in an array of whole numbers.")
def truncated_point(x, y, new_x, new_y):
    return solution.outlier_effect(x, y, x.dtype.type(new_x), y.dtype.type(new_y))


@mistake(
    "outlier_effect",
    hint="A NumPy array cannot grow as a list does. See the tip under the statement.",
    error=r"ndarray' object has no attribute 'append'",
)
def list_append(x, y, new_x, new_y):
    x.append(new_x)


@mistake("outlier_effect", hint="new_x and new_y have changed places. Which array does each join?")
def point_mirrored(x, y, new_x, new_y):
    return solution.outlier_effect(x, y, new_y, new_x)


@mistake("outlier_effect", hint="The new point takes the place of a row. It should be one more.")
def replaces_a_row(x, y, new_x, new_y):
    return line_with(x[:-1], y[:-1], new_x, new_y) - solution.fit_line(x, y)


@mistake("outlier_effect", hint="You divide by the old line. The plain differences are wanted.")
def relative_changes(x, y, new_x, new_y):
    return np.divide(solution.outlier_effect(x, y, new_x, new_y), solution.fit_line(x, y))


@mistake("outlier_effect", id="relative_changes")
def ratios(x, y, new_x, new_y):
    return line_with(x, y, new_x, new_y) / solution.fit_line(x, y)
