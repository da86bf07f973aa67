"""Turns the template into a notebook, with otter's cells around the lesson."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gradeline.core.spec import Spec
from gradeline.source.parsing import Cell, parse_cell

_MARKER = re.compile(r"^# ?%%(?=\s|$)(.*)\n?", re.MULTILINE)

# Every line of prose and every statement that we add names `grader` or `otter`.
# That is how grading tells them from the student's own.
_INTRODUCTION = (
    "**Checking your work.** Click a cell and press Shift+Enter to run it. Start with the next "
    "one, which sets up the `grader`. After you change an answer, run its cell, then the check "
    "below it. The checks are public tests; hidden ones try the same rules on other data."
)
_HAND_IN = """\
## Hand in with `grader.export()`

**Save the notebook first** (Ctrl+S, or Cmd+S on a Mac): `grader.export()` packs it as it was \
last saved. Then run the next cell, and hand in the zip.

On Colab, `grader.export()` cannot make a zip. Choose File > Download > Download .ipynb, and hand \
in the notebook itself."""

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def make_notebook(spec: Spec, set_up: str) -> str:
    lesson = list(_lesson(spec.template))
    first_code = next(n for n, (kind, _) in enumerate(lesson) if kind == "code")
    lesson[first_code:first_code] = [("markdown", _INTRODUCTION), ("code", set_up.strip())]
    unchecked = [exercise.id for exercise in spec.exercises]
    cells = []
    for kind, text in lesson:
        cells.append((kind, text))
        statements = parse_cell(Cell("", None, text, is_code=kind == "code"))
        bound = {name for statement in statements for name in statement.names.bound}
        cells += [("code", f'grader.check("{name}")') for name in unchecked if name in bound]
        unchecked = [name for name in unchecked if name not in bound]
    cells += [("code", "grader.check_all()"), ("markdown", _HAND_IN), ("code", "grader.export()")]
    notebook = {
        "cells": [_cell(number, *cell) for number, cell in enumerate(cells, start=1)],
        "metadata": _METADATA,
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def _lesson(template: str) -> Iterator[tuple[str, str]]:
    parts = ["", *_MARKER.split(template)]
    for options, text in zip(parts[::2], parts[1::2], strict=True):
        is_prose = re.search(r"\[(markdown|md)\]", options)
        text = re.sub(r"(?m)^# ?", "", text) if is_prose else text
        if text.strip():
            yield "markdown" if is_prose else "code", text.strip("\n")


def _cell(number: int, kind: str, text: str) -> dict[str, Any]:
    source = text.splitlines(keepends=True)
    cell = {"cell_type": kind, "id": f"cell-{number}", "metadata": {}, "source": source}
    return cell | {"execution_count": None, "outputs": []} if kind == "code" else cell
