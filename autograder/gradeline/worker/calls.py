"""Calls into student code, and what is observed around each call."""

import contextlib
import functools
import inspect
import io
import pickle
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from gradeline.protocol import wire

MAX_OUTPUT = 50_000_000  # characters, in one call or one load
_SHOWN_OUTPUT = 600
_WATCHED_EVENTS = 20_000


@dataclass(frozen=True)
class Call:
    """Reads a global, or an attribute of a kept object, and calls it if there are arguments."""

    owner: int | None
    name: str | None
    args: tuple[Any, ...] | None = None
    kwargs: dict[str, Any] | None = None
    seed: int = 0
    forbid: tuple[str, ...] = ()
    compare_arguments: bool = False
    pickled: bool = False  # the judge passes such a result on unopened


class Flood(BaseException):
    """Student code printed past the limit."""


class Printed(io.TextIOBase):
    """Keeps the start of what is printed, and counts the rest."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.start = ""
        self.size = 0

    def write(self, text: str) -> int:
        if self.size < _SHOWN_OUTPUT:
            self.start += text[: _SHOWN_OUTPUT - self.size]
        self.size += len(text)
        if self.size > MAX_OUTPUT:
            raise Flood
        return len(text)

    @property
    def buffer(self) -> "Printed":
        return Discard()


class Discard(Printed):
    def write(self, text: Any) -> int:
        return len(text)


@contextlib.contextmanager
def captured_output() -> Iterator[Printed]:
    with contextlib.redirect_stdout(Printed()) as output, contextlib.redirect_stderr(Printed()):
        yield output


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


def fingerprint(value: Any) -> object:
    """Differs once a value, or the state of an object such as a model, has changed."""
    if isinstance(value, int | float | str):
        return None
    if type(value) is np.ndarray and value.dtype.kind != "O":
        return value.shape, value.dtype, value.tobytes()
    seen: set[int] = set()

    def state(thing: Any) -> Any:
        if id(thing) in seen or callable(thing) or len(seen) > 50:
            return None
        seen.add(id(thing))
        return getattr(thing, "__dict__", None)

    try:
        return wire.encode(value, state)
    except wire.WireError:
        return None


def relay_to(
    ask: Callable[..., Any], name: str, namespaces: list[dict[str, Any]], count: int
) -> None:
    """Makes every call of the student's `name` go to `ask`, with `count` arguments at most."""
    own = namespaces[0].get(name)
    signature = inspect.signature(own) if isinstance(own, FunctionType) else None

    def relay(*args: Any, **kwargs: Any) -> Any:
        # The student may have renamed parameters, or added optional ones.
        with contextlib.suppress(TypeError):
            if signature:
                bound = signature.bind(*args, **kwargs)
                bound.apply_defaults()
                args, kwargs = bound.args[:count], {}
        return pickle.loads(ask(name, args, kwargs))

    if isinstance(own, FunctionType) and not own.__closure__:
        # Swapping the code reaches aliases and default arguments too; rebinding would not.
        own.__code__, own.__defaults__, own.__kwdefaults__ = _forward.__code__, None, {"_to": relay}
        return
    for namespace in namespaces:
        aliases = [alias for alias, value in namespace.items() if value is own and callable(own)]
        namespace.update(dict.fromkeys(aliases, functools.partial(relay)))
    namespaces[0][name] = relay


def _forward(*args: Any, _to: Callable[..., Any], **kwargs: Any) -> Any:
    return _to(*args, **kwargs)
