"""The steps of `gradeline apply`, `choose` and `withdraw`, which run no student's code."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.core.wording import counted
from gradeline.gradebook.ledger.decisions import choose_attempt, dismiss
from gradeline.gradebook.ledger.deliveries import standing_notices
from gradeline.gradebook.ledger.grades import derive_grades
from gradeline.gradebook.ledger.marks_merge import MarksFile
from gradeline.gradebook.ledger.opening import open_graded, open_store
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import local_time
from gradeline.gradebook.ledger.withdrawing import distinct_deliveries, withdraw
from gradeline.gradebook.output import terminal
from gradeline.gradebook.output.publish import published
from gradeline.gradebook.output.terminal import say


def apply_marks(folder: Path, marker: str | None, dismissed: Sequence[str]) -> None:
    with _editing(folder, marker) as (store, marks):
        if dismissed:
            warnings = [w for grade in derive_grades(store.book) for w in grade.warnings]
            dismiss(store, [*warnings, *standing_notices(store.book)], dismissed, by=marks.marker)


def apply_choice(
    folder: Path, student: str, attempt: str, *, alone: bool, marker: str | None
) -> None:
    with _editing(folder, marker) as (store, marks):
        members = choose_attempt(store, student, attempt, alone=alone, by=marks.marker)
        say(f"Chose the attempt for {', '.join(members)}.")


def apply_withdrawal(folder: Path, download: str, marker: str | None) -> None:
    with _editing(folder, marker) as (store, marks):
        withdrawal = withdraw(store, download, by=marks.marker)
        delivery = store.book.deliveries[withdrawal.deliveries[0]]
        say(f"Withdrew {counted(len(withdrawal.uploads), 'submission')} of {delivery.path}.")
        if kept := len(delivery.all_uploads - set(withdrawal.uploads)):
            say(f"Kept {kept:,} that also came in another download.")


def list_deliveries(folder: Path) -> None:
    with open_store(folder) as store:
        for number, delivery in distinct_deliveries(store.book).items():
            times = [store.book.uploads[upload].seen for upload in delivery.uploads]
            when = f", first graded {local_time(max(times))}" if times else ""
            say(f"{number}. {delivery.path}: {counted(len(times), 'submission')}{when}")


@contextmanager
def _editing(folder: Path, marker: str | None) -> Iterator[tuple[Store, MarksFile]]:
    """Merges marks.csv first, since it was filled in before this command. Publishes last."""
    with _without_collection(), open_graded(folder) as store:
        if store.book.version.format_1_lateness is not None:
            raise UserError(
                f"An earlier Gradeline wrote {folder}. "
                "Run `gradeline grade` on its download once, and then this command will work."
            )
        owner = store.setting("owner")
        say(f"{owner['name']}, from {owner['course']}: {folder}")
        marks = MarksFile(store, marker)
        marks.merge()
        yield store, marks
        with published(store, marks) as summary:
            terminal.show_counts(summary)
            terminal.show_changes(summary)
            if not summary.changes:
                say("No grade changed.")
            terminal.show_attention(summary)


@contextmanager
def _without_collection() -> Iterator[None]:
    """The ledger's many small objects form no cycles, so looking for any only takes time."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
