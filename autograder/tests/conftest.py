"""Fixtures for all tests. Starting a grader takes seconds, so one serves the whole run."""

import signal

import pytest

from gradeline.course.assignment import kit, load_assignment
from gradeline.pool.grader import Grader

# A run in the background ignores Ctrl-C, and so would the commands to which tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def first_assignment():
    return load_assignment(kit() / "solutions" / "linear-regression")


@pytest.fixture(scope="session")
def grader(first_assignment):
    with Grader(first_assignment, jobs=1) as started:
        yield started
