"""Hints for a failure that is no known mistake: how its numbers relate to the right ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gradeline.core.results import GENERAL, Diagnosis
from gradeline.judge.cases import Case
from gradeline.judge.comparing.compare import Floats
from gradeline.judge.diagnosis.general_errors import name_error
from gradeline.judge.diagnosis.naming import AnswerKey, match_outputs
from gradeline.judge.diagnosis.signature import close, output, signature
from gradeline.judge.proxy import Event


@dataclass(frozen=True)
class _Miss:
    """The numbers of a wrong result, and of the right one."""

    mine: Floats
    right: Floats
    rows: int  # of the call's first array, or 0

    @property
    def telling(self) -> set[float]:
        """Zeros, ones and other small whole numbers agree by chance."""
        is_alike = self.mine.size == self.right.size and not close(self.mine, self.right)
        numbers = np.abs(self.right[self.wrong] if is_alike else self.mine)
        return set(numbers[np.isfinite(numbers) & ((numbers % 1 > 0) | (numbers > 9))].tolist())

    @property
    def wrong(self) -> NDArray[np.bool_]:
        noise = 1e-9 * np.abs(self.right[np.isfinite(self.right)]).max(initial=0)
        return ~np.isclose(self.mine, self.right, rtol=1e-5, atol=noise, equal_nan=True)


_Relation = Callable[[_Miss], bool]


def _each(change: Callable[[Floats, int], Floats]) -> _Relation:
    """Every number that is wrong is the right one, so changed."""

    def holds(miss: _Miss) -> bool:
        if miss.mine.size != miss.right.size or not miss.wrong.any():
            return False
        return close(miss.mine[miss.wrong], change(miss.right[miss.wrong], miss.rows))

    return holds


def _same(one: Floats, other: Floats) -> bool:
    return one.size == other.size > 0 and close(one, other)


def _sums_up(one: Floats, many: Floats) -> bool:
    return many.size > 1 and any(_same(one, np.array([f(many)])) for f in (np.sum, np.mean))


def _by_one_number(miss: _Miss, apart: Callable[[Floats, Floats], Floats]) -> bool:
    if miss.mine.size != miss.right.size or len(set(miss.right.tolist())) < 2:
        return False
    gaps = apart(miss.mine, miss.right)
    return bool(np.isfinite(gaps).all() and miss.wrong.all()) and close(gaps, gaps[:1])


# The first that holds. "You get" is true of a whole result and of a part of one.
_RELATIONS: dict[str, tuple[_Relation, str]] = {
    "form": (
        lambda m: _same(m.mine, m.right),
        "Your numbers are right. What differs from the statement is how they are grouped or "
        "shaped, or the names or words that go with them.",
    ),
    "order": (
        lambda m: _same(np.sort(m.mine), np.sort(m.right)),
        "Your numbers are right, but in the wrong places. Check their order and their names.",
    ),
    "sign": (
        _each(lambda right, _: -right),
        "You get the right size with the wrong sign. Is a subtraction reversed, or a sign dropped?",
    ),
    "half": (_each(lambda right, _: right / 2), "You get exactly half. Check your constants."),
    "double": (_each(lambda right, _: right * 2), "You get exactly double. Check your constants."),
    "percent": (_each(lambda right, _: right * 100), "You give a percentage. Is one asked for?"),
    "times_rows": (
        _each(lambda right, rows: right * rows),
        "You get too much, by a factor of the number of rows. Is a total used in place of a mean?",
    ),
    "over_rows": (
        _each(lambda right, rows: right / rows),
        "You divide by the number of rows once too often. Is a mean used in place of a total?",
    ),
    "rows_less_one": (
        lambda m: _each(lambda r, n: r * n / (n - 1))(m) or _each(lambda r, n: r * (n - 1) / n)(m),
        "The number of rows and one less than it are mixed up. What does each part divide by?",
    ),
    "squared": (
        _each(lambda right, _: right**2),
        "You get the square of what is asked for. Is a root missing, or a square too many?",
    ),
    "rooted": (
        _each(lambda right, _: np.sqrt(right)),
        "You get the square root of what is asked for. Is there a root too many?",
    ),
    "upside_down": (
        _each(lambda right, _: 1 / right),
        "A fraction is upside down. What is divided by what?",
    ),
    "complement": (
        _each(lambda right, _: 1 - right),
        "You get 1 minus what is asked for. Compare your last step with the statement's.",
    ),
    "zero": (
        lambda m: m.mine.size > 0 and bool((np.abs(m.mine) < 1e-12).all()),
        "You get 0, but for rounding. Do values cancel out, or is something taken from itself?",
    ),
    "truncated": (
        _each(lambda right, _: np.trunc(right)),
        "Decimals are cut off. Do you store them in an array of whole numbers, or use // or int?",
    ),
    "combined": (
        lambda m: _sums_up(m.mine, m.right),
        "You combine the right values into one number. How many should come back?",
    ),
    "not_combined": (
        lambda m: _sums_up(m.right, m.mine),
        "You return the separate values. What last step makes them one number?",
    ),
    "ends_early": (
        lambda m: _same(m.mine, m.right[: m.mine.size]),
        "Your result starts right, but ends too soon. Check all that you should return, where a "
        "loop stops, and how far your return is indented.",
    ),
    "starts_late": (
        lambda m: _same(m.mine, m.right[-m.mine.size :]),
        "Your result ends right, but its start is missing. Check all that you should return, "
        "where a loop starts, and whether it keeps what it found earlier.",
    ),
    "extra": (
        lambda m: _same(m.mine[: m.right.size], m.right) or _same(m.mine[-m.right.size :], m.right),
        "Your result holds the right numbers, and more besides. What exactly is asked for?",
    ),
    "scaled": (
        lambda m: _by_one_number(m, np.divide),
        "All your numbers are off by the same factor. What do you multiply or divide by?",
    ),
    "shifted": (
        lambda m: _by_one_number(m, np.subtract),
        "All your numbers are off by the same amount. Is a term missing, or one too many?",
    ),
    "not_finite": (
        lambda m: not np.isfinite(m.mine).all() and bool(np.isfinite(m.right).all()),
        "You get nan or inf. Look for a division by 0, a root or logarithm of a negative number, "
        "a gap, or two pandas objects whose labels do not match.",
    ),
}


def general_hints(
    key: AnswerKey, failed: Mapping[Case, Sequence[Event]], errors: Mapping[Case, BaseException]
) -> dict[Case, Diagnosis]:
    """Each says only what the error or the numbers prove."""
    # Where nothing could be called or read, the failure quotes the error that stopped the code.
    texts = {c: failed[c][-1].error if failed.get(c) else str(e) for c, e in errors.items()}
    found = {case: named for case, text in texts.items() if (named := name_error(text))}
    misses = {case: list(_misses(key, case, events)) for case, events in failed.items()}
    with np.errstate(all="ignore"):
        for name, (holds, hint) in _RELATIONS.items():
            cases = [case for case, some in misses.items() if some and all(map(holds, some))]
            shown = [miss for case in cases for miss in misses[case]]
            # One call cannot tell a factor of 2 from the number of its rows, nor a rule from luck.
            if len(shown) > 1 and len(set().union(*(miss.telling for miss in shown))) > 1:
                return dict.fromkeys(cases, Diagnosis(GENERAL + name, hint)) | found
    return found


def match_some(
    key: AnswerKey, exercise: str, failed: Mapping[Case, Sequence[Event]]
) -> dict[Case, str]:
    """The known mistake behind the wrong numbers, where a crash or a second slip hides it."""
    misses = {case: list(_misses(key, case, events)) for case, events in failed.items()}
    wrong = [case for case in failed if misses[case]]
    telling = {case for case in wrong if any(miss.telling for miss in misses[case])}
    # A second slip, such as an overflow, shows in the one test that was made for it.
    all_but_one = ([case for case in wrong if case != odd] for odd in reversed(wrong))
    for cases in ([case for case in wrong if case in telling], *all_but_one):
        if len(cases) > 1 and telling.intersection(cases):
            seen = {case: signature(failed[case]) for case in cases}
            if matched := match_outputs(key, exercise, seen):
                return dict.fromkeys(cases, matched)
    return {}


def _misses(key: AnswerKey, case: Case, events: Sequence[Event]) -> Iterator[_Miss]:
    for event, right in zip(events, key.signature(case), strict=False):
        if event.call.args is None or event.call.owner is not None or event.raised:
            continue
        mine = output(event.value)
        # An object, such as a model, shows no numbers, and the fault may lie in it.
        if not (mine.matches(right) or "object" in mine.form + right.form):
            rows = next((len(a) for a in event.call.args if getattr(a, "shape", ())), 0)
            yield _Miss(mine.numbers, right.numbers, rows)
