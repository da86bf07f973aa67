"""What the page shows of one answer: pieces of HTML, and what its script needs to save a mark."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from flask import get_template_attribute

from gradeline.core.results import CaseResult
from gradeline.core.spec import Exercise
from gradeline.core.wording import printable
from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.exercise_marks import CHANGED, CONFLICT, RENAMED, RESCALED
from gradeline.gradebook.ledger.facts import StoredMark
from gradeline.gradebook.ledger.mark_rules import group_marks, is_on_answer
from gradeline.gradebook.ledger.rubric import standing_items, starting_points
from gradeline.gradebook.ledger.store import Store
from gradeline.marking.answers import NO_MARK, Answers, Draft, ListedAnswer, companions, draft_of
from gradeline.marking.lists import AnswerList
from gradeline.marking.publisher import Progress
from gradeline.marking.saving import item_version, what_changed

# The ledger's own wording names students, and speaks of marks.csv.
_QUESTIONS = {
    CONFLICT: "Its marks disagree, as the history shows. Give the mark that stands.",
    CHANGED: "The answer has changed since it was marked. Mark it again.",
    RESCALED: "The question's points have changed since this was marked. Mark it again.",
    RENAMED: "The question seems to have been renamed. Look at the whole submission, and mark it.",
}
_MOST_HISTORY = 30


@dataclass(frozen=True)
class MarkersPlace:
    """Where a marker is."""

    exercise: Exercise
    lists: dict[str, AnswerList]
    listed: str  # which of them
    entry: ListedAnswer | None  # None at the end of the list
    others: dict[str, str]  # other markers, by the handle of their answer
    with_names: bool


@dataclass(frozen=True)
class PastMark:
    mark: StoredMark
    is_on_this_answer: bool
    is_the_groups: bool
    draft: dict[str, Any] | None  # to give it again


def view(store: Store, answers: Answers, place: MarkersPlace, *, is_whole: bool) -> dict[str, Any]:
    """Without `is_whole`, it leaves out the parts that marking does not change."""
    book, exercise, entry = store.book, place.exercise, place.entry
    items = standing_items(book, exercise.id)
    waiting = {
        e.id: sum(entry.state == "waiting" for entry in answers.to(e))
        for e in book.version.exercises
        if e.by_staff
    }
    html = {
        "questions": _piece("questions", book.version.exercises, waiting, exercise),
        "lists": _piece("lists", place),
        "progress": _piece("progress", place),
        "rubric": _piece("rubric", place, items),
    }
    together = companions(answers.to(exercise), entry) if entry else {}
    if entry:
        html |= _mark_pieces(book, answers, place, entry, together)
    else:
        html["answer"] = _piece("end", place, any(waiting.values()))
    if entry and is_whole:
        result = store.result(entry.grade.upload)
        tested = next((e for e in result.exercises if e.id == exercise.id), None)
        html["answer"] = _piece("answer", exercise, entry, tested)
        html["guide"] = _piece("guide", book.version.guides.get(exercise.id, ""), tested)
    return {
        "exercise": exercise.id,
        "list": place.listed,
        "answer": entry.handle if entry else "",
        "stamp": entry.stamp if entry else "",
        "changed": printable(what_changed(entry)) if entry else "This answer is gone.",
        "draft": _draft_json(entry.draft if entry else NO_MARK),
        "items": [
            {
                "id": item.id,
                "key": item.key,
                "version": item_version(book, item),
                "points": format_number(item.points),
                "comment": item.comment,
                "uses": len(place.lists[f"item:{item.id}"].entries),
            }
            for item in items
        ],
        "together": {key: [other.stamp for other in others] for key, others in together.items()},
        "unfinished": [name for name, count in waiting.items() if count],
        "html": html,
    }


def files_state(store: Store, progress: Progress) -> dict[str, str]:
    if progress.is_waiting:
        text = "grades.csv and the feedback follow when the running command ends."
    elif progress.position == store.position:
        text = "grades.csv and the feedback are up to date."
    else:
        text = "Writing grades.csv and the feedback…"
    return {"text": "" if progress.problem else text, "problem": printable(progress.problem)}


def by_test(cases: Iterable[CaseResult]) -> list[tuple[str, list[CaseResult]]]:
    """Each test's title and cases, those that failed first."""
    tests: dict[tuple[str, bool], list[CaseResult]] = {}
    for case in sorted(cases, key=lambda case: case.passed):
        tests.setdefault((case.test or case.title, case.hidden), []).append(case)
    return [(title, its_cases) for (title, _), its_cases in tests.items()]


def _mark_pieces(
    book: Book,
    answers: Answers,
    place: MarkersPlace,
    entry: ListedAnswer,
    together: dict[str, list[ListedAnswer]],
) -> dict[str, str]:
    row, exercise = entry.row, place.exercise
    members = (answers.of(exercise, owner) for owner in book.owners(entry.grade.upload))
    group = [member for member in members if member and member is not entry]
    reached = [m for m in group if row.reach == "group" and not m.row.shows_points]
    apart = [member for member in group if member not in reached]
    holder = answers.of(exercise, row.counts.student) if row.counts else None
    start = starting_points(entry.grade, row)
    question = _QUESTIONS[row.question.topic] if row.question else ""
    return {
        "heading": _piece("heading", place, entry, question),
        "score": _piece("score", entry, start),
        "reach": _piece("reach", place, entry, reached, apart, holder, together),
        "grade": _piece("grade", place, entry, book.version),
        "history": _piece("history", list(_history(book, entry))),
    }


def _history(book: Book, entry: ListedAnswer) -> Iterator[PastMark]:
    row, target = entry.row, entry.row.target
    marks = book.marks_of(row.student, target.exercise) + group_marks(book, row.student, target)
    for mark in sorted(marks, key=lambda mark: mark.at)[::-1][:_MOST_HISTORY]:
        is_here = is_on_answer(book, mark, target)
        is_empty = mark.points is None and not mark.comment
        can_return = not is_empty and (row.question or mark not in (row.counts, row.base))
        draft = _draft_json(_as_it_was(book, mark)) if can_return else None
        yield PastMark(mark, is_here, mark.student != row.student, draft)


def _as_it_was(book: Book, mark: StoredMark) -> Draft:
    """If its items have since been edited, they would no longer come to that mark."""
    names = mark.rubric.items if mark.rubric else ()
    if any(book.rubric[mark.exercise][name][-1].at > mark.at for name in names):
        return Draft((), mark.comment, mark.points)
    return draft_of(mark)


def _draft_json(draft: Draft) -> dict[str, Any]:
    return {"items": draft.items, "remark": draft.remark, "points": format_number(draft.points)}


def _piece(name: str, *values: object) -> str:
    return printable(str(get_template_attribute("pieces.html", name)(*values)))
