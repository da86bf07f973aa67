"""Grades the public stage in a handout's folder, with the same judge as grading."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from gradeline.archive import Files, gather, list_path
from gradeline.checks.process import LocalWorker
from gradeline.checks.recording import RecordedKey, RecordedReference, prerequisite
from gradeline.errors import Unreadable
from gradeline.judge.grading import Judge
from gradeline.judge.suite import Suite, with_collected
from gradeline.link import Link
from gradeline.results import Result
from gradeline.spec import Exercise, Limits, Spec

RECORDING = "_checks/recording.json"
SUITE = "_checks/suite"


class Handout:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self.recording = json.loads((folder / RECORDING).read_text(encoding="utf-8"))
        fields = self.recording["spec"]
        exercises = (Exercise(**e | {"forbid": tuple(e["forbid"])}) for e in fields["exercises"])
        nested = {"exercises": tuple(exercises), "limits": Limits(**fields["limits"])}
        self.spec = Spec(**fields | nested)

    def files(self) -> Files:
        """Zips are left out: they hold earlier exports, not the present work."""
        return gather(m for m in list_path(self.folder) if not m.name.lower().endswith(".zip"))

    def check(
        self,
        files: Callable[[], Files] | None = None,
        start_worker: Callable[[], Link] | None = None,
        **options: Any,
    ) -> Result:
        """By default, checks the folder as it would be graded. `options` are `Judge.grade`'s."""
        data = [self.folder / "data" / name for name in self.recording["data"]]
        for file in data:
            if not file.is_file():
                reason = f"data/{file.name} is missing. Copy it from a fresh handout."
                return Result(failure="unreadable", reason=reason)
        workers: list[Link] = []

        def start_local_worker() -> Link:
            workers.append(LocalWorker(data, self.spec.limits, self.recording["preload"]))
            return workers[-1]

        suite = Suite(self.folder / SUITE, self.spec, self.folder / "data", seed=None)
        reference = suite.answer_key = RecordedReference(self.recording)
        start = start_worker or start_local_worker
        judge = Judge(suite, RecordedKey(self.recording), start, partial(prerequisite, reference))
        home = Path.cwd()
        os.chdir(self.folder)
        try:
            work = (files or self.files)()
            return with_collected(suite, lambda: judge.grade(work, ("public",), **options))
        except Unreadable as problem:
            return Result(failure="unreadable", reason=str(problem))
        finally:
            os.chdir(home)
            for worker in workers:
                worker.close()
