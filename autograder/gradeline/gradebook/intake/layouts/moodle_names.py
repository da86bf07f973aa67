"""Moodle: name_number_assignsubmission_plugin, as a folder or before a file's name."""

import re
from collections.abc import Iterator

from gradeline.gradebook.intake.entries import Entry
from gradeline.gradebook.intake.layouts.placed import Placed, handed_in
from gradeline.gradebook.intake.students import Student

_PLUGIN = re.compile(r"[a-z]+(?:_(?P<file>.*))?")


def moodle(entries: list[Entry], stem: str) -> Iterator[Placed]:
    for entry in entries:
        who, _, rest = entry.name.partition("_assignsubmission_")
        name, _, number = who.rpartition("_")
        if "_" not in who:  # students in no group share the default group, which has no number
            name = who
        elif not number.isdecimal():
            continue
        if who and (plugin := _PLUGIN.fullmatch(rest)):
            file = plugin["file"] or ""
            yield Placed(
                entry, handed_in(Student(number, name, {"moodle": number}), file, entry), file
            )
