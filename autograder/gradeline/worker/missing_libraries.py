"""Stands in for libraries that only show work or speed it up, in a student's own imports.

A stand-in is never in `sys.modules`, so a real library that looks for one does not find it.
"""

import builtins
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from types import FunctionType
from typing import Any, NoReturn

import numpy as np

from gradeline.worker.callers import is_students
from gradeline.worker.foreign_paths import uploaded

_ALWAYS = {"ipywidgets", "otter", "tqdm"}
_IF_MISSING = {"IPython", "google", "numba", "plotly", "rich", "seaborn"}
_COMPUTING = {"numba", "tqdm"}  # their decorators may change what a function gives
_PARTS_OF_A_CHART = {"containers", "flat", "lines", "patches", "texts"}  # looped over, to label

CHARTING = {"plotly", "seaborn"}

stood_in_for: set[str] = set()  # libraries that are not installed


def install(*, is_notebook: bool = False) -> None:
    real_import = builtins.__import__

    def import_or_stand_in(
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        library = name.partition(".")[0]
        is_ours = library in _LIBRARIES and not level and is_students(sys._getframe(1))
        if is_ours and library in _ALWAYS and not is_notebook:
            return Inert(library)
        try:
            return real_import(name, globals, locals, fromlist or (), level)
        except ModuleNotFoundError:
            # Inside a library that is really there, a missing part stays missing.
            if not is_ours or getattr(sys.modules.get(library), "__file__", None):
                raise
        stood_in_for.add(library)
        return Inert(library)

    vars(builtins).update(__import__=import_or_stand_in)
    if not is_notebook:
        vars(builtins).update(display=print, get_ipython=_Shell)


class Inert:
    """Accepts any call or setting. Used as a value it raises, and so never changes an answer."""

    def __init__(self, library: str) -> None:
        self._library = library

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        is_decorating = len(args) == 1 and isinstance(args[0], FunctionType)
        if is_decorating and self._library not in _COMPUTING:
            return args[0]
        return Inert(self._library)

    def __getattr__(self, name: str) -> Any:
        if name == "__all__":
            return [one for one in _WORKING.get(self._library, ()) if one != "pandas"]
        if name.startswith("__") or name == "_library":
            raise AttributeError(name)
        if name in _PARTS_OF_A_CHART and self._library == "seaborn":
            return ()
        return _WORKING.get(self._library, {}).get(name, Inert(self._library))

    def __getitem__(self, _: object) -> "Inert":
        return Inert(self._library)

    def __setitem__(self, *_: object) -> None:
        return None

    def __enter__(self) -> "Inert":
        return self

    def __exit__(self, *_: object) -> None:
        return None

    def __mro_entries__(self, _: object) -> tuple[type, ...]:
        return ()

    def __repr__(self) -> str:
        return f"<{self._library}, which does nothing in grading>"

    def _refuse(self, *_: object) -> NoReturn:
        raise TypeError(f"{self._library} does nothing in grading, so it has no value to give")

    __bool__ = __len__ = __iter__ = __contains__ = __eq__ = __float__ = __index__ = _refuse
    __hash__ = object.__hash__


class _Shell(Inert):
    """`if get_ipython():` is how code asks whether it is in a notebook."""

    def __init__(self) -> None:
        super().__init__("IPython")

    def __bool__(self) -> bool:  # type: ignore[override]
        return True


class _Bar(Inert):
    """A progress bar passes on what it is wrapped around. As `tqdm`, it also makes new ones."""

    def __init__(self, items: Any = None) -> None:
        super().__init__("tqdm")
        self._items = items

    def __call__(self, iterable: Any = None, *args: Any, **kwargs: Any) -> "_Bar":
        return _Bar(kwargs.get("sequence", iterable))

    def __iter__(self) -> Iterator[Any]:  # type: ignore[override]
        yield from self._items

    def __len__(self) -> int:  # type: ignore[override]
        return len(self._items)

    def __bool__(self) -> bool:  # type: ignore[override]
        return True


def _decorator(change: Callable[[Any], Any]) -> Callable[..., Any]:
    """As numba's are: used bare, or called with a signature and options."""

    def decorator(first: object = None, *_: object, **__: object) -> Any:
        return change(first) if isinstance(first, FunctionType | type) else change

    return decorator


def _map(function: Callable[..., Any], *items: Iterable[Any], **_: object) -> list[Any]:
    return list(map(function, *items))


def _add_progress_methods(*_: object, **__: object) -> None:
    import pandas as pd

    for kind in (
        pd.DataFrame,
        pd.Series,
        pd.api.typing.DataFrameGroupBy,
        pd.api.typing.SeriesGroupBy,
    ):
        for name in ("apply", "map", "aggregate", "transform"):
            if hasattr(kind, name):
                setattr(kind, f"progress_{name}", getattr(kind, name))


_LIBRARIES = _ALWAYS | _IF_MISSING
# The parts through which an answer's values pass, wherever in the library they are taken from.
_WORKING: dict[str, dict[str, Any]] = {
    "google": {"upload": uploaded},
    "IPython": {"get_ipython": _Shell},
    "numba": {
        **dict.fromkeys(("jit", "njit", "jitclass"), _decorator(lambda same: same)),
        "vectorize": _decorator(np.vectorize),
        "prange": range,
    },
    "rich": {"track": _Bar()},
    "tqdm": {
        **dict.fromkeys(("tqdm", "tqdm_notebook"), _Bar()),
        **dict.fromkeys(("trange", "tnrange"), lambda *args, **_: _Bar(range(*args))),
        **dict.fromkeys(("thread_map", "process_map"), _map),
        "tenumerate": lambda iterable, start=0, **_: enumerate(iterable, start),
        "tzip": lambda *items, **_: zip(*items, strict=False),
        "pandas": _add_progress_methods,
    },
}
