"""What `gradeline gradescope` writes and says."""

import zipfile
from dataclasses import replace
from importlib import metadata
from unittest import mock

import pytest
from borrowed_grader import borrowed_grader
from click.testing import CliRunner
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from tiny_course import SEED, write_course

from gradeline.cli import main
from gradeline.course.assignment import load_assignment
from gradeline.course.libraries import library_name
from gradeline.gradescope import trial
from gradeline.gradescope.bundle import (
    GRADING_LIBRARIES,
    IPYTHON_LIBRARIES,
    NOTEBOOK_LIBRARIES,
    make_bundle,
    requirements,
)


def command(folder, out):
    with mock.patch.object(trial, "Grader", borrowed_grader):
        return CliRunner().invoke(main, ["gradescope", str(folder), "--out", str(out)])


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    folder = write_course(course, 'libraries = ["statsmodels"]')
    (course / "solutions/exam").mkdir()
    (course / "solutions/exam/solution.py").write_text("secret")
    (course / "grades.csv").write_text("secret")
    said = command(folder, course / "out/tiny.zip")
    assert said.exit_code == 0, said.output
    return folder, course / "out/tiny.zip", said.output


def test_it_says_what_to_enter(built):
    _, _, said = built
    assert "Autograder points: 7\n" in said
    assert "Manual points: 2 (explanation: 2)" in said
    assert "Leaderboard: enabled" in said
    assert "another version: statsmodels." in said
    assert "seed is public" not in said


def test_the_zip_holds_the_scripts_the_engine_and_this_assignment_alone(built):
    folder, out, _ = built
    with zipfile.ZipFile(out) as archive:
        names = {name for name in archive.namelist() if not name.startswith("engine/")}
        own = {f"solutions/tiny/{path.name}" for path in folder.iterdir()}
        scripts = {"setup.sh", "run_autograder"}
        assert names == own | scripts | {"requirements.txt", "fault.json", "course.toml"}
        assert not any("/kit/" in name for name in archive.namelist())
        assert SEED in archive.read("course.toml").decode()
        for name in scripts:
            assert archive.read(name).startswith(b"#!/usr/bin/env bash\n")
            assert archive.getinfo(name).external_attr >> 16 & 0o777 == 0o755
    assert make_bundle(load_assignment(folder)) == out.read_bytes()


def test_a_solution_that_fails_its_tests_is_not_shipped(tmp_path):
    folder = write_course(tmp_path)
    solution = folder / "solution.py"
    solution.write_text(solution.read_text().replace("3 * x", "3 + x"))
    said = command(folder, tmp_path / "tiny.zip")
    assert said.exit_code == 1
    assert "solution.py cannot be graded" in said.output
    assert "test_triple" in said.output
    assert not (tmp_path / "tiny.zip").exists()


def test_only_a_zip_is_overwritten(tmp_path):
    folder = write_course(tmp_path)
    assert command(folder, folder / "solution.py").exit_code == 1
    assert "BEGIN SOLUTION" in (folder / "solution.py").read_text()


@pytest.mark.parametrize("python", ["3.10.12", "3.11.2", "3.12.3", "3.13.0"])
def test_each_library_has_one_pin_for_each_python(tmp_path, python):
    environment = {"python_full_version": python, "sys_platform": "linux"}
    lines = map(Requirement, requirements(load_assignment(write_course(tmp_path))))
    pins = [pin for pin in lines if not pin.marker or pin.marker.evaluate(environment)]
    assert all(str(pin.specifier).startswith("==") for pin in pins)
    names = [pin.name for pin in pins]
    assert len(names) == len(set(names))
    assert {"numpy", "pandas", "scikit-learn", "pytest", "pyseccomp"} <= set(names)


@pytest.mark.parametrize(
    "pinned",
    [
        GRADING_LIBRARIES,
        GRADING_LIBRARIES + NOTEBOOK_LIBRARIES,
        GRADING_LIBRARIES + IPYTHON_LIBRARIES,
    ],
)
def test_the_pins_cover_all_that_the_libraries_require(pinned):
    installed = (d for d in metadata.distributions() if canonicalize_name(d.name) in pinned)
    needs = [Requirement(line) for library in installed for line in library.requires or []]
    linux = {"extra": "", "sys_platform": "linux"}
    needed = {canonicalize_name(n.name) for n in needs if not n.marker or n.marker.evaluate(linux)}
    assert "scipy" in needed
    assert needed <= set(pinned)


def test_an_assignments_own_version_replaces_ours_and_a_bare_name_is_pinned(tmp_path):
    libraries = ("Scikit_Learn>=1.5,<1.7", "Seaborn")
    lines = requirements(replace(load_assignment(write_course(tmp_path)), libraries=libraries))
    assert [line for line in lines if "scikit" in line.lower()] == [libraries[0]]
    assert any(line.startswith("seaborn==") for line in lines)


def test_every_line_that_pip_takes_is_kept(tmp_path):
    libraries = {
        "git+https://example.org/one.git": None,
        "git+https://example.org/two.git": None,
        "--pre": None,
        "NumPy==1.26.4  # as in the lab": "numpy",
        "My_Tool[all]==1; python_version < '3.11'": "my-tool",
        "my.tool==2; python_version >= '3.11'": "my-tool",
    }
    assert {line: library_name(line) for line in libraries} == libraries
    assignment = replace(load_assignment(write_course(tmp_path)), libraries=tuple(libraries))
    lines = requirements(assignment)
    assert lines[-len(libraries) :] == list(libraries)
    assert not any(line.startswith("numpy") for line in lines)
