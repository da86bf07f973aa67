"""Imports libraries ahead of time, without their changing how NumPy prints for everyone."""

import builtins
import contextlib
import importlib
from collections.abc import Iterable
from typing import Any

import numpy as np

_print_options: dict[str, dict[str, Any]] = {}  # that each library sets as it is imported


def import_ahead(modules: Iterable[str]) -> None:
    """One that fails here fails again for the code that asks for it."""
    usual: Any = np.get_printoptions()
    for name in modules:
        with contextlib.suppress(Exception):
            importlib.import_module(name)
        if changed := {k: v for k, v in np.get_printoptions().items() if v != usual[k]}:
            _print_options[name.partition(".")[0]] = changed
            np.set_printoptions(**usual)


def replay_on_import() -> None:
    real_import = builtins.__import__

    def import_and_replay(name: str, *args: Any, **kwargs: Any) -> Any:
        if changed := _print_options.pop(name.partition(".")[0], None):
            np.set_printoptions(**changed)
        return real_import(name, *args, **kwargs)

    if _print_options:
        vars(builtins)["__import__"] = import_and_replay
