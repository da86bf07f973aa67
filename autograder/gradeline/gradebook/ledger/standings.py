"""What `export` needs to know of an output folder."""

from dataclasses import dataclass
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.core.results import Status, add_points
from gradeline.core.spec import Exercise
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.ledger.grades import Gradebook
from gradeline.gradebook.ledger.store import STORE_NAME, open_store


@dataclass(frozen=True)
class Standing:
    student: Student
    status: Status
    total: float | None


@dataclass(frozen=True)
class Standings:
    source: str  # the assignment and its course, in words
    points: float
    students: list[Standing]
    notes: list[str]  # for the instructor


def read_standings(folder: Path) -> Standings:
    """Applies marks.csv as it now stands."""
    if not (folder / STORE_NAME).is_file():
        raise UserError(f"{folder} holds no grades. Give the --out folder of `gradeline grade`.")
    with open_store(folder) as store:
        if not store.setting("finished"):
            raise UserError(f"Grading into {folder} did not finish. Run `gradeline grade` again.")
        exercises = [Exercise(**fields) for fields in store.setting("exercises")]
        book = Gradebook(store, exercises)
        book.read_marks()
        students = [
            Standing(g.record.student, g.status, g.result.total) for g in book.grades(outline=True)
        ]
        owner, unpublished = store.setting("owner"), store.setting("unpublished")
    note = (
        "It has your latest marks. To bring them into grades.csv and the feedback pages, "
        "run `gradeline grade` again."
    )
    points = add_points(exercise.points for exercise in exercises)
    source = f"{owner['name']}, from {owner['course']}"
    return Standings(source, points, students, [note] if unpublished else [])
