"""Rebuilding a handout's folder, and what counts as drift in it."""

import hashlib
import json

import pytest
from handout_desk import contents, edit, run, unzipped

from gradeline.handout import engine, record

pytestmark = pytest.mark.quick


@pytest.fixture
def out(small_source, tmp_path):
    assert run(small_source, "--out", tmp_path / "out").exit_code == 0
    return tmp_path / "out"


@pytest.fixture
def newer_engine(out, monkeypatch):
    source = engine._source
    monkeypatch.setattr(
        engine, "_source", lambda path: source(path) + b"# newer\n" * (path.name == "report.py")
    )


@pytest.mark.usefixtures("newer_engine")
def test_an_engine_change_is_no_drift_but_a_rebuild_takes_it(small_source, out):
    assert run(small_source, "--out", out, "--check").exit_code == 0
    assert run(small_source, "--out", out).exit_code == 0
    files = contents(out)
    assert b"# newer" in unzipped(files["_checks/engine.zip"])["gradeline/checks/report.py"]
    assert unzipped(files["small_colab.zip"]).items() <= (files | {"tests/": b""}).items()


@pytest.mark.usefixtures("newer_engine")
def test_a_new_format_of_recording_needs_the_new_engine(small_source, out, monkeypatch):
    monkeypatch.setattr(record, "RECORDING_FORMAT", record.RECORDING_FORMAT + 1)
    assert "_checks/engine.zip" in run(small_source, "--out", out, "--check").output


def test_a_damaged_engine_is_drift(small_source, out):
    (out / "_checks/engine.zip").write_bytes(b"PK")
    assert "changed: _checks/engine.zip\n" in run(small_source, "--out", out, "--check").output


def as_the_first_release_wrote_it(out):
    """With the engine unzipped, and the bytecode that using it left."""
    manifest = json.loads((out / "_checks/manifest.json").read_bytes())
    modules = unzipped((out / "_checks/engine.zip").read_bytes())
    for name in ("_checks/engine.zip", "_checks/__init__.py"):
        (out / name).unlink()
        del manifest["files"][name]
    for name in filter(lambda name: name.startswith("gradeline/"), modules):
        path = out / "_checks" / name
        (path.parent / "__pycache__").mkdir(parents=True, exist_ok=True)
        (path.parent / "__pycache__" / f"{path.stem}.cpython-311.pyc").touch()
        path.write_bytes(modules[name])
        manifest["files"][f"_checks/{name}"] = hashlib.sha256(modules[name]).hexdigest()
    (out / "_checks/manifest.json").write_text(json.dumps(manifest))


def test_a_rebuild_leaves_no_older_engine(small_source, out):
    fresh = contents(out)
    as_the_first_release_wrote_it(out)
    (out / "_checks/__pycache__").mkdir()
    (out / "_checks/__pycache__/engine-0123.zip").touch()
    assert run(small_source, "--out", out).exit_code == 0
    assert contents(out) == fresh
    assert not (out / "_checks/gradeline").exists()


def test_an_edit_to_an_older_engine_is_lost_only_by_force(small_source, out):
    as_the_first_release_wrote_it(out)
    (out / "_checks/gradeline/__init__.py").write_text("mine")
    assert "_checks/gradeline/__init__.py" in run(small_source, "--out", out).output
    assert (out / "_checks/gradeline/__init__.py").read_text() == "mine"
    assert run(small_source, "--out", out, "--force").exit_code == 0
    assert not (out / "_checks/gradeline").exists()


def test_edits_are_overwritten_only_by_force(small_source, out):
    (out / "small.py").write_text("my work")
    (out / "notes.txt").write_text("my notes")
    edit(small_source / "assignment.toml", "Small", "Smaller")
    before = contents(out)
    refused = run(small_source, "--out", out)
    assert refused.exit_code == 1
    assert "would overwrite: small.py." in refused.output
    assert contents(out) == before
    assert run(small_source, "--out", out, "--force").exit_code == 0
    assert "TODO" in (out / "small.py").read_text()
    assert (out / "notes.txt").read_text() == "my notes"


def test_a_file_from_elsewhere_counts_as_an_edit(small_source, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    assert run(small_source, "--out", tmp_path).exit_code == 1
    assert (tmp_path / "README.md").read_text() == "mine"


def test_a_course_is_checked_for_drift_and_rebuilt(small_source, monkeypatch):
    monkeypatch.chdir(small_source.parents[1])
    out = small_source.parents[1] / "assignments/small"
    assert "missing" in run("--check").output
    assert run().exit_code == run("--check").exit_code == 0
    for name in ("assignment.toml", "solution.py", "test_public.py"):
        edit(small_source / name, "Tally", "Counter")
    assert run("--check").exit_code == 1
    assert run().exit_code == run("--check").exit_code == 0
    assert "Tally" not in (out / "README.md").read_text()
    edit(small_source / "solution.py", "2 * x", "2.001 * x")
    assert "_checks/recording.json" in run("--check").output


def test_drift_ignores_the_last_digits(small_source, out):
    edit(small_source / "solution.py", "2 * x", "2.000000001 * x")
    assert run(small_source, "--out", out, "--check").exit_code == 0
