"""Names the mistake behind a failure. A hint never changes points."""

import re
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np

from gradeline.core.results import Diagnosis
from gradeline.core.spec import Example
from gradeline.judge.cases import Case
from gradeline.judge.comparing.compare import Failure
from gradeline.judge.diagnosis.common_mistakes import COMMON_ERRORS, COMMON_HINTS
from gradeline.judge.diagnosis.signature import Output, Signature, close
from gradeline.judge.proxy import Event

UNKNOWNS = (1.0, 2.0)  # two values fix a mistake whose outputs are linear in its unknown
# Each of these is seen as it happens. Other code can return the same, so outputs prove none.
_OBSERVED = ("changes_arguments", "uses_library", "wrong_parameters")


class AnswerKey(Protocol):
    """What is known of the reference and the mistakes: live when grading, recorded in a handout."""

    @property
    def mistakes(self) -> Sequence[Example]: ...

    def signature(
        self, case: Case, mistake: Example | None = None, unknown: float | None = None
    ) -> Signature:
        """Of the mistake, or else of the reference. Raises SuiteFault if that fails the case."""


def match_outputs(key: AnswerKey, exercise: str, seen: Mapping[Case, Signature]) -> str | None:
    """The one known mistake that returns what the student's code did, in all of these tests."""
    known = [
        m for m in key.mistakes if m.exercise == exercise and not m.error and m.id not in _OBSERVED
    ]
    telling = [
        mine
        for case, outputs in seen.items()
        for mine, right in zip(outputs, key.signature(case), strict=False)
        if mine.is_finite and not mine.matches(right)
    ]
    finite = sum(mine.is_finite for outputs in seen.values() for mine in outputs)
    if not telling or finite < min(2, len(seen)):
        return None
    if _is_rounded(key, seen):
        return "rounded"
    exact = {m.id for m in known if not m.has_unknown and _is_exactly(key, m, seen)}
    found = exact or {m.id for m in known if m.has_unknown and _is_of_family(key, m, seen)}
    return found.pop() if len(found) == 1 else None


def _is_rounded(key: AnswerKey, seen: Mapping[Case, Signature]) -> bool:
    pairs = [
        pair
        for case, outputs in seen.items()
        for pair in zip(outputs, key.signature(case), strict=False)
    ]
    if any(mine.form != right.form for mine, right in pairs):
        return False
    actual, exact = (np.concatenate([pair[side].numbers for pair in pairs]) for side in (0, 1))
    # Each number is either exact or rounded, and not merely zero throughout.
    differs = ~np.isclose(actual, exact, rtol=1e-9, atol=0)
    rounded = [exact[differs].round(digits) for digits in range(7)]
    is_rounded = np.isclose(actual[differs], rounded, rtol=1e-9, atol=0)
    return bool(actual[differs].any() and is_rounded.all(axis=1).any())


def _is_exactly(key: AnswerKey, mistake: Example, seen: Mapping[Case, Signature]) -> bool:
    def same(mine: Signature, theirs: Signature) -> bool:
        return len(mine) == len(theirs) and all(map(Output.matches, mine, theirs))

    return all(same(outputs, key.signature(case, mistake)) for case, outputs in seen.items())


def _is_of_family(key: AnswerKey, mistake: Example, seen: Mapping[Case, Signature]) -> bool:
    rows = []
    for case, outputs in seen.items():
        ends = (key.signature(case, mistake, unknown) for unknown in UNKNOWNS)
        for mine, first, second in zip(outputs, *ends, strict=False):
            if not mine.form == first.form == second.form:
                return False
            rows.append([mine.numbers, first.numbers, second.numbers - first.numbers])
    if len(rows) < 3:  # fewer could fit by chance
        return False
    actual, start, slope = (np.concatenate(column) for column in zip(*rows, strict=True))
    if not (np.isfinite(actual).all() and slope.any()):
        return False
    position = np.median((actual - start)[slope != 0] / slope[slope != 0])
    # An unknown of zero would match any answer that leaves the whole term out.
    return not np.isclose(position, -1) and close(actual, start + position * slope)


def name_failure(
    key: AnswerKey,
    exercise: str,
    error: BaseException,
    events: Sequence[Event],
    matched: str | None,
) -> Diagnosis | None:
    known = [mistake for mistake in key.mistakes if mistake.exercise == exercise]
    named = error.mistake if isinstance(error, Failure) else None
    if named not in _OBSERVED:
        named = matched or _by_last_event(known, events) or named
    hints = COMMON_HINTS | {mistake.id: mistake.hint for mistake in known if mistake.hint}
    return Diagnosis(named, hints[named]) if named in hints else None


def _by_last_event(known: list[Example], events: Sequence[Event]) -> str | None:
    if not events:
        return None
    last = events[-1]
    if not last.raised:
        return "returns_nothing" if last.value is None and last.call.args is not None else None
    text = "\n".join([last.raised.text, *last.raised.frames[-1:]])
    patterns = [(m.id, m.error) for m in known if m.error] + list(COMMON_ERRORS.items())
    return next((name for name, pattern in patterns if re.search(pattern, text, re.DOTALL)), None)
