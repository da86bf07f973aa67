"""Starts the warm server, from the process that the instructor runs."""

import os
import pickle
import socket
import subprocess
import sys
import threading
from pathlib import Path

from gradeline import server
from gradeline.pool.site import ENVIRONMENT, import_path
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import Site

# What the libraries need in order to load and to compute correctly on this machine.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_START = Path(server.__file__).with_name("__main__.py")


class WarmServer:
    """Closing it, or the death of this process, ends every process that it started."""

    def __init__(self, site: Site) -> None:
        for path in site.folder.rglob("*"):
            path.chmod(0o755 if path.is_dir() else 0o444)
        for folder in (site.folder, site.scratch):
            folder.chmod(0o711)
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, _START, str(theirs.fileno()), *import_path()],
                env=ENVIRONMENT | inherited | {"PATH": os.defpath},
                cwd=site.folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        self._control = Channel(ours)
        self._control.send(pickle.dumps(site))
        self._lock = threading.Lock()

    def wait_until_warm(self) -> None:
        if error := pickle.loads(self._control.receive()):
            raise error

    def start_judge(self) -> Channel:
        ours, theirs = socket.socketpair()
        with theirs, self._lock:
            socket.send_fds(self._control.stream, [b"+"], [theirs.fileno()])
        return Channel(ours)

    def close(self) -> None:
        self._control.stream.close()
        self._process.wait()
