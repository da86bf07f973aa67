"""Whether an answer might come out differently if the whole file were run as written."""

import ast
from functools import cached_property
from itertools import chain
from types import FunctionType

from gradeline.source.names import Uses, root_name
from gradeline.source.parsing import Statement
from gradeline.source.slicing import ANY_NAME, Binders, Slice, is_literal
from gradeline.worker.loader import Loader

_IMMUTABLE = {bool, int, float, str, type(None)}


class Dependencies:
    def __init__(self, loader: Loader) -> None:
        self.program = loader.program
        self.files = loader.files
        self.main = loader.files[0]
        self.statements = [statement for file in self.files for statement in file.statements]
        self.binders = self.main.binders
        if len(self.files) > 1:
            self.binders = Binders(self.statements, across_files=True)
        self.settled = loader.settled(self.binders)
        self.libraries = {
            name: module.partition(".")[0]
            for statement in self.statements
            for name, module in statement.names.imported.items()
        }

    def is_computed(self, name: str, mentions: list[Statement]) -> bool:
        """False only for a literal that nothing else touches, which is the same in any run."""
        uses = [uses for s in self.statements for uses in (s.names.now, s.names.later)]
        can_change = not isinstance(self.main.namespace.get(name), str | int | float)
        return (
            any(not statement.names.imported for statement in self.binders.of(ANY_NAME))
            or not all(is_literal(statement) for statement in mentions if statement.node)
            or any(name in use.stored_into or (can_change and name in use.read) for use in uses)
        )

    def may_need_skipped(self, found: Slice, *, plainly: bool = False) -> bool:
        """Whether the slice failed, or the rest of the file may change anything that it uses.

        With `plainly`, a value that is only computed with is taken to stay as it is.
        """
        if any(found.statements & file.errors.keys() for file in self.files):
            return True
        own = self._changeable(found)
        made = {name for s in found.statements if _may_hold_state(s) for name in s.names.assigned}
        libraries = {self.libraries[name] for name in found.names & self.libraries.keys()}

        return any(
            not found.names.isdisjoint(uses.stored_into)
            or self._may_change(statement, uses, own, plainly)
            or not (made.isdisjoint(uses.called) and libraries.isdisjoint(configured))
            for statement, uses, configured in self._effects
            if statement not in found.statements
        )

    def _may_change(self, statement: Statement, uses: Uses, own: set[str], plainly: bool) -> bool:
        read = own & uses.read
        if not read:
            return False
        # The solution's run has shown which values the lesson's own statements leave alone.
        is_lessons = read <= self.program.unchanged_literals and all(
            map(self.program.is_supplied, [statement, *chain(*map(self.binders.of, read))])
        )
        return not (plainly or is_lessons) or not own.isdisjoint(_handled(statement, uses))

    def _changeable(self, found: Slice) -> set[str]:
        """Its names, but not of numbers and texts, nor of functions that have nothing to change."""
        names = {name for s in found.statements for name in s.names.bound - s.names.imported.keys()}
        values = {
            name: [file.namespace[name] for file in self.files if name in file.namespace]
            for name in names
        }
        rebound = {name for name in names if len(self.binders.of(name)) > 1}  # it had other values
        names = rebound | {n for n in names if any(type(v) not in _IMMUTABLE for v in values[n])}
        later = [statement.names.later for statement in found.statements]
        has_state = (
            bool(rebound)
            or not all(_is_plain_function(value) for name in names for value in values[name])
            or any(name in names for uses in later for name, _ in uses.attributes)
            or any(uses.stored_into for uses in later)
        )
        return names if has_state else set()

    @cached_property
    def _effects(self) -> list[tuple[Statement, Uses, set[str]]]:
        """Of each statement: all that it uses, and the libraries whose settings it may change."""
        effects = []
        for statement in self.statements:
            now, uses = statement.names.now, Uses()
            uses.absorb(now)
            uses.absorb(statement.names.later)
            # As in `set_config(...)` or `getcontext().prec = 3`.
            targets = {root_name(getattr(statement.node, "value", None) or ast.Pass()) or ""}
            roots = now.stored_into if statement.names.bound else now.stored_into | targets
            configured = {self.libraries[root] for root in roots & self.libraries.keys()}
            is_own = configured and not self.program.is_supplied(statement)
            effects.append((statement, uses, configured if is_own else set()))
        return effects

    def repairs_matter(self, found: Slice) -> bool:
        last_binders = (binders[-1] for name in found.names if (binders := self.binders.of(name)))
        return not all(map(self.ran, last_binders)) or any(
            found.names & file.history.restored or found.statements & file.repaired
            for file in self.files
        )

    def ran(self, statement: Statement) -> bool:
        return any(statement in file.chosen for file in self.files)


def _is_plain_function(value: object) -> bool:
    if type(value) is not FunctionType or value.__closure__:
        return False
    defaults = (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
    return all(type(default) in _IMMUTABLE for default in defaults)


def _may_hold_state(statement: Statement) -> bool:
    return not isinstance(getattr(statement.node, "value", None), ast.Name | ast.Lambda)


def _handled(statement: Statement, uses: Uses) -> set[str]:
    """Names whose methods it may call, that it gives another name, or passes on for no result."""
    handled: list[ast.expr] = []
    match statement.node:
        case ast.Assign(value=value):
            handled = [value]
        case ast.Expr(ast.Call(args=args, keywords=keywords)):
            handled = [*args, *(keyword.value for keyword in keywords)]
    names = {node.id for node in handled if isinstance(node, ast.Name)}
    return names | {name for name, _ in uses.attributes}
