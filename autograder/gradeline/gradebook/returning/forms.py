"""Feedback where a page will not do: as a notebook, a script, or a comment in a gradebook."""

import json
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from html import escape
from typing import Literal

from gradeline.core.wording import printable
from gradeline.core.zipping import reproducible_zip
from gradeline.gradebook.intake.table import format_number
from gradeline.gradebook.output.feedback import ExerciseFeedback, Feedback
from gradeline.gradebook.output.pages import feedback_page
from gradeline.gradebook.output.rendering import is_png

Part = tuple[Literal["heading", "words", "quoted", "code", "figure"], str]
Form = Callable[[Feedback, Sequence[str]], bytes]  # also takes the readers' labels

_MARKDOWN_SIGN = re.compile(r"[\\`*\[\]<>&#|~]|(?<![^\W_])_|_(?![^\W_])|^[-+=]", re.MULTILINE)


def as_page(feedback: Feedback, readers: Sequence[str]) -> bytes:
    return feedback_page(feedback, *readers).encode()


def as_zip(feedback: Feedback, readers: Sequence[str]) -> bytes:
    return reproducible_zip({"feedback.html": as_page(feedback, readers)}, compress=True)


def as_text(feedback: Feedback, readers: Sequence[str]) -> bytes:
    """Every line is a comment, so that it is also a script that does nothing."""
    lines = []
    for kind, text in _parts(feedback, readers):
        if kind == "heading":
            lines += ["", text, "-" * min(len(text), 88)]
        elif kind == "words":
            lines += [textwrap.fill(line, 88) for line in text.splitlines()]
        elif kind != "figure":
            lines.append(textwrap.indent(text, "    "))
    whole = printable("\n".join(lines[1:]))
    return "".join(f"# {line}".rstrip() + "\n" for line in whole.splitlines()).encode()


def as_notebook(feedback: Feedback, readers: Sequence[str]) -> bytes:
    """Markdown cells alone, one for each exercise."""
    texts: list[list[str]] = []
    for part in _parts(feedback, readers):
        texts += [[]] if part[0] == "heading" else []
        texts[-1].append(_markdown(part))
    cells = [
        {"cell_type": "markdown", "id": f"part-{n}", "metadata": {}, "source": "\n\n".join(text)}
        for n, text in enumerate(texts)
    ]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False).encode()


def as_comment(feedback: Feedback) -> str:
    """One line of HTML in ASCII, which fits a cell in any encoding. Without the student's work."""
    forms = {"heading": "<p><b>{}</b></p>", "words": "<p>{}</p>", "quoted": "<pre>{}</pre>"}
    html = "".join(
        forms[kind].format(escape(printable(text)).expandtabs(4).replace("\n", "<br>"))
        for kind, text in _parts(feedback, (), with_work=False)
    )
    return html.encode("ascii", "xmlcharrefreplace").decode()


# By the ending of the file that the feedback will be named after, the best first.
FORMS: dict[str, Form] = {
    ".html": as_page,
    ".zip": as_zip,
    ".ipynb": as_notebook,
    ".py": as_text,
    ".txt": as_text,
}


def _parts(feedback: Feedback, readers: Sequence[str], with_work: bool = True) -> Iterator[Part]:
    yield "heading", f"Feedback on {feedback.title}"
    if readers:
        yield "words", f"For {', '.join(readers)}" + (feedback.file and f", on {feedback.file}")
    total, out_of = format_number(feedback.total), format_number(feedback.out_of)
    yield "words", f"Total: {total} of {out_of} points"
    yield from (("words", remark) for remark in feedback.remarks)
    for one in feedback.adjustments:
        yield "words", f"{one.title} of {format_number(abs(one.points))}: {one.reason}"
    yield from (("quoted", note) for note in feedback.notes)
    for exercise in feedback.exercises:
        name = exercise.id if exercise.title == exercise.id else f"{exercise.title} ({exercise.id})"
        yield "heading", f"{name}: {exercise.score}"
        yield from _work(exercise) if with_work else ()
        yield from _verdict(exercise)
    if with_work and feedback.further_notes:
        yield "heading", "More about your file"
        yield from (("quoted", note) for note in feedback.further_notes)


def _work(exercise: ExerciseFeedback) -> Iterator[Part]:
    if exercise.answer:  # an embedded picture would be pages of letters here
        yield "quoted", re.sub(r"data:image/\w+;base64,[A-Za-z0-9+/=]+", "picture", exercise.answer)
    if exercise.code:
        yield "code", exercise.code
    yield from (("figure", figure) for figure in exercise.figures if is_png(figure))


def _verdict(exercise: ExerciseFeedback) -> Iterator[Part]:
    yield from (("words", remark) for remark in exercise.remarks)
    if exercise.comment:
        yield "words", f"From staff: {exercise.comment}"
    for reason in exercise.reasons:
        cost = f" (-{format_number(reason.cost)})" if reason.cost else ""
        yield "words", reason.heading + cost
        if reason.text:
            yield "quoted", reason.text
        if reason.hint:
            yield "words", f"Hint: {reason.hint}"
        if reason.also:
            yield "words", f"Failed in the same way: {'; '.join(reason.also)}"


def _markdown(part: Part) -> str:
    kind, text = part[0], printable(part[1].replace("\r\n", "\n"))
    if kind == "figure":
        return f"![Your figure](data:image/png;base64,{''.join(text.split())})"
    if kind in ("quoted", "code"):
        fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence}{'python' if kind == 'code' else 'text'}\n{text.rstrip()}\n{fence}"
    # References, since Jupyter takes a backslash before a bracket for the start of maths.
    text = _MARKDOWN_SIGN.sub(lambda sign: f"&#{ord(sign[0])};", text)
    text = text.replace("$", "<span>&#36;</span>").replace("\n", "<br>")
    return f"### {text}" if kind == "heading" else text
