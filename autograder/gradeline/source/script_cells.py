"""The cells of a lesson's script, which start at `# %%`."""

import re
from collections.abc import Iterator

CELL_START = re.compile(r"^# ?%%(?=\s|$)(.*)\n?", re.MULTILINE)
WRITE_BELOW = "# TODO: write your answer between the triple quotes."

_BLANK_STRING = re.compile(rf'{re.escape(WRITE_BELOW)}\n(\w+) = """\s*"""')


def script_cells(script: str) -> Iterator[tuple[str, str]]:
    """The kind and the text of each, even if it is empty. The first lies above any marker."""
    parts = ["", *CELL_START.split(script)]
    for options, text in zip(parts[::2], parts[1::2], strict=True):
        is_prose = re.search(r"\[(markdown|md|raw)\]", options)
        text = re.sub(r"(?m)^# ?", "", text) if is_prose else text
        yield "markdown" if is_prose else "code", text.strip("\n")


def blank_string(name: str) -> str:
    return f'{name} = """\n\n"""'


def answer_asked_by(cell_text: str) -> str | None:
    """The written exercise, if its blank string is all that this cell holds."""
    found = _BLANK_STRING.fullmatch(cell_text.strip())
    return found[1] if found else None
