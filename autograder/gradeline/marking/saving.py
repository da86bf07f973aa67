"""What a marker does in the page, as edits of the ledger.

Each function runs in a transaction, on answers that are up to date. It returns a refusal, and does
not raise one, since a transaction that fails costs the store its book.
"""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from gradeline.core.points import round_mark
from gradeline.core.spec import Exercise
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.exercise_marks import CONFLICT
from gradeline.gradebook.ledger.facts import RubricItem
from gradeline.gradebook.ledger.mark_edits import MarkEdit, Marker, set_mark
from gradeline.gradebook.ledger.mark_rules import describe_mark
from gradeline.gradebook.ledger.rubric import (
    free_key,
    marks_to_follow,
    rubric_comment,
    rubric_points,
    standing_items,
    starting_points,
    use_of,
)
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import now
from gradeline.marking.answers import NO_MARK, Answers, Draft, ListedAnswer


@dataclass(frozen=True)
class SaveOutcome:
    text: str = ""
    is_saved: bool = True
    is_clash: bool = False  # saving it again, having seen what is there now, would succeed


@dataclass(frozen=True)
class MarkRequest:
    handle: str
    stamp: str  # of the answer, as the marker saw it
    draft: Draft
    versions: Mapping[str, int]  # of the items, as the marker saw them
    together: Collection[str]  # the stamps of other answers
    takes_back: bool


@dataclass(frozen=True)
class ItemRequest:
    id: str  # "" for a new one
    version: int
    points: float | None
    comment: str
    removes: bool


def item_version(book: Book, item: RubricItem) -> int:
    return len(book.rubric[item.exercise][item.id])


def save_mark(
    store: Store, answers: Answers, exercise: Exercise, request: MarkRequest, by: str
) -> SaveOutcome:
    book, draft = store.book, request.draft
    if not (entry := answers.find(exercise, request.handle)):
        return SaveOutcome("This student no longer has a submission.", is_saved=False)
    items = [item for item in standing_items(book, exercise.id) if item.id in draft.items]
    draft = replace(draft, items=tuple(item.id for item in items))
    if draft.points is not None:
        draft = replace(draft, points=round_mark(draft.points, exercise.points))
    seen = [request.versions.get(item.id) == item_version(book, item) for item in items]
    if sum(seen) < len(request.draft.items):
        return _clash("An item that you chose has just been changed or removed.")
    # The same mark may be there from a save whose reply was lost.
    if entry.stamp != request.stamp and (entry.draft != draft or entry.row.question):
        return _clash(what_changed(entry))
    if draft.points is not None and not 0 <= draft.points <= exercise.points:
        return SaveOutcome(f"Give 0 to {exercise.points:g} points.", is_saved=False)
    edit = _edit(entry, draft, items, takes_back=request.takes_back)
    if entry.row.base and entry.row.base.conflict and not edit.sets_points:
        return SaveOutcome("Its marks disagree, so give the points that stand.", is_saved=False)

    stamps = set(request.together)
    others = [other for other in answers.to(exercise) if stamps and other.stamp in stamps]
    at, groups = now(), set()
    for one in [entry, *others]:
        has_groups_mark = one.row.counts not in (None, one.row.base)
        if one is not entry and (one.grade.upload in groups or has_groups_mark):
            continue
        edit = _edit(one, draft, items, takes_back=request.takes_back)
        if one.row.reach == "group" and (edit.sets_points or one.row.counts):
            groups.add(one.grade.upload)
        if one.draft != draft or one.row.question:
            set_mark(store, edit, by=Marker(by), at=at)
    if missed := len(stamps) - len(others):
        return SaveOutcome(
            f"{missed:,} of the other answers changed meanwhile, and were left alone."
        )
    return SaveOutcome()


def what_changed(entry: ListedAnswer) -> str:
    row = entry.row
    if row.question and row.question.topic == CONFLICT:
        return "Since you opened this answer, it has been given marks that disagree."
    if row.question or not (mark := row.counts or (row.base if row.shows_comment else None)):
        return "This answer, its result or its question has changed since you opened it."
    who = "The rubric" if mark.origin == "rubric" else mark.by
    return f"This has changed since you opened it. {who} gave it {describe_mark(mark)}."


def save_item(
    store: Store, answers: Answers, exercise: Exercise, request: ItemRequest, by: str
) -> SaveOutcome:
    book, at = store.book, now()
    standing = {item.id: item for item in standing_items(book, exercise.id)}
    old = standing.pop(request.id, None)
    if request.id and not old:
        return SaveOutcome("This item has been removed.", is_saved=False)
    if old and request.version != item_version(book, old):
        return _clash(f"{old.by} has just changed this item to {describe_mark(old)}.")
    if old and request.removes:
        item = replace(old, by=by, at=at, is_removed=True)
    else:
        name, key = (
            (old.id, old.key) if old else (secrets.token_hex(5), free_key(book, exercise.id))
        )
        item = RubricItem(name, exercise.id, key, request.points, request.comment, by, at)
        if problem := _fault_of(item, exercise, standing.values()):
            return SaveOutcome(problem, is_saved=False)
    if old and replace(item, by=old.by, at=old.at) == old:
        return SaveOutcome()
    store.add(item)
    followed = marks_to_follow(book, answers.grades, at)
    store.add(*followed)
    return SaveOutcome(f"Marks that followed the change: {len(followed):,}." if followed else "")


def _fault_of(item: RubricItem, exercise: Exercise, others: Collection[RubricItem]) -> str:
    if item.points is None and not item.comment:
        return "Give the item points, a comment, or both."
    if round_mark(abs(item.points or 0), exercise.points) > exercise.points:
        return f"This question is out of {exercise.points:g}."
    twins = (other for other in others if describe_mark(other) == describe_mark(item))
    return next((f"Item {twin.key} is the same." for twin in twins), "")


def _clash(text: str) -> SaveOutcome:
    return SaveOutcome(text, is_saved=False, is_clash=True)


def _edit(
    entry: ListedAnswer, draft: Draft, items: Sequence[RubricItem], *, takes_back: bool
) -> MarkEdit:
    """Sets only what it changes, so that it clashes with as little of marks.csv as it can."""
    row, target, points = entry.row, entry.row.target, draft.points
    if points is None:
        points = rubric_points(items, starting_points(entry.grade, row), target.out_of)
    if points is None:
        sets_points = row.shows_points or (takes_back and draft == NO_MARK)
    else:
        sets_points = not row.shows_points or replace(entry.draft, remark=draft.remark) != draft
    comment = rubric_comment(items, draft.remark)
    had = row.base.comment if row.base and row.shows_comment else ""
    keeps_comment = comment == had and row.reach != "group" and not row.question
    return MarkEdit(
        row.student,
        target,
        row.base.token if row.base else "",
        sets_points,
        points,
        None if keeps_comment and sets_points else comment,
        told=row.reach,
        origin="page",
        rubric=use_of(items, draft.remark, gives_points=draft.points is None),
    )
