"""Takes the pictures out of a notebook's text cells, and leaves a short name for each.

This runs in the judge, so it is linear, and opens no picture.
"""

import base64
import contextlib
import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from gradeline.core.archive import Files
from gradeline.core.handout_prose import ANSWER_LABEL
from gradeline.source.parsing import Cell

_PICTURE = re.compile(
    r"!\[[^\[\]\n]{0,200}\]\(([^()\n]+(?:\(\d{1,3}\)[^()\n]{0,20})?)\)"
    r"""|<img\b[^<>\n]{0,200}?src=["']([^"'<>\n]+)["'][^<>\n]{0,200}>"""
)
_NAME = re.compile(r"\[Picture [0-9a-f]{8}\]")


def length_without_pictures(cell: Cell) -> int:
    """Colab writes a pasted picture into the cell's text."""
    found = () if cell.is_code else _PICTURE.finditer(cell.text)
    return len(cell.text) - sum(len(one[0]) for one in found if _address(one).startswith("data:"))


def picture_name(content: bytes) -> str:
    return f"[Picture {hashlib.sha256(content).hexdigest()[:8]}]"


@dataclass
class PastedPictures:
    files: Files
    lesson: Collection[str]  # the lines of the template
    _contents: dict[str, bytes] = field(default_factory=dict)  # by name
    _names: dict[bytes, str] = field(default_factory=dict)

    def taken_from(self, cell: Cell) -> Cell:
        """A name changes with its picture, so a new picture is marked again."""
        if cell.is_code or not (cell.attachments or _PICTURE.search(cell.text)):
            return cell
        attached = {name: _decoded(text) for name, text in cell.attachments}

        def named(found: re.Match[str]) -> str:
            content = self._content(_address(found), cell.file, attached)
            return found[0] if content is None else self._name(content)

        is_answer = ANSWER_LABEL.search(cell.text)
        lines = (
            line if not is_answer and f"# {line}" in self.lesson else _PICTURE.sub(named, line)
            for line in cell.lines
        )
        return replace(cell, text="\n".join(lines), attachments=())

    def names_in(self, cell: Cell) -> tuple[str, ...]:
        return () if cell.is_code else tuple(_NAME.findall(self.taken_from(cell).text))

    def named_in(self, answer: str) -> list[bytes]:
        names = dict.fromkeys(_NAME.findall(answer))
        return [self._contents[name] for name in names if name in self._contents]

    def _content(self, address: str, notebook: str, attached: dict[str, bytes]) -> bytes | None:
        if address.startswith("data:"):
            return _decoded(address.partition(",")[2])
        path = unquote(address.partition(' "')[0].strip("<> "))  # a title may follow it
        if path.startswith("attachment:"):
            return attached.get(path.removeprefix("attachment:"))
        return self.files.get(notebook[: notebook.rfind("/") + 1] + path.removeprefix("./"))

    def _name(self, content: bytes) -> str:
        if content not in self._names:
            name = self._names[content] = picture_name(content)
            self._contents[name] = content
        return self._names[content]


def _address(picture: re.Match[str]) -> str:
    return picture[1] or picture[2]


def _decoded(text: str) -> bytes:
    with contextlib.suppress(ValueError):
        return base64.b64decode(text.partition('"')[0])
    return b""
