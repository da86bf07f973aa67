"""Finds each student's submission in a file, a folder or a download."""

import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable, UserError
from gradeline.core.spec import Spec
from gradeline.gradebook.intake.answers import answer_cells, attempted
from gradeline.gradebook.intake.entries import Entry, children_or_none, open_entry
from gradeline.gradebook.intake.layouts import LMS_LAYOUTS, plain
from gradeline.gradebook.intake.students import Notice, Student, Submission

UNPLACED = "Files that belong to no student"
SINGLE = "one submission"

_CODE = (".py", ".ipynb")
_OTTER_MARKER = "__zip_filename__"


@dataclass(frozen=True)
class Download:
    layout: str
    submissions: list[Submission]
    strays: list[Entry] = field(default_factory=list)

    @property
    def notices(self) -> list[Notice]:
        link = "It is a link or a special file, which is never opened."
        name = "Its name does not say whose it is. Put the name in a roster's submission column."
        return [Notice(UNPLACED, e.name, link if e.is_link else name) for e in self.strays]


def read_download(path: Path, spec: Spec, skip: Callable[[Path], bool]) -> Download:
    if not path.exists():
        raise UserError(f"There is no file or folder {path}.")
    root = open_entry(path, skip)
    if not (root.is_folder or root.is_zip) or _is_otter_export(path):
        return _single(root, spec)
    try:
        entries = root.children()
    except Unreadable as error:
        raise UserError(str(error)) from error
    if not entries:
        raise UserError(f"{path} holds no submissions.")
    levels = [entries]  # a download may lie inside folders of its own
    while len(levels[-1]) == 1 and (inner := children_or_none(levels[-1][0])):
        levels.append(inner)
    for level in levels:
        if download := _from_lms(level, spec):
            return download
    if _is_one_students_work(entries, spec):
        return _single(root, spec)
    if len(levels) > 1 and _wraps_a_class(root, entries[0], levels[1], spec):
        entries = levels[1]
    placed = [
        replace(submission, download_names=(entry.name,))
        for entry, submission in plain([e for e in entries if not e.is_link], spec.stem)
        if submission
    ]
    return Download(
        "one entry per student", _merge(placed, spec), [e for e in entries if e.is_link]
    )


def as_submission(entry: Entry) -> Submission:
    student = Student(entry.stem, ids={"any": entry.stem})
    parts = (("" if entry.is_folder else entry.name, entry),)
    return Submission(entry.stem, (student,), parts, download_names=(entry.name,))


def _single(entry: Entry, spec: Spec) -> Download:
    from_lms = _from_lms([entry], spec)
    return Download(SINGLE, from_lms.submissions if from_lms else [as_submission(entry)])


def _is_otter_export(path: Path) -> bool:
    if path.is_dir():
        return (path / _OTTER_MARKER).exists()
    try:
        with zipfile.ZipFile(path) as archive:
            return _OTTER_MARKER in archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False


def _is_one_students_work(entries: list[Entry], spec: Spec) -> bool:
    """The template under its own name, beside nothing that could be another's answer."""
    others = [e for e in entries if e.is_folder or e.stem != spec.stem]
    return len(others) < len(entries) and not any(
        _has_answers(as_submission(entry), spec) for entry in others
    )


def _wraps_a_class(root: Entry, wrapper: Entry, inside: list[Entry], spec: Spec) -> bool:
    """Zipping a class's folder, or unpacking such a zip, puts one more folder around it."""
    if not wrapper.is_folder or any(not e.is_folder and e.stem == spec.stem for e in inside):
        return False
    answers = (e.stem for e in inside if _has_answers(as_submission(e), spec))
    first = next(answers, None)
    several = any(stem != first for stem in answers)
    return wrapper.name == root.stem or (root.is_zip and several)


def _has_answers(submission: Submission, spec: Spec) -> bool:
    return bool(answer_cells(_files(submission), spec))


def _files(submission: Submission) -> Files:
    try:
        return submission.read()
    except Unreadable:
        return {}


def _from_lms(entries: list[Entry], spec: Spec) -> Download | None:
    for system, layout in LMS_LAYOUTS.items():
        placed = list(layout([entry for entry in entries if not entry.is_link], spec.stem))
        submissions = [
            replace(submission, lms=system, download_names=(entry.name,))
            for entry, submission in placed
            if submission
        ]
        known = {entry.name for entry, _ in placed}
        strays = [entry for entry in entries if entry.name not in known]
        rivals = sum(e.is_folder or e.is_zip or e.name.lower().endswith(_CODE) for e in strays)
        if submissions and len(submissions) >= rivals:
            return Download(f"a {system.title()} download", _merge(submissions, spec), strays)
    return None


def _merge(pieces: list[Submission], spec: Spec) -> list[Submission]:
    """Joins the files of each attempt, and gives each student one attempt."""
    attempts: dict[tuple[str, datetime | None], Submission] = {}
    for piece in pieces:
        key = piece.source, piece.submitted
        attempts[key] = _join(attempts[key], piece) if key in attempts else piece
    by_student = defaultdict(list)
    for attempt in attempts.values():
        for student in attempt.students:
            by_student[student.id].append(attempt)
    chosen: dict[tuple[str, datetime | None], Submission] = {}
    for student_id, own in by_student.items():
        attempt = _choose_attempt(own, spec)
        key = attempt.source, attempt.submitted
        earlier = chosen[key].students if key in chosen else ()
        student = next(s for s in attempt.students if s.id == student_id)
        chosen[key] = replace(attempt, students=(*earlier, student))
    return list(chosen.values())


def _join(first: Submission, second: Submission) -> Submission:
    """A later file replaces an earlier one of the same name."""
    names = {name for name, entry in second.parts if not entry.is_folder}
    replaced = [entry.name for name, entry in first.parts if name in names and not entry.is_folder]
    kept = [part for part in first.parts if part[1].name not in replaced]
    return replace(
        first,
        parts=(*kept, *second.parts),
        download_names=(*first.download_names, *second.download_names),
        flagged_late=first.flagged_late or second.flagged_late,
        notes=(*first.notes, *(f"{name} was replaced by a later upload." for name in replaced)),
    )


def _choose_attempt(attempts: list[Submission], spec: Spec) -> Submission:
    """The latest that holds answers: a PDF sent afterwards does not replace the code."""
    if len(attempts) == 1:
        return attempts[0]
    ordered = sorted(attempts, key=lambda a: a.submitted.timestamp() if a.submitted else 0)[::-1]
    chosen = next((a for a in ordered if attempted(_files(a), spec)), ordered[0])
    when = f"{chosen.submitted:%Y-%m-%d %H:%M}" if chosen.submitted else chosen.source
    which = "the latest" if chosen is ordered[0] else "the latest with answers in it"
    return replace(
        chosen, notes=(*chosen.notes, f"Of {len(attempts)} attempts, {which} was graded ({when}).")
    )
