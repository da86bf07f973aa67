"""The output folder's ledger on disk, from which every other file is written."""

import hashlib
import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
from gradeline.core.results import Result, result_from_dict
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.database import FORMAT, connect
from gradeline.gradebook.ledger.facts import Fact, GradeChange, Outline, Upload
from gradeline.gradebook.ledger.stored_form import KIND_NAMES, load_change, load_fact, to_json

_LARGE_FILE = 2**17


class Store:
    """Facts stay in memory, in `book`. Files and whole results are read one at a time."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self.database = database
        self._forget()

    def _forget(self) -> None:
        self.book = Book()
        self._last_fact = self._last_grading = 0

    @property
    def position(self) -> tuple[int, int]:
        """Of the last fact and the last result that the book holds."""
        return self._last_fact, self._last_grading

    def refresh(self) -> None:
        """Takes in what other processes have added."""
        query = "SELECT id, body, kind FROM facts WHERE id > ? ORDER BY id"
        latest = """SELECT id, outline, upload FROM gradings WHERE id IN
            (SELECT max(id) FROM gradings NOT INDEXED WHERE id > ? GROUP BY upload) ORDER BY id"""
        self.database.execute("SAVEPOINT refresh")  # both of one moment
        try:
            facts = self.database.execute(query, [self._last_fact]).fetchall()
            gradings = self.database.execute(latest, [self._last_grading]).fetchall()
        finally:
            self.database.execute("RELEASE refresh")
        for row, fields in zip(facts, _bodies(facts), strict=True):
            self.book.learn(load_fact(row[2], fields))
            self._last_fact = row[0]
        for row, fields in zip(gradings, _bodies(gradings), strict=True):
            self.book.outlines[row[2]] = Outline(**fields)
            self._last_grading = row[0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, on a book that is up to date. Keep it short: other writers wait."""
        if self.database.in_transaction:
            yield
            return
        self.database.execute("BEGIN IMMEDIATE")
        try:
            self.refresh()
            before = self.position
            yield
            if self.position != before:  # until then, the release that wrote it can still read it
                self.database.execute(f"PRAGMA user_version = {FORMAT}")
            self.database.commit()
        except BaseException:
            self._forget()
            self.database.rollback()
            raise

    def add(self, *facts: Fact) -> None:
        with self.transaction():
            for fact in facts:
                row = KIND_NAMES[type(fact)], to_json(fact)
                added = self.database.execute("INSERT INTO facts VALUES (NULL, ?, ?)", row)
                self._last_fact = added.lastrowid or 0
                self.book.learn(fact)

    def add_result(self, upload: int, result: Result, assignment: str, engine: str) -> None:
        with self.transaction():
            outline = self.book.outline(upload).followed_by(result, assignment, engine)
            row = upload, to_json(outline), to_json(result)
            added = self.database.execute("INSERT INTO gradings VALUES (NULL, ?, ?, ?)", row)
            self._last_grading = added.lastrowid or 0
            self.book.outlines[upload] = outline

    def result(self, upload: int) -> Result:
        query = "SELECT result FROM gradings WHERE upload = ? ORDER BY id DESC"
        found = self.database.execute(query, [upload]).fetchone()
        return result_from_dict(json.loads(found[0])) if found else Result()

    def has_files(self, content: str) -> bool:
        query = "SELECT 1 FROM contents WHERE content = ?"
        return bool(self.database.execute(query, [content]).fetchone())

    def add_files(self, content: str, files: Files) -> None:
        """A file that many students hand in, such as a data set, is stored once."""
        digests = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
        with self.transaction():
            run = self.database.execute
            for name, digest in digests.items():
                if not run("SELECT 1 FROM blobs WHERE digest = ?", [digest]).fetchone():
                    # A large file is mostly pictures, which take long to shrink by very little.
                    packed = zlib.compress(files[name], int(len(files[name]) < _LARGE_FILE))
                    run("INSERT INTO blobs VALUES (?, ?)", [digest, packed])
            run("INSERT OR IGNORE INTO contents VALUES (?, ?)", [content, to_json(digests)])

    def files(self, upload: Upload) -> Files:
        """May be called from any thread."""
        if upload.refusal:
            raise Unreadable(upload.refusal)
        with closing(connect(self.folder)) as database:

            def one(query: str, key: str) -> Any:
                return database.execute(query, [key]).fetchall()[0][0]

            listed = one("SELECT files FROM contents WHERE content = ?", upload.content)
            return {
                name: _unpacked(one("SELECT data FROM blobs WHERE digest = ?", digest))
                for name, digest in json.loads(listed).items()
            }

    def add_changes(self, changes: Iterable[GradeChange]) -> None:
        rows = [(change.student, to_json(change)) for change in changes]
        with self.transaction():
            self.database.executemany("INSERT INTO changes VALUES (NULL, ?, ?)", rows)

    def latest_changes(self) -> dict[str, GradeChange]:
        latest = self._changes("id IN (SELECT max(id) FROM changes GROUP BY student)")
        return {change.student: change for change in latest}

    def changes_of(self, student: str) -> list[GradeChange]:
        return self._changes("student = ?", student)

    def changes_after(self, position: int) -> list[GradeChange]:
        return self._changes("id > ?", position)

    def change_count(self) -> int:
        return int(self.database.execute("SELECT max(id) FROM changes").fetchone()[0] or 0)

    def _changes(self, condition: str, *values: str | int) -> list[GradeChange]:
        query = f"SELECT id, body FROM changes WHERE {condition} ORDER BY id"
        return list(map(load_change, _bodies(self.database.execute(query, values).fetchall())))

    def setting(self, name: str, default: Any = None) -> Any:
        query = "SELECT value FROM settings WHERE name = ?"
        found = self.database.execute(query, [name]).fetchone()
        return json.loads(found[0]) if found else default

    def set(self, name: str, value: object) -> None:
        if self.setting(name) != value:
            self.database.execute("REPLACE INTO settings VALUES (?, ?)", [name, to_json(value)])


def _unpacked(blob: bytes) -> bytes:
    return zlib.decompress(blob, bufsize=len(blob))  # a large file then needs no second copy


def _bodies(rows: list[Any]) -> Any:
    """The JSON in each row's second column. One call parses it faster than many."""
    return json.loads(f"[{','.join(row[1] for row in rows)}]")
