"""A stored result with staff's marks and the late penalty applied."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial

from gradeline.core.results import ExerciseResult, Mark, Result, Status
from gradeline.core.spec import Exercise
from gradeline.gradebook.ledger.marks import (
    CLEAR,
    MARKS_NAME,
    MarkRow,
    Marks,
    MarksReader,
    StoredMark,
    short_digest,
    written_version,
)
from gradeline.gradebook.ledger.store import Record, Store


@dataclass(frozen=True)
class Grade:
    record: Record
    result: Result
    rows: list[MarkRow]  # for marks.csv
    changed: list[str]  # exercises whose mark was for another answer

    @cached_property
    def status(self) -> Status:
        return "pending" if self.changed and not self.result.failure else self.result.status

    @property
    def comments(self) -> dict[str, str]:
        shared = {e.id: e.mark.comment for e in self.result.exercises if e.mark}
        own = {row.exercise.id: row.mark.comment for row in self.rows if row.mark.comment}
        return shared | {name: own[name] for name in own if name not in self.changed}


class Gradebook:
    """The class as the store has it."""

    def __init__(self, store: Store, exercises: Collection[Exercise]) -> None:
        self.store = store
        self.exercises = exercises
        self.marks: Marks = {
            student: {exercise: StoredMark(**fields) for exercise, fields in marks.items()}
            for student, marks in store.setting("marks", {}).items()
        }

    def read_marks(self, expected: Collection[str] = ()) -> None:
        """Stores what marks.csv says. It may name `expected` students, not yet graded."""
        path = self.store.folder / MARKS_NAME
        if not path.exists() or not (data := path.read_bytes()).strip():
            return
        students = self.store.setting("renamed", {})
        students |= {student: [student] for student in (*self.store.records, *expected)}
        result = lru_cache(maxsize=1)(partial(self.store.result, outline=True))

        def version(student: str, exercise: str) -> str:
            record = self.store.records.get(student)
            return _version(record, result(student), exercise) if record else ""

        reader = MarksReader(
            self.exercises, students, version, self.store.setting("finished", False)
        )
        merged = reader.merge(data, str(path), self.marks)
        if merged != self.marks:
            self.marks = merged
            self.store.set(marks=merged, unpublished=True)

    def rename(self, old: str, successors: list[str]) -> None:
        """The roster gave a submission to other ids. Its marks go with it."""
        moved = self.marks.pop(old, {})
        for student in successors:
            self.marks[student] = moved | self.marks.get(student, {})
        self.store.set(
            marks=self.marks, renamed=self.store.setting("renamed", {}) | {old: successors}
        )

    def grades(self, *, outline: bool = False) -> Iterator[Grade]:
        for student in sorted(self.store.records, key=_natural_order):
            yield self.grade(student, outline=outline)

    def grade(self, student: str, *, outline: bool = False) -> Grade:
        record, result = self.store.records[student], self.store.result(student, outline=outline)
        tested = {exercise.id: exercise for exercise in result.exercises}
        applied, rows, changed = {}, [], []
        for exercise in self.exercises:
            answer = tested[exercise.id].answer if exercise.id in tested else None
            own = self.marks.get(student, {}).get(exercise.id)
            if own is None and answer is None:
                continue
            version = _version(record, result, exercise.id)
            own = own or StoredMark()
            sharers = [student, *record.group] if answer else [student]
            mark = self._valid_mark(sharers, exercise, version)
            note = "Left blank: 0 points." if answer == "" and not mark else ""
            if answer and record.group:
                note = f"One mark counts for the group: {', '.join(record.group)}."
            if mark:
                applied[exercise.id] = mark
            elif own.points is not None:
                changed.append(exercise.id)
                note = (
                    f"The answer has changed since it was given {own.points:g}. "
                    f"Give points again, or write {CLEAR} to drop the mark."
                )
            if own.answer != version or not mark:
                own = replace(own, points=None)
            rows.append(MarkRow(student, exercise, answer or "", version, own, note))
        if result.failure and len(applied) == len(self.exercises):  # marked wholly by hand
            blank = tuple(ExerciseResult(e.id, e.title, e.points) for e in self.exercises)
            result = Result(blank, file=result.file)
        exercises = tuple(
            replace(e, mark=applied[e.id]) if e.id in applied else e for e in result.exercises
        )
        result = replace(result, exercises=exercises, late_percent=record.late_percent)
        return Grade(record, result, rows, changed)

    def _valid_mark(self, students: list[str], exercise: Exercise, version: str) -> Mark | None:
        for student in students:
            mark = self.marks.get(student, {}).get(exercise.id, StoredMark())
            if (
                mark.answer == version
                and mark.points is not None
                and mark.points <= exercise.points
            ):
                return Mark(mark.points, mark.comment)
        return None


def _version(record: Record, result: Result, exercise_id: str) -> str:
    """Changes when the answer does."""
    for exercise in result.exercises:
        if exercise.id == exercise_id:
            answer = exercise.answer
            return short_digest(exercise.digest) if answer is None else written_version(answer)
    return short_digest(record.content)


def _natural_order(student: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), student.casefold()), student
