"""Writes that leave either the old file or the whole new one."""

import os
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, content: str | bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        partial.write_bytes(
            content.encode(errors="replace") if isinstance(content, str) else content
        )
        os.replace(partial, path)
    except OSError as error:  # a full disk names no file, and other faults name the partial one
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            partial.unlink()
