"""The steps of `gradeline grade`, in order."""

import base64
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path

from gradeline.core.archive import Files, is_litter
from gradeline.core.errors import UserError
from gradeline.core.results import Result
from gradeline.course.assignment import Assignment
from gradeline.gradebook.intake.download import SINGLE, Download, read_download
from gradeline.gradebook.intake.roster import Roster
from gradeline.gradebook.intake.students import Notice, Submission
from gradeline.gradebook.ledger.grades import Gradebook
from gradeline.gradebook.ledger.run import Run, claim
from gradeline.gradebook.ledger.store import STORE_NAME, Store, open_store
from gradeline.gradebook.output import terminal
from gradeline.gradebook.output.publish import publish
from gradeline.gradebook.output.terminal import counted, say

Work = Iterable[tuple[Submission, Callable[[], Files]]]
Engine = Callable[[Work], AbstractContextManager[Iterator[tuple[Submission, Result]]]]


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
        """The roster, a folder of results, or a folder that holds nothing else."""
        if place in own or os.path.exists(place / STORE_NAME):
            return True
        leads_there = any(mine.is_relative_to(place) for mine in own)
        return leads_there and all(is_litter(p.name) or is_ours(p) for p in place.iterdir())

    download = read_download(source if path.is_dir() else path, assignment.spec, is_ours)
    if not out and download.layout != SINGLE:
        raise UserError(f"{path} holds a class. Say where its results go, with --out DIR.")
    return download


def grade_download(
    assignment: Assignment,
    download: Download,
    out: Path,
    engine: Engine,
    *,
    roster_path: Path | None = None,
    regrade: bool = False,
    trust: bool = False,
) -> None:
    spec = assignment.spec
    with open_store(out) as store:
        claim(store, assignment)
        roster = _roster(store, roster_path, with_times=bool(assignment.late))
        notices: list[Notice] = []
        if roster:
            download, notices = roster.apply(download)
        submissions = download.submissions
        book = Gradebook(store, spec.exercises)
        book.read_marks(expected=[student.id for s in submissions for student in s.students])
        store.set(exercises=spec.exercises, finished=False)
        if roster and roster_path:
            store.set(roster=[roster.label, base64.b64encode(roster.data).decode()])

        run = Run(book, assignment, roster, trust=trust)
        to_grade = submissions if regrade else run.reuse(submissions)
        if download.layout != SINGLE:
            say(f"Found {counted(len(submissions), 'submission')}: {download.layout}.")
        if reused := len(submissions) - len(to_grade):
            say(f"Reused {counted(reused, 'unchanged result')}. --regrade grades everything again.")
        if to_grade:
            with engine(run.work(to_grade)) as results, terminal.progress_bar() as progress:
                task = progress.add_task("", total=len(to_grade))
                for submission, result in results:
                    run.save(submission, result)
                    progress.advance(task)
        run.settle(submissions)
        book.read_marks()  # staff may have saved it during the run
        notices += download.notices + (roster.unused(set(store.records)) if roster else [])
        summary = publish(book, assignment, run.assignment_digest, notices)
        store.set(finished=True, unpublished=False)
        if download.layout == SINGLE:
            terminal.show_feedback(book.grade(submissions[0].students[0].id), spec)
        else:
            terminal.show_summary(summary)
            terminal.show_attention(summary)


def _roster(store: Store, path: Path | None, *, with_times: bool) -> Roster | None:
    """A roster holds until another is given: forgetting the option costs nobody an extension."""
    if path:
        return Roster(path.read_bytes(), str(path), with_times=with_times)
    if remembered := store.setting("roster"):
        label, data = remembered
        say(f"Using the roster as it was last given: {label}.")
        return Roster(base64.b64decode(data), label, with_times=with_times)
    return None
