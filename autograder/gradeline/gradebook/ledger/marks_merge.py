"""Merges marks.csv into the ledger, and writes it again from there."""

import getpass
import hashlib
from collections.abc import Iterable, Sequence

from gradeline.core.atomic import write_atomically
from gradeline.core.errors import UserError
from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.intake.table import fold, is_decoded
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.changes import record_changes
from gradeline.gradebook.ledger.facts import BONUS, DEDUCTION, written_version
from gradeline.gradebook.ledger.grades import Grade, derive_grades
from gradeline.gradebook.ledger.mark_edits import MarkEdit, Marker, set_mark
from gradeline.gradebook.ledger.marks_reader import Sheet, SheetRow, read_sheet, spilled_rows
from gradeline.gradebook.ledger.marks_writer import MARKS_NAME, marks_csv, read_key
from gradeline.gradebook.ledger.merge_warnings import (
    overtaken,
    read_as_western,
    standing_merge_warnings,
    taken_for_a_sum,
    without_work,
)
from gradeline.gradebook.ledger.row_edits import RowEdits, given_points
from gradeline.gradebook.ledger.row_owners import (
    OwnedRow,
    RowOwners,
    known_exercises,
    known_students,
)
from gradeline.gradebook.ledger.rubric import marks_to_follow
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import now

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
        self._by = Marker(self.marker, is_named=bool(marker))

    @property
    def notices(self) -> list[Notice]:
        """About the copies that were merged, in this run or an earlier one."""
        return standing_merge_warnings(self._store.book)

    def unmerged(self) -> bytes:
        """The file, if staff have saved it since it was merged."""
        data = self._path.read_bytes() if self._path.exists() else b""
        return b"" if not data.strip() or _digest(data) == self._store.setting("merged") else data

    def merge(self) -> None:
        """Stores every edit, or refuses the whole file."""
        if not (data := self.unmerged()):
            return
        store, problems = self._store, Problems()
        exercises = known_exercises(store.book)
        sheet = read_sheet(data, str(self._path), known_students(store.book), exercises)
        for spilled in spilled_rows(sheet, store.book):
            advice = "Save the file as CSV again, with quotes around its cells."
            _note(problems, sheet, spilled, f"it is a piece of a student's answer. {advice}")
        _refuse_if_foreign(store.book, sheet)
        sums = [row for row in sheet.rows if _is_a_sum(row)]
        rows = self._owned(sheet, problems)
        edits = self._edits(sheet, rows, problems)
        warnings = [taken_for_a_sum(row.source.number) for row in sums]
        with store.transaction():
            at = now()
            for row, edit in edits:
                try:
                    added = set_mark(store, edit, by=self._by, at=at)
                except ValueError as problem:
                    _note(problems, sheet, row.cells, problem)
                    continue
                if added and added.sets_comment and _was_western(row.cells):
                    warnings.append(read_as_western(added))
                if added and row.student not in store.book.work:
                    warnings.append(without_work(row.student))
            if problems:
                raise _refusal(problems)
            store.add(*warnings, *overtaken(store.book, rows, self._by, at))
            store.set("merged", _digest(data))

    def rewrite(self, grades: Iterable[Grade]) -> bool:
        """False if staff have saved the file since it was merged. It is then left alone."""
        data = marks_csv(row for grade in grades for row in grade.rows.values()).encode()
        if self.unmerged():
            return False
        if not self._path.exists() or self._path.read_bytes() != data:
            write_atomically(self._path, data)
        self._store.set("merged", _digest(data))
        return True

    def _owned(self, sheet: Sheet, problems: Problems) -> list[OwnedRow]:
        owners, rows = RowOwners(self._store.book, sheet.rows), []
        for row in sheet.rows:
            if _is_a_sum(row):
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
                    _check_twin(filled.setdefault((row.student, row.exercise), row), row)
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


def merged_grades(store: Store, marks: MarksFile) -> list[Grade]:
    """Every grade, with marks.csv merged and rewritten, and each change on record."""
    while True:
        marks.merge()
        grades = _current_grades(store)
        record_changes(store, grades)
        if marks.rewrite(grades):
            return grades


def _current_grades(store: Store) -> list[Grade]:
    """Markers wait for a transaction, so a class is derived in one only if there is work to do."""
    store.refresh()
    grades = derive_grades(store.book)
    if not marks_to_follow(store.book, grades, now()):
        return grades
    with store.transaction():
        store.add(*marks_to_follow(store.book, derive_grades(store.book), now()))
    return derive_grades(store.book)


def _refuse_if_foreign(book: Book, sheet: Sheet) -> None:
    """Every assignment's file has the same name, and may have the same students and exercises."""
    keys = filter(None, (read_key(row.key) for row in sheet.rows))
    # Format 1's keys name an answer, which is not known until its upload is graded.
    named = [key.answer_id for key in keys if key.answer_id and (key.told or book.outlines)]
    known = {upload.answer_id for upload in book.uploads.values()}
    if not known.issuperset(named):
        known |= {
            v for o in book.outlines.values() for vs in o.versions.values() for v in vs.split()
        }
        known |= {m.answer_id for marks in book.marks.values() for h in marks.values() for m in h}
        named = [answer_id for answer_id in named if answer_id != written_version("")]
    if 2 * sum(answer_id in known for answer_id in named) < len(named):
        raise UserError(
            f"{sheet.table.label} seems to be another assignment's: most of its rows are for work "
            "that this folder has never held. Put the right copy there, or move this one away."
        )


def _was_western(row: SheetRow) -> bool:
    return not (is_decoded(row.source.text) or (row.comment or "").isascii())


def _is_a_sum(row: SheetRow) -> bool:
    return not (row.exercise or row.key or row.comment) and fold(row.student) in _SUMS


def _check_twin(first: OwnedRow, row: OwnedRow) -> None:
    """Two rows with points for one student and exercise must agree."""
    if first is row:
        return
    number, same_points = first.cells.source.number, given_points(first) == given_points(row)
    if row.exercise in (BONUS, DEDUCTION):
        if not same_points or first.cells.comment != row.cells.comment:
            raise ValueError(
                f"a student has one {row.exercise.strip('()')}, and row {number} gives "
                f"{row.student} theirs. Add them up in that row, with both reasons."
            )
    elif not same_points:
        raise ValueError(f"row {number} gives this answer other points. Keep one row.")


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _note(problems: Problems, sheet: Sheet, row: SheetRow, problem: ValueError | str) -> None:
    problems.setdefault(row.source.number, sheet.table.error(row.source, str(problem)))


def _refusal(problems: Problems) -> UserError:
    lines = [str(problems[number]) for number in sorted(problems)[:_MOST_PROBLEMS]]
    if len(problems) > _MOST_PROBLEMS:
        lines.append(f"{len(problems) - _MOST_PROBLEMS} more rows have problems.")
    return UserError("\n".join(lines))
