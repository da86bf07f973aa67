"""Gradeline beside otter-grader and nbgrader, each on one core."""

from collections.abc import Callable, Sequence

import otter_assignments
import peers
from classes import of_notebooks
from measure import Cost, Invalid, measure, typical
from peer_cases import CASES
from sample_class import Form, Sample, samples
from session import SHORT_ROUNDS, Session, each, lead, lead_text, table, times

_OTTER_RUN = "`otter run`"

Peer = Callable[[Sequence[Sample]], list[Cost]]


def _compare(session: Session, form: Form, size: int, others: dict[str, Peer]) -> float:
    """Prints a table, and returns the lead over `otter run`."""
    group = session.notebooks(size, form)
    chosen = list(samples(session.sample, form))
    runs, theirs = [], {_OTTER_RUN: list[Cost]()}
    for number in range(session.rounds):  # in turns, so that a drift in speed meets both
        theirs[_OTTER_RUN] += session.otter.run(chosen[number :: session.rounds])
        runs.append(group.grade())
    few = chosen[: max(len(chosen) // 6, 1) * 3]
    theirs |= {name: grade(few) for name, grade in others.items()}
    if any(len(theirs[name]) != len(few) for name in others):
        raise Invalid("A peer did not announce each notebook that it finished.")
    if group.cases != CASES:
        raise Invalid(f"The peers run the cases {CASES}, but the suites have {group.cases}.")
    ours = each(runs, group)
    rows = [["`gradeline grade`", f"{size} × {session.rounds}", *times(ours), ""]]
    rows += [[name, str(len(c)), *times(c), lead_text(c, ours)] for name, c in theirs.items()]
    table(["Grader", "Notebooks", "Seconds each", "CPU seconds each", "Our lead"], rows)
    return lead(theirs[_OTTER_RUN], ours)


def equal(session: Session) -> None:
    """Equal work: a class of notebooks that hold only the answers"""
    others: dict[str, Peer] = {
        f"{_OTTER_RUN}, slowed by a library of Jupyter's": lambda some: session.otter.run(some, ()),
        "otter's `grade_submission`, in one process": session.otter.api,
        "`nbgrader autograde`, one batch": lambda some: peers.nbgrader(session.scratch(), some),
    }
    found = _compare(session, "answers", session.size, others)
    print(
        f"Each grader runs {sum(map(sum, CASES.values()))} cases. Gradeline's time includes its "
        "start and all its reports, and its range is over whole runs. A peer's range is over "
        "notebooks. The two batch modes are timed without their start and their first notebook. "
        "A lead is the smaller of the ratios by the clock and by CPU time.\n"
    )
    session.lead_goal(f"A class, answers only, against {_OTTER_RUN}", found, 50, 70)


def lesson(session: Session) -> None:
    """With the lesson's plots and training, which otter runs and Gradeline skips"""
    session.otter.run(list(samples(1, "lesson")))  # fills the cache of fonts
    found = _compare(session, "lesson", session.size, {})
    session.goal(f"A class, with the lesson, against {_OTTER_RUN}", f"{found:.1f}×", "", None)


def cold(session: Session) -> None:
    """One notebook of answers, from cold"""
    first = list(samples(1, "answers"))
    one = of_notebooks(session.folder, first)
    ours, theirs = [], []
    for _ in range(min(SHORT_ROUNDS, session.sample)):
        ours.append(one.grade().cost)
        theirs += session.otter.run(first)
    helps = [measure(["gradeline", "--help"], cwd=session.folder).cost for _ in range(SHORT_ROUNDS)]
    table(
        ["Command", "Runs", "Seconds", "CPU seconds", "Our lead"],
        [
            ["`gradeline grade`", len(ours), *times(ours), ""],
            [_OTTER_RUN, len(theirs), *times(theirs), lead_text(theirs, ours)],
            ["`gradeline --help`", len(helps), *times(helps), ""],
        ],
    )
    session.lead_goal(f"One notebook from cold, against {_OTTER_RUN}", lead(theirs, ours), 3, 4)
    seconds = typical(helps).wall
    session.goal("`gradeline --help`", f"{seconds:.3f} s", "0.2 s", seconds <= 0.2)


def otter(session: Session) -> None:
    """Otter's own assignments"""
    work = f"Otter's own assignments at the median, against {_OTTER_RUN}"
    if session.otter_folders:
        median = otter_assignments.section(session.otter_folders, session.scratch())
        session.lead_goal(work, median, 12, 20)
    else:
        print("SKIPPED. They are not in this repository. Give their folders with --otter.\n")
        session.goal(work, "SKIPPED: needs --otter", "12×", None, "20×")
