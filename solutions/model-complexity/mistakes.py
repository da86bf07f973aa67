"""Wrong answers that learners write. Students get a hint, never this code."""

import numpy as np
import solution
from numpy.polynomial.polynomial import polyfit, polyval
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold
from sklearn.preprocessing import PolynomialFeatures

from gradeline import mistake

ORDER = "Your two results have changed places. Which does the statement put first?"
NO_ROOT = "Your errors are in squared units. Which step of the RMSE is missing?"
OVERFLOWS = "High powers of whole numbers overflow. What type has x when you raise it?"
FIXED_FOLDS = "You use a number of folds of your own. Where does the argument folds come in?"
HIGHEST_FIRST = (
    "Your coefficients run from the highest power down, as in np.polyfit and np.polyval. "
    "Which way do the statement's run?"
)


def columns(x, exponents):
    return x.astype(float)[:, None] ** np.array(exponents)


def rmse(x, y, coefficients):
    return np.sqrt(np.mean((polyval(x, coefficients) - y) ** 2))


def blocks(x, folds):
    return np.array_split(np.arange(len(x)), folds)


def shuffled_blocks(x, folds, seed):
    return [held for _, held in KFold(folds, shuffle=True, random_state=seed).split(x)]


def fold_errors(x, y, degree, parts):
    fits = [polyfit(np.delete(x, held), np.delete(y, held), degree) for held in parts]
    return np.array([rmse(x[held], y[held], fit) for held, fit in zip(parts, fits, strict=True)])


def estimates(x, y, degrees, folds):
    return [solution.cross_validation_error(x, y, degree, folds) for degree in degrees]


# polynomial_features


@mistake("polynomial_features", hint="The highest power is missing. Where does a range stop?")
def one_power_short(x, degree):
    return columns(x, range(1, degree))


@mistake("polynomial_features", hint="Your powers start at 0 and stop too soon. List your range.")
def starts_at_zero(x, degree):
    return columns(x, range(degree))


@mistake("polynomial_features", hint="You have a column of ones. The intercept does that job.")
def with_ones(x, degree):
    return columns(x, range(degree + 1))


@mistake("polynomial_features", hint="Your columns are in reverse. Which power comes first?")
def descending(x, degree):
    return columns(x, range(degree, 0, -1))


@mistake("polynomial_features", hint="Your columns are multiples of x. Can a sum of those bend?")
def multiples(x, degree):
    return np.outer(x, range(1, degree + 1))


@mistake("polynomial_features", hint="Your table lies on its side. What should a row stand for?")
def row_for_each_power(x, degree):
    return solution.polynomial_features(x, degree).T


@mistake("polynomial_features", hint=OVERFLOWS)
def overflows(x, degree):
    return np.column_stack([x**power for power in range(1, degree + 1)])


@mistake("polynomial_features", id="caret")
def caret(x, degree):
    return np.column_stack([x.astype(float) ^ power for power in range(1, degree + 1)])


@mistake("polynomial_features", id="uses_library")
def library_powers(x, degree):
    return PolynomialFeatures(degree, include_bias=False).fit_transform(x[:, None])


@mistake(
    "polynomial_features",
    hint="Every column has the highest power. Which variable changes in your loop?",
)
def same_power(x, degree):
    return columns(x, [degree] * degree)


@mistake(
    "polynomial_features",
    hint="Only the highest power comes back. Where do the earlier columns go?",
)
def highest_power_only(x, degree):
    return x.astype(float) ** degree


@mistake("polynomial_features", hint="You raise the power to x. Which of the two is the base?")
def base_and_exponent_exchanged(x, degree):
    return np.arange(1.0, degree + 1) ** x[:, None]


# fit_polynomial


@mistake("fit_polynomial", hint=HIGHEST_FIRST, id="highest_first")
def fitted_highest_first(x, y, degree):
    return np.polyfit(x, y, degree)


@mistake("fit_polynomial", hint="The constant is missing. Where does the model keep it?")
def weights_only(x, y, degree):
    return polyfit(x, y, degree)[1:]


@mistake("fit_polynomial", hint="The constant is at the end. Where does the statement put it?")
def constant_last(x, y, degree):
    return np.roll(polyfit(x, y, degree), -1)


@mistake(
    "fit_polynomial",
    hint="Your constant is 0, though the rest is right. A model that fits its own intercept "
    "gives no weight to a column of ones.",
)
def constant_left_in_model(x, y, degree):
    return np.append(0, polyfit(x, y, degree)[1:])


@mistake(
    "fit_polynomial", hint="Your curve is forced through the origin. What is x to the power 0?"
)
def column_of_zeros(x, y, degree):
    return np.append(0, np.linalg.lstsq(columns(x, range(1, degree + 1)), y)[0])


@mistake("fit_polynomial", hint="You add the constant to every weight. + does not join arrays.")
def constant_added_to_weights(x, y, degree):
    coefficients = polyfit(x, y, degree)
    return coefficients[0] + coefficients[1:]


@mistake(
    "fit_polynomial",
    hint="Your coefficients are for a shifted and rescaled x. They should work on x as it is.",
)
def never_converted(x, y, degree):
    return np.polynomial.Polynomial.fit(x, y, degree).coef


@mistake("fit_polynomial", hint="Your highest power is one too low. How many coefficients are due?")
def one_degree_short(x, y, degree):
    return polyfit(x, y, degree - 1)


@mistake(
    "fit_polynomial", hint="Your highest power is one too high. How many coefficients are due?"
)
def one_degree_more(x, y, degree):
    return polyfit(x, y, degree + 1)


@mistake(
    "fit_polynomial", hint="You fit a line, whatever the degree. Which table does your model get?"
)
def always_a_line(x, y, degree):
    return polyfit(x, y, 1)


@mistake("fit_polynomial", hint="You predict x from y. Which of the two is the target?")
def x_from_y(x, y, degree):
    return polyfit(y, x, degree)


@mistake("fit_polynomial", id="column_of_zeros")
def no_intercept(x, y, degree):
    return column_of_zeros(x, y, degree)[1:]


@mistake(
    "fit_polynomial",
    hint="There is an extra 0 after your constant. A model that fits its own intercept needs "
    "no column of ones.",
)
def constant_twice(x, y, degree):
    return np.insert(polyfit(x, y, degree), 1, 0)


@mistake(
    "fit_polynomial",
    hint="You return the constant and the weights apart. One flat array is wanted.",
)
def constant_apart(x, y, degree):
    coefficients = polyfit(x, y, degree)
    return coefficients[0], coefficients[1:]


@mistake("fit_polynomial", hint="You return a model. Which of its numbers are asked for?")
def returns_the_model(x, y, degree):
    return LinearRegression().fit(columns(x, range(1, degree + 1)), y)


# predict_polynomial


@mistake("predict_polynomial", hint=HIGHEST_FIRST, id="highest_first")
def read_highest_first(x, coefficients):
    return np.polyval(coefficients, x)


@mistake("predict_polynomial", hint="Your curve always passes through zero. Which term is lost?")
def no_constant(x, coefficients):
    return polyval(x, coefficients) - coefficients[0]


@mistake("predict_polynomial", hint="Every power is one too high. Which goes with the constant?")
def powers_one_too_high(x, coefficients):
    return polyval(x, coefficients) * x


@mistake("predict_polynomial", hint="The highest term is left out. Does every coefficient count?")
def no_highest_term(x, coefficients):
    return polyval(x, coefficients[:-1])


@mistake("predict_polynomial", hint=OVERFLOWS, id="overflows")
def whole_number_powers(x, coefficients):
    return sum(coefficient * x**power for power, coefficient in enumerate(coefficients))


@mistake(
    "predict_polynomial",
    hint="You add decimals into an array of whole numbers. What type has your running total?",
    error=r"Cannot cast ufunc",
)
def whole_number_total(x, coefficients):
    total = np.zeros_like(x)
    for power, coefficient in enumerate(coefficients):
        total += coefficient * x**power
    return total


@mistake(
    "predict_polynomial", hint="Each coefficient is raised to the power too. Check your brackets."
)
def raises_the_coefficient(x, coefficients):
    return sum((c * x.astype(float)) ** power for power, c in enumerate(coefficients))


@mistake("predict_polynomial", hint="You multiply x by each power. Count the stars.")
def multiplies_by_power(x, coefficients):
    return sum(c * x * power for power, c in enumerate(coefficients))


@mistake(
    "predict_polynomial",
    hint="Only the last term counts. Does your loop add to the total, or replace it?",
)
def highest_term_only(x, coefficients):
    return coefficients[-1] * x.astype(float) ** (len(coefficients) - 1)


@mistake(
    "predict_polynomial", hint="Only the constant counts. Check how far your return is indented."
)
def constant_only(x, coefficients):
    return coefficients[0] + 0.0 * x


@mistake(
    "predict_polynomial",
    hint="After the constant, every power is one too low. Which goes with the next coefficient?",
)
def powers_one_too_low(x, coefficients):
    return coefficients[0] + polyval(x, coefficients[1:])


@mistake(
    "predict_polynomial",
    hint="You take the last coefficient for the constant. Where does the statement put it?",
)
def constant_from_the_end(x, coefficients):
    return polyval(x, np.roll(coefficients, 1))


@mistake(
    "predict_polynomial", hint="Only the first two coefficients count. There can be any number."
)
def line_only(x, coefficients):
    return polyval(x, coefficients[:2])


@mistake(
    "predict_polynomial",
    hint="Equal coefficients get the same power. index finds only the first of them.",
)
def finds_power_by_value(x, coefficients):
    return sum(c * x.astype(float) ** list(coefficients).index(c) for c in coefficients)


@mistake(
    "predict_polynomial", hint="You add up all the rows too. How many values should come back?"
)
def sums_everything(x, coefficients):
    return coefficients[0] + np.sum(polyval(x, coefficients) - coefficients[0])


# fit_power_law


@mistake("fit_power_law", hint="k is right, but your a is still a logarithm.")
def not_transformed_back(x, y):
    return polyfit(np.log(x), np.log(y), 1)


@mistake("fit_power_law", hint="You undo a logarithm on k too. Was k ever inside one?")
def both_transformed_back(x, y):
    return np.exp(polyfit(np.log(x), np.log(y), 1))


@mistake("fit_power_law", hint="Only y is transformed, which fits another kind of curve.")
def logarithm_of_y_only(x, y):
    log_a, k = polyfit(x, np.log(y), 1)
    return np.exp(log_a), k


@mistake("fit_power_law", hint="You take logarithms in one base and undo them in another.")
def mixed_bases(x, y):
    log_a, k = polyfit(np.log10(x), np.log10(y), 1)
    return np.exp(log_a), k


@mistake("fit_power_law", hint="The line's slope and intercept are mixed up. Which of them is k?")
def slope_for_intercept(x, y):
    k, log_a = polyfit(np.log(x), np.log(y), 1)
    return np.exp(log_a), k


@mistake("fit_power_law", hint=ORDER, id="wrong_order")
def exponent_first(x, y):
    return solution.fit_power_law(x, y)[::-1]


@mistake(
    "fit_power_law",
    hint="You fit a line to the values themselves. What makes a power law straight?",
)
def no_logarithms(x, y):
    return polyfit(x, y, 1)


@mistake("fit_power_law", id="no_logarithms")
def no_logarithms_undone(x, y):
    intercept, k = polyfit(x, y, 1)
    return np.exp(intercept), k


@mistake("fit_power_law", hint="Only x is transformed, which fits another kind of curve.")
def logarithm_of_x_only(x, y):
    log_a, k = polyfit(np.log(x), y, 1)
    return np.exp(log_a), k


@mistake("fit_power_law", id="mixed_bases")
def undone_in_base_ten(x, y):
    log_a, k = polyfit(np.log(x), np.log(y), 1)
    return 10**log_a, k


@mistake(
    "fit_power_law", hint="You predict x from y. Which of the two is the target?", id="x_from_y"
)
def law_of_x_from_y(x, y):
    return solution.fit_power_law(y, x)


@mistake(
    "fit_power_law", hint="You return the line's slope and intercept. What are a and k in them?"
)
def slope_and_intercept(x, y):
    return np.polyfit(np.log(x), np.log(y), 1)


# error_curves


@mistake("error_curves", hint="You fit again to the validation rows. Are they then still unseen?")
def refits_on_validation(x_train, y_train, x_valid, y_valid, degrees):
    parts = (x_train, y_train), (x_valid, y_valid)
    return [solution.error_curves(*part, *part, degrees)[0] for part in parts]


@mistake("error_curves", hint="Your fits have seen the validation rows. Which may they learn from?")
def fits_on_all_rows(x_train, y_train, x_valid, y_valid, degrees):
    fits = [polyfit(np.append(x_train, x_valid), np.append(y_train, y_valid), d) for d in degrees]
    parts = (x_train, y_train), (x_valid, y_valid)
    return [[rmse(*part, fit) for fit in fits] for part in parts]


@mistake("error_curves", hint=NO_ROOT, id="no_root")
def squared_curves(x_train, y_train, x_valid, y_valid, degrees):
    return np.square(solution.error_curves(x_train, y_train, x_valid, y_valid, degrees)).tolist()


@mistake(
    "error_curves",
    hint="Your errors are half the mean of the squares, the cost of some courses. What is an RMSE?",
)
def half_cost(x_train, y_train, x_valid, y_valid, degrees):
    return np.divide(squared_curves(x_train, y_train, x_valid, y_valid, degrees), 2).tolist()


@mistake("error_curves", hint=ORDER, id="wrong_order")
def validation_first(x_train, y_train, x_valid, y_valid, degrees):
    return solution.error_curves(x_train, y_train, x_valid, y_valid, degrees)[::-1]


@mistake("error_curves", hint="You fit the degrees 1, 2, 3 and so on. Which does the list hold?")
def counts_degrees(x_train, y_train, x_valid, y_valid, degrees):
    return solution.error_curves(x_train, y_train, x_valid, y_valid, range(1, len(degrees) + 1))


@mistake("error_curves", hint="Only the first degree is scored. How far is your return indented?")
def first_degree_only(x_train, y_train, x_valid, y_valid, degrees):
    return solution.error_curves(x_train, y_train, x_valid, y_valid, degrees[:1])


@mistake(
    "error_curves",
    hint="You average the sizes of the misses. In an RMSE, the root comes after the mean.",
)
def mean_sizes(x_train, y_train, x_valid, y_valid, degrees):
    fits = [polyfit(x_train, y_train, degree) for degree in degrees]
    parts = (x_train, y_train), (x_valid, y_valid)
    return [[np.abs(polyval(x, fit) - y).mean() for fit in fits] for x, y in parts]


@mistake(
    "error_curves",
    hint="Your errors grow with the number of rows. Which step of the RMSE is missing?",
)
def root_of_total(x_train, y_train, x_valid, y_valid, degrees):
    train, valid = solution.error_curves(x_train, y_train, x_valid, y_valid, degrees)
    return np.multiply(train, np.sqrt(len(x_train))), np.multiply(valid, np.sqrt(len(x_valid)))


@mistake(
    "error_curves", hint="Both lists score the training rows. Which rows does the second need?"
)
def training_twice(x_train, y_train, x_valid, y_valid, degrees):
    return solution.error_curves(x_train, y_train, x_train, y_train, degrees)


@mistake(
    "error_curves", hint="Both lists score the validation rows. Which rows does the first need?"
)
def validation_twice(x_train, y_train, x_valid, y_valid, degrees):
    return [solution.error_curves(x_train, y_train, x_valid, y_valid, degrees)[1]] * 2


@mistake(
    "error_curves",
    hint="Only the last degree is kept. Where are your lists made, and where added to?",
)
def last_degree_only(x_train, y_train, x_valid, y_valid, degrees):
    return solution.error_curves(x_train, y_train, x_valid, y_valid, degrees[-1:])


@mistake(
    "error_curves", hint="Your errors are in rising order of degree. Which order is asked for?"
)
def sorts_degrees(x_train, y_train, x_valid, y_valid, degrees):
    return solution.error_curves(x_train, y_train, x_valid, y_valid, sorted(degrees))


@mistake("error_curves", hint="You return a pair for each degree. Two lists are wanted.")
def pair_for_each_degree(x_train, y_train, x_valid, y_valid, degrees):
    return list(
        zip(*solution.error_curves(x_train, y_train, x_valid, y_valid, degrees), strict=True)
    )


# diagnose


@mistake("diagnose", hint="The two names are mixed up. Which model has learned too little?")
def names_exchanged(train_error, valid_error, acceptable):
    verdict = solution.diagnose(train_error, valid_error, acceptable)
    return {"underfitting": "overfitting", "overfitting": "underfitting"}.get(verdict, verdict)


@mistake("diagnose", hint="You call a model overfitting though it fails on its own training rows.")
def validation_checked_first(train_error, valid_error, acceptable):
    if valid_error > acceptable:
        return "overfitting"
    return solution.diagnose(train_error, valid_error, acceptable)


@mistake("diagnose", hint="A lucky validation error excuses your model. Has it learned its rows?")
def excused_by_validation(train_error, valid_error, acceptable):
    if valid_error <= acceptable:
        return "good"
    return solution.diagnose(train_error, valid_error, acceptable)


@mistake("diagnose", hint="You call any gap overfitting. Validation error is usually the higher.")
def any_gap(train_error, valid_error, acceptable):
    if train_error > acceptable:
        return "underfitting"
    return "overfitting" if valid_error > train_error else "good"


@mistake("diagnose", hint="You go wrong where an error equals acceptable. Is that above the limit?")
def rejects_the_limit(train_error, valid_error, acceptable):
    return solution.diagnose(train_error, valid_error, np.nextafter(acceptable, 0))


@mistake("diagnose", id="rejects_the_limit")
def rejects_training_limit(train_error, valid_error, acceptable):
    return (
        "underfitting"
        if train_error >= acceptable
        else solution.diagnose(train_error, valid_error, acceptable)
    )


@mistake("diagnose", id="rejects_the_limit")
def rejects_validation_limit(train_error, valid_error, acceptable):
    return solution.diagnose(train_error, np.nextafter(valid_error, np.inf), acceptable)


@mistake(
    "diagnose",
    hint="You set the gap between the errors against acceptable. What does the statement compare?",
)
def judges_the_gap(train_error, valid_error, acceptable):
    return solution.diagnose(train_error, valid_error - train_error, acceptable)


@mistake("diagnose", hint="You call a model underfitting though it does well on its own rows.")
def either_error_underfits(train_error, valid_error, acceptable):
    return "underfitting" if max(train_error, valid_error) > acceptable else "good"


@mistake(
    "diagnose", hint="Your verdict is not one of the statement's three words. Check each letter."
)
def misspelt(train_error, valid_error, acceptable):
    return solution.diagnose(train_error, valid_error, acceptable).title()


@mistake("diagnose", id="any_gap")
def gap_checked_first(train_error, valid_error, acceptable):
    if valid_error > train_error:
        return "overfitting"
    return solution.diagnose(train_error, valid_error, acceptable)


# cross_validation_error


@mistake("cross_validation_error", hint="Your fit has seen the fold that it is scored on.")
def fold_not_held_out(x, y, degree, folds):
    return np.mean([rmse(x[held], y[held], polyfit(x, y, degree)) for held in blocks(x, folds)])


@mistake("cross_validation_error", hint="You score the rows that you fitted. Which were held out?")
def scores_training_rows(x, y, degree, folds):
    parts = [(np.delete(x, held), np.delete(y, held)) for held in blocks(x, folds)]
    return np.mean([rmse(*part, polyfit(*part, degree)) for part in parts])


@mistake("cross_validation_error", hint=NO_ROOT, id="no_root")
def squared_folds(x, y, degree, folds):
    return np.mean(fold_errors(x, y, degree, blocks(x, folds)) ** 2)


@mistake(
    "cross_validation_error",
    hint="You take one root at the end. Each fold has its own RMSE.",
    id="late_root",
)
def root_of_mean(x, y, degree, folds):
    return np.sqrt(np.mean(fold_errors(x, y, degree, blocks(x, folds)) ** 2))


@mistake("cross_validation_error", id="late_root")
def all_misses_pooled(x, y, degree, folds):
    parts = blocks(x, folds)
    sizes = [len(held) for held in parts]
    return np.sqrt(np.average(fold_errors(x, y, degree, parts) ** 2, weights=sizes))


@mistake("cross_validation_error", hint=FIXED_FOLDS, id="ignores_folds")
def always_five_folds(x, y, degree, folds):
    return solution.cross_validation_error(x, y, degree, 5)


@mistake("cross_validation_error", hint="Only the last fold counts. Do you keep the earlier ones?")
def last_fold_only(x, y, degree, folds):
    return fold_errors(x, y, degree, blocks(x, folds))[-1]


@mistake("cross_validation_error", hint="Rows that do not divide evenly never get their turn.")
def remainder_never_scored(x, y, degree, folds):
    return fold_errors(x, y, degree, blocks(x[: len(x) // folds * folds], folds)).mean()


@mistake(
    "cross_validation_error", hint="Your last fold takes all the spare rows. Which folds should?"
)
def remainder_in_last_fold(x, y, degree, folds):
    cuts = len(x) // folds * np.arange(1, folds)
    return fold_errors(x, y, degree, np.split(np.arange(len(x)), cuts)).mean()


@mistake("cross_validation_error", hint="Your result is negative. scikit-learn negates its errors.")
def negated_score(x, y, degree, folds):
    return -solution.cross_validation_error(x, y, degree, folds)


@mistake(
    "cross_validation_error",
    hint="You shuffle the rows. Which rows does the statement put in each fold?",
    id="shuffled",
)
def shuffled_with_42(x, y, degree, folds):
    return fold_errors(x, y, degree, shuffled_blocks(x, folds, 42)).mean()


@mistake("cross_validation_error", id="shuffled")
def shuffled_with_0(x, y, degree, folds):
    return fold_errors(x, y, degree, shuffled_blocks(x, folds, 0)).mean()


@mistake(
    "cross_validation_error",
    hint="You fit to the fold. Which rows should the polynomial learn from?",
)
def fits_the_fold(x, y, degree, folds):
    parts = blocks(x, folds)
    fits = [polyfit(x[held], y[held], degree) for held in parts]
    return np.mean(
        [rmse(np.delete(x, h), np.delete(y, h), f) for h, f in zip(parts, fits, strict=True)]
    )


@mistake("cross_validation_error", hint="You score each fit on all the rows. Which were held out?")
def scores_all_rows(x, y, degree, folds):
    parts = blocks(x, folds)
    return np.mean([rmse(x, y, polyfit(np.delete(x, h), np.delete(y, h), degree)) for h in parts])


@mistake(
    "cross_validation_error",
    hint="Your result grows with the number of folds. How are their errors combined?",
)
def adds_up_folds(x, y, degree, folds):
    return fold_errors(x, y, degree, blocks(x, folds)).sum()


@mistake(
    "cross_validation_error",
    hint="You divide the folds' total by the number of rows. How many errors are there?",
)
def over_all_rows(x, y, degree, folds):
    return adds_up_folds(x, y, degree, folds) / len(x)


@mistake(
    "cross_validation_error",
    hint="Only the first fold counts. Check how far your return is indented.",
)
def first_fold_only(x, y, degree, folds):
    return fold_errors(x, y, degree, blocks(x, folds))[0]


@mistake(
    "cross_validation_error",
    hint="Large folds count for more in your mean. Each should count the same.",
)
def weighs_folds(x, y, degree, folds):
    parts = blocks(x, folds)
    return np.average(fold_errors(x, y, degree, parts), weights=[len(held) for held in parts])


@mistake(
    "cross_validation_error",
    hint="You average the sizes of the misses. In an RMSE, the root comes after the mean.",
    id="mean_sizes",
)
def sizes_by_fold(x, y, degree, folds):
    parts = [(h, polyfit(np.delete(x, h), np.delete(y, h), degree)) for h in blocks(x, folds)]
    return np.mean([np.abs(polyval(x[h], fit) - y[h]).mean() for h, fit in parts])


@mistake(
    "cross_validation_error",
    hint="You deal the rows out in turn. Which rows does the statement put in each fold?",
)
def deals_rows_out(x, y, degree, folds):
    return fold_errors(x, y, degree, [np.arange(n, len(x), folds) for n in range(folds)]).mean()


@mistake(
    "cross_validation_error",
    hint="You sort the rows. Which rows does the statement put in each fold?",
)
def sorts_rows(x, y, degree, folds):
    return fold_errors(x, y, degree, np.array_split(np.argsort(x), folds)).mean()


@mistake("cross_validation_error", id="remainder_never_scored")
def remainder_dropped(x, y, degree, folds):
    kept = len(x) // folds * folds
    return solution.cross_validation_error(x[:kept], y[:kept], degree, folds)


@mistake(
    "cross_validation_error",
    hint="You leave out every row whose x occurs in the fold. Rows can share an x: go by position.",
)
def removes_by_value(x, y, degree, folds):
    parts = [(h, ~np.isin(x, x[h])) for h in blocks(x, folds)]
    return np.mean([rmse(x[h], y[h], polyfit(x[rest], y[rest], degree)) for h, rest in parts])


@mistake(
    "cross_validation_error", hint="Your last fold is too small. By how much may sizes differ?"
)
def sizes_rounded_up(x, y, degree, folds):
    cuts = -(-len(x) // folds) * np.arange(1, folds)
    return fold_errors(x, y, degree, np.split(np.arange(len(x)), cuts)).mean()


# choose_degree


@mistake(
    "choose_degree",
    hint="You always choose the highest degree. Can training error ever favour a simpler curve?",
)
def by_training_error(x, y, degrees, folds):
    return min(degrees, key=lambda degree: rmse(x, y, polyfit(x, y, degree)))


@mistake(
    "choose_degree",
    hint="You return a position in the list. Which degree stands there?",
    id="position",
)
def position_from_zero(x, y, degrees, folds):
    return np.argmin(estimates(x, y, degrees, folds))


@mistake("choose_degree", id="position")
def position_from_one(x, y, degrees, folds):
    return np.argmin(estimates(x, y, degrees, folds)) + 1


@mistake("choose_degree", hint=FIXED_FOLDS, id="ignores_folds")
def chooses_by_five_folds(x, y, degrees, folds):
    return solution.choose_degree(x, y, degrees, 5)


@mistake("choose_degree", hint="You choose the degree with the highest error. Is more better?")
def highest_error(x, y, degrees, folds):
    return degrees[np.argmax(estimates(x, y, degrees, folds))]


@mistake("choose_degree", hint="You return the lowest error. Which degree earned it?")
def returns_the_error(x, y, degrees, folds):
    return min(estimates(x, y, degrees, folds))


@mistake(
    "choose_degree",
    hint="You always return the first degree. Does your loop go on, and can a later one win?",
)
def always_first(x, y, degrees, folds):
    return degrees[0]


@mistake(
    "choose_degree",
    hint="You always return the last degree. Do you keep both the best error and its degree?",
)
def always_last(x, y, degrees, folds):
    return degrees[-1]


@mistake("choose_degree", hint="You return the lowest degree. What should be lowest?")
def always_lowest(x, y, degrees, folds):
    return min(degrees)


@mistake("choose_degree", hint="You stop at the first degree that is worse. Can a later one win?")
def stops_at_first_rise(x, y, degrees, folds):
    return degrees[np.argmax(np.diff([*estimates(x, y, degrees, folds), np.inf]) > 0)]


@mistake(
    "choose_degree", hint="Your result is not in the list of degrees. Where does it come from?"
)
def not_a_degree(x, y, degrees, folds):
    return 0


# outlier_shift


@mistake("outlier_shift", hint="Every sign is reversed. Which prediction is taken from which?")
def first_minus_second(x, y, degree, row, amount):
    return -solution.outlier_shift(x, y, degree, row, amount)


@mistake("outlier_shift", hint="You replace the value with amount. It should grow by amount.")
def replaces_value(x, y, degree, row, amount):
    return solution.outlier_shift(x, y, degree, row, amount - y[row])


@mistake("outlier_shift", hint="amount loses its decimals. What type has your copy of y?")
def truncated_amount(x, y, degree, row, amount):
    return solution.outlier_shift(x, y, degree, row, y.dtype.type(y[row] + amount) - y[row])


@mistake("outlier_shift", hint="You subtract the true values. Both sides should be predictions.")
def compared_with_truth(x, y, degree, row, amount):
    before = polyval(x, polyfit(x, y, degree))
    return before + solution.outlier_shift(x, y, degree, row, amount) - y


@mistake("outlier_shift", id="changes_arguments")
def spoils_callers_array(x, y, degree, row, amount):
    before = polyval(x, polyfit(x, y, degree))
    y = np.asarray(y, float)  # no copy, if y holds floats
    y[row] += amount
    return polyval(x, polyfit(x, y, degree)) - before


@mistake(
    "outlier_shift", hint="Every prediction moves by amount. How many values of y should change?"
)
def shifts_every_row(x, y, degree, row, amount):
    return np.full(len(x), amount)


@mistake(
    "outlier_shift", hint="You change the row before. From which number are positions counted?"
)
def one_row_early(x, y, degree, row, amount):
    return solution.outlier_shift(x, y, degree, row - 1, amount)


@mistake("outlier_shift", hint="You change the next row. From which number are positions counted?")
def one_row_late(x, y, degree, row, amount):
    return solution.outlier_shift(x, y, degree, (row + 1) % len(x), amount)


@mistake("outlier_shift", hint="You return the shift at one row. How many values are asked for?")
def that_row_only(x, y, degree, row, amount):
    return solution.outlier_shift(x, y, degree, row, amount)[row]


@mistake("outlier_shift", hint="Your shifts have lost their signs. Can a prediction move down?")
def unsigned_shifts(x, y, degree, row, amount):
    return np.abs(solution.outlier_shift(x, y, degree, row, amount))


@mistake("outlier_shift", hint="You return the new predictions. How far did they move?")
def new_predictions(x, y, degree, row, amount):
    return polyval(x, polyfit(x, y, degree)) + solution.outlier_shift(x, y, degree, row, amount)


@mistake("outlier_shift", hint="You subtract the coefficients. What is asked for at each x?")
def shift_of_coefficients(x, y, degree, row, amount):
    return polyfit(x, solution.outlier_shift(x, y, degree, row, amount), degree)


@mistake(
    "outlier_shift", hint="You change every row that has the same x. Only one position is meant."
)
def every_row_with_that_x(x, y, degree, row, amount):
    return polyval(x, polyfit(x, amount * (x == x[row]), degree))
