"""The commands that run only the course's own code, on Windows' Python. Needs wine."""

import csv
import re
import sys
import urllib.request
import zipfile

import pytest
from machines import run
from tiny_course import script, write_course
from wine import Wine

from gradeline.course.assignment import assignment_folders, kit

pytestmark = [pytest.mark.container, pytest.mark.wine]

FIRST = "linear-regression"


@pytest.fixture(scope="module")
def wine():
    started = Wine()
    yield started
    started.close()


@pytest.fixture(scope="module")
def course(wine, tmp_path_factory):
    folder = tmp_path_factory.mktemp("windows")
    wine.gradeline("init", "my course é", cwd=folder)
    return folder / "my course é"


def linux(*arguments, cwd):
    return run(sys.executable, "-m", "gradeline", *arguments, cwd=cwd)


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_new_assignment_is_proved(wine, course):
    wine.gradeline("new", "week-2", cwd=course)
    assert "Proved over 3 seeds" in wine.gradeline("verify", "week-2", cwd=course)


@pytest.mark.parametrize("name", [folder.name for folder in assignment_folders(kit())])
def test_the_kit_is_proved(wine, course, name):
    assert "Proved" in wine.gradeline("verify", name, "--seeds", "1", cwd=course)


@pytest.mark.parametrize("name", [FIRST, "exploring-data"])
def test_the_solution_passes_its_handouts_checks_on_linux(wine, course, tmp_path, name):
    wine.gradeline("handout", name, "--out", f"handout-{name}", cwd=course)
    linux("handout", name, "--out", tmp_path, cwd=course)
    there, stem = course / f"handout-{name}", name.replace("-", "_")
    for file in (f"{stem}.py", f"{stem}.ipynb", "README.md"):
        assert (there / file).read_bytes() == (tmp_path / file).read_bytes()
    if name == FIRST:
        (there / f"{stem}.py").write_bytes((course / f"solutions/{name}/solution.py").read_bytes())
        run(sys.executable, "-m", "pytest", cwd=there)


def test_the_gradescope_zip_holds_what_it_does_from_linux(wine, course):
    assert "points: 95" in wine.gradeline("gradescope", FIRST, "--out", "there.zip", cwd=course)
    linux("gradescope", FIRST, "--out", "here.zip", cwd=course)
    there, here = (
        {entry.filename: (entry.CRC, entry.external_attr) for entry in archive.infolist()}
        for archive in (zipfile.ZipFile(course / f"{name}.zip") for name in ("there", "here"))
    )
    assert there == here


@pytest.fixture(scope="module")
def graded(course):
    solution = (course / f"solutions/{FIRST}/solution.py").read_text()
    with zipfile.ZipFile(course / "download.zip", "w") as download:
        download.writestr("s001_101_9001_hw.py", solution)
        download.writestr("s002_102_9002_hw.py", f"{solution}\ndef rmse(a, b):\n    return 0\n")
    linux("grade", FIRST, "download.zip", "--out", "grades", cwd=course)
    return course / "grades"


def test_grade_asks_for_a_container_and_grades_trusted_code_without(wine, tmp_path):
    write_course(tmp_path)
    (tmp_path / "s001.py").write_bytes(script())
    command = ("grade", "tiny", "s001.py", "--out", "grades")
    assert "Install Docker Desktop or Podman" in wine.gradeline(*command, cwd=tmp_path, code=1)
    wine.gradeline(*command, "--trust", cwd=tmp_path)
    assert [row["total"] for row in rows(tmp_path / "grades/grades.csv")] == ["7"]


def test_marks_reach_the_gradebook_and_the_feedback(wine, course, graded):
    marks = rows(graded / "marks.csv")
    with (graded / "marks.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(marks[0]))
        writer.writeheader()
        writer.writerows(row | {"points": "4"} for row in marks)
    (course / "book.csv").write_text(
        "Student,ID,SIS Login ID,HW (1)\nPoints Possible,,,100\ns001,101,a,\ns002,102,b,\n"
    )
    wine.gradeline("export", "grades", "book.csv", "--column", "HW", "--out", "up.csv", cwd=course)
    assert [row["HW (1)"] for row in rows(course / "up.csv")][1:] == ["99", "93"]
    wine.gradeline("feedback", "grades", "--out", "feedback.zip", cwd=course)
    assert len(zipfile.ZipFile(course / "feedback.zip").namelist()) == 2


def test_the_marking_page_is_served(wine, course, graded):
    with wine.start("mark", "grades", "--port", "0", "--no-browser", cwd=course) as server:
        try:
            lines = (re.search(r"http://127\.0\.0\.1\S+", line) for line in server.stdout)
            address = next(filter(None, lines))[0]
            browser = urllib.request.build_opener(
                urllib.request.ProxyHandler({}), urllib.request.HTTPCookieProcessor()
            )
            assert "linear regression" in browser.open(address).read().decode().lower()
        finally:
            wine.close()
