"""What the ledger holds. A fact is only ever added: a later one may supersede it."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from gradeline.core.points import add_points
from gradeline.core.policy import LatePolicy, Scale, scaled
from gradeline.core.results import Result, Status
from gradeline.core.spec import Exercise
from gradeline.gradebook.intake.students import Lms, Notice, Student

# Marks for the whole grade stand under these in place of an exercise's id.
BONUS, DEDUCTION = "(bonus)", "(deduction)"
FORMAT_1_MARKER = "staff, before the upgrade"  # format 1 did not record who marked

# Where a mark was made: in marks.csv, in the marking page, or by following a change of the rubric.
Origin = Literal["file", "page", "rubric"]


def short_digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:10]


def written_version(answer: str) -> str:
    """Depends on the words, however they are wrapped."""
    return short_digest(*answer.split())


@dataclass(frozen=True)
class AssignmentVersion:
    """All that is needed of the assignment to derive and publish grades."""

    digest: str
    name: str
    title: str
    exercises: tuple[Exercise, ...]
    late: LatePolicy | None = None
    hidden_tests: str = "hidden"
    guides: dict[str, str] = field(default_factory=dict)
    folder: str = ""
    # Format 1 kept each student's penalty, and none of the assignment's settings.
    format_1_lateness: dict[str, float | None] | None = None
    scale: Scale | None = None
    has_template: bool = True  # otter's and nbgrader's come without

    @property
    def points(self) -> float:
        return self.score({e.id: e.points for e in self.exercises})

    def autograded(self, points: Mapping[str, float | None]) -> float:
        """`points` are by exercise."""
        return scaled([points.get(e.id) or 0 for e in self.exercises if not e.by_staff], self.scale)

    def score(self, points: Mapping[str, float | None]) -> float:
        by_staff = [points.get(e.id) or 0 for e in self.exercises if e.by_staff]
        return add_points([self.autograded(points), *by_staff])


@dataclass(frozen=True)
class Upload:
    """One submission, as it was first seen. Its files are stored under `content`."""

    number: int
    source: str
    content: str  # a digest of the files
    answer_id: str  # stands for all its answers, in marks and in marks.csv
    submitted: str | None  # by the download
    seen: str
    attempted: bool  # whether it holds more than the template
    refusal: str = ""  # why it has no files
    from_format_1: bool = False


@dataclass(frozen=True)
class Placement:
    """Whose an upload is, and what the download said of it."""

    upload: int
    students: tuple[Student, ...]
    named: tuple[Student, ...] | None = None  # by the download, if a roster said otherwise
    lms: Lms = ""
    download_names: tuple[str, ...] = ()
    flagged_late: bool | None = None
    notes: tuple[str, ...] = ()
    sharing: tuple[str, ...] = ()  # the students who have it only through a member of their group

    def given_to(self, students: tuple[Student, ...], sharing: tuple[str, ...] = ()) -> "Placement":
        named = self.named or self.students
        other = None if named == students else named
        return replace(self, students=students, named=other, sharing=sharing)


@dataclass(frozen=True)
class Delivery:
    """A download, folder or file that was given to `grade`."""

    path: str
    uploads: tuple[int, ...]
    notices: tuple[Notice, ...]
    is_single: bool = False  # one student's work, graded alone
    # Each earlier attempt that it also held, and the one of `uploads` whose students it has.
    earlier: tuple[tuple[int, int], ...] = ()

    @property
    def all_uploads(self) -> set[int]:
        return {*self.uploads, *(upload for upload, _ in self.earlier)}


@dataclass(frozen=True)
class Withdrawal:
    """Staff took back what they had given to `grade` by mistake."""

    deliveries: tuple[int, ...]  # positions among all deliveries
    uploads: tuple[int, ...]  # those that came in no other
    by: str
    at: str


@dataclass(frozen=True)
class Outline:
    """The part of an upload's latest result from which grades are derived."""

    assignment: str = ""  # the digest of its version
    engine: str = ""  # "" if the result is not to be reused
    failure: Literal["unreadable", "grader-error"] | None = None
    reason: str = ""
    tested: dict[str, float] = field(default_factory=dict)
    mistakes: list[list[str]] = field(default_factory=list)  # exercise, id and hint
    staff_notes: list[str] = field(default_factory=list)
    # These three take in the upload's earlier results, since exercises and digests change.
    answers: dict[str, str] = field(default_factory=dict)
    versions: dict[str, str] = field(default_factory=dict)  # each answer's, joined by spaces
    absent: list[str] = field(default_factory=list)  # the exercises that it never defines
    serial: int = 0  # how many results the upload has had

    def followed_by(self, result: Result, assignment: str, engine: str) -> "Outline":
        versions = dict(self.versions)
        for e in result.exercises:
            version = short_digest(e.digest) if e.answer is None else written_version(e.answer)
            known = versions.get(e.id, "").split()
            if version not in known and (e.digest or e.answer is not None):
                versions[e.id] = " ".join([*known, version])
        absent = dict.fromkeys(self.absent, True) | {e.id: e.is_absent for e in result.exercises}
        return Outline(
            assignment,
            "" if result.failure == "grader-error" else engine,
            result.failure,
            result.reason,
            {e.id: add_points(case.points for case in e.cases) for e in result.exercises},
            [[e.id, m.id, m.hint] for e in result.exercises for m in e.mistakes],
            list(result.staff_notes),
            self.answers | {e.id: e.answer for e in result.exercises if e.answer is not None},
            versions,
            [name for name in absent if absent[name]],
            self.serial + 1,
        )


@dataclass(frozen=True)
class RubricItem:
    """Points and a comment to give to many answers. A later fact with its id replaces it."""

    id: str
    exercise: str
    key: int  # its number, which stays when other items go
    points: float | None  # below zero, a deduction; None for a comment alone
    comment: str
    by: str
    at: str
    is_removed: bool = False


@dataclass(frozen=True)
class RubricUse:
    """What a mark is made of. Its comment is the items' comments, and then the remark."""

    items: tuple[str, ...]
    remark: str
    gives_points: bool  # False if the points were typed


@dataclass(frozen=True)
class StoredMark:
    """A student's points and comment for one answer, after one edit."""

    token: str  # names this mark in marks.csv, and under any later id of its student
    student: str
    exercise: str
    answer_id: str  # of the upload that the marker saw; from format 1, the answer's version
    out_of: float
    points: float | None
    comment: str
    by: str
    at: str
    replaces: str = ""  # a token
    sets_points: bool = True  # whether the edit gave points or took them back
    sets_comment: bool = True
    extra: dict[str, str] = field(default_factory=dict)  # columns that staff added
    upload: int | None = None  # the work that the marker saw
    shared: bool = False  # also counts for that upload's other owners, if they have no mark
    group_comment: str = ""  # what they read with it
    tested: float | None = None  # what the tests gave at the time
    conflict: str = ""  # in words, the edits with which this one disagrees
    rubric: RubricUse | None = None
    origin: Origin = "file"


@dataclass(frozen=True)
class MergeWarning:
    """About a copy of marks.csv that was merged."""

    topic: str
    subject: str
    detail: str
    exercise: str = ""  # with `token`, the mark that it is about, of the student `subject`
    token: str = ""


@dataclass(frozen=True)
class RosterEntry:
    student: str
    submitted: str | None = None
    covers: int | None = None  # the one upload of which that is the time
    due: str | None = None


@dataclass(frozen=True)
class RosterFile:
    label: str
    data: str  # in base 64


@dataclass(frozen=True)
class UnusedEntries:
    """The warnings about rows of the roster that fit no submission."""

    notices: tuple[Notice, ...]


@dataclass(frozen=True)
class OnTime:
    """Staff's word for uploads of which no time is known."""

    uploads: tuple[int, ...]
    by: str
    at: str


@dataclass(frozen=True)
class Choice:
    student: str
    upload: int | None  # None: the latest counts again
    newest: int  # the student's newest upload when staff chose
    by: str
    at: str


@dataclass(frozen=True)
class Rename:
    """A roster gave a student another id, or turned a group's name into its members."""

    old: str
    successors: tuple[str, ...]


@dataclass(frozen=True)
class Dismissal:
    """Staff have read this warning."""

    topic: str
    subject: str
    detail: str
    by: str
    at: str


@dataclass(frozen=True)
class GradeState:
    """A grade, with enough of its grounds to say why a later one differs."""

    status: Status
    total: float | None
    points: dict[str, float | None] = field(default_factory=dict)
    marks: dict[str, str] = field(default_factory=dict)  # tokens, by exercise
    late_percent: float | None = 0
    upload: int | None = None
    assignment: str = ""


@dataclass(frozen=True)
class GradeChange:
    student: str
    at: str
    before: str  # in words; "" for a first grade
    after: GradeState | None  # None when the student no longer has any work
    why: str = ""


Fact = (
    AssignmentVersion
    | Upload
    | Placement
    | Delivery
    | Withdrawal
    | StoredMark
    | RubricItem
    | MergeWarning
    | RosterEntry
    | RosterFile
    | UnusedEntries
    | OnTime
    | Choice
    | Rename
    | Dismissal
)
