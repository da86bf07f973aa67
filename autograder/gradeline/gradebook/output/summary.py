"""The class at a glance, for the report and the terminal."""

import statistics
from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from gradeline.core.results import Diagnosis, Status
from gradeline.core.spec import Exercise, Spec
from gradeline.gradebook.intake.students import Notice, Student
from gradeline.gradebook.ledger.grades import Grade

TO_MARK = "Written answers to mark in marks.csv"
_FAILURES = {
    "grader-error": "Not graded, through a fault of the grader",
    "unreadable": "Submissions that cannot be read",
}
_CHANGED = "Marks for answers that have since changed"
_LATE = "Lateness that cannot be worked out"
_OUTDATED = "Graded with an earlier version of the assignment"
_NOTES = "Worth a look"
_BINS = 10


@dataclass(frozen=True)
class Line:
    """The little that is kept in memory for each student."""

    student: Student
    folder: str
    status: Status
    points: dict[str, float | None]
    penalty: float
    total: float | None


@dataclass
class ExerciseSummary:
    exercise: Exercise
    points: list[float] = field(default_factory=list)
    waiting: int = 0  # written answers without a mark

    @property
    def is_known(self) -> bool:
        """Before any marking, the blank answers alone would read as a class that scored zero."""
        return any(self.points) if self.waiting else bool(self.points)

    @property
    def pass_rate(self) -> float | None:
        """The share of students with full marks, of those whose points are known."""
        passed = sum(points >= self.exercise.points for points in self.points)
        return passed / len(self.points) if self.is_known else None

    @property
    def mean(self) -> float | None:
        return statistics.fmean(self.points) if self.is_known else None


@dataclass(frozen=True)
class Concern:
    """Notices with one topic and one detail."""

    detail: str
    subjects: list[tuple[str, str]]  # each with its student's folder, if it has one


class Summary:
    def __init__(self, spec: Spec, assignment_digest: str) -> None:
        self.spec = spec
        self._digest = assignment_digest
        self.lines: list[Line] = []
        self.exercises = {exercise.id: ExerciseSummary(exercise) for exercise in spec.exercises}
        self._mistakes: dict[tuple[str, Diagnosis], list[Line]] = defaultdict(list)
        self._concerns: dict[str, dict[str, list[tuple[str, str]]]] = {
            topic: {} for topic in (*_FAILURES.values(), _CHANGED, _LATE, _OUTDATED)
        }

    def add(self, grade: Grade) -> None:
        record, result = grade.record, grade.result
        points = {exercise.id: exercise.points for exercise in result.exercises}
        line = Line(
            record.student, record.folder, grade.status, points, result.penalty, result.total
        )
        self.lines.append(line)
        for exercise in result.exercises:
            if summary := self.exercises.get(exercise.id):
                if exercise.points is None:
                    summary.waiting += 1
                else:
                    summary.points.append(exercise.points)
            for mistake in exercise.mistakes:
                self._mistakes[exercise.id, mistake].append(line)
        for topic, detail in self._student_concerns(grade, points):
            self.notify([Notice(topic, record.student.label, detail)], record.folder)

    def _student_concerns(
        self, grade: Grade, points: dict[str, float | None]
    ) -> Iterable[tuple[str, str]]:
        record, result = grade.record, grade.result
        if result.failure:
            by_hand = any(row.mark.points is not None for row in grade.rows)
            advice = " Its marks count once every exercise has one." if by_hand else ""
            yield _FAILURES[result.failure], result.reason + advice
        else:
            yield from (
                (_CHANGED, f"{name}: mark it again in marks.csv.") for name in grade.changed
            )
        if record.late_reason:
            yield _LATE, record.late_reason
        if record.assignment != self._digest:
            yield _OUTDATED, "These students were not in this run. Grade their files again."
        yield from ((_NOTES, note) for note in (*record.notes, *result.staff_notes))
        yield from ((TO_MARK, n) for n in points if points[n] is None and n not in grade.changed)

    def notify(self, notices: Iterable[Notice], folder: str = "") -> None:
        for notice in notices:
            details = self._concerns.setdefault(notice.topic, {})
            details.setdefault(notice.detail, []).append((notice.subject, folder))

    @property
    def attention(self) -> dict[str, list[Concern]]:
        """By topic, the most pressing first."""
        topics = sorted(self._concerns, key=lambda topic: (topic == _NOTES, topic == TO_MARK))
        return {
            topic: [Concern(*pair) for pair in self._concerns[topic].items()]
            for topic in topics
            if self._concerns[topic]
        }

    @property
    def mistakes(self) -> list[tuple[str, Diagnosis, list[Line]]]:
        """Each with its exercise and who made it, the most common first."""
        found = [(*key, lines) for key, lines in self._mistakes.items()]
        return sorted(found, key=lambda item: -len(item[2]))

    @property
    def totals(self) -> list[float]:
        return [line.total for line in self.lines if line.total is not None]

    @property
    def median(self) -> float | None:
        return statistics.median(self.totals) if self.totals else None

    @property
    def histogram(self) -> list[int]:
        """Students in each tenth of the points. The last includes full marks."""
        counts = [0] * _BINS
        for total in self.totals:
            counts[min(_BINS - 1, int(round(_BINS * total / (self.spec.points or 1), 9)))] += 1
        return counts

    def count(self, statuses: Collection[Status]) -> int:
        return sum(line.status in statuses for line in self.lines)
