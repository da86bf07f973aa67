"""The judge's parser for what a worker sends."""

import pytest

from gradeline.judge.replies import parse_message
from gradeline.protocol import wire
from gradeline.protocol.messages import (
    Answer,
    Called,
    Done,
    Loaded,
    OverLimit,
    Raised,
    Relayed,
    Starting,
    as_plain,
)

pytestmark = pytest.mark.quick


def parsed(plain):
    return parse_message(wire.encode(plain, repr), lambda handle: handle)


@pytest.mark.parametrize(
    "message",
    [
        Done(),
        Starting("a.py", 3, True),
        OverLimit("memory"),
        Relayed("f", (1, [2]), {"b": None}),
        Called([1.5], Raised("text", "ValueError", ("line 1",))),
        Loaded({"f": Answer("broken", "why", uses=("g",))}, ("note",)),
    ],
)
def test_a_message_arrives_as_it_was_sent(message):
    assert parsed(as_plain(message)) == message


@pytest.mark.parametrize(
    "plain",
    [
        None,
        ["Load", []],
        ["Done", [1]],
        ["Starting", ["a.py", True, True, True]],
        ["Starting", [b"a.py", 3, True, True]],
        ["OverLimit", ["patience"]],
        ["Relayed", ["f", (), {1: 2}]],
        ["Called", [1, "error", "", "", False]],
        ["Starting", ["a.py"]],
        ["Loaded", [{"f": ["ready", 1]}, (), (), True, ()]],
    ],
)
def test_any_other_form_is_refused(plain):
    with pytest.raises(wire.WireError):
        parsed(plain)


def test_text_is_cut_and_cannot_steer_a_terminal():
    assert parsed(as_plain(Called(printed="\x1b" * 20_000))).printed == "\ufffd" * 10_000
