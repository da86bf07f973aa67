"""A whole submission as HTML: its text, code and plain pictures, and nothing that could run."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

from markupsafe import Markup

from gradeline.core.archive import REFUSALS, Files
from gradeline.core.errors import Unreadable
from gradeline.core.wording import printable
from gradeline.gradebook.output.rendering import code_html, figure_html, markdown_html
from gradeline.source.reading import read_cells

_MOST_FILES, _MOST_CELLS = 100, 2_000
_LONGEST_TEXT = 20_000  # of one output, or of a file that is not code
_LARGEST_PICTURE = 10 * 2**20
_COLOUR_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def files_html(files: Files, graded: str, *, with_names: bool) -> Iterator[tuple[str, Markup]]:
    """Each with its heading, the one that was graded first. A file's name may be its student's."""
    names = sorted(files.keys() - {REFUSALS}, key=lambda name: (name != graded, name))
    for number, name in enumerate(names[:_MOST_FILES], start=1):
        title = name if with_names else f"File {number} {PurePosixPath(name).suffix[:8]}"
        yield (
            title + (" (graded)" if name == graded else ""),
            Markup().join(_parts(name, files[name])),
        )
    if len(names) > _MOST_FILES:
        yield f"{len(names) - _MOST_FILES:,} more files", _note("They are not shown.")


def _parts(name: str, content: bytes) -> Iterator[Markup]:
    if content.startswith(b"\x89PNG") and len(content) < _LARGEST_PICTURE:
        yield figure_html(base64.b64encode(content).decode())
        return
    try:
        cells = read_cells(name, content)
    except Unreadable as problem:
        yield _note(str(problem).replace(name, "this file").capitalize())
        return
    if not cells:
        is_text = b"\0" not in content[:_LONGEST_TEXT]
        start = content[: 4 * _LONGEST_TEXT + 1].decode(errors="replace")
        yield _text(start) if is_text else _note("This file is not text.")
        return
    outputs = _outputs(content) if cells[0].number else {}
    for cell in cells[:_MOST_CELLS]:
        if cell.text.strip():
            yield code_html(cell.text) if cell.is_code else markdown_html(cell.text)
        for output in outputs.get(cell.number or 0, ()):
            yield _output(output)
    if len(cells) > _MOST_CELLS:
        yield _note(f"{len(cells) - _MOST_CELLS:,} more cells are not shown.")


def _outputs(notebook: bytes) -> dict[int, list[Any]]:
    """By the number of their cell."""
    with suppress(AttributeError, KeyError, TypeError, ValueError):
        cells = json.loads(notebook.decode("utf-8-sig", errors="replace"), strict=False)["cells"]
        return {n: list(cell.get("outputs") or ()) for n, cell in enumerate(cells, start=1)}
    return {}


def _output(output: Any) -> Markup:
    with suppress(AttributeError, TypeError):
        data = output.get("data", {})
        if "image/png" in data:
            return figure_html("".join(data["image/png"]), "A figure in the notebook")
        if "ename" in output:
            return _text(f"{output['ename']}: {output.get('evalue', '')}")
        if text := output.get("text") or data.get("text/plain"):
            return _text("".join(text))
    return _note("This output is neither text nor a PNG image.")


def _text(text: str) -> Markup:
    shown = printable(_COLOUR_CODES.sub("", text[:_LONGEST_TEXT]).replace("\r", ""))
    rest = "\n[The rest is not shown.]" if len(text) > _LONGEST_TEXT else ""
    return Markup('<pre class="output">{}</pre>').format(shown + rest)


def _note(text: str) -> Markup:
    return Markup('<p class="soft">{}</p>').format(text)
