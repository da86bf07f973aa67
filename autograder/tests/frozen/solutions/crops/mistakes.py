import matplotlib.pyplot as plt
import solution
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gradeline import mistake


@mistake("split", hint="Which rows are held out?")
def tests_on_all():
    return {"test": solution.farms}


@mistake("mean_crop", hint="Which rows were asked for?")
def of_all_rows():
    return solution.farms["crop"].mean()


@mistake("model", hint="Has the model seen the test rows?")
def fits_all_rows():
    farms = solution.farms
    return make_pipeline(StandardScaler(), Ridge()).fit(farms[solution.features], farms["crop"])


@mistake("scatter", hint="What does each axis show?")
def no_labels():
    plt.scatter(solution.train["rain"], solution.train["crop"])


@mistake("histogram", hint="How many bins were asked for?")
def ten_bins():
    plt.hist(solution.farms["crop"])


@mistake("causes", hint="Look at the other feature too.")
def only_rain():
    return "A"
