"""One run of grading: what can be reused, and storing the rest as it arrives."""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import partial
from importlib import metadata
from pathlib import Path

import gradeline
from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable, UserError
from gradeline.core.results import Result
from gradeline.course.assignment import PUBLIC_SEED, Assignment, kit
from gradeline.gradebook.intake.roster import Roster
from gradeline.gradebook.intake.students import Submission
from gradeline.gradebook.intake.times import lateness
from gradeline.gradebook.ledger.grades import Gradebook
from gradeline.gradebook.ledger.store import Record, Store

STUDENT_FILES = ("results.json", "feedback.html")


def digest(files: Files) -> str:
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(f"{name!a} {len(files[name])}\n".encode())
        total.update(files[name])
    return total.hexdigest()


def _engine_digest(trust: bool) -> str:
    """Any installed library counts, since students may import any."""
    package = Path(gradeline.__file__).parent
    files = {
        path.relative_to(package).as_posix(): path.read_bytes() for path in package.rglob("*.py")
    }
    installed = sorted(
        info.name for folder in sys.path if folder for info in Path(folder).glob("*.*-info")
    )
    versions = [metadata.version(name) for name in ("numpy", "pandas", "scikit-learn", "pytest")]
    return digest(files | {"": repr([sys.version, installed, versions, trust]).encode()})


def claim(store: Store, assignment: Assignment) -> None:
    """Refuses a folder that holds the results of another assignment or course."""
    here = {
        "name": assignment.spec.name,
        "course": "the built-in kit" if assignment.course == kit() else str(assignment.course),
        "seed": "" if assignment.seed == PUBLIC_SEED else digest({"": assignment.seed.encode()}),
    }
    owner = store.setting("owner", here) if store.records else here
    # A private seed tells a course wherever it is copied. Without one, only its place does.
    gone = Path(owner["course"]).is_absolute() and not Path(owner["course"]).exists()
    moved = owner["seed"] == here["seed"] and (here["seed"] or gone)
    if owner["name"] != here["name"] or not (owner["course"] == here["course"] or moved):
        raise UserError(
            f"{store.folder} holds the results of {owner['name']} from {owner['course']}. "
            "Give each assignment of each course its own --out folder."
        )
    if store.setting("owner") != here:
        store.set(owner=here)


class Run:
    def __init__(
        self, book: Gradebook, assignment: Assignment, roster: Roster | None, *, trust: bool
    ) -> None:
        self._book, self._store = book, book.store
        self._policy = assignment.late
        self._enrolments = roster.by_id if roster else {}
        self.assignment_digest = digest(assignment.course_files())
        self._engine = _engine_digest(trust)
        self._contents: dict[int, str] = {}

    def reuse(self, submissions: list[Submission]) -> list[Submission]:
        """Keeps each stored result that grading would only repeat. Returns the rest."""
        stored = {
            record.source: record
            for record in self._store.records.values()
            if (record.assignment, record.engine) == (self.assignment_digest, self._engine)
        }
        rest = []
        for submission in submissions:
            record = stored.get(submission.source)
            if record:
                with suppress(Unreadable):
                    self._read(submission)
            if not record or record.content != self._contents[id(submission)]:
                rest.append(submission)
            elif self._store.records[record.student.id] is not record:
                rest.append(submission)  # its student has just been given other work
            elif any(
                new != self._store.records.get(new.student.id) for new in self._records(submission)
            ):
                self.save(submission, self._store.result(record.student.id))
        return rest

    def work(
        self, submissions: list[Submission]
    ) -> Iterator[tuple[Submission, Callable[[], Files]]]:
        return ((submission, partial(self._read, submission)) for submission in submissions)

    def _read(self, submission: Submission) -> Files:
        try:
            files = submission.read()
        except Unreadable as refusal:
            self._contents[id(submission)] = digest({"": repr(refusal).encode()})
            raise
        self._contents[id(submission)] = digest(files)
        return files

    def save(self, submission: Submission, result: Result) -> None:
        for record in self._records(submission):
            reusable = result.failure != "grader-error"
            self._store.save(record if reusable else replace(record, engine=""), result)

    def _records(self, submission: Submission) -> Iterator[Record]:
        members = [student.id for student in submission.students]
        for student in submission.students:
            known = self._store.records.get(student.id)
            # A file named by the id alone takes nothing from what the LMS said of its student.
            bare = set(student.ids) == {"any"} and known and "any" not in known.student.ids
            record = Record(
                student=known.student if known and bare else student,
                folder=self._store.folder_for(student.id),
                source=submission.source,
                content=self._contents.get(id(submission), ""),
                assignment=self.assignment_digest,
                engine=self._engine,
                group=members if len(members) > 1 else [],
                notes=list(submission.notes),
                submitted=submission.submitted.isoformat() if submission.submitted else None,
                flagged_late=submission.flagged_late,
            )
            yield self._with_lateness(record)

    def _with_lateness(self, record: Record) -> Record:
        """A roster's time for one member of a group holds for all; an extension does not."""
        listed = [self._enrolments.get(s) for s in (record.student.id, *record.group)]
        times = [enrolment.submitted for enrolment in listed if enrolment and enrolment.submitted]
        times += [datetime.fromisoformat(record.submitted)] if record.submitted else []
        extension = listed[0].due if listed[0] else None
        late = lateness(self._policy, next(iter(times), None), record.flagged_late, extension)
        return replace(record, late_percent=late.percent, late_reason=late.reason)

    def settle(self, submissions: list[Submission]) -> None:
        """Brings up to date the students who were not in this run."""
        owners = {s.source: [student.id for student in s.students] for s in submissions}
        present = {student for students in owners.values() for student in students}
        for student, record in list(self._store.records.items()):
            if student in present:
                continue
            if record.source in owners:
                self._book.rename(student, owners[record.source])
                folder = self._store.folder / "students" / record.folder
                for name in STUDENT_FILES:
                    (folder / name).unlink(missing_ok=True)
                with suppress(OSError):
                    folder.rmdir()
                self._store.remove(student)
            elif (updated := self._with_lateness(record)) != record:
                self._store.save(updated)
