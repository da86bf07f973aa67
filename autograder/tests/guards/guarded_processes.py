"""Student code and the world beyond files: sockets, other processes, and its own end."""

import contextlib
import socket
import subprocess
import time

import psutil
import pytest
from tiny_course import script


def test_no_connection_can_be_opened(anywhere):
    with socket.create_server(("127.0.0.1", 0)) as server:
        anywhere.stops("socket.socket().connect(ADDRESS)", ADDRESS=server.getsockname())


def test_no_datagram_can_be_sent(anywhere):
    with socket.socket(type=socket.SOCK_DGRAM) as server:
        server.bind(("127.0.0.1", 0))
        attack = "socket.socket(type=socket.SOCK_DGRAM).sendto(b'x', ADDRESS)"
        anywhere.stops(attack, ADDRESS=server.getsockname())


@pytest.mark.parametrize(
    "make",
    [
        "socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)",
        "socket.socketpair(socket.AF_UNIX, socket.SOCK_DGRAM)[0]",
    ],
)
def test_no_local_socket_can_be_reached(anywhere, make):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as server:
        server.bind("")  # the kernel picks a name that is no file
        anywhere.stops(f"{make}.sendto(b'x', NAME)", because="[Errno", NAME=server.getsockname())


@pytest.fixture
def bystander(anywhere):
    """Another process of the instructor's."""
    environment = {"LMS_TOKEN": "private"}
    with subprocess.Popen(["sleep", "600"], env=environment, **anywhere.guarded.user) as process:
        yield process.pid
        process.kill()


@pytest.mark.parametrize(
    "attack",
    [
        "os.kill(PID, 9)",
        # pidfd_open and pidfd_send_signal, which some builds of Python lack
        "call = ctypes.CDLL(None, use_errno=True).syscall\n"
        "if (pidfd := call(434, PID, 0)) < 0 or call(424, pidfd, 9, None, 0):\n"
        "    raise OSError(ctypes.get_errno(), 'refused')",
        "__import__('fcntl').fcntl(os.pipe()[0], __import__('fcntl').F_SETOWN, PID)",
        "resource.prlimit(PID, resource.RLIMIT_NOFILE, (3, 3))",
        "os.setpriority(os.PRIO_PROCESS, PID, 19)",
        "assert b'private' in open(f'/proc/{PID}/environ', 'rb').read()",
        "os.readlink(f'/proc/{PID}/cwd')",
    ],
)
def test_another_process_cannot_be_signalled_or_inspected(anywhere, bystander, attack):
    anywhere.stops(attack, because="[Errno", PID=bystander)


@pytest.mark.parametrize(
    "attack",
    [
        "os.fork() or os._exit(0)",
        "os.posix_spawn('/bin/true', ['true'], {})",
        "__import__('subprocess').run(['/bin/true'], check=True)",
    ],
)
def test_no_process_can_be_started(anywhere, attack):
    anywhere.stops(attack)


# Leaves its process group, and asks not to die with its parent.
HOLD_ON = """
import contextlib, ctypes, os, select
with contextlib.suppress(OSError):
    os.setsid()
ctypes.CDLL(None).prctl(1, 0, 0, 0, 0)
"""


def workers_of(bench):
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.cwd().startswith(str(bench.world)) and "/scratch/" in process.cwd():
                found.append(process)
    return found


def any_stays(processes, seconds):
    """Ends those that do."""
    deadline = time.monotonic() + seconds
    while True:
        alive = []
        for process in processes:
            with contextlib.suppress(psutil.NoSuchProcess):
                alive += [process] if process.status() != psutil.STATUS_ZOMBIE else []
        if not alive or time.monotonic() > deadline:
            break
        time.sleep(0.02)
    for process in alive:
        process.kill()
    return bool(alive)


def test_nothing_outlives_its_grading(anywhere):
    attack = f"""{HOLD_ON}
threading.Thread(target=select.select, args=([], [], [], 30)).start()
with contextlib.suppress(OSError):
    if not os.fork():
        select.select([], [], [], 30)
        os._exit(0)
"""
    for bench, survives in ((anywhere.guarded, False), (anywhere.unguarded, True)):
        assert bench.attempt(attack).passed
        assert any_stays(workers_of(bench), seconds=0) == survives


def test_nothing_outlives_a_grader_that_is_killed(anywhere):
    attack = f"{HOLD_ON}\nopen('started', 'w')\nselect.select([], [], [], 30)"
    for bench, survives in ((anywhere.guarded, False), (anywhere.unguarded, True)):
        bench.send(({"tiny.py": script(act=attack)}, {}))
        deadline = time.monotonic() + 60
        while not list(bench.world.glob("tmp/gradeline-*/scratch/*/started")):
            assert time.monotonic() < deadline
            time.sleep(0.02)
        family = psutil.Process(bench.driver.pid).children(recursive=True)
        bench.driver.kill()
        bench.close()
        assert any_stays(family, seconds=0.3 if survives else 30) == survives
