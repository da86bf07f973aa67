"""What the reference and the known mistakes returned on the public tests, without their code."""

import contextlib
import pickle
from collections.abc import Sequence
from functools import partial
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np

from gradeline.checks.plain import from_json, rounded, to_json
from gradeline.core.spec import Example
from gradeline.judge.budget import Stopped
from gradeline.judge.cases import Case
from gradeline.judge.comparing.compare import Floats, fail
from gradeline.judge.diagnosis.naming import UNKNOWNS
from gradeline.judge.diagnosis.signature import Output, Signature, output
from gradeline.protocol import wire
from gradeline.protocol.messages import Called, ReferenceCall
from gradeline.worker.borrowing import summary_for

_LONGEST_ARGUMENT = 24  # numbers; a longer one is known by as many weighted means
_ARGUMENT_DIGITS = 9
_NOISE = 1e-11  # of the largest number, and far below what matching outputs can see
_LIBRARIES = {"builtins", "math", "numpy", "pandas", "scipy", "sklearn", "statistics"}

Stored = list[Any]  # an Output: its form, then its numbers


def stored(outputs: Sequence[Output], digits: int) -> list[Stored]:
    return [[one.form, *rounded(_without_noise(one.numbers), digits)] for one in outputs]


def _without_noise(numbers: Floats) -> Floats:
    sizes = np.abs(numbers)
    return np.where(sizes <= _NOISE * sizes[np.isfinite(sizes)].max(initial=0), 0, numbers)


def restored(outputs: list[Stored]) -> Signature:
    return tuple(Output(form, np.array(numbers, float)) for form, *numbers in outputs)


def describe_arguments(arguments: Sequence[Any]) -> list[Stored]:
    """By value, whatever the containers. Other objects are known by a label."""
    plain = (to_json(argument, 17, _label) for argument in arguments)
    return stored([_shortened(output(from_json(node))) for node in plain], _ARGUMENT_DIGITS)


def _label(thing: object) -> str:
    """A library's function by its name, as np.mean is not np.median. Anything else by its type."""
    is_function = isinstance(thing, np.ufunc | BuiltinFunctionType | FunctionType | type(np.mean))
    home = str(getattr(thing, "__module__", "numpy")).partition(".")[0] if is_function else ""
    return str(getattr(thing if home in _LIBRARIES else type(thing), "__name__", ""))


def _shortened(argument: Output) -> Output:
    numbers = np.nan_to_num(argument.numbers, nan=0.123, posinf=0.456, neginf=0.789)
    if numbers.size <= _LONGEST_ARGUMENT:
        return argument
    angles = np.outer(np.arange(_LONGEST_ARGUMENT) + 1, np.arange(numbers.size) + 1)
    return Output(argument.form[:200], np.sin(angles) @ numbers / numbers.size)


def in_order(parameters: list[str], args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
    """The same list, whether an argument is passed by position or by name."""
    rest, arguments = dict(kwargs), list(args)
    for name in parameters[len(args) :]:
        if name not in rest:
            break
        arguments.append(rest.pop(name))
    return arguments + [part for name in sorted(rest) for part in (name, rest[name])]


def distance(mine: Signature, theirs: Signature) -> float:
    """The largest relative difference, or infinity if these are other arguments."""
    if len(mine) != len(theirs) or not all(map(Output.matches, mine, theirs)):
        return np.inf
    largest = 0.0
    for one, other in zip(mine, theirs, strict=True):
        finite = np.isfinite(other.numbers)
        gap = np.abs(one.numbers[finite] - other.numbers[finite]).max(initial=0)
        largest = max(largest, gap / (np.abs(other.numbers[finite]).max(initial=0) or 1))
    return largest


class RecordedKey:
    """An AnswerKey. A mistake's name is its position."""

    def __init__(self, recording: dict[str, Any]) -> None:
        self.signatures = recording["signatures"]
        self.mistakes: Sequence[Example] = [Example(**fields) for fields in recording["mistakes"]]

    def signature(
        self, case: Case, mistake: Example | None = None, unknown: float | None = None
    ) -> Signature:
        return restored(self.signatures.get(signature_label(case, mistake, unknown), []))


def signature_label(case: Case, mistake: Example | None, unknown: float | None) -> str:
    position = "" if unknown is None else f" {UNKNOWNS.index(unknown)}"
    return f"{case.id} {mistake.name}{position}" if mistake else case.id


class RecordedReference:
    """Stands in for the `reference` fixture, and for failed exercises that others build on."""

    def __init__(self, recording: dict[str, Any]) -> None:
        self._recording = recording

    def __getattr__(self, name: str) -> Any:
        if name in self._recording["constants"]:
            return from_json(self._recording["constants"][name])
        if name not in self._recording["parameters"]:
            raise AttributeError(name)
        return partial(self._call, name)

    def _call(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        found = self._look_up(name, args, kwargs)
        if not found:
            fail("This check has no record to compare your result with. Grading can still test it.")
        return found[0]

    def _look_up(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Any]:
        parameters = self._recording["parameters"].get(name, [])
        mine = restored(describe_arguments(in_order(parameters, args, kwargs)))
        calls = [call for call in self._recording["calls"] if call[0] == name]
        gaps = [distance(mine, restored(arguments)) for _, arguments, _ in calls]
        best = min(gaps, default=np.inf)
        return [from_json(calls[gaps.index(best)][2])] if best < np.inf else []


def prerequisite(reference: RecordedReference, call: ReferenceCall) -> Called:
    """Grading runs the reference on any arguments. Here, only the usual ones are on record."""
    found = []
    with contextlib.suppress(wire.WireError):  # a recording cannot tell one object from another
        args, kwargs = wire.decode(call.arguments, summary_for)
        found = reference._look_up(call.name, args, kwargs)
    if not found:
        raise Stopped(f"needs {call.name}, which does not pass its own check yet")
    return Called(pickle.dumps(found[0]))
