"""Turns a row of marks.csv into what its marker changed."""

from collections.abc import Sequence
from dataclasses import replace

from gradeline.core.points import round_mark
from gradeline.core.wording import printable
from gradeline.gradebook.intake.table import fold, parse_number
from gradeline.gradebook.ledger.exercise_marks import CLEAR
from gradeline.gradebook.ledger.facts import BONUS, DEDUCTION, FORMAT_1_MARKER, StoredMark
from gradeline.gradebook.ledger.mark_edits import MarkEdit
from gradeline.gradebook.ledger.mark_rules import MarkTarget, find_mark, is_on_answer, marks_for
from gradeline.gradebook.ledger.marks_reader import Sheet
from gradeline.gradebook.ledger.marks_writer import ANY_KEY, RowKey, answer_cell, note_digest
from gradeline.gradebook.ledger.row_owners import OwnedRow
from gradeline.gradebook.ledger.store import Store

_ORDER = "Type points under the heading points, and words under comment."
_LETTERS_IN_A_DATE = 12


def given_points(row: OwnedRow, out_of: float = 0) -> float | None:
    """None for an empty cell and for `clear`."""
    cell = row.cells.points
    if not cell or cell.lower() == CLEAR:
        return None
    if (points := parse_number(cell)) is None:
        raise ValueError(f"{cell[:40]!r} is not a plain number. {_ORDER}")
    if "+" in cell.lstrip("'")[:1] and row.exercise != BONUS:
        raise ValueError(f"{cell} would not add to the points. Write them all, or add a bonus row.")
    return round_mark(abs(points) if row.exercise == DEDUCTION else points, out_of) + 0


class RowEdits:
    """Each method raises ValueError for a row that cannot be understood."""

    def __init__(self, store: Store, sheet: Sheet, rows: Sequence[OwnedRow]) -> None:
        self._store, self._book = store, store.book
        self._sheet = sheet
        self._has_key_column = sheet.has("key")
        self._keys = {(row.student, row.exercise): row.key for row in rows if row.key}
        # Our notes say that an added row reaches one student only.
        self._has_notes = any(key.told for key in self._keys.values())
        self._answer_ids = {
            r.student: r.key.answer_id for r in rows if _names_an_upload(r.key) if r.key
        }

    def edit(self, row: OwnedRow) -> MarkEdit | None:
        """None if the row is as it was written."""
        edit = self._keyed(row, row.key) if row.key else self._typed(row)
        if not (edit.sets_points or edit.comment is not None or edit.extra):
            return None
        cells, answers = row.cells, self._answers(row)
        under_points = fold(cells.points) in filter(None, answers) and self._sheet.has("answer")
        under_answer = fold(cells.answer) in answers or not _is_like_points(cells.answer)
        if under_points and not under_answer:
            raise ValueError("the student's answer stands under points. Put the headings back.")
        return edit

    def _keyed(self, row: OwnedRow, key: RowKey) -> MarkEdit:
        cells = row.cells
        target, base = self._target(row, key), self._base(row, key)
        if cells.out_of and key.out_of is not None and parse_number(cells.out_of) != key.out_of:
            raise ValueError(f"its out_of was changed from {key.out_of:g}. {_ORDER}")
        if cells.note and key.note and note_digest(cells.note) != key.note:
            raise ValueError(f"its note was changed, and notes are not kept. {_ORDER}")
        if not cells.points and parse_number(cells.answer) is not None and self._are_words(row):
            raise ValueError(f"{cells.answer} stands under answer. {_ORDER}")

        points, cleared = given_points(row, target.out_of), cells.points.lower() == CLEAR
        shown = base.points if base and key.shows_points else None
        shown_comment = base.comment if base and key.shows_comment else ""
        comment = None if _is_unchanged(cells.comment, shown_comment) else cells.comment
        if cleared and comment is None and base and (base.comment or base.conflict):
            comment = ""
        elif (
            points != shown
            and shown_comment
            and base
            and not is_on_answer(self._book, base, target)
        ):
            comment = cells.comment  # format 1 offered an earlier answer's comment
        old_extra = base.extra if base else {}
        extra = {n: v for n, v in cells.extra.items() if not _is_unchanged(v, old_extra.get(n, ""))}
        # A format 1 key does not name its mark. Cells that it calls blank were older than any.
        is_older = key.base is None and not key.shows_points and base and base.points is not None
        token = base.token if base and not (is_older and points is not None) else ""
        sets_points = cleared or points != shown
        return MarkEdit(row.student, target, token, sets_points, points, comment, extra, key.told)

    def _base(self, row: OwnedRow, key: RowKey) -> StoredMark | None:
        if key.base is not None:
            return find_mark(self._book, row.student, key.base)
        history = self._book.marks_of(row.student, row.exercise)
        return next((mark for mark in history if mark.by == FORMAT_1_MARKER), None)

    def _target(self, row: OwnedRow, key: RowKey) -> MarkTarget:
        out_of = key.out_of if key.out_of is not None else parse_number(row.cells.out_of)
        if out_of is None:
            out_of = self._maximum(row, self._book.versions[0].digest)
        return MarkTarget(row.exercise, key.answer_id, out_of)

    def _typed(self, row: OwnedRow) -> MarkEdit:
        cells = row.cells
        self._check_typed(row)
        target = self._typed_target(row)
        points, cleared = given_points(row, target.out_of), cells.points.lower() == CLEAR
        edit = MarkEdit(
            row.student,
            target,
            sets_points=bool(cells.points),
            points=points,
            comment=cells.comment or ("" if cleared else None),
            extra={name: value for name, value in cells.extra.items() if value},
            told="student" if self._has_notes else None,
        )
        if twin := self._keys.get((row.student, row.exercise)):
            base = self._base(row, twin)
            target = self._target(row, twin)
            return replace(edit, target=target, base=base.token if base else "")
        history = self._book.marks_of(row.student, row.exercise)
        if self._keys or not history:
            return edit  # we write a row for each mark, so this copy is older than any
        # Without keys, only a value that was given before shows that a cell is old.
        own = marks_for(self._book, row.student, edit.target)
        is_old = points in [mark.points for mark in own] and not (cleared or own[-1].conflict)
        is_old_comment = edit.comment and edit.comment in [mark.comment for mark in own]
        return replace(
            edit,
            base=history[-1].token,
            sets_points=edit.sets_points and not is_old,
            comment=None if is_old_comment else edit.comment,
        )

    def _check_typed(self, row: OwnedRow) -> None:
        cells = row.cells
        if row.student not in self._book.work:
            raise ValueError(f"{row.student} has no submission. Use an id from grades.csv.")
        if cells.key:
            return  # a copy of another row, with that row's answer and note
        if any(map(ANY_KEY.fullmatch, [cells.comment or "", cells.note, *cells.extra.values()])):
            raise ValueError("its key does not stand under the heading key. Undo that edit.")
        if cells.out_of and parse_number(cells.out_of) is None:
            raise ValueError("the comment runs into the next column. Put quotes around it.")
        # In a file that has lost its keys, a spreadsheet may have mangled a real answer.
        may_be_mangled = not self._has_key_column and any(self._answers(row))
        if cells.answer and fold(cells.answer) not in self._answers(row) and not may_be_mangled:
            raise ValueError(f"{cells.answer[:40]!r} stands under answer. {_ORDER}")
        if cells.note and not cells.answer and self._has_key_column:
            raise ValueError(f"{cells.note[:40]!r} stands under note. {_ORDER}")
        has_number = cells.out_of or parse_number(cells.comment or "") is not None
        if has_number and not (cells.answer or cells.points) and self._has_key_column:
            raise ValueError(f"it has a number, but no points. {_ORDER}")

    def _typed_target(self, row: OwnedRow) -> MarkTarget:
        """The answer and the maximum that staff were last shown."""
        if row.exercise in (BONUS, DEDUCTION):
            return MarkTarget(row.exercise)
        book, uploads = self._book, self._book.work[row.student]
        states = [change.after for change in self._store.changes_of(row.student) if change.after]
        upload = states[-1].upload if states and states[-1].upload in uploads else None
        if row.cells.answer and not row.cells.key:
            shown = [u for u in uploads if self._answer(row, u) == fold(row.cells.answer)]
            upload = shown[-1] if shown and upload not in shown else upload
        answer_id = (
            self._answer_ids.get(row.student) or book.uploads[upload or uploads[-1]].answer_id
        )
        out_of = self._maximum(row, states[-1].assignment if states else book.version.digest)
        if (given_points(row, out_of) or 0) > out_of:
            out_of = self._maximum(row, book.version.digest)
        return MarkTarget(row.exercise, answer_id, out_of)

    def _maximum(self, row: OwnedRow, digest: str) -> float:
        """In that version of the assignment, or else the latest that has the exercise."""
        newest_first = self._book.versions[::-1]
        versions = [v for v in newest_first if v.digest == digest] + newest_first
        return next((e.points for v in versions for e in v.exercises if e.id == row.exercise), 0)

    def _are_words(self, row: OwnedRow) -> bool:
        """Whether no spreadsheet could have turned this student's answers into a number."""
        outlines = map(self._book.outline, self._book.work.get(row.student, ()))
        texts = [text for outline in outlines for text in outline.answers.values() if text]
        return all(sum(map(str.isalpha, text)) > _LETTERS_IN_A_DATE for text in texts)

    def _answer(self, row: OwnedRow, upload: int) -> str:
        return fold(answer_cell(self._book.outline(upload).answers.get(row.exercise, "")))

    def _answers(self, row: OwnedRow) -> list[str]:
        return [self._answer(row, upload) for upload in self._book.work.get(row.student, ())]


def _is_like_points(cell: str) -> bool:
    return not cell or parse_number(cell) is not None


def _names_an_upload(key: RowKey | None) -> bool:
    return key is not None and key.base is not None and bool(key.answer_id)


def _is_unchanged(cell: str | None, written: str) -> bool:
    """But for what a spreadsheet does unasked: to spaces, numbers, and letters that it lacks."""
    if cell is None or cell == written:
        return True
    now, before = ("".join(text.split()) for text in (cell, printable(written)))
    if (number := parse_number(now)) is not None:
        return number == parse_number(before)
    return len(now) == len(before) and all(
        new == old or (new == "?" and not old.isascii())
        for new, old in zip(now, before, strict=True)
    )
