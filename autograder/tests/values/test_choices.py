import numpy as np
import pytest

from gradeline.judge.choices import read_choice
from gradeline.judge.comparing.compare import Failure

LETTERS = ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    "typed",
    [
        "b",
        " B\n",
        "(b)",
        "b)",
        "B.",
        "Option B",
        "answer: b",
        "'b'",
        ["B"],
        "b) a median",
        "B - mean",
    ],
)
def test_one_option(typed):
    assert read_choice(typed, LETTERS, "q") == ["b"]


@pytest.mark.parametrize(
    "typed",
    [
        *(["c", "a"], ("A", "C"), {"a", "c"}, np.array(["a", "c"]), ["a, c"]),
        *("a,c", "A and C", "a & c", "ac", "a c", "[a, c]", "(a), (c)", "a or c", "a) x, c) y"),
    ],
)
def test_several_options(typed):
    assert read_choice(typed, LETTERS, "q") == ["a", "c"]


@pytest.mark.parametrize(
    ("typed", "options", "meant"),
    [
        (2, ["1", "2"], ["2"]),
        (np.float64(0.5), ["0.50", "5"], ["0.50"]),
        (".5", ["0.5", "5"], ["0.5"]),
        (-1, ["-1", "1"], ["-1"]),
        ("12", ["1", "2", "12"], ["12"]),
        ("df.shape", ["df.shape", "df.shape()"], ["df.shape"]),
        ("(0,  1)", ["(0, 1)", "[0, 1]"], ["(0, 1)"]),
        ("*", ["*", "@"], ["*"]),
        (False, ["true", "false"], ["false"]),
        ("Bias and  variance", ["bias", "variance", "bias and variance"], ["bias and variance"]),
        ("too high, MAE", ["mae", "too high", "too low"], ["mae", "too high"]),
    ],
)
def test_options_that_are_no_letters(typed, options, meant):
    assert read_choice(typed, options, "q") == meant


@pytest.mark.parametrize("typed", ["e", "", [], ["a", "e"], 1, "a median", "not a", {"a": 1}, len])
def test_what_names_no_option_is_refused(typed):
    with pytest.raises(Failure, match="q should be one of 'a', 'b', 'c', 'd'"):
        read_choice(typed, LETTERS, "q")
