"""Which of a student's attempts counts, and how late it is."""

from dataclasses import dataclass

from gradeline.core.results import add_points
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.ledger.attempt_times import by_age
from gradeline.gradebook.ledger.book import Book

_CHOOSE = "Settle it with `gradeline choose`."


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

    ordered = by_age(book, uploads)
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
