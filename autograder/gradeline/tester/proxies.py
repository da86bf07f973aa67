"""Gives a student's object its own operators, but lets it agree with no value of the test's."""

import copy
import operator
import types
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NoReturn, Protocol

import numpy as np

from gradeline.judge.remote import Performer, Remote, through
from gradeline.protocol.wire.handles import ARITHMETIC, address_of, loaded_at
from gradeline.tester.errors import Unsupported, error_class, is_error_class
from gradeline.tester.names_used import Mentions, imported
from gradeline.worker.notebook import errands

_UNNAMED_BUILTINS = {address_of(k): k for k in vars(types).values() if isinstance(k, type)}


class Home(Performer, Protocol):
    mentions: Mentions
    classes: set[str]
    doubts: set[str]


def is_proxy(value: object) -> bool:
    return issubclass(type(value), Proxy)


def _between(function: Callable[[Any, Any], Any], *, is_reflected: bool = False) -> Any:
    def method(self: "Proxy", other: Any) -> Any:
        if self._may_see(other):
            return self._through(errands.combined, function, other, is_reflected)
        if is_proxy(plain := self._through(errands.plain)):
            self._performer.doubts.add(
                f"compares the student's {self._handle.type_name} object with a value of its own. "
                "The object is not asked whether they match."
            )
            return NotImplemented
        return errands.combined(plain, function, other, is_reflected)

    return method


_compare = _between(operator.eq)


def _equals(self: "Proxy", other: Any) -> Any:
    if self._may_see(other) and self._through(errands.equals_a_stranger):
        return False
    return _compare(self, other)


def _contains(self: "Proxy", item: Any) -> bool:
    if self._may_see(item):
        return bool(self._through(operator.contains, item))
    return any(one is item or one == item for one in self._through(iter))


def _array(self: "Proxy", dtype: Any = None, copy: object = None) -> Any:
    return np.asarray(self._through(np.asarray), dtype)


def _exit(self: "Proxy", kind: Any, error: Any, _: object) -> bool:
    """The object never sees a failed assertion, and so cannot swallow it."""
    if not isinstance(error, Exception) or isinstance(error, AssertionError):
        kind = error = None
    return bool(self._attribute("__exit__")(kind, error, None)) and error is not None


def _operator(name: str) -> Any:
    return getattr(operator, f"__{name}__")


class Proxy(Remote):
    _performer: Home
    _methods: ClassVar[Mapping[str, Callable[..., Any]]] = {
        **Remote._methods,
        **{f.__name__: through(f) for f in (iter, next, reversed, round, abs)},
        **{kind.__name__: through(kind) for kind in (bool, int, float, complex)},
        **{
            n: through(_operator(n))
            for n in ("setitem", "delitem", "index", "neg", "pos", "invert")
        },
        **{name: _between(_operator(name)) for name in (*ARITHMETIC, "lt", "le", "gt", "ge")},
        **{f"r{name}": _between(_operator(name), is_reflected=True) for name in ARITHMETIC},
        "eq": _equals,
        "hash": through(hash),
        "contains": _contains,
        "array": _array,
        "enter": lambda self: self._attribute("__enter__")(),
        "exit": _exit,
    }

    __repr__, __str__, __format__, __dir__ = map(through, (repr, str, format, dir))
    __setattr__, __delattr__ = map(through, (setattr, delattr))

    __copy__ = through(copy.copy)

    def __deepcopy__(self, _: object) -> Any:
        return self._through(copy.deepcopy)

    def _may_see(self, other: Any) -> bool:
        """Where a test makes objects of the student's class, their operators are what it tests."""
        return is_proxy(other) or self._handle.lineage in self._performer.classes

    @staticmethod
    def _class_at(address: str) -> type | None:
        found = _UNNAMED_BUILTINS.get(address) or loaded_at(address)
        return found if isinstance(found, type) else None

    @property
    def __dict__(self) -> Any:  # type: ignore[override]
        return self._attribute("__dict__")

    @property
    def __bases__(self) -> tuple[Any, ...]:
        return tuple(map(own_class, self._attribute("__bases__")))

    def __instancecheck__(self, value: Any) -> bool:
        return bool(self._through(errands.combined, isinstance, value, True))

    def __subclasscheck__(self, kind: Any) -> bool:
        return bool(self._through(errands.combined, issubclass, kind, True))

    def __mro_entries__(self, _: object) -> NoReturn:
        raise Unsupported("defines a subclass of a class of the student's")

    def __getattribute__(self, name: str) -> Any:
        """Every class has these of its own, which would hide the object's."""
        if name in ("__doc__", "__module__", "__annotations__"):
            return self._attribute(name)
        is_read = name == "__class__" and name in self._performer.mentions.words
        if is_read and not self._class_at(self._handle.lineage.partition(" ")[0]):
            return self._attribute(name)
        return object.__getattribute__(self, name)

    def __getattr__(self, name: str) -> Any:
        """Libraries look for such attributes, and would trust one that gives a memory address."""
        is_private = name.startswith("_") and not name.endswith("__")
        is_asked = name in self._performer.mentions.words
        if (name.startswith("__") and "array" in name) or (is_private and not is_asked):
            raise AttributeError(name)
        return self._attribute(name)


def own_class(kind: Any) -> Any:
    """This process's copy of a library's class. Any other stays as it is."""
    address = kind._handle.origin.partition(" ")[0] if is_proxy(kind) else ""
    if address and imported(address.partition(":")[0]):
        return Proxy._class_at(address) or kind
    return kind


class _TypeOf(type):
    def __call__(cls, *args: Any, **kwargs: Any) -> Any:
        if len(args) == 1 and is_proxy(args[0]):
            return own_class(args[0]._through(type))
        return type(*args, **kwargs)

    def __instancecheck__(cls, value: object) -> bool:
        return isinstance(value, type)

    def __eq__(cls, other: object) -> bool:
        return other is cls or other is type

    __hash__ = type.__hash__


TypeOf = _TypeOf("type", (), {})  # takes the place of `type`, which no proxy can answer


def stand_in(home: Home, handle: Any) -> Any:
    """A test must be able to write `is ...` and `except TheirError`."""
    if handle.lineage == "builtins:ellipsis":
        return ...
    if is_error_class(handle.origin):
        return error_class(handle.origin)
    return Proxy.standing_for(home, handle)
