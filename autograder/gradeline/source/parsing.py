"""Splits a file into top-level statements, so that a fault in one spoils no other."""

import ast
import copy
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from gradeline.source.names import Names, root_name, scan

_TIMING_MAGIC = re.compile(r"\s*%%(time|timeit|capture|prun)\b.*")
_LINE_MAGIC = re.compile(r"(\s*)(?:[\w, ]+=\s*)?[%!].*|(\s*)(?:\?+[\w.]+|[\w.]+\?+)\s*")
_TIMED_LINE = re.compile(r"(\s*(?:[\w, ]+=\s*)?)%time\s+(.*)")
_RUN_LINE = re.compile(r"(\s*)%run\s+(?:-\w\s+)*[\"']?(?:\S*/)?(\w+)\.(?:py|ipynb)\b.*")
_STARTS_STATEMENT = re.compile(r"(?![ \t\f#)\]}]|(?:else|elif|except|finally)\b).")
_STARTS_DEFINITION = re.compile(r"@|(?:def|class|import)\s|from\s\S+\simport\s")
_PARSE_FAULTS = (SyntaxError, ValueError, RecursionError, MemoryError)
_LONGEST_STATEMENT = 400  # unindented lines, as in a long string or table


@dataclass(frozen=True)
class Cell:
    """A notebook's cell, or a whole script."""

    file: str
    number: int | None
    text: str
    is_code: bool = True
    is_imported: bool = False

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
    lines = list(cell.lines)
    start = next((i for i, line in enumerate(lines) if line.strip()), 0)
    if _TIMING_MAGIC.fullmatch(lines[start]):
        lines[start] = ""
    elif cell.number and lines[start].lstrip().startswith("%%"):
        return [Statement(cell, start + 1, len(lines), None, "a cell magic", start + 1)]
    if lines[start][:1].isspace():
        lines = textwrap.dedent("\n".join(lines)).split("\n")
    whole = _attempt(cell, lines, 0, len(lines), repairs=10)
    return whole if isinstance(whole, list) else list(_recover(cell, lines))


def _attempt(
    cell: Cell, lines: list[str], start: int, end: int, repairs: int = 100
) -> list[Statement] | SyntaxError:
    """Parses some lines. Only where Python objects is a line taken for IPython's."""
    part = lines[start:end]
    skipped: list[Statement] = []
    while True:
        try:
            tree = ast.parse("\n".join(part))
        except _PARSE_FAULTS as fault:
            error = fault if isinstance(fault, SyntaxError) else SyntaxError("too complex to read")
            at = min(error.lineno or 1, len(part)) - 1
            error.lineno = start + at + 1
            line = part[at]
            if not repairs or not (magic := _LINE_MAGIC.fullmatch(line)):
                return error
            repairs -= 1
            if timed := _TIMED_LINE.fullmatch(line):
                part[at] = timed[1] + timed[2]
            elif run := _RUN_LINE.fullmatch(line):
                part[at] = f"{run[1]}from {run[2]} import *"
            else:
                part[at] = f"{magic[1] or magic[2] or ''}pass"
                number = error.lineno
                skipped.append(Statement(cell, number, number, None, "not Python", number))
        else:
            nodes = (ast.increment_lineno(tree, start) if start else tree).body
            return [*skipped, *(one for node in nodes for one in split_statement(cell, node))]


def split_statement(cell: Cell, node: ast.stmt) -> Iterator[Statement]:
    """One statement for each imported name, and for each statement under a main guard."""
    first = min([node.lineno, *(line.lineno for line in getattr(node, "decorator_list", ()))])
    last = node.end_lineno or node.lineno
    if isinstance(node, ast.If) and re.fullmatch(
        r"__name__ == '__main__'|'__main__' == __name__", ast.unparse(node.test)
    ):
        for inner in node.orelse if cell.is_imported else node.body:
            yield from split_statement(cell, inner)
    elif isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            single = copy.copy(node)
            single.names = [alias]
            yield Statement(cell, first, last, single)
    elif (body := _exported_cell(node)) is not None:
        yield from parse_cell(replace(cell, text="\n" * (first - 1) + body))
    elif not isinstance(node, ast.Pass):
        yield Statement(cell, first, last, node)


def _exported_cell(node: ast.stmt) -> str | None:
    """Exporting a notebook as a script turns the code under %%time into a string."""
    match node:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic"),
                [ast.Constant(str(magic)), _, ast.Constant(str(body))],
            )
        ) if _TIMING_MAGIC.fullmatch(f"%%{magic}"):
            return body
    return None


def _recover(cell: Cell, lines: list[str]) -> Iterator[Statement]:
    """Goes from one unindented line to the next, and drops only what cannot be parsed."""
    position = 0
    while position < len(lines):
        ends = _statement_ends(lines, position)
        first_end = end = next(ends)
        parsed = first_error = _attempt(cell, lines, position, end)
        for _ in range(_LONGEST_STATEMENT):
            if isinstance(parsed, list) or end == len(lines) or not _goes_on(parsed, lines, end):
                break
            end = next(ends)
            parsed = _attempt(cell, lines, position, end)
        if isinstance(parsed, list):
            yield from parsed
            position = end
            continue
        assert isinstance(first_error, SyntaxError)
        yield from _salvage(cell, lines, position, first_end, first_error)
        position = first_end


def _statement_ends(lines: list[str], start: int) -> Iterator[int]:
    for number in range(start + 1, len(lines)):
        if _STARTS_STATEMENT.match(lines[number]) and not lines[number - 1].startswith("@"):
            yield number
    yield len(lines)


def _goes_on(error: SyntaxError, lines: list[str], end: int) -> bool:
    """Whether the unindented line at `end` can belong to the statement above it."""
    if "triple-quoted" in error.msg:
        return not re.match(r"(?:def|class) \w+.*:\s*$", lines[end])
    is_open = "never closed" in error.msg or lines[end - 1].endswith("\\")
    return is_open and not _STARTS_DEFINITION.match(lines[end])


def _salvage(
    cell: Cell, lines: list[str], start: int, end: int, error: SyntaxError
) -> Iterator[Statement]:
    """A stray line below a finished statement does not take that statement with it."""
    line = error.lineno or start + 1
    if error.msg == "unexpected indent" and not _is_definition(lines[start]):
        above = _attempt(cell, lines, start, line - 1) if line - 1 > start else []
        below = list(lines)
        below[line - 1 : end] = textwrap.dedent("\n".join(lines[line - 1 : end])).split("\n")
        if isinstance(above, list):
            yield from above
            start = line - 1
            rest = _attempt(cell, below, start, end)
            if isinstance(rest, list):
                yield from rest
                return
    fault = f"{type(error).__name__}: {error.msg}"
    yield Statement(cell, start + 1, end, None, fault, line, is_syntax_error=True)


def _is_definition(line: str) -> bool:
    return line.startswith(("def ", "class ", "@"))
