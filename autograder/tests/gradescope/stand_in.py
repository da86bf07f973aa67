"""A stand-in for Gradescope's container: minimal Debian, with Python 3.10 from conda-forge."""

import json
import os
import shutil
import subprocess
import zipfile
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "gradeline-stand-in"

_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
_ENTER = 'mount -t proc proc "$0/proc" && exec chroot "$0" "$@"'
# How this machine reaches its package servers, and what its processor needs.
_HOST_FILES = ("etc/resolv.conf", "etc/hosts", "etc/ssl/certs/ca-certificates.crt")
_HOST_APT = ("Acquire::Check-Valid-Until", "Acquire::Check-Date", "Acquire::http::Proxy")
_HOST_VARIABLES = ("PIP_CERT", "PIP_INDEX_URL", "OPENBLAS_", "HTTP_PROXY", "HTTPS_PROXY")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, f"{command}\n{done.stdout[-3000:]}\n{done.stderr[-3000:]}"
    return done.stdout


def clean_root():
    """Built once. Nothing of Gradeline's ever enters it."""
    if not CACHE.is_dir():
        root = CACHE.with_suffix(".partial")
        shutil.rmtree(root, ignore_errors=True)
        root.mkdir(parents=True)
        run("debootstrap", "--variant=minbase", "--include=ca-certificates", "bookworm", root)
        place = ("--prefix", root / "opt/python", "--relocate-prefix", "/opt/python")
        run("micromamba", "create", "-y", "--always-copy", *place, "-cconda-forge", "python=3.10")
        (root / "usr/local/bin/python3").symlink_to("/opt/python/bin/python3")
        root.rename(CACHE)
    return CACHE


@dataclass
class Run:
    results: dict
    stdout: str
    cpu_seconds: float
    peak_mb: float
    survivors: list

    def points(self):
        points = {}
        for test in self.results["tests"]:
            if "score" in test:
                (exercise,) = test["tags"]
                points[exercise] = round(points.get(exercise, 0) + test["score"], 2)
        return points


class StandIn:
    def __init__(self, root, bundle):
        self.root = root
        self.autograder = root / "autograder"
        run("cp", "-a", clean_root(), root)
        for name in _HOST_FILES:
            shutil.copyfile(f"/{name}", root / name)
        (root / "etc/apt/apt.conf.d/99host").write_text(run("apt-config", "dump", *_HOST_APT))
        with zipfile.ZipFile(bundle) as archive:
            archive.extractall(self.autograder / "source")
        shutil.copyfile(
            self.autograder / "source/run_autograder", self.autograder / "run_autograder"
        )
        (self.autograder / "run_autograder").chmod(0o755)
        shutil.copyfile(Path(__file__).with_name("stand_in_harness.py"), root / "harness.py")
        self.inside("bash", "/autograder/source/setup.sh")

    def inside(self, *command):
        environment = {k: v for k, v in os.environ.items() if k.upper().startswith(_HOST_VARIABLES)}
        apart = ("unshare", "--mount", "--pid", "--fork", "--kill-child")
        environment |= {"PATH": _PATH, "HOME": "/root"}
        return run(*apart, "sh", "-c", _ENTER, self.root, *command, env=environment)

    def submit(self, files, *, landlock):
        """With every mode as open as Gradescope leaves it."""
        for name in ("submission", "results"):
            shutil.rmtree(self.autograder / name, ignore_errors=True)
            (self.autograder / name).mkdir()
        for name, content in files.items():
            path = self.autograder / "submission" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        (self.autograder / "submission_metadata.json").write_text('{"id": 1, "users": []}')
        run("chmod", "-R", "a+rX", self.autograder)
        mode = "with-landlock" if landlock else "without-landlock"
        figures = json.loads(self.inside("/opt/gradeline/bin/python", "/harness.py", mode))
        results = json.loads((self.autograder / "results/results.json").read_text())
        return Run(results, (self.autograder / "results/stdout").read_text(), **figures)
