"""Proposes a roster from names, for Brightspace, whose download and gradebook share no id."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from gradeline.gradebook.intake.matching import IdColumns
from gradeline.gradebook.intake.students import Student
from gradeline.gradebook.intake.table import Row, fold, is_decoded, to_csv

_NAME_COLUMNS = 6  # a gradebook has its names among the first few, under translated headings


def propose_roster(
    everyone: Sequence[Student], strangers: Sequence[Student], ids: IdColumns, free: Sequence[Row]
) -> str | None:
    """A row for each of the strangers, with ids where just one student and one row share a name."""
    by_name = defaultdict(set)
    for row in ids.rows:
        cells = [cell for cell in row.cells[:_NAME_COLUMNS] if is_decoded(cell)]
        for name in (ids.name(row), *cells, *map(" ".join, pairwise(cells))):
            by_name[_words(name)].add(row.number)
    namesakes = Counter(_words(student.name) for student in everyone)
    free_rows = {row.number: row for row in free}
    kinds = {kinds[0]: column for column, kinds in reversed(ids.kinds.items())}
    lines, proposed = [["student", "name", *kinds]], 0
    for student in strangers:
        if "brightspace" not in student.ids:
            continue
        words = _words(student.name)
        is_clear = words and namesakes[words] == len(by_name[words]) == 1
        found = free_rows.get(min(by_name[words])) if is_clear else None
        proposed += bool(found)
        known = [ids.value(found, column) if found else "" for column in kinds.values()]
        lines.append([student.ids["brightspace"], student.name, *known])
    return to_csv(lines) if proposed else None


def _words(name: str) -> tuple[str, ...]:
    """In any order, since a site may put the family name first."""
    return tuple(sorted(fold(name).split()))
