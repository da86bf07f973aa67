"""The kernel's line to the checker, which stays, so that the libraries are imported once."""

import atexit
import json
import subprocess
import sys
from functools import cache
from pathlib import Path
from typing import Any

from .launch import compiled_engine


class CheckerStopped(Exception):
    def __str__(self) -> str:
        return (
            "The checker stopped, which says nothing about your answer. Try again. "
            "If it stops again, `python -m pytest` in a terminal shows why."
        )


@cache
def checker(folder: Path) -> "subprocess.Popen[bytes]":
    command, pipe = [sys.executable, compiled_engine(folder)], subprocess.PIPE
    process = subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe)
    atexit.register(process.kill)
    return process


def ask(folder: Path, request: dict[str, Any]) -> Any:
    if checker(folder).poll() is not None:
        checker.cache_clear()
    process = checker(folder)
    assert process.stdin
    assert process.stdout
    try:
        process.stdin.write(json.dumps(request).encode() + b"\n")
        process.stdin.flush()
        return json.loads(process.stdout.readline())
    except BaseException as error:  # also an interrupt, whose reply would answer the next request
        checker.cache_clear()
        process.kill()
        process.wait()
        if isinstance(error, OSError | ValueError):
            raise CheckerStopped from None
        raise
