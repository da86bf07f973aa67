"""Keeps the command's memory near what it is using."""

import ctypes
import platform
import sys

_M_ARENA_MAX = -8


def share_one_heap() -> None:
    """With a heap each, every thread keeps room for several copies of the largest submission."""
    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
