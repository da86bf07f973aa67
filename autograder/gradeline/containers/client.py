"""Grades in a container, from the command's process. `inside.py` is the other end."""

import base64
import contextlib
import itertools
import pickle
import subprocess
import tempfile
import threading
from concurrent.futures import Future
from typing import Any

from gradeline.containers.image import PYTHON, Image
from gradeline.containers.messages import MAX_REPLY_BYTES, Graded, Order, Ready, from_line
from gradeline.containers.runtime import last_words
from gradeline.core.archive import Files
from gradeline.core.errors import UserError
from gradeline.core.results import Result
from gradeline.course.assignment import Assignment
from gradeline.gradescope.bundle import engine_files

# What root needs to give each worker a user of its own, watch it, end it and clear up after it.
_CAPABILITIES = ("CHOWN", "DAC_OVERRIDE", "FOWNER", "KILL", "SETGID", "SETUID", "SYS_PTRACE")
CONFINED = (
    *("--network=none", "--security-opt=no-new-privileges", "--cap-drop=ALL"),
    *(f"--cap-add={name}" for name in _CAPABILITIES),
)
_START = (PYTHON, "-I", "-X", "utf8", "/opt/gradeline/start.py")
_PICKLE_PROTOCOL = 5  # the container's Python may be older than ours
_MOST_JOBS = 1024
_EXIT_SECONDS = 10
_KILLED = 137
_RESUME = "Finished results are saved, and nobody lost points: run the command again for the rest."


class ContainerGrader:
    """A context manager. Leaving it, or the death of this process, ends the container."""

    def __init__(
        self, assignment: Assignment, image: Image, *, jobs: int | None, submissions: int
    ) -> None:
        self.jobs = 0
        self.notes: tuple[str, ...] = ()
        self._assignment, self._image = assignment, image
        self._order = Order(assignment.preload, jobs, submissions, str(assignment.folder))
        self._numbers = itertools.count()
        self._waiting: dict[int, Future[Result]] = {}
        self._failure: UserError | None = None
        self._sending, self._listing = threading.Lock(), threading.Lock()

    def __enter__(self) -> "ContainerGrader":
        self._errors = tempfile.TemporaryFile()
        self._name, self._client = self._image.runtime.run(
            *CONFINED, self._image.id, *_START, stderr=self._errors
        )
        try:
            self._send(engine_files() | self._assignment.course_files())
            self._send(self._order)
            ready: Ready = self._receive(Ready)
            if ready.problem:
                raise UserError(f"{ready.problem}\n{self._said()}".strip())
        except BaseException as error:
            self.__exit__(type(error))
            raise
        self.jobs, self.notes = min(max(ready.jobs, 1), _MOST_JOBS), ready.notes
        threading.Thread(target=self._listen, daemon=True).start()
        return self

    def grade(self, files: Files) -> Result:
        result: Future[Result] = Future()
        with self._listing:
            if self._failure:
                raise self._failure
            number = next(self._numbers)
            self._waiting[number] = result
        self._send((number, files))
        return result.result()

    def _send(self, message: object) -> None:
        assert self._client.stdin
        line = base64.b64encode(pickle.dumps(message, _PICKLE_PROTOCOL)) + b"\n"
        # If the container has gone, reading from it finds out why.
        with self._sending, contextlib.suppress(OSError, ValueError):
            self._client.stdin.write(line)
            self._client.stdin.flush()

    def _receive(self, kind: type[Any]) -> Any:
        assert self._client.stdout
        line = self._client.stdout.readline(MAX_REPLY_BYTES)
        if not line.endswith(b"\n") and len(line) < MAX_REPLY_BYTES:
            raise self._ended()
        try:
            return from_line(kind, line)
        except ValueError:
            raise _nonsense() from None

    def _listen(self) -> None:
        try:
            while True:
                graded: Graded = self._receive(Graded)
                if graded.number not in self._waiting or not self._fits(graded.result):
                    raise _nonsense()
                self._waiting.pop(graded.number).set_result(graded.result)
        except Exception as error:
            with self._listing:
                self._failure = error if isinstance(error, UserError) else _nonsense()
            for result in self._waiting.values():
                result.set_exception(self._failure)

    def _fits(self, result: Result) -> bool:
        """It is about this assignment, and holds nothing that staff or the ledger decide."""
        ours = [] if result.failure else self._assignment.spec.exercises
        return [(e.id, e.max_points, e.mark) for e in result.exercises] == [
            (e.id, e.points, None) for e in ours
        ] and not (result.adjustments or result.scale or result.late_percent != 0)

    def _ended(self) -> UserError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._client.wait(_EXIT_SECONDS)
        runtime = self._image.runtime.name
        if self._client.returncode == _KILLED:
            cause = (
                "The container was killed, most likely for want of memory. "
                f"Give {runtime} more memory, or lower --jobs."
            )
        else:
            cause = f"The container stopped. Check that {runtime} is running."
        return UserError(f"{cause} {_RESUME}\n{self._said()}".strip())

    def _said(self) -> str:
        self._errors.seek(max(0, self._errors.seek(0, 2) - 2**14))
        return last_words(self._errors.read())

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        assert self._client.stdin
        try:
            if not error:
                with contextlib.suppress(OSError, subprocess.TimeoutExpired):
                    self._client.stdin.close()
                    self._client.wait(_EXIT_SECONDS)
        finally:
            if self._client.returncode != 0:
                self._image.runtime.remove(self._name, self._client)
            self._errors.close()


def _nonsense() -> UserError:
    return UserError(f"The container sent something that is no result, so it was ended. {_RESUME}")
