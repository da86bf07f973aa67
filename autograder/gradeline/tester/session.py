"""Answers the judge's requests to run tests on one notebook."""

import ast
import contextlib
import pickle
import sys
import traceback
import warnings
from pathlib import Path
from typing import Any

from gradeline.core.peer_tests import CellTest, Doctest, FunctionTest
from gradeline.protocol import wire
from gradeline.protocol.channel import Channel
from gradeline.protocol.messages import Tested, as_plain
from gradeline.protocol.notebook_requests import RunTest
from gradeline.protocol.wire.catalogue import BY_TAG
from gradeline.tester import running
from gradeline.tester.errors import Unsupported
from gradeline.tester.files import SharedFiles
from gradeline.tester.globals import Globals, Variables
from gradeline.tester.names_used import Mentions
from gradeline.tester.notebook import Notebook, ThroughJudge, WorkerLost
from gradeline.tester.reports import FailedTest
from gradeline.tester.surroundings import Surroundings
from gradeline.worker import seeding
from gradeline.worker.calls import Discard

_SEED = 2_860_486_313


def serve_tests(channel: Channel, supplied: Path) -> None:
    """The whole life of a tester."""
    warnings.simplefilter("ignore")
    sys.stdout = sys.stderr = Discard()
    seeding.install()
    seeding.reseed(_SEED)
    del BY_TAG["masked"], BY_TAG["masked constant"]  # a worker might send one all the same
    loads, tester = pickle.loads, Tester(Notebook(ThroughJudge(channel)), supplied)
    while True:
        channel.send(wire.encode(as_plain(tester.run(loads(channel.receive()))), repr))


class Tester:
    def __init__(self, notebook: Notebook, supplied: Path) -> None:
        self._notebook = notebook
        self._variables = Variables(notebook)
        self._surroundings = Surroundings(self._variables, supplied)
        self._files = SharedFiles(notebook)
        self._names = self._lasting = Globals(self._variables)  # nbgrader's cells share theirs
        self._passed = 0  # of what lies above a test cell
        self._defined: set[str] = set()  # by the instructor's solution, so far
        self._lasting.students_builtins = self._defined.__contains__
        self._sources: list[str] = []  # of the functions and imports so far
        notebook.before_call, notebook.after_call = self._before_call, self._after_call
        notebook.twins.on_replaced = self._rebind

    def _before_call(self) -> None:
        self._names.share_changes()
        self._surroundings.carry_patches()
        self._files.give()

    def _after_call(self) -> None:
        self._variables.forget_data()
        self._files.take()

    def _rebind(self, old: Any, new: Any) -> None:
        for name in [name for name, value in dict.items(self._names) if value is old]:
            self._names[name] = new

    def run(self, request: RunTest) -> Tested:
        notebook = self._notebook
        outcome: FailedTest | float | None
        try:
            outcome = self._run(request)
            with contextlib.suppress(Exception):  # the notebook may have broken its own libraries
                self._before_call()
                self._variables.end_statement()
                notebook.give_random_state()
        except WorkerLost:
            outcome = FailedTest("")
        except Unsupported as cause:
            outcome, notebook.unsupported = FailedTest(""), str(cause)
        except Exception:
            outcome, notebook.unsupported = (
                FailedTest(""),
                f"cannot be run:\n{traceback.format_exc()}",
            )
        failure = outcome if isinstance(outcome, FailedTest) else None
        return Tested(
            passed=not failure,
            report=failure.report if failure else "",
            symptom=failure.symptom if failure else "",
            is_hidden=bool(failure and failure.is_hidden),
            credit=repr(outcome) if isinstance(outcome, float) else "",
            has_given=notebook.has_given,
            doubts=tuple(sorted(notebook.doubts)) if failure else (),
            unsupported=notebook.unsupported,
            unavailable=notebook.thrown.unavailable if notebook.thrown else (),
            is_worker_lost=not notebook.connection.is_alive,
        )

    def _run(self, request: RunTest) -> FailedTest | float | None:
        match test := request.test:
            case Doctest():
                examples = running.examples_of(test)
                self._begin(request, [one.source for one in examples], Globals(self._variables))
                self._names.students_builtins = lambda _: self._notebook.mentions.is_about_builtins
                return running.run_doctest(examples, self._names)
            case FunctionTest():
                self._begin(request, [test.source], Globals(self._variables))
                self._names.is_shared = lambda _: True  # `env` is the notebook's own
                return running.run_function(test, self._names)
            case CellTest():
                return self._run_cell(request, test)

    def _run_cell(self, request: RunTest, test: CellTest) -> FailedTest | float | None:
        names, above, self._passed = self._lasting, test.above[self._passed :], len(test.above)
        self._sources += (one for one in above if isinstance(one, str))
        self._begin(request, [test.source, *self._sources], names)
        self._sources += _definitions(test.source)
        names.is_shared = lambda _: False
        for one in above:
            if isinstance(one, str):
                with contextlib.suppress(Exception):  # the name is then the student's
                    exec(compile(one, "<helper>", "exec"), names)
            else:
                self._defined |= one
                for name in one:
                    names.discard(name)
        names.keep_private()
        try:
            return running.run_cell(test, names)
        finally:
            for name in names.given & test.shared_names:  # the notebook may go on to assign it
                names.discard(name)
            names.given.clear()

    def _begin(self, request: RunTest, sources: list[str], names: Globals) -> None:
        notebook, self._names = self._notebook, names
        notebook.begin(Mentions(sources), is_snapshot=isinstance(request.test, Doctest))
        self._variables.forget()
        if names is not self._lasting:
            notebook.twins.clear()
        if request.starts_check:
            notebook.match_twins(has_run=True)
            notebook.look_around()
        notebook.take_random_state()
        self._files.take()
        self._surroundings.prepare()


def _definitions(source: str) -> list[str]:
    lasting = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
    return [ast.unparse(one) for one in ast.parse(source).body if isinstance(one, lasting)]
