"""Finds the picture files that a lesson's text shows, so that the handout has them too."""

import re
from collections.abc import Iterator
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from gradeline.core.archive import Files
from gradeline.core.errors import UserError
from gradeline.course.assignment import Assignment
from gradeline.course.supplied import path_within

_IMAGE_TAG = re.compile(
    r"""(?is)<!--.*?-->|<img\b[^>]*?\ssrc\s*=\s*(?:"([^"]*)|'([^']*)|([^\s>]+))"""
)
_SUFFIXES = (".avif", ".bmp", ".gif", ".jpeg", ".jpg", ".png", ".svg", ".webp")


def shown_pictures(assignment: Assignment) -> Files:
    """Only the text that students get is read, so an answer's pictures stay behind."""
    pictures = {}
    for address in map(urlsplit, _addresses(assignment)):
        if address.scheme or address.netloc or not address.path.lower().endswith(_SUFFIXES):
            continue
        name = path_within(unquote(address.path))
        if name and name.removeprefix("data/") in assignment.data:
            continue
        if not (name and (assignment.folder / name).is_file()):
            raise UserError(
                f"{assignment.solution} shows the picture {unquote(address.path)}, which is not "
                f"in {assignment.folder}. Put it there, and give its path from that folder."
            )
        pictures[name] = (assignment.folder / name).read_bytes()
    return pictures


def _addresses(assignment: Assignment) -> Iterator[str]:
    parser = MarkdownIt()
    for cell in assignment.lesson.cells:
        for block in parser.parse(cell.text) if cell.kind == "markdown" else ():
            for token in block.children or [block]:
                if token.type == "image":
                    yield str(token.attrs["src"])
                elif token.type.startswith("html"):
                    yield from map("".join, _IMAGE_TAG.findall(token.content))
