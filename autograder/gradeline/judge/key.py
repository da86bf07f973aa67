"""The reference solution and the known mistakes, run in the judge's own process."""

import importlib
import os
import sys
import traceback
from collections.abc import Callable
from functools import cached_property, partial
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from gradeline.core.errors import UserError
from gradeline.judge.connection import Connection, InProcess
from gradeline.judge.decorators import Example, declared
from gradeline.judge.diagnosis.signature import Signature, signature
from gradeline.judge.proxy import ExerciseRun, SuiteFault
from gradeline.judge.suite import Case, Suite, with_collected
from gradeline.source.parsing import Cell
from gradeline.source.program import Program, describe_error
from gradeline.worker.calls import captured_output
from gradeline.worker.findings import describe_answer
from gradeline.worker.loader import load_main
from gradeline.worker.seeding import reseed

T = TypeVar("T")


def with_key(suite: Suite, body: Callable[["LiveKey"], T]) -> T:
    """Runs `body` with the suite collected, in the folder that holds `suite.data`."""
    home = Path.cwd()
    os.chdir(suite.data.parent)
    try:
        key = LiveKey(suite)
        return with_collected(suite, lambda: body(key))
    finally:
        sys.modules.pop("solution", None)
        os.chdir(home)


class LiveKey:
    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.exercises = {exercise.id: exercise for exercise in suite.spec.exercises}
        path = suite.folder / "solution.py"
        cell = Cell(path.name, None, path.read_text(encoding="utf-8-sig"))
        self.program = Program(suite.spec, path.name, {path.name: (cell,)})
        self.solution = suite.answer_key = ModuleType("solution")
        reseed(0)
        with captured_output():
            loader = load_main(self.program, self.solution, lambda _: None)
        for exercise in suite.spec.exercises:
            problem = describe_answer(loader, exercise)["problem"]
            if problem and exercise.kind != "written":
                raise UserError(f"{path} has no working {exercise.id}: {problem}")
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
            attempt, error = self.run(case, answer)
            if error and not mistake:
                cause = "".join(traceback.format_exception(error, limit=-2)).strip()
                raise SuiteFault(f"solution.py fails {case.id}:\n{cause}")
            self._signatures[case, mistake, unknown] = signature(attempt.events)
        return self._signatures[case, mistake, unknown]

    def answer_of(self, file: str, example: Example, unknown: float | None = None) -> Any:
        answer = getattr(sys.modules[file], example.name)
        if unknown is not None:
            answer = partial(answer, unknown=unknown)
        return answer() if self.exercises[example.exercise].kind == "value" else answer

    def run(self, case: Case, answer: Any) -> tuple[ExerciseRun, BaseException | None]:
        """Runs one case on a trusted answer."""
        attempt = ExerciseRun(
            self.exercises[case.exercise], Connection(InProcess({case.exercise: answer}))
        )
        error = self.suite.run(case, attempt.begin(case.id))
        return attempt, attempt.fatal or error
