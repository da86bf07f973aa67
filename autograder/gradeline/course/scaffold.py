"""Starts a course, or an assignment in one. Nothing that exists is ever overwritten."""

import keyword
import os
import re
import secrets
import sys
from pathlib import Path

from gradeline.core.archive import Files, list_path
from gradeline.core.errors import UserError
from gradeline.course.assignment import kit

_STARTER = Path(__file__).with_name("starter")
_NAME = re.compile(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*")
_MAX_NAME_LENGTH = 60
# A student's script is named after the assignment, and would be imported in place of these.
_TAKEN_MODULES = {
    *sys.stdlib_module_names,
    *("conftest", "gradeline", "matplotlib", "numpy", "otter", "pandas", "pytest", "scipy"),
    *("sklearn", "solution", "suite_helpers"),
}
_COURSE_SETTINGS = """\
# Hidden tests draw their inputs from this seed. Keep it private.
# Changing it changes those inputs, so leave it alone while an assignment is being graded.
seed = "{seed}"
"""


def start_course(course: Path) -> None:
    if os.path.lexists(course / "course.toml"):
        raise UserError(
            f"{course} is already a course, so nothing was written. "
            "Add to it with `gradeline new NAME`, or choose another folder."
        )
    files = {
        f"{part}/{member.name}": member.read()
        for part in ("solutions", "datasets")
        for member in list_path(kit() / part)
    }
    # Last, so that a copy that was interrupted is not yet a course, and can be run again.
    files["course.toml"] = _COURSE_SETTINGS.format(seed=secrets.token_hex(16)).encode()
    _add_files(course, files)


def add_assignment(course: Path, name: str, as_notebook: bool = False) -> Path:
    _check_name(name)
    folder = course / "solutions" / name
    if os.path.lexists(folder):
        raise UserError(f"{folder} exists already, so nothing was written. Choose another name.")
    title = re.sub("[-_]", " ", name).capitalize().encode()
    files = {
        path.stem: path.read_bytes().replace(b"{{ title }}", title)
        for path in sorted(_STARTER.glob("notebook/*.in" if as_notebook else "script/*.in"))
    }
    _add_files(folder, files)
    return folder


def _check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or len(name) > _MAX_NAME_LENGTH:
        raise UserError(
            f"{name!r} cannot name an assignment. Use up to {_MAX_NAME_LENGTH} small letters, "
            "digits and hyphens, starting with a letter, as in decision-trees."
        )
    stem = name.replace("-", "_")
    if stem in _TAKEN_MODULES or keyword.iskeyword(stem):
        raise UserError(
            f"Students would work in {stem}.py, and Python already uses the name {stem}. "
            f"Choose another, such as {name}-lab."
        )
    if stem.startswith("test_") or stem.endswith("_test"):
        raise UserError(
            f"Students would work in {stem}.py, which pytest takes for a file of tests. "
            "Choose a name that neither starts nor ends with the word test."
        )


def _add_files(folder: Path, files: Files) -> None:
    """Looks for anything in the way first, so that a refusal leaves the folder as it was."""
    missing = {
        path: content
        for name, content in files.items()
        if not ((path := folder / name).is_file() and path.read_bytes() == content)
    }
    parents = {parent for path in missing for parent in path.parents}
    for path in sorted({*missing, *parents}):
        if os.path.lexists(path) and not (path in parents and path.is_dir()):
            raise UserError(
                f"{path} exists already, so nothing was written. Move it, or choose another folder."
            )
    for path, content in missing.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
