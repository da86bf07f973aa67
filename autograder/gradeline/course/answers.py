"""Finds where an author's code answers each exercise, and refuses to hand out a solved one."""

import ast
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gradeline.core.errors import UserError
from gradeline.core.spec import Exercise, Module, Spec, plot_labels
from gradeline.course.lesson import Lesson
from gradeline.course.passages import Passage
from gradeline.course.template import assigned_names, span, statements
from gradeline.source.names import Names, root_name, scan
from gradeline.source.script_cells import answer_asked_by

Place = tuple[int, int]  # which passage, and which line of it

_ENCLOSE = "Put # BEGIN SOLUTION and # END SOLUTION around its answer."


def as_module(path: str, code: Passage, exercises: Sequence[Exercise]) -> Module:
    """Without markers it is a helper, whatever it defines."""
    answers = _Answers([code])
    asked = (name for exercise in exercises for name in exercise.names)
    names = tuple(name for name in asked if code.cuts and answers.defines(name))
    module = Module(path, code.handed_out, bool(code.cuts), names)
    if code.cuts and not all(part.isidentifier() for part in module.name.split(".")):
        raise UserError(f"{code.where} cannot be imported. Name it with letters, digits and _.")
    for name in names:
        answers.place_of(name)
    return module


def answer_cells(path: Path, lesson: Lesson, spec: Spec) -> dict[str, int]:
    """For each exercise, the cell in which students finish it or, if in a module, first use it."""
    answers = _Answers(lesson.code)
    elsewhere = {name for module in spec.modules for name in module.names}
    in_text = {answer_asked_by(cell.text): n for n, cell in enumerate(lesson.cells)}

    def cell_of(name: str) -> int:
        if name in lesson.text_answers:
            return in_text[name]
        if answers.defines(name):
            return lesson.cell_at(*answers.place_of(name))
        if name in elsewhere:
            word = re.compile(rf"\b{name}\b")
            using = (
                n for n, c in enumerate(lesson.cells) if c.kind == "code" and word.search(c.text)
            )
            return next(using, len(lesson.cells) - 1)
        raise UserError(
            f"{path} does not define {name}. Define it there or in one of the supplied files, "
            "between solution markers, or remove that exercise."
        )

    def cell_of_plot(name: str) -> int:
        if place := answers.place_of_plot(name):
            return lesson.cell_at(*place)
        raise UserError(
            f"{path} has no plot {name}. Put the line `# Plot: {name}` above its "
            "# BEGIN SOLUTION, or remove that exercise."
        )

    return {
        e.id: cell_of_plot(e.id) if e.is_plot else max(map(cell_of, e.names))
        for e in spec.exercises
    }


class _Step(NamedTuple):
    place: Place
    node: ast.stmt
    names: Names
    is_hidden: bool

    def changes(self, name: str) -> bool:
        """As `x = x.dropna()`, `x["a"] = 1` and `x.fit(a, b)` do."""
        is_call = isinstance(self.node, ast.Expr) and root_name(self.node.value) == name
        is_update = isinstance(self.node, ast.AugAssign) or name in self.names.now.all
        is_loop = isinstance(self.node, ast.For | ast.While) and name in self.names.now.all
        is_stored_into = name in self.names.now.stored_into
        return is_call or is_loop or is_stored_into or (name in self.names.bound and is_update)


class _Answers:
    """The code of one file, with its answers already cut."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.passages = passages
        self._steps = [
            _Step((n, node.lineno), node, scan(node), any(c.touches(*span(node)) for c in p.cuts))
            for n, p in enumerate(passages)
            for node in statements(p)
        ]

    def defines(self, name: str) -> bool:
        return any(name in step.names.bound - step.names.imported.keys() for step in self._steps)

    def place_of(self, name: str) -> Place:
        """Where students finish it."""
        binding = [step for step in self._steps if name in step.names.bound]
        hidden = [step for step in binding if step.is_hidden]
        for step in binding:
            is_built_on = hidden and hidden[0].place < step.place and step.changes(name)
            if step.is_hidden or is_built_on or name not in assigned_names(step.node):
                continue
            # A variable may be begun for the student, who then changes it.
            later = (s for s in self._steps if s.is_hidden and s.place > step.place)
            changing = [s for s in later if s.changes(name)]
            if name in step.names.defined or not changing:
                raise self._solved(step.place, name)
            hidden += changing[:1]
        if not hidden:
            raise self._solved(binding[0].place, name)
        return max(step.place for step in hidden)

    def place_of_plot(self, name: str) -> Place | None:
        for number, passage in enumerate(self.passages):
            for line, text in enumerate(passage.lines, start=1):
                if name not in plot_labels(text):
                    continue
                kept = name in (n for t in passage.handed_out.split("\n") for n in plot_labels(t))
                if not kept:
                    raise UserError(
                        f"{passage.place(line)}: students need this label. "
                        "Move it above # BEGIN SOLUTION."
                    )
                if not any(cut.last >= line for cut in passage.cuts):
                    raise self._solved((number, line), name)
                return number, line
        return None

    def _solved(self, place: Place, name: str) -> UserError:
        where = self.passages[place[0]].place(place[1])
        return UserError(f"{where}: {name} would be handed out solved. {_ENCLOSE}")
