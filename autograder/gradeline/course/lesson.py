"""The lesson as students get it, from solution.py or solution.ipynb."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gradeline.core.errors import UserError
from gradeline.core.spec import Exercise
from gradeline.course.passages import Passage
from gradeline.course.template import hide_answers
from gradeline.source.script_cells import CELL_START, script_cells


@dataclass(frozen=True)
class LessonCell:
    kind: str  # code, markdown or raw
    text: str
    attachments: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Lesson:
    script: str = ""
    cells: tuple[LessonCell, ...] = ()  # some may be empty
    code: tuple[Passage, ...] = ()  # the author's, with the cuts that were made
    first_cells: tuple[int, ...] = ()  # for each of those, the cell in which it starts
    prose: tuple[Passage, ...] = ()
    text_answers: Mapping[str, str] = field(default_factory=dict)  # the author's, by exercise

    @property
    def heading(self) -> str | None:
        prose = (cell.text for cell in self.cells if cell.kind == "markdown")
        lines = (line for text in prose for line in text.split("\n"))
        return next((line[2:].strip() for line in lines if line.startswith("# ")), None)

    def cell_at(self, passage: int, line: int) -> int:
        """The cell that students get for this line of the author's code."""
        code = self.code[passage]
        removed = code.removed
        kept = (text for n, text in enumerate(code.lines[:line], start=1) if n not in removed)
        starts = 0 if code.is_cell else sum(bool(CELL_START.match(text)) for text in kept)
        return self.first_cells[passage] + starts


def read_code(path: Path, exercises: Sequence[Exercise]) -> Passage:
    try:
        return hide_answers(Passage(str(path), path.read_text(encoding="utf-8-sig")), exercises)
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not saved as UTF-8. Save it so.") from error


def read_script(path: Path, exercises: Sequence[Exercise]) -> Lesson:
    code = read_code(path, exercises)
    cells = tuple(LessonCell(*cell) for cell in script_cells(code.handed_out))
    return Lesson(code.handed_out, cells, (code,), (0,))
