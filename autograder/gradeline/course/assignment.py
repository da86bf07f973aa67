"""Finds an assignment and reads its settings."""

import difflib
import zoneinfo
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from gradeline.core.archive import Files, list_path
from gradeline.core.errors import UserError
from gradeline.core.policy import LatePolicy
from gradeline.core.spec import Limits, Spec
from gradeline.course.exercises import EXERCISE_SCHEMA, read_exercises
from gradeline.course.settings import read_settings
from gradeline.course.template import make_template

PUBLIC_SEED = "public"
PUBLIC_SUITE = ("test_public.py", "suite_helpers.py", "conftest.py")  # handed out as they are

_SCHEMA = {
    "format": int,
    "title!": str,
    "points": float,
    "data": [str],
    "libraries": [str],
    "preload": [str],
    "hidden_tests": ("after_published", "after_due_date", "visible", "hidden"),
    "limits": {"seconds": float, "memory_mb": int, "total_seconds": float},
    "late": {
        "percent_per_day!": float,
        "grace_minutes": float,
        "max_percent": float,
        "due": datetime,
        "timezone": str,
    },
    "attempts": {"limit!": int},
    "exercises!": [EXERCISE_SCHEMA],
}
_FORMAT = 1


@dataclass(frozen=True)
class Assignment:
    spec: Spec
    folder: Path
    seed: str
    data: dict[str, Path]  # by the name that each file has in the student's data/ folder
    guides: dict[str, str]  # for staff, by written exercise
    libraries: tuple[str, ...] = ()  # pip requirements, beyond the ones that all share
    preload: tuple[str, ...] = ()  # modules that the warm server imports
    hidden_tests: str = "after_published"
    late: LatePolicy | None = None
    attempts: int | None = None

    @property
    def course(self) -> Path:
        return self.folder.parent.parent

    @property
    def source(self) -> str:
        """The line with which each command says which assignment it took."""
        where = "the built-in kit" if self.course == kit() else "the course"
        return f"{self.spec.name}, from {where}: {self.folder}"

    def course_files(self) -> Files:
        """A course that holds this assignment alone, for grading on another machine."""
        prefix = f"solutions/{self.spec.name}"
        files = {f"{prefix}/{member.name}": member.read() for member in list_path(self.folder)}
        files |= {f"datasets/{name}": path.read_bytes() for name, path in self.data.items()}
        for name in ("course.toml", "datasets/NOTICES.txt"):
            if (self.course / name).is_file():
                files[name] = (self.course / name).read_bytes()
        return files


def kit() -> Path:
    """The built-in course: inside the package when installed, else the checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "kit" if (package / "kit").is_dir() else package.parents[1]


def assignment_folders(course: Path) -> list[Path]:
    return sorted(path.parent for path in course.glob("solutions/*/assignment.toml"))


def current_course() -> Path | None:
    for folder in (Path.cwd(), *Path.cwd().parents):
        if (folder / "course.toml").is_file() or assignment_folders(folder):
            return folder
    return None


def find_assignment(name: str) -> Assignment:
    """A folder, or a name in the current course. Outside a course, a name in the kit."""
    if (Path(name) / "assignment.toml").is_file():
        return load_assignment(Path(name))
    course = current_course()
    folders = {folder.name: folder for folder in assignment_folders(course or kit())}
    if name in folders:
        return load_assignment(folders[name])
    close = difflib.get_close_matches(name, folders, n=1)
    advice = f"Did you mean {close[0]}?" if close else f"It has: {', '.join(folders) or 'none'}."
    raise UserError(f"No assignment {name} in {course or 'the built-in kit'}. {advice}")


def load_assignment(folder: Path) -> Assignment:
    folder = folder.resolve()
    path = folder / "assignment.toml"
    settings = read_settings(path, _SCHEMA)
    if settings.get("format", _FORMAT) > _FORMAT:
        raise UserError(f"{path} was written for a newer Gradeline. Upgrade Gradeline.")
    exercises = read_exercises(path, settings)
    template = make_template(folder / "solution.py", exercises)
    limits = Limits(**settings.get("limits", {}))
    return Assignment(
        spec=Spec(folder.name, settings["title"], exercises, template, limits),
        folder=folder,
        seed=_seed(folder.parent.parent),
        data={name: _data_file(folder, name) for name in settings.get("data", [])},
        guides={e["id"]: e["guide"].strip() for e in settings["exercises"] if "guide" in e},
        libraries=tuple(settings.get("libraries", ())),
        preload=tuple(settings.get("preload", ())),
        hidden_tests=settings.get("hidden_tests", "after_published"),
        late=_late_policy(path, settings["late"]) if "late" in settings else None,
        attempts=settings.get("attempts", {}).get("limit"),
    )


def _seed(course: Path) -> str:
    path = course / "course.toml"
    return str(read_settings(path, {"seed!": str})["seed"]) if path.is_file() else PUBLIC_SEED


def _data_file(folder: Path, name: str) -> Path:
    datasets = folder.parent.parent / "datasets"
    if Path(name).name == name:
        for place in (folder, datasets, kit() / "datasets"):
            if (place / name).is_file():
                return place / name
    raise UserError(
        f"{folder / 'assignment.toml'}: no data file {name}. "
        f"Give a file name alone, and put the file in {folder} or {datasets}."
    )


def _late_policy(path: Path, table: dict[str, Any]) -> LatePolicy:
    if table.get("max_percent", 100) > 100:
        raise UserError(f"{path}: late.max_percent cannot be above 100.")
    if "timezone" in table and table["timezone"] not in zoneinfo.available_timezones():
        raise UserError(f'{path}: unknown late.timezone. Use a name such as "America/Chicago".')
    return LatePolicy(**table)
