"""Records what the public tests need to know of the reference and the mistakes."""

import contextlib
import copy
import functools
import inspect
import json
import math
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import matplotlib

from gradeline.checks.local import RECORDING_FORMAT
from gradeline.checks.plain import NotPlain, to_json
from gradeline.checks.recording import (
    RecordedReference,
    describe_arguments,
    distance,
    in_order,
    restored,
    signature_label,
    stored,
)
from gradeline.core.errors import UserError
from gradeline.core.points import add_points
from gradeline.core.spec import Example
from gradeline.course.assignment import Assignment
from gradeline.judge.cases import Case
from gradeline.judge.diagnosis.naming import UNKNOWNS
from gradeline.judge.diagnosis.signature import Output
from gradeline.judge.key import LiveKey, with_key
from gradeline.judge.relay import SuiteFault
from gradeline.judge.suite import Suite
from gradeline.judge.time_limit import Endless
from gradeline.worker.calls import fingerprint

# As few digits as each use allows, so that other versions of the libraries write the same ones.
_RESULT_DIGITS = 12
_SIGNATURE_DIGITS = 7
_FAMILY_DIGITS = 11  # these are subtracted from each other
_RELAYED_CALLS = 200  # kept from one test of one answer


def record(assignment: Assignment) -> dict[str, Any]:
    """Runs the course's own code in this process. No hidden test is run, nor a seed used."""
    matplotlib.use("Agg")  # on a desktop, each plot would open a window
    with tempfile.TemporaryDirectory() as scratch:
        data = Path(scratch, "data")
        data.mkdir()
        for name, path in assignment.data.items():
            shutil.copyfile(path, data / name)
        try:
            recorded = with_key(Suite(assignment.folder, assignment.spec, data, None), _record)
        except SuiteFault as fault:
            raise UserError(f"{assignment.folder}: {fault}") from fault
    settings = {"data": list(assignment.data), "preload": list(assignment.preload)}
    return {"format": RECORDING_FORMAT, "spec": asdict(assignment.spec), **settings, **recorded}


def _record(key: LiveKey) -> dict[str, Any]:
    table = _Table(key)
    reference = key.suite.answer_key = _Reference(table)
    # A hint that no public test can lead to would only help to guess, as at a choice.
    tested = {case.exercise for case in key.suite.cases if not case.is_built_in}
    known = (mistake for mistake in key.mistakes if mistake.exercise in tested)
    mistakes = {mistake: replace(mistake, name=str(n)) for n, mistake in enumerate(known)}
    signatures = {}
    for case in key.suite.cases:
        is_value = not key.exercises[case.exercise].is_callable
        has_several = len(key.exercises[case.exercise].names) > 1
        try:
            right = stored(key.signature(case), _SIGNATURE_DIGITS)
        finally:
            table.raise_fault()
        if case.is_built_in:
            continue
        # A value is the answer itself.
        signatures[case.id] = [["withheld"]] * len(right) if is_value else right
        for mistake, nameless in mistakes.items():
            if mistake.exercise != case.exercise or mistake.error:
                continue
            if is_value and (mistake.has_unknown or not _needs_its_value(key, mistake)):
                continue
            digits = _FAMILY_DIGITS if mistake.has_unknown else _SIGNATURE_DIGITS
            for unknown in UNKNOWNS if mistake.has_unknown else (None,):
                outputs = key.signature(case, mistake, unknown)
                if has_several and any(map(Output.matches, outputs, key.signature(case))):
                    continue  # a mistake in one variable leaves the others right
                signatures[signature_label(case, nameless, unknown)] = stored(outputs, digits)
    _record_right_answers(key, table)
    table.raise_fault()
    shares = {t: n for t, n in (key.suite.shares or {}).items() if t.startswith("test_public.py")}
    literals = sorted(key.suite.unchanged_literals)
    recorded = {
        "public_points": {e: add_points(c.points for c in _cases(key, e)) for e in key.exercises},
        "mistakes": [asdict(mistake) for mistake in mistakes.values()],
        "signatures": signatures,
        **({"sorts": key.suite.sorts} if key.suite.sorts else {}),
        **({"shares": shares} if shares else {}),
        **({"unchanged_literals": literals} if literals else {}),
        "constants": table.constants,
        "parameters": dict(sorted(table.parameters.items())),
        "calls": sorted(table.calls, key=lambda call: call[0]),
    }
    reference._recorded = RecordedReference(recorded)
    _replay(key)
    return recorded


def _replay(key: LiveKey) -> None:
    for case in key.suite.cases:
        if error := key.run(case, key.right_answer(case.exercise))[1]:
            raise SuiteFault(
                f"{key.program.main} would fail {case.id} in the handout, which holds its "
                f"results as plain data with {_RESULT_DIGITS} digits. Loosen the test. ({error})"
            )


def _cases(key: LiveKey, exercise: str) -> list[Case]:
    return [case for case in key.suite.cases if case.exercise == exercise]


def _needs_its_value(key: LiveKey, mistake: Example) -> bool:
    """Whether a public test fails it without naming it. A wrong value can betray the right one."""
    try:
        answer = key.answer_of("mistakes", mistake)
    except Endless:  # it costs its hint, and `verify` reports it
        return False
    cases = (case for case in _cases(key, mistake.exercise) if not case.is_built_in)
    errors = (key.run(case, answer, mistake)[1] for case in cases)
    return any(error and getattr(error, "mistake", None) != mistake.id for error in errors)


def _record_right_answers(key: LiveKey, table: "_Table") -> None:
    """Notes the calls between exercises, with which one mistake is charged once."""
    variants = key.examples("variants")
    made: list[tuple[str, Any]] = []

    def noting(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def noted(*args: Any, **kwargs: Any) -> Any:
            if len(made) < _RELAYED_CALLS:
                with contextlib.suppress(NotPlain):  # a handout relays no objects
                    to_json((args, kwargs), 1)
                    made.append((name, copy.deepcopy((args, kwargs))))
            return function(*args, **kwargs)

        return noted

    functions = [name for name, e in key.exercises.items() if e.kind == "function"]
    vars(key.solution).update({name: noting(name, table.names[name]) for name in functions})
    # Copying an argument calls libraries that an exercise may forbid.
    key.exercises = {name: replace(e, forbid=()) for name, e in key.exercises.items()}
    answers: list[tuple[str, Example | None, dict[str, Any]]]
    answers = [(name, None, key.right_answer(name)) for name in key.exercises if _cases(key, name)]
    for one in variants:
        with contextlib.suppress(Endless):
            answers.append((one.exercise, one, key.answer_of("variants", one)))
    calls = []
    for exercise, variant, answer in answers:
        table.variant = variant.name if variant else ""
        for case in _cases(key, exercise):
            made.clear()
            key.run(case, answer, variant)
            calls += [call for call in made if call[0] != exercise]
    vars(key.solution).update(table.names)
    for name, (args, kwargs) in calls:
        with contextlib.suppress(Exception):  # what the reference refuses is not relayed either
            table.call(name, args, kwargs, is_needed=False)


class _Table:
    def __init__(self, key: LiveKey) -> None:
        self.key = key
        self.names = dict(vars(key.solution))
        self.calls: list[list[Any]] = []
        self.parameters: dict[str, list[str]] = {}
        self.constants: dict[str, Any] = {}
        self.variant = ""  # the one that is being tested
        self.faults: list[str] = []  # kept for later, since pytest catches what a test raises

    def raise_fault(self) -> None:
        if self.faults:
            raise UserError(f"{self.key.suite.folder / 'test_public.py'}: {self.faults[0]}")

    def plain(self, value: Any, what: str) -> Any:
        try:
            return to_json(value, _RESULT_DIGITS)
        except NotPlain as kind:
            self.faults.append(
                f"reference.{what} gives a {kind}, and a handout can hold only plain data. Take "
                "the expected values from a library or write them out, or make this test hidden."
            )

    def call(
        self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any], is_needed: bool = True
    ) -> Any:
        function = self.names[name]
        self.parameters.setdefault(name, list(inspect.signature(function).parameters))
        arguments = describe_arguments(in_order(self.parameters[name], args, kwargs))
        before = fingerprint((args, kwargs))
        value = function(*args, **kwargs)
        if not is_needed and fingerprint((args, kwargs)) != before:
            return value  # its result alone could not stand in for it
        result = self.plain(value, f"{name}()") if is_needed else to_json(value, _RESULT_DIGITS)
        mine = restored(arguments)
        for other, known, earlier in self.calls:
            if other == name and distance(mine, restored(known)) < 1e-8:
                if is_needed and not agree(result, earlier):
                    self.faults.append(
                        f"reference.{name}() gives two results for arguments that a handout cannot "
                        "tell apart. Pass it other numbers each time, or make this test hidden."
                    )
                return value
        known_calls = (restored(known) for other, known, _ in self.calls if other == name)
        if is_needed and self.variant and all(distance(mine, k) == math.inf for k in known_calls):
            self.faults.append(
                f"with the variant {self.variant}, reference.{name}() gets other arguments than "
                "with the solution, so a handout could not check every right answer. Pass it the "
                "test's own inputs, or make this test hidden."
            )
        self.calls.append([name, arguments, result])
        return value


class _Reference:
    """The `reference` fixture while recording, and then while the recording is tried."""

    def __init__(self, table: _Table) -> None:
        self._table = table
        self._recorded: RecordedReference | None = None

    def __getattr__(self, name: str) -> Any:
        if self._recorded:
            return getattr(self._recorded, name)
        table = self._table
        value = getattr(table.key.solution, name)
        if callable(value):
            return lambda *args, **kwargs: table.call(name, args, kwargs)
        if any(name in (e.id, *e.names) for e in table.key.exercises.values()):
            table.faults.append(
                f"reference.{name} would put that answer in the handout. Test its type or its "
                "range here, and compare it in test_hidden.py."
            )
        table.constants[name] = table.plain(value, name)
        return value


def agree(one: Any, other: Any, floor: float = 1e-9) -> bool:
    """Whether two parts of a recording differ by rounding alone."""
    if isinstance(one, dict) and isinstance(other, dict):
        return list(one) == list(other) and all(agree(one[key], other[key]) for key in one)
    if isinstance(one, list) and isinstance(other, list):
        sizes = [abs(n) for n in one if isinstance(n, float) and math.isfinite(n)]
        floor = 1e-9 * max([1, *sizes])
        pairs = zip(one, other, strict=False)
        return len(one) == len(other) and all(agree(*pair, floor) for pair in pairs)
    if isinstance(one, float) and isinstance(other, float):
        both_nan = math.isnan(one) and math.isnan(other)
        return both_nan or math.isclose(one, other, rel_tol=2e-6, abs_tol=floor)
    return bool(one == other)


def as_text(recording: dict[str, Any]) -> str:
    """One line for each entry, so that a change makes a small diff."""

    def section(value: Any) -> str:
        if isinstance(value, dict):
            entries = (f"{json.dumps(key)}: {json.dumps(item)}" for key, item in value.items())
            return "{\n" + ",\n".join(entries) + "\n}"
        if isinstance(value, list):
            return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"
        return json.dumps(value)

    return "{\n" + ",\n".join(f'"{k}": {section(v)}' for k, v in recording.items()) + "\n}\n"
