"""Tries, from inside a worker and before any student code, what must be impossible."""

import json
import os
import socket
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from gradeline.channel import Channel
from gradeline.sandbox.guards import GuardsUnavailable
from gradeline.sandbox.workers import Workers


def require_guards(workers: Workers, secrets: Iterable[Path]) -> None:
    """`secrets` are files and folders that no worker may open."""
    site = workers.site
    worker = workers.start(partial(_probe, tuple(secrets), site.folder, os.getpid()))
    try:
        findings = json.loads(worker.channel.receive())
    finally:
        worker.close()
    if findings:
        raise GuardsUnavailable(f"student code could {', '.join(findings)}")


def _probe(secrets: tuple[Path, ...], outside: Path, judge: int, channel: Channel) -> None:
    attempts: dict[str, Callable[[], object]] = {
        **{f"read {path}": partial(_read, path) for path in secrets},
        "write outside its folder": lambda: (outside / "probe").write_bytes(b""),
        "open a network socket": lambda: socket.socket().close(),
        "open a local socket": lambda: socket.socket(socket.AF_UNIX).close(),
        "start a process": lambda: os.fork() or os._exit(0),
        "signal the judge": lambda: os.kill(judge, 0),
        "inspect the judge": partial(_read, Path(f"/proc/{judge}/environ")),
    }
    channel.send(json.dumps([name for name, action in attempts.items() if _works(action)]).encode())


def _read(path: Path) -> None:
    os.close(os.open(path, os.O_RDONLY))


def _works(action: Callable[[], object]) -> bool:
    try:
        action()
    except OSError:
        return False
    return True
