"""Tells an author why a mistake is not graded as it should be, and what to change."""

import builtins
from collections.abc import Sequence

from gradeline.core.results import ExerciseResult
from gradeline.core.spec import Example
from gradeline.core.wording import raised_symptom

MAKE_IT_END = "Make it end within limits.seconds, or remove it: code that is stopped gets no hint."


def for_harm(own: ExerciseResult, other: ExerciseResult) -> str:
    """Follows the mistake's name."""
    return (
        f"also costs points in {other.id}, which uses {own.id}, so it is charged twice. Grading "
        f"could not put the solution's {own.id} in its place. It cannot for a class, nor in the "
        'cases that docs/questions.md lists under "Where it cannot help". '
        f"Let {other.id} take what it needs as an argument, or make the two one exercise."
    )


def for_hint(
    mistake: Example,
    known: Sequence[Example],
    own: ExerciseResult,
    named: Sequence[str],
    *,
    is_too_slow: bool,
) -> str:
    """Follows the mistake's name. `named` are the ids of the hints that it got."""
    got = f"the hint of {' and '.join(named)}" if named else "no hint"
    has_hint = any(m.hint and (m.exercise, m.id) == (own.id, mistake.id) for m in known)
    others = [one for one in named if one != mistake.id]
    cause = MAKE_IT_END if is_too_slow else _cause(mistake, own, others, has_hint)
    return f"gets {got} in {own.id}. {cause}"


def _cause(mistake: Example, own: ExerciseResult, others: list[str], has_hint: bool) -> str:
    if not (has_hint or others):
        return "It has no hint=. Give it one, or the id= of a mistake that has."
    if mistake.error:
        return "Its error= must match each error that it raises, and no earlier mistake's may."
    symptoms = {case.symptom for case in own.cases}
    if raised := [name for name in vars(builtins) if raised_symptom(name) in symptoms]:
        return (
            "It raises an error, so its results cannot identify it. Give it a pattern for that "
            f'error, such as error="{raised[0]}".'
        )
    if others:
        return (
            f'If it is the same mistake, give it id="{others[0]}". If not, add a test to '
            "test_public.py with an input on which the two return different results."
        )
    is_caught_in_public = any(not (case.passed or case.hidden) for case in own.cases)
    start = "Its" if is_caught_in_public else "Only hidden tests catch it, and its"
    return (
        f"{start} results do not identify it: another mistake returns the same, or fewer than two "
        "are finite. Add a test to test_public.py with an input on which it differs from the "
        "solution and from every other mistake. If two are the same mistake, give them one id=."
    )
