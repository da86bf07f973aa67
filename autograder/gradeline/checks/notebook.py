"""The notebook's `grader`: otter's, with checks that are judged as grading would judge them.

The kernel imports this as part of `_checks`, and the engine runs in another process. So a check
has a time limit, and touches none of the student's names, modules or random state.

Students keep their notebook when a handout is rebuilt, so `with_guided_export` must stay here.
"""

import html
import sys
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import otter
from IPython.core.getipython import get_ipython
from otter.test_files import GradingResults, TestCase, TestFile
from otter.test_files.abstract_test import TestCaseResult

from .client import CheckerStopped, ask, checker
from .front_end import FrontEnd, NotebookSeen
from .launch import compiled_engine

_FOLDER = Path(__file__).resolve().parents[4]  # above _checks/engine.zip/gradeline/checks
_COLOURS = {"passed": "#2e9e4f", "failed": "#d9480f", "unchecked": "#868e96"}
_NAMELESS = "the notebook.ipynb"
_HAND_IN_NOTEBOOK = (
    "No zip can be made here. Hand in the notebook itself: choose File > Download "
    "(on Colab, Download .ipynb) and submit that file."
)


class OtterResult(TestFile):  # type: ignore[misc]
    """Otter's result of one check, in our words."""

    from_file = from_metadata = run = None  # the checker has run the tests

    def __init__(self, name: str, state: str, heading: str, text: str = "") -> None:
        case = TestCase(name, None, False, 1, None, None)
        super().__init__(name, name, [case])
        self.test_case_results = [TestCaseResult(case, text, state != "failed")]
        self.state, self.heading, self.text = state, f"{name}: {heading}", text

    def summary(self, public_only: bool = False) -> str:
        return f"{self.heading}\n{self.text}".strip()

    def _repr_html_(self) -> str:
        # These classes keep JupyterLab from reading dollar signs as mathematics.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="padding: 0.1em 0.8em; '
            f'margin: 0.3em 0; border-left: 4px solid {_COLOURS[self.state]}">'
            f"<strong>{html.escape(self.heading)}</strong>"
            f'<pre style="white-space: pre-wrap; word-break: normal; margin: 0">'
            f"{html.escape(self.text)}</pre></div>"
        )


class OtterResults(GradingResults):  # type: ignore[misc]
    def summary(self, public_only: bool = False) -> str:
        return "\n\n".join(verdict.summary() for verdict in self.results.values())

    def _repr_html_(self) -> str:
        return "".join(verdict._repr_html_() for verdict in self.results.values())


class NotebookGrader(otter.Notebook):  # type: ignore[misc]
    def __init__(self) -> None:
        self._shell: Any = get_ipython()
        super().__init__(tests_dir=str(_FOLDER / "_checks"))

    def check(self, question: str, global_env: dict[str, Any] | None = None) -> OtterResult:
        """Runs one exercise's public tests on the notebook as it now stands."""
        return self._verdicts(question, global_env or sys._getframe(1).f_globals)[0]

    def check_all(self) -> OtterResults:
        return OtterResults(self._verdicts(None, sys._getframe(1).f_globals))

    def _verdicts(self, only: str | None, env: dict[str, Any]) -> list[OtterResult]:
        if not self._shell or self._shell.user_ns is not env:
            return [OtterResult(*reply) for reply in _check_namespace(only, env)]
        notebook = _front_end(self._shell).notebook()
        cells = [cell | {"outputs": []} for cell in notebook.content["cells"]]
        request = _request(notebook) | {"check": only, "content": {"cells": cells}}
        try:
            return [OtterResult(*reply) for reply in ask(_FOLDER, request)]
        except CheckerStopped as stopped:
            return [OtterResult(only or "All exercises", "failed", "not checked", str(stopped))]

    def export(
        self,
        nb_path: str | None = None,
        export_path: str | None = None,
        *_: object,
        files: list[str] | None = None,
        **__: object,
    ) -> None:
        """Zips the notebook with the files that it uses, and checks the zip. It makes no PDF."""
        if not self._shell:
            print(_HAND_IN_NOTEBOOK)
            return
        front_end = _front_end(self._shell)
        notebook = front_end.notebook(is_patient=True)
        if nb_path and Path(nb_path).resolve() != notebook.path:
            notebook = NotebookSeen.read(Path(nb_path).resolve())
        target = None
        if notebook.path and not front_end.is_colab:
            stamp = f"{datetime.now():%Y_%m_%dT%H_%M_%S_%f}"  # as otter names its zips
            target = Path(export_path or _FOLDER / f"{notebook.path.stem}_{stamp}.zip").resolve()
        extras = [str(Path(file).resolve()) for file in files or ()]
        request = {"export": target and str(target), "extras": extras}
        try:
            names, text = ask(_FOLDER, _request(notebook) | request)
        except CheckerStopped as stopped:
            names, text = [], f"{stopped} You can also hand in the notebook itself."
        if not names:
            print(text)
        elif target and notebook.path:
            print(f"{_doubt(notebook, notebook.path)}The zip holds {', '.join(names)}.\n{text}")
            link = f'<a href="{quote(target.name)}" download>{html.escape(target.name)}</a>'
            shown = {"text/html": f"Hand in {link}.", "text/plain": f"Hand in {target.name}."}
            self._shell.display_pub.publish(shown)
        else:
            others = f" Hand in these with it: {', '.join(names[1:])}." if names[1:] else ""
            print(f"{_HAND_IN_NOTEBOOK}{others}\n{text}")


def _doubt(notebook: NotebookSeen, path: Path) -> str:
    if notebook.is_exact:
        return ""
    saved = datetime.fromtimestamp(path.stat().st_mtime)
    minutes = (datetime.now() - saved).total_seconds() // 60
    when = f"{minutes:,.0f} minutes ago" if minutes > 1 else f"at {saved:%H:%M:%S}"
    code = " It differs from the cells that you have run since, so the zip has those too."
    return (
        f"WARNING: {path.name} was last saved {when}.{code * notebook.has_unsaved_code} Text that "
        "you typed after that is NOT in the zip. If there is any, save the notebook and run this "
        "cell again.\n\n"
    )


def _request(notebook: NotebookSeen) -> dict[str, Any]:
    sees = "all" if notebook.is_exact else "saved" if notebook.path else "code"
    name = notebook.path.name if notebook.path else _NAMELESS
    return {"name": name, "content": notebook.content, "sees": sees}


@cache
def _front_end(shell: Any) -> FrontEnd:
    """One for the kernel's life, however often the set-up cell is run."""
    return FrontEnd(shell, _FOLDER)


def _check_namespace(only: str | None, env: dict[str, Any]) -> Any:
    engine = compiled_engine(_FOLDER)
    sys.path.insert(0, engine)
    try:
        from gradeline.checks.namespace import check_namespace
    finally:
        sys.path.remove(engine)
    return check_namespace(_FOLDER, only, env)


def start() -> NotebookGrader:
    grader = NotebookGrader()
    if grader._shell:
        _front_end(grader._shell).mark()
        checker(_FOLDER)  # it gets ready while the student reads on
    return grader


def with_guided_export(_: object) -> NotebookGrader:
    return start()
