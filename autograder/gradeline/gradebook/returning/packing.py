"""The zip of `gradeline feedback`, and who is not in it."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from gradeline.gradebook.intake.students import Lms
from gradeline.gradebook.ledger.grades import Grade, marked_result
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.output.feedback import Feedback, explain
from gradeline.gradebook.returning.places import NoPlace, places, source_lms

_DIFFERENT = "their group gets one file, and its members' feedback differs"


@dataclass
class Packed:
    lms: Lms
    files: dict[str, bytes] = field(default_factory=dict)
    included: list[Grade] = field(default_factory=list)
    if_group: list[Grade] = field(default_factory=list)  # of those included
    not_final: list[Grade] = field(default_factory=list)
    waiting: list[Grade] = field(default_factory=list)  # for another member of their group
    by_hand: dict[str, list[Grade]] = field(default_factory=lambda: defaultdict(list))  # by reason


def feedback_of(store: Store, grade: Grade) -> Feedback:
    result = marked_result(grade, store.result(grade.upload), store.book.version)
    return explain(store.book, grade, result)


def pack(store: Store, grades: Sequence[Grade]) -> Packed:
    """A file that reaches several students holds nothing that is meant for only one of them."""
    packed = Packed(source_lms(store.book))
    packed.not_final = [grade for grade in grades if grade.status != "graded"]
    by_id = {grade.student.id: grade for grade in grades}
    for place in places(store.book, packed.lms, [grade.student for grade in grades]):
        final = [by_id[s.id] for s in place.students if by_id[s.id].status == "graded"]
        if not final:
            continue
        if isinstance(place, NoPlace):
            packed.by_hand[place.why] += final
        elif len(final) < len(place.students):
            packed.waiting += final
        elif len(told := {feedback_of(store, grade) for grade in final}) > 1:
            packed.by_hand[_DIFFERENT] += final
        else:
            packed.files[place.path] = place.form(told.pop(), [s.label for s in place.students])
            packed.included += final
            packed.if_group += [grade for grade in final if grade.student.id in place.if_group]
    return packed
