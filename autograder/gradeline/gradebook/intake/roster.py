"""A roster: the ids, groups, times and extensions that a download lacks."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from gradeline.core.errors import UserError
from gradeline.core.wording import printable
from gradeline.gradebook.intake.download import Download, as_submission
from gradeline.gradebook.intake.groups import GROUP_HEADINGS, group_key, match_rows
from gradeline.gradebook.intake.matching import IdIndex, read_students
from gradeline.gradebook.intake.students import IdKind, Notice, Student, Submission
from gradeline.gradebook.intake.table import (
    CHECK_ACCENTS,
    NOT_UNICODE,
    READ_AS_WESTERN,
    Row,
    fold,
    is_decoded,
    unescape,
)
from gradeline.gradebook.intake.times import parse_time
from gradeline.gradebook.intake.worksheet import extension_in, is_draft

DRAFTS = "Graded, but still a draft in Moodle (never submitted)"
_UNSETTLED = "What the roster does not settle"
_SEVERAL = "Fits more than one row, or shares its row. Put its name in the submission column."

_SUBMISSION = ("submission", "repository", "student repository name", "folder", "file")
_SUBMITTED = ("submitted", "submitted at", "submission time", "last modified submission")
_DUE = ("due", "due date", "deadline", "extension")
_LIKE_DUE = re.compile(r"\b(due|deadline|exten[sd])")


class Enrolment(NamedTuple):
    student: Student
    submission: str
    group: str
    submitted: datetime | None
    due: datetime | None
    draft: bool = False
    is_moodles_time: bool = False  # `submitted` is then when the files in Moodle last changed


class Roster:
    def __init__(self, data: bytes, label: str, *, with_times: bool) -> None:
        self.data, self.label = data, label
        needs = "a column of ids, such as student"
        self._ids = read_students(data, label, needs)
        self._table, sheet = self._ids.table, self._ids.worksheet
        self._by_row: dict[int, Enrolment] = {}
        self.by_id: dict[str, Enrolment] = {}
        primary = self._table.column("student")
        if primary not in self._ids.kinds:
            primary = min(self._ids.kinds, key=lambda c: (self._ids.kinds[c] != ("moodle",), c))
        submission, group = self._table.column(*_SUBMISSION), self._table.column(*GROUP_HEADINGS)
        submitted = self._table.column(*_SUBMITTED)
        due = self._table.column(*_DUE) if with_times else None
        for column, heading in enumerate(self._table.header.cells):
            if with_times and column != due and _LIKE_DUE.search(fold(heading)):
                raise UserError(
                    f"{label}: the column {heading} would be ignored. "
                    "Give each extension as a date, in one column named due."
                )
        status = None
        if sheet or ("moodle",) in self._ids.kinds.values():
            status = sheet.status if sheet else self._table.column("status")
        by_hand = due is not None and self._table.headings[due] != "due date"
        if sheet and with_times:
            sheet.require_clear_status()
            due = sheet.due if due is None else due
        moodles = sheet.submitted if sheet else self._table.column(_SUBMITTED[-1])
        submitted = moodles if submitted is None else submitted
        for row in self._ids.rows:
            extension = self._time(row, due, whole_day=True)
            if with_times and not (by_hand and extension):
                extension = self._granted(row, status) or extension
            time = None
            # With no late policy, times only put attempts in order, so none has to be readable.
            with suppress(*([] if with_times else [UserError])):
                time = self._time(row, submitted, whole_day=False)
            enrolment = Enrolment(
                self._student(row, primary),
                unescape(row[submission]),
                group_key(row[group]),
                time,
                extension,
                is_draft(row.raw(status)),
                submitted == moodles,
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

    def _granted(self, row: Row, status: int | None) -> datetime | None:
        try:
            return extension_in(row[status])
        except ValueError as error:
            raise self._table.error(row, str(error)) from error

    def with_ids(self, students: list[Student]) -> list[Student]:
        """The same students, each with the further ids that the roster has for them."""
        matches = match_rows(self._ids, students)
        return [
            replace(_both(self._by_row[rows[0].number].student, student), id=student.id)
            if len(rows := matches.rows[student.id]) == 1 and student.id not in matches.unsure
            else student
            for student in students
        ]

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
        own = [len(students) for students in owners]
        notices += self._share_in_groups(owners, groups)
        placed = [
            replace(submission, students=tuple(students), sharing=tuple(s.id for s in students[n:]))
            for submission, students, n in zip(submissions, owners, own, strict=True)
            if students
        ]
        strangers = [s for students in owners for s in students if s.id not in self.by_id]
        if 2 * len(strangers) <= len(placed):  # else the roster lists the exceptions only
            notices += [Notice("Not on the roster", student.label) for student in strangers]
        listed = (self.by_id.get(student.id) for students in owners for student in students)
        notices += [Notice(DRAFTS, e.student.label) for e in listed if e and e.draft]
        legacy = [row for row in self._ids.rows if not is_decoded(row.text)]
        if any(is_decoded(cell) and not cell.isascii() for row in legacy for cell in row.cells):
            notices.append(Notice(READ_AS_WESTERN, self.label, CHECK_ACCENTS))
        if not all(is_decoded(cell) for row in legacy for cell in row.cells):
            notices.append(Notice("Some names are left out", self.label, f"It {NOT_UNICODE}"))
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
        matches = match_rows(self._ids, everyone)
        namesakes = Counter(student.name for student in everyone)
        sources = IdIndex((submission.source, submission) for submission in submissions)
        notices = [
            Notice(_UNSETTLED, s.label, _SEVERAL) for s in everyone if s.id in matches.unsure
        ]
        offers: list[tuple[int, int, Student]] = []  # rank, submission, student
        for position, submission in enumerate(submissions):
            first = submission.students[0]
            spellings = [submission.source, *(entry.name for _, entry in submission.parts)]
            named = next(filter(None, map(claims.find, spellings)), [])
            # A student can take another's name, or an id or a file's name for a name.
            by_name = namesakes[first.name] == 1 and not sources.find(first.name)
            named = named or (claims.find(first.name) if by_name else [])
            alone = len(named) == len(submission.students) == 1
            offers += [
                (0, position, _both(e.student, first) if alone else e.student) for e in named
            ]
            for student in submission.students:
                rows = [] if student.id in matches.unsure else matches.rows[student.id]
                listed = [self._by_row[row.number] for row in rows]
                if listed and student.id not in matches.groups:
                    offers.append((1, position, _both(listed[0].student, student)))
                elif not named:
                    if not matches.rows[student.id] and submission.lms in ("", "canvas"):
                        listed = groups.get(group_key(student.name or submission.source), [])
                    offers += [(2, position, enrolment.student) for enrolment in listed]
                    offers += [] if listed else [(3, position, self._apart(student))]

        owners: list[list[Student]] = [[] for _ in submissions]
        given: dict[str, int] = {}
        for _, position, student in sorted(offers, key=lambda offer: offer[0]):
            if student.id not in given:
                given[student.id] = position
                owners[position].append(student)
            elif given[student.id] != position:
                taken, left = (submissions[i].source for i in (given[student.id], position))
                detail = f"Has two submissions. {taken} was graded, and {left} was not."
                notices.append(Notice(_UNSETTLED, student.label, detail))
        return owners, notices

    def _apart(self, student: Student) -> Student:
        """A group's number or a typed id, which fits no row, must not pass for a listed one."""
        if student.id in self.by_id and student.ids.keys() & {"moodle", "sid"}:
            return replace(student, id=student.ids.get("email") or student.label)
        return student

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
    ids = found.ids | listed.ids
    if ids.get("any") == ids.get("brightspace") or ids.get("any") == ids.get("moodle"):
        ids.pop("any", None)  # a number of the LMS's own must not be taken for a student id
    return Student(listed.id, listed.name or found.name, ids)
