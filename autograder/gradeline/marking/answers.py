"""The class's answers, one exercise at a time, in an order that says nothing of who wrote them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from gradeline.core.spec import Exercise
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.exercise_marks import MarkRow, former_names
from gradeline.gradebook.ledger.facts import (
    RubricItem,
    StoredMark,
    short_digest,
    written_version,
)
from gradeline.gradebook.ledger.grades import Grade, derive_grade
from gradeline.gradebook.ledger.mark_rules import MarkTarget
from gradeline.gradebook.ledger.store import Store

State = Literal["waiting", "marked", "blank", "tested", "ungraded"]


@dataclass(frozen=True)
class Draft:
    """A mark as the page edits it."""

    items: tuple[str, ...] = ()
    remark: str = ""
    points: float | None = None  # if they are typed


NO_MARK = Draft()


@dataclass(frozen=True)
class ListedAnswer:
    """One student's answer to one exercise."""

    handle: str  # stands for the student in the page
    number: int
    grade: Grade
    row: MarkRow
    state: State
    draft: Draft
    identity: str  # shared by identical answers; "" if there is nothing to compare
    mistakes: tuple[str, ...]

    @property
    def points(self) -> float | None:
        return self.grade.points.get(self.row.target.exercise)

    @cached_property
    def stamp(self) -> str:
        """Changes with anything that a marker should see before they save."""
        row = self.row
        marks = [mark.token if mark else "" for mark in (row.base, row.counts)]
        answer = self.identity or row.target.answer_id
        grounds = row.target.out_of, row.reach, self.state, self.points
        return short_digest(self.handle, row.target.exercise, answer, *marks, repr(grounds))


class Answers:
    """Deriving a large class takes long, so after a mark only those whom it reaches are derived."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: tuple[Book, int, int] | None = None  # with its facts and results
        self._grades: dict[str, Grade] = {}
        self._numbers: dict[str, int] = {}
        self._entries: dict[str, list[ListedAnswer]] = {}

    def catch_up(self) -> None:
        """With the store's book, as it is in memory."""
        book, (_, results) = self._store.book, self._store.position
        old_book, facts, old_results = self._known or (None, 0, 0)
        new = book.facts[facts:]
        is_marking = all(isinstance(fact, StoredMark | RubricItem) for fact in new)
        if book is old_book and results == old_results and is_marking:
            marks = [fact for fact in new if isinstance(fact, StoredMark)]
            self._derive(book, _reached(book, marks) & self._numbers.keys())
        else:
            order = sorted(book.work, key=self.handle)
            self._numbers = {student: number for number, student in enumerate(order, start=1)}
            self._grades, self._entries = {}, {}
            self._derive(book, order)
        self._known = book, len(book.facts), results

    def handle(self, student: str) -> str:
        return short_digest(self._store.book.version.name, student)

    @property
    def grades(self) -> Iterable[Grade]:
        return self._grades.values()

    def to(self, exercise: Exercise) -> list[ListedAnswer]:
        if exercise.id not in self._entries:
            self._entries[exercise.id] = [self._entry(s, exercise) for s in self._numbers]
        return self._entries[exercise.id]

    def find(self, exercise: Exercise, handle: str) -> ListedAnswer | None:
        return next((entry for entry in self.to(exercise) if entry.handle == handle), None)

    def of(self, exercise: Exercise, student: str) -> ListedAnswer | None:
        number = self._numbers.get(student)
        return self.to(exercise)[number - 1] if number else None

    def _derive(self, book: Book, students: Iterable[str]) -> None:
        former = former_names(book)
        built = [exercise for exercise in book.version.exercises if exercise.id in self._entries]
        for student in students:
            self._grades[student] = derive_grade(book, student, former)
            for exercise in built:
                place = self._numbers[student] - 1
                self._entries[exercise.id][place] = self._entry(student, exercise)

    def _entry(self, student: str, exercise: Exercise) -> ListedAnswer:
        grade, name = self._grades[student], exercise.id
        row = grade.rows.get(name)
        if not row:
            answer_id = self._store.book.uploads[grade.upload].answer_id
            target = MarkTarget(name, answer_id, exercise.points)
            answer = "" if exercise.by_staff else None
            row = MarkRow(student, target, answer, None, None, None, "student", False, "", "")
        mistakes = tuple(mistake for of, mistake, _ in grade.outline.mistakes if of == name)
        return ListedAnswer(
            self.handle(student),
            self._numbers[student],
            grade,
            row,
            _state(grade, row),
            _draft(row),
            _identity(grade, row, mistakes),
            mistakes,
        )


def companions(
    entries: Sequence[ListedAnswer], entry: ListedAnswer
) -> dict[str, list[ListedAnswer]]:
    """Who can be marked with this answer, by what they share. Nobody with another mark is."""
    found: dict[str, list[ListedAnswer]] = {"identical": []}
    found |= {f"mistake:{mistake}": [] for mistake in entry.mistakes}
    for other in entries if entry.identity or entry.mistakes else ():
        if other.identity != entry.identity and not (other.mistakes and entry.mistakes):
            continue  # most of a class
        shared = [f"mistake:{mistake}" for mistake in other.mistakes if mistake in entry.mistakes]
        if other.identity == entry.identity != "":
            shared.append("identical")
        if not shared or other is entry or other.row.question:
            continue
        # A group shares one mark for a written answer, and a member's own is for them alone.
        is_same_work = entry.row.answer is not None and other.grade.upload == entry.grade.upload
        if not is_same_work and other.draft in (NO_MARK, entry.draft):
            for key in shared:
                found[key].append(other)
    return {key: others for key, others in found.items() if others}


def draft_of(mark: StoredMark) -> Draft:
    if not (use := mark.rubric):
        return Draft((), mark.comment, mark.points)
    return Draft(use.items, use.remark, None if use.gives_points else mark.points)


def _draft(row: MarkRow) -> Draft:
    own = row.base if row.shows_comment else None
    if row.question:
        return Draft(remark=draft_of(own).remark if own else "")
    if not (mark := row.counts or own):
        return NO_MARK
    if row.comment == mark.comment:
        return draft_of(mark)
    return Draft((), row.comment, mark.points)  # the group's points, without its comment


def _state(grade: Grade, row: MarkRow) -> State:
    if row.counts:
        return "marked"
    if row.question or (row.answer and not grade.outline.failure):
        return "waiting"
    if grade.outline.failure or not grade.outline.serial:
        return "ungraded"
    return "tested" if row.answer is None else "blank"


def _identity(grade: Grade, row: MarkRow, mistakes: tuple[str, ...]) -> str:
    if row.answer is not None:
        return row.answer and written_version(row.answer)
    name, outline = row.target.exercise, grade.outline
    if outline.failure or not (versions := outline.versions.get(name)):
        return ""
    return f"{versions.split()[-1]} {outline.tested.get(name)} {mistakes}"


def _reached(book: Book, marks: Iterable[StoredMark]) -> set[str]:
    students = set()
    for mark in marks:
        uploads = {old.upload for old in book.marks_of(mark.student, mark.exercise) if old.upload}
        students |= {mark.student, *(owner for u in uploads for owner in book.owners(u))}
    return students
