"""Tells one state of Gradeline's own code from another."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def engine_version(package: Path = _PACKAGE) -> str:
    """A digest of every module, the same on each system and however Gradeline was installed."""
    start = len(package.parts)
    digest = hashlib.sha256()
    for name, path in sorted((path.parts[start:], path) for path in package.rglob("*.py")):
        if name[0] != "kit":
            code = path.read_bytes().replace(b"\r\n", b"\n")
            digest.update(f"{name!a} {len(code)}\n".encode() + code)
    return digest.hexdigest()[:16]
