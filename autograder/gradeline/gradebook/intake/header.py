"""Finds the header and the delimiter of a CSV file, whatever students wrote in its cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice, pairwise
from typing import NamedTuple

_TITLE_ROWS = 50
_QUOTED = r'(?: *"[^"]*(?:""[^"]*)*"(?!"))?'
# "Last, First;ID" is split at the semicolon, so a comma before a space is tried last.
_FIRST_DELIMITER = [
    re.compile(_QUOTED + r'(?:[^,;\t|"\r\n]|, )*(,(?! )|[;\t|])'),
    re.compile(_QUOTED + r"[^,;\t|\r\n]*([,;\t|])"),
]


class Line(NamedTuple):
    """A record, split at the delimiter that ends its first cell."""

    number: int
    start: int  # in the text
    delimiter: str
    cells: list[str]

    @property
    def width(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)

    @property
    def headings(self) -> int:
        return sum(any(map(str.isalpha, cell)) for cell in self.cells)


def find_header(text: str, fits: Callable[[list[str], list[str]], bool]) -> Line | None:
    """The topmost row that fits, given its cells and the next row's.

    A student's text is never a row's first cell, so it stays within one cell of one line here.
    Raises ValueError if the row lies below what may be the real header, with a heading mistyped.
    """
    lines = [line for line in islice(_lines(text), _TITLE_ROWS) if line.width]
    ended = [*lines, Line(0, 0, "", [])]
    fitting = [line for line, below in pairwise(ended) if fits(line.cells, below.cells)]
    # One heading alone is a title, if a wider row fits too.
    header = min(fitting, key=lambda line: line.width < 2, default=None)
    if header is None:
        return None
    for above in lines[: lines.index(header)]:
        if above.delimiter == header.delimiter and above.headings >= max(2, header.headings):
            raise ValueError(f"Fix the headings in row {above.number}, or delete that row.")
    return header


def _lines(text: str) -> Iterator[Line]:
    stream = io.StringIO(text, newline="")
    number = 0
    while (start := stream.tell()) < len(text):
        first = next(filter(None, (form.match(text, start) for form in _FIRST_DELIMITER)), None)
        delimiter = first[1] if first else ","
        number += 1
        cells = next(csv.reader(stream, delimiter=delimiter, skipinitialspace=True))
        yield Line(number, start, delimiter, cells)
