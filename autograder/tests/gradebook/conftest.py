from contextlib import nullcontext

import pytest
from gradebook_desk import Desk, write_course

from gradeline.course.assignment import load_assignment
from gradeline.pool import grader as pool


@pytest.fixture(scope="session")
def warm_grader(tmp_path_factory):
    assignment = load_assignment(write_course(tmp_path_factory.mktemp("course")))
    with pool.Grader(assignment, jobs=2) as grader:
        yield grader


class SharedGrader(nullcontext):
    """The real grader, started once for all tests. Counts what it is given."""

    def __init__(self, grader):
        super().__init__(self)
        self.grader, self.jobs, self.graded = grader, grader.jobs, 0

    def grade(self, files):
        self.graded += 1
        return self.grader.grade(files)


@pytest.fixture
def grader(warm_grader, monkeypatch):
    shared = SharedGrader(warm_grader)
    monkeypatch.setattr(pool, "Grader", lambda *_, **__: shared)
    return shared


@pytest.fixture
def desk(tmp_path, grader):
    return Desk(tmp_path)
