"""Figures are built but not drawn. As in a notebook, `plt.show()` or a cell's end finishes them."""

import importlib.machinery
import sys
from collections.abc import Sequence
from types import ModuleType
from typing import Any

_PYPLOT = "matplotlib.pyplot"


def install() -> None:
    """Importing pyplot is slow, so it is changed when the code first does that."""
    if _PYPLOT in sys.modules:
        _adapt(sys.modules[_PYPLOT])
    elif not any(isinstance(finder, _PyplotFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _PyplotFinder())


def finish_figures() -> None:
    """The next plot starts a new figure. Finished ones can still be read."""
    if getattr(sys.modules.get(_PYPLOT), "_is_adapted", False):
        sys.modules["matplotlib._pylab_helpers"].Gcf.destroy_all()


def _adapt(pyplot: ModuleType) -> None:
    def show(*_: Any, **__: Any) -> None:
        finish_figures()

    def pause(interval: float) -> None:
        """It would draw, and wait."""

    vars(pyplot).update(show=show, pause=pause, _is_adapted=True)


class _PyplotLoader(importlib.machinery.SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        _adapt(module)


class _PyplotFinder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, *_: object
    ) -> importlib.machinery.ModuleSpec | None:
        spec = importlib.machinery.PathFinder.find_spec(name, path) if name == _PYPLOT else None
        if spec and spec.origin:
            spec.loader = _PyplotLoader(name, spec.origin)
        return spec
