"""The class at a glance, for the report and the terminal."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from gradeline.core.results import Status
from gradeline.core.spec import Exercise
from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.ledger.facts import AssignmentVersion, GradeChange
from gradeline.gradebook.ledger.grades import FAILURES, NOTES, TO_MARK, Grade

_BINS = 10
_VERY_LOW = 0.25  # of the points that are settled
# With a space, no exercise has such an id.
_PENALTY, _BONUS, _DEDUCTION = "late penalty", "bonus points", "deducted points"


class StudentLine(NamedTuple):
    grade: Grade
    folder: str
    extras: list[float | None]  # one for each of the summary's extra columns
    groupmates: list[str]  # for whom the same work counts


class ExerciseSummary(NamedTuple):
    exercise: Exercise
    points: list[float]
    marked: int  # written answers with a mark
    waiting: int  # and without

    @property
    def is_known(self) -> bool:
        """Blank answers are known first, so a part of the marking says little of the class."""
        return bool(self.points) and not self.waiting

    @property
    def progress(self) -> str:
        return f"{self.marked:,} of {self.marked + self.waiting:,} marked" if self.waiting else ""

    @property
    def pass_rate(self) -> float | None:
        """The share of students with full marks."""
        passed = sum(points >= self.exercise.points for points in self.points)
        return passed / len(self.points) if self.is_known and self.exercise.points else None

    @property
    def mean(self) -> float | None:
        return round(statistics.fmean(self.points), 2) if self.is_known else None


class Concern(NamedTuple):
    """Notices with one topic and one detail."""

    detail: str
    subjects: list[tuple[str, str]]  # each with its student's folder, if it has one


class Mistake(NamedTuple):
    """One named mistake, in whichever exercises it was made."""

    id: str
    lines: list[StudentLine]  # each student once
    exercises: Counter[str]  # students in each
    hints: Counter[str]


class Summary:
    def __init__(
        self,
        version: AssignmentVersion,
        grades: Sequence[Grade],
        folders: Mapping[str, str],
        changes: Sequence[GradeChange],
        notices: Iterable[Notice],
        written_before: int,
    ) -> None:
        self.version = version
        self.folders = folders
        self.changes = changes  # those that no run has listed yet
        self.written_before = written_before  # how many of them were already in the files
        self.extra_columns = [_PENALTY] * bool(version.late)
        self.extra_columns += [_BONUS, _DEDUCTION] * any(grade.adjustments for grade in grades)
        members = defaultdict(list)
        for grade in grades:
            members[grade.upload].append(grade.student.id)
        self.lines = [
            StudentLine(
                grade,
                folders[grade.student.id],
                self._extras(grade),
                [member for member in members[grade.upload] if member != grade.student.id],
            )
            for grade in grades
        ]
        self.exercises = {e.id: _exercise_summary(e, grades) for e in version.exercises}
        self.totals = [grade.total for grade in grades if grade.total is not None]
        self._concerns: dict[str, dict[str, list[tuple[str, str]]]] = {
            topic: {} for topic in FAILURES.values()
        }
        for line in self.lines:
            subject = line.grade.student.label, line.folder
            for question in line.grade.questions:
                self._notify(question.topic, question.text, subject)
            for warning in line.grade.warnings:
                self._notify(warning.topic, warning.detail, subject)
        for notice in dict.fromkeys(notices):
            self._notify(notice.topic, notice.detail, (notice.subject, ""))

    def _extras(self, grade: Grade) -> list[float | None]:
        values = {_PENALTY: grade.penalty, _BONUS: 0, _DEDUCTION: 0}
        for adjustment in grade.adjustments:
            values[_BONUS if adjustment.points > 0 else _DEDUCTION] += abs(adjustment.points)
        return [None if grade.total is None else values[name] for name in self.extra_columns]

    def _notify(self, topic: str, detail: str, subject: tuple[str, str]) -> None:
        self._concerns.setdefault(topic, {}).setdefault(detail, []).append(subject)

    @property
    def attention(self) -> dict[str, list[Concern]]:
        """By topic, the most pressing first."""
        topics = sorted(self._concerns, key=lambda topic: (topic == NOTES, topic == TO_MARK))
        return {
            topic: [Concern(*pair) for pair in self._concerns[topic].items()]
            for topic in topics
            if self._concerns[topic]
        }

    @cached_property
    def mistakes(self) -> list[Mistake]:
        """The most common first."""
        found: dict[str, Mistake] = {}
        for line in self.lines:
            made = line.grade.outline.mistakes
            for name in dict.fromkeys(name for _, name, _ in made):
                if name not in found:
                    found[name] = Mistake(name, [], Counter(), Counter())
                found[name].lines.append(line)
            for exercise, name in dict.fromkeys((exercise, name) for exercise, name, _ in made):
                found[name].exercises[exercise] += 1
            for _, name, hint in made:
                found[name].hints[hint] += 1
        return sorted(found.values(), key=lambda mistake: -len(mistake.lines))

    @property
    def very_low(self) -> list[StudentLine]:
        """The lowest first. An answer that waits for its mark counts neither way."""
        exercises, limit = self.version.exercises, _VERY_LOW * self.version.points

        def is_low(grade: Grade) -> bool:
            if grade.total is None or grade.total >= limit:
                return False
            settled = {e.id: e.points for e in exercises if grade.points.get(e.id) is not None}
            return grade.total < _VERY_LOW * self.version.score(settled)

        low = [line for line in self.lines if is_low(line.grade)]
        return sorted(low, key=lambda line: line.grade.total or 0)

    @property
    def median(self) -> float | None:
        return round(statistics.median(self.totals), 2) if self.totals else None

    @property
    def histogram(self) -> list[int]:
        """Students in each tenth of the points. The last includes full marks."""
        counts, most = [0] * _BINS, self.version.points or 1
        for total in self.totals:
            counts[min(_BINS - 1, int(round(_BINS * total / most, 9)))] += 1
        return counts

    def count(self, statuses: Collection[Status]) -> int:
        return sum(line.grade.status in statuses for line in self.lines)


def _exercise_summary(exercise: Exercise, grades: Sequence[Grade]) -> ExerciseSummary:
    name = exercise.id
    points = [known for grade in grades if (known := grade.points.get(name)) is not None]
    marked = waiting = 0
    for grade in grades if exercise.by_staff else ():
        if grade.points and name in grade.rows:
            marked += grade.rows[name].counts is not None
            waiting += grade.points[name] is None
    return ExerciseSummary(exercise, points, marked, waiting)
