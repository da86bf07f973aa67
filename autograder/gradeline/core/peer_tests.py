"""The tests of an assignment that was written for otter or nbgrader, as data."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Doctest:
    source: str


@dataclass(frozen=True)
class FunctionTest:
    """One function of an exception-based otter file."""

    source: str  # of the whole file
    name: str


@dataclass(frozen=True)
class CellTest:
    """One of nbgrader's test cells, as plain Python."""

    source: str
    hidden_lines: frozenset[int] = frozenset()
    # From the top of the instructor's notebook: each import or function that the tests have their
    # own copy of, and between them the names that other code binds.
    above: tuple[str | frozenset[str], ...] = ()
    shared_names: frozenset[str] = frozenset()  # which that code takes from outside itself

    @property
    def has_code(self) -> bool:
        return any(line.strip()[:1] not in ("", "#") for line in self.source.split("\n"))

    def without_hidden(self) -> "CellTest":
        lines = enumerate(self.source.split("\n"), start=1)
        source = "\n".join(line for n, line in lines if n not in self.hidden_lines)
        return replace(self, source=source, hidden_lines=frozenset())


Test = Doctest | FunctionTest | CellTest


@dataclass(frozen=True)
class PeerCase:
    title: str
    test: Test
    points: float
    hidden: bool
    success_message: str = ""
    failure_message: str = ""


@dataclass(frozen=True)
class PeerQuestion:
    id: str
    called: str  # the name by which a notebook asks for it: its file's, or its `grade_id`
    cases: tuple[PeerCase, ...]
    all_or_nothing: bool = False


@dataclass(frozen=True)
class ManualQuestion:
    id: str
    prompt: str = ""  # words that tell it from the others; without them, its place does


@dataclass(frozen=True)
class OtterTests:
    questions: tuple[PeerQuestion, ...]
    manual: tuple[ManualQuestion, ...] = ()
    seed: int | None = None
    seed_variable: str | None = None
    assignment_name: str | None = None


@dataclass(frozen=True)
class SourceCell:
    """A cell of nbgrader's source notebook that has a `grade_id`."""

    grade_id: str
    role: Literal["solution", "manual", "task", "test", "locked"]
    is_code: bool
    released: str  # its text as students get it
    exercise: str = ""  # where it carries points


@dataclass(frozen=True)
class SourceNotebook:
    name: str
    cells: tuple[SourceCell, ...]
    questions: tuple[PeerQuestion, ...]


@dataclass(frozen=True)
class NbgraderTests:
    notebooks: tuple[SourceNotebook, ...]


PeerTests = OtterTests | NbgraderTests
