"""Building a handout, and the checks that a student runs in it."""

import json
import re
import sys
from datetime import datetime
from pathlib import Path

import sample_notebooks as notebooks
from measure import Invalid, measure, spread
from sample_class import samples
from session import Session, table, times

_ROUNDS = 2


def handout(session: Session) -> None:
    """Building a handout, and a student's checks, on one core"""
    name, stem = notebooks.assignment().spec.name, notebooks.assignment().spec.stem
    folders = [session.scratch() for _ in range(_ROUNDS)]
    handouts = [measure(["gradeline", "handout", name, "--out", f], cwd=f.parent) for f in folders]
    solved = notebooks.save(next(samples(1, "lesson")).notebook)
    terminal, cells = [], []
    for folder in folders:
        notebook = folder / f"{stem}.ipynb"
        notebook.write_bytes(solved)
        terminal.append(measure([sys.executable, "-m", "pytest"], cwd=folder))
        measure(["jupyter", "execute", "--inplace", notebook], cwd=folder)
        cells.append(_check_cells(notebook))
    rows = [
        [f"`gradeline handout {name}`", len(folders), *times([r.cost for r in handouts])],
        ["A student's `pytest`", len(folders), *times([r.cost for r in terminal])],
    ]
    for label in cells[0]:
        seconds = [value for found in cells for value in found[label]]
        rows.append([f"In Jupyter, {label}", len(seconds), spread(seconds), ""])
    table(["Command", "Runs", "Seconds", "CPU seconds"], rows)


def _check_cells(notebook: Path) -> dict[str, list[float]]:
    """How long the kernel was busy with each of the grader's cells."""
    kinds = {
        "start_grader()": "the set-up cell",
        "grader.check(": "`grader.check`",
        "grader.check_all(": "`grader.check_all`",
    }
    found: dict[str, list[float]] = {label: [] for label in kinds.values()}
    for cell in json.loads(notebook.read_text())["cells"]:
        for text, label in kinds.items():
            if cell["cell_type"] == "code" and text in "".join(cell["source"]):
                if re.search(": not (right|started|checked)", str(cell["outputs"])):
                    raise Invalid(f"A right answer failed its check: {cell['outputs']}")
                stamps = cell["metadata"]["execution"]
                busy, idle = (
                    datetime.fromisoformat(stamps[f"iopub.status.{state}"].rstrip("Z"))
                    for state in ("busy", "idle")
                )
                found[label].append((idle - busy).total_seconds())
    return found
