"""What is read from otter's zip and nbgrader's folder, and what is refused."""

import io
import zipfile

import pytest
from peer_files import doctests, hidden, labelled, notebook, write_source, write_zip

from gradeline.core.errors import UserError
from gradeline.core.scratch import copy_files
from gradeline.gradebook.grading import find_submissions
from gradeline.gradebook.output.rendering import markdown_html
from gradeline.gradescope.bundle import make_bundle, requirements
from gradeline.peers.finding import find_any_assignment, stored_assignment

pytestmark = pytest.mark.quick

ONE = {"q1": doctests("q1", ">>> x\n1")}


def loaded(tmp_path, tests=ONE, config=None, pip=(), conda=()):
    environment = f"dependencies: {[*conda, {'pip': list(pip)}]}"
    path = tmp_path / "hw-autograder_2027_01_02T10_11_12_131415.zip"
    return find_any_assignment(
        str(write_zip(path, tests, config, {"environment.yml": environment}))
    )


@pytest.mark.parametrize(
    ("total", "own", "shares"),
    [
        (None, [None, None], [0.5, 0.5]),
        (None, [0, None], [0, 1]),
        (None, [2, None], [2, 0]),
        (5, [1, None, None], [1, 2, 2]),
        (5, [1, 1], [1, 1]),
        ([1, 3], [9, None], [1, 3]),
        (0, [None], [0]),
        (3, [], []),
    ],
)
def test_points_are_shared_out(tmp_path, total, own, shares):
    tests = {"q": doctests("q", *(hidden(">>> 1", points=one) for one in own), points=total)}
    assignment = loaded(tmp_path, tests)
    assert [case.points for case in assignment.peer_tests.questions[0].cases] == shares
    assert assignment.spec.points == sum(shares)


@pytest.mark.parametrize(
    ("tests", "config", "message"),
    [
        (ONE, {"plugins": ["x.Y"]}, "plugins"),
        (ONE, {"lang": "r"}, "uses R"),
        (ONE, {"grade_from_log": True}, "grading from a log"),
        (ONE, {"seed": "x"}, "seed in otter_config.json"),
        ({}, {}, "no tests"),
        ({"q": "test = make()"}, {}, "tests/q.py cannot be read: line 1 computes"),
        ({"q": "x = 1"}, {}, "does not define 'test'"),
        ({"q": doctests("q", ">>>1")}, {}, "lacks blank"),
        ({"q": doctests("q", hidden(">>> 1", points=2), points=1)}, {}, "more points"),
        ({"q": doctests("total", ">>> 1")}, {}, "total is taken"),
        ({"q": ONE["q1"], "r": ONE["q1"]}, {}, "q1 is taken"),
        ({"q": "OK_FORMAT = False\nname = 'q'\nt = test_case()(len)"}, {}, "makes cases as it"),
    ],
)
def test_refusals_name_the_cause(tmp_path, tests, config, message):
    with pytest.raises(UserError, match=message):
        loaded(tmp_path, tests, config)


def test_a_zip_has_the_limits_of_any_archive(tmp_path):
    with zipfile.ZipFile(write_zip(tmp_path / "hw.zip", ONE), "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("files/big.csv", bytes(51 * 2**20))
    with pytest.raises(UserError, match=r"big\.csv is larger than the limit"):
        find_any_assignment(str(tmp_path / "hw.zip"))


def test_a_missing_library_stops_the_run_with_its_command(tmp_path):
    assignment = loaded(tmp_path, pip=["otter-grader==5.0.1", "sklearn", "absent-library>=2"])
    with pytest.raises(UserError, match=r'-m pip install "absent-library>=2"$'):
        assignment.for_class([])


def test_a_library_that_nobody_asked_for_is_needed_once_it_is_imported(tmp_path):
    assignment = loaded(tmp_path, conda=["python=3.7", "absent=1.2=py38_0"])
    usual = [{"hw.ipynb": notebook("import numpy as np")}] * 20
    assert assignment.for_class(usual).preload == ("numpy",)
    with pytest.raises(UserError, match=r"absent==1\.2"):
        assignment.for_class([*usual, {"hw.ipynb": notebook("x = 1\nfrom absent import *")}])


def test_another_version_is_reported_and_used_on_gradescope_if_it_can_be(tmp_path):
    assignment = loaded(tmp_path, pip=["numpy==1.26.0", "pandas==1.2.3", "pyyaml"])
    assert "numpy==1.26.0 (" in assignment.version_notes[0]
    assert "pyyaml" not in assignment.version_notes[0]
    lines = requirements(assignment)
    assert {"numpy==1.26.0", "pandas>=2.2"} <= set(lines)
    assert "pandas==1.2.3" not in lines


def test_no_secret_is_passed_on_and_the_rest_is(tmp_path):
    config = {"token": "t0ps3cret", "seed": 7, "score_threshold": 0.5, "show_hidden": True}
    (tmp_path / "hw-autograder.gradeline.toml").write_text('[[manual]]\nid = "why"\npoints = 2')
    pip = ["numpy", "own @ https://me:t0ps3cret@example.org/own.zip?key=t0ps3cret"]
    assignment = loaded(tmp_path, config=config, pip=pip, conda=["scipy>=1", "zlib=1.2"])
    bundle = zipfile.ZipFile(io.BytesIO(make_bundle(assignment)))
    assert not any(b"t0ps3cret" in bundle.read(name) for name in bundle.namelist())
    assert "t0ps3cret" not in assignment.source
    copy_files(assignment.course_files(), tmp_path / "elsewhere")
    again = stored_assignment(tmp_path / "elsewhere")
    for part in ("spec", "peer_tests", "scale", "hidden_tests"):
        assert getattr(again, part) == getattr(assignment, part)
    assert set(again.libraries) == set(assignment.libraries)


def test_all_or_nothing_had_no_effect_before_otter_6(tmp_path):
    tests = {"q": doctests("q", ">>> 1", all_or_nothing=True)}
    for version, has_effect in (("5.5.0", False), ("6.0.0", True)):
        assignment = loaded(tmp_path, tests, pip=[f"otter-grader[grading]=={version}"])
        assert assignment.peer_tests.questions[0].all_or_nothing is has_effect


@pytest.mark.parametrize(
    ("test", "message"),
    [("### AUTOTEST f(1)", "source_with_tests"), ("%%bash\nls -l x", "no cell magic")],
)
def test_nbgrader_refusals_name_the_cause(tmp_path, test, message):
    folder = write_source(tmp_path, problem=[labelled(test, "t", "test", 1)])
    with pytest.raises(UserError, match=message):
        find_any_assignment(str(folder))


def test_a_courses_own_marks_for_hidden_tests_count(tmp_path):
    folder = write_source(tmp_path, problem=[labelled("a\n# SECRET\nb\n# OPEN", "t", "test", 1)])
    (tmp_path / "nbgrader_config.py").write_text(
        "c = get_config()\nc.ClearHiddenTests.begin_test_delimeter = 'SECRET'\n"
        "c.ClearHiddenTests.end_test_delimeter = 'OPEN'\nc.Execute.timeout = 2 * 60\n"
        "c.CourseDirectory.ignore = ['solution*']"
    )
    copy_files({"solution.py": b"", "data.csv": b""}, folder)
    copy_files(find_any_assignment(str(folder)).course_files(), tmp_path / "elsewhere")
    assignment = stored_assignment(tmp_path / "elsewhere")
    (case,) = assignment.peer_tests.notebooks[0].questions[0].cases
    assert case.test.without_hidden().source == "a"
    assert assignment.spec.limits.seconds == 120
    assert list(assignment.supplied) == ["data.csv"]


def test_work_for_the_courses_other_assignments_is_left_alone(tmp_path):
    cells = [labelled("assert x", "copied", "test", 1)]
    folder = write_source(tmp_path, one=cells, two=cells)
    write_source(tmp_path, "ps2", one=cells)
    handed_in = ("s001/ps1/one", "s001/ps1/two", "s001/ps2/one", "s002/ps2/one")
    copy_files({f"submitted/{name}.ipynb": notebook(*cells) for name in handed_in}, tmp_path)
    assignment = find_any_assignment(str(folder))

    def found(path):
        download = find_submissions(assignment, tmp_path / path, tmp_path / "grades", None)
        return {one.source: sorted(one.read()) for one in download.submissions}

    assert found("submitted") == {"s001": ["ps1/one.ipynb", "ps1/two.ipynb"]}
    assert found("submitted/s001/ps1") == {"ps1": ["one.ipynb", "two.ipynb"]}


def test_settings_beside_the_master_notebook_outlast_dist(tmp_path):
    (tmp_path / "dist/autograder").mkdir(parents=True)
    (tmp_path / "hw-autograder.gradeline.toml").write_text("[limits]\nseconds = 99")
    assert loaded(tmp_path / "dist/autograder").spec.limits.seconds == 99
    with pytest.raises(UserError, match="zip in dist/autograder"):
        find_any_assignment(str(tmp_path / "dist"))


def test_a_guide_that_is_code_is_shown_as_code(tmp_path):
    code = labelled("def area(a):\n    return a*a*1", "area", "manual", 2)
    words = labelled("It is *square*.", "why", "manual", 1, "markdown")
    guides = find_any_assignment(str(write_source(tmp_path, hw=[code, words]))).guides
    assert "<code>def area(a):\n    return a*a*1" in markdown_html(guides["area"])
    assert "<em>square</em>" in markdown_html(guides["why"])
