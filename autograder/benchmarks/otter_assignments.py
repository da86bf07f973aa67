"""Grades otter's own assignments with `otter run` and with Gradeline, and compares both.

    python autograder/benchmarks/otter_assignments.py FOLDER...

Each FOLDER has autograder.zip, and submissions/ with one folder and notebook for each student.
"""

import argparse
import csv
import json
import shutil
import statistics
import tempfile
from pathlib import Path

from measure import ALONE, Cost, Invalid, measure, typical

_COPIES = 10  # of each notebook, in our class
_SLOW_SECONDS = 1  # a class of notebooks that compute for longer gets no copies

Scores = dict[str, float]  # by question


def by_otter(folder: Path, notebook: Path, work: Path) -> tuple[Cost, Scores]:
    run = measure([*ALONE, "otter", "run", "-a", folder / "autograder.zip", notebook], cwd=work)
    tests = json.loads((work / "results.json").read_text())["tests"]
    return run.cost, {test["name"]: test["score"] for test in tests if "score" in test}


def by_gradeline(
    folder: Path, students: list[Path], scores: dict[Path, Scores], work: Path
) -> Cost:
    """The time of a class that has a copy of each of these notebooks, with otter's scores."""
    place = Path(tempfile.mkdtemp(dir=work))
    for number, notebook in enumerate(students):
        shutil.copytree(notebook.parent, place / "class" / f"s{number:03}")
    command = ["gradeline", "grade", folder / "autograder.zip", "class", "--out", "grades"]
    run = measure([*command, "--jobs", "1"], cwd=place)
    with (place / "grades/grades.csv").open(encoding="utf-8-sig") as file:
        for notebook, row in zip(students, csv.DictReader(file), strict=True):
            for question, score in scores[notebook].items():
                if abs(float(row[question] or "inf") - score) > 1e-5:
                    raise Invalid(f"{notebook}, {question}: otter gives {score}")
    shutil.rmtree(place)
    return run.cost


def compare(folder: Path, work: Path) -> float:
    if not (notebooks := sorted(folder.glob("submissions/*/*.ipynb"))):
        raise Invalid(f"{folder} has no submissions/*/*.ipynb")
    theirs = {one: by_otter(folder, one, work) for one in notebooks}
    scores = {one: given for one, (_, given) in theirs.items()}
    students = notebooks
    ours = by_gradeline(folder, students, scores, work)
    cold = by_gradeline(folder, notebooks[:1], scores, work)
    if (ours - cold).cpu < _SLOW_SECONDS * max(1, len(notebooks) - 1):
        students = notebooks * _COPIES
        ours = by_gradeline(folder, students, scores, work)
    otter, each = typical([cost for cost, _ in theirs.values()]).cpu, ours.cpu / len(students)
    cold_lead = theirs[notebooks[0]][0].cpu / cold.cpu
    counts = f"{sum(map(len, scores.values()))} | {len(students)}"
    times = f"{otter:.1f} | {each:.2f} | {otter / each:.1f}× | {cold_lead:.1f}×"
    print(f"| {folder.name} | {counts} | {times} |", flush=True)
    return otter / each


def section(folders: list[Path], work: Path) -> float:
    """Prints the lead on each assignment, and returns their median."""
    print("| Assignment | Equal scores | Class | Otter, CPU s | Gradeline | Lead | From cold |")
    print("|---" * 7 + "|")
    median = statistics.median([compare(folder.resolve(), work) for folder in folders])
    print(f"\nMedian lead: {median:.1f}×", end="\n\n")
    return median


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    with tempfile.TemporaryDirectory() as scratch:
        section(parser.parse_args().folders, Path(scratch))
