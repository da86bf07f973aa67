"""Looks at handouts, and builds them as an instructor would."""

import io
import json
import zipfile

from click.testing import CliRunner

from gradeline.cli import main
from gradeline.course.assignment import assignment_folders, kit

SOURCES = assignment_folders(kit())


def committed(source):
    return kit() / "assignments" / source.name


def run(*arguments):
    return CliRunner().invoke(main, ["handout", *map(str, arguments)])


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def unzipped(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def texts(files):
    """All that can be read in these files: in zips of any name and depth, and in JSON strings."""
    for name, content in files.items():
        if content.startswith(b"PK\x03\x04"):
            yield from ((f"{name}/{inner}", text) for inner, text in texts(unzipped(content)))
        elif name.endswith((".json", ".ipynb")):
            yield name, "\n".join(_strings(json.loads(content)))
        else:
            yield name, content.decode()


def _strings(value):
    if isinstance(value, dict | list):
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            yield from _strings(item)
    else:
        yield str(value)
