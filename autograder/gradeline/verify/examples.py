"""Turns the solution, a known mistake or a variant into a submission."""

import ast
from dataclasses import dataclass
from pathlib import Path

import gradeline
from gradeline.core.archive import Files
from gradeline.core.errors import UserError
from gradeline.core.spec import Exercise
from gradeline.course.assignment import Assignment
from gradeline.protocol.jobs import ExampleFile

_DEFINITION = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


@dataclass(frozen=True)
class _Piece:
    """A top-level statement."""

    code: str
    defines: str | None  # if it is a function or a class
    mentions: frozenset[str]


class Examples:
    """The code in mistakes.py or variants.py. Which parts are examples is for the judge to say."""

    def __init__(self, assignment: Assignment, file: ExampleFile) -> None:
        self.file = file
        self.assignment = assignment
        self._exercises = {exercise.id: exercise for exercise in assignment.spec.exercises}
        self.path: Path = assignment.folder / f"{file}.py"
        source = self.path.read_text(encoding="utf-8-sig") if self.path.is_file() else ""
        tree = _WithoutGradeline().visit(ast.parse(source))
        self._defined = {node.name for node in ast.walk(tree) if isinstance(node, _DEFINITION)}
        self._pieces = [
            _Piece(ast.unparse(n), n.name if isinstance(n, _DEFINITION) else None, _names(n))
            for n in tree.body
            if not isinstance(n, ast.Pass)
        ]

    def require(self, name: str) -> None:
        if name not in self._defined:
            raise UserError(f"{self.path}: define {name} in this file, with def or class.")

    def code(self, exercise: str, name: str) -> str:
        """Python that redefines the exercise. It may use the module `solution`."""
        self.require(name)
        binding = _binding(self._exercises[exercise], name)
        return "\n\n".join([*(piece.code for piece in self._needed_by(name)), binding]) + "\n"

    def _needed_by(self, name: str) -> list[_Piece]:
        """All but the functions and classes that nothing here uses."""
        wanted: set[str | None] = {None, name}
        while True:
            pieces = [piece for piece in self._pieces if piece.defines in wanted]
            mentioned = {mention for piece in pieces for mention in piece.mentions}
            if mentioned <= wanted:
                return pieces
            wanted |= mentioned

    def files(self, exercise: str, name: str) -> Files:
        """The solution with this one answer replaced, so that later exercises build on it."""
        return self._ending_with(exercise, self.code(exercise, name))

    def broken(self, exercise: str) -> Files:
        """The same, with an answer that nothing can build on."""
        target = self._exercises[exercise]
        form = (
            "def {}(*_, **__):\n    raise ValueError\n" if target.is_callable else "{} = object()\n"
        )
        return self._ending_with(exercise, "".join(map(form.format, target.names)))

    def _ending_with(self, exercise: str, code: str) -> Files:
        solution, *_ = self.assignment.solved().values()
        spec, names = self.assignment.spec, set(self._exercises[exercise].names)
        home = next((m.path for m in spec.modules if names and names <= set(m.names)), None)
        files = self.assignment.solved("" if home else code)
        if home:
            files[home] += f"\n\n{code}".encode()
        return files | {self.assignment.solution.name: solution}


def _binding(exercise: Exercise, example: str) -> str:
    if exercise.is_plot:
        return f"# %%\n# Plot: {exercise.id}\n{example}()"
    if len(exercise.names) == 1:
        return f"{exercise.names[0]} = {example}{'' if exercise.is_callable else '()'}"
    changes = (f"{name} = _changed.get({name!r}, {name})" for name in exercise.names)
    return "\n".join([f"_changed = {example}()", *changes])


class _WithoutGradeline(ast.NodeTransformer):
    """A submission has no Gradeline, so each statement or decorator that draws on it goes."""

    def __init__(self) -> None:
        self.ours: set[str] = set()  # names for Gradeline, or for something made from it
        self.plain: set[str] = set()  # functions and classes that do without it

    def visit_Import(self, node: ast.Import) -> ast.stmt:
        self.ours |= {a.asname or "gradeline" for a in node.names if _is_gradeline(a.name)}
        node.names = [alias for alias in node.names if not _is_gradeline(alias.name)]
        return node if node.names else ast.Pass()

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.stmt:
        if not _is_gradeline(node.module or ""):
            return node
        names = {alias.asname or alias.name for alias in node.names}
        self.ours |= set(gradeline.__all__) if "*" in names else names
        return ast.Pass()

    def _definition(self, node: ast.FunctionDef | ast.ClassDef) -> ast.stmt:
        node.decorator_list = [d for d in node.decorator_list if not _names(d) & self.ours]
        is_ours = (_names(node) - _names(node, ast.Store)) & self.ours
        (self.ours if is_ours else self.plain).add(node.name)
        return node

    def _statement(self, node: ast.stmt) -> ast.stmt:
        if not _names(node) & self.ours:
            return node
        self.ours |= _names(node, ast.Store) - self.plain  # not in `f = mistake(...)(f)`
        return ast.Pass()

    visit_FunctionDef = visit_ClassDef = _definition
    visit_Assign = visit_AnnAssign = visit_Expr = _statement


def _is_gradeline(module: str) -> bool:
    return module.partition(".")[0] == "gradeline"


def _names(tree: ast.AST, context: type[ast.expr_context] = ast.Load) -> frozenset[str]:
    names = (node for node in ast.walk(tree) if isinstance(node, ast.Name))
    return frozenset(name.id for name in names if isinstance(name.ctx, context))
