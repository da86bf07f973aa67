"""Each student's folder. Only the files whose grounds have changed are written again."""

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress

from gradeline.core.atomic import write_atomically
from gradeline.core.results_json import to_results_json
from gradeline.gradebook.intake.table import fold
from gradeline.gradebook.ledger.facts import short_digest
from gradeline.gradebook.ledger.grades import Grade, marked_result
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.output.feedback import explain
from gradeline.gradebook.output.pages import feedback_page

_FILES = ("results.json", "feedback.html")
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*]|^\.|[. ]$')
_DESIGN = 2  # raise it when the files change, so that folders written before are renewed


def safe_name(student: str) -> str:
    return _UNSAFE.sub("_", student).encode()[:200].decode(errors="ignore")


def name_suffix(student: str) -> str:
    """Tells apart ids whose safe names are alike."""
    return "~" + hashlib.sha256(student.encode()).hexdigest()[:8]


class StudentFiles:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._root = store.folder / "students"
        rows = store.database.execute("SELECT student, folder, fingerprint FROM pages").fetchall()
        self.folders: dict[str, str] = {student: folder for student, folder, _ in rows}
        self._written: dict[str, str] = {student: fingerprint for student, _, fingerprint in rows}

    def publish(self, grades: Sequence[Grade]) -> None:
        for student in self.folders.keys() - self._store.book.work.keys():
            self._remove(student)
        self._name_folders([g.student.id for g in grades if g.student.id not in self.folders])
        wanted = {grade.student.id: self._fingerprint(grade) for grade in grades}
        stale = [g for g in grades if not self._is_written(g.student.id, wanted[g.student.id])]
        if not stale:
            return
        # If this is cut short, nothing claims to know what these files hold.
        self._record({grade.student.id: "" for grade in stale})
        for grade in stale:
            self._write(grade)
        self._record({grade.student.id: wanted[grade.student.id] for grade in stale})

    def _fingerprint(self, grade: Grade) -> str:
        rows = [
            (name, row.counts and row.counts.token, row.comment, bool(row.question))
            for name, row in grade.rows.items()
        ]
        grounds = (grade.student.label, grade.upload, grade.outline.serial, grade.late_percent)
        book = self._store.book
        details = repr((_DESIGN, grounds, rows, book.work[grade.student.id]))
        return short_digest(book.version.digest, grade.status, details)

    def _is_written(self, student: str, fingerprint: str) -> bool:
        folder = f"{self._root}{os.sep}{self.folders[student]}{os.sep}"
        same = self._written.get(student) == fingerprint
        return same and all(os.access(folder + name, os.F_OK) for name in _FILES)

    def _write(self, grade: Grade) -> None:
        version = self._store.book.version
        result = marked_result(grade, self._store.result(grade.upload), version)
        results = to_results_json(result, version.hidden_tests)
        results["extra_data"]["status"] = grade.status
        folder = self._root / self.folders[grade.student.id]
        write_atomically(folder / "results.json", json.dumps(results) + "\n")
        page = feedback_page(explain(self._store.book, grade, result), grade.student.label)
        write_atomically(folder / "feedback.html", page)

    def _record(self, fingerprints: dict[str, str]) -> None:
        rows = [(student, self.folders[student], text) for student, text in fingerprints.items()]
        with self._store.transaction():
            self._store.database.executemany("REPLACE INTO pages VALUES (?, ?, ?)", rows)

    def _remove(self, student: str) -> None:
        folder = self._root / self.folders.pop(student)
        for name in _FILES:
            (folder / name).unlink(missing_ok=True)
        with suppress(OSError):  # staff may keep files of their own there
            folder.rmdir()
        self._store.database.execute("DELETE FROM pages WHERE student = ?", [student])

    def _name_folders(self, students: Sequence[str]) -> None:
        """The id itself, unless it is no safe name, or this disk takes it for another's."""
        taken = {fold(folder): folder for folder in self.folders.values()} if students else {}
        for student in students:
            name = safe_name(student)
            if similar := taken.get(fold(name)):
                (self._root / similar).mkdir(parents=True, exist_ok=True)
            if name != student or (similar and (self._root / name).exists()):
                name += name_suffix(student)
            self.folders[student] = taken[fold(name)] = name
