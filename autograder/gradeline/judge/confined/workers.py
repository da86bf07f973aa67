"""The judge's hold on its workers: starting them, charging their time, ending them."""

import contextlib
import os
import pickle
import signal
import socket
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path

from gradeline.core.scratch import remove_tree
from gradeline.core.spec import Limits
from gradeline.judge.confined.usage import Usage
from gradeline.judge.link import ProcessLink, Stopped
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import NUMBER, Site

_PATROL_SECONDS = 0.1


class Workers:
    def __init__(self, lane: socket.socket, site: Site, limits: Limits) -> None:
        self.lane = lane
        self.site = site
        self.limits = limits
        self.alive: list[Worker] = []
        self.lock = threading.Lock()
        threading.Thread(target=self._patrol, daemon=True).start()

    def _patrol(self) -> None:
        """On a clock of its own: a worker's threads run between calls, and calls can be short."""
        while True:
            time.sleep(_PATROL_SECONDS)
            with self.lock:
                for worker in self.alive:
                    worker.police()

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
        self.usage = Usage(process, scratch)
        self.cpu_seconds = 0.0
        self.excess = ""

    def seconds_used(self, elapsed: float) -> float:
        """CPU time, or time spent blocked. Waiting for a busy machine's CPU is free."""
        if self.excess:
            raise Stopped(self.excess)
        if not (status := self.usage.status()):
            return elapsed
        used, self.cpu_seconds = status.cpu_seconds - self.cpu_seconds, status.cpu_seconds
        if not used and status.state != b"R" and not self.usage.has_running_thread():
            return elapsed
        return min(used, elapsed * status.threads)

    def police(self) -> None:
        self.excess = self.excess or self.usage.excess()
        if self.excess:
            os.kill(self.process, signal.SIGKILL)

    def end(self) -> int:
        with self.workers.lock:  # once it is reaped, its id may be another process's
            self.workers.alive.remove(self)
        self.workers.lane.sendall(NUMBER.pack(self.process))
        status = self.workers.lane_reply()
        remove_tree(self.usage.scratch)
        return os.waitstatus_to_exitcode(status)
