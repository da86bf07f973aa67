"""Today's code beside that of an earlier commit, which is taken from the history of this clone."""

import re
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

from classes import GRADELINE, Class, of_examples, of_notebooks
from measure import Cost, Invalid, measure
from sample_class import Sample, samples
from sample_notebooks import code_cell
from session import Session, lead, require_two_cores, table, times

from gradeline.course.assignment import assignment_folders, kit, load_assignment

COMMIT = "2af33be"


@cache
def _unpacked(session: Session) -> tuple[Path, list[str]]:
    """The commit's course, and its `gradeline` command, which uses today's libraries."""
    folder = session.scratch()
    archive = folder / "commit.tar"
    measure(["git", "archive", "--output", archive, COMMIT], cwd=kit())
    measure(["tar", "xf", archive], cwd=folder)
    measure([sys.executable, "-m", "compileall", "-q", "autograder/gradeline"], cwd=folder)
    return folder, ["env", f"PYTHONPATH={folder / 'autograder'}", *GRADELINE]


def _as_handed_out_then(sample: Sample) -> Sample:
    """That commit's notebooks ask for the written answer as a string."""
    *code, written = sample.notebook["cells"]
    answer = written["source"].partition("\n\n")[2]
    cells = [*code, code_cell(f'explanation = """\n{answer}\n"""')]
    return replace(sample, notebook=sample.notebook | {"cells": cells})


def verify(session: Session) -> None:
    """`gradeline verify linear-regression` on two cores, beside an earlier commit"""
    require_two_cores()
    sides = {COMMIT: _unpacked(session), "Today": (kit(), GRADELINE)}
    costs: dict[str, list[Cost]] = {side: [] for side in sides}
    counts = {}
    for side, (course, command) in [*sides.items()] * session.rounds:
        run = measure([*command, "verify", "linear-regression"], cwd=course, cores=2)
        proved = re.search(r"(\d+) seeds.* (\d+) mistakes and (\d+) variants", run.output)
        if not proved:
            raise Invalid(f"{side} did not say what it proved:\n{run.output}")
        costs[side].append(run.cost)
        counts[side] = proved.groups()
    rows = [[side, *counts[side], *times(costs[side])] for side in sides]
    table(["Code and suites", "Seeds", "Mistakes", "Variants", "Seconds", "CPU seconds"], rows)
    work = f"`verify linear-regression`, two cores, against {COMMIT}"
    session.lead_goal(work, lead(*costs.values()), 3, 5)


def same(session: Session) -> None:
    """The same classes, graded by an earlier commit and by today's code, on its assignments"""
    course, earlier = _unpacked(session)
    size = max(session.size // 25, 3)
    groups: dict[str, Class] = {}
    for assignment in map(load_assignment, assignment_folders(course)):
        name = assignment.spec.name
        groups[f"{name}, scripts"] = of_examples(session.folder, assignment, size)
        if name == "linear-regression":
            everyone = map(_as_handed_out_then, samples(5 * size, "answers"))
            groups[f"{name}, notebooks"] = of_notebooks(session.folder, everyone, assignment)
    rows, differences, before, after = [], [], [], []
    for name, group in groups.items():
        before.append(group.grade(command=earlier).cost)
        grades = group.grades
        after.append(group.grade().cost)
        moved = [
            f"{name}, {student}, {column}: {value} at {COMMIT}, {now[column]} today."
            for student, now in group.grades.items()
            for column, value in grades[student].items()
            if value != now[column]
        ]
        differences += moved
        speed = f"{lead(before[-1:], after[-1:]):.2f}×"
        seconds = [f"{cost.cpu:.2f}" for cost in (before[-1], after[-1])]
        rows.append([name, len(group), "DIFFER" if moved else "equal", *seconds, speed])
    header = ["Class", "Students", "Grades", f"CPU seconds at {COMMIT}", "Today", "As fast"]
    table(header, rows, "\n".join(differences))
    gain = lead(before, after)
    session.goal(f"Grades that differ from {COMMIT}'s", str(len(differences)), "0", not differences)
    session.goal(f"The same classes, against {COMMIT}", f"{gain:.2f}×", "1×", gain >= 1)
