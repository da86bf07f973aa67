"""The main file as a lesson: its cells, its headings, and the code of each plot."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from gradeline.core.spec import plot_labels
from gradeline.source.parsing import Statement
from gradeline.source.program import Program

_CELL_MARK = re.compile(r"#\s*(%%|In ?\[)")
_NEW_PART = re.compile(r"#+\s*BEGIN[\s_-]*SOLUTION", re.IGNORECASE)
_CHECKING_NAMES = {"grader", "otter", "start_grader"}  # of the cells that a handout adds

Heading = Literal["text", "comment", "label"]


@dataclass(eq=False)
class Block:
    """A notebook's cell, or its like in a script."""

    statements: list[Statement] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)  # of the plots that are drawn here
    starts_question: bool = False  # the lesson's text stands just above it

    @cached_property
    def runnable(self) -> list[Statement]:
        return [statement for statement in self.statements if statement.node]

    @cached_property
    def members(self) -> set[Statement]:
        return set(self.statements)


class FileOutline:
    def __init__(self, program: Program, statements: list[Statement]) -> None:
        self.program = program
        self.statements = statements
        self.owners = {name: e.id for e in program.spec.exercises for name in e.names}
        self._plots = {e.id for e in program.spec.exercises if e.is_plot}
        self._lesson = _Lesson(program.spec.template, self._plots)

    def is_students(self, statement: Statement, plot: str = "") -> bool:
        """For a plot, a line that the lesson has in another cell is still the student's own."""
        if plot not in self._labelled or statement not in self._labelled[plot].members:
            return is_students(self.program, statement)
        supplied = self._lesson.beside.get(plot, ())
        return not (_is_check(statement) or all(s.strip() in supplied for s in statement.lines))

    def plot_blocks(self, plot: str) -> list[Block]:
        """The one with the label, and those below it that are part of the same question."""
        if plot not in self._labelled:
            return []
        found = [self._labelled[plot]]
        for block in self._blocks[self._blocks.index(found[0]) + 1 :]:
            binds_answer = any(self.owners.keys() & s.names.bound for s in block.statements)
            if block.labels or block.starts_question or (binds_answer and found[0].statements):
                break
            found.append(block)
        return found

    def plot_code(self, plot: str) -> list[Statement]:
        return self._plot_code.get(plot, [])

    @cached_property
    def _plot_code(self) -> dict[str, list[Statement]]:
        return {
            plot: [
                s for b in self.plot_blocks(plot) for s in b.statements if self.is_students(s, plot)
            ]
            for plot in self._plots
        }

    @cached_property
    def _labelled(self) -> dict[str, Block]:
        """Of several blocks with one label, the lowest that is not as it was handed out."""
        found: dict[str, Block] = {}
        for block in self._blocks if self._plots else ():
            for plot in block.labels:
                lines = {line.strip() for s in block.statements for line in s.lines}
                if plot not in found or lines - self._lesson.beside.get(plot, set()):
                    found[plot] = block
        return found

    @cached_property
    def _blocks(self) -> list[Block]:
        lines = [item for item in self._items if isinstance(item, str)]
        has_cells = any(map(_CELL_MARK.match, lines))
        lost = self._plots.difference(*(_labels(line, self._plots) for line in lines))
        blocks = [Block()]

        def new_block() -> Block:
            if blocks[-1].statements:
                blocks.append(Block())
            return blocks[-1]

        for item in self._items:
            if isinstance(item, Statement):
                is_answer = not has_cells and self.owners.keys() & item.names.bound
                (new_block() if is_answer else blocks[-1]).statements.append(item)
            elif labels := _labels(item, self._plots):
                if blocks[-1].labels or (blocks[-1].statements and not has_cells):
                    blocks.append(Block())
                blocks[-1].labels = labels
            elif item in self._lesson.text:
                if not lost.issuperset(blocks[-1].labels):
                    blocks.append(Block())
                new_block().starts_question = True
                # Where the label was deleted, the question's last line does its work.
                blocks[-1].labels += [p for p in self._lesson.above.get(item, ()) if p in lost]
            elif _CELL_MARK.match(item):
                new_block()
        return blocks

    @cached_property
    def headings(self) -> dict[Statement, set[Heading]]:
        """What the lesson has between each statement and the one before it."""
        found: dict[Statement, set[Heading]] = {}
        above: set[Heading] = set()
        for item in self._items:
            if isinstance(item, Statement):
                found[item], above = above, set()
            elif _labels(item, self._plots):
                above |= {"label", "comment"}
            elif _is_prose(item) and (item in self.program.supplied_lines or _NEW_PART.match(item)):
                above.add("text" if item in self._lesson.text else "comment")
        return found

    @cached_property
    def _items(self) -> list[Statement | str]:
        """The statements, and between them the comments. A notebook reads as a script would."""
        by_cell: dict[int | None, list[Statement]] = {}
        for statement in self.statements:
            by_cell.setdefault(statement.cell.number, []).append(statement)
        items: list[Statement | str] = []
        for cell in self.program.sources[self.program.main]:
            lines = [(line if cell.is_code else f"# {line}").strip() for line in cell.lines]
            items += ["# %%"] if cell.number else []
            done = 0
            for statement in by_cell.get(cell.number, ()):
                items += [*_comments(lines[done : statement.first - 1]), statement]
                done = statement.last
            items += _comments(lines[done:])
        return items


class _Lesson:
    """The template's text, and what it says around each plot's label."""

    def __init__(self, template: str, plots: set[str]) -> None:
        self.text: set[str] = set()  # the lines of its Markdown
        self.above: dict[str, list[str]] = {}  # for the last such line before a label, its plots
        self.beside: dict[str, set[str]] = {}  # for each plot, the lines of its cell
        lines = [line.strip() for line in template.split("\n")]
        counts = Counter(lines)
        cell, is_text, last = {""}, False, ""
        for line in lines:
            if _CELL_MARK.match(line):
                cell, is_text = {""}, "[markdown]" in line
            elif is_text and _is_prose(line):
                self.text.add(line)
                last = line if counts[line] == 1 else last
            elif labels := _labels(line, plots):
                self.above.setdefault(last, labels)
                self.beside |= dict.fromkeys(labels, cell)
            cell.add(line)


def is_students(program: Program, statement: Statement) -> bool:
    return not (_is_check(statement) or program.is_supplied(statement))


def _is_check(statement: Statement) -> bool:
    return bool(_CHECKING_NAMES & (statement.names.bound | statement.names.now.all))


def _labels(line: str, plots: set[str]) -> list[str]:
    """A remark such as `# Plot: rain against year` is no label."""
    labels = plot_labels(line)
    return labels if plots.issuperset(labels) else []


def _comments(lines: list[str]) -> Iterator[str]:
    return (line for line in lines if line.startswith("#"))


def _is_prose(line: str) -> bool:
    return not _CELL_MARK.match(line) and len(line.split()) > 2
