"""A result in the format of Gradescope's results.json."""

import html
from typing import Any

from gradeline.core.points import add_points
from gradeline.core.results import CaseResult, ExerciseResult, Result
from gradeline.core.wording import case_text, exercise_text

_TRIED = "Answers that lost points were tried again on top of our earlier ones."


def to_results_json(result: Result, hidden_visibility: str = "after_published") -> dict[str, Any]:
    """Nothing that is visible at once depends on a hidden test."""
    tests = []
    for position, exercise in enumerate(result.exercises, start=1):
        entries = [_case(exercise, case, hidden_visibility) for case in exercise.cases]
        if exercise.answer is not None or exercise.mark:
            entries.append(_staff_part(exercise))
        for number, entry in enumerate(entries, start=1):
            tests.append({"number": f"{position}.{number}", "tags": [exercise.id], **entry})
    for adjustment in result.adjustments:
        entry = {"name": adjustment.title, "output": adjustment.reason, "visibility": "visible"}
        tests.append({**entry, "score": adjustment.points, "max_score": 0, "tags": []})
    if result.tried_follow_through and hidden_visibility == "visible":
        # Gradescope shows no total beside a hidden entry, which would tell that there is one.
        entry = {"name": "Follow-through credit", "output": _TRIED, "visibility": "after_published"}
        tests.append({**entry, "tags": []})
    if result.staff_notes:
        notes = "\n".join(result.staff_notes)
        tests.append({"name": "For staff", "output": notes, "visibility": "hidden", "tags": []})
    return {
        "score": result.total or 0,
        "output": _summary(result, hidden_visibility),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "extra_data": {"format": 1, "status": result.status},
        "tests": tests,
        "leaderboard": [vars(entry) for entry in result.leaderboard],
    }


def _case(exercise: ExerciseResult, case: CaseResult, hidden_visibility: str) -> dict[str, Any]:
    entry = {
        "name": f"{exercise.id}: {case.title}",
        "score": case.points,
        "max_score": case.max_points,
        "status": "passed" if case.passed else "failed",
        "output": case_text(case),
        "visibility": _visibility(case, hidden_visibility),
    }
    if case.mistake:
        entry["extra_data"] = {"mistake": case.mistake.id, "hint": case.mistake.hint}
    return entry


def _visibility(case: CaseResult, hidden_visibility: str) -> str:
    if case.is_sealed and hidden_visibility == "visible":
        return "after_published"
    return hidden_visibility if case.hidden else "visible"


def _staff_part(exercise: ExerciseResult) -> dict[str, Any]:
    """A written answer, which has no score until it is marked, or an override."""
    comment = exercise.mark.comment if exercise.mark else exercise_text(exercise)
    entry: dict[str, Any] = {
        "name": f"{exercise.id}: marked by staff",
        "output": "\n\n".join(filter(None, [comment, exercise.answer])),
        "visibility": "visible",
    }
    if exercise.figures:
        pictures = (
            f'<img alt="The plot" src="data:image/png;base64,{f}">' for f in exercise.figures
        )
        entry["output"] = f"<pre>{html.escape(entry['output'])}</pre>{''.join(pictures)}"
        entry["output_format"] = "html"
    if exercise.mark:
        tested = add_points(case.points for case in exercise.cases)
        entry["score"] = add_points([exercise.mark.points, -tested])
        entry["max_score"] = 0 if exercise.answer is None else exercise.max_points
    return entry


def _summary(result: Result, hidden_visibility: str) -> str:
    if result.failure:
        return result.reason
    cases = [case for exercise in result.exercises for case in exercise.cases]
    earned = add_points(case.points for case in cases if not case.hidden)
    public = add_points(case.max_points for case in cases if not case.hidden)
    unseen = [case for case in cases if _visibility(case, hidden_visibility) != "visible"]
    hidden = add_points(case.max_points for case in unseen)
    lines = [f"Graded {result.file}.", f"Public tests: {earned:g} of {public:g} points."]
    if hidden:
        lines.append(f"Hidden tests carry {hidden:g} more points.")
    if result.late_percent:
        lines.append(f"Late: {result.late_percent:g}% of the autograded points is taken off.")
    return "\n".join([*lines, *result.notes])
