"""Tries, from inside a worker that holds no student code, what must and must not be possible."""

import os
import socket
from collections.abc import Callable
from functools import partial
from pathlib import Path

from gradeline.protocol.messages import Probe, Probed


def probe(request: Probe) -> Probed:
    attempts: dict[str, Callable[[], object]] = {
        f"read {path}": partial(_read, path) for path in request.secrets
    }
    if request.outside:
        judge = request.judge
        attempts |= {
            "write outside its folder": partial((request.outside / "probe").write_bytes, b""),
            "open a network socket": lambda: socket.socket().close(),
            "open a local socket": lambda: socket.socket(socket.AF_UNIX).close(),
            "start a process": lambda: os.fork() or os._exit(0),
            "signal the judge": lambda: os.kill(judge, 0),
            "inspect the judge": partial(_read, Path(f"/proc/{judge}/environ")),
        }
    return Probed(
        possible=tuple(name for name, action in attempts.items() if _works(action)),
        unreadable=tuple(str(p) for p in request.libraries if not _works(partial(_read, p))),
    )


def _read(path: Path) -> None:
    os.close(os.open(path, os.O_RDONLY))


def _works(action: Callable[[], object]) -> bool:
    try:
        action()
    except OSError:
        return False
    return True
