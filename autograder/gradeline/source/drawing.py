"""Tells whether a file's figures are only for the eye, so that they need not be built.

They are if no answer can be a figure, and if pyplot and its panels are only ever told what to
do: nothing that they give back is kept, computed with or passed to other code.
"""

import ast
from collections.abc import Iterator, Sequence

from gradeline.core.spec import Spec
from gradeline.source.names import root_name
from gradeline.source.parsing import Statement
from gradeline.source.slicing import ANY_NAME, bound_by, is_literal

_WRITING = ("save", "print")  # in a method's name. The file could be read again.


def are_only_for_the_eye(statements: Sequence[Statement], spec: Spec) -> bool:
    """`statements` are those of all the files, in which a name is taken to mean the same."""
    pyplot = {name for statement in statements if (name := name_for_pyplot(statement))}
    variables = {name for e in spec.exercises if e.kind == "value" for name in e.names}
    if not pyplot or any(exercise.is_plot for exercise in spec.exercises):
        return False
    if any(_may_give_a_figure(statement, variables) for statement in statements):
        return False
    nodes = [node for s in statements if s.node for node in ast.walk(s.node)]
    return _Drawing(pyplot).is_only_told(nodes)


def name_for_pyplot(statement: Statement) -> str | None:
    """If the statement imports it, and nothing else."""
    match statement.node:
        case ast.Import([ast.alias("matplotlib.pyplot", name)]):
            return name
        case ast.ImportFrom("matplotlib", [ast.alias("pyplot", name)]):
            return name or "pyplot"
    return None


def _may_give_a_figure(statement: Statement, variables: set[str]) -> bool:
    """Another library's figure, which pyplot then adds to. Code that `eval` runs is unseen."""
    now, later, bound = statement.names.now, statement.names.later, bound_by(statement)
    changed = (
        now.stored_into | later.stored_into | {n for n, _ in now.attributes | later.attributes}
    )
    is_computed = bound & variables and not is_literal(statement)
    return bool(is_computed or changed & variables or ANY_NAME in bound)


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
            elif isinstance(node, ast.Assign):  # as in `plt.rcParams[key] = value`
                for target in node.targets:
                    self._allow(target)
        return not any(self._is_use(node) and node not in self.harmless for node in nodes)

    def _is_use(self, node: ast.AST) -> bool:
        match node:
            case ast.Name(name, ast.Load()) | ast.AugAssign(ast.Name(name)):
                return name in self.names
            case ast.Attribute(owner, name):  # as in `helpers.plt`
                return name in self.names and root_name(owner) not in self.names
            case ast.alias(name, str()):
                return name in self.names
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
            if isinstance(node, ast.Attribute) and any(word in node.attr for word in _WRITING):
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
