"""Tells staff when points may have gone for want of a library, which only they can add."""

import re
from dataclasses import replace

from gradeline.core.results import Result

_ABSENT = re.compile(r"No module named '(\w{1,50})'")
_MOST_NAMED = 5


def noting_absent_libraries(result: Result) -> Result:
    lost = [
        case.feedback
        for exercise in result.exercises
        for case in exercise.cases
        if case.points < case.max_points and not case.is_excused
    ]
    # In a notebook, the cell that could not import is not the test that fails.
    texts = (*lost, *result.notes) if lost else ()
    names = sorted({name for text in texts for name in _ABSENT.findall(text)})[:_MOST_NAMED]
    notes = (
        f"Lost points, and imports {name}, which is not installed for grading. If students may "
        "use it, add it to the assignment's `libraries`, and grade again."
        for name in names
    )
    return replace(result, staff_notes=(*result.staff_notes, *notes))
