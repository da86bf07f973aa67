"""Writes a handout into a folder without losing anyone's edits, and finds drift in one."""

import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from gradeline.checks.launch import COMPILED_ENGINES, ENGINE
from gradeline.checks.local import RECORDING
from gradeline.core.archive import Files
from gradeline.core.atomic import write_atomically
from gradeline.core.errors import UserError
from gradeline.course.assignment import Assignment
from gradeline.handout.build import PYTEST_SETTINGS, build_handout
from gradeline.handout.record import agree, as_text, record

MANIFEST = "_checks/manifest.json"  # what the last build wrote, to tell it from edits
_UNZIPPED_ENGINE = "_checks/gradeline/"  # where Gradeline 0.1.0 put it


def write_handout(assignment: Assignment, folder: Path, force: bool = False) -> None:
    """Writes nothing if that would overwrite an edit, unless forced."""
    if folder.resolve().is_relative_to(assignment.folder):
        raise UserError(f"{folder} is among the private sources. Choose another folder for --out.")
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give --out a folder.")
    files = build_handout(assignment)
    written = _written(folder)
    replaced = [*files, *sorted(n for n in _listing(folder) if n.startswith(_UNZIPPED_ENGINE))]
    present = {name: (folder / name).read_bytes() for name in replaced if (folder / name).is_file()}
    edited = [
        name
        for name, content in present.items()
        if content != files.get(name) and _digest(content) != written.get(name)
    ]
    if edited and not force:
        raise UserError(
            f"{folder} has edits that a build would overwrite: {_some(edited)}. Nothing was "
            "written. Choose another folder, or pass --force to lose them."
        )
    if (folder / _UNZIPPED_ENGINE).is_dir():
        shutil.rmtree(folder / _UNZIPPED_ENGINE)
    for copy in list(folder.glob(COMPILED_ENGINES)):
        copy.unlink()
    for name in _listing(folder) - files.keys():
        if name in written and _digest((folder / name).read_bytes()) == written[name]:
            (folder / name).unlink()
            _remove_if_empty((folder / name).parent)
    for name, content in _with_manifest(files).items():
        if present.get(name) != content:
            write_atomically(folder / name, content)


def _remove_if_empty(folder: Path) -> None:
    if {path.name for path in folder.iterdir()} <= {"__pycache__"}:
        shutil.rmtree(folder)


def drift(assignment: Assignment, folder: Path) -> list[str]:
    """How the folder differs from a fresh build, apart from the last digits of the recording.

    An older engine is no difference, as long as it reads this format of recording.
    """
    fresh, kept = json.loads(as_text(record(assignment))), _read_json(folder / RECORDING)
    is_same = fresh["spec"] == kept.get("spec") and agree(fresh, kept)
    engine = _unedited_engine(folder) if fresh["format"] == kept.get("format") else None
    files = _with_manifest(build_handout(assignment, kept if is_same else fresh, engine))
    found = _listing(folder)
    differences = {
        "missing": files.keys() - found,
        "not from the source": found - files.keys(),
        "changed": {n for n in found & files.keys() if (folder / n).read_bytes() != files[n]},
    }
    return [f"{how}: {_some(sorted(names))}" for how, names in differences.items() if names]


def _unedited_engine(folder: Path) -> bytes | None:
    engine = (folder / ENGINE).read_bytes() if (folder / ENGINE).is_file() else b""
    return engine if _digest(engine) == _written(folder).get(ENGINE) else None


def _written(folder: Path) -> dict[str, str]:
    """The digest of each file that the last build wrote."""
    return dict(_read_json(folder / MANIFEST).get("files", {}))


def _with_manifest(files: Files) -> Files:
    manifest = {"format": 1, "files": {name: _digest(content) for name, content in files.items()}}
    return files | {MANIFEST: json.dumps(manifest, indent=1).encode() + b"\n"}


def _listing(folder: Path) -> set[str]:
    """Without the caches that using a handout leaves behind."""
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {
        path.as_posix()
        for path in paths
        if str(path) == PYTEST_SETTINGS
        or not any(part[0] == "." or part == "__pycache__" for part in path.parts)
    }


def _read_json(path: Path) -> dict[str, Any]:
    """A missing or damaged file vouches for nothing."""
    try:
        return dict(json.loads(path.read_bytes()))
    except (FileNotFoundError, TypeError, ValueError):
        return {}


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _some(names: list[str]) -> str:
    return ", ".join(names[:5]) + (f" and {len(names) - 5} more" if len(names) > 5 else "")
