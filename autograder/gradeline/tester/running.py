"""Runs one test as otter or nbgrader would."""

import ast
import builtins
import contextlib
import doctest
import inspect
import io
import traceback
from collections.abc import Iterator
from functools import partial
from typing import Any

from gradeline.core.peer_tests import CellTest, Doctest, FunctionTest
from gradeline.tester import reports
from gradeline.tester.errors import Unsupported
from gradeline.tester.globals import Globals
from gradeline.tester.notebook import WorkerLost
from gradeline.tester.passing import TEST_MODULE
from gradeline.tester.proxies import TypeOf
from gradeline.tester.reports import FailedTest
from gradeline.worker.notebook import errands

_FILE = "<test>"
_IMPORTS_AND_FUNCTIONS = (ast.Import, ast.ImportFrom, ast.FunctionDef)


class _NoDebugger:
    """Doctest sets up pdb for each test, which takes longer than most tests do."""

    def __init__(self, *_: object) -> None:
        self.reset = self.set_continue = self.set_trace = lambda *_, **__: None


vars(doctest)["_OutputRedirectingPdb"] = _NoDebugger


def examples_of(test: Doctest) -> list[doctest.Example]:
    return doctest.DocTestParser().get_examples(test.source)


def run_doctest(examples: list[doctest.Example], names: Globals) -> FailedTest | None:
    test = doctest.DocTest(examples, {}, "test", None, None, None)
    test.globs = names  # the constructor would copy them
    runner = _Runner(names)
    try:
        runner.run(test, compileflags=0, out=lambda _: None, clear_globs=False)
    except KeyboardInterrupt as error:
        return _raised("", error, names)
    return runner.failure


class _Runner(doctest.DocTestRunner):
    def __init__(self, names: Globals) -> None:
        super().__init__(verbose=False)
        self._names = names
        self.failure: FailedTest | None = None

    def report_start(self, out: Any, test: Any, example: doctest.Example) -> None:
        self._names.variables.end_statement()
        self._names.variables.notebook.start_statement(example.source)

    def report_failure(self, out: Any, test: Any, example: doctest.Example, got: str) -> None:
        with _reporting(self._names) as read:
            failure = reports.wrong_output(example.source, example.want, got, read)
        self.failure = self.failure or failure

    def report_unexpected_exception(
        self, out: Any, test: Any, example: doctest.Example, exc_info: Any
    ) -> None:
        self.failure = self.failure or _raised(example.source, exc_info[1], self._names)


def run_function(test: FunctionTest, names: Globals) -> FailedTest | None:
    """Each parameter is the notebook's variable of that name, and `env` is all of them."""
    module: dict[str, Any] = {"__name__": TEST_MODULE}
    module["__builtins__"] = vars(builtins) | {"type": TypeOf}
    try:
        exec(compile(test.source, _FILE, "exec"), module)
        function = module[test.name]
        wanted = inspect.signature(function).parameters
        function(**{name: names if name == "env" else names.get(name) for name in wanted})
    except BaseException as error:
        return _raised(_line_of(error, test.source), error, names)
    return None


def run_cell(test: CellTest, names: Globals) -> FailedTest | float | None:
    """A number is the partial credit that the cell's last expression gives.

    What the cell binds lasts, and reaches the notebook. A hidden statement's names reach it only
    where the instructor's own code uses them, so that no expected value is given away.
    """
    statements = ast.parse(test.source).body
    value, follows_hidden = None, False
    for statement in statements:
        lines = range(statement.lineno, (statement.end_lineno or 0) + 1)
        is_hidden = not test.hidden_lines.isdisjoint(lines)
        follows_hidden |= is_hidden
        names.is_shared = test.shared_names.__contains__ if is_hidden else lambda _: True
        errors = io.StringIO()
        try:
            names.variables.notebook.start_statement(ast.unparse(statement))
            with contextlib.redirect_stderr(errors):
                value = _run_statement(statement, names, is_public=not is_hidden)
            if errors.getvalue():
                raise AssertionError(errors.getvalue())
        except BaseException as error:
            code = ast.get_source_segment(test.source, statement) or ""
            failure = _raised(code, error, names)
            return FailedTest(failure.report, failure.symptom, follows_hidden)
        finally:
            names.share_changes()
            names.variables.end_statement()
    is_silenced = test.source.rstrip().endswith(";")
    with contextlib.suppress(Exception):
        return None if is_silenced or value is None else float(repr(value))
    return None


def _run_statement(statement: ast.stmt, names: Globals, *, is_public: bool) -> Any:
    if isinstance(statement, ast.Expr):
        return eval(compile(ast.Expression(statement.value), _FILE, "eval"), names)
    in_notebook = partial(names.variables.notebook.errand, errands.execute, ast.unparse(statement))
    if is_public and isinstance(statement, ast.ClassDef) and "assert" not in ast.unparse(statement):
        names.discard(statement.name)  # it is an input, and may extend a class of the student's
        names.variables.forget()
        return in_notebook()
    exec(compile(ast.Module([statement], []), _FILE, "exec"), names)
    if is_public and isinstance(statement, _IMPORTS_AND_FUNCTIONS):
        names.keep_private()
        with contextlib.suppress(Exception):  # the student's later cells may use it
            in_notebook()
    return None


def _raised(code: str, error: BaseException, names: Globals) -> FailedTest:
    notebook = names.variables.notebook
    if isinstance(error, Unsupported):
        notebook.unsupported = str(error)
    if isinstance(error, WorkerLost):
        return FailedTest("")
    with _reporting(names) as read:
        is_refuted = isinstance(error, AssertionError)
        last = {"What your code last returned": notebook.returned} if is_refuted else {}
        return reports.raised(code, error, notebook.thrown, last | read)


@contextlib.contextmanager
def _reporting(names: Globals) -> Iterator[dict[str, Any]]:
    names.variables.notebook.is_reporting = True
    try:
        yield names.variables.read
    finally:
        names.variables.notebook.is_reporting = False


def _line_of(error: BaseException, source: str) -> str:
    walked = traceback.walk_tb(error.__traceback__)
    numbers = [line for frame, line in walked if frame.f_code.co_filename == _FILE]
    return source.split("\n")[numbers[0] - 1].strip() if numbers else ""
