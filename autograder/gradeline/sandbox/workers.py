"""The judge's hold on its workers: starting them, charging their time, ending them."""

import contextlib
import os
import pickle
import signal
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path

from gradeline.channel import Channel
from gradeline.link import ProcessLink, Stopped
from gradeline.sandbox.guards import Site
from gradeline.sandbox.scratch import MAX_SCRATCH_BYTES, is_overfull, remove_tree
from gradeline.sandbox.server import NUMBER
from gradeline.spec import Limits

MAX_THREADS = 256
MAX_WRITTEN_BYTES = 4 * MAX_SCRATCH_BYTES  # in all, since a deleted file can be kept open


class Workers:
    def __init__(self, lane: socket.socket, site: Site, limits: Limits) -> None:
        self.lane = lane
        self.site = site
        self.limits = limits
        self.alive: list[Worker] = []

    def start(self, life: Callable[[Channel], None]) -> "Worker":
        scratch = Path(tempfile.mkdtemp(dir=self.site.scratch))
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.lane, [NUMBER.pack(0)], [theirs.fileno()])
        process = self.lane_reply()
        # In a full container, the kernel should end a worker and not the judge.
        with contextlib.suppress(OSError), open(f"/proc/{process}/oom_score_adj", "w") as file:
            file.write("1000")
        greeting = Channel(ours)
        greeting.send(pickle.dumps((scratch, self.limits.memory_mb, life)))
        greeting.receive()  # no student code has run, so a failure here is ours
        self.alive.append(Worker(self, ours, process, scratch))
        return self.alive[-1]

    def lane_reply(self) -> int:
        number: int = NUMBER.unpack(self.lane.recv(NUMBER.size))[0]
        return number


class Worker(ProcessLink):
    def __init__(
        self, workers: Workers, stream: socket.socket, process: int, scratch: Path
    ) -> None:
        super().__init__(stream, workers.limits)
        self.workers = workers
        self.process = process
        self.scratch = scratch
        self.cpu_seconds = 0.0
        self.excess = ""

    def seconds_used(self, elapsed: float) -> float:
        """CPU time, or time spent blocked. Waiting for a busy machine's CPU is free."""
        for worker in self.workers.alive:  # an idle worker's threads can still write
            worker.police()
        if self.excess:
            raise Stopped(self.excess)
        if not (status := self._status()):
            return elapsed
        before, ticks = self.cpu_seconds, int(status[11]) + int(status[12])
        self.cpu_seconds = ticks / os.sysconf("SC_CLK_TCK")
        used = self.cpu_seconds - before
        if not used and status[0] != b"R" and not self._has_running_thread():
            return elapsed
        return min(used, elapsed * int(status[17]))

    def police(self) -> None:
        status = self._status()
        if status and int(status[17]) > MAX_THREADS:
            self.excess = f"started more than {MAX_THREADS} threads"
        elif is_overfull(self.scratch) or self._bytes_written() > MAX_WRITTEN_BYTES:
            self.excess = f"wrote too many files, or more than {MAX_SCRATCH_BYTES >> 20} MB"
        if self.excess:
            os.kill(self.process, signal.SIGKILL)

    def _status(self, thread: str = "") -> list[bytes]:
        """The fields of /proc/PID/stat from the state on. Empty where there is no /proc."""
        try:
            return (
                Path(f"/proc/{self.process}/{thread}/stat").read_bytes().rpartition(b")")[2].split()
            )
        except OSError:
            return []

    def _has_running_thread(self) -> bool:
        threads = os.listdir(f"/proc/{self.process}/task")
        return any(self._status(f"task/{thread}")[:1] == [b"R"] for thread in threads)

    def _bytes_written(self) -> int:
        try:
            words = Path(f"/proc/{self.process}/io").read_bytes().split()
        except OSError:
            return 0
        return max(int(words[words.index(key) + 1]) for key in (b"wchar:", b"write_bytes:"))

    def end(self) -> int:
        self.workers.alive.remove(self)
        self.workers.lane.sendall(NUMBER.pack(self.process))
        status = self.workers.lane_reply()
        remove_tree(self.scratch)
        return os.waitstatus_to_exitcode(status)
