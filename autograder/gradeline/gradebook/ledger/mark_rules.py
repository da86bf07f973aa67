"""The rules of marks: what one is for, which is in force, and whom it reaches."""

from dataclasses import replace
from typing import Literal, NamedTuple

from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import RubricItem, StoredMark, short_digest
from gradeline.gradebook.ledger.store import Store

# Whom points reach. "group": every member, with the comment. "work": the student, who is alone,
# and anyone whom a later roster gives the same upload, without the comment.
Reach = Literal["group", "work", "student"]


class MarkTarget(NamedTuple):
    """What a mark is for: one answer, out of one maximum."""

    exercise: str
    answer_id: str = ""  # none for a bonus or a deduction
    out_of: float = 0


def is_for(book: Book, mark: StoredMark, target: MarkTarget) -> bool:
    return mark.out_of == target.out_of and is_on_answer(book, mark, target)


def is_on_answer(book: Book, mark: StoredMark, target: MarkTarget) -> bool:
    """If so, its comment still fits after the exercise's maximum or name has changed."""
    return book.same_answer(mark.exercise, mark.answer_id, target.answer_id)


def marks_for(book: Book, student: str, target: MarkTarget) -> list[StoredMark]:
    """Oldest first. The last is in force."""
    return [m for m in book.marks_of(student, target.exercise) if is_for(book, m, target)]


def find_mark(book: Book, student: str, token: str) -> StoredMark | None:
    histories = book.marks.get(student, {}).values()
    return next((mark for history in histories for mark in history if mark.token == token), None)


def next_token(book: Book, student: str, exercise: str, at: str) -> str:
    history = book.marks_of(student, exercise)
    return short_digest(student, exercise, at, history[-1].token if history else "")


def group_marks(book: Book, student: str, target: MarkTarget) -> list[StoredMark]:
    """The marks that other members, past or present, share on work that is also this student's."""
    work, found = book.work.get(student, ()), []
    for member in dict.fromkeys(owner for upload in work for owner in book.ever_owners[upload]):
        if member != student and book.present_ids(member) == [member]:
            marks = [mark for mark in marks_for(book, member, target) if mark.upload in work]
            found += [mark for mark in marks[-1:] if mark.shared and mark.points is not None]
    return found


def reach_of(book: Book, student: str, upload: int, target: MarkTarget) -> Reach:
    """A group's written answer has one shared mark: the first that it was given."""
    if not book.outline(upload).answers.get(target.exercise):
        return "student"
    if len(book.ever_owners[upload]) == len(book.work.get(student, ())) == 1:
        return "work"  # most of a class
    own = marks_for(book, student, target)
    if own and own[-1].points is not None and not own[-1].conflict:
        is_shared = own[-1].shared and own[-1].upload in book.work.get(student, ())
    else:
        is_shared = not group_marks(book, student, target)
    return "student" if not is_shared else "group" if len(book.owners(upload)) > 1 else "work"


def describe_mark(mark: StoredMark | RubricItem) -> str:
    points = "no points" if mark.points is None else format_number(mark.points)
    words = " ".join(mark.comment.split())  # it is quoted inside a line
    return f'{points} with "{words}"' if words else points


def carry_marks(store: Store, old: str, new: str) -> None:
    """Under a student's new id, each mark keeps its token: copies of marks.csv still fit."""
    for exercise, history in list(store.book.marks.get(old, {}).items()):
        known = {mark.token for mark in store.book.marks_of(new, exercise)}
        store.add(*(replace(mark, student=new) for mark in history if mark.token not in known))
