"""Writes the output folder's files from the store."""

import json
from collections.abc import Iterable

from gradeline.core.atomic import write_atomically
from gradeline.core.results_json import to_results_json
from gradeline.course.assignment import Assignment
from gradeline.gradebook.intake.students import Notice
from gradeline.gradebook.intake.table import format_number, to_csv
from gradeline.gradebook.ledger.grades import Gradebook
from gradeline.gradebook.ledger.marks import MARKS_NAME, marks_csv
from gradeline.gradebook.output.pages import feedback_page, report_page
from gradeline.gradebook.output.summary import Summary


def publish(
    book: Gradebook, assignment: Assignment, assignment_digest: str, notices: Iterable[Notice]
) -> Summary:
    folder = book.store.folder
    summary = Summary(assignment.spec, assignment_digest)
    rows = []
    for grade in book.grades():
        summary.add(grade)
        rows += grade.rows
        results = to_results_json(grade.result, assignment.hidden_tests)
        results["extra_data"]["status"] = grade.status
        own = folder / "students" / grade.record.folder
        write_atomically(own / "results.json", json.dumps(results) + "\n")
        write_atomically(own / "feedback.html", feedback_page(grade, assignment))
    summary.notify(notices)
    # Staff may have saved the file meanwhile. Once stored, their marks outlive the rewrite.
    applied = book.marks
    book.read_marks()
    if book.marks != applied:
        return publish(book, assignment, assignment_digest, notices)
    write_atomically(
        folder / MARKS_NAME, marks_csv(sorted(rows, key=lambda row: row.exercise.kind != "written"))
    )
    write_atomically(folder / "grades.csv", _grades_csv(summary, assignment))
    write_atomically(folder / "report.html", report_page(summary, assignment))
    return summary


def _grades_csv(summary: Summary, assignment: Assignment) -> str:
    """The penalty has a column only under a late policy."""
    penalty = ["late penalty"] if assignment.late else []
    rows = [["student", "status", *summary.exercises, *penalty, "total"]]
    for line in summary.lines:
        numbers = [line.points.get(exercise) for exercise in summary.exercises]
        numbers += [None if line.total is None else line.penalty] * len(penalty)
        rows.append([line.student.id, line.status, *map(format_number, [*numbers, line.total])])
    return to_csv(rows)
