"""Checks the machine: its guards before any grading, and its part in a student's losses after."""

import contextlib
import importlib.machinery
import os
import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from gradeline.core.archive import list_path
from gradeline.core.errors import MachineFault
from gradeline.core.results import Result
from gradeline.core.scratch import MAX_SCRATCH_BYTES
from gradeline.judge.confined.workers import Workers
from gradeline.judge.connection import Connection
from gradeline.protocol.guards import GuardsUnavailable
from gradeline.protocol.messages import Probe, Probed

_LIBRARIES = ("json", "matplotlib", "numpy", "pandas", "scipy", "sklearn")
_PACKAGE = Path(__file__).resolve().parents[2]
# In a checkout, the package's neighbours can be imported too, and are no libraries.
_OUR_CODE = _PACKAGE if _PACKAGE.parent.name.endswith("-packages") else _PACKAGE.parent


def require_guards(workers: Workers, secrets: Iterable[Path]) -> None:
    """`secrets` are files, and folders of files, that no worker may read."""
    site = workers.site
    files = tuple(file for secret in secrets for file in _sample(secret, site.folder))
    libraries = tuple(filter(None, map(_module_file, _LIBRARIES)))
    found = _probe(workers, Probe(libraries, files, site.folder, os.getpid()))
    if findings := [*found.possible, *(f"not import {path}" for path in found.unreadable)]:
        raise GuardsUnavailable(f"student code could {', '.join(findings)}")


def require_fair_run(workers: Workers, assignment: Path, result: Result) -> None:
    """Raises MachineFault if this machine may have cost the last submission its points.

    Student code can report any error, so the judge looks for itself.
    """
    if not result.failure and all(e.points in (None, e.max_points) for e in result.exercises):
        return
    if workers.wrote_to_full_disk:
        raise MachineFault(
            f"The temporary folder {workers.site.folder.parent} has less than the "
            f"{MAX_SCRATCH_BYTES >> 20} MB free that student code may use. "
            "Make room, or set TMPDIR to another folder, and grade again."
        )
    private = (assignment, _OUR_CODE, *workers.site.protected)
    found = filter(None, map(_library_file, workers.unavailable))
    libraries = tuple(path for path in found if not _is_private(path, private))
    if libraries and (unreadable := _probe(workers, Probe(libraries)).unreadable):
        raise MachineFault(
            f"Student code cannot read the library file {unreadable[0]}. Install that library "
            "into Python's own site-packages, on a local disk and readable by all, and grade again."
        )


def _probe(workers: Workers, request: Probe) -> Probed:
    with contextlib.closing(Connection(workers.start())) as connection:
        return connection.request(request, Probed)


def _module_file(name: str) -> Path | None:
    """Found without importing anything, since the student chose the name."""
    spec, folders = None, None
    for part in name.split(".")[:10]:
        finders = sys.meta_path if folders is None else [importlib.machinery.PathFinder]
        found = (finder.find_spec(part, folders) for finder in finders if part.isidentifier())
        if not (spec := next(filter(None, found), None)):
            return None
        folders = list(spec.submodule_search_locations or ())
    return Path(spec.origin) if spec and spec.has_location and spec.origin else None


def _library_file(name: str) -> Path | None:
    """For a module's name, its file, or any file among the installed packages."""
    if not os.path.isabs(name):
        return _module_file(name)
    path = Path(os.path.normpath(name))
    is_installed = any(path.is_relative_to(f) for f in sys.path if f.endswith("-packages"))
    is_module = path == _module_file(path.parent.name if path.stem == "__init__" else path.stem)
    return path if is_module or (is_installed and os.path.isfile(path)) else None


def _is_private(path: Path, private: Iterable[Path]) -> bool:
    """A private folder may hold Python itself, as a course holds its own environment."""
    path, python = path.resolve(), Path(sys.prefix).resolve()
    holders = [folder for folder in private if path.is_relative_to(folder)]
    return any(not (path.is_relative_to(python) and python.is_relative_to(f)) for f in holders)


def _sample(secret: Path, ours: Path) -> list[Path]:
    """One file stands for a folder, since a folder among the libraries can be listed."""
    if not secret.is_dir():
        return [secret]
    prefixes = (Path(prefix).resolve() for prefix in (sys.prefix, sys.base_prefix))
    readable = [ours, *(prefix for prefix in prefixes if prefix.is_relative_to(secret))]
    files = (secret / member.name for member in list_path(secret))
    try:
        return list(islice((f for f in files if not any(map(f.is_relative_to, readable))), 1))
    except OSError:
        return [secret]
