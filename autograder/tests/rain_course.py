"""An assignment in a notebook, with a helper, a table, a package and an exercise in a module."""

from notebooks import code, notebook, text

SCALE = """\
from .units import factor


def scale(x):
    # BEGIN SOLUTION
    return x * factor()  # SECRET
    # END SOLUTION
"""
FILES = {
    "assignment.toml": """
files = ["utils.py", "tables", "kit/"]
exercises = [
    {id = "scale", points = 2},
    {id = "rainfall", points = 1, kind = "value"},
    {id = "why", points = 1, kind = "written"},
]
""",
    "utils.py": """\
from pathlib import Path


def rain():
    return list(map(int, (Path(__file__).resolve().parent / "tables/rain.txt").read_text().split()))
""",
    "tables/rain.txt": "1 2 3",
    "kit/__init__.py": "",
    "kit/units.py": "def factor():\n    return 10\n",
    "kit/maths.py": SCALE,
    "private.py": "SECRET = 1",
    "test_public.py": """
import pytest
import utils
from gradeline import exercise


@exercise("scale")
@pytest.mark.parametrize("x", utils.rain())
def test_scale(student, reference, x):
    assert student.scale(x) == reference.scale(x)


@exercise("rainfall", points=1)
def test_total(student):
    assert student.rainfall == 6
""",
    "mistakes.py": """
import solution
from gradeline import mistake


@mistake("scale", hint="One too many.", id="off")
def plus_one(x):
    return solution.scale(x) + 1
""",
}
LESSON = notebook(
    text("# Rain"),
    code("%load_ext autoreload\nimport kit.maths\nfrom utils import rain"),
    code("rainfall = sum(rain())  # SOLUTION"),
    text("Why?\n<!-- BEGIN SOLUTION -->\nSECRET\n<!-- END SOLUTION -->"),
)


def write_source(course):
    folder = course / "solutions" / "rain"
    for name, content in FILES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    (folder / "solution.ipynb").write_bytes(LESSON)
    return folder
