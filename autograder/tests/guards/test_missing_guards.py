"""Where a guard does not hold, grading is refused."""

import os
import subprocess
import sys

import pytest
from tiny_course import script, write_course

from gradeline.containers.runtime import CHOICE
from gradeline.core.errors import UserError
from gradeline.course.assignment import load_assignment
from gradeline.pool.grader import Grader
from gradeline.protocol.guards import Guards

REFUSING = """
import errno, pyseccomp
from gradeline.cli import main

rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.{}), {})
rules.load()
main()
"""
LANDLOCK, FILTERS = '"landlock_create_ruleset"', '"prctl", pyseccomp.Arg(0, pyseccomp.EQ, 22)'


def grade(tmp_path, error, call, *options):
    """On a machine with neither Docker nor Podman."""
    (tmp_path / "s001.py").write_bytes(script())
    command = [sys.executable, "-c", REFUSING.format(error, call), "grade"]
    command += [write_course(tmp_path / "course"), tmp_path / "s001.py", "--out", tmp_path / "out"]
    environment = os.environ | {"PATH": str(tmp_path), CHOICE: ""}
    return subprocess.run([*command, *options], capture_output=True, text=True, env=environment)


@pytest.mark.parametrize(
    ("error", "call", "cause"),
    [
        ("ENOSYS", LANDLOCK, "this kernel offers no Landlock"),
        ("EOPNOTSUPP", LANDLOCK, "Landlock is switched off"),
        ("EINVAL", FILTERS, "this kernel refuses seccomp filters"),
    ],
)
def test_one_message_says_what_is_missing_and_what_to_install(tmp_path, error, call, cause):
    refused = grade(tmp_path, error, call)
    assert refused.returncode == 1
    (message,) = refused.stderr.splitlines()
    assert cause in message
    assert "Install Podman or Docker" in message
    assert "5.13" not in message
    assert not (tmp_path / "out/grades.csv").exists()


def test_a_guard_that_fails_only_in_the_worker_gives_one_message_too(tmp_path):
    refused = grade(tmp_path, "EPERM", '"landlock_restrict_self"')
    assert refused.returncode == 1
    (message,) = refused.stderr.splitlines()
    assert "Operation not permitted" in message
    assert "Install Podman or Docker" in message


@pytest.mark.parametrize(("error", "call"), [("ENOSYS", LANDLOCK), ("EINVAL", FILTERS)])
def test_trusted_code_is_graded_without_them(tmp_path, error, call):
    assert grade(tmp_path, error, call, "--trust").returncode == 0
    assert "s001,pending,1,3,3" in (tmp_path / "out/grades.csv").read_text()


@pytest.mark.skipif(os.geteuid() != 0, reason="a second user needs root")
def test_the_probe_finds_a_secret_that_file_modes_leave_open(commons):
    assignment = load_assignment(write_course(commons / "open-course"))
    with (
        pytest.raises(UserError, match=r"could read .*course\.toml.*test_hidden\.py"),
        Grader(assignment, jobs=1, guards=Guards(landlock=False, user=True)),
    ):
        pass
