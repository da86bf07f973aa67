"""Gradescope's image, built from the zip as its manual describes, and run with its limits."""

import io
import json
import shutil
import subprocess
import tarfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

from machines import run

from gradeline.containers.network import network_files

MEMORY_MB = 768  # of the smallest container
PORT = 8000  # at which the harness listens, inside the container

_CONTAINERFILE = """
FROM {base}
COPY source /autograder/source
COPY harness.py /
RUN install /autograder/source/run_autograder /autograder/run_autograder
RUN cd /network && . ./network.sh && APT_CONFIG=/network/apt.conf bash /autograder/source/setup.sh
"""
_HOST_APT = ("Acquire::Check-Valid-Until", "Acquire::Check-Date", "Acquire::http::Proxy")
# What Docker leaves to root.
_CAPABILITIES = """chown dac_override fowner fsetid kill setgid setuid setpcap net_bind_service
    net_raw sys_chroot mknod audit_write setfcap"""


@dataclass
class Run:
    results: dict
    stdout: str
    cpu_seconds: float
    peak_mb: float
    limit_mb: float
    survivors: list

    def points(self):
        points = {}
        for test in self.results["tests"]:
            if "score" in test:
                (exercise,) = test["tags"]
                points[exercise] = round(points.get(exercise, 0) + test["score"], 2)
        return points


class GradescopeImage:
    def __init__(self, podman, base, bundle):
        self.podman = podman
        context, network = bundle.with_name("context"), bundle.with_name("network")
        self.source = context / "source"
        with zipfile.ZipFile(bundle) as archive:
            archive.extractall(self.source)
        shutil.copyfile(Path(__file__).with_name("gradescope_harness.py"), context / "harness.py")
        (context / "Containerfile").write_text(_CONTAINERFILE.format(base=base))
        network.mkdir()
        apt = run("apt-config", "dump", *_HOST_APT).encode()
        for name, content in (network_files() | {"apt.conf": apt}).items():
            (network / name).write_bytes(content)
        options = ("--network=host", "--layers=false", f"--volume={network}:/network:ro")
        *self.log, self.id = podman("build", *options, context).splitlines()

    def inside(self, *command):
        return self.podman("run", "--rm", "--network=none", self.id, *command)

    def submit(self, files, *, landlock, source=None):
        """`source` replaces files of the zip's."""
        placed = {f"submission/{name}": content for name, content in files.items()}
        placed |= {f"source/{name}": content for name, content in (source or {}).items()}
        placed["submission_metadata.json"] = b'{"id": 1, "users": []}'
        stream = io.BytesIO()
        with tarfile.open(fileobj=stream, mode="w") as archive:
            for name, content in placed.items():
                entry = tarfile.TarInfo(name)
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
        options = ["--rm", "-i", "--network=none", f"--memory={MEMORY_MB}m", "--cap-drop=all"]
        options += [f"--cap-add={name}" for name in _CAPABILITIES.split()]
        options += [] if landlock else [self.podman.without_landlock]
        command = [self.podman.path, "run", *options, self.id, "python3", "/harness.py", str(PORT)]
        done = subprocess.run(command, input=stream.getvalue(), stdout=subprocess.PIPE, check=True)
        return Run(**json.loads(done.stdout))

    def remove(self):
        self.podman("rmi", self.id)
