"""The steps of `gradeline feedback`."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from gradeline.core.atomic import replacing
from gradeline.core.errors import UserError
from gradeline.core.wording import counted
from gradeline.core.zipping import write_zip
from gradeline.gradebook.intake.students import Lms
from gradeline.gradebook.ledger.book import Book
from gradeline.gradebook.ledger.grades import Grade
from gradeline.gradebook.ledger.marks_merge import MarksFile, merged_grades
from gradeline.gradebook.ledger.opening import open_graded
from gradeline.gradebook.ledger.standings import refuse_if_edited
from gradeline.gradebook.output import terminal
from gradeline.gradebook.output.publish import published
from gradeline.gradebook.output.student_files import StudentFiles
from gradeline.gradebook.output.terminal import say
from gradeline.gradebook.returning.packing import Packed, pack

_ONE_PAGE_EACH = "The zip has one page for each student, named by their id, to send or attach."
_WHERE_TO_UPLOAD: dict[Lms, str] = {
    "canvas": (
        "In Canvas, open the assignment, choose Re-Upload Submissions, and give it the zip. Each "
        "student gets a comment with a file that has the name of their own. Uploading again adds "
        "a second comment. Canvas ignores the file of anyone who has handed in again since the "
        "download."
    ),
    "moodle": (
        "In Moodle, open the assignment's submissions, choose Upload multiple feedback files in a "
        "zip, and check the students' names before you confirm. The feedback type Feedback files "
        "must be on. If you also upload the grading worksheet, upload that first."
    ),
    "brightspace": (
        "In Brightspace, open the assignment's submissions, choose Add Feedback Files, and give it "
        "the zip. Then choose Publish All Feedback. Upload the zip before you import the grades."
    ),
    "blackboard": (
        "Blackboard takes no feedback files in bulk, but `gradeline export --comments` puts the "
        f"feedback in the Grade Center. {_ONE_PAGE_EACH}"
    ),
    "gradescope": f"Gradescope takes no feedback files in bulk. {_ONE_PAGE_EACH}",
    "": _ONE_PAGE_EACH,
}


def write_feedback(folder: Path, out: Path) -> None:
    with open_graded(folder) as store:
        refuse_if_edited(store)
        book, owner = store.book, store.setting("owner")
        if out.name in {delivery.path for delivery in book.deliveries} and out.exists():
            raise UserError(f"{out} has the name of a download. Choose another --out file.")
        say(f"{owner['name']}, from {owner['course']}: {folder}")
        marks = MarksFile(store)
        if book.version.format_1_lateness is None:
            with published(store, marks) as summary:  # some pages may have to be sent by hand
                terminal.show_changes(summary)
            grades = [line.grade for line in summary.lines]
        else:  # its pages stay until it is graded again
            grades = merged_grades(store, marks)
        terminal.show_notices(marks.notices)
        packed = pack(store, grades)
        folders = StudentFiles(store).folders
        pages = {student: folder / "students" / name for student, name in folders.items()}
        for line in _left_out(packed, pages):
            say(line)
        if not packed.files:
            stale = f" {out} is from an earlier run." if out.exists() else ""
            raise UserError(f"There is no feedback to pack, so nothing was written.{stale}")
        with replacing(out) as stream:
            files = ((name, packed.files[name]()) for name in sorted(packed.files))
            write_zip(stream, files, compress=True)
    say(f"\nWrote {out}, with the feedback of {counted(len(packed.included), 'student')}.")
    say(_WHERE_TO_UPLOAD[packed.lms])
    if not packed.lms and _lacks_download_names(book):
        say(
            "An earlier Gradeline did not keep the names that an LMS needs. For a zip to upload, "
            "run `gradeline grade` on the download once, and then this command."
        )


def _left_out(packed: Packed, pages: dict[str, Path]) -> Iterator[str]:
    def listed(heading: str, lines: Iterable[str]) -> list[str]:
        found = [f"  {line}" for line in lines]
        return [f"\n{heading}:", *found] if found else []

    def with_pages(grades: list[Grade]) -> Iterator[str]:
        return (f"{g.student.label}: {pages[g.student.id] / 'feedback.html'}" for g in grades)

    yield from listed(
        "Left out, because the grade is not final",
        (f"{g.student.label}: {g.status}. {g.questions[0].topic}" for g in packed.not_final),
    )
    yield from listed(
        "Left out, because their group gets one file, and another member's grade is not final",
        (grade.student.label for grade in packed.waiting),
    )
    for why, grades in packed.by_hand.items():
        yield from listed(f"Send these pages yourself, because {why}", with_pages(grades))
    yield from listed(
        f"Unless this is a group assignment in {packed.lms.title()}, also send these yourself",
        with_pages(packed.if_group),
    )


def _lacks_download_names(book: Book) -> bool:
    return any(
        student.ids.keys() & {"canvas", "moodle", "brightspace"}
        for placement in book.placements.values()
        if not placement.download_names
        for student in placement.students
    )
