"""Holds the class's one Grader, in the container. It ends when its standard input does."""

import contextlib
import os
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from gradeline.containers.messages import Graded, Order, Ready, as_line
from gradeline.containers.start import receive
from gradeline.core.archive import Files
from gradeline.core.errors import UserError
from gradeline.core.results import Result, grader_error
from gradeline.peers.finding import stored_assignment
from gradeline.pool.grader import Grader, usable_cores
from gradeline.protocol.guards import Guards, GuardsUnavailable

_OUT_OF_MEMORY = (
    "The container ran out of memory. Give Docker or Podman more, or lower --jobs, and grade again."
)
_LIBRARIES = "If a library is missing from the container, add it to the assignment's `libraries`."


def serve(root: Path, guards: Guards) -> None:
    replies, lock = os.fdopen(os.dup(1), "wb"), threading.Lock()
    os.dup2(2, 1)  # so that nothing else can write among the replies

    def reply(message: Ready | Graded) -> None:
        with lock:
            replies.write(as_line(message))
            replies.flush()

    order: Order = receive()
    assignment = replace(stored_assignment(root), preload=order.preload)
    jobs, kills = min(order.jobs or usable_cores(), order.submissions), memory_kills()
    try:
        with Grader(assignment, jobs=jobs, guards=guards, protected=[root]) as grader:
            reply(Ready(jobs=jobs, notes=assignment.version_notes))
            _grade_what_arrives(grader, reply)
    except UserError as error:
        problem = _explained(error).replace(str(assignment.folder), order.folder)
        reply(Ready(_OUT_OF_MEMORY if memory_kills() > kills else problem))


def _explained(error: UserError) -> str:
    if isinstance(error.__cause__, GuardsUnavailable):
        return (
            f"Student code cannot be confined in the container: {error.__cause__}. With rootless "
            "Podman or Docker, your account needs 65,536 ids in /etc/subuid and /etc/subgid."
        )
    return f"{error}\n{_LIBRARIES}"


def _grade_what_arrives(grader: Grader, reply: Callable[[Graded], None]) -> None:
    def grade(number: int, files: Files) -> None:
        try:
            reply(Graded(number, _fair_result(grader, files)))
        except Exception:  # the command must not wait for ever
            reply(Graded(number, grader_error(traceback.format_exc())))

    # No more than the judges: a submission that waited for one would count another's kills.
    pool = ThreadPoolExecutor(grader.jobs)
    with contextlib.suppress(EOFError):
        while True:
            pool.submit(grade, *receive())
    pool.shutdown(wait=False, cancel_futures=True)


def _fair_result(grader: Grader, files: Files) -> Result:
    """A worker that the kernel ends for want of memory looks like one that crashed by itself.

    The student's own limit never ends one: it makes an allocation fail.
    """
    for _ in range(2):
        kills = memory_kills()
        result = grader.grade(files)
        if memory_kills() == kills:
            return result
    return grader_error(_OUT_OF_MEMORY)


def memory_kills() -> int:
    """How many processes the kernel has ended for want of memory, in a container or outside."""
    counts = dict(line.split() for line in Path("/proc/vmstat").read_text().splitlines())
    return int(counts.get("oom_kill", 0))
