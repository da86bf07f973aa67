"""Runs a command on chosen cores, and counts every process that it starts. Linux only."""

import os
import resource
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

import psutil

from gradeline.server.syscalls import prctl

CORES = sorted(os.sched_getaffinity(0))
# Goes before every command of otter's.
ALONE = ["env", f"PYTHONPATH={Path(__file__).resolve().with_name('hidden_from_otter')}"]
_PR_SET_CHILD_SUBREAPER = 36
_SECONDS_BETWEEN_SAMPLES = 0.25
_services: list[psutil.Popen] = []


class Invalid(Exception):
    """A tool did not do the work, so its time means nothing."""


@dataclass(frozen=True)
class Cost:
    wall: float
    cpu: float

    def __sub__(self, other: "Cost") -> "Cost":
        return Cost(self.wall - other.wall, self.cpu - other.cpu)

    def __mul__(self, count: float) -> "Cost":
        return Cost(self.wall * count, self.cpu * count)

    def __truediv__(self, count: float) -> "Cost":
        return Cost(self.wall / count, self.cpu / count)


@dataclass
class Run:
    cost: Cost = Cost(0, 0)
    peak_mb: float = 0  # PSS, summed over the processes
    laps: list[Cost] = field(default_factory=list)
    output: str = ""


def measure(
    command: Sequence[str | Path],
    *,
    cwd: Path,
    cores: int = 1,
    memory: bool = False,
    lap: str | None = None,
) -> Run:
    """`lap` is text that the command prints whenever it has finished one piece of work."""
    # Orphans become our children, so that their CPU time is counted when we reap them.
    prctl(_PR_SET_CHILD_SUBREAPER, 1)
    _reap_orphans()  # of earlier work
    run, marks = Run(), []
    with _watching_memory(run, CORES[cores:] or CORES, memory):
        cpu, start = _children_cpu(), time.perf_counter()
        process = _start(command, cwd, cores)
        for line in process.stdout:
            run.output += line
            if lap and lap in line:
                marks.append(Cost(time.perf_counter(), sum(process.cpu_times()[:4])))
        status = os.waitpid(process.pid, 0)[1]
        wall = time.perf_counter() - start
        _reap_orphans()
    if status:
        raise Invalid(f"{' '.join(map(str, command))} failed:\n{run.output[-3000:]}")
    run.cost = Cost(wall, _children_cpu() - cpu)
    run.laps = [b - a for a, b in pairwise(marks)]
    return run


@contextmanager
def service(command: Sequence[str | Path], *, cwd: Path, ready: str) -> Iterator[str]:
    """A server on the first core, whose time counts in each run. Gives its line with `ready`."""
    with _start(command, cwd, cores=1) as process:
        _services.append(process)
        try:
            if not (line := next((line for line in process.stdout if ready in line), "")):
                raise Invalid(f"{' '.join(map(str, command))} did not start.")
            yield line
        finally:
            _services.remove(process)
            process.kill()


def _start(command: Sequence[str | Path], cwd: Path, cores: int) -> psutil.Popen:
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"  # for the kernels
    with _pinned(CORES[:cores]):
        return psutil.Popen(
            list(map(str, command)),
            cwd=cwd,
            # As on a user's machine, no tool has to compile its modules at every start.
            env=os.environ | {"PATH": path, "PYTHONDONTWRITEBYTECODE": ""},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )


def _reap_orphans() -> None:
    while orphans := set(psutil.Process().children()) - set(_services):
        for orphan in orphans:
            os.waitpid(orphan.pid, 0)


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime + sum(sum(one.cpu_times()[:4]) for one in _services)


@contextmanager
def _pinned(cores: list[int]) -> Iterator[None]:
    """Pins this thread, and so whatever it starts."""
    os.sched_setaffinity(0, cores)
    try:
        yield
    finally:
        os.sched_setaffinity(0, CORES)


@contextmanager
def _watching_memory(run: Run, cores: list[int], wanted: bool) -> Iterator[None]:
    done = threading.Event()

    def watch() -> None:
        while wanted and not done.wait(_SECONDS_BETWEEN_SAMPLES):
            total = 0
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.NoSuchProcess):
                    total += process.memory_full_info().pss
            run.peak_mb = max(run.peak_mb, total / 1e6)

    watcher = threading.Thread(target=watch)
    with _pinned(cores):
        watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()


def typical(costs: Sequence[Cost]) -> Cost:
    """The mean, since throughput follows from it."""
    return Cost(statistics.fmean(c.wall for c in costs), statistics.fmean(c.cpu for c in costs))


def spread(values: Sequence[float]) -> str:
    digits = 1 if min(values) >= 10 else 2 if min(values) >= 1 else 3
    mean, low, high = (f"{f(values):.{digits}f}" for f in (statistics.fmean, min, max))
    return f"{mean} ({low}–{high})" if len(values) > 1 else mean
