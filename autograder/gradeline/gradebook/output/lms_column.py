"""Fills one column of the gradebook that an instructor exported from their LMS."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from gradeline.gradebook.intake.groups import match_rows
from gradeline.gradebook.intake.matching import IdColumns
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.intake.table import Row, fold, format_number, parse_number
from gradeline.gradebook.ledger.standings import Standing
from gradeline.gradebook.output.comment_column import CommentColumn, comment_words, is_ours
from gradeline.gradebook.output.grade_column import GradeColumn

REPLACED = "Replaced"
KEPT = "Kept, because the cell holds another grade (--overwrite replaces it)"
KEPT_WORD = "Kept, because the cell holds a word (--replace WORD replaces it)"
KEPT_COMMENT = "Comment kept, because Gradeline did not write it (empty the cell to replace it)"
KEPT_FEEDBACK = "Comment kept, because the cell holds earlier feedback (--overwrite replaces it)"
ABOVE_MAXIMUM = "Above the column's maximum (check that your LMS takes it)"
SKIPPED_BY_MOODLE = "Above the column's maximum, so Moodle will skip it"
WAITING = "Left alone, because there is no final grade"
NO_ROW = "Graded, but not in the gradebook (--roster can supply ids)"
UNSURE = "Left alone, because the id fits more than one row or student"
NO_SUBMISSION = "In the gradebook, with no submission"

_NEW_ATTEMPT = ("needs grading", "needs marking")  # Blackboard's words for no grade yet
_CANVAS_IDENTITY = {
    *("student", "lastname", "firstname", "id", "sis user id", "sis login id"),
    *("integration id", "root account", "section"),
}


@dataclass(frozen=True)
class Replacing:
    """What may be written over."""

    grades: bool = False
    words: tuple[str, ...] = ()  # such as EX, for an excused student


@dataclass
class Filled:
    content: bytes = b""
    count: int = 0
    same: int = 0  # cells that already had the grade
    comments: int = 0
    matched: int = 0
    strangers: list[Student] = field(default_factory=list)  # who have no row
    free_rows: list[Row] = field(default_factory=list)  # which are no student's
    listed: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # by reason


def fill_gradebook(
    ids: IdColumns,
    column: GradeColumn,
    standings: Sequence[Standing],
    replacing: Replacing,
    comments: CommentColumn | None = None,
) -> Filled:
    filled = Filled()
    values: dict[int, dict[int, str]] = defaultdict(dict)
    for standing, row, label in _pair(standings, ids, filled):
        if standing.status != "graded" or standing.total is None:
            filled.listed[WAITING].append(f"{label}: {standing.status}")
            continue
        old, total = row[column.index], round(standing.total * column.factor, 2)
        if parse_number(old) == total:
            filled.same += 1
        elif reason := _why_kept(old, replacing):
            filled.listed[reason].append(f"{label}: {old}, not {format_number(total)}")
            continue  # our comment would explain another grade than the one that stands
        else:
            values[row.number][column.index] = format_number(total).replace(
                ".", column.decimal_mark
            )
            filled.count += 1
            if old and fold(old) not in _NEW_ATTEMPT:
                filled.listed[REPLACED].append(f"{label}: {old} is now {format_number(total)}")
            if column.maximum and total > column.maximum:
                reason = SKIPPED_BY_MOODLE if ids.worksheet else ABOVE_MAXIMUM
                filled.listed[reason].append(f"{label}: {format_number(total)}")
        if comments:
            if reason := _why_comment_kept(row.raw(comments.index), standing.comment, replacing):
                filled.listed[reason].append(label)
            else:
                values[row.number] |= comments.cells(standing.comment)
                filled.comments += 1
    only = None
    if ids.is_canvas:  # its importer would put back every other grade as it was at the download
        headings = enumerate(ids.table.headings)
        only = [i for i, h in headings if h in _CANVAS_IDENTITY or i in (column.index, *ids.kinds)]
    filled.content = ids.table.with_cells(values, only)
    return filled


def _why_kept(cell: str, replacing: Replacing) -> str | None:
    """Any word may be an excusal, in some LMS and language, so each must be asked for by name."""
    if not cell or fold(cell) in _NEW_ATTEMPT:
        return None
    if cell.casefold() in (word.strip().casefold() for word in replacing.words):
        return None
    is_grade = parse_number(cell) is not None or fold(cell).startswith(_NEW_ATTEMPT)
    if not is_grade and any(map(str.isalpha, cell)):
        return KEPT_WORD
    return None if replacing.grades else KEPT


def _why_comment_kept(old: str, new: str, replacing: Replacing) -> str | None:
    if not old or comment_words(old) == comment_words(new):
        return None
    if not is_ours(old, new):
        return KEPT_COMMENT
    return None if replacing.grades else KEPT_FEEDBACK


def _pair(
    standings: Sequence[Standing], ids: IdColumns, filled: Filled
) -> list[tuple[Standing, Row, str]]:
    """Each student with their row and its label. Lists whoever has no partner, on either side."""
    matches = match_rows(ids, [standing.student for standing in standings])
    # A member's own work, such as a correction sent by email, goes before the group's.
    own = {r.number for s, rows in matches.rows.items() if s not in matches.groups for r in rows}
    pairs = []
    for standing in standings:
        student = standing.student
        rows = matches.rows[student.id]
        if student.id in matches.unsure:
            filled.listed[UNSURE].append(student.label)
        elif not rows:
            filled.listed[NO_ROW].append(student.label)
            filled.strangers.append(student)
        elif student.id in matches.groups:
            members = (row for row in rows if row.number not in own)
            pairs += [(standing, r, f"{_label(ids, r)} in {student.name}") for r in members]
        else:
            pairs.append((standing, rows[0], student.label))
    claimed = {row.number for rows in matches.rows.values() for row in rows}
    filled.matched = len(claimed)
    for row in ids.rows:
        if row.number not in claimed and (label := _label(ids, row)):
            filled.listed[NO_SUBMISSION].append(label)
            filled.free_rows.append(row)
    return pairs


def _label(ids: IdColumns, row: Row) -> str:
    known = next(filter(None, (ids.value(row, column) for column in ids.kinds)), "")
    return Student(known, ids.name(row)).label if known else ""
