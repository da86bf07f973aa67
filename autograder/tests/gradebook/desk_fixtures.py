"""Fixtures for the tests of the gradebook and of the marking page."""

from contextlib import nullcontext
from typing import ClassVar

import pytest
from borrowed_grader import Borrower, borrowed_grader
from browsers import chromium
from gradebook_desk import Desk, write_course

from gradeline.core.engine_version import engine_version
from gradeline.course.assignment import load_assignment
from gradeline.pool import grader as pool
from gradeline.pool.grader import Grader

ENGINE_VERSION = engine_version()  # it reads every module, so not once for each command


@pytest.fixture(scope="session")
def warm_grader(tmp_path_factory):
    assignment = load_assignment(write_course(tmp_path_factory.mktemp("course")))
    with Borrower(assignment, jobs=2) as grader:
        yield grader


class SharedGrader(nullcontext):
    """The real grader, started once for all tests. Counts what it is given.

    It grades the same files only once, which is most of these tests' time.
    """

    results: ClassVar = {}

    def __init__(self, grader):
        super().__init__(self)
        self.grader, self.jobs, self.graded = grader, grader.jobs, 0

    def grade(self, files):
        self.graded += 1
        key = tuple(sorted(files.items()))
        if key not in self.results:
            self.results[key] = self.grader.grade(files)
        return self.results[key]


@pytest.fixture
def grader(warm_grader, monkeypatch):
    shared = SharedGrader(warm_grader)
    monkeypatch.setattr(pool, "Grader", lambda *_, **__: shared)
    monkeypatch.setattr("gradeline.gradebook.ledger.run.engine_version", lambda: ENGINE_VERSION)
    return shared


@pytest.fixture
def own_grader(grader, monkeypatch):
    """For a test that changes the exercises or their tests, which the shared grader would miss."""

    def start(assignment, **options):
        is_plain = not (assignment.supplied or assignment.spec.modules)
        return (borrowed_grader if is_plain else Grader)(assignment, **options)

    monkeypatch.setattr(pool, "Grader", start)


@pytest.fixture
def desk(tmp_path, grader):
    return Desk(tmp_path)


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started
