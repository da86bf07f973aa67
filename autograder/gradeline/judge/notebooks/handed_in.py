"""A submission's notebooks with their metadata, and the files that lie beside one."""

import base64
import contextlib
import hashlib
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from gradeline.core.archive import REFUSALS, Files
from gradeline.core.errors import Unreadable
from gradeline.judge.notebooks.script import StaffAnswer
from gradeline.protocol.messages import MAX_WRITTEN_ANSWER
from gradeline.source.pasted import PastedPictures, picture_name
from gradeline.source.reading import read_each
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
    attachments: tuple[tuple[str, str], ...] = field(default=(), compare=False)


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
    notebooks, scripts, unread = [], [], dict[str, str]()
    pasted = PastedPictures(files, ())
    for name, cells, record in read_each(files, unread):
        if cells[0].number:
            saved = [*items_of(record, "cells"), *[None] * len(cells)]
            found = tuple(
                NotebookCell(c.number or 0, c.text, c.is_code, s, pasted.names_in(c), c.attachments)
                for c, s in zip(cells, saved, strict=False)
            )
            notebooks.append(Document(name, found, part_of(record, "metadata")))
        elif scripts_too and name.lower().endswith(".py"):
            scripts.append(Document(name, (NotebookCell(1, cells[0].text, True),)))
    problems = files.get(REFUSALS, b"").decode().splitlines()
    problems += (problem for name, problem in unread.items() if _IS_NOTEBOOK.search(name))
    if not (notebooks or (scripts and not any(map(_IS_NOTEBOOK.search, problems)))):
        empty = "It has no notebook." if files else "The submission is empty."
        raise Unreadable(f"{' '.join((problems or list(unread.values()))[:3]) or empty} {_ADVICE}")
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
    figures = list(islice((png for cell in cells for png in _figures(cell)), _MOST_FIGURES))
    names = [name for cell in cells for name in cell.pictures]
    names += map(picture_name, figures)
    text = "\n\n".join(filter(None, parts))[:MAX_WRITTEN_ANSWER]
    ending = " ".join(list(dict.fromkeys(names))[:_MOST_NAMES])
    encoded = tuple(base64.b64encode(png).decode() for png in figures)
    return StaffAnswer(text and f"{text}\n\n{ending}".rstrip(), encoded)


def answer_elsewhere(why: str, document: Document) -> StaffAnswer:
    """Any cell may hold it, so the text changes with any cell."""
    cells = repr([(cell.text, cell.pictures) for cell in document.cells])
    version = hashlib.sha256(cells.encode()).hexdigest()[:8]
    return StaffAnswer(f"{why} Look for the answer in the notebook ({version}).")


def _fenced(code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}python\n{code.strip()}\n{fence}" if code.strip() else ""


def _figures(cell: NotebookCell) -> Iterator[bytes]:
    drawn = (part_of(output, "data", "image/png") for output in items_of(cell.saved, "outputs"))
    for text in [*drawn, *(text for _, text in cell.attachments)]:
        text = "".join(map(str, text)) if isinstance(text, list) else text
        if isinstance(text, str) and len(text) <= _MOST_FIGURE_TEXT:
            with contextlib.suppress(ValueError):
                if (png := base64.b64decode(text)).startswith(b"\x89PNG\r\n\x1a\n"):
                    yield png
