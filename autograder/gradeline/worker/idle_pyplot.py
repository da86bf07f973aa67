"""Stands in for pyplot while a file loads, which saves its import and the lesson's figures."""

import importlib
from types import ModuleType
from typing import Any

import numpy as np

from gradeline.worker.missing_libraries import Inert


class IdlePyplot(ModuleType):
    def __init__(self) -> None:
        super().__init__("matplotlib.pyplot")
        self._is_awake = False

    def wake(self, is_awake: bool = True) -> None:
        """A function that a test calls may add to a figure that it returns."""
        self._is_awake = is_awake

    def __getattr__(self, name: str) -> Any:
        if self._is_awake and not name.startswith("_"):
            return getattr(importlib.import_module(self.__name__), name)
        return _subplots if name == "subplots" else getattr(Inert("matplotlib"), name)


def _subplots(
    nrows: int = 1, ncols: int = 1, *, squeeze: bool = True, **_: object
) -> tuple[Inert, Any]:
    """A loop over the panels must run as often as it would."""
    panels = np.empty((nrows, ncols), object)
    panels.fill(Inert("matplotlib"))
    return Inert("matplotlib"), panels.squeeze()[()] if squeeze else panels
