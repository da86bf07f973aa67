"""Keeps the tester's folder like the notebook's, for a test that reads or writes files."""

import contextlib
import io
import pickle
import sys
from pathlib import Path
from typing import Any

from gradeline.tester.notebook import Notebook
from gradeline.tester.proxies import is_proxy
from gradeline.worker.notebook import errands
from gradeline.worker.notebook.folder import Folder


class SharedFiles:
    """The tester imports nothing from this folder, and keeps the instructor's files as they are."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._supplied = {str(path) for path in Path().rglob("*") if path.is_symlink()}
        self._folder = Folder()
        self._folder.changes()
        self._theirs: set[bytes] = set()
        self._unpickle_there()

    def give(self) -> None:
        if self._notebook.mentions.uses_files and (changes := self._folder.changes()):
            self._notebook.errand(errands.change_files, changes)

    def take(self) -> None:
        if not self._notebook.mentions.uses_files:
            return
        with contextlib.suppress(Exception):  # the test then finds a file missing
            changes = self._notebook.errand(errands.changed_files)
            allowed = {name: one for name, one in changes.items() if name not in self._supplied}
            self._theirs.update(filter(None, allowed.values()))
            self._folder.apply(allowed)

    def _unpickle_there(self) -> None:
        """A pickle of the student's is a program."""
        real_load, real_loads, real_dumps = pickle.load, pickle.loads, pickle.dumps

        def dumps(value: Any, *args: Any, **options: Any) -> bytes:
            if not is_proxy(value):
                return real_dumps(value, *args, **options)
            self._theirs.add(
                data := bytes(self._notebook.errand(errands.applied, "pickle", "dumps", value))
            )
            return data

        def loads(data: bytes, **options: Any) -> Any:
            if bytes(data) in self._theirs:
                return self._notebook.errand(errands.unpickled, "pickle", bytes(data))
            return real_loads(data, **options)

        def load(file: Any, **options: Any) -> Any:
            start, rest = file.tell(), file.read()
            if rest and any(one.endswith(rest) for one in self._theirs):
                return self._notebook.errand(errands.unpickled, "pickle", rest)
            file.seek(start)
            return real_load(file, **options)

        vars(pickle).update(load=load, loads=loads, dumps=dumps)
        if joblib := sys.modules.get("joblib"):
            real_joblib = joblib.load

            def load_dump(file: Any, **options: Any) -> Any:
                data = file.read() if hasattr(file, "read") else Path(file).read_bytes()
                if data in self._theirs:
                    return self._notebook.errand(errands.unpickled, "joblib", data)
                return real_joblib(io.BytesIO(data), **options)

            vars(joblib)["load"] = load_dump
