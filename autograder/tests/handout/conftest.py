import json
import shutil
from pathlib import Path

import pytest
from handout_desk import committed

from gradeline.core.atomic import write_atomically
from gradeline.core.handout_prose import ANSWER_PROMPT
from gradeline.course.assignment import load_assignment
from gradeline.handout.build import build_handout
from gradeline.handout.folder import write_handout


@pytest.fixture(autouse=True)
def _otter_as_if_alone(monkeypatch):
    """Spares each kernel two seconds."""
    hidden = Path(__file__).parents[2] / "benchmarks/hidden_from_otter"
    monkeypatch.setenv("PYTHONPATH", str(hidden))


@pytest.fixture(scope="session")
def built_handout(first_assignment, tmp_path_factory):
    """Not to be changed. It has today's engine, and the recording that the drift test checks."""
    folder = tmp_path_factory.mktemp("handout")
    recording = (committed(first_assignment.folder) / "_checks/recording.json").read_bytes()
    for name, content in build_handout(first_assignment, json.loads(recording)).items():
        write_atomically(folder / name, content)
    return folder


@pytest.fixture
def handout(built_handout, tmp_path):
    return shutil.copytree(built_handout, tmp_path / "my work")


@pytest.fixture(scope="session")
def solution_text(first_assignment):
    return (first_assignment.folder / "solution.py").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def fill_notebook(first_assignment, solution_text):
    """Types the solution into each cell of a notebook that has a TODO."""
    pairs = zip(
        *(t.split("# %%\n") for t in (first_assignment.spec.template, solution_text)), strict=True
    )
    answers = {todo.split("\n# %%")[0].strip(): done.split("\n# %%")[0] for todo, done in pairs}

    def fill(path):
        notebook = json.loads(path.read_bytes())
        for cell in notebook["cells"]:
            if "# TODO" in (source := "".join(cell["source"])):
                cell["source"] = answers[source]
            elif source.startswith("**Your answer**"):
                cell["source"] = source.replace(ANSWER_PROMPT, "It is the typical *miss*.")
        path.write_text(json.dumps(notebook))

    return fill


SMALL_COURSE = {
    "assignment.toml": """
title = "Small"
libraries = ["tomli>=2"]
limits = { seconds = 0.5 }
exercises = [
    { id = "double", points = 2 },
    { id = "quadruple", points = 2 },
    { id = "Tally", points = 2, kind = "class" },
    { id = "secret", points = 2, kind = "value" },
]
""",
    "solution.py": """
def double(x):
    # BEGIN SOLUTION
    return 2 * x
    # END SOLUTION

# %%
def quadruple(x):
    # BEGIN SOLUTION
    return double(double(x))
    # END SOLUTION

# %%
class Tally:
    def add(self, x):
        # BEGIN SOLUTION
        return x + 1
        # END SOLUTION

# %%
# BEGIN SOLUTION
secret = 86753.09
# END SOLUTION
""",
    "test_public.py": """
from gradeline import as_number, assert_close, exercise

@exercise("double", points=1)
def test_double(student, reference):
    assert_close(student.double(3.0), reference.double(x=3.0))

@exercise("quadruple", points=1)
def test_quadruple(student, reference):
    assert_close(student.quadruple(5.0), reference.quadruple(5.0))

@exercise("Tally", points=1)
def test_tally(student, reference):
    assert_close(student.Tally().add(1), 2)

@exercise("secret", points=0.5)
def test_secret(student, reference):
    assert as_number(student.secret) > 0
""",
    "mistakes.py": """
from gradeline import mistake

@mistake("secret", hint="Nearly.")
def nearly():
    return 86753.5

@mistake("secret", hint="Mind the sign.")
def negative():
    return -1.0
""",
}


def write_small_source(parent):
    folder = parent / "course" / "solutions" / "small"
    folder.mkdir(parents=True)
    for name, text in SMALL_COURSE.items():
        (folder / name).write_text(text)
    return folder


@pytest.fixture
def small_source(tmp_path):
    """An assignment with every kind of tested exercise, and a short time limit."""
    return write_small_source(tmp_path)


@pytest.fixture(scope="session")
def built_small_handout(tmp_path_factory):
    parent = tmp_path_factory.mktemp("small")
    write_handout(load_assignment(write_small_source(parent)), parent / "handout")
    return parent / "handout"


@pytest.fixture
def small_handout(built_small_handout, tmp_path):
    return shutil.copytree(built_small_handout, tmp_path / "small work")
