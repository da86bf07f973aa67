"""The two HTML pages. Each is one file that loads nothing else."""

from dataclasses import replace
from functools import cache
from typing import Any

import jinja2

from gradeline.core.results import ExerciseResult
from gradeline.core.wording import NOT_STARTED, exercise_text, printable
from gradeline.course.assignment import Assignment
from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.grades import Grade
from gradeline.gradebook.output.summary import TO_MARK, Summary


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
    templates.filters["number"] = format_number
    return templates


def _render(name: str, **values: Any) -> str:
    return printable(_templates().get_template(name).render(values))


def feedback_page(grade: Grade, assignment: Assignment) -> str:
    conceal = assignment.hidden_tests == "hidden"
    return _render(
        "feedback.html",
        spec=assignment.spec,
        grade=grade,
        result=grade.result,
        comments=grade.comments,
        exercises=[_explained(exercise, conceal) for exercise in grade.result.exercises],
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


def report_page(summary: Summary, assignment: Assignment) -> str:
    return _render(
        "report.html", spec=assignment.spec, summary=summary, assignment=assignment, to_mark=TO_MARK
    )
