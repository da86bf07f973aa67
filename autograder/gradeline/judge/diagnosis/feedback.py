"""Says why a test failed. Only a public test shows values or the student's output."""

import textwrap
from collections.abc import Sequence
from inspect import Parameter

import pytest

from gradeline.core.spec import Spec
from gradeline.core.wording import printable
from gradeline.judge.comparing.compare import Failure
from gradeline.judge.comparing.display import show
from gradeline.judge.proxy import Event
from gradeline.judge.remote import Remote
from gradeline.judge.template import template_parameters

_UNEXPECTED = "The result does not have the form that the statement describes."


def hidden_feedback(error: BaseException) -> str:
    if isinstance(error, Failure):
        return error.symptom
    return "The result is wrong." if isinstance(error, AssertionError) else _UNEXPECTED


def public_feedback(spec: Spec, error: BaseException, events: Sequence[Event]) -> str:
    calls = [event for event in events if event.call.args is not None]
    own = [event for event in calls if event.call.owner is None]
    lines = [_describe(spec, event) for event in {id(e): e for e in own[-2:] + calls[-1:]}.values()]
    is_meant = isinstance(error, AssertionError | pytest.fail.Exception)
    lines.append((is_meant and error.args and str(error.args[0])) or hidden_feedback(error))
    if printed := "".join(event.printed for event in calls[-1:]).strip():
        shown = "\n".join(printed.split("\n")[:6])
        lines.append(f"Your code printed:\n{textwrap.indent(shown, '  ')}")
    return printable("\n".join(lines)[:5_000])


def _describe(spec: Spec, event: Event) -> str:
    parameters = template_parameters(spec.code, [event.label])[event.label] or []
    names = [name for name, kind, _ in parameters if kind <= Parameter.POSITIONAL_OR_KEYWORD]
    arguments = [
        f"{names[n]}={show(value)}" if n < len(names) else show(value)
        for n, value in enumerate(event.call.args or ())
    ]
    arguments += [f"{name}={show(value)}" for name, value in (event.call.kwargs or {}).items()]
    call = f"{event.label}({', '.join(arguments)})"
    if event.error or (isinstance(event.value, Remote) and event.call.owner is not None):
        return f"Called {call}"
    return f"{call}\n  returned {show(event.value)}"
