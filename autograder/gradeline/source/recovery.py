"""Parses code that Python refuses as a whole, and drops only what cannot be parsed."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from gradeline.source import magics
from gradeline.source.logical_lines import Lexer, starts_in_string

_STARTS_STATEMENT = re.compile(r"(?![ \t\f#)\]}]|(?:else|elif|except|finally)\b).")
_STARTS_DEFINITION = re.compile(r"(?:def|class|import)\s|from\s\S+\simport\s|@\w")
_HEADER = re.compile(r"(?:def|class) \w.*:")
_PARSE_FAULTS = (SyntaxError, ValueError, RecursionError, MemoryError)
_STRAY_INDENT = "IndentationError: unexpected indent"  # Python has no class or code for it
_REREADINGS = 4  # of the whole text, at most, in search of the ends of broken statements


@dataclass(frozen=True)
class Gap:
    """Lines that are left out, counted from 1. Without an error, only Jupyter can run them."""

    first: int
    last: int
    error: str = ""
    error_line: int = 0


@dataclass
class _Passage:
    """What should be one top-level statement, with Jupyter's lines turned into Python."""

    start: int
    lines: list[str] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    is_closed: bool = True

    @property
    def end(self) -> int:
        return self.start + len(self.lines)


def parse_lines(lines: list[str], start: int = 0) -> list[ast.stmt] | Gap:
    """`start` is the number of lines that lie above these."""
    try:
        nodes = ast.parse("\n".join(lines)).body
    except _PARSE_FAULTS as fault:
        error = fault if isinstance(fault, SyntaxError) else SyntaxError("too complex to read")
        line = start + min(error.lineno or 1, len(lines))
        # Python's message may name a line too, which it counts from the first of these.
        message = re.sub(r"(?<= line )\d{1,9}", lambda n: str(int(n[0]) + start), error.msg)
        return Gap(start + 1, start + len(lines), f"{type(error).__name__}: {message}", line)
    if start:
        _move_down(nodes, start)
    return nodes


def _move_down(nodes: list[ast.stmt], lines: int) -> None:
    """As `ast.increment_lineno`, which takes longer than parsing does."""
    pending: list[object] = [*nodes]
    for node in pending:
        if isinstance(node, list):
            pending += node
        elif isinstance(node, ast.AST):
            fields = vars(node)
            if "lineno" in fields:
                fields["lineno"] += lines
                fields["end_lineno"] += lines
            pending += fields.values()


class Recovery:
    """Goes from one unindented line to the next, in time linear in the text."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.quotes_pair_up = not starts_in_string(lines)[-1]
        self.never_closed: set[int] = set()  # lines that are known to leave a bracket open
        self.patience = _REREADINGS * sum(map(len, lines)) + 100_000

    def __iter__(self) -> Iterator[ast.stmt | Gap]:
        position = 0
        while position < len(self.lines):
            passage = self._read(position, looks_ahead=self.patience > 0)
            parsed = parse_lines(passage.lines, position)
            if isinstance(parsed, Gap):
                passage, parsed = self._cut_short(passage, parsed)
            if isinstance(parsed, Gap):
                yield from _salvage(passage, parsed)
            else:
                yield from passage.gaps
                yield from parsed
            position = passage.end

    def _cut_short(self, whole: _Passage, gap: Gap) -> tuple[_Passage, list[ast.stmt] | Gap]:
        """A string or bracket that is left open must not take the statements below with it."""
        if len(whole.lines) == 1:
            return whole, gap
        short = self._read(whole.start, looks_ahead=False)
        if short.end == whole.end:
            return whole, gap
        self.patience -= sum(map(len, whole.lines)) + len(whole.lines)
        if whole.is_closed and self.quotes_pair_up:
            return short, Gap(short.start + 1, short.end, gap.error, gap.error_line)
        return short, parse_lines(short.lines, short.start)

    def _read(self, start: int, looks_ahead: bool) -> _Passage:
        """If it looks ahead, an unindented line inside a string or brackets does not end it."""
        passage, lexer, is_decorated = _Passage(start), Lexer(), False
        while (number := passage.end) < len(self.lines):
            line = self.lines[number]
            if number > start and _STARTS_STATEMENT.match(line):
                goes_on = looks_ahead and self._goes_on(lexer, line)
                if not (goes_on if lexer.is_open else is_decorated):
                    break
            if lexer.is_open:
                passage.lines.append(line)
            else:
                is_decorated = line[:1] == "@" or (is_decorated and line.lstrip()[:1] in ("", "#"))
                passage.lines += self._translate(number, passage.gaps)
            lexer.feed(passage.lines[number - start], number)
        if looks_ahead:
            self.never_closed.update(lexer.brackets)
        passage.is_closed = not lexer.is_open
        return passage

    def _goes_on(self, lexer: Lexer, line: str) -> bool:
        if lexer.quote:
            return self.quotes_pair_up or not _HEADER.fullmatch(line.rstrip())
        is_hopeless = bool(lexer.brackets) and lexer.brackets[0] in self.never_closed
        return not (is_hopeless or _STARTS_DEFINITION.match(line))

    def _translate(self, number: int, gaps: list[Gap]) -> list[str]:
        """The start of a logical line as Python. It keeps its number of lines."""
        line = self.lines[number]
        if not magics.is_special(line):
            return [line]
        last = number
        while self.lines[last].endswith("\\") and last + 1 < len(self.lines):
            last += 1
        joined = " ".join(part.removesuffix("\\") for part in self.lines[number : last + 1])
        python = magics.as_python(joined.lstrip())
        if python is None:
            gaps.append(Gap(number + 1, last + 1))
        indentation = line[: len(line) - len(line.lstrip())]
        return [indentation + (python or "pass"), *[""] * (last - number)]


def _salvage(passage: _Passage, gap: Gap) -> list[ast.stmt | Gap]:
    """A stray line below a finished statement does not take that statement with it."""
    lines, cut = passage.lines, gap.error_line - 1 - passage.start
    is_stray = gap.error == _STRAY_INDENT and cut < len(lines)
    if not is_stray or lines[0].startswith(("def ", "class ", "@")):
        return [gap]
    above = parse_lines(lines[:cut], passage.start)
    if isinstance(above, Gap):
        return [gap]
    below = parse_lines(magics.dedented(lines[cut:]), passage.start + cut)
    if isinstance(below, Gap):
        return [*above, Gap(gap.error_line, gap.last, gap.error, gap.error_line)]
    return [*above, *below, *passage.gaps]
