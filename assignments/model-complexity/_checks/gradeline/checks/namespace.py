"""Checks answers that exist only as objects, where no cells can be run again."""

import random
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from gradeline.checks.checker import Reply, reply
from gradeline.checks.local import Handout
from gradeline.core.spec import Exercise
from gradeline.judge.connection import InProcess
from gradeline.source.program import Program
from gradeline.worker.session import Session


def check_namespace(folder: Path, name: str, env: dict[str, Any]) -> Reply:
    def start_worker() -> InProcess:
        link = InProcess({})
        link.session = _Loaded(_copy(env))
        return link

    states = random.getstate(), np.random.get_state()
    try:
        result = Handout(folder).check(
            lambda: {"answers.py": b"pass"}, start_worker, only=name, with_prerequisites=True
        )
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])
    return reply(result, name)


def _copy(env: dict[str, Any]) -> dict[str, Any]:
    """With functions of its own, because standing in for one changes it."""
    copy = dict(env)
    for name, old in env.items():
        if isinstance(old, FunctionType):
            scope = copy if old.__globals__ is env else old.__globals__
            copy[name] = FunctionType(old.__code__, scope, name, old.__defaults__, old.__closure__)
            copy[name].__kwdefaults__ = old.__kwdefaults__
    return copy


class _Loaded(Session):
    def load(self, program: Program) -> dict[str, Any]:
        functions = [e.id for e in program.spec.exercises if e.kind == "function"]
        return {"answers": {e.id: self._describe(e, functions) for e in program.spec.exercises}}

    def _describe(self, exercise: Exercise, functions: list[str]) -> dict[str, Any]:
        if exercise.id not in self.namespaces[0]:
            return {"problem": f"{exercise.id} is not defined."}
        value = self.namespaces[0][exercise.id]
        names = value.__code__.co_names if isinstance(value, FunctionType) else ()
        if value is ... or value is None or names == ("NotImplementedError",):
            return {"problem": "stub"}
        text = str(value).strip() if exercise.kind == "written" else ""
        return {"text": text, "uses": [name for name in functions if name != exercise.id]}
