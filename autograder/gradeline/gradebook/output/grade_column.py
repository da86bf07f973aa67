"""Finds an assignment's column in a gradebook, and how many points it is out of."""

import difflib
import re
import unicodedata
from dataclasses import dataclass

from gradeline.core.errors import UserError
from gradeline.gradebook.intake.matching import IdColumns
from gradeline.gradebook.intake.table import NOT_UNICODE, fold, is_decoded, parse_number

# What Canvas, Blackboard and Brightspace add to an assignment's title.
_SUFFIX = re.compile(
    r" ?(\(\d+\)|(?P<blackboard>\[[^\[\]]*\] ?)?\|\d+"
    r"|(points grade ?)?(?P<brightspace><[^<>]*>)|points grade)$",
    re.IGNORECASE,
)
_FIRST_NUMBER = re.compile(r"\d+(?:[., ]\d+)*")
_MAXIMUM_HEADINGS = ("maximum grade", "max points")


@dataclass(frozen=True)
class GradeColumn:
    index: int
    heading: str
    maximum: float | None
    factor: float  # turns our points into the column's
    decimal_mark: str


def find_column(ids: IdColumns, name: str, points: float, *, scale: bool) -> GradeColumn:
    index = _index(ids, name)
    heading = ids.table.header[index]
    written = _maximum(ids, index)
    maximum = parse_number(written)
    examples = [written, *(row.raw(index) for row in ids.rows)]
    marks = (re.search(r"([.,])\d+$", cell) for cell in examples if parse_number(cell) is not None)
    decimal_mark = next((mark[1] for mark in marks if mark), ".")
    where = f"{heading} in {ids.table.label}"
    is_same = maximum is not None and round(maximum, 2) == round(points, 2)
    if is_same or not (written or scale):
        return GradeColumn(index, heading, maximum, 1, decimal_mark)
    if not maximum or not points:
        has = f"has {written[:40]} for its maximum" if written else "has no maximum in points"
        raise UserError(f"{where} {has}. Make it {points:g} in your LMS.")
    if not scale:
        raise UserError(
            f"{where} is out of {maximum:g}, but the assignment has {points:g} points. "
            f"Check the column, or add --scale to turn each grade into a share of {maximum:g}."
        )
    return GradeColumn(index, heading, maximum, maximum / points, decimal_mark)


def _index(ids: IdColumns, name: str) -> int:
    table = ids.table
    headings = [_tidy(cell) for cell in table.header.cells]
    titles = [_SUFFIX.sub("", heading) for heading in headings]
    readable = [i for i, heading in enumerate(headings) if is_decoded(heading)]
    found = (
        [i for i in readable if headings[i] == name != titles[i]]
        or [i for i in readable if titles[i].casefold() == name.casefold()]
        or [i for i in readable if fold(name) in (fold(headings[i]), fold(titles[i]))]
        or ([ids.worksheet.grade] if ids.worksheet and fold(name) == "grade" else [])
    )
    if not found or not fold(name):
        close = difflib.get_close_matches(name, titles, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(titles)}."
        advice = advice if is_decoded(advice) else f"A heading {NOT_UNICODE}"
        raise UserError(f"{table.label} has no column {name}. {advice}")
    if len(found) > 1:
        choices = "; ".join(headings[i] for i in found)
        raise UserError(
            f"{name} fits several columns of {table.label}. Give one in full: {choices}"
        )
    if found[0] in ids.kinds or found[0] == ids.name_column:
        raise UserError(
            f"{name} identifies the students in {table.label}. Name a column of grades."
        )
    return found[0]


def _tidy(heading: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", heading).split())


def _maximum(ids: IdColumns, column: int) -> str:
    """As the gradebook writes it; empty if it gives none."""
    suffix = _SUFFIX.search(_tidy(ids.table.header[column]))
    details = (suffix["blackboard"] or suffix["brightspace"] or "") if suffix else ""
    if number := _FIRST_NUMBER.search(details):
        # A heading has no zeros after the decimal mark, so 1,000 and 1.000 are a thousand.
        return re.sub(r"[., ](?=\d\d0$)", "", number[0])
    if ids.points_row:
        return ids.points_row[column]
    beside = ids.table.column(*_MAXIMUM_HEADINGS)
    if is_moodle := ("moodle",) in ids.kinds.values():
        beside = column + 1 if beside is None else beside
    cells = [row[beside] for row in ids.rows if row[beside]]
    if is_moodle:  # it never groups thousands, so 100,000 has three decimals
        cells = [re.sub(r"(,\d{3})$", r"\g<1>0", cell) for cell in cells]
    return next(filter(parse_number, cells), cells[0] if cells else "")
