"""Reads one of nbgrader's source notebooks."""

import ast
import contextlib
import json
import re
import symtable
from dataclasses import dataclass, replace
from typing import Any

from gradeline.core.errors import UserError
from gradeline.core.peer_tests import CellTest, PeerCase, PeerQuestion, SourceCell, SourceNotebook
from gradeline.source import magics
from gradeline.source.logical_lines import starts_in_string

_AUTOTEST = re.compile(r"^\s*#+ *(HASHED )?AUTOTEST\b", re.MULTILINE)
_STUBS = {True: "# YOUR CODE HERE\nraise NotImplementedError()", False: "YOUR ANSWER HERE"}


@dataclass(frozen=True)
class Delimiters:
    hidden: tuple[str, str] = ("BEGIN HIDDEN TESTS", "END HIDDEN TESTS")
    solution: tuple[str, str] = ("BEGIN SOLUTION", "END SOLUTION")
    scheme: tuple[str, str] = ("BEGIN MARK SCHEME", "END MARK SCHEME")


@dataclass(frozen=True)
class Written:
    """A cell, as the instructor wrote it."""

    text: str
    is_code: bool
    settings: dict[str, Any]

    @property
    def grade_id(self) -> str:
        return str(self.settings.get("grade_id", "")) if self.role else ""

    @property
    def role(self) -> Any:
        is_graded = self.settings.get("grade")
        if self.settings.get("task"):
            return "task"
        if self.settings.get("solution"):
            return "manual" if is_graded else "solution"
        if is_graded:
            return "test" if self.is_code else "manual"
        return "locked" if self.settings.get("locked") else None

    @property
    def has_points(self) -> bool:
        return self.role in ("test", "manual", "task")

    @property
    def points(self) -> float:
        return float(self.settings["points"])


def written_cells(content: bytes, label: str) -> list[Written]:
    try:
        notebook = json.loads(content)
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        cells = [
            Written(
                "".join(cell["source"]).replace("\r\n", "\n"),
                cell["cell_type"] == "code",
                dict(cell.get("metadata", {}).get("nbgrader", {})),
            )
            for cell in notebook["cells"]
        ]
    except (ValueError, KeyError, TypeError, AttributeError):
        raise UserError(f"{label} is not a notebook. Open it in Jupyter, and save it.") from None
    if str(language).lower() != "python" and any(cell.role for cell in cells):
        raise UserError(f"{label} is in {language}, and Gradeline grades only Python.")
    for cell in (cell for cell in cells if cell.role):
        _require_usable(cell, label)
    ids = [cell.grade_id for cell in cells if cell.role]
    if twice := [one for one in ids if ids.count(one) > 1]:
        raise UserError(f"{label} has two cells with the grade_id {twice[0]}. Rename one.")
    return cells


def _require_usable(cell: Written, label: str) -> None:
    where = f"{label}, cell {cell.grade_id},"
    if not cell.grade_id:
        raise UserError(f"{label} has an nbgrader cell without a grade_id. Give it one.")
    if "checksum" in cell.settings:
        raise UserError(
            f"{label} is the students' version, which lacks the hidden tests. "
            "Give the assignment's folder under source/."
        )
    points = cell.settings.get("points")
    if cell.has_points and not (isinstance(points, int | float) and points >= 0):
        raise UserError(f"{where} needs points: a number, zero or more.")
    if cell.role == "test" and _AUTOTEST.search(cell.text):
        raise UserError(
            f"{where} uses AUTOTEST, whose tests nbgrader has yet to write. Run `nbgrader "
            "generate_assignment --source_with_tests`, and give its folder in source_with_tests/."
        )


def source_notebook(
    name: str, cells: list[Written], ids: dict[str, str], marks: Delimiters
) -> SourceNotebook:
    """`ids` gives each `grade_id` that has points its exercise."""
    above: list[str | frozenset[str]] = []
    questions = []
    shared = _read_from_outside([_tree(c.text) for c in cells if c.is_code and c.role != "test"])
    for cell in cells:
        if cell.role == "test":
            test = replace(_test(cell, name, marks), above=tuple(above), shared_names=shared)
            case = PeerCase(ids[cell.grade_id], test, cell.points, bool(test.hidden_lines))
            questions.append(PeerQuestion(case.title, cell.grade_id, (case,)))
        elif cell.is_code:
            above += (
                ast.unparse(one) if _is_helper(one, cell) else frozenset(_globals_bound_by(one))
                for one in _tree(cell.text).body
            )
    labelled = (
        SourceCell(c.grade_id, c.role, c.is_code, _released(c, marks), ids.get(c.grade_id, ""))
        for c in cells
        if c.role
    )
    return SourceNotebook(name, tuple(labelled), tuple(questions))


def _read_from_outside(trees: list[ast.Module]) -> frozenset[str]:
    """The globals that its functions use, and those that it reads and never binds."""
    used: set[str] = set()
    bound = {name for tree in trees for name in _globals_bound_by(tree)}
    for tree in trees:
        with contextlib.suppress(SyntaxError):
            top = symtable.symtable(ast.unparse(tree), "<cell>", "exec")
            used |= set(top.get_identifiers()) - bound
            for scope in (scopes := top.get_children()):
                used |= {one.get_name() for one in scope.get_symbols() if one.is_global()}
                scopes += scope.get_children()
    return frozenset(used)


def _is_helper(statement: ast.stmt, cell: Written) -> bool:
    """What the tests have their own copy of, so that no student can replace it."""
    if cell.role in ("solution", "manual"):
        return False
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return True
    has_state = any(isinstance(node, ast.Global) for node in ast.walk(statement))
    return isinstance(statement, ast.FunctionDef) and cell.role == "locked" and not has_state


def _globals_bound_by(node: ast.AST) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.AsyncFunctionDef):
        return [node.name]
    if isinstance(node, ast.alias):
        return [node.asname or node.name.partition(".")[0]]
    if isinstance(node, ast.Lambda | ast.comprehension):
        return []
    if isinstance(node, ast.Name):
        return [node.id] if isinstance(node.ctx, ast.Store) else []
    return [name for child in ast.iter_child_nodes(node) for name in _globals_bound_by(child)]


def _test(cell: Written, notebook: str, marks: Delimiters) -> CellTest:
    source = as_python(cell.text)
    try:
        ast.parse(source)
    except SyntaxError as error:
        raise UserError(
            f"{notebook}: the test cell {cell.grade_id} is not Python (line {error.lineno}: "
            f"{error.msg}). Gradeline runs no cell magic or shell command in a test."
        ) from None
    test = CellTest(
        source, frozenset(_inside(cell.text, marks.hidden) | _inside(cell.text, marks.scheme))
    )
    try:
        ast.parse(test.without_hidden().source)
    except SyntaxError:  # the visible lines are not whole statements
        test = replace(test, hidden_lines=frozenset(range(1, source.count("\n") + 2)))
    return test


def as_python(text: str) -> str:
    """Line for line."""
    lines = magics.cleaned(text.split("\n"))
    with contextlib.suppress(SyntaxError):
        ast.parse(plain := "\n".join(lines))
        return plain
    for number, (line, is_text) in enumerate(zip(lines, starts_in_string(lines), strict=False)):
        if not is_text and magics.is_special(line) and not magics.is_cell_magic(line):
            indent = line[: len(line) - len(line.lstrip())]
            lines[number] = indent + (magics.as_python(line.lstrip()) or "pass")
    return "\n".join(lines)


def _tree(text: str) -> ast.Module:
    try:
        return ast.parse(as_python(text))
    except SyntaxError:
        return ast.Module([], [])


def _inside(text: str, bounds: tuple[str, str]) -> set[int]:
    """The lines of each region, with its bounds."""
    found, is_open = set(), False
    for number, line in enumerate(text.split("\n"), start=1):
        is_open = is_open or bounds[0] in line
        found |= {number} if is_open else set()
        is_open = is_open and bounds[1] not in line
    return found


def _released(cell: Written, marks: Delimiters) -> str:
    solved = _inside(cell.text, marks.solution)
    if cell.role in ("solution", "manual") and not solved:
        return _STUBS[cell.is_code]
    private = solved | _inside(cell.text, marks.hidden) | _inside(cell.text, marks.scheme)
    lines = []
    for number, line in enumerate(cell.text.split("\n"), start=1):
        if marks.solution[0] in line:
            lines.append(_STUBS[cell.is_code])
        elif number not in private:
            lines.append(line)
    return "\n".join(lines)
