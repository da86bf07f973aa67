"""The ledger's facts in memory, indexed by what they are about."""

from collections.abc import Iterable

from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.ledger.facts import (
    AssignmentVersion,
    Choice,
    Delivery,
    Dismissal,
    Fact,
    MergeWarning,
    OnTime,
    Outline,
    Placement,
    Rename,
    RosterEntry,
    RosterFile,
    RubricItem,
    StoredMark,
    UnusedEntries,
    Upload,
    Withdrawal,
)

_NOT_GRADED = Outline()


class Book:
    def __init__(self) -> None:
        self.versions: list[AssignmentVersion] = []
        self.uploads: dict[int, Upload] = {}
        self.placements: dict[int, Placement] = {}
        self.outlines: dict[int, Outline] = {}
        self.deliveries: list[Delivery] = []
        self.withdrawn_deliveries: set[int] = set()  # positions in `deliveries`
        self.withdrawn: dict[int, Withdrawal] = {}  # by upload, until it is delivered again
        self.roster: RosterFile | None = None
        self.unused_entries: tuple[Notice, ...] = ()
        self.last_delivered: dict[int, int] = {}  # by upload, a position in `deliveries`
        self.downloaded: set[int] = set()  # the uploads that have come with a class
        self.ever_owners: dict[int, list[str]] = {}  # by upload
        self.on_time: dict[int, OnTime] = {}  # by upload
        self.dismissed: set[tuple[str, str, str]] = set()  # topic, subject and detail
        self.merge_warnings: list[MergeWarning] = []
        self.rubric: dict[str, dict[str, list[RubricItem]]] = {}  # by exercise, then by id
        self.facts: list[Fact] = []  # in order, for whoever keeps what they derived
        # By student:
        self.work: dict[str, list[int]] = {}  # their uploads, in the order first seen
        self.marks: dict[str, dict[str, list[StoredMark]]] = {}  # then by exercise
        self.entries: dict[str, list[RosterEntry]] = {}
        self.choices: dict[str, list[Choice]] = {}
        self.renames: dict[str, tuple[str, ...]] = {}
        self._by_answer_id: dict[str, list[int]] = {}

    def learn(self, fact: Fact) -> None:
        self.facts.append(fact)
        match fact:
            case Upload():
                self.uploads[fact.number] = fact
                self._by_answer_id.setdefault(fact.answer_id, []).append(fact.number)
            case Placement():
                self._place(fact)
            case StoredMark():
                self.marks.setdefault(fact.student, {}).setdefault(fact.exercise, []).append(fact)
            case RubricItem():
                self.rubric.setdefault(fact.exercise, {}).setdefault(fact.id, []).append(fact)
            case MergeWarning():
                self.merge_warnings.append(fact)
                self.dismissed.discard((fact.topic, fact.subject, fact.detail))
            case RosterEntry():
                self.entries.setdefault(fact.student, []).append(fact)
            case AssignmentVersion():
                self.versions.append(fact)
            case Delivery():
                self._deliver(fact)
            case Withdrawal():
                self._withdraw(fact)
            case RosterFile():
                self.roster = fact
            case UnusedEntries():
                self.unused_entries = fact.notices
            case OnTime():
                self.on_time |= dict.fromkeys(fact.uploads, fact)
            case Choice():
                self.choices.setdefault(fact.student, []).append(fact)
            case Rename():
                self.renames[fact.old] = fact.successors
                for student in fact.successors:
                    self.renames.pop(student, None)
            case Dismissal():
                self.dismissed.add((fact.topic, fact.subject, fact.detail))

    def _deliver(self, delivery: Delivery) -> None:
        self.last_delivered |= dict.fromkeys(delivery.uploads, len(self.deliveries))
        self.deliveries.append(delivery)
        self.downloaded.update(() if delivery.is_single else delivery.uploads)
        for upload in self.withdrawn.keys() & delivery.all_uploads:
            del self.withdrawn[upload]

    def _withdraw(self, withdrawal: Withdrawal) -> None:
        self.withdrawn_deliveries.update(withdrawal.deliveries)
        self.withdrawn |= dict.fromkeys(withdrawal.uploads, withdrawal)
        standing = self.standing_deliveries().items()
        self.last_delivered = {u: position for position, d in standing for u in d.uploads}
        self.downloaded = {u for _, d in standing if not d.is_single for u in d.uploads}
        for upload in withdrawal.uploads:
            self._place(self.placements[upload].given_to(()))

    def standing_deliveries(self) -> dict[int, Delivery]:
        """By position, those that were not withdrawn."""
        return {n: d for n, d in enumerate(self.deliveries) if n not in self.withdrawn_deliveries}

    def _place(self, placement: Placement) -> None:
        number = placement.upload
        for student in self.owners(number):
            self.work[student].remove(number)
            if not self.work[student]:
                del self.work[student]
        self.placements[number] = placement
        ever = self.ever_owners.setdefault(number, [])
        for student in self.owners(number):
            self.work[student] = sorted([*self.work.get(student, ()), number])
            if student not in ever:
                ever.append(student)

    @property
    def version(self) -> AssignmentVersion:
        return self.versions[-1]

    def owners(self, upload: int) -> list[str]:
        placement = self.placements.get(upload)
        return [student.id for student in placement.students] if placement else []

    def outline(self, upload: int) -> Outline:
        return self.outlines.get(upload, _NOT_GRADED)

    def marks_of(self, student: str, exercise: str) -> list[StoredMark]:
        return self.marks.get(student, {}).get(exercise, [])

    def present_ids(self, student: str) -> list[str]:
        """Who an id stands for now: itself, unless a roster has replaced it."""
        if student in self.work or student not in self.renames:
            return [student]
        return [now for successor in self.renames[student] for now in self.present_ids(successor)]

    def same_answer(self, exercise: str, first: str, second: str) -> bool:
        """Unchanged files hold the same answer, however it is read. Others may hold it too."""
        return first == second or not set(self._aliases(exercise, first)).isdisjoint(
            self._aliases(exercise, second)
        )

    def _aliases(self, exercise: str, answer_id: str) -> Iterable[str]:
        yield answer_id
        for upload in self._by_answer_id.get(answer_id, ()):
            yield from self.outline(upload).versions.get(exercise, "").split()
