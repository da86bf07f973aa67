from dataclasses import replace

import pytest

from gradeline.core.spec import Limits
from gradeline.pool.grader import Grader


@pytest.fixture(scope="session")
def grade(first_assignment):
    """With a short time limit, since many of these submissions never end."""
    spec = replace(first_assignment.spec, limits=Limits(seconds=1))
    with Grader(replace(first_assignment, spec=spec), jobs=1) as grader:
        yield grader.grade
