"""Adds a download to the ledger: its files, whose they are, and what the roster says."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
from gradeline.core.spec import Spec
from gradeline.gradebook.intake.download import as_submission
from gradeline.gradebook.intake.roster import Enrolment, Roster
from gradeline.gradebook.intake.students import Submission
from gradeline.gradebook.intake.untouched import attempted
from gradeline.gradebook.ledger.attempt_times import attempt_time, is_before
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.facts import Placement, Upload, short_digest
from gradeline.gradebook.ledger.roster_entries import upload_timed
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import now, read_time, time_text

_BATCH_BYTES = 4 * 2**20  # of new files, stored in one transaction


class Received(NamedTuple):
    """A submission whose files are in the store."""

    submission: Submission
    placement: Placement  # by the roster, and of no upload yet
    content: str
    attempted: bool
    refusal: str = ""
    is_earlier: bool = False  # an earlier attempt, which stands before its student's latest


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
    owned = {origin(submission): submission for submission in placed}
    listed = {origin(submission) for submission in named}
    adopted = [as_submission(s.parts[0][1]) for s in placed if origin(s) not in listed]
    known = {upload.content: upload.attempted for upload in store.book.uploads.values()}
    received: list[Received] = []
    batch: dict[str, Files] = {}
    size = 0
    attempts = ((one, last) for last in (*named, *adopted) for one in (*last.earlier, last))
    for submission, last in attempts:
        item = partial(
            Received,
            submission,
            _placement(submission, owned.get(origin(last))),
            is_earlier=submission is not last,
        )
        try:
            files = submission.read()
        except Unreadable as refusal:
            content = files_digest({"": repr(refusal).encode()})
            received.append(item(content, False, str(refusal)))
            continue
        content = files_digest(files)
        if content not in known:
            known[content] = attempted(files, spec)
        received.append(item(content, known[content]))
        if content not in batch and not store.has_files(content):
            batch[content] = files
            size += sum(map(len, files.values()))
        if size > _BATCH_BYTES:
            _flush(store, batch)
            size = 0
    _flush(store, batch)
    return received


def _placement(named: Submission, placed: Submission | None) -> Placement:
    placement = Placement(
        0, named.students, None, named.lms, named.download_names, named.flagged_late, named.notes
    )
    return placement.given_to(placed.students, placed.sharing) if placed else placement.given_to(())


def origin(submission: Submission) -> tuple[str, str | None]:
    """Tells apart the submissions of one download."""
    return submission.source, time_text(submission.submitted)


def _flush(store: Store, batch: dict[str, Files]) -> None:
    with store.transaction():
        while batch:
            store.add_files(*batch.popitem())


def add_uploads(
    store: Store, received: Sequence[Received], roster: Roster | None
) -> list[Placement]:
    """Adds the submissions that are new. Returns where each belongs, which is not yet stored."""
    book, seen = store.book, now()
    earlier: dict[tuple[str, str], list[Upload]] = {}
    for upload in book.uploads.values():
        earlier.setdefault((upload.source, upload.content), []).append(upload)
    newest = {book.uploads[u].source: u for u, p in sorted(book.placements.items()) if p.lms}
    placements = []
    for item in received:
        submission = item.submission
        twins = earlier.get((submission.source, item.content), [])
        twins = [upload for upload in twins if _is_same_upload(book, upload, submission)]
        found = twins[-1] if twins else None
        if found and roster and submission.lms == "moodle":
            # One who has just left or joined the group has a time that may be of other work.
            stayed = [s.id for s in item.placement.students if s.id in book.owners(found.number)]
            rows = [roster.by_id[student] for student in stayed if student in roster.by_id]
            found = _by_moodles_time(book, twins, rows, newest.get(submission.source, 0))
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
        placements.append(replace(item.placement, upload=found.number))
    return placements


def pair_with_latest(
    received: Sequence[Received], placements: Sequence[Placement]
) -> tuple[tuple[int, int], ...]:
    """Each earlier attempt's upload, with that of the attempt that follows it in the download."""
    pairs, latest = [], 0
    for item, placement in reversed(list(zip(received, placements, strict=True))):
        if item.is_earlier:
            pairs.append((placement.upload, latest))
        else:
            latest = placement.upload
    return tuple(pairs)


def _by_moodles_time(
    book: Book, twins: list[Upload], rows: list[Enrolment], newest: int
) -> Upload | None:
    """Moodle's times are in its worksheet. A new, later one makes the same files a new attempt."""
    last = twins[-1]
    for enrolment in rows:
        student = enrolment.student.id
        if not (enrolment.submitted and enrolment.is_moodles_time):
            continue
        if timed := upload_timed(book, student, enrolment.submitted.isoformat()):
            return next((twin for twin in twins if twin.number == timed), last)
        known = read_time(attempt_time(book, student, last.number))
        is_later = is_before(known, enrolment.submitted) if known else last.number < newest
        return None if is_later else last
    return last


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
