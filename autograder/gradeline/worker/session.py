"""Answers the judge's requests about one submission."""

import inspect
import io
import pickle
import threading
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

from gradeline.protocol import wire
from gradeline.protocol.channel import Channel
from gradeline.source.program import Key, Program, describe_error
from gradeline.worker import findings, surroundings
from gradeline.worker.calls import (
    Call,
    Flood,
    Watcher,
    captured_output,
    fingerprint,
    relay_to,
)
from gradeline.worker.loader import Loader, load_main
from gradeline.worker.seeding import reseed

Tell = Callable[[bytes], bytes]  # sends a message in mid-request, and returns the answer


def serve(channel: Channel) -> None:
    """The whole life of a worker process. Its working folder is its own."""
    surroundings.install()
    lock = threading.Lock()

    def tell(message: bytes) -> bytes:
        with lock:
            channel.send(message)
            return channel.receive()

    session = Session()
    while True:
        channel.send(session.answer(channel.receive(), tell))


class Session:
    """Serves a namespace: one that it is given, or the one that it loads."""

    def __init__(self, namespace: dict[str, Any] | None = None) -> None:
        self.namespaces = [] if namespace is None else [namespace]
        self.loader: Loader | None = None
        self.kept: list[Any] = []
        self.tell: Tell = lambda _: b""

    def answer(self, request: bytes, tell: Tell) -> bytes:
        self.tell = tell
        try:
            operation, *arguments = _Unpickler(request, self.kept).load()
            return self._encode(getattr(self, operation)(*arguments))
        except MemoryError:
            return _OUT_OF_MEMORY
        except Flood:
            return self._encode({"stopped": "output"})
        except wire.WireError as error:
            return self._encode({"unsendable": str(error)})

    def _encode(self, reply: dict[str, Any]) -> bytes:
        return wire.encode(reply, self._keep)

    def _keep(self, value: Any) -> wire.Handle:
        self.kept.append(value)
        return wire.Handle(len(self.kept) - 1, type(value).__name__)

    def survey(self, program: Program) -> dict[str, Any]:
        """Runs no student code."""
        return {"attempts": findings.attempts(program)}

    def load(self, program: Program) -> dict[str, Any]:
        def announce(key: Key) -> None:
            self.tell(self._encode({"running": key}))

        for name, content in program.files.items():
            surroundings.save_file(Path(name), content)
        reseed(0)
        with captured_output():
            loader = self.loader = load_main(program, ModuleType("submission"), announce)
            answers = {e.id: findings.describe_answer(loader, e) for e in program.spec.exercises}
        self.namespaces = [loaded.namespace for loaded in loader.loaded]
        return {"answers": answers, "notes": findings.loading_notes(loader)}

    def relay(self, parameter_counts: dict[str, int], graded: str) -> dict[str, Any]:
        def ask(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bytes:
            result = self.tell(self._encode({"relay": name, "args": args, "kwargs": kwargs}))
            if not result:
                raise ValueError(f"our version of {name} cannot take these arguments")
            return result

        main = self.namespaces[0]
        for name, count in parameter_counts.items():
            if main.get(name) is not main.get(graded):
                relay_to(ask, name, self.namespaces, count)
        return {}

    def call(self, call: Call, forget: bool) -> dict[str, Any]:
        if forget:
            self.kept.clear()
        args, kwargs = call.args or (), call.kwargs or {}
        compared = [*args, *kwargs.values()] if call.compare_arguments else []
        before = [fingerprint(argument) for argument in compared]
        reply: dict[str, Any] = {}
        reseed(call.seed)
        with captured_output() as output:
            watcher = Watcher(call.forbid)
            value = None
            try:
                value = self._look_up(call)
                if call.args is not None:
                    with watcher:
                        value = value(*args, **kwargs)
                reply["value"] = pickle.dumps(value) if call.pickled else value
            except (MemoryError, Flood):
                raise
            except BaseException as error:
                if isinstance(error, KeyboardInterrupt) and not self.loader:
                    raise
                reply["error"] = describe_error(error)
                reply["error_class"] = _builtin_class(error)
                if self.loader:
                    causes = findings.why_undefined(self.loader, error)
                    reply["frames"] = self.loader.program.own_frames(error) + causes
                reply["wrong_parameters"] = _cannot_take(value, call)
        reply["changed"] = [n for n, old in enumerate(before) if old != fingerprint(compared[n])]
        observed = {"printed": output.start, "forbidden": watcher.found}
        return reply | {key: text for key, text in observed.items() if text}

    def _look_up(self, call: Call) -> Any:
        if call.owner is None:
            return self.namespaces[0][call.name or ""]
        owner = self.kept[call.owner]
        return getattr(owner, call.name) if call.name else owner


_OUT_OF_MEMORY = wire.encode({"stopped": "memory"}, repr)


class _Unpickler(pickle.Unpickler):
    def __init__(self, request: bytes, kept: list[Any]) -> None:
        super().__init__(io.BytesIO(request))
        self.kept = kept

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (wire.__name__, wire.Handle.__name__):
            return lambda number, _: self.kept[number]
        return super().find_class(module, name)


def _builtin_class(error: BaseException) -> str:
    return next(kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins")


def _cannot_take(function: Any, call: Call) -> bool:
    if call.args is None or not inspect.isfunction(function):
        return False
    try:
        inspect.signature(function).bind(*call.args, **call.kwargs or {})
    except TypeError:
        return True
    return False
