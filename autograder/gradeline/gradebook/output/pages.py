"""The two HTML pages. Each is one file that loads nothing else."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from html import escape
from typing import Any
from urllib.parse import quote

import jinja2
import markupsafe

from gradeline.core.results import CaseResult
from gradeline.core.wording import printable
from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.ledger.changes import grade_text
from gradeline.gradebook.ledger.facts import GradeChange
from gradeline.gradebook.ledger.grades import TO_MARK
from gradeline.gradebook.ledger.stored_form import local_time
from gradeline.gradebook.output.feedback import Feedback
from gradeline.gradebook.output.identical import Identical
from gradeline.gradebook.output.rendering import code_html, figure_html, markdown_html, stylesheet
from gradeline.gradebook.output.summary import StudentLine, Summary

# These could end a name's isolation, and so reorder the text after it.
_DIRECTION_CONTROLS = re.compile("[\u202a-\u202c\u2066-\u2069\u2029]")


@cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("gradeline.gradebook.output"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        optimized=False,  # it takes longer than it saves
    )
    templates.filters |= {"number": format_number, "grade": grade_text, "time": local_time}
    templates.filters |= {"link": _link, "links": _links, "with_code": _with_code, "style": _style}
    templates.filters |= {"markdown": markdown_html, "code": code_html, "figure": figure_html}
    templates.filters["case_rows"] = _case_rows
    templates.globals["stylesheet"] = stylesheet()
    return templates


def _render(name: str, **values: Any) -> str:
    return printable(_templates().get_template(name).render(values))


def feedback_page(feedback: Feedback, *readers: str) -> str:
    """`readers` are the students' labels."""
    return _render("feedback.html", feedback=feedback, readers=readers)


def report_page(
    summary: Summary, changes: Sequence[GradeChange], identical: Sequence[Identical]
) -> str:
    return _render(
        "report.html",
        spec=summary.version,
        summary=summary,
        changes=changes,
        identical=identical,
        to_mark=TO_MARK,
        student_rows="\n".join(_student_row(line, summary) for line in summary.lines),
    )


def _case_rows(cases: Sequence[CaseResult]) -> str:
    return "\n".join(_case_row(c.title, c.hidden, c.passed, c.points, c.max_points) for c in cases)


@lru_cache(maxsize=4096)
def _case_row(title: str, hidden: bool, passed: bool, points: float, out_of: float) -> str:
    """These rows are most of a feedback page, and the whole class has the same few."""
    note = ' <span class="soft">(hidden)</span>' if hidden else ""
    style, verdict = ("full", "passed") if passed else ("none", "failed")
    return (
        f'<tr><td>{markupsafe.escape(title)}{note}</td><td class="number {style}">{verdict}</td>'
        f'<td class="number">{format_number(points)} / {format_number(out_of)}</td></tr>'
    )


def _student_row(line: StudentLine, summary: Summary) -> str:
    """A large class has tens of thousands of cells, which a template is slow to fill."""
    grade = line.grade
    others = ", ".join(map(_link, line.groupmates))
    group = f' <span class="soft">with {others}</span>' if others else ""
    overridden = [name for name, row in grade.rows.items() if row.counts and row.answer is None]
    cells = [
        f'<th scope="row"><div>{_link(grade.student.label, line.folder)}{group}</div></th>',
        f'<td class="number"><b>{format_number(grade.total)}</b></td>',
        f'<td class="{"none" if grade.total is None else "soft"}">{grade.status}</td>',
        *[_cell(extra or None, 0) for extra in line.extras],
        *[
            _override(grade.points[e.id], grade.outline.tested.get(e.id))
            if e.id in overridden and grade.points
            else _cell(grade.points.get(e.id), e.points)
            for e in summary.version.exercises
        ],
    ]
    return f"<tr>{''.join(cells)}</tr>"


def _style(points: float | None, maximum: float) -> str:
    if points is None or not maximum:
        return "soft"
    return "full" if points >= maximum else "part" if points else "none"


@cache
def _cell(points: float | None, maximum: float) -> str:
    style = "" if points is None or points >= maximum else f" {_style(points, maximum)}"
    return f'<td class="number{style}">{format_number(points)}</td>'


def _override(points: float | None, tested: float | None) -> str:
    title = "Set by staff." + ("" if tested is None else f" The tests gave {tested:g}.")
    return f'<td class="number override" title="{title}">{format_number(points)}</td>'


def _with_code(text: str) -> str:
    """A message has its commands between backticks."""
    return re.sub(r"`(gradeline [^`]*)`", r"<code>\1</code>", escape(text))


def _links(lines: Sequence[StudentLine]) -> str:
    return ", ".join(_link(line.grade.student.label, line.folder) for line in lines)


@cache
def _link(label: str, folder: str = "") -> str:
    """A student's id and name each keep their own direction, and neither moves its neighbours."""
    text = escape(label)
    if not label.isascii():
        text = _DIRECTION_CONTROLS.sub("", text)
        named = re.fullmatch(r"(.*?) \((.*)\)", text)
        text = f"<bdi>{named[1]}</bdi> (<bdi>{named[2]}</bdi>)" if named else f"<bdi>{text}</bdi>"
    return f'<a href="students/{quote(folder)}/feedback.html">{text}</a>' if folder else text
