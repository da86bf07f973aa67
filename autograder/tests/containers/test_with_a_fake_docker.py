"""What `grade` does when Docker works, and when it does not. No container is needed."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from tiny_course import script, write_course

from gradeline.cli import main
from gradeline.containers.runtime import CHOICE
from gradeline.pool import grader


class Desk:
    def __init__(self, folder):
        self.home, self.out = folder / "docker", folder / "out"
        self.home.mkdir()
        self.program = self.home / "docker"
        fake = [sys.executable, str(Path(__file__).with_name("fake_docker.py")), str(self.home)]
        self.program.write_text(f'#!/bin/sh\nexec {shlex.join(fake)} "$@"\n')
        self.program.chmod(0o755)
        self.fault("")
        self.assignment = write_course(folder / "course")
        (folder / "class").mkdir()
        (folder / "class/s001.py").write_bytes(script())
        (folder / "class/s002.py").write_bytes(script(triple="return 6"))
        self.command = ["grade", str(self.assignment), str(folder / "class"), f"--out={self.out}"]

    def hand_in(self, student):
        (self.out.with_name("class") / f"{student}.py").write_bytes(script(act=f"'{student}'"))

    def fault(self, name):
        (self.home / "fault").write_text(name)

    def grade(self, *options, code=0):
        done = CliRunner().invoke(main, [*self.command, *options], catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.output

    @property
    def calls(self):
        return [json.loads(line) for line in (self.home / "calls").read_text().splitlines()]

    @property
    def images(self):
        return list(self.home.glob("gradeline-*"))

    def has_removed_the_container(self):
        name = [call[1] for call in self.calls if call[0] == "run"][-1].removeprefix("--name=")
        return ["rm", "--force", name] in self.calls


@pytest.fixture
def desk(tmp_path, monkeypatch):
    made = Desk(tmp_path)
    monkeypatch.setenv(CHOICE, str(made.program))
    monkeypatch.setattr(grader, "HAS_WARM_SERVER", False)  # as on macOS and Windows
    return made


def test_without_guards_the_same_command_grades_in_a_container_and_says_so(desk):
    desk.fault("none at all")
    assert "the guards need Linux. Grading in a container, with docker." in desk.grade()
    rows = (desk.out / "grades.csv").read_text().splitlines()
    assert rows[1:] == ["s001,pending,1,3,3,,7", "s002,pending,1,3,1,,5"]
    (started,) = (call for call in desk.calls if "--cap-drop=ALL" in call)
    assert "--network=none" in started
    assert not any(word.startswith(("-v", "--volume", "--mount")) for word in started)


def test_the_image_and_its_results_are_reused_until_it_changes(desk):
    assert "Building" in desk.grade()
    again = desk.grade()
    assert ("Building" in again, "Reused 2" in again) == (False, True)
    desk.images[0].unlink()  # a library without a pin may now have another version
    desk.hand_in("s003")
    rebuilt = desk.grade()
    assert ("Building" in rebuilt, "Reused" in rebuilt) == (True, False)
    assert "from mirror/python" in desk.grade("--base-image", "mirror/python")
    settings = desk.assignment / "assignment.toml"
    settings.write_text('libraries = ["tabulate==0.9.0"]\n' + settings.read_text())
    assert "Building" in desk.grade()
    sent = json.loads((desk.home / "sent.json").read_text())
    assert "tabulate==0.9.0" in sent["requirements.txt"].split()


def test_staff_can_save_marks_while_the_image_is_built(desk):
    desk.fault("marking")
    assert "Building" in desk.grade()


def test_a_run_with_nothing_to_grade_needs_no_docker(desk, monkeypatch):
    desk.grade("--base-image", "mirror/python")
    monkeypatch.delenv(CHOICE)
    monkeypatch.setenv("PATH", "")
    assert "Reused 2" in desk.grade()
    desk.hand_in("s003")
    assert "neither is installed" in desk.grade(code=1)
    assert CliRunner().invoke(main, ["apply", str(desk.out)]).exit_code == 0


def test_a_class_stays_in_its_container_and_a_mixed_one_is_pointed_out(desk, monkeypatch):
    monkeypatch.setattr(grader, "HAS_WARM_SERVER", True)
    monkeypatch.setenv("GRADELINE_BASE_IMAGE", "standing/python")
    assert "container" not in desk.grade().replace(str(desk.out.parent), "")
    monkeypatch.delenv("GRADELINE_BASE_IMAGE")
    everyone = desk.command[2]
    desk.hand_in("s003")
    desk.command[2] = f"{everyone}/s003.py"
    late = desk.grade("--base-image", "mirror/python")
    assert "from mirror/python" in late
    assert "2 students from earlier runs had other libraries" in late
    del desk.command[2]
    monkeypatch.setenv("GRADELINE_BASE_IMAGE", "standing/python")
    alike = desk.grade()
    assert "graded in a container before" in alike
    assert "Reused 1" in alike
    assert "Building" not in alike
    assert "other libraries" not in alike
    calls = desk.calls
    assert "Reused" not in desk.grade("--no-container")
    assert "Reused 3" in desk.grade()
    assert desk.calls == calls


@pytest.mark.parametrize("other", ["--trust", "--no-container", "--scheduler=x"])
def test_a_base_image_is_never_ignored(desk, other):
    assert "do not go with" in desk.grade("--base-image=mirror/python", other, code=2)


# Each leaves the quick look at the kernel content, so that only the probe finds out.
REFUSALS = {
    "seccomp": "ERRNO(22), 'prctl', Arg(0, EQ, 22), Arg(2, NE, 0)",
    "landlock": "ERRNO(1), 'landlock_restrict_self'",
    "no effect": "ERRNO(0), 'prctl', Arg(0, EQ, 22), Arg(2, NE, 0)",
}


def grade_on_a_kernel_with(refusal, desk, *options):
    start = (
        "from pyseccomp import *; from gradeline.cli import main\n"
        f"rules = SyscallFilter(ALLOW); rules.add_rule({REFUSALS[refusal]}); rules.load(); main()"
    )
    command = [sys.executable, "-c", start, *desk.command, *options]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    assert "Traceback" not in done.stdout
    assert "Student code cannot be confined here" in done.stdout
    return done


@pytest.mark.parametrize("refusal", REFUSALS)
def test_a_failed_probe_moves_the_class_to_a_container(desk, refusal):
    done = grade_on_a_kernel_with(refusal, desk)
    assert (done.returncode, "Grading in a container, with docker." in done.stdout) == (0, True)
    assert "Pretended" in (desk.out / "students/s001/results.json").read_text()
    assert "Reused 2" in desk.grade()


def test_a_failed_probe_without_a_container_grades_nobody(desk, monkeypatch):
    assert grade_on_a_kernel_with("seccomp", desk, "--no-container").returncode == 1
    monkeypatch.delenv(CHOICE)
    monkeypatch.setenv("PATH", "")
    assert "Install Podman or Docker" in grade_on_a_kernel_with("seccomp", desk).stdout
    assert not (desk.out / "grades.csv").exists()


def test_the_build_gets_the_proxy_and_the_index_and_shows_no_password(desk, monkeypatch):
    monkeypatch.setenv("PIP_INDEX_URL", "https://me:t0ps3cret@index.invalid/t0ps3cret/simple")
    monkeypatch.setenv("PIP_EXTRA_INDEX_URL", "file:///wheels")
    monkeypatch.setenv("https_proxy", "http://me:t0ps3cret@proxy.invalid:3128")
    output = desk.grade()
    network = json.loads((desk.home / "sent.json").read_text())["network.sh"]
    assert network.count("t0ps3cret") == 3
    assert "file:" not in network
    assert "https://index.invalid/..." in output
    assert "t0ps3cret" not in output + str(desk.calls)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("stopped", ("Cannot reach docker", "Cannot connect to the Docker daemon")),
        ("build", ("could not be built", "No matching distribution")),
        ("full disk", ("could not save the image",)),
    ],
)
def test_without_an_image_nothing_is_graded(desk, fault, words):
    desk.fault(fault)
    output = desk.grade(code=1)
    assert all(part in output for part in words)
    assert not (desk.out / "grades.csv").exists()
    assert not desk.images
    assert fault == "stopped" or desk.has_removed_the_container()


def test_no_submission_can_press_the_keys_that_detach(desk, tmp_path, monkeypatch):
    desk.grade()
    (tmp_path / "class/s003.py").write_bytes(script() + b"# \x10\x11")
    sent, listener = tmp_path / "sent", tmp_path / "listener"
    words = shlex.join(["tee", "-a", str(sent)]), shlex.quote(str(desk.program))
    listener.write_text('#!/bin/sh\n{} | {} "$@"\n'.format(*words))
    listener.chmod(0o755)
    monkeypatch.setenv(CHOICE, str(listener))
    assert "Reused 2" in desk.grade()
    assert min(sent.read_bytes().replace(b"\n", b"")) >= ord(" ")


def test_podman_grades_if_docker_is_stopped(desk, tmp_path, monkeypatch):
    desk.program.rename(desk.home / "podman")
    desk.program.write_text("#!/bin/sh\nexit 1\n")
    desk.program.chmod(0o755)
    monkeypatch.delenv(CHOICE)
    monkeypatch.setenv("PATH", str(desk.home))
    assert "with podman" in desk.grade()


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("killed", "want of memory"),
        ("daemon gone", "error waiting for container"),
        ("pickle", "no result"),
        ("other exercises", "no result"),
    ],
)
def test_a_container_that_fails_costs_nobody_and_the_next_run_carries_on(
    desk, fault, cause, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv(CHOICE, "docker/docker")
    desk.fault(fault)
    assert cause in desk.grade(code=1)
    assert not (tmp_path / "oom").exists()
    assert desk.has_removed_the_container()
    assert not (desk.home / "harmed").exists()
    assert not (desk.out / "grades.csv").exists()
    desk.fault("")
    assert "Reused 1" in desk.grade()


def appears(path):
    deadline = time.monotonic() + 60
    while not path.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    return path.exists()


def test_ctrl_c_removes_the_container_even_if_pressed_again(desk):
    desk.fault("hangs")
    command = [sys.executable, "-m", "gradeline", *desk.command, "--container"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, start_new_session=True) as process:
        for moment in ("hangs", "removing"):
            assert appears(desk.home / moment)
            os.killpg(process.pid, signal.SIGINT)
        assert process.communicate(timeout=30)[1].split() == [b"Aborted!"]
    assert appears(desk.home / "removed")
    assert desk.has_removed_the_container()


def test_trusted_code_needs_no_container_and_no_fork(desk):
    desk.grade("--trust", "--jobs=1")
    rows = (desk.out / "grades.csv").read_text().splitlines()
    assert rows[1:] == ["s001,pending,1,3,3,,7", "s002,pending,1,3,1,,5"]
    assert not (desk.home / "calls").exists()
