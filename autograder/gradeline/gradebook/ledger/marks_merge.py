"""Merges marks.csv into the ledger, and writes it again from there."""

import getpass
import hashlib
from collections.abc import Iterable, Sequence

from gradeline.core.atomic import write_atomically
from gradeline.core.errors import UserError
from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.intake.table import fold
from gradeline.gradebook.ledger.changes import record_changes
from gradeline.gradebook.ledger.exercise_marks import CLEAR
from gradeline.gradebook.ledger.facts import FORMAT_1_MARKER
from gradeline.gradebook.ledger.grades import Grade, derive_grades
from gradeline.gradebook.ledger.mark_rules import MarkEdit, describe_mark, set_mark
from gradeline.gradebook.ledger.marks_reader import Sheet, SheetRow, read_sheet, spilled_rows
from gradeline.gradebook.ledger.marks_writer import MARKS_NAME, marks_csv
from gradeline.gradebook.ledger.row_edits import RowEdits, given_points
from gradeline.gradebook.ledger.row_owners import (
    OwnedRow,
    RowOwners,
    known_exercises,
    known_students,
)
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import now

OLDER_COPY = "marks.csv was an older copy, and these later marks stand"
LEFT_OUT = "Rows of marks.csv that count for nobody"

_MOST_PROBLEMS = 10
_SUMS = {"", "sum", "total", "mean", "average", "median", "count"}

Problems = dict[int, UserError]  # by row number


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return "staff"


class MarksFile:
    def __init__(self, store: Store, marker: str | None = None) -> None:
        self._store = store
        self._path = store.folder / MARKS_NAME
        self.marker = marker or login_name()
        self.notices: list[Notice] = []  # about the copies that were merged

    def _unmerged(self) -> bytes:
        data = self._path.read_bytes() if self._path.exists() else b""
        return b"" if not data.strip() or _digest(data) == self._store.setting("merged") else data

    def merge(self) -> None:
        """Stores every edit, or refuses the whole file."""
        if not (data := self._unmerged()):
            return
        store, problems = self._store, Problems()
        exercises = known_exercises(store.book)
        sheet = read_sheet(data, str(self._path), known_students(store.book), exercises)
        for spilled in spilled_rows(sheet, store.book):
            advice = "Save the file as CSV again, with quotes around its cells."
            _note(problems, sheet, spilled, f"it is a piece of a student's answer. {advice}")
        rows = self._owned(sheet, problems)
        edits = self._edits(sheet, rows, problems)
        with store.transaction():
            at = now()
            for row, edit in edits:
                try:
                    set_mark(store, edit, by=self.marker, at=at)
                except ValueError as problem:
                    _note(problems, sheet, row.cells, problem)
                if row.student not in store.book.work:
                    detail = "They now have no submission. The mark is kept in their history."
                    self.notices.append(Notice(LEFT_OUT, row.student, detail))
            if problems:
                raise _refusal(problems)
            store.set("merged", _digest(data))
        self.notices += filter(None, (self._overtaken(row, at) for row in rows))

    def rewrite(self, grades: Iterable[Grade]) -> bool:
        """False if staff have saved the file since it was merged. It is then left alone."""
        data = marks_csv(row for grade in grades for row in grade.rows.values()).encode()
        if self._unmerged():
            return False
        if not self._path.exists() or self._path.read_bytes() != data:
            write_atomically(self._path, data)
        self._store.set("merged", _digest(data))
        return True

    def _owned(self, sheet: Sheet, problems: Problems) -> list[OwnedRow]:
        owners, rows = RowOwners(self._store.book, sheet.rows), []
        for row in sheet.rows:
            if not (row.exercise or row.key or row.comment) and fold(row.student) in _SUMS:
                detail = "It names no student and no exercise, so it was taken for a sum."
                self.notices.append(Notice(LEFT_OUT, f"Row {row.source.number}", detail))
                continue
            try:
                rows += owners.find(row)
            except ValueError as problem:
                _note(problems, sheet, row, problem)
        return rows

    def _edits(
        self, sheet: Sheet, rows: Sequence[OwnedRow], problems: Problems
    ) -> list[tuple[OwnedRow, MarkEdit]]:
        reader = RowEdits(self._store, sheet, rows)
        filled: dict[tuple[str, str], OwnedRow] = {}
        edits = []
        for row in rows:
            try:
                if row.cells.points:
                    first = filled.setdefault((row.student, row.exercise), row)
                    if first is not row and given_points(first) != given_points(row):
                        number = first.cells.source.number
                        raise ValueError(
                            f"row {number} gives this answer other points. Keep one row."
                        )
                if edit := reader.edit(row):
                    edits.append((row, edit))
            except ValueError as problem:
                _note(problems, sheet, row.cells, problem)
        # A row that was emptied takes nothing back from its twin that has points.
        return [
            (row, edit)
            for row, edit in edits
            if row.cells.points or not edit.sets_points or (row.student, row.exercise) not in filled
        ]

    def _overtaken(self, row: OwnedRow, at: str) -> Notice | None:
        """An empty or old cell may have been meant to take a later mark back. It does not."""
        history = self._store.book.marks_of(row.student, row.exercise)
        if not history or (row.key and row.key.base == history[-1].token):
            return None
        mark, comment = history[-1], row.cells.comment
        same_comment = comment is None or fold(comment) == fold(mark.comment)
        if mark.conflict or (given_points(row) == mark.points and same_comment):
            return None
        if mark.at == at and (len(history) == 1 or not row.key or row.key.base == mark.replaces):
            return None
        if row.key and row.key.base is None and FORMAT_1_MARKER in (m.by for m in history[-2:]):
            return None
        advice = f"To take it back, open the file afresh and write {CLEAR}."
        return Notice(OLDER_COPY, row.student, f"{row.exercise}: {describe_mark(mark)}. {advice}")


def merged_grades(store: Store, marks: MarksFile) -> list[Grade]:
    """Every grade, with marks.csv merged and rewritten, and each change on record."""
    while True:
        marks.merge()
        with store.transaction():
            grades = derive_grades(store.book)
            record_changes(store, grades)
        if marks.rewrite(grades):
            return grades


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _note(problems: Problems, sheet: Sheet, row: SheetRow, problem: ValueError | str) -> None:
    problems.setdefault(row.source.number, sheet.table.error(row.source, str(problem)))


def _refusal(problems: Problems) -> UserError:
    lines = [str(problems[number]) for number in sorted(problems)[:_MOST_PROBLEMS]]
    if len(problems) > _MOST_PROBLEMS:
        lines.append(f"{len(problems) - _MOST_PROBLEMS} more rows have problems.")
    return UserError("\n".join(lines))
