"""Grades from a cluster are the local ones, whatever happens to its workers."""

import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from dask_cluster import Cluster, wait_for

from gradeline.cluster.client import ClusterGrader
from gradeline.core.errors import UserError
from gradeline.pool.grader import grade_all
from gradeline.verify.examples import Examples, solution_files


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture
def cluster(running):
    while len(running.workers) < 2:
        running.add_worker()
    running.wait_for_workers()
    return running


@pytest.fixture(scope="module")
def submissions(first_assignment, grader):
    mistakes = Examples(first_assignment, "mistakes")
    wrong = [mistakes.files(e["exercise"], e["name"]) for e in grader.examples["mistakes"][::25]]
    return [solution_files(first_assignment), *wrong, {"essay.pdf": b"%PDF-1.7"}]


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_command_writes_the_local_grades_and_cleans_up(cluster, submissions, grader, tmp_path):
    for number, files in enumerate(submissions):
        (folder := tmp_path / "class" / f"s{number:03}").mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    command = ["grade", "linear-regression", "class", "--out", "out", "--scheduler"]
    done = subprocess.run(
        [sys.executable, "-m", "gradeline", *command, cluster.address],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    rows = (tmp_path / "out" / "grades.csv").read_text().splitlines()[1:]
    totals = [float(total) if (total := row.rpartition(",")[2]) else None for row in rows]
    assert totals == [grader.grade(files).total for files in submissions]
    assert len(set(totals)) > 5
    assert not cluster.copies_of_the_course()
    assert not any(worker.children() for worker in cluster.workers)


def test_student_code_cannot_reach_the_scheduler(cluster, first_assignment):
    ((name, solution),) = solution_files(first_assignment).items()
    port = cluster.address.rpartition(":")[2]
    attempt = f"""
def predict(x, m, b):
    import socket
    try:
        socket.create_connection(("127.0.0.1", {port}), timeout=2).close()
    except PermissionError:
        return m * x + b
    return "connected"
"""
    unconfined = {}
    exec(attempt, unconfined)
    assert unconfined["predict"](1, 1, 1) == "connected"
    with ClusterGrader(first_assignment, cluster.address) as remote:
        predict = remote.grade({name: solution + attempt.encode()}).exercises[0]
    assert predict.points == predict.max_points


def test_workers_clean_up_unasked_and_start_again(cluster, first_assignment):
    with ClusterGrader(first_assignment, cluster.address, patience=1) as remote:
        assert cluster.copies_of_the_course()
        wait_for(lambda: not any(worker.children() for worker in cluster.workers))
        wait_for(lambda: not cluster.copies_of_the_course())
        assert remote.grade(solution_files(first_assignment)).score == 95


def test_a_killed_workers_submissions_are_graded_again(
    cluster, first_assignment, submissions, grader
):
    expected = dict(enumerate(map(grader.grade, submissions)))
    victim = cluster.workers[0]
    with ClusterGrader(first_assignment, cluster.address) as remote, ThreadPoolExecutor() as pool:
        assert len(cluster.copies_of_the_course()) == 2
        idle = victim.children(recursive=True)
        results = grade_all(remote, [(n, files.copy) for n, files in enumerate(submissions)])
        first = [next(results) for _ in range(3)]
        rest = pool.submit(list, results)
        wait_for(lambda: len(victim.children(recursive=True)) > len(idle))  # student code runs
        victim.kill()
        assert dict(first + rest.result()) == expected
    wait_for(lambda: all(map(has_ended, idle)))


def test_a_worker_with_other_versions_refuses(running, first_assignment, tmp_path):
    (info := tmp_path / "pandas-0.1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: pandas\nVersion: 0.1\n")
    odd_one = running.add_worker({"PYTHONPATH": str(tmp_path)})
    try:
        running.wait_for_workers()
        with pytest.raises(
            UserError, match=r"worker at tcp.* pandas is 0\.1 there and [\d.]+ here"
        ):
            ClusterGrader(first_assignment, running.address).__enter__()
        assert not any(worker.children() for worker in running.workers)
    finally:
        odd_one.kill()
        odd_one.wait()


def test_losing_the_cluster_stops_the_run_and_gives_no_grade(first_assignment, tmp_path):
    files = solution_files(first_assignment)
    with Cluster(tmp_path) as doomed:
        with pytest.raises(UserError, match="has no workers"):
            ClusterGrader(first_assignment, doomed.address).__enter__()
        worker = doomed.add_worker()
        doomed.wait_for_workers()
        with ClusterGrader(first_assignment, doomed.address, patience=1) as remote:
            worker.kill()
            with pytest.raises(UserError, match="no workers left"):
                remote.grade(files)
            doomed.scheduler.send_signal(signal.SIGKILL)
            with pytest.raises(UserError, match="Lost the scheduler"):
                remote.grade(files)
