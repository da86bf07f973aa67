from dataclasses import replace

import pytest

from gradeline.core.spec import Limits
from gradeline.pool.grader import Grader
from gradeline.protocol.jobs import GradeJob


@pytest.fixture(scope="session")
def grade(first_assignment):
    """With a short time limit, since many of these submissions never end."""
    spec = replace(first_assignment.spec, limits=Limits(seconds=1))
    with Grader(replace(first_assignment, spec=spec), jobs=1) as grader:
        yield lambda files, **options: grader.run(GradeJob(files, **options))
