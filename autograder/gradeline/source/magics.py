"""Turns Jupyter's own syntax into Python, line for line, without IPython.

Each pattern is matched at the start of a line only, and in time linear in that line.
"""

import re
import textwrap

from gradeline.source.logical_lines import starts_in_string

_RUNS_ITS_CELL = re.compile(r"\s*%%(?:time|timeit|capture|prun)\b")
_CELL_MAGIC = re.compile(r"\s*%%\w+\b(?!\?)")
_ESCAPE = re.compile(r"[%!?]|(?P<target>[\w ,.*]+(?:\[[^\]=]*\] *)?=\s*)(?=!|%\w)")
_HELP = re.compile(r"[^#'\"]*[\w*\]]\?\??\s*")
_TIMED = re.compile(r"%(?:time|prun)\s+(?:--no-raise-error\s+)?(?![\s%!]|-[a-zA-Z] )(.+)")
_RUN = re.compile(r"%run\s+(?:-\w\s+)*[\"']?(?:\S*[/\\])?(\w+)(?:\.py|\.ipynb)?(?:[\"'\s]|$)")
_AUTOMAGIC = re.compile(
    r"(?:cat|cd|conda|env|load_ext|ls|matplotlib|mkdir|pip|pylab|run|time|timeit) +[^\s=(]"
)
_IPYTHON_PROMPT = re.compile(r"(?:(?:\[nav\]|\[ins\])? )?In \[\d+\]: |\s*\.{3,}: ?")
_FIRST_PROMPT = re.compile(r"\s*>>>(?:[ \t]|$)")
_NEXT_PROMPT = re.compile(r"\s*\.\.\.(?:[ \t]|$)")
_PYLAB = (
    "import numpy, matplotlib, numpy as np, matplotlib.pyplot as plt; "
    "from matplotlib import pylab, mlab, pyplot"
)
_PYLAB_NAMES = "; from matplotlib.pylab import *; from numpy import *"


def cleaned(lines: list[str]) -> list[str]:
    """Without pasted prompts, shared indentation, and the cell magics that run their cell."""
    start = first_filled(lines)
    if any(map(_IPYTHON_PROMPT.match, lines[start : start + 2])):
        lines = [_without(_IPYTHON_PROMPT, line) for line in lines]
    lines = _without_python_prompts(lines)
    for number in range(start, len(lines)):
        if lines[number].strip() and not runs_its_cell(lines[number]):
            break
        lines[number] = ""
    return dedented(lines) if lines[first_filled(lines)][:1].isspace() else lines


def first_filled(lines: list[str]) -> int:
    return next((number for number, line in enumerate(lines) if line.strip()), 0)


def dedented(lines: list[str]) -> list[str]:
    return textwrap.dedent("\n".join(lines)).split("\n")


def _without(prompt: re.Pattern[str], line: str) -> str:
    return line[found.end() :] if (found := prompt.match(line)) else line


def _without_python_prompts(lines: list[str]) -> list[str]:
    """An example in a docstring keeps its prompts."""
    if not any(">>>" in line for line in lines):
        return list(lines)
    stripped, is_pasted = [], False
    for line, is_text in zip(lines, starts_in_string(lines), strict=False):
        prompt = None if is_text else _FIRST_PROMPT.match(line)
        prompt = prompt or (_NEXT_PROMPT.match(line) if is_pasted else None)
        is_pasted = bool(prompt)
        stripped.append(line[prompt.end() :] if prompt else line)
    return stripped


def runs_its_cell(line: str) -> bool:
    return bool(_RUNS_ITS_CELL.match(line))


def is_cell_magic(line: str) -> bool:
    return bool(_CELL_MAGIC.match(line))


def is_automagic(line: str) -> bool:
    """Alone in a cell, a magic needs no percent sign, as in `pip install numpy`."""
    return bool(_AUTOMAGIC.match(line))


def is_special(line: str) -> bool:
    """Whether a logical line that starts so is a magic, a shell command or a call for help."""
    if "%" not in line and "!" not in line and "?" not in line:
        return False
    return bool(_ESCAPE.match(line.lstrip()) or _HELP.fullmatch(line))


def as_python(line: str) -> str | None:
    """What a special line does to the student's names, if anything. It has no indentation."""
    escape = _ESCAPE.match(line)
    target = (escape and escape["target"]) or ""
    command = line[len(target) :]
    if timed := _TIMED.match(command):
        return target + timed[1]
    if run := _RUN.match(command):
        return f"from {run[1]} import *"
    if command.split()[:1] == ["%pylab"]:
        return _PYLAB if "--no-import-all" in command else _PYLAB + _PYLAB_NAMES
    return None
