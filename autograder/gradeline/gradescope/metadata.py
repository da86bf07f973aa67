"""Reads submission_metadata.json. Whatever is missing or odd in it counts as unknown."""

import json
import math
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from dateutil.parser import isoparse


@dataclass(frozen=True)
class Earlier:
    """An earlier submission. Gradescope promises `results` for the latest one only."""

    time: datetime | None
    score: float | None
    platform_fault: bool
    results: dict[str, Any]


@dataclass(frozen=True)
class Metadata:
    submitted: datetime | None = None
    due: datetime | None = None  # the latest of the group's members
    earlier: tuple[Earlier, ...] = ()  # oldest first


def read_metadata(path: Path) -> Metadata:
    try:
        fields = table(json.loads(path.read_bytes(), parse_constant=lambda _: None))
    except (OSError, ValueError, RecursionError):
        return Metadata()
    submitted = moment(fields.get("created_at"))
    class_due = _due(fields)
    dues = [_due(user) or class_due for user in tables(fields.get("users"))] or [class_due]
    earlier = [
        Earlier(
            time=moment(entry.get("submission_time")),
            score=number(entry.get("score")),
            platform_fault=entry.get("autograder_error") is True,
            results=table(entry.get("results")),
        )
        for entry in tables(fields.get("previous_submissions"))
    ]
    # When an old submission is regraded, those that followed it must not count against it.
    earlier = [e for e in earlier if not (submitted and e.time and e.time >= submitted)]
    earlier.sort(key=lambda entry: entry.time.timestamp() if entry.time else -math.inf)
    return Metadata(submitted, max(filter(None, dues), default=None), tuple(earlier))


def _due(owner: dict[str, Any]) -> datetime | None:
    return moment(table(owner.get("assignment")).get("due_date"))


def table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def tables(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def number(value: Any) -> float | None:
    """Gradescope writes some numbers as strings."""
    try:
        parsed = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return parsed if math.isfinite(parsed) else None


def moment(value: Any) -> datetime | None:
    """A time without an offset could be a day out, so it is unknown too."""
    try:
        parsed = isoparse(value.strip())
        return parsed if parsed.utcoffset() is not None else None
    except (AttributeError, ValueError, OverflowError):
        return None
