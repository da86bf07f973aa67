"""What a container adds to a run and to each student. Needs what `make container-test` needs.

Both sides have the same Python and libraries. Runs with and without a container take turns, on a
class of 2 and on a large one, and a line through the two gives the costs of a run and of a student.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
from classes import Class, of_notebooks
from measure import Cost, Invalid, spread
from sample_class import samples

from gradeline.server.syscalls import prctl

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("tests", "tests/containers")]
from podman import Podman

_SMALL = 2
_MOST_SECONDS_A_RUN, _MOST_SHARE_A_STUDENT = 3, 0.15
_PR_SET_CHILD_SUBREAPER = 36


def cpu_of_children() -> float:
    return sum(psutil.Process().cpu_times()[2:4])


def grade(students: Class, environment: dict[str, str], *options: str) -> tuple[Cost, bytes]:
    out = students.folder.with_name("out")
    shutil.rmtree(out, ignore_errors=True)
    command = [sys.executable, "-m", "gradeline", "grade", students.assignment.folder]
    command += [students.folder, "--out", out, "--jobs=1", *options]
    cpu, start = cpu_of_children(), time.perf_counter()
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    wall = time.perf_counter() - start
    for orphan in psutil.Process().children():  # among them Podman's monitor of the container
        orphan.wait()
    return Cost(wall, cpu_of_children() - cpu), (out / "grades.csv").read_bytes()


def main(size: int, repeats: int) -> None:
    podman = Podman()
    environment = podman.environment(podman.base_with_our_python())
    environment["PYTHONDONTWRITEBYTECODE"] = ""
    prctl(_PR_SET_CHILD_SUBREAPER, 1)
    sides = {"here": (), "container": ("--container",)}
    costs: dict[tuple[str, int], list[Cost]] = {}
    with tempfile.TemporaryDirectory() as folder:
        classes = [of_notebooks(Path(folder), samples(n)) for n in (_SMALL, size)]
        for options in sides.values():  # builds the image, and fills the caches
            grade(classes[0], environment, *options)
        for students in classes * repeats:
            runs = {side: grade(students, environment, *options) for side, options in sides.items()}
            if len({grades for _, grades in runs.values()}) > 1:
                raise Invalid("The container gave other grades.")
            for side, (cost, _) in runs.items():
                costs.setdefault((side, len(students)), []).append(cost)
    print(f"Classes of {_SMALL} and {size}, {repeats} times. Load: {os.getloadavg()[0]:.1f}.")
    is_met = True
    for kind in ("wall", "cpu"):
        student, run = {}, {}
        for side in sides:
            small, large = ([getattr(c, kind) for c in costs[side, n]] for n in (_SMALL, size))
            print(f"{kind} s, {side}: {spread(small)} and {spread(large)}")
            student[side] = (statistics.fmean(large) - statistics.fmean(small)) / (size - _SMALL)
            run[side] = statistics.fmean(small) - _SMALL * student[side]
        seconds, share = run["container"] - run["here"], student["container"] / student["here"] - 1
        print(
            f"{kind}: a run {run['here']:.2f} s, {seconds:+.2f} s; "
            f"a student {student['here'] * 1000:.0f} ms, {share:+.1%}"
        )
        is_met &= seconds < _MOST_SECONDS_A_RUN and share < _MOST_SHARE_A_STUDENT
    if not is_met:
        sys.exit(
            f"The goal is under {_MOST_SECONDS_A_RUN} s a run, "
            f"and under {_MOST_SHARE_A_STUDENT:.0%} a student."
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=120)
    parser.add_argument("--repeats", type=int, default=3)
    main(**vars(parser.parse_args()))
