"""A test's globals. Builtins and libraries are this process's own; the rest are the student's."""

import builtins
import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from gradeline.tester.errors import Unsupported
from gradeline.tester.names_used import imported, is_supplied
from gradeline.tester.notebook import UNDEFINED, Notebook
from gradeline.tester.passing import TEST_MODULE
from gradeline.tester.proxies import Proxy, TypeOf, is_proxy
from gradeline.worker.notebook import errands

_REPLACED = {"type": TypeOf, "display": lambda *_, **__: None}
_DATA = (np.ndarray, pd.Series, pd.DataFrame, str, list, dict, set)


class Variables:
    """The student's, each asked for once between two calls."""

    def __init__(self, notebook: Notebook) -> None:
        self.notebook = notebook
        self.read: dict[str, Any] = {}  # by the current statement, for feedback
        self._known: dict[str, Any] = {}
        self._is_stale = False

    def get(self, name: str) -> Any:
        if name not in self._known:
            self._known[name] = self.notebook.variable(name)
        self.read[name] = self._known[name]
        return self.read[name]

    def set(self, name: str, *value: Any) -> None:
        self._known.pop(name, None)
        self.notebook.set_variable(name, *value)

    def end_statement(self) -> None:
        self.read, self.notebook.returned = {}, UNDEFINED
        self.notebook.match_twins(has_run=self._is_stale)
        if self._is_stale:
            self.forget()

    def forget_data(self) -> None:
        """A call may assign a variable. Asking again for the function would double its cost."""
        known = self._known.items()
        self._known = {n: one for n, one in known if callable(one) or n in errands.BUILTINS}
        self._is_stale = True

    def forget(self) -> None:
        self._known, self._is_stale = {}, False


class Globals(dict[str, Any]):
    def __init__(self, variables: Variables) -> None:
        super().__init__(__name__=TEST_MODULE, __builtins__=_Fallback(self))
        self.variables = variables
        self.students_builtins: Callable[[str], bool] = lambda _: False
        self.is_shared: Callable[[str], bool] = lambda _: False  # with the notebook, once bound
        self.given: set[str] = set()
        self._shared = dict(dict.items(self))

    def __missing__(self, name: str) -> Any:
        if (value := self.resolve(name)) is UNDEFINED:
            raise KeyError(name)
        return value

    def resolve(self, name: str, *, may_be_builtin: bool = True) -> Any:
        mentions = self.variables.notebook.mentions
        if may_be_builtin and (hasattr(builtins, name) or name in _REPLACED):
            return self._builtin(name)
        if library := mentions.conventional(name):
            return library
        value = self.variables.get(name)
        if is_proxy(value) and (own := _under_real_name(name, value)):
            self.variables.read.pop(name)
            return own
        if is_proxy(value) and mentions.constructs(name):
            self.variables.notebook.classes.add(value._handle.origin)
        if library := mentions.standard_module(name):
            attributes = mentions.attributes_of(name)
            is_data = type(value) in _DATA and all(hasattr(type(value), a) for a in attributes)
            return value if is_data else library
        return value

    def _builtin(self, name: str) -> Any:
        """The student's only where the test is about it, or takes it for a plain variable."""
        notebook, value = self.variables.notebook, self.variables.get(name)
        is_called = name in notebook.mentions.called
        is_variable = not (is_called or is_proxy(value) or isinstance(value, type | tuple))
        if value is not UNDEFINED and (is_variable or self.students_builtins(name)):
            return value
        if is_called and is_proxy(value) and value._handle.origin.startswith(TEST_MODULE):
            notebook.doubts.add(f"calls Python's own {name}, and the notebook defines another.")
        self.variables.read.pop(name)
        return _REPLACED.get(name) or getattr(builtins, name)

    def share_changes(self) -> None:
        for name, value in list(dict.items(self)):
            if self._shared.get(name, UNDEFINED) is not value:
                self._shared[name] = value
                if self.is_shared(name):
                    with contextlib.suppress(Unsupported):  # such as an open database
                        self.variables.set(name, value)
                        self.given.add(name)

    def keep_private(self) -> None:
        self._shared = dict(dict.items(self))

    def discard(self, name: str) -> None:
        """The name is the student's again."""
        dict.pop(self, name, None)
        self._shared.pop(name, None)

    def __delitem__(self, name: str) -> None:
        if name not in self:
            raise KeyError(name)
        self.discard(name)
        if self.is_shared(name):
            self.variables.set(name)

    def __contains__(self, name: object) -> bool:
        return dict.__contains__(self, name) or name in self._students_names()

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*dict.keys(self), *self._students_names()]))

    def _students_names(self) -> list[str]:
        return list(self.variables.notebook.errand(errands.names))

    def keys(self) -> Any:
        return dict.fromkeys(iter(self)).keys()

    def items(self) -> Any:
        return {name: self[name] for name in self}.items()

    def get(self, name: str, default: Any = None) -> Any:
        if dict.__contains__(self, name):
            return self[name]
        is_private = name.startswith("__")  # Python itself asks for some
        value = UNDEFINED if is_private else self.resolve(name, may_be_builtin=False)
        return default if value is UNDEFINED else value


class _Fallback(dict[str, Any]):
    """A class's body skips the globals' own look-up, and asks the builtins."""

    def __init__(self, names: Globals) -> None:
        super().__init__(vars(builtins))
        self._names = names

    def __missing__(self, name: str) -> Any:
        return self._names[name]


def _under_real_name(name: str, proxy: Proxy) -> Any:
    """This process's copy of a library's module, class or function that the notebook imported."""
    module, _, inner = proxy._handle.origin.partition(" ")[0].partition(":")
    is_class = " " in proxy._handle.origin
    if module == TEST_MODULE or (inner or module.rpartition(".")[2]) != name:
        return None
    if module.startswith(("matplotlib", "seaborn")) and not is_class:  # the figures are theirs
        return None
    if is_supplied(module):  # the notebook may have changed its state, or written it anew
        return None
    library = imported(module)
    return getattr(library, inner, None) if inner else library
