"""Brings a saved notebook up to date with what its kernel has heard since. Runs in the kernel."""

import re
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

Cell = dict[str, Any]  # as in a notebook's file

_ALIKE = 0.6  # the share of their words that a cell and its edited copy have in common
_DEFINED = re.compile(r"(?m)^\s?(?:def|class) +(\w+)|^(\w+) *= *\.\.\.")
_BOUND = re.compile(r"(?m)^\s?(?:def|class) +(\w+)|^(\w+) *=")


@dataclass(frozen=True)
class CellRun:
    """The last that the kernel heard of one cell."""

    id: str | None  # JupyterLab's is the one in the file. VS Code has its own, and some send none.
    text: str | None  # None once the cell is deleted
    count: int | None = None  # the number in its margin
    saved_text: str | None = None  # as it last ran before the notebook was saved
    saves: frozenset[int] = frozenset()  # the modification times of the notebooks, at that moment


def source(cell: Cell) -> str:
    return "".join(cell.get("source", ""))


def with_unsaved(saved: Sequence[Cell], runs: Sequence[CellRun], save: int | None) -> list[Cell]:
    """`runs` are oldest first. What happened before the `save` is in the file already."""
    cells = list(saved)
    recent = [run for run in runs if save is None or save in run.saves]
    places = _places(cells, runs, recent)
    following: Cell | None = None
    done: set[int] = set()
    for run in reversed(recent):
        old = places.get(run)
        if old is None and run.text is not None and not run.id:
            old = _most_alike(run.text, [cell for cell in cells if id(cell) in done])
        if old is not None and id(old) in done:  # an earlier draft
            continue
        # Nothing tells where a new cell is. It goes above the one that ran next.
        beside = following if old is None else old
        place = next((n for n, cell in enumerate(cells) if cell is beside), len(cells))
        if run.text is None:
            del cells[place : place + (old is not None)]
            continue
        following = (old or _new_cell(saved)) | {"execution_count": run.count}
        if old is None or source(old) != run.text or old["cell_type"] != "code":
            following |= {"cell_type": "code", "source": run.text, "outputs": []}
        cells[place : place + (old is not None)] = [following]
        done.add(id(following))
        places |= {other: following for other, cell in places.items() if cell is old}
    return cells


def _new_cell(saved: Sequence[Cell]) -> Cell:
    """Older formats of notebook allow no id."""
    named = {"id": uuid.uuid4().hex} if saved and "id" in saved[0] else {}
    return {"cell_type": "code", "metadata": {}, **named}


def _places(
    cells: list[Cell], runs: Sequence[CellRun], recent: list[CellRun]
) -> dict[CellRun, Cell]:
    """The saved cell that each run is of, where there is one."""
    by_id = {cell["id"]: cell for cell in cells if "id" in cell}
    places = {run: by_id[run.id] for run in runs if run.id in by_id}
    if places:
        return places
    free = [cell for cell in cells if cell["cell_type"] == "code"]

    def claim(run: CellRun, cell: Cell | None) -> None:
        if cell is not None:
            places[run] = cell
            free[:] = [other for other in free if not (run.id and other is cell)]

    for run in reversed(runs):
        claim(run, next((c for c in free if source(c) in (run.text, run.saved_text)), None))
    for run in reversed(recent):
        if run.text is not None and run not in places:
            claim(run, _most_alike(run.text, free))
    return places


def _most_alike(text: str, cells: list[Cell]) -> Cell | None:
    """One that defines the same function or has a blank for the same variable, or reads alike."""
    words, bound = set(text.split()), set(map("".join, _BOUND.findall(text)))

    def likeness(cell: Cell) -> float:
        theirs = set(source(cell).split())
        is_redefined = bool(bound & set(map("".join, _DEFINED.findall(source(cell)))))
        return is_redefined + len(words & theirs) / (len(words | theirs) or 1)

    best = max(cells, key=likeness, default=None)
    return best if best is not None and likeness(best) >= _ALIKE else None
