"""The column of a gradebook from which students read a comment on their grade."""

import html
import re
from dataclasses import dataclass

from gradeline.gradebook.intake.matching import IdColumns
from gradeline.gradebook.intake.worksheet import are_times

_NUMBERED = re.compile(r"\|\d+\s*$")  # Blackboard's heading of a column of grades


@dataclass(frozen=True)
class CommentColumn:
    index: int
    format_index: int | None = None  # Blackboard's column that says the comment is HTML

    def cells(self, comment: str) -> dict[int, str]:
        formats = {} if self.format_index is None else {self.format_index: "HTML"}
        return {self.index: comment, **formats}


def find_comment_column(ids: IdColumns, grade: int) -> CommentColumn | None:
    """By its heading in English, and by its position in any other language."""
    table, sheet = ids.table, ids.worksheet
    if ("moodle",) in ids.kinds.values():
        if (named := table.column("feedback comments")) is not None:
            return CommentColumn(named)
        # It is last, after the time of grading. Before that time, students write.
        last = len(table.headings) - 1
        if not (sheet and sheet.submitted and sheet.submitted < last - 1):
            return None
        before, cells = ([row.raw(column) for row in sheet.rows] for column in (last - 1, last))
        return CommentColumn(last) if are_times(before) and not are_times(cells) else None
    if not _NUMBERED.search(table.header.raw(grade)):
        return None
    after = table.header.cells[grade + 1 :]
    count = next((n for n, cell in enumerate(after) if _NUMBERED.search(cell)), len(after))
    own = table.headings[grade + 1 : grade + 1 + count]
    if "feedback format" in own[1:]:
        position = grade + 1 + own.index("feedback format")
        return CommentColumn(position - 1, position)
    return CommentColumn(grade + 3, grade + 4) if count == 4 else None


def comment_words(comment: str) -> str:
    """An LMS may hand a comment back with other tags and spaces, or none."""
    return "".join(html.unescape(re.sub("<[^<>]*>", "", comment)).split())


def is_ours(old: str, new: str) -> bool:
    """Each of our comments opens with the same words, up to the total."""
    opening, total, _ = comment_words(new).partition("Total:")
    return comment_words(old).startswith(opening + total)
