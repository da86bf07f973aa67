"""What loading found out about each answer."""

import ast
import contextlib
import difflib
import hashlib
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from types import ModuleType

import numpy as np
import pandas as pd

from gradeline.core.spec import Exercise
from gradeline.protocol.messages import MAX_SHOWN_CODE, MAX_WRITTEN_ANSWER, Answer, Loaded
from gradeline.source.answer_cells import labelled_answers, text_answers
from gradeline.source.parsing import Statement
from gradeline.source.program import Program, names_meant
from gradeline.source.slicing import Slice
from gradeline.source.written import prose_near
from gradeline.worker import notes
from gradeline.worker.dependencies import Dependencies
from gradeline.worker.layout import Layout
from gradeline.worker.loader import LoadedFile, Loader
from gradeline.worker.missing_libraries import CHARTING, stood_in_for
from gradeline.worker.repairs import is_blank

_CUT = f"\n[Cut here: an answer may have {MAX_WRITTEN_ANSWER:,} characters.]"
_CODE_CUT = "\n# The rest is not shown."


def survey(program: Program) -> dict[str, str]:
    """A digest of each answer that is attempted, in the main file or one that it imports."""
    exercises = {name for exercise in program.spec.exercises for name in exercise.names}
    cells = program.sources[program.main]
    typed = text_answers(cells, program.spec) if labelled_answers(cells) else {}
    found = {name: _text_digest(text) for name, text in typed.items()}
    if plots := [exercise.id for exercise in program.spec.exercises if exercise.is_plot]:
        layout = Layout(program, program.statements(program.main))
        found |= {plot: _digest(code) for plot in plots if (code := layout.plot_code(plot))}
    pending, seen = [program.main], {program.main}
    while pending:
        for statement in program.statements(pending.pop()):
            modules = statement.names.imported.values() if "import" in statement.text else ()
            imported = {program.module_file(module) for module in modules}
            pending += [other for other in imported - seen if other]
            seen |= set(filter(None, imported))
            if program.is_untouched(statement) or program.is_supplied(statement):
                continue
            names = statement.names
            for name in exercises & names_meant(statement) - names.imported.keys():
                if name not in found or name in names.defined:
                    found[name] = _digest([statement])
    return found


class Findings:
    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self.program = loader.program
        self.main = loader.files[0]
        self.dependencies = Dependencies(loader)
        self.statements = self.dependencies.statements
        self.positions = {statement: n for n, statement in enumerate(self.statements)}
        self.owners = {name: e.id for e in self.program.spec.exercises for name in e.names}

    def loaded(self) -> Loaded:
        return Loaded(
            answers={
                exercise.id: self.answer(exercise) for exercise in self.program.spec.exercises
            },
            failures=notes.failures(self.loader),
            skipped=notes.skipped(self.main),
            is_whole=all(self.dependencies.ran(s) for s in self.statements if s.node),
            unavailable=tuple(self.loader.unavailable),
        )

    def answer(self, exercise: Exercise) -> Answer:
        if exercise.is_callable:
            return self._function(exercise, self._mentions(exercise.id))
        if exercise.kind == "written":
            return self._written(exercise.id, self._mentions(exercise.id))
        layout = self.loader.layout
        others = self.owners.keys() - exercise.names
        behind = layout.behind(exercise, known=others)[0]
        own = [
            s for s in behind if layout.is_students(s, exercise.id) or self._answers(s, exercise)
        ]
        return replace(
            self._plot(exercise.id) if exercise.is_plot else self._variables(exercise),
            digest=self._whole_digest,
            code=_code(own),
            uses=self._exercises_among(layout.behind(exercise)[1], exercise.id),
        )

    @cached_property
    def _whole_digest(self) -> str:
        """Any statement of the student's may have shaped a variable or a plot."""
        return _digest(s for s in self.statements if not self.program.is_supplied(s))

    def _mentions(self, name: str) -> list[Statement]:
        return [statement for statement in self.statements if name in names_meant(statement)]

    def _answers(self, statement: Statement, exercise: Exercise) -> bool:
        return not (statement.is_stub or statement.names.bound.isdisjoint(exercise.names))

    def _exercises_among(self, names: set[str], but: str) -> tuple[str, ...]:
        return tuple(sorted({self.owners[name] for name in names & self.owners.keys()} - {but}))

    @cached_property
    def _text_answers(self) -> dict[str, str]:
        return text_answers(self.program.sources[self.program.main], self.program.spec)

    def _written(self, name: str, mentions: list[Statement]) -> Answer:
        value = self.main.namespace.get(name)
        if is_blank(value) and (earlier := self.main.history.last_filled(name)):
            value = earlier.value
        text = ""
        with contextlib.suppress(Exception):  # the student's own __str__ may fail
            text = "" if is_blank(value) else str(value).strip()
        digest = _digest(mentions)
        if not mentions or name in labelled_answers(self.program.sources[self.program.main]):
            typed = self._text_answers.get(name, "")
            text = typed if text in typed else f"{typed}\n\n{text}".strip()
            digest = _text_digest(text)
        elif not text:
            cells = self.program.sources[mentions[-1].cell.file]
            text = prose_near(mentions[-1], cells, self.program.supplied_lines)
        if len(text) > MAX_WRITTEN_ANSWER:
            text = text[: MAX_WRITTEN_ANSWER - len(_CUT)] + _CUT
        return Answer(
            "ready" if text else "not started",
            digest=digest,
            text=text,
            may_need_skipped=self.dependencies.is_computed(name, mentions),
        )

    def _variables(self, exercise: Exercise) -> Answer:
        """Ready as soon as one of them is, so that each can earn its own points."""
        values = {name: self.main.namespace.get(name) for name in exercise.names}
        lacking = {
            name: self._absent(exercise, name, self._mentions(name))
            for name, value in values.items()
            if is_blank(value)
        }
        answer = Answer(
            lacking={n: one.problem or f"{n} is not filled in." for n, one in lacking.items()}
        )
        if len(lacking) == len(values):
            answer = max(lacking.values(), key=lambda one: bool(one.problem))
        may_be_chart = lacking or any(
            type(value).__module__.startswith(("matplotlib", "gradeline"))
            for value in values.values()
        )
        return replace(
            answer,
            remarks=self._missing_charts(self.dependencies.libraries) if may_be_chart else (),
            may_need_skipped=any(
                self.dependencies.is_computed(name, self._mentions(name)) for name in values
            ),
            repairs_matter=self._is_out_of_order
            or any(map(self.main.history.last_filled, lacking)),
        )

    def _plot(self, name: str) -> Answer:
        layout = self.loader.layout
        own = layout.plot_code(name)
        failed = [notes.failure(self.main, s) for s in own if s.fault or s in self.main.errors]
        if self.main.namespace.get(name):
            answer = Answer(remarks=tuple(failed[:3]))
        elif own:
            missing = self._missing_charts(self.dependencies.libraries)
            answer = Answer(
                "broken", "\n".join(["Your code draws nothing.", *failed[:3], *missing])
            )
        elif layout.plot_blocks(name):
            answer = Answer("not started")
        else:
            answer = Answer("absent", f'Put the line "# Plot: {name}" back above your drawing.')
        return replace(answer, may_need_skipped=bool(own), repairs_matter=self._is_out_of_order)

    @property
    def _is_out_of_order(self) -> bool:
        return any(error.missing_name in self.main.namespace for error in self.main.errors.values())

    def _function(self, exercise: Exercise, mentions: list[Statement]) -> Answer:
        name = exercise.id
        binders, settled = self.dependencies.binders, self.dependencies.settled
        found = binders.slice([name])
        loaded = binders.slice([name], settled=settled) if settled else found
        own = [s for s in {*found.statements, *mentions} if not self.program.is_supplied(s)]
        binding = self._home(name).history.current(name)
        is_ready = callable(self.main.namespace.get(name)) and not (binding and binding.is_blank)
        answer = self._ready(name, found) if is_ready else self._absent(exercise, name, mentions)
        own.sort(key=self.positions.__getitem__)
        return replace(
            answer,
            digest=_digest(own),
            code=_code(s for s in own if s in mentions or not s.names.bound & self.owners.keys()),
            may_need_skipped=(may_need := self.dependencies.may_need_skipped(loaded)),
            needs_skipped=may_need and self.dependencies.may_need_skipped(loaded, plainly=True),
            repairs_matter=self.dependencies.repairs_matter(loaded),
        )

    def _home(self, name: str) -> LoadedFile:
        """The supplied module that defines this answer, or else the main file."""
        value = self.main.namespace.get(name)
        paths = tuple(module.path for module in self.program.spec.modules if name in module.names)
        homes = (file for file in self.loader.files if file.file.endswith(paths))
        return next((file for file in homes if file.namespace.get(name) is value), self.main)

    def _ready(self, name: str, found: Slice) -> Answer:
        home = self._home(name)
        binding = home.history.current(name)
        definition = binding.statement if binding else None
        namespace = home.namespace
        outside = sorted(
            used
            for used in (definition.names.later.read & namespace.keys() if definition else ())
            if not (callable(namespace[used]) or isinstance(namespace[used], ModuleType))
        )
        return Answer(
            uses=self._exercises_among(found.names, name),
            remarks=self._redefined(found) + self._missing_charts(found.names),
            outside_data=tuple(outside),
            outside_tables=tuple(used for used in outside if _is_table(namespace[used])),
            ignores_a_parameter=bool(outside and definition and _ignores_a_parameter(definition)),
        )

    def _redefined(self, found: Slice) -> tuple[str, ...]:
        lines = []
        for name in sorted(found.names):
            counts = self.main.history.current(name)
            written = {
                statement.text: statement
                for statement in self.main.binders.of(name)
                if name in statement.names.defined and not self.program.is_untouched(statement)
            }
            if len(written) > 1 and counts and counts.statement:
                place = self.program.place(counts.statement.cell, counts.statement.first)
                how_often = "twice" if len(written) == 2 else f"{len(written)} times"
                lines.append(f"{name} is defined {how_often}, and the one at {place} was graded.")
        return tuple(lines[:5])

    def _missing_charts(self, names: Iterable[str]) -> tuple[str, ...]:
        used = {self.dependencies.libraries.get(name) for name in names}
        return tuple(
            f"{library} is not installed for grading, so it drew nothing. Use matplotlib."
            for library in sorted(stood_in_for & CHARTING & used)
        )

    def _absent(self, exercise: Exercise, name: str, mentions: list[Statement]) -> Answer:
        for statement in reversed(mentions):
            file = next(file for file in self.loader.files if file.file == statement.cell.file)
            if statement.fault or statement in file.errors:
                own = notes.failure(file, statement)
                others = [note for note in notes.failures(self.loader) if note != own]
                causes = others[:3] if file.lacks_a_name(statement) else []
                problem = "\n".join([f"{name} could not be defined. {own}", *causes])
                return Answer("syntax error" if statement.is_syntax_error else "broken", problem)
        if name not in self.main.namespace:
            return Answer("absent", self._why_missing(name))
        value = self.main.namespace[name]
        if is_blank(value) or callable(value):
            return Answer("not started")
        return Answer(
            "broken", f"{name} should be a {exercise.kind}, but is a {type(value).__name__}."
        )

    def _why_missing(self, name: str) -> str:
        indented = re.compile(rf"[ \t]+(def|class)[ \t]+{name}\b")
        for statement in self.main.statements:
            for number, line in enumerate(statement.lines, start=statement.first):
                if indented.match(line):
                    return (
                        f"{name} is indented, which hides it inside other code "
                        f"({self.program.place(statement.cell, number)}). "
                        "Start it at the left margin."
                    )
        others = {bound for statement in self.main.statements for bound in statement.names.defined}
        spellings = {other.lower(): other for other in others - self.loader.callables}
        close = difflib.get_close_matches(name.lower(), spellings, n=1, cutoff=0.7)
        return f"{name} is not defined." + (
            f" Is {spellings[close[0]]} meant to be it?" if close else ""
        )


def _is_table(value: object) -> bool:
    return isinstance(value, np.ndarray | pd.Series | pd.DataFrame) and value.ndim > 0


def _ignores_a_parameter(definition: Statement) -> bool:
    if not isinstance(definition.node, ast.FunctionDef):
        return False
    used = {node.id for node in ast.walk(definition.node) if isinstance(node, ast.Name)}
    return any(parameter.arg not in used for parameter in definition.node.args.args)


def _code(statements: Iterable[Statement]) -> str:
    """To show beside the verdicts. Imports say nothing about an answer."""
    shown = (s for s in statements if not isinstance(s.node, ast.Import | ast.ImportFrom))
    # Statements on one line have the same text.
    by_place = {(s.cell.label, s.first): s for s in shown}.values()
    parts = (f"\n{s.text}\n" if s.names.defined else _own_text(s) for s in by_place)
    code = "\n".join(parts).strip("\n")
    is_long = len(code) > MAX_SHOWN_CODE
    return code[: MAX_SHOWN_CODE - len(_CODE_CUT)] + _CODE_CUT if is_long else code


def _own_text(statement: Statement) -> str:
    """One that Python cannot read runs on to the next, over the lesson's comments."""
    lines = statement.lines
    while statement.fault and len(lines) > 1 and lines[-1].lstrip()[:1] in ("", "#"):
        lines.pop()
    return "\n".join(lines)


def _digest(statements: Iterable[Statement]) -> str:
    lines = (line.rstrip() for statement in statements for line in statement.lines)
    return _text_digest("\n".join(filter(None, lines)))


def _text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
