import pytest
from tiny_course import write_course

from gradeline.course.assignment import load_assignment


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """With a data file, which the workers need too."""
    folder = write_course(tmp_path_factory.mktemp("course"), 'data = ["rents.csv"]')
    return load_assignment(folder)
