"""CSV files as spreadsheets save them: reading, changing single cells, and writing."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from charset_normalizer import from_bytes

from gradeline.core.errors import UserError
from gradeline.core.wording import printable

_DELIMITERS = ",;\t|"
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_TITLE_ROWS = 50
_FORMULA = re.compile(r"'*\s*[=+\-@]")


@dataclass(frozen=True)
class Row:
    number: int  # as a spreadsheet shows it
    cells: list[str]
    text: str  # as it stands in the file

    def __getitem__(self, column: int | None) -> str:
        return self.cells[column].strip() if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    label: str
    encoding: str
    bom: bytes
    delimiter: str
    header: Row
    records: list[Row]  # the whole file

    @property
    def rows(self) -> list[Row]:
        """Below the header, without empty rows and repeats of the header."""
        below = self.records[self.header.number :]
        return [
            row for row in below if "".join(row.cells).strip() and row.cells != self.header.cells
        ]

    def column(self, *names: str) -> int | None:
        """The column with the first of these headings that the table has."""
        headings = [fold(cell) for cell in self.header.cells]
        for name in names:
            if headings.count(name) > 1:
                raise UserError(f"{self.label} has two columns named {name}. Remove one.")
            if name in headings:
                return headings.index(name)
        return None

    def error(self, row: Row, problem: str) -> UserError:
        return UserError(f"{self.label}, row {row.number}: {problem}")

    def with_cells(self, column: int, values: Mapping[int, str]) -> bytes:
        """The file with one column's cells set, by row number. No other byte changes."""
        texts = (
            self._set_cell(row, column, values[row.number]) if row.number in values else row.text
            for row in self.records
        )
        return self.bom + "".join(texts).encode(self.encoding)

    def _set_cell(self, row: Row, column: int, value: str) -> str:
        body = row.text.rstrip("\r\n")
        separator = re.escape(self.delimiter)
        cells = re.findall(f'( *"(?:[^"]|"")*"|[^{separator}]*){separator}', body + self.delimiter)
        cells += [""] * (column + 1 - len(cells))
        old = cells[column].lstrip(" ")
        quoted = old.startswith('"') or self.delimiter in value
        cells[column] = cells[column].removesuffix(old) + (f'"{value}"' if quoted else value)
        return self.delimiter.join(cells) + row.text[len(body) :]


def fold(text: str) -> str:
    """Text without the case, spacing and punctuation in which people's spellings differ."""
    return " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", text).casefold()))


def read_table(data: bytes, label: str, is_header: Callable[[set[str]], bool], needs: str) -> Table:
    """`is_header` sees a row's folded cells; `needs` says in words what it looks for."""
    decoded = from_bytes(data, cp_isolation=_ENCODINGS, threshold=100).best()
    if decoded is None or data.startswith(_WORKBOOKS):
        raise UserError(f"{label} is not a CSV file. Save it as CSV (UTF-8).")
    marks = {
        codecs.BOM_UTF8: "utf_8",
        codecs.BOM_UTF16_LE: "utf_16_le",
        codecs.BOM_UTF16_BE: "utf_16_be",
    }
    bom = next((mark for mark in marks if data.startswith(mark)), b"")
    text = str(decoded)
    found = _find_header(text, label, is_header)
    if not found:
        raise UserError(f"{label} has no header row with {needs}.")
    header, delimiter = found
    records = list(_records(text, delimiter, label, strict=True))
    table = Table(label, marks.get(bom, decoded.encoding), bom, delimiter, header, records)
    for row in table.rows:
        if "".join(row.cells[len(header.cells) :]).strip():
            advice = f"Put quotes around a cell that holds {delimiter!r}."
            raise table.error(row, f"it has more cells than the header. {advice}")
    return table


def _find_header(
    text: str, label: str, is_header: Callable[[set[str]], bool]
) -> tuple[Row, str] | None:
    """The topmost row that fits, since students' text can only lie below the real header."""
    readings: dict[str, dict[int, Row]] = {}  # for each delimiter, the rows by where they start
    for delimiter in _DELIMITERS:
        rows = list(islice(_records(text, delimiter, label, strict=False), _TITLE_ROWS))
        starts = accumulate((len(row.text) for row in rows), initial=0)
        readings[delimiter] = dict(zip(starts, rows, strict=False))
    # A line inside a quoted cell starts a row only under the wrong delimiter.
    shared = set.intersection(*map(set, readings.values()))
    found = [
        (_headings_in(row) < 2, start, -_headings_in(row), row, delimiter)
        for delimiter, rows in readings.items()
        for start, row in rows.items()
        if start in shared and is_header({fold(cell) for cell in row.cells})
    ]
    # One heading alone is a title, if a wider row fits too.
    return min(found, key=lambda entry: entry[:3])[3:] if found else None


def _headings_in(row: Row) -> int:
    return sum(any(map(str.isalpha, cell)) for cell in row.cells)


def _records(text: str, delimiter: str, label: str, *, strict: bool) -> Iterator[Row]:
    lines = io.StringIO(text, newline="")
    number = start = 0
    try:
        for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict):
            number += 1
            yield Row(number, cells, text[start : lines.tell()])
            start = lines.tell()
    except csv.Error as error:
        if strict:
            problem = f"a quotation mark is not closed or is out of place ({error})."
            raise UserError(f"{label}, row {number + 1}: {problem}") from error


def parse_number(cell: str) -> float | None:
    """With a decimal point or comma. None for anything else, and for the ambiguous 1,000."""
    plain = unicodedata.normalize("NFKC", cell).strip().removeprefix("'").replace("−", "-")
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\d*\.\d+|\d*,(?!\d{3}$)\d+)([eE][+-]?\d{1,2})?", plain):
        return float(plain.replace(",", "."))
    return None


def format_number(number: float | None) -> str:
    return "" if number is None else f"{number + 0:.2f}".rstrip("0").rstrip(".")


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
