"""Tells one state of Gradeline's own code from another."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def engine_version(package: Path = _PACKAGE) -> str:
    """A digest of every module, the same on each system and however Gradeline was installed."""
    names = sorted(path.relative_to(package).parts for path in package.rglob("*.py"))
    modules = [(n, package.joinpath(*n).read_text("utf-8")) for n in names if n[0] != "kit"]
    return hashlib.sha256(ascii(modules).encode()).hexdigest()[:16]
