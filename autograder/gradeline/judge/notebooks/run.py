"""One run of a notebook from the top, with its checks, in a worker and a tester."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, field

from gradeline.core.errors import MachineFault
from gradeline.core.peer_tests import CellTest, PeerCase, PeerQuestion, Test
from gradeline.judge.budget import Stopped, TimedOut
from gradeline.judge.connection import Connection
from gradeline.judge.link import INTERFERED, ProcessLink
from gradeline.judge.notebooks.forwarding import Forwarding
from gradeline.judge.notebooks.script import Script
from gradeline.judge.relay import SuiteFault
from gradeline.protocol.guards import Role
from gradeline.protocol.messages import CellEnded, Checking, Done, NoRoom, Tested
from gradeline.protocol.notebook_requests import Resume, RunCell, RunTest

_MOST_CHECKS = 10  # of one question; if a notebook asks for more, it is checked at the end
_SHORT = 0.1  # of the usual limit, for what follows a hang in the same question or cell
_SHARE = 0.5  # of the time that is left, which one cell or test may use
_LEAST_SECONDS = 1

Step = RunCell | tuple[str, int, int]  # a cell; or a question's id, its check and its case
Start = Callable[[Role], ProcessLink]


class CheckedAgain(Exception):
    """A notebook might learn from one check of a hidden test what to answer in the next."""


@dataclass
class Clock:
    """The time of one submission, over all its runs."""

    usual: float  # for one cell or test
    left: float

    def allowance(self, *, has_hung: bool) -> float:
        return min(
            self.usual * (_SHORT if has_hung else 1), max(_LEAST_SECONDS, _SHARE * self.left)
        )


@dataclass
class Accidents:
    """What earlier runs of one notebook ran into."""

    fatal: dict[Step, str] = field(default_factory=dict)  # left out; completes "Your code ..."
    hung: set[RunCell | str] = field(default_factory=set)  # cells, and questions' ids
    ended: set[RunCell] = field(default_factory=set)  # once time is up, only these cells run


@dataclass(frozen=True)
class Verdict:
    tested: Tested
    is_private: bool  # a hidden test had already shown the worker something
    place: int  # how many of the script's steps had ended


@dataclass(frozen=True)
class CellNote:
    number: int
    text: str
    is_private: bool
    place: int


@dataclass
class RunOutcome:
    verdicts: dict[tuple[str, int], Verdict] = field(default_factory=dict)
    notes: list[CellNote] = field(default_factory=list)
    checks: Counter[str] = field(default_factory=Counter)  # how often each question was checked


Enough = Callable[[RunOutcome, int], bool]  # from the outcome so far, and the steps that have ended


def run_to_the_end(
    script: Script,
    start: Start,
    clock: Clock,
    accidents: Accidents,
    *,
    with_hidden: bool,
    last: Mapping[str, int] | None = None,
    is_enough: Enough = lambda *_: False,
) -> RunOutcome:
    """A cell or a test that ends a process is left out of the next try.

    `last` says in which check of each question its hidden tests run, and no earlier one.
    """
    while True:
        with (
            closing(Connection(worker := start("notebook"))) as to_worker,
            closing(Forwarding(start("tester"), worker)) as tester,
        ):
            run = _Run(script, worker, to_worker, tester, clock, accidents, with_hidden, last)
            run.prepare()
            try:
                return run.finish(is_enough)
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
    tester: Forwarding
    clock: Clock
    accidents: Accidents
    with_hidden: bool
    last: Mapping[str, int] | None
    step: Step | None = None
    outcome: RunOutcome = field(default_factory=RunOutcome)
    _settled: set[str] = field(default_factory=set)  # questions whose hidden tests have run
    _is_private: bool = False
    _place: int = 0

    def prepare(self) -> None:
        """No student's code has run, so a failure here is ours."""
        reply: Done | NoRoom = self.worker.request(self.script.opening, Done, NoRoom)
        if isinstance(reply, NoRoom):
            raise MachineFault(f"The temporary folder cannot be written: {reply.cause}.")

    def finish(self, is_enough: Enough) -> RunOutcome:
        for step in self.script.steps:
            if isinstance(step, RunCell):
                self._run_cell(step)
            else:
                self._check(step)
            self._place += 1
            if is_enough(self.outcome, self._place):
                return self.outcome
        for question in self.script.questions:
            count = self.outcome.checks[question.id]
            if not 0 < count <= _MOST_CHECKS or self._has_hidden_to_run(question):
                self._check(question, is_last=True)
        return self.outcome

    def _run_cell(self, cell: RunCell) -> None:
        if self.clock.left <= 0 and cell not in self.accidents.ended:
            self.accidents.hung.add(cell)
            self.accidents.fatal.setdefault(cell, "came after the time for grading was used up")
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
        self.accidents.ended.add(cell)
        if is_interrupted:
            self.accidents.hung.add(cell)
            self._note(cell, "was interrupted, as it ran for too long.")
        elif error := reply.raised:
            self.link.unavailable.update(error.unavailable)
            self._note(cell, "\n  ".join([f"stopped with {error.text}", *error.frames[-2:]]))
        if reply.skipped_command:
            self._note(cell, "has a shell command or an installation, which grading skips.")

    def _note(self, cell: RunCell, text: str) -> None:
        self.outcome.notes.append(CellNote(cell.number, text, self._is_private, self._place))

    def _asked_for(self, name: str) -> None:
        for question in self.script.questions if self.script.cells_may_check else ():
            if question.called == name:
                if self.outcome.checks[question.id] < _MOST_CHECKS:
                    self._check(question)
                else:
                    self.outcome.checks[question.id] += 1

    def _has_hidden_to_run(self, question: PeerQuestion) -> bool:
        has_hidden = self.with_hidden and any(case.hidden for case in question.cases)
        return has_hidden and question.id not in self._settled

    def _check(self, question: PeerQuestion, *, is_last: bool = False) -> None:
        self.outcome.checks[question.id] += 1
        count = self.outcome.checks[question.id]
        if question.id in self._settled and self.last is None:
            raise CheckedAgain
        is_due = is_last or self.last is None or count >= self.last[question.id]
        with_hidden = is_due and self._has_hidden_to_run(question)
        self._settled |= {question.id} if with_hidden else set()
        starts_check = True
        for position, case in enumerate(question.cases):
            if test := _part_to_run(case, with_hidden=with_hidden):
                self.step = step = question.id, count, position
                request = RunTest(test, starts_check)
                starts_check &= step in self.accidents.fatal  # the tester is not sent such a test
                tested = self._test(step, request)
                verdict = Verdict(tested, self._is_private, self._place)
                self.outcome.verdicts[question.id, position] = verdict
                self._is_private |= with_hidden and case.hidden and tested.has_given

    def _test(self, step: tuple[str, int, int], request: RunTest) -> Tested:
        if cause := self.accidents.fatal.get(step):
            return _stopped(cause)
        seconds = self.clock.allowance(has_hung=step[0] in self.accidents.hung)
        self.link.allow(seconds, interrupts=True)
        tested = self.tester.test(request, seconds, most=_SHARE * self.clock.left)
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


def _part_to_run(case: PeerCase, *, with_hidden: bool) -> Test | None:
    if with_hidden or not case.hidden:
        return case.test
    return case.test.without_hidden() if isinstance(case.test, CellTest) else None


def _stopped(cause: str) -> Tested:
    text = f"Your code {cause}, so this test was stopped."
    return Tested(False, text, text, is_hidden=True, has_given=True)
