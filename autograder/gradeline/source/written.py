"""Written answers as the student typed them: with their LaTeX, and wherever they ended up."""

import ast
import itertools
import re
import textwrap
from collections.abc import Collection, Iterable
from dataclasses import replace

from gradeline.core.handout_prose import ADDED_CELLS
from gradeline.source.parsing import Cell, Statement, parse_cell

_STRING = re.compile(
    r"""#[^\n]*|(?<!\w)(?P<prefix>[A-Za-z]{0,2})(?P<quote>\"{3}|'{3}|["'])"""
    r"(?P<body>(?:\\.|[^\\])*?)(?:(?P=quote)|\Z)",
    re.DOTALL,
)
# What a student means as Python's own escapes. Any other backslash is LaTeX's.
_ESCAPE = re.compile(
    r"""\\(?P<python>['"\n\\]|t(?![a-z])|u[0-9a-fA-F]{4}|U[0-9a-fA-F]{8}|N\{|x[0-9a-f]{2}"""
    r"|n(?!(?:abla|e|eg|eq|geq?|i|leq?|mid|orm|ot|otin|u)(?![A-Za-z])))?"
)
_OURS = {line.strip() for text in ADDED_CELLS for line in text.split("\n")}
_CHECK = re.compile(r"grader\.\w+\(.*\)")


def with_latex_kept(statement: Statement) -> Statement:
    r"""Python would read `\frac` and `\beta` as control characters, and refuse `\xi`."""
    try:
        (node,) = ast.parse(textwrap.dedent(_STRING.sub(_escaped, statement.text))).body
    except (SyntaxError, ValueError, RecursionError):
        return statement
    ast.increment_lineno(node, statement.first - 1)
    return replace(statement, node=node, fault="", is_syntax_error=False)


def _escaped(string: re.Match[str]) -> str:
    body = string["body"]
    if not body or "r" in string["prefix"].lower():
        return string[0]
    if all(escape["python"] for escape in _ESCAPE.finditer(body)):
        return string[0]
    # Among LaTeX, two backslashes are a line break, and stay two.
    kept = _ESCAPE.sub(lambda found: found[0] * (2 if found["python"] in (None, "\\") else 1), body)
    start, end = (position - string.start() for position in string.span("body"))
    return string[0][:start] + kept + string[0][end:]


def prose_near(last: Statement, cells: Iterable[Cell], supplied: Collection[str]) -> str:
    """An answer that is not in its string: broken quotes, comments, a Markdown cell."""
    if last.cell.number:
        code = {
            number
            for other in parse_cell(last.cell)
            # Below broken quotes, a line of the answer may read as an assignment.
            if other.names.bound and not (last.fault and other.first >= last.first)
            for number in range(other.first, other.last + 1)
        }
        code -= set(range(last.first, last.last + 1))
        lines = [
            line
            for cell in cells
            if cell.number == last.cell.number
            or (not cell.is_code and 0 < abs((cell.number or 0) - last.cell.number) <= 2)
            for number, line in enumerate(cell.lines, start=1)
            if not (cell.is_code and number in code)
        ]
    else:
        below = itertools.takewhile(lambda line: "# %%" not in line, last.cell.lines[last.last :])
        lines = [*last.lines, *(line for line in below if last.fault or line.startswith("#"))]

    def is_own(line: str) -> bool:
        name, assigns, value = (part.strip(" \t\"'") for part in line.partition("="))
        is_blank = name.isidentifier() and assigns and value in ("", "...", "None")
        is_given = line in supplied or f"# {line}" in supplied or line in _OURS
        return not (is_blank or is_given or _CHECK.fullmatch(line))

    return "\n".join(line for line in lines if is_own(line.strip())).strip()
