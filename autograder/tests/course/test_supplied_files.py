"""Supplied files are the same in the handout, in its checks and in grading."""

import io
import json
import subprocess
import sys
import zipfile

import pytest
from course_desk import contents, edit, run
from notebooks import code
from rain_course import FILES, SCALE, write_source

from gradeline.core.handout_prose import ANSWER_PROMPT
from gradeline.course.assignment import load_assignment
from gradeline.gradebook.intake.untouched import attempted
from gradeline.gradescope.bundle import make_bundle
from gradeline.pool.grader import Grader
from gradeline.protocol.jobs import GradeJob
from gradeline.verify.examples import Examples


@pytest.fixture(scope="module")
def assignment(tmp_path_factory):
    return load_assignment(write_source(tmp_path_factory.mktemp("course")))


@pytest.fixture(scope="module")
def handout(assignment):
    result = run("handout", assignment.folder, "--out", assignment.course / "handout")
    assert result.exit_code == 0, result.output
    return contents(assignment.course / "handout")


@pytest.fixture(scope="module")
def work(handout):
    """The two files that a student edits."""
    filled = handout["rain.ipynb"].replace(b"rainfall = ...", b"rainfall = sum(rain())")
    filled = filled.replace(ANSWER_PROMPT.encode(), rb"As $\\beta > 0$.")
    return {"rain.ipynb": filled, "kit/maths.py": SCALE.encode()}


@pytest.fixture(scope="module")
def grader(assignment, tmp_path_factory):
    """Of the copy in the Gradescope zip. A cluster gets the same files."""
    root = tmp_path_factory.mktemp("unzipped")
    zipfile.ZipFile(io.BytesIO(make_bundle(assignment))).extractall(root)
    assert "\nnbformat==" in (root / "requirements.txt").read_text()
    with Grader(load_assignment(root / "solutions" / "rain"), jobs=1) as started:
        yield started


def test_the_handout_has_the_files_without_their_answers(handout):
    colab = zipfile.ZipFile(io.BytesIO(handout["rain_colab.zip"]))
    for name in ("utils.py", "tables/rain.txt", "kit/units.py"):
        assert handout[name] == colab.read(name) == FILES[name].encode()
    assert b"NotImplementedError" in handout["kit/maths.py"]
    assert [name for name, content in handout.items() if b"SECRET" in content] == []


@pytest.mark.parametrize(
    "paths",
    [
        ("rain.ipynb", "kit/maths.py"),
        ("work/Copy of rain.ipynb", "work/kit/maths.py"),
        ("rain.ipynb", "maths.py"),
        ("rain-1.ipynb", "maths (2).py"),
    ],
)
def test_the_work_is_graded_under_any_name(grader, work, paths):
    result = grader.grade(dict(zip(paths, work.values(), strict=True)))
    assert (result.score, result.notes) == (3, ())
    assert result.exercises[2].answer == r"As $\beta > 0$."


def test_the_whole_folder_may_be_handed_in(grader, handout, work):
    folder = {name: data for name, data in handout.items() if not name.startswith("_checks")}
    assert not attempted(folder, grader.assignment.spec)
    untouched = grader.grade(folder)
    assert (untouched.score, untouched.exercises[2].answer) == (0, "")
    assert "ot started" in untouched.exercises[0].cases[0].feedback
    for name, content in work.items():
        assert attempted(folder | {name: content}, grader.assignment.spec)
    assert grader.grade(folder | work).score == 3


def test_a_file_that_is_left_out_costs_its_own_exercises(grader, work):
    result = grader.grade({"rain.ipynb": work["rain.ipynb"]})
    assert result.score == 1
    assert "kit/maths.py is missing. Hand it in too." in result.notes
    assert grader.grade({"s001.py": SCALE.encode()}).score == 2


def test_our_helpers_count_and_what_a_student_added_to_them_is_kept(grader, work):
    own = b"def rain():\n    return [0]\n\ndef add(numbers):\n    return sum(numbers)\n"
    lesson = work["rain.ipynb"].replace(b"sum(", b"add(").replace(b"import rain", b"import *")
    changed = {"rain.ipynb": lesson, "utils.py": own, "tables/rain.txt": b"0"}
    assert grader.grade(work | changed).score == 3


def test_a_string_in_the_notebook_still_counts(grader, work):
    lesson = json.loads(work["rain.ipynb"])
    lesson["cells"].append(code('why = "And so on."'))
    result = grader.grade(work | {"rain.ipynb": json.dumps(lesson).encode()})
    assert result.exercises[2].answer == "As $\\beta > 0$.\n\nAnd so on."


def test_the_local_checks_agree(handout, work, tmp_path):
    for name, content in (handout | work).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    checked = subprocess.run([sys.executable, "-m", "pytest"], cwd=tmp_path, capture_output=True)
    assert checked.returncode == 0, checked.stdout.decode()


def test_it_verifies(assignment):
    result = run("verify", assignment.folder, "--seeds", "1", "--jobs", "2")
    assert result.exit_code == 0, result.output


def test_verify_puts_a_mistake_in_the_module_where_other_code_calls_it(assignment, grader):
    files = Examples(assignment, "mistakes").files("scale", "plus_one")
    files["kit/maths.py"] += b"def total():\n    return 6 if scale(1) == 11 else 0\n"
    files["rain.ipynb"] = files["rain.ipynb"].replace(b"sum(rain())", b"kit.maths.total()")
    result = grader.run(GradeJob(files, main="rain.ipynb"))
    assert [mistake.id for mistake in result.exercises[0].mistakes] == ["off"]
    assert result.exercises[1].points == 1


@pytest.mark.quick
@pytest.mark.parametrize(
    ("file", "old", "new", "fix"),
    [
        ("assignment.toml", '"utils.py", ', "", 'Add "utils.py" to files'),
        ("assignment.toml", '"kit/"', '"kit/maths.py"', 'Add "kit/units.py" to files'),
        ("utils.py", "from pathlib", "import private\nfrom pathlib", 'Add "private.py" to files'),
        ("utils.py", "from pathlib", "import flask\nfrom pathlib", "Add its library to libraries"),
        ("utils.py", "from pathlib", "import gradeline\nfrom pathlib", "cannot import gradeline"),
        ("assignment.toml", '"tables"', '"tabels"', "no such file"),
        ("assignment.toml", '"tables"', '"../rain/private.py"', "no such file"),
        ("assignment.toml", '"tables"', '"."', "cannot be a supplied file"),
        ("assignment.toml", '"tables"', '"mistakes.py"', "cannot be a supplied file"),
        ("tables/rain.txt", "1 2 3", "### BEGIN SOLUTION", "Students get this whole file"),
        ("test_public.py", "import utils", "import utils, kit.maths", "do not get kit.maths"),
    ],
)
def test_what_stops_the_build(course, file, old, new, fix):
    edit(write_source(course) / file, old, new)
    result = run("handout", "rain")
    assert result.exit_code == 1
    assert fix in result.output


@pytest.mark.quick
def test_libraries_that_the_handout_installs_may_be_imported(course):
    folder = write_source(course)
    imports = "import scipy.stats, yaml\ntry:\n    import absent\nexcept ImportError:\n    pass\n"
    edit(folder / "utils.py", "from pathlib", f"{imports}from pathlib")
    edit(folder / "assignment.toml", "files =", 'libraries = ["PyYAML>=6"]\nfiles =')
    assert run("handout", "rain").exit_code == 0
