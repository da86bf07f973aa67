"""The gradebook's commands, each run whole. No student code runs while the clock does."""

import csv
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from tempfile import gettempdir

import sample_notebooks
from measure import Cost, Invalid, measure, typical
from session import Session, table

_LIMITS = {  # in seconds, for 3,000 students
    "`gradeline apply`, a new mark for everyone": 30,
    "`gradeline apply`, one new mark": 1,
    "`gradeline grade` on the same download, one new mark": 10,
    "`gradeline export`": 3,
    "`gradeline feedback`": 15,
    "`gradeline history`": 1,
}

# A child's peak memory starts at its parent's, so a small process starts the command.
_PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
_COMMAND = [sys.executable, Path(__file__).with_name("without_start.py")]


@dataclass(frozen=True)
class Step:
    cost: Cost
    work: float  # CPU seconds without the start, which would hide how the rest grows
    peak_mb: float

    def __str__(self) -> str:
        return f"{self.cost.wall:.2f} s, {self.cost.cpu:.2f} s CPU, {self.peak_mb:.0f} MB"


def _mean(runs: list[Step]) -> Step:
    cost, work = typical([run.cost for run in runs]), fmean(run.work for run in runs)
    return Step(cost, work, max(run.peak_mb for run in runs))


def write_class(folder: Path, size: int) -> None:
    """In a process of its own: a result is only reused with the same libraries on the path."""
    measure(
        [sys.executable, Path(__file__).with_name("stand_in_class.py"), folder, str(size)],
        cwd=folder,
    )


def mark(out: Path, points: int, count: int) -> None:
    with (out / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    for row in rows[:count]:
        row[header.index("points")] = str(points)
    with (out / "marks.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *rows])


def _run(expected: str, *arguments: str | Path) -> Step:
    """A command that must print `expected`."""
    run = measure(
        [sys.executable, "-S", "-c", _PEAK, *_COMMAND, *arguments], cwd=Path(gettempdir())
    )
    if expected not in run.output:
        raise Invalid(f"Expected {expected!r} in:\n{run.output}")
    work, peak_kb = map(float, run.output.split()[-2:])
    return Step(run.cost, work, peak_kb * 1024 / 1e6)


def _run_steps(folder: Path, size: int) -> Iterator[Step]:
    """In the order of _LIMITS."""
    out = shutil.copytree(folder / "out", folder / "marked")
    source = sample_notebooks.assignment().folder
    mark(out, 4, size)
    yield _run(f"{size:,} graded", "apply", out)
    mark(out, 3, 1)
    yield _run("explanation: 4 to 3", "apply", out)
    mark(out, 2, 1)
    yield _run(f"Reused {size:,}", "grade", source, folder / "download", "--out", out)
    upload = ("--column", "HW", "--out", folder / "upload.csv")
    yield _run(f"HW (1): {size}", "export", out, folder / "gradebook.csv", *upload)
    yield _run(f"of {size:,} students", "feedback", out, "--out", folder / "feedback.zip")
    yield _run("explanation", "history", out, "100000")
    shutil.rmtree(out)


def gradebook(session: Session) -> None:
    """Marks, export and feedback as a class grows tenfold, on one core"""
    sizes = session.size, 10 * session.size
    folders = {size: session.scratch() for size in sizes}
    for size, folder in folders.items():
        write_class(folder, size)
    runs: dict[tuple[str, int], list[Step]] = defaultdict(list)
    for size in sizes * session.rounds:
        for name, run in zip(_LIMITS, _run_steps(folders[size], size), strict=True):
            runs[name, size].append(run)
    rows, growths, late, peaks = [], [], [], []
    for name, seconds in _LIMITS.items():
        small, large = (_mean(runs[name, size]) for size in sizes)
        growths.append(large.work / small.work)
        rows.append([name, small, large, f"{growths[-1]:.1f}×", f"{seconds} s"])
        late += [name] if large.cost.wall > seconds * max(1, sizes[1] / 3000) else []
        peaks.append(large.peak_mb)
    table(
        ["Step", *(f"{size:,} students" for size in sizes), "Growth", "Limit for 3,000"],
        rows,
        "Growth is of the CPU time without Python's start and the imports.",
    )
    work, growth = f"The gradebook of {sizes[1]:,}", max(growths)
    session.goal(f"{work}, steps over their limit", "; ".join(late) or "none", "none", not late)
    session.goal(f"{work}, time against {sizes[0]}", f"{growth:.1f}×", "11×", growth <= 11)
    session.memory_goal(work, max(peaks))
