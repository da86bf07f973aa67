"""The two HTML pages. Each is one file that loads nothing else."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from html import escape
from typing import Any
from urllib.parse import quote

import jinja2

from gradeline.core.results import ExerciseResult, Result
from gradeline.core.wording import NOT_STARTED, exercise_text, printable
from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.changes import grade_text
from gradeline.gradebook.ledger.facts import AssignmentVersion, GradeChange
from gradeline.gradebook.ledger.grades import TO_MARK, Grade
from gradeline.gradebook.ledger.stored_form import local_time
from gradeline.gradebook.output.summary import StudentLine, Summary


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("gradeline.gradebook.output"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {"number": format_number, "grade": grade_text, "time": local_time}
    templates.filters |= {"link": _link, "with_code": _with_code}
    return templates


def _render(name: str, **values: Any) -> str:
    return printable(_templates().get_template(name).render(values))


def feedback_page(grade: Grade, result: Result, version: AssignmentVersion) -> str:
    conceal = version.hidden_tests == "hidden"
    return _render(
        "feedback.html",
        spec=version,
        grade=grade,
        result=result,
        exercises=[_explained(exercise, conceal) for exercise in result.exercises],
    )


def _explained(exercise: ExerciseResult, conceal: bool) -> dict[str, Any]:
    shown = replace(exercise, cases=tuple(c for c in exercise.cases if not (conceal and c.hidden)))
    text = exercise_text(shown)
    hints = [mistake.hint for mistake in shown.mistakes]
    for hint in hints:  # the page shows them apart
        text = text.replace(f"\nHint: {hint}", "")
    return {
        "result": exercise,
        "points": exercise.points,
        "not_started": text == NOT_STARTED,
        "text": text,
        "hints": hints,
        "cases": shown.cases,
        "concealed": sum(not case.passed for case in exercise.cases if conceal and case.hidden),
    }


def report_page(summary: Summary, changes: Sequence[GradeChange]) -> str:
    return _render(
        "report.html",
        spec=summary.version,
        summary=summary,
        changes=changes,
        to_mark=TO_MARK,
        student_rows="\n".join(_student_row(line, summary) for line in summary.lines),
    )


def _student_row(line: StudentLine, summary: Summary) -> str:
    """A large class has tens of thousands of cells, which a template is slow to fill."""
    grade = line.grade
    others = escape(", ".join(line.groupmates))
    group = f' <span class="soft">with {others}</span>' if others else ""
    cells = [
        f'<th scope="row">{_link(grade.student.label, line.folder)}{group}</th>',
        f'<td class="number"><b>{format_number(grade.total)}</b></td>',
        f'<td class="{"none" if grade.total is None else "soft"}">{grade.status}</td>',
        *[_cell(extra or None, 0) for extra in line.extras],
        *[_cell(grade.points.get(e.id), e.points) for e in summary.version.exercises],
    ]
    return f"<tr>{''.join(cells)}</tr>"


@cache
def _cell(points: float | None, maximum: float) -> str:
    style = "" if points is None or points >= maximum else " part" if points else " none"
    return f'<td class="number{style}">{format_number(points)}</td>'


def _with_code(text: str) -> str:
    """A message has its commands between backticks."""
    return re.sub(r"`(gradeline [^`]*)`", r"<code>\1</code>", escape(text))


def _link(label: str, folder: str) -> str:
    text = escape(label)
    return f'<a href="students/{quote(folder)}/feedback.html">{text}</a>' if folder else text
