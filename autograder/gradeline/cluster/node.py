"""What runs inside a Dask worker: one Grader for each run of `gradeline grade --scheduler`."""

import asyncio
import platform
import threading
import time
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, replace
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gradeline.core.archive import Files
from gradeline.core.engine_version import engine_version
from gradeline.core.errors import UserError
from gradeline.core.results import Result
from gradeline.peers.finding import stored_assignment
from gradeline.pool.grader import Grader


@dataclass(frozen=True)
class Course:
    """All that a machine needs in order to grade as the instructor's own would."""

    files: Files
    preload: tuple[str, ...]
    libraries: tuple[str, ...]
    versions: dict[str, str]
    trust: bool
    patience: float  # seconds without work, after which the instructor is taken to be gone


@dataclass(frozen=True)
class LacksCourse:
    """The reply of a worker that has just joined."""

    address: str


def versions(libraries: Iterable[str]) -> dict[str, str]:
    found = {"Python": platform.python_version(), "Gradeline's source": engine_version()}
    for library in libraries:
        try:
            found[library] = metadata.version(library)
        except metadata.PackageNotFoundError:
            found[library] = "absent"
    return found


def _require_same_versions(course: Course) -> None:
    differences = [
        f"{name} is {version} there and {course.versions[name]} here"
        for name, version in versions(course.libraries).items()
        if version != course.versions[name]
    ]
    if differences:
        raise UserError(f"{'; '.join(differences)}. Install the same versions on every machine.")


class _Station:
    def __init__(self, course: Course, worker: Any) -> None:
        _require_same_versions(course)
        with ExitStack() as stack:
            # Dask clears this folder's parent, also after a worker that was killed.
            root = Path(stack.enter_context(TemporaryDirectory(dir=worker.local_directory)))
            for name, content in course.files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(content)
            assignment = replace(stored_assignment(root), preload=course.preload)
            jobs, protected = worker.state.nthreads, [Path(worker.local_directory)]
            self.grader = stack.enter_context(
                Grader(assignment, jobs=jobs, trust=course.trust, protected=protected)
            )
            self.close = stack.pop_all().close
        self.in_progress = 0
        self.last_used = time.monotonic()


_stations: dict[str, _Station] = {}  # by run
_lock = threading.RLock()


def _open(run: str, course: Course, worker: Any) -> None:
    with _lock:
        if run in _stations:
            return
        try:
            _stations[run] = _Station(course, worker)
        except (UserError, OSError) as error:
            raise UserError(f"The worker at {worker.address} cannot grade: {error}") from None
    threading.Thread(target=_close_when_idle, args=(run, course.patience), daemon=True).start()


def _close(run: str) -> None:
    with _lock:
        if station := _stations.pop(run, None):
            station.close()


def _close_when_idle(run: str, patience: float) -> None:
    """The instructor's command may be killed before it can clean up."""
    while station := _stations.get(run):
        with _lock:
            if not station.in_progress and time.monotonic() - station.last_used > patience:
                _close(run)
                return
        time.sleep(1)


# `Client.run` calls these two on the worker's event loop, which must not be blocked.
async def start(run: str, course: Course, dask_worker: Any) -> None:
    await asyncio.to_thread(_open, run, course, dask_worker)


async def stop(run: str) -> None:
    await asyncio.to_thread(_close, run)


def grade(run: str, files: Files, course: Course | None) -> Result | LacksCourse:
    from distributed.worker import get_worker

    worker = get_worker()
    with _lock:
        if course:
            _open(run, course, worker)
        if not (station := _stations.get(run)):
            return LacksCourse(worker.address)
        station.in_progress += 1
    try:
        return station.grader.grade(files)
    finally:
        with _lock:
            station.in_progress -= 1
            station.last_used = time.monotonic()
