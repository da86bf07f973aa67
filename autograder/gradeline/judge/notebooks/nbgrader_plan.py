"""Reads a submission as nbgrader does: by `grade_id`, with the instructor's tests put back."""

from collections.abc import Collection
from pathlib import PurePosixPath

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
from gradeline.core.peer_tests import NbgraderTests, PeerQuestion, SourceCell, SourceNotebook
from gradeline.judge.notebooks.handed_in import (
    Document,
    NotebookCell,
    answer_elsewhere,
    code_of,
    files_beside,
    part_of,
    read_documents,
    staff_answer,
)
from gradeline.judge.notebooks.script import Plan, Script, StaffAnswer
from gradeline.protocol.notebook_requests import OpenNotebook, RunCell

_ENVIRONMENT = {"NBGRADER_EXECUTION": "autograde"}
_NOT_FOUND = "The cell for this answer is gone."
_TASK = "This task has no cell of its own."

Placed = list[tuple[NotebookCell | None, SourceCell | None]]


def nbgrader_plan(tests: NbgraderTests, name: str, files: Files, supplied: Collection[str]) -> Plan:
    documents, problems = read_documents(files, scripts_too=False)
    plan = Plan(notes=problems)
    for source, document in _pair(tests.notebooks, documents, name, plan):
        placed = _place(source, document)
        beside = files_beside(files, document.name)
        own = {path: data for path, data in beside.items() if path not in supplied}
        opening, steps = OpenNotebook(own, _ENVIRONMENT), _steps(source, placed)
        plan.scripts.append(Script(document.name, opening, steps, source.questions))
        _find_answers(document, placed, plan)
    if not plan.scripts:
        wanted = ", ".join(source.name for source in tests.notebooks)
        raise Unreadable(" ".join([*problems[:3], f"It has no notebook that is like {wanted}."]))
    return plan


def _pair(
    sources: tuple[SourceNotebook, ...], documents: list[Document], assignment: str, plan: Plan
) -> list[tuple[SourceNotebook, Document]]:
    """By their cells, so that a renamed notebook is found. The best fits are settled first."""
    # nbgrader's `submitted` has each assignment of a student in a folder of its name.
    inside = [d for d in documents if assignment in PurePosixPath(d.name).parts[:-1]]
    fits = []
    for source in sources:
        for document in inside or documents:
            known = _identify(source, document)
            is_named = PurePosixPath(document.name).name.casefold() == source.name.casefold()
            begun = sum(one.released.split() != cell.text.split() for cell, one in known.items())
            is_only = len(sources) == len(documents) == 1 and not _has_ids(document)
            if 2 * len(known) >= len(source.cells) or is_only or (is_named and known):
                fits.append(((bool(begun), is_named, len(known), begun), source, document))
    chosen: dict[str, Document] = {}
    for _, source, document in sorted(fits, key=lambda fit: fit[0], reverse=True):
        if source.name not in chosen and not any(document is one for one in chosen.values()):
            chosen[source.name] = document
    for _, source, document in fits:
        best = chosen.get(source.name)
        if best and best.code != document.code and document not in chosen.values():
            plan.notes.append(f"Graded {best.name} rather than {document.name}.")
    plan.notes += (f"{one.name} was not handed in." for one in sources if one.name not in chosen)
    return [(source, chosen[source.name]) for source in sources if source.name in chosen]


def _grade_id(cell: NotebookCell) -> object:
    return part_of(cell.saved, "metadata", "nbgrader", "grade_id")


def _has_ids(document: Document) -> bool:
    return any(map(_grade_id, document.cells))


def _identify(source: SourceNotebook, document: Document) -> dict[NotebookCell, SourceCell]:
    """Of copies, the last counts. A cell that has lost its metadata is known by its text."""
    found = {name: cell for cell in document.cells if isinstance(name := _grade_id(cell), str)}
    unlabelled: dict[str, list[NotebookCell]] = {}
    for cell in reversed(document.cells):
        if not _grade_id(cell) and cell.text.strip():
            unlabelled.setdefault(cell.text.strip(), []).append(cell)
    known = {}
    for one in source.cells:
        same_text = unlabelled.get(one.released.strip()) if one.role in ("test", "locked") else None
        if own := found.get(one.grade_id) or (same_text and same_text.pop()):
            known[own] = one
    return known


def _place(source: SourceNotebook, document: Document) -> Placed:
    """A cell that is gone comes back just before the next one that is there."""
    known = _identify(source, document)
    present = {one.grade_id for one in known.values()}
    gone_before: dict[str, list[SourceCell]] = {}
    gone: list[SourceCell] = []
    for one in source.cells:
        if one.grade_id in present:
            gone_before[one.grade_id], gone = gone, []
        else:
            gone.append(one)
    placed: Placed = []
    for cell in document.cells:
        if own := known.get(cell):
            placed += ((None, one) for one in gone_before[own.grade_id])
        placed.append((cell, own))
    return [*placed, *((None, one) for one in gone)]


def _steps(source: SourceNotebook, placed: Placed) -> tuple[RunCell | PeerQuestion, ...]:
    questions = {question.called: question for question in source.questions}
    steps: list[RunCell | PeerQuestion] = []
    for cell, own in placed:
        if own and own.role == "test":
            steps.append(questions[own.grade_id])
        elif cell and (own or cell).is_code:
            text = own.released if own and own.role in ("locked", "task") else cell.text
            steps += [RunCell(cell.number, text)] if text.strip() else []
    return tuple(steps)


def _find_answers(document: Document, placed: Placed, plan: Plan) -> None:
    since: list[NotebookCell] = []
    code = ""
    for position, (cell, own) in enumerate(placed):
        if cell and (not own or own.role in ("solution", "manual")):
            since.append(cell)
        if own and own.role == "test":
            code, since = code_of(since) or code, []
            plan.code[own.exercise] = code
        elif own and own.exercise:
            plan.answers[own.exercise] = _answer(
                document, cell, own, _added_below(placed, position)
            )


def _added_below(placed: Placed, position: int) -> list[NotebookCell]:
    below = []
    for cell, own in placed[position + 1 : position + 20]:
        if own or not cell:
            break
        below.append(cell)
    return below


def _answer(
    document: Document, cell: NotebookCell | None, own: SourceCell, below: list[NotebookCell]
) -> StaffAnswer:
    if own.role == "task":
        answer = staff_answer(below)
        return answer if answer.text else answer_elsewhere(_TASK, document)
    if not cell:
        return answer_elsewhere(_NOT_FOUND, document)
    return StaffAnswer("") if cell.text.split() == own.released.split() else staff_answer([cell])
