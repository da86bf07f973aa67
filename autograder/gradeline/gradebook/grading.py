"""The steps of `gradeline grade`, in order."""

import base64
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gradeline.core.archive import Files, is_litter
from gradeline.core.errors import UserError
from gradeline.core.heap import share_one_heap
from gradeline.core.results import Result
from gradeline.core.wording import counted
from gradeline.course.assignment import Assignment
from gradeline.gradebook.intake.download import SINGLE, Download, read_download
from gradeline.gradebook.intake.roster import Roster
from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.ledger.counting import counting_attempt
from gradeline.gradebook.ledger.database import STORE_NAME
from gradeline.gradebook.ledger.decisions import declare_on_time
from gradeline.gradebook.ledger.facts import (
    AssignmentVersion,
    Delivery,
    RosterFile,
    UnusedEntries,
    Upload,
)
from gradeline.gradebook.ledger.grades import TO_MARK, marked_result
from gradeline.gradebook.ledger.marks_merge import MarksFile
from gradeline.gradebook.ledger.opening import open_to_grade
from gradeline.gradebook.ledger.placing import place
from gradeline.gradebook.ledger.receiving import (
    Received,
    add_uploads,
    pair_with_latest,
    store_files,
)
from gradeline.gradebook.ledger.roster_entries import add_roster_entries
from gradeline.gradebook.ledger.run import Run, assignment_version, claim
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.output import terminal
from gradeline.gradebook.output.summary import Summary
from gradeline.gradebook.output.terminal import say

Work = Sequence[tuple[Upload, Callable[[], Files]]]
Engine = Callable[[Work], AbstractContextManager[Iterator[tuple[Upload, Result]]]]


class Venue:
    """Where student code runs. This one is always the machine itself."""

    record: Mapping[str, str] = {}  # about the container, with its "image". The store keeps it.

    def resume(self, record: dict[str, str]) -> None:
        """Takes the record of the last run that graded."""

    def prepare(self) -> None:
        """Only if there is work to grade. This, and starting an engine, can change `record`."""

    @property
    def image(self) -> str:
        return self.record.get("image", "")


@dataclass(frozen=True)
class GradingRequest:
    assignment: Assignment
    out: Path
    download: Download | None = None  # without one, the run is about the work that is stored
    path: Path | None = None  # of the download
    roster: Path | None = None
    regrade: bool = False
    trust: bool = False
    on_time: bool = False
    move_times: bool = False
    marker: str | None = None
    venue: Venue = field(default_factory=Venue)


def find_submissions(
    assignment: Assignment, path: Path, out: Path | None, roster: Path | None
) -> Download:
    source = path.resolve()
    own = {place.resolve() for place in (out, roster) if place}
    if out and (source == out.resolve() or source.is_relative_to(out.resolve() / "students")):
        raise UserError(
            f"The results would be written among the submissions in {path}. Choose another --out."
        )

    def is_ours(place: Path) -> bool:
        """The roster, the results, or a folder that holds them beside other results alone."""
        if place in own or not any(mine.is_relative_to(place) for mine in own):
            return place in own
        return all(
            is_litter(p.name) or is_ours(p) or os.path.exists(p / STORE_NAME)
            for p in place.iterdir()
        )

    def is_skipped(place: Path) -> bool:
        return is_ours(place) or assignment.is_other_work(place, source)

    download = read_download(source if path.is_dir() else path, assignment.spec, is_skipped)
    if not out and download.layout != SINGLE:
        raise UserError(f"{path} holds a class. Say where its results go, with --out DIR.")
    return download


def grade_download(request: GradingRequest, engine: Engine) -> None:
    download, venue = request.download, request.venue
    share_one_heap()
    with open_to_grade(request.out) as store:
        claim(store, request.assignment)
        marks = MarksFile(store, request.marker)
        receiving = partial(_receiving, store, request, marks, _brought(store, request))
        new_run = partial(Run, store, regrade=request.regrade, trust=request.trust)
        venue.resume(store.setting("venue", {}))
        if is_in_container := bool(venue.image):
            # A build takes minutes and can fail. So the folder stays unlocked, and as it was.
            with suppress(_Undo), receiving() as given:
                due = new_run(given, image=venue.image).due()
                raise _Undo
            _say_found(download, given)
            if due:
                venue.prepare()
        with receiving() as given:
            run = new_run(given, image=venue.image)
            due = run.due()
        if not is_in_container:
            _say_found(download, given)
        if due:
            venue.prepare()
        absent = sum(upload.number not in given for upload in due)
        if reused := len(given) - (len(due) - absent):
            say(f"Reused {counted(reused, 'unchanged result')}. --regrade grades everything again.")
        if absent:
            say(f"Also grading {counted(absent, 'submission')} from earlier runs again.")
        while due:  # a result can change which attempt counts
            work = [(upload, partial(store.files, upload)) for upload in due]
            with engine(work) as results:
                store.set("venue", venue.record)
                run.grade_with(venue.image)
                terminal.follow(run.save(results), len(work))
            due = run.due()
        store.set("finished", True)
        if others := run.graded_otherwise():
            say(
                f"{counted(others, 'student')} from earlier runs had other libraries, or another "
                "version of Gradeline, which can change scores. To grade everyone alike, run this "
                "command again without the submissions."
            )
        # Not at the top, since its libraries can load while the warm server's do.
        from gradeline.gradebook.output.publish import published

        with published(store, marks) as summary:
            if download and download.layout == SINGLE and given:
                _show_one(store, summary, min(given), marks)
            else:
                terminal.show_summary(summary)
                terminal.show_changes(summary)
                terminal.show_attention(summary)


def _say_found(download: Download | None, given: set[int]) -> None:
    if download and download.layout != SINGLE:
        say(f"Found {counted(len(given), 'submission')}: {download.layout}.")


class _Undo(Exception):
    """Takes a transaction back."""


@dataclass(frozen=True)
class _Brought:
    version: AssignmentVersion
    roster_file: RosterFile | None
    roster: Roster | None
    received: list[Received]
    notices: list[Notice]


def _brought(store: Store, request: GradingRequest) -> _Brought:
    """Reads all that this run brings, and stores the submissions' files."""
    assignment, download = request.assignment, request.download
    if not (download or store.book.work):
        raise UserError(f"{request.out} holds no grades yet. Give the submissions to grade.")
    roster_file = _roster_file(store, request.roster)
    roster = None
    if roster_file:
        data = base64.b64decode(roster_file.data)
        roster = Roster(data, roster_file.label, with_times=bool(assignment.late))
    placed, notices = download, list[Notice]()
    if roster and download:
        placed, notices = roster.apply(download)
    received = []
    if download and placed:
        received = store_files(store, download.submissions, placed.submissions, assignment.spec)
        notices += placed.notices
    version = assignment_version(assignment, request.out)
    return _Brought(version, roster_file, roster, received, notices)


@contextmanager
def _receiving(
    store: Store, request: GradingRequest, marks: MarksFile, brought: _Brought
) -> Iterator[set[int]]:
    """Adds all of it or, on an error, nothing. Gives the run's uploads."""
    download, version, received = request.download, brought.version, brought.received
    roster_file, roster, notices = brought.roster_file, brought.roster, brought.notices
    with store.transaction():
        book = store.book
        if book.versions[-1:] != [version]:
            store.add(version)
        if roster_is_new := roster_file != book.roster:
            store.add(*filter(None, [roster_file]))
        seen = set(book.last_delivered)
        placements = add_uploads(store, received, roster)
        delivery = None
        if download:
            earlier = pair_with_latest(received, placements)
            passed_over = {upload for upload, _ in earlier}
            uploads = tuple(p.upload for p in placements if p.upload not in passed_over)
            is_single = download.layout == SINGLE
            delivery = Delivery(_name(request.path), uploads, tuple(notices), is_single, earlier)
        place(store, placements, delivery, roster, roster_is_new=roster_is_new)
        if delivery:
            _add_delivery(store, delivery)
            given = {upload for upload in delivery.all_uploads if book.owners(upload)}
        else:
            given = {counting_attempt(book, student).upload for student in book.work}
        at_hand = set(delivery.uploads if delivery else given if request.move_times else ())
        new = {upload for upload in at_hand - seen if not book.uploads[upload].from_format_1}
        add_roster_entries(store, roster, at_hand, new, move_times=request.move_times)
        unused = roster.unused(set(book.work)) if roster else []
        if tuple(unused) != book.unused_entries:
            store.add(UnusedEntries(tuple(unused)))
        if request.on_time:
            declare_on_time(store, sorted(given), by=marks.marker)
        marks.merge()  # a file that is refused stops the run before any code is graded
        store.set("finished", False)
        yield given


def _name(path: Path | None) -> str:
    return path.resolve().name if path else ""


def _add_delivery(store: Store, delivery: Delivery) -> None:
    if list(store.book.standing_deliveries().values())[-1:] != [delivery]:
        store.add(delivery)


def _roster_file(store: Store, path: Path | None) -> RosterFile | None:
    """A roster holds until another is given: forgetting the option costs nobody an extension."""
    if path:
        return RosterFile(str(path), base64.b64encode(path.read_bytes()).decode())
    if store.book.roster:
        say(f"Using the roster as it was last given: {store.book.roster.label}.")
    return store.book.roster


def _show_one(store: Store, summary: Summary, upload: int, marks: MarksFile) -> None:
    student = store.book.owners(upload)[0]
    grade = next(line.grade for line in summary.lines if line.grade.student.id == student)
    result = marked_result(grade, store.result(grade.upload), summary.version)
    terminal.show_feedback(grade, result, summary.version.points)
    terminal.show_changes(summary)
    terminal.show_notices(marks.notices)
    if len(summary.lines) > 1 and (topics := summary.attention.keys() - {TO_MARK}):
        say(f"\nStill open in report.html: {'; '.join(sorted(topics))}.")
