"""Tells by its text alone, without parsing it, whether code holds answers."""

import re
from collections.abc import Collection

from gradeline.core.spec import Spec, plot_labels


def mentions_answers(text: str, spec: Spec) -> bool:
    """Whether some text seems to hold an answer. Takes time linear in its length."""
    plots = {exercise.id for exercise in spec.exercises if exercise.is_plot}
    is_drawing = plots and any(plots.intersection(plot_labels(line)) for line in text.split("\n"))
    return bool(is_drawing) or defines(text, [name for e in spec.exercises for name in e.names])


def defines(text: str, wanted: Collection[str]) -> bool:
    if not wanted:
        return False
    names = [re.escape(name) for name in wanted]
    name = f"(?:{'|'.join(names)})"
    definition = rf"(?:def|class)\s+{name}\b"
    # Unanchored, each of a line's many `name:` would search the rest of that line for `=`.
    annotated = rf"^[^\w\n]*{name}[ \t]*:[^=\n]*="
    # A pattern that starts with a name is found far faster than one that starts with `\b`.
    assignments = (rf"{one}(?<!\w{one})\s*=" for one in names)
    return any(re.search(p, text, re.MULTILINE) for p in (definition, annotated, *assignments))
