"""Our version of a function gets copies. What it does to them is done to the student's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gradeline.worker.calls import fingerprint
from gradeline.worker.updating import update


@dataclass
class Changed:
    """In place of a result."""

    value: Any
    arguments: dict[int | str, Any]  # those to change, by position or name


def noting_changes(
    function: Callable[..., Any], in_place: bool, /, *args: Any, **kwargs: Any
) -> Any:
    """Makes a call, in the solution's worker.

    Beside a result, a change may be a mere habit of ours. So it is passed on only `in_place`.
    """
    given = _by_place(args, kwargs)
    before = {place: fingerprint(value) for place, value in given.items()}
    value = function(*args, **kwargs)
    changed = {place: one for place, one in given.items() if fingerprint(one) != before[place]}
    return Changed(value, changed if in_place or value is None else {}) if changed else value


def with_changes_made(result: Any, args: Any, kwargs: Any) -> Any:
    """In the student's worker."""
    if type(result) is not Changed:
        return result
    own, value = _by_place(args, kwargs), result.value
    for place, changed in result.arguments.items():
        if update(own[place], changed) and value is changed:
            value = own[place]
    return value


def _by_place(args: Any, kwargs: Any) -> dict[int | str, Any]:
    return {**dict(enumerate(args)), **kwargs}
