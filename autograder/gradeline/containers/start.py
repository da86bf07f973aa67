"""The container's first process. It is part of the image; Gradeline and the course are not."""

import base64
import os
import pickle
import stat
import sys
from pathlib import Path
from typing import Any

ROOT = Path("/autograder")
# Without Landlock, these would let one student's code leave data for another's.
_SHARED = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")


def receive() -> Any:
    """The command's next message. Raises EOFError once the command has gone."""
    line = sys.stdin.buffer.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    return pickle.loads(base64.b64decode(line))


def unpack(root: Path) -> None:
    """The command's first message is the engine and the course."""
    root.mkdir(mode=0o700)
    for name, content in receive().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    sys.path.insert(0, str(root / "engine"))


if __name__ == "__main__":
    for shared in filter(os.path.isdir, _SHARED):
        os.chmod(shared, os.stat(shared).st_mode & ~stat.S_IWOTH)
    unpack(ROOT)
    from gradeline.containers.inside import serve
    from gradeline.gradescope.container import image_guards

    serve(ROOT, image_guards())
