"""Classes on disk, graded by the real `gradeline grade` and checked against their known faults."""

import csv
import json
import shutil
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import sample_notebooks as notebooks
from measure import Invalid, Run, measure
from sample_class import Sample

from gradeline.course.assignment import Assignment
from gradeline.pool.grader import Grader
from gradeline.verify.examples import Examples

GRADELINE = [sys.executable, "-m", "gradeline"]


@dataclass
class Class:
    assignment: Assignment
    folder: Path
    wrong: dict[str, set[str]] = field(default_factory=dict)  # exercises, by student
    is_exact: bool = True  # every other exercise must keep all its points
    # Of the last run:
    cases: dict[str, tuple[int, int]] = field(default_factory=dict)  # public and hidden
    grades: dict[str, dict[str, str]] = field(default_factory=dict)  # the rows of grades.csv

    def __len__(self) -> int:
        return len(self.wrong)

    def grade(
        self,
        *options: str,
        cores: int = 1,
        memory: bool = False,
        command: Sequence[str] = GRADELINE,
    ) -> Run:
        """Into a new folder each time, so that no result is reused."""
        out = Path(mkdtemp(dir=self.folder.parent))
        source = next(self.folder.iterdir()) if len(self) == 1 else self.folder
        command = [*command, "grade", str(self.assignment.folder), str(source)]
        command += ["--out", str(out), "--jobs", str(cores), *options]
        run = measure(command, cwd=self.folder.parent, cores=cores, memory=memory)
        for student, wrong in self.wrong.items():
            results = json.loads((out / "students" / student / "results.json").read_text())
            tests = [test for test in results["tests"] if "status" in test]
            lost = {test["tags"][0] for test in tests if test["status"] != "passed"}
            if not tests or not (lost == wrong or (wrong and wrong < lost and not self.is_exact)):
                raise Invalid(f"Gradeline took points from {student} in {lost}, not in {wrong}.")
            if not wrong:
                self.cases = _count_cases(tests)
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            self.grades = {row["student"]: row for row in csv.DictReader(file)}
        shutil.rmtree(out)
        return run


def _count_cases(tests: list[dict[str, Any]]) -> dict[str, tuple[int, int]]:
    counts = Counter((test["tags"][0], test["visibility"] == "visible") for test in tests)
    return {exercise: (counts[exercise, True], counts[exercise, False]) for exercise, _ in counts}


def of_notebooks(
    parent: Path, samples: Iterable[Sample], assignment: Assignment | None = None
) -> Class:
    made = Class(assignment or notebooks.assignment(), Path(mkdtemp(dir=parent)))
    for sample in samples:
        (made.folder / f"{sample.student}.ipynb").write_bytes(notebooks.save(sample.notebook))
        made.wrong[sample.student] = {mistake.exercise for mistake in sample.mistakes}
    return made


def of_examples(parent: Path, assignment: Assignment, size: int) -> Class:
    """Scripts: the solution with one answer replaced, by a known mistake in every third."""
    made = Class(assignment, Path(mkdtemp(dir=parent)), is_exact=False)
    with Grader(assignment, jobs=1) as grader:
        declared = dict(grader.examples)
    # A wrong value below the solution's right one would get its points back.
    variables = {exercise.id for exercise in assignment.spec.exercises if exercise.kind == "value"}
    declared["mistakes"] = [one for one in declared["mistakes"] if one.exercise not in variables]
    sources = {file: Examples(assignment, file) for file in declared}
    for number in range(size):
        file = "mistakes" if number % 3 == 2 else "variants"
        files, wrong = assignment.solved(), set()
        if declared[file]:
            example = declared[file][number * len(declared[file]) // size]
            files = sources[file].files(example.exercise, example.name)
            wrong = {example.exercise} if file == "mistakes" else set()
        student = f"s{number + 1:03}"
        made.wrong[student] = wrong
        (made.folder / student).mkdir()
        for name, content in files.items():
            (made.folder / student / name).write_bytes(content)
    return made
