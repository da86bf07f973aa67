"""Gradescope's Export Submissions: numbered folders, and a YAML file that says whose they are."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from gradeline.core.errors import UserError
from gradeline.core.wording import printable
from gradeline.gradebook.intake.entries import Entry
from gradeline.gradebook.intake.layouts.placed import Placed, text_of
from gradeline.gradebook.intake.matching import loosely
from gradeline.gradebook.intake.students import IdKind, Student, Submission
from gradeline.gradebook.intake.times import parse_time

_METADATA = "submission_metadata.yml"
_FOLDER = re.compile(r"submission_\d+")
_KEY = re.compile(r"submission_\d+:|  :(\w+):")


def gradescope(entries: list[Entry], stem: str) -> Iterator[Placed]:
    by_name = {entry.name: entry for entry in entries}
    folders = {e.name for e in entries if e.is_folder and _FOLDER.fullmatch(e.name)}
    # Among files that students named, this one is no index.
    if _METADATA not in by_name or not folders:
        return
    yield Placed(by_name[_METADATA], None)
    for submission in _listed(by_name):
        yield Placed(submission.parts[0][1], submission, attempt=submission.source)


def _listed(entries: Mapping[str, Entry]) -> list[Submission]:
    import yaml

    try:
        text = "\n".join(_without_results(text_of(entries[_METADATA])))
        # The base loader keeps an id such as 0123 as text.
        listed = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        claims = _claims(
            [person for details in listed.values() for person in details[":submitters"]]
        )
        submissions = [
            Submission(
                name,
                tuple(filter(None, (_submitter(p, claims) for p in details[":submitters"]))),
                (("", entries.get(name, Entry(name, True, list, list))),),
                parse_time(details[":created_at"]) if details.get(":created_at") else None,
            )
            for name, details in listed.items()
        ]
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        cause = f" {error}" if type(error) is ValueError else ""
        raise UserError(f"{_METADATA} is damaged.{cause} Export the submissions again.") from error
    return [submission for submission in submissions if submission.students]


def _without_results(text: str) -> Iterator[str]:
    """Results hold what students printed, always further indented than the keys that end them.

    They are also nearly all of the file. The bare "..." between submissions is not valid YAML.
    """
    in_results = False
    for line in re.split(r"\r\n?|\n", text):
        if key := _KEY.match(line):
            in_results = key[1] in ("results", "history")
        if not in_results and line.rstrip() != "...":
            yield line


def _field(person: Mapping[str, Any], key: str) -> str:
    value = printable(person.get(key, "")).strip()
    return "" if value in ("null", "~") else value


def _claims(people: list[Mapping[str, Any]]) -> dict[str, set[str]]:
    """The addresses of the people who give each id or address."""
    claims = defaultdict(set)
    for person in people:
        for key in (":sid", ":email"):
            claims[loosely(_field(person, key))].add(_field(person, ":email"))
    return claims


def _submitter(person: Mapping[str, Any], claims: dict[str, set[str]]) -> Student | None:
    """Students type their own id, so it may be another's. Their addresses then stand in."""
    sid, email = _field(person, ":sid"), _field(person, ":email")
    ids: dict[IdKind, str] = {}
    if sid and len(claims[loosely(sid)]) == 1:
        ids["sid"] = sid
    if email:
        ids["email"] = email
    return Student(next(iter(ids.values())), _field(person, ":name"), ids) if ids else None
