"""A submission loaded in a worker, and the requests that the judge makes of it."""

import math
import pickle
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from gradeline.core.errors import Unreadable
from gradeline.core.wording import printable
from gradeline.judge.link import INTERFERED, Link, Stopped
from gradeline.protocol import wire
from gradeline.source.program import Key, Program
from gradeline.worker.calls import MAX_OUTPUT
from gradeline.worker.session import Session

_LOAD_BUDGET = 6  # times the limit for one statement
_MAX_ANNOUNCEMENTS = 50_000


@dataclass(frozen=True)
class Answer:
    problem: str = ""  # why it cannot be tested; "stub" for an untouched TODO
    digest: str = ""
    text: str = ""  # of a written answer
    reads: tuple[str, ...] = ()  # global data that it depends on
    uses: tuple[str, ...] = ()  # other exercises that it may call
    reads_data: bool = False  # whether any of `reads` is an array or a table


@dataclass
class Connection:
    link: Link
    answers: dict[str, Answer] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    served: set[str] = field(default_factory=set)  # exercises called so far
    is_alive: bool = True
    reply_size: int = 0

    def request(
        self,
        *request: Any,
        on_message: Callable[[dict[str, Any]], bytes | None] = lambda _: None,
        revive: Callable[[wire.Handle], Any] = lambda handle: handle,
    ) -> dict[str, Any]:
        """`on_message` answers what the worker says on the way, and gives None for the reply."""
        reply: dict[str, Any] = {}

        def receive(message: bytes) -> bytes | None:
            nonlocal reply
            self.reply_size = len(message)
            try:
                reply = wire.decode(message, revive)
            except wire.WireError:
                raise Stopped(INTERFERED) from None
            if not isinstance(reply, dict):
                raise Stopped(INTERFERED)
            if "stopped" in reply:
                is_memory = text_in(reply, "stopped") == "memory"
                raise Stopped("ran out of memory" if is_memory else _FLOOD)
            return on_message(reply)

        try:
            self.link.ask(pickle.dumps(request, pickle.HIGHEST_PROTOCOL), receive)
        except BaseException:
            self.close()
            raise
        return reply

    def close(self) -> None:
        self.is_alive = False
        self.link.close()


_FLOOD = f"printed more than {MAX_OUTPUT:,} characters"


def text_in(reply: Any, key: str, limit: int = 2_000) -> str:
    """A worker can send anything, so whatever is not text counts as none."""
    value = reply.get(key) if isinstance(reply, dict) else None
    return printable(value[:limit]) if isinstance(value, str) else ""


def texts_in(reply: Any, key: str) -> tuple[str, ...]:
    values = reply.get(key) if isinstance(reply, dict) else None
    values = values[:100] if isinstance(values, list) else []
    return tuple(printable(value[:10_000]) for value in values if isinstance(value, str))


class InProcess:
    """A link to trusted code in this process, over the same wire as any other."""

    spent = 0.0
    deadline = math.inf

    def __init__(self, namespace: dict[str, Any]) -> None:
        self.session = Session(namespace)

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        on_message(self.session.answer(request, lambda message: on_message(message) or b""))

    def allow(self, seconds: float) -> None:
        """Trusted code has no time limit."""

    def close(self) -> None:
        """There is no process to end."""


class Launcher:
    """Loads a program into fresh workers, and learns which statements to leave out."""

    def __init__(
        self, program: Program, start: Callable[[], Link], deadline: float = math.inf
    ) -> None:
        self.deadline = deadline
        self.program = program
        self.start = start

    def launch(self, link: Link | None = None) -> Connection:
        while True:
            connection = Connection(link or self.start())
            connection.link.deadline, link = self.deadline, None
            current: list[Key] = []
            try:
                reply = self._load(connection, current)
            except Stopped as stopped:
                self._leave_out(current[-1] if current else None, f"it {stopped}")
                continue
            for exercise in self.program.spec.exercises:
                answers = reply.get("answers")
                found = answers.get(exercise.id) if isinstance(answers, dict) else None
                texts = (text_in(found, key, 20_000) for key in ("problem", "digest", "text"))
                problem, digest, text = texts
                reads_data = isinstance(found, dict) and found.get("reads_data") is True
                reads, uses = texts_in(found, "reads"), texts_in(found, "uses")
                connection.answers[exercise.id] = Answer(
                    problem, digest, text, reads, uses, reads_data
                )
            connection.notes = texts_in(reply, "notes")
            return connection

    def _load(self, connection: Connection, started: list[Key]) -> dict[str, Any]:
        seconds = self.program.spec.limits.seconds
        spent = 0.0

        def on_message(message: dict[str, Any]) -> bytes | None:
            nonlocal spent
            match message.get("running"):
                case None:
                    return None
                case (str(file), int(position)) if len(started) < _MAX_ANNOUNCEMENTS:
                    spent += connection.link.spent
                    if spent > _LOAD_BUDGET * seconds:
                        started.clear()
                        raise Stopped("took too long to load")
                    started.append((file, position))
                    connection.link.allow(seconds)
                    return b""
            raise Stopped(INTERFERED)

        connection.link.allow(seconds)
        return connection.request("load", self.program, on_message=on_message)

    def _leave_out(self, key: Key | None, cause: str) -> None:
        program = self.program
        failures = len(program.stopped)
        if key and key not in program.stopped and failures < _LOAD_BUDGET * 2:
            stopped = program.stopped | {key: cause}
            last_resort = program.definitions_only or failures + 1 >= _LOAD_BUDGET
            self.program = replace(program, stopped=stopped, definitions_only=last_resort)
        elif not program.definitions_only:
            self.program = replace(program, definitions_only=True)
        else:
            raise Unreadable(f"{program.main} cannot be loaded: {cause}.")
