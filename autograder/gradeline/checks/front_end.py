"""Gets the notebook that the student sees. A kernel is sent only the cells that are run.

Colab hands the notebook over, and JupyterLab saves it on request. Elsewhere, as in VS Code, it is
the saved file with what has been run or deleted since.
"""

import contextlib
import json
import os
import time
import uuid
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from .unsaved import CellRun, source, with_unsaved

_SAVE_SECONDS = 5
_SAVE_SECONDS_AFTER_A_MISS = 2  # as when another tab is in front
_ASK_AGAIN_SECONDS = 0.2  # JupyterLab drops a request while its last save is under way


@dataclass(frozen=True)
class NotebookSeen:
    content: dict[str, Any]
    path: Path | None = None
    is_exact: bool = True  # else it lacks whatever was typed, but neither saved nor run
    has_unsaved_code: bool = False

    @classmethod
    def read(cls, path: Path) -> "NotebookSeen":
        return cls(json.loads(path.read_bytes()), path)


@dataclass(frozen=True)
class _Saved:
    path: Path
    time: int
    text: str
    content: dict[str, Any]


class FrontEnd:
    def __init__(self, shell: Any, folder: Path) -> None:
        self.shell = shell
        self.folder = folder
        self.is_colab = "google.colab" in str(shell)
        self._runs = {
            text: CellRun(None, text) for text in shell.history_manager.input_hist_raw[1:]
        }
        self._sitting = uuid.uuid4().hex
        self._saves_on_request = True
        self._first_there = set(self._save_times())
        shell.events.register("pre_run_cell", self._note_run)

    def notebook(self, *, is_patient: bool = False) -> NotebookSeen:
        if self.is_colab and (content := _from_colab()):
            return NotebookSeen(content)
        if saved := self._save(self.mark(), is_patient):
            return NotebookSeen(saved.content, saved.path)
        runs = list(self._runs.values())
        if not (saved := self._last_saved()):
            return NotebookSeen({"cells": with_unsaved([], runs, None)}, is_exact=False)
        cells = with_unsaved(saved.content["cells"], runs, saved.time)
        differs = [*map(source, cells)] != [*map(source, saved.content["cells"])]
        return NotebookSeen(saved.content | {"cells": cells}, saved.path, False, differs)

    def mark(self) -> str:
        """Goes unseen into the running cell's output. A file that holds it is this notebook."""
        mark = f"{self._sitting}-{uuid.uuid4().hex}"
        self.shell.display_pub.publish({"text/plain": ""}, {"check": mark})
        return mark

    def _request(self) -> dict[str, Any]:
        """The metadata that came with the running cell."""
        return dict(getattr(self.shell, "parent_header", {}).get("metadata") or {})

    def _note_run(self, info: Any) -> None:
        if not info.store_history:  # the front end's own code
            return
        request, saves = self._request(), frozenset(self._save_times().values())
        cell = request.get("cellId") or request.get("colab", {}).get("cell_id")
        # Versions of IPython differ in whether `execution_count` has gone up by now.
        count = len(self.shell.history_manager.input_hist_raw)
        heard = [(deleted, None) for deleted in request.get("deletedCells", ())]
        for cell_id, text in [*heard, (cell, info.raw_cell)]:
            last = self._runs.pop(cell_id or text, None)
            saved_text = last and (last.saved_text if last.saves == saves else last.text)
            self._runs[cell_id or text] = CellRun(cell_id, text, count, saved_text or None, saves)

    def _named(self) -> Path:
        """By VS Code or Jupyter, when the kernel started. It may have been renamed since."""
        name = self.shell.user_ns.get("__vsc_ipynb_file__") or os.getenv("JPY_SESSION_NAME", "")
        return (self.folder / name).resolve()

    def _save_times(self) -> dict[Path, int]:
        times = {}
        for path in {*self.folder.glob("*.ipynb"), self._named()}:
            with contextlib.suppress(OSError):
                if path.suffix == ".ipynb":
                    times[path] = path.stat().st_mtime_ns
        return times

    @cached_property
    def _lab(self) -> Any:
        import ipylab  # comes with otter

        return ipylab.JupyterFrontEnd()

    def _save(self, mark: str, is_patient: bool) -> _Saved | None:
        if "deletedCells" not in self._request():  # only JupyterLab and Notebook 7 send it
            return None
        is_hopeful = is_patient or self._saves_on_request
        if not (is_hopeful or self._lab.version):  # which the browser sets, if it has the extension
            return None
        end = time.monotonic() + (_SAVE_SECONDS if is_hopeful else _SAVE_SECONDS_AFTER_A_MISS)
        seen, asked, self._saves_on_request = self._save_times(), 0.0, False
        while (now := time.monotonic()) < end:
            if now > asked + _ASK_AGAIN_SECONDS:
                self._lab.commands.execute("docmanager:save")
                asked = now
            time.sleep(0.01)
            for path, changed in self._save_times().items() - seen.items():
                if saved := _read(path, changed):
                    seen[path] = changed
                    if mark in saved.text:
                        self._saves_on_request = True
                        return saved
        return None

    def _last_saved(self) -> _Saved | None:
        texts, named = {run.text for run in self._runs.values()}, self._named()

        def evidence(saved: _Saved) -> tuple[int, ...]:
            held = sum(source(cell) in texts for cell in saved.content["cells"])
            is_marked, was_there = self._sitting in saved.text, saved.path in self._first_there
            return is_marked, saved.path == named, held, was_there, saved.time

        found = (_read(*file) for file in self._save_times().items())
        return max(
            (one for one in found if one and "grader" in one.text), key=evidence, default=None
        )


def _read(path: Path, changed: int) -> _Saved | None:
    """None for a file that is damaged, or half written."""
    try:
        text = path.read_text("utf-8-sig")
        content = json.loads(text)
        return _Saved(path, changed, text, content) if content["cells"] else None
    except (OSError, ValueError, KeyError, TypeError):
        return None


def _from_colab() -> dict[str, Any] | None:
    """Colab does not document this request, so any failure leaves the other way."""
    try:
        from google.colab import _message

        return dict(_message.blocking_request("get_ipynb", timeout_sec=_SAVE_SECONDS)["ipynb"])
    except Exception:
        return None
