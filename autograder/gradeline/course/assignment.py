"""Finds an assignment and reads its settings."""

import difflib
import json
import zoneinfo
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gradeline.core.archive import Files, list_path
from gradeline.core.errors import UserError
from gradeline.core.policy import LatePolicy, Scale
from gradeline.core.spec import Exercise, Limits, Spec
from gradeline.course.answers import answer_cells, as_module
from gradeline.course.exercises import EXERCISE_SCHEMA, read_exercises
from gradeline.course.lesson import Lesson, read_code, read_script
from gradeline.course.libraries import library_name
from gradeline.course.passages import Passage
from gradeline.course.settings import read_settings
from gradeline.course.supplied import supplied_files
from gradeline.source.program import SOLUTION_NAMES
from gradeline.source.solution import solution_cells, solution_path

if TYPE_CHECKING:  # slow to import, and only for other graders' assignments
    from gradeline.core.peer_tests import PeerTests

PUBLIC_SEED = "public"

POLICY_SCHEMA = {
    "title": str,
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
}
_SCHEMA = {
    **POLICY_SCHEMA,
    "format": int,
    "points": float,
    "data": [str],
    "files": [str],
    "libraries": [str],
    "preload": [str],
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
    files: dict[str, Path] = field(default_factory=dict)  # supplied, by path; not the modules
    lesson: Lesson = field(default_factory=Lesson)
    modules: tuple[Passage, ...] = ()  # the author's version of each supplied module
    answer_cells: dict[str, int] = field(default_factory=dict)  # in the lesson, by exercise
    peer_tests: "PeerTests | None" = None  # of an assignment that was written for another grader
    scale: Scale | None = None
    python: tuple[int, int] | None = None  # the version that it asks for

    @property
    def settings_path(self) -> Path:
        return self.folder / "assignment.toml"

    @property
    def private_paths(self) -> list[Path]:
        return [self.folder, self.course]

    @property
    def supplied(self) -> Mapping[str, Path | bytes]:
        """What each worker finds in its folder."""
        return self.files

    def is_other_work(self, place: Path, submissions: Path) -> bool:
        """Whether a folder among the submissions was handed in for another assignment."""
        return False

    @property
    def version_notes(self) -> tuple[str, ...]:
        """How this machine's libraries differ from those that it asks for."""
        return ()

    def for_class(self, submissions: Iterable[Files], *, in_image: bool = False) -> "Assignment":
        """Ours names its libraries itself, and has nothing to learn from the submissions."""
        return self

    @property
    def solution(self) -> Path:
        return solution_path(self.folder)

    @property
    def code(self) -> tuple[Passage, ...]:
        return (*self.lesson.code, *self.modules)

    def solved(self, extra: str = "") -> Files:
        """The solution as a submission. Its main file comes first, and ends with `extra`."""
        cells = solution_cells(self.solution)
        if self.solution.suffix == ".py":
            main = f"{cells[0].text}\n\n{extra}" if extra else cells[0].text
        else:
            texts = [("code" if cell.is_code else "markdown", cell.text) for cell in cells]
            listed = [{"cell_type": k, "source": t} for k, t in [*texts, ("code", extra)] if t]
            main = json.dumps({"cells": listed})
        own = {m.path: (self.folder / m.path).read_bytes() for m in self.spec.modules if m.has_todo}
        return {self.spec.stem + self.solution.suffix: main.encode()} | own

    def unsolved(self) -> Files:
        """The untouched script, as a submission."""
        own = {module.path: module.text.encode() for module in self.spec.modules if module.has_todo}
        return {f"{self.spec.stem}.py": self.spec.template.encode()} | own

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
        for name in (*self.files, *(module.path for module in self.spec.modules)):
            files[f"{prefix}/{name}"] = (self.folder / name).read_bytes()  # it may be a link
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
    if Path(name).exists():
        raise UserError(
            f"{name} is no folder with an assignment.toml. `grade` and `gradescope` also take "
            "otter's zip in dist/autograder, or one assignment's folder under nbgrader's source/."
        )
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
    lesson = _lesson(folder, exercises)
    files = supplied_files(folder, settings.get("files", ()))
    modules = {n: read_code(files.pop(n), exercises) for n in list(files) if n.endswith(".py")}
    spec = Spec(
        name=folder.name,
        title=settings.get("title") or lesson.heading or folder.name,
        exercises=exercises,
        template=lesson.script,
        limits=Limits(**settings.get("limits", {})),
        modules=tuple(as_module(name, code, exercises) for name, code in modules.items()),
        files=tuple(files),
    )
    guides = {e["id"]: e["guide"].strip() for e in settings["exercises"] if "guide" in e}
    libraries, preload = settings.get("libraries", []), settings.get("preload", [])
    if any(exercise.is_plot for exercise in exercises):  # students draw with what they know
        libraries += [] if "seaborn" in map(library_name, libraries) else ["seaborn"]
        preload += [] if "matplotlib.pyplot" in preload else ["matplotlib.pyplot"]
    return Assignment(
        spec=spec,
        folder=folder,
        seed=_seed(folder.parent.parent),
        data={name: _data_file(folder, name) for name in settings.get("data", [])},
        guides=dict(lesson.text_answers) | guides,
        libraries=tuple(libraries),
        preload=tuple(preload),
        hidden_tests=settings.get("hidden_tests", "after_published"),
        late=late_policy(path, settings),
        attempts=settings.get("attempts", {}).get("limit"),
        files=files,
        lesson=lesson,
        modules=tuple(modules.values()),
        answer_cells=answer_cells(solution_path(folder), lesson, spec),
    )


def _lesson(folder: Path, exercises: Sequence[Exercise]) -> Lesson:
    path = solution_path(folder)
    if not path.is_file():
        raise UserError(f"{folder} has no {' and no '.join(SOLUTION_NAMES)}. Add one of them.")
    if path.suffix == ".py":
        return read_script(path, exercises)
    from gradeline.course.notebook import read_notebook  # its libraries are slow to import

    return read_notebook(path, exercises)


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


def late_policy(path: Path, settings: dict[str, Any]) -> LatePolicy | None:
    if not (table := settings.get("late")):
        return None
    if table.get("max_percent", 100) > 100:
        raise UserError(f"{path}: late.max_percent cannot be above 100.")
    if "timezone" in table and table["timezone"] not in zoneinfo.available_timezones():
        raise UserError(f'{path}: unknown late.timezone. Use a name such as "America/Chicago".')
    return LatePolicy(**table)
