"""Tells work from an untouched template, by its text alone: no student's code is parsed here."""

import re

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
from gradeline.core.spec import Spec
from gradeline.source.submitted import SubmittedCode

_CELL_START = re.compile(r"^(?=# ?%%)", re.MULTILINE)


def attempted(files: Files, spec: Spec) -> bool:
    """Whether a cell that defines an exercise has a line of code that the template lacks."""
    handed_out = _code_lines(spec.template)
    return any(_code_lines(cell) - handed_out for cell in answer_cells(files, spec))


def answer_cells(files: Files, spec: Spec) -> list[str]:
    """The cells, of notebooks and of scripts, that define an exercise."""
    try:
        sources = SubmittedCode(files, spec).sources
    except Unreadable:
        return []
    names = "|".join(re.escape(exercise.id) for exercise in spec.exercises)
    definition = re.compile(rf"(def|class) +({names})\b|\b({names}) *=")
    texts = (cell.text for cells in sources.values() for cell in cells if cell.is_code)
    return [part for text in texts for part in _CELL_START.split(text) if definition.search(part)]


def _code_lines(text: str) -> set[str]:
    lines = ("".join(line.split()) for line in text.splitlines())
    return {line for line in lines if line and not line.startswith("#")}
