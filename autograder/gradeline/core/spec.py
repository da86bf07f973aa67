"""What students may know of an assignment: its exercises, limits and template."""

from dataclasses import dataclass
from typing import Literal, get_args

from gradeline.core.points import add_points

Kind = Literal["function", "class", "value", "written"]
Stage = Literal["public", "leaderboard", "hidden"]  # each has the file test_<stage>.py

STAGES: tuple[Stage, ...] = get_args(Stage)  # in the order in which they run
GRADED_STAGES: tuple[Stage, ...] = ("public", "hidden")


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    points: float
    kind: Kind = "function"
    forbid: tuple[str, ...] = ()  # modules that the answer may not call


@dataclass(frozen=True)
class Limits:
    seconds: float = 5  # for one call or one top-level statement
    memory_mb: int = 400  # on top of the libraries
    total_seconds: float | None = None

    @property
    def submission_seconds(self) -> float:
        return self.total_seconds or max(120, 24 * self.seconds)


@dataclass(frozen=True)
class Example:
    """A known mistake or a valid variant, without its code."""

    exercise: str
    name: str  # of the function or class
    id: str = ""
    hint: str = ""
    error: str = ""
    has_unknown: bool = False


@dataclass(frozen=True)
class Spec:
    name: str
    title: str
    exercises: tuple[Exercise, ...]
    template: str  # the script as it is handed out
    limits: Limits = Limits()

    @property
    def stem(self) -> str:
        """The templates' file name, without its extension."""
        return self.name.replace("-", "_")

    @property
    def points(self) -> float:
        return add_points(exercise.points for exercise in self.exercises)
