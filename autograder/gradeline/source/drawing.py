"""Tells whether a solution's figures are only for the eye, so that they need not be built.

They are if pyplot and its panels are only ever told what to draw: nothing that they give back is
kept, computed with or passed to other code.
"""

import ast
import re
from collections.abc import Iterator, Sequence

from gradeline.core.spec import Spec
from gradeline.source.names import root_name
from gradeline.source.parsing import Statement
from gradeline.source.slicing import ANY_NAME, bound_by

# Its effect outlives the figure. A box plot may draw random numbers.
_LASTING = re.compile(r"save|print|^rc|^style|cmap|backend|xkcd|boxplot")
_DRAWS_TOO = re.compile(r"plot|^hist$|^seaborn")  # as another library's name or method


def are_only_for_the_eye(statements: Sequence[Statement], spec: Spec) -> bool:
    """`statements` are those of all the files, in which a name is taken to mean the same."""
    pyplot = {name for statement in statements if (name := name_for_pyplot(statement))}
    others = [statement for statement in statements if not name_for_pyplot(statement)]
    has_unseen_code = any(ANY_NAME in bound_by(statement) for statement in others)
    if not pyplot or has_unseen_code or any(exercise.is_plot for exercise in spec.exercises):
        return False
    drawing = _Drawing(pyplot)
    answers = (name for exercise in spec.exercises for name in exercise.names)
    nodes = [node for statement in others if statement.node for node in ast.walk(statement.node)]
    return drawing.is_only_told(nodes) and drawing.names.isdisjoint(answers)


def name_for_pyplot(statement: Statement) -> str | None:
    """If the statement imports it, and nothing else."""
    match statement.node:
        case ast.Import([ast.alias("matplotlib.pyplot", name)]):
            return name
        case ast.ImportFrom("matplotlib", [ast.alias("pyplot", name)]):
            return name or "pyplot"
    return None


class _Drawing:
    def __init__(self, pyplot: set[str]) -> None:
        self.pyplot = pyplot
        self.names = set(pyplot)  # and those of the figures and panels that it makes
        self.harmless: set[ast.AST] = set()  # uses of those names

    def is_only_told(self, nodes: list[ast.AST]) -> bool:
        for node in nodes:
            self._follow_panels(node)
        for node in nodes:
            if isinstance(node, ast.Expr):
                self._allow(node.value)
        return not any(self._is_use(node) and node not in self.harmless for node in nodes)

    def _is_use(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
                return name in self.names
            case ast.Attribute(owner, name) if root_name(owner) not in self.names:
                return name in self.names or bool(_DRAWS_TOO.search(name))
            case ast.alias(name) | ast.ImportFrom(str(name)):
                return name in self.names or bool(_DRAWS_TOO.search(name))
        return False

    def _follow_panels(self, node: ast.AST) -> None:
        match node:
            case ast.Assign([target], ast.Call(ast.Attribute(ast.Name(name), "subplots")) as call):
                if name in self.pyplot:
                    self._bind(target, call)
            case ast.For(target, source):
                for part, panels in _zipped(target, source):
                    match panels:
                        case ast.Name(name) | ast.Attribute(ast.Name(name), "flat"):
                            if name in self.names:
                                self._bind(part, panels)

    def _bind(self, target: ast.expr, value: ast.expr) -> None:
        parts = [part for part in ast.walk(target) if isinstance(part, ast.expr)]
        if all(isinstance(part, ast.Name | ast.Tuple) for part in parts):
            self.names.update(part.id for part in parts if isinstance(part, ast.Name))
            self._allow(value)

    def _allow(self, node: ast.expr) -> None:
        """For `name.a[i].b(...)`, whose result nothing uses. It may be given such a name too."""
        given: list[ast.expr] = []
        while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
            if isinstance(node, ast.Attribute) and _LASTING.search(node.attr):
                return
            if isinstance(node, ast.Call):
                given += [*node.args, *(keyword.value for keyword in node.keywords)]
            node = node.func if isinstance(node, ast.Call) else node.value
        if isinstance(node, ast.Name) and node.id in self.names:
            self.harmless.add(node)
            for argument in given:
                self._allow(argument)


def _zipped(target: ast.expr, source: ast.expr) -> Iterator[tuple[ast.expr, ast.expr]]:
    """Each part of a loop's target, with what it runs over."""
    match target, source:
        case ast.Tuple(parts), ast.Call(ast.Name("zip"), sources) if len(parts) == len(sources):
            yield from zip(parts, sources, strict=True)
        case _:
            yield target, source
