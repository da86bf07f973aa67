"""Records a roster's times and extensions. Each time is that of one attempt."""

from collections.abc import Collection

from gradeline.gradebook.intake.roster import Roster
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import RosterEntry
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import time_text


def add_roster_entries(store: Store, roster: Roster | None, present: Collection[int]) -> None:
    """A roster's time is that of one upload: the one at hand when the time was first given."""
    book = store.book
    enrolled = roster.by_id if roster else {}
    for student in dict.fromkeys([*enrolled, *book.entries]):
        last = book.entries[student][-1] if student in book.entries else RosterEntry(student)
        enrolment = enrolled.get(student)
        time = time_text(enrolment.submitted) if enrolment else None
        covers = _covered(book, student, time, present) if time else last.covers
        entry = RosterEntry(student, time, covers, time_text(enrolment.due) if enrolment else None)
        if entry != last:
            store.add(entry)


def _covered(book: Book, student: str, time: str, present: Collection[int]) -> int | None:
    uploads = book.work.get(student, [])
    for upload in uploads:
        entries = (e for owner in book.ever_owners[upload] for e in book.entries.get(owner, ()))
        if any((entry.submitted, entry.covers) == (time, upload) for entry in entries):
            return upload
    return next(reversed([upload for upload in uploads if upload in present] or uploads), None)
