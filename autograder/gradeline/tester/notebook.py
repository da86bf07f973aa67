"""The student's notebook, as a test reaches it: copies of plain data, and proxies of the rest."""

import pickle
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from gradeline.judge.budget import Stopped
from gradeline.judge.connection import Connection
from gradeline.judge.link import Link
from gradeline.protocol import wire
from gradeline.protocol.channel import Channel
from gradeline.protocol.messages import Call, Forward, Message, Relayed, Thrown, Used, as_plain
from gradeline.tester.errors import as_error
from gradeline.tester.mentions import Mentions
from gradeline.tester.passing import Passer
from gradeline.tester.proxies import stand_in
from gradeline.worker.notebook import errands
from gradeline.worker.notebook.updating import update

UNDEFINED: Any = object()


class WorkerLost(BaseException):
    """The worker broke the protocol. No test can catch this and pass."""


class ThroughJudge(Link):
    """The judge passes each message on unread, and keeps the time."""

    def __init__(self, channel: Channel) -> None:
        super().__init__()
        self._channel = channel

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        answer: bytes | None = request
        while answer is not None:
            self._channel.send(wire.encode(as_plain(Forward(answer)), repr))
            answer = on_message(self._channel.receive())

    def close(self) -> None:
        """The judge ends the worker."""


class Notebook:
    def __init__(self, link: Link) -> None:
        self.passer = Passer()
        self.connection = Connection(link)
        self.mentions = Mentions(())
        self.refused: set[str] = set()
        self.has_called = False
        self.has_given = False  # the worker has seen a value of the test's
        self.unsupported = ""  # completes "The test ..."
        self.thrown: Thrown | None = None
        self.before_call: Callable[[], None] = lambda: None
        self.after_call: Callable[[list[tuple[Any, Any]]], None] = lambda _: None
        self._proxies: dict[int, Any] = {}
        self._random_state = b""
        self._wants_snapshot = False
        self._snapshot: int | None = None

    def begin(self, mentions: Mentions, *, is_snapshot: bool) -> None:
        """A doctest keeps the variables that it began with, whatever a call then assigns."""
        self.mentions, self._wants_snapshot, self._snapshot = mentions, is_snapshot, None
        self.has_called, self.has_given, self.thrown, self.refused = False, False, None, set()

    def perform(self, label: str, call: Call) -> Any:
        """Runs the student's code, and brings back its effects as if it had run here."""
        self.has_called = True
        self.has_given |= bool(call.arguments)
        if self._wants_snapshot and self._snapshot is None:
            self._snapshot = self.errand(errands.Snapshot)._handle.number
        self.before_call()
        self.give_random_state()
        used = self._request(replace(call, compare_arguments=True))
        self.take_random_state()
        arguments = call.arguments
        changes = ((arguments[n], new) for n, new in _pairs(used.args, len(arguments)))
        self.after_call([(old, new) for old, new in changes if not update(old, new)])
        sys.stdout.write(used.printed.decode(errors="replace"))
        if used.raised:
            self.thrown = used.raised
            raise as_error(used.raised)
        return arguments[used.same_as] if 0 <= used.same_as < len(arguments) else used.value

    def variable(self, name: str) -> Any:
        call = Call(self._snapshot, None, (name,), through=errands.Snapshot.variable)
        used = self._request(Call(None, name) if self._snapshot is None else call)
        return UNDEFINED if used.raised else used.value

    def errand(self, function: Callable[..., Any], *args: Any) -> Any:
        self.has_given |= bool(args)
        used = self._request(Call(None, None, args, through=function))
        if used.raised:
            self.thrown = used.raised
            raise as_error(used.raised)
        return used.value

    def take_random_state(self) -> None:
        if self.mentions.uses_randomness:
            errands.set_random_state(None, *self.errand(errands.random_state))
            self._random_state = pickle.dumps(errands.random_state())

    def give_random_state(self) -> None:
        if self.mentions.uses_randomness:
            state = errands.random_state()
            if pickle.dumps(state) != self._random_state:
                self.errand(errands.set_random_state, *state)

    def _request(self, call: Call) -> Used:
        if not self.connection.is_alive:
            raise WorkerLost
        try:
            return self.connection.request(
                call,
                Used,
                on_message=self._on_message,
                revive=self._revive,
                dumps=self.passer.dumps,
            )
        except Stopped:
            raise WorkerLost from None

    def _on_message(self, message: Message) -> bytes | None:
        return self.passer.answer(message) if isinstance(message, Relayed) else None

    def _revive(self, handle: wire.Handle) -> Any:
        """One object has one proxy, so `is` works."""
        if handle.number not in self._proxies:
            self._proxies[handle.number] = stand_in(self, handle)
        return self._proxies[handle.number]


def _pairs(changes: tuple[Any, ...], count: int) -> list[tuple[int, Any]]:
    pairs = (one for one in changes if type(one) is tuple and len(one) == 2)
    return [(n, new) for n, new in pairs if type(n) is int and 0 <= n < count]
