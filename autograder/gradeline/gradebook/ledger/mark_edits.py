"""`set_mark`, through which every editor saves."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import BONUS, DEDUCTION, Origin, RubricUse, StoredMark
from gradeline.gradebook.ledger.mark_rules import (
    MarkTarget,
    Reach,
    describe_mark,
    find_mark,
    group_marks,
    is_for,
    is_on_answer,
    marks_for,
    next_token,
    reach_of,
)
from gradeline.gradebook.ledger.store import Store


@dataclass(frozen=True)
class MarkEdit:
    """What a marker changed, and what they were looking at."""

    student: str
    target: MarkTarget
    base: str = ""  # the token of the mark that they were shown
    sets_points: bool = False
    points: float | None = None  # None takes the points back
    comment: str | None = None  # None leaves it alone
    extra: dict[str, str] = field(default_factory=dict)  # the added columns that they changed
    told: Reach | None = None  # whom it would reach, if the editor said so
    origin: Origin = "file"
    rubric: RubricUse | None = None  # from the page; a file knows nothing of rubrics


class Marker(NamedTuple):
    name: str
    is_named: bool = True  # False for a login, under which anyone's copy may be applied


def set_mark(store: Store, edit: MarkEdit, *, by: Marker, at: str) -> StoredMark | None:
    """Merges an edit with those made since its base. Returns the mark that it added, if any.

    An edit that was stored before adds nothing. One that disagrees with another marker's is stored
    as a conflict, which keeps the grade pending until points are set with the conflict as the base.
    Edits that share `at` are one save. Raises ValueError for a mark that cannot be given.
    """
    with store.transaction():
        mark = _merged(store.book, edit, by, at)
        if mark:
            _check(mark, store.book.version.points)
            store.add(mark)
        return mark


def _check(mark: StoredMark, full_marks: float) -> None:
    if mark.points is None or not (mark.sets_points or mark.sets_comment):
        return
    is_whole = mark.exercise in (BONUS, DEDUCTION)
    limit = full_marks if is_whole else mark.out_of
    if not 0 <= mark.points <= limit:
        allowed = f"{mark.exercise} takes 0 to {limit:g} points"
        raise ValueError(f"{mark.points:g} is out of range. {allowed}.")
    if is_whole and not mark.comment:
        raise ValueError(f"a {mark.exercise.strip('()')} needs a reason. Write it as the comment.")


def _merged(book: Book, edit: MarkEdit, by: Marker, at: str) -> StoredMark | None:
    student, target = edit.student, edit.target
    history, base = book.marks_of(student, target.exercise), find_mark(book, student, edit.base)
    known = history.index(base) + 1 if base and base in history else 0
    since = [mark for mark in history[known:] if is_for(book, mark, target)]
    own = marks_for(book, student, target)
    head = own[-1] if own else None
    start = head or base

    # A copy of the file may have been merged before. It never held the page's earlier marks.
    stored = [mark for mark in since if mark.origin == "file" or mark is head]
    sets_points = edit.sets_points and all(m.points != edit.points for m in stored if m.sets_points)
    sets_comment = edit.comment not in [None, *(m.comment for m in stored if m.sets_comment)]
    extra = _merged_extra(edit.extra, base, start, since)
    if not (sets_points or sets_comment or extra != (start.extra if start else {})):
        return None
    clashes = any(
        (sets_points and mark.sets_points) or (sets_comment and mark.sets_comment)
        for mark in since
        if not (by.is_named and mark.by == by.name and mark.origin == "file")
    )
    saw_conflict = bool(head and head.conflict and not since)
    if saw_conflict and sets_comment and not sets_points:
        raise ValueError("its marks disagree. Give the points that stand with the comment.")

    # The mark whose comment stays, unless the edit has one.
    kept = _side_taken(own, edit.points) if saw_conflict and sets_points else start
    kept = base if clashes and sets_points else kept
    kept = kept if kept and is_on_answer(book, kept, target) else None
    mark = StoredMark(
        token=next_token(book, student, target.exercise, at),
        student=student,
        exercise=target.exercise,
        answer_id=target.answer_id,
        out_of=target.out_of,
        points=edit.points if sets_points else head.points if head else None,
        comment=edit.comment or "" if sets_comment else kept.comment if kept else "",
        by=by.name,
        at=at,
        replaces=start.token if start else "",
        sets_points=sets_points,
        sets_comment=sets_comment,
        extra=extra,
        origin=edit.origin,
    )
    if clashes and edit.comment is not None:
        mark = replace(mark, comment=edit.comment)
    mark = replace(mark, rubric=edit.rubric if edit.origin == "page" else _kept_use(mark, kept))
    mark = _on_its_upload(book, mark, edit, head, kept)
    rivals = [*filter(None, [head] if clashes else []), *_group_rivals(book, mark, edit, head)]
    unsettled = head.conflict if head and not (saw_conflict and sets_points) else ""
    conflict = "; ".join(filter(None, [unsettled, *(_as_rival(m, edit) for m in rivals)]))
    return replace(mark, conflict=conflict)


def _kept_use(mark: StoredMark, kept: StoredMark | None) -> RubricUse | None:
    """A mark that is edited in the file keeps its items while its comment starts with theirs."""
    if not (kept and kept.rubric) or (mark.sets_points and mark.points is None):
        return None
    words = kept.comment.removesuffix(kept.rubric.remark).strip()
    if not mark.comment.startswith(words):
        return None
    remark = mark.comment.removeprefix(words)
    if words and remark[:1].strip():  # their last word was changed
        return None
    is_same = (mark.points, mark.out_of) == (kept.points, kept.out_of)
    return RubricUse(kept.rubric.items, remark.strip(), kept.rubric.gives_points and is_same)


def _side_taken(own: list[StoredMark], points: float | None) -> StoredMark | None:
    """The mark in a conflict whose comment goes with these points, if there is no doubt."""
    first = max((n for n, mark in enumerate(own) if not mark.conflict), default=0)
    sides = [mark for mark in own[first:] if mark.points == points] or own[first:]
    return sides[-1] if len({mark.comment for mark in sides}) == 1 else None


def _on_its_upload(
    book: Book, mark: StoredMark, edit: MarkEdit, head: StoredMark | None, kept: StoredMark | None
) -> StoredMark:
    """Adds the work that was marked, and what its other owners get of the mark."""
    if (upload := _upload_of(book, edit)) is None:
        return mark
    work = [upload, *book.work.get(edit.student, ())]
    reach = edit.told or reach_of(book, edit.student, upload, edit.target)
    shared, tested = reach != "student", book.outline(upload).tested.get(mark.exercise)
    if not mark.sets_points:
        shared, tested = (
            (head.shared and head.upload in work, head.tested) if head else (False, None)
        )
    comment = kept.group_comment if kept and kept.upload in work else ""
    # A comment is shared only if it is written with or after shared points.
    if mark.sets_comment and reach != "student":
        comment = mark.comment if reach == "group" and mark.points is not None else ""
    return replace(
        mark, upload=upload, tested=tested, shared=shared, group_comment=comment if shared else ""
    )


def _upload_of(book: Book, edit: MarkEdit) -> int | None:
    """The work that the marker saw, which a roster may since have taken from the student."""
    target, work = edit.target, book.work.get(edit.student, [])[::-1]
    if not target.answer_id:
        return None

    def fits(upload: int) -> bool:
        owners = book.ever_owners[upload]
        is_same = book.uploads[upload].answer_id == target.answer_id and edit.student in owners
        return is_same and (edit.told != "group" or len(owners) > 1)

    if found := next(filter(fits, work), None):
        return found
    if edit.told and (found := next(filter(fits, book.ever_owners), None)):
        return found
    # Format 1 named the answer, and not the upload.
    ids = ((upload, book.uploads[upload].answer_id) for upload in work)
    return next(
        (u for u, id_ in ids if book.same_answer(target.exercise, id_, target.answer_id)), None
    )


def _group_rivals(
    book: Book, mark: StoredMark, edit: MarkEdit, head: StoredMark | None
) -> list[StoredMark]:
    """Other points that the group was given, unseen by this marker, in another member's row."""
    is_first = mark.points is not None and (head is None or head.points is None)
    if not (mark.shared and is_first):
        return []
    others = group_marks(book, mark.student, edit.target)
    return [other for other in others if other.at != mark.at and other.points != mark.points]


def _as_rival(mark: StoredMark, edit: MarkEdit) -> str:
    where = "" if mark.student == edit.student else f" for the group, in {mark.student}'s row"
    return f"{describe_mark(mark)} ({mark.by}{where})"


def _merged_extra(
    changed: dict[str, str],
    base: StoredMark | None,
    start: StoredMark | None,
    since: list[StoredMark],
) -> dict[str, str]:
    """Added columns decide no grade, so of two edits both are kept."""
    extra = dict(start.extra) if start else {}
    for name, value in changed.items():
        theirs = extra.get(name, "")
        if theirs == (base.extra.get(name, "") if base else ""):
            extra[name] = value
        elif not any(value in mark.extra.get(name, "").split(" / ") for mark in since):
            extra[name] = " / ".join(filter(None, [theirs, value]))
    return {name: value for name, value in extra.items() if value}
