"""Canvas: name_[LATE_]user_attachment_file, where the name may be a group's."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from statistics import median
from typing import NamedTuple

from gradeline.core.file_names import CODE_ENDINGS
from gradeline.gradebook.intake.entries import Entry
from gradeline.gradebook.intake.layouts.placed import Placed, handed_in
from gradeline.gradebook.intake.students import Student

_ID = r"[1-9][0-9]{0,18}"
_REST = rf"_(?:(?P<upload>{_ID})_(?P<file>.+)|(?P<page>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]{{5}}){_REST}")
_IDS = re.compile(rf"_(?P<late>LATE_)?(?P<id>{_ID}){_REST}")
# Beyond ASCII, Canvas keeps combining marks as well as letters.
_NAME = re.compile(r"(?:[a-z0-9_]|[^\x00-\x7f])*")
_DATE = re.compile(r"_((19|20)\d\d_\d\d?_|\d\d?_\d\d?_(19|20)\d\d\D)")
_COPY = re.compile(r"(.+)-\d{1,4}(\.\w{1,8})")
_UUID = re.compile(r"-[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}(?=\.\w{1,8}$)")
_GROUP_NUMBERS = 1_000  # a number below this, at the end of a name, can be a group's
_NEAR = 1.25  # the attachment ids of one download differ by less than this factor


class CanvasName(NamedTuple):
    entry: Entry
    name: str
    late: bool
    user: str
    upload: int  # 0 for typed text and links
    file: str

    @property
    def is_anonymous(self) -> bool:
        return bool(_ANONYMOUS.fullmatch(self.entry.name))


def canvas(entries: list[Entry], stem: str) -> Iterator[Placed]:
    names = _settle([readings for entry in entries if (readings := _readings(entry))])
    people = {(name.user, name.name) for name in names}
    uploads = {(name.user, name.upload) for name in names}
    if len(people) >= 2 * len(dict(people)) or len(names) >= 2 * len(uploads):
        return  # many names to one user, or many files to one attachment: these are no ids
    by_user = defaultdict(list)
    for name in sorted(names, key=lambda name: name.upload):
        by_user[name.user].append(name)
    for own in by_user.values():
        for name, file in zip(own, _own_names([name.file for name in own], stem), strict=True):
            student = Student(name.user, name.name, {"canvas": name.user})
            submission = replace(handed_in(student, file, name.entry), flagged_late=name.late)
            yield Placed(name.entry, submission, name.file)


def attachments(names: Iterable[str], user: str) -> list[CanvasName]:
    """Reads stored names again, now that it is settled whose they are."""
    readings = (found for name in names for found in _readings(Entry(name, False, list, list)))
    return [found for found in readings if found.user == user and found.upload]


def _readings(entry: Entry) -> list[CanvasName]:
    """The first two numbers are the ids, unless a group's name ends in one, as team_3 does.

    Canvas takes the underscores off any other number in a name. So there is no third reading,
    and the user's id is never taken from the part that the student wrote.
    """
    if anonymous := _ANONYMOUS.fullmatch(entry.name):
        return [_reading(entry, "", anonymous)]
    first = _IDS.search(entry.name)
    name = entry.name[: first.start()] if first else ""
    if not first or not _NAME.fullmatch(name) or _DATE.match(entry.name, first.start()):
        return []
    second = None if first["late"] else _IDS.match(entry.name, first.end("id"))
    readings = [_reading(entry, name, first)]
    if second and not second["late"]:
        readings.append(_reading(entry, entry.name[: second.start()], second))
    return readings


def _reading(entry: Entry, name: str, ids: re.Match[str]) -> CanvasName:
    file = ids["file"] or ids["page"]
    return CanvasName(entry, name, bool(ids["late"]), ids["id"], int(ids["upload"] or 0), file)


def _settle(choices: list[list[CanvasName]]) -> list[CanvasName]:
    """team_3_4101_8801_hw is a group's, but s001_4101_8801_3_hw is a file named 3_hw."""
    certain = [readings[0] for readings in choices if len(readings) == 1 and readings[0].upload]
    if not certain:
        # With no attachment id to compare, groups show by one name with several numbers.
        firsts = {(readings[0].name, int(readings[0].user)) for readings in choices if readings[1:]}
        shared = max(Counter(name for name, _ in firsts).values(), default=0)
        are_groups = 2 * shared > len(firsts) > 1 or all(n < _GROUP_NUMBERS for _, n in firsts)
        return [readings[-1 if are_groups else 0] for readings in choices]
    usual = median(name.upload for name in certain)
    users_are_few = any(
        name.user.isdecimal() and int(name.user) < _GROUP_NUMBERS for name in certain
    )

    def is_group(first: CanvasName, second: CanvasName) -> bool:
        fits = [usual / _NEAR <= name.upload <= usual * _NEAR for name in (first, second)]
        if fits[0] != fits[1]:
            return fits[1]
        return int(first.user) < _GROUP_NUMBERS and not (fits[0] and users_are_few)

    return [found[-1 if found[1:] and is_group(*found) else 0] for found in choices]


def _own_names(files: list[str], stem: str) -> list[str]:
    """Canvas numbers a file whose name was taken. A module needs its own name back.

    No file replaces another, since the download holds only files that were handed in together.
    """
    plain = [_unnumbered(file, stem) for file in files]
    uses = Counter(plain)
    names = [new if uses[new] == 1 else old for old, new in zip(files, plain, strict=True)]
    for template in (stem + ending for ending in CODE_ENDINGS):
        # Of two files that attempt as much, the one with the template's name is graded.
        copies = [i for i, name in enumerate(plain) if name == template]
        for i in copies:
            if i == copies[-1]:
                names[i] = template
            elif files[i] == template:
                names[i] = f"earlier-{template}"
    return names


def _unnumbered(file: str, stem: str) -> str:
    copy = _COPY.fullmatch(_UUID.sub("-1", file))
    return copy[1] + copy[2] if copy and (copy[1] == stem or copy[2] == ".py") else file
