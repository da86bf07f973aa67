"""Turns one submitted file into cells. This runs in the judge, so all of it is linear."""

import codecs
import json
import re
import tokenize
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import Any

from gradeline.core.archive import REFUSALS, Files
from gradeline.core.errors import Unreadable
from gradeline.core.file_names import CODE_ENDING
from gradeline.source.parsing import Cell
from gradeline.source.pasted import length_without_pictures

MAX_CODE = 2 * 2**20  # characters in one file, without a notebook's outputs and pictures
MAX_CELLS = 100_000  # in all the files of one submission
MAX_JSON_CONTAINERS = 3_000_000  # each takes some 70 bytes of memory, and 3 in the file

_NOT_CODE = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a Word file or a renamed zip",
    b"\xff\xfe": "saved as UTF-16, not UTF-8",
    b"\xfe\xff": "saved as UTF-16, not UTF-8",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b"{\\rtf": "a rich text file",
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_MAY_BE_CODE = re.compile(rf"{CODE_ENDING}\b|\.(json|txt)$|(^|/)[^./]+$", re.IGNORECASE)
_WRITES_MODULE = re.compile(
    r"\s*%%(?:writefile|file)[ \t]+(?P<appends>(?:-a|--append)[ \t]+)?"
    r"[\"']?(?P<path>\S{1,255}\.py)[\"']?[ \t]*\n"
)
_QUADRATIC_CODECS = ("idna", "punycode")  # for host names; no editor saves in them


def read_cells(name: str, content: bytes) -> tuple[Cell, ...]:
    """No cells for a file that is not meant as code."""
    return _read_with_record(name, content, MAX_CELLS)[0]


def read_each(
    files: Files, problems: dict[str, str]
) -> Iterator[tuple[str, tuple[Cell, ...], Any]]:
    """Each file that has code, with its record. `problems` gets why others cannot be read."""
    room = MAX_CELLS
    for name in sorted(files.keys() - {REFUSALS}):
        try:
            cells, record = _read_with_record(name, files[name], room)
        except Unreadable as problem:
            problems[name] = str(problem)
            continue
        room -= len(cells)
        if cells:
            yield name, cells, record


def _read_with_record(name: str, content: bytes, room: int) -> tuple[tuple[Cell, ...], Any]:
    """Also gives a notebook as it was saved, of which nothing else has been checked."""
    for start, kind in _NOT_CODE.items():
        if content[:100].lstrip()[: len(start)].lower() == start.lower():
            raise Unreadable(f"{name} is {kind}.")
    if not _MAY_BE_CODE.search(name):
        return (), None
    text = _decoded(content)
    if not text or text.isspace():
        if name.endswith("__init__.py"):
            return (), None
        raise Unreadable(f"{name} is empty.")
    is_notebook = text.lstrip()[0] == "{"
    cells, record = (
        _notebook(name, text, room) if is_notebook else ([Cell(name, None, _clean(text))], None)
    )
    if not cells:
        raise Unreadable(f"{name} is empty.")
    if sum(map(length_without_pictures, cells)) > MAX_CODE:
        raise Unreadable(f"{name} has more than the limit of {MAX_CODE >> 20} MB of code.")
    return tuple(cells), record


def written_modules(name: str, cells: tuple[Cell, ...]) -> dict[str, tuple[Cell, ...]]:
    """The files that a notebook's `%%writefile` cells leave beside it."""
    parts: dict[str, list[str]] = {}
    for cell in cells:
        if cell.number and cell.is_code and (magic := _WRITES_MODULE.match(cell.text)):
            file = name[: name.rfind("/") + 1] + PurePosixPath(magic["path"]).name
            parts[file] = parts.get(file, []) if magic["appends"] else []
            parts[file].append(cell.text[magic.end() :].removesuffix("\n"))
    return {file: (Cell(file, None, "\n".join(texts)),) for file, texts in parts.items()}


def _decoded(content: bytes) -> str:
    """By the coding line, as Python does. But a stray byte costs only its own statement."""
    head = content[:1000].decode(errors="ignore").encode()
    try:
        encoding, _ = tokenize.detect_encoding(iter(head.splitlines(keepends=True)).__next__)
        if codecs.lookup(encoding).name not in _QUADRATIC_CODECS:
            return content.decode(encoding, errors="replace")
    except (SyntaxError, LookupError, ValueError):  # a coding line that Python refuses too
        pass
    return content.decode("utf-8-sig", errors="replace")


def _clean(text: str) -> str:
    unix = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return unix.encode(errors="replace").decode()


def _attachments(saved: Any) -> Iterator[tuple[str, str]]:
    """Any that is not in the usual form is left out."""
    for name, forms in saved.items() if isinstance(saved, dict) else ():
        for text in forms.values() if isinstance(forms, dict) else ():
            yield name, "".join(map(str, text)) if isinstance(text, list) else str(text)


def _notebook(name: str, text: str, room: int) -> tuple[list[Cell], Any]:
    """Reads formats 3 and 4, and needs nothing but each cell's type and source."""
    if text.count("[") + text.count("{") > MAX_JSON_CONTAINERS:
        raise Unreadable(f"The notebook {name} holds too much output. Clear it, and save again.")
    try:
        notebook = json.loads(text, strict=False, parse_int=float)
        cells = notebook.get("cells") or [c for w in notebook["worksheets"] for c in w["cells"]]
        if len(cells) > room:
            raise Unreadable(f"With {name}, there are more than the limit of {MAX_CELLS:,} cells.")
        read = []
        for number, cell in enumerate(cells, start=1):
            source: Any = cell.get("source") or cell.get("input") or ""
            if isinstance(source, list):
                has_ends = any(line.endswith("\n") for line in source)
                source = ("" if has_ends else "\n").join(source)
            is_code = cell.get("cell_type", "code") == "code"
            attachments = () if is_code else tuple(_attachments(cell.get("attachments")))
            read.append(Cell(name, number, _clean(source), is_code, attachments=attachments))
        return read, notebook
    except json.JSONDecodeError as error:
        is_cut = not text.rstrip().endswith("}") or error.pos >= len(text.rstrip())
        cause = "is truncated" if is_cut else "is not valid JSON"
        raise Unreadable(f"The notebook {name} {cause}. Save it again.") from error
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise Unreadable(f"{name} is not a notebook with cells.") from error
