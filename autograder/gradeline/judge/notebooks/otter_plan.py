"""Reads a submission as otter does: the notebook says where each check runs."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace

from gradeline.core.archive import Files
from gradeline.core.errors import Unreadable
from gradeline.core.peer_tests import ManualQuestion, OtterTests
from gradeline.core.wording import ONLY_THE_QUESTION
from gradeline.judge.notebooks.handed_in import (
    Document,
    NotebookCell,
    answer_elsewhere,
    code_of,
    files_beside,
    items_of,
    part_of,
    read_documents,
    staff_answer,
)
from gradeline.judge.notebooks.script import Plan, Script, StaffAnswer
from gradeline.protocol.notebook_requests import OpenNotebook, RunCell

_CHECK = re.compile(r"""\.check\(\s{0,9}["']([^"'\n]{1,200})["']""")
_OPENING = re.compile(r"(# Initialize Otter\n)?import otter\ngrader = .*\n?")
_BOUND = re.compile(r"<!--\s{0,9}(BEGIN|END) QUESTION\s{0,9}-->")
_PLACEHOLDER = "_Type your answer here, replacing this text._"
_UNLISTED = (
    "The notebook has manual questions that carry no points here. To mark them, list them in the "
    "assignment's settings file."
)
_NOT_FOUND = "The marks around this question are gone."


def otter_plan(tests: OtterTests, files: Files, supplied: Collection[str]) -> Plan:
    documents, problems = read_documents(files, scripts_too=True)
    plan = Plan(notes=problems)
    notebook = _choose(tests, documents, plan)
    # As in otter, the instructor's file wins beside the notebook, and the student's in a folder.
    beside = files_beside(files, notebook.name)
    own = {name: data for name, data in beside.items() if "/" in name or name not in supplied}
    opening = OpenNotebook(own, {}, tests.seed, tests.seed_variable)
    steps = tuple(_steps(notebook))
    plan.scripts.append(
        Script(notebook.name, opening, steps, tests.questions, cells_may_check=True)
    )
    code = _code_by_check(notebook)
    plan.code = {q.id: code.get(q.called) or code_of(notebook.cells) for q in tests.questions}
    blocks = _manual_blocks(notebook)
    plan.answers = {
        one.id: _answer(one, tests.manual, blocks) or answer_elsewhere(_NOT_FOUND, notebook)
        for one in tests.manual
    }
    if len(blocks) > len(tests.manual):
        plan.staff_notes.append(_UNLISTED)
    return plan


def _choose(tests: OtterTests, documents: list[Document], plan: Plan) -> Document:
    """Otter refuses several. A notebook that names no assignment may have lost its metadata."""
    wanted = tests.assignment_name
    named = {d.name: part_of(d.metadata, "otter", "assignment_name") for d in documents}
    fitting = [d for d in documents if not wanted or named[d.name] in (wanted, None)]
    if not fitting:
        other = str(named[documents[0].name])[:100]
        raise Unreadable(
            f"{documents[0].name} is for the assignment {other}, and this is {wanted}."
        )
    called = {question.called for question in tests.questions}

    checks = {d.name: len(called.intersection(_CHECK.findall(d.code))) for d in fitting}
    most = max(checks.values())

    def rank(document: Document) -> tuple[int, ...]:
        is_this_assignment = 2 * checks[document.name] >= most
        blanks = document.code.count("...")
        return is_this_assignment, -blanks, len(document.code), -document.name.count("/")

    best = max(fitting, key=rank)
    if rivals := [d.name for d in fitting if d.code != best.code]:
        plan.notes.append(
            f"Graded {best.name} rather than {', '.join(rivals[:5])}, as it has the most work."
        )
    return best


def _steps(notebook: Document) -> Iterator[RunCell]:
    for cell in notebook.cells:
        tags = items_of(cell.saved, "metadata", "tags")
        if "otter_ignore" in tags or part_of(cell.saved, "metadata", "otter", "ignore"):
            continue
        if cell.is_code and cell.text.strip() and "skip-execution" not in tags:
            yield RunCell(cell.number, cell.text)
        if names := _listed_checks(cell):
            lines = (f"__import__('otter').Notebook().check({name!r})" for name in names)
            yield RunCell(cell.number, "\n".join(lines))


def _listed_checks(cell: NotebookCell) -> list[str]:
    return [str(name) for name in items_of(cell.saved, "metadata", "otter", "tests")]


def _code_by_check(notebook: Document) -> dict[str, str]:
    """The code between a check and the one before it."""
    found: dict[str, str] = {}
    since: list[NotebookCell] = []
    code = ""
    for cell in notebook.cells:
        names = [*(_CHECK.findall(cell.text) if cell.is_code else ()), *_listed_checks(cell)]
        lines = (line for line in cell.text.split("\n") if not _CHECK.search(line))
        since += [] if _OPENING.fullmatch(cell.text) else [replace(cell, text="\n".join(lines))]
        if names:
            code, since = code_of(since) or code, []
            found |= dict.fromkeys(names, code)
    return found


def _manual_blocks(notebook: Document) -> list[list[NotebookCell]]:
    """Otter puts a question's end at the top of the next Markdown cell."""
    blocks: list[list[NotebookCell]] = []
    is_open = False
    for cell in notebook.cells:
        parts = [cell.text] if cell.is_code else _BOUND.split(cell.text)
        for position, part in enumerate(parts):
            if position % 2:
                is_open = part == "BEGIN"
                blocks += [[]] if is_open else []
            elif is_open and part.strip() and not (cell.is_code and _CHECK.search(part)):
                blocks[-1].append(replace(cell, text=part))
    return blocks


def _answer(
    question: ManualQuestion, listed: tuple[ManualQuestion, ...], blocks: list[list[NotebookCell]]
) -> StaffAnswer | None:
    """A student may have typed into the prompt's own cell, so staff see that too."""
    if words := _words(question.prompt):
        found = [b for b in blocks if any(words in _words(cell.text) for cell in b)]
    else:
        found = [blocks[listed.index(question)]] if len(blocks) == len(listed) else []
    if not found:
        return None
    cells = [replace(cell, text=cell.text.replace(_PLACEHOLDER, "")) for cell in found[0]]
    if (answer := staff_answer(cells[1:])).text:
        return answer
    prompt = staff_answer(found[0])
    return replace(prompt, text=prompt.text and f"{ONLY_THE_QUESTION}\n\n{prompt.text}")


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))
