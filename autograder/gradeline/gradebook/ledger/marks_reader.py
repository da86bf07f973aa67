"""Splits marks.csv into rows. The file holds students' text, which must never steer that."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from gradeline.core.errors import UserError
from gradeline.core.wording import printable
from gradeline.gradebook.intake.matching import loosely
from gradeline.gradebook.intake.table import Row, Table, fold, read_table, unescape
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.marks_writer import ANY_KEY, COLUMNS, answer_cell

_REQUIRED = {"student", "exercise", "points"}
_SEPARATORS = re.compile(r'[,;\t|"]')


class SheetRow(NamedTuple):
    source: Row
    student: str
    exercise: str
    answer: str
    points: str
    comment: str | None  # None where the file has no such column
    out_of: str
    note: str
    key: str
    extra: dict[str, str]  # every column that staff added, by its heading


class Sheet(NamedTuple):
    table: Table
    rows: list[SheetRow]
    columns: dict[str, int | None]

    def has(self, column: str) -> bool:
        return self.columns[column] is not None


def read_sheet(
    data: bytes, label: str, students: Collection[str], exercises: Collection[str]
) -> Sheet:
    table = read_table(data, label, _REQUIRED.issubset, "student, exercise and points")
    top = "".join(row.text for row in table.records[: table.header.number])
    if any(_is_a_marks_row(line, students, exercises) for line in top.splitlines()):
        raise UserError(
            f"{label} has no header row above its marks. Make this its first row: "
            + ",".join(COLUMNS)
        )
    columns = {name: table.column(fold(name), f"{name}s") for name in COLUMNS}
    extra: dict[str, int] = {}
    for column in range(len(table.header.cells)):
        name = unescape(table.header[column])
        if column not in columns.values():
            extra[name if name and name not in extra else f"column {column + 1}"] = column
    rows = [_sheet_row(row, columns, extra) for row in table.rows]
    return Sheet(table, rows, columns)


def _sheet_row(row: Row, columns: dict[str, int | None], extra: dict[str, int]) -> SheetRow:
    """An unknown encoding is refused only in the cells that staff fill in."""
    comment = unescape(row[columns["comment"]]).replace("\r\n", "\n").replace("\r", "\n")
    return SheetRow(
        row,
        unescape(row.raw(columns["student"])),
        row[columns["exercise"]],
        unescape(row.raw(columns["answer"])),
        row[columns["points"]],
        None if columns["comment"] is None else comment,
        row[columns["out_of"]],
        row.raw(columns["note"]),
        row[columns["key"]],
        {name: unescape(row[column]) for name, column in extra.items()},
    )


def spilled_rows(sheet: Sheet, book: Book) -> Iterator[SheetRow]:
    """The rows that are pieces of an answer, as when a file was saved without its quotes."""
    if not sheet.has("answer"):
        return
    separator, whole = sheet.table.delimiter, {row.answer for row in sheet.rows}
    rows_of: dict[str, list[SheetRow]] = {}
    for row in sheet.rows:
        rows_of.setdefault(row.student if row.student in book.work else "", []).append(row)
    pieces = set()
    for upload, outline in book.outlines.items():
        for exercise, answer in outline.answers.items():
            if separator not in answer or (cell := printable(answer_cell(answer)).strip()) in whole:
                continue
            first, *rest = cell.splitlines()
            for row in (row for s in (*book.owners(upload), "") for row in rows_of.get(s, ())):
                if row.exercise == exercise and _is_cut_short(sheet, row, cell):
                    pieces |= {fold(line) for line in rest if separator in line}
                    start = separator.join([row.student, exercise, first])
                    if separator in first and row.source.text.startswith(start):
                        yield row
    yield from (row for row in sheet.rows if pieces and fold(row.source.text) in pieces)


def _is_cut_short(sheet: Sheet, row: SheetRow, answer: str) -> bool:
    """Whether this may be the answer's own row, with only its beginning under answer."""
    if ANY_KEY.fullmatch(row.key) and row.key not in answer:
        return False
    if not fold(answer):  # mere separators look like empty cells, but make the row too long
        return len(row.source.cells) > len(sheet.table.header.cells)
    return fold(answer).startswith(fold(row.answer))


def _is_a_marks_row(line: str, students: Collection[str], exercises: Collection[str]) -> bool:
    """An answer stands after its row's ids, so a header found at or below those is a student's."""
    cells = [loosely(cell) for cell in _SEPARATORS.split(line) if cell.strip()]
    named = set(cells) & set(map(loosely, exercises))
    if ANY_KEY.search(line) or (len(cells) > 2 and cells[1] in named - set(COLUMNS)):
        return True
    return bool(named) and not set(cells).isdisjoint(set(map(loosely, students)) - set(COLUMNS))
