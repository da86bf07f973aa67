"""Finds each student's submission in a file, a folder or a download."""

import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from gradeline.core.errors import Unreadable, UserError
from gradeline.core.file_names import is_code_file
from gradeline.core.spec import Spec
from gradeline.gradebook.intake.attempts import latest_attempts
from gradeline.gradebook.intake.entries import Entry, children_or_none, open_entry
from gradeline.gradebook.intake.layouts.blackboard_names import blackboard
from gradeline.gradebook.intake.layouts.brightspace_names import brightspace
from gradeline.gradebook.intake.layouts.canvas_names import canvas
from gradeline.gradebook.intake.layouts.gradescope_export import gradescope
from gradeline.gradebook.intake.layouts.moodle_names import moodle
from gradeline.gradebook.intake.layouts.placed import Layout, Placed, handed_in
from gradeline.gradebook.intake.students import UNPLACED, Lms, Notice, Student, Submission
from gradeline.gradebook.intake.untouched import defines_exercises, readable_files

SINGLE = "one submission"

_LAYOUTS: dict[Lms, Layout] = {
    "gradescope": gradescope,
    "moodle": moodle,
    "blackboard": blackboard,
    "brightspace": brightspace,
    "canvas": canvas,
}
_GRADESCOPE_FOLDER = re.compile(r"assignment_\d+_export")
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
    for depth, level in enumerate(levels):
        if download := _from_lms(level, spec):
            if depth:
                _refuse_if_one_students(root, entries[0], download)
            return download
    if _is_one_students_work(entries, spec):
        return _single(root, spec)
    if len(levels) > 1 and _wraps_a_class(root, entries[0], levels[1], spec):
        entries = levels[1]
    submissions = latest_attempts(list(_plain([e for e in entries if not e.is_link])), spec)
    return Download("one entry per student", submissions, [e for e in entries if e.is_link])


def _refuse_if_one_students(root: Entry, wrapper: Entry, download: Download) -> None:
    """A folder's only entry may be a student's, in which that student chose the files' names."""
    is_wrapping = wrapper.stem == root.stem or _GRADESCOPE_FOLDER.fullmatch(wrapper.name)
    if len(download.submissions) == 1 and not is_wrapping:
        raise UserError(
            f"{wrapper.name} in {root.name} could be the work of {wrapper.stem}, or "
            f"{download.layout} with the work of {download.submissions[0].source}. If it is a "
            f"download, grade {wrapper.name} itself. If not, name the file in it by the student's "
            "id, and grade that file."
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
    others = [e for e in entries if e.is_folder or e.stem not in (spec.stem, *spec.notebooks)]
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
    return defines_exercises(readable_files(submission), spec)


def _plain(entries: list[Entry]) -> Iterator[Placed]:
    shared = Counter(entry.stem for entry in entries)
    for entry in entries:
        name = "" if entry.is_folder and shared[entry.stem] == 1 else entry.name
        yield Placed(entry, handed_in(Student(entry.stem, ids={"any": entry.stem}), name, entry))


def _from_lms(entries: list[Entry], spec: Spec) -> Download | None:
    """A student's file name can imitate a layout, but only in that student's own entries.

    So the layout that fits most entries wins, and then the one that ends earliest in their names.
    """
    files = [entry for entry in entries if not entry.is_link]
    readings = {lms: list(layout(files, spec.stem)) for lms, layout in _LAYOUTS.items()}
    lms = max(readings, key=lambda lms: _fit(readings[lms]))
    known = {placed.entry.name for placed in readings[lms]}
    strays = [entry for entry in entries if entry.name not in known]
    rivals = sum(e.is_folder or e.is_zip or is_code_file(e.name) for e in strays)
    if len({p.submission.source for p in readings[lms] if p.submission}) <= rivals:
        return None
    placed = [
        replace(p, submission=replace(p.submission, lms=lms)) for p in readings[lms] if p.submission
    ]
    return Download(f"a {lms.title()} download", latest_attempts(placed, spec), strays)


def _fit(placed: list[Placed]) -> tuple[int, int]:
    return len(placed), sum(len(one.own_name) for one in placed)
