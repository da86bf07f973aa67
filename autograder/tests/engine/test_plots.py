"""Plots, as students draw them: what tests read, and what staff see."""

import base64
import io
from importlib.util import find_spec

import pytest
from crop_answers import cells, lost, notebook, script
from handing_in import feedback, notebook_bytes, part
from own_assignments import grading, points, write_assignment
from PIL import Image

from gradeline.judge.pictures import MAX_PICTURE_BYTES
from gradeline.protocol.messages import MAX_PICTURE_SIDE

LABELS = '\nplt.xlabel("rain")\nplt.ylabel("crop")'
SCATTER = "plt.scatter(train.rain, train.crop)" + LABELS
SEABORN = "import seaborn as sns\n"
SCATTERS = {
    "shown": SCATTER + "\nplt.show()",
    "closed": SCATTER + '\nplt.savefig("a.png")\nplt.close()',
    "cleared": SCATTER + '\nplt.savefig("a.png")\nplt.clf()',
    "markers": 'plt.plot(train.rain, train.crop, "o")' + LABELS,
    "sorted": 'plt.figure()\ntrain.sort_values("crop").plot(x="rain", y="crop", kind="scatter")',
    "coloured": 'train.plot.scatter("rain", "crop", c="sun")',
    "in groups": "for _, g in train.groupby(train.sun > 7):\n  plt.scatter(g.rain, g.crop)"
    + LABELS,
    "by a helper": f"def draw():\n  {SCATTER.replace(chr(10), ';')}; plt.show()\ndraw()",
    "after a try": "plt.plot([1, 2])\nplt.show()\n" + SCATTER,
    "in a new cell": ["...", "x = 1", SCATTER],
    "over several cells": [
        "_, ax = plt.subplots()",
        "ax.scatter(train.rain, train.crop)",
        'ax.set(xlabel="rain", ylabel="crop")',
    ],
    "with scratch work below": [SCATTER, "plt.plot([1, 2])"],
    "without pyplot": "ax = plt.Figure().subplots()\nax.scatter(train.rain, train.crop)\n"
    'ax.set(xlabel="rain", ylabel="crop")',
    "scatterplot": SEABORN + 'sns.scatterplot(train, x="rain", y="crop", hue="sun")',
    "regplot": SEABORN + 'sns.regplot(train, x="rain", y="crop")',
    "relplot": SEABORN + 'sns.relplot(train, x="rain", y="crop", col=train.sun > 7)',
    "jointplot": SEABORN + 'sns.jointplot(train, x="rain", y="crop")',
}
HISTOGRAMS = {
    "pandas": "farms.crop.plot.hist(bins=5)",
    "narrow bars": "plt.hist(farms.crop, 5, rwidth=0.8)",
    "on its side": 'plt.hist(farms.crop, 5, orientation="horizontal")',
    "outline": 'plt.hist(farms.crop, 5, histtype="step")',
    "filled outline": 'plt.hist(farms.crop, 5, histtype="stepfilled")',
    "stairs": "plt.stairs(*np.histogram(farms.crop, 5))",
    "histplot": SEABORN + "sns.histplot(farms.crop, bins=5, kde=True)",
    "displot": SEABORN + 'sns.displot(farms, x="crop", bins=5)',
}


def drawings(named):
    needs = pytest.mark.skipif(not find_spec("seaborn"), reason="seaborn is not installed")
    return [pytest.param(c, id=n, marks=[needs] * (SEABORN in c)) for n, c in named.items()]


@pytest.mark.parametrize("code", drawings(SCATTERS))
def test_any_right_scatter_plot_is_right(grade_crops, code):
    result = grade_crops(notebook(scatter=code))
    assert lost(result) == {}
    assert part(result, "scatter_look").figures


@pytest.mark.parametrize("code", drawings(HISTOGRAMS))
def test_any_right_histogram_is_right(grade_crops, code):
    assert lost(grade_crops(script("", histogram=code))) == {}


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (SCATTER.replace("train.rain, train.crop", "train.crop, train.rain"), "axes are swapped"),
        (SCATTER.replace("train.", "farms."), "wrong number of points"),
        (SCATTER.replace("scatter", "plot"), "wrong number of points"),
        (SCATTER.replace("train.crop", "train.crop[::-1]"), "other points"),
        (SCATTER.replace("train.crop", "train.crops"), "has no attribute 'crops'"),
        ("...", "not started"),
    ],
)
def test_a_wrong_plot_is_told_why(grade_crops, code, reason):
    result = grade_crops(notebook(scatter=code))
    assert lost(result).keys() == {"scatter"}
    assert reason in feedback(result, "scatter")


def test_a_deleted_label_costs_nothing(grade_crops):
    parts = [c.replace("# Plot:", "#") if isinstance(c, str) else c for c in cells()]
    assert lost(grade_crops({"crops.ipynb": notebook_bytes(parts)})) == {}


def test_of_two_runs_of_a_cell_the_later_counts(grade_crops):
    again = "# Plot: histogram\nplt.hist(farms.crop, bins=5)"
    assert lost(grade_crops(notebook(histogram=["plt.hist(farms.crop)", again]))) == {}


def test_a_plot_above_its_data_is_drawn_again(grade_crops):
    parts = [*cells(scatter=SCATTER.replace("train.", "rows.")), "rows = train"]
    assert lost(grade_crops({"crops.ipynb": notebook_bytes(parts)})) == {}


def test_staff_get_the_picture_and_notice_when_it_changes(grade_crops):
    def picture(**changes):
        return part(grade_crops(notebook(**changes)), "scatter_look")

    first = picture()
    assert first.points is None
    assert "train.plot.scatter" in first.code
    assert Image.open(io.BytesIO(base64.b64decode(*first.figures))).width > 400
    assert picture(causes='causes = "b"').answer == first.answer
    assert picture(split="train, test = farms[:9], farms[9:]").answer != first.answer
    assert picture(scatter="...").points == 0
    broken = picture(scatter="plt.scatter(train.rian, train.crop)")
    assert (broken.points, broken.figures) == (None, ())
    assert "rian" in broken.code


def test_pictures_are_bounded(grade_crops):
    noise = """
    for _ in range(5):
        plt.figure(figsize=(100, 100))
        plt.imshow(np.random.rand(300, 300, 3))
    """
    figures = part(grade_crops(notebook(scatter=noise)), "scatter_look").figures
    assert len(figures) == 4
    for file in map(base64.b64decode, figures):
        assert len(file) <= MAX_PICTURE_BYTES
        assert max(Image.open(io.BytesIO(file)).size) <= MAX_PICTURE_SIDE


def test_a_picture_that_cannot_be_drawn_still_waits_for_staff(grade_crops):
    result = grade_crops(notebook(scatter=SCATTER + '\nplt.title(r"$\\nothing$")'))
    assert lost(result) == {}
    assert part(result, "scatter_look").answer.startswith("No picture")


def test_what_a_test_reads_of_a_function_that_draws(tmp_path):
    solution = """
    import matplotlib.pyplot as plt, pandas as pd
    def draw(x, curve):
        figure, (left, middle, right) = plt.subplots(1, 3)
        left.plot(x, [curve(one) for one in x], label="curve")
        left.axhline(0)
        left.set(yscale="symlog", title="Left")
        left.legend()
        pd.Series({"north": 3, "south": -1}).plot.bar(ax=middle)
        figure.colorbar(right.imshow([[1, 2], [3, 4]]))
        figure.suptitle("All")
        plt.show()
    """
    tests = """
    @exercise("draw", points=1)
    def test_draw(student):
        plot = drawn_by(student.draw, [1, 2, 3], lambda x: x * x)
        left, middle, right = plot.panels
        assert (plot.title, left.title, left.yscale) == ("All", "Left", "symlog")
        assert plot.legend == ["curve"]
        assert_close(left.lines[0], [[1, 1], [2, 4], [3, 9]])
        assert_close(left.lines[1], [[0.9, 0], [3.1, 0]])
        assert dict(zip(middle.xticks, middle.bars)) == {"north": 3, "south": -1}
        assert_close(right.grid, [[1, 2], [3, 4]])
    """
    with grading(write_assignment(tmp_path, {"draw": "function"}, solution, tests)) as grade:
        assert points(grade(solution)) == {"draw": 1}
        assert "draws nothing" in feedback(grade("def draw(x, curve): print(x)"), "draw")
