"""What otter's test files and the notebook's first cell call, in the student's kernel.

The kernel imports this as part of `_checks`, and the engine runs in another process. So a check
has a time limit, and touches none of the student's names, modules or random state.

Students keep their notebook when a handout is rebuilt, so `with_guided_export` must stay here.
"""

import atexit
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from .launch import compiled_engine

_FOLDER = Path(__file__).resolve().parents[4]  # above _checks/engine.zip/gradeline/checks
_HAND_IN_NOTEBOOK = (
    "Hand in the notebook itself: choose File > Download (on Colab, Download .ipynb) "
    "and submit that file."
)


class NotYet(Exception):
    """Otter shows this name, then the text."""


def check(name: str, env: dict[str, Any]) -> None:
    if cells := _cells_run(env):
        passed, text = _ask({"exercise": name, "cells": cells, "saved": _last_saved_notebook()})
    else:
        engine = compiled_engine(_FOLDER)
        sys.path.insert(0, engine)
        try:
            from gradeline.checks.namespace import check_namespace
        finally:
            sys.path.remove(engine)
        passed, text = check_namespace(_FOLDER, name, env)
    if not passed:
        # Otter puts the text into the page as it is. An invisible character keeps it text.
        raise NotYet(re.sub(r"[<&](?=\S)", "\\g<0>\u2060", text) + "\n")
    if text:
        print(f"{name}: {text}")


def _cells_run(env: dict[str, Any]) -> list[str]:
    shell = env["get_ipython"]() if "In" in env and "get_ipython" in env else None
    if shell is None or shell.user_ns is not env:
        return []
    return list(shell.history_manager.input_hist_raw[1:])


@cache
def _server() -> "subprocess.Popen[bytes]":
    """It stays, so that only the first check waits for the libraries."""
    command, pipe = [sys.executable, compiled_engine(_FOLDER)], subprocess.PIPE
    server = subprocess.Popen(command, cwd=_FOLDER, stdin=pipe, stdout=pipe)
    atexit.register(server.kill)
    return server


def _ask(request: dict[str, Any]) -> tuple[bool, str]:
    server = _server()
    assert server.stdin
    assert server.stdout
    try:
        server.stdin.write(json.dumps(request).encode() + b"\n")
        server.stdin.flush()
        passed, text = json.loads(server.stdout.readline())
    except BaseException as error:
        _server.cache_clear()
        server.kill()
        server.wait()
        if not isinstance(error, OSError | ValueError):
            raise
        return False, (
            "The checker stopped, which says nothing about your answer. Check again. "
            "If it stops again, `python -m pytest` in a terminal shows why."
        )
    return passed, text


def with_guided_export(grader: Any) -> Any:
    """Makes `grader.export()` need no LaTeX, find a renamed notebook, and say what it packed."""
    otter_export = grader.export

    def export(nb_path: str | None = None, *args: Any, **options: Any) -> None:
        notebook = nb_path or _last_saved_notebook()
        if grader.interpreter or not notebook:  # otter refuses on Colab
            print(f"No zip can be made here. {_HAND_IN_NOTEBOOK}")
            return
        files = list(dict.fromkeys([*options.get("files", ()), *_own_modules()]))
        otter_export(notebook, *args, **{"pdf": False} | options | {"files": files})
        passed, text = _ask({"notebook": str(notebook)})
        print(f"The zip holds {notebook}, as last saved. {text}")
        if not passed:
            print("If you have done more than this, save the notebook and run this cell again.")

    grader.export = export
    return grader


def _own_modules() -> list[str]:
    spec = json.loads((_FOLDER / "_checks/recording.json").read_bytes())["spec"]
    return [module["path"] for module in spec["modules"] if module["has_todo"]]


def _last_saved_notebook() -> str | None:
    ours = (path for path in _FOLDER.glob("*.ipynb") if b"grader.check" in path.read_bytes())
    newest = max(ours, key=lambda path: path.stat().st_mtime, default=None)
    return newest.name if newest else None
