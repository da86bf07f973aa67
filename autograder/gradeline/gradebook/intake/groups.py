"""Finds the rows of a roster or a gradebook that a submission's grade belongs in."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from gradeline.gradebook.intake.matching import IdColumns, contested
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.intake.table import Row

GROUP_HEADINGS = ("group", "team", "gruppe", "groupe")

# What Moodle takes out of a folder's name, or turns into a space.
_DROPPED = re.compile(r"""&?amp;|[&<>"`|':\\/]""")
_SPACED = re.compile(r"_|(?<=\w)-(?=\w)")


class Matches(NamedTuple):
    rows: dict[str, list[Row]]  # by the id of a student, or of a group's folder
    groups: set[str]  # the ids that stand for a group, each of whose rows counts
    unsure: set[str]


def group_key(name: str) -> str:
    """The same for a group's name and for its folder's, but not for the groups A+ and A-."""
    text = _DROPPED.sub("", unicodedata.normalize("NFKC", name).casefold())
    return " ".join(_SPACED.sub(" ", text).split())


def match_rows(ids: IdColumns, students: Sequence[Student]) -> Matches:
    """Moodle files a group's work under the group's number, which may also be a participant's."""
    rows = ids.match(students)
    folders = {s.id: group_key(s.name) for s in students if set(s.ids) == {"moodle"} and s.name}
    for student, key in list(folders.items()):
        if any(key == group_key(ids.name(row)) for row in rows[student]):
            del folders[student]  # a participant's own number and name
    column = ids.table.column(*GROUP_HEADINGS)
    if column is None and ids.worksheet and 2 * len(folders) > len(students):
        column = ids.worksheet.group(set(folders.values()), group_key)
    members = defaultdict(list)
    for row in ids.rows if folders else []:
        members[group_key(row[column])].append(row)
    groups = {student: key for student, key in folders.items() if key and key in members}
    for student, key in folders.items():
        if student not in groups and ids.worksheet:
            rows[student] = [row for row in rows[student] if _may_be_own(ids, row, column, key)]
    unsure = contested({student: rows[student] for student in rows if student not in groups})
    namesakes = Counter(groups.values())
    for student, key in groups.items():
        rows[student] = members[key]
        spellings = {row[column] for row in members[key]}
        if namesakes[key] > 1 or (ids.worksheet and len(spellings) > 1):
            unsure.add(student)
    return Matches(rows, set(groups), unsure)


def _may_be_own(ids: IdColumns, row: Row, group_column: int | None, folder: str) -> bool:
    """Before Moodle 4.1, each member has a folder named "group-member". A renamed group's isn't."""
    group, name = group_key(row[group_column]), group_key(ids.name(row))
    return not group or name in folder or folder.startswith(f"{group} ")
