import ast
import io
import json
import zipfile

import nbformat
import pytest
from click.testing import CliRunner

from gradeline.cli import main
from gradeline.core.archive import gather, list_path
from gradeline.core.errors import UserError
from gradeline.core.wording import NOT_STARTED, exercise_text
from gradeline.course.assignment import load_assignment
from gradeline.handout.build import build_handout


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def run(*arguments):
    return CliRunner().invoke(main, ["handout", *map(str, arguments)])


def test_a_second_build_has_the_same_bytes(first_assignment, built_handout):
    first = contents(built_handout)
    del first["_checks/manifest.json"]
    assert build_handout(first_assignment) == first


def test_nothing_private_is_handed_out(first_assignment, built_handout):
    files = contents(built_handout)
    with zipfile.ZipFile(io.BytesIO(files.pop("linear_regression_colab.zip"))) as archive:
        assert all(archive.read(name) == files[name] for name in archive.namelist())
    with zipfile.ZipFile(io.BytesIO(files.pop("_checks/engine.zip"))) as archive:
        files |= {name: archive.read(name) for name in archive.namelist()}
    assert not [n for n in files if any(w in n for w in ("sandbox", "course", "key.py", ".pyc"))]
    everything = b"\n".join(files.values()).decode()
    source = first_assignment.folder
    solution = (source / "solution.py").read_text(encoding="utf-8")
    answers = set(solution.split("\n")) - set(first_assignment.spec.template.split("\n"))
    assert len(answers) > 15
    assert [line for line in answers if len(line) > 20 and line.strip() in everything] == []
    public = (source / "test_public.py").read_text() + (source / "suite_helpers.py").read_text()
    for name in ("test_hidden.py", "mistakes.py", "variants.py"):
        for node in ast.parse((source / name).read_bytes()).body:
            if isinstance(node, ast.FunctionDef) and node.decorator_list:
                definition = f"def {node.name}({ast.unparse(node.args)})"
                assert definition in public or definition not in everything


def test_the_seed_and_a_value_stay_private(small_source):
    without_seed = build_handout(load_assignment(small_source))
    (small_source.parents[1] / "course.toml").write_text('seed = "only staff know"')
    assert build_handout(load_assignment(small_source)) == without_seed
    assert [name for name, content in without_seed.items() if b"8675" in content] == []


def test_data_comes_with_its_credit_and_licence(built_handout):
    readme = (built_handout / "data/README.md").read_text(encoding="utf-8")
    assert "De Cock" in readme
    assert "modeldata is MIT" in readme
    assert "MIT License" in (built_handout / "data/NOTICES.txt").read_text(encoding="utf-8")


def test_libraries_are_required(small_source):
    files = build_handout(load_assignment(small_source))
    assert b"\ntomli>=2\n" in files["requirements.txt"]


def test_the_notebook_is_valid_and_checks_each_exercise(first_assignment, built_handout):
    notebook = nbformat.read(built_handout / "linear_regression.ipynb", nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    sources = [cell.source for cell in notebook.cells]
    for exercise in first_assignment.spec.exercises:
        above = sources[sources.index(f'grader.check("{exercise.id}")') - 1]
        assert "# TODO" in above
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


def test_edits_are_overwritten_only_by_force(small_source, tmp_path):
    out = tmp_path / "out"
    assert run(small_source, "--out", out).exit_code == 0
    (out / "small.py").write_text("my work")
    (out / "notes.txt").write_text("my notes")
    edit(small_source / "assignment.toml", "Small", "Smaller")
    before = contents(out)
    refused = run(small_source, "--out", out)
    assert refused.exit_code == 1
    assert "would overwrite: small.py." in refused.output
    assert contents(out) == before
    assert run(small_source, "--out", out, "--force").exit_code == 0
    assert "TODO" in (out / "small.py").read_text()
    assert (out / "notes.txt").read_text() == "my notes"


def test_a_file_from_elsewhere_counts_as_an_edit(small_source, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert run(small_source, "--out", tmp_path).exit_code == 1
    assert (tmp_path / "README.md").read_text() == "mine"


def test_a_course_is_checked_for_drift_and_rebuilt(small_source, monkeypatch):
    monkeypatch.chdir(small_source.parents[1])
    out = small_source.parents[1] / "assignments/small"
    assert "missing" in run("--check").output
    assert run().exit_code == run("--check").exit_code == 0
    for name in ("assignment.toml", "solution.py", "test_public.py"):
        edit(small_source / name, "Tally", "Counter")
    assert run("--check").exit_code == 1
    assert run().exit_code == run("--check").exit_code == 0
    assert not (out / "tests/Tally.py").exists()
    edit(small_source / "solution.py", "2 * x", "2.001 * x")
    assert "_checks/recording.json" in run("--check").output


def test_drift_ignores_the_last_digits(small_source, tmp_path):
    assert run(small_source, "--out", tmp_path / "out").exit_code == 0
    edit(small_source / "solution.py", "2 * x", "2.000000001 * x")
    assert run(small_source, "--out", tmp_path / "out", "--check").exit_code == 0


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
