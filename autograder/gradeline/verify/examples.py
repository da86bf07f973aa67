"""Turns the solution, a known mistake or a variant into a submission."""

import ast
from pathlib import Path

from gradeline.core.archive import Files
from gradeline.course.assignment import Assignment

_DECORATORS = {"mistake", "variant"}


def solution_files(assignment: Assignment) -> Files:
    return {f"{assignment.spec.stem}.py": (assignment.folder / "solution.py").read_bytes()}


class Examples:
    """The answers in mistakes.py or variants.py."""

    def __init__(self, assignment: Assignment, file: str) -> None:
        self.assignment = assignment
        self.path: Path = assignment.folder / f"{file}.py"
        source = self.path.read_text(encoding="utf-8-sig") if self.path.is_file() else ""
        self.shared: list[str] = []
        self.answers: dict[str, str] = {}
        for node in ast.parse(source).body:
            if isinstance(node, ast.ImportFrom) and node.module == "gradeline":
                continue
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                others = [d for d in node.decorator_list if not _is_ours(d)]
                if others != node.decorator_list:
                    node.decorator_list = others
                    self.answers[node.name] = ast.unparse(node)
                    continue
            self.shared.append(ast.unparse(node))

    def code(self, exercise: str, name: str) -> str:
        """Python that redefines the exercise. It may use the module `solution`."""
        is_value = any(
            e.id == exercise and e.kind == "value" for e in self.assignment.spec.exercises
        )
        binding = f"{exercise} = {name}{'()' if is_value else ''}"
        return "\n\n".join([*self.shared, self.answers[name], binding]) + "\n"

    def files(self, exercise: str, name: str) -> Files:
        """The solution with this one answer replaced, so that later exercises build on it."""
        ((main, solution),) = solution_files(self.assignment).items()
        code = self.code(exercise, name).encode()
        return {main: solution + b"\n\n" + code, "solution.py": solution}


def _is_ours(decorator: ast.expr) -> bool:
    return isinstance(decorator, ast.Call) and ast.unparse(decorator.func) in _DECORATORS
