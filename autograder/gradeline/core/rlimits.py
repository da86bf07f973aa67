"""Limits that the kernel enforces on this process."""

import contextlib
import sys
from pathlib import Path


def limit(kind: int, value: int) -> None:
    import resource  # not on Windows

    with contextlib.suppress(ValueError):  # the limit is already lower
        resource.setrlimit(kind, (value, value))


def limit_memory(megabytes: int) -> None:
    """On top of what the libraries have taken. Only Linux has such a limit."""
    if sys.platform == "linux":
        import resource

        used = int(Path("/proc/self/statm").read_bytes().split()[0]) * resource.getpagesize()
        limit(resource.RLIMIT_AS, used + megabytes * 2**20)
