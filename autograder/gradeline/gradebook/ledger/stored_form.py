"""Facts as JSON. The names here and the facts' fields are part of the stored format."""

import json
from collections.abc import Callable
from datetime import datetime, timezone
from typing import Any

from gradeline.core.policy import LatePolicy, Scale
from gradeline.core.spec import Exercise
from gradeline.gradebook.intake.students import Notice, Student
from gradeline.gradebook.ledger import facts

Fields = dict[str, Any]

_KINDS: dict[str, type[facts.Fact]] = {
    "assignment": facts.AssignmentVersion,
    "upload": facts.Upload,
    "placement": facts.Placement,
    "delivery": facts.Delivery,
    "withdrawal": facts.Withdrawal,
    "mark": facts.StoredMark,
    "rubric item": facts.RubricItem,
    "merge warning": facts.MergeWarning,
    "roster entry": facts.RosterEntry,
    "roster file": facts.RosterFile,
    "unused entries": facts.UnusedEntries,
    "on time": facts.OnTime,
    "choice": facts.Choice,
    "rename": facts.Rename,
    "dismissal": facts.Dismissal,
}
KIND_NAMES = {kind: name for name, kind in _KINDS.items()}


def now() -> str:
    return datetime.now(timezone.utc).isoformat()


def local_time(stored: str) -> str:
    return f"{datetime.fromisoformat(stored).astimezone():%Y-%m-%d %H:%M}"


def time_text(time: datetime | None) -> str | None:
    return time.isoformat() if time else None


def read_time(text: str | None) -> datetime | None:
    return datetime.fromisoformat(text) if text else None


def to_json(value: object) -> str:
    return json.dumps(value, default=_plain, separators=(",", ":"))


def _plain(value: object) -> object:
    return value.isoformat() if isinstance(value, datetime) else vars(value)


def _each(kind: Callable[..., object]) -> Callable[[list[Fields]], object]:
    return lambda listed: tuple([kind(**fields) for fields in listed])


# How to rebuild the fields that JSON has no type for.
_PARTS: dict[str, dict[str, Callable[[Any], object]]] = {
    "assignment": {
        "exercises": lambda listed: tuple(
            Exercise(e["id"], e["title"], e["points"], e["kind"]) for e in listed
        ),
        "late": lambda fields: LatePolicy(**fields | {"due": read_time(fields["due"])}),
        "scale": lambda fields: Scale(**fields),
    },
    "placement": {
        "students": _each(Student),
        "named": _each(Student),
        "download_names": tuple,
        "notes": tuple,
        "sharing": tuple,
    },
    "delivery": {
        "uploads": tuple,
        "notices": _each(Notice),
        "earlier": lambda pairs: tuple(map(tuple, pairs)),
    },
    "mark": {"rubric": lambda use: facts.RubricUse(**use | {"items": tuple(use["items"])})},
    "withdrawal": {"deliveries": tuple, "uploads": tuple},
    "unused entries": {"notices": _each(Notice)},
    "on time": {"uploads": tuple},
    "rename": {"successors": tuple},
}


def load_fact(kind: str, fields: Fields) -> facts.Fact:
    for name, rebuild in _PARTS.get(kind, {}).items():
        if fields.get(name) is not None:
            fields[name] = rebuild(fields[name])
    return _KINDS[kind](**fields)


def load_change(fields: Fields) -> facts.GradeChange:
    fields["after"] = fields["after"] and facts.GradeState(**fields["after"])
    return facts.GradeChange(**fields)
