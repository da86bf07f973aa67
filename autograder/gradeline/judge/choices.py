"""Reads the answer to a multiple-choice question, however it was typed."""

import contextlib
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from gradeline.judge.comparing import values
from gradeline.judge.comparing.display import show
from gradeline.judge.comparing.failure import fail

_LONGEST = 2_000  # characters
_MOST_ITEMS = 100
_AROUND = " \t\n\"'`*()[]{}:"
_FILLER = re.compile(r"^(?:options?|choices?|answers?)\b")
_BETWEEN = re.compile(r"[,;/&+\n]|\b(?:and|or)\b")
_LABEL = re.compile(r"(?:^|[\s,;])\(?(\w+)(?:[).:]| -)(?=\s|$)")  # as in "b) the median"


def read_choice(answer: Any, options: Sequence[str], name: str) -> list[str]:
    """The options that it names, in their own order. Fails the test unless it names only such."""
    # Brackets and stops count where they tell options apart, as in `df.shape` and `df.shape()`.
    plain = (
        _plain if len({_plain(option) for option in options} - {""}) == len(options) else _folded
    )
    known = {plain(option): option for option in options}
    is_several = isinstance(answer, set | frozenset) or (
        values.is_sequence(answer) and len(values.shape_of(answer)) == 1
    )
    parts = list(answer)[:_MOST_ITEMS] if is_several else [answer]
    named = [_named_by(part, known, plain) for part in parts]
    if not (named and all(named)):
        wanted = f"{name} should be one of {', '.join(map(repr, options))}, or a list of them"
        fail(f"{wanted}.", detail=f"{wanted}, not {show(answer)}.")
    return [option for key, option in known.items() if any(key in keys for keys in named)]


def _named_by(part: Any, known: dict[str, str], plain: Callable[[str], str]) -> list[str]:
    for reading in _readings(str(part)[:_LONGEST].casefold()):
        keys = [key for piece in reading if (key := plain(piece))]
        if keys and known.keys() >= set(keys):
            return keys
    return []


def _readings(text: str) -> Iterator[list[str]]:
    yield [text]
    text = _FILLER.sub("", text.strip())
    pieces = [_FILLER.sub("", piece.strip()) for piece in _BETWEEN.split(text)]
    yield pieces
    yield " ".join(pieces).split()
    yield _LABEL.findall(text)
    if text.isalpha() and len(set(text)) == len(text):  # as in "ac"
        yield list(text)


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _plain(text: str) -> str:
    text = _folded(text).lstrip(_AROUND).rstrip(_AROUND + ".")
    with contextlib.suppress(ValueError):
        return repr(float(text))
    return text
