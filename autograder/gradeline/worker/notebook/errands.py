"""What the tester has done in the worker. Each takes the notebook's globals or an object first."""

import builtins
import importlib
import io
import random
import sys
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from gradeline.protocol.messages import Call
from gradeline.protocol.wire.catalogue import kind_for, plainer
from gradeline.worker.notebook.folder import Changes, Folder

Globals = dict[str, Any]

BUILTINS = frozenset(vars(builtins))
_DISPLAY = [
    f"display.{name}"
    for name in ("max_rows", "max_columns", "max_colwidth", "precision", "float_format")
]


def nothing(_: Globals) -> None:
    """Twins are brought up to date on the way."""


def names(namespace: Globals) -> list[str]:
    return list(namespace)


def outlook(namespace: Globals) -> tuple[str, Any]:
    """What nearly every check needs: the builtins that the notebook reuses, and how it prints."""
    reused = " ".join(namespace.keys() & BUILTINS)
    try:
        return reused, display_options()
    except Exception:  # the notebook may have broken its own libraries
        return reused, None


def execute(namespace: Globals, source: str) -> None:
    exec(compile(source, "<a test cell>", "exec"), namespace)


def module_attribute(_: Globals, module_name: str, name: str) -> Any:
    module = importlib.import_module(module_name)
    if name == "__all__" and not hasattr(module, name):
        return [one for one in vars(module) if not one.startswith("_")]
    return getattr(module, name)


def combined(value: Any, function: Callable[[Any, Any], Any], other: Any, is_second: bool) -> Any:
    return function(other, value) if is_second else function(value, other)


def change(_: Globals, module_name: str, name: str, *value: Any) -> tuple[Any, ...]:
    """Sets a module's attribute or, without a value, deletes it. Returns the same for undoing."""
    attributes = vars(sys.modules.get(module_name) or importlib.import_module(module_name))
    before = (attributes.pop(name),) if name in attributes else ()
    if value:
        (attributes[name],) = value
    return before


@cache
def folder() -> Folder:
    return Folder()


def changed_files(_: Globals) -> Changes:
    return folder().changes()


def change_files(_: Globals, changes: Changes) -> None:
    folder().apply(changes)


def unpickled(_: Globals, library: str, data: bytes) -> Any:
    return importlib.import_module(library).load(io.BytesIO(data))


def applied(_: Globals, module: str, function: str, /, *args: Any, **kwargs: Any) -> Any:
    return getattr(importlib.import_module(module), function)(*args, **kwargs)


def plain(value: Any) -> Any:
    """The plain value that an object stands for, which no value of the test's has any part in."""
    if isinstance(value, defaultdict):
        return dict(value)
    if not isinstance(value, tuple | np.ndarray) and (kind := kind_for(value)):
        return kind.build(*kind.split(value))
    if hasattr(type(value), "__array__"):
        return np.asarray(value)
    simpler = plainer(value)
    return float(value) if simpler is value and hasattr(type(value), "__float__") else simpler


def equals_a_stranger(value: Any) -> bool:
    try:
        return bool(value == random.SystemRandom().random())
    except Exception:
        return False


def display_options() -> tuple[dict[str, Any], dict[str, Any]]:
    numpy: dict[str, Any] = dict(np.get_printoptions())
    numpy.pop("override_repr", None)
    return numpy, {name: pd.get_option(name) for name in _DISPLAY}


def set_display_options(numpy: dict[str, Any], pandas: dict[str, Any]) -> None:
    np.set_printoptions(**numpy)
    for name in _DISPLAY:
        pd.set_option(name, pandas[name])


def random_state(_: object = None) -> tuple[Any, Any]:
    version, words, gauss = random.getstate()
    return np.random.get_state(), (version, np.array(words), gauss)


def set_random_state(_: object, numpy: Any, python: Any) -> None:
    np.random.set_state(numpy)
    random.setstate((python[0], tuple(python[1].tolist()), python[2]))


def only_reads(call: Call) -> bool:
    """Such a request runs none of the student's code."""
    if call.through:
        return call.through in (nothing, names, outlook, changed_files, random_state)
    return call.owner is None and call.args is None
