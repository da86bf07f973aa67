"""What the lesson exploring-data, its choices and its hints say is true of its data."""

import json

import pytest
from borrowed_grader import lesson_grader

from gradeline.course.assignment import kit, load_assignment
from gradeline.judge.key import with_key
from gradeline.judge.suite import Suite


@pytest.fixture(scope="module")
def assignment():
    return load_assignment(kit() / "solutions" / "exploring-data")


@pytest.fixture(scope="module")
def lesson(assignment, tmp_path_factory):
    (data := tmp_path_factory.mktemp("lesson") / "data").mkdir()
    for name, path in assignment.data.items():
        (data / name).write_bytes(path.read_bytes())
    return with_key(Suite(assignment.folder, assignment.spec, data, None), lambda key: key.solution)


def test_the_rain(lesson):
    rain, storms = lesson.wet["precipitation"], lesson.downpours
    assert (len(lesson.weather), set(lesson.weather["date"].dt.year)) == (
        1461,
        {*range(2012, 2016)},
    )
    assert rain.max() < lesson.bins[-1]
    assert rain.skew() > 2
    assert (rain < lesson.mean_rain).mean() > 0.6
    assert lesson.mean_pull > 3 * lesson.median_pull > 0
    assert storms["precipitation"].sum() / rain.sum() > 0.3
    assert storms["date"].dt.year.nunique() == 4
    assert storms["month"].isin([10, 11, 12, 1, 2, 3]).mean() > 0.7


def test_the_month(lesson):
    assert lesson.correlations.abs().idxmin() == "month"
    means = lesson.weather.groupby("month")["precipitation"].mean()
    assert (means.idxmin(), means.idxmax()) == (7, 11)
    assert min(means[1], means[12]) > 5 * means[7]


def test_the_gas(lesson):
    house = lesson.house
    assert house["insulated"].tolist() == [0] * 26 + [1] * 30
    assert lesson.model.coef_[0] < 0
    assert ((lesson.residuals > 0) == (house["insulated"] == 0)).all()
    assert house.groupby("insulated")["temperature"].mean().idxmin() == 1
    numbers = [lesson.better_model.intercept_, *lesson.better_model.coef_]
    assert [round(number, 2) for number in numbers] == [6.55, -0.34, -1.57]


def test_one_slip_is_charged_once(assignment):
    ((name, solved),) = assignment.solved().items()
    for right, wrong in [('"] > 0]', '"] > 1]'), ('house["gas"] - model', 'house["gas"] + model')]:
        right, wrong = (json.dumps(text)[1:-1].encode() for text in (right, wrong))
        solved = solved.replace(right, wrong)
    result = lesson_grader("exploring-data").grade({name: solved})
    lost = {e.id for e in result.exercises if e.points not in (None, e.max_points)}
    assert lost == {"wet_days", "first_fit"}
