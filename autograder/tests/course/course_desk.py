"""Runs the commands as an author would."""

from click.testing import CliRunner

from gradeline.cli import main


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def empty_course(folder):
    folder.mkdir()
    (folder / "course.toml").write_text('seed = "a private seed"\n')
    return folder
