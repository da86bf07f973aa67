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
from gradeline.protocol.messages import MAX_WRITTEN_ANSWER, Answer, Loaded
from gradeline.source.answer_cells import labelled_answers, text_answers
from gradeline.source.parsing import Statement
from gradeline.source.program import Program, names_meant
from gradeline.source.slicing import Slice
from gradeline.source.written import prose_near
from gradeline.worker import notes
from gradeline.worker.dependencies import Dependencies
from gradeline.worker.loader import Loader
from gradeline.worker.missing_libraries import CHARTING, stood_in_for
from gradeline.worker.repairs import is_blank

_CUT = f"\n[Cut here: an answer may have {MAX_WRITTEN_ANSWER:,} characters.]"


def survey(program: Program) -> dict[str, str]:
    """A digest of each answer that is attempted, in the main file or one that it imports."""
    exercises = {exercise.id for exercise in program.spec.exercises}
    cells = program.sources[program.main]
    typed = text_answers(cells, program.spec) if labelled_answers(cells) else {}
    found = {name: _text_digest(text) for name, text in typed.items()}
    pending, seen = [program.main], {program.main}
    while pending:
        for statement in program.statements(pending.pop()):
            names = statement.names
            imported = {program.module_file(module) for module in names.imported.values()}
            pending += [other for other in imported - seen if other]
            seen |= set(filter(None, imported))
            if program.is_untouched(statement) or program.is_supplied(statement):
                continue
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
        mentions = [s for s in self.statements if exercise.id in names_meant(s)]
        if exercise.kind == "written":
            return self._written(exercise.id, mentions)
        if exercise.kind == "value":
            return self._variable(exercise, mentions)
        return self._function(exercise, mentions)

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

    def _variable(self, exercise: Exercise, mentions: list[Statement]) -> Answer:
        name = exercise.id
        # Any statement of the student's may have shaped it.
        digest = _digest(s for s in self.statements if not self.program.is_supplied(s))
        value = self.main.namespace.get(name)
        answer = self._absent(exercise, mentions) if is_blank(value) else Answer()
        was_blanked = is_blank(value) and self.main.history.last_filled(name)
        is_out_of_order = any(
            error.missing_name in self.main.namespace for error in self.main.errors.values()
        )
        may_be_chart = is_blank(value) or type(value).__module__.startswith(
            ("matplotlib", "gradeline")
        )
        return replace(
            answer,
            digest=digest,
            remarks=self._missing_charts(self.dependencies.libraries) if may_be_chart else (),
            may_need_skipped=self.dependencies.is_computed(name, mentions),
            repairs_matter=bool(was_blanked or is_out_of_order),
        )

    def _function(self, exercise: Exercise, mentions: list[Statement]) -> Answer:
        name = exercise.id
        found = self.dependencies.binders.slice([name])
        own = [s for s in {*found.statements, *mentions} if not self.program.is_supplied(s)]
        binding = self.main.history.current(name)
        is_ready = callable(self.main.namespace.get(name)) and not (binding and binding.is_blank)
        answer = self._ready(name, found) if is_ready else self._absent(exercise, mentions)
        return replace(
            answer,
            digest=_digest(sorted(own, key=self.positions.__getitem__)),
            may_need_skipped=self.dependencies.may_need_skipped(found),
            repairs_matter=self.dependencies.repairs_matter(found),
        )

    def _ready(self, name: str, found: Slice) -> Answer:
        binding = self.main.history.current(name)
        definition = binding.statement if binding else None
        namespace = self.main.namespace
        outside = sorted(
            used
            for used in (definition.names.later.read & namespace.keys() if definition else ())
            if not (callable(namespace[used]) or isinstance(namespace[used], ModuleType))
        )
        return Answer(
            uses=tuple(sorted(found.names & self.loader.callables - {name})),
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

    def _absent(self, exercise: Exercise, mentions: list[Statement]) -> Answer:
        name = exercise.id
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


def _digest(statements: Iterable[Statement]) -> str:
    lines = (line.rstrip() for statement in statements for line in statement.lines)
    return _text_digest("\n".join(filter(None, lines)))


def _text_digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]
