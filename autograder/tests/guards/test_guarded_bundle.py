"""The zip's own engine, run as root with the guards that it chooses."""

import io
import json
import os
import subprocess
import zipfile

import numpy
import pytest
from tiny_course import script, write_course

from gradeline.course.assignment import load_assignment
from gradeline.gradescope.bundle import make_bundle

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="Gradescope runs as root")

START = """
import sys
from gradeline.gradescope import run

run.main(sys.argv[1])
assert run.__file__.startswith(sys.argv[1])
assert not {"numpy", "pytest", "click"} & set(sys.modules)
"""


def graded(root, python, *libraries):
    bundle = make_bundle(load_assignment(write_course(root / "course")))
    zipfile.ZipFile(io.BytesIO(bundle)).extractall(root / "source")
    (root / "submission").mkdir()
    (root / "submission/tiny.py").write_bytes(script())
    root.chmod(0o755)
    path = os.pathsep.join(map(str, [root / "source/engine", *libraries, python.libraries]))
    command = [python.executable, "-S", "-c", START, root]
    subprocess.run(command, cwd=root, env=python.environment | {"PYTHONPATH": path}, check=True)
    return json.loads((root / "results/results.json").read_text())


def test_it_closes_its_folder_and_grades_with_no_numpy_in_its_first_process(python, tmp_path):
    assert graded(tmp_path, python)["score"] == 7
    assert tmp_path.stat().st_mode & 0o777 == 0o700


def test_libraries_that_the_second_user_cannot_read_are_our_fault(python, tmp_path, capfd):
    closed = tmp_path / "site-packages"
    closed.mkdir()
    (closed / "numpy").symlink_to(numpy.__path__[0])
    assert "no fault of yours" in graded(tmp_path, python, closed)["output"]
    assert "could not import" in capfd.readouterr().out
