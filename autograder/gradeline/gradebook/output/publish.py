"""Writes the output folder's files from the ledger."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from gradeline.core.atomic import write_atomically
from gradeline.gradebook.intake.table import format_number, to_csv
from gradeline.gradebook.ledger.changes import last_listed_changes, note_as_listed, unlisted_changes
from gradeline.gradebook.ledger.deliveries import standing_notices
from gradeline.gradebook.ledger.marks_merge import MarksFile, merged_grades
from gradeline.gradebook.ledger.store import Store
from gradeline.gradebook.output.identical import identical_work
from gradeline.gradebook.output.pages import report_page
from gradeline.gradebook.output.student_files import StudentFiles
from gradeline.gradebook.output.summary import Summary


@contextmanager
def published(store: Store, marks: MarksFile) -> Iterator[Summary]:
    """The caller prints the summary. If it never gets that far, the next run lists its changes."""
    summary = publish(store, marks)
    yield summary
    note_as_listed(store, any_moved=bool(summary.changes))


def publish(store: Store, marks: MarksFile) -> Summary:
    version = store.book.version
    grades = merged_grades(store, marks)
    files = StudentFiles(store)
    files.publish(grades)
    changes = unlisted_changes(store)
    notices = [*marks.notices, *standing_notices(store.book)]
    new = sum(bool(change.why) for change in store.changes_after(store.setting("published", 0)))
    summary = Summary(version, grades, files.folders, changes, notices, max(0, len(changes) - new))
    write_atomically(store.folder / "grades.csv", _grades_csv(summary))
    report = report_page(
        summary, changes or last_listed_changes(store), identical_work(store, summary.lines)
    )
    write_atomically(store.folder / "report.html", report)
    store.set("published", store.change_count())
    return summary


def _grades_csv(summary: Summary) -> str:
    """Numbers need no escaping, and a large class has few that differ."""
    number = cache(format_number)
    lines = [to_csv([["student", "status", *summary.exercises, *summary.extra_columns, "total"]])]
    for line in summary.lines:
        grade = line.grade
        numbers = [*map(grade.points.get, summary.exercises), *line.extras, grade.total]
        start = to_csv([[grade.student.id, grade.status]]).rstrip("\r\n")
        lines.append(",".join([start, *map(number, numbers)]) + "\r\n")
    return "".join(lines)
