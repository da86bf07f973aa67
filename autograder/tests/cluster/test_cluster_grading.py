"""Grades from a cluster are the local ones, whatever happens to its workers."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest
from borrowed_grader import borrowed_grader
from dask_cluster import Cluster, wait_for
from peer_files import doctests, hidden, notebook, write_zip
from rain_course import write_source
from tiny_course import script

from gradeline.cluster.client import ClusterGrader
from gradeline.core.errors import UserError
from gradeline.course.assignment import load_assignment
from gradeline.peers.otter import load_otter
from gradeline.pool.grader import grade_all

READS_DATA = "assert open('data/rents.csv').read(); return 'done'"
SUBMISSIONS = [
    *(
        {"tiny.py": script(act=act, double=double, triple=triple)}
        for act, triple in [(READS_DATA, "return 3 * x"), (READS_DATA, "1 / 0"), ("pass", "pass")]
        for double in ("return 2 * x", "return 4", "return 0")
    ),
    {"essay.pdf": b"%PDF-1.7"},
]
RIGHT = SUBMISSIONS[0]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """Each worker costs seconds in each test, so a test asks for as few as it can."""
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        yield started


@pytest.fixture(scope="module")
def local_results(tiny):
    with borrowed_grader(tiny) as grader:
        return list(map(grader.grade, SUBMISSIONS))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_a_scheduler_without_workers_is_refused(cluster, tiny):
    cluster.have_workers(0)
    with pytest.raises(UserError, match="has no workers"):
        ClusterGrader(tiny, cluster.address).__enter__()


def test_the_command_writes_the_local_grades_and_cleans_up(cluster, tiny, local_results, tmp_path):
    cluster.have_workers(1)
    for number, files in enumerate(SUBMISSIONS):
        (folder := tmp_path / "class" / f"s{number:03}").mkdir(parents=True)
        for name, content in files.items():
            (folder / name).write_bytes(content)
    command = ["grade", tiny.folder, "class", "--out", "out", "--scheduler"]
    done = subprocess.run(
        [sys.executable, "-m", "gradeline", *command, cluster.address],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    rows = (tmp_path / "out" / "grades.csv").read_text().splitlines()[1:]
    totals = [float(total) if (total := row.rpartition(",")[2]) else None for row in rows]
    assert totals == [result.total for result in local_results]
    assert len(set(totals)) > 5
    assert not cluster.copies_of_the_course()
    assert not any(worker.children() for worker in cluster.workers)


def test_workers_clean_up_unasked_and_start_again_with_their_guards(cluster, tiny):
    cluster.have_workers(1)
    port = cluster.address.rpartition(":")[2]
    reaches_for_the_scheduler = f"""
        import socket
        try:
            socket.create_connection(("127.0.0.1", {port}), timeout=2).close()
        except PermissionError:
            return "done"
        return "connected"
    """
    answer, unconfined = script(act=reaches_for_the_scheduler), {}
    exec(answer, unconfined)
    assert unconfined["act"]() == "connected"
    with ClusterGrader(tiny, cluster.address, patience=0.5) as remote:
        assert cluster.copies_of_the_course()
        wait_for(lambda: not any(worker.children() for worker in cluster.workers))
        wait_for(lambda: not cluster.copies_of_the_course())
        assert remote.grade({"tiny.py": answer}).score == 7


def test_a_notebook_and_its_supplied_files_reach_the_workers(cluster, tmp_path):
    cluster.have_workers(1)
    assignment = load_assignment(write_source(tmp_path))
    with ClusterGrader(assignment, cluster.address) as remote:
        assert remote.grade(assignment.solved()).score == 3


def test_an_otter_zip_and_its_files_reach_the_workers(cluster, tmp_path):
    cluster.have_workers(1)
    tests = {"q": doctests("q", ">>> text\n'given'", hidden(">>> len(text)\n0"))}
    path = write_zip(tmp_path / "hw.zip", tests, files={"files/data.txt": "given"})
    with ClusterGrader(load_otter(path), cluster.address) as remote:
        assert remote.grade({"hw.ipynb": notebook("text = open('data.txt').read()")}).score == 0.5


def test_a_worker_with_other_versions_refuses(cluster, tiny, tmp_path):
    (info := tmp_path / "pandas-0.1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: pandas\nVersion: 0.1\n")
    cluster.have_workers(1)
    cluster.add_worker({"PYTHONPATH": str(tmp_path)})
    try:
        cluster.wait_for_workers()
        with pytest.raises(
            UserError, match=r"worker at tcp.* pandas is 0\.1 there and [\d.]+ here"
        ):
            ClusterGrader(tiny, cluster.address).__enter__()
        assert not any(worker.children() for worker in cluster.workers)
    finally:
        cluster.have_workers(1)


def test_losing_a_worker_changes_no_grade_and_losing_all_stops_the_run(
    cluster, tiny, local_results
):
    """This one is last, since it ends the cluster."""
    cluster.have_workers(2)
    victim, survivor = cluster.workers
    with ClusterGrader(tiny, cluster.address) as remote, ThreadPoolExecutor() as pool:
        assert len(cluster.copies_of_the_course()) == 2
        idle = victim.children(recursive=True)
        slow = {
            "tiny.py": script(act="import select; select.select([], [], [], 0.5); return 'done'")
        }
        work = [(n, files.copy) for n, files in enumerate([*SUBMISSIONS, slow, slow])]
        results = pool.submit(dict, grade_all(remote, reversed(work)))
        wait_for(lambda: len(victim.children(recursive=True)) > len(idle))  # student code runs
        victim.kill()
        *usual, one, other = (result for _, result in sorted(results.result().items()))
        assert usual == local_results
        assert one.score == other.score == 7
        wait_for(lambda: all(map(has_ended, idle)))

        remote._course = replace(remote._course, patience=0.5)
        survivor.kill()
        with pytest.raises(UserError, match="no workers left"):
            remote.grade(RIGHT)
        cluster.scheduler.kill()
        with pytest.raises(UserError, match="Lost the scheduler"):
            remote.grade(RIGHT)
