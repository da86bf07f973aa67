"""Where processes cannot fork, a new worker takes seconds. So each is wiped, and used again."""

import contextlib
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gradeline.checks import process
from gradeline.checks.process import LocalWorker, WorkerProcess
from gradeline.core.scratch import copy_files
from gradeline.core.spec import Limits
from gradeline.judge.link import ProcessLink
from gradeline.protocol.channel import Channel
from gradeline.worker.session import serve

_SPARES = 3  # a failed check holds the slice, a second try and the whole file
_USUAL_LIBRARIES = ("sklearn.linear_model", "sklearn.model_selection", "matplotlib.pyplot")
_AGAIN = b"again"


@dataclass
class ReusedWorkers:
    given: Mapping[str, Path]
    limits: Limits
    preload: Sequence[str]
    idle: list[WorkerProcess] = field(default_factory=list)

    def get_ready(self) -> None:
        """Does ahead of time what the next check would wait for."""
        if process.START_METHOD == "fork":
            process.import_all([*_USUAL_LIBRARIES, *self.preload])
            return
        with contextlib.suppress(OSError):  # a missing data file, which the check reports
            while len(self.idle) < _SPARES:
                self.idle.insert(0, self._spawn())

    def start(self) -> ProcessLink:
        if process.START_METHOD == "fork":
            return LocalWorker(WorkerProcess(self.given, self.limits, self.preload))
        while self.idle:
            if (spare := self.idle.pop()).becomes_ready():
                return _KeptWorker(self, spare)
        return _KeptWorker(self, self._spawn().once_ready())

    def _spawn(self) -> WorkerProcess:
        preload = [*_USUAL_LIBRARIES, *self.preload]
        return WorkerProcess(self.given, self.limits, preload, partial(_life, self.given))


class _KeptWorker(ProcessLink):
    def __init__(self, workers: ReusedWorkers, kept: WorkerProcess) -> None:
        super().__init__(kept.stream.dup(), kept.process.pid, workers.limits)
        self._idle, self._kept, self._is_busy = workers.idle, kept, False

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        self._is_busy = True
        super().ask(request, on_message)
        self._is_busy = False

    def end(self) -> int:
        if self._is_busy or len(self._idle) >= _SPARES:
            return self._kept.end()
        with contextlib.suppress(OSError):  # if it has died, it will not become ready
            Channel(self.channel.stream).send(_AGAIN)
        self._idle.append(self._kept)
        return 0


def _life(given: Mapping[str, Path]) -> Callable[[Channel], None]:
    from gradeline.checks.slate import Slate  # slow to import, and only these workers need it

    folder = Path.cwd()

    class WipingChannel(Channel):
        slate: Slate | None = None

        def receive(self, limit: int | None = None) -> bytes:
            self.slate = self.slate or Slate()
            while (message := super().receive(limit)) == _AGAIN:
                if not self.slate.wipe():
                    raise EOFError
                for path in list(folder.iterdir()):
                    (shutil.rmtree if path.is_dir() else Path.unlink)(path)
                (folder / "data").mkdir()
                copy_files(given, folder)
                self.slate = Slate()
                self.send(process.READY)
            return message

    return lambda channel: serve(WipingChannel(channel.stream))
