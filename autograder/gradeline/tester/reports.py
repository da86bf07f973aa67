"""Says why a test failed. The judge shows `symptom` alone where the test is hidden."""

import reprlib
import textwrap
from dataclasses import dataclass
from typing import Any

from gradeline.core.wording import raised_symptom
from gradeline.protocol.messages import Thrown
from gradeline.source.program import describe_error, shorten
from gradeline.tester.notebook import UNDEFINED
from gradeline.tester.proxies import is_proxy
from gradeline.worker.calls import builtin_class

WRONG = "The result is wrong."


@dataclass(frozen=True)
class FailedTest:
    report: str
    symptom: str = WRONG
    is_hidden: bool = False  # it happened in a hidden part of a test cell


def wrong_output(code: str, wanted: str, got: str, read: dict[str, Any]) -> FailedTest:
    lines = [code.rstrip(), _block("Expected", wanted), _block("Got", got), *_variables(read)]
    return FailedTest("\n".join(lines))


def raised(
    code: str, error: BaseException, thrown: Thrown | None, read: dict[str, Any]
) -> FailedTest:
    lines = [code.rstrip(), describe_error(error)]
    if thrown and type(error).__name__ in thrown.text and thrown.message == str(error):
        lines += (f"  {frame}" for frame in thrown.frames)
        kind = builtin_class(error)
        symptom = raised_symptom(kind.__name__)
    elif isinstance(error, NameError):
        symptom = "A name that the test needs is not defined."
    else:
        symptom = WRONG
    return FailedTest("\n".join([*lines, *_variables(read)]), symptom)


def _block(title: str, text: str) -> str:
    shown = shorten("\n".join(text.rstrip("\n").split("\n")[:20]), 1_500)
    if "\n" in shown:
        return f"{title}:\n{textwrap.indent(shown, '  ')}"
    return f"{title}: {shown or 'nothing'}"


def _variables(read: dict[str, Any]) -> list[str]:
    """Most tests expect only True, which says little without the student's values."""
    plain = {n: v for n, v in read.items() if not (v is UNDEFINED or is_proxy(v))}
    return [_variable(name, value) for name, value in list(plain.items())[:3]]


def _variable(name: str, value: Any) -> str:
    if value is ...:
        return f"{name} is still `...`, as it was handed out."
    if shape := getattr(value, "shape", ()):
        return f"{name} is of type {type(value).__name__}, with shape {shape}."
    try:
        return f"{name} is {shorten(' '.join(reprlib.repr(value).split()), 200)}"
    except Exception:  # such as a number of too many digits
        return f"{name} is of type {type(value).__name__}."
