"""A small course, and an instructor's commands and files, for the gradebook's tests."""

import csv
import io
import zipfile
from pathlib import Path

from click.testing import CliRunner

from gradeline.cli import main

SETTINGS = """title = "Doubling"
{extra}
[[exercises]]
id = "double"
points = 10

[[exercises]]
id = "why"
points = 5
kind = "written"
guide = "Full marks for naming the factor."
"""
SOLUTION = '''def double(x):
    # BEGIN SOLUTION
    return 2 * x
    # END SOLUTION


# BEGIN SOLUTION
why = """It is twice as much."""
# END SOLUTION
'''
PUBLIC = '''from gradeline import assert_close, exercise


@exercise("double", points=4)
def test_two(student):
    """Doubles two."""
    assert_close(student.double(2), 4)
'''
HIDDEN = '''import pytest

from gradeline import assert_close, exercise


@exercise("double", points=6)
@pytest.mark.parametrize("x", [3, 5, 7])
def test_odd(student, x):
    """Doubles odd numbers."""
    assert_close(student.double(x), 2 * x)
'''
MISTAKES = """from gradeline import mistake


@mistake("double", hint="Is twice a number its square?")
def squared(x):
    return x * x
"""
LATE = """[late]
percent_per_day = 10
due = 2027-02-10T23:59:00
timezone = "America/Chicago"
"""


def answer(body="2 * x", why=""):
    return f"def double(x):\n    return {body}\n\n\nwhy = {why!r}\n"


RIGHT = answer()  # 10 points
SQUARED = answer("x * x")  # 4 points
WRITTEN = answer(why="It is twice as much.")  # 10 points, and an answer to mark


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if name.endswith("/"):
            path.mkdir(exist_ok=True)
        else:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return buffer.getvalue()


def write_course(course, extra="", seed="one"):
    files = {
        "assignment.toml": SETTINGS.format(extra=extra),
        "solution.py": SOLUTION,
        "test_public.py": PUBLIC,
        "test_hidden.py": HIDDEN,
        "mistakes.py": MISTAKES,
    }
    write_files(course, {"course.toml": f'seed = "{seed}"\n'})
    return write_files(course / "solutions" / "hw2", files)


def read_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def run(*arguments, code=0):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output


class Desk:
    def __init__(self, root: Path):
        self.root = root
        self.assignment = write_course(root / "course")
        self.submissions = root / "submissions"
        self.out = root / "out"

    def settings(self, extra):
        write_course(self.root / "course", extra)

    def hand_in(self, files, as_zip=False):
        if as_zip:
            self.submissions = self.root / "download.zip"
            self.submissions.write_bytes(zipped(files))
        else:
            write_files(self.submissions, files)

    def grade(self, *options, roster=None, code=0):
        if roster:
            write_files(self.root, {"roster.csv": roster})
            options = (*options, "--roster", self.root / "roster.csv")
        arguments = (self.assignment, self.submissions, "--out", self.out, *options)
        return run("grade", *arguments, code=code)

    def email(self, name, content, *options):
        """Grades one file into the same folder."""
        path = write_files(self.root / "mail", {name: content}) / name
        return run("grade", self.assignment, path, "--out", self.out, *options)

    def command(self, name, *arguments, code=0):
        return run(name, self.out, *arguments, code=code)

    def edit_settings(self, old, new):
        path = self.assignment / "assignment.toml"
        path.write_text(path.read_text().replace(old, new))

    def export(self, gradebook, column, *options, code=0):
        write_files(self.root, {"gradebook.csv": gradebook})
        arguments = ("--column", column, "--out", self.root / "upload.csv", *options)
        return run("export", self.out, self.root / "gradebook.csv", *arguments, code=code)

    @property
    def upload(self):
        return (self.root / "upload.csv").read_bytes()

    @property
    def totals(self):
        return {r["student"]: (r["status"], r["total"]) for r in read_rows(self.out / "grades.csv")}

    @property
    def marks(self):
        return read_rows(self.out / "marks.csv")

    def save_marks(self, rows, **dialect):
        with (self.out / "marks.csv").open("w", encoding="utf-8", newline="") as file:
            columns = dict.fromkeys(name for row in rows for name in row)
            writer = csv.DictWriter(file, columns, **dialect)
            writer.writeheader()
            writer.writerows(rows)

    def mark(self, student, exercise="why", copy=None, **cells):
        """Edits marks.csv, or the rows of an older copy, which then replaces it."""
        rows = copy or self.marks
        own = [row for row in rows if (row["student"], row["exercise"]) == (student, exercise)]
        if own:
            own[0].update(cells)
        else:
            rows.append({"student": student, "exercise": exercise, **cells})
        self.save_marks(rows)

    def feedback(self, student):
        return (self.out / "students" / student / "feedback.html").read_text(encoding="utf-8")

    def written_files(self):
        paths = (path for path in self.out.rglob("*.*") if path.suffix != ".db")
        return {path: path.read_bytes() for path in paths if path.is_file()}
