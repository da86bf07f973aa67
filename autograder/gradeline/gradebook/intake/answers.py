"""Tells work from an untouched template, by its text alone: no student's code is parsed here."""

import re

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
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
    handed_out = _code_lines(spec.code)
    edited = (cell for cell in _cells(files, spec) if _code_lines(cell) - handed_out)
    return mentions_answers("\n".join(edited), spec)


def defines_exercises(files: Files, spec: Spec) -> bool:
    """True of the untouched template too, and of any code where we have no template."""
    if not spec.template:
        return any(name.lower().endswith((".ipynb", ".py")) for name in files)
    return mentions_answers("\n".join(_cells(files, spec)), spec)


def readable_files(submission: Submission) -> Files:
    try:
        return submission.read()
    except Unreadable:
        return {}


def _cells(files: Files, spec: Spec) -> list[str]:
    """The code of notebooks and of scripts, cell by cell."""
    try:
        code = SubmittedCode(files, spec)
    except Unreadable:
        return []
    cells = [cell for cells in code.sources.values() for cell in cells]
    texts = [cell.text for cell in cells if cell.is_code]
    texts += [code.modules[module.path] for module in spec.modules if module.has_todo]
    for name in code.candidates:  # answers in text cells, as the strings that a script would have
        own = code.sources[name]
        if own[0].number or labelled_answers(own):
            typed = text_answers(own, spec, parses=False)
            texts += [f"{exercise} = {text!r}" for exercise, text in typed.items()]
    return [part for text in texts for part in _CELL_START.split(text)]


def _code_lines(text: str) -> set[str]:
    lines = ("".join(line.split()) for line in text.splitlines())
    return {line for line in lines if line and not line.startswith("#")}
