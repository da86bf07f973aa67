"""Checks answers that exist only as objects, where no cells can be run again."""

from pathlib import Path
from types import FunctionType
from typing import Any

from gradeline.checks.checker import Reply, replies
from gradeline.checks.local import Handout
from gradeline.core.spec import Exercise
from gradeline.judge.link import InProcess
from gradeline.protocol.messages import Answer, Load, Loaded
from gradeline.worker import seeding
from gradeline.worker.repairs import is_blank
from gradeline.worker.session import Session


def check_namespace(folder: Path, only: str | None, env: dict[str, Any]) -> list[Reply]:
    def start_worker() -> InProcess:
        link = InProcess({})
        link.session = _AlreadyLoaded(_copy(env))
        return link

    restore_randomness = seeding.bookmark()
    try:
        result = Handout(folder).check(lambda: {"answers.py": b"pass"}, start_worker, only=only)
    finally:
        restore_randomness()
    return replies(result, only, "code")


def _copy(env: dict[str, Any]) -> dict[str, Any]:
    """With functions of its own, because standing in for one changes it."""
    copy = dict(env)
    for name, old in env.items():
        if isinstance(old, FunctionType):
            scope = copy if old.__globals__ is env else old.__globals__
            copy[name] = FunctionType(old.__code__, scope, name, old.__defaults__, old.__closure__)
            copy[name].__kwdefaults__ = old.__kwdefaults__
    return copy


class _AlreadyLoaded(Session):
    def load(self, request: Load) -> Loaded:
        exercises = request.program.spec.exercises
        functions = [e.id for e in exercises if e.kind == "function"]
        return Loaded({e.id: self._describe(e, functions) for e in exercises})

    def _describe(self, exercise: Exercise, functions: list[str]) -> Answer:
        if exercise.is_plot:
            return Answer("broken", "A plot can be checked only in Jupyter, or with pytest.")
        namespace = self.namespaces[0]
        if missing := [name for name in exercise.names if name not in namespace]:
            return Answer("absent", f"{missing[0]} is not defined.")
        value = min((namespace[name] for name in exercise.names), key=lambda v: not is_blank(v))
        names = value.__code__.co_names if isinstance(value, FunctionType) else ()
        if is_blank(value) or names == ("NotImplementedError",):
            return Answer("not started")
        text = str(value).strip() if exercise.kind == "written" else ""
        return Answer(text=text, uses=tuple(name for name in functions if name != exercise.id))
