"""The folder, environment and import path in which judges and workers start."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

from gradeline.core.environment import ONE_THREAD_NO_WINDOW
from gradeline.core.errors import UserError
from gradeline.core.scratch import copy_files
from gradeline.core.spec import Spec
from gradeline.course.assignment import Assignment
from gradeline.protocol.guards import Guards, Site
from gradeline.source.drawing import are_only_for_the_eye
from gradeline.source.parsing import Cell, parse_cell

ENVIRONMENT = {
    **ONE_THREAD_NO_WINDOW,
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    "MALLOC_ARENA_MAX": "1",
    "MATPLOTLIBRC": os.devnull,  # the instructor's own settings are not the students'
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}


def furnished_site(assignment: Assignment, guards: Guards, protected: Iterable[Path]) -> Site:
    """In a new temporary folder, with the data and the supplied files."""
    preload = assignment.preload
    if _builds_figures(assignment.spec):
        preload += ("matplotlib.pyplot",)
    folder = Path(tempfile.mkdtemp(prefix="gradeline-")).resolve()
    private = tuple(path.resolve() for path in protected)
    site = Site(folder, guards, private, preload, runs_notebooks=bool(assignment.peer_tests))
    try:
        for place in (site.data, site.supplied, site.scratch):
            place.mkdir()
        copy_files(assignment.data, site.data)
        copy_files(assignment.supplied, site.supplied)
    except OSError as error:
        shutil.rmtree(folder)
        raise UserError(
            f"The temporary folder {folder.parent} cannot be written: {error.strerror}. "
            "Make room, or set TMPDIR to another folder."
        ) from error
    return site


def _builds_figures(spec: Spec) -> bool:
    """Whether the lesson does. If only students do, a second spawner imports pyplot for them."""
    return "matplotlib" in spec.code and not are_only_for_the_eye(
        parse_cell(Cell("", None, spec.code)), spec
    )


def import_path() -> list[str]:
    """Without the current folder, where a student's numpy.py may lie, or the command's own."""
    package_parent = str(Path(__file__).resolve().parents[2])
    others = (os.getcwd(), os.path.dirname(os.path.realpath(sys.argv[0])))
    entries = [e for e in sys.path if e.endswith("-packages") or os.path.abspath(e) not in others]
    return list(dict.fromkeys([*entries, package_parent]))
