"""The decorators with which authors mark tests, known mistakes and valid variants."""

from collections.abc import Callable
from typing import Any, TypeVar

import pytest

from gradeline.core.spec import Example

Code = TypeVar("Code", bound=Callable[..., Any])


def exercise(name: str, *, points: float | None = None) -> pytest.MarkDecorator:
    """Tests without points share what is left of the exercise's. `name` may be as in `Line.fit`.

    The cases of a parametrised test share its points.
    """
    return pytest.mark.exercise(name, points=points)


def mistake(
    exercise: str, *, hint: str = "", id: str = "", error: str = ""
) -> Callable[[Code], Code]:
    """Marks a wrong answer. Its id is its name, unless it shares one with others.

    A mistake that raises is recognised by `error`, a regular expression for the error and the
    student's line. One with a keyword parameter `unknown` stands for every value of that number.
    """

    def declare(answer: Code) -> Code:
        has_unknown = "unknown" in (getattr(answer, "__kwdefaults__", None) or {})
        name = answer.__name__
        return _declare(answer, Example(exercise, name, id or name, hint, error, has_unknown))

    return declare


def variant(exercise: str) -> Callable[[Code], Code]:
    """Marks a right answer that differs from the reference."""
    return lambda answer: _declare(answer, Example(exercise, answer.__name__))


def _declare(answer: Code, example: Example) -> Code:
    marked: Any = answer
    marked._examples = (example, *declared(answer))
    return answer


def declared(answer: Any) -> tuple[Example, ...]:
    examples: tuple[Example, ...] = getattr(answer, "__dict__", {}).get("_examples", ())
    return examples
