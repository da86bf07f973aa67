"""A roster: the ids, groups, times and extensions that a download lacks."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from datetime import datetime

from gradeline.core.errors import UserError
from gradeline.core.wording import printable
from gradeline.gradebook.intake.download import Download, as_submission
from gradeline.gradebook.intake.matching import (
    GROUP_HEADINGS,
    ID_HEADINGS,
    IdColumns,
    IdIndex,
    contested,
)
from gradeline.gradebook.intake.students import IdKind, Notice, Student, Submission
from gradeline.gradebook.intake.table import Row, fold, read_table, unescape
from gradeline.gradebook.intake.times import parse_time

_UNSETTLED = "What the roster does not settle"

_SUBMISSION = ("submission", "repository", "student repository name", "folder", "file")
_SUBMITTED = ("submitted", "submitted at", "submission time", "last modified submission")
_DUE = ("due", "due date", "deadline", "extension")
_LIKE_DUE = re.compile(r"\b(due|deadline|exten[sd])")


@dataclass(frozen=True)
class Enrolment:
    student: Student
    submission: str
    group: str
    submitted: datetime | None
    due: datetime | None


class Roster:
    def __init__(self, data: bytes, label: str, *, with_times: bool) -> None:
        self.data, self.label = data, label
        needs = "a column of ids, such as student"
        self._table = read_table(data, label, lambda cells: bool(cells & ID_HEADINGS), needs)
        self._ids = IdColumns(self._table)
        self._by_row: dict[int, Enrolment] = {}
        self.by_id: dict[str, Enrolment] = {}
        primary = self._table.column("student")
        if primary not in self._ids.kinds:
            primary = min(self._ids.kinds)
        submission, group = self._table.column(*_SUBMISSION), self._table.column(*GROUP_HEADINGS)
        submitted, due = (
            self._table.column(*h) if with_times else None for h in (_SUBMITTED, _DUE)
        )
        for column, heading in enumerate(self._table.header.cells):
            if with_times and column != due and _LIKE_DUE.search(fold(heading)):
                raise UserError(
                    f"{label}: the column {heading} would be ignored. "
                    "Give each extension as a date, in one column named due."
                )
        for row in self._ids.rows:
            enrolment = Enrolment(
                self._student(row, primary),
                unescape(row[submission]),
                fold(row[group]),
                self._time(row, submitted, whole_day=False),
                self._time(row, due, whole_day=True),
            )
            if enrolment.student.id in self.by_id:
                raise self._table.error(
                    row, f"{enrolment.student.id} is listed twice. Keep one row."
                )
            self.by_id[enrolment.student.id] = self._by_row[row.number] = enrolment

    def _student(self, row: Row, primary: int) -> Student:
        identifier = printable(self._ids.value(row, primary))
        if not identifier:
            raise self._table.error(row, f"{self._table.header[primary]} is empty. Fill it in.")
        ids: dict[IdKind, str] = {}
        for column, kinds in self._ids.kinds.items():
            if value := self._ids.value(row, column):
                ids.setdefault("any" if len(kinds) > 2 else kinds[0], value)
        return Student(identifier, printable(self._ids.name(row)), ids)

    def _time(self, row: Row, column: int | None, *, whole_day: bool) -> datetime | None:
        try:
            return (
                None if row[column] in ("", "-") else parse_time(row[column], whole_day=whole_day)
            )
        except ValueError as error:
            raise self._table.error(row, str(error)) from error

    def apply(self, download: Download) -> tuple[Download, list[Notice]]:
        """Gives each submission to the students that the roster names for it."""
        claims = IdIndex((e.submission, e) for e in self.by_id.values())
        adopted = [
            e
            for e in download.strays
            if not e.is_link and (claims.find(e.name) or claims.find(e.stem))
        ]
        submissions = [*download.submissions, *map(as_submission, adopted)]
        groups = defaultdict(list)
        for enrolment in self.by_id.values():
            if enrolment.group:
                groups[enrolment.group].append(enrolment)

        owners, notices = self._owners(submissions, claims, groups)
        notices += self._share_in_groups(owners, groups)
        placed = [
            replace(submission, students=tuple(students))
            for submission, students in zip(submissions, owners, strict=True)
            if students
        ]
        strangers = [s for students in owners for s in students if s.id not in self.by_id]
        if 2 * len(strangers) <= len(placed):  # else the roster lists the exceptions only
            notices += [Notice("Not on the roster", student.label) for student in strangers]
        strays = [entry for entry in download.strays if entry not in adopted]
        return Download(download.layout, placed, strays), notices

    def _owners(
        self,
        submissions: list[Submission],
        claims: IdIndex[Enrolment],
        groups: dict[str, list[Enrolment]],
    ) -> tuple[list[list[Student]], list[Notice]]:
        """Who gets each submission: whoever names it, else has its id, else is of its group."""
        everyone = [student for submission in submissions for student in submission.students]
        matches = self._ids.match(everyone)
        unsure = contested(matches)
        namesakes = Counter(student.name for student in everyone)
        offers: list[tuple[int, int, Student]] = []  # rank, submission, student
        for position, submission in enumerate(submissions):
            first = submission.students[0]
            spellings = [submission.source, *(entry.name for _, entry in submission.parts)]
            spellings += [first.name] if namesakes[first.name] == 1 else []
            named = next(filter(None, map(claims.find, spellings)), [])
            group = [] if named else groups.get(fold(first.name or submission.source), [])
            alone = len(named) == len(submission.students) == 1
            offers += [
                (0, position, _both(e.student, first) if alone else e.student) for e in named
            ]
            offers += [(2, position, enrolment.student) for enrolment in group]
            for student in [] if group else submission.students:
                if matches[student.id] and student.id not in unsure:
                    listed = self._by_row[matches[student.id][0].number]
                    offers.append((1, position, _both(listed.student, student)))
                elif not named:
                    offers.append((1, position, student))

        owners: list[list[Student]] = [[] for _ in submissions]
        given: dict[str, int] = {}
        notices = []
        for _, position, student in sorted(offers, key=lambda offer: offer[0]):
            if student.id not in given:
                given[student.id] = position
                owners[position].append(student)
            elif given[student.id] != position:
                taken, left = (submissions[i].source for i in (given[student.id], position))
                detail = f"Has two submissions. {taken} was graded, and {left} was not."
                notices.append(Notice(_UNSETTLED, student.label, detail))
        return owners, notices

    def _share_in_groups(
        self, owners: list[list[Student]], groups: dict[str, list[Enrolment]]
    ) -> list[Notice]:
        """One member's upload counts for the members who have none."""
        handed_in = {student.id: students for students in owners for student in students}
        notices = []
        for name, members in groups.items():
            without = [m.student for m in members if m.student.id not in handed_in]
            uploads = {id(u): u for m in members if (u := handed_in.get(m.student.id))}
            if len(uploads) == 1:
                next(iter(uploads.values())).extend(without)
            elif uploads:
                detail = (
                    f"Members of {name} handed in {len(uploads)} submissions. "
                    "Put the one that counts for this student in the submission column."
                )
                notices += [Notice(_UNSETTLED, student.label, detail) for student in without]
        return notices

    def unused(self, students: set[str]) -> list[Notice]:
        """A mistyped id must not cost a student their extension unnoticed."""
        return [
            Notice(
                "On the roster, with no submission",
                enrolment.student.label,
                "Their extension was not used: check the id." if enrolment.due else "",
            )
            for identifier, enrolment in self.by_id.items()
            if identifier not in students
        ]


def _both(listed: Student, found: Student) -> Student:
    return Student(listed.id, listed.name or found.name, found.ids | listed.ids)
