"""Reads solution.ipynb. Only the text of its cells, and the pictures that this shows, go on."""

import copy
import re
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import jupytext
import nbformat

from gradeline.core.errors import UserError
from gradeline.core.spec import Exercise
from gradeline.course.lesson import Lesson, LessonCell
from gradeline.course.passages import Cut, Passage, marked_blocks, outermost
from gradeline.course.template import has_markers, hide_answers
from gradeline.source import magics
from gradeline.source.parsing import Cell, parse_cell
from gradeline.source.recovery import Gap, parse_lines
from gradeline.source.script_cells import WRITE_BELOW, blank_string
from gradeline.source.solution import without_ignored

# On a line of their own, as in `<!-- BEGIN SOLUTION why -->` or `=== END SOLUTION ===`.
_SOLUTION = re.compile(r"(?i)^\W*(BEGIN|END)[\s_-]*SOLUTION\b\W*(?:(\w+)\W*)?$")
_MARK_SCHEME = re.compile(r"(?i)^\W*(BEGIN|END) MARK SCHEME\W*$")
_REST_OF_CELL = re.compile(r"\s*\*\*SOLUTION:?\*\*:?")
_OTTER_BOUNDARY = re.compile(r"(?i)\s*#\s*(BEGIN|END)\s+(QUESTION|SOLUTION|PROMPT)[ \t]*(\n|$)")
_OTTER_FENCE = re.compile(r"\s*```otter\n((?:(?!```)[\s\S])*)```\s*")
_OTTER_NAME = re.compile(r"(?m)^name:\s*[\"']?(\w+)")
_ANSWER_TAGS = {"solution", "otter_assign_solution_cell"}
_SCRIPT_METADATA = {
    "jupytext": {
        "main_language": "python",
        "notebook_metadata_filter": "-all",
        "cell_metadata_filter": "-all",
        "comment_magics": False,
    }
}


@dataclass(frozen=True)
class _Source:
    """One of the author's cells."""

    kind: str
    passage: Passage
    attachments: dict[str, Any]
    is_answer: bool  # all of it, unless it has markers of its own
    name: str  # what otter or nbgrader calls its question


@dataclass(frozen=True)
class _TextAnswer:
    where: str
    text: str
    name: str


def read_notebook(path: Path, exercises: Sequence[Exercise]) -> Lesson:
    parts: list[LessonCell | _TextAnswer] = []
    code, first_cells, prose = [], [], []
    for source in _within_otters_blocks(list(_sources(path))):
        if source.kind == "code":
            passage = hide_answers(source.passage, exercises, whole=source.is_answer)
            code.append(passage)
            first_cells.append(len(parts))
            parts.append(LessonCell("code", passage.handed_out.strip("\n")))
        else:
            passage, pieces = _split_prose(source)
            prose.append(passage)
            parts += pieces
    in_code = {name for passage in code for name in _blank_strings(passage, exercises)}
    wanted = [e.id for e in exercises if e.kind == "written" and e.id not in in_code]
    names = _name_answers(parts, wanted, [exercise.id for exercise in exercises])
    cells = tuple(
        part if isinstance(part, LessonCell) else _asking_for(names.get(number))
        for number, part in enumerate(parts)
    )
    answers = {name: _model_answer(parts, number) for number, name in names.items()}
    return Lesson(_script(cells), cells, tuple(code), tuple(first_cells), tuple(prose), answers)


def _sources(path: Path) -> Iterator[_Source]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about cells' ids, which are not handed on
            text = path.read_text(encoding="utf-8-sig")
            notebook = nbformat.convert(nbformat.reader.reads(text), 4)  # type: ignore[no-untyped-call]
        for number, cell in enumerate(notebook.cells, start=1):
            kind, text = cell.cell_type, without_ignored(re.sub(r"\r\n?", "\n", cell.source))
            if kind == "markdown" and (fenced := _OTTER_FENCE.fullmatch(text)):
                kind, text = "raw", fenced[1]
            nbgrader, tags = cell.metadata.get("nbgrader", {}), cell.metadata.get("tags", ())
            yield _Source(
                kind,
                Passage(f"{path}, cell {number}", text, is_cell=True),
                dict(cell.get("attachments", {})),
                bool(nbgrader.get("solution") or _ANSWER_TAGS.intersection(tags)),
                nbgrader.get("grade_id", ""),
            )
    except (AttributeError, TypeError, ValueError, nbformat.ValidationError) as error:
        raise UserError(
            f"{path} is not a whole notebook. Open it in Jupyter, and save it again."
        ) from error


def _within_otters_blocks(sources: list[_Source]) -> Iterator[_Source]:
    """Without the raw cells that begin and end otter's questions, prompts and solutions."""
    name = ""
    begin: _Source | None = None
    inside: list[_Source] = []
    for source in sources:
        text = source.passage.text
        found = _OTTER_BOUNDARY.match(text) if source.kind == "raw" else None
        # A cell with both of its markers is an ordinary one.
        if not found or any(map(_SOLUTION.match, source.passage.lines[1:])):
            source = replace(source, name=source.name or name)
            if begin:
                inside.append(source)
            else:
                yield source
        elif found[2].upper() == "QUESTION":
            name = named[1] if (named := _OTTER_NAME.search(text)) else ""
        elif found[2].upper() == "SOLUTION":
            if bool(begin) == (found[1].upper() == "BEGIN"):
                raise UserError(f"{source.passage.where}: this solution marker has no partner.")
            # Where some of the code has markers, otter hands out the rest of it.
            is_marked = any(s.kind == "code" and has_markers(s.passage.text) for s in inside)
            for cell in inside:
                is_given = is_marked and cell.kind == "code"
                yield replace(cell, is_answer=cell.is_answer or not is_given)
            begin, inside = None if begin else source, []
    if begin:
        raise UserError(f"{begin.passage.where}: # BEGIN SOLUTION has no # END SOLUTION below it.")


def _split_prose(source: _Source) -> tuple[Passage, list[LessonCell | _TextAnswer]]:
    passage, lines = source.passage, source.passage.lines
    answers = [Cut(*block) for block in marked_blocks(passage, _SOLUTION)]
    if source.is_answer and not answers:
        answers = [Cut(1, len(lines))]
    answers += [Cut(n, len(lines)) for n, line in enumerate(lines, 1) if _REST_OF_CELL.match(line)]
    schemes = [Cut(*block) for block in marked_blocks(passage, _MARK_SCHEME, "MARK SCHEME")]
    passage = replace(passage, cuts=outermost(answers + schemes))

    def kept(first: int, last: int) -> LessonCell:
        removed = passage.removed
        text = "\n".join(lines[n - 1] for n in range(first, last + 1) if n not in removed)
        shown = {
            name: picture
            for name, picture in source.attachments.items()
            if re.search(rf"attachment:{re.escape(unquote(name))}(?![\w.-])", unquote(text))
        }
        return LessonCell(source.kind, text.strip("\n"), shown)

    pieces: list[LessonCell | _TextAnswer] = []
    done = 0
    for cut in outermost(answers):
        marker = _SOLUTION.match(lines[cut.first - 1])
        hidden = [line for c in outermost([cut, *schemes]) for line in lines[c.first - 1 : c.last]]
        text = "\n".join(t for t in hidden if not (_SOLUTION.match(t) or _MARK_SCHEME.match(t)))
        name = (marker and marker[2]) or source.name
        answer = _TextAnswer(passage.place(cut.first), _REST_OF_CELL.sub("", text).strip(), name)
        pieces += [kept(done + 1, cut.first - 1), answer]
        done = cut.last
    return passage, [*pieces, kept(done + 1, len(lines))]


def _blank_strings(passage: Passage, exercises: Sequence[Exercise]) -> Iterator[str]:
    stubs = [line.strip() for cut in passage.cuts for line in cut.stub]
    return (e.id for e in exercises if blank_string(e.id).partition("\n")[0] in stubs)


def _name_answers(
    parts: Sequence[LessonCell | _TextAnswer], wanted: list[str], ids: list[str]
) -> dict[int, str]:
    """By their names, and the rest in order. One that no exercise asks for is only left out."""
    names: dict[int, str] = {}
    unnamed: dict[int, _TextAnswer] = {}
    previous = None
    for number, part in enumerate(parts):
        if isinstance(part, LessonCell):
            previous = None if part.text.strip() else previous
            continue
        if part.name in wanted and part.name not in names.values():
            names[number] = part.name
        elif part.name not in ids and not (previous and previous.name == part.name):
            unnamed[number] = part
        previous = part
    left = [name for name in wanted if name not in names.values()]
    if left and unnamed and len(left) != len(unnamed):
        raise UserError(
            f"{next(iter(unnamed.values())).where}: it is not clear which text answers "
            f"{', '.join(left)}. Put the exercise's id after each marker, as in "
            f"<!-- BEGIN SOLUTION {left[0]} -->."
        )
    return names | dict(zip(unnamed, left, strict=False))


def _model_answer(parts: Sequence[LessonCell | _TextAnswer], start: int) -> str:
    """It may go on in the next cells."""
    texts = []
    first = parts[start]
    assert isinstance(first, _TextAnswer)
    for part in parts[start:]:
        if isinstance(part, _TextAnswer) and part.name == first.name:
            texts.append(part.text)
        elif part.text.strip():
            break
    return "\n\n".join(texts)


def _asking_for(name: str | None) -> LessonCell:
    return LessonCell("code", f"{WRITE_BELOW}\n{blank_string(name)}" if name else "")


def _script(cells: Sequence[LessonCell]) -> str:
    plain = (replace(c, text=_as_python(c.text)) if c.kind == "code" else c for c in cells)
    notebook = as_notebook([cell for cell in plain if cell.text.strip()], _SCRIPT_METADATA)
    return str(jupytext.writes(notebook, "py:percent"))


def as_notebook(cells: Sequence[LessonCell], metadata: dict[str, Any]) -> Any:
    """The same cells always give the same notebook."""
    v4: Any = nbformat.v4
    made = [
        getattr(v4, f"new_{cell.kind}_cell")(
            cell.text,
            id=f"cell-{number}",
            **{"attachments": dict(cell.attachments)} if cell.attachments else {},
        )
        for number, cell in enumerate(cells, start=1)
    ]
    return v4.new_notebook(cells=made, metadata=copy.deepcopy(metadata), nbformat_minor=5)


def _as_python(code: str) -> str:
    """What only Jupyter runs becomes a comment, or the code that it stands for."""
    lines = code.split("\n")
    if not isinstance(parse_lines(lines), Gap):
        return code
    lines = magics.cleaned(lines)
    statements = parse_cell(Cell("", 1, code))
    left_out = {n for s in statements if not s.node for n in range(s.first, s.last + 1)}
    inside = {n for s in statements if s.node for n in range(s.first, s.last + 1)}
    for number, line in enumerate(lines, start=1):
        bare = line.lstrip()
        margin = line[: len(line) - len(bare)]
        if number in left_out:
            lines[number - 1] = f"{margin}pass  # {bare}" if number in inside else f"# {line}"
        elif magics.is_special(line):
            lines[number - 1] = margin + (magics.as_python(bare) or bare)
    return "\n".join(lines).strip("\n")
