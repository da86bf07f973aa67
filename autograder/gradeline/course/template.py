"""Puts a TODO in place of each answer in an author's code."""

import ast
import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace

from gradeline.core.errors import UserError
from gradeline.core.spec import Exercise, plot_labels
from gradeline.course.passages import Cut, Passage, marked_blocks, outermost
from gradeline.source.names import scan
from gradeline.source.parsing import Cell, parse_cell
from gradeline.source.script_cells import WRITE_BELOW, blank_string

# Loose on purpose: a marker that went unnoticed would hand out the solution.
_MARKER = re.compile(r"#+\s*(BEGIN|END)[\s_-]*SOLUTION\b", re.IGNORECASE)
_LINE_MARKER = re.compile(r"^\s*[^#\s].*#\s*SOLUTION\b")
_PROMPT_MARKER = re.compile(r"# (BEGIN|END) PROMPT\s*$")
_NO_PROMPT = re.compile(r"SOLUTION NO PROMPT\s*$")
_UNFINISHED = ["# TODO: replace the next line with your code.", "raise NotImplementedError"]
_FUNCTION = ast.FunctionDef | ast.AsyncFunctionDef


def statements(passage: Passage) -> list[ast.stmt]:
    """A cell may hold Jupyter's own syntax, too."""
    if not passage.is_cell:
        try:
            return ast.parse(passage.text).body
        except SyntaxError as error:
            raise UserError(f"{passage.place(error.lineno)}: {error.msg}.") from error
    parsed = parse_cell(Cell("", 1, passage.text))
    for statement in parsed:
        if statement.is_syntax_error:
            raise UserError(f"{passage.place(statement.fault_line)}: {statement.fault}.")
    return [statement.node for statement in parsed if statement.node]


def solution_blocks(passage: Passage) -> list[tuple[int, int]]:
    for number, line in enumerate(passage.lines, start=1):
        if _MARKER.search(line) and not line.lstrip().startswith("#"):
            raise UserError(
                f"{passage.place(number)}: put the solution marker on a line of its own."
            )
    return marked_blocks(passage, _MARKER)


def has_markers(code: str) -> bool:
    return any(_MARKER.search(line) or _LINE_MARKER.match(line) for line in code.split("\n"))


def hide_answers(passage: Passage, exercises: Sequence[Exercise], whole: bool = False) -> Passage:
    """`whole` says that all of it is an answer, unless it has markers."""
    lines = passage.lines
    blocks = solution_blocks(passage)
    body = statements(passage)
    if whole and not has_markers(passage.text):
        return replace(passage, cuts=tuple(_whole_cell(passage, body, exercises)))
    answers = [(_block_cut(lines, body, *block, exercises), block[0]) for block in blocks]
    answers += [
        (cut, number)
        for number, line in enumerate(lines, start=1)
        if _LINE_MARKER.match(line) and (cut := _statement_cut(lines, body, number, exercises))
    ]
    prompted = [cut for cut, _ in answers]
    silent = [replace(c, stub=()) if _NO_PROMPT.search(lines[n - 1]) else c for c, n in answers]
    prompts = [Cut(n, n) for n, line in enumerate(lines, start=1) if _PROMPT_MARKER.search(line)]
    # A body that would be empty gets a TODO. A prompt that is not Python keeps its markers.
    for cuts in (silent + prompts, prompted + prompts, prompted):
        hidden = replace(passage, cuts=outermost(cuts))
        try:
            statements(replace(passage, text=hidden.handed_out))
        except UserError as error:
            cause = str(error).rpartition(": ")[2].rstrip(".")
        else:
            return hidden
    raise UserError(
        f"{passage.where}: the template is not valid Python ({cause}). Put the solution markers "
        "around whole statements, indented as those are."
    )


def span(node: ast.stmt) -> tuple[int, int]:
    first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
    return first, node.end_lineno or node.lineno


def assigned_names(statement: ast.stmt) -> list[str]:
    """Those that a def, a class or an assignment binds, from left to right."""
    if isinstance(statement, _FUNCTION | ast.ClassDef):
        return [statement.name]
    if not isinstance(statement, ast.Assign | ast.AnnAssign):
        return []
    bound = scan(statement).bound
    names = [node for node in ast.walk(statement) if isinstance(node, ast.Name)]
    stored = [name for name in names if isinstance(name.ctx, ast.Store) and name.id in bound]
    return [name.id for name in sorted(stored, key=lambda name: (name.lineno, name.col_offset))]


def _whole_cell(
    passage: Passage, body: list[ast.stmt], exercises: Sequence[Exercise]
) -> Iterator[Cut]:
    """All but a plot's label, which the student's drawing has to follow."""
    labels = [line for line in passage.lines if plot_labels(line)]
    if passage.text.strip():
        yield Cut(1, len(passage.lines), (*labels, *_todo(body, exercises, bool(labels))))


def _block_cut(
    lines: list[str], body: list[ast.stmt], begin: int, end: int, exercises: Sequence[Exercise]
) -> Cut:
    inside = [statement for statement in body if begin < statement.lineno < end]
    above = next((line for line in reversed(lines[: begin - 1]) if line.strip()), "")
    is_plot = bool(plot_labels(above))
    todo = _UNFINISHED if _is_in_function(body, begin) else _todo(inside, exercises, is_plot)
    return Cut(begin, end, _indented(todo, lines[begin - 1]))


def _statement_cut(
    lines: list[str], body: list[ast.stmt], number: int, exercises: Sequence[Exercise]
) -> Cut | None:
    """Otter hides the marked line alone, which gives away the rest of a longer statement."""
    nodes = (node for top in body for node in ast.walk(top) if isinstance(node, ast.stmt))
    around = [node for node in nodes if span(node)[0] <= number <= span(node)[1]]
    # Not the `y = 1` in `if x: y = 1`, nor in `x = 0; y = 1`.
    starting = [n for n in around if n.col_offset <= len(_margin(lines[n.lineno - 1]))]
    if not starting:
        return None
    node = min(starting, key=lambda node: span(node)[1] - span(node)[0])
    first, last = span(node)[0], max(span(node)[1], number)
    is_local = _is_in_function(body, first)
    written = {exercise.id for exercise in exercises if exercise.kind == "written"}
    if isinstance(node, ast.Assign) and (is_local or not written & scan(node).bound):
        targets = (ast.unparse(target) for target in node.targets if _is_only_a_name(target))
        todo = [" = ".join([*(t[1:-1] if t[0] + t[-1] == "()" else t for t in targets), "..."])]
    elif is_local:
        todo = _UNFINISHED if isinstance(node, ast.Return) else ["..."]
    else:
        todo = _todo([node], exercises, is_plot=False)
        todo = todo if todo[0] == WRITE_BELOW else todo[1:]
    return Cut(first, last, _indented(todo, lines[first - 1]))


def _is_only_a_name(target: ast.expr) -> bool:
    """`table["ratio"]` is. In `table.loc[table.age < 0, "age"]`, the target is the answer."""
    match target:
        case ast.Tuple(parts) | ast.List(parts):
            return all(map(_is_only_a_name, parts))
        case ast.Attribute(whole) | ast.Starred(whole) | ast.Subscript(whole, ast.Constant(str())):
            return _is_only_a_name(whole)
    return isinstance(target, ast.Name)


def _is_in_function(body: list[ast.stmt], line: int) -> bool:
    around = (top for top in body if top.lineno < line <= span(top)[1])
    functions = (node for top in around for node in ast.walk(top) if isinstance(node, _FUNCTION))
    return any(node.lineno < line <= span(node)[1] for node in functions)


def _todo(hidden: list[ast.stmt], exercises: Sequence[Exercise], is_plot: bool) -> list[str]:
    asked = [name for exercise in exercises for name in exercise.names]
    bound = scan(*hidden).bound
    assigned = [] if is_plot else [name for node in hidden for name in assigned_names(node)]
    names = list(dict.fromkeys([*assigned, *(name for name in asked if name in bound)]))
    written = {exercise.id for exercise in exercises if exercise.kind == "written"}
    if written.intersection(names):
        return [WRITE_BELOW, *(blank_string(name) for name in names if name in written)]
    blanks = [f"{name} = ..." for name in names]
    if is_plot:
        return ["# TODO: draw the plot here.", *blanks, "..."]
    return ["# TODO: replace the dots with your code.", *(blanks or ["..."])]


def _margin(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _indented(todo: list[str], like: str) -> tuple[str, ...]:
    return tuple(textwrap.indent("\n".join(todo), _margin(like)).split("\n"))
