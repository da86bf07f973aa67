"""Answers the judge's requests to run tests on one notebook."""

import ast
import contextlib
import pickle
import sys
import traceback
import warnings
from typing import Any

from gradeline.core.peer_tests import CellTest, Doctest, FunctionTest
from gradeline.protocol import wire
from gradeline.protocol.channel import Channel
from gradeline.protocol.messages import Done, Message, Tested, as_plain
from gradeline.protocol.notebook_requests import PrepareTests, RunTest
from gradeline.tester import running
from gradeline.tester.errors import Unsupported
from gradeline.tester.mentions import Mentions
from gradeline.tester.names import Names, Variables
from gradeline.tester.notebook import Notebook, ThroughJudge, WorkerLost
from gradeline.tester.reports import Failure
from gradeline.tester.surroundings import Surroundings
from gradeline.worker import seeding
from gradeline.worker.calls import Discard
from gradeline.worker.notebook import errands

_SEED = 2_860_486_313


def serve_tests(channel: Channel) -> None:
    """The whole life of a tester."""
    warnings.simplefilter("ignore")
    sys.stdout = sys.stderr = Discard()
    seeding.install()
    seeding.reseed(_SEED)
    tester = Tester(Notebook(ThroughJudge(channel)))
    while True:
        request: PrepareTests | RunTest = pickle.loads(channel.receive())
        reply: Message = (
            tester.run(request) if isinstance(request, RunTest) else tester.prepare(request)
        )
        channel.send(wire.encode(as_plain(reply), repr))


class Tester:
    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self._variables = Variables(notebook)
        self._surroundings = Surroundings(self._variables)
        self._names = self._lasting = Names(self._variables)  # nbgrader's cells share theirs
        self._given = PrepareTests()
        self._sources: list[str] = []  # of the cells so far, whose functions a later one may call
        self._display = errands.display_options()
        notebook.before_call, notebook.after_call = self._before_call, self._after_call

    def prepare(self, request: PrepareTests) -> Done:
        self._given, self._sources = request, list(request.helpers)
        for helper in request.helpers:
            with contextlib.suppress(Exception):  # the name is then the student's
                exec(compile(helper, "<helper>", "exec"), self._lasting)
        self._lasting.keep_private()
        self._lasting.students_builtins = request.defined_names.__contains__
        return Done()

    def _before_call(self) -> None:
        self._names.share_changes()
        self._variables.return_changes(all_sizes=False)
        self._surroundings.carry_patches()

    def _after_call(self, replaced: list[tuple[Any, Any]]) -> None:
        """Each pair is an argument of the test's, such as a model, and what the call made of it."""
        self._variables.after_call()
        for old, new in replaced:
            for name in [name for name, value in dict.items(self._names) if value is old]:
                self._names[name] = new

    def run(self, request: RunTest) -> Tested:
        notebook = self._notebook
        outcome: Failure | float | None
        try:
            outcome = self._run(request)
            self._surroundings.carry_patches()
            self._variables.end_statement()
            notebook.give_random_state()
        except WorkerLost:
            outcome = Failure("")
        except Unsupported as cause:
            outcome, notebook.unsupported = Failure(""), str(cause)
        except Exception:
            outcome, notebook.unsupported = Failure(""), f"cannot be run:\n{traceback.format_exc()}"
        failure = outcome if isinstance(outcome, Failure) else None
        return Tested(
            passed=not failure,
            report=failure.report if failure else "",
            symptom=failure.symptom if failure else "",
            is_hidden=bool(failure and failure.is_hidden),
            credit=repr(outcome) if isinstance(outcome, float) else "",
            has_given=notebook.has_given,
            refused=tuple(sorted(notebook.refused)),
            unsupported=notebook.unsupported,
            unavailable=notebook.thrown.unavailable if notebook.thrown else (),
            is_worker_lost=not notebook.connection.is_alive,
        )

    def _run(self, request: RunTest) -> Failure | float | None:
        match test := request.test:
            case Doctest():
                examples = running.examples_of(test)
                self._begin(request, [one.source for one in examples], Names(self._variables))
                self._names.students_builtins = lambda _: self._notebook.mentions.is_about_builtins
                return running.run_doctest(examples, self._names)
            case FunctionTest():
                self._begin(request, [test.source], Names(self._variables))
                self._names.is_shared = lambda _: True  # `env` is the notebook's own
                return running.run_function(test, self._names)
            case CellTest():
                self._begin(request, [test.source, *self._sources], self._lasting)
                self._sources += _definitions(test.source)
                try:
                    return running.run_cell(test, self._names, self._given.used_names)
                finally:
                    for name in self._given.defined_names:
                        self._names.discard(name)

    def _begin(self, request: RunTest, sources: list[str], names: Names) -> None:
        notebook, self._names = self._notebook, names
        if notebook.has_called:
            self._variables.forget()
        notebook.begin(Mentions(sources), is_snapshot=isinstance(request.test, Doctest))
        if request.starts_check:
            self._variables.forget()
            if (display := notebook.errand(errands.display_options)) != self._display:
                self._display = display
                errands.set_display_options(*display)
        notebook.take_random_state()
        self._surroundings.prepare()


def _definitions(source: str) -> list[str]:
    lasting = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
    return [ast.unparse(one) for one in ast.parse(source).body if isinstance(one, lasting)]
