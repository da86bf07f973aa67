"""What the command accepts from a container, and which libraries it puts in one."""

import json

import pytest
from packaging import markers
from peer_files import doctests, notebook, write_zip

from gradeline.containers.image import recipe_for
from gradeline.containers.messages import Graded, as_line, from_line
from gradeline.containers.network import without_tokens
from gradeline.core.errors import UserError
from gradeline.core.results import CaseResult, Diagnosis, ExerciseResult, Result
from gradeline.course.assignment import find_assignment
from gradeline.course.libraries import library_name
from gradeline.gradescope.bundle import requirements
from gradeline.peers.finding import find_any_assignment
from gradeline.peers.libraries import library_for

pytestmark = pytest.mark.quick

CASE = CaseResult("A test", False, 1.5, False, "é\n\udc80", Diagnosis("id", "hint"), ("other",))
GRADED = Graded(3, Result((ExerciseResult("one", "One", 2, (CASE,), answer=""),), notes=("a",)))


def test_a_result_arrives_unchanged():
    assert from_line(Graded, as_line(GRADED)) == GRADED


def damaged(value):
    """Each way to give one part of it a wrong type, or a field too few or too many."""
    yield from ({"odd": 1}, float("nan"), [[]], *([7] if isinstance(value, str | bool) else ()))
    if isinstance(value, dict):
        yield value | {"more": 1}
        for name, part in value.items():
            yield {key: kept for key, kept in value.items() if key != name}
            yield from (value | {name: wrong} for wrong in damaged(part))
    elif isinstance(value, list) and value:
        yield from ([wrong] for wrong in damaged(value[0]))


def test_every_field_is_checked():
    lines = [json.dumps(one).encode() for one in damaged(json.loads(as_line(GRADED)))]
    assert len(lines) > 100
    for line in [*lines, b"[" * 100_000, b"\xff", as_line(GRADED).replace(b"1.5", b"9" * 400)]:
        with pytest.raises(ValueError):  # noqa: PT011
            from_line(Graded, line)


def otter(tmp_path, *conda, pip=()):
    files = {"environment.yml": json.dumps({"dependencies": [*conda, {"pip": pip}]})}
    path = write_zip(tmp_path / "hw.zip", {"q1": doctests("q1", ">>> 1\n1")}, files=files)
    return find_any_assignment(str(path))


@pytest.mark.parametrize(
    ("asked", "given"), [("3.9", "3.10"), ("3.11.4", "3.11"), ("3.20", "3.13")]
)
def test_an_otter_zip_gets_the_nearest_python(tmp_path, asked, given):
    assert recipe_for(otter(tmp_path, f"python={asked}"), None).base.startswith(f"python:{given}-")


def test_libraries_need_not_be_installed_here(tmp_path):
    assignment = otter(tmp_path, "statsmodels=0.14", pip=["absent==1.2"])
    lines = recipe_for(assignment, None).files["requirements.txt"].decode().split()
    assert {"absent==1.2", "statsmodels==0.14.*"} <= set(lines)
    work = [{"hw.ipynb": notebook("import absent\nimport statsmodels")}]
    assert assignment.for_class(work, in_image=True).preload == ("statsmodels",)


def test_the_image_gets_the_libraries_for_linux_on_any_machine(tmp_path, monkeypatch):
    windows = markers.default_environment() | {"sys_platform": "win32"}
    monkeypatch.setattr(markers, "default_environment", windows.copy)
    pip = ['pywin32; sys_platform == "win32"', 'absent; sys_platform == "linux"']
    assert otter(tmp_path, pip=pip).libraries == ("absent",)


def test_a_module_of_one_of_our_libraries_is_not_sought_under_its_own_name():
    names = [library_for(module).line for module in ("mpl_toolkits", "pylab", "dateutil")]
    assert names == ["matplotlib", "matplotlib", "python-dateutil"]


def test_a_conda_name_is_not_guessed_and_costs_nobody(tmp_path):
    work = [{"hw.ipynb": notebook("import absent")}]
    with pytest.raises(UserError, match=r'libraries = \["absent"\]'):
        otter(tmp_path, "absent").for_class(work, in_image=True)
    (tmp_path / "hw.gradeline.toml").write_text('libraries = ["absent"]')
    assert "absent" in otter(tmp_path, "absent").for_class(work, in_image=True).libraries


def test_what_is_installed_here_does_not_change_the_image(tmp_path):
    assignment = otter(tmp_path, "xgboost=2.0", "waitress", "gcc")  # we have only waitress
    assert assignment.libraries == ("xgboost==2.0.*",)
    assert "waitress" in assignment.for_class(()).libraries  # for Gradescope


@pytest.mark.parametrize(
    "line",
    [
        "Looking in indexes: https://index.invalid/s3cret+1/simple, http://other.invalid/?k=s3cret",
        "Retrying after connection broken by 'NewConnectionError()': /s3cret+1/simple/numpy/",
        "Max retries exceeded with url: /s3cret%2B1/simple/numpy/?k=s3cret (Caused by None)",
        "HTTP error 403 while getting https://files.invalid/numpy.whl?signature=s3cret",
    ],
)
def test_no_token_in_an_address_is_shown(line):
    settings = "A='https://index.invalid/s3cret+1/simple http://other.invalid/?k=s3cret'"
    shown = without_tokens(line, settings)
    assert "s3cret" not in shown
    assert shown.split()[:3] == line.split()[:3]


def test_assignments_without_libraries_of_their_own_share_an_image():
    first, second = map(find_assignment, ("linear-regression", "exploring-data"))
    assert recipe_for(first, None).tag == recipe_for(second, None).tag


def libraries_of(assignment):
    return recipe_for(assignment, None).files["requirements.txt"].decode().splitlines()


def test_every_image_can_style_a_table_and_draw_with_seaborn(tmp_path):
    for assignment in (find_assignment("linear-regression"), otter(tmp_path, "numpy=1.26")):
        assert {"jinja2", "seaborn"} <= set(map(library_name, libraries_of(assignment)))
        assert "jinja2" in map(library_name, requirements(assignment))  # on Gradescope


def test_an_otter_zip_keeps_its_version_of_what_grading_does_not_need(tmp_path):
    lines = libraries_of(otter(tmp_path, pip=["seaborn==0.11.2", "jinja2==2.11.3"]))
    ours = [line for line in lines if library_name(line) in ("jinja2", "seaborn")]
    assert ours == ["jinja2==2.11.3", "seaborn==0.11.2"]
