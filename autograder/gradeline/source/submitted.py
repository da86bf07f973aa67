"""Finds the file that holds a submission's answers, and the files that it needs.

This runs in the judge, so its time is linear in the student's text.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from gradeline.core.archive import REFUSALS, Files
from gradeline.core.errors import Unreadable
from gradeline.core.file_names import CODE_ENDING, folded, is_code_file
from gradeline.core.handout_prose import ANSWER_LABEL
from gradeline.core.spec import Module, Spec
from gradeline.source.mentions import defines, mentions_answers
from gradeline.source.modules import copies_of, is_edited
from gradeline.source.parsing import Cell
from gradeline.source.pasted import PastedPictures
from gradeline.source.program import Program
from gradeline.source.reading import read_each, written_modules

MAX_CANDIDATES = 100
MAX_PROGRAM_CODE = 10 * 2**20  # characters in one file and all that it imports
MAX_DATA_BYTES = 20 * 2**20

_IMPORTS = re.compile(r"import|\brun\b")
_NAME_PART = re.compile(r"""[^\s/\\'"`()\[\]{},:=+*]+""")
_LONGEST_NAME = 255
_ADVICE = "Hand in the notebook (.ipynb) or the script (.py) itself."


class _Mentions(NamedTuple):
    """What one file's code may refer to, among the submission's other files."""

    size: int
    modules: set[str]
    name_parts: set[str]


class SubmittedCode:
    def __init__(self, files: Files, spec: Spec) -> None:
        self.files = files
        self.spec = spec
        self.sources: dict[str, tuple[Cell, ...]] = {}
        self.problems = files.get(REFUSALS, b"").decode().splitlines()
        self.other_files: list[str] = []  # as problems, if no file can be graded
        self.pictures = PastedPictures(files, set(spec.template.split("\n")))
        self._read_sources()
        self.modules: dict[str, str] = {}  # by path: supplied ones that the student may have edited
        self._handed_in: list[str] = []
        self._take_modules()
        self.candidates = self._find_candidates()
        self._modules: defaultdict[str, list[str]] = defaultdict(list)
        for name in self.sources:
            self._modules[_module_name(name)].append(name)
        self._name_parts = {name: _name_parts(name.rpartition("/")[2]) for name in files}
        self._all_name_parts = set().union(*self._name_parts.values())
        self._mentions: dict[str, _Mentions] = {}

    def _read_sources(self) -> None:
        problems: dict[str, str] = {}
        for name, cells, _ in read_each(self.files, problems):
            self.sources[name] = tuple(map(self.pictures.taken_from, cells))
            for module, written in written_modules(name, cells).items():
                self.sources.setdefault(module, written)
        for name, problem in problems.items():
            is_code = re.search(rf"{CODE_ENDING}\b", name, re.IGNORECASE)
            (self.problems if is_code else self.other_files).append(problem)

    def _take_modules(self) -> None:
        """Takes the student's copies of the supplied modules out of the other sources."""
        for module in self.spec.modules:
            copies = copies_of(module, self.sources, partial(self._is_renamed, module))
            texts = [self.sources.pop(name)[0].text for name in copies]
            if module.has_todo:
                self.modules[module.path] = (texts or [module.text])[0]
                self._handed_in += copies[:1]
                if not (copies or any(defines(self._code(n), module.names) for n in self.sources)):
                    self.problems.append(f"{module.path} is missing. Hand it in too.")
            elif texts and is_edited(module, texts[0]):
                # What the student added is kept. What we supplied comes last, and so counts.
                self.modules[module.path] = f"{texts[0]}\n{module.text}"

    def _is_renamed(self, module: Module, file: str) -> bool:
        code = self._code(file)
        others = {name for e in self.spec.exercises for name in e.names} - set(module.names)
        is_lesson = PurePosixPath(file).stem in (self.spec.stem, "solution")
        return not is_lesson and defines(code, module.names) and not defines(code, others)

    def _holds_answers(self, name: str) -> bool:
        is_labelled = any(ANSWER_LABEL.search(cell.text) for cell in self.sources[name])
        return is_labelled or mentions_answers(self._code(name), self.spec)

    def _find_candidates(self) -> list[str]:
        found = list(filter(self._holds_answers, self.sources))
        if len(found) > MAX_CANDIDATES:
            raise Unreadable(f"More than {MAX_CANDIDATES} files seem to hold answers. {_ADVICE}")
        if self._handed_in and not found:  # the modules are all the work
            name = f"the module {self._handed_in[0]}".replace("/", ".")
            self.sources[name] = (Cell(name, None, ""),)
            return [name]
        found = found or list(filter(is_code_file, self.sources))
        if not found:
            causes = " ".join((self.problems or self.other_files)[:3])
            empty = "It has no Python file." if self.files else "The submission is empty."
            raise Unreadable(f"{causes or empty} {_ADVICE}")
        return found[:MAX_CANDIDATES]

    def _code(self, name: str) -> str:
        return "\n".join(cell.text for cell in self.sources[name] if cell.is_code)

    def _mentioned_in(self, name: str) -> _Mentions:
        if name not in self._mentions:
            code = self.modules[name] if name in self.modules else self._code(name)
            lines = [line for line in code.split("\n") if line[:2] != "# "]  # most of a lesson
            imports = " ".join(filter(_IMPORTS.search, lines))
            modules = self._modules.keys() & re.findall(r"\w+", imports)
            name_parts = _name_parts("\n".join(lines)) & self._all_name_parts
            self._mentions[name] = _Mentions(len(code), modules, name_parts)
        return self._mentions[name]

    def program(self, main: str) -> Program:
        """With only the other files whose names the code mentions."""
        reached, size = [main, *self.modules], 0
        modules: set[str] = set()
        name_parts: set[str] = set()
        for name in reached:
            mentions = self._mentioned_in(name)
            size += mentions.size
            if size > MAX_PROGRAM_CODE:
                limit = f"{MAX_PROGRAM_CODE >> 20} MB"
                raise Unreadable(f"{main} imports more than the limit of {limit} of code.")
            new = sorted(mentions.modules - modules)
            reached += [file for module in new for file in self._modules[module] if file != main]
            modules |= mentions.modules
            name_parts |= mentions.name_parts
        sources = {name: self.sources[name] for name in reached if name not in self.modules}
        for path, text in self.modules.items():
            beside = main[: main.rfind("/") + 1] + path
            sources[beside] = (Cell(beside, None, text),)
        return Program(self.spec, main, sources, self._data(main, name_parts))

    def _data(self, main: str, name_parts: set[str]) -> Files:
        folder = main[: main.rfind("/") + 1]
        data, room = {}, MAX_DATA_BYTES
        for name, content in self.files.items():
            if name != main and self._name_parts[name] <= name_parts and len(content) <= room:
                room -= len(content)
                start = len(folder) if name.startswith(folder) else name.rfind("/") + 1
                data[name[start:]] = content
        return data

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


def _name_parts(text: str) -> set[str]:
    """A file's name can hold spaces, so it counts as mentioned where all of its parts are."""
    return {folded(part) for part in set(_NAME_PART.findall(text)) if len(part) <= _LONGEST_NAME}
