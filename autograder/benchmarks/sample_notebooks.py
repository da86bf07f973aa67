"""Works through the handout as a student does: fills it in, edits it, runs it and saves it."""

import base64
import io
import json
import random
import re
import textwrap
from functools import cache
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from sample_answers import EXERCISES

from gradeline.course.assignment import Assignment, kit, load_assignment
from gradeline.handout.build import build_handout

Cell = dict[str, Any]

_TODO = r"(def {}\(.*?) *# TODO[^\n]*\n *raise NotImplementedError"
_OWN_PLOTS = (
    'plt.figure(figsize=(8, 5))\nplt.hist(price, bins={number})\nplt.title("Prices")\nplt.show()',
    'houses.plot.scatter(x="year_built", y="sale_price", s={number})\nplt.show()\n'
    "houses.describe()",
    "fig, axes = plt.subplots(1, 2, figsize=(10, 4))\naxes[0].hist(area, bins={number})\n"
    "axes[1].scatter(area, np.log(price), s=4)\nplt.tight_layout()\nplt.show()",
)
_SEABORN_PLOTS = (
    'sns.scatterplot(data=houses, x="living_area", y="sale_price", hue="garage_cars")',
    'sns.heatmap(houses.select_dtypes("number").corr(), cmap="coolwarm")',
    'sns.histplot(houses["sale_price"], kde=True)',
    'sns.boxplot(data=houses, x="bedrooms", y="sale_price")',
)
_OWN_TRAINING = """\
x = area / 1000
y = price / 1000
m, b, history = gradient_descent(x, y, {rate}, {steps})
print("m =", m, "b =", b, "cost =", history[-1])
plt.plot(history)
plt.xlabel("step")
plt.show()"""
COLAB_CELLS = (
    "!pip install otter-grader seaborn\n%matplotlib inline",
    'from google.colab import drive\ndrive.mount("/content/drive")',
    'houses = pd.read_csv("/content/drive/MyDrive/regression/ames.csv")\nhouses.head()',
)


@cache
def assignment() -> Assignment:
    return load_assignment(kit() / "solutions" / "linear-regression")


@cache
def _handout_notebook() -> bytes:
    """The notebook does not depend on the recording of the checks, which takes seconds to make."""
    spec = assignment().spec
    recording = {"public_points": {exercise.id: 0 for exercise in spec.exercises}}
    return build_handout(assignment(), recording)[f"{spec.stem}.ipynb"]


def blank_notebook() -> dict[str, Any]:
    notebook: dict[str, Any] = json.loads(_handout_notebook())
    for cell in notebook["cells"]:
        cell["source"] = "".join(cell["source"])
    return notebook


def code_cell(source: str) -> Cell:
    blank = {"cell_type": "code", "execution_count": None, "metadata": {}, "outputs": []}
    return blank | {"source": source}


def fill_in(text: str, answers: dict[str, str], explanation: str) -> str:
    """`text` is the script, or one cell."""
    for exercise, code in answers.items():
        body = textwrap.indent(code, "    ")
        text = re.sub(_TODO.format(exercise), rf"\g<1>{body}", text, count=1, flags=re.DOTALL)
    if text.startswith("**Your answer**"):
        return f"{text.splitlines()[0]}\n\n{explanation}"
    return text.replace('explanation = """\n\n"""', f'explanation = """\n{explanation}\n"""')


def strip_lesson(cells: list[Cell]) -> None:
    """Leaves the answers and their imports, so that no grader has anything else to run."""
    answer = re.compile(rf"^def ({'|'.join(EXERCISES)})\(|\A\*\*Your answer", re.MULTILINE)
    cells[:] = [cell for cell in cells if answer.search(cell["source"])]
    cells.insert(0, code_cell("import numpy as np"))


def _position(cells: list[Cell], text: str) -> int:
    return next(n for n, c in enumerate(cells) if c["cell_type"] == "code" and text in c["source"])


def edit_lesson(cells: list[Cell], rng: random.Random) -> None:
    """Changes the lesson's plots and training, and adds the student's own."""
    steps = rng.randrange(2_000, 10_001, 500)
    for old, new in {
        'color="gray", alpha=0.4': f'color="{rng.choice(["teal", "navy", "purple"])}", alpha=0.3',
        "(1, 3, 500)": f"(1, 10, 100, {steps})",
        "rate, 30)": f"rate, {rng.randrange(50, 200, 10)})",
        '"garage_cars"]': '"garage_cars", "lot_area"]',
    }.items():
        cell = cells[_position(cells, old)]
        cell["source"] = cell["source"].replace(old, new)
    own_plot = rng.choice(_OWN_PLOTS).format(number=rng.randrange(10, 60))
    seaborn = f"import seaborn as sns\n\nsns.set_theme()\n{rng.choice(_SEABORN_PLOTS)}\nplt.show()"
    training = _OWN_TRAINING.format(rate=rng.choice([0.01, 0.05, 0.1]), steps=steps)
    for after, source in [("read_csv", own_plot), ("read_csv", seaborn), ("step_count", training)]:
        cells.insert(_position(cells, after) + 1, code_cell(source))


def add_colab_clutter(cells: list[Cell]) -> None:
    cells[:0] = map(code_cell, COLAB_CELLS[:2])
    cells.insert(_position(cells, "read_csv") + 1, code_cell(COLAB_CELLS[2]))


def make_untidy(cells: list[Cell], rng: random.Random) -> None:
    """Clutter, cells out of order, dead ends, and about 5 MB of saved outputs."""
    add_colab_clutter(cells)
    cells.append(cells.pop(_position(cells, "def predict(")))
    log = [f"step {step}: cost {rng.uniform(3e3, 4e4)}\n" for step in range(50_000)]
    dead_ends = {
        "%%time\nm = b = 0\nfor step in range(50_000):\n"
        "    m, b = gradient_step(area / 1000, price / 1000, m, b, 0.01)\n"
        '    print(f"step {step}: cost", cost(area / 1000, price / 1000, m, b))': [_printed(log)],
        'for column in houses.select_dtypes("number"):\n'
        '    houses.plot.scatter(x=column, y="sale_price")\n    plt.show()': [_figure()] * 40,
        "mse = mse(price, predict(area, 100, 0))\nprint(mse)": [_printed(["3.2e9\n"])],
        'rate = float(input("learning rate? "))': [],
        "print(houses.head(": [],
    }
    for source, outputs in dead_ends.items():
        cells.append(code_cell(source) | {"outputs": outputs})


@cache
def drawing(file_format: str) -> bytes:
    """A scatter plot of the lesson's size."""
    figure = Figure(figsize=(7, 4))
    figure.add_subplot().scatter(*np.random.default_rng(0).normal(size=(2, 2930)), s=5, alpha=0.4)
    saved = io.BytesIO()
    undated = {"CreationDate": None} if file_format == "pdf" else None
    figure.savefig(saved, format=file_format, metadata=undated)
    return saved.getvalue()


@cache
def _figure() -> dict[str, Any]:
    picture = base64.b64encode(drawing("png")).decode()
    data = {"image/png": picture, "text/plain": ["<Figure size 700x400 with 1 Axes>"]}
    return {"output_type": "display_data", "data": data, "metadata": {}}


def _printed(lines: list[str]) -> dict[str, Any]:
    return {"output_type": "stream", "name": "stdout", "text": lines}


def run_all(cells: list[Cell], rng: random.Random) -> None:
    """Gives each cell outputs of the kind and size that running it would."""
    for count, cell in enumerate((c for c in cells if c["cell_type"] == "code"), start=1):
        cell["execution_count"] = count
        source = cell["source"]
        if cell["outputs"]:
            continue
        if lines := [f"{rng.uniform(1e2, 1e9)}\n" for _ in re.findall(r"print\(|\.check", source)]:
            cell["outputs"].append(_printed(lines))
        if "plt.show()" in source or "plot_houses(" in source:
            cell["outputs"].append(_figure())


def save(notebook: dict[str, Any]) -> bytes:
    """As Jupyter writes it."""
    cells = [
        {"id": f"added-{number}", **cell, "source": cell["source"].splitlines(keepends=True)}
        for number, cell in enumerate(notebook["cells"])
    ]
    return json.dumps(notebook | {"cells": cells}, indent=1, sort_keys=True).encode()
