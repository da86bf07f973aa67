"""A judge process: collects the suites once, then grades what it is sent."""

import time
from functools import partial

from gradeline.core.errors import Unreadable
from gradeline.core.results import Result
from gradeline.judge.budget import Budget, Stopped
from gradeline.judge.confined.machine import require_fair_run
from gradeline.judge.confined.serving import (
    errors_sent_back,
    put_off_deadline,
    serve_jobs,
    start_judge,
)
from gradeline.judge.confined.workers import Workers, WorkersFor
from gradeline.judge.connection import Connection
from gradeline.judge.judging import Judge
from gradeline.judge.key import LiveKey, with_key
from gradeline.judge.launcher import Launcher, may_draw
from gradeline.judge.relay import SuiteFault
from gradeline.judge.suite import Suite
from gradeline.judge.time_limit import Endless
from gradeline.protocol.channel import Channel
from gradeline.protocol.jobs import GradeJob, JudgeReady, RehearseJob
from gradeline.protocol.messages import Called, Loading, ReferenceCall, Unsendable


def run_judge(channel: Channel, workers_for: WorkersFor) -> None:
    with errors_sent_back(channel):
        setup, workers = start_judge(channel, workers_for)
        suite = Suite(setup.folder, setup.spec, workers.site.data, setup.seed)
        with_key(suite, lambda key: _serve(channel, key, workers))


def _serve(channel: Channel, key: LiveKey, workers: Workers) -> None:
    reference = partial(_ConfinedReference, key, workers)
    judge = Judge(key.suite, key, workers.start, reference, workers.start_with_pyplot)
    ready = JudgeReady({"mistakes": key.mistakes, "variants": key.examples("variants")})
    serve_jobs(channel, workers, ready, lambda job: _result_of(job, judge, key, workers))


def _result_of(job: GradeJob | RehearseJob, judge: Judge, key: LiveKey, workers: Workers) -> Result:
    if isinstance(job, RehearseJob):
        link_to = partial(key.link_to, example=job.example)
        try:
            return judge.rehearse(
                job.example.exercise, key.answer_of(job.file, job.example), link_to
            )
        except Endless as fault:
            return Result(failure="unreadable", reason=str(fault))
    result = judge.grade(job)
    require_fair_run(workers, key.suite.folder, result)
    return result


class _ConfinedReference:
    """The student chose the arguments, so the reference takes them in a worker of its own."""

    def __init__(self, key: LiveKey, workers: Workers, budget: Budget, students: Loading) -> None:
        self._workers, self._budget = workers, budget
        # A loss on top of the reference's slice, too, is tried again in the whole file.
        loading = students if students is Loading.SLICED else Loading.REPAIRED
        start = workers.start_with_pyplot if may_draw(key.program, loading) else workers.start
        self._launcher = Launcher(key.program, loading, start, Budget(), describes_answers=False)
        self._connection: Connection | None = None

    def __call__(self, call: ReferenceCall) -> Called:
        connection = self._connection
        if not (connection and connection.is_alive):
            started, has_crashed = time.monotonic(), connection is not None
            try:
                connection = self._connection = self._launcher.launch()
            except Unreadable as problem:
                raise SuiteFault(str(problem)) from None
            if has_crashed:  # on the student's arguments
                self._budget.charge(time.monotonic() - started)
        put_off_deadline(self._budget.allow_for_relay())
        connection.link.budget = self._budget
        connection.link.allow(self._workers.limits.seconds)
        try:
            reply: Called | Unsendable = connection.request(call, Called, Unsendable)
        except Stopped:
            return Called()
        return reply if isinstance(reply, Called) else Called()
