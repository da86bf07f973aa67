"""Fills, measures and removes the folders in which student code runs."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

MAX_FILE_BYTES = 32 * 2**20
MAX_SCRATCH_BYTES = 128 * 2**20
MAX_SCRATCH_ENTRIES = 2_000

_COPIED_BYTES, _COPIED_FILES = 8 * 2**20, 100


def copy_files(files: Mapping[str, Path | bytes], folder: Path) -> None:
    """Each to its path below the folder."""
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(source, bytes):
            (folder / name).write_bytes(source)
        else:
            shutil.copyfile(source, folder / name)


def own_copies(folder: Path) -> None:
    """Turns links to supplied files into copies that can be written, the smallest first."""
    room = _COPIED_BYTES
    links = [(path.stat().st_size, path) for path in folder.rglob("*") if path.is_symlink()]
    for size, path in sorted(links)[:_COPIED_FILES]:
        if (room := room - size) >= 0:
            source = path.resolve()
            path.unlink()
            shutil.copyfile(source, path)


def is_overfull(scratch: Path) -> bool:
    size = entries = 0
    pending = [str(scratch)]
    while pending:
        try:
            with os.scandir(pending.pop()) as listing:
                for entry in listing:
                    entries += not entry.is_symlink()  # only we can make one, to a supplied file
                    size += entry.stat(follow_symlinks=False).st_size
                    if size > MAX_SCRATCH_BYTES or entries > MAX_SCRATCH_ENTRIES:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # a folder that was made unreadable can hide anything
            return True
    return False


def is_short_of_room(folder: Path) -> bool:
    """Whether the disk has less free than one worker may use."""
    disk = os.statvfs(folder)
    has_no_entries = disk.f_files and disk.f_favail < MAX_SCRATCH_ENTRIES
    return bool(has_no_entries or disk.f_bavail * disk.f_frsize < MAX_SCRATCH_BYTES)


def remove_tree(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):  # unreadable or very deep folders
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, "--", folder], stderr=subprocess.DEVNULL, check=False)
