"""Wrong answers. One for several variables returns only those that it changes."""

import matplotlib.pyplot as plt
import numpy as np
import solution
from sklearn.linear_model import LinearRegression

from gradeline import mistake

NO_LABELS = "A reader cannot tell what your plot shows. What is on each axis, and in which unit?"


def labelled():
    plt.xlabel("Across")
    plt.ylabel("Up")


def beyond(fence):
    return {"upper_fence": fence, "downpours": solution.wet[solution.wet["precipitation"] > fence]}


@mistake("wet_days", hint="Your table still has every day. Is a day with 0 mm wet?")
def keeps_dry_days():
    return {"wet": solution.weather, "wet_share": 1.0}


@mistake("wet_days", hint="You give a percentage. What range was asked for?")
def percent():
    return {"wet_share": 100 * solution.wet_share}


@mistake("wet_days", hint="That is the share of the other days. Which ones did you count?")
def dry_share():
    return {"wet_share": 1 - solution.wet_share}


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


@mistake("typical_day", hint="Dry days pull both of your numbers down. Which table did you use?")
def typical_of_all_days():
    rain = solution.weather["precipitation"]
    return {"mean_rain": rain.mean(), "median_rain": rain.median()}


@mistake("shape", hint="A few large values raise the mean. Compare it with your median.")
def most_above_the_mean():
    return "b"


@mistake("shape", hint="A tail is the thin end, where the values are rare. On which side is it?")
def tail_on_the_left():
    return "d"


@mistake("outliers", hint="The dry days drag your quartiles down. Which table was asked for?")
def fence_of_all_days():
    q1, q3 = solution.weather["precipitation"].quantile([0.25, 0.75])
    return beyond(q3 + 1.5 * (q3 - q1))


@mistake("outliers", hint="Your fence starts from the middle. Where does the formula start?")
def fence_from_the_median():
    return beyond(solution.median_rain + 1.5 * (solution.q3 - solution.q1))


@mistake("outliers", hint="You kept the ordinary days. On which side of the fence are outliers?")
def inside_the_fence():
    return {"downpours": solution.wet[solution.wet["precipitation"] <= solution.upper_fence]}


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


@mistake("pulls", hint="Your values include the dry days. Which table was asked for?")
def pulls_of_all_days():
    rain, fence = solution.weather["precipitation"].to_numpy(), solution.upper_fence
    kept = rain[rain <= fence]
    return {
        "mean_pull": rain.mean() - kept.mean(),
        "median_pull": np.median(rain) - np.median(kept),
    }


@mistake("outlier_plan", hint="A fence says that a value is unusual. Can it say that it is wrong?")
def calls_them_errors():
    return "a"


@mistake("outlier_plan", hint="Add up the rain in these rows, and compare it with the total.")
def calls_them_small():
    return "d"


@mistake("correlations", hint="These come from the wet days alone. Which days were asked for?")
def correlations_of_wet_days():
    return solution.wet[solution.features].corrwith(solution.wet["precipitation"])


@mistake("correlations", hint="All of yours are positive. What does a correlation's sign tell you?")
def without_signs():
    return solution.correlations.abs()


@mistake("monthly_rain", hint="Your bars add up four years of rain. Which summary was asked for?")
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


@mistake("first_fit", hint="Your residuals have the wrong sign. What is taken from what?")
def predicted_minus_observed():
    return {"residuals": -solution.residuals}


@mistake("first_fit", hint="Your residuals have lost their signs. Can a line miss on either side?")
def absolute_residuals():
    return {"residuals": solution.residuals.abs()}


@mistake(
    "residual_points",
    hint="These are not residuals. What was to go up the side?",
    id="not_residuals",
)
def plots_the_gas():
    plt.scatter(solution.house["temperature"], solution.house["gas"])


@mistake("second_fit", hint="You give the change in gas. Is a saving above or below 0?")
def negative_saving():
    return {"saving": -solution.saving}


@mistake("second_fit", hint="The weeks after were colder. Do you compare at the same temperature?")
def difference_of_means():
    before, after = solution.house.groupby("insulated")["gas"].mean()
    return {"saving": before - after}


@mistake("second_fit", hint="Your model does not know the temperature. Which features were named?")
def insulation_alone():
    house = solution.house
    model = LinearRegression().fit(house[["insulated"]], house["gas"])
    return {"better_model": model, "saving": -model.coef_[0]}
