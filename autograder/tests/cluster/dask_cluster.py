"""A real scheduler and workers on loopback, started with Dask's own commands."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

import psutil
from distributed import Client


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


@contextmanager
def closed_port():
    """Ours, so that nothing else can be listening there."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


class Cluster:
    def __init__(self, folder, protocol="tcp", environment=None):
        self.folder = folder
        self.environment = os.environ | (environment or {})
        self.processes = []
        self.protocol = protocol

    def __enter__(self):
        file = self.folder / "scheduler.json"
        self.scheduler = self._start(
            "scheduler", "--port", "0", "--scheduler-file", file, "--protocol", self.protocol
        )
        try:
            wait_for(lambda: file.exists() and file.read_text().endswith("}"))
        except BaseException:
            self.__exit__()
            raise
        self.address = json.loads(file.read_text())["address"]
        return self

    def _start(self, *arguments, environment=None):
        loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        with (self.folder / f"{len(self.processes)}.log").open("w") as log:
            process = psutil.Popen(
                [sys.executable, "-m", "dask", *map(str, arguments), *loopback],
                env=self.environment | (environment or {}),
                cwd=self.folder,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.processes.append(process)
        return process

    def add_worker(self, environment=None):
        options = ["--nthreads", "1", "--no-nanny", "--local-directory", self.folder / "workers"]
        return self._start("worker", self.address, *options, environment=environment)

    @property
    def workers(self):
        return [process for process in self.processes[1:] if process.poll() is None]

    def have_workers(self, count):
        for worker in self.workers[count:]:
            worker.kill()
            worker.wait()
        while len(self.workers) < count:
            self.add_worker()
        self.wait_for_workers()

    def wait_for_workers(self):
        with Client(self.address, set_as_default=False) as client:
            wait_for(lambda: len(client.nthreads()) == len(self.workers))

    def copies_of_the_course(self):
        return list(self.folder.glob("workers/**/course.toml"))

    def __exit__(self, *_):
        for process in reversed(self.processes):
            if process.poll() is None:
                process.kill()
                process.wait()
