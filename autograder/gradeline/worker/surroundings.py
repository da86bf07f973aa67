"""Makes a worker a place where code from a laptop or from Colab still runs."""

import builtins
import concurrent.futures
import contextlib
import importlib.machinery
import multiprocessing.context
import multiprocessing.pool
import os
import re
import sys
import threading
import time
import warnings
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from gradeline.worker import seeding

# Libraries that show or speed up work, and compute nothing that an answer returns.
_ALWAYS_INERT = {"ipywidgets", "otter", "tqdm"}
_INERT_IF_MISSING = {"IPython", "google", "numba", "plotly", "rich", "seaborn"}


def install() -> None:
    warnings.simplefilter("ignore")
    sys.meta_path.insert(0, _InertImporter(_ALWAYS_INERT))
    sys.meta_path.append(_InertImporter(_INERT_IF_MISSING))
    vars(builtins).update(display=print, get_ipython=_Inert, exit=sys.exit, quit=sys.exit)
    seeding.install()
    _find_data_by_name()
    _skip_pauses()
    _use_threads_for_processes()


def save_file(path: Path, content: bytes) -> None:
    """The assignment's own data files are already there, and win."""
    with contextlib.suppress(OSError, ValueError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)


def _find_data_by_name() -> None:
    """Opens data/houses.csv for C:/Users/me/houses.csv."""
    real_open, home = builtins.open, os.getcwd()

    def open_by_name(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        if "r" in mode and isinstance(file, str | os.PathLike) and not os.path.exists(file):
            name = re.split(r"[/\\]", os.fsdecode(file))[-1]
            places = (os.path.join(home, "data", name), os.path.join(home, name))
            file = next(filter(os.path.isfile, places), file)
        return real_open(file, mode, *args, **kwargs)

    builtins.open = open_by_name


def _skip_pauses() -> None:
    """A pause for the eye, as in an animation, would use up the time limit."""
    real_sleep = time.sleep

    def sleep(seconds: float) -> None:
        caller = sys._getframe(1)
        is_student = caller.f_code.co_filename.startswith("<")
        is_plot = caller.f_globals.get("__name__", "").startswith("matplotlib")
        real_sleep(0 if is_student or is_plot else seconds)

    time.sleep = sleep  # type: ignore[assignment]


def _use_threads_for_processes() -> None:
    """A worker cannot start processes. Pools of threads give the same results."""

    def pool(*args: Any, **kwargs: Any) -> multiprocessing.pool.ThreadPool:
        return multiprocessing.pool.ThreadPool(
            2, kwargs.get("initializer"), kwargs.get("initargs", ())
        )

    def executor(*args: Any, **kwargs: Any) -> concurrent.futures.ThreadPoolExecutor:
        return concurrent.futures.ThreadPoolExecutor(2)

    context: Any = multiprocessing.context.BaseContext
    context.Lock = lambda _: threading.Lock()
    context.Pool = vars(multiprocessing)["Pool"] = pool
    vars(concurrent.futures)["ProcessPoolExecutor"] = executor
    threading.stack_size(2**21)  # stacks count towards the memory limit


class _Inert:
    """Accepts any use, and passes on a function or sequence that it is wrapped around."""

    def __init__(self, wrapped: Any = ()) -> None:
        self._wrapped = wrapped

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        first = args[0] if args else kwargs.get("iterable", ())
        return first if isinstance(first, FunctionType) else _Inert(first)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        if name in ("trange", "prange"):
            return lambda *args, **_: _Inert(range(*args))
        return _Inert()

    def __iter__(self) -> Iterator[Any]:
        yield from self._wrapped

    def __enter__(self) -> "_Inert":
        return self

    def __exit__(self, *_: object) -> None:
        return None


class _InertImporter:
    def __init__(self, libraries: set[str]) -> None:
        self.libraries = libraries

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        library = name.partition(".")[0]
        parent = sys.modules.get(library)
        # Inside a library that is really there, a missing part stays missing.
        if library not in self.libraries or getattr(parent, "__file__", None):
            return None
        return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = _Inert().__getattr__
