"""`gradeline grade --container`, with real Podman. Needs root and the network."""

import csv
import io
import json
import signal
import socket
import subprocess
import sys
import tarfile
import time
from dataclasses import replace
from importlib import metadata

import pytest
from machines import run
from peer_files import OPENING, check, doctests, hidden, labelled, notebook, write_source, write_zip
from tiny_course import script, write_course

from gradeline.containers.client import CONFINED
from gradeline.containers.image import PYTHON, find_or_build, recipe_for
from gradeline.containers.runtime import Runtime
from gradeline.course.assignment import find_assignment, kit
from gradeline.course.libraries import library_name

pytestmark = pytest.mark.container

GRADE = (sys.executable, "-m", "gradeline", "grade")


@pytest.fixture
def grade(podman, base):
    def grade(*arguments, options=(), **variables):
        environment = podman.environment(base, *options) | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen([*GRADE, *arguments, "--container"], env=environment, **pipes)

    yield grade
    assert not podman.containers()


def ended(process, code=0):
    output = process.communicate()[0]
    assert process.returncode == code, output
    assert "Traceback" not in output
    return output


def column(out, name):
    with (out / "grades.csv").open(encoding="utf-8-sig") as file:
        return [row[name] for row in csv.DictReader(file)]


def write_class(folder, *contents, suffix=".py"):
    folder.mkdir()
    for number, content in enumerate(contents, 1):
        (folder / f"s{number:03}{suffix}").write_bytes(content)
    return folder


def test_a_class_gets_the_same_grades_and_hints_as_without(grade, tmp_path):
    run(sys.executable, kit() / "autograder/benchmarks/sample_class.py", tmp_path / "class")
    here, there = tmp_path / "here", tmp_path / "there"
    arguments = ("linear-regression", tmp_path / "class", "--out")
    run(*GRADE, *arguments, here)
    assert "Grading in a container, with podman." in ended(grade(*arguments, there))
    assert (there / "grades.csv").read_bytes() == (here / "grades.csv").read_bytes()
    assert len(set(column(there, "total"))) > 5

    def verdicts(out):
        results = (json.loads(p.read_text()) for p in sorted(out.glob("students/*/results.json")))
        tests = (test for result in results for test in result["tests"])
        return [(test["name"], test.get("score"), test.get("extra_data")) for test in tests]

    assert verdicts(there) == verdicts(here)
    again = ended(grade(*arguments, there))
    assert "Reused 12" in again
    assert "Building" not in again
    assert "Reused" not in ended(grade(*arguments, here))


def test_plots_and_a_notebook_source(grade, tmp_path):
    assignment = find_assignment("exploring-data")
    folder = write_class(tmp_path / "class", *assignment.solved().values(), suffix=".ipynb")
    ended(grade(assignment.folder, folder, "--out", tmp_path / "out"))
    automatic = sum(e.points for e in assignment.spec.exercises if not e.by_staff)
    assert column(tmp_path / "out", "total") == [f"{automatic:g}"]


def test_an_otter_zip_gets_the_versions_that_it_asks_for(grade, tmp_path):
    tests = {
        "q1": doctests("q1", ">>> np.int64(x) > 0\nTrue", hidden(">>> x\n3"), points=2),
        "q2": doctests("q2", ">>> table\n'-\\n1\\n-'", points=1),
    }
    wanted = {"requirements.txt": "numpy==1.26.4\ntabulate==0.9.0\n"}  # NumPy 2 prints np.True_
    otter_zip = write_zip(tmp_path / "autograder.zip", tests, files=wanted)
    top = "import numpy as np\nfrom tabulate import tabulate\ntable = tabulate([[1]])"
    work = (notebook(OPENING, top, f"x = {x}", check("q1"), check("q2")) for x in (3, 1))
    folder = write_class(tmp_path / "class", *work, suffix=".ipynb")
    assert "Other versions" not in ended(grade(otter_zip, folder, "--out", tmp_path / "out"))
    assert column(tmp_path / "out", "total") == ["3", "2"]


def test_an_nbgrader_folder(grade, tmp_path):
    def cells(x):
        return [labelled(f"x = {x}", "x", "solution"), labelled("assert x == 3", "q", "test", 2)]

    source = write_source(tmp_path / "course", hw=cells(3))
    work = (notebook(*cells(x)) for x in (3, 1))
    folder = write_class(tmp_path / "class", *work, suffix=".ipynb")
    ended(grade(source, folder, "--out", tmp_path / "out"))
    assert column(tmp_path / "out", "total") == ["2", "0"]


INTRUDER = """
import os, socket
attempts = dict(
    tests=lambda: open("/autograder/solutions/tiny/test_hidden.py"),
    seed=lambda: open("/autograder/course.toml"),
    submissions=lambda: open("/proc/1/fd/0"),
    neighbours=lambda: os.listdir(".."),
    libraries=lambda: open("/opt/gradeline/start.py", "a"),
    network=socket.socket,
    process=lambda: os.fork() or os._exit(0),
    own=lambda: open("own", "w"),
)
for shared in "/tmp /var/tmp /dev/shm /dev/mqueue /run/lock /dev /".split():
    attempts[shared] = lambda shared=shared: open(shared + "/stash", "w")
reached = []
for name, attempt in attempts.items():
    try:
        attempt()
        reached.append(name)
    except OSError:
        pass
raise ValueError("reached [" + " ".join(reached) + "]")
"""


@pytest.mark.parametrize("landlock", [True, False])
def test_student_code_reaches_only_its_own_folder(grade, podman, tmp_path, landlock):
    (tmp_path / "s001.py").write_bytes(script(act=INTRUDER))
    options = [] if landlock else [podman.without_landlock]
    process = grade(write_course(tmp_path / "course"), tmp_path / "s001.py", options=options)
    assert "reached [own]" in ended(process)


def test_every_guard_test_passes_inside(podman, base, first_assignment):
    libraries = (*map(library_name, metadata.requires("gradeline")), "psutil")
    tested = replace(first_assignment, libraries=tuple(set(libraries) - {"distributed"}))
    image = find_or_build([Runtime(str(podman.path))], recipe_for(tested, base), print)
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name in ("autograder", "pyproject.toml", "constraints.txt", "solutions"):
            archive.add(kit() / name, name)
    tests = f"tar -xo && {PYTHON} -m pytest -q -rs autograder/tests/guards"
    options = ("--rm", "-i", *CONFINED, "--workdir=/srv", "--env=PYTHONPATH=/srv/autograder")
    command = [podman.path, "run", *options, image.id, "sh", "-c", tests]
    done = subprocess.run(command, input=stream.getvalue(), capture_output=True)
    print(output := (done.stdout + done.stderr).decode())
    assert done.returncode == 0
    assert "skipped" not in output


def running(podman, process):
    """The container's id, once student code runs in it."""
    while process.poll() is None:
        for container in podman.containers():
            users = subprocess.run([podman.path, "top", container, "user"], capture_output=True)
            if any(user.isdigit() for user in users.stdout.split()):
                return container
        time.sleep(0.2)
    pytest.fail(process.communicate()[0])


@pytest.fixture
def slow_class(tmp_path):
    course = write_course(tmp_path / "course", "[limits]\nseconds = 100")
    folder = write_class(tmp_path / "class", script(act="while True: pass"))
    return course, folder, "--out", tmp_path / "out"


def test_the_container_has_no_network_and_no_mount_and_ends_on_ctrl_c(grade, podman, slow_class):
    process = grade(*slow_class)
    (settings,) = json.loads(podman("inspect", running(podman, process)))
    assert (settings["Mounts"], settings["HostConfig"]["NetworkMode"]) == ([], "none")
    process.send_signal(signal.SIGINT)
    assert "Aborted" in ended(process, 1)


def test_the_container_ends_if_the_command_is_killed(grade, podman, slow_class):
    process = grade(*slow_class)
    container = running(podman, process)
    process.kill()
    assert goes(podman, container)


def goes(podman, container):
    deadline = time.monotonic() + 120
    while container in podman.containers() and time.monotonic() < deadline:
        time.sleep(0.2)
    return container not in podman.containers()


@pytest.fixture
def stuck_index():
    """It never answers, so a build lasts until it is ended."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_build_ends_with_the_command(grade, podman, tmp_path, stuck_index, ending):
    (tmp_path / "s001.py").write_bytes(script())
    course = write_course(tmp_path / "course", 'libraries = ["six==0.0.0"]')
    images = podman("images", "--quiet", "gradeline")
    index = f"http://127.0.0.1:{stuck_index.getsockname()[1]}/t0ken/simple"
    process = grade(course, tmp_path / "s001.py", PIP_INDEX_URL=index, no_proxy="127.0.0.1")
    shown = next(line for line in process.stdout if "Looking in indexes" in line)
    (container,) = podman.containers()
    process.send_signal(ending)
    process.communicate()
    assert goes(podman, container)
    assert "t0ken" not in shown
    assert podman("images", "--quiet", "gradeline") == images


def test_a_killed_container_gives_nobody_a_grade(grade, podman, slow_class):
    process = grade(*slow_class)
    podman("kill", running(podman, process))
    assert "was killed" in ended(process, 1)
    assert not (slow_class[-1] / "grades.csv").exists()


def test_a_container_without_room_for_right_code_costs_no_points(grade, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    large = script(act="import numpy\nnumpy.ones(40_000_000)\nreturn 'done'")
    folder = write_class(tmp_path / "class", large, script())
    arguments = (write_course(tmp_path / "course"), folder, "--out", tmp_path / "out", "--jobs=1")
    small = ["--memory=400m", "--memory-swap=400m"]
    assert "ran out of memory" in ended(grade(*arguments, options=small))
    assert column(tmp_path / "out", "total") == ["", "7"]
    ended(grade(*arguments))
    assert column(tmp_path / "out", "total") == ["7", "7"]
    tiny = ["--memory=60m", "--memory-swap=60m"]
    assert "memory" in ended(grade(*arguments, "--regrade", options=tiny), 1)
    assert not (tmp_path / "oom").exists()


def test_a_failed_build_says_why_and_leaves_no_image(grade, podman, tmp_path):
    (tmp_path / "s001.py").write_bytes(script())
    course = write_course(tmp_path / "course", 'libraries = ["six==0.0.0"]')
    images = podman("images", "--quiet", "gradeline")
    output = ended(grade(course, tmp_path / "s001.py"), 1)
    assert "six==0.0.0" in output
    assert "could not be built" in output
    assert podman("images", "--quiet", "gradeline") == images


def test_the_image_keeps_nothing_of_the_network_settings(grade, podman, base, first_assignment):
    image = find_or_build([Runtime(str(podman.path))], recipe_for(first_assignment, base), print)
    assert "PIP_" not in podman("inspect", image.id) + podman("history", "--no-trunc", image.id)
    names = ("-name", "network.sh", "-o", "-name", "certificates.pem")
    assert not podman("run", "--rm", "--network=none", image.id, "find", "/", "-xdev", *names)
