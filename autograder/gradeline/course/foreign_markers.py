"""Finds the markers of otter and nbgrader that are left once we have cut all that we can."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from gradeline.course.assignment import Assignment
from gradeline.course.supplied import PUBLIC_SUITE

_ENCLOSE = "Put # BEGIN SOLUTION and # END SOLUTION around the answer, on lines of their own."
_MOVE = "Move these tests to test_hidden.py, or public ones to test_public.py."
_GUIDE = "Move the text to the exercise's `guide` in assignment.toml."
_SEED = "Delete the marker: students need the seed, to get the values that you do."
_DELETE = "Delete the marker, with whatever students must not see."


def _block(words: str) -> str:
    """In capitals anywhere, as nbgrader finds it, or in any case alone in a line or comment."""
    loose = rf"(BEGIN|END)[\s_-]*{words}"
    return rf"\b(BEGIN|END) {words}\b|(?i:^\W*{loose}\W*$|<!--\s*{loose}\b)"


_FIXES = {
    re.compile(marker): fix
    for marker, fix in {
        _block("SOLUTION"): _ENCLOSE,
        r"#\s*SOLUTION|\*\*SOLUTION:?\*\*|\botter_assign_solution_cell\b": _ENCLOSE,
        r"(?i)^\s*[^#\s].*#\s*solution( no prompt)?\s*$": _ENCLOSE,
        _block("(HIDDEN )?TEST(S| CONFIG)"): _MOVE,
        r"#\s*(HIDDEN|(HASHED )?AUTOTEST)\b|(?i:^\s*#+\s*hidden( test)?[\s#]*$)": _MOVE,
        _block("MARK SCHEME"): _GUIDE,
        r"#\s*SEED\s*$": _SEED,
        _block("(PROMPT|IGNORE|QUESTION)"): _DELETE,
        r"#\s*(IGNORE|ASSIGNMENT CONFIG)\s*$|(?i:^\s*#+\s*ignore[\s#]*$)": _DELETE,
    }.items()
}
_TEXTS = (".ipynb", ".md", ".r", ".sql", ".txt")
_CELL = re.compile(r"# ?%%")
# As jupytext writes an answer cell's metadata. Without markers, nbgrader empties the whole cell.
_ANSWER_CELL = re.compile(r'# ?%%.*\bnbgrader=.*"solution": *true')


def foreign_markers(assignment: Assignment) -> Iterator[str]:
    """A complaint for each one that a handout would hold. They do not stop grading."""
    for passage in (*assignment.code, *assignment.lesson.prose):
        lines, removed = passage.lines, passage.removed
        for number, line in enumerate(lines, start=1):
            fix = _ENCLOSE if _is_bare_answer_cell(lines, number, removed) else _fix_for(line)
            if fix and number not in removed:
                yield _complaint(passage.place(number), line, fix)
    suite = [assignment.folder / name for name in PUBLIC_SUITE]
    texts = [path for path in assignment.files.values() if path.suffix.lower() in _TEXTS]
    for path in filter(Path.is_file, suite + texts):
        private = "to test_hidden.py" if path in suite else "out of it"
        lines = path.read_text(encoding="utf-8-sig", errors="replace").split("\n")
        for number, line in enumerate(lines, start=1):
            if _fix_for(line):
                fix = f"Students get this whole file. Move what is private {private}."
                yield _complaint(f"{path}, line {number}", line, fix)


def _fix_for(line: str) -> str:
    return next((fix for marker, fix in _FIXES.items() if marker.search(line)), "")


def _is_bare_answer_cell(lines: list[str], number: int, removed: Collection[int]) -> bool:
    if not _ANSWER_CELL.match(lines[number - 1]):
        return False
    end = next((n for n in range(number, len(lines)) if _CELL.match(lines[n])), len(lines))
    return not any(n in removed for n in range(number, end + 1))


def _complaint(place: str, line: str, fix: str) -> str:
    return (
        f"{place}: Gradeline does not act on this marker here, so students would get "
        f"what it marks. {fix}\n  {line.strip()[:200]}"
    )
