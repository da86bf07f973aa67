"""The import rules see only imports. So a name of ours in a string must at least exist."""

import ast
import pkgutil
import re
from pathlib import Path

import pytest

import gradeline

pytestmark = pytest.mark.quick

PACKAGE = Path(gradeline.__file__).parent
DOTTED = re.compile(r"\b(gradeline(?:[.:][A-Za-z_]\w*)+)(?: import (\w+(?:, \w+)*))?")
FILE_NAME = re.compile(r"gradeline\.(db|lock|log|toml|yaml|zip)")


def names_in(text):
    for dotted, imported in DOTTED.findall(text):
        if not FILE_NAME.fullmatch(dotted):
            yield from [f"{dotted}.{name}" for name in imported.split(", ") if name] or [dotted]
    for imported in re.findall(r"\bfrom gradeline import (\w+(?:, \w+)*)", text):
        yield from (f"gradeline.{name}" for name in imported.split(", "))


def strings_in(path):
    text = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix != ".py":
        return [text]
    constants = (n.value for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Constant))
    return [value for value in constants if isinstance(value, str)]


def exists(name):
    try:
        pkgutil.resolve_name(name)
    except (AttributeError, ImportError):
        return False
    return True


def test_every_name_in_a_string_a_template_or_a_script_exists():
    found = {
        (path.relative_to(PACKAGE).as_posix(), name)
        for path in PACKAGE.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
        for text in strings_in(path)
        for name in names_in(text)
    }
    assert {"gradescope/setup.sh", "handout/texts/checks_package.py.jinja"} <= {
        file for file, _ in found
    }
    assert sorted(place for place in found if not exists(place[1])) == []


@pytest.mark.parametrize(
    "text",
    [
        "python -m gradeline.gradescope.gone /autograder",
        "from _checks.gradeline.checks.launch import compiled_engine, gone",
        "from gradeline import gone",
        "gradeline.cli:gone",
    ],
)
def test_a_name_that_has_gone_is_noticed(text):
    assert [name[-4:] for name in names_in(text) if not exists(name)] == ["gone"]
