"""The command, on a machine whose locale is not UTF-8."""

import errno
import os
import subprocess
import sys
import zipfile

import pytest
from click.testing import CliRunner
from tiny_course import script, write_course

from gradeline import cli

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0"}


def gradeline(folder, settings, *arguments):
    command = [sys.executable, "-m", "gradeline", *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | settings, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_any_name_is_graded_under_an_ascii_locale(tmp_path):
    write_course(tmp_path)
    with zipfile.ZipFile(tmp_path / "é.zip", "w") as archive:
        for name in ("zoë.py", "s001.py"):
            archive.writestr(name, script())
    gradeline(tmp_path, ASCII, "grade", "tiny", "é.zip", "--out", "out", "--jobs", "1")
    assert (tmp_path / "out" / "students" / "zoë" / "results.json").is_file()


def test_what_a_terminal_cannot_show_is_spelled_out(tmp_path):
    write_course(tmp_path)
    (tmp_path / "s001.py").write_bytes(script(act="return 'é β'"))
    shown = gradeline(tmp_path, {"PYTHONIOENCODING": "cp1252"}, "grade", "tiny", "s001.py")
    assert "é \\u03b2" in shown.decode("cp1252")


@pytest.mark.quick
def test_a_full_disk_is_one_line(monkeypatch):
    def fill_disk(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(cli.main.get_command(None, "init"), "callback", fill_disk)
    result = CliRunner().invoke(cli.main, ["init", "course"])
    assert (result.exit_code, result.output) == (1, "Error: No space left on device\n")
