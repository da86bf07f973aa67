"""One run of grading: whose folder it is, what can be reused, and storing the rest."""

import glob
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from gradeline.core.engine_version import engine_version
from gradeline.core.errors import UserError
from gradeline.core.results import Result
from gradeline.core.spec import Exercise
from gradeline.course.assignment import PUBLIC_SEED, Assignment, kit
from gradeline.gradebook.ledger.counting import counting_attempt
from gradeline.gradebook.ledger.facts import AssignmentVersion, Upload
from gradeline.gradebook.ledger.receiving import files_digest
from gradeline.gradebook.ledger.store import Store

_SAVE_SECONDS = 1  # each transaction waits for the disk, so results share them


def assignment_version(assignment: Assignment, out: Path) -> AssignmentVersion:
    spec, files = assignment.spec, assignment.course_files()
    if out.resolve().is_relative_to(assignment.folder):
        results = (
            f"solutions/{spec.name}/{out.resolve().relative_to(assignment.folder).as_posix()}/"
        )
        files = {name: data for name, data in files.items() if not name.startswith(results)}
    return AssignmentVersion(
        files_digest(files),
        spec.name,
        spec.title,
        tuple(Exercise(e.id, e.title, e.points, e.kind) for e in spec.exercises),
        assignment.late,
        assignment.hidden_tests,
        assignment.guides,
        str(assignment.folder),
        scale=assignment.scale,
        has_template=bool(spec.template),
    )


def _engine_digest(trust: bool, image: str) -> str:
    """Any installed library counts, since students may import any."""
    if image:
        return files_digest({"": repr([engine_version(), image]).encode()})[:16]
    installed = sorted(
        info for folder in sys.path if folder for info in glob.glob("*.*-info", root_dir=folder)
    )
    return files_digest({"": repr([engine_version(), sys.version, installed, trust]).encode()})[:16]


def claim(store: Store, assignment: Assignment) -> None:
    """Refuses a folder that holds the results of another assignment or course."""
    seed = assignment.seed
    here = {
        "name": assignment.spec.name,
        "course": "the built-in kit" if assignment.course == kit() else str(assignment.course),
        "seed": "" if seed == PUBLIC_SEED else files_digest({"": seed.encode()}),
    }
    owner = store.setting("owner", here) if store.book.uploads else here
    # A private seed tells a course wherever it is copied. Without one, only its place does.
    gone = Path(owner["course"]).is_absolute() and not Path(owner["course"]).exists()
    moved = owner["seed"] == here["seed"] and (here["seed"] or gone)
    if owner["name"] != here["name"] or not (owner["course"] == here["course"] or moved):
        raise UserError(
            f"{store.folder} holds the results of {owner['name']} from {owner['course']}. "
            "Give each assignment of each course its own --out folder."
        )
    store.set("owner", here)


class Run:
    def __init__(
        self, store: Store, given: Collection[int], *, regrade: bool, trust: bool, image: str = ""
    ) -> None:
        self._store = store
        self._given = given
        self._regrade = regrade
        self._assignment = store.book.version.digest
        self._trust, self._image = trust, image
        self._engine = _engine_digest(trust, image)
        self._done: set[int] = set()

    def grade_with(self, image: str) -> None:
        """Takes the id of the container's image, if any."""
        if image != self._image:
            self._image, self._engine = image, _engine_digest(self._trust, image)

    def graded_otherwise(self) -> int:
        """How many students keep a result that other libraries, or another Gradeline, gave."""
        book = self._store.book
        outlines = (book.outline(counting_attempt(book, student).upload) for student in book.work)
        return sum(o.engine not in ("", self._engine) and not o.failure for o in outlines)

    def due(self) -> list[Upload]:
        """What was given and has no result to reuse, and absent students' outdated work."""
        book = self._store.book
        counting = {counting_attempt(book, student).upload for student in book.work}
        uploads = (
            book.uploads[number] for number in sorted({*self._given, *counting} - self._done)
        )
        return [u for u in uploads if book.owners(u.number) and self._is_due(u)]

    def _is_due(self, upload: Upload) -> bool:
        outline = self._store.book.outline(upload.number)
        is_stale = outline.assignment != self._assignment or outline.failure == "grader-error"
        if upload.number in self._given:
            is_stale = is_stale or self._regrade or outline.engine != self._engine
        # Format 1 stored no files.
        return is_stale and (bool(upload.refusal) or self._store.has_files(upload.content))

    def save(self, results: Iterable[tuple[Upload, Result]]) -> Iterator[Upload]:
        """Yields each upload as its result arrives."""
        waiting: list[tuple[Upload, Result]] = []
        saved_at = float("-inf")
        try:
            for upload, result in results:
                waiting.append((upload, result))
                if time.monotonic() - saved_at > _SAVE_SECONDS:
                    self._flush(waiting)
                    saved_at = time.monotonic()
                yield upload
        finally:
            self._flush(waiting)

    def _flush(self, waiting: list[tuple[Upload, Result]]) -> None:
        with self._store.transaction():
            while waiting:
                upload, result = waiting.pop()
                self._store.add_result(upload.number, result, self._assignment, self._engine)
                self._done.add(upload.number)
