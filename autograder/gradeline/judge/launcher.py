"""Loads a submission into fresh workers, and learns which statements to leave out."""

from collections.abc import Callable
from dataclasses import dataclass, field

from gradeline.core.errors import MachineFault, Unreadable
from gradeline.judge.budget import Budget, OverBudget, Stopped
from gradeline.judge.connection import Connection
from gradeline.judge.link import INTERFERED, Link
from gradeline.judge.relay import Relay
from gradeline.protocol.messages import (
    Advance,
    Answer,
    Load,
    Loaded,
    Loading,
    Message,
    NoRoom,
    Starting,
)
from gradeline.source.program import Program

_PATIENCE = 6  # statements that may be stopped before scratch work gets a shorter limit
_SHORT = 0.1  # of the usual limit
_MOST_STOPPED = 100
_LEFT_OUT = "the file's top-level code took too long as a whole"
# As code has them. A comment or a written answer may well speak of a plot.
_DRAWING = ("matplotlib", "plt.", ".plot", "plot(", "plot_", ".hist(", "seaborn", "sns.", "pylab")


def may_draw(program: Program, loading: Loading) -> bool:
    """By this file's text alone, so that no grade depends on who was graded before.

    A slice leaves the lesson's own figures out. A wrong guess only costs the time of an import.
    """
    if program.may_skip_figures:
        return False
    cells = (cell for cells in program.sources.values() for cell in cells if cell.is_code)
    lines = {line.strip() for cell in cells for line in cell.lines}
    code = "\n".join(lines - program.supplied_lines if loading is Loading.SLICED else lines)
    return any(sign in code for sign in _DRAWING)


@dataclass
class Launcher:
    """A statement that hangs or crashes is left out of the next worker.

    If the whole load takes too long, the next keeps only the quick statements, and the last only
    those that cannot be slow. So slow scratch work never takes a constant with it.
    """

    program: Program
    loading: Loading
    start: Callable[[], Link]
    budget: Budget
    describes_answers: bool = True  # for the first worker. Each later one would say the same.
    _stopped: dict[Starting, str] = field(default_factory=dict)
    _took: dict[Starting, float] = field(default_factory=dict)
    _overruns: int = 0

    def launch(self, link: Link | None = None) -> Connection:
        payer = self.budget.account
        try:
            return self._launch(link)
        finally:
            self.budget.account = payer

    def _launch(self, link: Link | None) -> Connection:
        while True:
            connection, link = Connection(link or self.start()), None
            connection.link.budget = self.budget
            self.budget.account = self.program.main, self.loading, self._overruns
            started: list[Starting] = []
            try:
                connection.loaded = self._load(connection, started)
            except Stopped as stopped:
                self._learn(started[-1] if started else None, stopped)
            else:
                self.describes_answers = False
                connection.link.unavailable.update(connection.loaded.unavailable)
                return connection

    def advance(self, connection: Connection, request: Advance, relay: Relay) -> Answer:
        """Raises Stopped if the worker is lost. The next then leaves out the statement to blame."""
        self.budget.account = self.program.main, self.loading, self._overruns
        started: list[Starting] = []
        try:
            reply = self._run(connection, request, started, relay)
            if isinstance(reply, Loaded) and request.exercise.id in reply.answers:
                return reply.answers[request.exercise.id]
            connection.close()
            raise Stopped(INTERFERED)
        except Stopped as stopped:
            self._learn(started[-1] if started else None, stopped)
            raise

    def _run(
        self,
        connection: Connection,
        request: Load | Advance,
        started: list[Starting],
        relay: Callable[[Message], bytes | None] = lambda _: None,
    ) -> Loaded | NoRoom:
        link = connection.link

        def on_message(message: Message) -> bytes | None:
            if not isinstance(message, Starting):
                return relay(message)
            if started and started[-1] not in self._stopped:
                self._took.setdefault(started[-1], link.spent)
            started[:] = [message]
            seconds = self._allowance(message)
            link.allow(seconds or self.program.spec.limits.seconds)
            if not seconds:
                self._stopped.setdefault(message, _LEFT_OUT)
            return self._stopped.get(message, "").encode()

        link.allow(self.program.spec.limits.seconds)
        return connection.request(request, Loaded, NoRoom, on_message=on_message)

    def _load(self, connection: Connection, started: list[Starting]) -> Loaded:
        request = Load(self.program, self.loading, self.describes_answers)
        reply = self._run(connection, request, started)
        asked = {e.id for e in self.program.spec.exercises if self.describes_answers}
        if isinstance(reply, Loaded) and (not asked or reply.answers.keys() == asked):
            return reply
        connection.close()
        if isinstance(reply, NoRoom) and not started:  # no student code has run, so it is true
            raise MachineFault(f"The temporary folder cannot be written: {reply.cause}.")
        raise Stopped(INTERFERED)

    def _allowance(self, statement: Starting) -> float:
        """In seconds. Zero leaves the statement out."""
        usual = self.program.spec.limits.seconds
        if statement.is_trivial or statement.position < 0:
            return usual
        if statement in self._took:
            return usual if not self._overruns or self._took[statement] <= _SHORT * usual else 0
        if self._overruns > 1:
            return 0
        is_hurried = self._overruns or (len(self._stopped) >= _PATIENCE and not statement.is_named)
        return _SHORT * usual if is_hurried else usual

    def _learn(self, statement: Starting | None, stopped: Stopped) -> None:
        is_to_blame = statement and statement.position >= 0 and statement not in self._stopped
        if statement and is_to_blame:
            self._stopped[statement] = f"it {stopped}"
        if isinstance(stopped, OverBudget) or not is_to_blame or len(self._stopped) > _MOST_STOPPED:
            self._overruns += 1
        if self._overruns > 2 or self.budget.is_late or not statement:
            raise Unreadable(f"{self.program.main} cannot be loaded: it {stopped}.")
