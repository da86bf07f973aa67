"""What a layout makes of one entry."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from gradeline.core.errors import Unreadable
from gradeline.gradebook.intake.entries import Entry
from gradeline.gradebook.intake.students import Student, Submission


@dataclass(frozen=True)
class Placed:
    entry: Entry
    submission: Submission | None  # None: the LMS's own file
    own_name: str = ""  # the end of the entry's name, which the student chose
    attempt: str = ""  # the same for files that were handed in together


Layout = Callable[[list[Entry], str], Iterator[Placed]]  # also takes the templates' stem


def handed_in(student: Student, name: str, entry: Entry) -> Submission:
    return Submission(student.id, (student,), ((name, entry),))


def text_of(entry: Entry) -> str:
    try:
        return entry.read().decode("utf-8-sig", errors="replace")
    except (Unreadable, OSError):
        return ""
