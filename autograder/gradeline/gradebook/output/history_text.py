"""One student's history, in words."""

from collections.abc import Iterator
from itertools import pairwise

from gradeline.core.points import add_points
from gradeline.gradebook.ledger.attempt_times import attempt_time
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.changes import change_text, grade_text, upload_name
from gradeline.gradebook.ledger.counting import counting_attempt, student_details
from gradeline.gradebook.ledger.exercise_marks import former_names
from gradeline.gradebook.ledger.facts import StoredMark
from gradeline.gradebook.ledger.grades import derive_grade
from gradeline.gradebook.ledger.mark_rules import describe_mark
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import local_time


def history_lines(store: Store, student: str) -> Iterator[str]:
    book = store.book
    if not store.setting("finished"):
        yield f"{student}: grading has not finished. If it stopped, run `gradeline grade` again."
    elif student in book.work:
        grade = derive_grade(book, student, former_names(book))
        yield f"{student_details(book, student).label}: {grade_text(grade.state())}"
        yield from (f"  {question.topic}: {question.text}" for question in grade.questions)
        yield from (f"  {warning.topic}: {warning.detail}" for warning in grade.warnings)
    else:
        yield f"{student}: no grade"
    if student in book.work:
        yield "\nAttempts:"
        yield from _attempts(book, student)
    ever = (upload for upload, owners in book.ever_owners.items() if student in owners)
    if former := [upload for upload in ever if student not in book.owners(upload)]:
        yield "\nNo longer theirs:"
        for upload in former:
            cause = "withdrawn" if upload in book.withdrawn else "the roster changed"
            yield f"  {upload_name(book, upload)} ({cause})"
    yield "\nHistory:"
    for at, text in sorted(_events(store, student), key=lambda event: event[0]):
        yield f"  {local_time(at)}  {text}"


def _attempts(book: Book, student: str) -> Iterator[str]:
    counting = counting_attempt(book, student).upload
    for position, number in enumerate(book.work[student], start=1):
        outline = book.outline(number)
        parts = [upload_name(book, number)]
        if time := attempt_time(book, student, number):
            parts.append(f"handed in {time.replace('T', ' ')}")
        parts.append(outline.failure or f"{add_points(outline.tested.values()):g} from the tests")
        if outline.assignment != book.version.digest:
            parts[-1] = f"{parts[-1]} of an earlier version" if outline.serial else "not graded yet"
        if others := [member for member in book.owners(number) if member != student]:
            parts.append(f"shared with {', '.join(others)}")
        yield f"  {position}. {'; '.join(parts)}{' (counts)' if number == counting else ''}"


def _events(store: Store, student: str) -> Iterator[tuple[str, str]]:
    book = store.book
    names = {upload: f"attempt {n}" for n, upload in enumerate(book.work.get(student, ()), start=1)}
    for upload, name in names.items():
        yield book.uploads[upload].seen, f"First saw {name}."
        if said := book.on_time.get(upload):
            yield said.at, f"{said.by} counted {name} as on time."
    for choice in book.choices.get(student, ()):
        chosen = names.get(choice.upload, "other work") if choice.upload else "the latest attempt"
        yield choice.at, f"{choice.by} chose {chosen}."
    for marks in book.marks.get(student, {}).values():
        yield from _item_edits(book, marks)
        yield from ((mark.at, _mark_text(book, mark, names)) for mark in marks)
    earlier_ids = [
        old for old in book.renames if student in book.present_ids(old) and old != student
    ]
    for name in (*earlier_ids, student):
        who = "Grade" if name == student else f"Grade as {name}"
        for position, change in enumerate(store.changes_of(name)):
            if change.why or not position:
                text = change_text(change) if change.why else f"{grade_text(change.after)}."
                yield change.at, f"{who}: {text}"


def _item_edits(book: Book, marks: list[StoredMark]) -> Iterator[tuple[str, str]]:
    """Those made while one of the student's marks had the item."""
    for mark, end in zip(marks, [*(mark.at for mark in marks[1:]), None], strict=True):
        for name in mark.rubric.items if mark.rubric else ():
            for old, new in pairwise(book.rubric[mark.exercise][name]):
                if mark.at < new.at and (end is None or new.at <= end):
                    what = f"{mark.exercise}'s rubric item {describe_mark(old)}"
                    edit = f"changed {what} to {describe_mark(new)}"
                    yield new.at, f"{new.by} {f'removed {what}' if new.is_removed else edit}."


def _mark_text(book: Book, mark: StoredMark, names: dict[int, str]) -> str:
    marked = [name for u, name in names.items() if book.uploads[u].answer_id == mark.answer_id]
    where = f"{mark.exercise} in {marked[0]}" if marked else mark.exercise
    out_of = f" (out of {mark.out_of:g})" if mark.out_of else ""
    conflict = f" This disagrees with {mark.conflict}." if mark.conflict else ""
    if mark.origin == "rubric":
        return f"The rubric now gives {where}{out_of}: {describe_mark(mark)}."
    return f"{mark.by} gave {where}{out_of}: {describe_mark(mark)}.{conflict}"
