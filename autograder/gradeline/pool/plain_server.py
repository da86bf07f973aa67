"""Stands in for the warm server where there is none: each judge is a process of its own."""

import contextlib
import multiprocessing
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
from collections.abc import Iterator
from multiprocessing.process import BaseProcess

from gradeline.pool.site import ENVIRONMENT, import_path
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import Site

_starting = threading.Lock()


class PlainServer:
    """Closing it, or the death of this process, ends every process that it started."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._judges: list[BaseProcess] = []

    def wait_until_warm(self) -> None:
        """Each process imports for itself."""

    def start_judge(self) -> Channel:
        ours, theirs = socket.socketpair()
        arguments = (theirs, self._site, import_path())
        judge = multiprocessing.get_context("spawn").Process(target=_judge, args=arguments)
        with theirs, _starting, _in_grading_environment():
            judge.start()
        self._judges.append(judge)
        return Channel(ours)

    def close(self) -> None:
        for judge in self._judges:
            judge.kill()
            judge.join()
        shutil.rmtree(self._site.folder, ignore_errors=True)


@contextlib.contextmanager
def _in_grading_environment() -> Iterator[None]:
    """Python reads some of it as it starts, and multiprocessing passes on only our own."""
    before = {name: os.environ[name] for name in ENVIRONMENT if name in os.environ}
    os.environ.update(ENVIRONMENT)
    try:
        yield
    finally:
        for name in ENVIRONMENT:
            del os.environ[name]
        os.environ.update(before)


def _judge(stream: socket.socket, site: Site, path: list[str]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # meant for the command, which then ends us
    sys.path[:] = path
    os.chdir(site.folder)
    tempfile.tempdir = str(site.scratch)
    with open(os.devnull, "wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    from gradeline.plain.judge import run_plain_judge

    run_plain_judge(stream, site)
