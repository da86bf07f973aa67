"""Fills one column of the gradebook that an instructor exported from their LMS."""

import difflib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.gradebook.intake.matching import GROUP_HEADINGS, ID_HEADINGS, IdColumns, contested
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.intake.table import (
    Row,
    Table,
    fold,
    format_number,
    parse_number,
    read_table,
)
from gradeline.gradebook.ledger.standings import Standing

# What Canvas, Blackboard and Brightspace add to an assignment's title.
_SUFFIX = re.compile(r"\s*(\(\d+\)|(\[[^\]]*\]\s*)?\|\d+|points grade\s*(<.*>)?)$", re.IGNORECASE)
_MAXIMUM = re.compile(r"(?:total pts:(?: up to)?|maxpoints:)\s*([\d.,]+)", re.IGNORECASE)
_MAXIMUM_HEADINGS = ("maximum grade", "bestwertung", "note maximale", "max points")
_NO_GRADE_YET = ("", "needs grading", "needs marking")  # Blackboard's word for a new attempt

KEPT = "Kept, because the cell holds something else (--overwrite replaces it)"
WAITING = "Left alone, because there is no final grade"
NO_ROW = "Graded, but not in the gradebook (a roster for `gradeline grade` can supply ids)"
UNSURE = "Left alone, because the id fits more than one row or student"
NO_SUBMISSION = "In the gradebook, with no submission"


@dataclass
class Filled:
    heading: str
    content: bytes = b""
    count: int = 0
    same: int = 0  # cells that already had the grade
    left: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by reason


def fill_gradebook(
    path: Path,
    name: str,
    standings: list[Standing],
    points: float,
    *,
    id_column: str | None = None,
    overwrite: bool = False,
    scale: bool = False,
) -> Filled:
    headings = {fold(id_column)} if id_column else ID_HEADINGS
    needs = f"the column {id_column}" if id_column else "a column of ids. Name it with --id-column"
    table = read_table(path.read_bytes(), str(path), lambda cells: bool(cells & headings), needs)
    from_moodle = all(set(standing.student.ids) == {"moodle"} for standing in standings)
    ids = IdColumns(table, table.column(*headings) if id_column else None, from_moodle=from_moodle)
    column = _find_column(table, name, ids)
    maximum = _maximum(table, column, ids)
    factor = _factor(table, column, maximum, points, scale)
    examples = [maximum, *(row[column] for row in ids.rows)]
    decimals = (match[1] for cell in examples if (match := re.fullmatch(r"\d+([.,])\d+", cell)))
    decimal = next(decimals, ".")

    filled = Filled(table.header[column])
    values = {}
    for standing, row in _pair(standings, ids, filled):
        old = row[column]
        if standing.status != "graded" or standing.total is None:
            filled.left[WAITING].append(f"{standing.student.label}: {standing.status}")
            continue
        total = round(standing.total * factor, 2)
        if parse_number(old) == total:
            filled.same += 1
        elif old.lower() in _NO_GRADE_YET or overwrite:
            values[row.number] = format_number(total).replace(".", decimal)
        else:
            filled.left[KEPT].append(f"{standing.student.label}: {old}, not {total:g}")
    filled.content, filled.count = table.with_cells(column, values), len(values)
    return filled


def _find_column(table: Table, name: str, ids: IdColumns) -> int:
    headings = [" ".join(cell.split()) for cell in table.header.cells]
    titles = [_SUFFIX.sub("", heading) for heading in headings]
    found = (
        [i for i, heading in enumerate(headings) if heading == name and titles[i] != heading]
        or [i for i, title in enumerate(titles) if title.casefold() == name.casefold()]
        or [
            i
            for i, pair in enumerate(zip(headings, titles, strict=True))
            if fold(name) in map(fold, pair)
        ]
    )
    if not found or not fold(name):
        close = difflib.get_close_matches(name, titles, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(titles)}."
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


def _maximum(table: Table, column: int, ids: IdColumns) -> str:
    """As the gradebook writes it; empty if it gives none."""
    if in_heading := _MAXIMUM.search(table.header[column]):
        return in_heading[1]
    for row in table.rows:
        if "points possible" in map(fold, row.cells[:3]):
            return row[column]
    beside = table.column(*_MAXIMUM_HEADINGS)
    if beside is None and ("moodle",) in ids.kinds.values():
        beside = column + 1  # the heading is in another language
    cells = [row[beside] for row in ids.rows if row[beside]]
    return next(filter(parse_number, cells), cells[0] if cells else "")


def _factor(table: Table, column: int, maximum: str, points: float, scale: bool) -> float:
    """What turns our points into the column's."""
    where = f"{table.header[column]} in {table.label}"
    out_of = parse_number(maximum)
    if out_of == points or not (maximum or scale):
        return 1
    if not out_of or not points:
        raise UserError(f"{where} has no maximum in points. Make it {points:g} in your LMS.")
    if not scale:
        raise UserError(
            f"{where} is out of {out_of:g}, but the assignment has {points:g} points. "
            f"Check the column, or add --scale to turn each grade into a share of {out_of:g}."
        )
    return out_of / points


def _pair(standings: list[Standing], ids: IdColumns, filled: Filled) -> list[tuple[Standing, Row]]:
    """Each student with their row. Lists whoever has no partner, on either side."""
    groups = defaultdict(list)
    group_column = ids.table.column(*GROUP_HEADINGS)
    for row in ids.rows:
        groups[row[group_column]].append(row)
    # Moodle files a group's work under the group's name and number, which is no student's.
    teams = {
        s.student.id: groups[s.student.name]
        for s in standings
        if "moodle" in s.student.ids and s.student.name and s.student.name in groups
    }
    matches = ids.match(s.student for s in standings if s.student.id not in teams)
    unsure = contested(matches)
    matches |= teams
    pairs = []
    for standing in standings:
        rows = matches[standing.student.id]
        if standing.student.id in unsure or not rows:
            filled.left[UNSURE if rows else NO_ROW].append(standing.student.label)
        else:
            pairs += [(standing, row) for row in rows]
    claimed = {row.number for rows in matches.values() for row in rows}
    if not claimed:
        raise UserError(
            f"No student is in {ids.table.label}: the grades are for ids such as "
            f"{standings[0].student.label}. Name the column that has them with --id-column, "
            "or give `gradeline grade` a --roster that turns them into the gradebook's ids."
        )
    for row in ids.rows:
        known = next(filter(None, (ids.value(row, column) for column in ids.kinds)), "")
        if known and row.number not in claimed:
            filled.left[NO_SUBMISSION].append(Student(known, ids.name(row)).label)
    return pairs
