"""The rules of marks: which is in force, and `set_mark`, through which every editor saves."""

from dataclasses import dataclass, field, replace

from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import BONUS, DEDUCTION, StoredMark, short_digest
from gradeline.gradebook.ledger.store import Store


@dataclass(frozen=True)
class MarkTarget:
    """What a mark is for: one answer, out of one maximum."""

    exercise: str
    answer_id: str = ""  # none for a bonus or a deduction
    out_of: float = 0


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
    shared: bool = False  # whether they were told that it reaches the group


def is_for(book: Book, mark: StoredMark, target: MarkTarget) -> bool:
    return mark.out_of == target.out_of and book.same_answer(
        target.exercise, mark.answer_id, target.answer_id
    )


def marks_for(book: Book, student: str, target: MarkTarget) -> list[StoredMark]:
    """Oldest first. The last is in force."""
    return [m for m in book.marks_of(student, target.exercise) if is_for(book, m, target)]


def group_marks(book: Book, student: str, upload: int, target: MarkTarget) -> list[StoredMark]:
    """The other members' marks that reach the group. One outlasts its student's leaving."""

    def shared(members: list[str]) -> list[StoredMark]:
        histories = (marks_for(book, member, target) for member in members if member != student)
        return [h[-1] for h in histories if h and h[-1].shared and h[-1].points is not None]

    if len(book.ever_owners[upload]) == 1:
        return []
    return shared(book.owners(upload)) or shared(_former_members(book, upload))


def _former_members(book: Book, upload: int) -> list[str]:
    present = book.owners(upload)
    return [s for s in book.ever_owners[upload] if s not in present and s not in book.renames]


def describe_mark(mark: StoredMark) -> str:
    points = "no points" if mark.points is None else format_number(mark.points)
    return f'{points} with "{mark.comment}"' if mark.comment else points


def check_mark(target: MarkTarget, points: float | None, comment: str, most: float) -> None:
    """Raises ValueError. `most` is the whole assignment's points."""
    is_whole = target.exercise in (BONUS, DEDUCTION)
    limit = most if is_whole else target.out_of
    if points is not None and not 0 <= points <= limit:
        allowed = f"{target.exercise} takes 0 to {limit:g} points"
        raise ValueError(f"{points:g} is out of range. {allowed}.")
    if is_whole and points is not None and not comment:
        raise ValueError(
            f"a {target.exercise.strip('()')} needs a reason. Write it as the comment."
        )


def set_mark(store: Store, edit: MarkEdit, *, by: str, at: str) -> StoredMark | None:
    """Merges an edit with those made since its base. Returns the mark that it added, if any.

    An edit that was stored before adds nothing. One that disagrees with another is stored as a
    conflict, which keeps the grade pending until points are set with the conflict as the base.
    Edits that share `at` are one save. Raises ValueError for points that cannot be given.
    """
    with store.transaction():
        mark = _merged(store.book, edit, by, at)
        if mark:
            points = mark.points if mark.sets_points or mark.sets_comment else None
            check_mark(edit.target, points, mark.comment, store.book.version.points)
            store.add(mark)
        return mark


def _merged(book: Book, edit: MarkEdit, by: str, at: str) -> StoredMark | None:
    target = edit.target
    history = book.marks_of(edit.student, target.exercise)
    known = next((n for n, mark in enumerate(history, start=1) if mark.token == edit.base), 0)
    base = history[known - 1] if known else None
    since = [mark for mark in history[known:] if is_for(book, mark, target)]
    own = marks_for(book, edit.student, target)
    head = own[-1] if own else None
    start = head or base  # a mark for another answer hands on its comment, but not its points

    their_points = [mark for mark in since if mark.sets_points]
    their_comments = [mark for mark in since if mark.sets_comment]
    sets_points = edit.sets_points and edit.points not in [m.points for m in their_points]
    sets_comment = edit.comment not in [None, *(m.comment for m in their_comments)]
    extra = _merged_extra(edit.extra, base, start, since)
    if not (sets_points or sets_comment or extra != (start.extra if start else {})):
        return None

    clashes = (sets_points and their_points) or (sets_comment and their_comments)
    rivals = [head] if head and clashes else []
    upload = _upload_of(book, edit)
    if upload and sets_points and edit.shared and edit.points is not None and not _has_points(head):
        others = group_marks(book, edit.student, upload, target)
        present = [m for m in others if m.student in book.owners(upload)]
        rivals += [m for m in present if m.at != at and m.points != edit.points]
    unsettled = head.conflict if head and (since or not sets_points) else ""
    previous = history[-1].token if history else ""
    return StoredMark(
        token=short_digest(edit.student, target.exercise, at, previous),
        student=edit.student,
        exercise=target.exercise,
        answer_id=target.answer_id,
        out_of=target.out_of,
        points=edit.points if sets_points else head.points if head else None,
        comment=(edit.comment or "") if sets_comment else start.comment if start else "",
        by=by,
        at=at,
        replaces=start.token if start else "",
        sets_points=sets_points,
        sets_comment=sets_comment,
        extra=extra,
        shared=edit.shared if sets_points else bool(head and head.shared),
        tested=_tested(book, upload, target, None if sets_points else head),
        conflict="; ".join(filter(None, [unsettled, *(_as_rival(m, edit) for m in rivals)])),
    )


def _has_points(mark: StoredMark | None) -> bool:
    return mark is not None and mark.points is not None


def _upload_of(book: Book, edit: MarkEdit) -> int | None:
    uploads = reversed(book.work.get(edit.student, []))
    return next((u for u in uploads if book.uploads[u].answer_id == edit.target.answer_id), None)


def _tested(
    book: Book, upload: int | None, target: MarkTarget, kept: StoredMark | None
) -> float | None:
    if kept:
        return kept.tested
    return book.outline(upload).tested.get(target.exercise) if upload else None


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


def carry_marks(store: Store, old: str, new: str) -> None:
    """Under a student's new id, each mark keeps its token: copies of marks.csv still fit."""
    for exercise, history in list(store.book.marks.get(old, {}).items()):
        known = {mark.token for mark in store.book.marks_of(new, exercise)}
        store.add(*(replace(mark, student=new) for mark in history if mark.token not in known))
