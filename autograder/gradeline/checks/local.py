"""Grades the public stage in a handout's folder, with the same judge as grading."""

import json
import os
import re
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from gradeline.checks.process import LocalWorker
from gradeline.checks.recording import RecordedKey, RecordedReference, prerequisite
from gradeline.core.archive import Files, gather, is_litter, list_path
from gradeline.core.errors import MachineFault, Unreadable
from gradeline.core.results import Result
from gradeline.core.spec import Exercise, Limits, Module, Spec
from gradeline.judge.judging import Judge
from gradeline.judge.link import Link
from gradeline.judge.suite import Suite, with_collected
from gradeline.protocol.jobs import GradeJob

RECORDING = "_checks/recording.json"
SUITE = "_checks/suite"
# Raise it when an engine could misread a recording that was made before the change, or after it.
RECORDING_FORMAT = 3

_IMPORT = re.compile(r'^[ \t"]*(?:from|import) +(\w+)', re.MULTILINE)  # also in a notebook's JSON


class Handout:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.recording = json.loads((folder / RECORDING).read_text(encoding="utf-8"))

    @cached_property
    def spec(self) -> Spec:
        fields = self.recording["spec"]
        exercises = (
            Exercise(**e | {key: tuple(e[key]) for key in e if isinstance(e[key], list)})
            for e in fields["exercises"]
        )
        modules = (Module(**m | {"names": tuple(m["names"])}) for m in fields["modules"])
        nested = {"exercises": tuple(exercises), "limits": Limits(**fields["limits"])}
        return Spec(
            **fields | nested | {"modules": tuple(modules), "files": tuple(fields["files"])}
        )

    def modules(self) -> Files:
        """Those with TODOs, which the student hands in."""
        paths = {m.path: self.folder / m.path for m in self.spec.modules if m.has_todo}
        return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}

    def files(self, cells: str | None = None) -> Files:
        """The code in the folder, with the data and packages that it names.

        Whatever else lies here, such as earlier exports or a mounted drive, is never read.
        `cells` are those that a kernel has run, and take the place of the notebooks.
        """
        suffixes = (".py",) if cells else (".py", ".ipynb")
        near = sorted([*self.folder.iterdir(), *self.folder.glob("data/*")])
        code = [p for p in near if p.suffix.lower() in suffixes and p.is_file()]
        text = "\n".join([cells or "", *(p.read_text("utf-8", "replace") for p in code)])
        imported = set(_IMPORT.findall(text))
        members = []
        for path in near:
            name = path.relative_to(self.folder).as_posix()
            if path.is_dir():
                inside = list_path(path) if name in imported and not is_litter(name) else ()
                members += [replace(member, name=f"{name}/{member.name}") for member in inside]
            elif not is_litter(name) and (
                path in code or (path.name in text and path.suffix not in (".zip", ".ipynb"))
            ):
                members += [replace(member, name=name) for member in list_path(path)]
        return gather(members) | self.modules()

    def judge(self, start_worker: Callable[[], Link]) -> Judge:
        """With the recording in place of the solution and the mistakes."""
        suite = Suite(self.folder / SUITE, self.spec, self.folder / "data", seed=None)
        suite.sorts = self.recording.get("sorts", {})
        suite.shares = self.recording.get("shares", {})
        reference = suite.answer_key = RecordedReference(self.recording)
        key = RecordedKey(self.recording)
        return Judge(suite, key, start_worker, lambda *_: partial(prerequisite, reference))

    def check(
        self,
        files: Callable[[], Files] | None = None,
        start_worker: Callable[[], Link] | None = None,
        *,
        main: str | None = None,
        only: str | None = None,
    ) -> Result:
        """By default, checks the folder's own files. `main` and `only` are as in `GradeJob`."""
        if (found := self.recording.get("format")) != RECORDING_FORMAT:
            reason = (
                f"The files in _checks come from different handouts: the recording has version "
                f"{found}, and the checking code reads version {RECORDING_FORMAT}. This says "
                "nothing about your answers. Replace the folder _checks with the one in a fresh "
                "handout. In a notebook, restart the kernel afterwards."
            )
            return Result(failure="unreadable", reason=reason)
        names = [*(f"data/{name}" for name in self.recording["data"]), *self.spec.files]
        given = {name: self.folder / name for name in names}
        for name, file in given.items():
            if not file.is_file():
                reason = f"{name} is missing. Copy it from a fresh handout."
                return Result(failure="unreadable", reason=reason)
        workers: list[Link] = []

        def start_local_worker() -> Link:
            workers.append(LocalWorker(given, self.spec.limits, self.recording["preload"]))
            return workers[-1]

        judge = self.judge(start_worker or start_local_worker)
        home = Path.cwd()
        os.chdir(self.folder)
        sys.path.append(str(self.folder))  # the public tests may import a supplied module
        try:
            work = (files or self.files)()
            job = GradeJob(
                work, ("public",), main, only, with_prerequisites=True, lists_skipped=False
            )
            return with_collected(judge.suite, lambda: judge.grade(job))
        except (Unreadable, MachineFault) as problem:
            return Result(failure="unreadable", reason=str(problem))
        finally:
            os.chdir(home)
            sys.path.pop()
            for worker in workers:
                worker.close()
