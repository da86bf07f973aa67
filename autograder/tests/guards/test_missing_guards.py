"""Where a guard does not hold, grading is refused."""

import os
import subprocess
import sys

import pytest
from tiny_course import script, write_course

from gradeline.core.errors import UserError
from gradeline.course.assignment import load_assignment
from gradeline.pool.grader import Grader
from gradeline.protocol.guards import Guards

WITHOUT_LANDLOCK = """
import errno, pyseccomp
from gradeline.cli import main

rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
rules.load()
main()
"""


def test_grade_refuses_without_landlock_unless_it_is_told_to_trust(tmp_path):
    (tmp_path / "s001.py").write_bytes(script())
    command = [sys.executable, "-c", WITHOUT_LANDLOCK, "grade", write_course(tmp_path / "course")]
    command += [tmp_path / "s001.py", "--out", tmp_path / "out"]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert refused.returncode == 1
    for words in ("no Landlock", "--trust", "WSL2", "Gradescope"):
        assert words in refused.stderr
    assert not (tmp_path / "out/grades.csv").exists()
    subprocess.run([*command, "--trust"], check=True)
    assert "s001,pending,1,3,3" in (tmp_path / "out/grades.csv").read_text()


@pytest.mark.skipif(os.geteuid() != 0, reason="a second user needs root")
def test_the_probe_finds_a_secret_that_file_modes_leave_open(commons):
    assignment = load_assignment(write_course(commons / "open-course"))
    with (
        pytest.raises(UserError, match=r"could read .*course\.toml.*test_hidden\.py"),
        Grader(assignment, jobs=1, guards=Guards(landlock=False, user=True)),
    ):
        pass
