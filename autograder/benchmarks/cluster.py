"""What a Dask scheduler with one worker adds to a run and to each student."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from measure import Cost, Invalid, service, typical
from session import Session, table

_SMALL = 2
_DASK = [sys.executable, "-m", "dask"]
_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@contextmanager
def _scheduler(folder: Path) -> Iterator[str]:
    """Its address."""
    scheduler = [*_DASK, "scheduler", "--port", "0", *_LOOPBACK]
    with service(scheduler, cwd=folder, ready="Scheduler at") as line:
        address = line.split()[-1]
        worker = [*_DASK, "worker", address, "--nthreads", "1", "--no-nanny", *_LOOPBACK]
        with service([*worker, "--local-directory", folder], cwd=folder, ready="Registered to"):
            yield address


def cluster(session: Session) -> None:
    """Through a Dask scheduler with one worker, and without it, all on one core"""
    size = max(session.size // 5, 2 * _SMALL)
    groups = session.notebooks(_SMALL), session.notebooks(size)
    here: list[list[Cost]] = []  # for each round, of each class
    there: list[list[Cost]] = []
    for _ in range(session.rounds):
        here.append([group.grade().cost for group in groups])
        grades = [group.grades for group in groups]
        with _scheduler(session.scratch()) as address:
            there.append([group.grade("--scheduler", address).cost for group in groups])
        if grades != [group.grades for group in groups]:
            raise Invalid("The cluster gave other grades.")

    def parts(rounds: list[list[Cost]]) -> tuple[Cost, Cost]:
        small, large = map(typical, zip(*rounds, strict=True))
        student = (large - small) / (size - _SMALL)
        return small - student * _SMALL, student

    sides = {"Here": parts(here), "With `--scheduler`": parts(there)}
    sides["Added"] = tuple(b - a for a, b in zip(*sides.values(), strict=True))
    table(
        ["Graded", "Seconds a run", "CPU seconds", "ms a student", "CPU ms"],
        [
            [side, f"{run.wall:.2f}", f"{run.cpu:.2f}", round(one.wall * 1e3), round(one.cpu * 1e3)]
            for side, (run, one) in sides.items()
        ],
        f"From a line through classes of {_SMALL} and {size}. The grades are equal. "
        "The scheduler and the worker count, but not their start.",
    )
