"""Gives uploads to students as the roster says, and lets marks follow a student's new id."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from gradeline.gradebook.intake.download import Download
from gradeline.gradebook.intake.entries import Entry
from gradeline.gradebook.intake.roster import Roster
from gradeline.gradebook.intake.students import Student, Submission
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.counting import student_details
from gradeline.gradebook.ledger.facts import Placement, Rename
from gradeline.gradebook.ledger.mark_rules import carry_marks
from gradeline.gradebook.ledger.receiving import origin
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import read_time


def place(
    store: Store, given: Sequence[Placement], roster: Roster | None, *, roster_is_new: bool
) -> None:
    book = store.book
    enrolled = roster.by_id if roster else {}
    present = {p.upload: _under_present_ids(book, p, enrolled) for p in given}
    placements = dict(_replayed(book, roster, present)) if roster and roster_is_new else {}
    placements |= present
    placements |= dict(_earlier_attempts(book, present))
    changed = [p for p in placements.values() if p != book.placements.get(p.upload)]
    renames = _renames(book, changed, enrolled)
    store.add(*changed)
    for old, successors in renames.items():
        if placements.keys().isdisjoint(book.work.get(old, ())):
            _rename(store, old, successors)


def _under_present_ids(book: Book, placement: Placement, enrolled: Collection[str]) -> Placement:
    """A file named by an id that the roster has replaced is still that student's."""
    if len(placement.students) != 1 or (name := placement.students[0].id) in enrolled:
        return placement
    ids = book.present_ids(name)
    if placement.lms or not all(now in enrolled and now in book.work for now in ids):
        return placement
    students = tuple(student_details(book, now) for now in ids)
    return replace(placement, students=students, named=placement.named or placement.students)


def _replayed(
    book: Book, roster: Roster, present: Collection[int]
) -> Iterator[tuple[int, Placement]]:
    """A new roster also regroups the work that came in earlier runs."""
    absent = {u: last for u, last in book.last_delivered.items() if u not in present}
    for position in sorted(set(absent.values())):
        submissions = {u: _as_named(book, u) for u in book.deliveries[position].uploads}
        download, _ = roster.apply(Download("", list(submissions.values())))
        owners = {origin(submission): submission.students for submission in download.submissions}
        for upload, submission in submissions.items():
            students, before = owners.get(origin(submission), ()), book.placements[upload]
            # Work that this roster does not know stays where an earlier one put it.
            if absent.get(upload) == position and any(s.id in roster.by_id for s in students):
                named = None if students == submission.students else submission.students
                yield upload, replace(before, students=students, named=named)
            elif absent.get(upload) == position and len(before.students) > 1 and students:
                yield upload, replace(before, students=students, named=None)


def _as_named(book: Book, number: int) -> Submission:
    upload, placement = book.uploads[number], book.placements[number]
    return Submission(
        upload.source,
        placement.named or placement.students,
        tuple(("", Entry(name, False, list, list)) for name in placement.download_names),
        submitted=read_time(upload.submitted),
        flagged_late=placement.flagged_late,
        lms=placement.lms,
        download_names=placement.download_names,
    )


def _earlier_attempts(
    book: Book, present: Mapping[int, Placement]
) -> Iterator[tuple[int, Placement]]:
    """All that came from one source belongs to the same students."""
    sources: dict[str, list[Placement]] = {}
    for placement in present.values():
        sources.setdefault(book.uploads[placement.upload].source, []).append(placement)
    for number, stored in book.placements.items():
        upload = book.uploads[number]
        latest = sources.get(upload.source, [])
        if number in present or len(latest) != 1:
            continue
        if stored.lms == latest[0].lms or (upload.from_format_1 and not stored.download_names):
            named = stored.named or stored.students
            students = latest[0].students
            yield number, replace(stored, students=students, named=_unless_same(named, students))


def _unless_same(
    named: tuple[Student, ...], students: tuple[Student, ...]
) -> tuple[Student, ...] | None:
    return None if named == students else named


def _renames(
    book: Book, changed: Sequence[Placement], enrolled: Collection[str]
) -> dict[str, tuple[Student, ...]]:
    """Leaving a group is no new id, and neither is handing work over to a classmate."""
    renames = {}
    for placement in changed:
        before = book.placements[placement.upload].students if book.owners(placement.upload) else ()
        stay = {student.id for student in placement.students} & {student.id for student in before}
        joined = [student for student in placement.students if student.id not in stay]
        for old in before:
            if old.id in stay or old.id in enrolled:
                continue
            heirs = [new for new in joined if _share_an_id(old, new)]
            if not heirs and len(before) == 1:
                heirs = [new for new in joined if new.id not in book.work]
            if heirs:
                renames[old.id] = tuple(heirs)
    return renames


def _share_an_id(old: Student, new: Student) -> bool:
    if "any" in old.ids and old.ids["any"] in new.ids.values():
        return True
    return not old.ids.items().isdisjoint(new.ids.items())


def _rename(store: Store, old: str, successors: tuple[Student, ...]) -> None:
    book = store.book
    for upload in list(book.work.get(old, ())):  # such as files that came by email
        placement = book.placements[upload]
        kept = [s for s in placement.students if s.id not in [old, *(n.id for n in successors)]]
        named = placement.named or placement.students
        store.add(replace(placement, students=(*kept, *successors), named=named))
    for new in successors:
        carry_marks(store, old, new.id)
        store.add(*(replace(choice, student=new.id) for choice in book.choices.get(old, [])[-1:]))
    store.add(Rename(old, tuple(student.id for student in successors)))
