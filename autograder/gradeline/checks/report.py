"""How a local check is put to a student, in the terminal and in the notebook."""

from dataclasses import replace

from gradeline.core.points import add_points
from gradeline.core.results import ExerciseResult, Result
from gradeline.core.wording import NOT_STARTED, exercise_text, is_blank


def passes(exercise: ExerciseResult) -> bool:
    return exercise.answer != "" and all(case.passed for case in exercise.cases)


def is_started(exercise: ExerciseResult) -> bool:
    return not is_blank(exercise) if exercise.answer is None else bool(exercise.answer)


def is_tested(exercise: ExerciseResult) -> bool:
    """Whether a pass says that the answer is right, as far as public tests go."""
    return any(case.max_points for case in exercise.cases)


def points(amount: float) -> str:
    return f"{amount:g} point{'' if amount == 1 else 's'}"


def hidden_points(exercise: ExerciseResult) -> float:
    public = [-case.max_points for case in exercise.cases]
    return 0 if exercise.answer is not None else add_points([exercise.max_points, *public])


def verdict(exercise: ExerciseResult) -> str:
    """One line."""
    passed = sum(case.passed for case in exercise.cases)
    if not is_started(exercise):
        return NOT_STARTED
    if exercise.answer and exercise.cases:
        state = "drawn" if passes(exercise) else "not finished"
        return f"{state}; staff mark it out of {points(exercise.max_points)}"
    if exercise.answer:
        return f"written; staff mark it out of {points(exercise.max_points)}"
    hidden = f"hidden tests decide {points(hidden_points(exercise))}"
    if not exercise.cases:
        return f"nothing was checked, as it has no public test; {hidden}"
    if passes(exercise) and not is_tested(exercise):
        return f"no mistake shows yet, but this check cannot tell if it is right; {hidden}"
    return f"{passed} of {len(exercise.cases)} public tests pass; {hidden}"


def explanation(exercise: ExerciseResult) -> str:
    """The hints come first, and then each cause."""
    text = (
        exercise_text(replace(exercise, answer=None))
        if exercise.cases and is_started(exercise)
        else ""
    )
    hints = list(dict.fromkeys(f"Hint: {mistake.hint}" for mistake in exercise.mistakes))
    for hint in hints:
        text = text.replace(f"\n{hint}", "")
    return "\n".join([*hints, text])


def totals(result: Result) -> str:
    cases = [case for exercise in result.exercises for case in exercise.cases]
    earned, public = add_points(c.points for c in cases), add_points(c.max_points for c in cases)
    hidden = add_points(map(hidden_points, result.exercises))
    written = add_points(e.max_points for e in result.exercises if e.answer is not None)
    staff = f", and staff mark {points(written)}" if written else ""
    return (
        f"Public tests: {earned:g} of {points(public)}. "
        f"Hidden tests decide another {points(hidden)}{staff}."
    )
