"""The student's notebook, as a test reaches it: copies of plain data, and proxies of the rest."""

import contextlib
import logging
import pickle
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

from gradeline.judge.budget import Stopped
from gradeline.judge.connection import Connection
from gradeline.judge.link import Link
from gradeline.protocol import wire
from gradeline.protocol.channel import Channel
from gradeline.protocol.messages import Call, Message, Relayed, Thrown, Used
from gradeline.protocol.notebook_requests import LAST_PART, PART, Use
from gradeline.tester.errors import as_error
from gradeline.tester.names_used import Mentions
from gradeline.tester.passing import TEST_MODULE, Passer
from gradeline.tester.proxies import is_proxy, stand_in
from gradeline.tester.twins import TesterTwins
from gradeline.worker.notebook import errands

UNDEFINED: Any = object()

_PART_BYTES = wire.MAX_BYTES // 2
_NOTHING = Call(None, None, through=errands.nothing)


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
            for start in range(0, len(answer), _PART_BYTES):
                end = start + _PART_BYTES
                self._channel.send((PART if end < len(answer) else LAST_PART) + answer[start:end])
                reply = self._channel.receive()
            answer = on_message(reply)

    def close(self) -> None:
        """The judge ends the worker."""


class Notebook:
    def __init__(self, link: Link) -> None:
        self.passer = Passer()
        self.twins = TesterTwins(self.passer)
        self.connection = Connection(link)
        self.unsupported = ""  # completes "A test ..."
        self.is_reporting = False
        self.classes: set[str] = set()  # the student's, of which a test has made objects
        self.before_call: Callable[[], None] = lambda: None
        self.after_call: Callable[[], None] = lambda: None
        self._proxies: dict[int, Any] = {}
        self._random_state = b""
        self._undefined: frozenset[str] = frozenset()  # known until the student's code next runs
        self._display = errands.display_options()
        self._folder = f"{Path.cwd()}/"
        self.begin(Mentions(()), is_snapshot=False)

    def begin(self, mentions: Mentions, *, is_snapshot: bool) -> None:
        """A doctest keeps the variables that it began with, whatever a call then assigns."""
        self.mentions, self._draws = mentions, mentions.uses_randomness
        self.doubts: set[str] = set()
        self.has_given = False  # the worker has seen a value of the test's
        self.thrown: Thrown | None = None
        self.returned: Any = UNDEFINED  # by the latest call of this statement
        self._wants_snapshot = is_snapshot
        self._has_snapshot = False

    def look_around(self) -> None:
        """Once the notebook has run on. It saves a question for each builtin that a test uses."""
        with contextlib.suppress(Exception):  # the notebook may have broken its own libraries
            reused, display = self.errand(errands.outlook)
            self._undefined = errands.BUILTINS.difference(reused.split())
            if display and display != self._display:
                self._display = display
                errands.set_display_options(*display)

    def perform(self, label: str, call: Call) -> Any:
        """Runs the student's code, and brings back its effects as if it had run here."""
        if self.is_reporting:  # or the notebook would learn that the test has failed
            raise TypeError("feedback does not run the student's code")
        arguments = call.arguments
        self.has_given |= bool(arguments)
        self.before_call()
        self.give_random_state()
        use = self.twins.use(call, list(map(self._as_seen_there, arguments)))
        use.records = self.mentions.uses_signals
        use.remembers = self._wants_snapshot and not self._has_snapshot
        self._has_snapshot = self._wants_snapshot
        used = self._request(use)
        value = self.twins.value_of(used)
        self.take_random_state()
        self.after_call()
        sys.stdout.write(used.printed.decode(errors="replace"))
        for warning in map(as_error, used.warnings):
            warnings.warn(warning if isinstance(warning, Warning) else str(warning), stacklevel=1)
        for level, logger, message in (line.split(" ", 2) for line in used.logged):
            logging.getLogger(logger).log(int(level), "%s", message)
        self._raise(used)
        if call.args is not None and not call.through:
            self.returned = value
        return value

    def _as_seen_there(self, argument: Any) -> Any:
        """A temporary file lies in the tester's folder, and its twin in the worker's."""
        is_path = issubclass(type(argument), (str, Path))
        is_ours = is_path and str(argument).startswith(self._folder)
        return type(argument)(str(argument).removeprefix(self._folder)) if is_ours else argument

    def variable(self, name: str) -> Any:
        if name in self._undefined and not self._has_snapshot:
            return UNDEFINED
        use = self.twins.use(Call(None, name))
        use.recalls = self._has_snapshot
        used = self._request(use)
        value = self.twins.value_of(used)
        return UNDEFINED if used.raised else value

    def set_variable(self, name: str, *value: Any) -> None:
        """Without a value, it deletes."""
        self.has_given = True
        call = Call(None, None, (TEST_MODULE, name, *value), through=errands.change)
        self.twins.value_of(self._request(self.twins.use(call, call.arguments)))

    def match_twins(self, *, has_run: bool) -> None:
        """`has_run` says whether the student's code may have changed any."""
        use = self.twins.use(_NOTHING, all_sizes=True)
        if use.changed or (has_run and use.kept):
            self.twins.value_of(self._request(use))

    def errand(self, function: Callable[..., Any], *args: Any) -> Any:
        self.has_given |= bool(args)
        used = self._request(Use(Call(None, None, args, through=function)))
        self._raise(used)
        return used.value

    def _raise(self, used: Used) -> None:
        if used.raised:
            self.thrown = used.raised
            raise as_error(used.raised)

    def start_statement(self, source: str) -> None:
        """Passing the random state to and fro would treble the cost of each call."""
        self.give_random_state()
        self._draws = self.mentions.may_draw(source)
        self.take_random_state()

    def take_random_state(self) -> None:
        if self._draws:
            with contextlib.suppress(Exception):  # the notebook may have broken its own NumPy
                errands.set_random_state(None, *self.errand(errands.random_state))
            self._random_state = pickle.dumps(errands.random_state())

    def give_random_state(self) -> None:
        if self._draws:
            state = errands.random_state()
            if pickle.dumps(state) != self._random_state:
                with contextlib.suppress(Exception):
                    self.errand(errands.set_random_state, *state)

    def _request(self, use: Use) -> Used:
        if not self.connection.is_alive:
            raise WorkerLost
        self.has_given |= bool(use.changed)
        if not errands.only_reads(use.call):
            self._undefined = frozenset()
        try:
            used: Used = self.connection.request(
                use, Used, on_message=self._on_message, revive=self._revive, dumps=self._dumps
            )
        except Stopped:
            raise WorkerLost from None
        if used.is_unread:
            self._has_snapshot &= not use.remembers
            self.twins.take_back(use)
        return used

    def _dumps(self, use: Use) -> bytes:
        return self.passer.dumps(use.flattened())

    def _on_message(self, message: Message) -> bytes | None:
        return self.passer.answer(message) if isinstance(message, Relayed) else None

    def _revive(self, handle: wire.Handle) -> Any:
        """One object has one proxy, so `is` works."""
        if handle.number not in self._proxies:
            self._proxies[handle.number] = one = stand_in(self, handle)
            if not is_proxy(one) and isinstance(one, type):
                self.passer.handles[id(one)] = handle
        return self._proxies[handle.number]
