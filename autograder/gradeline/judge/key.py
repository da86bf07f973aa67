"""The reference solution and the known mistakes, run in the judge's own process."""

import importlib
import os
import shutil
import sys
import tempfile
import traceback
import warnings
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from gradeline.core.errors import UserError
from gradeline.core.scratch import copy_files
from gradeline.core.spec import Example
from gradeline.judge.connection import Connection
from gradeline.judge.decorators import declared
from gradeline.judge.diagnosis.signature import Signature, signature
from gradeline.judge.link import InProcess
from gradeline.judge.proxy import ExerciseRun
from gradeline.judge.relay import Relay, SuiteFault
from gradeline.judge.suite import Case, Suite, with_collected
from gradeline.protocol.messages import Loading
from gradeline.source.program import describe_error
from gradeline.source.solution import solution_program
from gradeline.worker import figures, seeding, surroundings
from gradeline.worker.calls import captured_output
from gradeline.worker.findings import Findings
from gradeline.worker.loader import Loader

T = TypeVar("T")


def with_key(suite: Suite, body: Callable[["LiveKey"], T]) -> T:
    """Runs `body` with the suite collected, in a private folder with a copy of the data.

    Whatever the solution saves there reaches no student, and no other judge.
    """
    home, path, finders = Path.cwd(), list(sys.path), list(sys.meta_path)
    ours = {"solution", *(module.name.partition(".")[0] for module in suite.spec.modules)}
    with tempfile.TemporaryDirectory(dir=suite.data.parent) as folder:
        shutil.copytree(suite.data, Path(folder, "data"), copy_function=shutil.copyfile)
        copy_files({name: suite.folder / name for name in suite.spec.files}, Path(folder))
        os.chdir(folder)
        try:
            surroundings.supply(suite.spec.modules)
            key = LiveKey(suite)
            return with_collected(suite, lambda: body(key))
        finally:
            for name in [name for name in sys.modules if name.partition(".")[0] in ours]:
                del sys.modules[name]
            sys.path[:], sys.meta_path[:] = path, finders
            os.chdir(home)


class LiveKey:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.exercises = {exercise.id: exercise for exercise in suite.spec.exercises}
        self.program = solution_program(suite.folder, suite.spec)
        path = suite.folder / self.program.main
        self.solution = suite.answer_key = ModuleType("solution")
        seeding.install()
        figures.install()
        loader = Loader(self.program, Loading.AS_WRITTEN, lambda _: "")
        with captured_output(), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            loaded = loader.load_main(self.solution)
        # A lesson may go on to reuse a function's name for its result.
        loaded.history.restore_names(enumerate(loaded.statements), only_broken=True)
        findings = Findings(loader)
        for exercise in suite.spec.exercises:
            answer = findings.answer(exercise)
            if answer.state != "ready" and exercise.kind != "written":
                cause = answer.problem or "it is blank."
                raise UserError(f"{path} has no working {exercise.id}: {cause}")
        self._signatures: dict[tuple[Case, Example | None, float | None], Signature] = {}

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
            answer = getattr(self.solution, case.exercise)
            if mistake:
                answer = self.answer_of("mistakes", mistake, unknown)
            run, error = self.run(case, answer)
            if error and not mistake:
                cause = "".join(traceback.format_exception(error, limit=-2)).strip()
                raise SuiteFault(f"{self.program.main} fails {case.id}:\n{cause}")
            self._signatures[case, mistake, unknown] = signature(run.events)
        return self._signatures[case, mistake, unknown]

    def answer_of(self, file: str, example: Example, unknown: float | None = None) -> Any:
        answer = getattr(sys.modules[file], example.name)
        if unknown is not None:
            answer = partial(answer, unknown=unknown)
        return answer() if self.exercises[example.exercise].kind == "value" else answer

    def run(self, case: Case, answer: Any) -> tuple[ExerciseRun, BaseException | None]:
        """Runs one case on a trusted answer."""
        connection = Connection(InProcess({case.exercise: answer}))
        run = ExerciseRun(
            self.exercises[case.exercise], connection, Relay(private=self.suite.folder)
        )
        error = run.attempt(case.id, partial(self.suite.run, case))
        return run, run.our_fault or error
