"""Makes a worker a place where code from a laptop or from Colab still runs."""

import builtins
import concurrent.futures.thread
import multiprocessing.context
import multiprocessing.pool
import os
import sys
import threading
import time
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gradeline.core.spec import Module
from gradeline.worker import foreign_paths, missing_libraries, seeding
from gradeline.worker.callers import is_students
from gradeline.worker.foreign_paths import save_file

__all__ = ["install", "save_file", "supply"]


def install(*, is_notebook: bool = False) -> None:
    """With `is_notebook`, IPython is there, and a library is stood in for only if it is missing."""
    warnings.simplefilter("ignore")
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    missing_libraries.install(is_notebook=is_notebook)
    seeding.install()
    foreign_paths.install()
    _skip_pauses()
    _use_threads_for_processes()


def supply(modules: Sequence[Module]) -> None:
    """Helpers are imported from the working folder, as they are beside a student's notebook."""
    for module in modules:
        if not module.has_todo:
            save_file(Path(module.path), module.text.encode())
    if modules:
        sys.path.insert(0, os.getcwd())


def _skip_pauses() -> None:
    """A pause for the eye, as in an animation, would use up the time limit."""
    real_sleep = time.sleep

    def sleep(seconds: float) -> None:
        caller = sys._getframe(1)
        is_plot = caller.f_globals.get("__name__", "").startswith("matplotlib")
        real_sleep(0 if is_students(caller) or is_plot else seconds)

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
