"""What `grade` prints. Students' words go in as text, never as markup."""

import sys
import textwrap
from collections import Counter, deque
from collections.abc import Iterable

import click

from gradeline.core.results import Result
from gradeline.core.wording import counted, exercise_text, printable
from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.changes import change_text
from gradeline.gradebook.ledger.grades import FAILURES, NOTES, TO_MARK, Grade
from gradeline.gradebook.output.summary import Summary

_MOST_STUDENTS = 30
_MOST_LINES = 8


def say(text: str = "") -> None:
    click.echo(printable(text))


def follow(steps: Iterable[object], total: int) -> None:
    """Takes every step, with a progress bar if anyone would see it move."""
    if total == 1 or not sys.stderr.isatty():  # rich is slow to import
        deque(steps, maxlen=0)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    columns = ("Grading", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4)
    with bar:
        task = bar.add_task("", total=total)
        for _ in steps:
            bar.advance(task)


def show_feedback(grade: Grade, result: Result, out_of: float) -> None:
    say()
    if result.failure:
        say(f"{grade.student.id}: {result.failure}. {result.reason}")
    else:
        say("\n".join([f"Graded {result.file}.", *result.notes, ""]))
        for exercise in result.exercises:
            points = "-" if exercise.points is None else format_number(exercise.points)
            say(f"{exercise.id}: {points}/{exercise.max_points:g}")
            comment = grade.rows[exercise.id].comment if exercise.id in grade.rows else ""
            for text in filter(None, [exercise_text(exercise), comment and f"Staff: {comment}"]):
                say(textwrap.indent(text, "  "))
        if result.penalty:
            say(f"Late penalty: {result.penalty:g}")
        for adjustment in result.adjustments:
            say(f"{adjustment.title} of {abs(adjustment.points):g}: {adjustment.reason}")
        so_far = " so far" if grade.status == "pending" else ""
        say(f"\nTotal{so_far}: {result.total:g}/{out_of:g}")
    for question in grade.questions:
        if question.topic not in (TO_MARK, *FAILURES.values()):
            say(f"{question.topic}: {question.text}")
    for warning in grade.warnings:
        say(f"{'For staff' if warning.topic == NOTES else warning.topic}: {warning.detail}")


def show_summary(summary: Summary) -> None:
    if len(summary.lines) <= _MOST_STUDENTS:
        grades = [line.grade for line in summary.lines]
        rows = [[grade.student.id, grade.status, format_number(grade.total)] for grade in grades]
        _show_table(["student", "status", "total"], rows, numbers=[2])
    made = [(count, name, m.id) for m in summary.mistakes for name, count in m.exercises.items()]
    common = {name: f"{mistake} ({count})" for count, name, mistake in sorted(made)}
    rows = [
        [
            name,
            e.progress if e.pass_rate is None else f"{e.pass_rate:.0%}",
            "" if e.mean is None else f"{e.mean:.1f}/{e.exercise.points:g}",
            common.get(name, ""),
        ]
        for name, e in summary.exercises.items()
    ]
    _show_table(["exercise", "full marks", "mean", "most common mistake"], rows, numbers=[1, 2])
    show_counts(summary)


def show_counts(summary: Summary) -> None:
    statuses = Counter(line.grade.status for line in summary.lines)
    counts = ", ".join(f"{number:,} {status}" for status, number in sorted(statuses.items()))
    median = (
        ""
        if summary.median is None
        else f" Median {format_number(summary.median)}/{summary.version.points:g}."
    )
    say(f"\n{counted(len(summary.lines), 'student')}: {counts}.{median}")


def show_changes(summary: Summary) -> None:
    """Every one of them, however many. A day of marking must not hide what a regrade moved."""
    lines = [f"  {change.student}: {change_text(change)}" for change in summary.changes]
    earlier, now = lines[: summary.written_before], lines[summary.written_before :]
    if earlier and now:
        say("\n".join(["\nGrades that changed earlier:", *earlier]))
        say("\n".join(["\nGrades that changed just now:", *now]))
    elif lines:
        say("\n".join(["\nGrades that changed:", *lines]))


def show_notices(notices: Iterable[Notice]) -> None:
    for notice in notices:
        say(f"{notice.topic}: {notice.subject}: {notice.detail}".rstrip(": "))


def show_attention(summary: Summary) -> None:
    for topic, concerns in summary.attention.items():
        say(f"\n{topic}:")
        for concern in concerns[:_MOST_LINES]:
            names = [name for name, _ in concern.subjects]
            who = ", ".join(names[:_MOST_LINES])
            who += f" and {len(names) - _MOST_LINES:,} more" if len(names) > _MOST_LINES else ""
            if topic == TO_MARK:
                say(f"  {concern.detail}: {len(names):,}")
            else:
                say(
                    textwrap.shorten(
                        f"{who}: {concern.detail}".rstrip(": "), 600, initial_indent="  "
                    )
                )
        if len(concerns) > _MOST_LINES:
            say(f"  {len(concerns) - _MOST_LINES:,} more are in report.html.")


def _show_table(headings: list[str], rows: list[list[str]], numbers: list[int]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for position, heading in enumerate(headings):
        table.add_column(
            heading, justify="right" if position in numbers else "left", overflow="fold"
        )
    for row in rows:
        table.add_row(*map(printable, row))
    say()
    Console(markup=False, emoji=False, highlight=False).print(table)
