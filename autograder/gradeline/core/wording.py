"""How a result is put to a student, the same in every output."""

import re

from gradeline.core.results import CaseResult, ExerciseResult

NOT_STARTED = "not started"
WAITS_FOR_STAFF = "waits for staff"

_MOST_CAUSES = 5
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff]")


def printable(text: str) -> str:
    """Without characters that steer a terminal, reverse the letters, or cannot be saved."""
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
    """Each distinct cause of the exercise's losses, the public ones first."""
    if exercise.answer is not None:
        return "" if exercise.mark else WAITS_FOR_STAFF if exercise.answer else NOT_STARTED
    failed = [case for case in exercise.cases if not case.passed]
    if exercise.is_made_good or not failed:
        built_on = tuple(dict.fromkeys(name for c in exercise.cases for name in c.built_on))
        return built_on_text(built_on) if built_on else ""
    if failed[0].feedback == NOT_STARTED:
        return NOT_STARTED
    return "\n".join(
        f"{'Hidden test' if case.hidden else 'Test'}: {case.title}\n{case_text(case)}"
        for case in _one_for_each_cause(failed)[:_MOST_CAUSES]
    )


def _one_for_each_cause(failed: list[CaseResult]) -> list[CaseResult]:
    """A failure with no name is another cause if neither its test nor its symptom was shown."""
    shown: list[CaseResult] = []
    for case in sorted(failed, key=lambda case: (case.hidden, case.mistake is None)):
        if case.mistake:
            is_known = any(case.mistake == other.mistake for other in shown)
        else:
            is_known = any(
                case.symptom == other.symptom or case.test == other.test for other in shown
            )
        shown += [] if is_known else [case]
    return shown
