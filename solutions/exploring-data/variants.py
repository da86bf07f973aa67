"""Right answers that differ from the solution. Each must keep full marks."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import solution
from sklearn.linear_model import LinearRegression

from gradeline import variant


@variant("wet_days")
def renumbered():
    days = solution.weather
    return {
        "wet": days.query("precipitation != 0").reset_index(drop=True),
        "wet_share": days["precipitation"].gt(0).mean(),
    }


@variant("rain_histogram")
def with_pandas():
    axes = solution.wet["precipitation"].plot.hist(bins=solution.bins, rwidth=0.8)
    axes.set_xlabel("mm")


@variant("rain_histogram")
def counted_first():
    counts, edges = np.histogram(solution.wet["precipitation"], solution.bins)
    _, axes = plt.subplots()
    axes.bar(edges[:-1], counts, width=2, align="edge")
    axes.set(xlabel="mm", ylabel="Days", yscale="log")


@variant("shape")
def in_capitals():
    return "C"


@variant("outliers")
def wettest_first():
    return {"downpours": solution.downpours.sort_values("precipitation", ascending=False)}


@variant("pull")
def with_a_loop(values, limit, summary):
    kept = np.array([value for value in values if not value > limit])
    return float(summary(values) - summary(kept))


@variant("correlations")
def from_the_matrix():
    matrix = solution.weather.corr(numeric_only=True)
    return matrix["precipitation"].drop("precipitation").sort_values()


@variant("monthly_rain")
def with_month_names():
    days = solution.weather
    means = days.groupby(days["date"].dt.strftime("%b"), sort=False)["precipitation"].mean()
    plt.bar(means.index, means)
    plt.gca().set(xlabel="Month", ylabel="mm")


@variant("month_facts")
def in_another_order():
    return ("d", "a")


@variant("gas_scatter")
def markers_without_a_line():
    plt.plot("temperature", "gas", "o", data=solution.house)
    plt.gca().set(xlabel="°C", ylabel="Gas")


@variant("first_fit")
def on_arrays():
    x, y = solution.house[["temperature"]].to_numpy(), solution.house["gas"].to_numpy()
    model = LinearRegression().fit(x, y)
    return {"model": model, "residuals": y - model.predict(x)}


@variant("residual_points")
def in_two_panels():
    _, panels = plt.subplots(1, 2, sharey=True)
    weeks = solution.house.assign(residual=solution.residuals)
    for axes, (_, part) in zip(panels, weeks.groupby("insulated"), strict=True):
        part.plot.scatter("temperature", "residual", ax=axes)


@variant("second_fit")
def from_two_predictions():
    weeks = pd.DataFrame({"temperature": [5, 5], "insulated": [0, 1]})
    before, after = solution.better_model.predict(weeks)
    return {"saving": before - after}
