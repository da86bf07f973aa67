"""Variables, choices and plots in a handout, in `verify`, in the gradebook and on Gradescope."""

import csv
import io
import json
import shutil
import zipfile

import pytest
from borrowed_grader import borrowed_grader
from click.testing import CliRunner
from crop_answers import CROPS, SOURCE, WRONG_SEED, cells, notebook

from gradeline.checks.checker import check_notebook
from gradeline.checks.local import Handout
from gradeline.cli import main
from gradeline.core.errors import UserError
from gradeline.course.assignment import load_assignment
from gradeline.gradescope import container
from gradeline.gradescope.bundle import make_bundle
from gradeline.handout.build import build_handout
from gradeline.protocol.guards import NO_GUARDS
from gradeline.verify import proof


def changed(tmp_path, file, old, new):
    folder = shutil.copytree(CROPS, tmp_path / "solutions" / "crops")
    text = (folder / file).read_text()
    assert old in text
    (folder / file).write_text(text.replace(old, new))
    return folder


@pytest.fixture(scope="module")
def handout(crops):
    return build_handout(crops)


def test_verify_proves_each_kind(crops, monkeypatch):
    monkeypatch.setattr(proof, "Grader", borrowed_grader)
    assert proof.verify_assignment(crops, seeds=2, jobs=1) == proof.Proof(6, 2, ())


def test_verify_names_a_value_that_differs_from_run_to_run(tmp_path, monkeypatch):
    monkeypatch.setattr(proof, "Grader", borrowed_grader)
    timed = "import time; mean_crop = time.time_ns()"
    folder = changed(tmp_path, "solution.py", 'mean_crop = train["crop"].mean()', timed)
    (complaint,) = proof.verify_assignment(load_assignment(folder), seeds=1, jobs=1).complaints
    assert "mean_crop loses points. Does it differ from run to run" in complaint


@pytest.mark.parametrize(
    ("old", "new"),
    [('causes = ["a", "c"]', 'causes = "d"'), ("random_state=0", "random_state=1")],
)
def test_the_handout_is_the_same_whatever_the_answer(handout, tmp_path, old, new):
    assert build_handout(load_assignment(changed(tmp_path, "solution.py", old, new))) == handout


def test_the_handout_has_no_hint_at_a_choice(handout):
    assert "other feature" in (CROPS / "mistakes.py").read_text()
    assert b"other feature" not in handout["_checks/recording.json"]
    assert "plot.scatter" in SOURCE
    assert b"plot.scatter" not in handout["crops.ipynb"]


def test_a_students_own_check(handout, tmp_path):
    for name, content in handout.items():
        (tmp_path / name).parent.mkdir(exist_ok=True, parents=True)
        (tmp_path / name).write_bytes(content)

    def check(name, **answers):
        code = [{"source": cell} for cell in cells(**answers) if isinstance(cell, str)]
        (reply,) = check_notebook(Handout(tmp_path), "crops.ipynb", {"cells": code}, name)
        return reply.state, reply.text

    assert check("causes") == check("causes", causes='causes = "b"') == ("unchecked", "")
    assert "should be one of" in check("causes", causes='causes = "e"')[1]
    assert check("scatter")[0] == "passed"
    state, text = check("scatter_look", scatter="plt.scatter(train.rian, 1)")
    assert state == "failed"
    assert "draws nothing" in text
    assert "should be a number" in check("mean_crop", mean_crop="mean_crop = train.mean()")[1]


def test_a_mark_stays_until_the_picture_changes(tmp_path, monkeypatch):
    monkeypatch.setattr("gradeline.pool.grader.Grader", borrowed_grader)
    out, work = tmp_path / "out", tmp_path / "s001.ipynb"

    def grade(folder, **answers):
        work.write_bytes(*notebook(**answers).values())
        said = CliRunner().invoke(main, ["grade", str(folder), str(work), "--out", str(out)])
        assert said.exit_code == 0, said.output
        (row,) = csv.DictReader(io.StringIO((out / "grades.csv").read_text("utf-8-sig")))
        return row["status"], row["scatter_look"]

    edited = changed(tmp_path, "test_hidden.py", "The bins", "The edges")
    assert grade(edited) == ("pending", "")
    marks = out / "marks.csv"
    marks.write_text(marks.read_text("utf-8-sig").replace(").,,", ").,1.5,"))
    shutil.copy(CROPS / "test_hidden.py", edited)
    assert grade(edited, causes='causes = "b"') == ("graded", "1.5")
    assert "in place of the tests" not in (out / "students/s001/feedback.html").read_text()
    assert grade(edited, split=WRONG_SEED) == ("pending", "")
    assert "has changed" in marks.read_text("utf-8-sig")


def test_on_gradescope(crops, tmp_path, monkeypatch):
    monkeypatch.setattr(container, "Grader", borrowed_grader)
    zipfile.ZipFile(io.BytesIO(make_bundle(crops))).extractall(tmp_path / "source")
    assert "seaborn==" in (tmp_path / "source/requirements.txt").read_text()
    (tmp_path / "submission").mkdir()
    (tmp_path / "submission/crops.ipynb").write_bytes(*notebook(split=WRONG_SEED).values())
    container.Container(tmp_path, NO_GUARDS, 600).run()
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert results["score"] == sum(test.get("score", 0) for test in results["tests"]) == 20
    (picture,) = (test for test in results["tests"] if test.get("output_format") == "html")
    assert picture["tags"] == ["scatter_look"]
    assert 'src="data:image/png;base64,iVBOR' in picture["output"]


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("solution.py", '["a", "c"]', '"e"', "causes should be one of"),
        ("assignment.toml", '["a", "b", "c", "d"]', '["a", "A"]', "different options"),
        ("assignment.toml", '"train_error", ', '"train", ', "both have the name train"),
        ("assignment.toml", 'id = "split"', 'id = "split"\nkind = "plot"', "names is for the kind"),
        ("assignment.toml", "guide =", "title =", "scatter_look has no tests.*guide"),
        ("test_hidden.py", '"histogram"', '"scatter_look"', "cannot carry 2 points"),
    ],
)
def test_an_authors_slip_is_named(tmp_path, file, old, new, message):
    folder = changed(tmp_path, file, old, new)
    with pytest.raises(UserError, match=message), borrowed_grader(load_assignment(folder)):
        pass
