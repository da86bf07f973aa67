"""The stand-in's first process: runs run_autograder as Gradescope does, and measures it."""

import contextlib
import errno
import json
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import pyseccomp

# What Docker leaves to root.
CAPABILITIES = """chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service
    net_raw sys_chroot mknod audit_write setfcap"""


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


if sys.argv[1] == "without-landlock":
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), "landlock_create_ruleset")
    rules.load()

kept = ",".join(["-all", *(f"+{name}" for name in CAPABILITIES.split())])
with open("/autograder/results/stdout", "w") as stdout:
    autograder = subprocess.Popen(
        ["setpriv", f"--bounding-set={kept}", "--inh-caps=-all", "/autograder/run_autograder"],
        cwd="/autograder",
        stdout=stdout,
        stderr=stdout,
    )
peak = 0
while autograder.poll() is None:
    peak = max(peak, megabytes())
    time.sleep(0.02)
time.sleep(0.2)  # for those that were killed to be gone
reap()
used = resource.getrusage(resource.RUSAGE_CHILDREN)
cpu_seconds = used.ru_utime + used.ru_stime
survivors = [process.name for process in others()]
print(json.dumps({"cpu_seconds": cpu_seconds, "peak_mb": peak, "survivors": survivors}))
