"""The author's solved lesson, as the judge runs it."""

import re
from dataclasses import replace
from pathlib import Path

from gradeline.core.spec import Spec
from gradeline.source.parsing import Cell
from gradeline.source.program import SOLUTION_NAMES, Program
from gradeline.source.reading import read_cells, written_modules

# Otter's markers for what is part of neither the handout nor the solution.
_IGNORED = re.compile(
    r"\A(?i:\s*##\s*ignore\s*##)(?s:.*)"
    r"|^[ \t]*(?i:#\s*BEGIN\s*IGNORE)(?s:.*?)# END IGNORE[ \t]*$\n?"
    r"|^.*# IGNORE[ \t]*$\n?",
    re.MULTILINE,
)


def solution_path(folder: Path) -> Path:
    script, notebook = (folder / name for name in SOLUTION_NAMES)
    return notebook if notebook.is_file() and not script.is_file() else script


def without_ignored(cell_text: str) -> str:
    return _IGNORED.sub("", cell_text)


def solution_cells(path: Path) -> tuple[Cell, ...]:
    if path.suffix == ".py":
        return (Cell(path.name, None, path.read_text(encoding="utf-8-sig")),)
    cells = read_cells(path.name, path.read_bytes())
    return tuple(replace(cell, text=without_ignored(cell.text)) for cell in cells)


def solution_program(folder: Path, spec: Spec) -> Program:
    path = solution_path(folder)
    cells = solution_cells(path)
    sources = {path.name: cells} | written_modules(path.name, cells)
    for name in (module.path for module in spec.modules if module.has_todo):
        sources[name] = (Cell(name, None, (folder / name).read_text(encoding="utf-8-sig")),)
    return Program(spec, path.name, sources)
