"""What students may know of an assignment: its exercises, limits and template."""

import re
from dataclasses import dataclass
from typing import Literal, get_args

from gradeline.core.points import add_points

# Tests read a "plot", and staff mark a "picture". To authors, both are plots.
Kind = Literal["function", "class", "value", "choice", "plot", "picture", "written"]
Stage = Literal["public", "leaderboard", "hidden"]  # each has the file test_<stage>.py

STAGES: tuple[Stage, ...] = get_args(Stage)  # in the order in which they run
GRADED_STAGES: tuple[Stage, ...] = ("public", "hidden")

_PLOT_LABEL = re.compile(r"\s*#+\s*plot\s*:(.*)", re.IGNORECASE)


@dataclass(frozen=True)
class Exercise:
    id: str
    title: str
    points: float
    kind: Kind = "function"
    forbid: tuple[str, ...] = ()  # modules that the answer may not call
    names: tuple[str, ...] = ()  # what the student defines: by default the id, for a plot nothing
    options: tuple[str, ...] = ()  # of a choice
    tolerance: float | None = None  # relative, where variables are compared with the solution's

    def __post_init__(self) -> None:
        if not (self.names or self.is_plot):
            object.__setattr__(self, "names", (self.id,))

    @property
    def is_callable(self) -> bool:
        """Tests call such an answer. Any other is what running the file leaves behind."""
        return self.kind in ("function", "class")

    @property
    def is_plot(self) -> bool:
        return self.kind in ("plot", "picture")

    @property
    def by_staff(self) -> bool:
        return self.kind in ("written", "picture")


def plot_labels(line: str) -> list[str]:
    """The ids in a comment such as `# Plot: rainfall`, below which that answer is drawn."""
    label = _PLOT_LABEL.match(line)
    return re.findall(r"\w+", label[1]) if label else []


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
class Module:
    """A supplied Python file, as it is handed out."""

    path: str
    text: str
    has_todo: bool = False  # then students hand it in
    names: tuple[str, ...] = ()  # the exercises' names that it defines

    @property
    def name(self) -> str:
        return self.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


@dataclass(frozen=True)
class Spec:
    name: str
    title: str
    exercises: tuple[Exercise, ...]
    template: str  # the script as it is handed out
    limits: Limits = Limits()
    modules: tuple[Module, ...] = ()
    files: tuple[str, ...] = ()  # the paths of the other supplied files

    @property
    def code(self) -> str:
        """All the Python that is handed out."""
        return "\n".join([self.template, *(module.text for module in self.modules)])

    @property
    def imports(self) -> str:
        """Python that fetches the answers which live in modules of their own."""
        return "".join(f"from {m.name} import {name}\n" for m in self.modules for name in m.names)

    notebooks: tuple[str, ...] = ()  # of nbgrader's, without their extension

    @property
    def stem(self) -> str:
        """The templates' file name, without its extension."""
        return self.name.replace("-", "_")

    @property
    def points(self) -> float:
        return add_points(exercise.points for exercise in self.exercises)
