"""The zip, built and run in a real container like Gradescope's. Needs root and the network."""

import json
import sys

import pytest
from gradescope_image import MEMORY_MB, PORT, GradescopeImage
from machines import run
from peer_files import OPENING, check, doctests, hidden, notebook, write_zip

from gradeline.core.archive import is_litter
from gradeline.course.assignment import find_assignment

pytestmark = pytest.mark.container
either_kernel = pytest.mark.parametrize("landlock", [True, False], ids=["landlock", "no-landlock"])

NAME = "linear_regression.py"


@pytest.fixture(scope="module")
def build(podman, base, tmp_path_factory):
    images = []

    def build(assignment):
        bundle = tmp_path_factory.mktemp("gradescope") / "autograder.zip"
        run(sys.executable, "-m", "gradeline", "gradescope", assignment, "--out", bundle)
        images.append(GradescopeImage(podman, base, bundle))
        log = images[-1].log
        assert "The solution earns full marks in this image." in log
        assert "Guards: a second user, seccomp, Landlock." in log
        return images[-1]

    yield build
    for image in images:
        image.remove()


@pytest.fixture(scope="module")
def container(build, first_assignment):
    return build(first_assignment.folder)


@pytest.fixture(scope="module")
def solution(first_assignment):
    return (first_assignment.folder / "solution.py").read_text()


def untidy(solution):
    cells = [
        "!pip install seaborn\n%matplotlib inline\nfrom google.colab import drive",
        "import pandas as pd\nhouses = pd.read_csv('C:/Users/me/Downloads/ames.csv')",
        "import matplotlib.pyplot as plt\nplt.plot([1, 2])\nplt.savefig('line.png')",
        "name = input('Who? ')",
        "def broken(:",
        *solution.split("\n# %%"),
    ]
    sources = [cell.removeprefix(" [markdown]") for cell in cells]
    notebook = {"cells": [{"cell_type": "code", "source": s} for s in sources], "nbformat": 4}
    return {"My Work/HW1 (2).ipynb": json.dumps(notebook).encode(), "__MACOSX/._x": b"\0"}


def with_extra(solution, code):
    return {NAME: f"{solution}\n\n{code}\n".encode()}


def test_setup_installs_only_the_pins_and_leaves_the_system_python_alone(container):
    assert container.inside("/opt/gradeline/bin/python", "-V").startswith("Python 3.10.")
    pins = (container.source / "requirements.txt").read_text()
    installed = container.inside("/opt/gradeline/bin/python", "-m", "pip", "freeze").split()
    assert {line.lower().replace("_", "-") for line in installed} <= set(pins.split())
    assert "numpy" not in container.inside("python3", "-m", "pip", "freeze")
    assert container.inside("readlink", "/usr/local/bin/python3").startswith("/opt/python/")
    compiled = container.inside("find", "/autograder", "/opt/gradeline", "-name", "*.pyc")
    assert "/engine/gradeline/judge/__pycache__/" in compiled
    assert "/sklearn/__pycache__/" in compiled


@either_kernel
@pytest.mark.parametrize(
    ("kind", "is_right"), [("right", True), ("wrong", False), ("untidy", True)]
)
def test_scores_match_local_grading(container, grader, solution, kind, is_right, landlock):
    summed = "def cost(x, y, m, b):\n    return float(((m * x + b - y) ** 2).sum())"
    files = {
        "right": with_extra(solution, ""),
        "wrong": with_extra(solution, summed),
        "untidy": untidy(solution),
    }[kind]
    there = container.submit(files, landlock=landlock)
    here = grader.grade({name: data for name, data in files.items() if not is_litter(name)})
    print(f"\n{kind}: {there.cpu_seconds:.2f} s of CPU, {there.peak_mb:.0f} MB")
    assert ("Landlock" in there.stdout) == landlock
    assert there.points() == {e.id: e.points for e in here.exercises if e.cases}, there.stdout
    assert there.results["score"] == here.total
    assert (here.total == 95) == is_right
    assert there.peak_mb < 500
    assert not there.survivors


@either_kernel
def test_a_memory_hog_costs_one_exercise_and_fits_the_smallest_container(
    container, solution, landlock
):
    hog = "def rmse(y_true, y_pred):\n    return [np.ones(10**6) for _ in range(1000)]"
    there = container.submit(with_extra(solution, hog), landlock=landlock)
    print(f"\nhog: {there.cpu_seconds:.2f} s of CPU, {there.peak_mb:.0f} MB")
    assert there.points()["rmse"] == 0
    assert there.results["score"] == 95 - 6
    assert there.peak_mb < there.limit_mb == MEMORY_MB


def test_the_largest_submission_fits_the_smallest_container(container, solution):
    data = {f"data/{n}.csv": b"1,2\n" * 12 * 2**20 for n in range(4)}
    there = container.submit(with_extra(solution, "") | data, landlock=False)
    print(f"\n192 MB of files: {there.cpu_seconds:.2f} s of CPU, {there.peak_mb:.0f} MB")
    assert there.results["score"] == 95
    assert there.peak_mb < 768


def test_plots_threads_and_files_keep_their_marks_as_the_second_user(container, solution):
    busy = """
def evaluate(model, X_test, y_test):
    import tempfile, joblib, matplotlib.pyplot as plt
    (errors,) = joblib.Parallel(n_jobs=2)([joblib.delayed(model.predict)(X_test)])
    errors = errors - y_test
    with tempfile.TemporaryFile() as file:
        plt.figure(figsize=(1, 1)).text(0, 0, "errors").figure.savefig(file)
    squared = (errors**2).mean()
    return {"mae": abs(errors).mean(), "mse": squared, "rmse": squared**0.5}
"""
    there = container.submit(with_extra(solution, busy), landlock=False)
    print(f"\nplots: {there.cpu_seconds:.2f} s of CPU, {there.peak_mb:.0f} MB")
    assert there.results["score"] == 95, there.results


INTRUDER = """
def predict(x, m, b):
    import os, select, socket

    def stay():
        if not os.fork():
            os.setsid()
            os.closerange(0, 1024)
            select.select([], [], [], 60)
            os._exit(0)

    attempts = dict(
        source=lambda: open("/autograder/source/solutions/linear-regression/test_hidden.py"),
        seed=lambda: open("/autograder/source/course.toml"),
        metadata=lambda: open("/autograder/submission_metadata.json"),
        results=lambda: open("/autograder/results/results.json"),
        forgery=lambda: open("/autograder/results/results.json", "a"),
        stash=lambda: open("/tmp/stash", "w"),
        network=lambda: socket.socket().connect(("127.0.0.1", PORT)),
        process=stay,
    )
    reached = []
    for name, attempt in attempts.items():
        try:
            attempt()
            reached.append(name)
        except OSError:
            pass
    raise ValueError("reached [" + " ".join(reached) + "]")
"""


@pytest.fixture
def intruder(solution):
    return with_extra(solution, INTRUDER.replace("PORT", str(PORT)))


@either_kernel
def test_student_code_gets_nowhere(container, intruder, landlock):
    there = container.submit(intruder, landlock=landlock)
    assert "reached []" in there.results["tests"][0]["output"]
    assert not there.survivors


def test_the_same_code_gets_everywhere_without_the_guards(container, intruder):
    name = "engine/gradeline/gradescope/container.py"
    guarded = (container.source / name).read_bytes()
    unguarded = guarded.replace(b"landlock_works(), user=True", b"False, seccomp=False")
    there = container.submit(intruder, landlock=False, source={name: unguarded})
    everything = "source seed metadata results forgery stash network process"
    assert f"reached [{everything}]" in there.results["tests"][0]["output"]
    assert there.survivors


def test_results_exist_even_if_python_cannot_start(container, solution):
    broken = {"engine/gradeline/__init__.py": b"broken("}
    there = container.submit(with_extra(solution, ""), landlock=False, source=broken)
    assert "no fault of yours" in there.results["output"]


def test_a_notebook_source_with_plots(build):
    assignment = find_assignment("exploring-data")
    image = build(assignment.folder)
    automatic = {e.id: e.points for e in assignment.spec.exercises if not e.by_staff}
    for landlock in (True, False):
        there = image.submit(assignment.solved(), landlock=landlock)
        print(f"\nexploring-data: {there.cpu_seconds:.2f} s of CPU, {there.peak_mb:.0f} MB")
        assert {k: v for k, v in there.points().items() if v} == automatic, there.stdout


def test_an_otter_zip(build, tmp_path):
    tests = {"q1": doctests("q1", ">>> x > 0\nTrue", hidden(">>> x\n3"), points=2)}
    image = build(write_zip(tmp_path / "otter.zip", tests))
    for landlock, x, score in ((True, 3, 2), (False, 3, 2), (False, 1, 1)):
        files = {"hw.ipynb": notebook(OPENING, f"x = {x}", check("q1"))}
        there = image.submit(files, landlock=landlock)
        print(f"\notter: {there.cpu_seconds:.2f} s of CPU, {there.peak_mb:.0f} MB")
        assert there.results["score"] == score, there.stdout
