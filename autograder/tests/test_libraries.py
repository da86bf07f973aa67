"""Import rules that allow a few libraries and no others, which import-linter cannot state."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import gradeline

pytestmark = pytest.mark.quick

OURS = {"gradeline", *sys.stdlib_module_names}


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module


@pytest.mark.parametrize("folder", ["core", "source"])
def test_records_and_the_reading_of_code_need_only_the_standard_library(folder):
    paths = (Path(gradeline.__file__).parent / folder).rglob("*.py")
    modules = {module.partition(".")[0] for path in paths for module in imported_by(path)}
    assert "gradeline" in modules
    assert modules - OURS == set()


def test_no_library_but_click_is_loaded_before_a_command_runs():
    code = "import sys; was = {*sys.modules}; import gradeline.cli; print(*{*sys.modules} - was)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    public = {module.partition(".")[0] for module in loaded if not module.startswith("_")}
    assert public - OURS == {"click"}
