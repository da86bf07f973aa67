"""What makes an assignment unfit to hand out, though it can still be graded."""

from gradeline.course.assignment import Assignment
from gradeline.course.foreign_markers import foreign_markers
from gradeline.course.imports import missing_imports


def handout_complaints(assignment: Assignment) -> list[str]:
    complaints = [*foreign_markers(assignment), *missing_imports(assignment)]
    notebook = assignment.folder / "solution.ipynb"
    is_unread = notebook.is_file() and assignment.solution != notebook
    if is_unread and b'"formats"' not in notebook.read_bytes():  # which jupytext keeps in step
        complaints.append(f"{notebook} is not read while solution.py exists. Delete one of them.")
    return complaints
