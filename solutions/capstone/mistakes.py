"""Wrong answers that learners write. Students get a hint, never this code."""

import numpy as np
import pandas as pd
import solution
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.metrics import mean_absolute_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler
from sklearn.tree import DecisionTreeRegressor

from gradeline import mistake

CANCELS = "Misses above and below cancel in your result. You want their sizes."
SQUARES = "You square the misses. That is another metric: what does the A in MAE mean?"
UNSEEN = "A category that was not in the training rows stops your code. Read the encoder's options."

# baseline_mae


@mistake("baseline_mae", hint="You predict the mean, which a few dear houses pull upwards.")
def predicts_mean(y_train, y_test):
    return (y_test - y_train.mean()).abs().mean()


@mistake("baseline_mae", hint="Your guess comes from the test prices, which no model may see.")
def median_of_test(y_train, y_test):
    return solution.baseline_mae(y_test, y_test)


@mistake("baseline_mae", hint="You score the guess on the rows that it came from.")
def scores_training_rows(y_train, y_test):
    return solution.baseline_mae(y_train, y_train)


@mistake("baseline_mae", hint="You take the median of the misses too. What does the M in MAE mean?")
def median_miss(y_train, y_test):
    return (y_test - y_train.median()).abs().median()


@mistake("baseline_mae", hint=CANCELS)
def cancels(y_train, y_test):
    return (y_test - y_train.median()).mean()


@mistake("baseline_mae", id="cancels")
def cancels_reversed(y_train, y_test):
    return (y_train.median() - y_test).mean()


@mistake("baseline_mae", id="cancels")
def size_of_mean(y_train, y_test):
    return abs(cancels(y_train, y_test))


@mistake("baseline_mae", hint=SQUARES)
def squared(y_train, y_test):
    return ((y_test - y_train.median()) ** 2).mean()


@mistake("baseline_mae", id="squared")
def root_of_squared(y_train, y_test):
    return np.sqrt(squared(y_train, y_test))


@mistake("baseline_mae", hint="You return the guess itself. How far off is it?")
def returns_the_guess(y_train, y_test):
    return y_train.median()


@mistake("baseline_mae", id="median_of_test")
def median_of_all(y_train, y_test):
    return solution.baseline_mae(pd.concat([y_train, y_test]), y_test)


@mistake(
    "baseline_mae", hint="The two arguments have changed roles. Which does the guess learn from?"
)
def arguments_exchanged(y_train, y_test):
    return solution.baseline_mae(y_test, y_train)


@mistake(
    "baseline_mae", hint="You divide by the number of training rows. How many misses are there?"
)
def over_training_rows(y_train, y_test):
    return (y_test - y_train.median()).abs().sum() / len(y_train)


@mistake("baseline_mae", hint="Your error grows with the number of houses. Should it?")
def total_miss(y_train, y_test):
    return (y_test - y_train.median()).abs().sum()


@mistake("baseline_mae", hint="You set each price against another house's. What is the one guess?")
def no_guess(y_train, y_test):
    return (y_test - y_train).abs().mean()


# add_features


@mistake("add_features", hint="Your ages have the wrong sign. Which year is usually the later?")
def negative_age(houses):
    return solution.add_features(houses).assign(age=houses["year_built"] - houses["year_sold"])


@mistake("add_features", hint="You take the logarithm to base 10. The natural one is wanted.")
def base_ten(houses):
    return solution.add_features(houses).assign(log_area=np.log10(houses["living_area"]))


@mistake("add_features", hint="You add 1 before the logarithm. No area is 0, so none is needed.")
def log_of_one_more(houses):
    return solution.add_features(houses).assign(log_area=np.log1p(houses["living_area"]))


@mistake(
    "add_features", hint="Your ages are never negative. A house can be sold before it is built."
)
def age_clipped(houses):
    richer = solution.add_features(houses)
    return richer.assign(age=richer["age"].clip(lower=0))


@mistake("add_features", id="age_clipped")
def age_without_sign(houses):
    richer = solution.add_features(houses)
    return richer.assign(age=richer["age"].abs())


@mistake("add_features", hint="A gap has become a number. An unknown area is not an area of 0.")
def fills_gaps(houses):
    total = houses[["living_area", "basement_area"]].sum(axis=1)
    return solution.add_features(houses).assign(total_area=total)


@mistake("add_features", hint="You return the new columns without all of the old ones.")
def loses_columns(houses):
    return solution.add_features(houses).drop(columns="year_sold")


@mistake("add_features", hint="You drop houses that have a gap. They need a price too.")
def loses_rows(houses):
    return solution.add_features(houses).dropna()


@mistake("add_features", id="changes_arguments")
def adds_in_place(houses):
    houses["age"] = houses["year_sold"] - houses["year_built"]
    return solution.add_features(houses)


@mistake(
    "add_features",
    hint="Your ages are counted to one year for all houses. Up to which year should each run?",
)
def fixed_year(houses):
    return solution.add_features(houses).assign(age=2024 - houses["year_built"])


@mistake(
    "add_features",
    hint="You take the logarithm of the total area. Which column does the statement name?",
)
def log_of_total(houses):
    richer = solution.add_features(houses)
    return richer.assign(log_area=np.log(richer["total_area"]))


@mistake(
    "add_features",
    hint="A new column is missing. Is its name spelt as in the statement, and do you return "
    "the table that has it?",
)
def column_missing(houses):
    return solution.add_features(houses).rename(columns={"age": "house_age"})


# make_preprocessor


def side_by_side(numeric, categorical, numbers=None, encoder=None, **options):
    numbers = numbers or [SimpleImputer(strategy="median"), StandardScaler()]
    encoder = encoder or OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    parts = (make_pipeline(*numbers), numeric), (encoder, categorical)
    return make_column_transformer(*parts, **options)


@mistake("make_preprocessor", hint="Gaps get through. Which step should come before scaling?")
def gaps_left(numeric, categorical):
    return side_by_side(numeric, categorical, [StandardScaler()])


@mistake("make_preprocessor", hint="Gaps get another value than the median. Check the strategy.")
def other_filling(numeric, categorical):
    return side_by_side(numeric, categorical, [SimpleImputer(), StandardScaler()])


@mistake("make_preprocessor", hint="Once filled, each numeric column needs mean 0 and spread 1.")
def not_standardised(numeric, categorical):
    return side_by_side(numeric, categorical, [SimpleImputer(strategy="median")])


@mistake("make_preprocessor", hint=UNSEEN, error="unknown categories")
def unseen_category(numeric, categorical):
    return side_by_side(numeric, categorical, encoder=OneHotEncoder())


@mistake(
    "make_preprocessor",
    hint="Your categories are left out, or numbered as if one were twice another. Each needs a "
    "column of its own.",
)
def categories_lost(numeric, categorical):
    encoder = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    return side_by_side(numeric, categorical, encoder=encoder)


@mistake(
    "make_preprocessor",
    hint="Columns that are in neither list get through. One of them could be the target.",
)
def other_columns(numeric, categorical):
    return side_by_side(numeric, categorical, remainder="passthrough")


@mistake(
    "make_preprocessor",
    hint="You ask for a column that this table lacks. Use the two lists that you are given.",
    error="not a column of the dataframe|column names are not columns",
)
def typed_in_columns(numeric, categorical):
    return side_by_side(solution.NUMERIC, solution.CATEGORICAL)


@mistake(
    "make_preprocessor",
    hint="The numeric columns do not come through as numbers. Which steps does their list get?",
)
def numbers_lost(numeric, categorical):
    return make_column_transformer((OneHotEncoder(handle_unknown="ignore"), categorical))


@mistake(
    "make_preprocessor",
    hint="Text reaches the steps for numbers. Which list of columns goes to which steps?",
    error=r"non-numeric data|could not convert string",
)
def text_to_numbers(numeric, categorical):
    return make_pipeline(SimpleImputer(strategy="median"), StandardScaler())


@mistake(
    "make_preprocessor",
    hint="You standardise first, so filling the gaps moves the mean and the spread again.",
)
def scales_before_filling(numeric, categorical):
    return side_by_side(numeric, categorical, [StandardScaler(), SimpleImputer(strategy="median")])


@mistake("make_preprocessor", hint="Return the transformer itself. We fit it to rows of our own.")
def not_a_transformer(numeric, categorical):
    return side_by_side(numeric, categorical).transformers


@mistake(
    "make_preprocessor", hint="Categories come through as text. Which step makes them numbers?"
)
def not_encoded(numeric, categorical):
    return side_by_side(numeric, categorical, encoder="passthrough")


# cross_validated_mae


def misses_by_fold(model, X, y, folds, learns_from=np.logical_not, scores=np.copy, size=np.abs):
    for fold in np.unique(folds):
        held = folds == fold
        known, scored = learns_from(held), scores(held)
        yield size(clone(model).fit(X[known], y[known]).predict(X[scored]) - y[scored])


@mistake("cross_validated_mae", hint="Each fold is scored by a model that has already seen it.")
def fits_all_rows(model, X, y, folds):
    return np.mean([m.mean() for m in misses_by_fold(model, X, y, folds, np.ones_like)])


@mistake("cross_validated_mae", hint="You fit to the fold, and not to all the other rows.")
def fits_the_fold(model, X, y, folds):
    return np.mean([m.mean() for m in misses_by_fold(model, X, y, folds, np.copy)])


@mistake(
    "cross_validated_mae", hint="You cut folds of your own. Which rows does folds put together?"
)
def ignores_folds(model, X, y, folds):
    blocks = np.array_split(folds, len(set(folds)))
    own = np.repeat(range(len(blocks)), [len(block) for block in blocks])
    return solution.cross_validated_mae(model, X, y, own)


@mistake("cross_validated_mae", hint="You average over rows, so large folds count for more.")
def pools_rows(model, X, y, folds):
    return pd.concat(misses_by_fold(model, X, y, folds)).mean()


@mistake("cross_validated_mae", hint="Only one fold counts. Do you keep every fold's score?")
def last_fold_only(model, X, y, folds):
    return list(misses_by_fold(model, X, y, folds))[-1].mean()


@mistake("cross_validated_mae", hint="scikit-learn's scores are errors with a minus sign in front.")
def negative_score(model, X, y, folds):
    return -solution.cross_validated_mae(model, X, y, folds)


@mistake(
    "cross_validated_mae",
    hint="One of your folds has no rows. The folds need not be numbered 0, 1, 2 and so on.",
    error=r"0 sample|empty",
)
def counts_folds(model, X, y, folds):
    scores = []
    for held in (folds == fold for fold in range(len(set(folds)))):
        predictions = clone(model).fit(X[~held], y[~held]).predict(X[held])
        scores.append(mean_absolute_error(y[held], predictions))
    return np.mean(scores)


@mistake(
    "cross_validated_mae",
    hint="You fit the caller's model, or change its data. Fit a fresh copy for each fold.",
    id="changes_arguments",
)
def fits_the_original(model, X, y, folds):
    return solution.cross_validated_mae(model.fit(X, y), X, y, folds)


@mistake("cross_validated_mae", id="fits_the_fold")
def roles_exchanged(model, X, y, folds):
    return np.mean([m.mean() for m in misses_by_fold(model, X, y, folds, np.copy, np.logical_not)])


@mistake(
    "cross_validated_mae",
    hint="You score the rows that the model learned from. Which were held out?",
)
def scores_fitted_rows(model, X, y, folds):
    return np.mean([m.mean() for m in misses_by_fold(model, X, y, folds, scores=np.logical_not)])


@mistake(
    "cross_validated_mae", hint="Only the first fold counts. Check how far your return is indented."
)
def first_fold_only(model, X, y, folds):
    return next(misses_by_fold(model, X, y, folds)).mean()


@mistake(
    "cross_validated_mae",
    hint="Your result grows with the number of folds. How are their errors combined?",
)
def adds_up_folds(model, X, y, folds):
    return sum(m.mean() for m in misses_by_fold(model, X, y, folds))


@mistake("cross_validated_mae", hint=SQUARES, id="squared")
def squared_by_fold(model, X, y, folds):
    return np.mean([np.mean(m**2) for m in misses_by_fold(model, X, y, folds)])


@mistake("cross_validated_mae", id="squared")
def rooted_by_fold(model, X, y, folds):
    return np.mean([np.mean(m**2) ** 0.5 for m in misses_by_fold(model, X, y, folds)])


@mistake("cross_validated_mae", hint=CANCELS, id="cancels")
def signed_by_fold(model, X, y, folds):
    return np.mean([m.mean() for m in misses_by_fold(model, X, y, folds, size=np.positive)])


@mistake("cross_validated_mae", id="cancels")
def signed_by_fold_reversed(model, X, y, folds):
    return -signed_by_fold(model, X, y, folds)


@mistake(
    "cross_validated_mae",
    hint="You fit a model of your own. Where does the argument model come in?",
)
def own_model(model, X, y, folds):
    return solution.cross_validated_mae(LinearRegression(), X, y, folds)


@mistake("cross_validated_mae", id="ignores_folds")
def five_folds(model, X, y, folds):
    own = np.sort(np.arange(len(y)) % 5)
    return solution.cross_validated_mae(model, X, y, own)


@mistake("cross_validated_mae", hint="A model's score method gives R². Which metric is asked for?")
def default_score(model, X, y, folds):
    held = [folds == fold for fold in np.unique(folds)]
    return np.mean([clone(model).fit(X[~h], y[~h]).score(X[h], y[h]) for h in held])


# fit_model


def on_columns(model, numeric=("living_area", "year_built", "basement_area")):
    steps = make_column_transformer((SimpleImputer(), list(numeric)))
    return make_pipeline(steps, model)


@mistake(
    "fit_model",
    hint="Your model is about as far off on its training houses as on new ones, so it misses a "
    "pattern. Does it use every column, the categories too? Can it bend?",
)
def too_simple(X, y):
    return on_columns(LinearRegression(), ["living_area"]).fit(X, y)


@mistake("fit_model", id="too_simple")
def plain_line(X, y):
    return make_pipeline(
        side_by_side(solution.NUMERIC, solution.CATEGORICAL), LinearRegression()
    ).fit(X, y)


@mistake(
    "fit_model",
    hint="Your model is far better on its training houses than on new ones: it memorises them. "
    "Restrain it or average many, and judge by cross-validation.",
)
def memorises(X, y):
    return on_columns(DecisionTreeRegressor(random_state=0)).fit(X, y)


@mistake("fit_model", hint="Your predictions are tiny. If you transform the price, turn it back.")
def not_in_dollars(X, y):
    return on_columns(LinearRegression()).fit(X, np.log(y))


@mistake(
    "fit_model",
    hint="Your predictions are at another level than the prices in y. Does your model learn from "
    "the arguments, or from the lesson's data?",
)
def other_prices(X, y):
    ames = pd.read_csv("data/ames.csv")
    return on_columns(DecisionTreeRegressor()).fit(ames[X.columns], ames["sale_price"])


class Rescaling:
    def __init__(self, X, y):
        self.line = LinearRegression().fit(self.scaled(X), y)

    def scaled(self, X):
        return np.nan_to_num(StandardScaler().fit_transform(X[solution.NUMERIC]))

    def predict(self, X):
        return self.line.predict(self.scaled(X))


@mistake(
    "fit_model",
    hint="Your model learns something again while it predicts, such as a mean or the list of "
    "categories. All learning belongs in the fit.",
)
def depends_on_batch(X, y):
    return Rescaling(X, y)


class FillingAfresh:
    def __init__(self, X, y):
        self.model = solution.fit_model(X, y)

    def predict(self, X):
        return self.model.predict(X.fillna(X[solution.NUMERIC].median()))


@mistake("fit_model", id="depends_on_batch")
def fills_from_the_batch(X, y):
    return FillingAfresh(X, y)


@mistake("fit_model", hint="Return the model itself. We call its predict on houses of our own.")
def not_a_model(X, y):
    return on_columns(LinearRegression()).fit(X, y).predict(X)


@mistake("fit_model", hint="Your model has not learned anything yet.", error="NotFittedError")
def never_fitted(X, y):
    return on_columns(LinearRegression())


@mistake(
    "fit_model",
    hint="Gaps reach your model. They must be filled when it predicts, as well as when it learns.",
    error="contains NaN",
)
def gaps_reach_model(X, y):
    steps = make_column_transformer((StandardScaler(), solution.NUMERIC))
    return make_pipeline(steps, LinearRegression()).fit(X, y)


@mistake(
    "fit_model",
    hint="Your model is given columns that it cannot take. We pass it the table as it is, so every "
    "step of the preparation must be inside the model that you return.",
    error="could not convert string|feature names should match|columns are missing|is expecting",
)
def prepared_outside(X, y):
    return LinearRegression().fit(X[solution.NUMERIC].fillna(0), y)


@mistake("fit_model", hint=UNSEEN, error="unknown categories", id="unseen_category")
def stops_at_new_place(X, y):
    steps = make_column_transformer((OneHotEncoder(sparse_output=False), ["neighborhood"]))
    return make_pipeline(steps, LinearRegression()).fit(X, y)


@mistake("fit_model", error="unknown categories", id="unseen_category")
def stops_at_new_building(X, y):
    steps = make_column_transformer((OneHotEncoder(sparse_output=False), ["building_type"]))
    return make_pipeline(steps, LinearRegression()).fit(X, y)


# error_by_group


@mistake("error_by_group", hint=CANCELS, id="cancels")
def signed_by_group(y_true, y_pred, groups):
    return pd.Series(y_true - y_pred).groupby(groups).mean().to_dict()


@mistake("error_by_group", hint="A group's error grows with its number of houses. Should it?")
def summed(y_true, y_pred, groups):
    return pd.Series(np.abs(y_true - y_pred)).groupby(groups).sum().to_dict()


@mistake("error_by_group", hint="Every group gets the error of all the rows. Pick out its own.")
def same_for_all(y_true, y_pred, groups):
    return dict.fromkeys(groups, np.abs(y_true - y_pred).mean())


@mistake("error_by_group", id="cancels")
def signed_by_group_reversed(y_true, y_pred, groups):
    return signed_by_group(y_pred, y_true, groups)


@mistake("error_by_group", id="cancels")
def signed_as_series(y_true, y_pred, groups):
    return pd.Series(signed_by_group(y_true, y_pred, groups))


@mistake("error_by_group", id="cancels")
def size_of_group_mean(y_true, y_pred, groups):
    return pd.Series(y_true - y_pred).groupby(groups).mean().abs().to_dict()


@mistake("error_by_group", hint=SQUARES, id="squared")
def squared_by_group(y_true, y_pred, groups):
    return pd.Series((y_true - y_pred) ** 2).groupby(groups).mean().to_dict()


@mistake("error_by_group", id="squared")
def rooted_by_group(y_true, y_pred, groups):
    return (pd.Series(squared_by_group(y_true, y_pred, groups)) ** 0.5).to_dict()


@mistake("error_by_group", hint="You take each group's middle miss. What does the M in MAE mean?")
def median_by_group(y_true, y_pred, groups):
    return pd.Series(np.abs(y_true - y_pred)).groupby(groups).median().to_dict()


@mistake(
    "error_by_group", hint="You divide by the number of all the rows. How many has each group?"
)
def over_all_rows(y_true, y_pred, groups):
    return summed(y_true / len(groups), y_pred / len(groups), groups)


@mistake(
    "error_by_group",
    hint="Only each group's last row counts. Do you add to its entry, or replace it?",
)
def last_row_only(y_true, y_pred, groups):
    return dict(zip(groups, np.abs(y_true - y_pred), strict=True))


@mistake(
    "error_by_group",
    hint="You return the errors without their groups' names. Which container has keys?",
)
def without_names(y_true, y_pred, groups):
    return list(solution.error_by_group(y_true, y_pred, groups).values())


@mistake(
    "error_by_group",
    hint="Only one group comes back. Check where you make the dict, and how far your return is "
    "indented.",
)
def one_group(y_true, y_pred, groups):
    return dict([solution.error_by_group(y_true, y_pred, groups).popitem()])
