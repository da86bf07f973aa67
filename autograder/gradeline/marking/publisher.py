"""Keeps marks.csv, grades.csv, the report and the feedback up to date while the page is served.

It has its own process, so that writing a large class slows no marker, and so that the files are
still brought up to date if the server is killed.
"""

import gc
import multiprocessing
import signal
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.gradebook.ledger.changes import note_as_listed
from gradeline.gradebook.ledger.database import FolderInUse, between_commands, explained
from gradeline.gradebook.ledger.grades import Grade
from gradeline.gradebook.ledger.marks_merge import MarksFile, merged_grades
from gradeline.gradebook.ledger.opening import open_store
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.output import terminal
from gradeline.gradebook.output.publish import publish
from gradeline.gradebook.output.summary import Summary

_LOOK_SECONDS = 0.4
_RETRY_SECONDS = 5
_LONGEST_REST = 2  # seconds
_LATER = "Marks are saved, but grades.csv and the feedback"


@dataclass(frozen=True)
class Progress:
    position: tuple[int, int] | None = None  # of the ledger, as far as the files have got
    problem: str = ""
    is_waiting: bool = False  # for a command that is using the folder


class Publisher:
    """The server's end."""

    def __init__(self, folder: Path, marker: str | None) -> None:
        self.progress = Progress()
        processes = multiprocessing.get_context("spawn")
        self._line, theirs = processes.Pipe()
        self._process = processes.Process(target=_run, args=(folder, marker, theirs))
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited, for while it starts
        self._process.start()
        signal.signal(signal.SIGINT, handler)
        theirs.close()
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self.progress = self._line.recv()
        self.progress = Progress(problem=f"{_LATER} are not. Start `gradeline mark` again.")

    def finish(self) -> bool:
        """Whether every file is up to date. Ctrl-C gives up waiting."""
        with suppress(OSError, KeyboardInterrupt):
            self._line.send("finish")
            self._process.join()
        self._process.kill()
        return self._process.exitcode == 0


class _TolerantMarksFile(MarksFile):
    """A marks.csv that is refused, or held by a spreadsheet, keeps no other file back."""

    problem = ""

    def merge(self) -> None:
        try:
            super().merge()
        except UserError as refusal:
            self.problem = f"Nothing in marks.csv was applied. Correct it and save it.\n{refusal}"

    def rewrite(self, grades: Iterable[Grade]) -> bool:
        try:
            return bool(self.problem) or super().rewrite(grades)
        except OSError as error:
            self.problem = (
                f"marks.csv cannot be written: {error.strerror}. If it is open, close it."
            )
            return True


def _run(folder: Path, marker: str | None, line: Connection) -> None:
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):  # the server's end is our signal
        signal.signal(getattr(signal, name, signal.SIGINT), signal.SIG_IGN)
    with open_store(folder) as store:
        gc.freeze()
        with suppress(OSError):
            _follow(store, marker, line)
        sys.exit(not _finish(store, marker))


def _follow(store: Store, marker: str | None, line: Connection) -> None:
    """Until the server says that it ends, or has gone."""
    marks = MarksFile(store)
    done, edits, retry_at = None, b"", float("inf")
    rest = 0.0
    while not line.poll(rest + _LOOK_SECONDS):
        rest, started = 0, time.monotonic()
        try:
            with explained(store.folder):
                store.refresh()
                earlier, edits = edits, marks.unmerged()
        except (UserError, OSError) as error:
            line.send(Progress(problem=f"{_LATER} are not: {error}"))
            done = None
            continue
        is_being_saved = edits not in (earlier, b"")
        grounds = store.position, edits
        if not is_being_saved and (grounds != done or time.monotonic() > retry_at):
            progress, _ = _write_files(store, marker)
            line.send(progress)
            done = None if progress.is_waiting else grounds
            retry_at = time.monotonic() + _RETRY_SECONDS if progress.problem else float("inf")
            # A large class takes a second to write, and the markers need the processor too.
            rest = min(_LONGEST_REST, 3 * (time.monotonic() - started))


def _finish(store: Store, marker: str | None) -> bool:
    progress, summary = _write_files(store, marker)
    if progress.is_waiting:
        with suppress(OSError):
            terminal.say("Waiting for the other command that is using the folder.")
    while progress.is_waiting:
        time.sleep(_LOOK_SECONDS)
        progress, summary = _write_files(store, marker)
    with suppress(OSError):  # the terminal may have closed, and then the next command lists them
        if summary:
            terminal.show_changes(summary)
            terminal.show_counts(summary)
            terminal.show_attention(summary)
            note_as_listed(store, any_moved=bool(summary.changes))
        terminal.say(f"\n{progress.problem or 'grades.csv and the feedback are up to date.'}")
    return not progress.problem


def _write_files(store: Store, marker: str | None) -> tuple[Progress, Summary | None]:
    position, marks = store.position, _TolerantMarksFile(store, marker)
    again = Progress(problem=f"{_LATER} wait until you run `gradeline grade` again.")
    try:
        with between_commands(store.folder):
            if not store.setting("finished"):
                return again, None
            store.refresh()
            if store.book.version.format_1_lateness is not None:
                merged_grades(store, marks)
                return again, None
            summary = publish(store, marks)
    except FolderInUse:
        return Progress(is_waiting=True), None
    except (UserError, OSError) as error:
        return Progress(problem=f"{_LATER} are not: {error}"), None
    return Progress(position, marks.problem), summary
