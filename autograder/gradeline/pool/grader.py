"""Grades many submissions at once, each in one of a pool of judge processes."""

import contextlib
import os
import pickle
import queue
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path
from typing import Protocol, TypeVar

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable, UserError
from gradeline.core.results import Result, grader_error
from gradeline.core.spec import GRADED_STAGES, Example, Stage
from gradeline.core.wording import printable
from gradeline.course.assignment import Assignment, kit
from gradeline.pool.absent_libraries import noting_absent_libraries
from gradeline.pool.plain_server import PlainServer
from gradeline.pool.site import furnished_site
from gradeline.pool.warm_server import WarmServer
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import NO_GUARDS, Guards, GuardsUnavailable
from gradeline.protocol.jobs import ExampleFile, GradeJob, JudgeReady, JudgeSetup, RehearseJob

K = TypeVar("K")

HAS_WARM_SERVER = sys.platform == "linux"  # on macOS, a fork of the libraries can crash

_NEEDS_LINUX = "the guards need Linux"
_WAYS_OUT = "Grade in Docker or Podman, with `gradeline grade --container`, or on another machine."
_OVERRUN = (
    "The tests themselves took too long on this submission. Look for a test that loops or is slow "
    "on an odd result, or raise limits.total_seconds in the assignment's settings."
)


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def missing_guard() -> str:
    """Why this machine cannot confine student code. Empty if it seems able to."""
    if not HAS_WARM_SERVER:
        return _NEEDS_LINUX
    from gradeline.server.confine import require_support

    try:
        require_support(Guards())
    except GuardsUnavailable as error:
        return str(error)
    return ""


class Grader:
    """A context manager. Leaving it ends every process that it started.

    With `trust`, it grades without guards where they cannot hold. `protected` are files and
    folders that student code must not be able to open; the course is always among them.
    `meanwhile` is the caller's own work, for the time in which the server loads its libraries.
    """

    def __init__(
        self,
        assignment: Assignment,
        *,
        jobs: int,
        trust: bool = False,
        protected: Sequence[Path] = (),
        guards: Guards | None = None,
        meanwhile: Callable[[], object] = lambda: None,
    ) -> None:
        self.assignment = assignment
        self.jobs = jobs
        self.trust = trust
        self.meanwhile = meanwhile
        self.guards = Guards() if guards is None else guards
        self.protected = [*protected, *assignment.private_paths]
        if self.guards.landlock:
            self.protected.append(kit() / "solutions")
        self.examples: dict[ExampleFile, list[Example]] = {}
        self._idle: queue.SimpleQueue[Channel | None] = queue.SimpleQueue()
        self._channels: list[Channel] = []
        self._server: WarmServer | PlainServer | None = None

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
        if self.guards and not HAS_WARM_SERVER:
            raise GuardsUnavailable(_NEEDS_LINUX)
        site = furnished_site(assignment, self.guards, self.protected)
        self._server = WarmServer(site) if HAS_WARM_SERVER else PlainServer(site)
        try:
            self.meanwhile()
            self._wait_for_server(self._server)
            self.reseed(assignment.seed)
        except BaseException as error:
            self.__exit__()
            if isinstance(error, EOFError | ConnectionError):
                raise UserError("The grader could not start. The cause is above.") from error
            raise

    def _wait_for_server(self, server: WarmServer | PlainServer) -> None:
        try:
            server.wait_until_warm()
        except UserError as error:
            path = self.assignment.settings_path
            raise UserError(f"{path}: {error}. Install it, or change preload.") from error

    def reseed(self, seed: str) -> None:
        """Replaces the judges with new ones for this seed. Nothing may be in progress."""
        self._close_judges()
        self._seed = seed
        for judge in [self._start_judge() for _ in range(self.jobs)]:
            self._idle.put(self._ready(judge))

    def _start_judge(self) -> Channel:
        assert self._server
        judge = self._server.start_judge()
        self._channels.append(judge)
        one = self.assignment
        judge.send(pickle.dumps(JudgeSetup(one.folder, one.spec, self._seed, one.peer_tests)))
        return judge

    def _ready(self, judge: Channel) -> Channel:
        reply: JudgeReady | Exception = pickle.loads(judge.receive())
        if isinstance(reply, Exception):
            raise reply
        self.examples = reply.examples
        return judge

    def grade(
        self, files: Files, *, stages: Sequence[Stage] = GRADED_STAGES, only: str | None = None
    ) -> Result:
        return self.run(GradeJob(files, tuple(stages), only=only))

    def run(self, job: GradeJob | RehearseJob) -> Result:
        """Blocks until a judge is free."""
        request, judge = pickle.dumps(job), self._idle.get()
        seconds = self.assignment.spec.limits.submission_seconds
        started = time.monotonic()
        try:
            for _ in range(2):  # a judge can be killed from outside
                try:
                    judge = judge or self._ready(self._start_judge())
                    judge.send(request)
                    result: Result = pickle.loads(judge.receive())
                    return noting_absent_libraries(result)
                except (EOFError, OSError):
                    judge = None
                if time.monotonic() - started > seconds:
                    return grader_error(_OVERRUN)
            return grader_error("The judge process ended unexpectedly, twice.")
        finally:
            self._idle.put(judge)

    def _close_judges(self) -> None:
        self._idle = queue.SimpleQueue()
        while self._channels:
            self._channels.pop().stream.close()

    def __exit__(self, *_: object) -> None:
        assert self._server
        self._server.close()
        for judge in self._channels:
            judge.stream.close()


class Grades(Protocol):
    jobs: int

    def grade(self, files: Files) -> Result: ...


def readable(work: Iterable[tuple[K, Callable[[], Files]]]) -> Iterator[Files]:
    for _, read in work:
        with contextlib.suppress(Unreadable):
            yield read()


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
