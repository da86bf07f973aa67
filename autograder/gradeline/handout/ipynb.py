"""Turns the template into a notebook, with otter's cells around the lesson."""

import json
import re
from collections.abc import Iterator
from typing import Any

from gradeline.core.handout_prose import HAND_IN, INTRODUCTION
from gradeline.core.spec import Spec
from gradeline.source.parsing import Cell, parse_cell

_MARKER = re.compile(r"^# ?%%(?=\s|$)(.*)\n?", re.MULTILINE)

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def make_notebook(spec: Spec, set_up: str) -> str:
    lesson = list(_lesson(spec.template))
    first_code = next(n for n, (kind, _) in enumerate(lesson) if kind == "code")
    lesson[first_code:first_code] = [("markdown", INTRODUCTION), ("code", set_up.strip())]
    unchecked = [exercise.id for exercise in spec.exercises]
    cells = []
    for kind, text in lesson:
        cells.append((kind, text))
        statements = parse_cell(Cell("", None, text, is_code=kind == "code"))
        bound = {name for statement in statements for name in statement.names.bound}
        cells += [("code", f'grader.check("{name}")') for name in unchecked if name in bound]
        unchecked = [name for name in unchecked if name not in bound]
    cells += [("code", "grader.check_all()"), ("markdown", HAND_IN), ("code", "grader.export()")]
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
