"""The loader and its findings, called directly."""

import sys
from dataclasses import replace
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


def loader_of(code, loading, announce=lambda _: "", **program):
    plain = Program(SPEC, "a.py", {"a.py": (Cell("a.py", None, code),)})
    loader = Loader(replace(plain, **program), loading, announce)
    try:
        loader.load_main(ModuleType("loaded_by_a_test"))
    finally:
        del sys.modules["loaded_by_a_test"]
    return loader


def load(*how, **program):
    loader = loader_of(*how, **program)
    return loader.files[0].namespace, Findings(loader).loaded()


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


@pytest.mark.parametrize(
    ("needed", "may_change"),
    [
        ("A = 0.5", False),
        ("def A(x=1): return x", False),
        ("def A(x=[]): x.append(1)", True),
        ("def A(): return A.calls", True),
        ("B = []\ndef A(): B.append(1)", True),
        ("def make(kept): return lambda: kept.append(1)\nA = make([])", True),
        ("B = 0\ndef A():\n    global B\n    B += 1", True),
        ("A = []\nA = len(A)", True),
        ("class A: pass", True),
        ("A = ([],)", True),
    ],
)
def test_only_what_has_a_state_can_change_by_being_passed_on(needed, may_change):
    found = load(f"{needed}\n{F.format('A')}v = unknown(A)", Loading.SLICED)[1]
    assert found.answers["f"].may_need_skipped == may_change


@pytest.mark.parametrize(
    ("code", "may_change"),
    [
        ("A = [0]\nv = sorted(A)", False),
        ("A = [0]\nv = unknown(A)", True),
        ("A = [1]\nv = sorted(A)", True),
        ("A = [0]\nB = A\nB.append(1)", True),
        ("C = [0]\nA = [0]\nv = sorted(C)", True),
    ],
)
def test_the_lesson_is_trusted_with_the_values_that_it_was_seen_to_keep(code, may_change):
    lesson = replace(SPEC, template="A = [0]\nB = A\nC = [0]\nv = sorted(A)\nv = sorted(C)")
    code = f"{code}\n{F.format('A, C')}"
    found = load(code, Loading.SLICED, spec=lesson, unchanged_literals=frozenset("A"))[1]
    assert found.answers["f"].may_need_skipped == may_change


def test_a_literal_counts_as_unchanged_only_if_the_whole_run_left_it_so():
    code = "A = [1]\nB = [1]\nC = [1]\nD = [[1]]\nE = list(A)\nB.pop()\nC = [1]\nD[0].pop()"
    loader = loader_of(f"{code}\nSECRET = 3", Loading.AS_WRITTEN, spec=replace(SPEC, template=code))
    assert list(loader.files[0].unchanged_literals()) == ["A"]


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
