"""Real otter-grader and real nbgrader, set up with linear-regression.

A peer gets each sample's lesson and answer cells unchanged. The cells that call Gradeline's
checks are left out, and nbgrader gets its test cells at the end. Every method returns one cost
for each sample, after checking the grades.
"""

import json
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import sample_notebooks as notebooks
from measure import ALONE, Cost, Invalid, measure
from nbgrader.api import Gradebook
from peer_cases import CASES
from sample_class import Sample

_NOTEBOOK = "linear_regression.ipynb"
_OUR_CELL = re.compile(r"\Agrader\.|start_grader\(\)")
_OTTER_API = """
import json, pathlib, sys
from otter.api import grade_submission

for notebook in map(pathlib.Path, sys.argv[1:]):
    results = grade_submission(str(notebook), "autograder.zip", quiet=True)
    scores = [{"name": name, "score": results.get_score(name)} for name in results.results]
    notebook.with_name("results.json").write_text(json.dumps({"tests": scores}))
    print("graded one", flush=True)
"""


def _cases(exercise: str) -> Iterator[tuple[int, bool]]:
    """Each case's number, and whether it is hidden. A case is worth one point."""
    public, hidden = CASES[exercise]
    return ((case, case >= public) for case in range(public + hidden))


def _write_support_files(folder: Path) -> None:
    (folder / "data").mkdir(parents=True)
    shutil.copy(notebooks.assignment().data["ames.csv"], folder / "data")
    shutil.copy(Path(__file__).with_name("peer_cases.py"), folder)


def _write_notebook(
    folder: Path,
    sample: Sample,
    first: Sequence[notebooks.Cell] = (),
    last: Sequence[notebooks.Cell] = (),
) -> Path:
    own = [cell for cell in sample.notebook["cells"] if not _OUR_CELL.search(cell["source"])]
    folder.mkdir(parents=True, exist_ok=True)
    saved = notebooks.save(sample.notebook | {"cells": [*first, *own, *last]})
    (folder / _NOTEBOOK).write_bytes(saved)
    return folder / _NOTEBOOK


def _require_graded(peer: str, sample: Sample, scores: dict[str, float]) -> None:
    """The peers also take points from exercises that build on a mistaken one."""
    lost = {exercise for exercise, counts in CASES.items() if scores[exercise] < sum(counts)}
    wrong = {mistake.exercise for mistake in sample.mistakes}
    if not wrong <= lost or (lost and not wrong) or len(lost) == len(CASES):
        raise Invalid(f"{peer} gave {sample.student} {scores}, but its mistakes are in {wrong}.")


def _after_a_warm_up(chosen: Sequence[Sample]) -> list[Sample]:
    """A batch's first notebook also pays for the start, which a large class would not feel."""
    return [replace(chosen[0], student="s000"), *chosen]


class Otter:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        _write_support_files(folder)
        (folder / "tests").mkdir()
        for exercise in CASES:
            lines = ["from otter.test_files import test_case", "from peer_cases import check"]
            lines += ["OK_FORMAT = False", f"name = {exercise!r}"]
            for case, hidden in _cases(exercise):
                lines += [
                    f"@test_case(points=1, hidden={hidden})",
                    f"def test_{case}({exercise}): check({exercise!r}, {case}, {exercise})",
                ]
            (folder / "tests" / f"{exercise}.py").write_text("\n".join(lines))
        measure([*ALONE, "otter", "generate", "peer_cases.py", "data/ames.csv"], cwd=folder)

    def _submit(self, sample: Sample) -> Path:
        return _write_notebook(Path(mkdtemp(dir=self.folder)), sample)

    def _check(self, sample: Sample, notebook: Path) -> None:
        tests = json.loads(notebook.with_name("results.json").read_text())["tests"]
        _require_graded("otter", sample, {test["name"]: test.get("score") for test in tests})

    def run(self, chosen: Sequence[Sample], prefix: Sequence[str] = ALONE) -> list[Cost]:
        costs = []
        for sample in chosen:
            notebook = self._submit(sample)
            options = ["--no-logo", "-a", "autograder.zip", "-o", str(notebook.parent)]
            command = [*prefix, "otter", "run", *options, str(notebook)]
            costs.append(measure(command, cwd=self.folder).cost)
            self._check(sample, notebook)
        return costs

    def api(self, chosen: Sequence[Sample]) -> list[Cost]:
        batch = _after_a_warm_up(chosen)
        submitted = list(map(self._submit, batch))
        command: list[str | Path] = [*ALONE, sys.executable, "-c", _OTTER_API, *submitted]
        laps = measure(command, cwd=self.folder, lap="graded one").laps
        for sample, notebook in zip(batch, submitted, strict=True):
            self._check(sample, notebook)
        return laps


def _test_cells(exercise: str) -> list[notebooks.Cell]:
    """One cell for the public cases and one for the hidden: fewer cells run faster."""
    cells = []
    for hidden in (False, True):
        numbers = [case for case, is_hidden in _cases(exercise) if is_hidden == hidden]
        source = "\n".join(f"check({exercise!r}, {case}, {exercise})" for case in numbers)
        if hidden:
            source = f"### BEGIN HIDDEN TESTS\n{source}\n### END HIDDEN TESTS"
        marks: dict[str, Any] = {"grade": True, "solution": False, "locked": True, "task": False}
        marks |= {"grade_id": f"{exercise}-{hidden}", "points": len(numbers), "schema_version": 3}
        cells.append(notebooks.code_cell(source) | {"metadata": {"nbgrader": marks}})
    return cells


def nbgrader(course: Path, chosen: Sequence[Sample]) -> list[Cost]:
    batch = _after_a_warm_up(chosen)
    set_up = [notebooks.code_cell("from peer_cases import check")]
    source = course / "source" / "lesson"
    _write_support_files(source)
    _write_notebook(source, batch[0], set_up, [c for name in CASES for c in _test_cells(name)])
    measure(["nbgrader", "generate_assignment", "lesson"], cwd=course)
    tests = [
        cell | {"source": "".join(cell["source"]), "id": name}
        for cell in json.loads((course / "release" / "lesson" / _NOTEBOOK).read_text())["cells"]
        if (name := cell["metadata"].get("nbgrader", {}).get("grade_id"))
    ]
    for sample in batch:
        _write_notebook(course / "submitted" / sample.student / "lesson", sample, set_up, tests)
    run = measure(["nbgrader", "autograde", "lesson"], cwd=course, lap="Setting destination file")
    with Gradebook(f"sqlite:///{course / 'gradebook.db'}") as gradebook:
        for sample in batch:
            scores = dict.fromkeys(CASES, 0.0)
            for grade in gradebook.find_submission("lesson", sample.student).notebooks[0].grades:
                scores[grade.name.partition("-")[0]] += grade.score
            _require_graded("nbgrader", sample, scores)
            executed = course / "autograded" / sample.student / "lesson" / _NOTEBOOK
            if not sample.mistakes and '"output_type": "error"' in executed.read_text():
                raise Invalid(f"A cell of {sample.student}, a right notebook, raised an error.")
    return run.laps  # nbgrader takes students in the order of their ids, as `chosen` is
