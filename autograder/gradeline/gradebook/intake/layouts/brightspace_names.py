"""Brightspace: "user-assignment - name - time", as a folder or before " - file"."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

from gradeline.gradebook.intake.entries import Entry
from gradeline.gradebook.intake.layouts.placed import Placed, handed_in
from gradeline.gradebook.intake.students import IdKind, Student
from gradeline.gradebook.intake.times import parse_time

_IDS = re.compile(r"(\d+)-\d+")
_YEAR = re.compile(r"(?<!\d)20\d\d(?!\d)")
_LOGIN = re.compile(r"[a-z0-9._@-]+|\D*\d.*")
_CLOCK = re.compile(r"(?<![\d:./-])(\d\d?)[_ ]?(\d\d)(?=\D*$)")


class BrightspaceName(NamedTuple):
    entry: Entry
    user: str
    name: str  # on some sites, with the username in front
    time: str
    file: str

    @property
    def login(self) -> str:
        words = self.name.split()
        fits = len(words) > 2 and _LOGIN.fullmatch(words[0]) and not words[1][0].islower()
        return words[0] if fits else ""


def brightspace(entries: list[Entry], stem: str) -> Iterator[Placed]:
    names = [name for entry in entries if (name := _read(entry))]
    # The site decides whether names start with a username. One student's spelling does not.
    has_login = {name.user: bool(name.login) for name in names}
    with_logins = 2 * sum(has_login.values()) >= len(has_login)
    for name in names:
        ids: dict[IdKind, str] = {"brightspace": name.user}
        if with_logins and name.login:
            ids["username"] = name.login
        student = Student(name.user, name.name.removeprefix(ids.get("username", "")).strip(), ids)
        submitted = _time(name.time)
        notes = () if submitted else (f"Its time, {name.time}, could not be read.",)
        submission = handed_in(student, name.file, name.entry)
        submission = replace(submission, submitted=submitted, notes=notes)
        yield Placed(name.entry, submission, name.file, name.time)
    yield from (Placed(entry, None) for entry in entries if names and entry.name == "index.html")


def submission_folder(name: str) -> str:
    """The start of a download's name, which is all of it unless the download is flat."""
    found = _read(Entry(name, False, list, list))
    return name.removesuffix(f" - {found.file}") if found and found.file else name


def _read(entry: Entry) -> BrightspaceName | None:
    parts = entry.name.split(" - ")
    ids = _IDS.fullmatch(parts[0])
    dated = [i for i in range(2, len(parts)) if _YEAR.search(parts[i])] if ids else []
    if not (ids and dated):
        return None
    at = dated[-1 if entry.is_folder else 0]
    return BrightspaceName(
        entry, ids[1], " - ".join(parts[1:at]), parts[at], " - ".join(parts[at + 1 :])
    )


def _time(text: str) -> datetime | None:
    """A file's name cannot hold a colon: 115 PM is a quarter past one."""
    for spelling in (_CLOCK.sub(r"\1:\2", text), text):
        with suppress(ValueError):
            return parse_time(spelling)
    return None
