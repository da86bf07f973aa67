"""Writes marks.csv: staff's points for written answers, their overrides, bonuses and deductions.

The ledger keeps every mark, so a row can be lost without losing its mark. Each row ends in a
key that spreadsheets leave alone. It says what the row showed when it was written, so reading
it back tells the cells that a marker changed from those that are merely old.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

from gradeline.gradebook.intake.table import format_number, to_csv
from gradeline.gradebook.ledger.exercise_marks import MarkRow
from gradeline.gradebook.ledger.facts import short_digest
from gradeline.gradebook.ledger.mark_rules import Reach

MARKS_NAME = "marks.csv"
COLUMNS = ("student", "exercise", "answer", "points", "comment", "out_of", "note", "key")

_HEX = "[0-9a-f]"
_V1 = rf"v1-({_HEX}{{10}})-({_HEX}{{10}})-([mb])([cb])"
_V2 = rf"v2-({_HEX}{{10}})-({_HEX}*)-(\d+(?:\.\d+)?)-({_HEX}*)-([mb])([cb])([gws])-({_HEX}{{4}})"
ANY_KEY = re.compile(f"{_V1}|{_V2}", re.IGNORECASE)
_REACHES: dict[str, Reach] = {"g": "group", "w": "work", "s": "student"}

_LONGEST_CELL = 30_000  # spreadsheets cut or split a longer one
_NOT_PLAIN = re.compile(r"[^a-zA-Z0-9]+")


class RowKey(NamedTuple):
    row: str  # a digest of the student and the exercise
    answer_id: str
    shows_points: bool
    shows_comment: bool
    # Format 1 has none of these:
    out_of: float | None = None
    base: str | None = None
    told: Reach | None = None
    note: str | None = None  # a digest


def read_key(cell: str) -> RowKey | None:
    if not (match := ANY_KEY.fullmatch(cell.lower())):
        return None
    if match[1]:
        return RowKey(match[1], match[2], match[3] == "m", match[4] == "c")
    row, answer_id, hundredths, base, points, comment, reach, note = match.groups()[4:]
    out_of = round(float(hundredths) / 100, 5)
    return RowKey(
        row, answer_id, points == "m", comment == "c", out_of, base, _REACHES[reach], note
    )


def note_digest(note: str) -> str:
    """Of the characters that survive any encoding."""
    return short_digest(_NOT_PLAIN.sub("", note))[:4]


def answer_cell(answer: str) -> str:
    answer = answer.replace("\r\n", "\n")
    if len(answer) > _LONGEST_CELL:
        answer = answer[:_LONGEST_CELL] + " [continues in feedback.html]"
    return answer


def marks_csv(rows: Iterable[MarkRow]) -> str:
    rows = sorted(rows, key=lambda row: row.answer is None)
    extra = list(dict.fromkeys(name for row in rows if row.base for name in row.base.extra))
    lines = [[*COLUMNS, *extra]]
    for row in rows:
        mark, target = row.base, row.target
        cells = [row.student, target.exercise, _quoted(answer_cell(row.answer or ""))]
        cells.append(format_number(mark.points) if mark and row.shows_points else "")
        cells.append(mark.comment if mark and row.shows_comment else "")
        cells += [format_number(target.out_of or None), row.note]
        lines.append([*cells, _key(row), *(mark.extra.get(n, "") if mark else "" for n in extra)])
    text = to_csv(lines)
    # Excel reads other characters rightly only after a byte-order mark.
    return text if text.isascii() else "\ufeff" + text


def _quoted(answer: str) -> str:
    """LibreOffice splits an unquoted `x;5` in two, which would put the 5 under points.

    A cell with a line break gets quotes.
    """
    splits = ";" in answer or "\t" in answer or "|" in answer
    return answer + "\n" if splits and not re.search('[,"\n]', answer) else answer


def _key(row: MarkRow) -> str:
    target = row.target
    state = ("m" if row.shows_points else "b") + ("c" if row.shows_comment else "b") + row.reach[0]
    return (
        f"v2-{short_digest(row.student, target.exercise)}-{target.answer_id}-"
        f"{format_number(target.out_of * 100)}-{row.base.token if row.base else ''}-{state}-"
        f"{note_digest(row.note)}"
    )
