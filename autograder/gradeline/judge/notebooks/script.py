"""What is to happen to one notebook: its cells and the checks between them, in order."""

from dataclasses import dataclass, field

from gradeline.core.peer_tests import PeerQuestion
from gradeline.protocol.notebook_requests import OpenNotebook, RunCell


@dataclass(frozen=True)
class StaffAnswer:
    text: str  # "" when it is not started
    figures: tuple[str, ...] = ()


@dataclass(frozen=True)
class Script:
    file: str
    opening: OpenNotebook
    steps: tuple[RunCell | PeerQuestion, ...]  # one that no step checks is checked at the end
    questions: tuple[PeerQuestion, ...]
    cells_may_check: bool = False


@dataclass
class Plan:
    """One submission, as read from its text alone."""

    scripts: list[Script] = field(default_factory=list)
    code: dict[str, str] = field(default_factory=dict)  # by question
    answers: dict[str, StaffAnswer] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # for the student and for staff
    staff_notes: list[str] = field(default_factory=list)
