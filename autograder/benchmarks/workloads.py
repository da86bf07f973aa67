"""Gradeline alone, on classes that are harder, larger or of other assignments."""

import shutil

from classes import of_examples
from measure import Cost, Invalid, typical
from session import Session, each, lead, require_two_cores, table, times

from gradeline.course.assignment import assignment_folders, kit, load_assignment


def wrong(session: Session) -> None:
    """A submission with every exercise wrong, beside a right one"""
    size = max(session.size // 5, 3)
    one = session.notebooks(1, wrong="none")
    groups = {
        "Right": session.notebooks(size, wrong="none"),
        "Every exercise wrong": session.notebooks(size, wrong="all"),
    }
    costs: dict[str, list[Cost]] = {name: [] for name in groups}
    for _ in range(session.rounds):
        start = one.grade().cost
        for name, group in groups.items():
            costs[name].append((group.grade().cost - start) / (size - 1))
    table(
        ["Answers", "Notebooks", "Seconds each", "CPU seconds each"],
        [[name, f"{size} × {session.rounds}", *times(found)] for name, found in costs.items()],
        "On one core, less the time to grade one right notebook, so that the start is left out.",
    )
    if any(min(cost.wall, cost.cpu) <= 0 for found in costs.values() for cost in found):
        raise Invalid("The start's time varies by more than this class takes. Raise --size.")
    slower = 1 / lead(*costs.values())
    work = "Every exercise wrong, against a right submission"
    session.goal(work, f"{slower:.2f} times", "1.5 times", slower <= 1.5)


def large(session: Session) -> None:
    """Two cores against one, and ten times the class"""
    require_two_cores()
    usual, tenfold = session.notebooks(session.size), session.notebooks(10 * session.size)
    on_one = each([usual.grade()], usual)
    on_two = each([usual.grade(cores=2) for _ in range(session.rounds)], usual)
    run = tenfold.grade(cores=2, memory=True)
    table(
        ["Notebooks", "Cores", "Seconds each", "CPU seconds each", "Peak memory"],
        [
            [len(usual), 1, *times(on_one), ""],
            [len(usual), 2, *times(on_two), ""],
            [f"{len(tenfold):,}", 2, *times(each([run], tenfold)), f"{run.peak_mb:.0f} MB"],
        ],
    )
    gain = typical(on_one).wall / typical(on_two).wall
    session.goal("Two cores against one", f"{gain:.2f}×", "1.8×", gain >= 1.8)
    growth = run.cost.wall / typical(on_two).wall / len(usual)
    work = f"{len(tenfold):,} notebooks"
    session.goal(f"{work}, time against {len(usual)}", f"{growth:.1f}×", "11×", growth <= 11)
    session.memory_goal(work, run.peak_mb)


def classes(session: Session) -> None:
    """Untidy notebooks, and the other assignments"""
    size = max(session.size // 10, 3)
    groups = {
        "linear-regression, with the student's own plots": session.notebooks(size, "edited"),
        "linear-regression, untidy notebooks of 7 MB": session.notebooks(size, "untidy"),
    }
    for assignment in map(load_assignment, assignment_folders(kit())):
        groups[f"{assignment.spec.name}, scripts"] = of_examples(session.folder, assignment, size)
    rows, peaks = [], []
    for name, group in groups.items():
        run = group.grade(memory=True)
        shutil.rmtree(group.folder)
        peaks.append(run.peak_mb)
        cases = sum(map(sum, group.cases.values()))
        rows.append([name, cases, *times(each([run], group)), f"{run.peak_mb:.0f} MB"])
    table(
        [f"Class of {size}", "Cases", "Seconds each", "CPU seconds each", "Peak memory"],
        rows,
        "One run each, on one core. In a class this small, the start is a large share.",
    )
    session.memory_goal(f"Any of these classes of {size}", max(peaks))
