"""What is observed around a call into student code: printing, libraries, changed arguments."""

import io
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

import numpy as np

from gradeline.protocol import wire
from gradeline.protocol.messages import MAX_PRINTED

_SHOWN_OUTPUT = 600
_WATCHED_EVENTS = 20_000
_UNCHANGING = (int, float, str)


class Flood(BaseException):
    """Student code printed past the limit."""


class Printed(io.TextIOBase):
    """Keeps the start of what is printed, and counts the rest."""

    encoding = "utf-8"
    start = ""
    size = 0

    def write(self, text: str) -> int:
        if self.size < _SHOWN_OUTPUT:
            self.start += text[: _SHOWN_OUTPUT - self.size]
        self.size += len(text)
        if self.size > MAX_PRINTED:
            raise Flood
        return len(text)

    @property
    def buffer(self) -> "Printed":
        return Discard()


class Discard(Printed):
    def write(self, text: Any) -> int:
        return len(text)


class captured_output:
    """As contextlib's two redirections, in fewer steps, since every call pays for it."""

    def __enter__(self) -> Printed:
        self._before, output = (sys.stdout, sys.stderr), Printed()
        sys.stdout, sys.stderr = output, Printed()
        return output

    def __exit__(self, *_: object) -> None:
        sys.stdout, sys.stderr = self._before


class Watcher:
    """Notices calls into forbidden modules, under any alias. A teaching rule, not a guard."""

    def __init__(self, modules: tuple[str, ...]) -> None:
        self.prefixes = tuple(f"{module}." for module in modules)
        self.found = ""
        self.events = 0
        self.importing: FrameType | None = None

    def __enter__(self) -> "Watcher":
        if self.prefixes:
            sys.setprofile(self._observe)
        return self

    def __exit__(self, *_: object) -> None:
        if self.prefixes:
            sys.setprofile(None)

    def _observe(self, frame: FrameType, event: str, _: Any) -> None:
        if self.importing:
            if event == "return" and frame is self.importing:
                self.importing = None
        elif event == "call":
            self.events += 1
            name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}"
            if name.startswith(("importlib.", "_frozen_importlib")):
                self.importing = frame
            elif name.startswith(self.prefixes) and not name.endswith("__getattr__"):
                self.found = next(p[:-1] for p in self.prefixes if name.startswith(p))
            if self.found or self.events > _WATCHED_EVENTS:
                sys.setprofile(None)


def unwatched(function: Callable[..., Any], *args: Any) -> Any:
    """For a call of our own making, which a `Watcher` would slow or hold against the answer."""
    watcher = sys.getprofile()
    sys.setprofile(None)
    try:
        return function(*args)
    finally:
        sys.setprofile(watcher)


def builtin_class(error: BaseException) -> type:
    return next(kind for kind in type(error).__mro__ if kind.__module__ == "builtins")


def fingerprint(value: Any) -> object:
    """Differs once a value, or the state of an object such as a model, has changed."""
    if type(value) is np.ndarray and value.dtype.kind != "O":
        return value.shape, value.dtype, value.tobytes()
    if isinstance(value, _UNCHANGING):
        return None
    seen: set[int] = set()

    def state(thing: Any) -> Any:
        if id(thing) in seen or callable(thing) or len(seen) > 50:
            return None
        seen.add(id(thing))
        return getattr(thing, "__dict__", None)

    try:
        return wire.contents(value, state)
    except wire.WireError:
        return None
