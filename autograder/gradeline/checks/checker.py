"""Checks a notebook in a process of its own, one line of JSON for each request."""

import gc
import json
import re
import sys
import textwrap
from pathlib import Path
from typing import Any, Literal, NamedTuple

from gradeline.checks import report
from gradeline.checks.local import Handout
from gradeline.core.archive import Files, list_path
from gradeline.core.atomic import write_atomically
from gradeline.core.errors import Unreadable
from gradeline.core.results import ExerciseResult, Result
from gradeline.core.zipping import reproducible_zip

Sees = Literal["all", "saved", "code"]  # how much of the notebook its kernel could find out


class Reply(NamedTuple):
    name: str
    state: Literal["passed", "failed", "unchecked"]
    heading: str
    text: str = ""


def serve() -> None:
    handout = Handout(Path.cwd())
    pipe, sys.stdout = sys.stdout, sys.stderr
    _get_ready(handout)
    gc.freeze()  # or each full collection would search all the libraries
    gc.enable()
    while line := sys.stdin.readline():
        request = json.loads(line)
        notebook = request["name"], request["content"]
        answer: object
        if "check" in request:
            answer = check_notebook(handout, *notebook, request["check"], request["sees"])
        else:
            answer = export(handout, *notebook, request["export"], request["extras"])
        print(json.dumps(answer), file=pipe, flush=True)
        _get_ready(handout)


def _get_ready(handout: Handout) -> None:
    if handout.is_readable:
        handout.workers.get_ready()


def check_notebook(
    handout: Handout, name: str, content: dict[str, Any], only: str | None, sees: Sees = "all"
) -> list[Reply]:
    """Grades the very files that an export would hold."""
    result = handout.check(lambda: _work(handout, name, content), only=only)
    return [r._replace(text=_by_margin(r.text, content)) for r in replies(result, only, sees)]


def export(
    handout: Handout, name: str, content: dict[str, Any], target: str | None, extras: list[str]
) -> tuple[list[str], str]:
    """Gives the names of the files to hand in, the notebook's first, and how they fare."""
    try:
        files = _work(handout, name, content)
        for extra in map(Path, extras):
            top = extra if extra.is_dir() else extra.parent
            inside = top.relative_to(handout.folder) if top.is_relative_to(handout.folder) else ""
            files |= {Path(inside, m.name).as_posix(): m.read() for m in list_path(extra)}
        if target:
            # Otter's marker, by which grading tells one student's zip from a whole class's.
            marked = files | {"__zip_filename__": Path(target).name.encode()}
            write_atomically(Path(target), reproducible_zip(marked, compress=True))
    except (Unreadable, OSError) as problem:
        return [], f"No zip was made. {problem}"
    result = handout.check(lambda: files)
    return [name, *sorted(files.keys() - {name})], _by_margin(_losses(result), content)


def _work(handout: Handout, name: str, content: dict[str, Any]) -> Files:
    return handout.work({name: json.dumps(content, indent=1).encode()})


def _losses(result: Result) -> str:
    if result.failure:
        return result.reason
    failing = [e for e in result.exercises if not report.passes(e)]
    lines = ["These are not finished:" if failing else "It passes every public test."]
    for exercise in failing:
        reply = _reply(exercise, "all")
        lines.append(f"  {reply.name}: {reply.heading}")
        if report.is_started(exercise):
            lines.append(textwrap.indent(reply.text, "      "))
    return "\n".join([*lines, report.totals(result)])


def replies(result: Result, only: str | None, sees: Sees = "all") -> list[Reply]:
    if result.failure:
        return [Reply(only or "All exercises", "failed", "not checked", result.reason)]
    return [_reply(e, sees) for e in result.exercises if only in (None, e.id)]


def _reply(exercise: ExerciseResult, sees: Sees) -> Reply:
    name, verdict, text = exercise.id, report.verdict(exercise), report.explanation(exercise)
    if report.passes(exercise):
        if report.is_tested(exercise):
            return Reply(name, "passed", "passed!", f"{verdict}.\n{text}".strip())
        return Reply(name, "unchecked", verdict, text)
    is_text = exercise.answer == "" and not exercise.cases
    if is_text and sees == "code":
        advice = "A check cannot read text cells here. Make sure that yours holds your answer."
        return Reply(name, "unchecked", "not checked", advice)
    step = "" if sees == "all" else " save the notebook," if is_text else " run that cell,"
    if not report.is_started(exercise):
        task = "Write your answer above" if is_text else "Fill in your answer"
        return Reply(name, "failed", verdict, f"{task},{step} and check again.")
    advice = f"\nIf it is there,{step} and check again." if exercise.is_absent and step else ""
    return Reply(name, "failed", "not right yet", f"{text}{advice}\n\n{verdict}.")


def _by_margin(text: str, content: dict[str, Any]) -> str:
    """Grading counts cells from the top. In a notebook, the number in the margin is at hand."""
    counts = {str(n): cell.get("execution_count") for n, cell in enumerate(content["cells"], 1)}

    def renamed(found: re.Match[str]) -> str:
        count = counts.get(found[2])
        return f"{found[1]} [{count}]" if count else found[0]

    return re.sub(r"\b([Cc]ell) (\d+)(?=, line)", renamed, text)
