"""What has changed in the working folder. The worker and the tester each have one."""

import os
from pathlib import Path

_MOST_BYTES = 20 * 2**20

Changes = dict[str, bytes | None]  # None for a file that is gone


class Folder:
    def __init__(self) -> None:
        self._root = Path.cwd()
        self._known: dict[str, tuple[int, int]] = {}

    def changes(self) -> Changes:
        """Since it was last asked. Links lead to supplied files, which both sides have."""
        before, self._known = self._known, self._states()
        changes: Changes = dict.fromkeys(before.keys() - self._known.keys())
        room = _MOST_BYTES
        for name, state in sorted(self._known.items(), key=lambda item: item[1]):
            if before.get(name) != state and (room := room - state[0]) >= 0:
                changes[name] = (self._root / name).read_bytes()
        return changes

    def apply(self, changes: Changes) -> None:
        for name, content in changes.items():
            if _is_plain(name):
                (path := self._root / name).unlink(missing_ok=True)
                self._known.pop(name, None)
                if content is not None:
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(content)
                    self._known[name] = _state(path)

    def _states(self) -> dict[str, tuple[int, int]]:
        files = (path for path in self._root.rglob("*") if path.is_file() and not path.is_symlink())
        named = ((str(path.relative_to(self._root)), path) for path in files)
        return {name: _state(path) for name, path in named if _is_plain(name)}


def _state(path: Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_size, status.st_mtime_ns


def _is_plain(name: str) -> bool:
    """Inside the folder and in its shortest form, and none of the files that programs obey."""
    return all(part and not part.startswith((".", "__pycache__")) for part in name.split("/"))
