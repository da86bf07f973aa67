"""Starts the engine that a handout carries in `_checks/engine.zip`.

A handout imports this module and `notebook` as parts of `_checks`, before `gradeline` is on the
path. So what they import at the top is relative, and needs only the standard library.
"""

import gc
import marshal
import sys
import zipfile
from importlib.util import MAGIC_NUMBER, source_hash
from pathlib import Path
from typing import TYPE_CHECKING

from ..core.atomic import write_atomically
from ..core.zipping import reproducible_zip
from . import prepare_process

if TYPE_CHECKING:
    import pytest

ENGINE = "_checks/engine.zip"
COMPILED_ENGINES = "_checks/__pycache__/engine-*.zip"

_UNCHECKED_HASH = (1).to_bytes(4, "little")  # in a .pyc's header, by PEP 552


def add_checks_to_pytest(config: "pytest.Config") -> None:
    gc.disable()  # this short run is mostly imports, which collecting only slows
    sys.path.insert(0, compiled_engine(config.rootpath))
    prepare_process()
    from gradeline.checks.pytest_plugin import Checks

    config.pluginmanager.register(Checks(config))


def compiled_engine(handout: Path) -> str:
    """The zip to import from. Python caches no bytecode for a zip, so this keeps a copy with it."""
    engine = handout / ENGINE
    # The hash differs from one version of Python to the next.
    copy = handout / COMPILED_ENGINES.replace("*", source_hash(engine.read_bytes()).hex())
    try:
        if not copy.is_file():
            write_atomically(copy, _with_bytecode(engine))
    except OSError:  # a read-only folder
        return str(engine)
    return str(copy)


def _with_bytecode(engine: Path) -> bytes:
    with zipfile.ZipFile(engine) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    for name, source in list(files.items()):
        code = marshal.dumps(compile(source, str(engine / name), "exec"))
        files[f"{name}c"] = MAGIC_NUMBER + _UNCHECKED_HASH + source_hash(source) + code
    return reproducible_zip(files, compress=False)
