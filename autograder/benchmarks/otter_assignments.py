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

from measure import Cost, Invalid, measure, typical


def by_otter(folder: Path, notebook: Path, work: Path) -> tuple[Cost, dict[str, float]]:
    run = measure(["otter", "run", "-a", folder / "autograder.zip", notebook], cwd=work)
    tests = json.loads((work / "results.json").read_text())["tests"]
    return run.cost, {test["name"]: test["score"] for test in tests if "score" in test}


def by_gradeline(folder: Path, submissions: Path, out: Path) -> tuple[Cost, list[dict[str, str]]]:
    command = ["gradeline", "grade", folder / "autograder.zip", submissions, "--out", out]
    run = measure([*command, "--jobs", "1"], cwd=out.parent)
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return run.cost / len(rows), rows


def compare(folder: Path, copies: int, work: Path) -> float:
    notebooks = sorted(folder.glob("submissions/*/*.ipynb"))
    theirs = {one.parent.name: by_otter(folder, one, work) for one in notebooks}
    for one in notebooks:
        for copy in range(copies):
            shutil.copytree(one.parent, work / "class" / f"{one.parent.name}-{copy}")
    ours, rows = by_gradeline(folder, work / "class", work / "grades")
    cold, _ = by_gradeline(folder, notebooks[0], work / "cold")
    for row in rows:
        for question, score in theirs[row["student"].rpartition("-")[0]][1].items():
            if abs(float(row[question] or "inf") - score) > 1e-5:
                raise Invalid(f"{folder.name}, {row['student']}, {question}: otter gives {score}")
    otter = typical([cost for cost, _ in theirs.values()])
    scores = sum(len(scores) for _, scores in theirs.values())
    lead, cold_lead = otter.cpu / ours.cpu, theirs[notebooks[0].parent.name][0].cpu / cold.cpu
    cells = f"{scores} | {otter.cpu:.1f} | {ours.cpu:.2f} | {lead:.1f}× | {cold_lead:.1f}×"
    print(f"| {folder.name} | {cells} |", flush=True)
    return lead


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--copies", type=int, default=10, help="of each notebook, in our class")
    options = parser.parse_args()
    print("| Assignment | Equal scores | Otter, CPU s | Gradeline | Lead | From cold |")
    print("|---" * 6 + "|")
    leads = []
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as work:
            leads.append(compare(folder.resolve(), options.copies, Path(work)))
    print(f"\nMedian lead: {statistics.median(leads):.1f}×")


if __name__ == "__main__":
    main()
