"""Starts the warm server, from the process that the instructor runs."""

import os
import pickle
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

from gradeline import server
from gradeline.core.environment import ONE_THREAD_NO_WINDOW
from gradeline.core.errors import UserError
from gradeline.core.scratch import copy_files
from gradeline.protocol.channel import Channel
from gradeline.protocol.guards import Guards, GuardsUnavailable, Site

_ENVIRONMENT = {
    **ONE_THREAD_NO_WINDOW,
    "JOBLIB_MULTIPROCESSING": "0",
    "LOKY_MAX_CPU_COUNT": "1",
    "MALLOC_ARENA_MAX": "1",
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
    "PATH": os.defpath,
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
}
# What the libraries need in order to load and to compute correctly on this machine.
_INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")
_START = Path(server.__file__).with_name("__main__.py")


class WarmServer:
    """Closing it, or the death of this process, ends every process that it started."""

    def __init__(
        self,
        guards: Guards,
        data: Mapping[str, Path],
        protected: Iterable[Path],
        preload: Iterable[str],
        files: Mapping[str, Path | bytes] | None = None,
        *,
        runs_notebooks: bool = False,
    ) -> None:
        """Each worker can read `data` in its data/, and `files` at their paths."""
        if not hasattr(os, "fork"):
            raise GuardsUnavailable("on Windows, grading runs inside WSL2")
        folder = Path(tempfile.mkdtemp(prefix="gradeline-")).resolve()
        private = tuple(path.resolve() for path in protected)
        site = Site(folder, guards, private, tuple(preload), runs_notebooks)
        try:
            _furnish(site, data, files or {})
        except OSError as error:
            shutil.rmtree(folder)
            raise UserError(
                f"The temporary folder {folder.parent} cannot be written: {error.strerror}. "
                "Make room, or set TMPDIR to another folder."
            ) from error
        ours, theirs = socket.socketpair()
        with theirs:
            self._process = subprocess.Popen(
                [sys.executable, _START, str(theirs.fileno()), *_import_path()],
                env=_ENVIRONMENT
                | {name: os.environ[name] for name in _INHERITED if name in os.environ},
                cwd=folder,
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


def _furnish(site: Site, data: Mapping[str, Path], files: Mapping[str, Path | bytes]) -> None:
    for folder, copied in ((site.data, data), (site.supplied, files)):
        folder.mkdir()
        copy_files(copied, folder)
    for path in site.folder.rglob("*"):
        path.chmod(0o755 if path.is_dir() else 0o444)
    site.scratch.mkdir()
    for folder in (site.folder, site.scratch):
        folder.chmod(0o711)


def _import_path() -> list[str]:
    """Without the current folder, where a student's numpy.py may lie, or the command's own."""
    package_parent = str(Path(__file__).resolve().parents[2])
    others = (os.getcwd(), os.path.dirname(os.path.realpath(sys.argv[0])))
    entries = [e for e in sys.path if e.endswith("-packages") or os.path.abspath(e) not in others]
    return list(dict.fromkeys([*entries, package_parent]))
