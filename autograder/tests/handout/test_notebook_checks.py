"""The handout's notebook in a real kernel, with the real otter-grader."""

import os
import random
import shutil
from contextlib import contextmanager

import nbformat
import numpy as np
import pytest
from borrowed_grader import borrowed_grader
from handout_desk import edit, unzipped
from nbclient import NotebookClient
from rain_course import SCALE, write_source

from gradeline.core.archive import gather, list_path
from gradeline.core.handout_prose import ANSWER_PROMPT
from gradeline.course.assignment import load_assignment
from gradeline.handout.folder import write_handout

NAME = "linear_regression.ipynb"
# Notebooks that students already work in hold this line, and must run in a rebuilt handout.
AS_FIRST_RELEASED = "from _checks.gradeline.checks.notebook import with_guided_export"


@contextmanager
def kernel_in(folder):
    """Gives a function that runs cells, and returns each one's output. It raises if a cell does."""
    notebook = nbformat.v4.new_notebook()
    place = {"metadata": {"path": folder}}
    client = NotebookClient(notebook, timeout=120, resources=place, shutdown_kernel="immediate")

    def run(*sources):
        outputs = {}
        for source in sources:
            notebook.cells = [cell := nbformat.v4.new_code_cell(source)]
            client.execute_cell(cell, 0)
            outputs[source] = "".join(
                output.get("text") or output.data.get("text/html") or output.data["text/plain"]
                for output in cell.outputs
            )
        return outputs

    client.reset_execution_trackers()
    with client.setup_kernel(env=os.environ | {"OPENBLAS_NUM_THREADS": "1"}):
        yield run


def code_of(path):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


@pytest.fixture(scope="module")
def folder(built_handout, tmp_path_factory):
    return shutil.copytree(built_handout, tmp_path_factory.mktemp("jupyter") / "my work")


@pytest.fixture(scope="module")
def run(folder):
    """One sitting of a student's, which two tests share."""
    with kernel_in(folder) as run:
        yield run


@pytest.fixture(scope="module")
def untouched(folder, run):
    """The outputs of the notebook as it is handed out."""
    return run(*code_of(folder / NAME))


def test_an_untouched_notebook_runs_to_its_end_and_then_gives_hints(untouched, run):
    wrong = "def predict(x, m, b):\n    print('<b>', type(x))\n    return m * x"
    unchanged = """
state, names = np.random.get_state()[1].copy(), set(globals())
grader.check("split_and_fit")
print((state == np.random.get_state()[1]).all(), set(globals()) - names)"""
    hint, charged_once = (f'grader.check("{name}") ' for name in ("predict", "cost"))
    cost = "def cost(x, y, m, b): return np.mean((predict(x, m, b) - y) ** 2)"
    outputs = untouched | run(wrong, hint, cost, charged_once, unchanged)
    assert outputs["grader.check_all()"].count("not started") == 10
    assert "save the notebook and run this cell again" in outputs["grader.export()"]
    assert "Hint: Your line always passes through zero." in outputs[hint]
    assert "<b>" not in outputs[hint]
    assert "<b> <class 'numpy.ndarray'>" in outputs[hint].replace("\u2060", "")
    assert "on top of our version of predict" in outputs[charged_once]
    assert "passed!" in outputs[charged_once]
    assert outputs[unchanged].startswith("True ")
    assert set(eval(outputs[unchanged][5:])) == {"state", "names"}


@pytest.mark.usefixtures("untouched")
def test_a_filled_and_renamed_notebook_exports_full_marks(
    folder, run, fill_notebook, first_assignment
):
    path = (folder / NAME).rename(folder / "my homework (1).ipynb")
    fill_notebook(path)
    nbformat.write(nbformat.v4.new_notebook(), folder / "Untitled.ipynb")
    # check_all() runs each of the other checks.
    outputs = run(*(c for c in code_of(path) if not c.startswith("grader.check(") or "cost" in c))
    assert "passed!" in outputs['grader.check("cost")']
    assert "Hidden tests decide the other 7.5" in outputs['grader.check("cost")']
    assert outputs["grader.check_all()"].count("All test cases passed") == 10
    assert "37.9 of 37.9 points" in outputs["grader.export()"]
    (export,) = folder.glob("my homework*.zip")
    with borrowed_grader(first_assignment) as grader:
        result = grader.grade(gather(list_path(export)))
    assert (result.score, result.status, result.notes) == (95, "pending", ())


def test_on_colab_the_notebook_and_one_zip_are_enough(built_small_handout, small_source, tmp_path):
    shutil.copy(built_small_handout / "small_colab.zip", tmp_path)
    set_up = code_of(built_small_handout / "small.ipynb")[0]
    answers = (small_source / "solution.py").read_text()
    with kernel_in(tmp_path) as run:
        run("type(get_ipython()).__str__ = lambda _: '<google.colab._shell.Shell>'", set_up)
        outputs = run(answers, "grader.check_all()", "grader.export()")
        assert [*run("print(grader.interpreter.name)").values()] == ["COLAB\n"]
    assert outputs["grader.check_all()"].count("All test cases passed") == 4
    assert AS_FIRST_RELEASED in set_up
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


def test_a_module_and_a_text_cell_are_checked_and_exported(tmp_path):
    """From the Colab zip, beside a module that the student has already worked in."""
    write_handout(load_assignment(write_source(tmp_path)), tmp_path / "handout")
    (work := tmp_path / "work" / "kit").mkdir(parents=True)
    (work / "maths.py").write_text(SCALE)
    shutil.copy(tmp_path / "handout" / "rain_colab.zip", work.parent)
    check = 'grader.check("why")'
    with kernel_in(work.parent) as run:
        outputs = run(*code_of(tmp_path / "handout" / "rain.ipynb"))
        assert "passed!" in outputs['grader.check("scale")']
        assert "cannot read text cells here" in outputs[check]
        shutil.copy(tmp_path / "handout" / "rain.ipynb", work.parent)
        assert "not started in rain.ipynb" in run(check)[check]
        edit(work.parent / "rain.ipynb", ANSWER_PROMPT, "Because.")
        assert "passed!" in run(check, "grader.export()")[check]
    (export,) = work.parent.glob("rain_2*.zip")
    assert unzipped(export.read_bytes())["kit/maths.py"] == SCALE.encode()
