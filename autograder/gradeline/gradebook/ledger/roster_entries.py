"""Records a roster's times and extensions. Each time is that of one attempt."""

from collections.abc import Collection

from gradeline.gradebook.intake.roster import Enrolment, Roster
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.counting import counting_attempt
from gradeline.gradebook.ledger.facts import RosterEntry
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import time_text


def add_roster_entries(
    store: Store,
    roster: Roster | None,
    present: Collection[int],
    new: Collection[int] = (),
    *,
    move_times: bool = False,
) -> None:
    """`present` are the uploads that came with the roster, and `new` those not seen before."""
    book = store.book
    enrolled = roster.by_id if roster else {}
    for student in dict.fromkeys([*enrolled, *book.entries]):
        last = book.entries[student][-1] if student in book.entries else RosterEntry(student)
        enrolment = enrolled.get(student)
        due = time_text(enrolment.due) if enrolment else None
        time, covers = time_text(enrolment.submitted) if enrolment else None, last.covers
        if enrolment and time:
            at_hand = [upload for upload in book.work.get(student, ()) if upload in present]
            covers = _covered(book, enrolment, time, at_hand, new)
            if move_times and at_hand and covers and covers != at_hand[-1]:
                store.add(RosterEntry(student, _time_before(book, student, time, covers), covers))
                covers = at_hand[-1]
        if (entry := RosterEntry(student, time, covers, due)) != last:
            store.add(entry)


def upload_timed(book: Book, student: str, time: str) -> int | None:
    """The upload for which a roster has already given this time."""
    uploads = book.work.get(student, [])
    for owner in dict.fromkeys([student, *(s for u in uploads for s in book.ever_owners[u])]):
        for entry in reversed(book.entries.get(owner, ())):
            if entry.submitted == time and entry.covers in uploads:
                return entry.covers
    return None


def _covered(
    book: Book, enrolment: Enrolment, time: str, at_hand: list[int], new: Collection[int]
) -> int | None:
    """A time stays with its attempt. A new one is for new work, or else for what counts."""
    student = enrolment.student.id
    if known := upload_timed(book, student, time):
        return known
    if at_hand and (at_hand[-1] in new or enrolment.is_moodles_time):
        return at_hand[-1]
    for entry in book.entries.get(student, ()):
        if entry.submitted == time and entry.covers in book.withdrawn:
            return entry.covers
    return counting_attempt(book, student).upload if student in book.work else None


def _time_before(book: Book, student: str, time: str, upload: int) -> str | None:
    times = (e.submitted for e in reversed(book.entries.get(student, ())) if e.covers == upload)
    return next((earlier for earlier in times if earlier != time), None)
