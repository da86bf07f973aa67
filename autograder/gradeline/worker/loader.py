"""Runs the statements that a file's answers need, one at a time."""

import __future__

import ast
import builtins
import functools
import importlib.machinery
import inspect
import re
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import PurePosixPath
from types import ModuleType
from typing import Any

from gradeline.source.names import Uses
from gradeline.source.parsing import Statement, split_statement
from gradeline.source.program import Key, Program, describe_error
from gradeline.source.slicing import needed_statements
from gradeline.worker.awaiting import execute
from gradeline.worker.calls import Flood

_DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_MISSING = object()


class Loader:
    """Loads the main file, and is the import hook for the student's other files."""

    def __init__(self, program: Program, announce: Callable[[Key], None]) -> None:
        self.program = program
        self.announce = announce
        self.loaded: list[LoadedFile] = []
        self.stubs: list[Any] = []
        self.supplied_lines = {line.strip() for line in program.spec.template.split("\n")} | {""}
        exercises = program.spec.exercises
        self.callables = {e.id for e in exercises if e.kind in ("function", "class")}
        self.values = {e.id for e in exercises} - self.callables

    def load(self, file: str, module: ModuleType, also: Iterable[str] = ()) -> "LoadedFile":
        loaded = LoadedFile(self, file, vars(module))
        self.loaded.append(loaded)
        values = {*self.values, *also}
        loaded.run(needed_statements(loaded.statements, self.callables, values, self.is_supplied))
        return loaded

    def is_supplied(self, statement: Statement) -> bool:
        return all(line.strip() in self.supplied_lines for line in statement.lines)

    def is_untouched(self, statement: Statement) -> bool:
        has_todo = "raise NotImplementedError" in statement.text
        return statement.is_stub or (has_todo and self.is_supplied(statement))

    def is_stub(self, value: Any) -> bool:
        if isinstance(value, str):
            return not value.strip()
        return value is ... or value is None or any(value is stub for stub in self.stubs)

    def is_own(self, value: Any) -> bool:
        """Whether the student wrote this function, class or callable object."""
        for _ in range(10):
            if not isinstance(value, functools.partial) and not hasattr(value, "__wrapped__"):
                break
            value = getattr(value, "__wrapped__", None) or value.func
        value = getattr(value, "pyfunc", value)  # np.vectorize
        modules = {loaded.namespace["__name__"] for loaded in self.loaded}
        return getattr(value, "__module__", None) in modules

    def find_spec(self, name: str, *_: object) -> importlib.machinery.ModuleSpec | None:
        file = self.program.module_file(name)
        folder = name.replace(".", "/")
        if file or any(f"/{folder}/" in f"/{source}" for source in self.program.sources):
            # A folder, or a file far from the main one, never hides an installed library.
            beside = file and PurePosixPath(file).parent == PurePosixPath(self.program.main).parent
            if beside or "." in name or not importlib.machinery.PathFinder.find_spec(name):
                return importlib.machinery.ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]
        return None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        if file := self.program.module_file(module.__name__):
            users = list(self.loaded[0].needed)
            for name in self.program.sources.keys() - {file, self.program.main}:
                users += self.program.statements(name)
            self.load(file, module, also=_names_taken_from_modules(users) - self.callables)


def _names_taken_from_modules(statements: list[Statement]) -> set[str]:
    has_star = any("*" in statement.names.bound for statement in statements)
    taken: set[str] = set()
    for statement in statements:
        takes_by_name = re.search(r"\b(import|getattr)\b", statement.text)
        taken.update(re.findall(r"\w+" if takes_by_name else r"(?<=\.)\w+", statement.text))
        if has_star:
            taken |= statement.names.now.all | statement.names.later.all
    return taken


class LoadedFile:
    def __init__(self, loader: Loader, file: str, namespace: dict[str, Any]) -> None:
        self.loader = loader
        self.file = file
        self.namespace = namespace
        self.statements = loader.program.statements(file)
        self.needed: set[Statement] = set()
        self.errors: dict[Statement, str] = {}
        # Every value that a name has held, with the position of the statement that gave it.
        self.history: defaultdict[str, list[tuple[int, Any]]] = defaultdict(list)
        namespace["__file__"] = PurePosixPath(file).name

    def run(self, needed: set[Statement]) -> None:
        self.needed = needed
        waiting = [
            (n, statement) for n, statement in enumerate(self.statements) if statement in needed
        ]
        # A cell may use a name from further down, so what failed for want of one runs again.
        while waiting:
            failed = [step for step in waiting if not self._execute(*step)]
            if len(failed) == len(waiting):
                break
            waiting = failed
        self._settle()

    def _execute(self, position: int, statement: Statement) -> bool:
        """False if it is worth trying again."""
        program, key = self.loader.program, (self.file, position)
        self.errors.pop(statement, None)
        if statement.node is None:
            return True
        if key in program.stopped:
            self.errors[statement] = program.stopped[key]
        elif program.definitions_only and not isinstance(statement.node, _DEFINITIONS):
            self.errors[statement] = "the file's top-level code took too long as a whole"
        else:
            self.loader.announce(key)
            self._run_node(position, statement)
        if statement in self.errors and not isinstance(statement.node, _DEFINITIONS):
            for inner in _definitions_in(statement):
                self._run_node(position, inner)
        return not self.errors.get(statement, "").startswith("NameError")

    def _run_node(self, position: int, statement: Statement) -> None:
        assert statement.node
        names = statement.names
        before = dict(self.namespace)
        at_risk = list(_library_functions_assigned(statement.node, before))
        try:
            tree = ast.Module([statement.node], [])
            # Annotations may name libraries that are missing here.
            flags = __future__.annotations.compiler_flag
            execute(tree, statement.cell.label, flags, self.namespace)
        except (MemoryError, Flood):
            raise
        except BaseException as error:
            self.errors[statement] = describe_error(error)
        for module, name, function in at_risk:
            if not callable(getattr(module, name, None)):
                setattr(module, name, function)
        if self.loader.is_untouched(statement):
            self.loader.stubs += [self.namespace.get(name) for name in names.defined]
        for name, value in list(self.namespace.items()):
            if before.get(name, _MISSING) is not value:
                self.history[name].append((position, value))

    def _settle(self) -> None:
        """Gives each name back the value that the student meant it to have."""
        loader = self.loader
        uses = Uses()
        last_use = {}
        for position, statement in enumerate(self.statements):
            if statement in self.needed:
                uses.absorb(statement.names.later)
                last_use.update(dict.fromkeys(statement.names.later.called, position))
        attributes = defaultdict(list)
        for name, attribute in uses.attributes:
            attributes[name].append(attribute)

        def rank(name: str, position: int, value: Any) -> tuple[Any, ...]:
            if name in loader.values:
                return not loader.is_stub(value), position
            if name in loader.callables:
                usable = callable(value)
                written = usable and not loader.is_stub(value)
                return usable, written, written and loader.is_own(value), position
            fits = all(
                inspect.getattr_static(value, a, _MISSING) is not _MISSING for a in attributes[name]
            )
            if name not in uses.called:
                return fits, bool(attributes[name]) and inspect.ismodule(value), position
            # Below the code that calls a helper, it can be corrected, but the student's own
            # and a library's of the same name do not replace each other.
            above = [v for at, v in self.history[name] if at < last_use[name] and callable(v)]
            meant = not above or loader.is_own(value) == loader.is_own(above[-1])
            return callable(value), meant, position

        for name in loader.callables | loader.values | uses.all:
            held = self.history.get(name, [])
            if held and name in uses.called and hasattr(builtins, name):
                held = [(-1, getattr(builtins, name)), *held]
            if held:
                self.namespace[name] = max(held, key=lambda entry: rank(name, *entry))[1]


def _library_functions_assigned(
    node: ast.stmt, namespace: dict[str, Any]
) -> Iterator[tuple[ModuleType, str, Any]]:
    """As in `np.random.seed = 42`, where a number must not replace the function."""
    for target in node.targets if isinstance(node, ast.Assign) else ():
        if isinstance(target, ast.Attribute):
            root, *path = ast.unparse(target.value).split(".")
            owner = namespace.get(root)
            for name in path:
                owner = getattr(owner, name, None) if inspect.ismodule(owner) else None
            if inspect.ismodule(owner) and callable(function := vars(owner).get(target.attr)):
                yield owner, target.attr, function


def _definitions_in(statement: Statement) -> Iterator[Statement]:
    """Imports and functions inside a block that failed before it reached them."""
    assert statement.node
    pending: list[ast.AST] = [statement.node]
    while pending:
        node = pending.pop(0)
        if isinstance(node, ast.FunctionDef | ast.Import | ast.ImportFrom):
            yield from split_statement(statement.cell, node)
        elif isinstance(node, ast.stmt) and not isinstance(node, ast.ClassDef):
            pending[:0] = getattr(node, "body", [])


def load_main(program: Program, module: ModuleType, announce: Callable[[Key], None]) -> Loader:
    loader = Loader(program, announce)
    sys.modules[module.__name__] = module
    if len(program.sources) > 1:
        sys.meta_path.insert(2, loader)  # after the built-in and frozen modules
    loader.load(program.main, module)
    return loader
