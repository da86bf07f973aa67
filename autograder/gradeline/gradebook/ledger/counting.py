"""Which of a student's attempts counts, and how late it is."""

from dataclasses import dataclass
from datetime import datetime

from gradeline.core.results import add_points
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.intake.times import Lateness, lateness
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.stored_form import read_time

_CHOOSE = "Settle it with `gradeline choose`."
_ON_TIME = Lateness()


@dataclass(frozen=True)
class CountingAttempt:
    upload: int
    question: str = ""  # which keeps the grade pending
    warning: str = ""


def counting_attempt(book: Book, student: str) -> CountingAttempt:
    uploads = book.work[student]
    if len(uploads) == 1:
        return CountingAttempt(uploads[0])

    def name(upload: int) -> str:
        return f"attempt {uploads.index(upload) + 1}"

    choice = book.choices[student][-1] if student in book.choices else None
    if choice and choice.upload is not None and choice.upload in uploads:
        question = f"Staff chose {name(choice.upload)}, and {name(uploads[-1])} came after that."
        is_new = uploads[-1] > choice.newest
        return CountingAttempt(choice.upload, f"{question} {_CHOOSE}" if is_new else "")

    ordered = _by_age(book, uploads)
    real = [upload for upload in ordered if _holds_answers(book, upload)]
    counting = (real or ordered)[-1]
    if choice and uploads[-1] <= choice.newest:
        return CountingAttempt(counting)
    if counting != ordered[-1]:
        fault = "cannot be read" if book.outline(ordered[-1]).failure else "holds no answers"
        warning = f"The latest, {name(ordered[-1])}, {fault}, so {name(counting)} counts."
        return CountingAttempt(counting, warning=f"{warning} {_CHOOSE}")
    if len(real) > 1 and _may_be_older(book, counting, real[-2]):
        question = (
            f"The tests give {name(counting)} less than {name(real[-2])}, which an earlier "
            "Gradeline graded. It is not known which came first."
        )
        return CountingAttempt(real[-2], f"{question} {_CHOOSE}")
    given_last = max(uploads, key=lambda u: (book.last_delivered.get(u, -1), u == counting))
    if given_last != counting:
        warning = f"You last gave {name(given_last)}, but {name(counting)} is later, and counts."
        return CountingAttempt(counting, warning=f"{warning} {_CHOOSE}")
    return CountingAttempt(counting)


def _by_age(book: Book, uploads: list[int]) -> list[int]:
    """In the order first seen, except where the downloads' own times say otherwise."""
    ordered: list[int] = []
    for upload in uploads:
        time = read_time(book.uploads[upload].submitted)
        later = (
            position
            for position, other in enumerate(ordered)
            if _is_before(time, read_time(book.uploads[other].submitted))
        )
        ordered.insert(next(later, len(ordered)), upload)
    return ordered


def _is_before(first: datetime | None, second: datetime | None) -> bool:
    if not first or not second or (first.tzinfo is None) != (second.tzinfo is None):
        return False
    return first < second


def _holds_answers(book: Book, upload: int) -> bool:
    return book.uploads[upload].attempted and book.outline(upload).failure != "unreadable"


def _may_be_older(book: Book, new: int, old: int) -> bool:
    """Format 1 forgot the work that an emailed file replaced, so that work now looks new."""
    if not book.uploads[old].from_format_1 or book.outline(new).failure or new not in book.outlines:
        return False
    if book.uploads[old].submitted or book.placements[old].flagged_late is not None:
        return False  # only a download says such things
    before, after = (add_points(book.outline(u).tested.values()) for u in (old, new))
    return after < before


def student_details(book: Book, student: str) -> Student:
    """A file named by the id alone takes nothing from what the LMS said of its student."""
    known = [s for u in book.work[student] for s in book.placements[u].students if s.id == student]
    return next((s for s in reversed(known) if set(s.ids) != {"any"} or s.name), known[-1])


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
    if time or flagged is not None:
        return found
    ordered = _by_age(book, book.work[student])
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


def attempt_time(book: Book, student: str, upload: int) -> str | None:
    """A roster's time for one member of a group holds for all, and replaces the download's."""
    for member in (student, *book.owners(upload)):
        entries = [entry for entry in book.entries.get(member, ()) if entry.covers == upload]
        if entries and entries[-1].submitted:
            return entries[-1].submitted
    return book.uploads[upload].submitted
