"""The pytest plugin. It collects a suite once, then runs any case against any student."""

import contextlib
import hashlib
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import pandas as pd
import pytest

from gradeline.core.errors import UserError
from gradeline.core.points import add_points, share_points
from gradeline.core.results import LeaderboardEntry
from gradeline.core.spec import GRADED_STAGES, STAGES, Exercise, Spec
from gradeline.judge.built_in_tests import hidden_cases, public_cases
from gradeline.judge.cases import BuiltInTest, Case
from gradeline.judge.comparing.variables import Comparison, sort_of
from gradeline.judge.proxy import StudentFixture, verdict_of
from gradeline.judge.relay import SuiteFault
from gradeline.worker.figures import finish_figures

T = TypeVar("T")

_UNUSED_PLUGINS = """
    cacheprovider capture doctest faulthandler junitxml legacypath logging pastebin setuponly
    setupplan stepwise subtests terminal terminalprogress threadexception unittest
    unraisableexception warnings
"""


@dataclass(frozen=True, eq=False)
class Step:
    """One of the solution's answers, as it stood before the next was begun."""

    exercise: Exercise
    end: int  # the position of its last statement
    values: dict[str, bytes]  # of its variables, as pickles
    is_changed_by_calls: bool  # the rest of its question changes them, though in no plain way
    comparisons: dict[str, Comparison] = field(default_factory=dict)  # made when first needed


class Suite:
    """`data` holds the data files. Without a `seed`, only the public stage exists."""

    def __init__(self, folder: Path, spec: Spec, data: Path, seed: str | None) -> None:
        self.folder = folder
        self.spec = spec
        self.data = data
        self.seed = seed
        self.cases: list[Case] = []
        self.answer_key: Any = None  # what the `reference` fixture gives
        self.steps: list[Step] = []  # in the solution's order
        self.unchanged_literals: frozenset[str] = frozenset()  # as in `Program`
        self.skips_figures = False  # the solution ran without building the lesson's
        # What each variable without a test is. A handout, which cannot tell, has it on record.
        self.sorts: dict[str, str] | None = None
        # The same for the points of each test that states none, which depend on the hidden tests.
        self.shares: dict[str, float] | None = None
        self.entries: list[LeaderboardEntry] = []
        self._student: StudentFixture | None = None
        self._stage = ""
        self._error: BaseException | None = None
        self._short_lived: set[str] = set()  # fixtures that end with the current test
        self._replays: dict[pytest.Item, Callable[[], object]] = {}

    def run(self, case: Case, student: StudentFixture) -> BaseException | None:
        """None only if the test's body ran to its end."""
        self._student, self._stage, self._error = student, case.stage, _NOT_RUN
        self.entries = []
        finish_figures()
        if isinstance(case.item, BuiltInTest):
            return verdict_of(partial(case.item.run, student))
        if case.item in self._replays:
            return verdict_of(self._replays[case.item])
        self._short_lived = set()
        # With the session as the next item, fixtures of session scope live on.
        case.item.ihook.pytest_runtest_protocol(item=case.item, nextitem=case.item.session)
        return self._error

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Replaces pytest's report, which is slow to build and would quote hidden source."""
        if call.excinfo and self._error in (None, _NOT_RUN):
            self._error = call.excinfo.value
        elif call.when == "call":
            self._error = None
        outcome: Literal["failed", "passed"] = "failed" if call.excinfo else "passed"
        assert call.when != "collect"
        return pytest.TestReport(item.nodeid, ("", 0, ""), {}, outcome, None, call.when)

    @pytest.hookimpl(tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        if fixturedef.scope != "session":
            self._short_lived.add(fixturedef.argname)

    @pytest.hookimpl(tryfirst=True)
    def pytest_pyfunc_call(self, pyfuncitem: pytest.Function) -> None:
        """If pytest would give this test the same arguments every time, it need not be asked."""
        item, given = pyfuncitem, pyfuncitem.funcargs
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        direct = {name for name, value in parameters.items() if given.get(name) is value}
        names = inspect.signature(item.obj).parameters.keys() & given.keys()
        is_plain = item.cls is None and not inspect.iscoroutinefunction(item.obj)
        if not is_plain or "request" in names or self._short_lived - direct - {"student", "rng"}:
            return
        kept = {name: given[name] for name in names}

        def replay() -> object:
            fresh = {"student": self._student} if "student" in kept else {}
            if "rng" in kept:
                return item.obj(**kept | fresh | {"rng": self._rng_for(item)})
            return item.obj(**kept | fresh)

        self._replays[item] = replay

    def _rng_for(self, item: pytest.Item) -> np.random.Generator:
        return _generator("" if self._stage == "public" else self.seed, item.nodeid)

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line("markers", "exercise(name, points): what a test is worth")

    @pytest.fixture
    def student(self) -> StudentFixture | None:
        return self._student

    @pytest.fixture(scope="session")
    def reference(self) -> Any:
        return self.answer_key

    @pytest.fixture
    def rng(self, request: pytest.FixtureRequest) -> np.random.Generator:
        """The same for every student. Outside the public suite, it follows the course's seed."""
        return self._rng_for(request.node)

    @pytest.fixture(scope="session")
    def private_rng(self) -> Callable[[str], np.random.Generator]:
        """For hidden fixtures of session scope: a generator for each label."""

        def generator(label: str) -> np.random.Generator:
            if self._stage == "public":
                raise SuiteFault("a public test uses private_rng; use rng")
            return _generator(self.seed, label)

        return generator

    @pytest.fixture(scope="session")
    def dataset(self) -> Callable[[str], pd.DataFrame]:
        read = cache(lambda name: pd.read_csv(self.data / name))
        return lambda name: read(name).copy()

    @pytest.fixture
    def leaderboard(self) -> Callable[..., None]:
        def post(name: str, value: float, order: Literal["asc", "desc"] = "desc") -> None:
            if self._stage != "leaderboard":
                raise SuiteFault("only test_leaderboard.py may post to the leaderboard")
            if np.isfinite(value):
                self.entries.append(LeaderboardEntry(name, float(f"{value:.6g}"), order))

        return post


_NOT_RUN = SuiteFault("the test did not run")


@cache
def _entropy(seed: str | None, label: str) -> int:
    return int.from_bytes(hashlib.sha256(f"{seed}\n{label}".encode()).digest(), "big")


def _generator(seed: str | None, label: str) -> np.random.Generator:
    return np.random.default_rng(_entropy(seed, label))


def with_collected(suite: Suite, body: Callable[[], T]) -> T:
    """Fills `suite.cases`, and runs `body` while they can be run."""
    files = [file for stage in STAGES if (file := suite.folder / f"test_{stage}.py").is_file()]
    supplied = {module.name for module in suite.spec.modules}
    if not files:
        with _isolated(suite.folder, supplied):
            suite.cases = _cases(suite, [])
            return body()
    driver = _Driver(suite, body)
    arguments = [f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS.split()]
    arguments += ["--assert=plain", "-c", os.devnull]
    arguments += [f"--rootdir={suite.folder}", f"--confcutdir={suite.folder}"]
    with _isolated(suite.folder, supplied):
        # By name, from their folder: pytest would take a [ in a path for a test's parameter.
        os.chdir(suite.folder)
        pytest.main([*arguments, *(file.name for file in files)], plugins=[suite, driver])
    if driver.error or not driver.results:
        raise driver.error or UserError(f"{suite.folder}: pytest cannot load conftest.py.")
    return driver.results[0]


class _Driver(Generic[T]):
    def __init__(self, suite: Suite, body: Callable[[], T]) -> None:
        self.suite = suite
        self.body = body
        self.results: list[T] = []
        self.error: BaseException | None = None
        self.home = os.getcwd()

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        os.chdir(self.home)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed:
            lines = [
                line[1:].strip() for line in report.longreprtext.split("\n") if line[:2] == "E "
            ]
            cause = " ".join(lines) or report.longreprtext
            self.error = UserError(f"{self.suite.folder / report.nodeid} cannot be loaded: {cause}")

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        try:
            if not self.error:
                self.suite.cases = _cases(self.suite, session.items)
                self.results.append(self.body())
        except BaseException as error:
            self.error = error
        return True


@contextlib.contextmanager
def _isolated(folder: Path, supplied: set[str]) -> Iterator[None]:
    """Leaves this process as it was, so that another suite with the same file names can follow."""
    environment, path, bytecode = dict(os.environ), list(sys.path), sys.dont_write_bytecode
    home = os.getcwd()
    names = {file.stem for file in folder.glob("*.py")} - {"solution"} - supplied
    hidden = {name: sys.modules.pop(name) for name in names & sys.modules.keys()}
    os.environ.update(PYTEST_DISABLE_PLUGIN_AUTOLOAD="1", PYTEST_ADDOPTS="", PYTEST_PLUGINS="")
    sys.dont_write_bytecode = True
    sys.path.insert(0, str(folder))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    finally:
        os.chdir(home)
        os.environ.clear()
        os.environ.update(environment)
        sys.path[:], sys.dont_write_bytecode = path, bytecode
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)


def _cases(suite: Suite, items: list[pytest.Item]) -> list[Case]:
    cases = []
    groups = [list(tests) for _, tests in groupby(sorted(items, key=_test_of), key=_test_of)]
    tests = [_first_case(suite, group[0]) for group in groups]
    if suite.shares is None:
        suite.shares = dict(share for e in suite.spec.exercises for share in _shares(e, tests))
    for case, group in zip(tests, groups, strict=True):
        shares = share_points(suite.shares.get(_test_of(group[0]), case.points), len(group))
        for n, (item, points) in enumerate(zip(group, shares, strict=True)):
            title = case.title if len(group) == 1 else f"{case.title} (case {n + 1})"
            cases.append(replace(case, item=item, title=title, points=points))
    order: dict[object, int] = {item: position for position, item in enumerate(items)}
    cases.sort(key=lambda case: order[case.item])
    if suite.sorts is None:
        tested = {case.exercise for case in cases if case.points}
        untested = [e for e in suite.spec.exercises if e.kind == "value" and e.id not in tested]
        names = (n for e in untested if e.points or not _has_test(e, cases) for n in e.names)
        suite.sorts = {name: sort_of(getattr(suite.answer_key, name)) for name in names}
    cases[:0] = (case for e in suite.spec.exercises for case in public_cases(e, suite.sorts))
    if suite.seed is None:
        return [case for case in cases if case.stage == "public"]
    at_first = {name: value for step in suite.steps for name, value in step.values.items()}
    for exercise in suite.spec.exercises:
        cases += hidden_cases(exercise, suite.sorts, suite.answer_key, at_first)
        own = (case for case in cases if case.exercise == exercise.id)
        if not exercise.by_staff:
            real = (case for case in own if case.stage == "hidden" or not case.is_built_in)
            _require_points(suite, exercise, [case.points for case in real])
    return cases


def _shares(exercise: Exercise, tests: list[Case]) -> Iterable[tuple[str, float]]:
    """For the tests that state no points.

    A public one cannot know a variable's value, so it never takes the comparison's points.
    """
    own = [test for test in tests if test.exercise == exercise.id]
    left = add_points([exercise.points, *(-test.points for test in own)])
    stages = ("hidden",) if exercise.kind == "value" else GRADED_STAGES
    sharing = [
        _test_of(test.item)
        for test in own
        if isinstance(test.item, pytest.Item)
        and test.stage in stages
        and next(test.item.iter_markers("exercise")).kwargs["points"] is None
    ]
    if left <= 0 or exercise.by_staff:
        return ()
    return zip(sharing, share_points(left, len(sharing)), strict=True)


def _has_test(exercise: Exercise, cases: list[Case]) -> bool:
    return any(case.exercise == exercise.id for case in cases)


def _require_points(suite: Suite, exercise: Exercise, tested: list[float]) -> None:
    where = f"{suite.folder / 'assignment.toml'}: {exercise.id}"
    if not tested:
        raise UserError(
            f'{where} has no tests. Add one with @exercise("{exercise.id}") to '
            "test_public.py or test_hidden.py."
            + (' Or give it a guide = "...", and staff mark it.' if exercise.is_plot else "")
        )
    if add_points(tested) != exercise.points:
        raise UserError(
            f"{where} is worth {exercise.points:g} points, but its tests add up to "
            f"{add_points(tested):g}. Change one or the other."
        )


def _test_of(item: pytest.Item) -> str:
    return item.nodeid.partition("[")[0]


def _first_case(suite: Suite, item: pytest.Item) -> Case:
    mark = item.get_closest_marker("exercise")
    stage = item.path.stem.removeprefix("test_")
    if not mark:
        raise UserError(f'{item.path}: put @exercise("id") above {item.name}.')
    points, target = mark.kwargs["points"] or 0, mark.args[0]
    exercise = _exercise_tested(suite, item, target)
    if points < 0 or (points and (stage == "leaderboard" or exercise.by_staff)):
        raise UserError(f"{item.path}: {item.name} cannot carry {points:g} points. Use 0.")
    name = item.name.partition("[")[0].removeprefix("test_").replace("_", " ")
    title = (inspect.getdoc(getattr(item, "function", None)) or name).split("\n")[0]
    title, method = title.rstrip("."), target if target != exercise.id else ""
    return Case(item, exercise.id, stage, title, points, title, method)


def _exercise_tested(suite: Suite, item: pytest.Item, target: str) -> Exercise:
    """`target` is an exercise's id, or a class's and then one of its methods, as in `Line.fit`."""
    tested = {e.id: e for e in suite.spec.exercises if e.kind not in ("choice", "written")}
    name, dot, method = str(target).partition(".")
    where = f"{item.path}: {item.name} tests {target!r}."
    if name not in tested:
        raise UserError(f"{where} Name an exercise from assignment.toml: {', '.join(tested)}.")
    is_live = suite.sorts is None
    own = getattr(getattr(suite.answer_key, name, None), method, None) if dot and is_live else None
    if dot and (tested[name].kind != "class" or (is_live and not inspect.isfunction(own))):
        raise UserError(f"{where} The solution has no class {name} with the method {method}.")
    return tested[name]
