"""Figures are left out only where nothing can tell."""

import pytest

from gradeline.core.spec import Exercise, Spec
from gradeline.source.drawing import are_only_for_the_eye
from gradeline.source.parsing import Cell, parse_cell

pytestmark = pytest.mark.quick

EXERCISES = (Exercise("f", "", 1), Exercise("v", "", 1, "value"))


def is_left_out(code, exercises=EXERCISES):
    cell = Cell("a.py", None, f"import matplotlib.pyplot as plt\n{code}")
    return are_only_for_the_eye(parse_cell(cell), Spec("", "", exercises, ""))


@pytest.mark.parametrize(
    "code",
    [
        "plt.plot(fit(x), color=plt.cm.viridis(0.5)); plt.gca().set_title('a')",
        "def show(x):\n    plt.plot(x)\n    plt.show()",
        "plt.hist(x)\nv = fit(x).history",
        "figure, (left, right) = plt.subplots(1, 2)\nleft.plot(x)\nfigure.colorbar(x, ax=right)",
        "_, axes = plt.subplots(2, 2)\nfor ax, x in zip(axes.flat, xs):\n    ax.plot(x)",
    ],
)
def test_drawing_that_gives_nothing_back(code):
    assert is_left_out(code)
    assert not is_left_out(code, (*EXERCISES, Exercise("p", "", 1, "plot")))


@pytest.mark.parametrize(
    "code",
    [
        "counts, edges, _ = plt.hist(x)",
        "def f():\n    plt.plot(x)\n    return plt.gcf()",
        "g = lambda: plt.plot(x)",
        "LIMITS = plt.xlim()",
        "image = plt.imread('a.png')",
        "if plt.get_fignums(): x = 1",
        "with plt.xkcd(): x = 1",
        "print(plt.hist(x))",
        "plt.plot(record(plt.ylim()))",
        "_, ax = plt.subplots()\ntable.plot(ax=ax)",
        "_, ax = plt.subplots()\nfor bar in ax.patches:\n    n += 1",
        "_, ax = plt.subplots()\nfor line in ax.plot(x):\n    line.remove()",
        "store['figure'], ax = plt.subplots()",
        "_, v = plt.subplots()",
        "table.plot()\nplt.title('a')",
        "from seaborn import heatmap",
        "plt.rcParams['font.size'] = 9",
        "plt.boxplot(x, bootstrap=1000)",
        "plt.style.use('ggplot')",
        "plt.savefig('a.png')",
        "x = eval('plt.gca()')",
        "import helpers\nx = helpers.plt.gca()",
        "from helpers import plt as other",
    ],
)
def test_drawing_that_an_answer_may_depend_on(code):
    assert not is_left_out(code)
