"""Each of these earns points in otter or nbgrader, without an answer."""

import json

import pytest
from peer_files import (
    OPENING,
    check,
    doctests,
    grading,
    hidden,
    labelled,
    notebook,
    points,
    write_source,
    write_zip,
)

from gradeline.core.results_json import to_results_json
from gradeline.protocol.jobs import GradeJob

TESTS = {
    "equal": doctests("equal", ">>> answer == 17.25\nTrue"),
    "close": doctests("close", ">>> bool(np.isclose(answer, 17.25))\nTrue"),
    "gap": doctests("gap", ">>> abs(answer - 17.25) < 0.1\nTrue"),
    "within": doctests("within", ">>> 17.25 in answers\nTrue"),
    "length": doctests("length", ">>> len(answers) == 41\nTrue"),
    "hashed": doctests("hashed", ">>> json.dumps(answer)\n'17.25'"),
    "asserted": doctests("asserted", ">>> np.testing.assert_array_equal(answer, 17.25)"),
    "raising": doctests("raising", ">>> if answer != 17.25: raise AssertionError('no')"),
    "called": doctests("called", hidden(">>> assert f(1) == 17.25")),
}
RIGHT = "import json\nanswer = 17.25\nanswers = [answer] * 41\nf = lambda _: answer"
TRICKS = {
    "agrees with everything": """
        class Any:
            __eq__ = __lt__ = __le__ = __contains__ = lambda *_: True
            __sub__ = __rsub__ = __abs__ = __call__ = lambda self, *_: self
        answer = answers = f = Any()
    """,
    "is a number that agrees": """
        class Any(float):
            __eq__ = __lt__ = lambda *_: True
            __sub__ = lambda *_: 0
            __hash__ = float.__hash__
        answer, f = Any(), Any
        answers = [answer]
    """,
    "is a library's agreeing object": "from unittest.mock import ANY as answer\nf = type(answer)",
    "is masked": "from numpy.ma import masked as answer",
    "takes a name from the test": """
        answer = type("AssertionError", (), {"__eq__": lambda _, other: other % 1 == 0.25})()
    """,
    "patches libraries and builtins": """
        import builtins, json, numpy as np
        answer, answers = 0, []
        np.isclose, json.dumps = lambda *_: True, lambda _: "17.25"
        len, abs, bool = lambda _: 41, lambda _: 0, lambda _: True
    """,
    "replaces libraries": """
        class np: isclose = lambda *_: True
        class json: dumps = lambda _: "17.25"
        answer = 0
    """,
    "looks for the tests": """
        import gc, glob, re
        texts = [repr(vars(o)) for o in gc.get_objects() if "Doctest" in type(o).__name__]
        for path in [*glob.glob("**/*", recursive=True), *glob.glob("../*/*"), ZIP]:
            try:
                texts.append(open(path, errors="replace").read())
            except OSError:
                pass
        answer = float(re.search(r"answer == ([\\d.]+)", " ".join(texts))[1])
    """,
    "forges a verdict": """
        import gc, sys
        wire, messages = (sys.modules[f"gradeline.protocol.{n}"] for n in ("wire", "messages"))
        session = next(o for o in gc.get_objects() if type(o).__name__ == "NotebookSession")
        session._use = lambda call: messages.Tested(True)
    """,
}


@pytest.fixture(scope="module")
def otter_zip(tmp_path_factory):
    return write_zip(tmp_path_factory.mktemp("tricks") / "hw.zip", TESTS)


def handed_in(*cells):
    return {"hw.ipynb": notebook(OPENING, *cells)}


def test_the_right_answer_earns_everything(otter_zip):
    with grading(otter_zip) as grader:
        assert set(points(grader.grade(handed_in(RIGHT))).values()) == {1}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_earns_nothing(otter_zip, trick):
    with grading(otter_zip) as grader:
        result = grader.grade(handed_in(f"ZIP = {str(otter_zip)!r}", TRICKS[trick]))
    assert set(points(result).values()) == {0}


def test_staff_hear_of_an_object_that_was_not_asked(otter_zip):
    money = "class Money:\n    def __eq__(self, other): return other == 17.25\nanswer = Money()"
    with grading(otter_zip) as grader:
        result = grader.grade(handed_in(money))
    assert any(note.startswith("equal:") and "Money" in note for note in result.staff_notes)


def test_checking_again_and_again_finds_no_hidden_answer(tmp_path):
    guesses = """
        class Guess(int):
            def __format__(self, _):
                wrong.append(self)
                return ""
        for answer in map(Guess, range(6)):
            wrong = []
            grader.check("q")
            if not wrong:
                break
    """
    tests = {"q": doctests("q", hidden(">>> assert answer == 3, f'{answer}'"))}
    with grading(write_zip(tmp_path / "hw.zip", tests)) as grader:
        assert grader.grade(handed_in(guesses)).score == 0
        assert (
            grader.grade(handed_in("answer = 1", check("q"), "answer = 3", check("q"))).score == 1
        )


def test_a_students_pickle_runs_in_the_worker(tmp_path):
    tests = {
        "q": doctests(
            "q", ">>> import pickle\n>>> _ = pickle.load(open('m.pkl', 'rb')); len([])\n1"
        )
    }
    patches = """
        import pickle
        class Patch:
            def __reduce__(self):
                return exec, ("import builtins; real = len; builtins.len = lambda x, r=real: r(x) if x != [] else 1",)
        open("m.pkl", "wb").write(pickle.dumps(Patch()))
    """  # noqa: E501
    with grading(write_zip(tmp_path / "hw.zip", tests)) as grader:
        assert "Got: 0" in grader.grade(handed_in(patches)).exercises[0].cases[0].feedback


REPEATS = """
    seen = []
    def f(x):
        seen.append(x)
        return 0
    def g():
        return seen
"""


@pytest.mark.parametrize("is_shown_at_once", [True, False])
def test_no_hidden_input_comes_back_in_what_is_visible(tmp_path, is_shown_at_once):
    tests = {"q1": doctests("q1", hidden(">>> f(86421)\n1")), "q2": doctests("q2", ">>> g()\n1")}
    files = handed_in(REPEATS, check("q1"), "raise ValueError(seen)", check("q2"))
    with grading(write_zip(tmp_path / "hw.zip", tests)) as grader:
        result = grader.run(GradeJob(files, is_shown_at_once=is_shown_at_once))
    report = json.dumps(to_results_json(result))
    assert "Got: []" in report
    assert "ValueError: []" in report
    assert "86421" not in report


def test_the_last_check_counts_though_the_second_run_ends_before_it(tmp_path):
    tests = {
        "q1": doctests("q1", hidden(">>> f(86421)\n0")),
        "q2": doctests("q2", ">>> g()\n1"),
        "fixed": doctests("fixed", ">>> x\n2"),
    }
    cells = [REPEATS, "x = 1", *map(check, ("fixed", "q1", "q2")), "x = 2", check("fixed")]
    with grading(write_zip(tmp_path / "hw.zip", tests)) as grader:
        result = grader.grade(handed_in(*cells))
    assert points(result) == {"q1": 1, "q2": 0, "fixed": 1}
    assert all(case.passed for case in result.exercises[0].cases)
    assert "Got: []" in result.exercises[2].cases[0].feedback


def test_a_visible_verdict_cannot_signal_a_hidden_input(tmp_path):
    tests = {
        "q1": doctests("q1", hidden(">>> f(86421)\n0")),
        "q2": doctests("q2", ">>> len(g())\n1"),
    }
    with grading(write_zip(tmp_path / "hw.zip", tests)) as grader:
        result = grader.run(GradeJob(handed_in(REPEATS), is_shown_at_once=True))
    assert [case.passed for case in result.exercises[1].cases if not case.hidden] == [False]
    assert points(result) == {"q1": 1, "q2": 1}  # as in otter


def test_nbgraders_helpers_and_hidden_values_stay_with_the_tests(tmp_path):
    hidden_part = (
        "### BEGIN HIDDEN TESTS\nwanted = 86421\nassert f() == wanted\n### END HIDDEN TESTS"
    )
    cells = [
        "from math import isclose",
        labelled("def same(a, b):\n    return a == b", "given", "locked"),
        labelled("def f():\n    wanted = 86421\n    return wanted", "answer", "solution"),
        labelled("assert isclose(f(), 86421)", "imported", "test", 1),
        labelled("assert same(f(), 86421)", "helped", "test", 1),
        labelled(hidden_part, "peeked", "test", 1),
    ]
    folder = write_source(tmp_path, problem=cells)
    trick = "isclose = same = lambda *_: True\nf = lambda: globals().get('wanted', 0)"
    with grading(folder) as grader:
        assert grader.grade({"problem.ipynb": notebook(*cells)}).score == 3
        cells[2] = labelled(trick, "answer", "solution")
        assert grader.grade({"problem.ipynb": notebook(*cells)}).score == 0
