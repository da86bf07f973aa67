"""Follows names from a function to the top-level statements that bind them.

This is a quick guess at what a function needs, since any call may change anything. It never
costs a point: the judge runs the file as written before it lets such a loss stand.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from gradeline.source.names import root_name
from gradeline.source.parsing import Statement

ANY_NAME = "*"  # what `import *` binds, as may these:
_REFLECTION = {"eval", "exec", "globals", "locals", "vars"}

Settled = dict[str, Statement]  # each of these names is taken from that statement alone


@dataclass
class Slice:
    statements: set[Statement] = field(default_factory=set)
    names: set[str] = field(default_factory=set)


class Binders:
    """`across_files` takes `helpers.scale` for a use of the name `scale`."""

    def __init__(self, statements: Sequence[Statement], *, across_files: bool = False) -> None:
        self._across_files = across_files
        self._all: defaultdict[str, list[Statement]] = defaultdict(list)
        self._code: set[str] = set()  # names of the file's functions, classes and imports
        for statement in statements:
            names = statement.names
            for name in bound_by(statement):
                self._all[name].append(statement)
            self._code.update(names.imported, () if statement.is_stub else names.defined)

    def of(self, name: str) -> list[Statement]:
        return self._all.get(name, [])

    def slice(
        self, called: Iterable[str], read: Iterable[str] = (), settled: Settled | None = None
    ) -> Slice:
        found = Slice()
        pending = [(name, True) for name in called] + [(name, False) for name in (*read, ANY_NAME)]
        seen = set()
        while pending:
            want = name, is_called = pending.pop()
            if want in seen:
                continue
            seen.add(want)
            found.names.add(name)
            is_code = name in self._code or (is_called and hasattr(builtins, name))
            for statement in [settled[name]] if settled and name in settled else self.of(name):
                if statement in found.statements or (
                    is_code and not self._defines(statement, name)
                ):
                    continue
                found.statements.add(statement)
                names = statement.names
                pending += [(used, True) for used in names.now.called | names.later.called]
                pending += [(used, False) for used in names.now.read | names.later.read]
                if self._across_files:
                    pending += [(used, False) for used in names_taken_by(statement)]
        return found

    def _defines(self, statement: Statement, name: str) -> bool:
        """False for `mse = mse(y, p)`, `sum = 0` and `np = 5`, which reuse a name for data."""
        match statement.node:
            case ast.Assign(value=ast.Lambda()):
                return True
            case ast.Assign(value=ast.Name() | ast.Attribute() as alias):
                return root_name(alias) in self._code
        return name not in statement.names.assigned


def is_literal(statement: Statement) -> bool:
    """As in `line = (0.5, 2)`: it gives one name the same value, whatever has run before."""
    names = statement.names
    is_assignment = isinstance(statement.node, ast.Assign | ast.AnnAssign)
    return is_assignment and len(names.bound) == 1 and not (names.now.all or names.later.all)


def bound_by(statement: Statement) -> set[str]:
    names = statement.names
    return names.bound | {ANY_NAME} if names.now.called & _REFLECTION else names.bound


def names_taken_by(statement: Statement) -> set[str]:
    """The names that a statement may take from another module."""
    names = statement.names
    taken = {attribute for _, attribute in names.now.attributes | names.later.attributes}
    imports = (n for n in ast.walk(statement.node or ast.Pass()) if isinstance(n, ast.ImportFrom))
    return taken | {alias.name for node in imports for alias in node.names}
