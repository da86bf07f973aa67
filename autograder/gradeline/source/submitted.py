"""Finds the code among a submission's files, and the file that holds the answers."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from gradeline.core.archive import REFUSALS, Files
from gradeline.core.errors import Unreadable
from gradeline.core.spec import Spec
from gradeline.source.parsing import Cell
from gradeline.source.program import Program

MAX_CODE = 2 * 2**20  # characters in one file, without a notebook's outputs
MAX_DATA_BYTES = 20 * 2**20

_NOT_CODE = {
    b"%PDF": "a PDF",
    b"PK\x03\x04": "a Word file or a renamed zip",
    b"\xff\xfe": "saved as UTF-16, not UTF-8",
    b"\xfe\xff": "saved as UTF-16, not UTF-8",
    b"<!DOCTYPE": "a web page",
    b"<html": "a web page",
    b"{\\rtf": "a rich text file",
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7z archive",
    b"\x1f\x8b": "a gzip archive",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
}
_MAY_BE_CODE = re.compile(r"\.(py|ipynb)\b|\.(json|txt)$|(^|/)[^./]+$", re.IGNORECASE)
_WRITES_MODULE = re.compile(r"\s*%%writefile\s+(\S+\.py)\s*\n")
_ADVICE = "Hand in the notebook (.ipynb) or the script (.py) itself."


def mentions_answers(text: str, spec: Spec) -> bool:
    """Whether some text seems to define an exercise's name. Takes time linear in its length."""
    names = [re.escape(exercise.id) for exercise in spec.exercises]
    name = f"(?:{'|'.join(names)})"
    definition = rf"(?:def|class)\s+{name}\b"
    # Unanchored, each of a line's many `name:` would search the rest of that line for `=`.
    annotated = rf"^[^\w\n]*{name}[ \t]*:[^=\n]*="
    # A pattern that starts with a name is found far faster than one that starts with `\b`.
    assignments = (rf"{one}(?<!\w{one})\s*=" for one in names)
    return any(re.search(p, text, re.MULTILINE) for p in (definition, annotated, *assignments))


class SubmittedCode:
    def __init__(self, files: Files, spec: Spec) -> None:
        self.files = files
        self.spec = spec
        self.sources: dict[str, tuple[Cell, ...]] = {}
        self.problems = files.get(REFUSALS, b"").decode().splitlines()
        self.other_files: list[str] = []  # as problems, if no file can be graded
        for name, content in sorted(files.items()):
            try:
                self._read(name, content)
            except Unreadable as problem:
                is_code = re.search(r"\.(py|ipynb)\b", name, re.IGNORECASE)
                (self.problems if is_code else self.other_files).append(str(problem))
        self.candidates = [
            name
            for name, cells in self.sources.items()
            if mentions_answers("\n".join(cell.text for cell in cells if cell.is_code), spec)
        ] or [name for name in self.sources if re.search(r"\.(py|ipynb)$", name, re.IGNORECASE)]
        if not self.candidates:
            causes = " ".join((self.problems or self.other_files)[:3])
            empty = "It has no Python file." if files else "The submission is empty."
            raise Unreadable(f"{causes or empty} {_ADVICE}")

    def _read(self, name: str, content: bytes) -> None:
        for start, kind in _NOT_CODE.items():
            if content[:100].lstrip()[: len(start)].lower() == start.lower():
                raise Unreadable(f"{name} is {kind}.")
        if name == REFUSALS or not _MAY_BE_CODE.search(name):
            return
        text = content.decode("utf-8-sig", errors="replace")
        if not text or text.isspace():
            if not name.endswith("__init__.py"):
                raise Unreadable(f"{name} is empty.")
        elif text.lstrip()[0] == "{":
            self._add(name, tuple(_notebook_cells(name, text)))
        else:
            self._add(name, (Cell(name, None, _unix(text)),))

    def _add(self, name: str, cells: tuple[Cell, ...]) -> None:
        if not cells:
            raise Unreadable(f"{name} is empty.")
        if sum(len(cell.text) for cell in cells) > MAX_CODE:
            raise Unreadable(f"{name} has more than the limit of {MAX_CODE >> 20} MB of code.")
        self.sources[name] = cells
        for cell in cells:
            if cell.number and (magic := _WRITES_MODULE.match(cell.text)):
                module = str(PurePosixPath(name).parent / PurePosixPath(magic[1]).name)
                self.sources.setdefault(module, (Cell(module, None, cell.text[magic.end() :]),))

    def program(self, main: str) -> Program:
        """With only the other files whose names the code mentions."""
        sources: dict[str, tuple[Cell, ...]] = {}
        text, found = "", [main]
        while found:
            sources |= {name: self.sources[name] for name in found}
            text += "\n".join(cell.text for name in found for cell in sources[name] if cell.is_code)
            imports = " ".join(n for n in text.split("\n") if "import" in n or "%run" in n)
            words = set(re.findall(r"\w+", imports))
            found = [n for n in self.sources if n not in sources and _module_name(n) in words]
        folder = PurePosixPath(main).parent
        data, room = {}, MAX_DATA_BYTES
        for name, content in self.files.items():
            path = PurePosixPath(name)
            if name != main and path.name in text and len(content) <= room:
                room -= len(content)
                data[
                    str(path.relative_to(folder)) if path.is_relative_to(folder) else path.name
                ] = content
        return Program(self.spec, main, sources, data)

    def choose(self, attempts: dict[str, dict[str, str]]) -> tuple[str, str]:
        """The file to grade and, if another holds different answers, why it was this one."""
        tests: dict[str, Callable[[str], Any]] = {
            "it attempts the most exercises": lambda name: -len(attempts[name]),
            "it has the template's name": lambda name: PurePosixPath(name).stem != self.spec.stem,
            "it lies in the topmost folder": lambda name: name.count("/"),
            "it is a notebook": lambda name: not self.sources[name][0].number,
            "its name sorts first": lambda name: name,
        }
        best, *others = sorted(attempts, key=lambda name: [test(name) for test in tests.values()])
        rivals = [name for name in others if not attempts[name].items() <= attempts[best].items()]
        if not rivals:
            return best, ""
        why = next(why for why, test in tests.items() if test(best) != test(rivals[0]))
        return best, f"Graded {best} rather than {', '.join(rivals[:5])}, because {why}."


def _module_name(file: str) -> str:
    path = PurePosixPath(file)
    return path.parent.name if path.stem == "__init__" else path.stem


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")


def _notebook_cells(name: str, text: str) -> Iterator[Cell]:
    """Reads formats 3 and 4, and relies on nothing but each cell's type and source."""
    try:
        notebook = json.loads(text, strict=False)
        cells = notebook.get("cells") or [c for w in notebook["worksheets"] for c in w["cells"]]
        for number, cell in enumerate(cells, start=1):
            source: Any = cell.get("source") or cell.get("input") or ""
            if isinstance(source, list):
                has_ends = any(line.endswith("\n") for line in source)
                source = ("" if has_ends else "\n").join(source)
            clean = _unix(source).encode(errors="replace").decode()
            yield Cell(name, number, clean, cell.get("cell_type", "code") == "code")
    except json.JSONDecodeError as error:
        is_cut = not text.rstrip().endswith("}") or error.pos >= len(text.rstrip())
        cause = "is truncated" if is_cut else "is not valid JSON"
        raise Unreadable(f"The notebook {name} {cause}. Save it again.") from error
    except (AttributeError, KeyError, TypeError, ValueError, RecursionError) as error:
        raise Unreadable(f"{name} is not a notebook with cells.") from error
