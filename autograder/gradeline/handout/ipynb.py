"""Makes the students' notebook: the lesson, with otter's cells around it."""

from collections.abc import Iterator

import nbformat

from gradeline.core.handout_prose import (
    ANSWER_LABEL,
    HAND_IN,
    INTRODUCTION,
    WHEN_STUCK,
    answer_cell,
)
from gradeline.course.assignment import Assignment
from gradeline.course.lesson import LessonCell
from gradeline.course.notebook import as_notebook
from gradeline.source.parsing import Cell, parse_cell
from gradeline.source.script_cells import answer_asked_by

_METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def make_notebook(assignment: Assignment, set_up: str) -> str:
    cells = [cell for cell in _lesson(assignment) if cell.text.strip()]
    first_code = next(n for n, cell in enumerate(cells) if cell.kind == "code")
    if first_code and ANSWER_LABEL.match(cells[first_code - 1].text):
        first_code = 0  # so as not to part an answer from its check
    cells[first_code:first_code] = [
        LessonCell("markdown", INTRODUCTION),
        LessonCell("code", set_up.strip()),
        LessonCell("markdown", WHEN_STUCK),
    ]
    cells += [
        LessonCell("code", "grader.check_all()"),
        LessonCell("markdown", HAND_IN),
        LessonCell("code", "grader.export()"),
    ]
    return str(nbformat.writes(as_notebook(cells, _METADATA))) + "\n"  # type: ignore[no-untyped-call]


def _lesson(assignment: Assignment) -> Iterator[LessonCell]:
    """A written answer gets a text cell, unless the lesson's code reads its string."""
    cells = assignment.lesson.cells
    code = (Cell("", 1, cell.text) for cell in cells if cell.kind == "code")
    names = [statement.names for cell in code for statement in parse_cell(cell)]
    read = {name for found in names for name in found.now.all | found.later.all}
    for number, cell in enumerate(cells):
        asked = answer_asked_by(cell.text)
        is_text = asked and (asked in assignment.lesson.text_answers or asked not in read)
        yield LessonCell("markdown", answer_cell(asked)) if asked and is_text else cell
        for exercise, finished_in in assignment.answer_cells.items():
            if finished_in == number:
                yield LessonCell("code", f'grader.check("{exercise}")')
