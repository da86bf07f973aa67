"""Wrong answers. One for several variables returns only those that it changes."""

import matplotlib.pyplot as plt
import numpy as np
import solution
from sklearn.linear_model import LinearRegression

from gradeline import mistake

NO_LABELS = "A reader cannot tell what your plot shows. What is on each axis, and in which unit?"
ONLY_A_MASK = "You keep a True or a False for each day. How do you pick rows with them?"
ONLY_A_COLUMN = "You keep only some of the columns. Whole rows are wanted."
SAME_SUMMARY = "Your two numbers are the same. Does each line use its own summary?"
EXCHANGED = "The mean and the median have changed places."
JOINED = "Your points are joined by a line. Which kind of plot is asked for?"
NEVER_FITTED = (
    "Your model has not learned anything yet. Do you call fit, and give it a table of features, "
    "not a flat column?"
)
OTHER_FEATURES = "Your model has too few or too many features. Which ones were named?"


def labelled():
    plt.xlabel("Across")
    plt.ylabel("Up")


def beyond(fence):
    return {"upper_fence": fence, "downpours": solution.wet[solution.wet["precipitation"] > fence]}


@mistake("wet_days", hint="Your table still has dry days. Is a day with 0 mm wet?")
def keeps_dry_days():
    return {"wet": solution.weather, "wet_share": 1.0}


@mistake("wet_days", hint="You give a percentage. What range was asked for?")
def percent():
    return {"wet_share": 100 * solution.wet_share}


@mistake("wet_days", hint="That is the share of the other days. Which ones did you count?")
def dry_share():
    return {"wet_share": 1 - solution.wet_share}


@mistake("wet_days", hint=ONLY_A_MASK)
def only_a_mask():
    return {"wet": solution.weather["precipitation"] > 0}


@mistake("wet_days", hint=ONLY_A_COLUMN)
def only_a_column():
    return {"wet": solution.wet["precipitation"]}


@mistake("wet_days", hint="The days with the least rain are missing. Above what must it be?")
def no_drizzle():
    return {"wet": solution.wet.query("precipitation > 1")}


@mistake("wet_days", hint="Your share does not fit the rows of wet. What is divided by what?")
def not_a_share():
    return {"wet_share": len(solution.wet)}


@mistake("wet_days", hint="You set the wet days against the dry ones. Of which days is the share?")
def other_whole():
    return {"wet_share": solution.wet_share / (1 - solution.wet_share)}


@mistake("rain_histogram", hint="Your first bar is far too tall. Which days were asked for?")
def histogram_of_all_days():
    plt.hist(solution.weather["precipitation"], solution.bins)
    labelled()


@mistake("rain_histogram", hint="Your bars show a density. What should their heights count?")
def density():
    plt.hist(solution.wet["precipitation"], solution.bins, density=True)
    labelled()


@mistake("rain_histogram", hint="These are not the lesson's bins. How do you pass edges to a plot?")
def own_bins():
    plt.hist(solution.wet["precipitation"])
    labelled()


@mistake("rain_histogram", hint=NO_LABELS, id="no_labels")
def bare_histogram():
    plt.hist(solution.wet["precipitation"], solution.bins)


@mistake("typical_day", hint="Dry days pull your numbers down. Which table did you use?")
def typical_of_all_days():
    rain = solution.weather["precipitation"]
    return {"mean_rain": rain.mean(), "median_rain": rain.median()}


@mistake("typical_day", hint=SAME_SUMMARY)
def same_summary():
    return {"median_rain": solution.mean_rain}


@mistake("typical_day", hint=EXCHANGED)
def names_exchanged():
    return {"mean_rain": solution.median_rain, "median_rain": solution.mean_rain}


@mistake("typical_day", hint="median_rain is not the middle one of the sorted values.")
def not_the_median():
    return {"median_rain": solution.wet["precipitation"].iloc[len(solution.wet) // 2]}


@mistake("shape", hint="A few large values raise the mean. Compare it with your median.")
def most_above_the_mean():
    return "b"


@mistake("shape", hint="A tail is the thin end, where the values are rare. On which side is it?")
def tail_on_the_left():
    return "d"


@mistake("shape", hint="Would your histogram look the same in a mirror?")
def symmetric():
    return "a"


@mistake("outliers", hint="The dry days drag your quartiles down. Which table was asked for?")
def fence_of_all_days():
    q1, q3 = solution.weather["precipitation"].quantile([0.25, 0.75])
    return beyond(q3 + 1.5 * (q3 - q1))


@mistake("outliers", hint="Your fence starts from the wrong value. Where does the formula start?")
def fence_from_the_median():
    return beyond(solution.median_rain + 1.5 * (solution.q3 - solution.q1))


@mistake(
    "outliers",
    hint="You keep days that are below your fence. On which side of the fence are outliers?",
)
def inside_the_fence():
    return {"downpours": solution.wet[solution.wet["precipitation"] <= solution.upper_fence]}


@mistake(
    "outliers",
    hint="Your fence is at the wrong distance from the quartile. Check the factor and your "
    "brackets.",
)
def other_reach():
    return beyond(solution.q3 + solution.q3 - solution.q1)


@mistake(
    "outliers",
    hint="Your quartiles lie next to the minimum. Does percentile take shares, or percentages?",
)
def shares_for_percentages():
    return beyond(np.percentile(solution.wet["precipitation"], 0.75))


@mistake("outliers", hint="You measure with the mean and the spread. What is the fence made from?")
def by_deviations():
    return beyond(solution.mean_rain + 3 * solution.wet["precipitation"].std())


@mistake("outliers", hint="Your fence is below 0. Check each subtraction: which fence is wanted?")
def lower_fence():
    return beyond(solution.q1 - 1.5 * (solution.q3 - solution.q1))


@mistake("outliers", hint=ONLY_A_MASK, id="only_a_mask")
def mask_of_downpours():
    return {"downpours": solution.wet["precipitation"] > solution.upper_fence}


@mistake("outliers", hint=ONLY_A_COLUMN, id="only_a_column")
def rain_of_downpours():
    return {"downpours": solution.downpours["precipitation"]}


@mistake("pull", hint="Your result has the wrong sign. Which summary comes first?")
def reversed_difference(values, limit, summary):
    return summary(values[values <= limit]) - summary(values)


@mistake("pull", hint="What should happen to a value that equals the limit?")
def drops_the_limit(values, limit, summary):
    return summary(values) - summary(values[values < limit])


@mistake("pull", hint="You always take the mean. What is the third argument for?")
def always_the_mean(values, limit, summary):
    return np.mean(values) - np.mean(values[values <= limit])


@mistake("pull", hint="You lower the large values to the limit. Should they count at all?")
def clips(values, limit, summary):
    return summary(values) - summary(np.minimum(values, limit))


@mistake("pull", hint="You keep the values above the limit. Which ones should be left out?")
def keeps_the_large(values, limit, summary):
    return summary(values) - summary(values[values > limit])


@mistake(
    "pull",
    hint="You return the summary of the kept values. How far is it from that of all of them?",
)
def kept_only(values, limit, summary):
    return summary(values[values <= limit])


@mistake("pull", hint="You summarise the True and False values. How do you pick values with them?")
def summary_of_mask(values, limit, summary):
    return summary(values) - summary((values <= limit) * 1)


@mistake("pull", hint="Your result is never negative. Can leaving values out raise a summary?")
def loses_sign(values, limit, summary):
    return abs(solution.pull(values, limit, summary))


@mistake("pull", hint="You turn the large values into zeros. Should they count at all?")
def zeros_for_large(values, limit, summary):
    return summary(values) - summary(values * (values <= limit))


@mistake("pulls", hint="You get nan, as if no value were left. Which table and limit do you pass?")
def nothing_left():
    return {"mean_pull": np.nan}


@mistake("pulls", hint="Your values include the dry days. Which table was asked for?")
def pulls_of_all_days():
    rain, fence = solution.weather["precipitation"].to_numpy(), solution.upper_fence
    kept = rain[rain <= fence]
    return {
        "mean_pull": rain.mean() - kept.mean(),
        "median_pull": np.median(rain) - np.median(kept),
    }


@mistake("pulls", hint=SAME_SUMMARY, id="same_summary")
def same_pull():
    return {"median_pull": solution.mean_pull}


@mistake("pulls", hint=EXCHANGED, id="names_exchanged")
def pulls_exchanged():
    return {"mean_pull": solution.median_pull, "median_pull": solution.mean_pull}


@mistake("pulls", hint="Your limit is the upper quartile. Which number was asked for?")
def other_limit():
    return {"mean_pull": solution.pull(solution.wet["precipitation"], solution.q3, np.mean)}


@mistake("outlier_plan", hint="A fence says that a value is unusual. Can it say that it is wrong?")
def calls_them_errors():
    return "a"


@mistake("outlier_plan", hint="Add up the rain in these rows, and compare it with the total.")
def calls_them_small():
    return "d"


@mistake(
    "outlier_plan", hint="The drain must carry the real storms. What would it be sized for then?"
)
def replaces_them():
    return "c"


@mistake("correlations", hint="These come from the wet days alone. Which days were asked for?")
def correlations_of_wet_days():
    return solution.wet[solution.features].corrwith(solution.wet["precipitation"])


@mistake("correlations", hint="All of yours are positive. What does a correlation's sign tell you?")
def without_signs():
    return solution.correlations.abs()


@mistake("correlations", hint="You keep a whole table. Which one column of it is asked for?")
def whole_matrix():
    return solution.weather.corr(numeric_only=True)


@mistake(
    "correlations",
    hint="The target is among your features. It always agrees perfectly with itself.",
)
def lists_target():
    return whole_matrix()["precipitation"]


@mistake("correlations", hint="Your numbers have no names. Which container labels its values?")
def no_names():
    return solution.correlations.tolist()


@mistake(
    "correlations", hint="Your labels are not the names in features. Which columns do you use?"
)
def other_columns():
    return solution.correlations.drop("month")


@mistake("correlations", hint="A correlation lies between -1 and 1. Are yours covariances?")
def beyond_one():
    return solution.weather.select_dtypes("number").cov()["precipitation"][solution.features]


@mistake("correlations", hint="You correlate ranks. Which kind of correlation is asked for?")
def by_ranks():
    return solution.weather.corr("spearman", numeric_only=True)["precipitation"][solution.features]


@mistake(
    "monthly_rain", hint="Your bars add up the rain of many days. Which summary was asked for?"
)
def monthly_totals():
    solution.weather.groupby("month")["precipitation"].sum().plot.bar()
    labelled()


@mistake("monthly_rain", hint="Your bars leave out the dry days. Which days were asked for?")
def monthly_of_wet_days():
    solution.wet.groupby("month")["precipitation"].mean().plot.bar()
    labelled()


@mistake("monthly_rain", hint=NO_LABELS, id="no_labels")
def bare_bars():
    plt.bar(range(1, 13), solution.weather.groupby("month")["precipitation"].mean())


@mistake("monthly_rain", hint="Your plot is of another kind. A bar chart is asked for.")
def no_bars():
    solution.weather.groupby("month")["precipitation"].mean().plot()
    labelled()


@mistake(
    "monthly_rain",
    hint="You draw a bar for each day, one on top of another. What must come before the drawing?",
)
def bar_for_each_day():
    plt.bar(solution.weather["month"][::10], solution.weather["precipitation"][::10])
    labelled()


@mistake("monthly_rain", hint="Your bars show counts. Which summary was asked for?")
def monthly_counts():
    solution.weather.groupby("month").size().plot.bar()
    labelled()


@mistake("monthly_rain", hint="You do not have twelve bars. By which column do you group the days?")
def other_groups():
    days = solution.weather
    days.groupby(days["date"].dt.year)["precipitation"].mean().plot.bar()
    labelled()


@mistake(
    "monthly_rain", hint="Your bars are not means of the rain. Check the column and the summary."
)
def other_heights():
    solution.weather.groupby("month")["precipitation"].median().plot.bar()
    labelled()


@mistake("monthly_rain", hint="Your bars are right, but out of order. Which month comes first?")
def months_out_of_order():
    solution.weather.groupby("month")["precipitation"].mean().sort_values().plot.bar()
    labelled()


@mistake("month_facts", hint="Compare July with November. Which patterns can a correlation miss?")
def trusts_the_correlation():
    return ["a", "b"]


@mistake("gas_scatter", hint="The target goes up the side. Which column do we want to predict?")
def swapped_axes():
    plt.scatter(solution.house["gas"], solution.house["temperature"])
    labelled()


@mistake("gas_scatter", hint=NO_LABELS, id="no_labels")
def bare_scatter():
    plt.scatter(solution.house["temperature"], solution.house["gas"])


@mistake("gas_scatter", hint=JOINED)
def joined_points():
    plt.plot(solution.house["temperature"], solution.house["gas"])
    labelled()


@mistake(
    "gas_scatter",
    hint="Some weeks are missing, or drawn twice. Each needs one point.",
    id="weeks_missing",
)
def weeks_merged():
    solution.house.groupby("temperature", as_index=False).mean().plot.scatter("temperature", "gas")


@mistake("gas_scatter", hint="An axis shows another column. Which were named?", id="other_columns")
def insulation_across():
    plt.scatter(solution.house["insulated"], solution.house["gas"])
    labelled()


@mistake(
    "first_fit",
    hint="The residuals of a least squares line add up to 0, and yours do not. Is each a week's "
    "gas set against the model's whole prediction?",
)
def other_difference():
    return {"residuals": solution.residuals + solution.model.intercept_}


@mistake("first_fit", hint="Your residuals have the wrong sign. What is taken from what?")
def predicted_minus_observed():
    return {"residuals": -solution.residuals}


@mistake("first_fit", hint="Your residuals have lost their signs. Can a line miss on either side?")
def absolute_residuals():
    return {"residuals": solution.residuals.abs()}


@mistake("first_fit", hint=NEVER_FITTED)
def never_fitted():
    return {"model": LinearRegression()}


@mistake("first_fit", hint=OTHER_FEATURES, id="other_features")
def with_insulation():
    return {"model": solution.better_model}


@mistake("first_fit", hint="Your model predicts the temperature. Which column is the target?")
def target_for_feature():
    return {"model": LinearRegression().fit(solution.house[["gas"]], solution.house["temperature"])}


@mistake(
    "first_fit",
    hint="Your line misses the point of means. Is it fitted to all the weeks, with an intercept?",
)
def some_weeks():
    weeks = solution.house[::2]
    return {"model": LinearRegression().fit(weeks[["temperature"]], weeks["gas"])}


@mistake(
    "first_fit", hint="A column minus a flat array is a square table. Print the shape of each side."
)
def every_pair():
    return {"residuals": np.subtract.outer(*[solution.house["gas"].to_numpy()] * 2)}


@mistake("first_fit", hint="These are the predictions. What are they taken from?")
def only_predictions():
    return {"residuals": solution.house["gas"] - solution.residuals}


@mistake(
    "residual_points",
    hint="These are not residuals. What was to go up the side?",
    id="not_residuals",
)
def plots_the_gas():
    plt.scatter(solution.house["temperature"], solution.house["gas"])


@mistake("residual_points", hint=JOINED, id="joined_points")
def joined_residuals():
    plt.plot(solution.house["temperature"], solution.residuals)


@mistake(
    "residual_points",
    hint="Some weeks are missing, or drawn twice. Does each belong to exactly one of your groups?",
)
def weeks_missing():
    plt.scatter(solution.house["temperature"][:26], solution.residuals[:26])


@mistake(
    "residual_points",
    hint="Your axes have changed places. What was to go up the side?",
    id="swapped_axes",
)
def residuals_across():
    plt.scatter(solution.residuals, solution.house["temperature"])


@mistake("residual_points", hint="These are not the weeks' temperatures. What was to go across?")
def not_temperatures():
    plt.scatter(solution.house["gas"], solution.residuals)


@mistake("second_fit", hint="You give the change in gas. Is a saving above or below 0?")
def negative_saving():
    return {"saving": -solution.saving}


@mistake("second_fit", hint="The weeks after were colder. Do you compare at the same temperature?")
def difference_of_means():
    before, after = solution.house.groupby("insulated")["gas"].mean()
    return {"saving": before - after}


@mistake("second_fit", hint=OTHER_FEATURES, id="other_features")
def insulation_alone():
    house = solution.house
    model = LinearRegression().fit(house[["insulated"]], house["gas"])
    return {"better_model": model, "saving": -model.coef_[0]}


@mistake("second_fit", hint=NEVER_FITTED, id="never_fitted")
def better_never_fitted():
    return {"better_model": LinearRegression()}


@mistake(
    "second_fit", hint="You read another of the model's numbers. Which one belongs to insulated?"
)
def other_coefficient():
    return {"saving": -solution.better_model.coef_[0]}


@mistake("second_fit", hint="Your saving is far too large. In which unit is it asked for?")
def other_unit():
    return {"saving": 1000 * solution.saving}
