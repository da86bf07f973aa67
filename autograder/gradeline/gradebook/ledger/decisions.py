"""Staff's choices other than marks: which attempt counts, what was on time, what was read."""

from collections.abc import Iterable

from gradeline.core.errors import UserError
from gradeline.gradebook.intake.matching import IdIndex
from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.ledger.attempt_times import attempt_time
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import Choice, Dismissal, OnTime
from gradeline.gradebook.ledger.marks_writer import MARKS_NAME
from gradeline.gradebook.ledger.merge_warnings import standing_merge_warnings
from gradeline.gradebook.ledger.row_owners import known_students, only_student
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import now

LATEST = "latest"


def find_student(book: Book, typed: str) -> str:
    found = IdIndex((student, student) for student in sorted(known_students(book))).find(typed)
    try:
        return only_student(typed, found)
    except ValueError as problem:
        raise UserError(str(problem)[0].upper() + str(problem)[1:]) from problem


def choose_attempt(store: Store, typed: str, attempt: str, *, alone: bool, by: str) -> list[str]:
    """Returns the students for whom it now counts."""
    with store.transaction():
        book = store.book
        student = book.present_ids(find_student(book, typed))[0]
        uploads = dict(enumerate(book.work.get(student, ()), start=1))
        if not uploads:
            raise UserError(f"{student} has no submission.")
        upload = uploads.get(int(attempt)) if attempt.isdecimal() else None
        if upload is None and attempt != LATEST:
            raise UserError(
                f"{student} has no attempt {attempt}. Give 1 to {len(uploads)}, or {LATEST}. "
                "`gradeline history` lists them."
            )
        members = [student] if alone else book.owners(upload or book.work[student][-1])
        store.add(*(Choice(member, upload, book.work[member][-1], by, now()) for member in members))
        return members


def declare_on_time(store: Store, uploads: Iterable[int], *, by: str) -> None:
    """For those of which nothing says when they came."""
    book = store.book
    unknown = tuple(
        upload
        for upload in uploads
        if upload not in book.on_time
        and book.placements[upload].flagged_late is None
        and not any(attempt_time(book, student, upload) for student in book.owners(upload))
    )
    if unknown:
        store.add(OnTime(unknown, by, now()))


def dismiss(store: Store, warnings: Iterable[Notice], subjects: Iterable[str], *, by: str) -> None:
    about_marks = standing_merge_warnings(store.book)
    warnings = [*warnings, *about_marks]
    with store.transaction():
        for subject in subjects:
            # A student's label is their id, and then their name in brackets.
            found = [w for w in warnings if subject in (w.subject, w.subject.partition(" (")[0])]
            found += about_marks if subject == MARKS_NAME else []
            if not found:
                raise UserError(
                    f"No warning about {subject} can be dismissed. Give a student's id or a file's "
                    "name. What keeps a grade pending has to be settled."
                )
            store.add(*(Dismissal(w.topic, w.subject, w.detail, by, now()) for w in found))
