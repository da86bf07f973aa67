"""Finds an assignment of any kind. Only otter's and nbgrader's wait for their readers to load."""

from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.course.assignment import (
    Assignment,
    assignment_folders,
    find_assignment,
    load_assignment,
)


def find_any_assignment(name: str) -> Assignment:
    if name.lower().endswith(".zip") and not Path(name).exists():
        raise UserError(f"There is no file {name}.")
    return assignment_at(Path(name)) or find_assignment(name)


def assignment_at(path: Path) -> Assignment | None:
    path = path.resolve()
    if (path / "assignment.toml").is_file():
        return load_assignment(path)
    if not path.exists():
        return None
    from gradeline.peers import nbgrader, otter

    if path.is_file() and path.suffix.lower() == ".ipynb":
        raise UserError(
            f"{path.name} is a notebook. Give the autograder zip that `otter assign` writes, "
            "or the assignment's folder under nbgrader's source/."
        )
    if path.is_file() or ((path / otter.CONFIG).is_file() and (path / "tests").is_dir()):
        return otter.load_otter(path)
    return nbgrader.load_nbgrader(path) if nbgrader.is_nbgrader_folder(path) else None


def stored_assignment(root: Path) -> Assignment:
    """The one assignment whose `course_files` lie in this folder."""
    from gradeline.peers import nbgrader, otter
    from gradeline.peers.assignment import STORED

    peer = root / STORED
    for config in peer.glob(f"*/{otter.CONFIG}"):
        return otter.load_otter(config.parent)
    for folder in filter(Path.is_dir, peer.glob("source/*")):
        return nbgrader.load_nbgrader(folder)
    (folder,) = assignment_folders(root)
    return load_assignment(folder)
