"""A submission's code as the worker gets it, and places in that code."""

import re
import traceback
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from gradeline.core.spec import Spec
from gradeline.source.parsing import Cell, Statement, parse_cell
from gradeline.source.written import with_latex_kept

SOLUTION_NAMES = ("solution.py", "solution.ipynb")

_COMMENTED_MAGIC = re.compile(r"(?:pass  )?# ([%!].*)")  # as a lesson's script has them
_DEFINITION = re.compile(r"^[ \t]*(?:def|class)[ \t]+(\w+)|^(\w+)[ \t]*=", re.MULTILINE)


@dataclass(frozen=True)
class Program:
    spec: Spec
    main: str
    sources: dict[str, tuple[Cell, ...]]  # the main file and those that it may import
    files: dict[str, bytes] = field(default_factory=dict)  # data that the student brought
    unchanged_literals: frozenset[str] = frozenset()  # the lesson's, as the solution's run showed
    may_skip_figures: bool = False  # if they are only for the eye

    def statements(self, file: str) -> list[Statement]:
        cells = [replace(cell, is_imported=file != self.main) for cell in self.sources[file]]
        if self.spec.imports and file in (self.main, *SOLUTION_NAMES):
            cells.insert(0, Cell(file, 0, self.spec.imports))
        written = frozenset(e.id for e in self.spec.exercises if e.kind == "written")
        return list(_parsed(tuple(cells), written))

    @cached_property
    def supplied_lines(self) -> frozenset[str]:
        lines = [line.strip() for line in f"{self.spec.imports}\n{self.spec.code}".split("\n")]
        magics = (found[1] for line in lines if (found := _COMMENTED_MAGIC.match(line)))
        return frozenset(["", *lines, *magics])

    def is_supplied(self, statement: Statement) -> bool:
        return all(line.strip() in self.supplied_lines for line in statement.lines)

    def is_untouched(self, statement: Statement) -> bool:
        has_todo = "raise NotImplementedError" in statement.text or any(
            line.endswith(" ...") for line in statement.lines
        )
        return statement.is_stub or (has_todo and self.is_supplied(statement))

    def module_file(self, module: str) -> str | None:
        """The student's file for an import. Of several, the nearest to the main file."""
        wanted = module.split(".")
        folder = PurePosixPath(self.main).parent
        found = []
        for file in self.sources:
            parts = [
                part for part in PurePosixPath(file).with_suffix("").parts if part != "__init__"
            ]
            if file != self.main and parts[-len(wanted) :] == wanted:
                found.append((not PurePosixPath(file).is_relative_to(folder), len(parts), file))
        return min(found)[-1] if found else None

    def place(self, cell: Cell, first: int, last: int | None = None) -> str:
        parts = [] if cell.file == self.main else [cell.file]
        if cell.number:
            parts.append(f"cell {cell.number}")
        parts.append(f"lines {first}-{last}" if last and last > first else f"line {first}")
        return ", ".join(parts)

    def quote(self, cell: Cell, line: int) -> str:
        text = cell.lines[line - 1].strip() if 0 < line <= len(cell.lines) else ""
        return f"{self.place(cell, line)}: {shorten(text, 100)}"

    def own_frames(self, error: BaseException) -> list[str]:
        """The lines of a traceback that the student wrote."""
        cells = {cell.label: cell for cells in self.sources.values() for cell in cells}
        places = (
            (cells[frame.f_code.co_filename], line)
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_code.co_filename in cells
        )
        return [self.quote(*place) for place in list(dict.fromkeys(places))[-4:]]


@lru_cache(maxsize=8)  # a file is read once to choose among several, and again to run it
def _parsed(cells: tuple[Cell, ...], written: frozenset[str]) -> list[Statement]:
    return [
        with_latex_kept(one) if "\\" in one.text and written & names_meant(one) else one
        for cell in cells
        for one in parse_cell(cell)
    ]


def names_meant(statement: Statement) -> set[str]:
    """The names that a statement binds or, if Python cannot read it, set out to bind."""
    found = statement.is_syntax_error and _DEFINITION.search(statement.text)
    return {found[1] or found[2]} if found else statement.names.bound


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[: length - 3]}..."


def describe_error(error: BaseException) -> str:
    text = traceback.format_exception_only(type(error), error)
    line = text[-1] if isinstance(error, SyntaxError) else text[0]
    return shorten(line.strip(), 400)
