"""Tells work from an untouched template, by its text alone: no student's code is parsed here."""

import re

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
from gradeline.core.spec import Spec
from gradeline.gradebook.intake.students import Submission
from gradeline.source.submitted import SubmittedCode, mentions_answers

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
    texts = (cell.text for cells in sources.values() for cell in cells if cell.is_code)
    parts = dict.fromkeys(part for text in texts for part in _CELL_START.split(text))
    return [part for part in parts if mentions_answers(part, spec)]


def readable_files(submission: Submission) -> Files:
    try:
        return submission.read()
    except Unreadable:
        return {}


def _code_lines(text: str) -> set[str]:
    lines = ("".join(line.split()) for line in text.splitlines())
    return {line for line in lines if line and not line.startswith("#")}
