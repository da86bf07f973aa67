"""Writes a request for the worker. What holds a test's code stays here, and is called back."""

import importlib
import io
import pickle
import sys
from types import BuiltinMethodType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

from gradeline.protocol.messages import JudgeFunction, Relayed
from gradeline.protocol.notebook_requests import Resume
from gradeline.protocol.pickling import Pickler
from gradeline.protocol.signatures import parameters_of
from gradeline.protocol.wire import Handle
from gradeline.tester.errors import Unsupported
from gradeline.worker.calls import builtin_class

TEST_MODULE = "__main__"

_SPECIAL = {"__iter__", "__next__", "__len__", "__getitem__", "__enter__"}


class Passer:
    def __init__(self) -> None:
        self.handles: dict[
            int, Handle
        ] = {}  # of the student's error classes, by their stand-ins' ids
        self._kept: dict[str, Any] = {}

    def dumps(self, value: Any) -> bytes:
        pickler = _Pickler()
        pickler.kept, pickler.handles = self._kept, self.handles
        try:
            return pickler.bytes_of(value)
        except (pickle.PicklingError, TypeError, AttributeError) as error:
            raise Unsupported(f"passes something that cannot be sent ({error})") from None

    def answer(self, call: Relayed) -> bytes:
        name, _, attribute = call.name.partition(".")
        try:
            target = self._kept[name]
            if attribute.startswith("_") and attribute not in _SPECIAL:
                raise AttributeError(attribute)
            value = getattr(target, attribute) if attribute else target(*call.args, **call.kwargs)
            if attribute in _SPECIAL:
                value = value(*call.args)
            return self.dumps(Resume(self.dumps(value)))
        except (Exception, Unsupported) as error:
            kind = builtin_class(error)
            return self.dumps(Resume(error=kind(str(error))))


class _Pickler(Pickler):
    kept: dict[str, Any]
    handles: dict[int, Handle]

    def reducer_override(self, thing: Any) -> Any:
        if issubclass(type(thing), ModuleType):
            return importlib.import_module, (thing.__name__,)
        if handle := self.handles.get(id(thing)):
            return Handle, (handle.number, "")
        if not stays(thing):
            return super().reducer_override(thing)
        title = thing.__name__ if issubclass(type(thing), FunctionType | type) else "object"
        name = f"{title.replace('.', '_')} {id(thing)}"
        self.kept[name] = thing
        if type(thing) in (FunctionType, MethodType):
            return JudgeFunction, (name, thing.__name__, parameters_of(thing), thing.__doc__)
        return JudgeFunction, (name, title)


def stays(thing: Any) -> bool:
    kind = type(thing)
    if kind in (MethodType, BuiltinMethodType):
        return stays(thing.__self__)
    if issubclass(kind, FunctionType | type):
        return thing.__module__ == TEST_MODULE or "<" in thing.__qualname__
    mock = sys.modules.get("unittest.mock")
    live: tuple[type, ...] = (GeneratorType, io.IOBase, *([mock.NonCallableMock] if mock else []))
    return kind.__module__ == TEST_MODULE or issubclass(kind, live)
