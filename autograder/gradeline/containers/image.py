"""The image that grades: the libraries alone. It holds no assignment, and builds itself."""

import base64
import contextlib
import hashlib
import io
import re
import subprocess
import tarfile
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from gradeline.containers.network import network_files, without_tokens
from gradeline.containers.runtime import Runtime, last_words, running_runtime
from gradeline.core.archive import Files
from gradeline.core.errors import UserError
from gradeline.course.assignment import Assignment
from gradeline.gradescope.bundle import IPYTHON_LIBRARIES, NOTEBOOK_LIBRARIES, requirements

PYTHON = "/opt/gradeline/bin/python"

_OLDEST_PYTHON, _USUAL_PYTHON, _NEWEST_PYTHON = (3, 10), (3, 12), (3, 13)
_CHATTER = re.compile(rb"Ignoring \S+: markers|\s+Downloading|\s*$")
_ENDED = b"The recipe ended with "
# It lasts as long as its input, so it ends with this process, however that ends.
_UNPACK_AND_BUILD = (
    "cd /dev/shm && head -c {size} | base64 -d | tar -xo || exit; "
    "(sh recipe.sh 2>&1; printf '\\n{ended}%s\\n' $?) & cat >/dev/null"
)


@dataclass(frozen=True)
class Image:
    runtime: Runtime
    id: str  # changes with every build, and so whenever a library's version may have


@dataclass(frozen=True)
class Recipe:
    base: str
    files: Files

    @property
    def tag(self) -> str:
        return f"gradeline:{hashlib.sha256(ascii(self).encode()).hexdigest()[:16]}"


def recipe_for(assignment: Assignment, base: str | None) -> Recipe:
    """Assignments that name no libraries of their own share one."""
    python = min(max(assignment.python or _USUAL_PYTHON, _OLDEST_PYTHON), _NEWEST_PYTHON)
    texts = {name: Path(__file__).with_name(name).read_text() for name in ("recipe.sh", "start.py")}
    # What students find where Gradeline itself is installed.
    lines = requirements(assignment, also=[*IPYTHON_LIBRARIES, *NOTEBOOK_LIBRARIES, "seaborn"])
    texts["requirements.txt"] = "".join(f"{line}\n" for line in sorted(set(lines)))
    files = {name: text.encode() for name, text in texts.items()}
    return Recipe(base or "python:{}.{}-slim-bookworm".format(*python), files)


def find_or_build(runtimes: list[Runtime], recipe: Recipe, say: Callable[[str], None]) -> Image:
    for runtime in runtimes:
        if image := _find(runtime, recipe):
            return image
    runtime = running_runtime(runtimes)
    say(f"Building the image {recipe.tag} from {recipe.base}. This takes a few minutes, once.")
    _build(runtime, recipe, say)
    if not (image := _find(runtime, recipe)):
        raise UserError(f"{runtime.name} built {recipe.tag}, but does not list it.")
    return image


def _find(runtime: Runtime, recipe: Recipe) -> Image | None:
    answer = runtime.ask("image", "inspect", "--format={{.Id}}", recipe.tag)
    return None if answer.returncode else Image(runtime, answer.stdout.decode().strip())


def _build(runtime: Runtime, recipe: Recipe, say: Callable[[str], None]) -> None:
    """Runs the recipe in a container, and keeps only that container's files.

    `build` would keep a password for the proxy or index in the image's history or, with `--secret`,
    need a plugin that many Dockers lack.
    """
    network = network_files()
    archive = base64.encodebytes(_tar(recipe.files | network))
    script = _UNPACK_AND_BUILD.format(size=len(archive), ended=_ENDED.decode())
    addresses = (network["network.sh"] + recipe.files["requirements.txt"]).decode()
    options = ("--network=host", "--entrypoint=sh", "--", recipe.base, "-c", script)
    name, client = runtime.run(*options, stderr=subprocess.STDOUT)
    assert client.stdin
    assert client.stdout
    try:
        # In a thread, since pulling the base image comes first, and prints.
        threading.Thread(target=_feed, args=(client.stdin, archive), daemon=True).start()
        while (line := client.stdout.readline()) and not line.startswith(_ENDED):
            if not _CHATTER.match(line):
                say(f"  {without_tokens(last_words(line), addresses)}")
        if line.strip() != _ENDED + b"0":
            raise UserError(
                "The image could not be built, so nobody was graded. The cause is above. Check "
                "the network and the assignment's libraries, or give another --base-image."
            )
        say("Saving the image.")
        draft = f"gradeline:{name}"  # if we are killed meanwhile, it may lack files
        try:
            _save(runtime, name, draft)
            if (tagged := runtime.ask("tag", draft, recipe.tag)).returncode:
                raise UserError(f"The image cannot be named: {last_words(tagged.stderr)}")
        finally:
            runtime.ask("rmi", draft)
    finally:
        runtime.remove(name, client)


def _feed(stream: IO[bytes], archive: bytes) -> None:
    """Leaves the stream open, since closing it ends the container."""
    with contextlib.suppress(OSError, ValueError):  # the build has failed, and says why
        stream.write(archive)
        stream.flush()


def _save(runtime: Runtime, container: str, tag: str) -> None:
    pipe = subprocess.PIPE
    with subprocess.Popen([runtime.path, "export", container], stdout=pipe) as export:
        command = [runtime.path, "import", "-", tag]
        saved = subprocess.run(command, stdin=export.stdout, capture_output=True)
    if export.returncode or saved.returncode:
        raise UserError(
            f"{runtime.name} could not save the image, so nobody was graded. Check that its disk "
            f"has 2 GB free.\n{last_words(saved.stderr)}"
        )


def _tar(files: Files) -> bytes:
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return stream.getvalue()
