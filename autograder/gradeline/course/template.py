"""Turns solution.py into the script that students get."""

import ast
import re
import textwrap
from collections.abc import Sequence
from pathlib import Path

from gradeline.core.errors import UserError
from gradeline.core.spec import Exercise

# Loose on purpose: a marker that went unnoticed would hand out the solution.
_MARKER = re.compile(r"#+\s*(BEGIN|END)[\s_-]*SOLUTION\b", re.IGNORECASE)


def make_template(path: Path, exercises: Sequence[Exercise]) -> str:
    source = path.read_text(encoding="utf-8-sig")
    lines = source.split("\n")
    blocks = solution_blocks(path, lines)
    try:
        tree = ast.parse(source)
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from error
    for exercise in exercises:
        _require_todo(path, tree, exercise.id, blocks)
    written = {exercise.id for exercise in exercises if exercise.kind == "written"}
    for begin, end in reversed(blocks):
        indent = lines[begin - 1].partition("#")[0]
        todo = "\n".join(_todo(tree, begin, end, written))
        lines[begin - 1 : end] = [textwrap.indent(todo, indent)]
    template = "\n".join(lines)
    try:
        ast.parse(template)
    except SyntaxError as error:
        raise UserError(
            f"{path}: the template is not valid Python ({error.msg}). Put the solution markers "
            "around whole statements, indented as those are."
        ) from error
    return template


def solution_blocks(path: Path, lines: list[str]) -> list[tuple[int, int]]:
    """The line numbers of each pair of markers."""
    blocks = []
    begin = None
    for number, line in enumerate(lines, start=1):
        marker = _MARKER.search(line)
        if not marker:
            continue
        where = f"{path}, line {number}"
        if not line.lstrip().startswith("#"):
            raise UserError(f"{where}: put the solution marker on a line of its own.")
        if marker[1].upper() == "BEGIN":
            if begin:
                raise UserError(f"{where}: add # END SOLUTION for the block on line {begin} first.")
            begin = number
        elif begin:
            blocks.append((begin, number))
            begin = None
        else:
            raise UserError(f"{where}: # END SOLUTION has no # BEGIN SOLUTION above it.")
    if begin:
        raise UserError(f"{path}, line {begin}: # BEGIN SOLUTION has no # END SOLUTION below it.")
    return blocks


def _bound_names(statement: ast.stmt) -> list[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return [statement.name]
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
    return [name.id for name in names if isinstance(name.ctx, ast.Store)]


def _require_todo(path: Path, tree: ast.Module, name: str, blocks: list[tuple[int, int]]) -> None:
    definitions = [statement for statement in tree.body if name in _bound_names(statement)]
    if not definitions:
        raise UserError(f"{path} does not define {name}. Define it, or remove that exercise.")
    for statement in definitions:
        last = statement.end_lineno or statement.lineno
        if not any(begin <= last and statement.lineno <= end for begin, end in blocks):
            raise UserError(
                f"{path}, line {statement.lineno}: {name} would be handed out solved. "
                "Put # BEGIN SOLUTION and # END SOLUTION around its answer."
            )


def _todo(tree: ast.Module, begin: int, end: int, written: set[str]) -> list[str]:
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef))
    if any(node.lineno < begin < (node.end_lineno or 0) for node in functions):
        return ["# TODO: replace the next line with your code.", "raise NotImplementedError"]
    inside = (statement for statement in tree.body if begin < statement.lineno < end)
    names = list(dict.fromkeys(name for statement in inside for name in _bound_names(statement)))
    if written.intersection(names):
        blanks = [f'{name} = """\n\n"""' for name in names if name in written]
        return ["# TODO: write your answer between the triple quotes.", *blanks]
    return ["# TODO: replace the dots with your code.", *([f"{n} = ..." for n in names] or ["..."])]
