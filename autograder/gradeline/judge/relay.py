"""Lets an exercise call our version of another. Only values reach the student's worker."""

import time
from collections.abc import Callable
from typing import Any

from gradeline.judge.link import Stopped
from gradeline.protocol import wire

MAX_CALLS = 100_000
MAX_BYTES = 256 * 2**20
MAX_SECONDS = 120  # on the clock: a backstop, far above what the limit on calls takes

# Takes a name and arguments. Gives the pickled result, or b"" if there is none.
Prerequisites = Callable[[str, tuple[Any, ...], dict[str, Any]], bytes]


class Relay:
    def __init__(self, offered: set[str], prerequisites: Prerequisites) -> None:
        self.offered = offered
        self.prerequisites = prerequisites
        self.used: set[str] = set()
        self.calls = 0
        self.size = 0
        self.deadline = time.monotonic() + MAX_SECONDS

    def __call__(self, message: dict[str, Any]) -> bytes | None:
        match message:
            case {"relay": str(name), "args": tuple(args), "kwargs": dict(kwargs)}:
                return self._answer(name, args, kwargs) if name in self.offered else b""
        return None

    def _answer(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
        self.calls += 1
        if self.calls > MAX_CALLS or self.size > MAX_BYTES or time.monotonic() > self.deadline:
            raise Stopped(f"called {name} too often")
        try:
            self.size += len(wire.encode((args, kwargs), _refuse))
        except wire.WireError:
            return b""
        result = self.prerequisites(name, args, kwargs)
        self.size += len(result)
        if result:
            self.used.add(name)
        return result


def _refuse(value: Any) -> Any:
    raise wire.WireError("objects stay in their worker")
