"""Figures are built but not drawn. As in a notebook, `plt.show()` or a cell's end finishes them."""

import contextlib
import functools
import importlib.machinery
import sys
from collections.abc import Iterator, Sequence
from types import ModuleType
from typing import Any

_PYPLOT = "matplotlib.pyplot"

_watchers: list[list[Any]] = []


def install() -> None:
    """Importing pyplot is slow, so it is changed when the code first does that."""
    if _PYPLOT in sys.modules:
        _adapt(sys.modules[_PYPLOT])
    elif not any(isinstance(finder, _PyplotFinder) for finder in sys.meta_path):
        sys.meta_path.insert(0, _PyplotFinder())


def finish_figures() -> None:
    """The next plot starts a new figure. Finished ones can still be read."""
    if open_figures := _open_figures():
        open_figures.destroy_all()


@contextlib.contextmanager
def watching_figures() -> Iterator[list[Any]]:
    """Collects the figures that are open at any time within it, oldest first."""
    managers = open_figures.get_all_fig_managers() if (open_figures := _open_figures()) else []
    _watchers.append([manager.canvas.figure for manager in managers])
    try:
        yield _watchers[-1]
    finally:
        _watchers.pop()


def _open_figures() -> Any:
    is_adapted = getattr(sys.modules.get(_PYPLOT), "_is_adapted", False)
    return sys.modules["matplotlib._pylab_helpers"].Gcf if is_adapted else None


def _adapt(pyplot: ModuleType) -> None:
    if hasattr(pyplot, "_is_adapted"):
        return
    _forget_system_fonts()
    real_figure, real_clf = pyplot.figure, pyplot.clf

    @functools.wraps(real_figure)
    def figure(*args: Any, **kwargs: Any) -> Any:
        made = real_figure(*args, **kwargs)
        for figures in _watchers:
            figures.append(made)
        return made

    def clf() -> None:
        """Scripts clear a figure once they have saved it, which must not erase the answer."""
        if _watchers and any(axes.has_data() for axes in pyplot.gcf().axes):
            pyplot.close()
        else:
            real_clf()

    def show(*_: Any, **__: Any) -> None:
        finish_figures()

    def pause(interval: float) -> None:
        """It would draw, and wait."""

    vars(pyplot).update(figure=figure, clf=clf, show=show, pause=pause, _is_adapted=True)


def _forget_system_fonts() -> None:
    """A worker cannot open them. For a font that it does not know, matplotlib takes its own."""
    own = sys.modules["matplotlib"].get_data_path()
    manager = sys.modules["matplotlib.font_manager"].fontManager
    manager.ttflist = [font for font in manager.ttflist if font.fname.startswith(own)]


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
