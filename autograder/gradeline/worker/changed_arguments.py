"""Our version of a function gets copies. What it does to them is done to the student's own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from gradeline.worker.calls import fingerprint
from gradeline.worker.updating import update


@dataclass
class _Changed:
    """In place of a result."""

    value: Any
    arguments: dict[int | str, Any]  # by position or name


def noting_changes(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Makes a call, in the solution's worker."""
    given = _by_place(args, kwargs)
    before = {place: fingerprint(value) for place, value in given.items()}
    value = function(*args, **kwargs)
    changed = {place: one for place, one in given.items() if fingerprint(one) != before[place]}
    return _Changed(value, changed) if changed else value


def with_changes_made(result: Any, args: Any, kwargs: Any) -> Any:
    """In the student's worker."""
    if type(result) is not _Changed:
        return result
    own, value = _by_place(args, kwargs), result.value
    for place, changed in result.arguments.items():
        if update(own[place], changed) and value is changed:
            value = own[place]
    return value


def _by_place(args: Any, kwargs: Any) -> dict[int | str, Any]:
    return {**dict(enumerate(args)), **kwargs}
