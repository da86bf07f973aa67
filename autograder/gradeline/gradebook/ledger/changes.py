"""Whose grade has moved, from what to what, and why."""

from collections.abc import Iterator, Sequence

from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import BONUS, DEDUCTION, GradeChange, GradeState
from gradeline.gradebook.ledger.grades import TO_MARK, Grade
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import now


def grade_text(state: GradeState | None) -> str:
    if state is None:
        return "no grade"
    if state.total is None:
        return state.status
    return format_number(state.total) + ("" if state.status == "graded" else f" ({state.status})")


def change_text(change: GradeChange) -> str:
    return f"{change.before} to {grade_text(change.after)}. {change.why}"


def record_changes(store: Store, grades: Sequence[Grade]) -> None:
    """Every grade goes through here before it is written to any file."""
    book, at = store.book, now()
    latest = store.latest_changes()
    known = {student: change.after for student, change in latest.items() if change.after}
    left = {student: state for student, state in known.items() if student not in book.work}
    old_ids = {new: old for old in left for new in book.present_ids(old)}
    changes = []
    for grade in grades:
        student, after = grade.student.id, grade.state()
        before = known.get(student)
        if before == after:
            continue
        why = []
        if not before and student in old_ids:
            before, why = (
                left[old_ids[student]],
                [f"The roster replaced the id {old_ids[student]}."],
            )
        if before and (why or _has_moved(before, after)):
            why += _causes(book, grade, before, after)
            if last := _grade_before_our_fault(store, student, before, after):
                why.append(f"Before the error it was {grade_text(last)}.")
            why += _effects(grade, last or before, after)
            text = " ".join(why) or "This version of Gradeline works it out differently."
            changes.append(GradeChange(student, at, grade_text(before), after, text))
        elif not before and latest:
            text = "They have work again." if student in latest else "A new student."
            changes.append(GradeChange(student, at, grade_text(None), after, text))
        else:  # one of the first run, or the same one on other grounds
            changes.append(GradeChange(student, at, "", after))
    for student, state in left.items():
        heirs = book.present_ids(student) if student in book.renames else []
        gone = _withdrawal(book, state) or "The roster no longer gives them any work."
        why = [f"Now {', '.join(heirs)}." if heirs else gone]
        changes.append(GradeChange(student, at, grade_text(state), None, *why))
    if changes:
        store.add_changes(changes)


def _grade_before_our_fault(
    store: Store, student: str, before: GradeState, after: GradeState
) -> GradeState | None:
    """A run with a broken test must not hide what the next one has moved."""
    if before.status != "grader-error" or after.total is None:
        return None
    states = (change.after for change in reversed(store.changes_of(student)))
    return next((state for state in states if state and state.total is not None), None)


def unlisted_changes(store: Store) -> list[GradeChange]:
    """All since the last command that got as far as printing them and writing the report."""
    return [change for change in store.changes_after(store.setting("listed", 0)) if change.why]


def last_listed_changes(store: Store) -> list[GradeChange]:
    return [c for c in store.changes_after(store.setting("listed before", 0)) if c.why]


def note_as_listed(store: Store, *, any_moved: bool) -> None:
    with store.transaction():
        if any_moved:
            store.set("listed before", store.setting("listed", 0))
        store.set("listed", store.change_count())


def _has_moved(before: GradeState, after: GradeState) -> bool:
    if (before.status, before.total, before.upload) != (after.status, after.total, after.upload):
        return True
    return any(after.points.get(name, points) != points for name, points in before.points.items())


def _withdrawal(book: Book, state: GradeState) -> str:
    if not (withdrawal := book.withdrawn.get(state.upload or 0)):
        return ""
    return f"{withdrawal.by} withdrew {book.deliveries[withdrawal.deliveries[0]].path}."


def _other_attempt(book: Book, student: str, before: GradeState, upload: int) -> Iterator[str]:
    uploads, choices = book.work[student], book.choices.get(student)
    if withdrawn := _withdrawal(book, before):
        yield withdrawn
    elif before.upload and before.upload not in uploads:
        old, new = upload_name(book, before.upload), upload_name(book, upload)
        yield f"The roster moved them from {old} to {new}."
        return
    chosen = ", as staff chose" if choices and choices[-1].upload == upload else ""
    others = ", ".join(member for member in book.owners(upload) if member != student)
    shared = f" It is shared with {others}." if others else ""
    yield f"Attempt {uploads.index(upload) + 1} now counts{chosen}.{shared}"


def upload_name(book: Book, upload: int) -> str:
    return ", ".join(book.placements[upload].download_names) or book.uploads[upload].source


def _causes(book: Book, grade: Grade, before: GradeState, after: GradeState) -> Iterator[str]:
    student = grade.student.id
    if before.upload != after.upload:
        yield from _other_attempt(book, student, before, grade.upload)
    elif before.assignment != after.assignment:
        yield "The assignment changed."
    elif (before.total is None) != (after.total is None) and before.marks == after.marks:
        yield "Graded again."


def _effects(grade: Grade, before: GradeState, after: GradeState) -> Iterator[str]:
    for name in dict.fromkeys([*after.points, *before.points, BONUS, DEDUCTION]):
        if reason := _exercise_reason(grade, name, before, after):
            yield f"{name}: {reason}."
    if before.late_percent != after.late_percent:
        yield f"Late penalty: {_percent(before.late_percent)} to {_percent(after.late_percent)}."
    if after.status == "pending" and before.status != "pending":
        topics = dict.fromkeys(q.topic for q in grade.questions if q.topic != TO_MARK)
        yield from (f'See "{topic}".' for topic in topics)
    elif before.status == "pending" and after.status == "graded" and before.total == after.total:
        yield "Nothing waits for staff now."


def _exercise_reason(grade: Grade, name: str, before: GradeState, after: GradeState) -> str:
    row = grade.rows.get(name)
    old, new = before.points.get(name), after.points.get(name)
    both_graded = before.points and after.points
    moved = f"{_points(old)} to {_points(new)}" if both_graded and old != new else ""
    if before.marks.get(name) == after.marks.get(name):
        same_grounds = (before.upload, before.assignment) == (after.upload, after.assignment)
        cause = "graded again" if moved and same_grounds else ""
    elif row and (mark := row.counts):
        group = "" if mark.student == row.student else f" in the row of {mark.student}"
        given = "marked" if moved else f"given {mark.points:g}"
        how = "following the rubric" if mark.origin == "rubric" else f"{given} by {mark.by}"
        cause = how + group
    elif row and row.base and row.base.origin == "rubric" and not row.question:
        cause = "following the rubric"
    elif after.points and name not in (*after.points, BONUS, DEDUCTION):
        cause = "no longer in the assignment"
    elif before.upload != after.upload:
        cause = "the mark was for another attempt"
    else:
        cause = "the mark no longer counts" if row and row.question else "the mark was dropped"
    return ", ".join(filter(None, [moved, cause]))


def _points(points: float | None) -> str:
    return "no points" if points is None else format_number(points)


def _percent(percent: float | None) -> str:
    return "unknown" if percent is None else f"{percent:g}%"
