"""The judge's hold on its workers: starting them, policing them, ending them."""

import contextlib
import os
import pickle
import signal
import socket
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path

from gradeline.core.scratch import is_short_of_room, remove_tree
from gradeline.core.spec import Limits
from gradeline.judge.confined.usage import Usage
from gradeline.judge.link import ProcessLink
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import CONFINED, NUMBER, GuardsUnavailable, Role, Site, WorkerSetup

_PATROL_SECONDS = 0.1
_MOST_UNAVAILABLE = 100


class Workers(ABC):
    def __init__(self, site: Site, limits: Limits) -> None:
        self.site = site
        self.limits = limits
        # What the workers of the current submission ran into.
        self.wrote_to_full_disk = False
        self.unavailable: set[str] = set()

    @abstractmethod
    def start(self, role: Role = "answers") -> ProcessLink: ...

    def start_with_pyplot(self) -> ProcessLink:
        return self.start()

    @abstractmethod
    def reset(self) -> None:
        """Between submissions. Ends every worker."""


WorkersFor = Callable[[Limits], Workers]


class ForkedWorkers(Workers):
    def __init__(
        self, spawner: socket.socket, drawing_spawner: socket.socket, site: Site, limits: Limits
    ) -> None:
        super().__init__(site, limits)
        self._spawner = spawner
        self._drawing_spawner = drawing_spawner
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

    def start(self, role: Role = "answers") -> "Worker":
        return self._start(self._spawner, role)

    def start_with_pyplot(self) -> "Worker":
        return self._start(self._drawing_spawner, "answers")

    def _start(self, spawner: socket.socket, role: Role) -> "Worker":
        scratch = Path(tempfile.mkdtemp(dir=self.site.scratch))
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(spawner, [NUMBER.pack(0)], [theirs.fileno()])
        process = _reply_of(spawner)
        # In a full container, the kernel should end a worker and not the judge.
        with contextlib.suppress(OSError), open(f"/proc/{process}/oom_score_adj", "w") as file:
            file.write("1000")
        greeting = Channel(ours)
        greeting.send(pickle.dumps(WorkerSetup(scratch, self.limits.memory_mb, role)))
        reply = greeting.receive()  # no student code has run, so a failure here is ours
        self.alive.append(Worker(self, spawner, ours, process, scratch))
        if reply != CONFINED:
            raise GuardsUnavailable(reply.decode())
        return self.alive[-1]

    def reset(self) -> None:
        for worker in list(self.alive):
            worker.close()
        self.wrote_to_full_disk, self.unavailable = False, set()


class Worker(ProcessLink):
    def __init__(
        self,
        workers: ForkedWorkers,
        spawner: socket.socket,
        stream: socket.socket,
        process: int,
        scratch: Path,
    ) -> None:
        super().__init__(stream, process, workers.limits)
        self.workers = workers
        self._spawner = spawner
        self.usage = Usage(process, scratch)
        self._excess = ""

    def excess(self) -> str:
        return self._excess

    def police(self) -> None:
        self._excess = self._excess or self.usage.excess()
        if self._excess:
            os.kill(self.process_id, signal.SIGKILL)

    def end(self) -> int:
        workers = self.workers
        with workers.lock:  # once it is reaped, its id may be another process's
            workers.alive.remove(self)
        has_written = self.usage.has_written()
        self._spawner.sendall(NUMBER.pack(self.process_id))
        status = _reply_of(self._spawner)
        remove_tree(self.usage.scratch)
        # Measured without its own files, so that student code cannot bring this about.
        workers.wrote_to_full_disk |= has_written and is_short_of_room(workers.site.scratch)
        workers.unavailable.update(sorted(self.unavailable)[:_MOST_UNAVAILABLE])
        return os.waitstatus_to_exitcode(status)


def _reply_of(spawner: socket.socket) -> int:
    number: int = NUMBER.unpack(spawner.recv(NUMBER.size))[0]
    return number
