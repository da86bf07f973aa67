"""The `docker` or `podman` command. Only what both accept is used."""

import atexit
import contextlib
import os
import re
import shutil
import subprocess
import tempfile
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gradeline.core.errors import UserError

CHOICE = "GRADELINE_CONTAINER_PROGRAM"

_ANSWER_SECONDS = 60
_REMOVAL_SECONDS = 600
_CREDENTIALS = re.compile(r"(?<=://)[^/\s]*@")
_SHOWN_LINES = 15


@dataclass(frozen=True)
class Runtime:
    path: str

    @property
    def name(self) -> str:
        return Path(self.path).stem

    def ask(self, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
        """For what takes a moment, unless the daemon hangs."""
        command = [self.path, *arguments]
        try:
            return subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_ANSWER_SECONDS
            )
        except subprocess.TimeoutExpired:
            silence = f"No answer in {_ANSWER_SECONDS} seconds.".encode()
            return subprocess.CompletedProcess(command, 1, b"", silence)

    def start(self, *arguments: str, **streams: Any) -> "subprocess.Popen[bytes]":
        """Ctrl-C reaches only us, and we remove the container."""
        return subprocess.Popen([self.path, *arguments], start_new_session=True, **streams)

    def run(self, *arguments: str, **streams: Any) -> "tuple[str, subprocess.Popen[bytes]]":
        """Starts a container that reads from us, and whose output is in no log. Gives its name.

        Send it only text. Podman looks for the keys that detach even where there is no terminal,
        and on macOS and Windows it refuses to do without them.
        """
        name = f"gradeline-{uuid.uuid4().hex[:12]}"
        options = ("--interactive", "--log-driver=none", "--stop-signal=SIGKILL", "--user=0:0")
        keys = "--detach-keys=ctrl-p,ctrl-q"
        command = ("run", f"--name={name}", "--rm", keys, *options, *arguments)
        # Where a container runs out of memory, Podman leaves a file `oom` in its working folder.
        folder = tempfile.mkdtemp(prefix="gradeline-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        pipe = subprocess.PIPE
        return name, self.start(*command, stdin=pipe, stdout=pipe, cwd=folder, **streams)

    def remove(self, name: str, client: "subprocess.Popen[bytes]") -> None:
        """The client goes first, or it might still create the container."""
        client.kill()
        client.wait()
        # It carries on without us, after another Ctrl-C or a long wait.
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.start("rm", "--force", name, **quiet).wait(_REMOVAL_SECONDS)
        assert client.stdin
        with contextlib.suppress(OSError):
            client.stdin.close()


def installed_runtimes() -> list[Runtime]:
    chosen = os.environ.get(CHOICE)
    found = map(shutil.which, [chosen] if chosen else ["docker", "podman"])
    runtimes = [Runtime(os.path.abspath(path)) for path in found if path]
    if chosen and not runtimes:
        raise UserError(f"{CHOICE} is {chosen}, but there is no such program.")
    return runtimes


def running_runtime(runtimes: list[Runtime]) -> Runtime:
    complaints = []
    for runtime in runtimes:
        if not (answer := runtime.ask("info")).returncode:
            return runtime
        complaints.append(f"{runtime.name} says: {last_words(answer.stderr)}")
    raise UserError(
        f"Cannot reach {' or '.join(runtime.name for runtime in runtimes)}, so nobody was graded. "
        "Start it (open Docker Desktop, or run `podman machine start`), check that your account "
        "may use it, and grade again.\n" + "\n".join(complaints)
    )


def last_words(output: bytes) -> str:
    """The end of what a program printed, without the passwords in any address."""
    lines = output[-20_000:].decode(errors="replace").strip().splitlines()[-_SHOWN_LINES:]
    return _CREDENTIALS.sub("", "\n".join(lines))
