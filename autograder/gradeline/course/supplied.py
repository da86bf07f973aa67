"""The files that an assignment lists in `files`, for the handout and for grading."""

import posixpath
from collections.abc import Iterator, Sequence
from pathlib import Path

from gradeline.core.archive import list_path
from gradeline.core.errors import UserError
from gradeline.source.program import SOLUTION_NAMES

PUBLIC_SUITE = ("test_public.py", "suite_helpers.py", "conftest.py")  # handed out as they are
MAX_FILES = 1_000  # each is an entry in every worker's folder

_PRIVATE = {
    *SOLUTION_NAMES,
    *("assignment.toml", "mistakes.py", "test_hidden.py", "test_leaderboard.py", "variants.py"),
}


def supplied_files(folder: Path, listed: Sequence[str]) -> dict[str, Path]:
    """By their paths in the handout. A folder stands for all that it holds."""
    where = folder / "assignment.toml"
    names = sorted({name for entry in listed for name in _files_at(folder, entry)})
    for name in names:
        if name.lower() in _PRIVATE or name.lower() in PUBLIC_SUITE:
            raise UserError(f"{where}: {name} cannot be a supplied file. Take it out of files.")
    if len(names) > MAX_FILES:
        raise UserError(f"{where}: files holds more than {MAX_FILES:,} files. Supply a zip.")
    return {name: folder / name for name in names}


def path_within(entry: str) -> str | None:
    """In its plain spelling. None if it leads out of the folder that it starts from."""
    name = posixpath.normpath(entry.replace("\\", "/"))
    return None if name.partition("/")[0] in ("", "..") or ":" in name else name


def _files_at(folder: Path, entry: str) -> Iterator[str]:
    name = path_within(entry)
    if name and (folder / name).is_file():
        yield name
    elif name and (inside := list(list_path(folder / name) if (folder / name).is_dir() else ())):
        yield from (posixpath.normpath(f"{name}/{member.name}") for member in inside)
    else:
        raise UserError(
            f"{folder / 'assignment.toml'}: files lists {entry}, but there is no such file in "
            f"{folder}. Put it there, and give its path from that folder."
        )
