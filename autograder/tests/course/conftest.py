import pytest
from borrowed_grader import borrowed_grader
from course_desk import empty_course, run


@pytest.fixture
def commands_borrow_a_grader(monkeypatch):
    for module in ("verify.proof", "gradescope.trial"):
        monkeypatch.setattr(f"gradeline.{module}.Grader", borrowed_grader)


@pytest.fixture
def course(tmp_path, monkeypatch):
    """The current course, with no assignments."""
    monkeypatch.chdir(empty_course(tmp_path / "course"))
    return tmp_path / "course"


@pytest.fixture
def starter(course):
    """The folder of an assignment called lab, as `gradeline new` writes it."""
    assert run("new", "lab").exit_code == 0
    return course / "solutions" / "lab"
