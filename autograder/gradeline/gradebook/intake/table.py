"""CSV files as spreadsheets save them: reading, changing single cells, and writing."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from gradeline.core.errors import UserError
from gradeline.core.wording import printable
from gradeline.gradebook.intake.header import find_header

NOT_UNICODE = (
    "is in an older encoding, and does not read as Western text in Windows-1252. "
    "Save the file as CSV UTF-8."
)
READ_AS_WESTERN = "Files that were read as Windows-1252"
CHECK_ACCENTS = "If its accents look wrong, save it as CSV UTF-8."

_MARKS = {
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}
# Bytes that are not UTF-8 pass through. Their cell is refused, unless it is Western text.
_KEEP_BYTES = {"utf_8": "surrogateescape"}
_UNDECODED = re.compile("[\udc80-\udcff]")
_LONGEST_HEADING = 300
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"[+-]?(\d+(\.\d*)?|\.\d+|\d*,(?!\d{3}$)\d+)([eE][+-]?\d{1,2})?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([,.' ])\d{3}(\1\d{3})*(?!\1)[.,]\d+")

csv.field_size_limit(2**31 - 1)  # a student's text may be any length


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: list[str]
    text: str  # as it stands in the file
    label: str = ""  # of the file

    def __getitem__(self, column: int | None) -> str:
        if not is_decoded(cell := self.raw(column)):
            raise UserError(f"{self.label}, row {self.number}: a cell {NOT_UNICODE}")
        return cell

    def raw(self, column: int | None) -> str:
        """The cell, even if it is in an unknown encoding: to be tested, and never shown."""
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    label: str
    encoding: str
    bom: bytes
    delimiter: str
    header: Row
    records: list[Row]  # the whole file

    @cached_property
    def rows(self) -> list[Row]:
        """Below the header, without empty rows and repeats of the header."""
        below = self.records[self.header.number :]
        return [
            row for row in below if "".join(row.cells).strip() and row.cells != self.header.cells
        ]

    @cached_property
    def headings(self) -> list[str]:
        return [fold(cell) for cell in self.header.cells]

    def column(self, *names: str) -> int | None:
        """The column with the first of these headings that the table has."""
        for name in names:
            if self.headings.count(name) > 1:
                raise UserError(f"{self.label} has two columns named {name}. Remove one.")
            if name in self.headings:
                return self.headings.index(name)
        return None

    def error(self, row: Row, problem: str) -> UserError:
        return UserError(f"{self.label}, row {row.number}: {problem}")

    def with_cells(
        self, values: Mapping[int, Mapping[int, str]], only: Sequence[int] | None = None
    ) -> bytes:
        """The file with some cells set, by row number and column. No other byte changes.

        With `only`, the file is cut down to those columns of the header and its rows.
        """
        texts = []
        for row in [self.header, *self.rows] if only else self.records:
            body = row.text.rstrip("\r\n")
            cells = self._split(body) if only or row.number in values else [body]
            for column, value in values.get(row.number, {}).items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = self._in_style_of(cells[column], value)
            if only:
                cells = [cells[i] if i < len(cells) else "" for i in only]
            texts.append(self.delimiter.join(cells) + row.text[len(body) :])
        return self.bom + "".join(texts).encode(self.encoding, _errors(self.encoding))

    def _split(self, body: str) -> list[str]:
        """Each cell with its quotes and spaces."""
        separator = re.escape(self.delimiter)
        cell = f'( *"[^"]*(?:""[^"]*)*"|[^{separator}]*){separator}'
        return re.findall(cell, body + self.delimiter)

    def _in_style_of(self, cell: str, value: str) -> str:
        old = cell.lstrip(" ")
        quoted = old.startswith('"') or self.delimiter in value
        return cell.removesuffix(old) + (f'"{value}"' if quoted else value)


def is_decoded(text: str) -> bool:
    return not _UNDECODED.search(text)


def _decoded(cell: str) -> str:
    """Each cell is judged alone, so what a student wrote has no say in how another is read."""
    if cell.isascii() or is_decoded(cell):
        return cell
    # Its patterns take time to compile, and few files need them.
    from gradeline.gradebook.intake.western_text import as_western_text

    return as_western_text(cell.encode(errors="surrogateescape")) or cell


def _errors(encoding: str) -> str:
    return _KEEP_BYTES.get(encoding, "replace")


def fold(text: str) -> str:
    """Text without the case, spacing and punctuation in which people's spellings differ."""
    letters = unicodedata.normalize("NFKC", text).casefold()
    # Combining marks are kept: in Hindi they are the vowels.
    kept = (c if c.isalnum() or unicodedata.category(c)[0] == "M" else " " for c in letters)
    return " ".join("".join(kept).split())


def read_table(
    data: bytes,
    label: str,
    is_header: Callable[[set[str]], bool],
    needs: str,
    has_shape: Callable[[list[str], list[str]], bool] = lambda cells, below: False,
) -> Table:
    """`is_header` sees a row's folded cells; `needs` says in words what it looks for.

    `has_shape` knows a header in any language, from its cells and those of the row below.
    """
    if data.startswith(_WORKBOOKS):
        raise UserError(f"{label} is a workbook, not a CSV file. Save it as CSV UTF-8.")
    bom = next((mark for mark in _MARKS if data.startswith(mark)), b"")
    encoding = _MARKS.get(bom, "utf_8")
    text = data[len(bom) :].decode(encoding, _errors(encoding))
    plain = text.replace("\0", " ")  # csv refuses a NUL before Python 3.11

    def fits(cells: list[str], below: list[str]) -> bool:
        short = {fold(_decoded(cell)) for cell in cells if len(cell) < _LONGEST_HEADING}
        return is_header(short) or has_shape(cells, below)

    try:
        header = find_header(plain, fits)
    except ValueError as error:
        raise UserError(f"{label} has no header row with {needs}. {error}") from error
    if header is None:
        advice = "" if is_decoded(text) and text == plain else " Save the file as CSV UTF-8."
        raise UserError(f"{label} has no header row with {needs}.{advice}")
    titles = [Row(n + 1, [], "" if n else text[: header.start]) for n in range(header.number - 1)]
    records = [*titles, *_records(text, header.start, header.number, header.delimiter, label)]
    table = Table(label, encoding, bom, header.delimiter, records[len(titles)], records)
    for row in table.rows:
        if "".join(row.cells[len(header.cells) :]).strip():
            advice = f"Put quotes around a cell that holds {header.delimiter!r}."
            raise table.error(row, f"it has more cells than the header. {advice}")
    return table


def _records(text: str, start: int, number: int, delimiter: str, label: str) -> Iterator[Row]:
    lines = io.StringIO(text.replace("\0", " "), newline="")
    lines.seek(start)
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True):
            raw = text[start : lines.tell()]
            yield Row(number, cells if raw.isascii() else list(map(_decoded, cells)), raw, label)
            number, start = number + 1, lines.tell()
    except csv.Error as error:
        problem = f"a quotation mark is not closed or is out of place ({error})."
        raise UserError(f"{label}, row {number}: {problem}") from error


def parse_number(cell: str) -> float | None:
    """As 7.5, 7,5 or 1,000.00. None for anything else, and for the ambiguous 1,000."""
    plain = unicodedata.normalize("NFKC", cell).strip().removeprefix("'").replace("−", "-")
    if grouped := _GROUPED.fullmatch(plain):
        plain = plain.replace(grouped[1], "").replace(",", ".")
    return float(plain.replace(",", ".")) if _NUMBER.fullmatch(plain) else None


def format_number(number: float | None) -> str:
    return "" if number is None else f"{number + 0:.5f}".rstrip("0").rstrip(".")


def to_csv(rows: Iterable[Sequence[str]]) -> str:
    """A cell that a spreadsheet would run as a formula gets an apostrophe in front."""
    output = io.StringIO()
    csv.writer(output).writerows(
        ["'" + cell if _FORMULA.match(cell) else cell for cell in map(printable, row)]
        for row in rows
    )
    return output.getvalue()


def unescape(cell: str) -> str:
    """Takes off the apostrophe that `to_csv` added."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
