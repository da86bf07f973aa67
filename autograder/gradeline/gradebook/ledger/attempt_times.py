"""When each of a student's attempts came, and how late it is."""

from datetime import datetime

from gradeline.gradebook.intake.times import Lateness, lateness
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.stored_form import read_time

_ON_TIME = Lateness()


def by_age(book: Book, student: str) -> list[int]:
    """Their uploads in the order first seen, except where times say otherwise."""
    times = {upload: arrival(book, student, upload) for upload in book.work[student]}
    ordered: list[int] = []
    for upload, time in times.items():
        later = (n for n, other in enumerate(ordered) if is_before(time, times[other]))
        ordered.insert(next(later, len(ordered)), upload)
    return ordered


def arrival(book: Book, student: str, upload: int) -> datetime | None:
    """The download's own time comes first here: a roster's may only be there to excuse lateness."""
    time = read_time(book.uploads[upload].submitted or attempt_time(book, student, upload))
    if time is None or time.tzinfo:
        return time
    zone = book.version.late.zone if book.version.late else None
    return time.replace(tzinfo=zone) if zone else time.astimezone()


def is_before(first: datetime | None, second: datetime | None) -> bool:
    """False where it cannot be told."""
    if not first or not second or (first.tzinfo is None) != (second.tzinfo is None):
        return False
    return first < second


def attempt_lateness(book: Book, student: str, upload: int) -> Lateness:
    version = book.version
    if version.format_1_lateness is not None:
        percent = version.format_1_lateness.get(student, 0)
        return Lateness(percent, "" if percent is not None else "No time is known.")
    if version.late is None:
        return _ON_TIME
    time, flagged = attempt_time(book, student, upload), book.placements[upload].flagged_late
    extension = book.entries[student][-1].due if student in book.entries else None
    found = lateness(version.late, read_time(time), flagged, read_time(extension))
    if time or flagged is False:
        return found
    if taken := _time_of_another(book, student):
        found = Lateness(None, taken)
    if flagged:
        return found
    ordered = by_age(book, student)
    dated = [
        earlier
        for earlier in ordered[: ordered.index(upload)]
        if attempt_time(book, student, earlier) or book.placements[earlier].flagged_late
    ]
    # Work cannot have come before the attempt that it follows.
    before = attempt_lateness(book, student, dated[-1]) if dated else _ON_TIME
    if upload in book.on_time:
        return before
    if before.percent == 0:
        return Lateness(None, f"{found.reason} If it was on time, grade it with --on-time.")
    advice = "An earlier attempt was late: --on-time gives this one the same penalty."
    return Lateness(None, f"{found.reason} {advice}")


def _time_of_another(book: Book, student: str) -> str:
    entry = book.entries[student][-1] if student in book.entries else None
    if not (entry and entry.submitted and entry.covers in book.work[student]):
        return ""
    return (
        f"The roster's time belongs to attempt {book.work[student].index(entry.covers) + 1}. "
        "Give this attempt its own. If that time is its own, grade it with --move-times."
    )


def attempt_time(book: Book, student: str, upload: int) -> str | None:
    """A roster's time for one member of a group holds for all, and replaces the download's."""
    for member in (student, *book.owners(upload)):
        entries = [entry for entry in book.entries.get(member, ()) if entry.covers == upload]
        if entries and entries[-1].submitted:
            return entries[-1].submitted
    return book.uploads[upload].submitted
