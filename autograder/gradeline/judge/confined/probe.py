"""Tries, from inside a worker and before any student code, what must be impossible."""

import json
import os
import socket
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy

from gradeline.core.archive import list_path
from gradeline.judge.confined.workers import Workers
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import GuardsUnavailable


def require_guards(workers: Workers, secrets: Iterable[Path]) -> None:
    """`secrets` are files, and folders of files, that no worker may read."""
    site = workers.site
    files = tuple(file for secret in secrets for file in _sample(secret, site.folder))
    worker = workers.start(partial(_probe, files, site.folder, os.getpid()))
    try:
        findings = json.loads(worker.channel.receive())
    finally:
        worker.close()
    if findings:
        raise GuardsUnavailable(f"student code could {', '.join(findings)}")


def _sample(secret: Path, ours: Path) -> list[Path]:
    """One file stands for a folder, since a folder among the libraries can be listed."""
    if not secret.is_dir():
        return [secret]
    files = (secret / member.name for member in list_path(secret))
    try:
        return list(islice((file for file in files if not file.is_relative_to(ours)), 1))
    except OSError:
        return [secret]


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
    findings = [name for name, action in attempts.items() if _works(action)]
    # A failed import would look like the student's mistake.
    libraries = (Path(module.__file__ or "") for module in (json, numpy))
    findings += [f"not import {path}" for path in libraries if not _works(partial(_read, path))]
    channel.send(json.dumps(findings).encode())


def _read(path: Path) -> None:
    os.close(os.open(path, os.O_RDONLY))


def _works(action: Callable[[], object]) -> bool:
    try:
        action()
    except OSError:
        return False
    return True
