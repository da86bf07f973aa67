"""marks.csv: staff's points for written answers, and their overrides.

The store keeps every mark, so a row can be lost without losing its mark. Each row ends in a
key that spreadsheets leave alone. It says whose answer the row showed, which version of it,
and whether it had a mark then: so emptying a cell takes a mark back, while an older copy of
the file, in which the cell was never filled, does not.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace

from gradeline.core.errors import UserError
from gradeline.core.spec import Exercise
from gradeline.gradebook.intake.matching import IdIndex, loosely
from gradeline.gradebook.intake.table import (
    Row,
    Table,
    fold,
    format_number,
    parse_number,
    read_table,
    to_csv,
    unescape,
)

MARKS_NAME = "marks.csv"

_COLUMNS = ("student", "exercise", "answer", "points", "comment", "out_of", "note", "key")
_KEY = re.compile(
    r"v1-(?P<row>[0-9a-f]{10})-(?P<answer>[0-9a-f]{10})-(?P<points>[mb])(?P<comment>[cb])"
)
CLEAR = "clear"  # in place of points: takes a mark back

_LONGEST_CELL = 30_000  # spreadsheets cut or split a longer one
_MOST_PROBLEMS = 10


@dataclass(frozen=True)
class StoredMark:
    points: float | None = None
    comment: str = ""
    answer: str = ""  # the version that was marked
    extra: dict[str, str] = field(default_factory=dict)  # columns that staff added


Marks = dict[str, dict[str, StoredMark]]  # by student, then exercise


@dataclass(frozen=True)
class MarkRow:
    student: str
    exercise: Exercise
    answer: str
    version: str
    mark: StoredMark
    note: str


def short_digest(*parts: str) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="replace")).hexdigest()[:10]


def written_version(answer: str) -> str:
    """Depends on the words, however they are wrapped."""
    return short_digest(*answer.split())


def marks_csv(rows: Iterable[MarkRow]) -> str:
    rows = list(rows)
    extra = list(dict.fromkeys(name for row in rows for name in row.mark.extra))
    lines = [[*_COLUMNS, *extra]]
    for row in rows:
        mark, exercise = row.mark, row.exercise
        state = ("b" if mark.points is None else "m") + ("c" if mark.comment else "b")
        key = f"v1-{short_digest(row.student, exercise.id)}-{row.version}-{state}"
        answer = row.answer.replace("\r\n", "\n")
        if len(answer) > _LONGEST_CELL:
            answer = answer[:_LONGEST_CELL] + " [continues in feedback.html]"
        cells = [row.student, exercise.id, answer, format_number(mark.points), mark.comment]
        cells += [format_number(exercise.points), row.note, key]
        lines.append([*cells, *(mark.extra.get(name, "") for name in extra)])
    text = to_csv(lines)
    # Excel reads other characters rightly only after a byte-order mark.
    return text if text.isascii() else "\ufeff" + text


class MarksReader:
    """Merges marks.csv into the stored marks, or refuses the whole file."""

    def __init__(
        self,
        exercises: Iterable[Exercise],
        students: Mapping[str, Collection[str]],  # each id, with the students it now stands for
        version: Callable[[str, str], str],  # of a student's answer to an exercise
        up_to_date: bool,  # whether marks.csv was last written for these versions
    ) -> None:
        self._up_to_date = up_to_date
        self._exercises = {exercise.id: exercise for exercise in exercises}
        self._exercise_index = IdIndex(self._exercises.items())
        self._students = students
        self._student_index = IdIndex((student, student) for student in students)
        self._version = version
        self._keyed: dict[str, dict[str, str]] = {}
        self._key_uses: Counter[str] = Counter()

    def merge(self, data: bytes, label: str, stored: Marks) -> Marks:
        required = {"student", "exercise", "points"}
        table = read_table(data, label, required.issubset, "student, exercise and points")
        columns = {name: table.column(fold(name), f"{name}s") for name in _COLUMNS}
        extra = {
            name: i
            for i, name in enumerate(table.header.cells)
            if name and i not in columns.values()
        }
        rows = [(row, {name: row[i] for name, i in columns.items()}) for row in table.rows]
        self._key_uses = Counter(cells["key"] for _, cells in rows)

        merged = {student: dict(marks) for student, marks in stored.items()}
        given: dict[tuple[str, str], tuple[Row, StoredMark]] = {}
        problems = []
        # Rows with points go last, so that an empty twin takes nothing back.
        for row, cells in sorted(rows, key=lambda pair: bool(pair[1]["points"])):
            added = {name: unescape(row[i]) for name, i in extra.items() if row[i]}
            try:
                for student, exercise, mark in self._read(cells, added, merged):
                    if cells["points"]:
                        _check_twin(given.setdefault((student, exercise), (row, mark)), mark)
                    merged.setdefault(student, {})[exercise] = mark
                    if mark.points is None and not (mark.comment or mark.extra):
                        del merged[student][exercise]
            except ValueError as problem:
                problems.append((row, str(problem)))
        if problems:
            raise _refusal(table, problems)
        return {student: marks for student, marks in merged.items() if marks}

    def _read(
        self, cells: dict[str, str], extra: dict[str, str], marks: Marks
    ) -> Iterable[tuple[str, str, StoredMark]]:
        key = _KEY.fullmatch(cells["key"].lower())
        comment = unescape(cells["comment"]).replace("\r\n", "\n").replace("\r", "\n")
        if not (cells["points"] or comment or extra or (key and not key[0].endswith("bb"))):
            return
        if not (cells["exercise"] or key or self._student_index.find(cells["student"])):
            return  # a sum below the marks
        exercises = self._exercise_index.find(cells["exercise"])
        if len(exercises) != 1:
            if key and any(cells["exercise"] in own for own in marks.values()):
                return  # the exercise has left the assignment; the store keeps its marks
            names = ", ".join(self._exercises)
            raise ValueError(f"there is no exercise {cells['exercise']!r}. Use one of: {names}.")
        exercise = exercises[0]
        if cells["out_of"] and parse_number(cells["out_of"]) is None:
            raise ValueError("the comment runs into the next column. Put quotes around it.")
        cleared = cells["points"].lower() == CLEAR
        points = _points(cells["points"], exercise) if cells["points"] and not cleared else None
        listed, key = self._student(cells, exercise, key)
        for student in self._students[listed]:
            old = marks.get(student, {}).get(exercise.id, StoredMark())
            had_comment = key and key["comment"] == "c"
            keep_comment = not (comment or had_comment) and points in (None, old.points)
            new = replace(
                old, comment=old.comment if keep_comment else comment, extra=extra or old.extra
            )
            if cleared:
                new = StoredMark(extra=new.extra)
            elif points is None:
                new = replace(new, points=None) if key and key["points"] == "m" else new
            elif key:
                # An older copy of the file does not undo a mark for the present answer.
                differs = key["answer"] != old.answer and old.points is not None
                if differs and old.answer == self._version(student, exercise.id):
                    continue
                new = replace(new, points=points, answer=key["answer"])
            else:
                version = self._version(student, exercise.id)
                shown = unescape(cells["answer"])
                seen = written_version(shown) == version if shown else self._up_to_date
                if points != old.points or not old.answer or seen:
                    new = replace(new, points=points, answer=version)
            yield student, exercise.id, new

    def _student(
        self, cells: dict[str, str], exercise: Exercise, key: re.Match[str] | None
    ) -> tuple[str, re.Match[str] | None]:
        """Whose row it is, and its key unless that came along with a copy of another row."""
        typed = unescape(cells["student"])
        found = self._student_index.find(typed)
        if exercise.id not in self._keyed:
            self._keyed[exercise.id] = {short_digest(s, exercise.id): s for s in self._students}
        if key and (keyed := self._keyed[exercise.id].get(key["row"])):
            rewritten = not found and self._key_uses[cells["key"]] == 1  # as a date, or 1.2E+11
            if rewritten or loosely(keyed) == loosely(typed):
                return keyed, key
        if not found:
            raise ValueError(f"there is no student {typed!r}. Use an id from grades.csv.")
        if len(found) > 1:
            raise ValueError(f"{typed!r} could be {' or '.join(found)}. Write the id exactly.")
        return found[0], None


def _points(cell: str, exercise: Exercise) -> float:
    points = parse_number(cell)
    allowed = f"{exercise.id} takes 0 to {exercise.points:g} points"
    if points is None:
        raise ValueError(f"{cell!r} is not a plain number. {allowed}.")
    if not 0 <= points <= exercise.points:
        raise ValueError(f"{cell} is out of range. {allowed}.")
    return round(abs(points), 2)


def _check_twin(first: tuple[Row, StoredMark], mark: StoredMark) -> None:
    if first[1].points != mark.points:
        raise ValueError(f"row {first[0].number} gives this answer other points. Keep one row.")


def _refusal(table: Table, problems: list[tuple[Row, str]]) -> UserError:
    problems.sort(key=lambda problem: problem[0].number)
    lines = [str(table.error(row, problem)) for row, problem in problems[:_MOST_PROBLEMS]]
    if len(problems) > _MOST_PROBLEMS:
        lines.append(f"{len(problems) - _MOST_PROBLEMS} more rows have problems.")
    return UserError("\n".join(lines))
