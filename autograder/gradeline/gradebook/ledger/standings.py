"""What `export` needs to know of an output folder."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.core.results import Status
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.ledger.changes import change_text, unlisted_changes
from gradeline.gradebook.ledger.grades import Grade
from gradeline.gradebook.ledger.marks_merge import MarksFile, merged_grades
from gradeline.gradebook.ledger.opening import open_graded
from gradeline.gradebook.ledger.run import assignment_version
from gradeline.gradebook.ledger.store import Store
from gradeline.peers.finding import assignment_at


@dataclass(frozen=True)
class Standing:
    student: Student
    status: Status
    total: float | None
    comment: str = ""


@dataclass(frozen=True)
class Standings:
    source: str  # the assignment and its course, in words
    points: float
    students: list[Standing]
    notes: list[str]  # for the instructor


def read_standings(folder: Path, comment: Callable[[Store, Grade], str] | None = None) -> Standings:
    """Applies marks.csv as it now stands. The notes list each grade that has moved."""
    with open_graded(folder) as store:
        refuse_if_edited(store)
        marks = MarksFile(store)
        grades = merged_grades(store, marks)
        students = [
            Standing(g.student, g.status, g.total, comment(store, g) if comment else "")
            for g in grades
        ]
        moved = [f"  {c.student}: {change_text(c)}" for c in unlisted_changes(store)]
        owner, points = store.setting("owner"), store.book.version.points
        is_published = store.setting("published") == store.change_count()
        is_upgraded = store.book.version.format_1_lateness is not None
    command = "`gradeline grade` again" if is_upgraded else f"`gradeline apply {folder}`"
    notes = list(_waiting(grades))
    notes += [f"{n.topic}: {n.subject}: {n.detail}" for n in marks.notices]
    if moved:
        notes += ["", "Grades that changed:", *moved]
    if moved and not is_published:
        notes.append(
            "The export has your latest marks. To bring them into grades.csv and the feedback "
            f"pages, run {command}."
        )
    return Standings(f"{owner['name']}, from {owner['course']}", points, students, notes)


def refuse_if_edited(store: Store) -> None:
    """A folder of results may be far from its course. It is then taken at its word."""
    version = store.book.version
    source = Path(version.folder)
    assignment = assignment_at(source) if version.folder else None
    if assignment and assignment_version(assignment, store.folder).digest != version.digest:
        raise UserError(
            f"{version.name} has changed since it was graded. First run: "
            f"gradeline grade {source} --out {store.folder}"
        )


def _waiting(grades: Iterable[Grade]) -> Iterator[str]:
    counts = Counter(topic for grade in grades for topic in {q.topic for q in grade.questions})
    if counts:
        yield "\nWhy some grades are not final (report.html has the students):"
        yield from (f"  {topic}: {count:,}" for topic, count in sorted(counts.items()))
