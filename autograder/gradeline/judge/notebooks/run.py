"""One run of a notebook from the top, with its checks, in a worker and a tester."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field

from gradeline.core.errors import MachineFault
from gradeline.core.peer_tests import Case, CellTest, Question, Test
from gradeline.judge.budget import Stopped, TimedOut
from gradeline.judge.connection import Connection
from gradeline.judge.link import INTERFERED, ProcessLink
from gradeline.judge.notebooks.script import Script
from gradeline.judge.relay import SuiteFault
from gradeline.protocol.guards import Role
from gradeline.protocol.messages import (
    CellEnded,
    Checking,
    Done,
    Forward,
    Message,
    NoRoom,
    Tested,
)
from gradeline.protocol.notebook_requests import Resume, RunCell, RunTest

_MOST_CHECKS = 10  # of one question; if a notebook asks for more, it is checked at the end
_SHORT = 0.1  # of the usual limit, for what follows a hang in the same question or cell
_SHARE = 0.25  # of the time that is left, which one cell or test may use

Step = RunCell | tuple[str, int]  # a cell, or a question's id and the place of one of its cases
Start = Callable[[Role], ProcessLink]


@dataclass
class Clock:
    """The time of one submission, over all its runs."""

    usual: float  # for one cell or test
    left: float

    def allowance(self, *, has_hung: bool) -> float:
        if self.left <= 0:
            raise SuiteFault(
                "The notebook and its tests took too long as a whole. "
                "Raise limits.total_seconds in the assignment's settings file."
            )
        return min(self.usual * (_SHORT if has_hung else 1), max(1, _SHARE * self.left))


@dataclass
class Accidents:
    """What earlier runs of one notebook ran into."""

    fatal: dict[Step, str] = field(default_factory=dict)  # left out; completes "Your code ..."
    hung: set[RunCell | str] = field(default_factory=set)  # cells, and questions' ids


@dataclass(frozen=True)
class Verdict:
    tested: Tested
    is_private: bool  # a hidden test had already shown the worker something


@dataclass(frozen=True)
class CellNote:
    number: int
    text: str
    is_private: bool


@dataclass
class Outcome:
    verdicts: dict[tuple[str, int], Verdict] = field(default_factory=dict)
    notes: list[CellNote] = field(default_factory=list)


def run_to_the_end(
    script: Script, start: Start, clock: Clock, accidents: Accidents, *, with_hidden: bool
) -> Outcome:
    """A cell or a test that ends a process is left out of the next try."""
    while True:
        with (
            closing(Connection(worker := start("notebook"))) as to_worker,
            closing(Connection(start("tester"))) as tester,
        ):
            run = _Run(script, worker, to_worker, tester, clock, accidents, with_hidden)
            run.prepare()
            try:
                return run.finish()
            except Stopped as stopped:
                assert run.step
                clock.left -= 1 + worker.spent  # so that even instant crashes come to an end
                accidents.fatal[run.step] = str(stopped)
                if isinstance(stopped, TimedOut):
                    accidents.hung.add(run.step if isinstance(run.step, RunCell) else run.step[0])


@dataclass
class _Run:
    script: Script
    link: ProcessLink
    worker: Connection
    tester: Connection
    clock: Clock
    accidents: Accidents
    with_hidden: bool
    step: Step | None = None
    outcome: Outcome = field(default_factory=Outcome)
    _checks: Counter[str] = field(default_factory=Counter)
    _is_private: bool = False

    def prepare(self) -> None:
        """No student's code has run, so a failure here is ours."""
        reply: Done | NoRoom = self.worker.request(self.script.opening, Done, NoRoom)
        if isinstance(reply, NoRoom):
            raise MachineFault(f"The temporary folder cannot be written: {reply.cause}.")
        self.tester.request(self.script.preparation, Done, on_message=self._forward)

    def finish(self) -> Outcome:
        for step in self.script.steps:
            if isinstance(step, RunCell):
                self._run_cell(step)
            else:
                self._check(step)
        for question in self.script.questions:
            if not 0 < self._checks[question.id] <= _MOST_CHECKS:
                self._check(question)
        return self.outcome

    def _run_cell(self, cell: RunCell) -> None:
        if cause := self.accidents.fatal.get(cell):
            self._note(cell, f"was left out: it {cause}.")
            return
        seconds = self.clock.allowance(has_hung=cell in self.accidents.hung)
        request: RunCell | Resume = cell
        left, is_interrupted = seconds, False
        while True:
            self.step = cell
            self.link.allow(left, interrupts=True)
            reply: CellEnded | Checking = self.worker.request(request, CellEnded, Checking)
            self.clock.left -= self.link.spent
            left, is_interrupted = (
                left - self.link.spent,
                is_interrupted or self.link.has_interrupted,
            )
            if isinstance(reply, CellEnded):
                break
            if is_interrupted:
                raise TimedOut(f"ran for more than {seconds:g} seconds")
            self._asked_for(reply.name)
            request = Resume()
        if is_interrupted:
            self.accidents.hung.add(cell)
            self._note(cell, "was interrupted, as it ran for too long.")
        elif error := reply.raised:
            self.link.unavailable.update(error.unavailable)
            self._note(cell, "\n  ".join([f"stopped with {error.text}", *error.frames[-2:]]))
        if reply.skipped_command:
            self._note(cell, "has a shell command or an installation, which grading skips.")

    def _note(self, cell: RunCell, text: str) -> None:
        self.outcome.notes.append(CellNote(cell.number, text, self._is_private))

    def _asked_for(self, name: str) -> None:
        for question in self.script.questions if self.script.cells_may_check else ():
            if question.called == name:
                if self._checks[question.id] < _MOST_CHECKS:
                    self._check(question)
                else:
                    self._checks[question.id] += 1

    def _check(self, question: Question) -> None:
        self._checks[question.id] += 1
        starts_check = True
        for position, case in enumerate(question.cases):
            if test := self._part_to_run(case):
                self.step = step = question.id, position
                tested = self._test(step, RunTest(test, starts_check))
                self.outcome.verdicts[step] = Verdict(tested, self._is_private)
                self._is_private |= self.with_hidden and case.hidden and tested.has_given
                starts_check = False

    def _part_to_run(self, case: Case) -> Test | None:
        if self.with_hidden or not case.hidden:
            return case.test
        return case.test.without_hidden() if isinstance(case.test, CellTest) else None

    def _test(self, step: tuple[str, int], request: RunTest) -> Tested:
        if cause := self.accidents.fatal.get(step):
            return _stopped(cause)
        seconds = self.clock.allowance(has_hung=step[0] in self.accidents.hung)
        self.link.allow(seconds, interrupts=True)
        self.tester.link.allow(seconds)
        tested = self.tester.request(request, Tested, on_message=self._forward)
        self.clock.left -= self.link.spent + self.tester.link.spent
        if tested.is_worker_lost:
            raise Stopped(INTERFERED)
        if self.link.has_interrupted:
            self.accidents.hung.add(step[0])
            return _stopped("ran for too long")
        if tested.unsupported:
            raise SuiteFault(f"A test of {step[0]} {tested.unsupported}")
        self.link.unavailable.update(tested.unavailable)
        return tested

    def _forward(self, message: Message) -> bytes | None:
        return self.link.exchange(message.request) if isinstance(message, Forward) else None


def _stopped(cause: str) -> Tested:
    text = f"Your code {cause}, so this test was stopped."
    return Tested(False, text, text, is_hidden=True, has_given=True)
