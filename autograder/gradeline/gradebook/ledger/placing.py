"""Gives uploads to students as the roster says, and lets marks follow a student's new id."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from gradeline.gradebook.intake.download import Download
from gradeline.gradebook.intake.entries import Entry
from gradeline.gradebook.intake.matching import IdIndex, loosely
from gradeline.gradebook.intake.roster import Roster
from gradeline.gradebook.intake.students import Student, Submission
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.counting import student_details
from gradeline.gradebook.ledger.facts import Delivery, Placement, Rename
from gradeline.gradebook.ledger.mark_rules import carry_marks
from gradeline.gradebook.ledger.receiving import origin
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.ledger.stored_form import read_time


def place(
    store: Store,
    given: Sequence[Placement],
    delivery: Delivery | None,
    roster: Roster | None,
    *,
    roster_is_new: bool,
) -> None:
    book = store.book
    enrolled = roster.by_id if roster else {}
    named = {student.id for placement in given for student in placement.students}
    others = IdIndex((student, student) for student in book.work if student not in named)
    present = {
        p.upload: _beside_own_work(book, _under_present_ids(book, p, enrolled, others))
        for p in given
    }
    latest, is_single = (set(delivery.uploads), delivery.is_single) if delivery else (set(), False)
    placements = dict(_replayed(book, roster, present)) if roster and roster_is_new else {}
    placements |= dict(_earlier_attempts(book, {upload: present[upload] for upload in latest}))
    placements |= present
    deliveries = [*book.standing_deliveries().values(), *filter(None, [delivery])]
    for upload, last in (pair for one in deliveries for pair in one.earlier):
        if upload not in latest and (leader := placements.get(last)):
            own = present.get(upload) or book.placements[upload]
            placements[upload] = own.given_to(leader.students, leader.sharing)
    placements |= dict(_under_reused_names(book, present, is_single=is_single))
    changed = [p for p in placements.values() if p != book.placements.get(p.upload)]
    renames = _renames(book, changed, enrolled)
    store.add(*changed)
    for old, successors in renames.items():
        if placements.keys().isdisjoint(book.work.get(old, ())):
            _rename(store, old, successors)


def _under_present_ids(
    book: Book, placement: Placement, enrolled: Collection[str], others: IdIndex[str]
) -> Placement:
    """A file is a known student's if it has their id in another spelling, or their former id."""
    if placement.lms or len(placement.students) != 1:
        return placement
    if (name := placement.students[0].id) in enrolled or name in book.work:
        return placement
    ids = book.present_ids(name)
    if not all(now in enrolled and now in book.work for now in ids):
        ids = others.find(name)
        if len(ids) != 1:
            return placement
    return placement.given_to(tuple(student_details(book, now) for now in ids))


def _beside_own_work(book: Book, placement: Placement) -> Placement:
    """If members have each handed in their own, one's new work reaches nobody new."""
    if not placement.sharing:
        return placement
    senders = {student.id for student in placement.students} - set(placement.sharing)
    theirs = {placement.upload, *(u for sender in senders for u in book.work.get(sender, ()))}
    if not any(
        upload not in theirs and member not in book.placements[upload].sharing
        for member in placement.sharing
        for upload in book.work.get(member, ())
    ):
        return placement
    sharing = tuple(m for m in placement.sharing if not theirs.isdisjoint(book.work.get(m, ())))
    students = tuple(s for s in placement.students if s.id in senders or s.id in sharing)
    return placement.given_to(students, sharing)


def _replayed(
    book: Book, roster: Roster, present: Collection[int]
) -> Iterator[tuple[int, Placement]]:
    """A new roster also regroups the work that came in earlier runs."""
    absent = {u: last for u, last in book.last_delivered.items() if u not in present}
    for position in sorted(set(absent.values())):
        submissions = {u: _as_named(book, u) for u in book.deliveries[position].uploads}
        download, _ = roster.apply(Download("", list(submissions.values())))
        owned = {origin(submission): submission for submission in download.submissions}
        for upload, submission in submissions.items():
            placed, before = owned.get(origin(submission)), book.placements[upload]
            if not placed or absent.get(upload) != position:
                continue
            # One student's work that this roster does not know stays where an earlier one put it.
            if len(before.students) > 1 or any(s.id in roster.by_id for s in placed.students):
                after = before.given_to(placed.students, placed.sharing)
                yield upload, _beside_own_work(book, after)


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
    """What came from one source belongs to the same students."""
    sources: dict[str, list[Placement]] = {}
    for placement in present.values():
        sources.setdefault(book.uploads[placement.upload].source, []).append(placement)
    for number, stored in book.placements.items():
        upload = book.uploads[number]
        latest = sources.get(upload.source, [])
        if number in present or number in book.withdrawn or len(latest) != 1:
            continue
        if stored.lms == latest[0].lms or (upload.from_format_1 and not stored.download_names):
            yield number, stored.given_to(latest[0].students, latest[0].sharing)


def _under_reused_names(
    book: Book, present: Collection[int], *, is_single: bool
) -> Iterator[tuple[int, Placement]]:
    """Several students may each send hw2.py. A roster's word on one file moves no other."""
    sent = {book.uploads[upload].source for upload in present if is_single}
    newest = {book.uploads[u].source: u for u in sorted(book.placements) if book.owners(u)}
    for number, stored in book.placements.items():
        if number in present or stored.lms or not (stored.named and stored.students):
            continue
        source, owners = book.uploads[number].source, set(book.owners(number))
        is_reused = source in sent or owners.isdisjoint(book.owners(newest[source]))
        if is_reused and loosely(source) not in map(loosely, owners):
            yield number, stored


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
        store.add(placement.given_to((*kept, *successors), placement.sharing))
    for new in successors:
        carry_marks(store, old, new.id)
        store.add(*(replace(choice, student=new.id) for choice in book.choices.get(old, [])[-1:]))
    store.add(Rename(old, tuple(student.id for student in successors)))
