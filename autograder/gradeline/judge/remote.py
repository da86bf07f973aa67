"""Stands, in a test, for a function or an object that stays in the worker."""

import operator
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any, ClassVar, Protocol

from gradeline.core.wording import printable
from gradeline.protocol import wire
from gradeline.protocol.messages import Call
from gradeline.protocol.wire.catalogue import BY_TYPE
from gradeline.protocol.wire.handles import loaded_at


class Performer(Protocol):
    def perform(self, label: str, call: Call) -> Any: ...


def through(function: Any) -> Callable[..., Any]:
    """A method that applies this function to the object, in the worker."""
    return lambda remote, *args: remote._through(function, *args)


def _call(remote: "Remote", /, *args: Any, **kwargs: Any) -> Any:
    return remote._call(args, kwargs)


def _items(remote: "Remote") -> Iterator[Any]:
    items: list[Any] = remote._through(list)
    return iter(items)


class Remote:
    """It offers calls, attributes and the reading of a container. It equals only itself."""

    # Each is offered only where the object has it.
    _methods: ClassVar[Mapping[str, Callable[..., Any]]] = {
        "call": _call,
        "len": through(len),
        "getitem": through(operator.getitem),
        "iter": _items,
    }

    def __init__(self, performer: Performer, handle: wire.Handle, name: str | None = None) -> None:
        """With `name`, it stands for that global of the student's."""
        own = {"_performer": performer, "_handle": handle, "_name": name}
        for key, value in (own | {"_label": name or handle.type_name}).items():
            object.__setattr__(self, key, value)

    _performer: Performer
    _handle: wire.Handle
    _name: str | None
    _label: str

    @classmethod
    def standing_for(
        cls, performer: Performer, handle: wire.Handle, name: str | None = None
    ) -> Any:
        """Its class has the name of the object's, and only the methods that the object has."""
        offered = frozenset(handle.operators.split()).intersection(cls._methods)
        base: Any = cls
        return _with_methods(base, handle.type_name, offered)(performer, handle, name)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """For `isinstance`: the nearest of its classes that this process has imported."""
        return next(filter(None, map(self._class_at, self._handle.lineage.split())), type(self))

    @staticmethod
    def _class_at(address: str) -> type | None:
        """Comparisons trust the classes of plain values, which would have arrived as copies."""
        if not isinstance(kind := loaded_at(address), type):
            return None
        libraries = {base.__module__.partition(".")[0] for base in kind.__mro__}
        is_plain = libraries & {"numpy", "pandas", "collections"} or BY_TYPE.keys() & kind.__mro__
        is_standard = issubclass(kind, _ATOMS) or libraries <= sys.stdlib_module_names
        return None if is_plain or is_standard else kind

    def __reduce_ex__(self, _: object) -> tuple[Any, ...]:
        """Sent back to its worker, this turns into the object that it stands for."""
        return wire.Handle, (self._handle.number, self._name or "")

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any], compare: bool = False) -> Any:
        owner = None if self._name else self._handle.number
        call = Call(owner, self._name, args, kwargs, compare_arguments=compare)
        return self._performer.perform(self._label, call)

    def _through(self, function: Callable[..., Any], *args: Any) -> Any:
        """Applies a library's function to the object, in the worker."""
        call = Call(self._handle.number, None, args or None, through=function)
        return self._performer.perform(self._label, call)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or self._name:
            raise AttributeError(name)
        return self._attribute(name)

    def _attribute(self, name: str) -> Any:
        label = f"{self._label}.{name}"
        value = self._performer.perform(label, Call(self._handle.number, name))
        if issubclass(type(value), Remote):
            object.__setattr__(value, "_label", label)
        return value


def handle_of(value: Any) -> wire.Handle | None:
    """If the value stands for an object in a worker."""
    handle = value._handle if issubclass(type(value), Remote) else value
    return handle if type(handle) is wire.Handle else None


_ATOMS = (int, float, str, bytes, list, tuple, dict)


@lru_cache(maxsize=256)
def _with_methods(base: type[Remote], type_name: str, names: frozenset[str]) -> type[Remote]:
    methods = {f"__{name}__": base._methods[name] for name in names}
    return type(printable(type_name), (base,), methods)
