"""Fixtures for all tests. Starting a grader takes seconds, so one serves the whole run."""

import gc
import os
import signal
import sys

import pytest
from borrowed_grader import lesson_grader

from gradeline.core.environment import ONE_THREAD_NO_WINDOW
from gradeline.course.assignment import kit, load_assignment

# A run in the background ignores Ctrl-C, and so would the commands to which tests send one.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Here and in every process that a test starts. On such small data, more threads only spin.
os.environ.update({name: "1" for name in ONE_THREAD_NO_WINDOW if name.endswith("_THREADS")})
# Otherwise each of them would compile Gradeline again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
# As in the command: nbgrader installs it, and jsonschema would take two seconds to import it.
sys.modules.setdefault("rfc3987_syntax", None)


def pytest_collection_finish():
    gc.freeze()  # or each full collection would search all the libraries


@pytest.fixture(scope="session")
def first_assignment():
    return load_assignment(kit() / "solutions" / "linear-regression")


@pytest.fixture(scope="session")
def grader(first_assignment):
    return lesson_grader(first_assignment.spec.name)
