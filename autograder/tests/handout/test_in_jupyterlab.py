"""The handout in real JupyterLab, which must save the notebook when a check asks it to."""

import os
import socket
import subprocess
import sys

import pytest
from browsers import chromium
from handout_desk import unzipped

SELECT = """text => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.activeCellIndex = notebook.widgets.findIndex(
        cell => cell.model.type == "code" && cell.model.sharedModel.getSource().includes(text));
}"""
CELL = "jupyterapp.shell.currentWidget.content.activeCell.model"
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


@pytest.fixture
def lab(small_handout, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "jupyterlab", "--allow-root", "--no-browser"]
    command += ["--ip=127.0.0.1", f"--port={port}", "--IdentityProvider.token=test"]
    command += ["--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    homes = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"), str(tmp_path / "jupyter"))
    server = subprocess.Popen(
        command, cwd=small_handout, env=os.environ | homes, stderr=subprocess.PIPE, text=True
    )
    try:
        assert any("is running at" in line for line in server.stderr)
        with chromium() as browser:
            page = browser.new_page()
            page.set_default_timeout(120_000)
            page.goto(f"http://127.0.0.1:{port}/lab/tree/small.ipynb?token=test")
            page.wait_for_function(f"{KERNEL}?.status == 'idle'")
            yield page
    finally:
        server.terminate()
        server.communicate()


def test_checks_and_export_see_what_was_neither_run_nor_saved(lab, small_handout):
    def retype(old, new):
        lab.evaluate(SELECT, old)
        lab.evaluate(f"text => {CELL}.sharedModel.setSource(text)", new)

    def do(command, text):
        lab.evaluate(SELECT, text)
        lab.evaluate(f"jupyterapp.commands.execute('notebook:{command}')")
        return str(lab.evaluate(f"{CELL}.outputs?.toJSON()"))

    do("run-cell", "start_grader")
    retype("def double", "def double(x): return 2 * x")
    retype("def quadruple", "def double(x): return x")
    assert "double: not right yet" in do("run-cell", 'check("double")')
    do("delete-cell", "return x")
    assert "double: passed!" in do("run-cell", 'check("double")')
    retype("secret = ", "secret = 12345")
    assert "WARNING" not in do("run-cell", "grader.export()")
    (export,) = small_handout.glob("small_2*.zip")
    assert b"secret = 12345" in unzipped(export.read_bytes())["small.ipynb"]
