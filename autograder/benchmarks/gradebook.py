"""The gradebook's commands, each run whole. No student code runs while the clock does."""

import csv
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import gettempdir

import sample_notebooks
from classes import GRADELINE
from measure import Invalid, Run, measure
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


def _run(expected: str, *arguments: str | Path) -> Run:
    """A command that must print `expected`."""
    run = measure(
        [sys.executable, "-S", "-c", _PEAK, *GRADELINE, *arguments], cwd=Path(gettempdir())
    )
    if expected not in run.output:
        raise Invalid(f"Expected {expected!r} in:\n{run.output}")
    run.peak_mb = int(run.output.split()[-1]) * 1024 / 1e6
    return run


def _run_steps(folder: Path, size: int) -> Iterator[Run]:
    """In the order of _LIMITS."""
    write_class(folder, size)
    out, source = folder / "out", sample_notebooks.assignment().folder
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
    shutil.rmtree(folder)


def gradebook(session: Session) -> None:
    """Marks, export and feedback as a class grows tenfold, on one core"""
    sizes = session.size, 10 * session.size
    small, large = (list(_run_steps(session.scratch(), size)) for size in sizes)
    rows, growths, late = [], [], []
    for (step, seconds), *runs in zip(_LIMITS.items(), small, large, strict=True):
        cells = [f"{r.cost.wall:.2f} s, {r.cost.cpu:.2f} s CPU, {r.peak_mb:.0f} MB" for r in runs]
        rows.append([step, *cells, f"{seconds} s"])
        growths.append(runs[1].cost.cpu / runs[0].cost.cpu)
        late += [step] if runs[1].cost.wall > seconds * max(1, sizes[1] / 3000) else []
    table(["Step", *(f"{size:,} students" for size in sizes), "Limit for 3,000"], rows)
    work, growth = f"The gradebook of {sizes[1]:,}", max(growths)
    session.goal(f"{work}, steps over their limit", "; ".join(late) or "none", "none", not late)
    session.goal(f"{work}, time against {sizes[0]}", f"{growth:.1f}×", "11×", growth <= 11)
    session.memory_goal(work, max(run.peak_mb for run in large))
