"""The wire decoder and archive intake, fuzzed in a process with caps on memory and time."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from gradeline.core.archive import REFUSALS, gather, list_path
from gradeline.protocol import wire


@pytest.mark.parametrize("target", ["wire", "archive"])
def test_fuzzing_finds_no_crash_hang_or_write(target, tmp_path):
    command = [sys.executable, Path(__file__).with_name("fuzzing.py"), target, "5000"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    counts = json.loads(done.stdout)
    assert counts["failures"] == 0, done.stderr
    assert 0.05 < counts["accepted"] / counts["inputs"] < 0.95  # it reaches both outcomes
    assert not list(tmp_path.iterdir())


def test_empty_arrays_cannot_claim_endless_rows():
    empty = np.zeros((10**6, 0))
    assert wire.decode(wire.encode(empty, repr)).shape == empty.shape
    with pytest.raises(wire.WireError):
        wire.decode(wire.encode([empty] * 1000, repr))


def test_a_folder_of_any_depth_is_read_without_following_links(tmp_path):
    work = deepest = tmp_path / "work"
    work.mkdir()
    for _ in range(1200):
        (deepest := deepest / "d").mkdir()
    (deepest / "lost.py").write_text("")
    (work / "a.py").write_text("mine")
    (tmp_path / "secret.py").write_text("private")
    (work / "file.py").symlink_to(tmp_path / "secret.py")
    (work / "folder").symlink_to(tmp_path)
    try:
        files = gather(list_path(work))
    finally:
        subprocess.run(["rm", "-rf", work], check=True)  # too deep for pytest's own clean-up
    assert b"characters long" in files.pop(REFUSALS)
    assert files == {"a.py": b"mine"}
