"""What students may know of an assignment: its exercises, limits and template."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal["function", "class", "value", "written"]


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    points: float
    kind: Kind = "function"
    forbid: tuple[str, ...] = ()  # modules that the answer may not call


@dataclass(frozen=True)
class Limits:
    seconds: float = 5  # of CPU, for one call or one top-level statement
    memory_mb: int = 400  # on top of the libraries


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
        return round(sum(exercise.points for exercise in self.exercises), 2)
