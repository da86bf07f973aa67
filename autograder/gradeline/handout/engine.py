"""The public suite, and one zip of the part of Gradeline that running it needs."""

import ast
from collections.abc import Iterator
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

from gradeline.checks import checker_main
from gradeline.checks.launch import ENGINE
from gradeline.checks.local import SUITE
from gradeline.core.archive import Files
from gradeline.core.errors import UserError
from gradeline.core.zipping import reproducible_zip
from gradeline.course.assignment import Assignment
from gradeline.course.supplied import PUBLIC_SUITE

_PACKAGE = Path(__file__).resolve().parents[1]
_PRIVATE = (
    "gradeline.server",
    "gradeline.judge.confined",
    "gradeline.course",
    "gradeline.handout",
    "gradeline.judge.key",
)


def checking_code(assignment: Assignment) -> Files:
    folder = assignment.folder
    suite = [folder / name for name in PUBLIC_SUITE if (folder / name).is_file()]
    modules = assignment.spec.modules
    left_behind = {path.stem for path in folder.glob("*.py") if path not in suite} | {"solution"}
    left_behind -= {module.name for module in modules}
    left_behind |= {module.name for module in modules if module.has_todo}
    pending = [*suite, *(_PACKAGE / "checks").glob("*.py")]
    found = set(pending)
    while pending:
        path = pending.pop()
        for module, line in _imports(path, is_suite=True) if path in suite else _own_imports(path):
            if module.startswith(_PRIVATE) or (path in suite and module in left_behind):
                raise UserError(
                    f"{path}, line {line}: students do not get {module}. Use the `reference` "
                    "fixture, or move what the public tests need to suite_helpers.py."
                )
            new = _files_of(module) - found
            found |= new
            pending += new
    ours = {p.relative_to(_PACKAGE.parent).as_posix(): _source(p) for p in found - {*suite}}
    ours["__main__.py"] = _source(Path(checker_main.__file__))
    # Compressed, so that a search of a course does not find the engine again in each handout.
    engine = reproducible_zip(ours, compress=True)
    return {ENGINE: engine} | {f"{SUITE}/{path.name}": _source(path) for path in suite}


def _source(path: Path) -> bytes:
    """With the same line endings on every system."""
    return path.read_text(encoding="utf-8-sig").encode()


@cache
def _own_imports(path: Path) -> tuple[tuple[str, int], ...]:
    """The same for every handout, and slow to find."""
    return tuple(_imports(path, is_suite=False))


def _imports(path: Path, is_suite: bool) -> Iterator[tuple[str, int]]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            if node.level and not is_suite:
                package = ".".join(path.parent.relative_to(_PACKAGE.parent).parts)
                module = resolve_name("." * node.level + module, package)
            yield module, node.lineno
            yield from ((f"{module}.{alias.name}", node.lineno) for alias in node.names)


@cache
def _files_of(module: str) -> frozenset[Path]:
    """Of one of our modules, and of the packages above it."""
    package, *parts = module.split(".")
    depths = range(len(parts) + 1 if package == "gradeline" else 0)
    places = (_PACKAGE.joinpath(*parts[:depth]) for depth in depths)
    files = (file for place in places for file in (place / "__init__.py", place.with_suffix(".py")))
    return frozenset(filter(Path.is_file, files))
