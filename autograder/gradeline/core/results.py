"""The one record of a graded submission. Every output is a function of it."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from gradeline.core.points import add_points
from gradeline.core.policy import Scale, scaled

T = TypeVar("T")
Status = Literal["graded", "pending", "unreadable", "grader-error"]
GENERAL = "general_"  # starts the id of a hint that stands in where no known mistake fits


def late_penalty(autograded: float, percent: float | None) -> float:
    """Lateness costs a share of the autograded points only."""
    return round(autograded * (percent or 0) / 100, 2)


def final_total(score: float, penalty: float, adjustments: Iterable["Adjustment"]) -> float:
    """A bonus may pass full marks, but no deduction leads below zero."""
    return max(0, add_points([score, -penalty, *(a.points for a in adjustments)]))


@dataclass(frozen=True)
class Diagnosis:
    id: str
    hint: str


@dataclass(frozen=True)
class CaseResult:
    """One test, or one case of a parametrised test."""

    title: str
    hidden: bool
    max_points: float
    passed: bool
    feedback: str = ""
    mistake: Diagnosis | None = None
    built_on: tuple[str, ...] = ()  # exercises for which our version stood in
    given_back: float = 0  # points that a test took for a mistake made elsewhere
    symptom: str = ""  # what went wrong, without any values; alike for failures of one cause
    test: str = ""  # the title that the cases of one test share
    is_sealed: bool = False  # hidden until grades are published, even where hidden tests are shown
    is_excused: bool = False  # it failed, and a hidden entry gives its points back

    @property
    def points(self) -> float:
        return self.given_back or (self.max_points if self.passed else 0)


@dataclass(frozen=True)
class Mark:
    """Staff's points for a written answer, or their override of any exercise."""

    points: float
    comment: str = ""


@dataclass(frozen=True)
class Adjustment:
    """Staff's bonus or, below zero, their deduction from the whole grade."""

    points: float
    reason: str

    @property
    def title(self) -> str:
        return "Deduction" if self.points < 0 else "Bonus"


@dataclass(frozen=True)
class ExerciseResult:
    id: str
    title: str
    max_points: float
    cases: tuple[CaseResult, ...] = ()
    answer: str | None = None  # None unless staff mark the exercise; "" when not started
    digest: str = ""  # changes when the student's answer does
    mark: Mark | None = None
    is_absent: bool = False  # the submission never defines it
    code: str = ""  # the student's own code for it, to show and never to run
    figures: tuple[str, ...] = ()  # PNG files in base64, for staff to mark

    @property
    def points(self) -> float | None:
        """None while a written answer waits for staff."""
        if self.mark:
            return self.mark.points
        return None if self.answer else add_points(case.points for case in self.cases)

    @property
    def is_made_good(self) -> bool:
        """Whether every point lost was another exercise's fault, and has been given back."""
        earned = add_points(case.points for case in self.cases)
        return earned == self.max_points and any(case.given_back for case in self.cases)

    @property
    def mistakes(self) -> tuple[Diagnosis, ...]:
        if self.is_made_good:
            return ()
        charged = (case for case in self.cases if not case.is_excused)
        return tuple(dict.fromkeys(case.mistake for case in charged if case.mistake))


@dataclass(frozen=True)
class LeaderboardEntry:
    name: str
    value: float
    order: Literal["asc", "desc"] = "desc"


@dataclass(frozen=True)
class Result:
    exercises: tuple[ExerciseResult, ...] = ()  # empty when there is a failure
    failure: Literal["unreadable", "grader-error"] | None = None
    reason: str = ""  # of the failure; safe to show to the student
    file: str = ""  # the file that was graded
    notes: tuple[str, ...] = ()  # for the student, settled before any hidden test ran
    staff_notes: tuple[str, ...] = ()  # never shown to the student
    leaderboard: tuple[LeaderboardEntry, ...] = ()
    late_percent: float | None = 0  # None when the work is late by an unknown time
    adjustments: tuple[Adjustment, ...] = ()
    scale: Scale | None = None  # like lateness, it is applied after the result is stored
    tried_follow_through: bool = False  # whether or not it gave points back

    @property
    def status(self) -> Status:
        waits = self.late_percent is None or any(e.points is None for e in self.exercises)
        return self.failure or ("pending" if waits else "graded")

    @property
    def score(self) -> float:
        """The points so far, before any penalty."""
        by_staff = (e.points or 0 for e in self.exercises if e.answer is not None)
        return add_points([self._autograded, *by_staff])

    @property
    def _autograded(self) -> float:
        return scaled((e.points or 0 for e in self.exercises if e.answer is None), self.scale)

    @property
    def penalty(self) -> float:
        return late_penalty(self._autograded, self.late_percent)

    @property
    def total(self) -> float | None:
        return None if self.failure else final_total(self.score, self.penalty, self.adjustments)


def grader_error(cause: str) -> Result:
    reason = "The grader failed, through no fault of yours. Staff need to grade this submission."
    return Result(failure="grader-error", reason=reason, staff_notes=(cause,))


def result_from_dict(stored: dict[str, Any]) -> Result:
    """The inverse of `dataclasses.asdict`, also after a round trip through JSON."""

    def build(kind: type[T], fields: dict[str, Any], **parts: Any) -> T:
        return kind(**{**fields, **parts})

    def case(fields: dict[str, Any]) -> CaseResult:
        mistake = fields["mistake"] and Diagnosis(**fields["mistake"])
        return build(CaseResult, fields, mistake=mistake, built_on=tuple(fields["built_on"]))

    def exercise(fields: dict[str, Any]) -> ExerciseResult:
        mark = fields["mark"] and Mark(**fields["mark"])
        cases, figures = tuple(map(case, fields["cases"])), tuple(fields.get("figures", ()))
        return build(ExerciseResult, fields, cases=cases, mark=mark, figures=figures)

    return build(
        Result,
        stored,
        exercises=tuple(map(exercise, stored["exercises"])),
        notes=tuple(stored["notes"]),
        staff_notes=tuple(stored["staff_notes"]),
        leaderboard=tuple(LeaderboardEntry(**entry) for entry in stored["leaderboard"]),
        adjustments=tuple(Adjustment(**entry) for entry in stored.get("adjustments", ())),
    )
