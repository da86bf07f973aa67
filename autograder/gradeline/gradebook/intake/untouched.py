"""Tells work from an untouched template, by its text alone: no student's code is parsed here."""

import re
from collections.abc import Iterator
from functools import lru_cache

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
from gradeline.core.file_names import is_code_file
from gradeline.core.spec import Spec
from gradeline.gradebook.intake.students import Submission
from gradeline.source.answer_cells import labelled_answers, text_answers
from gradeline.source.mentions import mentions_answers
from gradeline.source.submitted import SubmittedCode

_CELL_START = re.compile(r"^(?=# ?%%)", re.MULTILINE)


def attempted(files: Files, spec: Spec) -> bool:
    """Whether a cell that defines an exercise has a line of code that the template lacks."""
    if not spec.template:
        return defines_exercises(files, spec)
    return _any_mentions_answers(files, spec, _template_lines(spec.code))


def defines_exercises(files: Files, spec: Spec) -> bool:
    """True of the untouched template too, and of any code where we have no template."""
    if not spec.template:
        return any(map(is_code_file, files))
    return _any_mentions_answers(files, spec, set())


def readable_files(submission: Submission) -> Files:
    try:
        return submission.read()
    except Unreadable:
        return {}


def _any_mentions_answers(files: Files, spec: Spec, handed_out: set[str]) -> bool:
    """Among the cells that have a line which was not handed out."""
    cells = (cell for text in _texts(files, spec) for cell in _CELL_START.split(text))
    return any(mentions_answers(cell, spec) and _code_lines(cell) - handed_out for cell in cells)


def _texts(files: Files, spec: Spec) -> Iterator[str]:
    """The code first: it nearly always settles the matter, and text cells are slow to sort out."""
    try:
        code = SubmittedCode(files, spec)
    except Unreadable:
        return
    yield from (cell.text for cells in code.sources.values() for cell in cells if cell.is_code)
    yield from (code.modules[module.path] for module in spec.modules if module.has_todo)
    for name in code.candidates:  # answers in text cells, as the strings that a script would have
        own = code.sources[name]
        if own[0].number or labelled_answers(own):
            typed = text_answers(own, spec, parses=False)
            yield from (f"{exercise} = {text!r}" for exercise, text in typed.items())


def _code_lines(text: str) -> set[str]:
    lines = ("".join(line.split()) for line in text.splitlines())
    return {line for line in lines if line and not line.startswith("#")}


_template_lines = lru_cache(maxsize=1)(_code_lines)
