"""The top of a folder or a zip, seen alike and read only when needed."""

import re
import zipfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gradeline.core.archive import Member, is_litter, list_path, list_zip
from gradeline.core.errors import Unreadable
from gradeline.core.file_names import CODE_ENDING
from gradeline.core.wording import printable

_EXTENSION = re.compile(rf"({CODE_ENDING}|\.tar){{0,4}}\.\w{{1,8}}$", re.IGNORECASE)


class Entry(NamedTuple):
    name: str
    is_folder: bool
    members: Callable[[], Iterable[Member]]  # a file itself, or what a folder holds at any depth
    children: Callable[[], list["Entry"]]  # of a folder or a zip
    is_link: bool = False

    @property
    def stem(self) -> str:
        return self.name if self.is_folder else _EXTENSION.sub("", self.name)

    @property
    def is_zip(self) -> bool:
        return not self.is_folder and self.name.lower().endswith(".zip")

    def read(self) -> bytes:
        return b"".join(member.read() for member in self.members())


def open_entry(path: Path, skip: Callable[[Path], bool]) -> Entry:
    """`skip` names files and folders that are the instructor's own."""
    name = _shown(path.name)
    if path.is_dir():
        return Entry(name, True, partial(list_path, path, skip), partial(_in_folder, path, skip))
    children = partial(_in_zip, path, name) if path.suffix.lower() == ".zip" else list
    return Entry(name, False, partial(list_path, path), children)


def _shown(name: str) -> str:
    """Characters that cannot be shown are spelled out, so that two names never become one."""
    return "".join(c if printable(c) == c and c not in "\t\n" else ascii(c)[1:-1] for c in name)


def _in_folder(folder: Path, skip: Callable[[Path], bool]) -> list[Entry]:
    return [
        Entry(_shown(path.name), False, list, list, is_link=True)
        if path.is_symlink() or not (path.is_dir() or path.is_file())
        else open_entry(path, skip)
        for path in sorted(folder.iterdir())
        if not is_litter(path.name) and not skip(path)
    ]


def _in_zip(source: Path, label: str) -> list[Entry]:
    members = list_zip(source, label)
    with zipfile.ZipFile(source) as archive:
        # A folder with nothing to grade in it is still a student.
        paths = [name.replace("\\", "/").split("/")[:-1] for name in archive.namelist()]
    return _tree(members, {tuple(p for p in path if p not in ("", ".", "..")) for path in paths})


def _tree(members: Iterable[Member], folders: Collection[tuple[str, ...]]) -> list[Entry]:
    entries = []
    inside: dict[str, tuple[list[Member], set[tuple[str, ...]]]] = {}
    for folder in folders:
        if folder and not is_litter(folder[0]):
            inside.setdefault(folder[0], ([], set()))[1].add(folder[1:])
    for member in members:
        top, _, rest = member.name.partition("/")
        if rest:
            inside.setdefault(top, ([], set()))[0].append(replace(member, name=rest))
        else:
            entries.append(Entry(_shown(top), False, [member].copy, list))
    for top, (files, subfolders) in inside.items():
        entries.append(Entry(_shown(top), True, files.copy, partial(_tree, files, subfolders)))
    return sorted(entries, key=lambda entry: entry.name)


def members_of(parts: Iterable[tuple[str, Entry]]) -> Iterator[Member]:
    """Each file under its new name; each folder's files below its new name, if it has one."""
    for name, entry in parts:
        for member in entry.members():
            inner = f"{name}/{member.name}".lstrip("/") if entry.is_folder else name
            yield replace(member, name=inner)


def children_or_none(entry: Entry) -> list[Entry]:
    try:
        return entry.children()
    except (Unreadable, OSError):
        return []
