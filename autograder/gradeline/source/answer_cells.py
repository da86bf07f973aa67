"""Finds written answers in a notebook's text cells.

An answer is whatever the student added between its question and the next cell of the lesson.
Only the cells' text is used, since Colab and converters drop metadata.
"""

import ast
import difflib
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from gradeline.core.handout_prose import ADDED_CELLS, ANSWER_LABEL, ANSWER_PROMPT
from gradeline.core.spec import Spec
from gradeline.source.mentions import mentions_answers
from gradeline.source.parsing import Cell, parse_cell
from gradeline.source.script_cells import answer_asked_by, script_cells

_PROMPT = re.compile(rf"[*_]?{re.escape(ANSWER_PROMPT.strip('*.'))}\.?[*_]?")
_CHECK = re.compile(r"grader\.\w+\((?:[\"'](\w+)[\"'])?.*\)")
_EXPORTED_PROSE = re.compile(r'^r?"""((?s:.*?))(?:"""|\Z)|((?:^#.*\n?)+)', re.MULTILINE)
_EXPORTED_CELL_START = re.compile(r"^# ?(?:%%.*|In\[.{0,9}\]:)$", re.MULTILINE)
_ALIKE = 0.6  # the share of their words that a cell and its edited copy have in common


@dataclass(frozen=True)
class _Piece:
    text: str
    is_code: bool
    answers: str | None = None  # the exercise whose label it follows


@dataclass(frozen=True)
class _LessonCell:
    text: str
    asks: str | None = None  # the exercise whose answer comes next


def labelled_answers(cells: Iterable[Cell]) -> set[str]:
    return {name for cell in cells for name in ANSWER_LABEL.findall(cell.text)}


def text_answers(cells: Sequence[Cell], spec: Spec, *, parses: bool = True) -> dict[str, str]:
    """By exercise. Those that are blank are left out. Only a worker may look into code cells."""
    pieces = [piece for cell in cells for piece in _pieces(cell) if piece.answers or piece.text]
    written = {exercise.id for exercise in spec.exercises if exercise.kind == "written"}
    given = _recognised(pieces, list(_lesson(spec.template)))
    found: defaultdict[str | None, list[str]] = defaultdict(list)
    placed = {piece.answers for piece in pieces} | {cell.asks for cell in given.values()}
    current = None
    for number, piece in enumerate(pieces):
        if piece.answers:
            current = piece.answers
            found[current].append(piece.text)
        elif number in given:
            found[None].clear()
            if current := given[number].asks:
                found[current].append(_added_to(given[number].text, piece.text))
        elif not piece.is_code:
            found[current].append(piece.text)
        elif check := _CHECK.fullmatch(piece.text):
            if check[1] in written - placed:  # nothing else is left to say where the answer is
                current = check[1]
                found[current] += found.pop(None, [])
        elif mentions_answers(piece.text, spec):
            current = None
            found[None].clear()
        elif current and parses:
            found[current].append(_prose_in(piece.text))
    texts = {
        name: "\n\n".join(filter(None, (_PROMPT.sub("", text).strip() for text in found[name])))
        for name in written
    }
    return {name: text for name, text in texts.items() if text}


def _lesson(template: str) -> Iterator[_LessonCell]:
    cells = [(kind, text) for kind, text in script_cells(template) if text.strip()]
    for (kind, text), (_, following) in zip(cells, [*cells[1:], ("", "")], strict=False):
        if not answer_asked_by(text):
            yield _LessonCell(text, answer_asked_by(following) if kind == "markdown" else None)
    yield from map(_LessonCell, ADDED_CELLS)


def _pieces(cell: Cell) -> Iterator[_Piece]:
    """Cells may have been merged, so a label starts a piece of its own."""
    for text, is_code in [(cell.text, cell.is_code)] if cell.number else _exported(cell.text):
        above, *rest = ANSWER_LABEL.split(text)
        yield _Piece(above.strip(), is_code)
        for name, answer in zip(rest[::2], rest[1::2], strict=True):
            yield _Piece(answer.strip(), False, name)


def _exported(script: str) -> Iterator[tuple[str, bool]]:
    """A notebook that was saved as a script has its text cells as comments, or as strings."""
    for part in _EXPORTED_CELL_START.split(script):
        texts = [*_EXPORTED_PROSE.split(part), "", ""]
        for code, string, comments in zip(texts[::3], texts[1::3], texts[2::3], strict=True):
            yield from ((paragraph, True) for paragraph in code.split("\n\n"))
            yield string or re.sub(r"(?m)^# ?", "", comments or ""), False


def _recognised(pieces: list[_Piece], lesson: list[_LessonCell]) -> dict[int, _LessonCell]:
    """Each of the lesson's cells is at most one piece: an exact copy, or else the most alike."""
    copies: defaultdict[str, deque[int]] = defaultdict(deque)
    for number, piece in enumerate(pieces):
        if not piece.answers:
            copies[piece.text].append(number)
    found, edited = {}, []
    for cell in lesson:
        if numbers := copies[cell.text.strip()]:
            found[numbers.popleft()] = cell
        else:
            edited.append(cell)
    others = {n: set(pieces[n].text.split()) for numbers in copies.values() for n in numbers}
    for cell in edited:
        words = set(cell.text.split())
        fewest, most = len(words) * _ALIKE, len(words) / _ALIKE
        likeness = {
            n: len(words & theirs) / len(words | theirs)
            for n, theirs in others.items()
            if fewest <= len(theirs) <= most
        }
        if cell.asks:  # it may have grown by a long answer
            likeness |= {n: 1 for n in others if pieces[n].text.startswith(cell.text.strip())}
        best = max(likeness, key=likeness.__getitem__, default=None)
        if best is not None and likeness[best] >= _ALIKE:
            found[best] = cell
            del others[best]
    return found


def _added_to(question: str, text: str) -> str:
    """What was typed into the question's own cell. A table that was filled in is kept whole."""
    given = [line.strip() for line in question.split("\n")]
    lines = text.split("\n")
    new = [line for line in lines if line.strip() not in given]
    has_table = any(map(_is_row, new))
    added = {
        line
        for line in new
        # A line that only differs a little was reworded after the handout.
        if line.strip().startswith(tuple(filter(None, given)))
        or not difflib.get_close_matches(line.strip()[:1000], given, cutoff=0.85)
    }
    kept = (
        line if line in added or (has_table and _is_row(line)) else "" for line in text.split("\n")
    )
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept))


def _is_row(line: str) -> bool:
    return line.lstrip().startswith("|")


def _prose_in(code: str) -> str:
    """The words in a code cell that does nothing: comments, a bare string, or no Python at all."""
    for statement in parse_cell(Cell("", 1, code)):
        match statement.node:
            case ast.Expr(ast.Constant(str())):
                continue
        if not statement.is_syntax_error:
            return ""
    return re.sub(r"""(?m:^# ?)|\Ar?["']{1,3}|["']{1,3}\Z""", "", code)
