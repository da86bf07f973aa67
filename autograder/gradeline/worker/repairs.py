"""Gives a name that was reused by accident, as in `mse = mse(y, p)`, its function back."""

import builtins
import functools
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from inspect import getattr_static
from types import ModuleType
from typing import Any

from gradeline.source.parsing import Statement
from gradeline.source.program import Program
from gradeline.source.slicing import ANY_NAME

_MISSING = object()


@dataclass(frozen=True)
class Binding:
    position: int
    value: Any
    statement: Statement | None = None  # None for a builtin
    is_blank: bool = False


class History:
    """The functions, modules and answers that each name of one file has held."""

    def __init__(self, program: Program, namespace: dict[str, Any]) -> None:
        self._program = program
        self._namespace = namespace
        self._module_name = namespace["__name__"]
        self._answers = {name: e for e in program.spec.exercises for name in e.names}
        self.bindings: defaultdict[str, list[Binding]] = defaultdict(list)
        self.restored: set[str] = set()

    def snapshot(self, names: set[str]) -> dict[str, Any]:
        if ANY_NAME in names:
            return dict(self._namespace)
        return {name: self._namespace[name] for name in names if name in self._namespace}

    def record(
        self, position: int, statement: Statement, names: set[str], before: dict[str, Any]
    ) -> None:
        for name, value in self.snapshot(names).items():
            is_kept = callable(value) or isinstance(value, ModuleType) or name in self._answers
            if is_kept and before.get(name, _MISSING) is not value:
                is_stub = name in statement.names.defined and self._program.is_untouched(statement)
                binding = Binding(position, value, statement, is_stub or is_blank(value))
                self.bindings[name].append(binding)

    def current(self, name: str) -> Binding | None:
        value = self._namespace.get(name, _MISSING)
        return next((b for b in reversed(self.bindings.get(name, ())) if b.value is value), None)

    def last_filled(self, name: str) -> Binding | None:
        filled = (binding for binding in self.bindings.get(name, ()) if not binding.is_blank)
        return max(filled, key=lambda binding: binding.position, default=None)

    def restore_names(
        self, steps: Iterable[tuple[int, Statement]], *, only_broken: bool = False
    ) -> None:
        """`steps` ran, and their functions show how each name is meant to be used."""
        last_call: dict[str, int] = {}
        attributes: defaultdict[str, set[str]] = defaultdict(set)
        for position, statement in steps:
            last_call.update(dict.fromkeys(statement.names.later.called, position))
            for name, attribute in statement.names.later.attributes:
                attributes[name].add(attribute)
        reused = set(filter(self._is_reused, [*attributes, *last_call, *self._answers]))
        meant = {name: self._module(name, attributes[name]) for name in reused & attributes.keys()}
        meant |= {name: self._helper(name, last_call[name]) for name in reused & last_call.keys()}
        meant |= {name: self._answer(name) for name in reused & self._answers.keys()}
        for name, binding in meant.items():
            value = self._namespace.get(name, vars(builtins).get(name, _MISSING))
            is_usable = callable(value) or isinstance(value, ModuleType)
            if binding and binding.value is not value and not (only_broken and is_usable):
                self._namespace[name] = binding.value
                self.restored.add(name)

    def _is_reused(self, name: str) -> bool:
        held = self.bindings.get(name, ())
        return len(held) != 1 or not self.current(name) or name in vars(builtins)

    def _answer(self, name: str) -> Binding | None:
        """The lowest that the student wrote. A stub or a library's function never replaces it."""
        if not self._answers[name].is_callable:
            is_filled = not is_blank(self._namespace.get(name))
            return None if is_filled else self.last_filled(name)
        return max(
            self._functions(name),
            key=lambda b: (not b.is_blank, not b.is_blank and self._is_own(b.value), b.position),
            default=None,
        )

    def _helper(self, name: str, last_call: int) -> Binding | None:
        """Below its callers, the student's own and a library's do not replace each other."""
        held = self._functions(name)
        if name in self._namespace and callable(builtin := vars(builtins).get(name)):
            held = [Binding(-1, builtin), *held]
        above = [self._is_own(b.value) for b in held if b.position < last_call]
        alike = [b for b in held if not above or self._is_own(b.value) == above[-1]]
        return max(alike, key=lambda binding: binding.position, default=None)

    def _module(self, name: str, attributes: set[str]) -> Binding | None:
        for binding in reversed(self.bindings.get(name, ())):
            if isinstance(binding.value, ModuleType) and all(
                getattr_static(binding.value, attribute, _MISSING) is not _MISSING
                for attribute in attributes
            ):
                return binding
        return None

    def _functions(self, name: str) -> list[Binding]:
        return [binding for binding in self.bindings.get(name, ()) if callable(binding.value)]

    def _is_own(self, value: Any) -> bool:
        """Whether the student wrote this function, class or callable object."""
        for _ in range(10):
            inner = getattr_static(value, "__wrapped__", None) or getattr_static(
                value, "pyfunc", None
            )
            inner = value.func if isinstance(value, functools.partial) else inner
            if not callable(inner):
                break
            value = inner
        module = getattr(value, "__module__", None)
        return module == self._module_name or (
            isinstance(module, str) and self._program.module_file(module) is not None
        )


def is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else value is ... or value is None
