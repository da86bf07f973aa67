"""The output folder's database: results and marks, from which every other file is written."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gradeline.core.errors import UserError
from gradeline.core.results import CaseResult, ExerciseResult, Result, add_points, result_from_dict
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.intake.table import fold

STORE_NAME = "gradeline.db"
FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE records (student TEXT PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE results (student TEXT PRIMARY KEY, outline TEXT NOT NULL, result TEXT NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.|[. ]$')


@dataclass(frozen=True)
class Record:
    """What is kept of one student's submission, beside its result."""

    student: Student
    folder: str  # below students/
    source: str
    content: str  # a digest of the submission
    assignment: str  # a digest of the assignment that graded it
    engine: str  # a digest of the code that graded it; "" if the result is not to be reused
    group: list[str]
    notes: list[str]
    submitted: str | None
    flagged_late: bool | None
    late_percent: float | None = 0
    late_reason: str = ""


class Store:
    """Records stay in memory. Results, which are large, are read one at a time."""

    def __init__(self, folder: Path, database: sqlite3.Connection) -> None:
        self.folder = folder
        self._database = database
        self.records: dict[str, Record] = {}
        for (text,) in database.execute("SELECT record FROM records"):
            fields = json.loads(text)
            record = Record(**fields | {"student": Student(**fields["student"])})
            self.records[record.student.id] = record
        self._folders = {student: record.folder for student, record in self.records.items()}
        self._similar = {fold(folder): folder for folder in self._folders.values()}

    def setting(self, name: str, default: Any = None) -> Any:
        found = self._database.execute(
            "SELECT value FROM settings WHERE name = ?", [name]
        ).fetchone()
        return json.loads(found[0]) if found else default

    def set(self, **settings: Any) -> None:
        rows = [(name, _to_json(value)) for name, value in settings.items()]
        with self._database:
            self._database.executemany("REPLACE INTO settings VALUES (?, ?)", rows)

    def result(self, student: str, *, outline: bool = False) -> Result:
        """An outline has the points and answers without each test, and is quicker to read."""
        query = f"SELECT {'outline' if outline else 'result'} FROM results WHERE student = ?"
        return result_from_dict(json.loads(self._database.execute(query, [student]).fetchone()[0]))

    def save(self, record: Record, result: Result | None = None) -> None:
        student = record.student.id
        with self._database as database:
            database.execute("REPLACE INTO records VALUES (?, ?)", [student, _to_json(record)])
            if result:
                row = [student, _to_json(_outline(result)), _to_json(result)]
                database.execute("REPLACE INTO results VALUES (?, ?, ?)", row)
        self.records[student] = record

    def remove(self, student: str) -> None:
        with self._database:
            self._database.execute("DELETE FROM records WHERE student = ?", [student])
            self._database.execute("DELETE FROM results WHERE student = ?", [student])
        del self.records[student]

    def folder_for(self, student: str) -> str:
        """The id itself, unless it is no safe name, or this disk takes it for another's."""
        if student in self._folders:
            return self._folders[student]
        name = _UNSAFE.sub("_", student).encode()[:200].decode(errors="ignore")
        students = self.folder / "students"
        if similar := self._similar.get(fold(name)):
            (students / similar).mkdir(parents=True, exist_ok=True)
        if name != student or (similar and (students / name).exists()):
            name += "~" + hashlib.sha256(student.encode()).hexdigest()[:8]
        (students / name).mkdir(parents=True, exist_ok=True)
        self._folders[student] = self._similar[fold(name)] = name
        return name


def _outline(result: Result) -> Result:
    def summed(exercise: ExerciseResult) -> ExerciseResult:
        earned = add_points(case.points for case in exercise.cases)
        return replace(exercise, cases=(CaseResult("", False, earned, passed=True),))

    return replace(result, exercises=tuple(map(summed, result.exercises)))


def _to_json(value: Any) -> str:
    return json.dumps(value, default=vars, separators=(",", ":"))


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """Holds the folder for this process alone. The lock ends with the process."""
    path = folder / STORE_NAME
    if not path.exists():
        for name in ("grades.csv", "report.html", "students"):
            if (folder / name).exists():
                raise UserError(
                    f"{folder} already holds {name}, but no {STORE_NAME}. "
                    "Choose another folder, so that nothing is overwritten."
                )
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=0)) as database:
            database.executescript(
                "PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL;"
                "PRAGMA synchronous = NORMAL; BEGIN EXCLUSIVE; COMMIT;"
            )
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                raise UserError(f"{path} was written by a newer Gradeline. Upgrade Gradeline.")
            if version == 0:
                database.executescript(_SCHEMA)
            yield Store(folder, database)
    except sqlite3.DatabaseError as error:
        if "locked" in str(error):
            raise UserError(f"Another Gradeline is using {folder}. Wait for it to end.") from error
        raise UserError(f"{path} cannot be used: {error}.") from error
