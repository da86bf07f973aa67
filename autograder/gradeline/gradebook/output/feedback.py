"""What one student is told, before it takes the form of a page, a notebook or a comment."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from gradeline.core.points import add_points
from gradeline.core.policy import Scale
from gradeline.core.results import Adjustment, CaseResult, ExerciseResult, Result
from gradeline.core.wording import SKIPPED, built_on, built_on_text, case_heading, causes, is_blank
from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.exercise_marks import MarkRow
from gradeline.gradebook.ledger.grades import Grade

_MOST_NOTES = 3  # above the exercises


class Reason(NamedTuple):
    """One cause of lost points."""

    heading: str
    cost: float
    text: str = ""
    hint: str = ""
    also: tuple[str, ...] = ()  # the other tests that fail in this way


class ExerciseFeedback(NamedTuple):
    id: str
    title: str
    points: float | None
    out_of: float
    answer: str
    code: str
    figures: tuple[str, ...]
    reasons: tuple[Reason, ...]
    remarks: tuple[str, ...]
    comment: str
    cases: tuple[CaseResult, ...]  # those that the student may see

    @property
    def score(self) -> str:
        if not (self.out_of or self.points):
            return "no points"
        return f"{format_number(self.points) or '–'} / {format_number(self.out_of)}"


class Feedback(NamedTuple):
    """It names nobody, so it is equal for members of a group who are told the same."""

    title: str
    file: str
    total: float | None  # None if the work is not graded
    out_of: float
    is_final: bool
    remarks: tuple[str, ...]
    adjustments: tuple[Adjustment, ...]
    notes: tuple[str, ...]  # about the file
    further_notes: tuple[str, ...]  # for after the exercises
    exercises: tuple[ExerciseFeedback, ...]


def explain(book: Book, grade: Grade, result: Result) -> Feedback:
    """`result` is the grade's `marked_result`."""
    version = book.version
    conceal = version.hidden_tests == "hidden"
    pictures = [exercise.id for exercise in version.exercises if exercise.is_plot]
    notes = [note for note in result.notes if not note.startswith(SKIPPED)][:_MOST_NOTES]
    return Feedback(
        version.title,
        result.file,
        grade.total,
        version.points,
        grade.status == "graded",
        tuple(_remarks(book.work[grade.student.id], grade, result)),
        result.adjustments,
        tuple(notes),
        tuple(note for note in result.notes if note not in notes),
        tuple(
            _exercise(e, grade.rows.get(e.id), conceal, e.id in pictures) for e in result.exercises
        ),
    )


def _remarks(attempts: list[int], grade: Grade, result: Result) -> Iterator[str]:
    if len(attempts) > 1:
        number = attempts.index(grade.upload) + 1
        yield f"This is about attempt {number} of the {len(attempts)} that staff received."
    if result.scale and not result.failure:
        yield _scaling(result.scale, result.exercises)
    if result.failure:
        yield result.reason
        yield "This is not a zero. Course staff have been told."
    elif result.late_percent is None:
        yield "Staff have yet to settle whether a late penalty applies."
    elif result.late_percent:
        yield (
            f"Your work earned {_points(result.score)}. The late penalty is "
            f"{_points(grade.penalty)}: {format_number(result.late_percent)}% of the "
            "autograded points."
        )


def _scaling(scale: Scale, exercises: tuple[ExerciseResult, ...]) -> str:
    earned = add_points(e.points or 0 for e in exercises if e.answer is None)
    text = f"Your autograded points are {format_number(earned)} of {format_number(scale.possible)}"
    if scale.threshold is None:
        return f"{text}, scaled to {format_number(scale(earned))} of {format_number(scale.out_of)}."
    percent, most = format_number(100 * scale.threshold), format_number(scale.out_of)
    return f"{text}. A share of {percent}% or more earns all {most}, and less earns none."


def _exercise(
    exercise: ExerciseResult, row: MarkRow | None, conceal: bool, is_picture: bool
) -> ExerciseFeedback:
    shown = exercise
    if conceal:
        shown = replace(exercise, cases=tuple(c for c in exercise.cases if not c.hidden))
    blank = is_blank(shown if shown.cases else exercise) or exercise.answer == ""
    reasons = [] if blank or exercise.is_made_good else [_reason(cases) for cases in causes(shown)]
    if (
        conceal
        and not blank
        and (lost := [c for c in exercise.cases if c.hidden and not (c.passed or c.is_excused)])
    ):
        reasons.append(Reason(f"Hidden tests that did not pass: {len(lost)}", _cost(lost)))
    if exercise.mark:  # the tests' points no longer count
        reasons = [reason._replace(cost=0) for reason in reasons]
    return ExerciseFeedback(
        exercise.id,
        exercise.title or exercise.id,
        exercise.points,
        exercise.max_points,
        "" if is_picture else exercise.answer or "",  # a picture's only tells it from others
        "" if blank else exercise.code,
        exercise.figures,
        tuple(reasons),
        tuple(_exercise_remarks(exercise, built_on(shown), row, blank)),
        row.comment if row else "",
        () if blank else shown.cases,
    )


def _reason(cases: list[CaseResult]) -> Reason:
    first = cases[0]
    others = dict.fromkeys(c.test or c.title for c in cases[1:] if c.test != first.test)
    hint = first.mistake.hint if first.mistake else ""
    return Reason(case_heading(first), _cost(cases), first.feedback, hint, tuple(others))


def _cost(cases: list[CaseResult]) -> float:
    return add_points(case.max_points for case in cases)


def _exercise_remarks(
    exercise: ExerciseResult, stand_ins: tuple[str, ...], row: MarkRow | None, blank: bool
) -> Iterator[str]:
    if exercise.points is None:
        yield "This answer waits for staff."
    elif blank and not (exercise.mark and exercise.points):
        yield "This exercise was not started."
    if stand_ins:
        yield built_on_text(stand_ins)
    if exercise.mark and exercise.cases and exercise.answer is None:
        tested = format_number(add_points(case.points for case in exercise.cases))
        yield f"Staff set these points, in place of the tests' {tested}."
    else:  # such an entry is no test, and its title says why the points returned
        yield from (
            f"{c.title}: {format_number(c.given_back)}." for c in exercise.cases if c.given_back
        )
    if row and row.question:
        yield "Staff will look at this answer again."


def _points(number: float) -> str:
    return f"{format_number(number)} point{'' if number == 1 else 's'}"
