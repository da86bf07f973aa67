"""Turns a freshly forked process into a confined worker."""

import ctypes
import os
import resource
import signal
import tempfile
from pathlib import Path

from gradeline.core import rlimits
from gradeline.core.scratch import MAX_FILE_BYTES
from gradeline.protocol.guards import Guards, GuardsUnavailable, Site
from gradeline.server import filesystem, syscalls

MAX_OPEN_FILES = 64

_PR_SET_PDEATHSIG = 1
_FIRST_UID = 20_000  # plus the process id, within the 65,536 that a container may be given
_CAPABILITY_VERSION = 0x20080522
_CAP_DAC_READ_SEARCH = 1 << 2


def require_support(guards: Guards) -> None:
    """What can be told without confining anything. The probe finds the rest."""
    if guards.landlock and not filesystem.landlock_works():
        raise GuardsUnavailable(filesystem.why_no_landlock())
    if guards.user and os.geteuid() != 0:
        raise GuardsUnavailable("only root can give student code a user of its own")
    if guards.seccomp:
        if not syscalls.takes_filters():
            raise GuardsUnavailable("this kernel refuses seccomp filters")
        try:
            ctypes.CDLL("libseccomp.so.2")
        except OSError as error:
            raise GuardsUnavailable("libseccomp is not installed") from error


class Confiner:
    def __init__(self, site: Site) -> None:
        self.site = site
        require_support(site.guards)
        self.filter = b""
        self._failure: OSError | None = None
        if site.guards.seccomp:
            try:
                self.filter = syscalls.compile_filter()
            except (OSError, RuntimeError) as error:
                raise GuardsUnavailable(f"libseccomp is too old ({error})") from error

    def confine_server(self) -> None:
        """Only a worker can report a failure, so each of them does."""
        try:
            if self.site.guards.landlock:
                filesystem.confine_server(self.site)
        except OSError as error:
            self._failure = error

    def confine_worker(self, scratch: Path, memory_mb: int) -> None:
        _move_in(scratch, self.site)
        rlimits.limit(resource.RLIMIT_CORE, 0)
        rlimits.limit(resource.RLIMIT_FSIZE, MAX_FILE_BYTES)
        rlimits.limit(resource.RLIMIT_NOFILE, MAX_OPEN_FILES)
        rlimits.limit_memory(memory_mb)
        try:
            self._raise_guards(scratch)
        except OSError as error:
            raise GuardsUnavailable(f"confining a process failed ({error.strerror})") from error

    def _raise_guards(self, scratch: Path) -> None:
        if self._failure:
            raise self._failure
        guards = self.site.guards
        if guards.landlock:
            filesystem.confine_worker(self.site, scratch)
        if guards.user:
            _become_nobody(scratch)
        elif guards and os.geteuid() == 0:
            _drop_capabilities()
        syscalls.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # a change of user would clear it
        if guards.seccomp:
            syscalls.load_filter(self.filter)


def _move_in(scratch: Path, site: Site) -> None:
    os.chdir(scratch)
    for given, place in ((site.data, "data"), (site.supplied, ".")):
        for folder, _, names in os.walk(given):
            here = place + folder.removeprefix(str(given))
            os.makedirs(here, exist_ok=True)
            for name in names:
                os.symlink(f"{folder}/{name}", f"{here}/{name}")
    tempfile.tempdir = str(scratch)
    os.environ.update(dict.fromkeys(("HOME", "TMPDIR", "MPLCONFIGDIR"), str(scratch)))


def _become_nobody(scratch: Path) -> None:
    user = _FIRST_UID + os.getpid() % 40_000
    for folder, _, _ in os.walk(scratch, topdown=False):
        os.chown(folder, user, user)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)


def _drop_capabilities() -> None:
    """Root keeps the right to read the libraries, wherever they lie. Landlock bounds it."""
    header = (ctypes.c_uint32 * 2)(_CAPABILITY_VERSION, 0)
    held = (ctypes.c_uint32 * 6)()
    syscalls.libc.capget(header, held)
    kept = held[1] & _CAP_DAC_READ_SEARCH
    if syscalls.libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)):
        raise OSError(ctypes.get_errno(), "capabilities cannot be dropped")
