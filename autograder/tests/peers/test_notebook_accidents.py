"""An accident costs its own cell or test, and an untidy submission is still found."""

import base64

import nbformat
import pytest
from peer_files import (
    OPENING,
    cell,
    check,
    doctests,
    grading,
    labelled,
    notebook,
    points,
    write_source,
    write_zip,
)

from gradeline.core.wording import exercise_text

TESTS = {name: doctests(name, f">>> {name}()\n1") for name in ("before", "risky", "after")}
ACCIDENTS = {
    "loop": "while True: pass",
    "deaf loop": "import signal; signal.signal(signal.SIGINT, signal.SIG_IGN); sum(iter(int, 1))",
    "exit": "import sys; sys.exit()",
    "quit": "quit(); 1 / 0",
    "hard exit": "import os; os._exit(0)",
    "crash": "import ctypes; ctypes.string_at(0)",
    "memory": "bytearray(10**12)",
    "input": "input()",
    "interrupt": "raise KeyboardInterrupt",
}  # fmt: skip


@pytest.fixture(scope="module")
def otter_zip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("accidents")
    (folder / "hw.gradeline.toml").write_text("[limits]\nseconds = 0.5")
    return write_zip(folder / "hw.zip", TESTS, {"assignment_name": "hw"})


def with_risky(text, **metadata):
    cells = [OPENING, "before = lambda: 1", check("before"), text, check("risky")]
    return notebook(*cells, "after = lambda: 1", check("after"), **metadata)


@pytest.mark.parametrize("place", ["{}\nrisky = lambda: 1", "def risky():\n    {}"])
@pytest.mark.parametrize("accident", ACCIDENTS)
def test_an_accident_costs_only_its_question(otter_zip, accident, place):
    with grading(otter_zip) as grader:
        result = grader.grade({"hw.ipynb": with_risky(place.format(ACCIDENTS[accident]))})
    assert points(result) == {"before": 1, "risky": 0, "after": 1}
    assert any("time limit" in note for note in result.staff_notes) == ("loop" in accident)


def test_what_ran_before_a_hang_counts(otter_zip):
    with grading(otter_zip) as grader:
        result = grader.grade({"hw.ipynb": with_risky("risky = lambda: 1\nwhile True: pass")})
    assert result.score == 3
    assert result.notes == ("Cell 4 was interrupted, as it ran for too long.",)


def test_feedback_shows_the_students_own_line(otter_zip):
    with grading(otter_zip) as grader:
        result = grader.grade({"hw.ipynb": with_risky("def risky():\n    return 1 / 0")})
    assert "cell 4, line 2: return 1 / 0" in exercise_text(result.exercises[-1])
    assert result.exercises[-1].code == "def risky():\n    return 1 / 0"


def test_shadowed_builtins_and_a_script_are_graded(otter_zip):
    script = b"open = print = 5\nbefore = risky = after = lambda: 1"
    with grading(otter_zip) as grader:
        assert grader.grade({"work/answers.py": script}).score == 3


def test_the_worked_notebook_is_found_beside_the_blank_one(otter_zip):
    worked = notebook(OPENING, "before = risky = after = lambda: 1", check("risky"), check("after"))
    files = {"a.ipynb": with_risky("risky = ..."), "b.ipynb": worked}
    with grading(otter_zip) as grader:
        result = grader.grade(files)
    assert (result.file, result.score) == ("b.ipynb", 3)
    assert "rather than a.ipynb" in result.staff_notes[0]


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({"hw.ipynb": with_risky("", otter={"assignment_name": "lab"})}, "the assignment lab"),
        ({"hw.ipynb": with_risky("")[:200], "helper.py": b"x = 1"}, "truncated"),
        ({"hw.pdf": b"%PDF-1.7"}, "is a PDF"),
    ],
)
def test_what_cannot_be_graded_is_no_zero(otter_zip, files, cause):
    with grading(otter_zip) as grader:
        result = grader.grade(files)
    assert result.failure == "unreadable"
    assert cause in result.reason


def test_a_test_that_cannot_run_apart_is_no_zero(tmp_path):
    tests = {"q": doctests("q", ">>> class Mine(Theirs): pass")}
    with grading(write_zip(tmp_path / "hw.zip", tests)) as grader:
        result = grader.grade({"hw.ipynb": notebook("class Theirs: pass")})
    assert result.failure == "grader-error"
    assert "A test of q defines a subclass" in result.staff_notes[0]


def test_supplied_files_can_be_written_and_own_modules_imported(tmp_path):
    tests = {"q": doctests("q", ">>> from mine import twice\n>>> twice(text)\n'newnew'")}
    path = write_zip(tmp_path / "hw.zip", tests, files={"files/data.txt": "old"})
    rewrites = "assert open('data.txt').read() == 'old'\nopen('data.txt', 'w').write('new')"
    work = notebook(rewrites, "text = open('data.txt').read()")
    files = {"hw.ipynb": work, "data.txt": b"theirs", "mine.py": b"twice = lambda x: 2 * x"}
    with grading(path) as grader:
        assert [grader.grade(files).score for _ in range(2)] == [1, 1]


def test_nbgraders_cells_are_put_back(tmp_path):
    def cells(letter):
        return [
            labelled(f"{letter} = 1", f"{letter}_answer", "solution"),
            labelled(f"assert {letter} == 1", "same_id", "test", 1),
            labelled(f"{letter} = 2", f"{letter}_next", "solution"),
            labelled("Because.", f"{letter}_why", "manual", 2, "markdown"),
        ]

    folder = write_source(tmp_path, one=cells("a"), two=cells("b"))
    without_test_and_answer = notebook(*cells("a")[::2])
    without_metadata = notebook(*(cell(c.source, c.cell_type) for c in cells("a")))
    with grading(folder) as grader:
        both = grader.grade({"x.ipynb": without_test_and_answer, "y.ipynb": notebook(*cells("b"))})
        one = grader.grade({"one.ipynb": without_metadata})
    assert points(both) == {"one.same_id": 1, "a_why": None, "two.same_id": 1, "b_why": None}
    assert points(one) == {"one.same_id": 1, "a_why": None, "two.same_id": 0, "b_why": 0}
    assert "two.ipynb was not handed in." in one.staff_notes


def test_nbgraders_names_are_those_of_each_place_in_the_notebook(tmp_path):
    cells = [
        "from math import *",
        labelled("def check(x):\n    assert x == 1", "first", "locked"),
        labelled("def factorial(n):\n    return 1", "answer", "solution"),
        labelled("check(factorial(3))\ndata = [2, 1]", "one", "test", 1),
        labelled("def check(x):\n    assert x == [1, 2]", "second", "locked"),
        labelled("data.sort()", "sorts", "solution"),
        labelled("check(data)", "two", "test", 1),
    ]
    with grading(write_source(tmp_path, problem=cells)) as grader:
        assert grader.grade({"problem.ipynb": notebook(*cells)}).score == 2


def test_a_value_or_a_builtin_that_changes_after_a_test_read_it_is_read_again(tmp_path):
    answer = "data = [1]\ndef grow():\n    global min\n    min = data.append(3) or 7"
    second = "assert kept == [1, 2]\ngrow()\nassert (kept, min) == ([1, 2, 3], 7)"
    cells = [
        labelled(answer, "a", "solution"),
        labelled("kept = data\nassert kept == [1]", "one", "test", 1),
        labelled("data.append(2)", "b", "solution"),
        labelled(second, "two", "test", 1),
    ]
    with grading(write_source(tmp_path, problem=cells)) as grader:
        assert grader.grade({"problem.ipynb": notebook(*cells)}).score == 2


def test_staff_see_drawn_and_attached_figures(tmp_path):
    drawn, attached = (base64.b64encode(b"\x89PNG\r\n\x1a\n" + n).decode() for n in (b"1", b"2"))
    folder = write_source(tmp_path, problem=[labelled("Because.", "why", "manual", 2, "markdown")])
    code, text = (labelled("see", "why", "manual", 2, kind) for kind in ("code", "markdown"))
    code.outputs = [nbformat.v4.new_output("display_data", {"image/png": drawn})]
    text.attachments = {"a": {"image/png": attached}, "b": {"image/jpeg": "bm8="}}
    with grading(folder) as grader:
        results = [grader.grade({"problem.ipynb": notebook(one)}) for one in (code, text)]
    assert [result.exercises[0].figures for result in results] == [(drawn,), (attached,)]


@pytest.mark.parametrize("slip", ["np.array = [1]", "np.get_printoptions = None", "y = 10**5000"])
def test_a_broken_library_or_an_odd_value_is_not_our_fault(tmp_path, slip):
    tests = {
        "p": doctests("p", ">>> np.random.seed(1); x\n1"),
        "q": doctests("q", ">>> y == 1\nTrue"),
    }
    with grading(write_zip(tmp_path / "hw.zip", tests)) as grader:
        result = grader.grade({"hw.ipynb": notebook("import numpy as np\nx = 1", slip)})
    assert points(result) == {"p": 1, "q": 0}


def test_hangs_that_use_up_the_time_leave_the_other_points(tmp_path):
    (tmp_path / "hw.gradeline.toml").write_text("[limits]\nseconds = 1\ntotal_seconds = 1.5")
    loops = [f"def risky():\n    while {n}: pass\nrisky()" for n in (1, 2, 3)]
    with grading(write_zip(tmp_path / "hw.zip", TESTS)) as grader:
        result = grader.grade({"hw.ipynb": notebook("before = after = lambda: 1", *loops)})
    assert points(result) == {"before": 1, "risky": 0, "after": 1}


def test_staff_hear_of_a_missing_library_only_if_points_were_lost(tmp_path):
    answers = "def before(): return 1\nafter = risky = before"
    with grading(write_zip(tmp_path / "hw.zip", TESTS)) as grader:
        lost = grader.grade({"hw.ipynb": notebook(OPENING, f"import absent.part\n{answers}")})
        kept = grader.grade({"hw.ipynb": notebook(OPENING, "import absent", answers)})
    assert any("imports absent, which is not installed" in note for note in lost.staff_notes)
    assert not any("absent" in note for note in kept.staff_notes)


def test_a_change_shows_in_all_that_shares_its_data_and_a_crash_hides_no_new_name(tmp_path):
    tests = {
        "view": doctests("view", ">>> v, w = a, b\n>>> v[0] = 9\n>>> int(b[0])\n9"),
        "deep": doctests("deep", ">>> len(rows)\n60\n>>> first.append(1)\n>>> rows[0]\n[1]"),
        "late": doctests("late", ">>> crash()\n1", ">>> max\n5"),
    }
    cells = [
        *("import numpy as np\na = np.arange(5)\nb = a[:2]", check("view")),
        *("rows = [[] for _ in range(60)]\nfirst = rows[0]", check("deep")),
        *("max = 5\ndef crash():\n    import os; os._exit(0)", check("late")),
    ]
    with grading(write_zip(tmp_path / "hw.zip", tests, {"assignment_name": "hw"})) as grader:
        result = grader.grade({"hw.ipynb": notebook(OPENING, *cells)})
    assert points(result) == {"view": 1, "deep": 1, "late": 0.5}


# Only the tester has this module, so the worker cannot rebuild such an object.
UNREADABLE = """
>>> import sys, types
>>> sys.modules['ours'] = ours = types.ModuleType('ours')
>>> odd = ours.Odd = type('Odd', (), {'__module__': 'ours'})
>>> values = [1, 2]
>>> try: count(values, odd())
... except ImportError: pass
"""
FROM_A_CALLBACK = ">>> result_of(lambda: odd()), result_of(lambda: x)\n(0, 2)"


@pytest.mark.parametrize("ending", [">>> x\n2", ">>> count(values)\n2", FROM_A_CALLBACK])
def test_a_call_that_the_worker_cannot_read_leaves_nothing_stale(tmp_path, ending):
    tests = {"q1": doctests("q1", ">>> count([])\n0"), "q2": doctests("q2", UNREADABLE + ending)}
    first = "x = 1\ncount = lambda values, *_: len(values)"
    second = "x = 2\ndef result_of(f):\n    try: return f()\n    except ImportError: return 0"
    cells = [first, check("q1"), second, check("q2")]
    with grading(write_zip(tmp_path / "hw.zip", tests)) as grader:
        result = grader.grade({"hw.ipynb": notebook(OPENING, *cells)})
    assert points(result) == {"q1": 1, "q2": 1}, exercise_text(result.exercises[1])
