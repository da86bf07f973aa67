"""The container's first process: runs run_autograder as Gradescope does, and measures it."""

import contextlib
import json
import os
import resource
import socket
import subprocess
import sys
import time
from pathlib import Path


def others():
    return [path for path in Path("/proc").glob("[0-9]*") if path.name != "1"]


def megabytes():
    """Each shared page counts once."""
    total = 0
    for process in others():
        with contextlib.suppress(OSError, IndexError):
            total += int((process / "smaps_rollup").read_text().split("Pss:")[1].split()[0])
    return total / 1024


def reap():
    with contextlib.suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass


def limit_mb():
    names = ("memory.max", "memory/memory.limit_in_bytes")
    (path,) = filter(Path.exists, (Path("/sys/fs/cgroup", name) for name in names))
    return int(path.read_text()) / 2**20


results = Path("/autograder/results")
results.mkdir()
subprocess.run(["tar", "-xC", "/autograder"], check=True)
subprocess.run(["chmod", "-R", "a+rX", "/autograder"], check=True)  # as Gradescope leaves it
server = socket.create_server(("127.0.0.1", int(sys.argv[1])))  # for student code to try
with open(results / "stdout", "w") as stdout:
    autograder = subprocess.Popen(
        "/autograder/run_autograder", cwd="/autograder", stdout=stdout, stderr=stdout
    )
peak = 0
while autograder.poll() is None:
    peak = max(peak, megabytes())
    time.sleep(0.02)
time.sleep(0.2)  # for those that were killed to be gone
reap()
used = resource.getrusage(resource.RUSAGE_CHILDREN)
found = {
    "results": json.loads((results / "results.json").read_text()),
    "stdout": (results / "stdout").read_text(),
    "cpu_seconds": used.ru_utime + used.ru_stime,
    "peak_mb": peak,
    "limit_mb": limit_mb(),
    "survivors": [process.name for process in others()],
}
print(json.dumps(found))
