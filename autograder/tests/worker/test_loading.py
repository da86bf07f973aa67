"""The loader and its findings, called directly."""

import sys
from types import ModuleType

import pytest

from gradeline.core.spec import Exercise, Spec
from gradeline.protocol.messages import Loading
from gradeline.source.parsing import Cell
from gradeline.source.program import Program
from gradeline.worker.findings import Findings
from gradeline.worker.loader import Loader

pytestmark = pytest.mark.quick

SPEC = Spec("", "", (Exercise("f", "", 1), Exercise("v", "", 1, "value")), "")
F = "def f():\n    return {}\n"


def load(code, loading, announce=lambda _: ""):
    loader = Loader(Program(SPEC, "a.py", {"a.py": (Cell("a.py", None, code),)}), loading, announce)
    try:
        names = loader.load_main(ModuleType("loaded_by_a_test")).namespace
    finally:
        del sys.modules["loaded_by_a_test"]
    return names, Findings(loader).loaded()


def test_a_slice_holds_only_what_its_functions_name():
    names, found = load(f"A = 1\nB = A + 1\nC = 3\nv = C\n{F.format('B')}", Loading.SLICED)
    assert (names["f"](), "C" in names, "v" in names) == (2, False, False)
    assert found.skipped == ("line 3: C = 3", "line 4: v = C")
    assert not found.answers["f"].may_need_skipped


@pytest.mark.parametrize(
    "change", ["A.append(1)", "B = A", "A[0] = 1", "def g():\n    global A\n    A = [1]"]
)
def test_a_slice_knows_when_the_rest_may_change_what_it_reads(change):
    assert (
        load(f"A = [0]\n{change}\n{F.format('A')}", Loading.SLICED)[1].answers["f"].may_need_skipped
    )


@pytest.mark.parametrize("accident", ["f = f()", "len = 0", "math = 5", "def f(): pass", "del f"])
@pytest.mark.parametrize("loading", [Loading.SLICED, Loading.REPAIRED])
def test_a_reused_name_is_restored_and_that_is_reported(accident, loading):
    names, found = load(f"import math\n{F.format('math.isqrt(len([1]))')}{accident}", loading)
    assert names["f"]() == 1
    assert found.answers["f"].repairs_matter


@pytest.mark.parametrize(
    ("code", "is_computed"),
    [
        ("v = [1]\nw = 2", False),
        ("v = [1]\nv.append(2)", True),
        ("v = w = []\nw.append(2)", True),
        ("v = 1\nv += 1", True),
        ("v = 1\nexec('v = 2')", True),
        ("v = 1\ndef g():\n    global v\n    v = 2", True),
        ("v = max(1, 2)", True),
    ],
)
def test_only_an_untouched_literal_is_read_without_running_the_file(code, is_computed):
    assert load(code, Loading.SLICED)[1].answers["v"].may_need_skipped == is_computed


def test_as_written_repairs_nothing_and_goes_on_after_an_error():
    names, found = load(f"v = later\nlater = 1\n{F.format(2)}f = f()", Loading.AS_WRITTEN)
    assert (names["f"], "v" in names, found.is_whole) == (2, False, True)
    assert (found.answers["v"].state, found.answers["v"].repairs_matter) == ("broken", True)
    assert "NameError" in found.failures[0]


def test_a_statement_that_the_judge_leaves_out_is_not_run():
    def announce(step):
        return "it hung" if step.position == 1 else ""

    names, found = load("v = 1\nv = 2", Loading.AS_WRITTEN, announce)
    assert (names["v"], found.failures) == (1, ("Skipped line 2: v = 2\n  (it hung)",))


@pytest.mark.parametrize(
    ("code", "state"),
    [
        ("", "absent"),
        ("def f(): raise NotImplementedError", "not started"),
        ("def f(:\n    pass", "syntax error"),
        ("f = 3", "broken"),
        ("exec('f = abs')", "ready"),
    ],
)
def test_the_state_of_an_answer(code, state):
    assert load(code, Loading.SLICED)[1].answers["f"].state == state
