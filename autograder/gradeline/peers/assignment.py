"""An assignment of otter's or nbgrader's, in the form that the rest of Gradeline takes."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from gradeline.core.archive import (
    MAX_ENTRIES,
    MAX_FILE_BYTES,
    MAX_TOTAL_BYTES,
    Files,
    Member,
    is_litter,
)
from gradeline.core.errors import UserError
from gradeline.core.file_names import is_code_file
from gradeline.core.peer_tests import PeerQuestion
from gradeline.core.points import add_points
from gradeline.core.spec import Exercise, Limits, Spec
from gradeline.course.assignment import POLICY_SCHEMA, Assignment, late_policy
from gradeline.course.exercises import RESERVED_IDS
from gradeline.course.libraries import library_name
from gradeline.course.settings import Schema, read_settings
from gradeline.peers.libraries import WELL_KNOWN, Library, other_versions, require_installed

STORED = "peer"  # the folder that holds such an assignment on another machine

_LIMITS = {"seconds": 30, "memory_mb": 2_000}
_IMPORT = re.compile(rb"(?:import|from)[ \t]{1,9}([A-Za-z][\w.]{0,99})(?: import (\w{1,50}))?")
_DRAWS = re.compile(rb"\.(?:plot|hist|boxplot)\b")  # pandas then imports it
# Slow to import, and harmless to a student who does not. One of these names may have parts.
_WORTH_PRELOADING = {*WELL_KNOWN, "mpl_toolkits"}
_CHANGES_OTHERS = re.compile(r"\b(_|experimental|tests?\b|testing|conftest|setup|backends|pylab)")
_SAMPLE, _MOST_PRELOADED = 10, 100


@dataclass(frozen=True)
class PeerAssignment(Assignment):
    """`folder` is otter's zip, or nbgrader's folder."""

    maker: str = ""
    settings_file: Path = Path()  # which need not exist
    stored: Files = field(default_factory=dict, repr=False)  # all that it is read from
    given: Files = field(default_factory=dict, repr=False)  # beside each student's notebook
    needs: tuple[Library, ...] = ()
    siblings: frozenset[str] = frozenset()  # the names of the course's other assignments
    remarks: tuple[str, ...] = ()

    @property
    def course(self) -> Path:
        return self.folder.parent

    @property
    def settings_path(self) -> Path:
        return self.settings_file

    @property
    def private_paths(self) -> list[Path]:
        return [path for path in (self.folder, self.settings_path) if path.exists()]

    @property
    def supplied(self) -> Files:
        return self.given

    @property
    def source(self) -> str:
        lines = [f"{self.spec.name}, written for {self.maker}: {self.folder}", *self.remarks]
        if self.settings_path.is_file():
            lines.insert(1, f"With the settings in {self.settings_path}.")
        return "\n".join(lines)

    def course_files(self) -> Files:
        files = dict(self.stored)
        if self.settings_path.is_file():
            place = "source/" if self.maker == "nbgrader" else ""
            files[place + self.settings_path.name] = self.settings_path.read_bytes()
        return {f"{STORED}/{name}": content for name, content in files.items()}

    def solved(self, extra: str = "") -> Files:
        """Otter's zip has no solution, so this only shows that the tests can run."""
        own = {name: data for name, data in self.stored.items() if name.endswith(".ipynb")}
        blank = json.dumps({"cells": [{"cell_type": "code", "source": "pass"}]}).encode()
        return own or {"blank.ipynb": blank}

    @property
    def version_notes(self) -> tuple[str, ...]:
        if not (others := list(other_versions(self.needs))):
            return ()
        shown = ", ".join(others[:10]) + (f", and {len(others) - 10} more" if others[10:] else "")
        return (
            f"Other versions are installed than it asks for, which can change scores: {shown}.",
        )

    def is_other_work(self, place: Path, submissions: Path) -> bool:
        """nbgrader's submitted/ has a folder for each student, with one for each assignment."""
        if not self.siblings or not place.is_dir():
            return False
        if place.parent == submissions:
            names = {one.name for one in place.iterdir() if not is_litter(one.name)}
            return bool(names) and names <= self.siblings
        return place.parent.parent == submissions and place.name in self.siblings

    def for_class(
        self, submissions: Iterable[Files], *, in_image: bool = False
    ) -> "PeerAssignment":
        """Stops if a library is missing. Imports ahead what the first submissions import."""
        missing = [library for library in self.needs if not (library.is_found or library.installed)]
        if in_image:
            missing = self._unlisted
        used: set[str] = set()
        ahead: Counter[str] = Counter()
        for number, files in enumerate(submissions):
            if number >= _SAMPLE and all(library.is_required for library in missing):
                break
            imports = set(_imports(files))
            used |= {name.partition(".")[0] for name in imports}
            ahead.update(filter(_is_worth_preloading, imports) if number < _SAMPLE else ())
        wanted = [one for one in missing if one.is_required or one.module in used]
        if wanted and in_image:
            raise self._in_doubt(wanted, "nobody was graded")
        require_installed(wanted, self.folder.name)
        common = sorted(name for name, _ in ahead.most_common(_MOST_PRELOADED))
        # Gradescope's image is built with no class to look at. What pip has installed is pip's.
        here = (one.line for one in self._unlisted if one.installed and not one.is_local)
        libraries = (*self.libraries, *(() if in_image else here))
        return replace(self, preload=(*self.preload, *common), libraries=libraries)

    def for_gradescope(self) -> "PeerAssignment":
        """No submission shows which libraries are used, so any of them may be."""
        prepared = self.for_class(())
        if unknown := prepared._unlisted:
            raise self._in_doubt(unknown, "no zip was written")
        return prepared

    @property
    def _unlisted(self) -> list[Library]:
        listed = set(map(library_name, self.libraries))
        return [one for one in self.needs if one.name not in listed]

    def _in_doubt(self, libraries: list[Library], outcome: str) -> UserError:
        names, lines = [one.name for one in libraries], [one.line for one in libraries]
        return UserError(
            f"{self.folder.name} lists {', '.join(names)}, which pip may know by another name or "
            f"not at all, so {outcome}. Settle each one at the top of {self.settings_path}.\n"
            f"If students use it, check its name for pip, and list that:\n"
            f"  libraries = {json.dumps(lines)}\n"
            f"If they do not, or if you listed it under another name:\n"
            f"  skip_libraries = {json.dumps(names)}"
        )


def _imports(files: Files) -> Iterator[str]:
    for name, content in files.items():
        if is_code_file(name):
            yield from ["matplotlib.pyplot"] if _DRAWS.search(content) else ()
            for module, inner in _IMPORT.findall(content):
                yield module.decode().rstrip(".")
                yield from [f"{module.decode()}.{inner.decode()}"] if inner.islower() else ()


def _is_worth_preloading(module: str) -> bool:
    return module.partition(".")[0] in _WORTH_PRELOADING and not _CHANGES_OTHERS.search(module)


def find_settings(path: Path, name: str) -> Path:
    """Beside it, or up to two folders above: `otter assign` empties dist/autograder each time."""
    places = [folder / f"{name}.gradeline.toml" for folder in path.parents[:3]]
    is_in_dist = path.parent.name == "autograder" and len(places) == 3
    return next(filter(Path.is_file, places), places[2 if is_in_dist else 0])


def own_settings(file: Path, more: Schema) -> dict[str, Any]:
    return (
        read_settings(file, {**POLICY_SCHEMA, "libraries": [str], **more}) if file.is_file() else {}
    )


def read_members(members: Iterable[Member], label: str) -> Files:
    files: Files = {}
    size = 0
    for member in members:
        size += member.size
        if len(files) >= MAX_ENTRIES:
            raise UserError(f"{label} has more than the limit of {MAX_ENTRIES:,} files.")
        if member.size > MAX_FILE_BYTES:
            limit = f"{MAX_FILE_BYTES >> 20} MB"
            raise UserError(f"{label}: {member.name} is larger than the limit of {limit}.")
        if size > MAX_TOTAL_BYTES:
            raise UserError(f"{label} holds more than the limit of {MAX_TOTAL_BYTES >> 20} MB.")
        files[member.name] = member.read()
    return files


def as_exercise(question: PeerQuestion) -> Exercise:
    return Exercise(question.id, question.id, add_points(c.points for c in question.cases), "value")


def peer_assignment(
    path: Path,
    name: str,
    exercises: list[Exercise],
    settings: dict[str, Any],
    settings_file: Path,
    maker: str,
    needs: tuple[Library, ...],
) -> PeerAssignment:
    ids = Counter(exercise.id for exercise in exercises)
    if unusable := [one for one, count in ids.items() if count > 1 or one in RESERVED_IDS]:
        raise UserError(
            f"{path}: the name {unusable[0]} is taken, by another question or by a column of "
            "grades.csv. Rename the question."
        )
    limits = Limits(**_LIMITS | settings.get("limits", {}))
    return PeerAssignment(
        Spec(name, settings.get("title", name), tuple(exercises), "", limits),
        path,
        seed="",
        data={},
        guides={},
        hidden_tests=settings.get("hidden_tests", "after_published"),
        late=late_policy(settings_file, settings),
        attempts=settings.get("attempts", {}).get("limit"),
        libraries=(
            *(one.line for one in needs if one.belongs_in_image),
            *settings.get("libraries", ()),
        ),
        maker=maker,
        settings_file=settings_file,
        needs=needs,
    )
