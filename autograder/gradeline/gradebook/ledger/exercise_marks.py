"""One student's mark for one exercise: the points, or the question that staff must settle."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gradeline.core.spec import Exercise
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import BONUS, DEDUCTION, StoredMark
from gradeline.gradebook.ledger.mark_rules import (
    MarkTarget,
    Reach,
    describe_mark,
    group_marks,
    is_on_answer,
    marks_for,
    reach_of,
)

CLEAR = "clear"  # in place of points: takes a mark back

CONFLICT = "Marks that disagree"
CHANGED = "Marks for answers that have since changed"
RESCALED = "Marks out of a maximum that has since changed"
RENAMED = "Exercises that seem to have been renamed"

_AGAIN = f"Give points again, or write {CLEAR} to drop the mark."


class Question(NamedTuple):
    topic: str
    text: str


class MarkRow(NamedTuple):
    """What an editor shows of one answer, and all that it needs for `set_mark`."""

    student: str
    target: MarkTarget
    answer: str | None  # None unless the exercise is written
    base: StoredMark | None  # the student's own mark, from which an edit starts
    counts: StoredMark | None  # the mark that gives the points: that one, or the group's
    question: Question | None
    reach: Reach  # of points given here
    shows_comment: bool  # whether the comment of `base` is offered for this answer
    comment: str  # for the student
    note: str  # for the marker

    @property
    def shows_points(self) -> bool:
        return self.counts is not None and self.counts is self.base


def former_names(book: Book) -> dict[str, list[str]]:
    """For each exercise, those of its sort that left the assignment before or as it came."""
    present = {exercise.id: exercise for exercise in book.version.exercises}
    gone = {e.id: e for v in book.versions for e in v.exercises if e.id not in present}
    ids = [{exercise.id for exercise in version.exercises} for version in book.versions]
    return {
        new.id: [
            old.id
            for old in gone.values()
            if old.by_staff == new.by_staff
            and not any({old.id, new.id} <= together for together in ids)
        ]
        for new in present.values()
    }


def whole_grade_row(book: Book, student: str, kind: str) -> MarkRow | None:
    if not (history := book.marks_of(student, kind)):
        return None
    mark = history[-1]
    question = _conflict(mark)
    counts = mark if mark.points is not None and not question else None
    effect = {BONUS: "Added to", DEDUCTION: "Taken from"}[kind]
    note = question.text if question else f"{effect} the total of {student} alone."
    target = MarkTarget(kind)
    return MarkRow(student, target, None, mark, counts, question, "student", not question, "", note)


def exercise_row(
    book: Book, student: str, upload: int, exercise: Exercise, former: Sequence[str]
) -> MarkRow | None:
    """None for an autograded exercise of which staff have said nothing."""
    outline, is_written = book.outline(upload), exercise.by_staff
    target = MarkTarget(exercise.id, book.uploads[upload].answer_id, exercise.points)
    answer = outline.answers.get(exercise.id, "") if is_written else None
    own = marks_for(book, student, target)
    base = own[-1] if own else None
    counts = question = earlier = None
    if base and base.conflict:
        question = _conflict(base)
    elif base and base.points is not None:
        counts = base
    elif not any(mark.sets_points for mark in own):
        earlier = _last_points(book, student, exercise.id)
        base = base or earlier or next(reversed(book.marks_of(student, exercise.id)), None)
        if earlier and earlier.points is not None:
            question = _outdated(book, earlier, target)
        elif former and not earlier:
            question = _renamed(book, student, upload, exercise.id, former, answer)
            base = base or next((h[-1] for n in former if (h := book.marks_of(student, n))), None)
            old_answers = (outline.answers.get(name) for name in former if is_written)
            answer = answer or next(filter(None, old_answers), answer)

    shows_comment = bool(base and not base.conflict and is_on_answer(book, base, target))
    is_read = shows_comment and (own or not question)
    comment = base.comment if base and is_read else ""
    of_group = group_marks(book, student, target) if answer and not counts else []
    # The group's new mark does not settle what becomes of a member's own.
    asked = (earlier or base) if question else None
    is_personal = asked and asked.upload and not asked.shared
    if of_group and not (is_personal or (base and base.conflict)):
        counts, question = _from_group(of_group)
        comments = {mark.group_comment for mark in of_group if mark.group_comment}
        comment = comment or (comments.pop() if counts and len(comments) == 1 else "")
    # A mark that was taken back keeps its row, so that giving it again is seen as a new edit.
    if not (base or counts or question or (is_written and not outline.failure)):
        return None
    reach = reach_of(book, student, upload, target) if is_written else "student"
    row = MarkRow(
        student, target, answer, base, counts, question, reach, shows_comment, comment, ""
    )
    note = " ".join(_notes(book, row, upload))
    return row._replace(note=note) if note else row


def _notes(book: Book, row: MarkRow, upload: int) -> Iterator[str]:
    base, counts = row.base, row.counts
    if row.question:
        yield row.question.text
    if base and base.comment and not (row.shows_comment or base.conflict):
        yield f'The comment on the other answer was "{base.comment}".'
    if counts and counts is not base:
        yield f"Has the group's mark, {counts.points:g}, from the row of {counts.student}."
    elif row.answer == "" and not (counts or row.question or book.outline(upload).failure):
        yield "Left blank: 0 points."
    others = ", ".join(member for member in book.owners(upload) if member != row.student)
    if row.reach == "group":
        yield f"Points here, with their comment, also reach {others}, unless they have their own."
        if base and row.shows_comment and base.comment not in ("", base.group_comment):
            yield f"The comment that is here now stays with {row.student}, unless you change it."
        yield "A row that you add reaches one student only."
    elif others:
        yield f"This row reaches {row.student} only, not {others}."


def _last_points(book: Book, student: str, exercise: str) -> StoredMark | None:
    """The last word on any of the student's answers to the exercise, if points were ever set."""
    history = book.marks_of(student, exercise)
    return next((m for m in reversed(history) if m.sets_points or m.points is not None), None)


def _conflict(mark: StoredMark) -> Question | None:
    values = f"{mark.conflict}, and then {describe_mark(mark)} ({mark.by})"
    advice = (
        f"Open marks.csv afresh, and give the points that stand, or write {CLEAR}. "
        "They keep the comment that was given with them, unless you write one."
    )
    return Question(CONFLICT, f"It was given {values}. {advice}") if mark.conflict else None


def _outdated(book: Book, mark: StoredMark, target: MarkTarget) -> Question:
    if not is_on_answer(book, mark, target):
        return Question(
            CHANGED, f"The answer has changed since it was given {mark.points:g}. {_AGAIN}"
        )
    maximum = f"{mark.out_of:g}" if mark.out_of else "a higher maximum"
    given = f"It was given {mark.points:g} out of {maximum}"
    return Question(RESCALED, f"{given}, and is now out of {target.out_of:g}. {_AGAIN}")


def _renamed(
    book: Book, student: str, upload: int, new: str, former: Sequence[str], answer: str | None
) -> Question | None:
    """Students answered under the old name, so a blank under the new one proves nothing."""
    advice = f"Give points, or write {CLEAR}."
    for name in former:
        mark = _last_points(book, student, name)
        if mark and mark.points is not None:
            given = f"{name}, which was given {mark.points:g} out of {mark.out_of:g}"
            return Question(RENAMED, f"The assignment no longer has {given}. {advice}")
    outline = book.outline(upload)
    unread = [n for n in former if outline.answers.get(n) != "" and n not in outline.absent]
    if unread and (answer == "" or new in outline.absent):
        return Question(RENAMED, f"The answer may stand under the old name {unread[0]}. {advice}")
    return None


def _from_group(marks: list[StoredMark]) -> tuple[StoredMark | None, Question | None]:
    if len({mark.points for mark in marks}) == 1 and not any(mark.conflict for mark in marks):
        return marks[0], None
    given = " and ".join(f"{mark.points:g} in the row of {mark.student}" for mark in marks)
    text = f"The group's mark is in doubt: it was given {given}. Give this student's points."
    return None, Question(CONFLICT, text)
