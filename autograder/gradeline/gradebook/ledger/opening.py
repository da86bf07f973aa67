"""Opens an output folder's ledger, creating or upgrading it as needed."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.gradebook.ledger.database import (
    FORMAT,
    OLDEST_AS_IT_IS,
    SCHEMA,
    STORE_NAME,
    connect,
    explained,
    make_room,
    one_command_at_a_time,
)
from gradeline.gradebook.ledger.store import Store


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Any number of processes may have a ledger open."""
    _expect_store(folder)
    with _opened(folder) as store:
        yield store


@contextmanager
def open_to_grade(folder: Path) -> Iterator[Store]:
    make_room(folder)
    with one_command_at_a_time(folder), _opened(folder) as store:
        yield store


@contextmanager
def open_graded(folder: Path) -> Iterator[Store]:
    """For a command that writes files from results that are all there."""
    _expect_store(folder)
    with one_command_at_a_time(folder), _opened(folder) as store:
        if not store.setting("finished"):
            raise UserError(f"Grading into {folder} did not finish. Run `gradeline grade` again.")
        yield store


def _expect_store(folder: Path) -> None:
    if not (folder / STORE_NAME).is_file():
        raise UserError(f"{folder} holds no grades. Give the --out folder of `gradeline grade`.")


@contextmanager
def _opened(folder: Path) -> Iterator[Store]:
    with explained(folder), closing(connect(folder)) as database:
        store = Store(folder, database)
        if _format(store) < OLDEST_AS_IT_IS:
            _upgrade(store)
        store.refresh()
        yield store


def _format(store: Store) -> int:
    found = int(store.database.execute("PRAGMA user_version").fetchone()[0])
    if found > FORMAT:
        path = store.folder / STORE_NAME
        raise UserError(f"{path} was written by a newer Gradeline. Upgrade Gradeline.")
    return found


def _upgrade(store: Store) -> None:
    from gradeline.gradebook.ledger.format_1 import migrate

    store.database.execute("PRAGMA page_size = 16384")  # large files are then stored faster
    # Format 1 had a write-ahead log, which processes cannot share on a network drive.
    store.database.executescript("PRAGMA journal_mode = DELETE; BEGIN IMMEDIATE")
    found = _format(store)  # another process may have been quicker
    for statement in SCHEMA if found < OLDEST_AS_IT_IS else ():
        store.database.execute(statement)
    if found == 1:
        migrate(store)
    store.database.commit()
