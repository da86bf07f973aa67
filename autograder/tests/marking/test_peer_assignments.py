"""Marking otter's and nbgrader's assignments: thirds of points, scaled totals, no template."""

import re
from contextlib import nullcontext

import pytest
from gradebook_desk import Desk
from markers import open_room
from peer_files import (
    OPENING,
    cell,
    check,
    doctests,
    grading,
    hidden,
    labelled,
    notebook,
    write_source,
    write_zip,
)
from test_identical_work import listed

from gradeline.pool import grader as pool

PROMPT = "Why is that so? Answer in two or three sentences, and refer to the figure that you drew."
MANUAL = f'[[manual]]\nid = "why"\npoints = {2 / 3}\nprompt = "why is"'
TESTS = {
    "q1": doctests("q1", ">>> x is not None\nTrue", hidden(">>> x\n3"), hidden(">>> x\n3")),
    "q2": doctests("q2", ">>> x\n3", points=2 / 3),
    "q3": doctests("q3", ">>> x\n3", points=2 / 3),
}
PASTED = "![image.png](attachment:image.png)"


def work(x, why="_Type your answer here, replacing this text._", picture=None, kind="png"):
    answer = cell(why, "markdown")
    if picture:
        answer["attachments"] = {"image.png": {f"image/{kind}": picture}}
    question = cell(f"<!-- BEGIN QUESTION -->\n\n{PROMPT}", "markdown")
    end = cell("<!-- END QUESTION -->", "markdown")
    return notebook(OPENING, f"x = {x}", *map(check, TESTS), question, answer, end)


class Running(nullcontext):
    """A grader that is neither started nor stopped by the command."""

    def __init__(self, grader):
        super().__init__(self)
        self.grade, self.jobs = grader.grade, grader.jobs


@pytest.fixture
def otter(tmp_path, monkeypatch):
    """Grades a class by otter's zip."""
    desk = Desk(tmp_path)
    (tmp_path / "autograder.gradeline.toml").write_text(MANUAL)

    def grade(files, **config):
        desk.assignment = write_zip(tmp_path / "autograder.zip", TESTS, config)
        desk.hand_in(files)
        with monkeypatch.context() as patch, grading(desk.assignment) as warm:
            patch.setattr(pool, "Grader", lambda *_, **__: Running(warm))
            desk.grade()
        return desk

    return grade


def words(page):
    return " ".join(re.sub("<[^>]*>", "", page).split())


def test_thirds_of_points_are_the_same_in_the_page_the_files_and_the_export(otter):
    desk = otter({f"s{n}.ipynb": work(x, f"Reason {n}.") for n, x in enumerate([3, 3, 3, 1])})
    with open_room(desk) as room:
        ab = room("AB").open("s0")
        ab.add("0.66667", "Right.")
        ab.add("-0.1", "Untidy.")
        ab.give(1)
        assert ab.open("s1").give(points="0.66667")["isSaved"]
        ab.open("s3").give(1, 2)
        ab.open("s3", "q1").add("-0.1", "Untidy.")
        ab.give(1)
        assert ab.text("grade").endswith("graded0.8 / 3.00001")
    desk.command("apply")
    desk.mark("s2", points="0.67")
    assert "s0" not in desk.command("apply")
    assert [total for _, total in desk.totals.values()] == [*["3.00001"] * 3, "0.8"]
    assert "0.8 of 3.00001 points" in words(desk.feedback("s3"))
    gradebook = "Student,ID,SIS Login ID,HW (1)\nPoints Possible,,,3.00\na,1,s0,\nb,2,s3,\n"
    desk.export(gradebook, "HW")
    assert desk.upload.decode().endswith("s0,3\nb,2,s3,0.8\n")


@pytest.mark.parametrize(
    ("config", "told", "low"),
    [
        ({"points_possible": 70}, "0.33333 of 2.33334, scaled to 10 of 70.", True),
        ({"points_possible": 0.35, "score_threshold": 0.1}, "10% or more earns all 0.35", False),
    ],
)
def test_a_scaled_total_is_explained(otter, config, told, low):
    desk = otter({"s1.ipynb": work(1, "Since.")}, **config)
    assert told in words(desk.feedback("s1"))
    assert ("Under a quarter" in (desk.out / "report.html").read_text()) == low
    with open_room(desk) as room:
        assert "Tests, scaled" in room("AB").open("s1").text("grade")


@pytest.mark.parametrize("kind", ["png", "jpeg"])
def test_answers_that_differ_in_their_picture_are_not_identical(otter, kind):
    first, second = "iVBORw0KGgoAAAAA", "iVBORw0KGgoAAAAB"
    pictures = enumerate([first, first, second])
    desk = otter({f"s{n}.ipynb": work(3, PASTED, picture, kind) for n, picture in pictures})
    with open_room(desk) as room:
        ab = room("AB").open("s0")
        assert "Also mark 1 identical answer" in ab.text("reach")
        ab.give(points="0.5")
    otter({"s0.ipynb": work(3, PASTED, second, kind)})
    assert desk.totals["s0"][0] == "pending"


def test_work_that_staff_must_look_for_is_not_identical(tmp_path):
    task = labelled("Draw it.", "task", "task", 2, "markdown")
    why = labelled("Since.", "why", "manual", 2, "markdown")
    source = write_source(tmp_path, hw=[task, why])
    with grading(source) as grader:
        results = [grader.grade({"hw.ipynb": notebook(f"x = {x}", task)}) for x in (1, 1, 2)]
    for position in (0, 1):
        first, same, other = (result.exercises[position].answer for result in results)
        assert first == same != other


def test_untouched_notebooks_and_unanswered_questions_are_not_listed(otter):
    untouched, copied = work(...), work(3, "Since.")
    files = [untouched, untouched, work("1 + 2"), work("2 + 1"), copied, copied]
    desk = otter({f"s{n}.ipynb": content for n, content in enumerate(files)})
    assert listed(desk) == [("file", "s4", "s5")]
