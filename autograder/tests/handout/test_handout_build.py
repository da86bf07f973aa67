import json
import os
import subprocess
import sys

import nbformat
import pytest
from handout_desk import contents, edit, texts, unzipped

from gradeline.core.archive import gather, list_path
from gradeline.core.errors import UserError
from gradeline.core.wording import NOT_STARTED, exercise_text
from gradeline.course.assignment import kit, load_assignment
from gradeline.handout.build import build_handout


def test_a_second_build_has_the_same_bytes():
    assignment = load_assignment(kit() / "solutions/least-squares")
    assert build_handout(assignment) == build_handout(assignment)


def test_the_seed_and_a_value_stay_private(small_source):
    without_seed = build_handout(load_assignment(small_source))
    (small_source.parents[1] / "course.toml").write_text('seed = "only staff know"')
    assert build_handout(load_assignment(small_source)) == without_seed
    assert [name for name, text in texts(without_seed) if "8675" in text] == []


def test_data_comes_with_its_credit_and_licence(built_handout):
    readme = (built_handout / "data/README.md").read_text(encoding="utf-8")
    assert "De Cock" in readme
    assert "modeldata is MIT" in readme
    assert "MIT License" in (built_handout / "data/NOTICES.txt").read_text(encoding="utf-8")


def test_the_colab_zip_holds_all_that_the_notebook_needs(built_handout):
    files = contents(built_handout)
    needed = ("_checks/", "data/", "requirements.txt")
    zipped = unzipped(files["linear_regression_colab.zip"])
    assert zipped.pop("tests/") == b""
    assert zipped == {name: files[name] for name in files if name.startswith(needed)}


def test_the_folder_shows_only_what_a_student_uses(built_handout):
    shown = {path.name for path in built_handout.iterdir() if not path.name.startswith(".")}
    lesson = {f"linear_regression{end}" for end in (".ipynb", ".py", "_colab.zip")}
    assert shown == {"README.md", "requirements.txt", "data", "_checks", *lesson}
    cells = nbformat.read(built_handout / "linear_regression.ipynb", 4).cells
    set_up = next(n for n, cell in enumerate(cells) if cell.cell_type == "code")
    assert cells[set_up].source.count("\n") < 10
    assert "Interrupt" in cells[set_up + 1].source


def test_libraries_are_required(small_handout):
    assert "\ntomli>=2\n" in (small_handout / "requirements.txt").read_text()


def test_the_notebook_is_valid_and_checks_each_exercise(first_assignment, built_handout):
    notebook = nbformat.read(built_handout / "linear_regression.ipynb", nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    sources = [cell.source for cell in notebook.cells]
    for exercise in first_assignment.spec.exercises:
        above = sources[sources.index(f'grader.check("{exercise.id}")') - 1]
        assert ("**Your answer**" if exercise.kind == "written" else "# TODO") in above
        assert exercise.id in above


@pytest.mark.parametrize("handed_in", ["linear_regression.ipynb", "", "without checks"])
def test_an_untouched_handout_is_not_started(grader, handout, handed_in):
    if handed_in == "without checks":  # which brings our prose next to the written answer
        handed_in = "linear_regression.ipynb"
        notebook = json.loads((handout / handed_in).read_bytes())
        notebook["cells"] = [c for c in notebook["cells"] if "grader.check" not in c["source"][0]]
        (handout / handed_in).write_text(json.dumps(notebook))
    result = grader.grade(gather(list_path(handout / handed_in)))
    assert (result.status, result.notes) == ("graded", ())
    assert {exercise_text(exercise) for exercise in result.exercises} == {NOT_STARTED}


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("solution.py", "2 * x\n    # END SOLUTION", "2 * x", r"solution.py, line \d+"),
        ("test_public.py", "add(1), 2", "add(1), reference.Tally().add(1)", "gives a Tally"),
        ("test_public.py", "> 0", "== reference.secret", "would put that answer in the handout"),
        ("test_public.py", "from gradeline", "import mistakes\nfrom gradeline", "line 2: students"),
        ("test_public.py", "add(1), 2", "add(1), 3", "solution.py fails"),
        ("test_public.py", "> 0", "and reference.double(1 / 3) == 2 / 3", "with 12 digits"),
    ],
)
def test_a_faulty_source_stops_the_build(small_source, file, old, new, message):
    edit(small_source / file, old, new)
    with pytest.raises(UserError, match=message):
        build_handout(load_assignment(small_source))


def test_a_reference_call_that_follows_the_answer_stops_the_build(small_source):
    edit(
        small_source / "test_public.py",
        "as_number(student.secret)",
        "reference.double(student.secret)",
    )
    (small_source / "variants.py").write_text(
        "from gradeline import variant\n@variant('secret')\ndef other(): return 5.0"
    )
    with pytest.raises(UserError, match="with the variant other"):
        build_handout(load_assignment(small_source))


def test_building_opens_no_plot_window(small_source, tmp_path):
    draws = "import matplotlib.pyplot as plt\nsecret = 86753.09 * plt.figure().number"
    edit(small_source / "solution.py", "secret = 86753.09", draws)
    on_a_desktop = os.environ | {"MPLBACKEND": "module://a_window"}
    command = [
        sys.executable,
        "-m",
        "gradeline",
        "handout",
        small_source,
        "--out",
        tmp_path / "out",
    ]
    subprocess.run(command, env=on_a_desktop, check=True)
