import pytest

from gradeline.checks.unsaved import CellRun, source, with_unsaved

pytestmark = pytest.mark.quick

SAVE = 7
SAVED = ["import math", "def f(x): return 1", "n = ...", "check()"]


def after(*runs, ids=True):
    cells = [
        {"cell_type": "code", "source": text, **({"id": str(n)} if ids else {})}
        for n, text in enumerate(SAVED)
    ]
    return [source(cell) for cell in with_unsaved(cells, runs, SAVE)]


def since(cell, text):
    return CellRun(cell, text, saves=frozenset([SAVE]))


def test_a_save_overrules_what_ran_before_it():
    assert (
        after(CellRun("1", "def f(x): return 2"), CellRun("0", None), CellRun("gone", "slow()"))
        == SAVED
    )


def test_a_new_cell_goes_above_the_one_that_ran_next():
    runs = since("a", "k = 1"), since("b", "j = k"), since("2", "n = j"), since("0", None)
    assert after(*runs) == [SAVED[1], "k = 1", "j = k", "n = j", "check()"]


def test_without_ids_only_the_last_draft_counts():
    drafts = [f"def g(x): return {n}" for n in range(200)] + ["def f(x): return (", "n = 3"]
    found = after(*(since(None, text) for text in [*drafts, "check()"]))
    assert found == [
        "import math",
        "def g(x): return 199",
        "def f(x): return (",
        "n = 3",
        "check()",
    ]


def test_a_file_without_ids_is_matched_by_text():
    runs = since("x", "def f(x): return 2"), since("y", "check()")
    assert after(*runs, ids=False) == ["import math", "def f(x): return 2", "n = ...", "check()"]
