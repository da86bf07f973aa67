"""Reads an assignment's folder under nbgrader's source/."""

import ast
import sys
import textwrap
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath
from typing import Any

from gradeline.core.archive import Files, list_path
from gradeline.core.errors import UserError
from gradeline.core.peer_tests import NbgraderTests
from gradeline.core.points import add_points
from gradeline.core.spec import Exercise
from gradeline.peers.assignment import (
    PeerAssignment,
    find_settings,
    own_settings,
    peer_assignment,
    read_members,
)
from gradeline.peers.constants import NotConstant, assignments, constant
from gradeline.peers.imports import imported_in
from gradeline.peers.libraries import Library, library_for
from gradeline.peers.nbgrader_cells import Delimiters, Written, source_notebook, written_cells

CONFIG = "nbgrader_config.py"

_DELIMITERS = {
    "hidden": "c.ClearHiddenTests.{}_test_delimeter",
    "solution": "c.ClearSolutions.{}_solution_delimeter",
    "scheme": "c.ClearMarkScheme.{}_mark_scheme_delimeter",
}
_TIMEOUTS = ("c.ExecutePreprocessor.timeout", "c.Execute.timeout")
_STUDENTS_OWN = "c.Autograde.exclude_overwriting"
_IGNORED, _INCLUDED = "c.CourseDirectory.ignore", "c.CourseDirectory.include"
_NO_TIMEOUT = 600
_SETTINGS = {
    _IGNORED,
    _INCLUDED,
    *(key.format(end) for key in _DELIMITERS.values() for end in ("begin", "end")),
    *_TIMEOUTS,
    _STUDENTS_OWN,
}


def is_nbgrader_folder(path: Path) -> bool:
    return any(b'"grade_id"' in notebook.read_bytes() for notebook in path.glob("*.ipynb"))


def load_nbgrader(folder: Path) -> PeerAssignment:
    name, config = folder.name, _config(folder)
    files = read_members((m for m in list_path(folder) if _is_released(m.name, config)), name)
    paths = [path for path in sorted(files) if path.endswith(".ipynb") and "/" not in path]
    read = {path: written_cells(files[path], f"{name}/{path}") for path in paths}
    graded = {path: cells for path, cells in read.items() if any(c.has_points for c in cells)}
    if not graded:
        raise UserError(f"No notebook in {folder} has a cell with points.")
    ids = _exercise_ids(graded)
    notebooks = tuple(
        source_notebook(path, cells, ids[path], _delimiters(config))
        for path, cells in graded.items()
    )
    with_points = {
        ids[p][c.grade_id]: c for p, cells in graded.items() for c in cells if c.has_points
    }
    exercises = [
        Exercise(one, one, add_points([c.points]), "value" if c.role == "test" else "written")
        for one, c in with_points.items()
    ]
    settings_file = find_settings(folder, name)
    settings = own_settings(settings_file, {})
    for seconds in (config[key] for key in _TIMEOUTS if key in config):
        limit = seconds if seconds and seconds > 0 else _NO_TIMEOUT
        settings["limits"] = {"seconds": limit} | settings.get("limits", {})
    own = config.get(_STUDENTS_OWN, {}).get(name, ())
    supplied = {p: data for p, data in files.items() if not p.endswith(".ipynb") and p not in own}
    stored = {f"source/{name}/{path}": content for path, content in files.items()}
    stored[CONFIG] = "".join(f"{key} = {value!r}\n" for key, value in config.items()).encode()
    code = "\n".join(c.text for cells in graded.values() for c in cells if c.is_code)
    needs = _libraries(code, files)
    assignment = peer_assignment(
        folder, name, exercises, settings, settings_file, "nbgrader", needs
    )
    places = (folder.parent, folder.parent.with_name("source")) if folder.parent.name else ()
    siblings = {one.parent.name for place in places for one in place.glob("*/*.ipynb")}
    return replace(
        assignment,
        spec=replace(assignment.spec, notebooks=tuple(Path(path).stem for path in paths)),
        siblings=frozenset(siblings - {name}),
        guides={one: _guide(cell) for one, cell in with_points.items() if cell.role != "test"},
        preload=tuple(dict.fromkeys(imported_in(code))),
        given=supplied,
        peer_tests=NbgraderTests(notebooks),
        stored=stored,
    )


def _guide(cell: Written) -> str:
    """As Markdown, in which code is indented."""
    return textwrap.indent(cell.text.strip(), "    " if cell.is_code else "")


def _config(folder: Path) -> dict[str, Any]:
    """The course's settings that bear on grading."""
    path = folder.parent.parent / CONFIG
    try:
        known = assignments(ast.parse(path.read_bytes())) if path.is_file() else {}
        return {key: constant(known[key], known) for key in sorted(_SETTINGS & known.keys())}
    except (SyntaxError, NotConstant) as error:
        raise UserError(f"{path} cannot be read: {error}.") from None


def _is_released(path: str, config: dict[str, Any]) -> bool:
    parts = path.split("/")
    is_ignored = any(fnmatch(part, one) for part in parts for one in config.get(_IGNORED, ()))
    return not is_ignored and any(fnmatch(parts[-1], one) for one in config.get(_INCLUDED, ["*"]))


def _delimiters(config: dict[str, Any]) -> Delimiters:
    usual = vars(Delimiters())
    return Delimiters(
        **{
            region: (
                config.get(key.format("begin"), usual[region][0]),
                config.get(key.format("end"), usual[region][1]),
            )
            for region, key in _DELIMITERS.items()
        }
    )


def _exercise_ids(graded: dict[str, list[Written]]) -> dict[str, dict[str, str]]:
    """A `grade_id` that two notebooks use gets the notebook's name in front."""
    ids = {path: [c.grade_id for c in cells if c.has_points] for path, cells in graded.items()}
    counts = Counter(one for own in ids.values() for one in own)
    return {
        path: {one: one if counts[one] == 1 else f"{PurePosixPath(path).stem}.{one}" for one in own}
        for path, own in ids.items()
    }


def _libraries(code: str, files: Files) -> tuple[Library, ...]:
    """A folder lists none, so they are those that its notebooks import."""
    own = {PurePosixPath(part).stem for path in files for part in path.split("/")}
    modules = {module.partition(".")[0] for module in imported_in(code)} - own
    others = sorted(one for one in modules - sys.stdlib_module_names if f"{one}.py" not in code)
    return tuple(map(library_for, others))
