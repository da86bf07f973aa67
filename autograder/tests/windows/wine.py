"""Windows' Python from conda-forge, under wine, with Gradeline installed from this checkout."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from machines import CACHE, run

from gradeline.course.assignment import kit

_VERSION = "3.11"  # from 3.12 on, `platform` makes a call that wine 8 lacks


def _install(python, *arguments):
    target = ("--target", python / "Lib/site-packages", "--python-platform", "windows")
    uv = (sys.executable, "-m", "uv", "pip", "install", "--quiet", "--link-mode=copy")
    run(*uv, *target, "--python-version", _VERSION, "-c", kit() / "constraints.txt", *arguments)


def _add_random_numbers(python):
    """Libraries written in Rust ask for them by a name that wine 8 lacks."""
    exports = python / "bcryptprimitives.def"
    exports.write_text("EXPORTS\nProcessPrng = advapi32.SystemFunction036\n")
    run(
        "x86_64-w64-mingw32-ld", "--shared", "--entry=0", exports, "-o", exports.with_suffix(".dll")
    )


class Wine:
    def __init__(self):
        pins = hashlib.sha256((kit() / "constraints.txt").read_bytes()).hexdigest()[:8]
        home = CACHE / f"windows-{pins}"
        self.python = home / "python"
        self.environment = {
            k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "GRADELINE"))
        } | {
            "WINEPREFIX": str(home / "wine"),
            "WINEDEBUG": "-all",
            # NumPy needs Microsoft's C library, which comes with this Python.
            "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe=d",
        }
        if not (home / "ready").exists():
            shutil.rmtree(home, ignore_errors=True)
            place = ("--prefix", self.python, "--platform", "win-64", "-cconda-forge")
            run("micromamba", "create", "-y", "--always-copy", *place, f"python={_VERSION}")
            _add_random_numbers(self.python)
            run("wine", "winecfg", "-v", "win10", env=self.environment)
            (home / "ready").touch()
        _install(self.python, "--reinstall-package", "gradeline", kit())

    def start(self, *arguments, cwd):
        """Windows' Python takes only pipes for its standard streams here."""
        command = ["wine", self.python / "python.exe", "-m", "gradeline", *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=cwd, env=self.environment, encoding="cp1252", **pipes)

    def gradeline(self, *arguments, cwd: Path, code=0):
        process = self.start(*arguments, cwd=cwd)
        output = process.communicate()[0]
        assert process.returncode == code, output
        return output

    def close(self):
        """Ends the processes of our own prefix alone."""
        subprocess.run(["wineserver", "--kill"], env=self.environment)
