"""A judge process: collects the suites once, then grades what it is sent."""

import contextlib
import gc
import pickle
import signal
import socket
import time
import traceback
from collections.abc import Iterator
from functools import partial

from gradeline.core.errors import MachineFault, Unreadable, UserError
from gradeline.core.results import Result, grader_error
from gradeline.judge.budget import Budget, Stopped
from gradeline.judge.confined.machine import require_fair_run, require_guards
from gradeline.judge.confined.workers import Workers
from gradeline.judge.connection import Connection
from gradeline.judge.judging import Judge
from gradeline.judge.key import LiveKey, with_key
from gradeline.judge.launcher import Launcher
from gradeline.judge.relay import SuiteFault
from gradeline.judge.suite import Suite
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import GuardsUnavailable, Site
from gradeline.protocol.jobs import GradeJob, JudgeReady, JudgeSetup, RehearseJob
from gradeline.protocol.messages import Call, Called, Loading, Relayed, Unsendable

# Times a submission's own time. The second leaves room for a very busy machine.
_JUDGE_CPU, _JUDGE_CLOCK = 2, 10


def run_judge(channel: Channel, spawner: socket.socket, site: Site) -> None:
    setup: JudgeSetup = pickle.loads(channel.receive())
    workers = Workers(spawner, site, setup.spec.limits)
    suite = Suite(setup.folder, setup.spec, site.data, setup.seed)
    try:
        if site.guards.are_complete:
            require_guards(workers, [*site.protected, *setup.folder.glob("*.py")])
        with_key(suite, lambda key: _serve(channel, key, workers))
    except (UserError, GuardsUnavailable, OSError) as error:
        channel.send(pickle.dumps(error))


def _serve(channel: Channel, key: LiveKey, workers: Workers) -> None:
    judge = Judge(key.suite, key, workers.start, partial(_ConfinedReference, key, workers))
    ready = JudgeReady({"mistakes": key.mistakes, "variants": key.examples("variants")})
    gc.freeze()
    channel.send(pickle.dumps(ready))
    while True:
        job: GradeJob | RehearseJob = pickle.loads(channel.receive())
        try:
            with _deadline(workers.limits.submission_seconds):
                result = _result_of(job, judge, key, workers)
        except (SuiteFault, MachineFault) as fault:
            result = grader_error(str(fault))
        except Exception:
            result = grader_error(traceback.format_exc())
        workers.reset()
        channel.send(pickle.dumps(result))


def _result_of(job: GradeJob | RehearseJob, judge: Judge, key: LiveKey, workers: Workers) -> Result:
    if isinstance(job, RehearseJob):
        return judge.rehearse(job.example.exercise, key.answer_of(job.file, job.example))
    result = judge.grade(job)
    if result.failure or any(e.points not in (None, e.max_points) for e in result.exercises):
        require_fair_run(workers, key.suite.folder)
    return result


@contextlib.contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    """These signals end the process, even inside a library. The pool then reports our fault."""
    signal.setitimer(signal.ITIMER_PROF, _JUDGE_CPU * seconds)
    signal.setitimer(signal.ITIMER_REAL, _JUDGE_CLOCK * seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


class _ConfinedReference:
    """The student chose the arguments, so the reference takes them in a worker of its own."""

    def __init__(self, key: LiveKey, workers: Workers, budget: Budget, students: Loading) -> None:
        self._workers, self._budget = workers, budget
        # A loss on top of the reference's slice, too, is tried again in the whole file.
        loading = students if students is Loading.SLICED else Loading.REPAIRED
        self._launcher = Launcher(key.program, loading, workers.start, Budget())
        self._connection: Connection | None = None

    def __call__(self, relayed: Relayed) -> bytes:
        connection = self._connection
        if not (connection and connection.is_alive):
            started, has_crashed = time.monotonic(), connection is not None
            try:
                connection = self._connection = self._launcher.launch()
            except Unreadable as problem:
                raise SuiteFault(str(problem)) from None
            if has_crashed:  # on the student's arguments
                self._budget.charge(time.monotonic() - started)
        connection.link.budget = self._budget
        connection.link.allow(self._workers.limits.seconds)
        call = Call(
            None, relayed.name, relayed.args, relayed.kwargs, pickled=True, starts_test=True
        )
        try:
            reply: Called | Unsendable = connection.request(call, Called, Unsendable)
        except Stopped:
            return b""
        return reply.value or b"" if isinstance(reply, Called) else b""
