"""A submission's notebooks with their metadata, and the files that lie beside one."""

import base64
import binascii
import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from gradeline.core.archive import REFUSALS, Files
from gradeline.core.errors import Unreadable
from gradeline.judge.notebooks.script import StaffAnswer
from gradeline.protocol.messages import MAX_WRITTEN_ANSWER
from gradeline.source.pasted import PastedPictures, picture_name
from gradeline.source.reading import MAX_CELLS, read_with_record
from gradeline.source.submitted import MAX_DATA_BYTES

_IS_NOTEBOOK = re.compile(r"\.ipynb\b", re.IGNORECASE)
_MOST_FIGURES, _MOST_FIGURE_TEXT = 6, 2 * 2**20
_MOST_CODE, _MOST_NAMES = 20_000, 50
_ADVICE = "Hand in the notebook (.ipynb) itself."


def part_of(record: Any, *keys: str) -> Any:
    """None where a student's file does not have the usual form."""
    for key in keys:
        record = record.get(key) if isinstance(record, dict) else None
    return record


def items_of(record: Any, *keys: str) -> list[Any]:
    found = part_of(record, *keys)
    return found if isinstance(found, list) else []


@dataclass(frozen=True)
class NotebookCell:
    number: int
    text: str
    is_code: bool
    saved: Any = field(default=None, compare=False)  # as it is in the file
    pictures: tuple[str, ...] = ()  # a name for each one in its text


@dataclass(frozen=True)
class Document:
    name: str
    cells: tuple[NotebookCell, ...]
    metadata: Any = None

    @cached_property
    def code(self) -> str:
        return code_of(self.cells, most=None)


def read_documents(files: Files, *, scripts_too: bool) -> tuple[list[Document], list[str]]:
    """The notebooks or, if there is none, the scripts; and why other notebooks cannot be read."""
    notebooks, scripts, room = [], [], MAX_CELLS
    problems, others = files.get(REFUSALS, b"").decode().splitlines(), list[str]()
    pasted = PastedPictures(files, ())
    for name in sorted(files.keys() - {REFUSALS}):
        try:
            cells, record = read_with_record(name, files[name], room)
        except Unreadable as problem:
            (problems if _IS_NOTEBOOK.search(name) else others).append(str(problem))
            continue
        room -= len(cells)
        if cells and cells[0].number:
            saved = [*items_of(record, "cells"), *[None] * len(cells)]
            pairs = zip(cells, saved, strict=False)
            found = tuple(
                NotebookCell(c.number or 0, c.text, c.is_code, s, pasted.names_in(c))
                for c, s in pairs
            )
            notebooks.append(Document(name, found, part_of(record, "metadata")))
        elif cells and scripts_too and name.lower().endswith(".py"):
            scripts.append(Document(name, (NotebookCell(1, cells[0].text, True),)))
    if not (notebooks or (scripts and not any(map(_IS_NOTEBOOK.search, problems)))):
        empty = "It has no notebook." if files else "The submission is empty."
        raise Unreadable(f"{' '.join((problems or others)[:3]) or empty} {_ADVICE}")
    return notebooks or scripts, problems[:10]


def files_beside(files: Files, main: str) -> Files:
    """By their paths from the notebook's folder, the smallest first, while there is room."""
    folder = main[: main.rfind("/") + 1]
    found, room = {}, MAX_DATA_BYTES
    others = sorted(files.keys() - {main, REFUSALS}, key=lambda name: (len(files[name]), name))
    for name in others[:1_000]:
        if name.startswith(folder) and (room := room - len(files[name])) >= 0:
            found[name.removeprefix(folder)] = files[name]
    return found


def code_of(cells: Iterable[NotebookCell], most: int | None = _MOST_CODE) -> str:
    texts = (cell.text.strip("\n") for cell in cells if cell.is_code and cell.text.strip())
    return "\n\n".join(texts)[-(most or 0) :]


def staff_answer(cells: list[NotebookCell]) -> StaffAnswer:
    """As Markdown. The figures are those that the student saw and saved.

    Equal texts may share a mark, so the text ends with a name for each picture.
    """
    parts = [_fenced(cell.text) if cell.is_code else cell.text.strip() for cell in cells]
    figures = tuple(figure for cell in cells for figure in _figures(cell))[:_MOST_FIGURES]
    names = [name for cell in cells for name in cell.pictures]
    names += (picture_name(base64.b64decode(figure)) for figure in figures)
    text = "\n\n".join(filter(None, parts))[:MAX_WRITTEN_ANSWER]
    ending = " ".join(list(dict.fromkeys(names))[:_MOST_NAMES])
    return StaffAnswer(text and f"{text}\n\n{ending}".rstrip(), figures)


def answer_elsewhere(why: str, document: Document) -> StaffAnswer:
    """Any cell may hold it, so the text changes with any cell."""
    cells = repr([(cell.text, cell.pictures) for cell in document.cells])
    version = hashlib.sha256(cells.encode()).hexdigest()[:8]
    return StaffAnswer(f"{why} Look for the answer in the notebook ({version}).")


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}python\n{code.strip()}\n{fence}" if code.strip() else ""


def _figures(cell: NotebookCell) -> Iterator[str]:
    pasted = part_of(cell.saved, "attachments")
    bundles = [part_of(output, "data") for output in items_of(cell.saved, "outputs")]
    for bundle in [*bundles, *(pasted.values() if isinstance(pasted, dict) else ())]:
        text = part_of(bundle, "image/png")
        text = "".join(map(str, text)) if isinstance(text, list) else text
        if isinstance(text, str) and len(text) <= _MOST_FIGURE_TEXT:
            try:
                png = base64.b64decode(text)
            except (binascii.Error, ValueError):
                continue
            if png.startswith(b"\x89PNG\r\n\x1a\n"):
                yield base64.b64encode(png).decode()
