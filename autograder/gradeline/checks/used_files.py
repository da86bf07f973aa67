"""Finds the files that a student's code uses. Whatever it does not name is never read."""

import re
from collections.abc import Iterator
from pathlib import Path

from gradeline.core.archive import Files, Member, is_litter
from gradeline.core.errors import Unreadable
from gradeline.source.reading import read_cells

_IMPORT_LINE = re.compile(r"(?m)^[ \t]*(?:from|import) .*|import_module\(.*|%run .*")
_PATH_LINE = re.compile(r".*\bsys\.path\b.*")
_STRING = re.compile(r"""["']([^"'\n]{1,255})["']""")


def used_files(folder: Path, work: Files) -> list[Member]:
    """The modules that `work` imports, at any remove, and the data that any of them names."""
    code = "\n".join(_code(name, content) for name, content in work.items())
    found: dict[str, Path] = {}
    while new := {n: p for n, p in _named(folder, code) if n not in found and n not in work}:
        found |= new
        modules = (path for path in new.values() if path.suffix == ".py")
        code = "\n".join([code, *(_code(path.name, path.read_bytes()) for path in modules)])
    return [Member(name, path.stat().st_size, path.read_bytes) for name, path in found.items()]


def _code(name: str, content: bytes) -> str:
    try:
        return "\n".join(cell.text for cell in read_cells(name, content) if cell.is_code)
    except Unreadable:  # the judge reports it
        return ""


def _named(folder: Path, code: str) -> Iterator[tuple[str, Path]]:
    imported = set(re.findall(r"\w+", " ".join(_IMPORT_LINE.findall(code))))

    def is_named(path: Path) -> bool:
        return bool(re.search(rf"(?<![\w.-]){re.escape(path.name)}(?![\w-])", code))

    def is_imported(path: Path) -> bool:
        module = path.parent.name if path.stem == "__init__" else path.stem
        return path.suffix == ".py" and module in imported

    def below(place: Path, prefix: str) -> Iterator[tuple[str, Path]]:
        for path in _entries(place):
            if path.is_dir():
                if not path.is_symlink() and (path.name in imported or is_named(path)):
                    yield from below(path, f"{prefix}{path.name}/")
            elif is_imported(path) or (path.suffix not in (".zip", ".ipynb") and is_named(path)):
                yield prefix + path.name, path

    yield from below(folder, "")
    yield from below(folder / "data", "data/")
    for added in _STRING.findall("\n".join(_PATH_LINE.findall(code))):
        place = (folder / added.replace("\0", "")).resolve()
        if not (place.is_relative_to(folder) or is_litter(place.name)):
            modules = filter(is_imported, _entries(place))
            yield from ((f"{place.name or 'lib'}/{path.name}", path) for path in modules)


def _entries(place: Path) -> list[Path]:
    try:
        return sorted(p for p in place.iterdir() if not is_litter(p.name) and p.exists())
    except OSError:  # no folder, or not the student's to read
        return []
