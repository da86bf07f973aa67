"""Finds students in a roster or a gradebook, by id and never by name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from gradeline.core.errors import UserError
from gradeline.gradebook.intake.students import IdKind, Student
from gradeline.gradebook.intake.table import Row, Table, fold, is_decoded, read_table, unescape
from gradeline.gradebook.intake.worksheet import as_worksheet, heads_a_worksheet, participant_number

T = TypeVar("T")

_HEADINGS: dict[str, tuple[IdKind, ...]] = {
    "student": ("sid", "username", "email", "canvas", "moodle", "brightspace"),
    "id": ("sid",),
    "identifier": ("moodle",),
    "identifiant": ("moodle",),
    "canvas id": ("canvas",),
    "sis login id": ("username", "email"),
    **dict.fromkeys(["sis user id", "sid", "student id", "student number"], ("sid",)),
    **dict.fromkeys(["orgdefinedid", "org defined id", "id number"], ("sid",)),
    **dict.fromkeys(["username", "user name", "login", "github username"], ("username",)),
    **dict.fromkeys(["email", "e mail", "email address"], ("email",)),
    **dict.fromkeys(["e mail adresse", "adresse de courriel"], ("email",)),
}
_CANVAS_ONLY = {"section", "sis user id", "sis login id"}
_BLACKBOARD_COLUMN = re.compile(r"\|\d+\s*$")


def loosely(identifier: str) -> str:
    """An id without what spreadsheets and typists change: case, leading zeros, a final .0."""
    text = unicodedata.normalize("NFKC", identifier).strip().lstrip("'").casefold()
    number = re.fullmatch(r"(\d+)([.,]0+)?", text)
    return (number[1].lstrip("0") or "0") if number else text


class IdIndex(Generic[T]):
    """Looks an id up as it is written, or failing that, loosely."""

    def __init__(self, pairs: Iterable[tuple[str, T]]) -> None:
        self._exact: dict[str, list[T]] = defaultdict(list)
        self._loose: dict[str, list[T]] = defaultdict(list)
        for identifier, value in pairs:
            if identifier:
                self._exact[identifier].append(value)
                self._loose[loosely(identifier)].append(value)

    def find(self, identifier: str) -> list[T]:
        return self._exact.get(identifier) or self._loose.get(loosely(identifier), [])


class IdColumns:
    """The columns of a table that identify students."""

    def __init__(self, table: Table, only: int | None = None, *, from_moodle: bool = False) -> None:
        self.table = table
        headings = table.headings
        self.kinds = {i: _HEADINGS[h] for i, h in enumerate(headings) if h in _HEADINGS}
        self.name_column = table.column("name", "full name")
        self._name_parts = [table.column(f"{x} name", f"{x}name") for x in ("first", "last")]
        self.is_canvas = "id" in headings and bool(_CANVAS_ONLY.intersection(headings))
        self.worksheet = None
        if self.is_canvas:
            self.kinds[headings.index("id")] = ("canvas",)
            if "student" in headings:
                self.name_column = headings.index("student")
                del self.kinds[self.name_column]
        elif headings[0] == "id" or self.kinds.get(0, ("moodle",)) == ("moodle",):
            self.worksheet = as_worksheet(table)
        self._add_translated_columns()
        if only is not None:
            is_moodle = from_moodle or (self.worksheet and only == 0)
            self.kinds = {only: ("moodle",) if is_moodle else _HEADINGS["student"]}
        self.points_row = next(filter(self._holds_maximums, table.rows[:3]), None)
        self.rows = list(filter(self._is_a_student, table.rows))
        self._indexes = {
            column: IdIndex((self.value(row, column), row) for row in self.rows)
            for column in self.kinds
        }

    def _add_translated_columns(self) -> None:
        """Each LMS keeps its order of columns in every language."""
        table = self.table
        if self.worksheet:
            self.kinds[0] = ("moodle",)
            if self.name_column is None and self.worksheet.grade > 2 and self.worksheet.email != 1:
                self.name_column = 1
            if self.worksheet.email and ("email",) not in self.kinds.values():
                self.kinds[self.worksheet.email] = ("email",)
        elif _is_blackboard(table.header.cells) and ("username",) not in self.kinds.values():
            self.kinds.setdefault(2, ("username",))
        elif table.rows and _is_brightspace(table.rows[0].cells):
            for column in (0, 1):
                if all(row.raw(column).startswith("#") for row in table.rows):
                    self.kinds.setdefault(column, ("sid", "username"))

    def _is_a_student(self, row: Row) -> bool:
        """Not the maximums, Canvas's posting policies, a ruled line or a sum at the foot."""
        ids = {fold(row.raw(column)) for column in (0, *self.kinds)} - {""}
        is_total = row is self.table.rows[-1] and ids == {"total"}
        has_text = ids or (not self.is_canvas and any(map(fold, row.cells)))
        return bool(has_text) and not is_total and row is not self.points_row

    def _holds_maximums(self, row: Row) -> bool:
        """Points Possible has no id, unlike a student who goes by that name."""
        ids = {fold(row.raw(column)) for column in self.kinds} - {"", "points possible"}
        labelled = "points possible" in map(fold, row.cells[:3])
        return not ids and (labelled or (self.is_canvas and bool(row.raw(0))))

    def value(self, row: Row, column: int) -> str:
        number = self.kinds[column] == ("moodle",) and participant_number(row.raw(column))
        return number or unescape(row[column]).removeprefix("#")

    def name(self, row: Row) -> str:
        """Empty, rather than garbled, if it is in an unknown encoding."""
        name = row.raw(self.name_column) or " ".join(map(row.raw, self._name_parts)).strip()
        return name if is_decoded(name) else ""

    def match(self, students: Iterable[Student]) -> dict[str, list[Row]]:
        """The rows that could be each student's. One row alone is a match."""
        students = list(students)
        # An id of unknown kind is taken to be of the column that knows most such ids.
        unknown = [student.ids["any"] for student in students if "any" in student.ids]
        known = {c: sum(bool(index.find(i)) for i in unknown) for c, index in self._indexes.items()}
        likely = [column for column in known if known[column] == max(known.values())]
        return {student.id: self._rows(student.ids, likely) for student in students}

    def _rows(self, ids: Mapping[IdKind, str], likely: list[int]) -> list[Row]:
        """The LMS's own number settles it. Other ids, which students may type, must agree."""
        for kinds in (("canvas", "moodle", "brightspace"), ("sid", "username", "email"), ("any",)):
            found = {
                row.number: row
                for kind, identifier in ids.items()
                if kind in kinds
                for column in self.kinds
                if kind in self.kinds[column] or (kind == "any" and column in likely)
                for row in self._indexes[column].find(identifier)
            }
            if found:
                return list(found.values())
        return []


def read_students(
    data: bytes, label: str, needs: str, id_column: str | None = None, *, from_moodle: bool = False
) -> IdColumns:
    """A roster or a gradebook, with its ids in `id_column` or under the usual headings."""
    if id_column:
        table = read_table(data, label, lambda cells: fold(id_column) in cells, needs)
        return IdColumns(table, table.column(fold(id_column)), from_moodle=from_moodle)
    table = read_table(data, label, lambda cells: bool(cells & set(_HEADINGS)), needs, _is_from_lms)
    ids = IdColumns(table)
    # Without its header, a worksheet's first row could fit through what its student typed.
    if not ids.kinds or participant_number(table.header.raw(0)):
        raise UserError(f"{label} has no header row with {needs}.")
    return ids


def _is_from_lms(cells: list[str], below: list[str]) -> bool:
    heads_brightspace = _is_brightspace(below) and len(cells) == len(below) and cells[-1] != "#"
    return heads_a_worksheet(cells, below) or _is_blackboard(cells) or heads_brightspace


def _is_blackboard(headings: list[str]) -> bool:
    """Last name, first name and username, then columns that each end in a number."""
    return any(map(_BLACKBOARD_COLUMN.search, headings[3:]))


def _is_brightspace(cells: list[str]) -> bool:
    return len(cells) > 2 and cells[0].startswith("#") and cells[-1] == "#"


def contested(matches: Mapping[str, list[Row]]) -> set[str]:
    """Students who fit several rows, or whose row fits several students."""
    claims = Counter(row.number for rows in matches.values() for row in rows)
    return {
        student
        for student, rows in matches.items()
        if len(rows) > 1 or any(claims[row.number] > 1 for row in rows)
    }
