"""Chooses the top-level statements that the answers can depend on.

Scratch work, plots and training runs are left out, so they cost neither marks nor time.
Whenever it cannot tell, the choice is to run a statement.
"""

import ast
import builtins
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from gradeline.source.names import Uses, root_name
from gradeline.source.parsing import Statement

_REFLECTION = {"exec", "eval", "globals", "locals", "vars", "__builtins__"}
_DISPLAY_LIBRARIES = {"matplotlib", "pylab", "seaborn", "plotly", "IPython", "otter"}


def needed_statements(
    statements: Sequence[Statement],
    callables: Iterable[str],
    values: Iterable[str],
    is_supplied: Callable[[Statement], bool],
) -> set[Statement]:
    """`callables` are wanted as functions or classes, `values` as whatever they are."""
    callables = set(callables)
    index = _Index(statements, callables, is_supplied)
    wants = [(name, True) for name in callables] + [(name, False) for name in (*values, "*")]
    wants += [(name, False) for name in index.reflection]
    chosen: set[Statement] = set()
    seen = set()
    while wants:
        want = name, only_called = wants.pop()
        if want in seen:
            continue
        seen.add(want)
        if name in _REFLECTION:
            return set(statements)
        binders = index.binders[name]
        if only_called and (name in index.written or hasattr(builtins, name)):
            binders = [s for s in binders if index.may_bind_callable(s, name)]
        for statement in {*binders, *index.changers[name]} - chosen:
            chosen.add(statement)
            names = statement.names
            wants += [(used, True) for used in names.now.called | names.later.called]
            wants += [(used, False) for used in names.now.read | names.later.read]
            if statement in index.changers[name]:
                wants += [(alias, False) for alias in names.assigned - index.defined]
    return chosen


class _Index:
    def __init__(
        self,
        statements: Sequence[Statement],
        answers: set[str],
        is_supplied: Callable[[Statement], bool],
    ) -> None:
        self.answers = answers
        self.binders: defaultdict[str, list[Statement]] = defaultdict(list)
        self.changers: defaultdict[str, set[Statement]] = defaultdict(set)
        self.bodies: defaultdict[str, Uses] = defaultdict(Uses)
        self.defined: set[str] = set()
        self.written: set[str] = set()  # defined, and not as an untouched TODO
        self.classes: set[str] = set()
        self.data: set[str] = set()
        self.display = {"print", "display"}
        self.reflection: set[str] = set()
        for statement in statements:
            self._add(statement)
        for statement in statements:
            now = statement.names.now
            bodies = self._bodies_reached(now.all)
            used = now.all.union(*(body.all for body in bodies))
            is_demonstration = used & (self.display | answers) and is_supplied(statement)
            for name in (
                now.stored_into if is_demonstration else self._changed_by(statement, bodies)
            ):
                self.changers[name].add(statement)

    def _add(self, statement: Statement) -> None:
        names = statement.names
        for name in names.bound:
            self.binders[name].append(statement)
            self.bodies[name].absorb(names.later)
        self.defined |= names.defined
        if not statement.is_stub:
            self.written |= names.defined
        self.data |= names.assigned
        self.reflection |= names.now.all & _REFLECTION
        if isinstance(statement.node, ast.ClassDef):
            self.classes.add(statement.node.name)
        for name, module in names.imported.items():
            if module.partition(".")[0] in _DISPLAY_LIBRARIES:
                self.display.add(name)
        if isinstance(statement.node, ast.Assign) and self._is_display(statement.node.value):
            self.display |= names.assigned - self.defined

    def _is_display(self, node: ast.expr) -> bool:
        return root_name(node) in self.display

    def _changed_by(self, statement: Statement, bodies: list[Uses]) -> set[str]:
        node, now = statement.node, statement.names.now
        changed = set(now.stored_into)
        if not (isinstance(node, ast.Expr) and self._is_display(node.value)):
            changed |= {name for name in now.read if name[0] == "<"}
            changed |= now.read & self.data - self.defined
            changed |= {owner for owner, _ in now.attributes} & self.classes
        if "setattr" in now.called:
            changed |= now.read
        for body in bodies:
            changed |= body.stored_into | {name for name in body.read if name[0] == "<"}
            changed |= {owner for owner, _ in body.attributes} & self.data
        return changed

    def _bodies_reached(self, names: set[str]) -> list[Uses]:
        reached: dict[str, Uses] = {}
        pending = list(names)
        while pending:
            name = pending.pop()
            if name in self.bodies and name not in reached:
                reached[name] = self.bodies[name]
                pending += reached[name].all
        return list(reached.values())

    def may_bind_callable(self, statement: Statement, name: str) -> bool:
        """False for `mse = mse(y, p)` and `sum = 0`, which then need not run."""
        names = statement.names
        if name not in names.assigned or names.has_lambda or names.now.read & self.defined:
            return True
        if isinstance(statement.node, ast.Assign) and not isinstance(
            statement.node.value, ast.Call | ast.BinOp | ast.Constant
        ):
            return True
        return bool(names.now.called & self.defined - self.answers)
