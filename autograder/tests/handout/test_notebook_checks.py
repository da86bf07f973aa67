"""The handout's notebook in a real kernel, with the real otter-grader."""

import random
import shutil

import nbformat
import numpy as np
from nbclient import NotebookClient

from gradeline.core.archive import gather, list_path

NAME = "linear_regression.ipynb"


def run_all(path, before=(), after=()):
    """The output of each cell, by its source. Raises if a cell does."""
    notebook = nbformat.read(path, 4)
    first, last = ([nbformat.v4.new_code_cell(code) for code in c] for c in (before, after))
    notebook.cells = [*first, *notebook.cells, *last]
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": path.parent}}).execute()
    return {
        cell.source: "".join(
            output.get("text") or output.data.get("text/html") or output.data["text/plain"]
            for output in cell.outputs
        )
        for cell in notebook.cells
        if cell.cell_type == "code"
    }


def test_a_filled_and_renamed_notebook_exports_full_marks(handout, fill_notebook, grader):
    path = (handout / NAME).rename(handout / "my homework (1).ipynb")
    fill_notebook(path)
    nbformat.write(nbformat.v4.new_notebook(), handout / "Untitled.ipynb")
    outputs = run_all(path)
    assert "passed!" in outputs['grader.check("cost")']
    assert "Hidden tests decide the other 7.5" in outputs['grader.check("cost")']
    assert outputs["grader.check_all()"].count("All test cases passed") == 10
    assert "37.9 of 37.9 points" in outputs["grader.export()"]
    (export,) = handout.glob("my homework*.zip")
    result = grader.grade(gather(list_path(export)))
    assert (result.score, result.status, result.notes) == (95, "pending", ())


def test_an_untouched_notebook_runs_to_its_end_and_then_gives_hints(handout):
    wrong = "def predict(x, m, b):\n    print('<b>', type(x))\n    return m * x"
    unchanged = """
state, names = np.random.get_state()[1].copy(), set(globals())
grader.check("split_and_fit")
print((state == np.random.get_state()[1]).all(), set(globals()) - names)"""
    hint, charged_once = (f'grader.check("{name}") ' for name in ("predict", "cost"))
    cost = "def cost(x, y, m, b): return np.mean((predict(x, m, b) - y) ** 2)"
    outputs = run_all(handout / NAME, after=[wrong, hint, cost, charged_once, unchanged])
    assert outputs["grader.check_all()"].count("not started") == 10
    assert "save the notebook and run this cell again" in outputs["grader.export()"]
    assert "Hint: Your line always passes through zero." in outputs[hint]
    assert "<b>" not in outputs[hint]
    assert "<b> <class 'numpy.ndarray'>" in outputs[hint].replace("\u2060", "")
    assert "on top of our version of predict" in outputs[charged_once]
    assert "passed!" in outputs[charged_once]
    assert outputs[unchanged].startswith("True ")
    assert set(eval(outputs[unchanged][5:])) == {"state", "names"}


def test_on_colab_the_notebook_and_one_zip_are_enough(built_handout, tmp_path, fill_notebook):
    for name in (NAME, "linear_regression_colab.zip"):
        shutil.copy(built_handout / name, tmp_path)
    fill_notebook(tmp_path / NAME)
    like_colab = [
        "type(get_ipython()).__str__ = lambda _: '<google.colab._shell.Shell>'",
        f"import os; os.remove({NAME!r})",
    ]
    outputs = run_all(tmp_path / NAME, like_colab, ["print(grader.interpreter.name)"])
    assert outputs["print(grader.interpreter.name)"] == "COLAB\n"
    assert outputs["grader.check_all()"].count("All test cases passed") == 10
    assert "Hand in the notebook itself" in outputs["grader.export()"]


def test_otter_checks_a_plain_namespace(handout, monkeypatch):
    import otter

    monkeypatch.chdir(handout)
    env = {"np": np}
    exec("def predict(x, m, b): return m * x", env)
    exec("def cost(x, y, m, b): return np.mean((predict(x, m, b) - y) ** 2)", env)
    exec("def mae(y_true, y_pred): raise NotImplementedError", env)
    grader, state = otter.Notebook(), random.getstate()
    assert "passes through zero" in grader.check("predict", env).summary()
    assert grader.check("cost", env).passed_all
    assert "not started" in grader.check("mae", env).summary()
    assert "mse is not defined" in grader.check("mse", env).summary()
    assert env["predict"](1, 2, 3) == 2
    assert random.getstate() == state
