"""Which guards confine a worker. Importing this needs nothing particular to Linux."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

NUMBER = struct.Struct("q")  # from a judge to its spawner: 0 to fork, or a worker's id to end it

CONFINED = b"confined"  # a new worker's first message. Any other says why it is not.

# What a confined process is for. The last two go together, for otter's and nbgrader's tests.
Role = Literal["answers", "notebook", "tester"]


@dataclass(frozen=True)
class Guards:
    landlock: bool = True  # reads only libraries; writes only its scratch folder
    seccomp: bool = True  # no sockets, processes or signals
    user: bool = False  # a uid of its own, which needs root

    def __bool__(self) -> bool:
        return self.landlock or self.seccomp or self.user

    @property
    def are_complete(self) -> bool:
        """Whether these should pass the probe."""
        return self.seccomp and (self.landlock or self.user)


NO_GUARDS = Guards(landlock=False, seccomp=False)


@dataclass(frozen=True)
class Site:
    """All that the warm server is told. None of it is secret."""

    folder: Path  # holds data/, supplied/ and scratch/, and is removed when the server ends
    guards: Guards
    protected: tuple[Path, ...]  # never readable, even inside a library's folder
    preload: tuple[str, ...] = ()
    runs_notebooks: bool = False

    @property
    def data(self) -> Path:
        return self.folder / "data"

    @property
    def supplied(self) -> Path:
        return self.folder / "supplied"

    @property
    def scratch(self) -> Path:
        return self.folder / "scratch"


@dataclass(frozen=True)
class WorkerSetup:
    """From the judge to a new worker, which confines itself and then says so."""

    scratch: Path
    memory_mb: int
    role: Role = "answers"


class GuardsUnavailable(Exception):
    """A required guard does not hold here. The message says which."""
