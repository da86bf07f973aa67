"""Finds students in a roster or a gradebook, by id and never by name."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from gradeline.gradebook.intake.students import IdKind, Student
from gradeline.gradebook.intake.table import Row, Table, fold, unescape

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
ID_HEADINGS = frozenset(_HEADINGS)
NAME_HEADINGS = ("name", "full name", "vollständiger name", "nom complet")
GROUP_HEADINGS = ("group", "team", "gruppe", "groupe")
_PARTICIPANT = re.compile(r"\D{4,}(\d+)")  # Moodle translates the word before the number


def loosely(identifier: str) -> str:
    """An id without what spreadsheets and typists change: case, leading zeros, a final .0."""
    text = unicodedata.normalize("NFKC", identifier).strip().lstrip("'").casefold()
    number = re.fullmatch(r"0*(\d+)([.,]0+)?", text)
    return number[1] if number else text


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
        self.rows = [row for row in table.rows if fold(row[0]) != "points possible"]
        headings = [fold(cell) for cell in table.header.cells]
        self.kinds = {i: _HEADINGS[h] for i, h in enumerate(headings) if h in _HEADINGS}
        self.name_column = table.column(*NAME_HEADINGS)
        if "id" in headings and {"section", "sis user id", "sis login id"} & set(headings):
            self.kinds[headings.index("id")] = ("canvas",)
            if "student" in headings:
                self.name_column = headings.index("student")
                del self.kinds[self.name_column]
        elif "id" in headings and "bestwertung" in headings:
            self.kinds[headings.index("id")] = ("moodle",)
        if only is not None:
            self.kinds = {only: ("moodle",) if from_moodle else _HEADINGS["student"]}
        self._indexes = {
            column: IdIndex((self.value(row, column), row) for row in self.rows)
            for column in self.kinds
        }

    def value(self, row: Row, column: int) -> str:
        cell = unescape(row[column]).removeprefix("#")
        participant = self.kinds[column] == ("moodle",) and _PARTICIPANT.fullmatch(cell)
        return participant[1] if participant else cell

    def name(self, row: Row) -> str:
        parts = (
            self.table.column(name, name.replace(" ", "")) for name in ("first name", "last name")
        )
        return row[self.name_column] or " ".join(row[part] for part in parts).strip()

    def match(self, students: Iterable[Student]) -> dict[str, list[Row]]:
        """The rows that could be each student's. One row alone is a match."""
        students = list(students)
        # An id of unknown kind is taken to be of the column that knows most such ids.
        unknown = [student.ids["any"] for student in students if "any" in student.ids]
        known = {c: sum(bool(index.find(i)) for i in unknown) for c, index in self._indexes.items()}
        likely = [column for column in known if known[column] == max(known.values())]
        return {student.id: self._rows(student.ids, likely) for student in students}

    def _rows(self, ids: Mapping[IdKind, str], likely: list[int]) -> list[Row]:
        for kind, identifier in ids.items():
            columns = likely if kind == "any" else [c for c in self.kinds if kind in self.kinds[c]]
            found = {r.number: r for c in columns for r in self._indexes[c].find(identifier)}
            if found:
                return list(found.values())
        return []


def contested(matches: Mapping[str, list[Row]]) -> set[str]:
    """Students who fit several rows, or whose row fits several students."""
    claims = Counter(row.number for rows in matches.values() for row in rows)
    return {
        student
        for student, rows in matches.items()
        if len(rows) > 1 or any(claims[row.number] > 1 for row in rows)
    }
