"""A week with otter's zip, through the commands."""

import csv
import io
import json
import zipfile

import pytest
from click.testing import CliRunner
from peer_files import OPENING, cell, check, doctests, hidden, notebook, write_zip

from gradeline.cli import main
from gradeline.gradescope.container import Container
from gradeline.protocol.guards import NO_GUARDS

TESTS = {"q1.1": doctests("q1.1", ">>> x > 0\nTrue", hidden(">>> x\n3"), hidden(">>> x\n3"))}
SETTINGS = '[[manual]]\nid = "why"\npoints = 2\nprompt = "why is"'


def work(x, why):
    return notebook(
        OPENING,
        f"x = {x}",
        check("q1.1"),
        cell("<!-- BEGIN QUESTION -->\n\n**Why is** that so?", "markdown"),
        cell(why, "markdown"),
        cell("<!-- END QUESTION -->\n\nThat is all.", "markdown"),
    )


def run(*arguments):
    done = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    return done.exit_code, done.output


def rows(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


@pytest.fixture
def otter_zip(tmp_path):
    (tmp_path / "autograder.gradeline.toml").write_text(SETTINGS)
    return write_zip(tmp_path / "autograder.zip", TESTS, {"points_possible": 6})


def test_from_a_download_to_the_gradebook(tmp_path, otter_zip):
    with zipfile.ZipFile(tmp_path / "download.zip", "w") as download:
        download.writestr("s001_101_9001_hw.ipynb", work(3, "Since $3 > 0$."))
        download.writestr("s002_102_9002_hw-1.ipynb", work(1, "No idea."))
    out = tmp_path / "grades"
    assert run("grade", otter_zip, tmp_path / "download.zip", "--out", out)[0] == 0
    assert [(r["status"], r["q1.1"], r["total"]) for r in rows(out / "grades.csv")] == [
        ("pending", "1", "6"),
        ("pending", "0.33333", "2"),
    ]
    marks = rows(out / "marks.csv")
    assert [row["answer"] for row in marks] == ["Since $3 > 0$.", "No idea."]
    with (out / "marks.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(marks[0]))
        writer.writeheader()
        writer.writerows(row | {"points": "2"} for row in marks)
    (tmp_path / "book.csv").write_text(
        "Student,ID,SIS Login ID,HW (1)\nPoints Possible,,,8\ns001,101,a,\ns002,102,b,\n"
    )
    export = ("export", out, tmp_path / "book.csv", "--column", "HW", "--out", tmp_path / "up.csv")
    assert run(*export)[0] == 0
    assert [row["HW (1)"] for row in rows(tmp_path / "up.csv")][1:] == ["8", "4"]

    write_zip(otter_zip, TESTS, {"points_possible": 6, "score_threshold": 0.3})
    assert "has changed since it was graded" in run(*export)[1]
    assert run("grade", otter_zip, "--out", out)[0] == 0
    assert [row["total"] for row in rows(out / "grades.csv")] == ["8", "8"]


def test_the_gradescope_zip_grades_by_itself(tmp_path, otter_zip):
    code, output = run("gradescope", otter_zip, "--out", tmp_path / "confined.zip")
    assert (code, "Autograder points: 6" in output) == (0, True)
    root = tmp_path / "autograder"
    zipfile.ZipFile(tmp_path / "confined.zip").extractall(root / "source")
    (root / "submission").mkdir()
    (root / "submission/hw.ipynb").write_bytes(work(3, "Since."))
    Container(root, NO_GUARDS).run()
    results = json.loads((root / "results/results.json").read_text())
    assert results["score"] == 6
    assert [test["visibility"] for test in results["tests"][:3]] == ["visible", "hidden", "hidden"]


@pytest.mark.parametrize(
    ("entry", "shown"),
    [
        ("absent=1.2=py38_0", '"absent==1.2.*"'),
        ("conda-forge/linux-64::absent 1.2", '"absent==1.2.*"'),
        ("absent[version='>=1']", '"absent"'),
        ("absent>=1=py_0", '"absent"'),
        ({"pip": ["git+https://me:s3cret@host.invalid/absent.git@v1"]}, '"absent @ git+https://h'),
        ({"pip": ["-e git+https://host.invalid/x#egg=absent"]}, '"absent @ git+https://h'),
        ({"pip": ["./files/absent-1.0-py3-none-any.whl"]}, '"absent @ ./files/'),
        ({"pip": ["git+git@host.invalid:team/absent.git"]}, '"absent @ git+git@'),
        ({"pip": ["-r requirements.txt", "--pre", "# a note", "-r absent.txt"]}, '"absent @ '),
    ],
)
def test_no_library_is_silently_left_out_of_the_gradescope_zip(tmp_path, entry, shown):
    environment = json.dumps({"dependencies": ["python=3.11", "nb_conda_kernels", "scipy", entry]})
    path = write_zip(tmp_path / "hw.zip", TESTS, files={"environment.yml": environment})
    code, output = run("gradescope", path, "--out", tmp_path / "out.zip")
    assert (code, (tmp_path / "out.zip").exists()) == (1, False)
    assert f"libraries = [{shown}" in output
    assert 'skip_libraries = ["absent"]' in output
    assert "hw.gradeline.toml" in output
    assert "s3cret" not in output


def test_the_settings_say_which_of_condas_entries_gradescope_installs(tmp_path):
    environment = "dependencies: [absent, pytorch, gcc]"
    path = write_zip(tmp_path / "hw.zip", TESTS, files={"environment.yml": environment})
    (tmp_path / "hw.gradeline.toml").write_text(
        'libraries = ["absent==1", "torch"]\nskip_libraries = ["PyTorch", "gcc"]'
    )
    assert run("gradescope", path, "--out", tmp_path / "out.zip")[0] == 0
    lines = set(zipfile.ZipFile(tmp_path / "out.zip").read("requirements.txt").decode().split())
    assert lines & {"absent==1", "torch", "pytorch", "gcc"} == {"absent==1", "torch"}
