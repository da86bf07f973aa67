import pytest
from borrowed_grader import borrowed_grader
from crop_answers import CROPS
from handing_in import FROZEN

from gradeline.course.assignment import load_assignment
from gradeline.pool.grader import Grader
from gradeline.protocol.jobs import GradeJob


@pytest.fixture(scope="session")
def frozen():
    return load_assignment(FROZEN)


@pytest.fixture(scope="session")
def grade(frozen):
    with Grader(frozen, jobs=1) as grader:
        yield lambda files, **options: grader.run(GradeJob(files, **options))


@pytest.fixture(scope="session")
def crops():
    return load_assignment(CROPS)


@pytest.fixture(scope="session")
def grade_crops(crops):
    with borrowed_grader(crops) as grader:
        yield grader.grade
