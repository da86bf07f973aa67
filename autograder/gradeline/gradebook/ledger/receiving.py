"""Adds a download to the ledger: its files, whose they are, and what the roster says."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
from gradeline.core.spec import Spec
from gradeline.gradebook.intake.answers import attempted
from gradeline.gradebook.intake.students import Student, Submission
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import Placement, Upload, short_digest
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import now, time_text

_BATCH_BYTES = 16 * 2**20  # of new files, stored in one transaction


@dataclass(frozen=True)
class Received:
    """A submission whose files are in the store."""

    submission: Submission  # with the students that the download names
    students: tuple[Student, ...]  # those that the roster gives it to
    content: str
    attempted: bool
    refusal: str = ""


def files_digest(files: Files) -> str:
    total = hashlib.sha256()
    for name in sorted(files):
        total.update(f"{name!a} {len(files[name])}\n".encode())
        total.update(files[name])
    return total.hexdigest()


def store_files(
    store: Store, named: Sequence[Submission], placed: Sequence[Submission], spec: Spec
) -> list[Received]:
    """`placed` is `named` after the roster, which may add strays and leave others to nobody."""
    owners = {origin(submission): submission.students for submission in placed}
    listed = {origin(submission) for submission in named}
    adopted = [
        replace(s, students=(Student(s.source, ids={"any": s.source}),))
        for s in placed
        if origin(s) not in listed
    ]
    known = {upload.content: upload.attempted for upload in store.book.uploads.values()}
    received: list[Received] = []
    batch: dict[str, Files] = {}
    size = 0
    for submission in (*named, *adopted):
        students = owners.get(origin(submission), ())
        try:
            files = submission.read()
        except Unreadable as refusal:
            content = files_digest({"": repr(refusal).encode()})
            received.append(Received(submission, students, content, False, str(refusal)))
            continue
        content = files_digest(files)
        if content not in known:
            known[content] = attempted(files, spec)
        received.append(Received(submission, students, content, known[content]))
        if content not in batch and not store.has_files(content):
            batch[content] = files
            size += sum(map(len, files.values()))
        if size > _BATCH_BYTES:
            _flush(store, batch)
            size = 0
    _flush(store, batch)
    return received


def origin(submission: Submission) -> tuple[str, str | None]:
    """Tells apart the submissions of one download."""
    return submission.source, time_text(submission.submitted)


def _flush(store: Store, batch: dict[str, Files]) -> None:
    with store.transaction():
        while batch:
            store.add_files(*batch.popitem())


def add_uploads(store: Store, received: Sequence[Received]) -> list[Placement]:
    """Adds the submissions that are new. Returns where each belongs, which is not yet stored."""
    book, seen = store.book, now()
    earlier: dict[tuple[str, str], list[Upload]] = {}
    for upload in book.uploads.values():
        earlier.setdefault((upload.source, upload.content), []).append(upload)
    placements = []
    for item in received:
        submission = item.submission
        twins = earlier.get((submission.source, item.content), [])
        found = next((u for u in reversed(twins) if _is_same_upload(book, u, submission)), None)
        if not found:
            found = Upload(
                len(book.uploads) + 1,
                submission.source,
                item.content,
                short_digest(item.content),
                time_text(submission.submitted),
                seen,
                item.attempted,
                item.refusal,
            )
            store.add(found)
        placements.append(
            Placement(
                found.number,
                item.students,
                None if item.students == submission.students else submission.students,
                submission.lms,
                submission.download_names,
                submission.flagged_late,
                submission.notes,
            )
        )
    return placements


def _is_same_upload(book: Book, upload: Upload, submission: Submission) -> bool:
    """The same files are a new attempt if the LMS gives them another time or number."""
    placement = book.placements[upload.number]
    if upload.from_format_1 and not placement.download_names:
        times = upload.submitted, time_text(submission.submitted)
        return times[0] == times[1] or None in times
    if placement.lms != submission.lms or upload.submitted != time_text(submission.submitted):
        return False
    numbers = [
        set(re.findall(r"\d+", " ".join(names)))
        for names in (placement.download_names, submission.download_names)
    ]
    return submission.lms != "canvas" or numbers[0] == numbers[1]
