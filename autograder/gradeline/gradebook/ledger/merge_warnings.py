"""What staff are told of the copies of marks.csv that were merged, until it is settled."""

from collections.abc import Iterable, Iterator

from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.intake.table import READ_AS_WESTERN, fold
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import FORMAT_1_MARKER, MergeWarning, StoredMark
from gradeline.gradebook.ledger.mark_edits import Marker
from gradeline.gradebook.ledger.mark_rules import describe_mark
from gradeline.gradebook.ledger.row_edits import given_points
from gradeline.gradebook.ledger.row_owners import OwnedRow

OLDER_COPY = "marks.csv was an older copy, and these later marks stand"
LEFT_OUT = "Rows of marks.csv that count for nobody"

_DISMISS = "If that is right, apply with --dismiss marks.csv."


def taken_for_a_sum(row_number: int) -> MergeWarning:
    detail = f"It names no student and no exercise, so it was taken for a sum. {_DISMISS}"
    return MergeWarning(LEFT_OUT, f"Row {row_number}", detail)


def without_work(student: str) -> MergeWarning:
    detail = f"They now have no submission. The mark is kept in their history. {_DISMISS}"
    return MergeWarning(LEFT_OUT, student, detail)


def read_as_western(mark: StoredMark) -> MergeWarning:
    detail = (
        "marks.csv was not saved as CSV UTF-8, so check the accents in their comments. "
        "If they are right, apply with --dismiss marks.csv."
    )
    return MergeWarning(READ_AS_WESTERN, mark.student, detail, mark.exercise, mark.token)


def overtaken(book: Book, rows: Iterable[OwnedRow], by: Marker, at: str) -> Iterator[MergeWarning]:
    """An empty or old cell may have been meant to take a later mark back. It does not."""
    for row in rows:
        history = book.marks_of(row.student, row.exercise)
        if not history or (row.key and row.key.base == history[-1].token):
            continue
        mark, comment = history[-1], row.cells.comment
        if mark.origin != "file" or (by.is_named and mark.by != by.name):
            continue  # a mark from the page, or another marker's, was never in this copy
        same_comment = comment is None or fold(comment) == fold(mark.comment)
        if mark.conflict or (given_points(row, mark.out_of) == mark.points and same_comment):
            continue
        if mark.at == at and (len(history) == 1 or not row.key or row.key.base == mark.replaces):
            continue
        if mark.at == at and given_points(row) == mark.points:
            continue  # the marker corrected their own mark
        if row.key and row.key.base is None and FORMAT_1_MARKER in (m.by for m in history[-2:]):
            continue
        stands = "taken back" if mark.points is None and mark.sets_points else describe_mark(mark)
        detail = f"{row.exercise}: {stands}. {_DISMISS} If not, open the file afresh and change it."
        yield MergeWarning(OLDER_COPY, row.student, detail, row.exercise, mark.token)


def standing_merge_warnings(book: Book) -> list[Notice]:
    return [
        Notice(warning.topic, warning.subject, warning.detail)
        for warning in dict.fromkeys(book.merge_warnings)
        if _has_cause(book, warning)
        and (warning.topic, warning.subject, warning.detail) not in book.dismissed
    ]


def _has_cause(book: Book, warning: MergeWarning) -> bool:
    if warning.token:
        students = book.present_ids(warning.subject)
        latest = (mark for s in students for mark in book.marks_of(s, warning.exercise)[-1:])
        return any(mark.token == warning.token for mark in latest)
    return warning.subject not in book.work
