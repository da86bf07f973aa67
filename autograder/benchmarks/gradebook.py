"""Times the gradebook's commands as a class grows tenfold.

A few sample notebooks are really graded, and their results stand in for a whole class, so no
student code runs while the clock does. Each step is one whole command:

  all marks   `gradeline apply`, after every written answer was marked: it writes every file
  one mark    `gradeline apply`, after one mark was changed
  grade       `gradeline grade` on the same download, after one mark was changed
  export      `gradeline export`
  feedback    `gradeline feedback`, which packs a notebook for each student
"""

import argparse
import csv
import io
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

import sample_notebooks
from sample_class import samples

from gradeline.core.results import Result
from gradeline.gradebook.grading import GradingRequest, Work, find_submissions, grade_download
from gradeline.gradebook.ledger.facts import Upload
from gradeline.pool.grader import Grader

SAMPLES = 12
# In seconds, for 3,000 students.
GOALS = {"all marks": 30, "one mark": 1, "grade": 10, "export": 3, "feedback": 15}
MOST_GROWTH = 12  # for ten times the class

# A child's peak memory starts at its parent's, so a small process starts the command.
_PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def grade_samples() -> dict[bytes, Result]:
    notebooks = [sample_notebooks.save(sample.notebook) for sample in samples(SAMPLES)]
    with Grader(sample_notebooks.assignment(), jobs=1) as grader:
        return {notebook: grader.grade({"answers.ipynb": notebook}) for notebook in notebooks}


def write_class(folder: Path, size: int, results: dict[bytes, Result]) -> None:
    """A Canvas download, its graded output folder, and its gradebook."""
    assignment = sample_notebooks.assignment()
    download, out = folder / "download", folder / "out"
    download.mkdir(parents=True)
    for number, notebook in enumerate(results):
        (folder / f"{number}.ipynb").write_bytes(notebook)
    gradebook = ["Student,ID,Section,HW (1)", "Points Possible,,,100"]
    for number in range(size):
        name = f"s{number}_{100_000 + number}_{900_000 + number}_answers.ipynb"
        (download / name).hardlink_to(folder / f"{number % len(results)}.ipynb")
        gradebook.append(f"s{number},{100_000 + number},A,")
    (folder / "gradebook.csv").write_text("\n".join(gradebook))

    @contextmanager
    def replay(work: Work) -> Iterator[Iterator[tuple[Upload, Result]]]:
        yield ((upload, results[read()["answers.ipynb"]]) for upload, read in work)

    with redirect_stdout(io.StringIO()):
        found = find_submissions(assignment, download, out, None)
        grade_download(GradingRequest(assignment, out, found, download), replay)


def mark(out: Path, points: int, count: int) -> None:
    with (out / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    for row in rows[:count]:
        row[header.index("points")] = str(points)
    with (out / "marks.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def measure(expected: str, *arguments: str | Path) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak MB of a command that must print `expected`."""
    command = [sys.executable, "-c", _PEAK, sys.executable, "-m", "gradeline", *arguments]
    start, before = time.perf_counter(), os.times()
    output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    wall, after = time.perf_counter() - start, os.times()
    if expected not in output:
        sys.exit(f"Expected {expected!r} in:\n{output}")
    return wall, sum(after[2:4]) - sum(before[2:4]), int(output.split()[-1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--students", type=int, default=300, help="the smaller class")
    small = parser.parse_args().students
    results = grade_samples()
    source = sample_notebooks.assignment().folder
    walls: dict[str, list[float]] = {step: [] for step in GOALS}
    print("students  step       wall s  CPU s  peak MB")
    for size in (small, 10 * small):
        with tempfile.TemporaryDirectory() as scratch:
            folder, out = Path(scratch), Path(scratch, "out")
            write_class(folder, size, results)
            export = ("export", out, folder / "gradebook.csv", "--column", "HW")
            grade = ("grade", source, folder / "download", "--out", out)
            steps = {  # the points to give, to how many, what must be printed, and the command
                "all marks": (4, size, f"{size:,} graded", "apply", out),
                "one mark": (3, 1, "explanation: 4 to 3", "apply", out),
                "grade": (2, 1, "explanation: 3 to 2", *grade),
                "export": (2, 0, f"HW (1): {size}", *export, "--out", folder / "upload.csv"),
                "feedback": (
                    2,
                    0,
                    f"of {size:,} students",
                    "feedback",
                    out,
                    "--out",
                    folder / "f.zip",
                ),
            }
            for step, (points, count, *arguments) in steps.items():
                mark(out, points, count)
                wall, cpu, peak = measure(*arguments)
                walls[step].append(wall)
                print(f"{size:8,}  {step:9} {wall:7.2f} {cpu:6.2f} {peak:8.0f}", flush=True)
    missed = [
        step
        for step, (first, second) in walls.items()
        if second > GOALS[step] * max(1, small / 300) or second > MOST_GROWTH * first
    ]
    if missed:
        sys.exit(f"Too slow: {', '.join(missed)}.")


if __name__ == "__main__":
    main()
