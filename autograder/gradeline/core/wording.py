"""How a result is put to a student, the same in every output."""

import re

from gradeline.core.results import CaseResult, ExerciseResult

NOT_STARTED = "not started"  # also marks such an exercise in stored results, so it cannot change
WAITS_FOR_STAFF = "waits for staff"
ONLY_THE_QUESTION = "Nothing is written below the question's own cell:"
SKIPPED = "Skipped, as no answer needs it (this costs nothing):"

_MOST_CAUSES = 5
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff]")


def printable(text: str) -> str:
    """Without characters that steer a terminal, reverse the letters, or cannot be saved."""
    return _CONTROL.sub("\ufffd", text)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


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


def raised_symptom(builtin_error: str) -> str:
    return f"Your code raised {builtin_error}."


def exercise_text(exercise: ExerciseResult) -> str:
    """Each distinct cause of the exercise's losses, the public ones first."""
    if exercise.answer is not None:
        return "" if exercise.mark else WAITS_FOR_STAFF if exercise.answer else NOT_STARTED
    if is_blank(exercise):
        return NOT_STARTED
    shown = [cases[0] for cases in causes(exercise)[:_MOST_CAUSES]]
    parts = [f"{case_heading(case)}\n{case_text(case)}" for case in shown]
    if built_on(exercise) and not any(case.built_on for case in shown):
        parts.append(built_on_text(built_on(exercise)))
    return "\n".join(parts)


def case_heading(case: CaseResult) -> str:
    return f"{'Hidden test' if case.hidden else 'Test'}: {case.title}"


def built_on(exercise: ExerciseResult) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for case in exercise.cases for name in case.built_on))


def is_blank(exercise: ExerciseResult) -> bool:
    first = next((case for case in exercise.cases if not case.passed), None)
    return first is not None and first.feedback == NOT_STARTED and not exercise.is_made_good


def causes(exercise: ExerciseResult) -> list[list[CaseResult]]:
    """The failed cases by their cause, each led by the one to show. Public causes come first.

    A failure with no name is another cause if neither its test nor its symptom was shown.
    """

    def is_like(case: CaseResult, shown: CaseResult) -> bool:
        if case.mistake:
            return case.mistake == shown.mistake
        return case.symptom == shown.symptom or case.test == shown.test

    failed = [case for case in exercise.cases if not (case.passed or case.is_excused)]
    found: list[list[CaseResult]] = []
    for case in sorted(failed, key=lambda case: (case.hidden, case.mistake is None)):
        if known := next((cases for cases in found if is_like(case, cases[0])), None):
            known.append(case)
        else:
            found.append([case])
    return [] if found and exercise.is_made_good else found
