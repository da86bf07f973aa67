"""Opens data/houses.csv for C:/Users/me/Houses.csv, in whichever reader the student uses.

Only a path that fails is looked at, and only one that the student's own code handed over.
"""

import builtins
import contextlib
import errno
import genericpath
import io
import os
import pathlib
import re
import stat
import sys
import traceback
from collections import defaultdict
from collections.abc import Callable
from itertools import islice, zip_longest
from pathlib import Path
from types import FrameType
from typing import Any

import numpy.lib._datasource

from gradeline.core.file_names import folded
from gradeline.worker.callers import is_students

_NOT_HERE = (FileNotFoundError, NotADirectoryError, PermissionError)
_LOOKUPS = ("stat", "listdir", "scandir")
_COPY_NUMBER = re.compile(r" ?\(\d{1,3}\)(?=\.)")  # of a file that was downloaded again
_ON_A_DRIVE = re.compile(r"[A-Za-z]:|[~\\]")
# What a name can cause: it is taken, lies below a file, or is not one that this system allows.
_BAD_NAME = {
    errno.EEXIST,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.ENAMETOOLONG,
    errno.EINVAL,
    errno.EILSEQ,
}
_real_listdir, _real_stat = os.listdir, os.stat


class _Given:
    """The files that came with the assignment or the submission, and their folders.

    Those that the code writes are not found by name: fold2/model.pkl is not fold1/model.pkl.
    """

    def __init__(self) -> None:
        self.home = ""
        self.by_name: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, path: str) -> None:
        self.by_name[folded(os.path.basename(path))].append(os.path.abspath(path))

    def named_like(self, parts: list[str]) -> list[str]:
        """First the one whose path ends most like these parts, and of equals the assignment's."""

        def differences(path: str) -> list[bool]:
            pairs = zip_longest(reversed(parts), reversed(_parts(path)[-len(parts) :]))
            return [wanted != found for wanted, found in pairs]

        found = self.by_name.get(parts[-1]) or self.by_name.get(_COPY_NUMBER.sub("", parts[-1]), [])
        return sorted(found, key=differences)


_given = _Given()


def install() -> None:
    """The working folder must hold the assignment's data by now."""
    _given.home = os.getcwd()
    for folder, folders, files in os.walk(_given.home):
        for name in sorted(folders + files):
            _given.add(os.path.join(folder, name))
    # Every reader ends in one of these. Some modules keep `open` under a name of their own.
    hooked: list[tuple[object, str]] = [
        (builtins, "open"),
        (io, "open"),
        (numpy.lib._datasource, "open"),
        (sys.modules.get("bz2"), "_builtin_open"),
        (sys.modules.get("tarfile"), "bltn_open"),
        *((os, name) for name in _LOOKUPS),
        *((getattr(pathlib, "_NormalAccessor", None), n) for n in ("open", *_LOOKUPS)),  # in 3.10
    ]
    for owner, name in hooked:
        if real := getattr(owner, name, None):
            setattr(owner, name, _Redirected(real))
    for name in ("exists", "isfile", "isdir"):  # Windows has versions that pass by os.stat
        setattr(os.path, name, getattr(genericpath, name))
    _stay_for_missing_folders()


def uploaded(*_: object, **__: object) -> dict[str, bytes]:
    """As Colab's `files.upload()`, with the assignment's data."""
    return {file.name: file.read_bytes() for file in sorted(Path(_given.home, "data").iterdir())}


def save_file(path: Path, content: bytes) -> None:
    """The assignment's own data files are already there, and win. A full disk raises OSError."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except ValueError:  # a name that cannot be encoded
        return
    except OSError as error:
        if error.errno in _BAD_NAME:
            return
        raise
    for made in (path, *path.parents[:-1]):
        _given.add(str(made))


class _Redirected:
    """No function, so that it stays unbound in a class, as the built-in that it replaces does."""

    def __init__(self, real: Callable[..., Any]) -> None:
        self.__wrapped__ = real
        self.__name__ = real.__name__
        self.takes_mode = real.__name__ == "open"
        self.is_listing = real.__name__ in ("listdir", "scandir")
        for able in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks):
            if real in able:
                able.add(self)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            return self.__wrapped__(*args, **kwargs)
        except _NOT_HERE:
            if not args and "file" in kwargs:
                args = (kwargs.pop("file"),)
            mode = (args[1:] or [kwargs.get("mode", "r")])[0] if self.takes_mode else "r"
            found = (
                _meant_by(args[0], self.takes_mode, self.is_listing)
                if args and "r" in mode
                else None
            )
            if found is None:
                raise
        return self.__wrapped__(found, *args[1:], **kwargs)


def _meant_by(missing: object, is_opening: bool, is_listing: bool) -> str | None:
    if not isinstance(missing, str | os.PathLike):
        return None
    path = os.fsdecode(missing)
    parts = _parts(path)
    if not parts or not _is_handed_over(parts[-1]):
        return None
    # Anything missing inside our folder may be something that the code is about to make.
    is_far = _ON_A_DRIVE.match(path) or not Path(os.path.abspath(path)).is_relative_to(_given.home)
    is_missing = isinstance(sys.exc_info()[1], FileNotFoundError)
    is_read = is_opening or is_listing or _numpy_asks()
    by_name = _given.named_like(parts) if is_read or is_far else []
    data = os.path.join(_given.home, "data") if is_listing and is_far and is_missing else None
    for place in filter(None, [_in_any_case(parts), *by_name, data]):
        with contextlib.suppress(OSError):  # the code may have deleted it
            if not stat.S_ISDIR(_real_stat(place).st_mode) or is_listing or is_far:
                return place
    return None


def _numpy_asks() -> bool:
    """Its readers look for a file before they open it."""
    frames = islice(traceback.walk_stack(sys._getframe()), 10)
    return any(frame.f_globals is vars(numpy.lib._datasource) for frame, _ in frames)


def _parts(path: str) -> list[str]:
    return [folded(part) for part in re.split(r"[/\\]", path) if part not in ("", ".")]


def _is_handed_over(name: str) -> bool:
    """Whether the name is in a path among the arguments of the student's latest call."""
    called: FrameType = sys._getframe()
    while called.f_back and not is_students(called.f_back):
        called = called.f_back
    values = list(called.f_locals.values()) if called.f_back else []
    values += [item for value in values if type(value) is tuple for item in value]
    values += [item for value in values if type(value) is dict for item in value.values()]
    paths = (os.fsdecode(value) for value in values if isinstance(value, str | os.PathLike))
    return any(name in _parts(path) for path in paths)


def _in_any_case(parts: list[str]) -> str | None:
    """The same path from the working folder, as Windows would read it."""
    path = os.curdir
    for part in parts:
        try:
            names = sorted(_real_listdir(path))
        except OSError:
            return None
        name = next((name for name in names if folded(name) == part), None)
        if name is None:
            return None
        path = os.path.join(path, name)
    return path


def _stay_for_missing_folders() -> None:
    """Its files are then found by name."""
    real_chdir = os.chdir

    def chdir(path: Any) -> None:
        with contextlib.suppress(*_NOT_HERE if is_students(sys._getframe(1)) else ()):
            real_chdir(path)

    os.chdir = chdir
