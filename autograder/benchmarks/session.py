"""What the sections of one run share: the options, the other graders, and the goals so far."""

import argparse
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import mkdtemp

import peers
from classes import Class, of_notebooks
from measure import CORES, Cost, Invalid, Run, spread, typical
from sample_class import Form, Wrong, samples

SHORT_ROUNDS = 5  # of commands that take seconds at most


class Session:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self.folder = folder
        self.size, self.rounds, self.sample = options.size, options.rounds, options.sample
        self.otter_folders: list[Path] = options.otter
        self.goals: list[list[str]] = []

    def goal(self, work: str, figure: str, floor: str, met: bool | None, aim: str = "") -> None:
        """`met` is None for a figure that has no floor, or was not measured."""
        verdict = "" if met is None else "met" if met else "MISSED"
        self.goals.append([work, figure, floor, aim, verdict])

    def lead_goal(self, work: str, lead: float, floor: float, aim: float) -> None:
        self.goal(work, f"{lead:.1f}×", f"{floor}×", lead >= floor, f"{aim}×")

    def memory_goal(self, work: str, peak_mb: float) -> None:
        self.goal(f"{work}, peak memory", f"{peak_mb:.0f} MB", "500 MB", 0 < peak_mb < 500)

    def scratch(self) -> Path:
        return Path(mkdtemp(dir=self.folder))

    def notebooks(self, size: int, form: Form = "answers", wrong: Wrong = "some") -> Class:
        return of_notebooks(self.folder, samples(size, form, wrong=wrong))

    @cached_property
    def otter(self) -> peers.Otter:
        otter = peers.Otter(self.scratch())
        otter.run(list(samples(1, "answers")))  # fills the cache of bytecode
        return otter


def require_two_cores() -> None:
    if len(CORES) < 2:
        raise Invalid("This section needs two cores.")


def table(header: Sequence[str], rows: Sequence[Sequence[object]], note: str = "") -> None:
    lines = [header, ["---"] * len(header), *rows]
    print("\n".join(f"| {' | '.join(map(str, line))} |" for line in lines), end="\n\n", flush=True)
    if note:
        print(note, end="\n\n", flush=True)


def times(costs: Sequence[Cost]) -> list[str]:
    return [spread([cost.wall for cost in costs]), spread([cost.cpu for cost in costs])]


def lead(theirs: Sequence[Cost], ours: Sequence[Cost]) -> float:
    """By the clock or by CPU time, whichever flatters Gradeline less."""
    other, own = typical(theirs), typical(ours)
    return min(other.wall / own.wall, other.cpu / own.cpu)


def lead_text(theirs: Sequence[Cost], ours: Sequence[Cost]) -> str:
    """With its range over every pair of their run and ours."""
    pairs = [lead([other], [own]) for other in theirs for own in ours]
    return f"{lead(theirs, ours):.1f}× ({min(pairs):.1f}–{max(pairs):.1f})"


def each(runs: Sequence[Run], group: Class) -> list[Cost]:
    return [run.cost / len(group) for run in runs]
