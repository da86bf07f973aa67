"""What the command's process and a judge say to each other. Both are trusted, and use pickle."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from gradeline.core.archive import Files
from gradeline.core.spec import GRADED_STAGES, Example, Spec, Stage

if TYPE_CHECKING:  # slow to import, and only for other graders' assignments
    from gradeline.core.peer_tests import PeerTests

ExampleFile = Literal["mistakes", "variants"]


@dataclass(frozen=True)
class JudgeSetup:
    """The first message. The reply is `JudgeReady`, or an error for the instructor."""

    folder: Path
    spec: Spec
    seed: str
    peer_tests: "PeerTests | None" = None  # in place of pytest suites and a solution


@dataclass(frozen=True)
class JudgeReady:
    examples: dict[ExampleFile, list[Example]]


@dataclass(frozen=True)
class GradeJob:
    """The reply is a `Result`."""

    files: Files
    stages: tuple[Stage, ...] = GRADED_STAGES
    main: str | None = None  # the file that holds the answers, if it is known
    only: str | None = None  # one exercise to grade
    with_dependants: bool = False  # and those that call it
    with_prerequisites: bool = False  # and those that it calls
    seconds: float = math.inf  # on the clock; after that the tests that are left fail
    lists_skipped: bool = True
    is_hurried: bool = False  # a wrong value is tried in the whole file only for a plain reason
    is_shown_at_once: bool = False  # the student sees the public part, and can hand in again


@dataclass(frozen=True)
class RehearseJob:
    """Grades one of the author's examples without a worker. The reply is a `Result`."""

    file: ExampleFile
    example: Example
