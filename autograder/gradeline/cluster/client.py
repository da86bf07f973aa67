"""Grades on an existing Dask cluster. `gradeline.cluster.node` is the workers' side."""

import asyncio
import logging
import time
import uuid
import warnings
from concurrent.futures import CancelledError
from contextlib import ExitStack, suppress
from typing import Any

from gradeline.cluster import node
from gradeline.core.archive import Files
from gradeline.core.errors import UserError
from gradeline.core.results import Result, grader_error
from gradeline.course.assignment import Assignment
from gradeline.course.libraries import library_name

_LIBRARIES = ("distributed", "matplotlib", "numpy", "pandas", "pytest", "scikit-learn", "scipy")
_CONNECT_SECONDS = 5
_RESUME = "Finished results are saved: run the command again for the rest."


class ClusterGrader:
    """A context manager. Leaving it removes the course and the warm servers from the workers.

    `patience` is how many seconds either side waits for the other, once that has gone.
    """

    def __init__(
        self, assignment: Assignment, address: str, *, trust: bool = False, patience: float = 60
    ) -> None:
        self.address = address
        self.jobs = 0
        libraries = (*_LIBRARIES, *filter(None, map(library_name, assignment.libraries)))
        self._course = node.Course(
            files=assignment.course_files(),
            preload=assignment.preload,
            libraries=libraries,
            versions=node.versions(libraries),
            trust=trust,
            patience=patience,
        )
        self._run = uuid.uuid4().hex

    def __enter__(self) -> "ClusterGrader":
        with ExitStack() as stack:
            _quieten_dask(stack)
            self._client = _connect(self.address)
            stack.callback(self._client.close)
            stack.callback(self._stop_workers)
            try:
                self._start_workers()
            except OSError as error:
                raise self._lost() from error
            self._close = stack.pop_all().close
        return self

    def _start_workers(self) -> None:
        threads = sum(self._client.nthreads().values())
        if not threads:
            raise UserError(f"The scheduler at {self.address} has no workers. Start one first.")
        self.jobs = 2 * threads  # the next submission travels while one is being graded
        replies = self._client.run(node.start, self._run, self._course, on_error="return")
        for worker, error in replies.items():
            if isinstance(error, UserError):
                raise error
            if error and not isinstance(error, OSError):  # a worker that has died is left out
                raise UserError(
                    f"The worker at {worker} cannot grade: {error!r}. "
                    "Install the same gradeline[cluster] on every machine."
                )

    def grade(self, files: Files) -> Result:
        """Dask itself repeats the task of a worker that dies."""
        from distributed import KilledWorker

        try:
            reply = self._submit(files, None)
            if isinstance(reply, node.LacksCourse):
                reply = self._submit(files, self._course, reply.address)
        except UserError:
            raise
        except KilledWorker:
            return grader_error("Each Dask worker that took this submission died.")
        except (Exception, CancelledError) as error:
            if self._client.status != "running" or isinstance(error, OSError | CancelledError):
                raise self._lost() from error
            raise UserError(f"The cluster at {self.address} cannot grade: {error!r}.") from error
        assert isinstance(reply, Result)
        return reply

    def _submit(self, files: Files, course: node.Course | None, worker: str | None = None) -> Any:
        task = self._client.submit(
            node.grade,
            self._run,
            files,
            course,
            pure=False,
            workers=worker,
            allow_other_workers=bool(worker),
        )
        had_workers = time.monotonic()
        while True:
            with suppress(TimeoutError, asyncio.TimeoutError):
                return task.result(timeout=1)
            if self._client.nthreads():
                had_workers = time.monotonic()
            elif time.monotonic() - had_workers > self._course.patience:
                raise UserError(f"The scheduler at {self.address} has no workers left. {_RESUME}")

    def _lost(self) -> UserError:
        return UserError(f"Lost the scheduler at {self.address}. {_RESUME}")

    def _stop_workers(self) -> None:
        # A worker that cannot be told cleans up by itself when its patience ends.
        if self._client.status == "running":
            with suppress(OSError):
                self._client.run(node.stop, self._run, on_error="ignore")

    def __exit__(self, *_: object) -> None:
        self._close()


def _quieten_dask(stack: ExitStack) -> None:
    """Each failure reaches the instructor as one line of ours instead."""
    try:
        import distributed
    except ImportError as error:
        raise UserError('--scheduler needs Dask: pip install "gradeline[cluster]".') from error
    stack.enter_context(warnings.catch_warnings())
    warnings.filterwarnings("ignore", module=distributed.__name__)
    log = logging.getLogger(distributed.__name__)
    for logger in (log, log.getChild("client")):
        stack.callback(logger.setLevel, logger.level)
        logger.setLevel(logging.CRITICAL + 1)


def _connect(address: str) -> Any:
    """Certificates come from Dask's own configuration."""
    import distributed

    # Made in two steps: a client that failed to connect and is left open hangs at Python's exit.
    client: Any = object.__new__(distributed.Client)
    try:
        client.__init__(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        return client
    except Exception as error:  # Dask has no one type for a bad address or certificate
        with suppress(Exception):
            client.close()
        cause = error.__cause__ or error
        advice = "Check the address and that it is running"
        if address.startswith("tls:"):
            advice += ", and the certificates in Dask's configuration"
        detail = str(cause).strip().partition("\n")[0].rpartition(">: ")[2] or type(cause).__name__
        if "ssl_context" in detail:
            detail = "no certificate is configured"
        raise UserError(f"Cannot reach the scheduler at {address} ({detail}). {advice}.") from error
