"""Writes notebooks, otter's zips and nbgrader's folders, and grades by them."""

import atexit
import json
import os
import subprocess
import sys
import zipfile
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from textwrap import dedent

import nbformat

from gradeline.peers.finding import find_any_assignment
from gradeline.pool.grader import Grader

OPENING = "import otter\ngrader = otter.Notebook('hw.ipynb')"

_PRELOAD = ("matplotlib.pyplot", "sklearn.linear_model")
_shared = []


def cell(text, kind="code", **metadata):
    new = nbformat.v4.new_code_cell if kind == "code" else nbformat.v4.new_markdown_cell
    return new(dedent(text).strip("\n"), metadata=metadata)


def notebook(*cells, **metadata):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    cells = [cell(one) if isinstance(one, str) else one for one in cells]
    made = nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel, **metadata})
    return json.dumps(made).encode()


def check(name):
    return f"grader.check({name!r})"


def doctests(name, *cases, **settings):
    """A case is its code, or its code and settings. It is public unless it says otherwise."""
    listed = [{"code": one} if isinstance(one, str) else one for one in cases]
    suite = {"type": "doctest", "cases": [{"hidden": False, **one} for one in listed]}
    return f"OK_FORMAT = True\ntest = { ({'name': name, 'suites': [suite], **settings})!r}\n"


def hidden(code, **settings):
    return {"code": code, "hidden": True, **settings}


def write_zip(path, tests, config=None, files=None):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("otter_config.json", json.dumps(config or {}))
        for name, text in tests.items():
            archive.writestr(f"tests/{name}.py", dedent(text))
        for name, text in (files or {}).items():
            archive.writestr(name, text)
    return path


def labelled(text, grade_id, role, points=None, kind="code"):
    settings = {
        "grade_id": grade_id,
        "grade": role in ("test", "manual"),
        "solution": role in ("solution", "manual"),
        "locked": role in ("test", "locked", "task"),
        "task": role == "task",
        "schema_version": 3,
    }
    return cell(text, kind, nbgrader=settings | ({} if points is None else {"points": points}))


def write_source(course, name="ps1", **notebooks):
    folder = course / "source" / name
    folder.mkdir(parents=True)
    for stem, cells in notebooks.items():
        (folder / f"{stem}.ipynb").write_bytes(notebook(*cells))
    return folder


def run_tool(name, *arguments, cwd):
    """Otter or nbgrader, with cached bytecode and without a slow import that neither needs."""
    tools = Path(sys.executable).parent
    own = {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(Path(__file__).parents[2] / "benchmarks/hidden_from_otter"),
    }
    command = [tools / name, *arguments]
    subprocess.run(command, cwd=cwd, env=os.environ | own, check=True, capture_output=True)


@contextmanager
def grading(path):
    """Assignments that supply no files share one warm server, whose start is most of the time."""
    assignment = find_any_assignment(str(path))
    if assignment.supplied:
        with Grader(assignment, jobs=1) as grader:
            yield grader
        return
    if not _shared:
        _shared.append(Grader(replace(assignment, preload=_PRELOAD), jobs=1).__enter__())
        atexit.register(_shared[0].__exit__)
    (grader,) = _shared
    grader.assignment = assignment
    grader.reseed("")
    yield grader


def points(result):
    assert not result.failure, (result.reason, result.staff_notes)
    return {exercise.id: exercise.points for exercise in result.exercises}
