"""Runs a file's top-level statements one at a time, so that a failure in one spoils no other."""

import __future__

import ast
import contextlib
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from gradeline.core.file_names import CODE_ENDINGS
from gradeline.protocol.messages import Advance, Loading, Starting
from gradeline.source.drawing import are_only_for_the_eye, name_for_pyplot
from gradeline.source.parsing import Statement, split_statement
from gradeline.source.program import Program, describe_error, names_meant
from gradeline.source.slicing import (
    ANY_NAME,
    Binders,
    Settled,
    bound_by,
    is_literal,
    names_taken_by,
)
from gradeline.worker import seeding
from gradeline.worker.awaiting import execute
from gradeline.worker.calls import Flood
from gradeline.worker.figures import finish_figures
from gradeline.worker.idle_pyplot import IdlePyplot
from gradeline.worker.layout import Layout
from gradeline.worker.repairs import History
from gradeline.worker.sketchbook import Sketchbook

# No one would choose this seed, so code that lacks one never matches code that has one.
FIRST_SEED = 3_735_011_807
_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_TAKES_TIME = (ast.Call, ast.For, ast.While, ast.comprehension)

Announce = Callable[[Starting], str]  # gives the reason to leave the statement out, if any


@dataclass(frozen=True)
class StatementError:
    text: str
    missing_name: str | None = None


class Loader:
    """Loads the main file, and is the import hook for the student's other files."""

    def __init__(self, program: Program, loading: Loading, announce: Announce) -> None:
        self.program = program
        self.loading = loading
        self.announce = announce
        self.files: list[LoadedFile] = []
        self.unavailable: list[str] = []
        exercises = program.spec.exercises
        self.callables = {e.id for e in exercises if e.is_callable}
        self.variables = {name for e in exercises for name in e.names} - self.callables
        self.plots = [e.id for e in exercises if e.is_plot]
        self.pyplot = _idle_pyplot(program, loading)  # to give in place of the real one
        self._reached = -1
        self._resume_randomness: Callable[[], None] = lambda: None

    @cached_property
    def layout(self) -> Layout:
        return Layout(self.program, self.files[0].statements)

    @cached_property
    def sketchbook(self) -> Sketchbook:
        return Sketchbook(self.layout, self.plots, self.files[0].namespace)

    def settled(self, binders: Binders) -> Settled:
        """The lesson's constants whose names are reused, perhaps by scratch work."""
        names = self.program.unchanged_literals - self.variables
        settled: Settled = {}
        for name in (name for name in names if len(binders.of(name)) > 1):
            for one in filter(self.program.is_supplied, filter(is_literal, binders.of(name))):
                settled.setdefault(name, one)
        return settled

    def load_main(self, module: ModuleType) -> "LoadedFile":
        sys.modules[module.__name__] = module
        if len(self.program.sources) > 1:
            sys.meta_path.insert(2, self)  # after the built-in and frozen modules
        seeding.reseed(FIRST_SEED)
        main = self._load(self.program.main, module)
        for plot in self.plots if self.loading is not Loading.STEPWISE else ():
            self.sketchbook.publish(plot)
        for exercise in self.program.spec.exercises:
            if exercise.kind == "choice":
                main.add_quotes(exercise.id)
        self._pause()
        return main

    def advance(self, request: Advance, announce: Announce) -> bool:
        """Runs on to the end of this answer, as if nothing had been called in the meantime.

        Says whether it stopped short of a statement that reuses the answer's name.
        """
        self.announce, exercise = announce, request.exercise
        self._resume_randomness()
        if self.pyplot:
            self.pyplot.wake(False)
        reused_at = self.layout.reused_at(exercise, self._reached) if request.as_asked else None
        end = self.layout.end_of_calls if request.is_changed_by_calls else self.layout.end
        self._reached = max(self._reached, end(exercise, reused_at))
        self.files[0].run_to(self._reached)
        if exercise.is_plot:
            self.sketchbook.publish(exercise.id)
        self._pause()
        return reused_at is not None

    def _pause(self) -> None:
        self.announce(Starting(self.program.main, -1))
        self.announce = lambda _: ""  # an import inside a function is part of that call
        if self.pyplot:
            self.pyplot.wake()
        if self.loading is Loading.STEPWISE:
            self._resume_randomness = seeding.bookmark()

    def _load(self, file: str, module: ModuleType, taken: Iterable[str] = ()) -> "LoadedFile":
        loaded = LoadedFile(self, file, vars(module))
        self.files.append(loaded)
        chosen, binders = set(loaded.statements), loaded.binders
        if self.loading is Loading.SLICED:
            read = set(taken) - self.callables
            chosen = binders.slice(self.callables, read, self.settled(binders)).statements
            chosen |= {s for name in self.variables for s in binders.of(name) if is_literal(s)}
        loaded.named = (
            chosen
            if self.loading is Loading.SLICED
            else binders.slice(self.callables, self.variables).statements
        )
        loaded.run(chosen)
        return loaded

    def find_spec(self, name: str, path: Sequence[str] | None, *_: object) -> ModuleSpec | None:
        file = self.program.module_file(name)
        folder = name.replace(".", "/")
        if file or any(f"/{folder}/" in f"/{source}" for source in self.program.sources):
            # A folder, or a file far from the main one, never hides an installed library.
            place = PurePosixPath((file or "").removesuffix("/__init__.py"))
            beside = file and place.parent == PurePosixPath(self.program.main).parent
            if beside or (file and "." in name) or not PathFinder.find_spec(name, path):
                spec = ModuleSpec(name, self)  # type: ignore[arg-type]
                # In a package, a plain file must not pass for one: `from . import x` starts there.
                if "." not in name or place.suffix not in CODE_ENDINGS:
                    spec.submodule_search_locations = [os.path.abspath(folder)]
                return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if file := self.program.module_file(module.__name__):
            users = [statement for loaded in self.files for statement in loaded.chosen]
            taken = {name for statement in users for name in names_taken_by(statement)}
            if ANY_NAME in taken:
                taken.update(*(s.names.now.all | s.names.later.all for s in users))
            self._load(file, module, taken)


class LoadedFile:
    def __init__(self, loader: Loader, file: str, namespace: dict[str, Any]) -> None:
        self.loader = loader
        self.file = file
        self.namespace = namespace
        self.statements = loader.program.statements(file)
        self.binders = Binders(self.statements)
        self.history = History(loader.program, namespace)
        self.chosen: set[Statement] = set()
        self.named: set[Statement] = set()
        self.errors: dict[Statement, StatementError] = {}
        self.repaired: set[Statement] = set()  # run again, or in part
        self._ahead: deque[tuple[int, Statement]] = deque()
        home = loader.program.main[: loader.program.main.rfind("/") + 1]
        namespace["__file__"] = (
            file[len(home) :] if file.startswith(home) else PurePosixPath(file).name
        )

    def run(self, chosen: set[Statement]) -> None:
        self.chosen = chosen
        steps = [(n, s) for n, s in enumerate(self.statements) if s in chosen and s.node]
        self._ahead.extend(steps)
        if not (self._is_main and self.loader.loading is Loading.STEPWISE):
            self.run_to(len(self.statements))
        if not self.loader.loading.repairs:
            return
        # A cell may use a name from further down, so what failed for want of one runs again.
        tried = steps
        while len(waiting := [step for step in tried if self.lacks_a_name(step[1])]) < len(tried):
            tried = waiting
            for step in waiting:
                self.repaired.add(step[1])
                self._execute(*step)
        with contextlib.suppress(Exception):  # it looks at the student's objects, which may object
            self.history.restore_names(steps)
        if self._draws:
            again = self.loader.sketchbook.blocks_with(self.repaired)
            self._ahead.extend(step for step in steps if step[1] in again)
            self.run_to(len(self.statements))

    def run_to(self, end: int) -> None:
        """Goes on from where it stopped, up to and including the statement at that position."""
        while self._ahead and self._ahead[0][0] <= end:
            position, statement = self._ahead.popleft()
            if self._draws:
                with self.loader.sketchbook.around(statement):
                    self._execute(position, statement)
            else:
                self._execute(position, statement)
            is_last = not self._ahead or self._ahead[0][1].cell.number != statement.cell.number
            if is_last and self._is_main:
                finish_figures()

    @property
    def _is_main(self) -> bool:
        return self is self.loader.files[0]

    @property
    def _draws(self) -> bool:
        return (
            bool(self.loader.plots) and self._is_main and self.loader.loading is not Loading.SLICED
        )

    def lacks_a_name(self, statement: Statement) -> bool:
        return statement in self.errors and bool(self.errors[statement].missing_name)

    def unchanged_literals(self) -> Iterator[str]:
        """Names that still have the value that the handed-out lesson types in for them."""
        for statement in filter(
            self.loader.program.is_supplied, filter(is_literal, self.statements)
        ):
            (name,) = statement.names.bound
            assert statement.node
            typed: dict[str, Any] = {}
            with contextlib.suppress(Exception):
                execute(ast.Module([statement.node], []), statement.cell.label, 0, typed)
                is_same = repr(typed[name]) == repr(self.namespace[name])
                if is_same and self.binders.of(name) == [statement]:
                    yield name

    def add_quotes(self, name: str) -> None:
        """`answer = B` is an error to Python, but its meaning is plain."""
        for statement in [s for s in self.statements if name in names_meant(s)][-1:]:
            if self.lacks_a_name(statement) and isinstance(statement.node, ast.Assign):
                self.namespace[name] = ast.unparse(statement.node.value)

    def _execute(self, position: int, statement: Statement) -> None:
        self.errors.pop(statement, None)
        step = Starting(self.file, position, _is_trivial(statement), statement in self.named)
        if reason := self.loader.announce(step):
            self.errors[statement] = StatementError(reason)
        elif error := self._run_node(position, statement):
            self.errors[statement] = error
        is_block = statement in self.errors and not isinstance(statement.node, _DEFINITIONS)
        if is_block and self.loader.loading.repairs:
            for inner in _definitions_in(statement):
                self.repaired.add(statement)
                self._run_node(position, inner)

    def _run_node(self, position: int, statement: Statement) -> StatementError | None:
        assert statement.node
        bound = bound_by(statement)
        before = self.history.snapshot(bound)
        try:
            tree = ast.Module([statement.node], [])
            # Annotations may name libraries that are missing here.
            flags = __future__.annotations.compiler_flag
            if self.loader.pyplot and (name := name_for_pyplot(statement)):
                self.namespace[name] = self.loader.pyplot
            else:
                execute(tree, statement.cell.label, flags, self.namespace)
        except (MemoryError, Flood):
            raise
        except BaseException as error:
            self.loader.unavailable += unavailable_in(error)
            return StatementError(
                describe_error(error), error.name if isinstance(error, NameError) else None
            )
        finally:
            self.history.record(position, statement, bound, before)
        return None


def _idle_pyplot(program: Program, loading: Loading) -> IdlePyplot | None:
    if loading is Loading.SLICED or not program.may_skip_figures:
        return None
    statements = [one for file in program.sources for one in program.statements(file)]
    return IdlePyplot() if are_only_for_the_eye(statements, program.spec) else None


def unavailable_in(error: BaseException | None) -> list[str]:
    """Modules and files that could not be opened. The judge finds out whose fault that is."""
    found = []
    for _ in range(10):  # libraries wrap such errors in their own
        if isinstance(error, ImportError):
            found.append(error.path or error.name)
        elif isinstance(error, PermissionError):
            found.append(error.filename)
        error = error and (error.__cause__ or error.__context__)
    return [name for name in found if isinstance(name, str)]


def _is_trivial(statement: Statement) -> bool:
    assert statement.node
    return isinstance(statement.node, _DEFINITIONS) or not any(
        isinstance(node, _TAKES_TIME) for node in ast.walk(statement.node)
    )


def _definitions_in(statement: Statement) -> Iterator[Statement]:
    """Imports and functions inside a block that failed before it reached them."""
    assert statement.node
    pending: list[ast.AST] = [statement.node]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.FunctionDef | ast.Import | ast.ImportFrom):
            yield from split_statement(statement.cell, node)
        elif isinstance(node, ast.stmt) and not isinstance(node, ast.ClassDef):
            pending += reversed(getattr(node, "body", []))
