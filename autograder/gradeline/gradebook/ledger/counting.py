"""Which of a student's attempts counts, and how late it is."""

from typing import NamedTuple

from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.ledger.attempt_times import arrival, by_age, is_before
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.stored_form import read_time

_CHOOSE = "Settle it with `gradeline choose`."
_OTHERWISE = "If another should, say so with `gradeline choose`."


class CountingAttempt(NamedTuple):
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

    ordered = by_age(book, student)
    real = [upload for upload in ordered if _holds_answers(book, upload)]
    counting, settled = (real or ordered)[-1], choice.newest if choice else 0
    if uploads[-1] <= settled:
        return CountingAttempt(counting)
    for position, other in reversed(list(enumerate(real[:-1]))):
        if other >= settled and _may_be_newer(book, student, other, real[position + 1 :]):
            question = (
                f"It is not known which came first: {name(other)}, which may have come by email, "
                f"or {name(counting)}, from a download."
            )
            return CountingAttempt(other, f"{question} {_CHOOSE}")
    given_last = max(uploads, key=lambda u: (book.last_delivered.get(u, -1), u == counting))
    warning = ""
    if counting != ordered[-1]:
        fault = "cannot be read" if book.outline(ordered[-1]).failure else "holds no answers"
        warning = f"The latest, {name(ordered[-1])}, {fault}, so {name(counting)} counts."
    elif given_last != counting and not _came_beside(book, counting, given_last):
        warning = (
            f"The files that were graded last hold {name(given_last)}, "
            f"but {name(counting)} came later, and counts."
        )
    return CountingAttempt(counting, warning=warning and f"{warning} {_OTHERWISE}")


def _holds_answers(book: Book, upload: int) -> bool:
    return book.uploads[upload].attempted and book.outline(upload).failure != "unreadable"


def _came_beside(book: Book, upload: int, other: int) -> bool:
    """Whether `other` is from a download, and `upload` came another way, such as by email."""
    stored, placement = book.uploads[upload], book.placements[upload]
    if placement.lms or stored.submitted or placement.flagged_late is not None:
        return False  # only a download says such things
    if book.placements[other].lms:
        return True
    return other in book.downloaded and upload not in book.downloaded


def _may_be_newer(book: Book, student: str, upload: int, later: list[int]) -> bool:
    """Work that is downloaded after an email may have been handed in long before it."""
    stored, last = book.uploads[upload], later[-1]
    if not _came_beside(book, upload, last):
        return False
    at_the_latest = arrival(book, student, upload) or read_time(stored.seen)
    if any(is_before(at_the_latest, arrival(book, student, other)) for other in later):
        return False
    answers = stored.answer_id, book.uploads[last].answer_id
    return not all(book.same_answer(exercise.id, *answers) for exercise in book.version.exercises)


def student_details(book: Book, student: str) -> Student:
    """A file named by the id alone takes nothing from what the LMS said of its student."""
    known = [s for u in book.work[student] for s in book.placements[u].students if s.id == student]
    return next((s for s in reversed(known) if set(s.ids) != {"any"} or s.name), known[-1])
