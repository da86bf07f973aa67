"""Copies the public suite, and the part of Gradeline that running it needs."""

import ast
from collections.abc import Iterator
from pathlib import Path

from gradeline.checks.local import SUITE
from gradeline.core.archive import Files
from gradeline.core.errors import UserError

_PACKAGE = Path(__file__).resolve().parents[1]
_PUBLIC = ("test_public.py", "suite_helpers.py", "conftest.py")
_PRIVATE = (
    "gradeline.server",
    "gradeline.judge.confined",
    "gradeline.course",
    "gradeline.handout",
    "gradeline.judge.key",
)


def checking_code(folder: Path) -> Files:
    if not (folder / _PUBLIC[0]).is_file():
        raise UserError(f"{folder} has no {_PUBLIC[0]}. Add one, so that students can check.")
    suite = [folder / name for name in _PUBLIC if (folder / name).is_file()]
    left_behind = {path.stem for path in folder.glob("*.py") if path not in suite}
    pending = [*suite, *(_PACKAGE / "checks").glob("*.py")]
    found = set(pending)
    while pending:
        path = pending.pop()
        for module, line in _imports(path):
            if module.startswith(_PRIVATE) or (path in suite and module in left_behind):
                raise UserError(
                    f"{path}, line {line}: students do not get {module}. Use the `reference` "
                    "fixture, or move what the public tests need to suite_helpers.py."
                )
            new = set(_files_of(module)) - found
            found |= new
            pending += new
    engine = {
        f"_checks/gradeline/{p.relative_to(_PACKAGE).as_posix()}": p for p in found - {*suite}
    }
    paths = engine | {f"{SUITE}/{path.name}": path for path in suite}
    return {name: path.read_text(encoding="utf-8-sig").encode() for name, path in paths.items()}


def _imports(path: Path) -> Iterator[tuple[str, int]]:
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module, node.lineno
            yield from ((f"{node.module}.{alias.name}", node.lineno) for alias in node.names)


def _files_of(module: str) -> Iterator[Path]:
    """Of one of our modules, and of the packages above it."""
    package, *parts = module.split(".")
    for depth in range(len(parts) + 1 if package == "gradeline" else 0):
        place = _PACKAGE.joinpath(*parts[:depth])
        yield from filter(Path.is_file, (place / "__init__.py", place.with_suffix(".py")))
