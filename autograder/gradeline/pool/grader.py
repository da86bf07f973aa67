"""Grades many submissions at once, each in a judge process of its own lane."""

import os
import pickle
import queue
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Any, Protocol, TypeVar

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable, UserError
from gradeline.core.results import Result, grader_error
from gradeline.core.wording import printable
from gradeline.course.assignment import Assignment, kit
from gradeline.pool.warm_server import Server
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import NO_GUARDS, Guards, GuardsUnavailable

K = TypeVar("K")

_WAYS_OUT = (
    "Grade on Linux 5.13 or later with libseccomp (on Windows, inside WSL2) or on Gradescope, "
    "or pass --trust to run this code with all of your own rights."
)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Grader:
    """A context manager. Leaving it ends every process that it started.

    With `trust`, it grades without guards where they cannot hold. `protected` are files and
    folders that student code must not be able to open; the course is always among them.
    """

    def __init__(
        self,
        assignment: Assignment,
        *,
        jobs: int,
        trust: bool = False,
        protected: Sequence[Path] = (),
        guards: Guards | None = None,
    ) -> None:
        self.assignment = assignment
        self.jobs = jobs
        self.trust = trust
        self.guards = Guards() if guards is None else guards
        self.protected = [*protected, assignment.folder, assignment.course / "course.toml"]
        if self.guards.landlock:
            self.protected.append(kit() / "solutions")
        self.examples: dict[str, list[dict[str, Any]]] = {}  # of mistakes.py and variants.py
        self._idle: queue.SimpleQueue[Channel | None] = queue.SimpleQueue()
        self._channels: list[Channel] = []
        self._server: Server | None = None

    def __enter__(self) -> "Grader":
        try:
            self._start()
        except GuardsUnavailable as error:
            if not (self.trust and self.guards):
                ways_out = f" {_WAYS_OUT}" if self.guards else ""
                raise UserError(
                    f"Student code cannot be confined here: {error}.{ways_out}"
                ) from error
            self.guards = NO_GUARDS
            return self.__enter__()
        return self

    def _start(self) -> None:
        assignment = self.assignment
        self._server = Server(self.guards, assignment.data, self.protected, assignment.preload)
        try:
            self._server.wait_until_warm()
            self.reseed(assignment.seed)
        except BaseException as error:
            self.__exit__()
            if isinstance(error, ImportError):
                path = assignment.folder / "assignment.toml"
                raise UserError(f"{path}: {error}. Install it, or change preload.") from error
            if isinstance(error, EOFError | ConnectionError):
                raise UserError("The grader could not start. The cause is above.") from error
            raise

    def reseed(self, seed: str) -> None:
        """Replaces the judges with new ones for this seed. Nothing may be in progress."""
        self._close_lanes()
        self._seed = seed
        for lane in [self._open_lane() for _ in range(self.jobs)]:
            self._idle.put(self._ready(lane))

    def _open_lane(self) -> Channel:
        assert self._server
        lane = self._server.start_judge("gradeline.judge.confined.main:run")
        self._channels.append(lane)
        folder, spec = self.assignment.folder, self.assignment.spec
        lane.send(pickle.dumps((folder, spec, self._seed, self.guards.are_complete)))
        return lane

    def _ready(self, lane: Channel) -> Channel:
        reply = pickle.loads(lane.receive())
        if isinstance(reply, Exception):
            raise reply
        self.examples = reply
        return lane

    def grade(self, files: Files, **options: Any) -> Result:
        """Blocks until a lane is free. `options` are those of `Judge.grade`."""
        return self._ask(pickle.dumps((files, options)))

    def rehearse(self, file: str, example: dict[str, Any]) -> Result:
        """Grades one of `examples[file]` inside a judge, for its own exercise only."""
        return self._ask(pickle.dumps((file, example)))

    def _ask(self, request: bytes) -> Result:
        lane = self._idle.get()
        try:
            for _ in range(2):  # a judge can be killed from outside
                try:
                    lane = lane or self._ready(self._open_lane())
                    lane.send(request)
                    result: Result = pickle.loads(lane.receive())
                    return result
                except (EOFError, OSError):
                    lane = None
            return grader_error("The judge process ended unexpectedly, twice.")
        finally:
            self._idle.put(lane)

    def _close_lanes(self) -> None:
        self._idle = queue.SimpleQueue()
        while self._channels:
            self._channels.pop().stream.close()

    def __exit__(self, *_: object) -> None:
        assert self._server
        self._server.close()
        for lane in self._channels:
            lane.stream.close()


class Grades(Protocol):
    jobs: int

    def grade(self, files: Files) -> Result: ...


def grade_all(
    grader: Grades, work: Iterable[tuple[K, Callable[[], Files]]]
) -> Iterator[tuple[K, Result]]:
    """In order of completion. Only the submissions in progress are held in memory."""

    def grade(key: K, read: Callable[[], Files]) -> tuple[K, Result]:
        try:
            files = read()
        except Unreadable as problem:
            return key, Result(failure="unreadable", reason=printable(str(problem)))
        return key, grader.grade(files)

    pool = ThreadPoolExecutor(grader.jobs + 1)  # one more, which reads ahead
    try:
        for done in as_completed([pool.submit(grade, *job) for job in work]):
            yield done.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
