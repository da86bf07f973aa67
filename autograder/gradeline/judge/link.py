"""The judge's line to a process that runs student code."""

import os
import signal
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

from gradeline.core.spec import Limits
from gradeline.judge.budget import Budget, Stopped, TimedOut
from gradeline.judge.clock import ProcessClock
from gradeline.protocol import wire
from gradeline.protocol.channel import Channel
from gradeline.worker.session import Session

INTERFERED = "interfered with the grader's messages"

_TICK = 0.1
_GRACE = 2


class Link(ABC):
    def __init__(self) -> None:
        self.budget = Budget()
        self.allowed = self.spent = 0.0  # seconds, for the current call or statement
        self.unavailable: set[str] = set()  # modules and files that the code could not open

    def allow(self, seconds: float) -> None:
        self.allowed, self.spent = seconds, 0.0

    @abstractmethod
    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        """Passes each message to `on_message`, and its answer back, until that is None."""

    @abstractmethod
    def close(self) -> None: ...


class InProcess(Link):
    """To trusted code in this process, over the same wire as any other, with no time limit."""

    def __init__(self, namespace: dict[str, Any]) -> None:
        super().__init__()
        self.session = Session(namespace)

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        on_message(self.session.answer(request, lambda message: on_message(message) or b""))

    def close(self) -> None:
        """There is no process to end."""


class ProcessLink(Link):
    """Holds a process to its time, whatever it sends or fails to send."""

    def __init__(self, stream: socket.socket, process: int, limits: Limits) -> None:
        super().__init__()
        stream.settimeout(_TICK)
        self.channel = Channel(stream, self._tick)
        self.exit_code: int | None = None
        self.process_id = process
        self._clock = ProcessClock(process)
        self._waited = 0.0  # on the clock, and not yet charged
        self._checked = time.monotonic()
        self.allow(limits.seconds)

    def allow(self, seconds: float, *, interrupts: bool = False) -> None:
        """With `interrupts`, the code gets Ctrl-C at the limit, and a moment to stop by itself."""
        super().allow(seconds)
        self._interrupts, self.has_interrupted = interrupts, False

    @abstractmethod
    def end(self) -> int:
        """Kills the process, and returns its exit code."""

    def excess(self) -> str:
        """Any other limit that the process has passed. Completes "Your code ..."."""
        return ""

    def _tick(self) -> None:
        now = time.monotonic()
        self._waited += now - self._checked
        self._checked = now
        if self._waited >= _TICK:
            if excess := self.excess():
                raise Stopped(excess)
            seconds, self._waited = self._clock.charge_for(self._waited), 0.0
            self.spent += self.budget.charge(seconds)
            if self._interrupts and not self.has_interrupted and self.spent > self.allowed:
                self.has_interrupted = True
                os.kill(self.process_id, signal.SIGINT)
            elif self.spent > self.allowed + (_GRACE if self.has_interrupted else 0):
                raise TimedOut(f"ran for more than {self.allowed:g} seconds")

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        answer: bytes | None = request
        try:
            while answer is not None:
                message = self.exchange(answer)
                started = time.thread_time()
                answer = on_message(message)
                self.budget.charge(time.thread_time() - started)  # work that the student caused
        except BaseException:
            self.close()
            raise

    def exchange(self, request: bytes) -> bytes:
        self._checked = time.monotonic()
        try:
            self.channel.send(request)
            return self.channel.receive(wire.MAX_BYTES)
        except ValueError:
            raise Stopped(INTERFERED) from None
        except (EOFError, OSError):
            self.close()
            raise Stopped(self.excess() or self._cause_of_death()) from None

    def _cause_of_death(self) -> str:
        if self.exit_code is not None and self.exit_code >= 0:
            return "ended the Python process (os._exit or the like)"
        if self.exit_code == -getattr(signal, "SIGKILL", 9):
            return "ran out of memory or cut itself off from the grader"
        return "crashed Python"

    def close(self) -> None:
        if self.exit_code is None:
            self.exit_code = self.end()
            self.channel.stream.close()
