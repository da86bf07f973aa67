"""Tells by its text alone, without parsing it, whether code holds answers."""

import re
from collections.abc import Collection

from gradeline.core.spec import Spec, plot_labels

_BINDINGS = (
    re.compile(r"(?:def|class)\s+(?=(\w+))"),
    # Unanchored, each of a line's many `name:` would search the rest of that line for `=`.
    re.compile(r"^[^\w\n]*(\w+)[ \t]*:[^=\n]*=", re.MULTILINE),
    re.compile(r"\b(\w+)\s*="),
)


def mentions_answers(text: str, spec: Spec) -> bool:
    """Whether some text seems to hold an answer. Takes time linear in its length."""
    plots = {exercise.id for exercise in spec.exercises if exercise.is_plot}
    is_drawing = plots and any(plots.intersection(plot_labels(line)) for line in text.split("\n"))
    return bool(is_drawing) or defines(text, [name for e in spec.exercises for name in e.names])


def defines(text: str, wanted: Collection[str]) -> bool:
    present = {name for name in wanted if name in text}
    return bool(present) and any(not present.isdisjoint(p.findall(text)) for p in _BINDINGS)
