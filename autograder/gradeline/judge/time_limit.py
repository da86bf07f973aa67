"""Stops a mistake or a variant that never ends, although it runs in the judge's own process."""

import ctypes
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from gradeline.core.spec import Example
from gradeline.judge.link import InProcess
from gradeline.judge.relay import SuiteFault

T = TypeVar("T")

_TICK = 0.25


class Endless(SuiteFault):
    """One of the author's examples ran past the limit."""


class _Stop(KeyboardInterrupt):
    """No `except Exception` catches it."""


class TimeLimit:
    """A thread keeps the time, since Windows has no signal for that."""

    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._endless: set[Example] = set()
        self._is_running = False
        self._spent = 0.0

    @contextmanager
    def watching(self) -> Iterator[None]:
        ended = threading.Event()
        threading.Thread(
            target=self._watch, args=(threading.get_ident(), ended), daemon=True
        ).start()
        try:
            yield
        finally:
            ended.set()

    def _watch(self, thread: int, ended: threading.Event) -> None:
        while not ended.wait(_TICK):
            self._spent += _TICK
            if self._is_running and self._spent > self._seconds + _TICK:
                interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                interrupt(ctypes.c_ulong(thread), ctypes.py_object(_Stop))

    def run(self, example: Example, work: Callable[[], T]) -> T:
        """What has been stopped once is not waited for again."""
        if example not in self._endless:
            try:
                try:
                    self._spent, self._is_running = 0.0, True
                    return work()
                finally:
                    self._is_running = False
            except _Stop:
                self._endless.add(example)
        raise Endless(f"{example.name} ran for more than {self._seconds:g} seconds")


class LimitedLink(InProcess):
    def __init__(self, namespace: dict[str, Any], limit: TimeLimit, example: Example) -> None:
        super().__init__(namespace)
        self._run = partial(limit.run, example)

    def ask(self, request: bytes, on_message: Callable[[bytes], bytes | None]) -> None:
        self._run(partial(super().ask, request, on_message))
