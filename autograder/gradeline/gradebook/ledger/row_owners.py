"""Whose row of marks.csv it is, and for which exercise, after a spreadsheet has had its way."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from gradeline.gradebook.intake.matching import IdIndex, loosely
from gradeline.gradebook.intake.table import fold
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import BONUS, DEDUCTION, short_digest
from gradeline.gradebook.ledger.marks_reader import SheetRow
from gradeline.gradebook.ledger.marks_writer import RowKey, read_key

_MONTH = "(?:jan|feb|m[aä]r|apr|ma[iy]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*"
_PART = rf"(?:\d\d?|(?:19|20)\d\d|{_MONTH})"
_DATE = rf"(?i){_PART}(?:(?:[-/.: ]+|(?<=[a-z])|(?=[a-z])){_PART}){{1,2}}\.?"
_NOT_PLAIN = re.compile(r"[^ -~]|\?")
_EXACT_DIGITS = 15  # of a spreadsheet's numbers


class OwnedRow(NamedTuple):
    cells: SheetRow
    student: str
    exercise: str
    key: RowKey | None  # None for a row that was typed, or copied from another


def known_students(book: Book) -> set[str]:
    """With ids that a roster has since replaced, which older copies still have."""
    return {*book.marks, *book.renames, *(s for ever in book.ever_owners.values() for s in ever)}


def known_exercises(book: Book) -> set[str]:
    marked = {name for marks in book.marks.values() for name in marks}
    return marked | {e.id for version in book.versions for e in version.exercises}


def only_student(typed: str, found: list[str]) -> str:
    """Raises ValueError unless what was typed found exactly one."""
    if not found:
        raise ValueError(f"there is no student {typed!r}. Use an id from grades.csv.")
    if len(found) > 1:
        raise ValueError(f"{typed!r} could be {' or '.join(found)}. Write the id exactly.")
    return found[0]


class RowOwners:
    def __init__(self, book: Book, rows: Iterable[SheetRow]) -> None:
        self._book = book
        self._students = known_students(book)
        self._exercises = known_exercises(book)
        self._key_uses = Counter(row.key for row in rows)
        self._keyed: dict[str, dict[str, str]] = {}
        self._rewritten: dict[str, list[str]] = {}  # the exercises that a cell may have been

    @cached_property
    def _student_index(self) -> IdIndex[str]:
        return IdIndex((student, student) for student in sorted(self._students))

    def find(self, row: SheetRow) -> list[OwnedRow]:
        """One for each student whom the row now stands for. Raises ValueError."""
        key = read_key(row.key)
        if row.key and not key:
            raise ValueError("its key is damaged, or its cells have moved. Undo that edit.")
        exercise = self._rewritten_exercise(row.exercise, key) or self._exercise(row.exercise)
        student, key = self._student(row, exercise, key)
        return [OwnedRow(row, now, exercise, key) for now in self._book.present_ids(student)]

    def _students_by_key(self, exercise: str) -> dict[str, str]:
        if exercise not in self._keyed:
            self._keyed[exercise] = {short_digest(s, exercise): s for s in self._students}
        return self._keyed[exercise]

    def _rewritten_exercise(self, typed: str, key: RowKey | None) -> str:
        """A spreadsheet turns the id 1.10 into 1.1, which may be another exercise's."""
        if typed not in self._rewritten:
            self._rewritten[typed] = [
                e for e in self._exercises - {typed} if _is_rewritten(e, typed)
            ]
        fitting = (e for e in self._rewritten[typed] if key and key.row in self._students_by_key(e))
        return next(fitting, "")

    def _exercise(self, typed: str) -> str:
        if typed in self._exercises:
            return typed
        found = [name for name in self._exercises if loosely(name) == loosely(typed)]
        found = found or [kind for kind in (BONUS, DEDUCTION) if fold(kind) == fold(typed)]
        if len(found) != 1:
            names = ", ".join([*(e.id for e in self._book.version.exercises), "bonus", "deduction"])
            raise ValueError(f"there is no exercise {typed!r}. Use one of: {names}.")
        return found[0]

    def _student(
        self, row: SheetRow, exercise: str, key: RowKey | None
    ) -> tuple[str, RowKey | None]:
        typed = row.student
        if key and typed in self._students and short_digest(typed, exercise) == key.row:
            return typed, key
        found = self._student_index.find(typed)
        if key and (keyed := self._students_by_key(exercise).get(key.row)):
            is_copy = self._key_uses[row.key] > 1
            rewritten = not found and not is_copy and _is_rewritten(keyed, typed)
            if rewritten or loosely(keyed) == loosely(typed):
                return keyed, key
            if found and not is_copy and keyed not in self._book.present_ids(found[0]):
                raise ValueError(
                    f"it names {typed}, but it is the row of {keyed}. Was one column sorted alone?"
                )
        return only_student(typed, found), None


def _is_rewritten(written: str, cell: str) -> bool:
    """Whether a spreadsheet makes that of the id: as a date, as 1.2E+11, or without its accents."""
    if not written.isascii():
        return _NOT_PLAIN.sub("", written) == _NOT_PLAIN.sub("", cell)
    if re.fullmatch(_DATE, written):
        return bool(re.match(_DATE, cell)) and re.sub(r"\d", "0", cell) != re.sub(
            r"\d", "0", written
        )
    try:
        before, after = float(written), float(cell.replace(",", "."))
    except ValueError:
        return False
    if "e" in cell.lower():
        return math.isclose(before, after, rel_tol=0.05)
    return math.isclose(before, after, rel_tol=1e-14 if len(written) > _EXACT_DIGITS else 0)
