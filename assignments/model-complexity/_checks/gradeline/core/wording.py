"""How a result is put to a student, the same in every output."""

import re

from gradeline.core.results import CaseResult, ExerciseResult

NOT_STARTED = "not started"
WAITS_FOR_STAFF = "waits for staff"

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Without characters that steer a terminal or cannot be saved."""
    return _CONTROL.sub("\ufffd", text)


def case_text(case: CaseResult) -> str:
    lines = [case.feedback] if case.feedback else []
    if case.mistake:
        lines.append(f"Hint: {case.mistake.hint}")
    if case.built_on:
        lines.append(built_on_text(case.built_on))
    return "\n".join(lines)


def built_on_text(exercises: tuple[str, ...]) -> str:
    names = " and ".join(exercises)
    return f"Graded on top of our version of {names}, so that one mistake is charged once."


def exercise_text(exercise: ExerciseResult) -> str:
    """One cause for the exercise: its first failure, a named one before any other."""
    if exercise.answer is not None:
        return "" if exercise.mark else WAITS_FOR_STAFF if exercise.answer else NOT_STARTED
    failed = [case for case in exercise.cases if not case.passed]
    if exercise.is_made_good or not failed:
        built_on = tuple(dict.fromkeys(name for c in exercise.cases for name in c.built_on))
        return built_on_text(built_on) if built_on else ""
    first = min(failed, key=lambda case: (case.mistake is None, case.hidden))
    if first.feedback == NOT_STARTED:
        return NOT_STARTED
    return f"{'Hidden test' if first.hidden else 'Test'}: {first.title}\n{case_text(first)}"
