"""Reads one submission's files into memory, from folders and zips, within limits.

Nothing is unpacked to disk, so no name in an archive can become a path.
"""

import io
import lzma
import os
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO

from gradeline.core.errors import Unreadable
from gradeline.core.file_names import is_code_file

Files = dict[str, bytes]  # by relative path, with forward slashes

MAX_FILE_BYTES = 50 * 2**20
MAX_TOTAL_BYTES = 200 * 2**20
MAX_ENTRIES = 5_000
MAX_NESTED_ZIPS = 4
MAX_NAME_LENGTH = 1_000
MAX_LISTING_BYTES = 8 * 2**20  # of the tables of contents of its zips, litter included

# Folders and files that tools leave behind. `_checks` is the handout's copy of the engine.
_LITTER = {
    *("__macosx", "__pycache__", "__zip_filename__", "_checks", "desktop.ini"),
    *("node_modules", "site-packages", "thumbs.db", "venv"),
}
_ZIP_FAULTS = (
    *(zipfile.BadZipFile, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, OSError, OverflowError, RuntimeError, ValueError),
)


@dataclass(frozen=True)
class Member:
    """A file that has not been read yet."""

    name: str
    size: int
    read: Callable[[], bytes]


def is_litter(name: str) -> bool:
    return any(part.startswith(".") or part.lower() in _LITTER for part in name.split("/"))


def list_path(path: Path, skip: Callable[[Path], bool] = lambda _: False) -> Iterator[Member]:
    """The file itself, or the files below a folder. Links inside are never followed."""
    if not path.is_dir():
        yield Member(path.name, path.stat().st_size, path.read_bytes)
        return
    pending = [path]
    while pending:  # one level at a time, since os.walk recurses before Python 3.12
        folder, subfolders, names = next(os.walk(pending.pop()), ("", [], []))
        below = (Path(folder, name) for name in sorted(subfolders, reverse=True))
        pending += (
            sub for sub in below if not (is_litter(sub.name) or sub.is_symlink() or skip(sub))
        )
        for file in (Path(folder, name) for name in sorted(names) if not is_litter(name)):
            if file.is_file() and not file.is_symlink():
                yield Member(
                    file.relative_to(path).as_posix(), file.stat().st_size, file.read_bytes
                )


def list_zip(source: Path | IO[bytes], label: str) -> list[Member]:
    try:
        archive = zipfile.ZipFile(source)
    except _ZIP_FAULTS as error:
        raise Unreadable(f"{label} is a damaged or incomplete zip file.") from error
    members = []
    for info in archive.infolist():
        path = info.filename.replace("\\", "/")
        name = "/".join(part for part in path.split("/") if part not in ("", ".", ".."))
        if name and not path.endswith("/") and not is_litter(name):
            # Entries can share one long stream that unpacks to nothing, so reading counts too.
            size = max(info.file_size, info.compress_size)
            members.append(Member(name, size, partial(_unzip, archive, info, label)))
    return members


def _unzip(archive: zipfile.ZipFile, info: zipfile.ZipInfo, label: str) -> bytes:
    if info.flag_bits & 1:
        raise Unreadable(f"{label} is protected by a password.")
    # zipfile puts no bound on what one read of the other methods expands to.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Unreadable(f"{label} uses an unusual compression method. Make a standard zip.")
    try:
        with archive.open(info) as member:
            return member.read(info.file_size)
    except _ZIP_FAULTS as error:
        raise Unreadable(f"{label} is a damaged or incomplete zip file.") from error


def gather(members: Iterable[Member]) -> Files:
    """One submission's files, with each zip replaced by a folder of the same name.

    A damaged or oversized file refuses the submission only if no other can hold the answer.
    """
    gatherer = _Gatherer()
    try:
        gatherer.add(members, depth=0)
    except OSError as error:
        raise Unreadable(f"The submission cannot be read: {error.strerror}.") from error
    files = gatherer.files
    if gatherer.refusals and not any(map(is_code_file, files)):
        raise Unreadable(next(iter(gatherer.refusals.values())))
    if gatherer.refusals:
        files[REFUSALS] = "\n".join(gatherer.refusals.values()).encode(errors="replace")
    return files


REFUSALS = ".refusals"  # why files were left out; as litter, no student's file has this name


class _Gatherer:
    def __init__(self) -> None:
        self.files: Files = {}
        self.refusals: dict[str, str] = {}
        self.entries = 0
        self.size = 0
        self.listing_room = MAX_LISTING_BYTES

    def add(self, members: Iterable[Member], depth: int) -> None:
        for member in members:
            self.entries += 1
            if self.entries > MAX_ENTRIES:
                raise Unreadable(f"The submission has more than {MAX_ENTRIES:,} files.")
            if len(member.name) > MAX_NAME_LENGTH:
                self.refusals[""] = f"A file's path is over {MAX_NAME_LENGTH:,} characters long."
                continue
            if member.size > MAX_FILE_BYTES:
                limit = f"{MAX_FILE_BYTES >> 20} MB"
                self.refusals[member.name] = f"{member.name} is larger than the limit of {limit}."
                continue
            self.size += member.size
            if self.size > MAX_TOTAL_BYTES:
                limit = f"{MAX_TOTAL_BYTES >> 20} MB"
                raise Unreadable(f"The submission unpacks to more than the limit of {limit}.")
            self.add(self._open(member, depth), depth + 1)

    def _open(self, member: Member, depth: int) -> Iterable[Member]:
        """Keeps a plain file; returns what a zip holds."""
        try:
            if not member.name.lower().endswith(".zip"):
                self.files[member.name] = member.read()
                return []
            if depth >= MAX_NESTED_ZIPS:
                raise Unreadable(f"{member.name} is nested in more than {MAX_NESTED_ZIPS} zips.")
            inside = self._list(member)
        except Unreadable as refusal:
            self.refusals[member.name] = str(refusal)
            return []
        return (replace(inner, name=f"{member.name}/{inner.name}") for inner in inside)

    def _list(self, member: Member) -> list[Member]:
        """zipfile parses a table of contents whole, at many times its size in memory."""

        def charge(size: int) -> None:
            if size > self.listing_room:
                raise Unreadable(f"{member.name} lists too many files.")
            self.listing_room -= size

        source = _Metered(member.read())
        source.on_read = charge
        members = list_zip(source, member.name)
        source.on_read = None
        return members


class _Metered(io.BytesIO):
    on_read: Callable[[int], None] | None = None

    def read(self, size: int | None = -1, /) -> bytes:
        content = super().read(size)
        if self.on_read:
            self.on_read(len(content))
        return content
