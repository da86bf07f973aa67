"""The reference solution and the known mistakes, run in the judge's own process."""

import contextlib
import importlib
import os
import pickle
import shutil
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from gradeline.core.errors import UserError
from gradeline.core.scratch import copy_files
from gradeline.core.spec import Example, Exercise
from gradeline.judge.cases import Case
from gradeline.judge.comparing.compare import Failure
from gradeline.judge.connection import Connection
from gradeline.judge.decorators import declared
from gradeline.judge.diagnosis.signature import Signature, signature
from gradeline.judge.link import InProcess
from gradeline.judge.proxy import ExerciseRun
from gradeline.judge.relay import Relay, SuiteFault
from gradeline.judge.suite import Step, Suite, with_collected
from gradeline.judge.time_limit import Endless, LimitedLink, TimeLimit
from gradeline.protocol.messages import Loading, Starting
from gradeline.source.program import describe_error
from gradeline.source.solution import solution_program
from gradeline.worker import figures, seeding, surroundings
from gradeline.worker.calls import captured_output, fingerprint
from gradeline.worker.findings import Findings
from gradeline.worker.loader import LoadedFile, Loader
from gradeline.worker.plot import plot_made_by

T = TypeVar("T")
Values = dict[str, Any]  # an answer, by the names under which tests read it


def with_key(suite: Suite, body: Callable[["LiveKey"], T]) -> T:
    """Runs `body` with the suite collected, in a private folder with a copy of the data.

    Whatever the solution saves there reaches no student, and no other judge.
    """
    with contextlib.suppress(_FiguresMatter):
        return _with_key(suite, body, may_skip_figures="matplotlib" not in sys.modules)
    return _with_key(suite, body, may_skip_figures=False)


class _FiguresMatter(Exception):
    """Without them, the solution may not have run as it is written."""


def _with_key(suite: Suite, body: Callable[["LiveKey"], T], *, may_skip_figures: bool) -> T:
    home, path, finders = Path.cwd(), list(sys.path), list(sys.meta_path)
    ours = {"solution", *(module.name.partition(".")[0] for module in suite.spec.modules)}
    with tempfile.TemporaryDirectory(dir=suite.data.parent) as folder:
        shutil.copytree(suite.data, Path(folder, "data"), copy_function=shutil.copyfile)
        copy_files({name: suite.folder / name for name in suite.spec.files}, Path(folder))
        os.chdir(folder)
        try:
            surroundings.supply(suite.spec.modules)
            key = LiveKey(suite, may_skip_figures)
            with key.limit.watching():
                return with_collected(suite, lambda: body(key))
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] in ours]:
                del sys.modules[name]
            sys.path[:], sys.meta_path[:] = path, finders
            os.chdir(home)


class LiveKey:
    def __init__(self, suite: Suite, may_skip_figures: bool) -> None:
        self.suite = suite
        # Twice a worker's, since it goes by the clock, and the machine may be busy.
        self.limit = TimeLimit(2 * suite.spec.limits.seconds)
        self.exercises = {exercise.id: exercise for exercise in suite.spec.exercises}
        self.program = solution_program(suite.folder, suite.spec)
        path = suite.folder / self.program.main
        self.solution = suite.answer_key = ModuleType("solution")
        seeding.install()
        figures.install()
        program = replace(self.program, may_skip_figures=may_skip_figures)
        loader = self._loader = Loader(program, Loading.AS_WRITTEN, self._keep_steps)
        loaded = self._load()
        suite.skips_figures = bool(loader.pyplot)
        self.program = replace(program, may_skip_figures=suite.skips_figures)
        # A lesson may go on to reuse a function's name for its result.
        loaded.history.restore_names(enumerate(loaded.statements), only_broken=True)
        suite.unchanged_literals = frozenset(loaded.unchanged_literals())
        findings = Findings(loader)
        for exercise in suite.spec.exercises:
            answer = findings.answer(exercise)
            if (answer.state != "ready" or answer.lacking) and exercise.kind != "written":
                cause = answer.problem or " ".join(answer.lacking.values()) or "it is blank."
                raise UserError(f"{path} has no working {exercise.id}: {cause}")
        self._signatures: dict[tuple[Case, Example | None, float | None], Signature] = {}

    def _load(self) -> LoadedFile:
        loader = self._loader
        self.suite.steps.clear()
        self._first_states: dict[Exercise, object] = {}
        with captured_output(), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            loaded = loader.load_main(self.solution)
        if loader.pyplot and ("matplotlib" in sys.modules or any(f.errors for f in loader.files)):
            raise _FiguresMatter
        return loaded

    def _keep_steps(self, starting: Starting) -> str:
        """Later questions may change an earlier one's objects, and that work is not to be given."""
        is_last = starting.position < 0
        if starting.file != self.program.main:
            return ""
        for end, exercise in self._ends:
            if end + 1 == starting.position <= self._question_ends[exercise]:
                self._first_states[exercise] = self._state(exercise)
        while self._ends:
            end, exercise = self._ends[0]
            if not (is_last or self._question_ends[exercise] < starting.position):
                break
            values = {}
            for name in exercise.names if exercise.kind == "value" else ():
                with contextlib.suppress(Exception):  # what cannot be copied is not given either
                    values[name] = pickle.dumps(getattr(self.solution, name))
            first = self._first_states.pop(exercise, None)
            has_changed = first is not None and first != self._state(exercise)
            self.suite.steps.append(Step(exercise, end, values, has_changed))
            del self._ends[0]
        return ""

    def _state(self, exercise: Exercise) -> object:
        return [fingerprint(getattr(self.solution, name, None)) for name in exercise.names]

    @cached_property
    def _ends(self) -> list[tuple[int, Exercise]]:
        exercises = [e for e in self.exercises.values() if not e.by_staff and e.kind != "choice"]
        return sorted(((self._loader.layout.end(e), e) for e in exercises), key=lambda one: one[0])

    @cached_property
    def _question_ends(self) -> dict[Exercise, int]:
        return {exercise: self._loader.layout.question_end(exercise) for _, exercise in self._ends}

    @cached_property
    def mistakes(self) -> list[Example]:
        return self.examples("mistakes")

    def examples(self, file: str) -> list[Example]:
        """Those declared in mistakes.py or variants.py."""
        path = self.suite.folder / f"{file}.py"
        if not path.is_file():
            return []
        try:
            answers = vars(importlib.import_module(file)).values()
        except Exception as error:
            raise UserError(f"{path} cannot be loaded: {describe_error(error)}") from error
        examples = list(
            dict.fromkeys(example for answer in answers for example in declared(answer))
        )
        for example in examples:
            if example.exercise not in self.exercises:
                raise UserError(
                    f"{path}: {example.name} is for {example.exercise!r}. "
                    f"Name an exercise from assignment.toml: {', '.join(self.exercises)}."
                )
        return examples

    def signature(
        self, case: Case, mistake: Example | None = None, unknown: float | None = None
    ) -> Signature:
        if (case, mistake, unknown) not in self._signatures:
            answer = self.right_answer(case.exercise)
            try:
                answer = self.answer_of("mistakes", mistake, unknown) if mistake else answer
            except Endless:  # it costs its hint, and `verify` reports it
                return signature([])
            run, error = self.run(case, answer, mistake)
            if error and not mistake:
                raise SuiteFault(
                    f"{self.program.main} fails {case.id}. Fix the solution, or the test.\n"
                    + self._own_traceback(error)
                )
            self._signatures[case, mistake, unknown] = signature(run.events)
        return self._signatures[case, mistake, unknown]

    def _own_traceback(self, error: BaseException) -> str:
        """The author's lines, without Gradeline's."""
        folder, main = self.suite.folder, self.program.main
        frames = traceback.extract_tb(error.__traceback__)
        lines = [
            f"{Path(frame.filename).name}, line {frame.lineno}: {frame.line}"
            for frame in frames
            if frame.filename == main or Path(frame.filename).is_relative_to(folder)
        ]
        cause = str(error) if isinstance(error, Failure) else describe_error(error)
        return "\n".join([*lines[-5:], cause])

    def right_answer(self, exercise: str) -> Values:
        names = self.exercises[exercise].names or [exercise]
        return {name: getattr(self.solution, name) for name in names}

    def answer_of(self, file: str, example: Example, unknown: float | None = None) -> Values:
        exercise = self.exercises[example.exercise]
        answer = getattr(sys.modules[file], example.name)
        if unknown is not None:
            answer = partial(answer, unknown=unknown)
        if exercise.is_plot:
            return {exercise.id: self.limit.run(example, partial(plot_made_by, answer))}
        answer = answer if exercise.is_callable else self.limit.run(example, answer)
        if len(exercise.names) == 1:
            return {exercise.names[0]: answer}
        if not (isinstance(answer, dict) and answer.keys() <= set(exercise.names)):
            raise SuiteFault(
                f"in {file}.py, {example.name} must return a dict of the variables that it "
                f"changes, among {', '.join(exercise.names)}"
            )
        return self.right_answer(exercise.id) | answer

    def link_to(self, answer: Values, example: Example | None = None) -> InProcess:
        return LimitedLink(answer, self.limit, example) if example else InProcess(answer)

    def run(
        self, case: Case, answer: Values, example: Example | None = None
    ) -> tuple[ExerciseRun, BaseException | None]:
        """Runs one case on a trusted answer, which is the solution's or that of `example`."""
        connection = Connection(self.link_to(answer, example))
        run = ExerciseRun(
            self.exercises[case.exercise], connection, Relay(private=self.suite.folder)
        )
        error = run.attempt(case.id, partial(self.suite.run, case))
        return run, run.our_fault or error
