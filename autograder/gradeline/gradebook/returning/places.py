"""Where in the zip each student's feedback must lie, for the LMS to give it to them."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

from gradeline.gradebook.intake.groups import group_key
from gradeline.gradebook.intake.layouts.brightspace_names import submission_folder
from gradeline.gradebook.intake.layouts.canvas_names import attachments
from gradeline.gradebook.intake.students import Lms, Student
from gradeline.gradebook.intake.table import fold
from gradeline.gradebook.ledger.attempt_times import by_age
from gradeline.gradebook.ledger.authorship import handing_in, stored_roster
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.output.student_files import name_suffix, safe_name
from gradeline.gradebook.returning.forms import FORMS, Form, as_page


@dataclass(frozen=True)
class Place:
    """One file, which the LMS gives to all of these students."""

    students: list[Student]
    path: str
    form: Form = as_page
    if_group: tuple[str, ...] = ()  # those who get it only if the LMS knows their group


@dataclass(frozen=True)
class NoPlace:
    students: list[Student]
    why: str


def source_lms(book: Book) -> Lms:
    """Where most students' work came from."""
    counts = Counter(
        lms for uploads in book.work.values() for lms in {book.placements[u].lms for u in uploads}
    )
    most = (lms for lms, count in counts.most_common() if lms and 2 * count >= len(book.work))
    return next(most, "")


def places(book: Book, lms: Lms, students: Sequence[Student]) -> Iterator[Place | NoPlace]:
    if lms not in _PLACE:
        yield from _by_id(students)
        return
    own_numbers = _participant_numbers(book) if lms == "moodle" else {}
    together: dict[Hashable, list[tuple[int, Student]]] = defaultdict(list)
    for student in students:
        if number := own_numbers.get(student.id):
            yield Place([student], _moodle_path(student.name, number))
        elif upload := _newest(book, student.id, lms):
            key = handing_in(book, upload) if lms == "canvas" else book.uploads[upload].source
            together[key].append((upload, student))
        else:
            yield NoPlace([student], f"their work did not come from {lms.title()}")
    for members in together.values():
        upload = max(upload for upload, _ in members)
        yield _PLACE[lms](book, upload, [student for _, student in members])


def _newest(book: Book, student: str, lms: Lms) -> int | None:
    """The LMS knows a student by their present submission, whichever attempt counts."""
    uploads = [u for u in by_age(book, student) if book.placements[u].lms == lms]
    if lms == "canvas":  # it gives no times, but its attachments' numbers rise

        def last_attachment(upload: int) -> int:
            names, user = book.placements[upload].download_names, book.uploads[upload].source
            return max((found.upload for found in attachments(names, user)), default=0)

        if all(map(last_attachment, uploads)):
            uploads.sort(key=last_attachment)
    return uploads[-1] if uploads else None


def _by_id(students: Sequence[Student]) -> Iterator[Place]:
    """No two names are alike, also on a disk that ignores case."""
    uses = Counter(fold(safe_name(student.id)) for student in students)
    for student in students:
        name = safe_name(student.id)
        name += name_suffix(student.id) if name != student.id or uses[fold(name)] > 1 else ""
        yield Place([student], f"{name}-feedback.html")


def _canvas(book: Book, upload: int, students: list[Student]) -> Place | NoPlace:
    """Canvas names the file after the attachment that it answers, so it must be of that kind."""
    placement, user = book.placements[upload], book.uploads[upload].source
    if all(student.ids.get("canvas", user) != user for student in students):
        return NoPlace(students, "their work came from someone else's account")
    handed_in = attachments(placement.download_names, user)
    for ending, form in FORMS.items():
        for found in handed_in:
            if found.file.lower().endswith(ending):
                # Canvas takes the first two numbers for the ids, and skips names that end in link.
                name = re.sub(r"\W|_", "", found.name)[:50]
                name = f"student{name}" if name in ("", "anon") or name.isdecimal() else name
                start = "anon" if found.is_anonymous else name
                path = f"{start}_{user}_{found.upload}_feedback{ending}"
                return Place(students, path, form, placement.sharing)
    return NoPlace(students, "their submission in Canvas has no notebook, script or zip to answer")


def _brightspace(book: Book, upload: int, students: list[Student]) -> Place | NoPlace:
    placement = book.placements[upload]
    folder = submission_folder(placement.download_names[0])
    return Place(students, f"{folder}/feedback.html", if_group=placement.sharing)


def _moodle(book: Book, upload: int, students: list[Student]) -> Place | NoPlace:
    """The number is a participant's or a group's. Only the download's own is sure to fit."""
    placement = book.placements[upload]
    named = (placement.named or placement.students)[0]
    if not (number := named.ids.get("moodle", "")).isdecimal():
        return NoPlace(students, "Moodle's default group has no number")
    return Place(students, _moodle_path(named.name, number), if_group=placement.sharing)


def _moodle_path(name: str, number: str) -> str:
    name = safe_name(name).replace("_", " ").strip() or "Participant"
    return f"{name}_{number}_assignsubmission_file_/feedback.html"


def _participant_numbers(book: Book) -> dict[str, str]:
    """By student, if the roster proves that the download's numbers are not those of groups."""
    roster = stored_roster(book)
    listed = (
        [e.student for e in roster.by_id.values() if "moodle" in e.student.ids] if roster else []
    )
    names = {student.ids["moodle"]: group_key(student.name) for student in listed}
    folders = [
        (placement.named or placement.students)[0]
        for placement in book.placements.values()
        if placement.lms == "moodle" and placement.students
    ]
    if any(names.get(folder.id) != group_key(folder.name) for folder in folders):
        return {}
    return {student.id: student.ids["moodle"] for student in listed}


_PLACE = {"canvas": _canvas, "moodle": _moodle, "brightspace": _brightspace}
