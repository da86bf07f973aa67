"""Landlock rules: a worker reads libraries and its data, and writes its scratch folder."""

import ctypes
import errno
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

from landlock import FSAccess, LandlockError, Ruleset, landlock_abi_version

from gradeline.protocol.guards import Site

_READ = FSAccess.READ_FILE | FSAccess.READ_DIR
_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/usr/share/zoneinfo"),
    *("/etc/ld.so.cache", "/etc/localtime", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
)


def why_no_landlock() -> str:
    """Red Hat's kernels are new enough, and others have it but leave it off."""
    landlock_works()
    if ctypes.get_errno() == errno.EOPNOTSUPP:
        return "Landlock is switched off in this kernel"
    return "this kernel offers no Landlock"


def landlock_works() -> bool:
    try:
        ctypes.set_errno(0)
        return bool(landlock_abi_version() >= 1)
    except (LandlockError, OSError, ValueError):
        return False


@cache
def _libraries() -> list[Path]:
    paths = [*_SYSTEM, sysconfig.get_path("stdlib"), os.path.join(sys.base_prefix, "lib")]
    paths += [entry for entry in sys.path if entry.endswith(("-packages", "lib-dynload"))]
    return sorted({Path(path).resolve() for path in paths if os.path.exists(path)})


def confine_server(site: Site) -> None:
    """The many rules that cut secrets out of the libraries. Workers inherit them."""
    libraries = _libraries()
    copies = ("gradeline", "python3*/*-packages/gradeline", "*-packages/gradeline")
    secrets = [kit for root in libraries for pattern in copies for kit in root.glob(pattern)]
    secrets += [Path(__file__).parents[1], *site.protected]
    cut = [secret.resolve() for secret in secrets]
    readable = [path for root in libraries for path in _without(root, cut)]
    readable += [site.data, site.supplied, Path("/proc")]
    _restrict(readable, site.scratch, listable=libraries)


def confine_worker(site: Site, scratch: Path) -> None:
    """A second, short list, which keeps workers apart. A path must pass both."""
    _restrict([*_libraries(), site.data, site.supplied, Path("/proc/self")], scratch)


def _without(root: Path, secrets: list[Path]) -> Iterator[Path]:
    """Landlock only allows, so a folder that holds a secret is allowed part by part."""
    if root in secrets:
        return
    inside = [secret for secret in secrets if secret.is_relative_to(root)]
    if not inside:
        yield root
        return
    for child in root.iterdir():
        if not child.is_symlink():
            yield from _without(child, inside)


def _restrict(readable: Iterable[Path], writable: Path, listable: Iterable[Path] = ()) -> None:
    ctypes.set_errno(0)  # the bindings take any errno for a failure
    rules = Ruleset()
    for path in readable:
        rules.allow(path, rules=_READ if path.is_dir() else FSAccess.READ_FILE)
    rules.allow(*filter(Path.is_dir, listable), rules=FSAccess.READ_DIR)
    rules.allow(os.devnull, rules=rules.restrict_rules & FSAccess.all_file())
    rules.allow(writable)
    rules.apply()
    os.close(rules._fd)
