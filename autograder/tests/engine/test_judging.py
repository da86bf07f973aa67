"""How tests become points, on a small assignment with a class and a plain value."""

import pytest
from borrowed_grader import borrowed_grader
from handing_in import feedback, losses, part

from gradeline.core.results_json import to_results_json
from gradeline.course.assignment import load_assignment

SETTINGS = """
title = "Small"
exercises = [
    {id = "Mean", points = 2, kind = "class"},
    {id = "draw", points = 1, kind = "value"},
    {id = "fragile", points = 1},
]
"""
MEAN = """
class Mean:
    def fit(self, y):
        # BEGIN SOLUTION
        if not len(y):
            raise ValueError("no rows")
        self.mean_ = sum(y) / len(y)
        return self
        # END SOLUTION

    def gap_to(self, other):
        return self.mean_ - other.mean_
"""
DRAW = """
import numpy as np
np.random.seed(3)
np.random.rand(5)
# BEGIN SOLUTION
draw = np.random.rand()
# END SOLUTION
"""
FRAGILE = """
def fragile():
    # BEGIN SOLUTION
    return "fine"
    # END SOLUTION
"""
SUITE = """
import pytest
from gradeline import assert_close, exercise

@pytest.fixture
def fitted(student):
    return student.Mean().fit([1, 2, 6])

@exercise("Mean", points=2)
@pytest.mark.parametrize("other", range(7))
def test_gap(student, fitted, other):
    assert_close(fitted.gap_to(student.Mean().fit([other + 10])), -7 - other)
    assert not hasattr(fitted, "median_")

@exercise("Mean")
def test_refuses_no_rows(student):
    with pytest.raises(ValueError):
        student.Mean().fit([])

@exercise("draw", points=1)
def test_draw(student, reference):
    assert_close(student.draw, reference.draw)

@exercise("fragile", points=1)
def test_fragile(student):
    result = student.fragile()
    if result == "skip":
        pytest.skip()
    assert result.upper() == "FINE"
"""
BROKEN_SUITE = """
import pytest
from gradeline import exercise

@pytest.fixture(scope="module")
def shared():
    raise OSError("SECRET set-up fault")

@exercise("fragile")
def test_needs_shared(student, shared):
    student.fragile()
"""


@pytest.fixture(scope="module")
def grade(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course") / "solutions" / "small"
    folder.mkdir(parents=True)
    files = {
        "assignment.toml": SETTINGS,
        "solution.py": MEAN + DRAW + FRAGILE,
        "test_public.py": SUITE,
        "test_hidden.py": BROKEN_SUITE,
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    with borrowed_grader(load_assignment(folder)) as grader:
        yield lambda text, stages=("public",): grader.grade({"a.py": text.encode()}, stages=stages)


def test_shared_points_add_up_exactly(grade):
    result = grade(MEAN + DRAW + FRAGILE)
    assert [case.points for case in part(result, "Mean").cases] == [0.29] * 4 + [0.28] * 3 + [0]
    assert to_results_json(result)["score"] == result.total == 4


def test_a_test_worth_nothing_shows_its_status(grade):
    mean = part(grade(MEAN.replace("ValueError", "KeyError")), "Mean")
    assert (mean.points, mean.cases[-1].passed) == (2, False)


def test_missing_exercises_do_not_lower_the_maximum(grade):
    result = grade(FRAGILE)
    assert [(e.points, e.max_points) for e in result.exercises] == [(0, 2), (0, 1), (1, 1)]


def test_a_value_is_its_last_assignment_but_never_a_stub(grade):
    assert losses(grade(MEAN + DRAW + FRAGILE + "draw = ...")) == []
    assert losses(grade(MEAN + DRAW + FRAGILE + "draw = 0.5")) == ["draw"]


@pytest.mark.parametrize("returned", ['"skip"', "3"])
def test_a_test_that_does_not_reach_its_end_earns_nothing(grade, returned):
    result = grade(MEAN + DRAW + FRAGILE.replace('"fine"', returned))
    assert losses(result) == ["fragile"]
    assert "does not have the form" in feedback(result, "fragile")


def test_a_broken_suite_is_our_fault_and_no_zero(grade):
    result = grade(MEAN + DRAW + FRAGILE, stages=("public", "hidden"))
    assert (result.status, result.total) == ("grader-error", None)
    assert "test_needs_shared" in result.staff_notes[0]
    assert "SECRET" not in result.reason
