"""The pytest plugin behind `python -m pytest` in a handout: one item for each exercise."""

import gc
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from gradeline.checks import report
from gradeline.checks.local import Handout
from gradeline.core.results import ExerciseResult, Result


class Checks:
    def __init__(self, config: pytest.Config) -> None:
        self.handout = Handout(config.rootpath)
        self.config = config
        self.shown: list[ExerciseResult] = []

    @cached_property
    def result(self) -> Result:
        """A file on the command line is checked in place of the one that grading would choose."""
        named = [path for path in map(Path, self.config.args) if path.is_file()]
        if not named:
            return self.handout.check()
        main, content = named[0].name, named[0].read_bytes()
        return self.handout.check(lambda: self.handout.work({main: content}), main=main)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> bool:
        """Replaces pytest's search, which would import the student's files with no time limit."""
        for argument in self.config.args:
            if not Path(argument).exists():
                raise pytest.UsageError(f"There is no file {argument}. For one exercise, use -k.")
        if self.result.failure:
            pytest.exit(self.result.reason, pytest.ExitCode.TESTS_FAILED)
        session.items = [
            _Exercise.from_parent(session, name=e.id, nodeid=e.id, result=e, shown=self.shown)
            for e in self.result.exercises
        ]
        hook = self.config.hook
        hook.pytest_collection_modifyitems(session=session, config=self.config, items=session.items)
        hook.pytest_collection_finish(session=session)
        session.testscollected = len(session.items)
        return True

    def pytest_unconfigure(self) -> None:
        gc.freeze()  # pytest then collects several times, which would take a tenth of a second

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if not self.shown:
            return
        write = terminalreporter.write_line
        write(f"\nChecked {self.result.file}\n", bold=True)
        width = max(len(exercise.id) for exercise in self.shown)
        for exercise in self.shown:
            passes = report.passes(exercise)
            line = f"{'ok  ' if passes else 'FAIL'}  {exercise.id:{width}}  "
            write(line + report.verdict(exercise), green=passes, red=not passes)
            if text := report.explanation(exercise):
                write("".join(f"      {line}\n" for line in text.split("\n")))
        for note in self.result.notes:
            write(f"\n{note}")
        write(f"\n{report.totals(self.result)}")


class _Exercise(pytest.Item):
    def __init__(self, *, result: ExerciseResult, shown: list[ExerciseResult], **node: Any) -> None:
        super().__init__(**node)
        self.result = result
        self.shown = shown

    def runtest(self) -> None:
        self.shown.append(self.result)
        if not report.passes(self.result):
            text = f"{report.verdict(self.result)}\n{report.explanation(self.result)}"
            pytest.fail(text.strip(), pytrace=False)
