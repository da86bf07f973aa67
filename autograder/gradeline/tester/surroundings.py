"""Makes modules and patches in the tester lead to those of the student's notebook."""

import builtins
import importlib.machinery
import re
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import Any

from gradeline.protocol.messages import Call
from gradeline.tester.globals import Variables
from gradeline.tester.notebook import UNDEFINED, Notebook
from gradeline.tester.passing import TEST_MODULE
from gradeline.tester.proxies import is_proxy
from gradeline.worker.notebook import errands

_PYPLOT = "matplotlib.pyplot"
# Each needs a real object, and gives a fact about it that the test goes on to judge.
_RUN_THERE = {
    "inspect": ("getsource", "getsourcelines", "getdoc", "getfullargspec", "signature"),
    "dataclasses": ("asdict", "astuple", "fields", "is_dataclass", "replace"),
    "json": ("dumps",),
    "numpy": ("shares_memory", "may_share_memory"),
}
_TO_DO = re.compile(r"NotImplementedError|YOUR CODE|TODO|(^ +|= |return )\.\.\. *$", re.MULTILINE)
_REAL_INPUT = builtins.input


class Surroundings:
    def __init__(self, variables: Variables, supplied: Path) -> None:
        self._notebook = variables.notebook
        self._patches: list[Any] = []  # of unittest.mock, while they are in force
        self._carried: dict[tuple[str, str], tuple[Any, tuple[Any, ...]]] = {}
        self._watches_mock = False
        sys.path.append(str(supplied))
        sys.meta_path.insert(0, _StudentsModules(self._notebook, partial(_is_a_stub, supplied)))
        sys.meta_path.append(_StudentsModules(self._notebook, lambda _: True))
        sys.modules[TEST_MODULE] = _module(TEST_MODULE, variables.get)
        sys.modules["otter"] = sys.modules["otter.test_files"] = _otter_module()
        sys.modules[_PYPLOT] = _remote_module(self._notebook, _PYPLOT)
        if matplotlib := sys.modules.get("matplotlib"):
            vars(matplotlib)["pyplot"] = sys.modules[_PYPLOT]
        for module, names in _RUN_THERE.items():
            for name in names:
                setattr(sys.modules[module], name, _run_there(self._notebook, module, name))

    def prepare(self) -> None:
        """For the test that is about to run."""
        mentions = self._notebook.mentions
        if not self._watches_mock and any(n.startswith("unittest") for n in mentions.imports):
            self._watch_mock()

    def _watch_mock(self) -> None:
        from unittest import mock

        self._watches_mock = True
        patch: Any = mock._patch
        enter, leave = patch.__enter__, patch.__exit__

        def entering(one: Any) -> Any:
            replacement = enter(one)
            self._patches.append(one)
            return replacement

        def leaving(one: Any, *error: object) -> Any:
            self._patches = [other for other in self._patches if other is not one]
            return leave(one, *error)

        patch.__enter__, patch.__exit__ = entering, leaving

    def carry_patches(self) -> None:
        """What a test has replaced in a module is replaced in the worker too, until it is back."""
        wanted = {
            (one.target.__name__, one.attribute): getattr(one.target, one.attribute)
            for one in self._patches
            if type(one.target) is ModuleType and one.attribute not in ("stdout", "stderr")
        }
        if builtins.input is not _REAL_INPUT:
            wanted["builtins", "input"] = builtins.input
        if sys.stdin is not sys.__stdin__:
            wanted["sys", "stdin"] = sys.stdin
        for place, (value, before) in list(self._carried.items()):
            if wanted.get(place, UNDEFINED) is not value:
                self._notebook.errand(errands.change, *place, *before)
                del self._carried[place]
        for place in wanted.keys() - self._carried.keys():
            before = self._notebook.errand(errands.change, *place, wanted[place])
            self._carried[place] = wanted[place], before


def _module(name: str, look_up: Callable[[str], Any]) -> ModuleType:
    def attribute(wanted: str) -> Any:
        value = UNDEFINED if wanted.startswith("__") and wanted != "__all__" else look_up(wanted)
        if value is UNDEFINED:
            raise AttributeError(f"module {name!r} has no attribute {wanted!r}")
        return value

    module = ModuleType(name)
    vars(module).update(__getattr__=attribute, __path__=[])
    return module


def _remote_module(notebook: Notebook, name: str) -> ModuleType:
    return _module(name, lambda wanted: notebook.errand(errands.module_attribute, name, wanted))


def _is_a_stub(supplied: Path, module: str) -> bool:
    """Such a file is for the student to complete. Any other is the instructor's helper."""
    path = supplied / f"{module.replace('.', '/')}.py"
    return path.is_file() and bool(_TO_DO.search(path.read_text(errors="replace")))


class _StudentsModules:
    """Only for what a test imports: a library's optional import never leads to the student."""

    def __init__(self, notebook: Notebook, is_theirs: Callable[[str], bool]) -> None:
        self._notebook = notebook
        self._is_theirs = is_theirs

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        imports = self._notebook.mentions.imports
        if any(f"{one}.".startswith(f"{name}.") for one in imports) and self._is_theirs(name):
            return importlib.machinery.ModuleSpec(name, self)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> ModuleType:
        self._notebook.errand(errands.module_attribute, spec.name, "__name__")
        return _remote_module(self._notebook, spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """It has run in the worker."""


def _otter_module() -> ModuleType:
    """The judge has read each case's points already."""
    module = ModuleType("otter")
    vars(module).update(test_case=lambda *_, **__: lambda function: function, test_files=module)
    return module


def _run_there(notebook: Notebook, module: str, name: str) -> Callable[..., Any]:
    real = getattr(sys.modules[module], name)

    def function(*args: Any, **kwargs: Any) -> Any:
        are_twins = module == "numpy" and all(map(notebook.twins.has_twin, args))
        if args and (are_twins or is_proxy(args[0])):
            call = Call(None, None, (module, name, *args), kwargs, through=errands.applied)
            return notebook.perform(name, call)
        return real(*args, **kwargs)

    return function
