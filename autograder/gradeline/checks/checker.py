"""Checks a notebook's cells in a process of its own, one line of JSON for each request."""

import json
import re
import signal
import sys
from pathlib import Path

from gradeline.checks import report
from gradeline.checks.local import Handout
from gradeline.core.archive import Files
from gradeline.core.results import Result
from gradeline.source.script_cells import answer_asked_by, script_cells

_HISTORY = "the notebook.ipynb"

Reply = tuple[bool, str]  # whether the check passes, and what to say


def serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # meant for the kernel, which then ends us
    handout = Handout(Path.cwd())
    replies, sys.stdout = sys.stdout, sys.stderr
    for line in sys.stdin:
        match json.loads(line):
            case {"exercise": str(name), "cells": list(cells), "saved": saved}:
                answer = check_cells(handout, name, cells)
                if not answer[0] and _is_text_answer(handout, name, cells):
                    answer = check_text(handout, name, saved)
            case {"notebook": str(notebook)}:
                answer = check_saved(handout, notebook)
        print(json.dumps(answer), file=replies, flush=True)


def check_cells(handout: Handout, name: str, cells: list[str]) -> Reply:
    """`cells` are in the order in which they ran, so their numbers are those in the margin."""

    def files() -> Files:
        notebook = {"cells": [{"source": cell} for cell in cells]}
        return handout.files("\n".join(cells)) | {_HISTORY: json.dumps(notebook).encode()}

    return reply(handout.check(files, main=_HISTORY, only=name), name)


def _is_text_answer(handout: Handout, name: str, cells: list[str]) -> bool:
    is_asked = any(answer_asked_by(text) == name for _, text in script_cells(handout.spec.template))
    return is_asked and not any(re.search(rf"(?m)^{name}\s*=", cell) for cell in cells)


def check_text(handout: Handout, name: str, notebook: str | None) -> Reply:
    """A kernel never sees a text cell, so this reads the notebook as it was last saved."""
    if not notebook:  # as on Colab
        return True, "A check cannot read text cells here. Make sure that yours holds your answer."
    files = {notebook: (handout.folder / notebook).read_bytes()} | handout.modules()
    passes, text = reply(handout.check(lambda: files, main=notebook, only=name), name)
    advice = f"not started in {notebook}. Answer in the text cell above, save, and check again."
    return passes, text if passes else advice


def check_saved(handout: Handout, notebook: str) -> Reply:
    """Checks what an export holds: the notebook as it was last saved, and the modules."""
    files = {notebook: (handout.folder / notebook).read_bytes()} | handout.modules()
    result = handout.check(lambda: files)
    if result.failure:
        return False, result.reason
    failing = [f"  {e.id}: {report.verdict(e)}" for e in result.exercises if not report.passes(e)]
    heading = "These are not finished in it:" if failing else "It passes every check."
    return not failing, "\n".join([heading, *failing, report.totals(result)])


def reply(result: Result, name: str) -> Reply:
    if result.failure:
        return False, result.reason
    exercise = next(exercise for exercise in result.exercises if exercise.id == name)
    if report.passes(exercise):
        return True, report.explanation(exercise)
    if not report.is_started(exercise):
        return False, f"{report.verdict(exercise)}. Fill in the TODO, run that cell, check again."
    lines = [f"{report.verdict(exercise)}.\n", report.explanation(exercise)]
    if exercise.is_absent:
        lines.append("Have you run its cell since the notebook started?")
    return False, "\n".join(lines)
