"""Grades the public stage in a handout's folder, with the same judge as grading."""

import json
import os
import sys
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path

from gradeline.checks.recording import RecordedKey, RecordedReference, prerequisite
from gradeline.checks.reuse import ReusedWorkers
from gradeline.checks.used_files import used_files
from gradeline.core.archive import Files, gather, is_litter, list_path
from gradeline.core.errors import MachineFault, Unreadable
from gradeline.core.file_names import CODE_ENDINGS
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

    @cached_property
    def workers(self) -> ReusedWorkers:
        return ReusedWorkers(self._given, self.spec.limits, self.recording["preload"])

    @property
    def is_readable(self) -> bool:
        return bool(self.recording.get("format") == RECORDING_FORMAT)

    def modules(self) -> Files:
        """Those with TODOs, which the student hands in."""
        paths = {m.path: self.folder / m.path for m in self.spec.modules if m.has_todo}
        return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}

    def work(self, code: Files) -> Files:
        """What to hand in with these notebooks or scripts: the student's files that they use."""
        code = code | self.modules()
        used = (m for m in used_files(self.folder, code) if m.name not in self._given)
        return gather(used) | code

    def files(self) -> Files:
        """Every notebook and script in the folder, with what they use."""
        paths = (p for p in sorted(self.folder.iterdir()) if p.suffix.lower() in CODE_ENDINGS)
        return self.work(gather(m for p in paths if not is_litter(p.name) for m in list_path(p)))

    @property
    def _given(self) -> dict[str, Path]:
        names = [*(f"data/{name}" for name in self.recording["data"]), *self.spec.files]
        return {name: self.folder / name for name in names}

    def judge(self, start_worker: Callable[[], Link]) -> Judge:
        """With the recording in place of the solution and the mistakes."""
        suite = Suite(self.folder / SUITE, self.spec, self.folder / "data", seed=None)
        suite.sorts = self.recording.get("sorts", {})
        suite.unchanged_literals = frozenset(self.recording.get("unchanged_literals", ()))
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
        if not self.is_readable:
            found = self.recording.get("format")
            reason = (
                f"The files in _checks come from different handouts: the recording has version "
                f"{found}, and the checking code reads version {RECORDING_FORMAT}. This says "
                "nothing about your answers. Replace the folder _checks with the one in a fresh "
                "handout. In a notebook, restart the kernel afterwards."
            )
            return Result(failure="unreadable", reason=reason)
        ids = [exercise.id for exercise in self.spec.exercises]
        if only is not None and only not in ids:
            reason = f"There is no such exercise. The exercises are {', '.join(ids)}."
            return Result(failure="unreadable", reason=reason)
        for name, file in self._given.items():
            if not file.is_file():
                reason = f"{name} is missing. Copy it from a fresh handout."
                return Result(failure="unreadable", reason=reason)
        workers: list[Link] = []

        def start_local_worker() -> Link:
            workers.append(self.workers.start())
            return workers[-1]

        judge = self.judge(start_worker or start_local_worker)
        home = Path.cwd()
        os.chdir(self.folder)
        sys.path.append(str(self.folder))  # the public tests may import a supplied module
        try:
            work = (files or self.files)()
            job = GradeJob(
                work,
                ("public",),
                main,
                only,
                with_prerequisites=True,
                lists_skipped=False,
                is_hurried=only is not None,
            )
            return with_collected(judge.suite, lambda: judge.grade(job))
        except (Unreadable, MachineFault) as problem:
            return Result(failure="unreadable", reason=str(problem))
        finally:
            os.chdir(home)
            sys.path.pop()
            for worker in workers:
                worker.close()
