"""Measures Gradeline, and prints tables in Markdown.

Without a section's name, it runs those that are marked *. `all` runs every one.
The exit status is 1 if a figure misses its floor.
"""

import argparse
import os
import platform
import re
import sys
import time
from importlib import metadata
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import threadpoolctl
from against_history import same, verify
from against_peers import cold, equal, lesson, otter
from cluster import cluster
from gradebook import gradebook
from handouts import handout
from marking import marking
from measure import CORES, Invalid, measure
from session import Session, table
from workloads import classes, large, wrong

from gradeline.course.assignment import kit

_HEADLINE = [equal, lesson, cold, wrong, verify, otter]
_OTHERS = [same, classes, large, cluster, gradebook, marking, handout]
_SECTIONS = {section.__name__: section for section in (*_HEADLINE, *_OTHERS)}
_VERSIONS = ("gradeline", "otter-grader", "nbgrader", "numpy", "pandas", "scikit-learn")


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
        f"Load average {os.getloadavg()[0]:.1f}. "
        "Figures are means, with the range in brackets. CPU time and memory count every process."
    )


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(
            f"{'*' if section in _HEADLINE else ' '} {name:10}{section.__doc__}"
            for name, section in _SECTIONS.items()
        ),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", default=[s.__name__ for s in _HEADLINE])
    add("--size", type=int, default=300, help="of the usual class (default: 300)")
    add("--rounds", type=int, default=2, help="of each side, in turns (default: 2)")
    add("--sample", type=int, default=6, help="how many notebooks a peer grades (default: 6)")
    add(
        "--otter",
        nargs="+",
        default=[],
        type=lambda text: Path(text).resolve(),
        metavar="FOLDER",
        help="otter's own assignments, as otter_assignments.py describes them",
    )
    options = parser.parse_args()
    if "all" in options.sections:
        options.sections = list(_SECTIONS)
    if unknown := set(options.sections) - set(_SECTIONS):
        parser.error(f"no section {unknown.pop()}. Choose from: all, {', '.join(_SECTIONS)}.")
    if options.rounds < 1 or options.sample % 3 or not 3 <= options.sample <= options.size:
        parser.error(
            "give a round or more, and a sample of 3, 6, 9... up to the size of the class."
        )
    return options


def main() -> bool:
    options = read_options()
    print(describe_machine(), end="\n\n", flush=True)
    with TemporaryDirectory(prefix="gradeline-bench-") as folder:
        session = Session(Path(folder), options)
        measure([sys.executable, "-m", "compileall", "-q", "autograder/gradeline"], cwd=kit())
        session.notebooks(1).grade()  # fills the other caches
        for name in options.sections:
            section, start = _SECTIONS[name], time.monotonic()
            print(f"### {section.__doc__}", end="\n\n", flush=True)
            try:
                section(session)
            except Invalid as problem:  # the other sections are still worth their time
                print(f"Not measured: {problem}", end="\n\n", flush=True)
                session.goal(f"The section `{name}`", "not measured", "", False)
            print(f"[{name} took {time.monotonic() - start:.0f} s]", file=sys.stderr)
    if session.goals:
        print("### Goals", end="\n\n")
        table(["Work", "Measured", "Floor or limit", "Aim", "Verdict"], session.goals)
    return any(goal[-1] == "MISSED" for goal in session.goals)


if __name__ == "__main__":
    sys.exit(main())
