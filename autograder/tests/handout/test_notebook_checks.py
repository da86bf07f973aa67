"""The handout's notebook in a real kernel, with the real otter-grader."""

import json
import shutil
import subprocess
import sys

import nbformat
import pytest
from front_ends import Colab, Lab, LabThatCannotSave, NoIds, VSCode
from handout_desk import unzipped
from rain_course import SCALE, write_source

from gradeline.core.archive import gather, list_path
from gradeline.core.handout_prose import ANSWER_PROMPT
from gradeline.course.assignment import load_assignment
from gradeline.handout.folder import write_handout

NAME = "linear_regression.ipynb"
PREDICT = "def predict(x, m, b):\n    "
RIGHT = PREDICT + "return m * x + b"
# Notebooks that students already work in hold these lines, and must run in a rebuilt handout.
AS_FIRST_RELEASED = """
import otter
from _checks.gradeline.checks.notebook import with_guided_export
grader = with_guided_export(otter.Notebook())"""
WAIT_LESS_FOR_A_SAVE = "import _checks; _checks.gradeline.checks.front_end._SAVE_SECONDS /= 10"


@pytest.fixture(scope="module")
def grade_as_it_stands(grader):
    """Each front end takes the notebook through the same states, so each is graded once."""
    results = {}

    def grade(student):
        state = tuple(cell.source for cell in student.notebook.cells)
        if state not in results:
            results[state] = grader.grade({NAME: student.as_file().encode()})
        return results[state]

    return grade


@pytest.mark.parametrize("front_end", [Lab, LabThatCannotSave, VSCode, NoIds, Colab])
def test_every_verdict_is_that_of_grading_the_notebook_as_it_stands(
    front_end, handout, grade_as_it_stands
):
    with front_end(handout / NAME) as student:

        def check(name="predict"):
            said = student.run(f'grader.check("{name}")')
            graded = grade_as_it_stands(student)
            (exercise,) = (e for e in graded.exercises if e.id == name)
            public = [case for case in exercise.cases if not case.hidden]
            passed = sum(case.passed for case in public)
            assert said.startswith(f"{name}: passed!") == (passed == len(public))
            assert "not started" in said or f"{passed} of {len(public)} public tests" in said
            assert all(case.mistake.hint in said for case in public if case.mistake)
            return said

        student.run("start_grader")
        if front_end is LabThatCannotSave:
            student.silently(WAIT_LESS_FOR_A_SAVE)
        assert "not started" in check()
        answer = student.cell("def predict")
        for body, expected in [
            ("return m * area + b", "reads area from outside"),
            ("return m * x + b", "passed!"),
            ("print(m * x + b)", "not right yet\nHint: Your function returns nothing."),
            ("return m * x + b", "passed!"),
            ("return m * x + (b", "Python cannot read this code"),
            ("pass", "not started"),
            ("return m * x", "passes through zero"),
        ]:
            student.run(answer, PREDICT + body)
            assert expected in check()
        cost = "def cost(x, y, m, b): return np.mean((predict(x, m, b) - y) ** 2)"
        student.run("def cost", cost)
        assert "on top of our version of predict" in check("cost")

        student.run(own := student.add(answer, "SCALE = 2"))
        student.run(answer, RIGHT + " * SCALE")
        assert "not right yet" in check()
        student.save()
        student.run(own, "SCALE = 1")
        assert "passed!" in check()
        student.delete(own)
        assert "SCALE" in check()

        student.run(answer, RIGHT)
        student.run(second := student.add(answer, PREDICT + "return 0 * x"))
        assert "not right yet" in check()
        student.delete(second)
        assert "passed!" in check()

        answer.source = PREDICT + "return x"  # and never run
        student.save()
        assert "not right yet" in check()


def test_an_untouched_notebook_runs_to_its_end_and_a_filled_one_exports_full_marks(
    handout, fill_notebook, grader
):
    blank = (handout / NAME).read_bytes()
    with Lab(handout / NAME) as student:
        outputs = student.run_all()
        assert outputs["grader.check_all()"].count("not started") == 10
        assert "predict: not started" in outputs["grader.export()"]

        student.run("def predict", PREDICT + "print('<b>$', type(x))")
        student.run(check := student.cell('grader.check("predict")'))
        assert "&lt;b&gt;$ &lt;class" in check.outputs[-1].data["text/html"]
        assert "predict: not right yet\n      Hint: Your" in student.run("grader.export()")
        assert "The exercises are predict, cost" in student.run(check, 'grader.check("perdict")')
        unchanged = """
state, names = np.random.get_state()[1].copy(), set(globals())
passed = grader.check("split_and_fit").passed_all
print(passed, (state == np.random.get_state()[1]).all(), sorted(set(globals()) - names))"""
        assert student.run(check, unchanged) == "False True ['names', 'passed', 'state']\n"

        student.path = (handout / NAME).rename(handout / "my homework (1).ipynb")
        student.path.write_bytes(blank)
        fill_notebook(student.path)
        student.notebook = nbformat.read(student.path, 4)
        (handout / NAME).write_bytes(blank)
        (handout / "helpers.py").write_text(RIGHT)
        student.run("def predict", f"import helpers\n{PREDICT}return helpers.predict(x, m, b)")
        student.cell("**Your answer**").source += " Typed last."
        assert student.run("grader.check_all()").count("passed!") == 9
        said = student.run("grader.export()")
    assert said.startswith("The zip holds my homework (1).ipynb, helpers.py.\nIt passes every")
    (export,) = handout.glob("my homework*.zip")
    assert "__zip_filename__" in unzipped(export.read_bytes())
    result = grader.grade(gather(list_path(export)))
    assert (result.score, result.status) == (95, "pending")
    assert result.exercises[-1].answer.endswith("Typed last.")


def test_an_export_that_cannot_save_says_so_and_packs_what_has_run(tmp_path):
    """From the Colab zip, beside a module that the student has already worked in."""
    write_handout(load_assignment(write_source(tmp_path)), tmp_path / "handout")
    (work := tmp_path / "work" / "kit").mkdir(parents=True)
    (work / "maths.py").write_text(SCALE)
    for name in ("rain_colab.zip", "rain.ipynb"):
        shutil.copy(tmp_path / "handout" / name, work.parent)
    with NoIds(work.parent / "rain.ipynb") as student:
        student.run("start_grader")
        assert "passed!" in student.run('grader.check("scale")')
        why = student.cell(ANSWER_PROMPT)
        why.source = why.source.replace(ANSWER_PROMPT, "Because.")
        assert "save the notebook, and check again" in student.run('grader.check("why")')
        student.save()
        assert "written; staff mark it" in student.run('grader.check("why")')
        student.run(student.add(why, "mine = 'never saved'"))
        shutil.copy(tmp_path / "handout" / "rain.ipynb", work.parent / "blank.ipynb")
        said = student.run("grader.export()")
        assert said.startswith("WARNING: rain.ipynb was last saved at")
        assert "It differs from the cells that you have run since" in said
        for path in work.parent.glob("*.ipynb"):
            path.unlink()
        assert "cannot read text cells here" in student.run('grader.check("why")')
    (export,) = work.parent.glob("rain_2*.zip")
    files = unzipped(export.read_bytes())
    assert files["kit/maths.py"] == SCALE.encode()
    assert b"never saved" in files["rain.ipynb"]
    nbformat.validate(json.loads(files["rain.ipynb"]))


def test_on_colab_the_notebook_and_one_zip_are_enough(built_small_handout, small_source, tmp_path):
    for name in ("small_colab.zip", "small.ipynb"):
        shutil.copy(built_small_handout / name, tmp_path)
    with Colab(tmp_path / "small.ipynb") as student:
        student.run(set_up := student.cell("start_grader"))
        student.run(set_up, AS_FIRST_RELEASED)
        student.add(student.notebook.cells[-1], (small_source / "solution.py").read_text())
        assert student.run("grader.check_all()").count("passed!") == 4
        assert "Hand in the notebook itself" in student.run("grader.export()")
        assert student.run(set_up, "print(grader.interpreter.name)") == "COLAB\n"


PLAIN_NAMESPACE = """
import random, numpy as np, _checks
def predict(x, m, b): return m * x
def cost(x, y, m, b): return np.mean((predict(x, m, b) - y) ** 2)
def mae(y_true, y_pred): raise NotImplementedError
grader, state = _checks.start(), random.getstate()
assert "passes through zero" in grader.check("predict").summary()
assert grader.check("cost").passed_all
assert "not started" in grader.check("mae").summary()
assert "mae is not defined" in grader.check("mae", {"np": np}).summary()
assert predict(1, 2, 3) == 2 and random.getstate() == state
"""


def test_a_plain_namespace_is_checked(handout):
    subprocess.run([sys.executable, "-c", PLAIN_NAMESPACE], cwd=handout, check=True)
