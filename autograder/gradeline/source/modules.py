"""Tells which of a submission's files stand for the modules that the assignment supplies."""

from collections.abc import Callable, Mapping
from pathlib import PurePosixPath

from gradeline.core.file_names import folded
from gradeline.core.spec import Module
from gradeline.source.parsing import Cell


def copies_of(
    module: Module, sources: Mapping[str, tuple[Cell, ...]], is_renamed: Callable[[str], bool]
) -> list[str]:
    """The one that counts comes first: edited before untouched, then by its name, then topmost."""
    wanted = PurePosixPath(folded(module.path))

    def distance(name: str) -> int | None:
        path = PurePosixPath(folded(name))
        if path.parts[-len(wanted.parts) :] == wanted.parts:
            return 0
        if not module.has_todo or sources[name][0].number:
            return None
        # An upload loses its folder, and an LMS may change its name.
        if path.name == wanted.name != "__init__.py":
            return 1
        return 2 if is_renamed(name) else None

    found = {name: far for name in sources if (far := distance(name)) is not None}
    return sorted(
        found, key=lambda n: (not is_edited(module, sources[n][0].text), found[n], n.count("/"), n)
    )


def is_edited(module: Module, text: str) -> bool:
    return text.split() != module.text.split()
