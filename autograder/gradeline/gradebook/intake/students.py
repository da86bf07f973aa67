"""Who handed in what."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from gradeline.core.archive import Files, gather
from gradeline.gradebook.intake.entries import Entry, members_of

# One system's 4101 is not another's, so an id is compared only with ids of its kind.
# "any" is a name from a file or a roster, which could be of any kind.
IdKind = Literal["canvas", "moodle", "brightspace", "sid", "username", "email", "any"]
Lms = Literal["canvas", "moodle", "blackboard", "brightspace", "gradescope", ""]

UNPLACED = "Files that belong to no student"


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    ids: dict[IdKind, str] = field(default_factory=dict)

    @property
    def label(self) -> str:
        return f"{self.id} ({self.name})" if self.name and self.name != self.id else self.id


@dataclass(frozen=True)
class Submission:
    source: str  # what the download calls it, whatever a roster says
    students: tuple[Student, ...]
    parts: tuple[tuple[str, Entry], ...]  # each with the name that the student gave it
    submitted: datetime | None = None
    flagged_late: bool | None = None  # None where the download has no such flag
    notes: tuple[str, ...] = ()  # for staff
    lms: Lms = ""
    download_names: tuple[str, ...] = ()  # its entries, as the download spells them
    sharing: tuple[str, ...] = ()  # the students who have it only through a member of their group
    earlier: tuple["Submission", ...] = ()  # their other attempts with answers, oldest first

    def read(self) -> Files:
        return gather(members_of(self.parts))


@dataclass(frozen=True)
class Notice:
    """One thing that needs the instructor's attention."""

    topic: str
    subject: str
    detail: str = ""
