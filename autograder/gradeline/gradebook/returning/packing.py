"""The zip of `gradeline feedback`, and who is not in it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from gradeline.gradebook.intake.students import Lms
from gradeline.gradebook.ledger.grades import Grade, marked_result
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.output.feedback import Feedback, explain
from gradeline.gradebook.returning.places import NoPlace, Place, places, source_lms

_DIFFERENT = "their group gets one file, and its members' feedback differs"


@dataclass
class Packed:
    lms: Lms
    # Each is made when it is written, since a whole class's figures would fill the memory.
    files: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    included: list[Grade] = field(default_factory=list)
    if_group: list[Grade] = field(default_factory=list)  # of those included
    not_final: list[Grade] = field(default_factory=list)
    waiting: list[Grade] = field(default_factory=list)  # for another member of their group
    by_hand: dict[str, list[Grade]] = field(default_factory=lambda: defaultdict(list))  # by reason


def feedback_of(store: Store, grade: Grade) -> Feedback:
    result = marked_result(grade, store.result(grade.upload), store.book.version)
    return explain(store.book, grade, result)


def _file(store: Store, grade: Grade, place: Place) -> bytes:
    return place.form(feedback_of(store, grade), [student.label for student in place.students])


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
        elif len(final) > 1 and len({feedback_of(store, grade) for grade in final}) > 1:
            packed.by_hand[_DIFFERENT] += final
        else:
            packed.files[place.path] = partial(_file, store, final[0], place)
            packed.included += final
            packed.if_group += [grade for grade in final if grade.student.id in place.if_group]
    return packed
