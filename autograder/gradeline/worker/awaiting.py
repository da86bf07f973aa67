"""Runs a top-level statement as Jupyter does, where it may use `await`."""

import ast
import functools
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import asyncio


def execute(tree: ast.Module, label: str, flags: int, namespace: dict[str, Any]) -> None:
    code = compile(tree, label, "exec", flags | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
    if coroutine := eval(code, namespace):  # None, unless the statement awaits
        _loop().run_until_complete(coroutine)


@functools.cache
def _loop() -> "asyncio.AbstractEventLoop":
    """One for all statements, so that a task outlives the one that made it."""
    import asyncio  # slow to import, and seldom needed

    return asyncio.new_event_loop()
