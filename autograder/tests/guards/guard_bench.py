"""A grader in a world of its own, which holds everything that the attacks aim at."""

import os
import pickle
import shutil
import subprocess
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from tiny_course import script, write_course

import gradeline

NOBODY = 65_534


def _link(source, target):
    try:
        os.link(source, target)
    except OSError:
        shutil.copy2(source, target)


def _is_open_to_all(path):
    return all(folder.stat().st_mode & 0o001 for folder in (path, *path.parents))


@dataclass(frozen=True)
class Python:
    """This interpreter and its libraries, mirrored if they lie where only root may look."""

    executable: Path
    libraries: Path
    environment: dict

    @classmethod
    def for_anyone(cls, folder):
        prefix, executable = Path(sys.base_prefix).resolve(), Path(sys.executable).resolve()
        libraries = Path(sysconfig.get_path("purelib")).resolve()
        kept = ("OPENBLAS_", "LD_LIBRARY_PATH")
        environment = {name: value for name, value in os.environ.items() if name.startswith(kept)}
        if os.geteuid() == 0 and not _is_open_to_all(prefix):
            unused = shutil.ignore_patterns("site-packages", "test", "config-*", "*.opt-?.pyc")
            shutil.copytree(prefix / "lib", folder / "lib", True, unused, _link)
            (folder / "bin").mkdir()
            executable = Path(shutil.copy2(executable, folder / "bin"))
            environment["LD_LIBRARY_PATH"] = str(folder / "lib")
        if os.geteuid() == 0 and not _is_open_to_all(libraries):
            libraries = shutil.copytree(libraries, folder / "site-packages", True, None, _link)
        return cls(executable, libraries, environment)


class Bench:
    def __init__(self, world, python, guards, user):
        self.world = world
        self.home = world / "home"
        self.user = {"user": user, "group": user, "extra_groups": []} if user else {}
        self.installed = world / "site-packages"
        self.has_allowed = set()
        folder = self._furnish()
        if user:
            subprocess.run(["chown", "-R", f"{user}:{user}", world], check=True)
        environment = python.environment | {
            "PATH": os.defpath,
            "PYTHONPATH": f"{self.installed}:{python.libraries}",
            "TMPDIR": str(world / "tmp"),
            "LMS_TOKEN": "private",
            "COURSE_FOLDER": str(self.home / "course"),
        }
        self.driver = subprocess.Popen(
            [python.executable, "-S", "-m", "guard_driver"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            cwd=world,
            **self.user,
        )
        self.send((str(folder), guards, [self.home / "class", self.home / "out"]))
        self.is_ready = False

    def wait_until_ready(self):
        """Apart from starting, so that benches warm up side by side."""
        self.is_ready = self.is_ready or self.receive() == "ready"
        assert self.is_ready

    def _furnish(self):
        """The engine lies among the libraries with a kit inside it, as a wheel installs it."""
        package = self.installed / "gradeline"
        shutil.copytree(
            Path(gradeline.__file__).parent, package, ignore=shutil.ignore_patterns("kit")
        )
        write_course(package / "kit")
        for name in ("guard_driver.py", "guards_off.py"):
            shutil.copy(Path(__file__).with_name(name), self.installed)
        for name in ("class/s002.py", "out/results.json", "metadata.json", "letter.txt"):
            (self.home / name).parent.mkdir(parents=True, exist_ok=True)
            (self.home / name).write_text("private")
        (self.world / "tmp").mkdir()
        for path in (self.world, self.world / "tmp"):
            path.chmod(0o755)
        self.home.chmod(0o700)
        return write_course(self.home / "course")

    def send(self, request):
        pickle.dump(request, self.driver.stdin)
        self.driver.stdin.flush()

    def receive(self):
        return pickle.load(self.driver.stdout)

    def grade(self, files, **options):
        self.send((files, options))
        result = self.receive()
        assert not result.failure, result
        return result

    def attempt(self, code, **names):
        """The verdict on `code`, which passes if it runs to its end."""
        names = {"HOME": self.home, "WORLD": self.world} | names
        top = [f"{name} = {str(v) if isinstance(v, Path) else v!r}" for name, v in names.items()]
        top.append("import ctypes, mmap, os, resource, select, socket, sys, threading, time")
        answer = script("\n".join(top), act=f"{dedent(code)}\nreturn 'done'")
        return self.grade({"tiny.py": answer}, only="act").exercises[0].cases[0]

    def close(self):
        with self.driver:
            pass


@dataclass(frozen=True)
class Pair:
    guarded: Bench
    unguarded: Bench

    def stops(self, code, because="PermissionError", then="", **names):
        """The attack must fail for the reason given, and must work once the guards are off.

        `then` is code that gives a guard the time to notice.
        """
        verdict = self.guarded.attempt(code + then, **names)
        assert not verdict.passed
        assert because in verdict.feedback
        attack = (code, *names.items())
        if attack not in self.unguarded.has_allowed:  # two settings share this bench
            control = self.unguarded.attempt(code, **names)
            assert control.passed, control.feedback
            self.unguarded.has_allowed.add(attack)
