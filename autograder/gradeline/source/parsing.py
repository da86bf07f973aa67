"""Splits a file into top-level statements, so that a fault in one spoils no other."""

import ast
import copy
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from gradeline.source import magics
from gradeline.source.names import Names, root_name, scan
from gradeline.source.recovery import Gap, Recovery, parse_lines


@dataclass(frozen=True)
class Cell:
    """A notebook's cell, or a whole script."""

    file: str
    number: int | None
    text: str
    is_code: bool = True
    is_imported: bool = False
    attachments: tuple[tuple[str, str], ...] = ()  # of a text cell: each one's name, and its base64

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def label(self) -> str:
        """The file name that code compiled from this cell carries."""
        return f"<{self.file}:{self.number}>"


@dataclass(frozen=True, eq=False)
class Statement:
    cell: Cell
    first: int
    last: int
    node: ast.stmt | None = None
    fault: str = ""  # why there is no node
    fault_line: int = 0
    is_syntax_error: bool = False  # or else the fault is a line that only Jupyter runs

    @property
    def lines(self) -> list[str]:
        return self.cell.lines[self.first - 1 : self.last]

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @cached_property
    def names(self) -> Names:
        return scan(self.node) if self.node else Names()

    @cached_property
    def is_stub(self) -> bool:
        """Whether this defines a name and says nothing yet."""
        if isinstance(self.node, ast.Assign):
            return _is_blank(self.node.value)
        return isinstance(self.node, ast.FunctionDef | ast.ClassDef) and _is_empty(self.node)


def _is_blank(node: ast.expr | None) -> bool:
    return node is None or (isinstance(node, ast.Constant) and node.value in (None, ...))


def _is_empty(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(body=body) | ast.ClassDef(body=body):
            return all(map(_is_empty, body))
        case ast.Raise(exc=error) if error:
            return root_name(error) == "NotImplementedError"
        case ast.Return(value=value):
            return _is_blank(value)
    return isinstance(node, ast.Pass) or (
        isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    )


def parse_cell(cell: Cell) -> list[Statement]:
    if not cell.is_code:
        return []
    lines = magics.cleaned(cell.lines)
    start = magics.first_filled(lines)
    if cell.number and magics.is_cell_magic(lines[start]):
        return [Statement(cell, start + 1, len(lines), None, "a cell magic", start + 1)]
    whole = parse_lines(lines)
    if not isinstance(whole, Gap):
        return list(_statements(cell, whole))
    is_alone = cell.number and not any(line.strip() for line in lines[start + 1 :])
    if is_alone and magics.is_automagic(lines[start]):
        lines[start] = f"%{lines[start]}"
    return list(_statements(cell, Recovery(lines)))


def _statements(cell: Cell, parts: Iterable[ast.stmt | Gap]) -> Iterator[Statement]:
    for part in parts:
        if isinstance(part, Gap):
            fault, line = part.error or "not Python", part.error_line or part.first
            yield Statement(cell, part.first, part.last, None, fault, line, bool(part.error))
        else:
            yield from split_statement(cell, part)


def split_statement(cell: Cell, node: ast.stmt) -> Iterator[Statement]:
    """One statement for each imported name, and for each statement under a main guard."""
    pending = [node]
    while pending:
        node = pending.pop()
        decorators = getattr(node, "decorator_list", None)
        first = decorators[0].lineno if decorators else node.lineno
        last = node.end_lineno or node.lineno
        if isinstance(node, ast.If) and _is_main_guard(node.test):
            pending += reversed(node.orelse if cell.is_imported else node.body)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                single = copy.copy(node)
                single.names = [alias]
                yield Statement(cell, first, last, single)
        elif (typed := _exported_magic(node)) is not None:
            inside = parse_cell(replace(cell, text=typed))
            yield from (_moved(statement, cell, first, last) for statement in inside)
        elif not isinstance(node, ast.Pass):
            yield Statement(cell, first, last, node)


def _is_main_guard(test: ast.expr) -> bool:
    match test:
        case ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]):
            return True
        case ast.Compare(ast.Constant("__main__"), [ast.Eq()], [ast.Name("__name__")]):
            return True
    return False


def _exported_magic(node: ast.stmt) -> str | None:
    """Exporting a notebook as a script turns the code in a magic into a string."""
    call = getattr(node, "value", None)
    if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
        return None
    match node, call.func.attr, call.args:
        case ast.Expr(), "run_cell_magic", [ast.Constant(str(name)), _, ast.Constant(str(body))]:
            return body if magics.runs_its_cell(f"%%{name}") else None
        case ast.Expr(), "run_line_magic", [ast.Constant(str(name)), ast.Constant(str(rest))]:
            return magics.as_python(f"%{name} {rest}")
        case ast.Assign([target]), "run_line_magic", [
            ast.Constant("time"),
            ast.Constant(str(rest)),
        ]:
            return f"{ast.unparse(target)} = {rest}"
    return None


def _moved(statement: Statement, cell: Cell, first: int, last: int) -> Statement:
    """Code from inside a string has no lines of its own in the file, so it gets the string's."""
    for node in ast.walk(statement.node) if statement.node else ():
        if hasattr(node, "lineno"):
            vars(node).update(lineno=first, end_lineno=first, col_offset=0, end_col_offset=0)
    fault_line = first if statement.fault else 0
    return replace(statement, cell=cell, first=first, last=last, fault_line=fault_line)
