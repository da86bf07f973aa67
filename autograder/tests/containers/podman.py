"""Podman with a store of its own, and a base image that needs no registry. Needs root."""

import hashlib
import json
import os
import resource
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from machines import CACHE, run

from gradeline.containers.runtime import CHOICE

MORE = "GRADELINE_TEST_RUN_OPTIONS"  # further options for each `podman run`

_LABEL = f"tests={os.getpid()}"
_WRAPPER = """#!/bin/sh
export CONTAINERS_CONF={home}/containers.conf
if [ "$1" = run ]; then shift; set -- run ${more} "$@"; fi
exec {podman} --root {home}/store --runroot /run/{name} --runtime runc "$@"
"""
_WITHOUT_LANDLOCK = {
    "defaultAction": "SCMP_ACT_ALLOW",
    "syscalls": [
        {"names": ["landlock_create_ruleset"], "action": "SCMP_ACT_ERRNO", "errnoRet": 38}
    ],
}


class Podman:
    def __init__(self):
        assert os.geteuid() == 0, "debootstrap needs root"
        assert shutil.which("podman"), "install podman, runc and debootstrap"
        self.home = CACHE / "podman"
        self.home.mkdir(parents=True, exist_ok=True)
        self.path = self.home / "podman"
        limits = {"nofile": resource.RLIMIT_NOFILE, "nproc": resource.RLIMIT_NPROC}
        # Podman's own are higher than root may ask for on some machines.
        highest = {name: resource.getrlimit(kind)[1] % 2**63 for name, kind in limits.items()}
        listed = ["{0}={1}:{1}".format(name, min(most, 4096)) for name, most in highest.items()]
        texts = {
            "containers.conf": f"[containers]\ndefault_ulimits = {json.dumps(listed)}\n",
            "without-landlock.json": json.dumps(_WITHOUT_LANDLOCK),
            "podman": _WRAPPER.format(
                home=shlex.quote(str(self.home)),
                podman=shutil.which("podman"),
                name=CACHE.name,
                more=MORE,
            ),
        }
        for name, text in texts.items():
            (self.home / name).write_text(text)
        self.path.chmod(0o755)
        self.without_landlock = f"--security-opt=seccomp={self.home}/without-landlock.json"

    def __call__(self, *arguments, **options):
        return run(self.path, *arguments, **options)

    def has(self, image):
        return not subprocess.run([self.path, "image", "exists", image]).returncode

    def containers(self):
        """Those that this process's commands have started."""
        return self("ps", "--all", "--quiet", f"--filter=label={_LABEL}").split()

    def environment(self, base, *options):
        """For `gradeline grade`."""
        options += (f"--label={_LABEL}",)
        chosen = {CHOICE: str(self.path), "GRADELINE_BASE_IMAGE": base, MORE: " ".join(options)}
        return os.environ | chosen

    def base_like_gradescopes(self):
        """Minimal Debian, with Python 3.10 from conda-forge."""

        def add_python(root):
            place = ("--prefix", root / "opt/python", "--relocate-prefix", "/opt/python")
            run(
                "micromamba",
                "create",
                "-y",
                "--always-copy",
                *place,
                "-cconda-forge",
                "python=3.10",
            )
            (root / "usr/local/bin/python3").symlink_to("/opt/python/bin/python3")

        return self._base("python3.10", add_python)

    def base_with_our_python(self):
        """For comparing speed, since builds of Python differ by more than a container costs."""

        def add_python(root):
            unused = shutil.ignore_patterns("site-packages", "test", "*.opt-?.pyc", "*.a")
            shutil.rmtree(root / "usr/local")
            shutil.copytree(sys.base_prefix, root / "usr/local", symlinks=True, ignore=unused)
            run("ldconfig", "-r", root)

        assert sys.base_prefix != "/usr", "this needs a Python in a folder of its own"
        return self._base(hashlib.sha256(sys.version.encode()).hexdigest()[:8], add_python)

    def _base(self, tag, add_python):
        image = f"localhost/gradeline-base:{tag}"
        if not self.has(image):
            with tempfile.TemporaryDirectory(dir=self.home) as folder:
                root = Path(folder, "root")
                run("cp", "-a", self._debian(), root)
                add_python(root)
                run("tar", "-C", root, "-cf", f"{root}.tar", ".")
                self("import", f"{root}.tar", image)
        return image

    def _debian(self):
        root = self.home / "debian"
        if not root.is_dir():
            partial = root.with_suffix(".partial")
            shutil.rmtree(partial, ignore_errors=True)
            libraries = "--include=ca-certificates,libexpat1,libreadline8,libsqlite3-0"
            run("debootstrap", "--variant=minbase", libraries, "bookworm", partial)
            partial.rename(root)
        return root
