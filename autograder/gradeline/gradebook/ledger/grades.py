"""Derives each student's grade from the ledger's facts. Nothing here reads or writes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from gradeline.core.file_names import natural
from gradeline.core.results import (
    Adjustment,
    ExerciseResult,
    Mark,
    Result,
    Status,
    final_total,
    late_penalty,
)
from gradeline.gradebook.intake.students import Notice, Student
from gradeline.gradebook.ledger.attempt_times import attempt_lateness
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.counting import counting_attempt, student_details
from gradeline.gradebook.ledger.exercise_marks import (
    MarkRow,
    Question,
    exercise_row,
    former_names,
    whole_grade_row,
)
from gradeline.gradebook.ledger.facts import (
    BONUS,
    DEDUCTION,
    AssignmentVersion,
    GradeState,
    Outline,
)

FAILURES = {
    "grader-error": "Not graded, through a fault of the grader",
    "unreadable": "Submissions that cannot be read",
}
WHICH_ATTEMPT = "Which attempt counts"
LATE = "Lateness that cannot be worked out"
OUTDATED = "Graded with an earlier version of the assignment"
CAPPED = "Overrides that are now below the tests' score"
PASSED_OVER = "Work that does not count"
NOTES = "Worth a look"
TO_MARK = "Answers to mark, with gradeline mark or in marks.csv"

_SIGNS = {BONUS: 1, DEDUCTION: -1}


class Grade(NamedTuple):
    student: Student
    upload: int  # the one that counts
    outline: Outline
    status: Status
    points: dict[str, float | None]  # by exercise; empty if the work is not graded
    late_percent: float | None
    penalty: float
    adjustments: tuple[Adjustment, ...]
    total: float | None
    rows: dict[str, MarkRow]  # by exercise
    questions: list[Question]  # what keeps the grade from being final
    warnings: list[Notice]  # each stays until its cause goes, or staff dismiss it

    def state(self) -> GradeState:
        marks = {name: row.counts.token for name, row in self.rows.items() if row.counts}
        return GradeState(
            self.status,
            self.total,
            self.points,
            marks,
            self.late_percent,
            self.upload,
            self.outline.assignment,
        )


def derive_grades(book: Book) -> list[Grade]:
    former = former_names(book)
    return [derive_grade(book, student, former) for student in sorted(book.work, key=natural)]


def derive_grade(book: Book, student: str, former: Mapping[str, Sequence[str]]) -> Grade:
    """`former` is `former_names(book)`, which is the same for the whole class."""
    version, attempt = book.version, counting_attempt(book, student)
    upload, outline = attempt.upload, book.outline(attempt.upload)
    marked = book.marks.get(student, {})
    found = [
        exercise_row(book, student, upload, exercise, former[exercise.id])
        for exercise in version.exercises
        if exercise.by_staff or exercise.id in marked or former[exercise.id]
    ]
    found += [whole_grade_row(book, student, kind) for kind in _SIGNS if kind in marked]
    rows = {row.target.exercise: row for row in found if row}
    by_hand = all(e.id in rows and rows[e.id].counts for e in version.exercises)
    failure = None if by_hand else outline.failure
    late = attempt_lateness(book, student, upload)

    points = {} if failure else _points(version, outline, rows)
    questions = list(_exercise_questions(rows.values(), points))
    if failure:
        advice = " Its marks count once every exercise has one." if marked else ""
        questions.insert(0, Question(FAILURES[failure], outline.reason + advice))
    elif outline.assignment != version.digest and not by_hand:
        is_stored = not book.uploads[upload].from_format_1
        advice = "Run `gradeline grade` again." if is_stored else "Grade their files again."
        questions.append(Question(OUTDATED, advice))
    if attempt.question:
        questions.append(Question(WHICH_ATTEMPT, attempt.question))
    if late.percent is None:
        questions.append(Question(LATE, late.reason))

    penalty = late_penalty(version.autograded(points), late.percent) if late.percent else 0
    adjustments = tuple(
        Adjustment(sign * (mark.points or 0), mark.comment)
        for kind, sign in _SIGNS.items()
        if kind in rows and (mark := rows[kind].counts)
    )
    warnings = [Notice(PASSED_OVER, student, attempt.warning)] if attempt.warning else []
    warnings += _warnings(book, student, upload, rows, former)
    return Grade(
        student_details(book, student),
        upload,
        outline,
        failure or ("pending" if questions else "graded"),
        points,
        late.percent,
        penalty,
        adjustments,
        None if failure else final_total(version.score(points), penalty, adjustments),
        rows,
        questions,
        [w for w in warnings if (w.topic, w.subject, w.detail) not in book.dismissed],
    )


def _points(
    version: AssignmentVersion, outline: Outline, rows: Mapping[str, MarkRow]
) -> dict[str, float | None]:
    points = {exercise.id: outline.tested.get(exercise.id) for exercise in version.exercises}
    for name, row in rows.items():
        if name in points and row.counts:
            points[name] = row.counts.points
        elif row.answer is not None:
            points[name] = None if row.answer or row.question else 0
    return points


def _exercise_questions(
    rows: Iterable[MarkRow], points: Mapping[str, float | None]
) -> Iterator[Question]:
    for row in rows:
        name = row.target.exercise
        if row.question:
            yield Question(row.question.topic, f"{name}: {row.question.text}")
        elif points.get(name, 0) is None and row.answer is not None:
            yield Question(TO_MARK, name)


def _warnings(
    book: Book,
    student: str,
    upload: int,
    rows: Mapping[str, MarkRow],
    former: Mapping[str, Sequence[str]],
) -> Iterator[Notice]:
    outline = book.outline(upload)
    for name, row in rows.items():
        mark, tested = row.counts, outline.tested.get(name, 0)
        # An override that was below the tests' score when it was given is meant as a penalty.
        if mark and row.answer is None and (mark.points or 0) < tested != mark.tested:
            detail = f"{name}: staff gave {mark.points:g}, and the tests now give {tested:g}."
            yield Notice(CAPPED, student, detail)
    for name, history in book.marks.get(student, {}).items():
        is_gone = name not in former and name not in _SIGNS and history[-1].points is not None
        if is_gone and not any(name in names for names in former.values()):
            detail = f"{name} has left the assignment, so its mark does not count."
            yield Notice(NOTES, student, detail)
    for note in (*book.placements[upload].notes, *outline.staff_notes):
        yield Notice(NOTES, student, note)


def marked_result(grade: Grade, tested: Result, version: AssignmentVersion) -> Result:
    """The stored result with staff's marks and the late penalty, as the student gets it."""
    stored = {exercise.id: exercise for exercise in tested.exercises}
    exercises = []
    for exercise in version.exercises if grade.points else ():
        row = grade.rows.get(exercise.id)
        result = stored.get(exercise.id, ExerciseResult(exercise.id, exercise.title, 0))
        mark = Mark(row.counts.points or 0, row.comment) if row and row.counts else None
        answer = row.answer if row else None
        exercises.append(replace(result, max_points=exercise.points, answer=answer, mark=mark))
    return replace(
        tested if not (grade.points and tested.failure) else Result(file=tested.file),
        exercises=tuple(exercises),
        late_percent=grade.late_percent,
        scale=version.scale,
        adjustments=grade.adjustments if grade.points else (),
    )
