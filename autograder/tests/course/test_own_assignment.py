"""An instructor's own assignment needs no change to the engine."""

import csv
import io
import re
import zipfile

import nbformat
import pytest
from borrowed_grader import borrowed_grader
from course_desk import contents, edit, run
from notebooks import code, notebook, text

from gradeline.course.assignment import _SCHEMA, kit, load_assignment
from gradeline.pool.grader import Grader

pytestmark = pytest.mark.usefixtures("commands_borrow_a_grader")

MANUAL = (kit() / "docs" / "authoring.md").read_text(encoding="utf-8")
REFERENCE = (kit() / "docs" / "assignment-reference.md").read_text(encoding="utf-8")


def test_the_tutorial_goes_from_a_new_notebook_to_a_handout(course):
    assert run("new", "rainfall", "--notebook").exit_code == 0
    folder = course / "solutions" / "rainfall"
    assert contents(folder).keys() == {"assignment.toml", "solution.ipynb"}
    cells = nbformat.read(folder / "solution.ipynb", 4).cells
    tutorial = MANUAL.partition("## A worked class exercise")[0]
    for place, block in re.findall(r"(?s)(\w+ cell|`[\w.]+`):\n\n```\w+\n(.*?)```", tutorial):
        if place.endswith("cell"):
            cells.append((code if place == "Code cell" else text)(block))
        elif place == "`assignment.toml`":
            edit(folder / "assignment.toml", "\n]\n", f"\n{block}]\n")
        else:
            (folder / place.strip("`")).write_text(block)
    (folder / "solution.ipynb").write_bytes(notebook(*cells))

    result = run("verify", "rainfall", "--seeds", "1", "--jobs", "1")
    assert result.exit_code == 0, result.output
    assert run("handout", "rainfall", "--out", "handout").exit_code == 0
    readme = (course / "handout" / "README.md").read_text()
    assert "| `spread` | 4 | Public tests 2, hidden tests 2 |" in readme
    assert load_assignment(folder).spec.points == 17


def test_the_manuals_class_exercise_goes_from_new_to_gradescope(course):
    example = MANUAL.partition("## A worked class exercise")[2]
    files = dict(re.findall(r"^`(\w+\.\w+)`.*?```\w+\n(.*?)```", example, re.DOTALL | re.MULTILINE))
    run("new", "centroids")
    folder = course / "solutions" / "centroids"
    assert files.keys() == contents(folder).keys()
    for name, content in files.items():
        (folder / name).write_text(content, encoding="utf-8")

    commands = re.findall(r"^gradeline (.*)", example, re.MULTILINE)
    assert len(commands) == 4
    for command in commands:
        result = run(*command.replace("verify", "verify --seeds 1 --jobs 1").split())
        assert result.exit_code == 0, result.output

    script = (course / "handouts" / "centroids" / "centroids.py").read_text(encoding="utf-8")
    assert "def predict(self, X):" in script
    assert "argmin" not in script
    grades = (course / "grades" / "centroids" / "grades.csv").read_text(encoding="utf-8-sig")
    assert [float(row["total"]) for row in csv.DictReader(io.StringIO(grades))] == [10]
    assert "run_autograder" in zipfile.ZipFile(course / "centroids.zip").namelist()


def test_the_manual_lists_every_setting():
    def keys(schema, prefix=""):
        for key, kind in schema.items():
            if isinstance(kind, dict):
                yield from keys(kind, f"{key}.")
            elif isinstance(kind, list) and isinstance(kind[0], dict):
                yield from keys(kind[0])
            else:
                yield prefix + key.rstrip("!")

    assert [name for name in keys(_SCHEMA) if f"`{name}`" not in REFERENCE] == []


OWN_SETTINGS = """title = "Lab"
data = ["own.csv"]
libraries = ["tomli>=2"]
preload = ["tomli"]

[limits]
seconds = 0.7
"""
USES_THEM = b"""
import sys


def center(values):
    assert "tomli" in sys.modules and open("data/own.csv").read() == "height\\n3\\n"
    return values - values.mean()
"""


def test_libraries_data_and_limits_reach_the_handout_the_workers_and_the_zip(starter, course):
    edit(starter / "assignment.toml", 'title = "Lab"\n', OWN_SETTINGS)
    (starter / "own.csv").write_text("height\n3\n")

    assert run("handout", "lab", "--out", "handout").exit_code == 0
    handout = contents(course / "handout")
    assert handout["data/own.csv"] == b"height\n3\n"
    assert b"tomli>=2" in handout["requirements.txt"]
    assert b'"seconds": 0.7' in handout["_checks/recording.json"]

    assert run("gradescope", "lab", "--out", "lab.zip").exit_code == 0
    with zipfile.ZipFile(course / "lab.zip") as bundle:
        zipped = {name.rpartition("/")[2]: bundle.read(name) for name in bundle.namelist()}
    assert zipped["own.csv"] == b"height\n3\n"
    assert b"tomli>=2" in zipped["requirements.txt"]
    assert b"seconds = 0.7" in zipped["assignment.toml"]

    with Grader(load_assignment(starter), jobs=1) as grader:
        assert grader.grade({"lab.py": USES_THEM}).score == 8
        endless = grader.grade({"lab.py": b"def center(values):\n    while True: pass\n"})
    assert "0.7 seconds" in endless.exercises[0].cases[0].feedback


TELLS_ITS_INPUT = """
from gradeline import exercise


@exercise("center")
def test_rank(rng, private_rng, leaderboard):
    leaderboard("rng", rng.random())
    leaderboard("private_rng", private_rng("label").random())
"""


def test_the_courses_seed_decides_the_private_inputs(starter):
    (starter / "test_leaderboard.py").write_text(TELLS_ITS_INPUT)
    assignment = load_assignment(starter)

    def drawn():
        result = grader.grade({"lab.py": USES_THEM}, stages=["leaderboard"])
        return {entry.value for entry in result.leaderboard}

    with borrowed_grader(assignment) as grader:
        private = drawn()
        assert len(private) == 2
        grader.reseed("public")
        assert drawn().isdisjoint(private)
        grader.reseed("a private seed")
        assert drawn() == private
