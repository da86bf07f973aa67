"""A part of an author's source, and the cuts that make it fit to hand out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from gradeline.core.errors import UserError


@dataclass(frozen=True)
class Cut:
    first: int
    last: int
    stub: tuple[str, ...] = ()  # the lines that students get instead

    def touches(self, first: int, last: int) -> bool:
        return self.first <= last and first <= self.last


@dataclass(frozen=True)
class Passage:
    """A whole file, or one cell of a notebook."""

    where: str  # the path, and the cell
    text: str
    is_cell: bool = False
    cuts: tuple[Cut, ...] = ()  # in order, and apart

    @property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @property
    def removed(self) -> set[int]:
        return {number for cut in self.cuts for number in range(cut.first, cut.last + 1)}

    @property
    def handed_out(self) -> str:
        lines = self.lines
        for cut in reversed(self.cuts):
            lines[cut.first - 1 : cut.last] = cut.stub
        return "\n".join(lines)

    def place(self, line: int | None) -> str:
        return f"{self.where}, line {line}"


def marked_blocks(
    passage: Passage, marker: re.Pattern[str], words: str = "SOLUTION"
) -> list[tuple[int, int]]:
    """The line numbers of each pair of markers. The pattern's first group is BEGIN or END."""
    blocks = []
    begin = None
    for number, line in enumerate(passage.lines, start=1):
        if not (found := marker.search(line)):
            continue
        where = passage.place(number)
        if found[1].upper() == "BEGIN":
            if begin:
                raise UserError(f"{where}: add # END {words} for the block on line {begin} first.")
            begin = number
        elif begin:
            blocks.append((begin, number))
            begin = None
        else:
            raise UserError(f"{where}: # END {words} has no # BEGIN {words} above it.")
    if begin:
        raise UserError(f"{passage.place(begin)}: # BEGIN {words} has no # END {words} below it.")
    return blocks


def outermost(cuts: Iterable[Cut]) -> tuple[Cut, ...]:
    """In order. A cut that starts inside another becomes part of it."""
    kept: list[Cut] = []
    for cut in sorted(cuts, key=lambda cut: (cut.first, -cut.last)):
        if kept and cut.first <= kept[-1].last:
            kept[-1] = Cut(kept[-1].first, max(kept[-1].last, cut.last), kept[-1].stub)
        else:
            kept.append(cut)
    return tuple(kept)
