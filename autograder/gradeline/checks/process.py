"""A worker on any system. It has a time limit, but no guards: it runs the student's own code."""

import atexit
import contextlib
import gc
import importlib
import multiprocessing
import os
import shutil
import socket
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from gradeline.core.errors import MachineFault
from gradeline.core.rlimits import limit_memory
from gradeline.core.scratch import copy_files
from gradeline.core.spec import Limits
from gradeline.judge.link import ProcessLink
from gradeline.protocol.channel import Channel
from gradeline.worker.session import serve

# A fork need not import the libraries again, but is safe on Linux alone.
START_METHOD = "fork" if sys.platform == "linux" else "spawn"
READY = b"ready"

Prepare = Callable[[], Callable[[Channel], None]]  # runs in the worker, and gives its whole life


class WorkerProcess:
    def __init__(
        self,
        given: Mapping[str, Path],
        limits: Limits,
        preload: Sequence[str],
        prepare: Prepare | None = None,
        method: str | None = None,
    ) -> None:
        method = method or START_METHOD
        self.limits = limits
        self.folder = Path(tempfile.mkdtemp(prefix="checks-"))
        (self.folder / "data").mkdir()
        copy_files(given, self.folder)
        self.stream, theirs = socket.socketpair()
        context: Any = multiprocessing.get_context(method)
        if method == "spawn":
            preload = ["sklearn.linear_model", *preload]
        self.process = context.Process(
            target=_work, args=(theirs, self.folder, preload, limits, prepare), daemon=True
        )
        self.process.start()
        theirs.close()
        atexit.register(self.end)

    def becomes_ready(self) -> bool:
        """Waits, so that starting is not charged to the student's code."""
        self.stream.setblocking(True)  # an earlier link's timeout may still be on it
        try:
            return Channel(self.stream).receive() == READY
        except (EOFError, OSError):
            self.end()
            return False

    def once_ready(self) -> "WorkerProcess":
        if not self.becomes_ready():
            raise MachineFault("A new Python process ended before it was ready.")
        return self

    def end(self) -> int:
        atexit.unregister(self.end)
        self.process.kill()
        self.process.join()
        self.stream.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        code: int = self.process.exitcode
        return code


class LocalWorker(ProcessLink):
    def __init__(self, process: WorkerProcess) -> None:
        self._process = process.once_ready()
        super().__init__(process.stream, process.process.pid, process.limits)

    def end(self) -> int:
        return self._process.end()


def import_all(modules: Sequence[str]) -> None:
    for module in modules:
        with contextlib.suppress(ImportError):  # the student's own import then says what is missing
            importlib.import_module(module)


def _work(
    stream: socket.socket,
    folder: Path,
    preload: Sequence[str],
    limits: Limits,
    prepare: Prepare | None,
) -> None:
    threading.Thread(target=_end_with_parent, args=[folder], daemon=True).start()
    # As in grading, the student's other files arrive through the loader alone.
    handout = Path.cwd()
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() != handout]
    sys.modules.pop("_checks", None)  # or the notebook's own checks would run inside this one
    os.chdir(folder)
    import_all(preload)
    life = prepare() if prepare else serve
    with open(os.devnull, "r+b") as nowhere:
        for descriptor in (0, 1, 2):
            os.dup2(nowhere.fileno(), descriptor)
    gc.freeze()
    gc.enable()  # the terminal check runs without
    limit_memory(limits.memory_mb)
    channel = Channel(stream)
    channel.send(READY)
    try:
        life(channel)
    except (EOFError, OSError):
        _leave(folder)


def _end_with_parent(folder: Path) -> None:
    """An endless loop must not outlive a closed terminal or notebook."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    _leave(folder)


def _leave(folder: Path) -> None:
    os.chdir(folder.parent)
    shutil.rmtree(folder, ignore_errors=True)
    os._exit(1)
