"""Moodle's grading worksheet. Its words follow the user's language, but its order does not:

participant, name, [profile fields], status, [from, due, cut-off], [group], [marker], grade,
maximum, ..., time of submission, [online text], time of grading, [feedback]

Students write their profile fields and their online text, so those never settle a column.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from gradeline.core.errors import UserError
from gradeline.gradebook.intake.table import Row, Table, parse_number
from gradeline.gradebook.intake.times import parse_time

_PARTICIPANT = re.compile(r"(?P<word>\D{2,40})(?P<number>\d+)")
_DATED = re.compile(r"(?<!\d)\d{4}(?!\d)")
_CLOCK = re.compile(r"\d ?[:.h時时시] ?\d\d")
_PARTS = re.compile(r" [-–—](?: |$)|\n")
_BRACKETS = re.compile("[(\uff08]")
_STATES = 4  # no submission, draft, submitted, reopened


def participant_number(cell: str) -> str | None:
    """From "Participant 51", "Teilnehmer/in51" or the like; not from an id such as user51."""
    found = _PARTICIPANT.fullmatch(cell.strip())
    if not found or not found["word"][0].isalpha():
        return None
    word = found["word"]
    is_word = not word.isascii() or (len(word) >= 4 and word[0].isupper() and not word.isupper())
    return found["number"] if is_word else None


def heads_a_worksheet(cells: list[str], below: list[str]) -> bool:
    return (
        sum(map(bool, cells)) >= 3
        and not any(map(parse_number, cells))
        and not participant_number(cells[0])
        and len(below) >= 3
        and bool(participant_number(below[0]))
    )


@dataclass(frozen=True)
class Worksheet:
    table: Table
    rows: list[Row]
    grade: int

    @cached_property
    def email(self) -> int | None:
        return self._first(range(1, self.grade), lambda cells: all("@" in cell for cell in cells))

    @cached_property
    def submitted(self) -> int | None:
        return self._first(range(self.grade + 2, len(self.table.headings)), are_times)

    @cached_property
    def status(self) -> int | None:
        """Its cells start with one of a few states, and go on after a dash."""
        if (named := self.table.column("status")) is not None:
            return named

        def are_statuses(cells: list[str]) -> bool:
            states = {_PARTS.split(cell)[0] for cell in cells}
            go_on = any(_PARTS.search(cell) or _BRACKETS.search(cell) for cell in cells)
            return go_on and len(states) <= _STATES and not any(map(_has_time, states))

        return self._first(range(self.grade - 1, 1, -1), are_statuses)

    def require_clear_status(self) -> None:
        """A time before the status is in a profile field, unless we took the wrong column."""
        if "status" not in self.table.headings:
            for column in range(2, self.status or self.grade):
                if any(map(_has_time, self._cells(column))):
                    raise self._unclear("status", "Status")

    @cached_property
    def due(self) -> int | None:
        """Where some students have dates of their own, there are three: from, due and cut-off."""
        dates = [
            column
            for column in range((self.status or self.grade) + 1, self.grade)
            if all(cell in ("", "-") or _has_time(cell) for cell in self._cells(column))
        ]
        if not any(_has_time(cell) for column in dates for cell in self._cells(column)):
            return None
        if len(dates) < 3:
            raise self._unclear("due dates", "Due date")
        return dates[1]

    def group(self, names: set[str], key: Callable[[str], str]) -> int | None:
        """The column that holds most of the names of the download's folders."""

        def hold_names(cells: list[str]) -> bool:
            return 2 * len(names.intersection(map(key, cells))) > len(names)

        return self._first(range(self.grade - 1, 2, -1), hold_names)

    def _cells(self, column: int) -> list[str]:
        return [row.raw(column) for row in self.rows]

    def _first(self, columns: Iterable[int], fit: Callable[[list[str]], bool]) -> int | None:
        return next((column for column in columns if fit(self._cells(column))), None)

    def _unclear(self, what: str, heading: str) -> UserError:
        return UserError(
            f"{self.table.label}: it is not clear which column has the {what}. "
            f"In a copy of the file, change its heading to {heading}."
        )


def as_worksheet(table: Table) -> Worksheet | None:
    rows = [row for row in table.rows if participant_number(row.raw(0))]
    if 2 * len(rows) <= len(table.rows):
        return None
    if (grade := table.column("grade")) is not None:
        return Worksheet(table, rows, grade)
    numbers = {}  # the columns in which most rows have one number
    for column in range(2, len(table.headings)):
        cell, uses = Counter(row.raw(column) for row in rows).most_common(1)[0]
        if 2 * uses > len(rows) and parse_number(cell):
            numbers[column] = cell
    # The first is the maximum, or before it a grade that most have. An id has no decimals.
    first = min(numbers, key=lambda column: numbers[column].isdecimal(), default=None)
    if first is None:
        return None
    return Worksheet(table, rows, first if first + 1 in numbers else first - 1)


def is_draft(status: str) -> bool:
    """Only this state has brackets: "Draft (not submitted)", "Entwurf (nicht abgegeben)"."""
    return bool(_BRACKETS.search(_PARTS.split(status)[0]))


def extension_in(status: str) -> datetime | None:
    """A status ends with "Extension granted until: <time>", which is the only date in it."""
    if not (year := _DATED.search(status)):
        return None
    start = max((part.end() for part in _PARTS.finditer(status, 0, year.start())), default=0)
    text = status[start:].rstrip(" -\n")
    first_digit = next(i for i, character in enumerate(text) if character.isdecimal())
    # The time starts at the first word from which all the rest can be read as one.
    for gap in re.finditer("^|[ :\uff1a]", text[: min(first_digit, 200)]):
        with suppress(ValueError):
            return parse_time(text[gap.end() :])
    raise ValueError(f"the extension cannot be read: {text[:200]}. Give it in a column named due.")


def are_times(cells: list[str]) -> bool:
    return all(cell == "-" or _has_time(cell) for cell in cells)


def _has_time(cell: str) -> bool:
    return bool(_DATED.search(cell) and _CLOCK.search(cell))
