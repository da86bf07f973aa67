"""Charges a process for computing and for being blocked, but not for waiting on a busy machine."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class ProcessStatus:
    state: bytes
    cpu_seconds: float
    threads: int


def read_proc(name: str) -> bytes:
    """Empty where the process has gone, or there is no /proc."""
    try:
        return Path("/proc", name).read_bytes() if sys.platform == "linux" else b""
    except OSError:
        return b""


def process_status(process: int | str) -> ProcessStatus | None:
    fields = read_proc(f"{process}/stat").rpartition(b")")[2].split()
    if not fields:
        return None
    ticks = int(fields[11]) + int(fields[12])
    return ProcessStatus(fields[0], ticks / os.sysconf("SC_CLK_TCK"), int(fields[17]))


class ProcessClock:
    def __init__(self, process: int) -> None:
        self._process = process
        self._cpu_seconds = 0.0
        self._queued = {"thread-self": _seconds_queued("thread-self")}

    def charge_for(self, elapsed: float) -> float:
        """For the last `elapsed` seconds in which this thread waited for the process."""
        if not (status := process_status(self._process)):
            return elapsed
        used = min(status.cpu_seconds - self._cpu_seconds, elapsed * status.threads)
        self._cpu_seconds = status.cpu_seconds
        threads = [f"{self._process}/task/{n}" for n in os.listdir(f"/proc/{self._process}/task")]
        before = self._queued
        self._queued = {thread: _seconds_queued(thread) for thread in ("thread-self", *threads)}
        # A wait that has not ended yet is not in the kernel's counts.
        if any((found := process_status(thread)) and found.state == b"R" for thread in threads):
            return used
        queued = sum(now - before.get(thread, 0) for thread, now in self._queued.items())
        return max(used, elapsed - max(queued, 0))


def _seconds_queued(thread: str) -> float:
    fields = read_proc(f"{thread}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0
