"""The zip's own engine, run as root with the guards that it chooses."""

import io
import json
import os
import re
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
from gradeline.gradescope import container

container.main(sys.argv[1])
assert container.__file__.startswith(sys.argv[1])
assert not {"numpy", "pytest", "click"} & set(sys.modules)
"""


WITHOUT_SECCOMP = """
import errno, pyseccomp, runpy

rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "seccomp")
rules.add_rule(pyseccomp.ERRNO(errno.EINVAL), "prctl", pyseccomp.Arg(0, pyseccomp.EQ, 22))
rules.load()
runpy.run_module("{module}", run_name="__main__")
"""


def unpack(root, python, *libraries):
    """Gives a function that runs Python as the zip's scripts do."""
    bundle = make_bundle(load_assignment(write_course(root / "course")))
    zipfile.ZipFile(io.BytesIO(bundle)).extractall(root / "source")
    root.chmod(0o755)
    path = os.pathsep.join(map(str, [root / "source/engine", *libraries, python.libraries]))
    environment = python.environment | {"PYTHONPATH": path}
    return lambda *arguments: (
        subprocess.run(
            [python.executable, "-S", *arguments, root], cwd=root, env=environment
        ).returncode
    )


def graded(root, python, *libraries):
    run = unpack(root, python, *libraries)
    (root / "submission").mkdir()
    (root / "submission/tiny.py").write_bytes(script())
    assert run("-c", START) == 0
    return json.loads((root / "results/results.json").read_text())


def last_step_of_the_build(root):
    return re.search(r"-m (\S+) /autograder\n\Z", (root / "source/setup.sh").read_text())[1]


def test_the_build_passes_where_the_guards_hold(python, tmp_path, capfd):
    assert unpack(tmp_path, python)("-m", last_step_of_the_build(tmp_path)) == 0
    assert capfd.readouterr().out.endswith("The solution earns full marks in this image.\n")
    assert tmp_path.stat().st_mode & 0o777 == 0o755


def test_the_build_fails_with_the_cause_where_they_cannot(python, tmp_path, capfd):
    run = unpack(tmp_path, python)
    assert run("-c", WITHOUT_SECCOMP.format(module=last_step_of_the_build(tmp_path))) == 1
    said = capfd.readouterr().err
    assert "only without the guards" in said
    assert "refuses seccomp filters" in said
    assert "--trust" not in said


def test_it_closes_its_folder_and_grades_with_no_numpy_in_its_first_process(python, tmp_path):
    assert graded(tmp_path, python)["score"] == 7
    assert tmp_path.stat().st_mode & 0o777 == 0o700


def test_libraries_that_the_second_user_cannot_read_are_our_fault(python, tmp_path, capfd):
    closed = tmp_path / "site-packages"
    closed.mkdir()
    (closed / "numpy").symlink_to(numpy.__path__[0])
    assert "no fault of yours" in graded(tmp_path, python, closed)["output"]
    assert "could not import" in capfd.readouterr().out
