"""The pytest plugin. It collects a suite once, then runs any case against any student."""

import contextlib
import hashlib
import inspect
import os
import sys
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import numpy as np
import pandas as pd
import pytest

from gradeline.core.errors import UserError
from gradeline.core.points import add_points
from gradeline.core.results import LeaderboardEntry
from gradeline.core.spec import STAGES, Spec
from gradeline.judge.proxy import StudentFixture
from gradeline.judge.relay import SuiteFault
from gradeline.worker.figures import finish_figures

T = TypeVar("T")

_UNUSED_PLUGINS = """
    cacheprovider capture doctest faulthandler junitxml legacypath logging pastebin setuponly
    setupplan stepwise subtests terminal terminalprogress threadexception unittest
    unraisableexception warnings
"""


@dataclass(frozen=True, eq=False)
class Case:
    item: pytest.Item
    exercise: str
    stage: str
    title: str
    points: float
    test: str  # the title without the case's number

    @property
    def id(self) -> str:
        return self.item.nodeid


class Suite:
    """`data` holds the data files. Without a `seed`, only the public stage exists."""

    def __init__(self, folder: Path, spec: Spec, data: Path, seed: str | None) -> None:
        self.folder = folder
        self.spec = spec
        self.data = data
        self.seed = seed
        self.cases: list[Case] = []
        self.answer_key: Any = None  # what the `reference` fixture gives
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
        if case.item in self._replays:
            try:
                self._replays[case.item]()
            except (Exception, SystemExit, pytest.fail.Exception, pytest.skip.Exception) as error:
                return error
            return None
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
    stages = STAGES[:1] if suite.seed is None else STAGES
    files = [file for stage in stages if (file := suite.folder / f"test_{stage}.py").is_file()]
    if not files:
        raise UserError(f"{suite.folder} has no tests. Add test_public.py and test_hidden.py.")
    driver = _Driver(suite, body)
    arguments = [f"-pno:{plugin}" for plugin in _UNUSED_PLUGINS.split()]
    arguments += ["--assert=plain", "-c", os.devnull]
    arguments += [f"--rootdir={suite.folder}", f"--confcutdir={suite.folder}"]
    with _isolated(suite.folder, {module.name for module in suite.spec.modules}):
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
    tested = {
        exercise.id: exercise for exercise in suite.spec.exercises if exercise.kind != "written"
    }
    cases = []
    by_test = sorted(enumerate(items), key=lambda pair: _test_of(pair[1]))
    for _, numbered in groupby(by_test, key=lambda pair: _test_of(pair[1])):
        group = [item for _, item in numbered]
        case = _first_case(group[0])
        if case.exercise not in tested:
            raise UserError(
                f"{case.item.path}: {case.item.name} tests {case.exercise!r}. "
                f"Name an exercise from assignment.toml: {', '.join(tested)}."
            )
        share, rest = divmod(round(case.points * 100), len(group))
        for n, item in enumerate(group):
            title = case.title if len(group) == 1 else f"{case.title} (case {n + 1})"
            cases.append(replace(case, item=item, title=title, points=(share + (n < rest)) / 100))
    cases.sort(key=lambda case: items.index(case.item))
    for exercise in tested.values() if suite.seed is not None else ():
        own = [case.points for case in cases if case.exercise == exercise.id]
        if not own:
            raise UserError(
                f"{suite.folder / 'assignment.toml'}: {exercise.id} has no tests. Add one with "
                f'@exercise("{exercise.id}", points=...) to test_public.py or test_hidden.py.'
            )
        if add_points(own) != exercise.points:
            raise UserError(
                f"{suite.folder / 'assignment.toml'}: {exercise.id} is worth {exercise.points:g} "
                f"points, but its tests add up to {add_points(own):g}. Change one or the other."
            )
    return cases


def _test_of(item: pytest.Item) -> str:
    return item.nodeid.partition("[")[0]


def _first_case(item: pytest.Item) -> Case:
    mark = item.get_closest_marker("exercise")
    stage = item.path.stem.removeprefix("test_")
    if not mark:
        raise UserError(f'{item.path}: put @exercise("id", points=...) above {item.name}.')
    points = mark.kwargs["points"]
    if points < 0 or (points and stage == "leaderboard"):
        raise UserError(f"{item.path}: {item.name} cannot carry {points:g} points. Use 0.")
    name = item.name.partition("[")[0].removeprefix("test_").replace("_", " ")
    title = (inspect.getdoc(getattr(item, "function", None)) or name).split("\n")[0]
    return Case(item, mark.args[0], stage, title.rstrip("."), points, title.rstrip("."))
