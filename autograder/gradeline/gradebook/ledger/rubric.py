"""Rubric items: what they come to, and keeping the marks that have them up to date.

A mark stores its points and comment in full. So an edit of an item adds a new mark for everyone who
has it, and no reader of marks needs to know of rubrics.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from gradeline.core.points import add_points, round_mark
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.exercise_marks import MarkRow
from gradeline.gradebook.ledger.facts import RubricItem, RubricUse, StoredMark
from gradeline.gradebook.ledger.grades import Grade
from gradeline.gradebook.ledger.mark_rules import is_for, next_token


def standing_items(book: Book, exercise: str) -> list[RubricItem]:
    latest = (versions[-1] for versions in book.rubric.get(exercise, {}).values())
    return sorted((item for item in latest if not item.is_removed), key=lambda item: item.key)


def free_key(book: Book, exercise: str) -> int:
    taken = {item.key for item in standing_items(book, exercise)}
    return next(key for key in count(1) if key not in taken)


def starting_points(grade: Grade, row: MarkRow) -> float:
    """What deductions come off: full marks for a written answer, or else the tests' points."""
    target = row.target
    return grade.outline.tested.get(target.exercise, 0) if row.answer is None else target.out_of


def rubric_points(items: Sequence[RubricItem], start: float, out_of: float) -> float | None:
    """Items that give points add up, in place of `start`. The others take points off."""
    points = [item.points for item in items if item.points is not None]
    if not points:
        return None
    total = add_points([0 if _gives(items) else start, *points])
    return round_mark(min(out_of, max(0, total)), out_of)


def rubric_comment(items: Iterable[RubricItem], remark: str) -> str:
    return "\n\n".join(filter(None, [*(item.comment for item in items), remark]))


def marks_to_follow(book: Book, grades: Iterable[Grade], at: str) -> list[StoredMark]:
    """A new mark for each one in force whose items no longer come to its points or comment."""
    found: dict[tuple[str, str], StoredMark] = {}
    for grade in grades if book.rubric else ():
        for mark in _in_force(book, grade):
            if (mark.student, mark.token) not in found and (
                new := _followed(book, mark, grade, at)
            ):
                found[mark.student, mark.token] = new
    return list(found.values())


def _gives(items: Iterable[RubricItem]) -> bool:
    return any(item.points is not None and item.points >= 0 for item in items)


def _in_force(book: Book, grade: Grade) -> Iterator[StoredMark]:
    """The student's own marks, and those of their group."""
    for row in grade.rows.values():
        if row.counts and row.counts is not row.base and row.counts.rubric:
            yield row.counts
        own = row.base
        if own and own.rubric and not own.conflict and is_for(book, own, row.target):
            yield own


def _followed(book: Book, mark: StoredMark, grade: Grade, at: str) -> StoredMark | None:
    assert mark.rubric
    had = [book.rubric[mark.exercise][name][-1] for name in mark.rubric.items]
    items = [item for item in had if not item.is_removed]
    use = replace(mark.rubric, items=tuple(item.id for item in items))
    points, tested = mark.points, mark.tested
    if use.gives_points and _gives(had) and not _gives(items):
        # The deductions that are left would come off full marks, and raise the grade.
        points, use = None, replace(use, gives_points=False)
    elif use.gives_points:
        row = grade.rows[mark.exercise]
        start = starting_points(grade, row)
        if row.answer is None and not _gives(items):
            start = tested = (mark.tested or 0) if grade.outline.failure else start
        points = rubric_points(items, start, mark.out_of)
    comment = rubric_comment(items, use.remark)
    if (points, comment, use) == (mark.points, mark.comment, mark.rubric):
        return None
    _, editor = max((mark.at, mark.by), *((item.at, item.by) for item in had))
    return replace(
        mark,
        token=next_token(book, mark.student, mark.exercise, at + mark.token),
        points=points,
        comment=comment,
        by=editor,
        at=at,
        replaces=mark.token,
        sets_points=points != mark.points,
        sets_comment=comment != mark.comment,
        group_comment=_group_comment(mark, comment),
        tested=tested,
        rubric=use if items else None,
        origin="rubric",
    )


def _group_comment(mark: StoredMark, comment: str) -> str:
    """One that was written for the student alone stays theirs."""
    return comment if mark.shared and mark.group_comment == mark.comment else mark.group_comment


def use_of(items: Sequence[RubricItem], remark: str, *, gives_points: bool) -> RubricUse | None:
    return RubricUse(tuple(item.id for item in items), remark, gives_points) if items else None
