"""Opens an output folder's database, and says why when it cannot."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

from gradeline.core.errors import UserError

STORE_NAME = "gradeline.db"
FORMAT = 3
OLDEST_AS_IT_IS = 2  # the oldest format that needs no migration

_COMMAND_LOCK, _FILES_LOCK = ".gradeline.lock", ".gradeline-files.lock"
_WAIT_SECONDS = 30  # for another process's transaction
_WAIT_FOR_FILES = 600  # seconds; the marking page may be writing a whole class's feedback
_NEARLY_FULL = 2**20  # bytes

_ONLY_ADDED = {
    "facts": "id INTEGER PRIMARY KEY, kind TEXT, body TEXT",
    "gradings": "id INTEGER PRIMARY KEY, upload INTEGER, outline TEXT, result TEXT",
    "changes": "id INTEGER PRIMARY KEY, student TEXT, body TEXT",
    "contents": "content TEXT PRIMARY KEY, files TEXT",
    "blobs": "digest TEXT PRIMARY KEY, data BLOB",
}
SCHEMA = [
    *(f"CREATE TABLE {table} ({columns})" for table, columns in _ONLY_ADDED.items()),
    *(
        f"CREATE TRIGGER no_{action}_{table} BEFORE {action} ON {table} "
        "BEGIN SELECT RAISE(ABORT, 'the ledger is only added to'); END"
        for table in _ONLY_ADDED
        for action in ("update", "delete")
    ),
    "CREATE INDEX gradings_by_upload ON gradings (upload)",
    "CREATE INDEX changes_by_student ON changes (student)",
    # These two say where the folder is graded, and how far its other files have got.
    "CREATE TABLE IF NOT EXISTS settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "CREATE TABLE pages (student TEXT PRIMARY KEY, folder TEXT, fingerprint TEXT)",
    f"PRAGMA user_version = {FORMAT}",
]


class FolderInUse(UserError):
    pass


def connect(folder: Path) -> sqlite3.Connection:
    """Transactions are begun by hand, and hold the file only while they last."""
    return sqlite3.connect(
        folder / STORE_NAME, timeout=_WAIT_SECONDS, isolation_level=None, check_same_thread=False
    )


def make_room(folder: Path) -> None:
    if not (folder / STORE_NAME).exists():
        for name in ("grades.csv", "report.html", "students"):
            if (folder / name).exists():
                raise UserError(
                    f"{folder} already holds {name}, but no {STORE_NAME}. "
                    "Choose another folder, so that nothing is overwritten."
                )
    folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def explained(folder: Path) -> Iterator[None]:
    """SQLite says "disk I/O error" or "unable to open" for several causes."""
    path = folder / STORE_NAME
    try:
        yield
    except sqlite3.DatabaseError as error:
        if "locked" in str(error):
            raise FolderInUse(
                f"Another Gradeline is using {folder}. Wait for it to end."
            ) from error
        if not all(os.access(place, os.W_OK) for place in (folder, path) if place.exists()):
            problem = f"{folder} is read-only. Make it and its files writable, or work on a copy."
        elif "full" in str(error) or shutil.disk_usage(folder).free < _NEARLY_FULL:
            problem = f"No space is left on the disk of {folder}. Free some, and run this again."
        else:
            problem = f"{path} cannot be used: {error}."
        raise UserError(problem) from error


@contextmanager
def one_command_at_a_time(folder: Path) -> Iterator[None]:
    """For whoever grades or writes the folder's files. Marks can be set meanwhile."""
    with _locked(folder, _COMMAND_LOCK, 0), _locked(folder, _FILES_LOCK, _WAIT_FOR_FILES):
        yield


def between_commands(folder: Path) -> AbstractContextManager[None]:
    """For the marking page, to write the folder's files. A command that starts will wait."""
    return _locked(folder, _FILES_LOCK, 0)


@contextmanager
def _locked(folder: Path, name: str, seconds: float) -> Iterator[None]:
    """SQLite locks a file on every system, and its lock ends with the process."""
    with explained(folder), closing(sqlite3.connect(folder / name, timeout=seconds)) as lock:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        yield
