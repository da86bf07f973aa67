"""Which global names a statement binds, reads and may change."""

import ast
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Uses:
    called: set[str] = field(default_factory=set)
    read: set[str] = field(default_factory=set)  # in any other way than as `name(...)`
    attributes: set[tuple[str, str]] = field(default_factory=set)
    stored_into: set[str] = field(default_factory=set)  # as in `name[i] = ...`

    @property
    def all(self) -> set[str]:
        return self.called | self.read

    def absorb(self, other: "Uses", local: Iterable[str] = ()) -> None:
        local = set(local)
        self.called |= other.called - local
        self.read |= other.read - local
        self.attributes |= {pair for pair in other.attributes if pair[0] not in local}
        self.stored_into |= other.stored_into - local


@dataclass
class Names:
    bound: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)  # bound by def or class
    imported: dict[str, str] = field(default_factory=dict)  # name to module; "*" is a name
    now: Uses = field(default_factory=Uses)  # while the statement runs
    later: Uses = field(default_factory=Uses)  # when its functions are called
    declared_global: set[str] = field(default_factory=set)

    @property
    def assigned(self) -> set[str]:
        return self.bound - self.defined - self.imported.keys()


@dataclass(frozen=True)
class _Scope:
    node: ast.AST
    outer: Names
    inner: Names = field(default_factory=Names)


def scan(*nodes: ast.AST) -> Names:
    """Uses no recursion, since code can nest deeper than Python's stack allows."""
    names = Names()
    scopes = _scan_scope(list(nodes), names)
    for scope in scopes:  # which grows, so that each scope comes after the one around it
        scopes += _scan_scope(_inside(scope.node), scope.inner)
    while scopes:
        _leave_scope(scopes.pop())
    return names


def _scan_scope(pending: list[Any], names: Names) -> list[_Scope]:
    """Notes what one scope does itself. Returns the scopes that lie directly inside it."""
    now, scopes = names.now, []
    while pending:
        node = pending.pop()
        kind = type(node)
        if kind is ast.Name:
            (now.read if type(node.ctx) is ast.Load else names.bound).add(node.id)
        elif kind is list:
            pending += node
        elif kind is ast.Call and type(node.func) is ast.Name:
            now.called.add(node.func.id)
            pending += node.args, node.keywords
        elif kind is ast.Attribute or kind is ast.Subscript:
            _note_access(node, now)
            pending += (node.value, node.slice) if kind is ast.Subscript else (node.value,)
        elif kind in _SCOPES:
            scopes.append(_Scope(node, names))
            pending += _outside(node)
        elif kind is not ast.Constant and isinstance(node, ast.AST):
            if kind in _BINDINGS:
                _note_binding(node, names)
            # Three times as quick as `ast.iter_child_nodes`, though it takes plain values too.
            pending += [getattr(node, name) for name in node._fields]
    return scopes


def root_name(node: ast.AST) -> str | None:
    """The name that `name.a[i].b()` starts from."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else None


def _note_access(node: ast.Attribute | ast.Subscript, uses: Uses) -> None:
    if not isinstance(node.ctx, ast.Load):
        uses.stored_into.update(filter(None, [root_name(node)]))
    elif isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        uses.attributes.add((node.value.id, node.attr))


_CAPTURES = (ast.ExceptHandler, ast.MatchAs, ast.MatchStar)
_BINDINGS = {ast.Import, ast.ImportFrom, ast.AugAssign, ast.Global, *_CAPTURES}


def _note_binding(node: ast.AST, names: Names) -> None:
    if isinstance(node, ast.Import | ast.ImportFrom):
        for alias in node.names:
            name = alias.asname or alias.name.partition(".")[0]
            module = node.module if isinstance(node, ast.ImportFrom) else None
            names.imported[name] = module or alias.name
            names.bound.add(name)
    elif isinstance(node, ast.AugAssign) and isinstance(node.target, ast.Name):
        names.now.read.add(node.target.id)
    elif isinstance(node, ast.Global):
        names.declared_global.update(node.names)
    elif isinstance(node, _CAPTURES) and node.name:
        names.bound.add(node.name)


_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)
_COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
_SCOPES = {*_FUNCTIONS, *_COMPREHENSIONS, ast.ClassDef}


def _outside(node: ast.AST) -> list[ast.AST]:
    """The parts of a nested scope that run in the enclosing one."""
    if isinstance(node, _COMPREHENSIONS):
        return [node.generators[0].iter]
    decorators: list[ast.AST] = getattr(node, "decorator_list", [])
    if isinstance(node, ast.ClassDef):
        return [*decorators, *node.bases, *node.keywords]
    assert isinstance(node, _FUNCTIONS)
    return [*decorators, *node.args.defaults, *filter(None, node.args.kw_defaults)]


def _inside(node: ast.AST) -> list[ast.AST]:
    if isinstance(node, _COMPREHENSIONS):
        first = node.generators[0]
        others = (child for child in ast.iter_child_nodes(node) if child is not first)
        return [first.target, *first.ifs, *others]
    assert isinstance(node, (*_FUNCTIONS, ast.ClassDef))
    return [node.body] if isinstance(node, ast.Lambda) else [*node.body]


def _leave_scope(scope: _Scope) -> None:
    """Notes in the enclosing scope what a nested one uses."""
    node, names, inner = scope.node, scope.outer, scope.inner
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        names.bound.add(node.name)
        names.defined.add(node.name)
    if isinstance(node, _FUNCTIONS):
        given = node.args
        parameters = [*given.posonlyargs, *given.args, *given.kwonlyargs, given.vararg, given.kwarg]
        local = inner.bound - inner.declared_global | {p.arg for p in parameters if p}
        names.later.absorb(inner.now, local)
        names.later.absorb(inner.later, local)
        names.later.stored_into |= inner.bound & inner.declared_global
    elif isinstance(node, ast.ClassDef):
        names.now.absorb(inner.now)
        names.later.absorb(inner.later)
    else:
        names.now.absorb(inner.now, inner.bound)
        names.later.absorb(inner.later, inner.bound)
