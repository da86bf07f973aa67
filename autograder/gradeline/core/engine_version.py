"""Tells one state of Gradeline's own code from another."""

import hashlib
import os
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def engine_version(package: Path = _PACKAGE) -> str:
    """A digest of every module, the same on each system and however Gradeline was installed."""
    digest = hashlib.sha256()
    for folder, subfolders, names in os.walk(package):
        subfolders[:] = sorted(set(subfolders) - {"kit", "__pycache__"})
        place = Path(folder).relative_to(package).as_posix()
        for name in sorted(name for name in names if name.endswith(".py")):
            with open(os.path.join(folder, name), "rb", buffering=0) as file:
                code = file.read().replace(b"\r\n", b"\n")
            digest.update(f"{place!a} {name!a} {len(code)}\n".encode() + code)
    return digest.hexdigest()[:16]
