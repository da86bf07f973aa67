"""Measures Gradeline beside otter-grader and nbgrader, and prints tables in Markdown.

Name some sections to run only those. The exit status is 1 if a figure misses its floor.
"""

import argparse
import json
import platform
import re
import shutil
import sys
import time
from collections.abc import Sequence
from datetime import datetime
from functools import cached_property
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

import peers
import psutil
import sample_notebooks as notebooks
import threadpoolctl
from classes import Class, of_examples, of_notebooks
from measure import CORES, Cost, Invalid, Run, measure, spread, typical
from peer_cases import CASES
from sample_class import samples

from gradeline.course.assignment import assignment_folders, kit, load_assignment

_VERSIONS = ("gradeline", "otter-grader", "nbgrader", "numpy", "pandas", "scikit-learn")
_SHORT_ROUNDS = 3  # of commands that take seconds at most
_OTTER_RUN, _NBGRADER = "`otter run`", "`nbgrader autograde`, one batch"


def table(header: Sequence[str], rows: Sequence[Sequence[object]], note: str = "") -> None:
    lines = [header, ["---"] * len(header), *rows]
    print("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines), end="\n\n", flush=True)
    if note:
        print(note, end="\n\n", flush=True)


def times(costs: Sequence[Cost]) -> list[str]:
    return [spread([cost.wall for cost in costs]), spread([cost.cpu for cost in costs])]


def ratio(peer: Sequence[Cost], ours: Sequence[Cost]) -> float:
    """By the clock or by CPU time, whichever flatters Gradeline less."""
    theirs, own = typical(peer), typical(ours)
    return min(theirs.wall / own.wall, theirs.cpu / own.cpu)


def each(runs: Sequence[Run], group: Class) -> list[Cost]:
    return [run.cost / len(group) for run in runs]


class Bench:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder = folder
        self.size, self.rounds, self.sample = options.size, options.rounds, options.sample
        self.goals: list[list[str]] = []

    def goal(self, work: str, figure: str, floor: str, met: bool, aim: str = "") -> None:
        self.goals.append([work, figure, floor, aim, "met" if met else "MISSED"])

    def scratch(self) -> Path:
        return Path(mkdtemp(dir=self.folder))

    @cached_property
    def otter(self) -> peers.Otter:
        otter = peers.Otter(self.scratch())
        otter.run(list(samples(2))[1:])  # fills the caches of bytecode and fonts
        return otter

    def compare(self) -> None:
        """A class on one core, beside the peers"""
        everyone = list(samples(self.size))
        halves = [of_notebooks(self.folder, everyone[start::2]) for start in (0, 1)]
        small = of_notebooks(self.folder, everyone[: self.size // 3])
        chosen = everyone[: 2 * self.sample]
        # The peers run between Gradeline's rounds, so that a drift in speed meets both.
        rounds = [[half.grade() for half in halves]]
        theirs = {
            _OTTER_RUN: self.otter.run(chosen),
            "otter's `grade_submission`, one process": self.otter.api(chosen),
            _NBGRADER: peers.nbgrader_batch(self.scratch(), chosen),
        }
        rounds += [[half.grade() for half in halves] for _ in range(self.rounds - 1)]
        if any(len(costs) != len(chosen) for costs in theirs.values()):
            raise Invalid("A peer did not announce each notebook that it finished.")
        pairs = [[r.cost / len(h) for r, h in zip(runs, halves, strict=True)] for runs in rounds]
        parts = {"unedited": slice(0, None, 2), "edited": slice(1, None, 2), "mix": slice(None)}
        rows, ratios = [], {}
        for part, which in parts.items():
            ours = [typical(pair[which]) for pair in pairs]
            count = f"{len(everyone[which])} × {self.rounds}"
            rows.append([part, "`gradeline grade`", count, *times(ours), ""])
            for peer, costs in theirs.items():
                lead = ratios[part, peer] = ratio(costs[which], ours)
                rows.append(
                    [part, peer, str(len(costs[which])), *times(costs[which]), f"{lead:.1f}×"]
                )
        table(
            ["Notebooks", "Grader", "Graded", "Seconds each", "CPU seconds each", "Our lead"],
            rows,
            f"Cases: {halves[0].cases} in Gradeline, {sum(map(sum, CASES.values()))} in each peer. "
            "Gradeline's time includes its start, once for each half, and all its reports; its "
            "range is over whole runs. A peer's range is over notebooks, and the two batch modes "
            "are timed without their start and their first notebook. The lead is the smaller of "
            "the ratios by the clock and by CPU time.",
        )
        for peer, floor in ((_OTTER_RUN, 30), (_NBGRADER, 10)):
            lead = ratios["unedited", peer]
            self.goal(f"Unedited half, against {peer}", f"{lead:.1f}×", f"{floor}×", lead >= floor)
        lead = ratios["mix", _OTTER_RUN]
        self.goals.append([f"The mix, against {_OTTER_RUN}", f"{lead:.1f}×", "", "50×", ""])
        run = small.grade(memory=True)
        lead = ratio(theirs[_OTTER_RUN], each([run], small))
        work = f"{len(small)} notebooks on one core"
        self.goal(f"{work}, against {_OTTER_RUN}", f"{lead:.1f}×", "20×", lead >= 20)
        self.goal(f"{work}, peak PSS", f"{run.peak_mb:.0f} MB", "500 MB", 0 < run.peak_mb < 500)

    def cold(self) -> None:
        """From cold, on one core"""
        first = list(samples(1))
        one = of_notebooks(self.folder, first)
        ours, theirs = [], []
        for _ in range(_SHORT_ROUNDS):
            ours.append(one.grade().cost)
            theirs += self.otter.run(first)
        helps = [measure(["gradeline", "--help"], cwd=self.folder).cost for _ in range(10)]
        rows = {
            "`gradeline grade`, one notebook": ours,
            f"{_OTTER_RUN}, the same notebook": theirs,
            "`gradeline --help`": helps,
        }
        table(
            ["Command", "Runs", "Seconds", "CPU seconds"],
            [[name, len(costs), *times(costs)] for name, costs in rows.items()],
        )
        lead, seconds = ratio(theirs, ours), typical(helps).wall
        self.goal(f"One from cold, against {_OTTER_RUN}", f"{lead:.1f}×", "2×", lead >= 2, "4×")
        self.goal("`gradeline --help`", f"{seconds:.3f} s", "0.2 s", seconds <= 0.2)

    @cached_property
    def mix(self) -> Class:
        return of_notebooks(self.folder, samples(self.size))

    @cached_property
    def on_two_cores(self) -> list[Run]:
        if len(CORES) < 2:
            raise Invalid("The sections cores and large need two cores.")
        return [self.mix.grade(cores=2) for _ in range(self.rounds)]

    def cores(self) -> None:
        """Two cores against one"""
        costs = {2: [run.cost for run in self.on_two_cores]}
        costs[1] = [self.mix.grade().cost for _ in range(self.rounds)]
        table(
            ["Notebooks", "Cores and jobs", "Runs", "Seconds", "CPU seconds"],
            [[self.size, n, len(costs[n]), *times(costs[n])] for n in (1, 2)],
        )
        gain = typical(costs[1]).wall / typical(costs[2]).wall
        self.goal("Two cores against one", f"{gain:.2f}×", "1.8×", gain >= 1.8)

    def large(self) -> None:
        """Ten times the class, on two cores"""
        usual = each(self.on_two_cores, self.mix)
        large = of_notebooks(self.folder, samples(10 * self.size))
        run = large.grade(cores=2, memory=True)
        shutil.rmtree(large.folder)
        table(
            ["Notebooks", "Runs", "Seconds each", "CPU seconds each", "Peak PSS"],
            [
                [self.size, len(usual), *times(usual), ""],
                [f"{len(large):,}", 1, *times(each([run], large)), f"{run.peak_mb:.0f} MB"],
            ],
        )
        growth = run.cost.wall / typical(usual).wall / self.size
        work = f"{len(large):,} notebooks"
        self.goal(f"{work}, time against {self.size}", f"{growth:.1f}×", "11×", growth <= 11)
        self.goal(f"{work}, peak PSS", f"{run.peak_mb:.0f} MB", "1,000 MB", 0 < run.peak_mb < 1000)

    def classes(self) -> None:
        """Other classes, on one core"""
        size = max(self.size // 10, 3)
        groups = {
            "linear-regression, the mix": of_notebooks(self.folder, samples(size)),
            "every exercise wrong": of_notebooks(self.folder, samples(size, failing=True)),
            "untidy, 7 MB each": of_notebooks(self.folder, samples(size, untidy=True)),
        }
        for assignment in map(load_assignment, assignment_folders(kit())):
            groups[f"{assignment.spec.name}, scripts"] = of_examples(self.folder, assignment, size)
        rows = []
        for name, group in groups.items():
            runs = [group.grade(memory=True) for _ in range(self.rounds)]
            peak = f"{max(run.peak_mb for run in runs):.0f} MB"
            rows.append([name, group.cases, *times(each(runs, group)), peak])
        table(
            [f"Class of {size}", "Cases", "Seconds each", "CPU seconds each", "Peak PSS"],
            rows,
            f"{self.rounds} runs each. In a class this small, the start is a large share.",
        )

    def tools(self) -> None:
        """The author's and the student's commands"""
        name, stem = notebooks.assignment().spec.name, notebooks.assignment().spec.stem
        folders = [self.scratch() for _ in range(_SHORT_ROUNDS)]
        handouts = [
            measure(["gradeline", "handout", name, "--out", f], cwd=f.parent) for f in folders
        ]
        solved = notebooks.save(next(samples(1)).notebook)
        terminal, cells = [], []
        for folder in folders:
            notebook = folder / f"{stem}.ipynb"
            notebook.write_bytes(solved)
            terminal.append(measure([sys.executable, "-m", "pytest"], cwd=folder))
            measure(["jupyter", "execute", "--inplace", notebook], cwd=folder)
            cells.append(_check_cells(notebook))
        verify = measure(["gradeline", "verify", name], cwd=self.folder, cores=len(CORES))
        rows = [
            [f"`gradeline verify {name}`", len(CORES), 1, *times([verify.cost])],
            [f"`gradeline handout {name}`", 1, len(folders), *times([r.cost for r in handouts])],
            ["A student's `pytest`", 1, len(folders), *times([r.cost for r in terminal])],
        ]
        for label in cells[0]:
            seconds = [value for found in cells for value in found[label]]
            rows.append([f"In Jupyter, {label}", 1, len(seconds), spread(seconds), ""])
        table(["Command", "Cores", "Runs", "Seconds", "CPU seconds"], rows)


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


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    kernels = {str(pool.get("architecture")) for pool in threadpoolctl.threadpool_info()} - {"None"}
    return (
        f"{model[1] if model else platform.machine()}, {len(CORES)} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GB, "
        f"Linux {platform.release().split('-')[0]}, "
        f"OpenBLAS kernel {'/'.join(sorted(kernels)) or 'unknown'}. "
        f"Python {platform.python_version()}, "
        f"{', '.join(f'{name} {metadata.version(name)}' for name in _VERSIONS)}. "
        "Figures are means, with the range in brackets. CPU time and memory count every process."
    )


def main() -> int:
    sections = ["compare", "cold", "cores", "large", "classes", "tools"]
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name:9}{getattr(Bench, name).__doc__}" for name in sections),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("sections", nargs="*", metavar="SECTION", default=sections)
    parser.add_argument("--size", type=int, default=300, help="of the class (default: 300)")
    parser.add_argument("--rounds", type=int, default=2, help="of grading a class (default: 2)")
    parser.add_argument(
        "--sample", type=int, default=3, help="of each half, for the peers (default: 3)"
    )
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections):
        parser.error(f"no section {unknown.pop()}. Choose from: {', '.join(sections)}.")
    if options.rounds < 1 or options.sample % 3 or not 6 <= 2 * options.sample <= options.size:
        parser.error("give a round or more, and a sample of 3, 6, 9... up to half of the class.")
    print(describe_machine(), end="\n\n", flush=True)
    with TemporaryDirectory(prefix="gradeline-bench-") as folder:
        bench = Bench(Path(folder), options)
        of_notebooks(bench.folder, samples(1)).grade()  # fills the cache of bytecode
        for name in options.sections:
            section, start = getattr(bench, name), time.monotonic()
            print(f"### {section.__doc__}", end="\n\n", flush=True)
            section()
            print(f"[{name} took {time.monotonic() - start:.0f} s]", file=sys.stderr)
    if bench.goals:
        print("### Goals", end="\n\n")
        table(["Work", "Measured", "Limit", "Aim", "Verdict"], bench.goals)
    return any(goal[-1] == "MISSED" for goal in bench.goals)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Invalid as problem:
        sys.exit(f"Not measured: {problem}")
