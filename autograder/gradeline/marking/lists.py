"""The lists of answers that a marker can work through, and who is where in them."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from gradeline.core.spec import Exercise
from gradeline.gradebook.ledger.facts import RubricItem
from gradeline.marking.answers import ListedAnswer

WAITING, LOST, MARKED, ALL = "waiting", "lost", "marked", "all"

_PRESENT_SECONDS = 90  # a browser wakes a hidden tab once a minute


@dataclass(frozen=True)
class AnswerList:
    title: str
    entries: list[ListedAnswer]


def answer_lists(
    exercise: Exercise, entries: Sequence[ListedAnswer], items: Sequence[RubricItem]
) -> dict[str, AnswerList]:
    """The first is where a marker starts."""

    def those(test: Callable[[ListedAnswer], bool]) -> list[ListedAnswer]:
        return list(filter(test, entries))

    is_written = exercise.by_staff
    lists = {WAITING: AnswerList("To mark", those(lambda e: e.state == "waiting"))}
    if not is_written:
        lists = lists if lists[WAITING].entries else {}
        lost = those(lambda e: e.state == "tested" and (e.points or 0) < exercise.points)
        lists[LOST] = AnswerList("Lost points", lost)
    marked = those(lambda e: e.state == "marked")
    lists[MARKED] = AnswerList("Marked" if is_written else "Overridden", marked)
    lists[ALL] = AnswerList("All", list(entries))
    by_item = {item.id: AnswerList(f"With item {item.key}", []) for item in items}
    for entry in entries:
        for mistake in entry.mistakes:
            named = AnswerList(f"Mistake: {mistake.replace('_', ' ')}", [])
            lists.setdefault(f"mistake:{mistake}", named).entries.append(entry)
        for name in by_item.keys() & entry.draft.items if entry.draft.items else ():
            by_item[name].entries.append(entry)
    return lists | {f"item:{name}": listed for name, listed in by_item.items()}


def next_to_mark(
    entries: Sequence[ListedAnswer], after: int, taken: Collection[str]
) -> ListedAnswer | None:
    """Goes round again for those that were passed over, but leaves what others have open."""
    free = [entry for entry in entries if entry.handle not in taken and entry.number != after]
    return next((entry for entry in free if entry.number > after), free[0] if free else None)


class Presence:
    """Which answer each marker has open."""

    def __init__(self) -> None:
        self._places: dict[str, tuple[str, str, float]] = {}

    def note(self, marker: str, exercise: str, handle: str) -> None:
        self._places[marker] = exercise, handle, time.monotonic()

    def others(self, marker: str, exercise: str) -> dict[str, str]:
        """Their names, by the handle of their answer."""
        oldest = time.monotonic() - _PRESENT_SECONDS
        return {
            handle: name
            for name, (place, handle, when) in self._places.items()
            if name != marker and place == exercise and when > oldest
        }
