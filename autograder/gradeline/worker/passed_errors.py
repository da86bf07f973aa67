"""Passes an error to the process that made the call, so that an `except` there can catch it."""

import contextlib
import os
import site
import sys
from collections.abc import Callable
from dataclasses import dataclass
from types import FunctionType
from typing import Any

from gradeline.protocol.wire.handles import address_of, loaded_at

_ORIGINAL = "<original>"


@dataclass
class Failed:
    """In a pickle, in place of a result."""

    lineage: str
    original: Any = None  # the student's own error, which only passed through our code


def outcome_of(ours: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """The result, or `Failed`. An error's message and our own classes could give our code away."""
    try:
        return ours(*args, **kwargs)
    except MemoryError:
        raise
    except Exception as error:
        public = (kind for kind in type(error).__mro__ if _is_library(kind.__module__))
        return Failed(" ".join(map(address_of, public)), vars(error).get(_ORIGINAL))


def error_like(failure: Failed, message: str = "") -> Exception:
    """Of the nearest class that this process has imported. Its `__init__` is not run."""
    error = Exception(message)
    for kind in map(loaded_at, failure.lineage.split()):
        if isinstance(kind, type) and issubclass(kind, Exception):
            with contextlib.suppress(TypeError):  # a group of errors cannot be empty
                error = kind.__new__(_printable(kind), message)
                break
    vars(error)[_ORIGINAL] = failure.original
    return error


def _printable(kind: type[Exception]) -> type[Exception]:
    """A class's own `__str__` may need what its `__init__` sets."""
    if not isinstance(kind.__str__, FunctionType):
        return kind
    return type(
        kind.__name__, (kind,), {"__str__": Exception.__str__, "__module__": kind.__module__}
    )


def _is_library(module: str) -> bool:
    """By where it lies, since a course's module may have any name."""
    package = module.partition(".")[0]
    if package in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    folders = (os.path.dirname(os.__file__), *site.getsitepackages(), site.getusersitepackages())
    places = tuple(os.path.join(folder, package) for folder in folders)
    return file.startswith(places)
