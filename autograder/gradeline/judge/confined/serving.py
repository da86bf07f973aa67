"""What every judge process does, whichever kind of tests it holds."""

import contextlib
import gc
import os
import pickle
import signal
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

from gradeline.core.errors import MachineFault, UserError
from gradeline.core.results import Result, grader_error
from gradeline.judge.confined.machine import require_guards
from gradeline.judge.confined.workers import Workers, WorkersFor
from gradeline.judge.relay import SuiteFault
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import GuardsUnavailable
from gradeline.protocol.jobs import JudgeReady, JudgeSetup

# Times a submission's own time. The second leaves room for a very busy machine.
_JUDGE_CPU, _JUDGE_CLOCK = 2, 10


@contextlib.contextmanager
def errors_sent_back(channel: Channel) -> Iterator[None]:
    try:
        yield
    except (UserError, GuardsUnavailable, OSError) as error:
        channel.send(pickle.dumps(error))


def start_judge(channel: Channel, workers_for: WorkersFor) -> tuple[JudgeSetup, Workers]:
    setup: JudgeSetup = pickle.loads(channel.receive())
    workers = workers_for(setup.spec.limits)
    site = workers.site
    if site.guards.are_complete:
        require_guards(workers, [*site.protected, *setup.folder.glob("*.py")])
    return setup, workers


def serve_jobs(
    channel: Channel, workers: Workers, ready: JudgeReady, result_of: Callable[[Any], Result]
) -> NoReturn:
    gc.freeze()
    channel.send(pickle.dumps(ready))
    while True:
        job = pickle.loads(channel.receive())
        try:
            with _deadline(workers.limits.submission_seconds):
                result = result_of(job)
        except (SuiteFault, MachineFault) as fault:
            result = grader_error(str(fault))
        except Exception:
            result = grader_error(traceback.format_exc())
        workers.reset()
        channel.send(pickle.dumps(result))


def put_off_deadline(seconds: float) -> None:
    if sys.platform != "win32" and seconds:
        for timer, factor in ((signal.ITIMER_PROF, _JUDGE_CPU), (signal.ITIMER_REAL, _JUDGE_CLOCK)):
            signal.setitimer(timer, signal.getitimer(timer)[0] + factor * seconds)


@contextlib.contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """These signals end the process, even inside a library. The pool then reports our fault."""
    if sys.platform == "win32":  # it has no such signals
        timer = threading.Timer(_JUDGE_CLOCK * seconds, os._exit, [1])
        timer.start()
        try:
            yield
        finally:
            timer.cancel()
        return
    signal.setitimer(signal.ITIMER_PROF, _JUDGE_CPU * seconds)
    signal.setitimer(signal.ITIMER_REAL, _JUDGE_CLOCK * seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)
