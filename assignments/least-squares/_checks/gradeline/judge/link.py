"""The judge's line to a process that runs student code."""

import math
import signal
import socket
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Protocol

from gradeline.core.spec import Limits
from gradeline.protocol import wire
from gradeline.protocol.channel import Channel

_TICK = 0.1


class Stopped(Exception):
    """The worker is gone. The message completes "Your code ..." and holds no student data."""


class Link(Protocol):
    spent: float  # of the current time budget
    deadline: float  # on the monotonic clock; no budget reaches past it

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        """Passes each message to `on_message`, and its answer back, until that is None."""

    def allow(self, seconds: float) -> None:
        """Starts a new time budget."""

    def close(self) -> None: ...


class ProcessLink(ABC):
    """Holds a process to its time budget, whatever it sends or fails to send."""

    def __init__(self, stream: socket.socket, limits: Limits) -> None:
        stream.settimeout(_TICK)
        self.channel = Channel(stream, self._tick)
        self.limits = limits
        self.exit_code: int | None = None
        self.deadline = math.inf
        self._checked = time.monotonic()
        self.allow(limits.seconds)

    @abstractmethod
    def end(self) -> int:
        """Kills the process, and returns its exit code."""

    def seconds_used(self, elapsed: float) -> float:
        """What the last `elapsed` seconds on the clock are charged as."""
        return elapsed

    def allow(self, seconds: float) -> None:
        self._budget = seconds
        self.spent = 0.0

    def _tick(self) -> None:
        now = time.monotonic()
        if now > self.deadline:
            raise Stopped("was still running when the time for grading was used up")
        if now - self._checked >= _TICK:
            self.spent += self.seconds_used(now - self._checked)
            self._checked = now
            if self.spent > self._budget:
                raise Stopped(f"ran for more than {self.limits.seconds:g} seconds")

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        answer: bytes | None = request
        self._checked = time.monotonic()
        try:
            while answer is not None:
                answer = on_message(self._exchange(answer))
        except BaseException:
            self.close()
            raise

    def _exchange(self, request: bytes) -> bytes:
        try:
            self.channel.send(request)
            return self.channel.receive(wire.MAX_BYTES)
        except ValueError:
            raise Stopped(INTERFERED) from None
        except (EOFError, OSError):
            self.seconds_used(0)
            self.close()
            raise Stopped(self._cause_of_death()) from None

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


INTERFERED = "interfered with the grader's messages"
