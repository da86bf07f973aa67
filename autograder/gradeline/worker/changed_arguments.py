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
    # To change a table and return it is a habit, which the student's code need not expect.
    others = ((place, one) for place, one in given.items() if one is not value)
    changed = {place: one for place, one in others if fingerprint(one) != before[place]}
    return _Changed(value, changed) if changed else value


def with_changes_made(result: Any, args: Any, kwargs: Any) -> Any:
    """In the student's worker."""
    if type(result) is not _Changed:
        return result
    own = _by_place(args, kwargs)
    for place, changed in result.arguments.items():
        update(own[place], changed)
    return result.value


def _by_place(args: Any, kwargs: Any) -> dict[int | str, Any]:
    return {**dict(enumerate(args)), **kwargs}
