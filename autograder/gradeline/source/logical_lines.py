"""Follows strings and brackets from line to line, in code that may be broken.

Python's own tokenizer stops at the first fault, so it cannot find what lies beyond one.
"""

import re
from collections.abc import Sequence

_MARK = re.compile(r"\"{3}|'{3}|[\"'#()\[\]{}]")
_ESCAPE_OR_END = {quote: re.compile(rf"\\.?|{quote}") for quote in ('"', "'", '"""', "'''")}


class Lexer:
    def __init__(self) -> None:
        self.quote = ""  # of the string that is open
        self.brackets: list[int] = []  # the line of each one that is open
        self.is_joined = False  # to the next line, by a backslash

    @property
    def is_open(self) -> bool:
        """Whether the next line goes on with this logical line."""
        return bool(self.quote or self.brackets or self.is_joined)

    def feed(self, line: str, number: int) -> None:
        self.is_joined = line.endswith("\\")
        position = 0
        while found := (_ESCAPE_OR_END[self.quote] if self.quote else _MARK).search(line, position):
            mark, position = found[0], found.end()
            if self.quote:
                self.quote = "" if mark == self.quote else self.quote
            elif mark == "#":
                self.is_joined = False
                break
            elif mark in "([{":
                self.brackets.append(number)
            elif mark in ")]}":
                del self.brackets[-1:]
            else:
                self.quote = mark
        if len(self.quote) == 1 and not self.is_joined:
            self.quote = ""


def starts_in_string(lines: Sequence[str]) -> list[bool]:
    """For each line, and lastly for the end of the text."""
    lexer, found = Lexer(), [False]
    for line in lines:
        if '"' in line or "'" in line or len(lexer.quote) == 1:
            lexer.feed(line, 0)
        found.append(bool(lexer.quote))
    return found
